"""The user's strokes, laid on a map's squares. A later one covers an earlier."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Grid, Mask
from ..bank.tissue_map import DRAWN, State, TissueMap
from ..bank.work import SHOWING, Stroke
from ..tissue.beds import find_pieces
from ..tissue.tumor import LEAST_RUNNER_UP

PALE = ("adipose", "mucin")  # the model may have taken these for glass, so they fill holes in the tissue too
Plane = NDArray[np.int32]


def squares_of(grid: Grid, geometry: shapely.Geometry) -> tuple[tuple[slice, slice], Mask]:
    """As `Grid.under`, but a shape too small to hold a square's center still has the square that it lies in."""
    around, inside = grid.under(geometry)
    if not inside.any() and grid.bounds.contains(*(point := geometry.representative_point().coords[0])):
        row, col = grid.square_at(point)
        return (slice(row, row + 1), slice(col, col + 1)), np.ones((1, 1), bool)
    return around, inside


def repaired(area: shapely.Geometry) -> shapely.Geometry:
    """Rounding a shape to store it can make it cross itself."""
    return shapely.make_valid(area, method="structure", keep_collapsed=False)


def paintable(built: TissueMap, stroke: Stroke, around: tuple[slice, slice]) -> Mask:
    """The squares that a stroke can change. The glass around the tissue is never among them."""
    if stroke.signal in PALE and stroke.tool == "paint":
        return np.asarray(built.tissue[around] | (find_pieces(built)[around] > 0))
    return built.tissue[around]


class Layer(NamedTuple):
    """The strokes that share a plane."""

    on_top: Plane
    denies: Mask  # for each stroke's number
    shapes: list[tuple[Stroke, shapely.Geometry]]


