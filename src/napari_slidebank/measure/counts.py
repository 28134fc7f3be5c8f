"""Counts from an analyzer's table: exact where tiles were counted, and estimated from the sample for the rest."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..analyzers.analyzer import Method
from ..analyzers.objects import NEARLY_ALL, Objects
from ..analyzers.positivity import counted_tissue
from ..bank.grid import Mask, Values
from ..bank.planes import window_of
from ..evidence.amounts import NotApplicable, Unmeasurable, Value, quantity
from ..evidence.global_record import square_mm
from ..evidence.scope import Scope, cached
from ..vocabulary import Definition

LEAST_MM2 = 0.05  # of tumor or stroma; less holds too few cells to stand for it
LEAST_SAMPLED, RESAMPLES = 8, 400
WIDENING = 1.4  # the bootstrap alone held a real section's full counts only about four times in five


class Tally:
    """The objects of each type in a mask. Row 0 of `totals` is the estimate itself, and the rest its bootstrap."""

    def __init__(self, objects: Objects, scope: Scope, mask: Mask) -> None:
        window, table = scope.window, objects.table
        mask, counted = mask & objects.tissue[window], table.counted_squares[window]
        self._objects, self._window, self._mask = objects, window, mask
        self.mm2 = int(mask.sum()) * scope.grid.square_mm2
        self.counted_share = float(counted[mask].mean()) if mask.any() else 1
        # Tiles outside the sample were chosen for being rich in something, so they are left out of an estimate.
        weights = (table.counted if self.counted_share >= NEARLY_ALL else table.weights).ravel().astype(np.float32)
        known = mask & (weights[table.tiling.of_squares[window]] > 0)
        exact = np.array([plane[window][known].sum(dtype=np.int64) for plane in objects.planes], float)
        self.totals, self.sampled = exact[None], 0
        self._densities = np.zeros((1, int(objects.strata.max()) + 1, len(exact)))
        if self.counted_share < 1:
            self._densities = self._bootstrap(known, weights)
            rest = np.bincount(objects.strata[window][mask & ~known], minlength=self._densities.shape[1])
            self.totals = exact + rest @ self._densities

    def _bootstrap(self, known: Mask, weights: Values) -> NDArray[np.float64]:
        """Ratio estimates of the objects in a square, over resampled tiles: draws x strata x types."""
        objects, window, (_, strata, types) = self._objects, self._window, self._densities.shape
        tiles, rows = np.unique(objects.table.tiling.of_squares[window][known], return_inverse=True)
        self.sampled = len(tiles)
        if self.sampled < LEAST_SAMPLED:
            raise Unmeasurable(f"Only {self.sampled} sampled fields lie here; count all its cells.")
        by_tile = np.zeros((self.sampled, strata, types + 1))  # the last column counts the squares
        by_square = np.column_stack([*(plane[window][known] for plane in objects.planes), np.ones(len(rows))])
        np.add.at(by_tile, (rows, objects.strata[window][known]), by_square)
        draws = np.random.default_rng(0).exponential(size=(RESAMPLES + 1, self.sampled))
        draws[0] = 1
        sums = np.tensordot(draws * weights[tiles] / weights[tiles].mean(), by_tile, axes=1)
        # A stratum that the sample has missed takes its class's density, and that the whole's.
        by_class = np.add.reduceat(sums, np.arange(0, strata, 4), axis=1).repeat(4, axis=1)[:, :strata]
        whole = sums.sum(axis=1, keepdims=True)
        by_class = by_class + whole / whole[..., -1:]
        sums = sums + 2 * by_class / by_class[..., -1:]
        densities = sums[..., :-1] / sums[..., -1:]
        if "tumor" in objects.type_names:  # but not its tumor cells, outside a bed
            own, other = map(objects.type_names.index, ("tumor", "other"))
            kinds = np.arange(strata)
            barren = (kinds % 4 < 2) & (np.array(["", *objects.map.classes])[kinds // 4] != "tumor")
            densities[:, barren, other] += densities[:, barren, own]
            densities[:, barren, own] = 0
        return np.asarray(densities)

    def total(self, kind: str | None) -> NDArray[np.float64]:
        return np.asarray(self.totals[:, self._objects.index(kind)].sum(axis=1))

    def plane(self, kind: str | None) -> Values:
        """The objects in each square of the window: as counted, or else as expected."""
        objects, index = self._objects, self._objects.index(kind)
        plane, held = np.zeros(self._mask.shape, np.float32), window_of(self._mask)
        densities = self._densities[0][:, index].sum(axis=1).astype(np.float32)
        found = objects.planes[:, *self._window][index, *held].sum(axis=0, dtype=np.uint16)
        expected = densities[objects.strata[self._window][held]]
        plane[held] = np.where(objects.table.counted_squares[self._window][held], found, expected) * self._mask[held]
        return plane

    @property
    def note(self) -> str:
        if self.counted_share == 1:
            return "All were counted."
        return f"Estimated from {self.sampled} fields; the 95% interval is for that sampling alone."


def tally(scope: Scope, table: str, over: str) -> Tally:
    key = "tally", table, over, scope.key
    return cached(scope.view, key, lambda: Tally(Objects.of(scope.view, table), scope, scope.mask(over)))


def from_table(scope: Scope, definition: Definition) -> Value:
    assert definition.table and definition.over
    mm2 = int(scope.mask(definition.over).sum()) * scope.grid.square_mm2
    if definition.over != "tissue" and 0 < mm2 < LEAST_MM2:
        raise NotApplicable(f"It needs {LEAST_MM2} mm² of such tissue, and there is {square_mm(mm2)} here.")
    counts = tally(scope, definition.table, definition.over)
    if not counts.mm2:
        if (scope.mask(definition.over) & scope.cut(scope.map.teachable)).any():
            raise NotApplicable(f"Cells are counted {counted_tissue(scope.view)[1]}, and there is none here.")
        raise NotApplicable("There is no such tissue here that could be judged.")
    if definition.how == "share" and not counts.total(None).all():
        raise Unmeasurable("No nucleus was found here.")
    formulas: dict[str, Callable[[NDArray[np.float64]], NDArray[np.float64]]] = {
        "count": lambda found: found.round(),
        "density": lambda found: found / counts.mm2,
        "share": lambda found: 100 * found / counts.total(None),
        "cover": lambda found: np.minimum(100 * found * definition.object_um2 / 1e6 / counts.mm2, 100),
    }
    values = formulas[definition.how](counts.total(definition.type))
    ends = values[0] + WIDENING * (np.quantile(values, (0.025, 0.975)) - values[0])
    low, high = ends.clip(0, 100 if definition.unit == "%" else None).tolist()
    weight = float(counts.total(None)[0]) if definition.how == "share" else counts.mm2
    in_all = f"{quantity(counts.total(definition.type)[0], '', counts.counted_share < 1)} in all"
    gloss = in_all if definition.how == "density" else ""
    note, objects = counts.note, Objects.of(scope.view, definition.table)
    if objects.analyzer.scored and not scope.is_part:  # its threshold is part of the number
        note = f"{note} {objects.analyzer.note(scope.view, objects.table)}".strip()
    return Value(float(values[0]), (low, high) if high > low else None, note=note, weight=weight, gloss=gloss)


METHODS: dict[str, Method] = dict.fromkeys(("count", "density", "share", "cover"), from_table)
