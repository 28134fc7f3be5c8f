"""What a figure draws over the tissue, each under its name in the legend."""

from collections.abc import Collection, Iterator
from itertools import cycle
from typing import Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.tissue_map import State
from ..core.boxes import Box
from ..evidence.amounts import quantity
from ..evidence.colors import DISSECTION_COLOR, MEASURED_COLOR, REGION_COLOR, RGB, STATUS_COLORS, cell_color
from ..evidence.view import EvidenceView
from ..measure import Measurement, kept_dissection, measure
from ..measure.measuring import shown_part
from ..vocabulary import definitions
from .areas import UNJUDGED, Area, by_class, joined, map_areas
from .cells import cells_in_view

OVERLAYS = {
    "outlines": "Tumor, suspected tumor, confirmed necrosis and what you excluded",
    "map": "Every class of the tissue map, filled",
    "cells": "The counted cells, where they are large enough to see",
    "regions": "Your named regions, and the one that the bank was built on",
    "rulers": "Your rulers, with their lengths",
    "dissection": "The outline to macrodissect",
    "notes": "Your notes, with their arrows",
    "anchors": "The fields that were examined closely",
    "stars": "The starred fields, as lettered insets",
}
LINE_COLORS: tuple[RGB, ...] = (REGION_COLOR, (0, 160, 190), (200, 170, 0), (120, 60, 220), (0, 170, 70))
SPECK_MM, NUCLEUS_UM, LEAST_NUCLEUS_MM = 1.0, 8, 0.45  # the millimeters are on paper
SPECKS_UM = 20, 100  # the least and the most

Style = Literal["fill", "outline", "suspected", "dashed", "line", "cells"]


class Overlay(NamedTuple):
    name: str
    color: RGB
    style: Style
    shapes: tuple[shapely.Geometry, ...] = ()  # in level-0 pixels
    labels: tuple[str, ...] = ()  # one for each shape, or none
    cells: NDArray[np.floating] | None = None  # x, y, and the diameter in µm
    is_tumor: bool = False  # which the legend names first


def usual_overlays(view: EvidenceView) -> frozenset[str]:
    usual = {"outlines", "regions", "rulers", "dissection", "notes", "stars"}
    return frozenset(usual if view.settings.stain.is_he else {*usual, "cells"})


def overlays_in(view: EvidenceView, names: Collection[str], box: Box, um_per_mm: float) -> list[Overlay]:
    """Those with something to see in a box that is printed at this scale, the lowest first."""
    found = list(_areas(view, names, box, float(np.clip(SPECK_MM * um_per_mm, *SPECKS_UM))))
    if "cells" in names and view.table("cells") and NUCLEUS_UM / um_per_mm >= LEAST_NUCLEUS_MM:
        found += _cells(view, box)
    if "anchors" in names:
        for status, color in STATUS_COLORS.items():
            shapes = (shapely.Polygon(one.outline) for one in view.anchors_shown() if one.lead.status == status)
            found.append(Overlay(f"Examined field, finding {status}", color, "line", tuple(shapes)))
    found += _lines(view, names)
    return [own for one in found if (own := _in_sight(one, shapely.box(*box.edges)))]


def _in_sight(overlay: Overlay, frame: shapely.Geometry) -> Overlay | None:
    """An outline that lies around the whole frame shows nothing in it, and a part of a line belies its length."""
    shapes = np.array(overlay.shapes, object)
    seen = shapely.intersects(frame, shapes)
    if overlay.style in ("line", "dashed"):
        seen &= np.where(shapely.area(shapes) > 0, ~shapely.covers(shapes, frame), shapely.covers(frame, shapes))
    labels = tuple(label for label, is_seen in zip(overlay.labels, seen, strict=False) if is_seen)
    is_shown = seen.any() or overlay.style == "cells"
    return overlay._replace(shapes=tuple(shapes[seen]), labels=labels) if is_shown else None


