"""A page of panels of tissue, with their overlays, labels and scale bars. It is measured in mm from its top left."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import shapely
from matplotlib import font_manager, rc_context
from matplotlib.artist import Artist
from matplotlib.collections import EllipseCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow, Rectangle
from matplotlib.path import Path as Curve
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from ..bank.work import Note
from ..core.boxes import Box, Pixels
from ..evidence.view import EvidenceView
from .layout import Rect
from .overlays import Overlay
from .saving import SETTINGS, render

MM_PER_INCH, MM_PER_POINT = 25.4, 25.4 / 72
TEXT_PT, LETTER_PT, LINE_MM, PAD_MM = 7, 10, 3.4, 0.7
SWATCH_MM, ARROW_MM, NOTE_MM, JAW_MM = 6, 7, 32, 0.9
# The first that has a letter draws it.
FONTS = ("Arial", "Liberation Sans", "DejaVu Sans")
ASIAN_FONTS = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP")

Reader = Callable[[Box, tuple[int, int]], Pixels]


@cache
def _font(size: float, bold: bool) -> font_manager.FontProperties:
    families = [name for name in (*FONTS, *ASIAN_FONTS) if name in font_manager.get_font_names()]
    return font_manager.FontProperties(family=families, size=size, weight="bold" if bold else "normal")


def text_mm(text: str, size: float = TEXT_PT, bold: bool = False) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(size, bold), ismath=False)[0] * MM_PER_POINT


def wrapped(text: str, width_mm: float) -> list[str]:
    lines, letters = [text], len(text)
    while letters > 1 and (widest := max(map(text_mm, lines))) > width_mm:
        letters = max(min(int(max(map(len, lines)) * width_mm / widest), letters - 1), 1)
        lines = textwrap.wrap(text, letters)
    return lines


def legend_places(keys: Iterable[Overlay], width_mm: float, top: float) -> list[tuple[float, float]]:
    """In rows, from the left."""
    places, x, y = [], 0.0, top + LINE_MM / 2
    for key in keys:
        if x and x + SWATCH_MM + 1 + text_mm(key.name) > width_mm:
            x, y = 0, y + LINE_MM + 0.6
        places.append((x, y))
        x += SWATCH_MM + 1 + text_mm(key.name) + 4
    return places


def caption_lines(captions: Iterable[tuple[str, str]], width_mm: float) -> list[tuple[str, str]]:
    """Each line, with its caption's letter if it is the first."""
    return [
        ("" if row else letter, line)
        for letter, text in captions
        for row, line in enumerate(wrapped(text, width_mm - SWATCH_MM - 2))
    ]


