"""The map as polygons, for the screen, exports and pictures. The model's are smooth, and strokes keep their shape."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Grid, Mask
from ..bank.planes import Window
from ..bank.tissue_map import State
from ..bank.work import SHOWING
from ..core.boxes import Box
from .painting import Layer, repaired
from .view import EvidenceView

Labels = NDArray[np.int16]
RIM_SQUARES = 2  # a smooth border lies well within this of its squares
PRECISION_PX = 0.01


class Outline(NamedTuple):
    kind: str | State  # a signal, or why the tissue was not judged
    shape: shapely.Polygon  # in level-0 pixels
    drawn: bool = False
    is_core: bool = False  # where a class that lies within other tissue is the main one; its wider outline holds this


class Tracer:
    """Outlines of all the tissue in view, or that in a box."""

    def __init__(self, view: EvidenceView, box: Box | None = None) -> None:
        self._view, box = view, box or view.grid.bounds
        self.window, self._within = view.grid.squares(box), shapely.box(*box.edges)
        self.corner = self.window[0].start, self.window[1].start
        if view.region:
            self._within = self._within.intersection(repaired(view.shape))
        everywhere = np.ones_like(view.whole.tissue_map.judged[self.window])
        self.inside = everywhere if view.inside is None else view.inside[self.window]

    def trace(self, labels: Labels, layer: Layer) -> tuple[list[shapely.Polygon], list[int]]:
        """The polygons of the window's labels, outside the strokes that paint, and the label of each."""
        return _around_strokes(self._view.grid, labels, self.window, self.inside, self._within, layer)

    @cached_property
    def drawn(self) -> list[Outline]:
        return [
            Outline(stroke.signal or State.LEFT_OUT, part, drawn=True)
            for stroke, shape in self._view.strokes.paint.shapes
            if stroke.tool in (*SHOWING, "exclude")
            for part in shapely.get_parts(shape.intersection(self._within))
            if part.area
        ]


def map_outlines(view: EvidenceView, box: Box | None = None) -> list[Outline]:
    """Of all the tissue in view, or that in a box. Only the signals that lie within other tissue overlap the rest."""
    tissue_map, paint, tracer = view.whole.tissue_map, view.strokes.paint, Tracer(view, box)
    window = tracer.window

    def trace(labels: Labels, kinds: Sequence[str | State], layer: Layer) -> list[Outline]:
        return [Outline(kinds[label], shape) for shape, label in zip(*tracer.trace(labels, layer), strict=True)]

    winners, state = tissue_map.winners[window], tissue_map.state[window]
    labels = np.where(winners < 0, state, winners + len(State))
    apart = trace(labels, [*State, *tissue_map.classes], paint.layer())
    outlines = [one._replace(is_core=one.kind in tissue_map.overlapping) for one in apart]
    for signal in tissue_map.overlapping:
        outlines += trace(tissue_map.mask(signal)[window].astype(np.int16), [State.GLASS, signal], paint.layer(signal))
    return outlines + tracer.drawn


def pattern_outlines(view: EvidenceView, pattern: str, box: Box) -> list[Outline]:
    """Of the fields in a box that likely show it."""
    rows, cols = view.grid.squares(box)
    shapes = view.grid.outline(view.patterns.mask(pattern)[rows, cols], (rows.start, cols.start))
    return [Outline(pattern, shape) for shape in shapes]


def _around_strokes(
    grid: Grid, labels: Labels, window: Window, inside: Mask, within: shapely.Geometry, layer: Layer
) -> tuple[list[shapely.Polygon], list[int]]:
    """The labels on each side of a stroke's edge are carried across it, and their polygons are then cut along it."""
    corner, on_top = (window[0].start, window[1].start), layer.on_top[window]
    free = within.difference(shapely.union_all([shape for _, shape in layer.shapes]))
    shapes, found = grid.outlines(_spread(labels, inside & (on_top == 0)), corner, free)
    # Where a stroke only denies a class, the map still says what the tissue is instead.
    denied = shapely.union_all([shape for stroke, shape in layer.shapes if stroke.tool == "deny"]).intersection(within)
    if not denied.area:
        return shapes.tolist(), found.tolist()
    known = inside & (layer.denies[on_top] | (labels == State.GLASS))
    instead, found_instead = grid.outlines(_spread(labels, known), corner, denied)
    shapely.prepare(denied)
    adjoins = shapely.dwithin(denied, shapes, PRECISION_PX) & np.isin(found, found_instead)
    joined, found_joined = shapes[~adjoins].tolist(), found[~adjoins].tolist()
    for label in np.unique(found_instead).tolist():
        parts = [*shapes[adjoins & (found == label)], *instead[found_instead == label]]
        parts = [part for part in shapely.get_parts(shapely.union_all(parts, grid_size=PRECISION_PX)) if part.area]
        joined, found_joined = joined + parts, found_joined + [label] * len(parts)
    return joined, found_joined


def _spread(labels: Labels, known: Mask) -> Labels:
    """The known squares' labels, with a rim of them around those squares, and 0 beyond."""
    if known.all():
        return labels
    spread = np.where(known, labels, -1)
    for _ in range(RIM_SQUARES):
        spread = np.where(spread < 0, ndimage.maximum_filter(spread, 3), spread)
    return np.asarray(spread.clip(0))
