"""Drawing on the slide with the mouse. A tool gives geometry in level-0 pixels, and knows nothing of what it is for."""

import math
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import Any

import numpy as np
import shapely
from qtpy.QtCore import QObject
from qtpy.QtWidgets import QPushButton, QShortcut

from ..bank.records import Point
from ..evidence.colors import HIGHLIGHT
from .controls import button, slider
from .frame import Role
from .layer_data import geometry_data
from .layers import SlideLayers
from .legend import Key, Mark
from .workspace import Workspace

IN_HAND = Key(Mark.LINE, HIGHLIGHT, "your tool")
CLICK_PX = 4  # a press that moves further is a drag
ARROW_PX = 40  # how far up and to the left of a click its arrow starts
CLOSING_PX = 10  # a click this near the first corner closes a polygon


class Gesture(Enum):
    BRUSH = auto()
    POLYGON = auto()  # by its corners, or freehand in one drag
    CLICK = auto()
    BOX = auto()
    LINE = auto()
    ARROW = auto()  # a line, or a click on what it points at


STRAIGHT = (Gesture.BOX, Gesture.LINE, Gesture.ARROW)


class Sketcher:
    def __init__(
        self, layers: SlideLayers, gesture: Gesture, brush_px: Callable[[], int], done: Callable[[Any], object]
    ) -> None:
        """The brush's width is on the screen, so it is as fine as the zoom is close."""
        self._layers, self._gesture, self._brush_px, self._done = layers, gesture, brush_px, done
        self._corners, self._pending, self._panning = list[Point](), list[shapely.Geometry](), False
        self.layer = layers.put(geometry_data(layers.frame, Role.SKETCH, [], IN_HAND))
        self.layer.mouse_drag_callbacks.append(self._pressed)
        self.layer.mouse_move_callbacks.append(self._moved)
        self.layer.mouse_double_click_callbacks.append(lambda *_: self.close_polygon())
        self.layer.bind_key("Space", self._pan_while_held, overwrite=True)
        self.layer.mouse_pan, self.layer.cursor = gesture == Gesture.CLICK, "cross"
        layers.restyle(editing=gesture not in STRAIGHT)

    def forget_pending(self) -> None:
        """A shape stays outlined until the map shows it."""
        self._pending = []
        self._show()

    def drop_corners(self) -> bool:
        """False if there was no unfinished polygon."""
        had, self._corners = bool(self._corners), []
        self._show()
        return had

    def close_polygon(self) -> None:
        polygon, self._corners = shapely.Polygon(self._corners if len(self._corners) > 2 else None), []
        self._finish(shapely.make_valid(polygon, method="structure", keep_collapsed=False))

    def _pan_while_held(self, _: object) -> Iterator[None]:
        self._panning = self.layer.mouse_pan = True
        yield
        self._panning, self.layer.mouse_pan = False, self._gesture == Gesture.CLICK

    @property
    def _screen_px(self) -> float:
        """In level-0 pixels."""
        return 1 / self._layers.screen_scale

    def _point(self, event: Any) -> Point:
        x, y = self._layers.frame.to_level0(event.position)
        return round(x, 1), round(y, 1)

    def _shape(self, path: list[Point]) -> shapely.Geometry:
        line = shapely.LineString([path[0], *path])
        if self._gesture == Gesture.BRUSH:
            return line.buffer(self._brush_px() / 2 * self._screen_px, 6).simplify(self._screen_px / 4)
        if self._gesture == Gesture.BOX:
            return shapely.box(*path[0], *path[-1])
        return shapely.LineString([path[0], path[-1]]) if self._gesture in STRAIGHT else line

    def _show(self, *live: shapely.Geometry) -> None:
        if self._layers.get(Role.SKETCH) is self.layer:
            self._layers.put(geometry_data(self._layers.frame, Role.SKETCH, [*self._pending, *live], IN_HAND))

    def _moved(self, _: object, event: Any) -> None:
        if (self._gesture == Gesture.BRUSH or self._corners) and not event.is_dragging:
            self._show(self._shape([*self._corners, self._point(event)]))

    def _pressed(self, _: object, event: Any) -> Iterator[None]:
        if self._panning or event.button != 1:
            return
        start, path, dragged = np.array(event.pos), [self._point(event)], False
        yield
        while True:  # napari drops moves when it is busy, so the release may be the only word of the stroke's end
            dragged |= bool(np.linalg.norm(event.pos - start) > CLICK_PX)
            path.append(self._point(event))
            if event.type != "mouse_move":
                break
            if self._gesture != Gesture.CLICK:
                self._show(self._shape([*self._corners, *path]))
            yield
        if self._gesture == Gesture.CLICK:
            if not dragged:
                self._done(shapely.Point(path[0]))
        elif self._gesture == Gesture.POLYGON:
            self._add_corners(path if dragged else path[:1])
        elif dragged or self._gesture == Gesture.BRUSH:
            self._finish(self._shape(path))
        elif self._gesture == Gesture.ARROW:
            self._finish(shapely.LineString([np.subtract(path[0], ARROW_PX * self._screen_px), path[0]]))

    def _add_corners(self, path: list[Point]) -> None:
        is_freehand = len(path) > 1 and not self._corners
        is_back = len(self._corners) > 2 and math.dist(path[-1], self._corners[0]) < CLOSING_PX * self._screen_px
        self._corners += path[:-1] if is_back else path
        if is_freehand or is_back:
            self.close_polygon()
        else:
            self._show(self._shape(self._corners))

    def _finish(self, shape: shapely.Geometry) -> None:
        self._pending += [] if shape.is_empty else [shape]
        self._show()
        if not shape.is_empty:
            self._done(shape)


class Toolbox(QObject):
    """The buttons that hand the mouse to a tool. At most one is down."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._buttons = workspace, list[QPushButton]()
        self._sketcher: Sketcher | None = None
        self._escape = QShortcut("Esc", workspace.dock, enabled=False)  # it is napari's while no tool is in hand
        self._escape.activated.connect(self._back_out)
        how = "The width of the brush and the eraser on the screen. [ and ] change it."
        self.size = slider("Brush size", how, 32, (4, 160))
        workspace.bank_changed.connect(self.put_down)
        workspace.building.connect(self.put_down)
        workspace.jobs.busy_changed.connect(self._follow_jobs)

    def add(self, text: str, how: str, gesture: Gesture, done: Callable[[Any], object]) -> QPushButton:
        workspace = self._workspace

        def pick() -> None:
            wanted = made.isChecked()
            self.put_down()
            if wanted and workspace.require(workspace.bank) and workspace.layers:
                made.setChecked(True)
                self._escape.setEnabled(True)
                self._sketcher = Sketcher(workspace.layers, gesture, self.size.value, use)
                workspace.said.emit(f"{how} Hold the space bar to pan; Esc puts the tool down.")

        def use(shape: shapely.Geometry) -> None:
            workspace.guarded(partial(done, shape))()

        made = button(text, how, workspace.guarded(pick))
        made.setCheckable(True)
        self._buttons.append(made)
        return made

    def put_down(self) -> None:
        for one in self._buttons:
            one.setChecked(False)
        self._escape.setEnabled(False)
        sketcher, self._sketcher = self._sketcher, None
        if sketcher and (layers := self._workspace.layers):
            layers.remove(Role.SKETCH)
            layers.restyle(editing=False)
            layers.select_slide()

    def _back_out(self) -> None:
        if not (self._sketcher and self._sketcher.drop_corners()):
            self.put_down()

    def _follow_jobs(self, busy: bool) -> None:
        if self._sketcher and not busy:
            self._sketcher.forget_pending()
