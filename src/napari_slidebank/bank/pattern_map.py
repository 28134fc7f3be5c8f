"""The pattern logits that a build stores for each spot, and the field scores that follow from them."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..core.boxes import Box
from ..core.map_card import SCORED_UM, OperatingPoint
from .arrays import unpack_arrays
from .grid import Grid, Mask, Values
from .store import Store

LIKELY, ENOUGH_FOR_AREA = 0.5, 0.6  # field scores; a suspicion rests on one field and may need more, an area on many


def field_probability(logits: Values, mapped: Mask, spot_um: float) -> Values:
    """For the field around each spot. It pools the spots as the network pools the squares of a labelled field."""
    side = SCORED_UM / spot_um
    kernel = np.clip((side + 1) / 2 - np.abs(np.arange(-int(side), int(side) + 1)), 0, 1)

    def total(plane: Values) -> Values:
        rows = ndimage.convolve1d(plane, kernel, axis=0, mode="constant")
        return np.asarray(ndimage.convolve1d(rows, kernel, axis=1, mode="constant"))

    def mean(plane: Values) -> Values:
        return np.asarray(total(plane * mapped) / np.maximum(total(mapped.astype(np.float32)), 1e-3))

    odds = mean(np.exp(logits))
    return np.asarray(odds / (1 + odds) * mapped, np.float32)


class PatternMap:
    """It has no patterns if the mapper had none, as in the banks of formats 1 and 2."""

    def __init__(self, grid: Grid, names: Sequence[str], logits: Values, mapped: Mask) -> None:
        self.grid, self.names, self._logits, self._mapped = grid, tuple(names), logits, mapped
        self._scores: dict[str, Values] = {}

    @classmethod
    def read(cls, store: Store, grid: Grid, names: Sequence[str]) -> "PatternMap":
        logits, mapped = np.zeros((len(names), *grid.spots), np.float32), np.zeros(grid.spots, bool)
        for data in store.each("spots/") if names else ():
            block = unpack_arrays(data, ("spots",), optional=("patterns",))
            if "patterns" in block:
                rows, cols = block["spots"].T
                logits[:, rows, cols], mapped[rows, cols] = block["patterns"].T, True
        return cls(grid, names, logits, mapped)

    def scores(self, name: str) -> Values:
        """On the grid of spots."""
        if name not in self._scores:
            logits = self._logits[self.names.index(name)]
            self._scores[name] = field_probability(logits, self._mapped, self.grid.card.spot_um)
        return self._scores[name]

    def at(self, scores: Values, box: Box) -> float:
        """The score of the field on a box's center."""
        row, col = (index // self.grid.card.spot_squares for index in self.grid.square_at(box.center))
        return float(scores[row, col])

    def point(self, name: str) -> OperatingPoint:
        return self.grid.card.pattern_points.get(name, OperatingPoint())

    def shown_from(self, name: str) -> float:
        """The score of a field that counts toward the pattern's area."""
        point = self.point(name)
        return min(max(point.suspected_from, LIKELY), ENOUGH_FOR_AREA, point.present_from or 1)
