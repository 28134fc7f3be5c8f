"""Where a count is highest: heat maps and hot spots."""

import numpy as np

from ..analyzers.objects import Objects, circle_on_slide
from ..bank.grid import Mask, Values
from ..bank.planes import pooled, unpooled, window_of
from ..evidence.amounts import Part, Shown, Value, quantity
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..vocabulary import Definition
from .counts import tally

HOT_SPOT_UM = 500  # across
LEAST_TISSUE, LEAST_NUCLEI = 0.4, 50  # in a hot spot's circle
POOLED_RADIUS = 10  # a wider circle works on pooled squares


def in_circles(plane: Values | Mask, square_um: float) -> Values:
    """The sum in a hot spot's circle around each square."""
    radius, sums = HOT_SPOT_UM / 2 / square_um, np.zeros(plane.shape, np.float32)
    step = max(int(radius / POOLED_RADIUS), 1)
    reach = np.arange(-int(radius / step), int(radius / step) + 1)
    disc = (np.hypot(*np.meshgrid(reach, reach)) <= radius / step).astype(np.float32)
    window = window_of(plane != 0, int(radius) + step, step)
    sums[window] = unpooled(_convolved(pooled(plane[window], step) * step**2, disc), step, sums[window].shape)
    return sums


def _convolved(plane: Values, disc: Values) -> Values:
    """As `scipy.signal.fftconvolve`, whose package takes half a second to import."""
    from scipy import fft

    shape, rim = [fft.next_fast_len(size + len(disc), real=True) for size in plane.shape], len(disc) // 2
    sums = fft.irfft2(fft.rfft2(plane, shape) * fft.rfft2(disc, shape), shape)
    return np.asarray(sums[rim : rim + plane.shape[0], rim : rim + plane.shape[1]].clip(0), np.float32)


def heat_map(view: EvidenceView, definition: Definition) -> Values:
    """The measurement in a circle around each square of the map, or NaN where too little lies in it."""
    assert definition.table and definition.over
    scope, square_um = Scope(view), view.grid.card.square_um
    counts = tally(scope, definition.table, definition.over)
    mask = scope.mask(definition.over) & Objects.of(view, definition.table).tissue
    squares = in_circles(mask, square_um)
    circle = np.pi * (HOT_SPOT_UM / 2 / square_um) ** 2
    enough = mask & (squares >= min(LEAST_TISSUE * circle, 0.9 * squares.max()))
    below = squares * view.grid.square_mm2
    if definition.how == "share":
        nuclei = in_circles(counts.plane(None), square_um)
        enough, below = enough & (nuclei >= LEAST_NUCLEI), nuclei / 100
    heat = in_circles(counts.plane(definition.type), square_um) / np.maximum(below, 1e-6)
    return np.where(enough, heat, np.float32(np.nan))


def hot_spot(view: EvidenceView, definition: Definition) -> Part | None:
    heat, grid = heat_map(view, definition), view.grid
    if not (np.nan_to_num(heat) > 0.5).any():
        return None
    row, col = np.unravel_index(np.nanargmax(heat), heat.shape)
    circle = circle_on_slide(grid, (np.array([col, row]) + 0.5) * grid.card.square_um, HOT_SPOT_UM / 2)
    uncounted = view.tissue_map.teachable & ~Objects.of(view, definition.table or "").table.counted_squares
    name = "Likely hot spot" if (uncounted & ~np.isnan(heat)).any() else "Hot spot"
    value = min(float(heat[row, col]), 100 if definition.unit == "%" else np.inf)
    shown = Shown.of("hot spot", f"{name}: {quantity(value, definition.unit)}", circle)
    return Part.of(name, definition.unit, Value(value, None, (shown,)), kind="hot spot")
