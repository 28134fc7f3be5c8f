"""The other section, bent to lie on this one: beside the canvas, or over the slide. It follows the camera."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import shapely
from qtpy.QtCore import QEvent, QObject, Qt, Signal
from qtpy.QtWidgets import QDockWidget, QWidget

from ...bank.alignment import Alignment, Points
from ...core.boxes import Box, Pixels
from ...evidence.bank import Bank
from ...evidence.colors import HIGHLIGHT, signal_color
from ...evidence.serial.aligning import OtherSection
from ...evidence.view import EvidenceView
from ..canvas.floating import canvas_of
from ..controls import image_of, timer
from ..frame import Role
from ..jobs import Jobs
from ..workspace import Workspace
from .pane import Pane

SETTLE_MS, WIDENED, WHOLE_PX = 100, 1.2, 1000


class Mode(StrEnum):
    ALONE = "This section alone"
    BESIDE = "Side by side"
    OVER = "One over the other"


class Loaded(NamedTuple):
    section: OtherSection
    whole: Pixels  # it stands in while the camera moves


def _load(bank: Bank, alignment: Alignment) -> Loaded:
    section, box = OtherSection(bank, alignment), bank.whole_view.slide.box
    return Loaded(section, section.read(box, WHOLE_PX / max(box.width, box.height)))


def _tumor_lines(view: EvidenceView, box: Box, zoom: float) -> list[Points]:
    if "tumor" not in view.tissue_map.classes:
        return []
    rows, cols = view.grid.squares(box)
    shapes = np.array(view.grid.outline(view.tissue_map.mask("tumor")[rows, cols], (rows.start, cols.start)), object)
    rings = shapely.get_rings(shapely.simplify(shapes, 0.7 / zoom))
    return [shapely.get_coordinates(ring) for ring in rings if ring.length * zoom > 20]


class Comparison(QObject):
    closed = Signal()  # by the button on the pane's frame

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self.jobs, self.pane = workspace, Jobs(workspace), Pane(parent)
        self._owner, self.mode, self.opacity = parent, Mode.ALONE, 0.5
        self._alignment: Alignment | None = None
        self._loaded: Loaded | None = None
        self._frame: QDockWidget | None = None
        self._tumor: list[Points] = []
        self.pane.hide()
        self.pane.installEventFilter(self)
        self.pane.moved.connect(self._move_camera)
        self._settled = timer(self, SETTLE_MS, self._render)
        self.jobs.failed.connect(workspace.report_error)
        for changed in (workspace.zoomed, workspace.evidence_changed):
            changed.connect(self._follow_camera)
        workspace.redrawn.connect(self._show_lines)

    def show(self, alignment: Alignment | None, mode: Mode) -> None:
        mode, layers = mode if alignment else Mode.ALONE, self._workspace.layers
        if (alignment, mode) == (self._alignment, self.mode):
            return
        self.jobs.abandon()
        if alignment != self._alignment:
            if self._loaded:
                self._loaded.section.close()
            self._loaded, self._tumor, self.pane.pictures = None, [], []
        self._alignment, self.mode = alignment, mode
        if layers and mode != Mode.OVER:
            layers.remove(Role.OTHER)
        self._show_pane(alignment.label if alignment and mode == Mode.BESIDE else None)
        self._follow_camera()

    def set_opacity(self, opacity: float) -> None:
        self.opacity, layers = opacity, self._workspace.layers
        if layers and (layer := layers.get(Role.OTHER)) is not None:
            layer.opacity = opacity

    def _show_pane(self, title: str | None) -> None:
        viewer = self._workspace.viewer
        if self._frame:
            frame, self._frame, is_open = self._frame, None, self.pane.parent() is not None
            self.pane.setParent(self._owner)
            viewer.mouse_move_callbacks.remove(self._point)
            if is_open:
                viewer.window.remove_dock_widget(frame)
        if title:
            half = canvas_of(self._workspace).width() // 2
            self._frame = frame = viewer.window.add_dock_widget(self.pane, name=title, area="left")
            frame.window().resizeDocks([frame], [half], Qt.Orientation.Horizontal)
            viewer.mouse_move_callbacks.append(self._point)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._follow_camera()
        elif event.type() == QEvent.Type.ParentChange and self.pane.parent() is None:  # how napari closes a dock
            self.closed.emit()
        return False

    def _point(self, _: object, event: Any) -> None:
        if layers := self._workspace.layers:
            self.pane.marks = {"": layers.frame.to_level0(event.position)}
            self.pane.update()

    def _follow_camera(self) -> None:
        if self.mode != Mode.ALONE and (layers := self._workspace.layers):
            self.pane.center = np.array(layers.frame.to_level0(layers.viewer.scene.camera.center))
            self.pane.zoom = layers.screen_scale
            self._show_lines()
            self._settled.start()

    def _move_camera(self) -> None:
        if layers := self._workspace.layers:
            camera, (x, y), zoom = layers.viewer.scene.camera, self.pane.center, self.pane.zoom
            camera.center, camera.zoom = (0, *layers.frame.to_world((x, y))), zoom / float(layers.frame.scale.mean())

    def _show_lines(self) -> None:
        place, layers, self.pane.lines = self._workspace.place, self._workspace.layers, []
        if layers and layers.display.is_on:
            color = signal_color("tumor", view.tissue_map if (view := self._workspace.view) else None)
            self.pane.lines = [(line, color) for line in self._tumor]
            self.pane.lines += [(shapely.get_coordinates(shapely.box(*place.box.edges)), HIGHLIGHT)] if place else []
        self.pane.update()

    def _render(self) -> None:
        workspace, alignment = self._workspace, self._alignment
        bank, layers, view = workspace.bank, workspace.layers, workspace.view
        if self.mode == Mode.ALONE or not (bank and layers and view and alignment):
            return
        if self.jobs.busy:
            self._settled.start()
            return
        seen = self.pane.on_screen(WIDENED) if self.mode == Mode.BESIDE else layers.on_screen(WIDENED)
        box, zoom, loaded = seen.intersection(view.slide.box) or view.slide.box, self.pane.zoom, self._loaded
        shrink = min(zoom * self.pane.devicePixelRatioF(), 1, 2 * WHOLE_PX / max(box.width, box.height))

        def work() -> tuple[Loaded, Pixels, list[Points]]:
            own = loaded or _load(bank, alignment)
            return own, own.section.read(box, shrink), _tumor_lines(view, box, zoom)

        def done(result: tuple[Loaded, Pixels, list[Points]]) -> None:
            self._loaded, pixels, self._tumor = result
            self.pane.pictures = [(image_of(self._loaded.whole), view.slide.box), (image_of(pixels), box)]
            if self.mode == Mode.OVER:
                layers.put(layers.frame.stored_picture(Role.OTHER, pixels, box)).opacity = self.opacity
            self._show_lines()

        self.jobs.request(work, done)
