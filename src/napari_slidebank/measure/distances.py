"""The density of cells by their distance to the tumor's edge."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analyzers.analyzer import NO_TYPE
from ..analyzers.objects import Objects
from ..bank.grid import Values
from ..core.errors import SlideBankError
from ..evidence.compartments import NO_FRONT, NO_TUMOR
from ..evidence.view import EvidenceView

BAND_UM, LEAST_REACH_UM, MOST_BANDS = 50, 1000, 20  # on each side
LEAST_MM2 = 0.01  # a smaller band holds too few cells for a density


class Profile(NamedTuple):
    edges_um: NDArray[np.int64]  # negative in the tumor
    mm2: NDArray[np.float64]  # counted, in each band
    counts: dict[str, NDArray[np.int64]]  # by type
    margin_um: float | None

    def density(self, kind: str) -> NDArray[np.float64]:
        """Per mm², and NaN where a band is too small."""
        return self.counts[kind] / np.where(self.mm2 >= LEAST_MM2, self.mm2, np.nan)

    def rows(self) -> list[dict[str, object]]:
        return [
            {"from_um": int(self.edges_um[band]), "to_um": int(self.edges_um[band + 1])}
            | {"tissue_mm2": round(float(self.mm2[band]), 4)}
            | {"types": {kind: int(counts[band]) for kind, counts in self.counts.items()}}
            for band in np.flatnonzero(self.mm2)
        ]


def cell_distances(view: EvidenceView) -> Values:
    """For each row of the table of cells, in µm. NaN where its piece of tissue has no edge of tumor."""
    distances = view.front_distances[Objects.of(view, "cells").table.squares]
    return np.where(np.isfinite(distances), distances, np.float32(np.nan))


def check_front(view: EvidenceView) -> None:
    if not np.isfinite(view.front_distances).any():
        raise SlideBankError(NO_TUMOR if np.isnan(view.front_distances).all() else NO_FRONT)


def distance_profile(view: EvidenceView) -> Profile:
    """Over the tissue in view whose cells have been counted."""
    check_front(view)
    distances, objects = view.front_distances, Objects.of(view, "cells")
    counted = view.tissue_map.teachable & objects.tissue & objects.table.counted_squares & np.isfinite(distances)
    margin = max(view.work.compartments.values(), default=None)
    band = BAND_UM * int(np.ceil(max(LEAST_REACH_UM, 2 * (margin or 0)) / BAND_UM / MOST_BANDS))
    edges = np.arange(-MOST_BANDS, MOST_BANDS + 1) * band
    mm2 = np.histogram(distances[counted], edges)[0] * view.grid.square_mm2
    if not (mm2 >= LEAST_MM2).any():
        raise SlideBankError("Too little counted tissue lies near the tumor's edge here.")
    types, own = np.where(counted[objects.table.squares], objects.types, NO_TYPE), cell_distances(view)
    counts = {kind: np.histogram(own[types == index], edges)[0] for index, kind in enumerate(objects.type_names)}
    return Profile(edges, mm2, counts, margin)


def cells_in_band(view: EvidenceView, kind: str, low_um: float, high_um: float) -> NDArray[np.intp]:
    objects, distances = Objects.of(view, "cells"), cell_distances(view)
    is_own = (objects.types == objects.type_names.index(kind)) & view.tissue_map.teachable[objects.table.squares]
    return np.flatnonzero(is_own & (distances >= low_um) & (distances < high_um))
