"""Slides and evidence as napari layer data. Shapes are in level-0 pixels, y then x."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from ..analyzers.analyzer import NO_TYPE
from ..analyzers.objects import Objects
from ..analyzers.outlines import RAYS, Outlines
from ..bank.arrays import unpack_image
from ..bank.grid import Grid
from ..bank.records import Anchor, Point
from ..bank.tissue_map import TissueMap
from ..core.boxes import Box
from ..evidence.colors import (
    ALSO_CITED,
    COMPARTMENT_COLORS,
    HIGHLIGHT,
    ITS_ANCHOR,
    MEASURED_COLOR,
    REGION_COLOR,
    RGB,
    STATUS_COLORS,
    USERS_OWN,
    cell_color,
    paint_map,
)
from ..evidence.view import EvidenceView
from ..measure import Shown
from ..slide import Slide
from .frame import Frame, LayerData, Role, Vertices
from .legend import Key, Mark, status_key

MAP_OPACITY, HEAT_OPACITY = 0.35, 0.6
MOST_CELLS = 30_000
HEXAGON = np.column_stack([np.cos(np.arange(6) * np.pi / 3), np.sin(np.arange(6) * np.pi / 3)])
KeyedShapes = list[tuple[Vertices, Key]]


def slide_data(frame: Frame, slide: Slide) -> LayerData:
    levels = slide.pyramid()
    look = {"name": slide.path.name, "rgb": True, "interpolation2d": "linear", "contrast_limits": (0, 255)}
    settings = frame.settings(Role.SLIDE, origin=(0.5, 0.5)) | look | {"multiscale": len(levels) > 1}
    return levels if len(levels) > 1 else levels[0], settings, "image"


def thumbnail_data(frame: Frame, view: EvidenceView) -> LayerData:
    """Stands in for a slide that cannot be found."""
    pixels, settings, kind = frame.stored_picture(Role.SLIDE, unpack_image(view.store.get("thumbnail")), view.slide.box)
    return pixels, settings | {"name": f"{Path(view.slide.path).name} (thumbnail)"}, kind


def blank_picture(frame: Frame, role: Role, grid: Grid | None = None) -> LayerData:
    shape, step = (grid.shape, grid.square_px) if grid else ((1, 1), (1, 1))
    return frame.picture(role, np.zeros((*shape, 4), np.uint8), step)


def map_data(frame: Frame, tissue_map: TissueMap, keys: Sequence[Key] = ()) -> LayerData:
    return frame.picture(Role.MAP, paint_map(tissue_map), tissue_map.grid.square_px, keys=keys, opacity=MAP_OPACITY)


def heat_data(frame: Frame, grid: Grid, heat: NDArray[np.float32], scale: str) -> LayerData:
    """Scores from 0 to 1, which are NaN where there is none. Low ones are left clear. `scale` says what they mean."""
    from napari.utils.colormaps import AVAILABLE_COLORMAPS

    scores = np.nan_to_num(heat).clip(0, 1)
    palette = AVAILABLE_COLORMAPS["viridis"].map(np.linspace(0, 1, 256))
    palette[:, 3] = np.linspace(0, 2, 256).clip(0, 1)
    palette = (palette * 255).astype(np.uint8)
    names = {63: "", 127: "", 191: "", 255: scale}
    keys = [Key(Mark.FILLED, tuple(palette[step, :3].tolist()), name) for step, name in names.items()]
    return frame.picture(Role.HEAT, palette[(scores * 255).astype(np.uint8)], grid.square_px, keys=keys)


def pattern_data(frame: Frame, view: EvidenceView, pattern: str) -> LayerData:
    heat = view.grid.to_squares(view.patterns.scores(pattern)) * view.patterns.mask(pattern)
    return heat_data(frame, view.grid, heat, f"looks like {view.label(pattern).lower()}")


def rgba(color: RGB) -> tuple[float, ...]:
    return (*(channel / 255 for channel in color), 1.0)


def corners(box: Box) -> Vertices:
    return np.array([(box.y, box.x), (box.y, box.right), (box.bottom, box.right), (box.bottom, box.x)], float)


def shapes_data(frame: Frame, role: Role, shapes: Sequence[tuple[Vertices, Key]] = ()) -> LayerData:
    settings = frame.settings(role) | {"ndim": 2, "opacity": 1.0, "face_color": "transparent", "edge_width": 8}
    if shapes:
        settings |= {"shape_type": "polygon", "edge_color": [rgba(key.color) for _, key in shapes]}
    return [vertices for vertices, _ in shapes], settings, "shapes"


def anchor_shapes(anchors: Iterable[Anchor], signal: str | None = None, label: str | None = None) -> KeyedShapes:
    """Colored by the status of a signal, or else of what each was chosen to show."""
    return [
        (corners(anchor.box), status_key(anchor.finding(signal or anchor.targets[0]).status, label))
        for anchor in anchors
    ]


def patch_shapes(anchors: Iterable[Anchor], signal: str | None = None, label: str | None = None) -> KeyedShapes:
    return [
        (corners(patch.box), status_key(anchor.status_of(patch, signal), label))
        for anchor in anchors
        for patch in anchor.patches
    ]


def highlight_shapes(
    place: Box | None, anchor: Box | None, others: Iterable[Box], caliper: tuple[Point, Point] | None
) -> KeyedShapes:
    """The place is the bright one, and lies on top."""
    boxes = [(box, Key(Mark.BOX, ALSO_CITED, "other evidence")) for box in others]
    boxes += [(anchor, Key(Mark.BOX, ITS_ANCHOR, "its anchor"))] if anchor else []
    boxes += [(place, Key(Mark.BOX, HIGHLIGHT, "the place shown"))] if place else []
    lines = [ends := np.array(caliper)[:, ::-1], *jaws(ends)] if caliper else []
    diameter = Key(Mark.LINE, MEASURED_COLOR, "diameter")
    return [*((line, diameter) for line in lines), *((corners(box), key) for box, key in boxes)]


def marks_data(frame: Frame, role: Role, color: RGB) -> LayerData:
    """For the user's positive or negative marks."""
    look = {
        "symbol": "cross" if role == Role.POSITIVE else "hbar",
        "size": 60,
        "canvas_size_limits": (14, 24),
        "face_color": [rgba(color)],
        "border_color": [rgba(color)],  # from afar, a mark is all border
    }
    return None, frame.settings(role) | look, "points"


