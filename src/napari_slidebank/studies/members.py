"""The slides of a cohort, from a folder or a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..bank.files import SUFFIX
from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..exchange.slide_lists import COLUMNS, aliases, has_tumor, path_in, with_extension
from ..exchange.tables import Row, read_table
from ..slide import is_slide_path
from ..slide.formats import UNSUPPORTED, is_zarr
from ..vocabulary.stains import read_stain

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


@dataclass(frozen=True)
class Member:
    slide: Path
    mpp: float | None = None
    region: Path | None = None
    organ: str | None = None
    has_tumor: bool | None = None
    stain: str | None = None  # its name
    marker: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # the user's, as they were typed
    bank: str | None = None  # its file in the study's folder, once it is built
    failure: str | None = None  # of its last build
    problem: str | None = None  # why its row cannot be run
    name: str = ""  # for a new bank
    has_namesake: bool = False
    source: Path | None = None  # the list or the folder that it came from
    within: str | None = None  # the region of its bank that it stands for, where the bank covers more
    is_changed: bool = False  # its settings in the list, since its bank was built
    inherited_tumor: bool | None = None  # `has_tumor` in format 1, whose banks do not say who gave a word

    @property
    def region_name(self) -> str | None:
        return self.region.stem if self.region else None


def read_cohort(source: Path, monitor: Monitor) -> list[Member]:
    source = source.expanduser().absolute()
    if source.is_dir():
        members = [Member(slide) for slide in _slides_in(source, set())]
    elif not source.exists():
        raise SlideBankError(f"There is no folder or file at {source}.")
    elif source.suffix.lower() in TABLE_SUFFIXES:
        members = _listed_in(source, monitor)
    else:
        raise SlideBankError(f"{source.name} is no folder, CSV or XLSX file; save a spreadsheet as .xlsx.")
    if not members:
        raise SlideBankError(f"There are no slides in {source}.")
    return named([replace(member, source=source) for member in members])


def _slides_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Slides of formats that cannot be read are listed too, so that they fail with the reason."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    if is_slide_path(folder):
        yield folder
    if is_zarr(folder):
        return
    for path in sorted(folder.iterdir()):
        suffix = path.suffix.lower()
        if path.name.startswith(".") or suffix in (".dcm", ".ets"):  # hidden, or a part of another slide
            continue
        if path.is_dir() and not path.name.endswith("_files"):  # those hold the tiles of a Deep Zoom slide
            yield from _slides_in(path, visited)
        elif is_slide_path(path) or suffix in UNSUPPORTED:
            yield path


def _listed_in(table: Path, monitor: Monitor) -> list[Member]:
    rows = read_table(table, ["slide"], aliases(COLUMNS))
    own = [row.headings[name] for row in rows[:1] for name in row.cells if name not in (*COLUMNS, "stain", "marker")]
    if own:
        read = ", ".join(COLUMNS)
        monitor.emit(Notice(f"Keeping {', '.join(own)} as your own columns; a build reads {read} and stain."))
    members, lines = [], dict[tuple[Path, str | None], int]()
    for row in rows:
        columns = {row.headings[name]: cell for name, cell in row.cells.items() if name != "slide"}
        member = replace(_member(row), columns=columns)
        try:
            if row["stain"]:
                stain, marker = read_stain(row["stain"])
                marker = (marker or row["marker"] or None) if stain.takes_marker else None
                member = replace(member, stain=stain.name, marker=marker)
        except SlideBankError as error:
            monitor.emit(Notice(f"{row.place}: {error} That slide is built only if it looks like H&E."))
        first = lines.setdefault((member.slide, member.region_name), row.line)
        if first != row.line and not member.problem:
            member = replace(member, problem=f"{row.place}: line {first} has the same slide and region name.")
        members.append(member)
    return members


def _member(row: Row) -> Member:
    slide, region = path_in(row, "slide"), path_in(row, "region")
    if slide is None:
        return Member(row.path, problem=f"{row.place}: the slide's cell is empty.")
    try:
        slide = with_extension(slide, row)
        return Member(slide, row.number("mpp"), region, row["organ"] or None, has_tumor(row))
    except SlideBankError as error:
        return Member(slide, region=region, problem=str(error))


def named(members: list[Member]) -> list[Member]:
    """A bank is named for its slide, and for its region too where the slide is listed with several."""
    listings = Counter(member.slide for member in members if not member.problem)
    taken, names = {(member.slide, member.bank) for member in members}, []
    for member in members:
        name = member.slide.stem + (f"-{member.region.stem}" if member.region and listings[member.slide] > 1 else "")
        # A region that was once listed alone has a bank with the slide's plain name.
        is_taken = not member.bank and (member.slide, name + SUFFIX) in taken
        names.append(f"{name}-whole" if is_taken else name)
    uses = Counter(name.casefold() for name, member in zip(names, members, strict=True) if not member.problem)
    return [
        replace(member, name=name, has_namesake=uses[name.casefold()] > 1)
        for name, member in zip(names, members, strict=True)
    ]
