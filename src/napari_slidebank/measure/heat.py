"""Where a count is highest: heat maps, hot spots, and the area to macrodissect."""

import numpy as np
import scipy
import shapely
from scipy import ndimage
from shapely import affinity

from ..analyzers.objects import Objects
from ..bank.grid import Mask, Values
from ..bank.planes import pooled, unpooled, window_of
from ..evidence.amounts import Part, Shown, Unmeasurable, Value, quantity
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..tissue.beds import closed
from ..vocabulary import Definition
from .counts import tally

HOT_SPOT_UM = 500  # across
LEAST_TISSUE, LEAST_NUCLEI = 0.4, 50  # in a hot spot's circle
NARROWEST_UM = 300  # that a blade can follow
POOLED_RADIUS = 10  # a wider circle works on pooled squares


def _in_circles(plane: Values | Mask, radius: float) -> Values:
    """The sum in a circle around each square."""
    step, sums = max(int(radius / POOLED_RADIUS), 1), np.zeros(plane.shape, np.float32)
    window = window_of(plane != 0, int(radius) + step, step)
    sums[window] = unpooled(_convolved(pooled(plane[window], step) * step**2, radius / step), step, sums[window].shape)
    return sums


def _convolved(plane: Values, radius: float) -> Values:
    reach = np.arange(-int(radius), int(radius) + 1)
    disc = (np.hypot(*np.meshgrid(reach, reach)) <= radius).astype(np.float32)
    shape, rim = [scipy.fft.next_fast_len(size + len(disc), real=True) for size in plane.shape], int(radius)
    sums = scipy.fft.irfft2(scipy.fft.rfft2(plane, shape) * scipy.fft.rfft2(disc, shape), shape)
    return np.asarray(sums[rim : rim + plane.shape[0], rim : rim + plane.shape[1]].clip(0), np.float32)


def heat_map(view: EvidenceView, definition: Definition) -> Values:
    """The measurement in a circle around each square of the map, or NaN where too little lies in it."""
    assert definition.table and definition.over
    scope, radius = Scope(view), HOT_SPOT_UM / 2 / view.grid.card.square_um
    counts = tally(scope, definition.table, definition.over)
    mask = scope.mask(definition.over) & Objects.of(view, definition.table).tissue
    squares = _in_circles(mask, radius)
    enough = mask & (squares >= min(LEAST_TISSUE * np.pi * radius**2, 0.9 * squares.max()))
    below = squares * view.grid.square_mm2
    if definition.how == "share":
        nuclei = _in_circles(counts.plane(None), radius)
        enough, below = enough & (nuclei >= LEAST_NUCLEI), nuclei / 100
    heat = _in_circles(counts.plane(definition.type), radius) / np.maximum(below, 1e-6)
    return np.where(enough, heat, np.float32(np.nan))


def hot_spot(view: EvidenceView, definition: Definition) -> Part | None:
    heat, grid = heat_map(view, definition), view.grid
    if not (np.nan_to_num(heat) > 0.5).any():
        return None
    row, col = np.unravel_index(np.nanargmax(heat), heat.shape)
    center = shapely.Point((np.array([col, row]) + 0.5) * grid.square_px)
    circle = affinity.scale(center.buffer(HOT_SPOT_UM / 2), 1 / grid.mpp[0], 1 / grid.mpp[1])
    uncounted = view.tissue_map.teachable & ~Objects.of(view, definition.table or "").table.counted_squares
    name = "Likely hot spot" if (uncounted & ~np.isnan(heat)).any() else "Hot spot"
    value = min(float(heat[row, col]), 100 if definition.unit == "%" else np.inf)
    shown = Shown.of("hot spot", f"{name}: {quantity(value, definition.unit)}", circle)
    return Part.of(name, definition.unit, Value(value, None, (shown,)), kind="hot spot")


def dissection(view: EvidenceView, least: float) -> Value:
    """The largest area that is wide enough to cut, with `least` percent tumor cells in the circle at each point."""
    scope = Scope(view)
    counts, square_um = tally(scope, "cells", "tissue"), view.grid.card.square_um
    tumor, nuclei, tissue = counts.plane("tumor"), counts.plane(None), scope.mask("tissue")
    local = (
        100
        * _in_circles(tumor, HOT_SPOT_UM / 2 / square_um)
        / np.maximum(_in_circles(nuclei, HOT_SPOT_UM / 2 / square_um), 1)
    )
    radius = NARROWEST_UM / 2 / square_um
    solid = closed(tissue, radius / 2) & scope.inside
    for threshold in np.arange(least, 100, 3):  # the rim of an area can hold less than its circles do
        labels, count = ndimage.label(~closed(~((local >= threshold) & solid), radius))
        if not count:
            break
        area = labels == np.bincount(labels[tissue], minlength=2)[1:].argmax() + 1
        found, every = float(tumor[area].sum()), float(nuclei[area].sum())
        if every and 100 * found / every >= least:
            parts = (
                Part.of("Tumor cell share", "%", Value(100 * found / every), kind="ratio"),
                Part.of("Tumor cells", "", Value(round(found)), kind="count"),
                Part.of("All cells", "", Value(round(every)), kind="count"),
            )
            return Value(
                int((area & tissue).sum()) * view.grid.square_mm2,
                None,
                scope.outline(area, "Macrodissect"),
                parts,
                counts.note
                if counts.counted_share == 1
                else "Estimated from the map and a sample; count all cells to be sure.",
            )
    raise Unmeasurable(f"No area {NARROWEST_UM / 1000:g} mm wide has {least:g}% tumor cells.")
