"""What the dock hears from napari's viewer: its layers, its camera, keys and clicks on the slide."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import QCoreApplication, QEvent, QObject, Qt
from qtpy.QtWidgets import QWidget

from ..controls import Action, bind_keys, timer
from ..frame import Role, role_of
from ..selection import select_anchor
from ..tools import CLICK_PX
from ..workspace import Workspace
from .floating import canvas_of

STRAYS = ("QtWrappedLabel", "QColorSwatchEdit")
OFF_SCREEN = Qt.WidgetAttribute.WA_DontShowOnScreen


class ViewerLink(QObject):
    """It also keeps off two faults of napari's window, which show whenever a layer comes or goes.

    napari shows parts of a new layer's controls before they have a parent, so each flashes as a window.
    And as it removes a layer, it sends the drawing commands that wait to whichever OpenGL context is current.
    If that is Qt's own, the next click can crash the program.
    """

    def __init__(self, workspace: Workspace, keys: Mapping[str, Action], layers_changed: Action) -> None:
        """The keys work on the canvas and in the dock."""
        super().__init__(workspace)
        self._workspace, self._keys, viewer = workspace, keys, workspace.viewer
        self._pick_up_soon, self._strays = timer(self, 0, workspace.pick_up), list[QWidget]()
        bind_keys(workspace.dock, keys, needs_focus=True)
        for name, act in keys.items():
            viewer.bind_key(name, lambda _, act=act: act(), overwrite=True)
        self._listeners: dict[Any, Callable[..., object]] = {
            viewer.layers.events: layers_changed,  # the user may hide a layer, or draw on one
            viewer.layers.events.inserting: self._watch_for_strays,
            viewer.layers.events.inserted: self._layer_inserted,
            viewer.layers.events.removing: self._take_context,
            viewer.layers.events.removed: self._layer_removed,
            viewer.scene.camera.events.zoom: self._camera_moved,
            viewer.scene.camera.events.center: self._camera_moved,
        }
        for emitter, listener in self._listeners.items():
            emitter.connect(listener, position="last")
        viewer.mouse_drag_callbacks.append(self._mouse_pressed)

    def let_go(self) -> None:
        viewer = self._workspace.viewer
        self._pick_up_soon.stop()
        for emitter, listener in self._listeners.items():
            emitter.disconnect(listener)
        if self._mouse_pressed in viewer.mouse_drag_callbacks:
            viewer.mouse_drag_callbacks.remove(self._mouse_pressed)
            for name in self._keys:
                viewer.bind_key(name, None, overwrite=True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_suspect = type(watched).__name__ in STRAYS and event.type() == QEvent.Type.Show
        if is_suspect and isinstance(watched, QWidget) and watched.isWindow():
            watched.setAttribute(OFF_SCREEN)
            self._strays.append(watched)
        return False

    def _watch_for_strays(self) -> None:
        if application := QCoreApplication.instance():
            application.installEventFilter(self)

    def _take_context(self) -> None:
        canvas_of(self._workspace).makeCurrent()  # type: ignore[attr-defined]

    def _layer_inserted(self, event: Any) -> None:
        if application := QCoreApplication.instance():
            application.removeEventFilter(self)
        while self._strays:
            self._strays.pop().setAttribute(OFF_SCREEN, False)
        if role_of(event.value) == Role.SLIDE:
            self._pick_up_soon.start()  # once the reader has added all its layers

    def _layer_removed(self, event: Any) -> None:
        layers = self._workspace.layers
        if role_of(event.value) == Role.SLIDE and layers and layers.get(Role.SLIDE) is None:
            self._workspace.jobs.abandon()
            self._pick_up_soon.start()  # napari may be in the middle of removing several

    def _camera_moved(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.keep_map_in_sight()
        self._workspace.zoomed.emit()

    def _mouse_pressed(self, viewer: napari.Viewer, event: Any) -> Iterator[None]:
        start, position = np.array(event.pos), event.position
        yield
        while event.type == "mouse_move":
            yield
        view, layers, active = self._workspace.view, self._workspace.layers, viewer.layers.selection.active
        drawing = active is not None and (active.mode != "pan_zoom" or role_of(active) == Role.SKETCH)
        if view and layers and not drawing and np.linalg.norm(event.pos - start) <= CLICK_PX:
            point = layers.frame.to_level0(position)
            if under := layers.anchors_at(point):
                by_patch = [one for one in under if any(patch.box.contains(*point) for patch in one.patches)]
                anchor = min(by_patch or under, key=lambda one: one.box.width)
                self._workspace.selected.emit(select_anchor(view, anchor, point))
