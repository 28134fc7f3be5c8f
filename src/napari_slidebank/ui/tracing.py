"""The map near the screen, drawn from its smooth outlines where its squares would show as steps."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ..bank.grid import Mask
from ..bank.tissue_map import State
from ..core.boxes import Box, Pixels
from ..evidence.colors import STATE_COLORS, signal_color
from ..evidence.outlines import Outline, map_outlines, pattern_outlines
from ..evidence.view import EvidenceView
from .display import Display, Viewport
from .frame import Frame, LayerData, Role
from .layer_data import lines_data, segments_of
from .legend import STATE_NAMES, Key, Mark

STEPS_SHOW_FROM_PX = 2.5  # where a square is drawn smaller, the map's own squares look smooth
HATCH_PX = 3
# How many screens across, to leave room to pan. A faint fill can be coarser, since the outline covers its edge.
WIDENED_FILL, WIDENED_LINES, FAINT_SCALE = 1.3, 2.5, 0.5


@dataclass(frozen=True)
class Tracing:
    """A request that holds all it needs, so it runs on any thread."""

    frame: Frame
    view: EvidenceView
    signal: str | None  # to outline
    fills_all: bool
    step: int
    box: Box
    scale: float  # the fill's pixels in one of level 0

    @classmethod
    def wanted(cls, viewport: Viewport, display: Display, view: EvidenceView, signal: str) -> "Tracing | None":
        """None from afar, where the map's own squares look smooth."""
        scale, fills_all = viewport.screen_scale, display.fills_all
        if not display.is_close and not (fills_all and view.grid.square_px[0] * scale >= STEPS_SHOW_FROM_PX):
            return None
        box = viewport.on_screen(WIDENED_FILL if fills_all else WIDENED_LINES).intersection(view.slide.box)
        outlined, scale = signal if display.is_close else None, scale if fills_all else scale * FAINT_SCALE
        return box and cls(viewport.frame, view, outlined, fills_all, display.step, box, scale)

    def covers(self, screen: Box) -> bool:
        seen = screen.intersection(self.view.slide.box)
        return not seen or self.box.intersection(seen) == seen

    def serves_for(self, other: "Tracing", screen: Box) -> bool:
        is_alike = (self.signal, self.fills_all, self.step) == (other.signal, other.fills_all, other.step)
        return self.view is other.view and is_alike and self.covers(screen)

    def run(self) -> list[LayerData]:
        view, signal, box = self.view, self.signal, self.box
        is_pattern = signal not in (None, "tumor") and signal in view.pattern_calls  # which a preview lacks so far
        mapped = map_outlines(view, box) if self.fills_all or not is_pattern else []
        if signal and is_pattern:
            outlined = pattern_outlines(view, signal, box)
        else:
            outlined = [one for one in mapped if one.kind in (signal, *STATE_NAMES)]
        fill = self._fill(mapped if self.fills_all else outlined)
        return [fill, self._borders(outlined)] if signal else [fill]

    def _key(self, kind: str | State, mark: Mark) -> Key:
        if isinstance(kind, State):
            return Key(Mark.HATCHED if mark == Mark.FILLED else mark, STATE_COLORS[kind], STATE_NAMES[kind])
        return Key(mark, signal_color(kind, self.view.tissue_map), self.view.label(kind).lower())

    def _fill(self, outlines: Sequence[Outline]) -> LayerData:
        size = math.ceil(self.box.width * self.scale), math.ceil(self.box.height * self.scale)
        step = self.box.width / size[0], self.box.height / size[1]
        keys = [self._key(kind, Mark.FILLED) for kind in dict.fromkeys(one.kind for one in outlines)]
        return self.frame.picture(Role.CLOSE_MAP, _paint(self.view, outlines, self.box, size), step, self.box[:2], keys)

    def _borders(self, outlines: Sequence[Outline]) -> LayerData:
        """A signal's lie over those of what was not judged. Where the box cuts the tissue, there is none."""
        parts = []
        for kind in sorted({one.kind for one in outlines}, key=lambda kind: (isinstance(kind, str), kind)):
            borders = shapely.boundary([one.shape for one in outlines if one.kind == kind and not one.is_core])
            parts.append((segments_of(shapely.clip_by_rect(borders, *self.box.edges)), self._key(kind, Mark.LINE)))
        return lines_data(self.frame, Role.OUTLINES, parts)


def _paint(view: EvidenceView, outlines: Sequence[Outline], box: Box, size: tuple[int, int]) -> Pixels:
    """As `paint_map`, for a box seen closely: RGBA pixels, `size` wide and high."""
    tissue_map, by_kind = view.tissue_map, defaultdict(list)
    for one in sorted(outlines, key=lambda one: one.kind in tissue_map.taught):
        by_kind[one.kind, one.drawn, one.is_core].append(one.shape)
    tissue = np.ones(size[::-1], bool)
    if any(one.drawn for one in outlines):  # the glass inside a stroke stays clear
        rows, cols = view.grid.squares(box)
        shapes = view.grid.outline(tissue_map.state[rows, cols] != State.GLASS, (rows.start, cols.start))
        tissue = _filled(shapes, box, size)
    diagonals = np.add.outer(*(np.arange(count, dtype=np.uint16) for count in size[::-1])) // HATCH_PX % 4
    picture = Image.new("RGBA", size)
    for (kind, drawn, is_core), shapes in by_kind.items():
        filled = _filled(shapes, box, size) & tissue if drawn else _filled(shapes, box, size)
        if isinstance(kind, State):
            filled &= diagonals < 3
        elif kind in view.grid.card.shown_from and not (drawn or is_core):
            filled &= diagonals % 2 == 0
        color = STATE_COLORS[kind] if isinstance(kind, State) else signal_color(kind, tissue_map)
        picture.paste((*color, 255), mask=Image.fromarray(filled))
    return np.array(picture)


def _filled(polygons: Sequence[shapely.Polygon], box: Box, size: tuple[int, int]) -> Mask:
    scale, mask = np.divide(size, (box.width, box.height)), Image.new("1", size)
    pen = ImageDraw.Draw(mask)
    for polygon in sorted(polygons, key=lambda one: -one.envelope.area):  # one may lie in another's hole
        for index, ring in enumerate(shapely.get_rings(polygon)):
            pen.polygon(((shapely.get_coordinates(ring) - box[:2]) * scale).ravel().tolist(), fill=index == 0)
    return np.array(mask)
