"""The user's strokes, laid on a map's squares. A later one covers an earlier."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Mask, Squares
from ..bank.log import Work
from ..bank.planes import Window
from ..bank.tissue_map import DRAWN, State, TissueMap
from ..bank.work import SHOWING, Edit, Lesson, Review, Stroke
from ..tissue.beds import find_pieces
from ..tissue.tumor import LEAST_RUNNER_UP
from .build_output import BuildOutput
from .reviews import Reviews

PALE = ("adipose", "mucin")  # the model may have taken these for glass, so they fill holes in the tissue too
Plane = NDArray[np.int32]


def repaired(area: shapely.Geometry) -> shapely.Geometry:
    """Rounding a shape to store it can make it cross itself."""
    return shapely.make_valid(area, method="structure", keep_collapsed=False)


def paintable(built: TissueMap, stroke: Stroke, around: Window) -> Mask:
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

    def __init__(self, build: BuildOutput, reviews: Reviews, overlays: Collection[str]) -> None:
        self._built, self._examined, self._reviews = build.map, build.examined_squares, reviews
        self.strokes: list[Stroke] = [Stroke(geometry="", tool="erase")]
        self._steps, self.signals = [-1], set[str]()
        self._log: list[Stroke | Review] = []  # with the erasures and the rejections
        self.classes: Plane = np.zeros(build.grid.shape, np.int32)
        self.overlays: dict[str, Plane] = {name: np.zeros(build.grid.shape, np.int32) for name in overlays}

    def add(self, stroke: Stroke, step: int) -> None:
        tool = "overlay" if stroke.signal in self.overlays else "paint"
        if stroke.tool in SHOWING and stroke.tool != tool:  # another head, or a later lesson, has it as the other kind
            stroke = stroke.model_copy(update={"tool": tool})
        self._log.append(stroke)
        around, inside = squares = self._built.grid.under_stored(stroke.geometry)
        if stroke.tool == "erase":
            for plane in (self.classes, *self.overlays.values()):
                squares.fill(plane, 0)
            return
        inside = inside & self._examined[around] & (paintable(self._built, stroke, around) | (self.classes[around] > 0))
        below = self.overlays.get(stroke.signal, self.classes)[around]
        if stroke.tool == "deny":  # it says less than a stroke of another class does, which therefore stays
            inside &= ~self._under(below, lambda one: one.tool not in ("erase", "deny") and one.signal != stroke.signal)
        below[inside] = len(self.strokes)
        self.strokes.append(stroke)
        self._steps.append(step)
        self.signals.add(stroke.signal)

    def take_off(self, review: Review) -> None:
        """A review rejects what was drawn before it."""
        self._log.append(review)
        around, inside = self._reviews.scope(review)
        below = self.overlays.get(review.signal, self.classes)[around]
        below[inside & self._under(below, lambda one: one.shows(review.signal))] = 0

    def showing(self, signal: str) -> Mask:
        if signal not in self.signals:
            return np.zeros(self.classes.shape, bool)
        return self._under(self.overlays.get(signal, self.classes), lambda one: one.shows(signal))

    def _under(self, plane: Plane, is_wanted: Callable[[Stroke], bool]) -> Mask:
        """The squares of a plane, or of a part of it, where a wanted stroke is on top."""
        mask = plane != 0
        numbers = plane[mask]
        wanted = np.zeros(len(self.strokes), bool)
        for number in np.flatnonzero(np.bincount(numbers)):
            wanted[number] = is_wanted(self.strokes[number])
        mask[mask] = wanted[numbers]
        return np.asarray(mask)

    def is_later(self, step: int, where: Squares) -> bool:
        """Whether any stroke there was made after a step."""
        return any(
            self._steps[where.of(plane).max(initial=0)] > step for plane in (self.classes, *self.overlays.values())
        )

    @cached_property
    def kinds(self) -> list[tuple[Stroke, Mask]]:
        """A stroke of each tool and signal that is on top somewhere, with all the squares of its kind."""
        first: dict[tuple[str, str], Stroke] = {}
        for stroke in self.strokes[1:]:
            first.setdefault(stroke.kind, stroke)
        found = [(stroke, self._like(stroke)) for stroke in first.values()]
        return [(stroke, squares) for stroke, squares in found if squares.any()]

    def _like(self, stroke: Stroke) -> Mask:
        return self._under(self.overlays.get(stroke.signal, self.classes), lambda one: one.kind == stroke.kind)

    @cached_property
    def shapes(self) -> list[tuple[Stroke, shapely.Geometry]]:
        """As `kinds`, with the strokes' own shapes, less what later steps took from them."""
        log = [
            (step, repaired(shapely.from_wkt(step.geometry) if isinstance(step, Stroke) else self._reviews.shape(step)))
            for step in self._log
        ]
        tree, by_kind = shapely.STRtree([shape for _, shape in log]), defaultdict(list)
        for index, (stroke, shape) in enumerate(log):
            if isinstance(stroke, Stroke):
                later = (log[other] for other in tree.query(shape) if other > index)
                covers = shapely.union_all([cover for step, cover in later if self._takes_from(step, stroke)])
                by_kind[stroke.kind].append(shape.difference(covers))
        shapes = [(stroke, shapely.union_all(by_kind[stroke.kind])) for stroke, _ in self.kinds]
        for index, (stroke, shape) in enumerate(shapes):
            if stroke.tool == "deny":
                stay = [own for other, own in shapes if other.tool != "deny" and self._share_plane(other, stroke)]
                shapes[index] = stroke, shape.difference(shapely.union_all(stay))
        return shapes

    def _takes_from(self, later: Stroke | Review, stroke: Stroke) -> bool:
        if isinstance(later, Review):
            return stroke.shows(later.signal)
        if later.tool == "deny" and stroke.tool != "deny":
            return later.signal == stroke.signal
        return later.tool == "erase" or (later.kind != stroke.kind and self._share_plane(later, stroke))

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


