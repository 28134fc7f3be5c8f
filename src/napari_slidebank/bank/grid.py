"""The grid of a tissue map: squares, which have probabilities, in spots, which have features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray

from ..core.boxes import Box
from ..core.map_card import MapCard
from .contours import Polygons, contour
from .planes import grown

Mask = NDArray[np.bool_]
Values = NDArray[np.float32]
T = TypeVar("T", bound=np.generic)
COARSE_UM = 16  # what spans a field is worked out on squares of about this size


@dataclass(frozen=True)
class Grid:
    """Whole spots laid from the slide's corner, so the last row and column may overhang it."""

    width: int
    height: int
    mpp: tuple[float, float]
    card: MapCard

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def square_px(self) -> tuple[float, float]:
        return self.card.square_um / self.mpp[0], self.card.square_um / self.mpp[1]

    @property
    def square_mm2(self) -> float:
        return (self.card.square_um / 1000) ** 2

    @property
    def spot_radius(self) -> float:
        """In level-0 pixels."""
        return self.card.spot_um / sum(self.mpp)

    def count(self, length_um: float) -> int:
        """The squares in a length, and at least one."""
        return max(round(length_um / self.card.square_um), 1)

    @property
    def pooling(self) -> int:
        """The squares along one of `COARSE_UM`."""
        return self.count(COARSE_UM)

    def near(self, mask: Mask, reach_um: float) -> Mask:
        """The squares within about that reach of a mask, along each axis."""
        return grown(mask, 2 * self.count(reach_um) + 1)

    @property
    def spots(self) -> tuple[int, int]:
        """Rows and columns."""
        return math.ceil(self.height * self.mpp[1] / self.card.spot_um), math.ceil(
            self.width * self.mpp[0] / self.card.spot_um
        )

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.spots[0] * self.card.spot_squares, self.spots[1] * self.card.spot_squares

    def spot_box(self, row: float, col: float, rows: float = 1, cols: float = 1) -> Box:
        x, y = self.card.spot_um / self.mpp[0], self.card.spot_um / self.mpp[1]
        return Box.from_edges(col * x, row * y, (col + cols) * x, (row + rows) * y)

    def to_squares(self, by_spot: NDArray[T]) -> NDArray[T]:
        return by_spot.repeat(self.card.spot_squares, axis=0).repeat(self.card.spot_squares, axis=1)

    def by_spot(self, plane: NDArray[T]) -> NDArray[T]:
        """A view of a plane as rows x columns of spots x the rows x columns of squares in each."""
        side = self.card.spot_squares
        return plane.reshape(len(plane) // side, side, -1, side).swapaxes(1, 2)

    def squares(self, box: Box) -> tuple[slice, slice]:
        """The squares whose centers lie in a box, and at least one."""

        def span(start: int, stop: int, step: float, count: int) -> slice:
            first = min(max(round(start / step), 0), count - 1)
            return slice(first, min(max(round(stop / step), first + 1), count))

        (x, y), (rows, cols) = self.square_px, self.shape
        return span(box.y, box.bottom, y, rows), span(box.x, box.right, x, cols)

    def on_slide(self) -> Mask:
        """Every square but those that overhang the slide."""
        mask = np.zeros(self.shape, bool)
        mask[self.squares(self.bounds)] = True
        return mask

    def box_around(self, center: tuple[float, float], side_um: float, within: Box | None = None) -> Box:
        """A square of tissue around a point, moved (and if need be cut) to lie inside `within` or the slide."""
        within = within or self.bounds
        width, height = (
            min(round(side_um / self.mpp[0]), within.width),
            min(round(side_um / self.mpp[1]), within.height),
        )
        x = min(max(round(center[0] - width / 2), within.x), within.right - width)
        y = min(max(round(center[1] - height / 2), within.y), within.bottom - height)
        return Box(x, y, width, height)

    def under(self, geometry: shapely.Geometry) -> tuple[tuple[slice, slice], Mask]:
        """The squares around a level-0 geometry, and those among them whose centers lie in it."""
        if geometry.is_empty:
            return (slice(0, 1), slice(0, 1)), np.zeros((1, 1), bool)
        rows, cols = around = self.squares(Box.from_edges(*np.add(geometry.bounds, (-1, -1, 1, 1)).tolist()))
        ys, xs = np.mgrid[rows, cols] + 0.5 + 1e-6  # so that a center on the border of two shapes is in one
        xs += 1e-6 / math.pi  # also on a diagonal
        shapely.prepare(geometry)
        return around, shapely.contains_xy(geometry, xs * self.square_px[0], ys * self.square_px[1])

    def covered_by(self, geometry: shapely.Geometry) -> Mask:
        mask, (around, inside) = np.zeros(self.shape, bool), self.under(geometry)
        mask[around] = inside
        return mask

    def square_at(self, point: tuple[float, float]) -> tuple[int, int]:
        """The row and column under a level-0 point of the slide."""
        return int(point[1] / self.square_px[1]), int(point[0] / self.square_px[0])

    def length_mm(self, points: Sequence[tuple[float, float]]) -> float:
        return float(shapely.LineString(np.array(points) * self.mpp).length) / 1000

    def outline(self, mask: Mask, corner: tuple[int, int] = (0, 0)) -> list[shapely.Polygon]:
        """The level-0 polygons of a mask whose first square is at row and column `corner`, largest first."""
        return sorted(self.outlines(mask, corner, shapely.box(*self.bounds.edges))[0], key=lambda part: -part.area)

    def outlines(
        self, labels: NDArray[T], corner: tuple[int, int], within: shapely.Geometry
    ) -> tuple[Polygons, NDArray[T]]:
        """The smooth level-0 polygons of all labels but 0, cut to an area, and the label of each."""
        polygons, found = contour(labels)
        polygons = shapely.transform(polygons, lambda points: ((points + corner[::-1]) * self.square_px).round(2))
        shapely.prepare(within)
        crossing = ~shapely.covers(within, polygons)
        polygons[crossing] = shapely.intersection(polygons[crossing], within)
        parts, index = shapely.get_parts(polygons, return_index=True)
        return parts[shapely.area(parts) > 0], found[index[shapely.area(parts) > 0]]
