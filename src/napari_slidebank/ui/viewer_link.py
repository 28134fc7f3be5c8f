"""What the dock hears from napari's viewer: its layers, its camera, keys and clicks on the slide."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QShortcut, QWidget

from .frame import Role, role_of
from .selection import select_anchor
from .sketching import CLICK_PX
from .workspace import Workspace


class ViewerLink:
    def __init__(self, workspace: Workspace, dock: QWidget, keys: Mapping[str, Callable[[], object]]) -> None:
        """The keys work on the canvas and in the dock."""
        self._workspace, self._keys, viewer = workspace, keys, workspace.viewer
        for name, act in keys.items():
            key = QShortcut(name, dock)
            key.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            key.activated.connect(act)
            viewer.bind_key(name, lambda _, act=act: act(), overwrite=True)
        self._pick_up_soon = QTimer(dock, singleShot=True, interval=0)
        self._pick_up_soon.timeout.connect(workspace.pick_up)
        self._listeners = {
            viewer.layers.events.inserted: self._layer_inserted,
            viewer.layers.events.removed: self._layer_removed,
            viewer.scene.camera.events.zoom: self._camera_moved,
            viewer.scene.camera.events.center: self._camera_moved,
        }
        for emitter, listener in self._listeners.items():
            emitter.connect(listener)
        viewer.mouse_drag_callbacks.append(self._mouse_pressed)

    def let_go(self) -> None:
        viewer = self._workspace.viewer
        for emitter, listener in self._listeners.items():
            emitter.disconnect(listener)
        if self._mouse_pressed in viewer.mouse_drag_callbacks:
            viewer.mouse_drag_callbacks.remove(self._mouse_pressed)
            for name in self._keys:
                viewer.bind_key(name, None, overwrite=True)

    def _layer_inserted(self, event: Any) -> None:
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
                anchor = min(
                    under, key=lambda one: (not any(p.box.contains(*point) for p in one.patches), one.box.width)
                )
                self._workspace.selected.emit(select_anchor(view, anchor, point))
