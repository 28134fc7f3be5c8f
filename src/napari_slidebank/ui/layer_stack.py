"""A slide's napari layers, each known by its role. Any that is deleted comes back when it is next needed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from ..evidence.colors import RGB
from . import layer_data
from .display import HIGH_POWER, LINE_WIDTHS, ZOOM_PER_POWER, Display, Viewport
from .frame import Frame, LayerData, Role, Vertices, role_of
from .layer_data import KeyedShapes, rgba
from .legend import KEYS, Key, Mark, keys_in_sight

OPACITY = "slidebank_opacity"  # in a layer's metadata: the last that was given to it here
DRAWN_BY_USER = {Role.REGION: Mark.LINE, Role.POSITIVE: Mark.CROSS, Role.NEGATIVE: Mark.LINE}
STANDING = (Role.MAP, Role.CLOSE_MAP, Role.OUTLINES, Role.ANCHORS, Role.PATCHES, Role.HIGHLIGHT)  # every slide has them
NO_OVERLAYS = (Role.SLIDE, Role.STORED_PATCH, Role.OTHER)


def _move(layer: Any, settings: dict[str, Any]) -> None:
    for name in ("scale", "translate"):
        if tuple(getattr(layer, name)) != settings[name]:  # each change lays out all the layers again
            setattr(layer, name, settings[name])


class LayerStack(Viewport):
    def __init__(self, viewer: ViewerModel, frame: Frame, changed: Callable[[], object]) -> None:
        super().__init__(viewer, frame)
        self.display, self._changed = Display(), changed

    def get(self, role: Role) -> Any:
        file = str(self.frame.opened)
        own = (layer for layer in self.viewer.layers if layer.metadata.get("slidebank_file") == file)
        return next((layer for layer in own if role_of(layer) == role), None)

    def keys(self) -> list[Key]:
        """Of all that is in sight."""
        layers = (self.get(role) for role in Role if role not in (*NO_OVERLAYS, Role.SKETCH))
        return [key for one in layers if one is not None and one.visible for key in keys_in_sight(one, *self._screen())]

    def _screen(self) -> tuple[Vertices, float]:
        """Its corners in the world, and its pixels in a unit of that."""
        box = self.on_screen()
        return np.array([self.frame.to_world(box[:2]), self.frame.to_world(box.edges[2:])]), self._camera.zoom

    def take_over(self, slide: LayerData, from_reader: Any) -> None:
        """Show this slide in place of any other of ours, and of the same file from another reader.

        napari is slow to make and to remove a layer, so the last slide's are used again where they can be.
        """
        if from_reader is not None and tuple(from_reader.scale) == slide[1]["scale"]:
            kept = {Role.SLIDE: from_reader}
        else:
            in_same_units = (one for one in self.viewer.layers if (one.units[0] == "pixel") == (not self.frame.mpp))
            kept = {role: one for one in in_same_units if (role := role_of(one)) in STANDING}
        for layer in list(self.viewer.layers)[::-1]:
            is_same_file = layer.source.path and Path(layer.source.path).absolute() == self.frame.opened
            if (role_of(layer) or is_same_file) and layer not in kept.values():
                self.viewer.layers.remove(layer.name)
        if Role.SLIDE not in kept:
            for role, layer in kept.items():
                layer.visible = True  # a hidden layer keeps the extent of its old data
                layer.metadata = self.frame.settings(role)["metadata"]
                if not isinstance(layer, Image):  # which is moved with its next data
                    _move(layer, self.frame.settings(role))
            self.put(slide)

    def put(self, data: LayerData) -> Any:
        """Add a layer, or give new data to the one that has its role."""
        values, settings, kind = data
        role = Role(settings["metadata"]["slidebank_role"])
        if (layer := self.get(role)) is None:
            layer = Layer.create(values, settings, kind)
            higher = list(Role)[list(Role).index(role) + 1 :]
            above = (index for index, other in enumerate(self.viewer.layers) if role_of(other) in higher)
            self.viewer.layers.insert(next(above, len(self.viewer.layers)), layer)
            self.select_slide()
        else:
            if changed := settings.keys() & {"edge_color", "text"}:
                layer.visible = True  # a hidden layer keeps a slice of its old data, and fails when that is recolored
            if kind == "shapes" or not np.array_equal(layer.data, values):
                layer.data = values
            layer.metadata[KEYS] = settings["metadata"][KEYS]
            _move(layer, settings)
            for name in changed:
                setattr(layer, name, settings[name])
        self._style(layer)
        self.restyle()
        return layer

    def put_or_remove(self, *layers: LayerData) -> None:
        """For those that are there only while they have something to show."""
        for data in layers:
            if len(data[0]):
                self.put(data)
            elif self.get(role := Role(data[1]["name"])) is not None:
                self.remove(role)

    def remove(self, *roles: Role) -> None:
        for role in roles:
            if (layer := self.get(role)) is not None:
                self.viewer.layers.remove(layer.name)
        self.restyle()

    def select_slide(self) -> None:
        """Clicks then pan the slide or go to the tool in hand, instead of editing an overlay."""
        for role in (Role.SKETCH, Role.SLIDE):
            if (layer := self.get(role)) is not None:
                self.viewer.layers.selection.active = layer
                return

    def set_shapes(self, role: Role, shapes: KeyedShapes) -> None:
        layer = self.get(role)
        shown = [vertices.tolist() for vertices in layer.data] if layer is not None else None
        if shown != [vertices.astype(np.float32).tolist() for vertices, _ in shapes]:
            self.put(layer_data.shapes_data(self.frame, role))
            self.add_shapes(role, shapes)
        elif shapes:
            layer.edge_color = [rgba(key.color) for _, key in shapes]  # far quicker than laying them out again
            layer.metadata[KEYS] = []
            self.add_keys(layer, [key for _, key in shapes])

    def add_shapes(self, role: Role, shapes: KeyedShapes) -> None:
        if shapes and (layer := self.get(role)) is not None:
            layer.add(
                [vertices for vertices, _ in shapes],
                shape_type=["polygon" if len(vertices) > 2 else "line" for vertices, _ in shapes],
                edge_color=[rgba(key.color) for _, key in shapes],
                face_color="transparent",
                edge_width=self._line_width(role),
            )
            self.add_keys(layer, [key for _, key in shapes])

    def add_keys(self, layer: Any, keys: Sequence[Key]) -> None:
        layer.metadata[KEYS] = list(dict.fromkeys([*layer.metadata[KEYS], *keys]))
        self._changed()

    def start_drawing(self, role: Role, mode: str, color: RGB) -> None:
        """Hand the mouse to a layer for the user to draw on."""
        layer = self.get(role)
        if layer is None and role in (Role.POSITIVE, Role.NEGATIVE):
            layer = self.put(layer_data.marks_data(self.frame, role, color))
            layer.current_face_color = layer.current_border_color = rgba(color)
        elif layer is None:
            layer = self.put(layer_data.shapes_data(self.frame, role))
            layer.current_edge_color, layer.current_edge_width = rgba(color), self._line_width(role)
        layer.visible = True
        self.add_keys(layer, [Key(DRAWN_BY_USER[role], color, role.value.lower())])
        self.viewer.layers.selection.active = layer
        layer.mode = mode

    def fit_slide(self) -> None:
        self.viewer.fit_to_view(layers=[self.get(Role.SLIDE)])
        self.fit_to_zoom()

    def fit_to_zoom(self) -> None:
        self.restyle(step=math.floor(math.log2(self.power / HIGH_POWER)))

    def restyle(self, **changes: Any) -> None:
        """Change some fields of the display, and bring the layers into line with it."""
        if (display := self._completed(replace(self.display, **changes))) != self.display:
            self.display = display
            for role in Role:
                if (layer := self.get(role)) is not None:
                    self._style(layer)
        self._changed()

    def _completed(self, display: Display) -> Display:
        """With the fields that follow from what the layers hold."""
        raise NotImplementedError

    def _line_width(self, role: Role) -> float:
        zoom = HIGH_POWER * ZOOM_PER_POWER * 2 ** (self.display.step + 0.5)
        return float(LINE_WIDTHS[role] / zoom / self.frame.scale.mean())

    def _style(self, layer: Any) -> None:
        if (role := role_of(layer)) is None or role in NO_OVERLAYS:
            return
        shown, opacity = self.display.shows(role), self.display.opacity_of(role)
        if role in LINE_WIDTHS and shown and np.any(np.ravel(layer.edge_width) != (width := self._line_width(role))):
            layer.edge_width = width
            layer.events.edge_width()  # the setter does not tell the canvas
        if layer.metadata.get(OPACITY) != opacity:  # until then, one chosen in napari's own controls stands
            layer.opacity = layer.metadata[OPACITY] = opacity
        if layer.visible != shown:
            layer.visible = shown
        layer.editable = role in DRAWN_BY_USER
