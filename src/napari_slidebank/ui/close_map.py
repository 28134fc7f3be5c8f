"""The map's outlines as a picture for the canvas, where its squares would show as steps."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ..bank.grid import Mask
from ..bank.tissue_map import State
from ..core.boxes import Box, Pixels
from ..evidence.colors import STATE_COLORS, signal_color
from ..evidence.outlines import Outline
from ..evidence.view import EvidenceView

STEPS_SHOW_FROM_PX = 2.5  # where a square is drawn smaller, the map's own squares look smooth
HATCH_PX = 3


def paint_outlines(view: EvidenceView, outlines: Sequence[Outline], box: Box, size: tuple[int, int]) -> Pixels:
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
