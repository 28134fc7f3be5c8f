"""The patterns' field scores once the user's reviews, strokes and teaching are applied."""

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.pattern_map import PatternMap
from ..bank.tissue_map import State, TissueMap
from ..vocabulary.morphology import morphology
from .reviews import WORDS, Reviews
from .strokes import Strokes

LIKE_A_DENIAL = 8  # a learnt level; tissue that is like no mark has 30


class EditedPatterns:
    """Of the whole slide. `learnt` is its map after learning, and `taught` are the patterns that this replaces."""

    def __init__(
        self, built: PatternMap, learnt: TissueMap, reviews: Reviews, strokes: Strokes, taught: set[str]
    ) -> None:
        self.built, self._learnt, self._reviews, self._strokes = built, learnt, reviews, strokes
        self.taught = {name for name in built.names if name in taught and name in learnt.taught}
        self._scores: dict[str, Values] = {}

    def scores(self, name: str) -> Values:
        if name not in self._scores:
            self._scores[name] = self._with_strokes(name, self._with_reviews(name, self._as_learnt(name)))
        return self._scores[name]

    def _spots(self, squares: Mask) -> Mask:
        """Those in which most of the tissue is among some squares."""
        grid, spots = self.built.grid, np.zeros(self.built.grid.spots, bool)
        rows = squares.reshape(len(spots), -1).any(axis=1)  # a field or a stroke touches few
        tissue = grid.by_spot(self._learnt.tissue)[rows]
        spots[rows] = 2 * (grid.by_spot(squares)[rows] & tissue).sum(axis=(2, 3)) > tissue.sum(axis=(2, 3))
        return spots

    def _raised(self, name: str, scores: Values, spots: Mask) -> Values:
        return np.where(spots, np.maximum(scores, self.built.shown_from(name)), scores)

    def _as_learnt(self, name: str) -> Values:
        scores = self.built.scores(name)
        if name not in self._learnt.taught:
            return scores
        shown = self._spots(self._learnt.mask(name))
        gone = ~shown if name in self.taught else self._spots(self._learnt.taught[name] < LIKE_A_DENIAL)
        return self._raised(name, scores * ~gone, shown)

    def _said(self, name: str, *statuses: str) -> Mask:
        """The squares of which a review of the slide or a region says so."""
        words = self._reviews.words(name, self._strokes.teaching.showing(name))
        return np.isin(words, [WORDS.index(status) for status in statuses])

    def _is_reviewed(self, name: str) -> bool:
        return any(review.signal == name for review in self._reviews.by_step.values())

    def _with_reviews(self, name: str, scores: Values) -> Values:
        if not self._is_reviewed(name):
            return scores
        scores = scores * ~self._spots(self._said(name, "absent", "unknown"))
        for review in sorted(self._reviews.in_anchors(name).values(), key=lambda one: one.status == "present"):
            spots = self._spots(self._reviews.scope(review))
            if review.status != "present":  # the fields next to it hold the same tissue
                scores = scores * ~ndimage.maximum_filter(spots, 3)
            elif not (scores[spots] >= self.built.shown_from(name)).any():
                scores = self._raised(name, scores, spots)
        return scores

    def _with_strokes(self, name: str, scores: Values) -> Values:
        for stroke, squares in self._strokes.paint.kinds:
            if stroke.signal == name:
                spots = self._spots(squares)
                scores = scores * ~spots if stroke.tool == "deny" else self._raised(name, scores, spots)
        return scores

    def without_artifacts(self, tissue_map: TissueMap) -> TissueMap:
        """Crush and folds are left out where the model has earned that call, or the user has made it."""
        found = [one for name in self.built.names if morphology().is_left_out(name) for one in self._certain(name)]
        if not found or not (squares := np.logical_or.reduce(found) & tissue_map.teachable).any():
            return tissue_map
        return tissue_map.with_state(State.ARTIFACT, squares)

    def _certain(self, name: str) -> list[Mask]:
        def reaching(score: float) -> Mask:
            return self.built.grid.to_squares(self.scores(name) >= score)

        found, shown_from = [], self.built.shown_from(name)
        if name in self.taught:
            found.append(reaching(shown_from))
        elif present_from := self.built.point(name).present_from:
            found.append(reaching(present_from))
        if self._is_reviewed(name):
            in_anchors = (one for one in self._reviews.in_anchors(name).values() if one.status == "present")
            confirmed = np.logical_or.reduce([self._said(name, "present"), *map(self._reviews.scope, in_anchors)])
            found.append(confirmed & reaching(shown_from))
        if name in self._strokes.overlays:
            found.append(self._strokes.paint.showing(name))
        return found
