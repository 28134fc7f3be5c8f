"""The patterns in a view's tissue: each one's field scores, its area and its best fields."""

from functools import cached_property

import numpy as np

from ..bank.grid import Mask, Values
from ..bank.pattern_map import PatternMap
from ..bank.tissue_map import EXCLUDED, TissueMap
from ..core.boxes import Box
from ..core.map_card import SCORED_UM
from ..tissue.places import Hit

NO_PATTERNS = "This bank's tissue model maps no patterns. Build it again with the shipped model; your work is kept."
LEAST_FILLED = 0.25  # of a spot, for it to be a field's center


class Patterns:
    """`within` is always a mask of squares, such as the tumor. An area is no status, which has to be earned."""

    def __init__(self, built: PatternMap, shown: TissueMap) -> None:
        self.built, self.names, self._map, self._grid = built, built.names, shown, shown.grid

    @cached_property
    def usable(self) -> Mask:
        """The squares of tissue that the network could judge."""
        return np.asarray(self._map.tissue & ~np.isin(self._map.state, list(EXCLUDED)))

    @cached_property
    def tumor(self) -> Mask:
        """The squares of tumor, and of suspected tumor."""
        return self._map.suspicious | ("tumor" in self._map.classes and self._map.mask("tumor"))

    @cached_property
    def _all_filled(self) -> Values:
        return self._filled(self.usable)

    def _filled(self, within: Mask | None) -> Values:
        """The share of each spot that is usable tissue."""
        if within is None:
            return self._all_filled
        return np.asarray(self._grid.by_spot(self.usable & within).mean(axis=(2, 3), dtype=np.float32))

    def scores(self, name: str) -> Values:
        """For each spot, the probability that the field around it shows the pattern; 0 without usable tissue."""
        return np.asarray(self.built.scores(name) * (self._all_filled > 0))

    def _shown(self, name: str) -> Mask:
        return self.scores(name) >= self.built.shown_from(name)

    def mask(self, name: str) -> Mask:
        """The squares whose field likely shows the pattern."""
        return self._grid.to_squares(self._shown(name)) & self.usable

    def area_mm2(self, name: str, within: Mask | None = None) -> float:
        return float(self._filled(within)[self._shown(name)].sum()) * (self._grid.card.spot_um / 1000) ** 2

    def shares(self, within: Mask | None = None) -> dict[str, float]:
        """Of the usable tissue, the largest first. A field may show several patterns, so they need not add up to 1."""
        filled = self._filled(within)
        shares = {name: float(filled[self._shown(name)].sum() / max(filled.sum(), 1e-6)) for name in self.names}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def score_at(self, name: str, box: Box) -> float:
        """Of the field on a box's center."""
        row, col = self._grid.square_at(box.center)
        return float(self.scores(name)[row // self._grid.card.spot_squares, col // self._grid.card.spot_squares])

    def best_fields(self, name: str, count: int, within: Mask | None = None) -> list[Hit]:
        """Fields of 224 µm that do not overlap, the likeliest first. Their centers lie `within`."""
        grid, scores = self._grid, self.scores(name)
        left = np.where(self._filled(within) >= LEAST_FILLED, scores, 0)
        reach, hits = int(SCORED_UM / grid.card.spot_um), list[Hit]()
        while len(hits) < count and left.max() > 0:
            row, col = divmod(int(left.argmax()), left.shape[1])
            box = grid.box_around(grid.spot_box(row, col).center, SCORED_UM)
            hits.append(Hit(box, round(float(scores[row, col]), 4)))
            left[max(row - reach, 0) : row + reach + 1, max(col - reach, 0) : col + reach + 1] = 0
        return hits