class Page:
    def __init__(self, width_mm: float, height_mm: float, width_px: int) -> None:
        dpi = width_px / width_mm * MM_PER_INCH
        self.size = width_px, math.ceil(height_mm * width_px / width_mm)
        self.figure = Figure(((width_px + 1e-3) / dpi, (self.size[1] + 1e-3) / dpi), dpi, facecolor="white")
        self.figure.set_layout_engine("none")
        to_inches = Affine2D().scale(1 / MM_PER_INCH, -1 / MM_PER_INCH).translate(0, self.size[1] / dpi)
        self.paper: Transform = to_inches + self.figure.dpi_scale_trans

    def add(self, artist: Artist, transform: Transform | None = None, clip: Rect | None = None) -> None:
        """Each lies over those before it."""
        artist.set(transform=transform or self.paper, zorder=len(self.figure.artists))
        self.figure.add_artist(artist)
        if clip:
            box = Bbox.from_bounds(clip.x, clip.y + clip.height, clip.width, -clip.height)
            artist.set_clip_box(TransformedBbox(box, self.paper))

    def text(self, x: float, y: float, text: str, size: float = TEXT_PT, bold: bool = False) -> None:
        """From the left of the middle of its capitals."""
        font, baseline = _font(size, bold), y + 0.36 * size * MM_PER_POINT
        style: dict[str, Any] = {"fontproperties": font, "parse_math": False, "usetex": False, "color": "black"}
        self.figure.text(x, baseline, text, transform=self.paper, zorder=1e6, **style)

    def rectangle(self, rect: Rect, color: Any, edge: Any = "none") -> None:
        self.add(Rectangle(rect[:2], *rect[2:], facecolor=color, edgecolor=edge, linewidth=0.4))

    def overlay(self, overlay: Overlay, to_paper: Affine2D, clip: Rect | None, *, is_close: bool = False) -> None:
        """What is not confirmed never has a solid line. A close view is not tinted, to keep its stain true."""
        color, style, scale = np.divide(overlay.color, 255), overlay.style, to_paper.get_matrix()[0, 0]
        curves = [_curve(part) for part in shapely.get_parts(shapely.simplify(overlay.shapes, 0.02 / scale))]

        def draw(**look: Any) -> None:
            plain: dict[str, Any] = {"facecolors": "none", "edgecolors": "none", "linewidths": 0, "joinstyle": "round"}
            with rc_context(SETTINGS):
                self.add(PathCollection(curves, **plain | look), to_paper + self.paper, clip)

        calipers = [np.asarray(curve.vertices) for curve in curves if style == "line" and clip and len(curve) == 2]
        for ends in calipers:
            jaw = (ends[1] - ends[0])[::-1] * (1, -1) / math.dist(*ends) * JAW_MM / scale
            curves += [Curve([end - jaw, end + jaw]) for end in ends]
        if style == "fill" or (style == "outline" and not is_close):
            draw(facecolors=[(*color, 0.5 if style == "fill" else 0.2)])
        if style == "suspected" and not is_close:
            draw(edgecolors=[color], hatch="//////")
        if style != "fill":
            width = 1.0 if style == "line" else 0.8 if is_close else 0.55
            is_dark = style == "suspected" and sum(overlay.color) > 380  # orange and white need a dark ground
            ground, wider = ((0, 0, 0, 0.9), 0) if is_dark else ((1, 1, 1, 0.75), 0.6)
            draw(edgecolors=[ground], linewidths=width + wider)
            dashes = [(0, (2.2, 1.6))] if style in ("suspected", "dashed") else "solid"
            draw(edgecolors=[color], linewidths=width, linestyles=dashes)

    def rings(self, overlay: Overlay, centers: Any, across_mm: Any, clip: Rect | None) -> None:
        inches, color = np.divide(across_mm, MM_PER_INCH), np.divide(overlay.color, 255)
        width = float(np.clip(np.median(across_mm) / 4, 0.25, 0.6))
        look: dict[str, Any] = {"facecolors": "none", "edgecolors": [color], "linewidths": width}
        rings = EllipseCollection(
            inches, inches, 0, units="inches", offsets=centers, offset_transform=self.paper, **look
        )
        rings.axes = self.figure.add_axes((0, 0, 1, 1), visible=False)  # which it insists on
        self.add(rings, Affine2D(), clip)

    def key(self, x: float, y: float, overlay: Overlay, *, is_close: bool) -> None:
        """An entry of the legend, drawn as the overlay is."""
        if overlay.style == "cells":
            self.rings(overlay, [(x + SWATCH_MM / 2, y)], [2.2], None)
        else:
            swatch = shapely.box(x + 0.5, y - 1.2, x + SWATCH_MM - 0.5, y + 1.2)
            line = shapely.LineString([(x + 0.5, y), (x + SWATCH_MM - 0.5, y)])
            shape = line if overlay.style == "line" else swatch
            self.overlay(overlay._replace(shapes=(shape,)), Affine2D(), None, is_close=is_close)
        self.text(x + SWATCH_MM + 1, y, overlay.name)

    def captions(self, lines: Iterable[tuple[str, str]], top: float) -> None:
        for row, (letter, line) in enumerate(lines):
            self.text(2, top + (row + 0.5) * LINE_MM, letter, bold=True)
            self.text(SWATCH_MM + 1, top + (row + 0.5) * LINE_MM, line)

    def image(self) -> Image.Image:
        return render(self.figure)


