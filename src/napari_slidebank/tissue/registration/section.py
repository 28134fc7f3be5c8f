"""A section at low power, and what in it looks the same in any stain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from ...bank.alignment import Points
from ...bank.contours import contour
from ...bank.grid import Mask
from ...core.boxes import Pixels
from ...slide.glass import DIM_UNDER, fill_of, on_clear_glass, tint_of

Plane = NDArray[Any]

STAINED_FROM, FAINTEST = 0.025, 0.005  # optical densities: of tissue in a usual stain; the least above the glass's
PIECES_PX, LEAST_PIECE = 400, 0.03  # the side of the picture that pieces are found on; a share of the largest


@dataclass(frozen=True)
class Section:
    density: Plane
    pieces: Plane  # numbered from 1, with their holes
    um: float  # of a pixel
    corner: Points

    @classmethod
    def of(cls, pixels: Pixels, corner: tuple[float, float], size_um: tuple[float, float]) -> "Section":
        um = max(size_um[0] / pixels.shape[1], size_um[1] / pixels.shape[0])
        size = max(round(size_um[0] / um), 1), max(round(size_um[1] / um), 1)
        light = cv2.resize(on_clear_glass(pixels, tint_of(pixels), fill_of(pixels)), size, interpolation=cv2.INTER_AREA)
        scanned = light[::4, ::4].min(axis=2) < 255  # what a scanner skips is whiter than glass
        scanned |= not scanned.any()
        white = np.quantile(light[::4, ::4][scanned], 0.97, axis=0).astype(np.float32)
        white = white.clip(DIM_UNDER + 5)  # a picture may be all tissue
        density = np.log10((white + 8) / (light + np.float32(8))).clip(0) @ np.full(3, 1 / 3, np.float32)
        glass = float(np.quantile(density[::4, ::4][scanned], 0.25))
        return cls(density, _pieces(density, glass), um, np.array(corner, float))

    @cached_property
    def side(self) -> float:
        """The side of a square with the area of its tissue."""
        return float(np.count_nonzero(self.pieces) ** 0.5 * self.um)

    @cached_property
    def sizes(self) -> dict[int, int]:
        """The area of each piece, in pixels."""
        return {number: int(size) for number, size in enumerate(np.bincount(self.pieces.ravel())) if number and size}

    @cached_property
    def tissue(self) -> Plane:
        return (self.pieces > 0).astype(np.float32)

    @cached_property
    def samples(self) -> Points:
        """A few thousand places, evenly over its tissue."""
        step = max(int(self.side / self.um / 50), 1)
        return self.to_um(np.argwhere(self.pieces[::step, ::step])[:, ::-1] * step)

    @property
    def edge(self) -> Points:
        """Where its tissue meets glass. The border of a picture that cuts through tissue is no edge."""
        is_edge = self.tissue > cv2.erode(self.tissue, np.ones((3, 3), np.uint8))
        return self.to_um(np.argwhere(is_edge)[:, ::-1])

    def only(self, numbers: set[int]) -> "Section":
        """Cut to some pieces."""
        kept = np.isin(self.pieces, list(numbers))
        x, y, width, height = cv2.boundingRect(kept.view(np.uint8))
        rim = max(width, height) // 20
        left, top = max(x - rim, 0), max(y - rim, 0)
        window = np.s_[top : y + height + rim, left : x + width + rim]
        density, pieces = self.density * (kept | (self.pieces == 0)), self.pieces * kept
        return Section(density[window], pieces[window], self.um, self.corner + np.array([left, top]) * self.um)

    def at(self, um: float) -> "Section":
        """With pixels of another size."""
        by = max(self.um / um, 1 / min(self.density.shape))
        density = cv2.resize(self.density, None, fx=by, fy=by, interpolation=cv2.INTER_AREA)
        pieces = cv2.resize(self.pieces, density.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return replace(self, density=density, pieces=pieces, um=self.um / by)

    def to_um(self, pixels: Plane) -> Points:
        return np.asarray((pixels + 0.5) * self.um + self.corner)

    def to_pixels(self, points: Points) -> Points:
        return np.asarray((points - self.corner) / self.um - 0.5)

    def pieces_at(self, points: Points) -> Plane:
        return np.asarray(ndimage.map_coordinates(self.pieces, self.to_pixels(points).T[::-1], order=0))

    def around(self, numbers: set[int]) -> shapely.Geometry:
        """All that is nearer to these pieces than to the others."""
        small = self.at(self.um * max(max(self.pieces.shape) / PIECES_PX, 1))
        nearest = ndimage.distance_transform_edt(small.pieces == 0, return_distances=False, return_indices=True)
        cells = np.pad(np.isin(small.pieces[tuple(nearest)], list(numbers)), 4, "edge")  # smoothing cuts corners
        shape = shapely.simplify(shapely.MultiPolygon(list(contour(cells)[0])), 0.5)
        return shapely.transform(shape, lambda points: (points - 4) * small.um + self.corner)


def _pieces(density: Plane, glass: float) -> Plane:
    by = min(PIECES_PX / max(density.shape), 1)
    size = max(round(density.shape[1] * by), 1), max(round(density.shape[0] * by), 1)
    small = blur(cv2.resize(np.minimum(density, 4 * STAINED_FROM), size, interpolation=cv2.INTER_AREA), 1)
    stained = small > _stain_threshold(small, glass)
    holes, _ = ndimage.label(ndimage.binary_fill_holes(stained) & ~stained)
    labels, _ = ndimage.label(stained | ((holes > 0) & (np.bincount(holes.ravel())[holes] < stained.sum() / 10)))
    sizes = np.bincount(labels.ravel(), minlength=2)[1:]
    is_piece = np.r_[False, sizes >= max(LEAST_PIECE * sizes.max(), 1)]
    numbers = (np.cumsum(is_piece) * is_piece).astype(np.uint16)[labels]
    return np.asarray(cv2.resize(numbers, density.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT))


def _stain_threshold(density: Plane, glass: float) -> float:
    """Lower where most of the tissue is pale, as under a weak counterstain, but always clear of the glass."""
    least = FAINTEST + 2 * glass
    tissue = density[density > least]
    return min(max(float(np.quantile(tissue, 0.75)) / 2, least), STAINED_FROM) if tissue.size else STAINED_FROM


def blur(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), sigma)


def structure(density: Plane, within: Mask) -> Plane:
    """Three planes: what is darker than its surroundings, and the direction of edges, whichever side is dark.

    Each has the same contrast everywhere, and the border of `within` leaves no trace in them.
    """
    weight = within.astype(np.float32)

    def mean(plane: Plane, sigma: float) -> Plane:
        return np.asarray(blur(plane * weight, sigma) / (blur(weight, sigma) + 1e-3))

    fine = mean(np.sqrt(density + 0.01), 0.8)
    detail = fine - mean(fine, 4)
    detail /= np.sqrt(mean(detail**2, 6)) + 0.003
    across, down = (cv2.Sobel(detail, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    strength = across**2 + down**2 + 0.1
    planes = np.tanh(detail), (across**2 - down**2) / strength, 2 * across * down / strength
    return np.asarray(np.dstack(planes) * weight[..., None])
