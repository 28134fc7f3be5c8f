"""Whose word stands on an analyzer's candidates: a call on one, or a later review that says there are none."""

from collections.abc import Mapping

from ..bank.grid import Grid, Mask
from ..bank.log import Work
from ..bank.records import Point
from ..bank.work import Call


def standing_calls(work: Work, table: str, denied: Mapping[int, Mask], grid: Grid) -> dict[Point, bool]:
    """Whether there is an object at each point that the user has called."""
    calls = {}
    for index, call in work.of_kind(Call).items():
        if call.table == table:
            is_denied = any(later > index and squares[grid.square_at(call.point)] for later, squares in denied.items())
            calls[call.point] = bool(call.type) and not is_denied
    return calls
