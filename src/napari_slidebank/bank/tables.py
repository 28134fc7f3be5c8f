"""Tables of objects, such as cells, that analyzers find tile by tile. They outlive a rebuild."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.boxes import Box
from .arrays import pack_arrays, unpack_arrays
from .grid import Grid, Mask, Values
from .records import Point, Record, Settings
from .store import Store

COUNTING_TILE_UM = 128
Tiles = NDArray[np.int64]  # a row and a column for each


class TableCard(Record):
    analyzer: str
    version: str
    inputs: str  # all else that decides what it finds
    types: tuple[str, ...]
    # A type that the map decides: it is `tumor` in tumor and `other` elsewhere.
    tumor_type: str | None = None
    scored: bool = False  # each object has scores, which a threshold or the user turns into a type

    @property
    def shown_types(self) -> tuple[str, ...]:
        return tuple("tumor" if name == self.tumor_type else name for name in self.types)


@dataclass(frozen=True)
class Tiling:
    """Tiles from the slide's corner, whatever the map's grid. A square of the map belongs to the tile of its middle."""

    grid: Grid

    @property
    def shape(self) -> tuple[int, int]:
        rows, cols = (math.ceil(count * self.grid.card.square_um / COUNTING_TILE_UM) for count in self.grid.shape)
        return rows, cols

    @cached_property
    def of_squares(self) -> NDArray[np.int32]:
        """For each square of the map, its tile's place in reading order."""
        rows, cols = (
            ((np.arange(count) + 0.5) * self.grid.card.square_um // COUNTING_TILE_UM) for count in self.grid.shape
        )
        return np.asarray(np.add.outer(rows.astype(np.int32) * self.shape[1], cols.astype(np.int32)), np.int32)

    def count(self, mask: Mask) -> NDArray[np.int64]:
        """A mask's squares in each tile."""
        return np.bincount(self.of_squares[mask], minlength=math.prod(self.shape)).reshape(self.shape)

    def under(self, box: Box) -> tuple[slice, slice]:
        (x, y), (rows, cols) = (COUNTING_TILE_UM / mpp for mpp in self.grid.mpp), self.shape
        return (
            slice(max(int(box.y / y), 0), min(math.ceil((box.bottom - 1) / y), rows)),
            slice(max(int(box.x / x), 0), min(math.ceil((box.right - 1) / x), cols)),
        )


@dataclass(frozen=True)
class Table:
    card: TableCard
    tiling: Tiling
    counted: Mask  # by tile
    weights: Values  # by tile: how many each stands for in the random sample, and 0 for the others
    points: Values  # level-0 x and y
    areas: Values  # µm²
    probabilities: NDArray[np.uint8]  # of each type, or the scores
    features: NDArray[np.uint8]  # for the user's calls to teach by; most tables have no columns here

    @cached_property
    def scores(self) -> Values:
        return np.asarray(self.probabilities[:, 0] / np.float32(255))

    @cached_property
    def counted_squares(self) -> Mask:
        return np.asarray(self.counted.ravel()[self.tiling.of_squares])

    @cached_property
    def squares(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The row and column of the map under each object."""
        grid = self.tiling.grid
        cols, rows = (self.points / grid.square_px).astype(np.int32).T
        return np.minimum(rows, grid.shape[0] - 1), np.minimum(cols, grid.shape[1] - 1)

    @cached_property
    def _by_x(self) -> tuple[NDArray[np.intp], Values]:
        """The rows from left to right, and their x."""
        order = np.argsort(self.points[:, 0])
        return order, self.points[order, 0]

    def _rows_between(self, left: float, top: float, right: float, bottom: float) -> NDArray[np.intp]:
        order, xs = self._by_x
        rows = order[slice(*xs.searchsorted(np.array([left, right], np.float32)))]
        ys = self.points[rows, 1]
        return np.sort(rows[(ys >= top) & (ys < bottom)])

    def rows_in(self, box: Box) -> NDArray[np.intp]:
        return self._rows_between(*box.edges)

    def row_at(self, point: Point, within_um: float) -> int | None:
        """Of the nearest object. It is remembered, since each view looks up all the user's calls again."""
        if (key := (*point, within_um)) not in self._nearest:
            reach = within_um / np.array(mpp := self.tiling.grid.mpp)
            rows = self._rows_between(*(point - reach - 1), *(point + reach + 1))
            distances = np.linalg.norm((self.points[rows] - point) * mpp, axis=1)
            self._nearest[key] = int(rows[distances.argmin()]) if (distances <= within_um).any() else None
        return self._nearest[key]

    @cached_property
    def _nearest(self) -> dict[tuple[float, ...], int | None]:
        return {}


def pack_part(tiles: Tiles, objects: Values, features: int = 0) -> bytes:
    """`objects` has x, y, the area, each type's probability and so many features, both from 0 to 1."""
    levels = (255 * objects[:, 3:]).round().astype(np.uint8)
    probabilities, last = np.hsplit(levels, [levels.shape[1] - features])
    return pack_arrays(
        tiles=tiles,
        points=objects[:, :2].astype(np.float32),
        areas=objects[:, 2].astype(np.float16),
        probabilities=probabilities,
        features=last,
    )


def inputs_of(settings: Settings) -> str:
    mapper = "" if settings.stain.is_he else f", {settings.stain.mapper}"
    return f"{settings.mpp}, ICC {settings.icc}{mapper}"


class Tables:
    """A bank's tables. Their parts are read once, so a million objects do not slow the next edit."""

    def __init__(self, store: Store, grid: Grid, settings: Settings) -> None:
        self.store, self.tiling, self.inputs, self.stain = store, Tiling(grid), inputs_of(settings), settings.stain
        self._read: dict[str, tuple[object, Table]] = {}

    def card(self, name: str) -> TableCard | None:
        """None unless the table was made from this build's inputs."""
        card = self.store.find_record(f"tables/{name}/card", TableCard)
        return card if card and card.inputs == self.inputs else None

    def state(self, name: str) -> tuple[TableCard | None, set[str]]:
        """It changes whenever the table does."""
        return self.card(name), self.store.names(f"tables/{name}/")

    def read(self, name: str) -> Table | None:
        state = self.state(name)
        if not (card := state[0]):
            return None
        if name not in self._read or self._read[name][0] != state:
            self._read[name] = state, self._gather(name, card)
        return self._read[name][1]

    def _gather(self, name: str, card: TableCard) -> Table:
        counted, weights = np.zeros(self.tiling.shape, bool), np.zeros(self.tiling.shape, np.float32)
        parts = []
        for part in map(unpack_arrays, self.store.each(f"tables/{name}/found/")):
            tiles = tuple(part["tiles"][self._is_on_grid(part["tiles"])].T)
            if not counted[tiles].any():  # two processes may have counted the same place
                counted[tiles] = True
                parts.append({"features": part["probabilities"][:, :0]} | part)  # format 2 stored none
        if not parts:
            objects = np.zeros((0, 3 + (1 if card.scored else len(card.types))), np.float32)
            parts.append(unpack_arrays(pack_part(np.zeros((0, 2), np.int64), objects)))
        for sample in map(unpack_arrays, self.store.each(f"tables/{name}/sample/")):
            weights[:], inside = 0, self._is_on_grid(sample["tiles"])
            weights[tuple(sample["tiles"][inside].T)] = sample["weights"][inside]
        columns = "points", "areas", "probabilities", "features"
        points, areas, *levels = (np.concatenate([part[key] for part in parts]) for key in columns)
        return Table(card, self.tiling, counted, weights * counted, points, areas.astype(np.float32), *levels)

    def _is_on_grid(self, tiles: Tiles) -> Mask:
        """Another head's grid may overhang the slide by less."""
        return np.asarray((tiles < self.tiling.shape).all(axis=1))
