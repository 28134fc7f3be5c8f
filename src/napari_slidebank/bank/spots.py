"""What a build stores for each spot of tissue: its features, and its pattern logits with their field scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.map_card import SCORED_UM, OperatingPoint
from .arrays import DAMAGED, unpack_arrays
from .grid import Grid, Mask, T, Values
from .store import Store

LIKELY, ENOUGH_FOR_AREA = 0.5, 0.6  # field scores; a suspicion rests on one field and may need more, an area on many


@dataclass(frozen=True)
class Features:
    grid: Grid
    spots: NDArray[np.int64]  # row and column of each
    vectors: NDArray[np.float16]
    # Spots x their parts x features. A part is a square; or, where a build has no fine features, the whole spot.
    fine: NDArray[np.int8]

    @classmethod
    def read(cls, store: Store, grid: Grid, from_encoder: bool) -> "Features":
        parts = store.each("encoded/" if from_encoder else "spots/")
        blocks = [unpack_arrays(data, ("spots", "features", "fine")) for data in parts]
        if not all({"spots", "features"} <= block.keys() for block in blocks):
            raise SlideBankError(DAMAGED)
        blocks = blocks or [{"spots": np.zeros((0, 2), np.int64), "features": np.zeros((0, 0), np.float16)}]
        spots, vectors = (np.concatenate([block[name] for block in blocks]) for name in ("spots", "features"))
        if not all("fine" in block for block in blocks):
            return cls(grid, spots, vectors, np.zeros((len(spots), 1, 0), np.int8))
        fine = np.concatenate([block["fine"] for block in blocks])
        return cls(grid, spots, vectors, fine.reshape(len(spots), -1, fine.shape[-1]))

    @property
    def is_fine(self) -> bool:
        return bool(self.fine.shape[2])

    @property
    def part_squares(self) -> int:
        """Along the side of a part."""
        return 1 if self.is_fine else self.grid.card.spot_squares

    @cached_property
    def row_of_spot(self) -> NDArray[np.intp]:
        """On the grid of spots; -1 where there are no features."""
        rows = np.full(self.grid.spots, -1)
        rows[tuple(self.spots.T)] = np.arange(len(self.spots))
        return rows

    def of_squares(self, plane: NDArray[T], rows: NDArray[np.intp] | slice = slice(None)) -> NDArray[T]:
        """Spots x their squares."""
        squares: NDArray[T] = self.grid.by_spot(plane)[tuple(self.spots[rows].T)]
        return squares.reshape(-1, self.grid.card.spot_squares**2)

    def means(self, plane: NDArray[np.generic]) -> Values:
        """For each spot, the mean of a plane of squares."""
        return np.asarray(self.of_squares(plane).mean(axis=1, dtype=np.float32))

    def part_means(self, plane: NDArray[np.generic], rows: NDArray[np.intp], parts: NDArray[np.intp]) -> Values:
        """For one part of each of some spots, the mean of a plane."""
        by_part = self.of_squares(plane, rows).reshape(len(rows), self.fine.shape[1], self.part_squares**2)
        return np.asarray(by_part[np.arange(len(rows)), parts].mean(axis=1, dtype=np.float32))

    def any_parts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """One of each of some spots, drawn at random."""
        return np.random.default_rng(0).integers(self.fine.shape[1], size=len(rows))

    def smoothed(self, values: Values, weights: Values, radius: float) -> Values:
        """From a value for each spot to the grid of spots, as a weighted Gaussian mean. It is 0 far from any."""
        planes = np.zeros((2, *self.grid.spots), np.float32)
        planes[:, self.spots[:, 0], self.spots[:, 1]] = values * weights, weights
        total, weight = ndimage.gaussian_filter(planes, (0, radius, radius), truncate=2.5)
        return np.asarray(total / np.maximum(weight, 1e-3), np.float32)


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
            if "patterns" in (block := unpack_arrays(data, ("spots", "patterns"))):
                try:
                    rows, cols = block["spots"].T
                    logits[:, rows, cols], mapped[rows, cols] = block["patterns"].T, True
                except (KeyError, IndexError, ValueError) as error:
                    raise SlideBankError(DAMAGED) from error
        return cls(grid, names, logits, mapped)

    def scores(self, name: str) -> Values:
        """On the grid of spots."""
        if name not in self._scores:
            logits = self._logits[self.names.index(name)]
            self._scores[name] = field_probability(logits, self._mapped, self.grid.card.spot_um)
        return self._scores[name]

    def spot_of(self, box: Box) -> tuple[int, int]:
        """The spot whose field is centered on a box."""
        row, col = self.grid.square_at(box.center)
        return row // self.grid.card.spot_squares, col // self.grid.card.spot_squares

    def point(self, name: str) -> OperatingPoint:
        return self.grid.card.pattern_points.get(name) or OperatingPoint()

    def shown_from(self, name: str) -> float:
        """The score of a field that counts toward the pattern's area."""
        point = self.point(name)
        return min(max(point.suspected_from, LIKELY), ENOUGH_FOR_AREA, point.present_from or 1)
