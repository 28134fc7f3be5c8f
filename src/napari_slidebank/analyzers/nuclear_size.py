"""The size of the tumor's nuclei against the slide's own lymphocytes, and how much it varies."""

from collections.abc import Callable

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.tables import COUNTING_TILE_UM
from ..evidence.amounts import NotApplicable, Part, Shown, Unmeasurable, Value, quantity
from ..evidence.scope import Scope, cached
from ..vocabulary import Definition
from .analyzer import Method
from .objects import Objects, mapped

LEAST_NUCLEI, LEAST_REFERENCE, LEAST_IN_FIELD = 50, 20, 40
BENIGN_IN_LYMPHOCYTES = 1.5  # the area of a benign epithelial nucleus
MOST_FIELDS, RESAMPLES = 6, 200
Sums = NDArray[np.float64]  # along the last axis: the nuclei, their areas and their squared areas


def _mean(sums: Sums) -> Sums:
    return sums[..., 1] / sums[..., 0]


def _variation(sums: Sums) -> Sums:
    """The standard deviation, in percent of the mean."""
    variance = np.maximum(sums[..., 2] / sums[..., 0] - _mean(sums) ** 2, 0)
    return np.asarray(100 * np.sqrt(variance) / _mean(sums))


class TumorNuclei:
    """Those that have been counted, summed up in each counting tile."""

    def __init__(self, scope: Scope) -> None:
        self.objects = objects = Objects.of(scope.view, "cells")
        table, self._grid, tumor = objects.table, scope.grid, scope.mask("tumor")
        if not tumor.any():
            raise NotApplicable("There is no tumor here.")
        # Only on the tumor itself, since the stroma of its bed holds plump fibroblasts that pass for tumor cells.
        own = np.flatnonzero(scope.on_slide(tumor)[table.squares])
        own = own[np.isin(objects.types[own], objects.index("tumor"))]
        self.count = len(own)
        self._is_sample = bool((tumor & scope.cut(objects.map.teachable & ~table.counted_squares)).any())
        if self.count < LEAST_NUCLEI:
            advice = "; count all its cells" if self._is_sample else ""
            raise Unmeasurable(f"It needs {LEAST_NUCLEI} tumor nuclei, and {self.count} are counted here{advice}.")
        self._tiles, rows = np.unique(table.tiling.of_squares[table.squares][own], return_inverse=True)
        self._sums: Sums = np.column_stack([np.bincount(rows, table.areas[own] ** power) for power in range(3)])
        self.mean_um2 = float(_mean(self._sums.sum(axis=0)))

    @classmethod
    def of(cls, scope: Scope) -> "TumorNuclei":
        return cached(scope.view, ("tumor nuclei", scope.key), lambda: cls(scope))

    def value(self, formula: Callable[[Sums], Sums], unit: str, name: str) -> Value:
        """With a bootstrap over the tiles where those are a sample, and the fields where it is highest."""
        interval = None
        if self._is_sample and len(self._sums) > 1:
            draws = np.random.default_rng(0).exponential(size=(RESAMPLES, len(self._sums)))
            low, high = np.quantile(formula(draws @ self._sums), (0.025, 0.975)).tolist()
            interval = (low, high)
        is_sparse = self._sums[:, 0] < min(LEAST_IN_FIELD, np.median(self._sums[:, 0]))
        ranked = np.lexsort((-formula(self._sums), is_sparse))[:MOST_FIELDS]
        fields = (self._field(row, f"{name}: {quantity(float(formula(self._sums[row])), unit)}") for row in ranked)
        value, note = float(formula(self._sums.sum(axis=0))), f"Of {self.count:,} tumor nuclei."
        return Value(value, interval, tuple(fields), note=note, weight=self.count)

    def _field(self, row: int, label: str) -> Shown:
        place = np.array(divmod(int(self._tiles[row]), self.objects.table.tiling.shape[1]))
        x, y = ((place[::-1] + 0.5) * COUNTING_TILE_UM / self._grid.mpp).tolist()
        return Shown.of("field", label, shapely.box(*self._grid.box_around((x, y), COUNTING_TILE_UM).edges))


def _references(objects: Objects) -> dict[str, float]:
    """The mean nuclear areas of the whole slide's lymphocytes and benign epithelium, where it has enough."""
    table = objects.table
    is_epithelial = (table.probabilities.argmax(axis=1) == 0) & np.isin(objects.types, objects.index("other"))
    kinds = {
        "lymphocytes": np.isin(objects.types, objects.index("lymphocyte")),
        "benign": is_epithelial & mapped(objects.map, "normal_epithelium")[table.squares],
    }
    return {name: float(table.areas[own].mean()) for name, own in kinds.items() if own.sum() >= LEAST_REFERENCE}


def nuclear_size(scope: Scope, _: Definition) -> Value:
    nuclei = TumorNuclei.of(scope)
    if not (references := cached(scope.view, "reference nuclei", lambda: _references(nuclei.objects))):
        said = f"Tumor nuclei average {quantity(nuclei.mean_um2, 'µm²')}"
        raise Unmeasurable(f"{said}, but too few lymphocytes or benign nuclei are counted to compare.")
    lymphocyte = references.get("lymphocytes") or references["benign"] / BENIGN_IN_LYMPHOCYTES
    found = nuclei.value(lambda sums: _mean(sums) / lymphocyte, "×", "Among the largest nuclei")
    parts = [Part.of("Mean area", "µm²", Value(nuclei.mean_um2), kind="ratio")]
    if "benign" in references:
        ratio = Value(nuclei.mean_um2 / references["benign"])
        parts.append(Part.of("Against benign epithelium", "×", ratio, kind="ratio"))
    against = f"A lymphocyte's nucleus is {quantity(lymphocyte, 'µm²')} here"
    if "lymphocytes" not in references:
        against += ", as estimated from the benign epithelium, since there are too few"
    return found._replace(parts=tuple(parts), note=f"{found.note} {against}.")


def nuclear_variation(scope: Scope, _: Definition) -> Value:
    return TumorNuclei.of(scope).value(_variation, "%", "Among the most varied nuclei")


METHODS: dict[str, Method] = {method.__name__: method for method in (nuclear_size, nuclear_variation)}
