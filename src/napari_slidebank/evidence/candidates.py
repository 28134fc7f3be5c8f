"""Whose word stands on an analyzer's candidates: a call on one, or a later review that says there are none."""

from collections.abc import Mapping

from ..bank.grid import Grid, Mask
from ..bank.log import Work
from ..bank.records import Point
from ..bank.work import Call
from .reviews import Reviews


def denials(reviews: Reviews, signal: str) -> dict[int, Mask]:
    """The squares of each review that says a signal is absent, by its place in the log."""
    latest = {
        (review.anchor, review.within): (index, review)
        for index, review in reviews.by_step.items()
        if review.signal == signal
    }
    return {index: reviews.scope(review) for index, review in latest.values() if review.status == "absent"}


def standing_calls(work: Work, table: str, denied: Mapping[int, Mask], grid: Grid) -> dict[Point, bool]:
    """Whether there is an object at each point that the user has called."""
    calls = {}
    for index, step in enumerate(work.steps):
        if isinstance(step, Call) and step.table == table:
            square = grid.square_at(step.point)
            is_denied = any(later > index and squares[square] for later, squares in denied.items())
            calls[step.point] = bool(step.type) and not is_denied
    return calls
