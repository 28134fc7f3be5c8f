"""The layers of one open slide. They are views of the bank: any that is deleted comes back when it is next needed."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Layer

from ..bank.grid import Grid, Values
from ..bank.records import Anchor, Point
from ..bank.tissue_map import TissueMap
from ..builder.events import BlockMapped
from ..core.boxes import Box
from ..evidence.colors import ALSO_CITED, HIGHLIGHT, RGB, paint_map
from ..evidence.outlines import map_outlines, pattern_outlines
from ..evidence.view import EvidenceView
from ..exchange.overview import STEPS_SHOW_FROM_PX
from ..measure import Shown
from . import layer_data
from .layer_data import MAP_OPACITY, Frame, LayerData, Role, Vertices, rgba
from .legend import KEYS, Key, Mark, map_keys, shipped_label

ZOOM_PER_POWER = 0.1  # screen pixels per micron: 20x is half a micron per pixel
HIGH_POWER = 7  # from here the map is outlined, not filled
PATCHES_FROM_STEP = -2  # doublings from high power: further out, their boxes would bury the map
CLOSEST_JUMP = 20
WIDENED_FILL, WIDENED_LINES = 1.3, 3  # how many screens across the map is traced, to leave room to pan
FAINT = 0.15  # the map's opacity while it is edited at high power
# In screen pixels. Layers measure their lines in data, so these are set again as the zoom changes.
LINE_WIDTHS = {Role.OUTLINES: 2, Role.CELLS: 1.2, Role.ANCHORS: 2, Role.PATCHES: 1.5, Role.HIGHLIGHT: 2.5}
LINE_WIDTHS |= {Role.REGION: 3, Role.NEW_ANCHOR: 2, Role.EDITS: 2, Role.REGIONS: 2, Role.SKETCH: 2, Role.MEASURED: 2.5}
DRAWN_BY_USER = {Role.REGION: Mark.LINE, Role.NEW_ANCHOR: Mark.BOX, Role.POSITIVE: Mark.CROSS, Role.NEGATIVE: Mark.LINE}


def role_of(layer: Layer) -> Role | None:
    name = layer.metadata.get("slidebank_role")
    return Role(name) if name else None


class SlideLayers:
    def __init__(self, viewer: ViewerModel, frame: Frame, changed: Callable[[], object] = lambda: None) -> None:
        self.viewer, self.frame, self.overlays_shown, self._changed = viewer, frame, True, changed
        self._zoom_step: int | None = None
        self._anchors: tuple[Sequence[Anchor], str | None, str | None] = [], None, None
        self._named: Sequence[object] = []
        self._with_reports = False
        self._outlined: tuple[EvidenceView, str] | None = None
        self._whole_map: LayerData | None = None  # while the layer holds only what is near the screen
        self._traced: tuple[object, Box] | None = None  # what was last traced, and where

    def get(self, role: Role) -> Any:
        file = str(self.frame.opened)
        own = (layer for layer in self.viewer.layers if layer.metadata.get("slidebank_file") == file)
        return next((layer for layer in own if role_of(layer) == role), None)

    def keys(self) -> list[Key]:
        """Of all that is in sight."""
        shown = (layer for role in Role if (layer := self.get(role)) is not None and layer.visible)
        return [key for layer in shown for key in layer.metadata.get(KEYS, ())]

    def _add_keys(self, layer: Any, keys: Sequence[Key]) -> None:
        layer.metadata[KEYS] = list(dict.fromkeys([*layer.metadata[KEYS], *keys]))
        self._changed()

    def put(self, data: LayerData) -> Any:
        """Add a layer, or give new data to the one that has its role."""
        values, settings, kind = data
        role = Role(settings["metadata"]["slidebank_role"])
        if (layer := self.get(role)) is None:
            layer = Layer.create(values, settings, kind)
            order = list(Role)
            above = (
                i for i, other in enumerate(self.viewer.layers) if role_of(other) in order[order.index(role) + 1 :]
            )
            self.viewer.layers.insert(next(above, len(self.viewer.layers)), layer)
            self.select_slide()
        else:
            layer.visible = True  # a hidden layer keeps a slice of its old data, and fails when that is recolored
            layer.data, layer.metadata[KEYS] = values, settings["metadata"][KEYS]
            if kind == "image":
                layer.scale, layer.translate = settings["scale"], settings["translate"]
            if "edge_color" in settings:
                layer.edge_color = settings["edge_color"]
        self._style(layer)
        return layer

    def remove(self, *roles: Role) -> None:
        for role in roles:
            if (layer := self.get(role)) is not None:
                self.viewer.layers.remove(layer.name)
        self.fit_to_zoom(force=True)

    def select_slide(self) -> None:
        """Clicks then pan the slide or go to the tool in hand, instead of editing an overlay."""
        for role in (Role.SKETCH, Role.SLIDE):
            if (layer := self.get(role)) is not None:
                self.viewer.layers.selection.active = layer
                return

    def set_shapes(self, role: Role, shapes: Sequence[tuple[Vertices, Key]]) -> None:
        layer = self.get(role)
        shown = [vertices.tolist() for vertices in layer.data] if layer is not None else []
        if shown and shown == [vertices.astype(np.float32).tolist() for vertices, _ in shapes]:
            layer.edge_color = [rgba(key.color) for _, key in shapes]  # far quicker than laying them out again
            layer.metadata[KEYS] = []
            self._add_keys(layer, [key for _, key in shapes])
            return
        self.put(layer_data.shapes_data(self.frame, role))
        self._add_shapes(role, shapes)

    def _add_shapes(self, role: Role, shapes: Sequence[tuple[Vertices, Key]]) -> None:
        if shapes and (layer := self.get(role)) is not None:
            layer.add(
                [vertices for vertices, _ in shapes],
                shape_type=["polygon" if len(vertices) > 2 else "line" for vertices, _ in shapes],
                edge_color=[rgba(key.color) for _, key in shapes],
                face_color="transparent",
                edge_width=self._line_width(role),
            )
            self._add_keys(layer, [key for _, key in shapes])

    def show_map(self, tissue_map: TissueMap, label: Callable[[str], str] = shipped_label) -> None:
        self._outlined = self._traced = self._whole_map = None
        self.put(layer_data.map_data(self.frame, tissue_map.grid, tissue_map, map_keys(tissue_map, label)))

    def show_preview(self, view: EvidenceView) -> None:
        """Only its map and that map's outlines."""
        signal = self._outlined[1] if self._outlined else "tumor"
        self.show_map(view.tissue_map, view.label)
        self._outlined = view, signal
        self.fit_to_zoom(force=True)

    def show_heat(self, grid: Grid, heat: Values, scale: str) -> None:
        self.put(layer_data.heat_data(self.frame, grid, heat, scale))
        self.fit_slide()

    def show_work(self, view: EvidenceView) -> None:
        """Each layer is there only while it has something to show."""
        if view.strokes.marked:
            self.put(layer_data.edits_data(self.frame, view))
        elif self.get(Role.EDITS) is not None:
            self.remove(Role.EDITS)
        named = [*view.regions.values(), *view.work.rulers.values()]
        if named != self._named or (named and self.get(Role.NAMES) is None):
            self._named = named
            self.remove(Role.REGIONS, Role.NAMES)
            for data in layer_data.regions_data(self.frame, view) if named else ():
                self.put(data)

    def clear_evidence(self) -> None:
        self._outlined = self._traced = self._whole_map = None
        self.remove(Role.MAP, Role.OUTLINES, Role.HEAT, Role.CELLS)
        self.show_anchors([])

    def show_signal(self, view: EvidenceView, signal: str | None) -> None:
        """Outline a signal, by default tumor, and color the anchors by it."""
        if self.get(Role.MAP) is None:
            self.show_map(view.tissue_map, view.label)
        self._outlined = view, signal if signal and signal in view.extents else "tumor"
        if self.get(Role.OUTLINES) is None:
            self._traced = None
            self.put(layer_data.outline_data(self.frame, view, [], "tumor", view.slide.box))
        self.remove(Role.HEAT)
        if signal and signal in view.pattern_calls and view.extents[signal].area_mm2:
            heat = view.grid.to_squares(view.patterns.scores(signal)) * view.patterns.mask(signal)
            self.put(layer_data.heat_data(self.frame, view.grid, heat, f"looks like {view.label(signal).lower()}"))
        self.show_anchors(view.anchors_shown(signal), signal, signal and view.label(signal).lower())

    def _trace(self) -> None:
        """Where its squares would show, draw the map from its smooth outlines, near the screen only."""
        filled, lines = (self._visible(role) for role in (Role.MAP, Role.OUTLINES))
        if not self._outlined or not (filled or lines):
            return
        (view, signal), scale = self._outlined, self.viewer.scene.camera.zoom * float(self.frame.scale.mean())
        wanted = view, lines and signal, filled, self._zoom_step
        if not lines and view.grid.square_px[0] * scale < STEPS_SHOW_FROM_PX:
            self._show_whole_map()
        elif not (self._traced and self._traced[0] == wanted and self._is_in_traced()) and (
            box := self.on_screen(WIDENED_FILL if filled else WIDENED_LINES).intersection(view.slide.box)
        ):
            self._traced, outlines = (wanted, box), map_outlines(view, box)
            if lines:
                shown = pattern_outlines(view, signal, box) if signal in view.pattern_calls else outlines
                self.put(layer_data.outline_data(self.frame, view, shown, signal, box))
            if filled:
                layer = self.get(Role.MAP)
                self._whole_map = self._whole_map or layer.as_layer_data_tuple()
                data = layer_data.close_map_data(self.frame, view, outlines, box, scale)
                data[1]["metadata"][KEYS] = layer.metadata[KEYS]
                self.put(data)

    def _visible(self, role: Role) -> bool:
        return (layer := self.get(role)) is not None and bool(layer.visible)

    def _is_in_traced(self) -> bool:
        seen = self._outlined and self.on_screen().intersection(self._outlined[0].slide.box)
        return not seen or bool(self._traced and self._traced[1].intersection(seen) == seen)

    def _show_whole_map(self) -> None:
        whole, self._whole_map, self._traced = self._whole_map, None, None
        if whole:
            self.put(whole)

    def keep_map_in_sight(self) -> None:
        """While the camera moves beyond what was traced, the map's squares stand in."""
        if self._whole_map and self._visible(Role.MAP) and not self._is_in_traced():
            self._show_whole_map()

    def paint_blocks(self, blocks: Sequence[BlockMapped]) -> None:
        if (layer := self.get(Role.MAP)) is None:
            layer = self.put(layer_data.map_data(self.frame, blocks[0].block.grid, None))
        for mapped in blocks:
            (row, col), colors = mapped.corner, paint_map(mapped.block)
            layer.data[row : row + colors.shape[0], col : col + colors.shape[1]] = colors
            self._add_keys(layer, map_keys(mapped.block))
        layer.refresh()

    def show_anchors(self, anchors: Sequence[Anchor], signal: str | None = None, label: str | None = None) -> None:
        self._anchors = anchors, signal, label
        if self.get(Role.SKETCH) is not None:  # they are hidden, and slow to lay out after each stroke
            return
        anchors = list(filter(self.shows, anchors))
        self.set_shapes(Role.ANCHORS, layer_data.anchor_shapes(anchors, signal, label))
        self.set_shapes(Role.PATCHES, layer_data.patch_shapes(anchors, signal, label))

    def anchors_at(self, point: Point) -> list[Anchor]:
        return [anchor for anchor in self._anchors[0] if anchor.box.contains(*point) and self.shows(anchor)]

    def shows(self, anchor: Anchor) -> bool:
        return self._with_reports or anchor.origin != "report"

    def show_reports_anchors(self, shown: bool) -> None:
        if shown != self._with_reports:
            self._with_reports = shown
            self.show_anchors(*self._anchors)

    def stop_sketching(self) -> None:
        self.remove(Role.SKETCH)
        self.select_slide()
        self.show_anchors(*self._anchors)

    def add_anchors(self, anchors: Sequence[Anchor]) -> None:
        self._add_shapes(Role.ANCHORS, layer_data.anchor_shapes(anchors))
        self._add_shapes(Role.PATCHES, layer_data.patch_shapes(anchors))

    def highlight(
        self, boxes: Sequence[Box], caliper: tuple[Point, Point] | None = None, current: Box | None = None
    ) -> None:
        """The current box is the bright one, and lies on top."""
        ordered = sorted(dict.fromkeys(boxes), key=lambda box: box == current)
        shown, others = Key(Mark.BOX, HIGHLIGHT, "the place shown"), Key(Mark.BOX, ALSO_CITED, "other evidence")
        shapes = [(layer_data.corners(box), shown if box == current else others) for box in ordered]
        if caliper:
            ends = np.array(caliper)[:, ::-1]
            shapes += [(line, Key(Mark.LINE, HIGHLIGHT, "diameter")) for line in (ends, *layer_data.jaws(ends))]
        self.set_shapes(Role.HIGHLIGHT, shapes)

    def show_measured(self, shown: Sequence[Shown]) -> None:
        if shown or self.get(Role.MEASURED) is not None:
            self.remove(Role.MEASURED, Role.NUMBERS)
            for data in layer_data.shown_data(self.frame, shown) if shown else ():
                if len(data[0]):
                    self.put(data)
            self.fit_to_zoom(force=True)

    def close_view(self) -> Box | None:
        """What is on the screen, with room to pan, if the view is close enough to show cells."""
        return self.on_screen(1.3) if self.viewer.scene.camera.zoom >= HIGH_POWER * ZOOM_PER_POWER else None

    def on_screen(self, widened: float = 1) -> Box:
        camera = self.viewer.scene.camera
        reach, middle = widened / 2 * np.array(self.viewer.canvas.size) / camera.zoom, np.array(camera.center[-2:])
        return Box.from_edges(*self.frame.to_level0(middle - reach), *self.frame.to_level0(middle + reach))

    def jump_to(self, box: Box) -> None:
        camera = self.viewer.scene.camera
        fitting = 0.8 * min(np.array(self.viewer.canvas.size) / (self.frame.scale * (box.height, box.width)))
        camera.center = (0, *self.frame.to_world(box.center))
        camera.zoom = min(fitting, CLOSEST_JUMP * ZOOM_PER_POWER)
        self.fit_to_zoom()

    def fit_slide(self) -> None:
        self.viewer.fit_to_view(layers=[self.get(Role.SLIDE)])
        self.fit_to_zoom(force=True)

    def zoom_to(self, power: int) -> None:
        self.viewer.scene.camera.zoom = power * ZOOM_PER_POWER
        self.fit_to_zoom()

    def show_overlays(self, shown: bool) -> None:
        self.overlays_shown = shown
        self.fit_to_zoom(force=True)

    def fit_to_zoom(self, force: bool = False) -> None:
        step = math.floor(math.log2(self.viewer.scene.camera.zoom / (HIGH_POWER * ZOOM_PER_POWER)))
        if force or step != self._zoom_step:
            self._zoom_step = step
            for role in Role:
                if (layer := self.get(role)) is not None:
                    self._style(layer)
        self._trace()

    def _line_width(self, role: Role) -> float:
        zoom = HIGH_POWER * ZOOM_PER_POWER * 2 ** ((self._zoom_step or 0) + 0.5)
        return float(LINE_WIDTHS[role] / zoom / self.frame.scale.mean())

    def _style(self, layer: Any) -> None:
        """Overlays never hide the tissue: thin lines at any zoom, and no fills at high power, unless to be edited."""
        role, close = role_of(layer), (self._zoom_step or 0) >= 0
        self._changed()
        if role is None or role in (Role.SLIDE, Role.STORED_PATCH):
            return
        editing = self.get(Role.SKETCH) is not None
        boxes = not editing and self.get(Role.MEASURED) is None
        wanted = {
            Role.MAP: (editing or not close) and self.get(Role.HEAT) is None,
            Role.ANCHORS: boxes,
            Role.PATCHES: boxes and (self._zoom_step or 0) >= PATCHES_FROM_STEP,
            Role.HEAT: not close,
            Role.OUTLINES: close,
            Role.CELLS: close,
        }
        shown = role == Role.SKETCH or (self.overlays_shown and wanted.get(role, True))
        if role in LINE_WIDTHS and shown and np.any(np.ravel(layer.edge_width) != (width := self._line_width(role))):
            layer.edge_width = width
            layer.events.edge_width()  # the setter does not tell the canvas
        if role == Role.MAP and shown and layer.opacity in (MAP_OPACITY, FAINT):  # else the user has chosen one
            layer.opacity = FAINT if close else MAP_OPACITY
        if layer.visible != shown:
            layer.visible = shown
        layer.editable = role in DRAWN_BY_USER

    def start_drawing(self, role: Role, mode: str, color: RGB) -> Any:
        """Hand the mouse to a layer for the user to draw on."""
        layer = self.get(role)
        if layer is None and role in (Role.POSITIVE, Role.NEGATIVE):
            look = {
                "symbol": "cross" if role == Role.POSITIVE else "hbar",
                "size": 60,
                "canvas_size_limits": (14, 24),
                "face_color": [rgba(color)],
                "border_color": [rgba(color)],  # from afar, a mark is all border
            }
            layer = self.put((None, self.frame.settings(role) | look, "points"))
            layer.current_face_color = layer.current_border_color = rgba(color)
        elif layer is None:
            layer = self.put(layer_data.shapes_data(self.frame, role))
            layer.current_edge_color, layer.current_edge_width = rgba(color), self._line_width(role)
        layer.visible = True
        self._add_keys(layer, [Key(DRAWN_BY_USER[role], color, role.value.lower())])
        self.viewer.layers.selection.active = layer
        layer.mode = mode
        return layer