def cells_data(
    frame: Frame, view: EvidenceView, box: Box, types: NDArray[np.int8] | None = None, traced: Outlines | None = None
) -> LayerData:
    """Each cell's outline, or else a ring of its size. `types` are those under limits that are being tried."""
    parts = []
    if view.table("cells"):
        objects = Objects.of(view, "cells")
        table, names = objects.table, objects.type_names if types is None else objects.table.card.types
        types = objects.types if types is None else types
        rows = table.rows_in(box)
        rows = rows[view.tissue_map.teachable[table.squares[0][rows], table.squares[1][rows]]][:MOST_CELLS]
        rays = RAYS if traced else HEXAGON
        reaches = np.repeat(np.sqrt(table.areas[rows, None] / np.pi), len(rays), axis=1)
        if traced and traced.table is table:
            _, wanted, known = np.intersect1d(rows, traced.rows, return_indices=True)
            reaches[wanted] = traced.reaches[known]
        rings = table.points[rows, None, ::-1] + reaches[..., None] * rays[:, ::-1] / frame.scale
        for index, name in [*enumerate(names), (NO_TYPE, "left out")]:
            if len(own := rings[types[rows] == index]):
                sides = np.stack([own, np.roll(own, -1, axis=1) - own], axis=2).reshape(-1, 2, 2)
                parts.append((sides, Key(Mark.RING, cell_color(name), f"{name} cell".replace("lymphocyte cell", name))))
    return lines_data(frame, Role.CELLS, parts)


def jaws(ends: Vertices) -> list[Vertices]:
    """The short lines across the two ends of a caliper."""
    half = (ends[1] - ends[0])[::-1] * (0.03, -0.03)
    return [np.array([end - half, end + half]) for end in ends]


def shown_data(frame: Frame, shown: Sequence[Shown]) -> tuple[LayerData, LayerData]:
    """What shows a measurement, and the labels of its numbered parts and hot spots."""
    shapes = [one.shape for one in shown]
    for one in (one for one in shown if one.kind == "caliper"):
        shapes += map(shapely.LineString, jaws(shapely.get_coordinates(one.shape)))
    named = [(one.label, one.shape) for one in shown if one.number or one.kind == "hot spot"]
    outlines = geometry_data(frame, Role.MEASURED, shapes, Key(Mark.LINE, MEASURED_COLOR, "measured"))
    return outlines, _text_labels(frame, Role.NUMBERS, named, MEASURED_COLOR)


