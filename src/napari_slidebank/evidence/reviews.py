"""The user's reviews that give a status, laid on the map's squares."""

from collections.abc import Mapping

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Mask
from ..bank.log import Work
from ..bank.records import Status
from ..bank.tissue_map import TissueMap
from ..bank.work import Review
from ..core.boxes import Box
from .build_output import BuildOutput

WORDS: tuple[Status | None, ...] = (None, "present", "absent", "unknown")


class Reviews:
    def __init__(self, build: BuildOutput, work: Work, anchors: Mapping[str, Box]) -> None:
        self._build, self._anchors = build, anchors
        self.by_step = {
            index: review
            for index, review in work.reviews.items()
            if review.status and (review.anchor is None or review.anchor in anchors)
        }

    def scope(self, review: Review) -> Mask:
        """The squares that a review speaks of."""
        grid = self._build.grid
        if review.anchor:
            squares = np.zeros(grid.shape, bool)
            squares[grid.squares(self._anchors[review.anchor])] = True
            return squares
        return grid.covered_by(shapely.from_wkt(review.within)) if review.within else np.ones(grid.shape, bool)

    def shape(self, review: Review) -> shapely.Geometry:
        """The same in level-0 pixels."""
        if review.anchor:
            return shapely.box(*self._anchors[review.anchor].edges)
        return shapely.from_wkt(review.within) if review.within else shapely.box(*self._build.grid.bounds.edges)

    def holds(self, review: Review, inside: Mask | None = None) -> bool:
        """For all the examined tissue, or that `inside` a region.

        What is present in a part is present in the whole, and what is absent from the whole is absent from a part.
        """
        if inside is None and review.within is None:
            return True
        scope, tissue = self.scope(review), self._build.map.tissue
        inside = np.ones_like(tissue) if inside is None else inside
        if review.status in ("absent", "unknown"):
            return not (tissue & inside & ~scope).any()
        examined = self._build.examined
        reaches_further = review.within and examined and (scope & ~self._build.grid.covered_by(examined)).any()
        return not reaches_further and not (tissue & scope & ~inside).any()

    def in_anchors(self, signal: str) -> dict[str, Review]:
        """The latest in each."""
        return {one.anchor: one for one in self.by_step.values() if one.signal == signal and one.anchor}

    def words(self, signal: str, taught: Mask) -> NDArray[np.uint8]:
        """For each square, where in `WORDS` the latest review of a signal on the slide or a region is.

        A rejection lapses if the user has `taught` the signal in that tissue, to have it found in the rest. It also
        lapses in an anchor where they have confirmed the signal since.
        """
        words, in_anchors = np.zeros(self._build.grid.shape, np.uint8), self.in_anchors(signal)
        for review in self.by_step.values():
            if review.signal != signal:
                continue
            if not review.anchor:
                scope = self.scope(review)
                if review.status == "present" or not (taught & scope).any():
                    words[scope] = WORDS.index(review.status)
            elif review.status == "present" and review is in_anchors[review.anchor]:
                words[self.scope(review) & (words > WORDS.index("present"))] = 0
        return words

    def without_rejected(self, tissue_map: TissueMap, signal: str, taught: Mask) -> TissueMap:
        """The word on tumor in a slide or a region is no rejection here, since it has drawn the map already."""
        rejected = np.zeros(self._build.grid.shape, bool)
        if signal != "tumor" or signal in tissue_map.taught:
            rejected = self.words(signal, taught) > WORDS.index("present")
        for review in self.in_anchors(signal).values():
            if review.status != "present":
                rejected |= self.scope(review)
        return tissue_map.without(signal, rejected) if rejected.any() else tissue_map
