"""How alike two spots or squares are, measured against the variety of this slide's own tissue."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..bank.grid import Mask, Values
from ..bank.spots import Features

Rows = NDArray[np.intp]  # of spots, among the features
DIMENSIONS = 48
WHITENING = 0.5  # 0 leaves the features' main directions as long as they are, and 1 makes them all equal
# The kernel's widths, in median distances between the slide's spots or squares.
WIDTH = 0.7  # for spots, where there are no fine features
CONTEXT_WIDTH, FINE_WIDTH = 0.9, 0.65
SMOOTHING_SPOTS = 0.7
AROUND = np.argwhere(np.ones((3, 3))) - 1
SAMPLED, BATCH = 2000, 4096
BATCH_SPOTS = 8  # so that the kernel of their squares stays in the processor's cache


def rbf_kernel(these: Values, those: Values) -> Values:
    """The similarity of each pair of points, from 0 to 1."""
    halves = [np.einsum("ij,ij->i", points, points) / -2 for points in (these, those)]
    # The squared lengths go into the product too, which saves two passes over the result.
    left = np.column_stack([these, halves[0], np.ones_like(halves[0])])
    exponents = left @ np.column_stack([those, np.ones_like(halves[1]), halves[1]]).T
    return np.asarray(np.exp(exponents, out=exponents))


def _main_directions(centered: Values) -> tuple[Values, Values]:
    """And their lengths, the longest first."""
    from scipy import linalg  # slow to import, and most commands learn nothing

    width = centered.shape[1]
    count = min(DIMENSIONS, len(centered) // 8 + 1, width)  # more would only fit the few spots of a small slide
    squares, directions = linalg.eigh(centered.T @ centered, subset_by_index=(width - count, width - 1))
    return directions[:, ::-1].copy(), np.sqrt(squares[::-1].clip(0))


def _median_distance(points: Values) -> float:
    apart = np.linalg.norm(points - np.random.default_rng(0).permutation(points), axis=1)
    return max(float(np.median(apart)), 1e-6)


class FeatureSpace:
    """A spot's place comes from its features. A square's joins its fine features to the places of the spots near it."""

    def __init__(self, features: Features, squares: Mask) -> None:
        self.features, self.squares, self.tissue = features, squares, features.means(squares)
        solid = np.flatnonzero(self.tissue >= min(0.5, self.tissue.max()))
        solid = solid[:: len(solid) // SAMPLED + 1]
        sample = features.vectors[solid].astype(np.float32)
        self._mean = sample.mean(axis=0)
        directions, lengths = _main_directions(sample - self._mean)
        self._directions, self._usual_rest = directions, 1.0
        self._usual_rest = max(self.novelty_score(sample), 1e-6)
        self._axes = directions / np.maximum(lengths, 0.01 * lengths[0] + 1e-6) ** WHITENING
        self._axes /= WIDTH * _median_distance(self.place(sample))
        self.places = self.place(features.vectors)
        self.batches = np.array_split(self.places, len(self.places) // BATCH + 1)
        self._context_scale, self._fine_scale = 1.0, 1.0
        if features.is_fine:
            fine = features.fine[solid][features.of_squares(squares, solid)]
            self._fine_scale /= FINE_WIDTH * _median_distance(fine[:: len(fine) // SAMPLED + 1].astype(np.float32))
            self._context_scale = WIDTH / CONTEXT_WIDTH

    def place(self, vectors: NDArray[np.floating]) -> Values:
        batches = np.array_split(vectors, len(vectors) // BATCH + 1)
        return np.concatenate([(batch.astype(np.float32) - self._mean) @ self._axes for batch in batches])

    def joined(self, spot_places: Values, fine: NDArray[np.int8]) -> Values:
        """The places of parts of spots."""
        return np.concatenate([spot_places * self._context_scale, fine * np.float32(self._fine_scale)], axis=-1)

    def weighted_likeness(self, known: Values, weights: Values) -> Callable[[Rows], Values]:
        """From some spots to classes x their squares: the likeness to each known place times its weights, summed."""
        if not self.features.is_fine:
            by_spot = np.concatenate([rbf_kernel(batch, known) @ weights for batch in self.batches])
            return partial(self.in_squares, np.stack([self.smoothed(column) for column in by_spot.T]))

        def of_batch(rows: Rows) -> Values:
            around = self.places[self._neighbors[rows]]
            places = self.joined(self._bilinear @ around, self.features.fine[rows])
            return np.asarray(weights.T @ rbf_kernel(known, places.reshape(-1, places.shape[-1])))

        return lambda rows: np.hstack(list(map(of_batch, np.array_split(rows, len(rows) // BATCH_SPOTS + 1))))

    def smoothed(self, by_spot: Values) -> Values:
        """On the grid of spots."""
        return self.features.smoothed(by_spot, self.tissue + 0.01, SMOOTHING_SPOTS)

    def in_squares(self, planes: Values, rows: Rows) -> Values:
        """From planes on the grid of spots to planes x the squares of some spots, interpolated."""
        around = (self.features.spots[rows, None] + AROUND).clip(0, np.subtract(self.features.grid.spots, 1))
        return np.asarray(planes[:, around[..., 0], around[..., 1]] @ self._bilinear.T).reshape(len(planes), -1)

    def novelty_score(self, vectors: NDArray[np.floating]) -> float:
        """How much of these features the slide's main directions leave out, where its own tissue has 1."""
        centered = vectors - self._mean
        rest = np.linalg.norm(centered - centered @ self._directions @ self._directions.T, axis=1)
        return float(np.median(rest) / self._usual_rest)

    def nearness(self, known: Values) -> Values:
        """For each spot, its likeness to the known spot that is most like it."""
        return np.concatenate([rbf_kernel(batch, known).max(axis=1, initial=0) for batch in self.batches])

    @cached_property
    def _neighbors(self) -> Rows:
        """The 3 x 3 spots around each. It stands in itself for those without tissue."""
        own, index = np.arange(len(self.places)), np.pad(self.features.row_of_spot, 1, constant_values=-1)
        around = index[tuple((self.features.spots[:, None] + AROUND + 1).transpose(2, 0, 1))]
        return np.where((around < 0) | (self.tissue[around] == 0), own[:, None], around)

    @cached_property
    def _bilinear(self) -> Values:
        """For each square of a spot, the weight of each of those neighbors."""
        side = self.features.grid.card.spot_squares
        weights = (1 - np.abs((np.arange(side)[:, None] + 0.5) / side - [-0.5, 0.5, 1.5])).clip(0)
        return np.kron(weights, weights).astype(np.float32)
