"""Adding slides up: areas and counts are summed, shares are weighted, and of sizes the extreme is kept."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ..core.errors import SlideBankError
from ..exchange.tables import column_key
from ..language.regions import listed
from ..vocabulary import definitions
from ..vocabulary.stains import marker_key
from .digest import Findings, Number
from .listing import Entry, own_columns

CASE_COLUMNS = ("case", "case_id", "case_no", "case_number", "patient", "patient_id", "accession")
NOT_GIVEN = ("", "?", "na", "n/a", "#n/a", "unknown")
EXTREMES = {"max": max, "min": min}
SEVERAL_MARKERS = "Its slides are of different markers."
SEVERAL_WIDTHS = "Its slides have margins of different widths ({} µm); give them the same."


def case_column(entries: Sequence[Entry]) -> str | None:
    names = {column_key(name): name for name in own_columns(entries)}
    return next((names[key] for key in CASE_COLUMNS if key in names), None)


def column_called(entries: Sequence[Entry], typed: str) -> str:
    names = {column_key(name): name for name in own_columns(entries)}
    if found := case_column(entries) if column_key(typed) == "case" else names.get(column_key(typed)):
        return found
    has = f"it has {', '.join(names.values())}" if names else "give the study a slide list that has one"
    raise SlideBankError(f"The study has no column called {typed}; {has}.")


def cell_of(entry: Entry, column: str) -> str:
    """Two lists or maps may head one column "Arm" and "arm"."""
    if column in entry.columns:
        return entry.columns[column]
    return next((cell for name, cell in entry.columns.items() if column_key(name) == column_key(column)), "")


def grouped(entries: Sequence[Entry], column: str | None) -> list[tuple[str, list[Entry]]]:
    """A slide whose cell is empty belongs with no other. Nor does one whose case is "NA", as R writes a gap."""
    groups, is_case = defaultdict[tuple[str, int], list[Entry]](list), column == case_column(entries)
    for index, entry in enumerate(entries):
        name = cell_of(entry, column) if column else ""
        name = "" if is_case and name.casefold() in NOT_GIVEN else name
        groups[name, 0 if name else index].append(entry)
    return [(name, own) for (name, _), own in groups.items()]


def unlike_widths(found: Iterable[Findings]) -> str | None:
    """The margins' widths in words, if there are several."""
    widths = sorted({one.margin_um for one in found if one.margin_um})
    return listed([f"{width:g}" for width in widths]) if len(widths) > 1 else None


def added_up(entries: Sequence[Entry], name: str) -> Number:
    """A slide that should count and cannot leaves the whole unknown."""
    if lacking := next((entry for entry in entries if not entry.digest), None):
        return Number(value=None, reason=f"{lacking.name} has no usable bank.")
    definition = definitions()[name]
    digests = list({(one.bank, one.within): (one.name, one.digest) for one in entries if one.digest}.values())
    # An immunostain shows the same tissue again.
    if definition.is_for_he and any(digest.is_he for _, digest in digests):
        digests = [(slide, digest) for slide, digest in digests if digest.is_he]
    if len(entries) == 1 or not any(digest.numbers[name].applies for _, digest in digests):
        return digests[0][1].numbers[name]
    # A slide with tumor that was never scanned may hold the case's hot spot.
    is_hot_spot = definition.table and definition.is_for_he and definition.across_slides == "max"
    own = [
        (slide, digest.stain, digest.numbers[name])
        for slide, digest in digests
        if digest.numbers[name].applies or (is_hot_spot and digest.tumor != "absent")
    ]
    if widths := unlike_widths(digest for _, digest in digests):
        return Number(value=None, reason=SEVERAL_WIDTHS.format(widths))
    if len({marker_key(stain) for _, stain, _ in own}) > 1:
        return Number(value=None, reason=SEVERAL_MARKERS)
    if unknown := next(((slide, one) for slide, _, one in own if one.value is None), None):
        return Number(value=None, reason=f"{unknown[0]}: {unknown[1].reason}", provisional=unknown[1].provisional)
    numbers = [one for *_, one in own]
    if extreme := EXTREMES.get(definition.across_slides or ""):
        return extreme(numbers, key=lambda one: one.value or 0)
    ends = np.array([(one.value, *(one.interval or (one.value, one.value))) for one in numbers])
    is_summed = definition.across_slides == "sum" or numbers[0].weight is None
    weights = [one.weight or 0 for one in numbers]
    value, low, high = (ends.sum(axis=0) if is_summed else np.average(ends, axis=0, weights=weights)).round(4).tolist()
    return Number(value=value, interval=(low, high) if high > low else None, weight=None if is_summed else sum(weights))
