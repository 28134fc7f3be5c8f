"""The grid of a tissue map: squares, which have probabilities, in spots, which have features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray

from ..core.boxes import Box
from ..core.map_card import MapCard
from .contours import Polygons, contour
from .planes import Window, grown

Mask = NDArray[np.bool_]
Values = NDArray[np.float32]
T = TypeVar("T", bound=np.generic)
COARSE_UM = 16  # what spans a field is worked out on squares of about this size


class Squares(NamedTuple):
    """Some squares of a grid, as a mask of a window, so that a small shape costs little on a large slide."""

    window: Window
    inside: Mask

    def of(self, plane: NDArray[T]) -> NDArray[T]:
        return plane[self.window][self.inside]

    def fill(self, plane: NDArray[Any], value: object) -> None:
        plane[self.window][self.inside] = value

    def mask(self, shape: tuple[int, int]) -> Mask:
        self.fill(mask := np.zeros(shape, bool), True)
        return mask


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

    @cached_property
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
        (x, y), side = self.mpp, self.card.spot_um
        return math.ceil(self.height * y / side), math.ceil(self.width * x / side)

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

    def squares(self, box: Box) -> Window:
        """The squares whose centers lie in a box, and at least one."""

        def span(start: int, stop: int, step: float, count: int) -> slice:
            first = min(max(round(start / step), 0), count - 1)
            return slice(first, min(max(round(stop / step), first + 1), count))

        (x, y), (rows, cols) = self.square_px, self.shape
        return span(box.y, box.bottom, y, rows), span(box.x, box.right, x, cols)

    def in_box(self, box: Box) -> Squares:
        rows, cols = self.squares(box)
        return Squares((rows, cols), np.ones((rows.stop - rows.start, cols.stop - cols.start), bool))

    def on_slide(self) -> Mask:
        """Every square but those that overhang the slide."""
        return self.in_box(self.bounds).mask(self.shape)

    def box_around(self, center: tuple[float, float], side_um: float, within: Box | None = None) -> Box:
        """A square of tissue around a point, moved (and if need be cut) to lie inside `within` or the slide."""
        within = within or self.bounds
        width = min(round(side_um / self.mpp[0]), within.width)
        height = min(round(side_um / self.mpp[1]), within.height)
        x = min(max(round(center[0] - width / 2), within.x), within.right - width)
        y = min(max(round(center[1] - height / 2), within.y), within.bottom - height)
        return Box(x, y, width, height)

    def under(self, geometry: shapely.Geometry) -> Squares:
        """The squares whose centers lie in a level-0 geometry."""
        if geometry.is_empty:
            return Squares((slice(0, 1), slice(0, 1)), np.zeros((1, 1), bool))
        rows, cols = around = self.squares(Box.from_edges(*np.add(geometry.bounds, (-1, -1, 1, 1)).tolist()))
        ys, xs = np.mgrid[rows, cols] + 0.5 + 1e-6  # so that a center on the border of two shapes is in one
        xs += 1e-6 / math.pi  # also on a diagonal
        shapely.prepare(geometry)
        return Squares(around, shapely.contains_xy(geometry, xs * self.square_px[0], ys * self.square_px[1]))

    def covered_by(self, geometry: shapely.Geometry) -> Mask:
        return self.under(geometry).mask(self.shape)

    def at_least_one(self, geometry: shapely.Geometry) -> Squares:
        """As `under`, but a shape too small to hold a square's center still has the square that it lies in."""
        squares = self.under(geometry)
        if squares.inside.any() or geometry.is_empty:
            return squares
        point = geometry.representative_point().coords[0]
        row, col = self.square_at(point)
        own = Squares((slice(row, row + 1), slice(col, col + 1)), np.ones((1, 1), bool))
        return own if self.bounds.contains(*point) else squares

    def under_stored(self, wkt: str) -> Squares:
        """Those of a shape in the user's log. Each is worked out once, since every step lays them all again."""
        if wkt not in self._stored_shapes:
            self._stored_shapes[wkt] = self.at_least_one(shapely.from_wkt(wkt))
        return self._stored_shapes[wkt]

    @cached_property
    def _stored_shapes(self) -> dict[str, Squares]:
        return {}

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