class _Tissue(Artist):
    """Read as it is drawn, and at the size that it is drawn, so that it is neither resampled again nor held."""

    def __init__(self, read: Reader, box: Box, rect: Rect) -> None:
        super().__init__()
        self._read, self._box, self._rect = read, box, rect

    def draw(self, renderer: Any) -> None:
        x, y, width, height = self._rect
        finer = renderer.get_image_magnification()
        low, high = (self.get_transform().transform([(x, y + height), (x + width, y)]) * finer).round().astype(int)
        pixels = np.full((*(high - low)[::-1], 4), 255, np.uint8)
        pixels[::-1, :, :3] = self._read(self._box, (pixels.shape[1], pixels.shape[0]))
        renderer.draw_image(renderer.new_gc(), *(low / finer if finer != 1 else low).tolist(), pixels)


class Panel:
    """One box of the slide. Its labels keep inside it and, where there is room, clear of each other and the tissue."""

    def __init__(self, page: Page, rect: Rect, view: EvidenceView, box: Box, read: Reader) -> None:
        self.page, self.rect, self.box, self._view = page, rect, box, view.whole
        self.um_per_mm = box.width * view.grid.mpp[0] / rect.width
        scale = rect.width / box.width, rect.height / box.height
        self.to_paper = Affine2D().translate(-box.x, -box.y).scale(*scale).translate(rect.x, rect.y)
        self._taken: list[Rect] = []
        page.add(_Tissue(read, box, rect))
        page.rectangle(rect, "none", "0.45")

    def draw(self, overlays: Iterable[Overlay], *, is_close: bool) -> None:
        for one in overlays:
            if one.cells is None:
                self.page.overlay(one, self.to_paper, self.rect, is_close=is_close)
            else:
                centers, across = self.to_paper.transform(one.cells[:, :2]), one.cells[:, 2] / self.um_per_mm
                self.page.rings(one, centers, across, self.rect)

    def letter(self, letter: str) -> None:
        plate = Rect(self.rect.x, self.rect.y, text_mm(letter, LETTER_PT, bold=True) + 2.4, 5.2)
        self._plate(plate, "white")
        self.page.text(plate.x + 1.2, plate.y + plate.height / 2, letter, LETTER_PT, bold=True)

    def scale_bar(self, *, may_move: bool = False) -> float:
        """At the bottom right or, if it `may_move` off the tissue, the left. Returns its length in µm."""
        most = min(self.rect.width / 3.5, 35) * self.um_per_mm
        um = max(step * 10.0 ** math.floor(math.log10(most / step)) for step in (1, 2, 5))
        text, bar = f"{um / 1000:g} mm" if um >= 1000 else f"{um:g} µm", um / self.um_per_mm
        width, (x, y, across, down) = max(bar, text_mm(text)) + 2 * PAD_MM, self.rect
        right, left = (Rect(start, y + down - 6.6, width, 5.4) for start in (x + across - width - 1.2, x + 1.2))
        plate = left if may_move and self._tissue_under(left) + 0.1 < self._tissue_under(right) else right
        self._plate(plate)
        self.page.rectangle(Rect(plate.x + (width - bar) / 2, plate.y + 4, bar, 0.7), "black")
        self.page.text(plate.x + (width - text_mm(text)) / 2, plate.y + 1.9, text)
        return um

    def mark(self, boxes: dict[str, Box]) -> None:
        """The insets' fields, each with its letter."""
        shapes = [shapely.box(*box.edges) for box in boxes.values()]
        self.page.overlay(Overlay("", (0, 0, 0), "line", tuple(shapes)), self.to_paper, self.rect)
        corners = [self.to_paper.transform(np.reshape(box.edges, (2, 2))) for box in boxes.values()]
        self._taken += [Rect(*low, *(high - low)) for low, high in corners]
        for letter, ((left, top), (right, bottom)) in zip(boxes, corners, strict=True):
            width = text_mm(letter, bold=True) + 2 * PAD_MM
            places = [(left, top - LINE_MM - 0.3), (left - width - 0.3, top), (right + 0.3, top), (left, bottom + 0.3)]
            self._tag([letter], [Rect(*place, width, LINE_MM) for place in places], bold=True)

    def label(self, text: str, shape: shapely.Geometry) -> None:
        """Over or under an area, or beside the middle of a line."""
        seen = shapely.clip_by_rect(shape, *self.box.edges)
        if text and not seen.is_empty:
            seen = shapely.transform(seen, self.to_paper.transform)
            (left, top, right, bottom), lines = seen.bounds, wrapped(text, NOTE_MM)
            sides = {top: -np.pi / 2, bottom: np.pi / 2} if seen.area else {(top + bottom) / 2: -np.pi / 4}
            places: list[Rect] = []
            for y, first in sides.items():
                at = shapely.shortest_line(seen, shapely.Point((left + right) / 2, y)).coords[0]
                ways = _ways(first)[:3] if seen.area else _ways(first)
                places += [_beyond(np.add(at, 0.6 * way), way, lines) for way in ways]
            self._tag(lines, places)

    def note(self, note: Note, text: str) -> None:
        """The arrow keeps its tip. It is lengthened, shortened or turned where that lets it be seen."""
        tip, tail = self.to_paper.transform([note.tip, note.tail])
        length = min(max(float(np.hypot(*(tail - tip))), ARROW_MM), max(min(self.rect[2:]) / 4, ARROW_MM))
        lines = wrapped(text, min(NOTE_MM, self.rect.width / 2)) if text else []
        ways = _ways(math.atan2(*(tail - tip)[::-1]))
        way = ways[self._tag(lines, [_beyond(tip + length * way, way, lines) for way in ways])]
        (x, y), (dx, dy) = tip + length * way, -length * way
        for edge, width in (("white", 1.1), ("none", 0)):
            arrow = FancyArrow(x, y, dx, dy, width=0.6, length_includes_head=True, head_width=2.2, head_length=2.4)
            arrow.set(facecolor="black", edgecolor=edge, linewidth=width, joinstyle="round")
            self.page.add(arrow, clip=self.rect)
        self._taken += [Rect(x - 1.5, y - 1.5, 3, 3) for x, y in tip + np.outer(np.arange(0, length, 3), way)]

    def _tag(self, lines: Sequence[str], places: Sequence[Rect], bold: bool = False) -> int:
        """Write in the first of the freest places. Returns which that is."""

        def cost(place: Rect) -> float:
            hidden = sum(map(place.overlap, self._taken)) / (area := place.width * place.height)
            outside = 1 - place.overlap(self.rect) / area
            return round(20 * outside + 10 * hidden + round(4 * self._tissue_under(place)) / 4, 1)

        place, (x, y, width, height) = min(places, key=cost), self.rect
        left, top = max(min(place.x, x + width - place.width), x), max(min(place.y, y + height - place.height), y)
        inside = place._replace(x=left, y=top)
        if lines:
            self._plate(inside)
        for row, line in enumerate(lines):
            self.page.text(inside.x + PAD_MM, inside.y + (row + 0.5) * LINE_MM, line, bold=bold)
        return places.index(place)

    def _tissue_under(self, rect: Rect) -> float:
        corners = self.to_paper.inverted().transform(np.cumsum([rect[:2], rect[2:]], axis=0))
        squares = self._view.grid.squares(Box.from_edges(*corners.ravel().tolist()))
        return float(self._view.tissue_map.tissue[squares].mean())

    def _plate(self, rect: Rect, color: Any = (1, 1, 1, 0.88)) -> None:
        self._taken.append(rect)
        self.page.rectangle(rect, color)


def _ways(first: float) -> list[np.ndarray]:
    """Directions, from one angle outwards."""
    turns = first + np.array([0, 1, -1, 2, -2, 3, -3, 4]) * np.pi / 4
    return list(np.column_stack([np.cos(turns), np.sin(turns)]))


def _beyond(point: np.ndarray, way: np.ndarray, lines: Sequence[str]) -> Rect:
    """The room for some lines of text that starts at a point and lies in one direction from it."""
    size = np.array([max(map(text_mm, lines), default=0) + 2 * PAD_MM, max(len(lines) * LINE_MM, 1)])
    return Rect(*(point + way / np.abs(way / (size / 2)).max() - size / 2).tolist(), *size.tolist())


def _curve(shape: shapely.Geometry) -> Curve:
    if not shape.area:
        return Curve(shapely.get_coordinates(shape))
    rings = shapely.get_rings(shapely.orient_polygons(shape))
    return Curve.make_compound_path(*(Curve(shapely.get_coordinates(ring), closed=True) for ring in rings))