def edits_data(frame: Frame, view: EvidenceView) -> LayerData:
    """The borders of what the user drew, and of what they marked as not showing a signal."""
    drawn, denied = Key(Mark.LINE, USERS_OWN, "your edits"), Key(Mark.LINE, STATUS_COLORS["absent"], "marked as not")
    parts = [(segments_of([shape]), denied if one.tool == "deny" else drawn) for one, shape in view.strokes.all.shapes]
    return lines_data(frame, Role.EDITS, parts)


def geometry_data(frame: Frame, role: Role, geometries: Iterable[shapely.Geometry], key: Key) -> LayerData:
    return lines_data(frame, role, [(segments_of(geometries), key)])


def regions_data(frame: Frame, view: EvidenceView) -> tuple[LayerData, LayerData]:
    """The named regions and the rulers, and their names. The tumor's compartments are told by color instead."""
    shapes = {one.name: shapely.from_wkt(one.geometry) for one in view.regions.values()}
    keys = {
        Key(Mark.LINE, color, name): [shapes.pop(name)]
        for name, color in COMPARTMENT_COLORS.items()
        if name in view.work.compartments
    }
    named = list(shapes.items())
    named += [
        (f"{one.name}: {view.grid.length_mm(one.points):.2f} mm", shapely.LineString(one.points))
        for one in view.work.rulers.values()
    ]
    keys[Key(Mark.LINE, REGION_COLOR, "regions and rulers")] = [shape for _, shape in named]
    parts = [(segments_of(own), key) for key, own in keys.items()]
    return lines_data(frame, Role.REGIONS, parts), _text_labels(frame, Role.NAMES, named, REGION_COLOR)


def _text_labels(frame: Frame, role: Role, named: Sequence[tuple[str, shapely.Geometry]], color: RGB) -> LayerData:
    """Each above the top of its shape, clear of the outline."""
    tops = np.array([min(shapely.get_coordinates(shape)[:, ::-1].tolist()) for _, shape in named]).reshape(-1, 2)
    names, size = [name for name, _ in named], 10 if len(named) < 25 else 7
    text = {"string": names, "color": rgba(color), "size": size, "anchor": "upper_left"}
    return tops, frame.settings(role) | {"ndim": 2, "size": 0, "text": text}, "points"


def segments_of(geometries: Iterable[shapely.Geometry]) -> Vertices:
    """Of lines, and of the borders of areas, each as a start and a direction."""
    lines = [part.boundary if part.area else part for part in shapely.get_parts(list(geometries))]
    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return np.asarray(np.stack([points[:-1], np.diff(points, axis=0)], axis=1)[line[1:] == line[:-1], :, ::-1])


def lines_data(frame: Frame, role: Role, parts: Sequence[tuple[Vertices, Key]]) -> LayerData:
    """A Vectors layer draws a hundred thousand lines in the time that a Shapes layer takes for a few hundred."""
    parts = [(lines, key) for lines, key in parts if len(lines)]
    look = {"ndim": 2, "vector_style": "line", "opacity": 1.0}
    settings = frame.settings(role, keys=[key for _, key in parts]) | look
    if not parts:
        return np.empty((0, 2, 2)), settings, "vectors"
    colors = np.repeat([rgba(key.color) for _, key in parts], [len(lines) for lines, _ in parts], axis=0)
    return np.concatenate([lines for lines, _ in parts]), settings | {"edge_color": colors}, "vectors"


def drawn_geometry(vertices: Vertices, kind: str) -> shapely.Geometry:
    """One shape of a Shapes layer, x then y."""
    points = np.asarray(vertices, float)[:, :-3:-1]
    if kind == "ellipse":  # given by the corners of its box
        turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)[:, None]
        across, down = (points[1] - points[0]) / 2, (points[3] - points[0]) / 2
        points = points.mean(axis=0) + np.cos(turns) * across + np.sin(turns) * down
    if kind in ("line", "path") or len(points) < 3:
        return shapely.LineString(points)
    return shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
