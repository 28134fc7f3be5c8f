"""The patterns in a view's tissue: each one's field scores, its area and its best fields."""

from functools import cached_property

import numpy as np

from ..bank.grid import Mask, Values
from ..bank.tissue_map import State, TissueMap
from ..core.boxes import Box
from ..core.map_card import SCORED_UM
from ..tissue.places import Hit
from ..vocabulary.morphology import morphology
from .pattern_edits import EditedPatterns

NO_PATTERNS = "This bank's tissue model maps no patterns. Build it again with the shipped model; your work is kept."
LEAST_FILLED = 0.25  # of a spot, for it to be a field's center


class Patterns:
    """`within` is always a mask of squares, such as the tumor. An area is no status, which has to be earned."""

    def __init__(self, edited: EditedPatterns, shown: TissueMap) -> None:
        self._edited, self.built, self.names = edited, edited.built, edited.built.names
        self._map, self._grid, self._scores = shown, shown.grid, dict[str, Values]()
        self._hosts: dict[tuple[str, ...], Mask] = {}

    @cached_property
    def usable(self) -> Mask:
        """The squares of tissue that the network could judge."""
        states = [State.JUDGED, State.SUSPICIOUS, State.REJECTED, State.ARTIFACT]
        return np.logical_or.reduce([self._map.state == np.uint8(state) for state in states])  # type: ignore[no-any-return]

    @cached_property
    def tumor(self) -> Mask:
        """The squares of tumor, and of suspected tumor."""
        return self._map.suspicious | ("tumor" in self._map.classes and self._map.mask("tumor"))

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
        return self._hosts[others] | tissue_map.drawn(name) if name in tissue_map.taught else self._hosts[others]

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
        return self.built.at(self.scores(name), box)

    @cached_property
    def _centers(self) -> Mask:
        """The spots that a field can be centered on without leaving the slide."""
        grid, centers = self._grid, np.zeros(self._grid.spots, bool)
        corners = (grid.box_around(corner, SCORED_UM).center for corner in ((0, 0), (grid.width, grid.height)))
        (top, left), (bottom, right) = np.array([grid.square_at(one) for one in corners]) // grid.card.spot_squares
        centers[top : bottom + 1, left : right + 1] = True
        return centers

    def best_fields(self, name: str, count: int, within: Mask | None = None, apart_um: float = SCORED_UM) -> list[Hit]:
        """Fields of 224 µm, the likeliest first. Their centers lie `within`, and so far apart."""
        return self.best_of(np.where(self.filled(within) >= LEAST_FILLED, self.scores(name), 0), count, apart_um)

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
