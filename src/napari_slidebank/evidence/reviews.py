"""The user's reviews on the map's squares, and their word against the user's calls on an analyzer's candidates."""

from collections.abc import Mapping

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Grid, Mask, Squares
from ..bank.log import Work
from ..bank.records import Anchor, Point, Status
from ..bank.tissue_map import WHOLE, TissueMap
from ..bank.work import Call, Review
from .build_output import BuildOutput

WORDS: tuple[Status | None, ...] = (None, "present", "absent", "unknown")


class Reviews:
    def __init__(self, build: BuildOutput, work: Work, anchors: Mapping[str, Anchor]) -> None:
        self._build, self._grid, self._anchors = build, build.grid, anchors
        self.by_step = {
            index: review
            for index, review in work.reviews.items()
            if review.status and (review.anchor is None or review.anchor in anchors)
        }
        # A review that is repeated later adds nothing, so a long log costs no more than what differs in it.
        last = {(one.signal, one.anchor, one.within, one.status): index for index, one in self.by_step.items()}
        self.of_signal: dict[str, dict[int, Review]] = {one.signal: {} for one in self.by_step.values()}
        for index in sorted(last.values()):
            self.of_signal[self.by_step[index].signal][index] = self.by_step[index]

    def scope(self, review: Review) -> Squares:
        """The squares that a review speaks of."""
        if review.anchor:
            return self._grid.in_box(self._anchors[review.anchor].box)
        if review.within:
            return self._grid.under_stored(review.within)
        return Squares(WHOLE, np.broadcast_to(True, self._grid.shape))

    def mask(self, review: Review) -> Mask:
        return self.scope(review).mask(self._grid.shape)

    def shape(self, review: Review) -> shapely.Geometry:
        """The same in level-0 pixels."""
        box = self._anchors[review.anchor].box if review.anchor else self._grid.bounds
        return shapely.from_wkt(review.within) if review.within and not review.anchor else shapely.box(*box.edges)

    def holds(self, review: Review, inside: Mask | None = None) -> bool:
        """For all the examined tissue, or that `inside` a region.

        What is present in a part is present in the whole, and what is absent from the whole is absent from a part.
        """
        if inside is None and review.within is None:
            return True
        scope, tissue = self.mask(review), self._build.map.tissue
        inside = np.ones_like(tissue) if inside is None else inside
        if review.status in ("absent", "unknown"):
            return not (tissue & inside & ~scope).any()
        examined = self._build.examined
        reaches_further = review.within and examined and (scope & ~self._grid.covered_by(examined)).any()
        return not reaches_further and not (tissue & scope & ~inside).any()

    def in_anchors(self, signal: str) -> dict[str, Review]:
        """The latest in each."""
        return {one.anchor: one for one in self.of_signal.get(signal, {}).values() if one.anchor}

    def words(self, signal: str, taught: Mask) -> NDArray[np.uint8]:
        """For each square, where in `WORDS` the latest review of a signal on the slide or a region is.

        A rejection lapses if the user has `taught` the signal in that tissue, to have it found in the rest. It also
        lapses in an anchor where they have confirmed the signal since.
        """
        words, in_anchors = np.zeros(self._grid.shape, np.uint8), self.in_anchors(signal)
        for review in self.of_signal.get(signal, {}).values():
            scope = self.scope(review)
            if not review.anchor:
                if review.status == "present" or not scope.of(taught).any():
                    scope.fill(words, WORDS.index(review.status))
            elif review.status == "present" and review is in_anchors[review.anchor]:
                words[scope.window] *= words[scope.window] == WORDS.index("present")
        return words

    def denied(self, signal: str, taught: Mask) -> Mask:
        """Where that word is `absent` or `unknown`."""
        return self.words(signal, taught) > WORDS.index("present")

    def without_rejected(self, tissue_map: TissueMap, signal: str, taught: Mask) -> TissueMap:
        """The word on tumor in a slide or a region is no rejection here, since it has drawn the map already."""
        is_drawn_by_word = signal == "tumor" and signal not in tissue_map.taught
        rejected = np.zeros(self._grid.shape, bool) if is_drawn_by_word else self.denied(signal, taught)
        for review in self.in_anchors(signal).values():
            if review.status != "present":
                self.scope(review).fill(rejected, True)
        return tissue_map.without(signal, rejected) if rejected.any() else tissue_map

    def denials(self, signal: str) -> dict[int, Mask]:
        """The squares of each review that stands and says a signal is absent, by its place in the log."""
        own = self.of_signal.get(signal, {})
        latest = {(review.anchor, review.within): index for index, review in own.items()}
        return {index: self.mask(own[index]) for index in latest.values() if own[index].status == "absent"}


def standing_calls(work: Work, table: str, denied: Mapping[int, Mask], grid: Grid) -> dict[Point, bool]:
    """Whether there is an object at each point that the user has called."""
    calls = {}
    for index, call in work.of_kind(Call).items():
        if call.table == table:
            is_denied = any(later > index and squares[grid.square_at(call.point)] for later, squares in denied.items())
            calls[call.point] = bool(call.type) and not is_denied
    return calls
