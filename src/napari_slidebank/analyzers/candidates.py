"""Objects that count only once the user confirms them, such as mitotic figures."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..bank.records import Point
from ..bank.tables import Table
from ..bank.work import Call
from ..core.errors import SlideBankError
from ..evidence.amounts import NotApplicable
from ..evidence.bank import Bank
from ..evidence.edit.editing import take_step
from ..evidence.reviews import standing_calls
from ..evidence.view import EvidenceView
from ..vocabulary.measurements import confirmable

LIKELY = 0.5  # the score from which a candidate is proposed for a count
SAME_UM = 8


class Candidate(NamedTuple):
    point: Point
    score: float
    status: Literal["candidate", "confirmed", "rejected"]
    in_hot_spot: bool = False

    @property
    def awaits_review(self) -> bool:
        return self.status == "candidate" and self.score >= LIKELY


def scanned_table(view: EvidenceView, name: str) -> Table:
    if not (table := view.table(name)):
        raise NotApplicable(f"{name.capitalize()} have not been looked for; find them first.")
    return table


def candidates(view: EvidenceView, name: str) -> list[Candidate]:
    """Those of a table that lie on the view's tissue, best first, after those that the user added."""
    table, grid, denied = scanned_table(view, name), view.grid, view.denied[name]
    calls = standing_calls(view.work, name, denied, grid)
    rows = {point: table.row_at(point, SAME_UM) for point in calls}
    by_row = {row: calls[point] for point, row in rows.items()}
    found = [Candidate(point, 1, "confirmed") for point, row in rows.items() if row is None and calls[point]]
    for row in np.argsort(-table.scores, kind="stable").tolist():
        x, y = (round(value, 1) for value in table.points[row].tolist())
        one = Candidate((x, y), round(float(table.scores[row]), 3), "candidate")
        if by_row.get(row):
            one = one._replace(status="confirmed")
        elif row in by_row or any(squares[grid.square_at(one.point)] for squares in denied.values()):
            one = one._replace(status="rejected")
        found.append(one)
    return [one for one in found if view.tissue_map.teachable[grid.square_at(one.point)]]


def check_on_tissue(bank: Bank, point: Point) -> None:
    view = bank.whole_view
    if not view.slide.box.contains(*point) or not view.tissue_map.teachable[view.grid.square_at(point)]:
        raise SlideBankError(f"There is no tissue that could be judged at x {point[0]:.0f}, y {point[1]:.0f}.")


def call_candidates(bank: Bank, name: str, confirm: Sequence[Point] = (), reject: Sequence[Point] = ()) -> None:
    """Confirm and reject the candidates at these points, or add one where there is none to confirm.

    If any point is refused, none is stored.
    """
    view, own = bank.whole_view, confirmable()[name]
    table = scanned_table(view, name)
    known, calls = np.reshape([call.point for call in view.work.calls(name)], (-1, 2)), dict[Point, str | None]()
    for points, kind in ((confirm, own.type), (reject, None)):
        for x, y in points:
            check_on_tissue(bank, (x, y))
            near = known[np.hypot(*((known - (x, y)) * view.grid.mpp).T) <= SAME_UM].tolist()
            if not near and (row := table.row_at((x, y), SAME_UM)) is not None:
                near = [table.points[row].tolist()]
            if not near and not kind:
                raise SlideBankError(f"There is no candidate to reject at x {x:.0f}, y {y:.0f}.")
            point = (near[0][0], near[0][1]) if near else (x, y)
            if calls.setdefault(point, kind) != kind:
                raise SlideBankError(f"The {own.noun} at x {x:.0f}, y {y:.0f} is both confirmed and rejected.")
            known = np.vstack([known, point])
    if calls:
        take_step(bank, *(Call(table=name, point=point, type=kind) for point, kind in calls.items()))
