"""The survey's stored features, as a space in which like tissue lies close together."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...bank.grid import Grid, Mask, Values
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...core.scales import PATCH_UM
from ..view import EvidenceView

MOST_CLUSTERED = 5000


@dataclass(frozen=True)
class SpotFeatures:
    grid: Grid
    spots: NDArray[np.int64]  # row and column of each
    vectors: Values  # centered on the slide's mean or another's, of unit length
    center: Values

    def of_box(self, box: Box) -> Values:
        """The mean direction of the tissue in a box; zeros where it holds none."""
        rows, cols = self.grid.squares(box)
        side = self.grid.card.spot_squares
        starts = self.spots * side
        overlaps = np.minimum(starts + side, (rows.stop, cols.stop)) - np.maximum(starts, (rows.start, cols.start))
        weights = overlaps.clip(0).prod(axis=1)
        return _unit(weights[weights > 0] @ self.vectors[weights > 0])

    def heat(self, scores: Values) -> Values:
        """One score for each spot, laid out over the squares."""
        heat = np.full(self.grid.spots, np.nan, np.float32)
        heat[tuple(self.spots.T)] = scores
        return self.grid.to_squares(heat)

    def representatives(self, count: int) -> list[Box]:
        """A 20x patch at the heart of each of `count` k-means clusters, the largest cluster first."""
        from sklearn.cluster import KMeans

        step = len(self.spots) // MOST_CLUSTERED + 1
        vectors, spots = self.vectors[::step], self.spots[::step]
        clusters = KMeans(min(count, len(vectors)), n_init=1, random_state=0).fit(vectors)
        by_size = np.argsort(-np.bincount(clusters.labels_), kind="stable")
        nearest = dict.fromkeys(clusters.transform(vectors).argmin(axis=0)[by_size].tolist())
        return [
            self.grid.box_around(self.grid.spot_box(*spots[index].tolist()).center, PATCH_UM[20]) for index in nearest
        ]


def usable_spots(view: EvidenceView) -> Mask:
    """Those that are mostly tissue, without pen and blur."""
    return np.asarray(view.grid.by_spot(view.built_map.teachable & view.tissue_map.tissue).mean(axis=(2, 3)) > 0.5)


@lru_cache(maxsize=1)
def spot_features(view: EvidenceView, center: tuple[float, ...] | None = None) -> SpotFeatures:
    usable = usable_spots(view)
    if not (usable.any() and len(view.build.features.spots)):
        raise SlideBankError(f"This {'region' if view.region else 'bank'} has no examined tissue to search.")
    spots, features = view.build.features.spots, view.build.features.vectors
    kept = usable[tuple(spots.T)]
    vectors = features[kept].astype(np.float32)
    middle = np.array(center, np.float32) if center else vectors.mean(axis=0)
    return SpotFeatures(view.grid, spots[kept], _unit(vectors - middle), middle)


def _unit(vectors: Values) -> Values:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), np.float32)