class Strokes:
    """Those that stand, laid in the order of the log."""

    def __init__(self, build: BuildOutput, work: Work, reviews: Reviews, lessons: Sequence[Lesson]) -> None:
        self._build, self._work, self._reviews = build, work, reviews
        self.taught, strokes = work.taught, [stroke for edit in work.edits.values() for stroke in edit.strokes]
        patterns = set(build.provenance.patterns) - {stroke.signal for stroke in strokes if stroke.tool == "paint"}
        names = [stroke.signal for stroke in strokes if stroke.tool == "overlay" or stroke.signal in patterns]
        names += [example.signal for lesson in lessons for example in lesson.examples if example.overlay]
        self.overlays = [name for name in dict.fromkeys(names) if name not in build.map.classes]

    @cached_property
    def all(self) -> Paint:
        return self._replay(self._work.edits)

    @cached_property
    def paint(self) -> Paint:
        """Those that change the map where they lie."""
        return self._only({index: edit for index, edit in self._work.edits.items() if edit.paints})

    @cached_property
    def teaching(self) -> Paint:
        """Those that are learnt from."""
        last = self._work.learnt_until
        return self._only({index: edit for index, edit in self._work.edits.items() if edit.teaches or index <= last})

    @property
    def marked(self) -> list[tuple[Stroke, Mask]]:
        """All that the user has drawn, by tool and signal."""
        return self.all.kinds

    def _only(self, edits: Mapping[int, Edit]) -> Paint:
        return self.all if len(edits) == len(self._work.edits) else self._replay(edits)

    def _replay(self, edits: Mapping[int, Edit]) -> Paint:
        reviews, paint = self._reviews.by_step, Paint(self._build, self._reviews, self.overlays)
        for index in sorted({*edits, *reviews} if edits else ()):
            if index in edits:
                for stroke in edits[index].strokes:
                    paint.add(stroke, index)
            elif (review := reviews[index]).status != "present" and review.signal in paint.signals:
                paint.take_off(review)
        return paint
