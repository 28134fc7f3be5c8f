"""One row for each slide, region or case, with the columns that scripts read."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..exchange.slide_lists import COLUMNS
from ..exchange.tables import column_key
from ..vocabulary import definitions
from .cases import added_up, column_called, grouped
from .digest import Findings, Number
from .listing import Entry, own_columns
from .parts import REGION, in_region, region_names, region_rows, with_cores, without_region
from .privacy import file_name, name_if_path, without_folders
from .results import markers_of, results_of

Row = dict[str, Any]
REGION_HEADINGS = {column_key(name) for name in ("region", *COLUMNS["region"])}


class Rows(NamedTuple):
    groups: Sequence[Sequence[Entry]]  # the slides of each row
    rows: list[Row]
    keys: Sequence[str]  # the columns that tell the rows apart


def study_rows(entries: Sequence[Entry], by: str = "slide") -> Rows:
    """`by` is slide, region, case or any column of the user's; or one of the last two and ",region"."""
    if by.strip().lower() == REGION:
        return _by_region(region_rows(entries))
    entries, (first, _, last) = with_cores(entries), by.rpartition(",")
    if by.strip().lower() == "slide":
        has_cores = any(one.part for one in entries)
        rows = slide_rows(entries, [{"core": one.part} if has_cores else {} for one in entries])
        return Rows([[one] for one in entries], rows, ["slide", "core"] if has_cores else ["slide"])
    by_region = bool(first) and last.strip().lower() == REGION
    return _by_column(entries, column_called(entries, first if by_region else by), by_region)


def _by_region(regions: Sequence[Entry]) -> Rows:
    own = own_columns(regions)
    rows = [
        _row(own, [one], {"slide": file_name(one.slide), REGION: one.part}, _of_one(one) | _margin([one]))
        for one in regions
    ]
    return Rows([[one] for one in regions], rows, ["slide", REGION])


def _by_column(entries: Sequence[Entry], column: str, by_region: bool) -> Rows:
    groups: list[tuple[str | None, list[Entry]]] = [(None, group) for _, group in grouped(entries, column)]
    if by_region:
        groups = [one for _, group in groups for one in _regions_of(group)]
    of_markers = [one for one in results_of(entries) if one.marker and len(markers_of(entries, one.name)) > 1]
    own, rows = own_columns(entries), []
    for region, group in groups:
        slides = _joined(f"{file_name(one.slide)} {'' if by_region else one.part or ''}".strip() for one in group)
        results = _results(group, {name: added_up(group, name) for name in definitions()})
        results |= {f"{one.name}:{one.marker}": one.of(group).value for one in of_markers}
        if by_region:
            rows.append(_row(own, group, {"slides": slides, REGION: region}, results | _margin(group)))
        else:
            rows.append(_row(own, group, {"slides": slides}, results))
    key = f"{column} (list)" if rows and f"{column} (list)" in rows[0] else column
    return Rows([group for _, group in groups], rows, [key, REGION] if by_region else [key])


def _regions_of(group: Sequence[Entry]) -> list[tuple[str | None, list[Entry]]]:
    if names := region_names(group):
        return [(name, in_region(group, name)) for name in names]
    return [(None, list(map(without_region, group)))]


def slide_rows(entries: Sequence[Entry], leading: Sequence[Row]) -> list[Row]:
    """Each starts with the slide's name and its `leading` cells."""
    own, digests, rows = own_columns(entries), [one.digest for one in entries if one.digest], []
    facts = dict.fromkeys(name for digest in digests for name in digest.facts)
    signals = sorted({name for digest in digests for name in digest.signals})
    for entry, first in zip(entries, leading, strict=True):
        digest, results = entry.digest, _of_one(entry)
        results["tumor_diameter_mm"] = results["tumor_diameter"]
        results |= {name: digest.facts.get(name) if digest else None for name in facts}
        results |= {f"signal:{name}": digest.signals.get(name, "unknown") if digest else None for name in signals}
        rows.append(_row(own, [entry], {"slide": file_name(entry.slide)} | first, results))
    return rows


def _of_one(entry: Entry) -> Row:
    return _results([entry], entry.digest.numbers if entry.digest else {})


def _margin(entries: Sequence[Entry]) -> Row:
    widths = {one.digest.margin_um for one in entries if one.digest}
    return {"margin_um": widths.pop() if len(widths) == 1 else None}


def _joined(texts: Iterable[str], separator: str = "; ") -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))


def _row(own: Sequence[str], entries: Sequence[Entry], first: Row, results: Row) -> Row:
    """The user's columns go between ours. No cell keeps a path."""
    folders = [folder for entry in entries for folder in entry.folders]

    def private(cells: Row) -> Row:
        return {name: without_folders(one, folders) if isinstance(one, str) else one for name, one in cells.items()}

    typed = {}
    for name in own:
        shown = file_name if column_key(name) in REGION_HEADINGS else name_if_path
        cells = (shown(entry.columns[name]) for entry in entries if entry.columns.get(name))
        typed[f"{name} (list)" if name in first or name in results else name] = _joined(cells)
    return private(first) | typed | private(results)


def _results(entries: Sequence[Entry], numbers: Mapping[str, Number]) -> Row:
    digests = [one.digest for one in entries if one.digest]
    he = [one for one in digests if one.is_he]  # these alone tell whether there is tumor
    statuses = [one.tumor for one in he] + ["unknown" for one in entries if not one.digest]
    status = next((status for status in ("present", "unknown", "absent") if status in statuses), "unknown")
    row: Row = {
        "state": _joined(one.state for one in entries),
        "reason": _joined(one.reason for one in entries) or None,
        "signed_off": all(one.state == "signed off" for one in entries),
        "tumor_status": status,
        "tumor_impression": _impression(entries, he) if status == "unknown" else None,
    }
    for name, definition in definitions().items():
        number = numbers.get(name) or Number(value=None)
        low, high = number.interval or (None, None)
        row |= {name: number.value, f"{name}_unit": definition.unit, f"{name}_low": low, f"{name}_high": high}
    candidates = [one.mitotic_candidates for one in he if one.mitotic_candidates is not None]
    gaps = (f"{name}: {one.reason}" for name, one in numbers.items() if one.reason and one.applies)
    return row | {
        "mitotic_candidates": max(candidates, default=None),
        "notes": " ".join(gaps),
        "warnings": _joined((warning for one in digests for warning in one.warnings), " "),
        "built_as": _joined(one.stain for one in digests),
        "edited": _joined((one.edited for one in digests), " | "),
        "models": _joined((one.models for one in digests), " | "),
        "bank": _joined(one.bank.name for one in entries if one.bank) or None,
    }


def _impression(entries: Sequence[Entry], he: Sequence[Findings]) -> str | None:
    """A case is `none_seen` only if every slide was looked at."""
    undecided = {one.impression for one in he if one.tumor == "unknown"}
    if "suspected" in undecided:
        return "suspected"
    return "none_seen" if undecided == {"none_seen"} and all(one.digest for one in entries) else None


def columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
