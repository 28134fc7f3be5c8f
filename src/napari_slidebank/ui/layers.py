"""What one open slide's layers show of its bank, and of the place in hand."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from napari.components import ViewerModel

from ..bank.grid import Grid, Values
from ..bank.records import Anchor, Point
from ..builder.events import AnchorFound, BlockMapped, MapFinished
from ..core.boxes import Box
from ..core.progress import Event
from ..evidence.colors import paint_map
from ..evidence.view import EvidenceView
from ..measure import Shown
from . import layer_data
from .display import Display
from .frame import Frame, LayerData, Role
from .layer_stack import LayerStack
from .legend import map_keys
from .tracing import Tracing

LONGEST_CALIPER = 1.5  # screens; a longer one would be a stray line across the field


class SlideLayers(LayerStack):
    def __init__(self, viewer: ViewerModel, frame: Frame, changed: Callable[[], object] = lambda: None) -> None:
        super().__init__(viewer, frame, changed)
        self._view: EvidenceView | None = None  # whose map is shown
        self._outlined = "tumor"
        self._traced: Tracing | None = None
        self._anchors: tuple[Sequence[Anchor], str | None, str | None] = [], None, None
        self._cited: tuple[Sequence[Box], tuple[Point, Point] | None, Box | None] = [], None, None
        self._named: Sequence[object] = []
        self._with_reports = False

    def clear_evidence(self) -> None:
        """The standing layers are made now, since a new one would stall a build and take the mouse from a drawing."""
        self._view = None
        self.remove(Role.HEAT, Role.CELLS)
        self.put(layer_data.blank_picture(self.frame, Role.MAP))
        self._clear_tracing()
        self.show_anchors([])
        self.highlight([])

    def _clear_tracing(self) -> None:
        self._traced = None
        self.put(layer_data.blank_picture(self.frame, Role.CLOSE_MAP))
        self.put(layer_data.lines_data(self.frame, Role.OUTLINES, []))

    def show_found(self, events: Sequence[Event]) -> None:
        """What a build has found since the last call."""
        if blocks := [event for event in events if isinstance(event, BlockMapped)]:
            self._paint_blocks(blocks)
        for event in events:
            if isinstance(event, MapFinished):
                self.put(layer_data.map_data(self.frame, event.tissue_map, map_keys(event.tissue_map)))
        anchors = [event.anchor for event in events if isinstance(event, AnchorFound)]
        self._anchors = [*self._anchors[0], *anchors], None, None
        self.add_shapes(Role.ANCHORS, layer_data.anchor_shapes(anchors))
        self.add_shapes(Role.PATCHES, layer_data.patch_shapes(anchors))

    def _paint_blocks(self, blocks: Sequence[BlockMapped]) -> None:
        grid = blocks[0].block.grid
        if (layer := self.get(Role.MAP)) is None or layer.data.shape[:2] != grid.shape:
            layer = self.put(layer_data.blank_picture(self.frame, Role.MAP, grid))
        for mapped in blocks:
            (row, col), colors = mapped.corner, paint_map(mapped.block)
            layer.data[row : row + colors.shape[0], col : col + colors.shape[1]] = colors
            self.add_keys(layer, map_keys(mapped.block))
        layer.refresh()

    def show_map(self, view: EvidenceView) -> None:
        """Its outlines follow, once they are traced."""
        self._view = view
        self.put(layer_data.map_data(self.frame, view.tissue_map, map_keys(view.tissue_map, view.label)))

    def show_signal(self, view: EvidenceView, signal: str | None) -> None:
        """Outline a signal, by default tumor, and color the anchors by it."""
        self._view, self._outlined = view, signal if signal and signal in view.extents else "tumor"
        if self.get(Role.MAP) is None:
            self.show_map(view)
        if self.get(Role.OUTLINES) is None or self.get(Role.CLOSE_MAP) is None:
            self._clear_tracing()
        if signal and signal in view.pattern_calls and view.extents[signal].area_mm2:
            self.put(layer_data.pattern_data(self.frame, view, signal))
        else:
            self.remove(Role.HEAT)
        self.show_anchors(view.anchors_shown(signal), signal, signal and view.label(signal).lower())

    def tracing_wanted(self) -> Tracing | None:
        """What is missing on the screen. Run it in the background, and give the result to `show_traced`."""
        wanted = self._view and self.display.is_on and Tracing.wanted(self, self.display, self._view, self._outlined)
        return wanted if wanted and not (self._traced and self._traced.serves_for(wanted, self.on_screen())) else None

    def show_traced(self, tracing: Tracing, traced: Sequence[LayerData]) -> None:
        if self._view:
            self._traced = tracing
            for data in traced:
                self.put(data)

    def _completed(self, display: Display) -> Display:
        has_heat, has_measurement = (self.get(role) is not None for role in (Role.HEAT, Role.MEASURED))
        display = replace(display, has_view=self._view is not None, has_heat=has_heat, has_measurement=has_measurement)
        return replace(display, is_traced=self._is_traced(display))

    def _is_traced(self, display: Display) -> bool:
        """An earlier view's tracing stays until the new one comes, so that nothing flickers."""
        traced = self._traced
        if not (traced and self._view and Tracing.wanted(self, display, self._view, self._outlined)):
            return False
        return traced.fills_all == display.fills_all and (not traced.fills_all or traced.covers(self.on_screen()))

    def keep_map_in_sight(self) -> None:
        """While the camera moves beyond what was traced, the map's squares stand in."""
        if self.display.is_traced and not self._is_traced(self.display):
            self.restyle()

    def show_heat(self, grid: Grid, heat: Values, scale: str) -> None:
        self.put(layer_data.heat_data(self.frame, grid, heat, scale))
        self.fit_slide()

    def show_work(self, view: EvidenceView) -> None:
        self.put_or_remove(layer_data.edits_data(self.frame, view))
        named = [*view.regions.values(), *view.work.rulers.values()]
        if named != self._named or (named and self.get(Role.NAMES) is None):
            self._named = named
            self.put_or_remove(*layer_data.regions_data(self.frame, view))

    def show_measured(self, shown: Sequence[Shown]) -> None:
        self.put_or_remove(*layer_data.shown_data(self.frame, shown))

    def show_anchors(self, anchors: Sequence[Anchor], signal: str | None = None, label: str | None = None) -> None:
        """Those that are read off the map come and go with each stroke, so they are drawn only on request."""
        self._anchors = anchors, signal, label
        drawn = [one for one in filter(self._offers, anchors) if self.display.all_boxes or one.origin != "map"]
        self.set_shapes(Role.ANCHORS, layer_data.anchor_shapes(drawn, signal, label))
        self.set_shapes(Role.PATCHES, layer_data.patch_shapes(drawn, signal, label))

    def anchors_at(self, point: Point) -> list[Anchor]:
        return [one for one in self._anchors[0] if self._view and one.box.contains(*point) and self._offers(one)]

    def _offers(self, anchor: Anchor) -> bool:
        return self._with_reports or anchor.origin != "report"

    def show_reports_anchors(self, shown: bool) -> None:
        if shown != self._with_reports:
            self._with_reports = shown
            self.show_anchors(*self._anchors)

    def show_all_boxes(self, shown: bool) -> None:
        if shown != self.display.all_boxes:
            self.restyle(all_boxes=shown)
            self.show_anchors(*self._anchors)
            self.highlight(*self._cited)

    def highlight(
        self, boxes: Sequence[Box], caliper: tuple[Point, Point] | None = None, current: Box | None = None
    ) -> None:
        """The current box and its anchor. The other boxes show on request."""
        self._cited = boxes, caliper, current
        anchors = self._view.anchors.values() if self._view else ()
        anchor = next((one.box for one in anchors if any(patch.box == current for patch in one.patches)), None)
        if caliper and math.dist(*caliper) * self.screen_scale > LONGEST_CALIPER * max(self.viewer.canvas.size):
            caliper = None
        place = current if current in boxes else None
        others = [box for box in dict.fromkeys(boxes) if self.display.all_boxes and box not in (place, anchor)]
        self.set_shapes(Role.HIGHLIGHT, layer_data.highlight_shapes(place, place and anchor, others, caliper))

    def fit_to_zoom(self) -> None:
        super().fit_to_zoom()
        if self._cited[1]:
            self.highlight(*self._cited)
