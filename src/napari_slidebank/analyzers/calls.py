"""The user's word on single nuclei, and on how those of an immunostain are counted."""

from collections.abc import Sequence

from ..bank.records import Point
from ..bank.tables import Table
from ..bank.work import Call, Counting
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..evidence.edit.editing import take_step
from . import positivity
from .analyzer import NO_TYPE
from .candidates import check_on_tissue
from .objects import Objects, mapped
from .positivity import DENSEST_DAB

CLICK_UM = 8
CLICKED_TYPES = {"tumor": "epithelial", "lymphocyte": "lymphocyte", "other": "other", "none": None}  # as stored


def _stained_cells(bank: Bank) -> Objects:
    if bank.view.settings.stain.is_he:
        raise SlideBankError("Only the nuclei of an immunostain are positive or negative, and this slide is H&E.")
    return Objects.of(bank.view, "cells")


def _row_at(bank: Bank, table: Table, point: Point) -> int:
    check_on_tissue(bank, point)
    if (row := table.row_at(point, CLICK_UM)) is not None:
        return row
    place = f"x {point[0]:.0f}, y {point[1]:.0f}"
    if table.counted_squares[bank.view.grid.square_at(point)]:
        raise SlideBankError(f"No nucleus was found at {place}.")
    raise SlideBankError(f"The cells at {place} have not been counted; count them first.")


def retype_cells(bank: Bank, clicks: Sequence[tuple[Point, str]], *, teach: bool) -> None:
    """Give the nucleus at each point one of `CLICKED_TYPES`, a step for each. If any is refused, none is stored."""
    view = bank.whole_view
    if not view.settings.stain.is_he:
        raise SlideBankError("The nuclei of an immunostain are positive or negative, and have no other type.")
    table, steps = Objects.of(view, "cells").table, []
    for point, kind in clicks:
        if kind not in CLICKED_TYPES:
            raise SlideBankError(f"{kind!r} is not a type of cell; choose among {', '.join(CLICKED_TYPES)}.")
        if kind == "tumor" and not mapped(view.tissue_map, "tumor").any():
            raise SlideBankError("No cell can be tumor while the map has none; say that there is tumor, or paint it.")
        x, y = table.points[_row_at(bank, table, point)].tolist()
        steps.append(Call(table="cells", point=(x, y), type=CLICKED_TYPES[kind], teaches=teach and kind != "none"))
    take_step(bank, *steps)


def call_cell(bank: Bank, point: Point, *, delete: bool = False) -> None:
    """Flip the nucleus at a point between positive and negative, or leave it out. One that was left out comes back."""
    objects = _stained_cells(bank)
    if objects.doubt:
        raise SlideBankError(objects.doubt)
    row = _row_at(bank, objects.table, point)
    is_positive = objects.types[row] == positivity.NEGATIVE
    if objects.types[row] == NO_TYPE:
        is_positive = positivity.reaches_threshold(objects.table, positivity.limits_of(bank.view, objects.table))[row]
    flipped = "positive" if is_positive else "negative"
    x, y = objects.table.points[row].tolist()
    take_step(bank, Call(table="cells", point=(x, y), type=None if delete else flipped))


def set_counting(bank: Bank, threshold: float | None, least_area_um2: float | None) -> None:
    """None keeps a limit as it is."""
    table = _stained_cells(bank).table
    if not (0 <= (threshold or 0) <= DENSEST_DAB and 0 <= (least_area_um2 or 0) <= 1000):
        raise SlideBankError(f"The threshold is from 0 to {DENSEST_DAB:g}, and the least area from 0 to 1,000 µm².")
    given = {"threshold": threshold, "least_area_um2": least_area_um2}
    if threshold is not None:
        given["above_surroundings"] = positivity.has_surroundings(table)
    counting = Counting(
        **dict(bank.view.work.counting) | {key: value for key, value in given.items() if value is not None}
    )
    if counting != bank.view.work.counting:
        take_step(bank, counting)
