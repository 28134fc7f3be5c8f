"""Rows for the parts of a slide: a tissue microarray's cores, which have cases of their own, and named regions."""

from collections.abc import Sequence
from dataclasses import replace

from ..bank.work import name_key
from ..exchange.tables import column_key
from .cases import case_column
from .digest import Findings, Number
from .listing import Entry, own_columns

REGION = "region"
NO_REGION = "It has no named region."


def with_cores(entries: Sequence[Entry]) -> list[Entry]:
    """A microarray's cores take its place, since the whole slide is no one's tissue."""
    rows = []
    for entry in entries:
        cores = entry.digest.cores if entry.digest and not entry.part else ()
        rows += [_part(entry, name, entries) for name in cores if entry.within in (None, name)] or [entry]
    return rows


def region_rows(entries: Sequence[Entry]) -> list[Entry]:
    """A slide without a region keeps one row, which says so."""
    rows = []
    for entry in entries:
        rows += [_part(entry, name, entries) for name in _names(entry)] or [without_region(entry)]
    return rows


def region_names(entries: Sequence[Entry], *, with_unions: bool = False) -> list[str]:
    """Each once. A core's name is only its place on one slide, so it is not among them."""
    names = {
        name_key(name): name
        for one in entries
        if one.digest
        for name in (one.digest.regions if with_unions else _names(one))
        if name not in one.digest.cores
    }
    return list(names.values())


def in_region(entries: Sequence[Entry], region: str) -> list[Entry]:
    """That region of the slides that have it. Those without a usable bank stay, since they may have it."""
    found = [one for one in entries if not one.digest]
    for entry in entries:
        own = entry.digest.regions if entry.digest else ()
        found += [_part(entry, name, entries) for name in own if name_key(name) == name_key(region)]
    return found


def _names(entry: Entry) -> list[str]:
    return [name for name in entry.digest.regions if name not in entry.digest.unions] if entry.digest else []


def _part(entry: Entry, name: str, study: Sequence[Entry]) -> Entry:
    assert entry.digest
    digest, columns = entry.digest, entry.columns
    if name in digest.cores and not entry.part:
        has_cases = any("case" in cells for cells in digest.cores.values())
        columns = _with_map(columns, digest.cores[name], has_cases, study)
    own = dict(found := digest.regions[name]) | {"regions": {name: found}}
    return replace(entry, digest=digest.model_copy(update=own), columns=columns, within=name, part=name)


def _with_map(listed: dict[str, str], cells: dict[str, str], has_cases: bool, study: Sequence[Entry]) -> dict[str, str]:
    """The map's cells go over the slide list's, under the list's headings.

    Where the map gives cases, a core without one, such as a control, is in none of its slide's groups.
    """
    headings = {column_key(name): name for name in own_columns(study)} | {"case": case_column(study) or "case"}
    kept = dict.fromkeys(listed, "") if has_cases and "case" not in cells else listed
    return kept | {headings.get(column_key(name), name): cell for name, cell in cells.items() if cell}


def without_region(entry: Entry) -> Entry:
    if not entry.digest:
        return entry
    nothing = Findings(numbers=dict.fromkeys(entry.digest.numbers, Number(value=None, applies=False)))
    reason = f"{entry.reason} {NO_REGION}".strip()
    return replace(entry, digest=entry.digest.model_copy(update=dict(nothing)), reason=reason)