class Paint:
    """For each square the number of the stroke on top, or 0: on one plane for the classes, and one for each overlay."""

    def __init__(self, built: TissueMap, examined: Mask, overlays: Collection[str]) -> None:
        self._built, self._examined = built, examined
        self.strokes: list[Stroke] = [Stroke(geometry="", tool="erase")]
        self._steps = [-1]
        # Each stroke, and the signal of each rejection, with its shape.
        self._log: list[tuple[Stroke | str, shapely.Geometry]] = []
        self.classes: Plane = np.zeros(built.grid.shape, np.int32)
        self.overlays: dict[str, Plane] = {name: np.zeros(built.grid.shape, np.int32) for name in overlays}

    def add(self, stroke: Stroke, step: int) -> None:
        if stroke.tool in SHOWING:  # another head, or a later lesson, may have it as the other kind
            stroke = stroke.model_copy(update={"tool": "overlay" if stroke.signal in self.overlays else "paint"})
        around, inside = squares_of(self._built.grid, shape := shapely.from_wkt(stroke.geometry))
        self._log.append((stroke, shape))
        if stroke.tool == "erase":
            for plane in (self.classes, *self.overlays.values()):
                plane[around][inside] = 0
            return
        inside &= self._examined[around] & (paintable(self._built, stroke, around) | (self.classes[around] > 0))
        plane = self.overlays.get(stroke.signal, self.classes)
        if stroke.tool == "deny":  # it says less than a stroke of another class does, which therefore stays
            others = [one.tool not in ("erase", "deny") and one.signal != stroke.signal for one in self.strokes]
            inside &= ~np.array(others)[plane[around]]
        plane[around][inside] = len(self.strokes)
        self.strokes.append(stroke)
        self._steps.append(step)

    def has_strokes_of(self, signal: str) -> bool:
        return any(stroke.signal == signal for stroke in self.strokes)

    def showing(self, signal: str) -> Mask:
        shows = np.array([one.signal == signal and one.tool in SHOWING for one in self.strokes])
        return self._where(shows, self.overlays.get(signal, self.classes))

    def _where(self, chosen: Mask, plane: Plane) -> Mask:
        """The squares where one of some strokes is on top."""
        mask = np.zeros(plane.shape, bool)
        if chosen.any():
            drawn = np.flatnonzero(plane != 0)
            mask.flat[drawn] = chosen[plane.flat[drawn]]
        return mask

    def take_off(self, signal: str, where: Mask, shape: shapely.Geometry) -> None:
        """A review rejects what was drawn before it."""
        self._log.append((signal, shape))
        self.overlays.get(signal, self.classes)[where & self.showing(signal)] = 0

    def is_later(self, step: int, where: Mask) -> bool:
        """Whether any stroke there was made after a step."""
        later = np.array(self._steps) > step
        return any(later[plane[where]].any() for plane in (self.classes, *self.overlays.values()))

    @cached_property
    def kinds(self) -> list[tuple[Stroke, Mask]]:
        """A stroke of each tool and signal that is on top somewhere, with all the squares of its kind."""
        kinds = [(stroke.tool, stroke.signal) for stroke in self.strokes]
        first = {kind: index for index, kind in reversed(list(enumerate(kinds)))}
        found = []
        for plane in (self.classes, *self.overlays.values()) if len(kinds) > 1 else ():
            by_kind = np.array([first[kind] for kind in kinds])
            on_top = np.unique(by_kind[plane[plane != 0]])
            found += [(self.strokes[index], self._where(by_kind == index, plane)) for index in on_top]
        return found

    @cached_property
    def shapes(self) -> list[tuple[Stroke, shapely.Geometry]]:
        """As `kinds`, with the strokes' own shapes, less what later steps took from them."""
        log = [(step, repaired(shape)) for step, shape in self._log]
        tree, by_kind = shapely.STRtree([shape for _, shape in log]), defaultdict(list)
        for index, (stroke, shape) in enumerate(log):
            if isinstance(stroke, Stroke):
                later = (log[other] for other in tree.query(shape) if other > index)
                covers = shapely.union_all([cover for step, cover in later if self._takes_from(step, stroke)])
                by_kind[stroke.tool, stroke.signal].append(shape.difference(covers))
        shapes = [(stroke, shapely.union_all(by_kind[stroke.tool, stroke.signal])) for stroke, _ in self.kinds]
        for index, (stroke, shape) in enumerate(shapes):
            if stroke.tool == "deny":
                stay = [own for other, own in shapes if other.tool != "deny" and self._share_plane(other, stroke)]
                shapes[index] = stroke, shape.difference(shapely.union_all(stay))
        return shapes

    def _takes_from(self, later: Stroke | str, stroke: Stroke) -> bool:
        if isinstance(later, str):
            return stroke.signal == later and stroke.tool in SHOWING
        if later.tool == "deny" and stroke.tool != "deny":
            return later.signal == stroke.signal
        is_other_kind = (later.tool, later.signal) != (stroke.tool, stroke.signal)
        return later.tool == "erase" or (is_other_kind and self._share_plane(later, stroke))

    def _share_plane(self, one: Stroke, other: Stroke) -> bool:
        return self.overlays.get(one.signal) is self.overlays.get(other.signal)

    def layer(self, signal: str = "") -> Layer:
        """That of the classes, or of an overlay."""
        shapes = [pair for pair in self.shapes if self.overlays.get(pair[0].signal) is self.overlays.get(signal)]
        denies = np.array([stroke.tool == "deny" for stroke in self.strokes])
        return Layer(self.overlays.get(signal, self.classes), denies, shapes)

    def on(self, tissue_map: TissueMap) -> TissueMap:
        if not (kinds := self.kinds):
            return tissue_map
        below = tissue_map.with_classes(stroke.signal for stroke, _ in kinds if stroke.tool == "paint")
        state, levels = below.state.copy(), below.levels.copy()
        painted = np.zeros(below.grid.shape, bool) if below.painted is None else below.painted.copy()
        taught = dict(below.taught)
        for stroke, squares in kinds:
            if stroke.signal in self.overlays:
                earlier = taught.get(stroke.signal, np.zeros_like(state))
                taught[stroke.signal] = np.where(squares, np.uint8(DRAWN * (stroke.tool in SHOWING)), earlier)
            elif stroke.tool == "paint":
                rows, cols = np.divmod(np.flatnonzero(squares), squares.shape[1])
                levels[:, rows, cols], state[rows, cols], painted[rows, cols] = 0, State.JUDGED, True
                levels[below.classes.index(stroke.signal), rows, cols] = 255
            elif stroke.tool != "deny":
                state[squares] = State.GLASS if stroke.tool == "glass" else State.LEFT_OUT
            elif stroke.signal in below.classes:
                squares = squares & (below.judged | (below.suspicious & (stroke.signal == "tumor")))
                rows, cols = np.divmod(np.flatnonzero(squares), squares.shape[1])
                levels[below.classes.index(stroke.signal), rows, cols] = 0
                rest = levels[:, rows, cols].sum(axis=0)
                levels[:, rows, cols] = levels[:, rows, cols] * (255 / np.maximum(rest, 1))
                state[rows, cols] = np.where(rest < LEAST_RUNNER_UP, State.REJECTED, State.JUDGED)
        return replace(below, state=state, levels=levels, taught=taught, painted=painted)
