"""Whether there is tumor, and by whose word. Nothing else decides that."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..bank.grid import Mask
from ..bank.records import Status
from ..bank.tissue_map import TissueMap
from ..tissue.tumor import models_status
from .reviews import WORDS, Reviews

RANKED: tuple[Status, ...] = ("present", "unknown", "absent")


@dataclass(frozen=True)
class TumorStatus:
    """The squares under each status. There is more than one where the user's word differs between regions."""

    squares: dict[Status, Mask]
    tissue: Mask

    def within(self, inside: Mask | None = None) -> Status:
        """Of all the tissue, or that `inside` a region. Tumor that the user only drew is not counted here."""
        squares = self.squares.items()
        found = [status for status, under in squares if inside is None or (under & inside & self.tissue).any()]
        return next((status for status in RANKED if status in found), "unknown")

    def draw(self, map_under: Callable[[Status], TissueMap]) -> TissueMap:
        """One map, in which each square is as it is under its own status."""
        (status, _), *others = self.squares.items()
        joined = map_under(status)
        for status, squares in others:
            other = map_under(status)
            state, levels = np.where(squares, other.state, joined.state), np.where(squares, other.levels, joined.levels)
            joined = replace(joined, state=state, levels=levels)
        return joined


def decide_tumor(
    built: TissueMap, reviews: Reviews, taught: Mask, carried: Mask | None, *, has_lesson: bool, assumed: bool
) -> TumorStatus:
    """The user's word on the slide or a region wins; then tumor that they `carried`, `taught` or confirmed; then an
    earned call. If it is `assumed`, tumor is present wherever it would be unknown.
    """
    fields = [review.status for review in reviews.in_anchors("tumor").values()]
    otherwise = models_status(built)
    if taught.any() or "present" in fields:
        otherwise = "present"
    elif has_lesson or any(word != otherwise for word in fields):  # the call was earned on the model's own map
        otherwise = "unknown"

    words, squares = reviews.words("tumor", taught), dict[Status, Mask]()
    if carried is not None:
        words[carried & (words == 0)] = WORDS.index("present")
    for index in np.flatnonzero(np.bincount(words[built.tissue], minlength=1)).tolist() or [words.max()]:
        status = WORDS[index] or otherwise
        status = "present" if assumed and status == "unknown" else status
        squares[status] = (words == index) | squares.get(status, False)
    return TumorStatus(squares, built.tissue)
