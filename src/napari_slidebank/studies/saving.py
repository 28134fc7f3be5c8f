"""A study's table and plots as files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..core.errors import SlideBankError
from ..core.files import guarding_inputs
from ..exchange.saving import PLOT_ENDINGS, check_name, save_figure
from ..exchange.slide_lists import COLUMNS, aliases
from ..exchange.tables import Sheet, read_table, write_table, write_workbook
from .comparing import Comparison
from .listing import Entry
from .readable import Table
from .table import Row, columns_of, study_rows

FOR_SCRIPTS = "Study"  # the sheet with the columns of the CSV file


def check_table_name(path: Path, entries: Sequence[Entry] = ()) -> None:
    check_name(path, "A table", (".csv", ".xlsx"))
    if path.is_file() and _is_slide_list(path, entries):
        raise SlideBankError(f"{path.name} is a slide list, which is never written over; name another file.")


def _is_slide_list(path: Path, entries: Sequence[Entry]) -> bool:
    """The study's own list, or one that has moved since: a table of slides that is none of ours."""
    if any(one.source and one.source.resolve() == path.resolve() for one in entries):
        return True
    with suppress(SlideBankError), guarding_inputs():  # this look must not make it an input of the command
        return bool(read_table(path, ["slide"], aliases(COLUMNS))) and not _is_ours(path)
    return False


def _is_ours(path: Path) -> bool:
    with suppress(SlideBankError):
        return bool(read_table(path, ["bank", "tumor_area"]))
    return False


def write_study(entries: Sequence[Entry], by: str, path: Path) -> list[Row]:
    check_table_name(path, entries)
    found = study_rows(entries, by)
    rows, columns = found.rows, columns_of(found.rows)
    if path.suffix.lower() == ".csv":
        write_table(path, columns, rows)
    else:
        plain = Sheet(FOR_SCRIPTS, columns, [[row.get(name) for name in columns] for row in rows])
        write_workbook(path, [*Table(*found).sheets(), plain])
    return rows


def write_plot(entries: Sequence[Entry], found: Comparison | None, path: Path) -> None:
    from .plot import comparison_figure  # matplotlib is slow to load

    check_name(path, "A plot", PLOT_ENDINGS)
    if not found:
        raise SlideBankError("Only a comparison of groups has a plot, and that question gave none.")
    if path.is_file() and any(one.slide.name == path.name for one in entries):
        raise SlideBankError(f"{path.name} is a slide, which is never written over; name another file.")
    save_figure(comparison_figure(found), path)
