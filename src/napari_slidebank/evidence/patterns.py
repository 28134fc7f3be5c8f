"""The patterns' field scores under the user's work, and their areas and best fields in a view's tissue."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.spots import PatternMap
from ..bank.tissue_map import State, TissueMap
from ..core.boxes import Box
from ..core.map_card import SCORED_UM
from ..tissue.places import Hit
from ..vocabulary.morphology import morphology
from .painting import Strokes
from .reviews import WORDS, Reviews

LIKE_A_DENIAL = 8  # a learnt level; tissue that is like no mark has 30
NO_PATTERNS = "This bank's tissue model maps no patterns. Build it again with the shipped model; your work is kept."
LEAST_FILLED = 0.25  # of a spot, for it to be a field's center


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

    def _words(self, name: str) -> NDArray[np.uint8]:
        return self._reviews.words(name, self._strokes.teaching.showing(name))

    def _with_reviews(self, name: str, scores: Values) -> Values:
        if name not in self._reviews.of_signal:
            return scores
        scores = scores * ~self._spots(self._words(name) > WORDS.index("present"))
        for review in sorted(self._reviews.in_anchors(name).values(), key=lambda one: one.status == "present"):
            spots = self._spots(self._reviews.mask(review))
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
        if name in self._reviews.of_signal:
            confirmed = self._words(name) == WORDS.index("present")
            for review in self._reviews.in_anchors(name).values():
                if review.status == "present":
                    self._reviews.scope(review).fill(confirmed, True)
            found.append(confirmed & reaching(shown_from))
        if name in self._strokes.overlays:
            found.append(self._strokes.paint.showing(name))
        return found


class Patterns:
    """`within` is always a mask of squares, such as the tumor. An area is no status, which has to be earned."""

    def __init__(self, edited: EditedPatterns, shown: TissueMap) -> None:
        self._edited, self.built, self.names = edited, edited.built, edited.built.names
        self._map, self._grid, self._scores = shown, shown.grid, dict[str, Values]()
        self._hosts: dict[tuple[str, ...], Mask] = {}

    @cached_property
    def usable(self) -> Mask:
        """The squares of tissue that the network could judge."""
        return self._map.in_states(State.JUDGED, State.SUSPICIOUS, State.REJECTED, State.ARTIFACT)

    @cached_property
    def tumor(self) -> Mask:
        """The squares of tumor, and of suspected tumor."""
        return self._map.suspicious | self._map.mask_if_mapped("tumor")

    @cached_property
    def unjudged(self) -> Values:
        """The share of each spot that is other tissue."""
        return self._by_spot(self._map.tissue & ~self.usable)

    @cached_property
    def _all_filled(self) -> Values:
        return self._by_spot(self.usable)

    def _by_spot(self, squares: Mask) -> Values:
        side = self._grid.card.spot_squares
        rows = squares.reshape(-1, side, squares.shape[1]).sum(axis=1, dtype=np.uint16)
        return np.asarray(rows.reshape(len(rows), -1, side).sum(axis=2) / side**2, np.float32)

    def filled(self, within: Mask | None = None) -> Values:
        """The share of each spot that is usable tissue."""
        return self._all_filled if within is None else self._by_spot(self.usable & within)

    def scores(self, name: str) -> Values:
        """For each spot, the probability that the field around it shows the pattern; 0 without usable tissue."""
        if name not in self._scores:
            self._scores[name] = self._edited.scores(name) * (self._all_filled > 0)
        return self._scores[name]

    def shown(self, name: str) -> Mask:
        """The spots whose field likely shows the pattern."""
        return self.scores(name) >= np.float32(self.built.shown_from(name))

    def _host(self, name: str) -> Mask:
        """The squares that could be the pattern. A field of glands holds stroma too, which is no part of their area."""
        others, tissue_map = () if name in self._edited.taught else morphology().not_in(name), self._map
        if others not in self._hosts:
            self._hosts[others] = host = self.usable.copy()
            for one in set(others) & set(tissue_map.classes):
                host &= ~(self.tumor if one == "tumor" else tissue_map.mask(one))
        return self._hosts[others] | tissue_map.mask(name) if name in tissue_map.taught else self._hosts[others]

    def mask(self, name: str) -> Mask:
        """Its squares in those spots."""
        return self._grid.to_squares(self.shown(name)) & self._host(name)

    def _squares(self, name: str, within: Mask | None) -> int:
        shown, by_spot = self.shown(name), self._grid.by_spot
        host = by_spot(self._host(name))[shown]
        return int(np.count_nonzero(host if within is None else host & by_spot(within)[shown]))

    def area_mm2(self, name: str, within: Mask | None = None) -> float:
        return self._squares(name, within) * self._grid.square_mm2

    def shares(self, within: Mask | None = None) -> dict[str, float]:
        """Of the usable tissue, the largest first. A field may show several patterns, so they need not add up to 1."""
        total = int(np.count_nonzero(self.usable if within is None else self.usable & within)) or 1
        shares = {name: self._squares(name, within) / total for name in self.names}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def score_at(self, name: str, box: Box) -> float:
        """Of the field on a box's center."""
        return float(self.scores(name)[self.built.spot_of(box)])

    @cached_property
    def _centers(self) -> Mask:
        """The spots that a field can be centered on without leaving the slide."""
        grid, centers = self._grid, np.zeros(self._grid.spots, bool)
        corners = (grid.box_around(corner, SCORED_UM).center for corner in ((0, 0), (grid.width, grid.height)))
        (top, left), (bottom, right) = np.array([grid.square_at(one) for one in corners]) // grid.card.spot_squares
        centers[top : bottom + 1, left : right + 1] = True
        return centers

    def center_scores(self, name: str, within: Mask | None = None) -> Values:
        """Those of the spots that a field can be centered on, and 0 for the others."""
        return np.where(self._centers & (self.filled(within) >= LEAST_FILLED), self.scores(name), 0)

    def best_fields(self, name: str, count: int, within: Mask | None = None, apart_um: float = SCORED_UM) -> list[Hit]:
        """The likeliest first. Their centers lie `within`, and so far apart."""
        return self.best_of(self.center_scores(name, within), count, apart_um)

    def best_of(self, scores: Values, count: int, apart_um: float = SCORED_UM) -> list[Hit]:
        """The same for any scores of the spots, where those are over 0."""
        grid, left = self._grid, np.where(self._centers, scores, 0)
        reach, hits = int(apart_um / grid.card.spot_um), list[Hit]()
        while len(hits) < count and left.max() > 0:
            row, col = divmod(int(left.argmax()), left.shape[1])
            box = grid.box_around(grid.spot_box(row, col).center, SCORED_UM)
            hits.append(Hit(box, round(float(scores[row, col]), 4)))
            left[max(row - reach, 0) : row + reach + 1, max(col - reach, 0) : col + reach + 1] = 0
        return hits