def _areas(view: EvidenceView, names: Collection[str], box: Box, speck_um: float) -> Iterator[Overlay]:
    def is_filled(area: Area) -> bool:
        """As in the window, whose map holds a pattern once the user has drawn or taught it."""
        return "map" in names and (not area.is_pattern or area.kind in view.tissue_map.taught)

    def is_wanted(area: Area) -> bool:
        is_outlined = area.signal == "tumor" or (area.kind in ("necrosis", State.LEFT_OUT) and area.group == "classes")
        return area.signal in names or is_filled(area) or ("outlines" in names and is_outlined)

    x, y = np.multiply(view.grid.square_px, 4)  # so that no border is drawn along the frame
    around = Box.from_edges(box.x - x, box.y - y, box.right + x, box.bottom + y).intersection(view.slide.box)
    classes = by_class(map_areas(view, is_wanted, around, speck_um))
    taught = shapely.union_all([joined(parts) for parts in classes if parts[0].kind in view.tissue_map.taught])
    for parts in sorted(classes, key=lambda own: own[0].signal == "tumor"):
        area, shape = parts[0], joined(parts)
        style: Style = "fill" if is_filled(area) else "outline"
        if area.group == "unconfirmed" and style == "outline":
            style = "dashed"
        if isinstance(area.kind, State) or (area.signal == "tumor" and area.group != "classes"):
            style = "suspected"
        if style == "fill" and area.kind not in view.tissue_map.taught:  # two fills would mix to a third color
            shape = shape.difference(taught)
        shapes = tuple(one for one in shapely.get_parts(shape) if one.area)
        yield Overlay(_name_of(view, area), area.color(view), style, shapes, is_tumor=area.signal == "tumor")


def _name_of(view: EvidenceView, area: Area) -> str:
    if area.signal == "tumor" and area.group != "classes":
        return "Suspected tumor (not confirmed)"
    if isinstance(area.kind, State):
        return f"Not judged: {UNJUDGED[area.kind]}" if area.kind in UNJUDGED else area.name
    if area.kind != "tumor":
        return area.name if area.group == "classes" else f"{view.label(area.kind)} (not confirmed)"
    mapped, drawn = (area._replace(drawn=drawn).squares(view) for drawn in (False, True))
    carried = view.snapshot.carried.tumor if view.snapshot.carried else np.zeros_like(mapped)
    origins = {"carried from another section": mapped & carried, "mapped by a model": mapped & ~carried}
    how = [words for words, squares in origins.items() if squares.any()]
    if drawn.any():
        how.append("corrected" if how else "drawn")
    return f"{area.name} ({' and '.join(how)})"


def _cells(view: EvidenceView, box: Box) -> Iterator[Overlay]:
    objects, rows = cells_in_view(view)
    table, rows = objects.table, np.intersect1d(rows, objects.table.rows_in(box))
    sampled = " (where counted)" if (view.tissue_map.teachable & ~table.counted_squares).any() else ""
    for index, kind in enumerate(objects.type_names):
        if len(own := rows[objects.types[rows] == index]):
            name = {"lymphocyte": "Lymphocyte", "unknown": "Cell"}.get(kind, f"{kind.capitalize()} cell")
            if kind in ("positive", "negative"):
                name = f"{view.settings.stain_name}: {name.lower()}"
            cells = np.column_stack([table.points[own], 2 * np.sqrt(table.areas[own] / np.pi)])
            yield Overlay(name + sampled, cell_color(kind), "cells", cells=cells)


def _lines(view: EvidenceView, names: Collection[str]) -> Iterator[Overlay]:
    colors = cycle(LINE_COLORS)
    regions = [view.region] if view.region else list(view.regions.values()) if "regions" in names else []
    shapes = tuple(shapely.from_wkt(one.geometry) for one in regions)
    if len(regions) > len(LINE_COLORS):
        yield Overlay("Named region", next(colors), "line", shapes, tuple(one.name for one in regions))
    else:
        for region, shape in zip(regions, shapes, strict=True):
            yield Overlay(region.name, next(colors), "line", (shape,))
    if "regions" in names and view.build.examined:
        yield Overlay("Region examined", MEASURED_COLOR, "dashed", (view.build.examined,))
    if "rulers" in names and (rulers := [one.points for one in view.work.rulers.values()]):
        lengths = tuple(quantity(view.grid.length_mm(points), "mm") for points in rulers)
        yield Overlay("Ruler", MEASURED_COLOR, "line", tuple(map(shapely.LineString, rulers)), lengths)
    for name in (name for name in definitions() if name in names):
        yield _measured(view, measure(view, name), next(one for one in colors if one != REGION_COLOR))
    if "dissection" in names and (found := kept_dissection(view)) and found.evidence:
        name = f"To macrodissect: {found.text}, {found.parts[0].text} tumor cells"
        yield Overlay(name, DISSECTION_COLOR, "line", tuple(one.shape for one in found.evidence))


def _measured(view: EvidenceView, found: Measurement, color: RGB) -> Overlay:
    shown = [(one, shown_part(view, found, one)) for one in found.evidence]
    labels = tuple("" if not part else one.label if one.kind == "hot spot" else part.value_text for one, part in shown)
    style: Style = "dashed" if found.provisional else "line"
    is_hot_spot = any(one.kind == "hot spot" for one in found.evidence)
    name = f"{found.label}, hot spot" if is_hot_spot else f"{found.label}: {found.value_text}"
    return Overlay(name, color, style, tuple(one.shape for one, _ in shown), labels)
