"""The cells of a cytoplasmic stain, each with the stain around its nucleus. They are counted by the rules of nuclei.

Lengths are in µm.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar

import cv2
import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Values
from ..core.boxes import Pixels
from ..core.head_file import SHIPPED_CELLS
from ..models.nuclei import CELL_MPP, USUAL_AREA_UM2, find_nuclei, load_cell_net
from ..models.runtime import Run
from ..slide import Slide
from ..slide.stains import (
    GLASS,
    as_he,
    counterstain_depth,
    slide_counterstain,
    white_of,
)
from . import stained_area
from .analyzer import checksum
from .immunostain import DIRECTIONS, PEAK_FROM, ImmunostainCounter
from .indices import STRONG
from .positivity import DENSEST_DAB
from .unmixing import GLANCE_PX, GRAY, HOLE_UM, UNSTAINED, Unmixed, blurred, morphed, unmixed

PALE = 0.15  # the density of a counterstain that may not show in a hole
HIDING, HIDING_MEMBRANE = (0.1, 2), (0.3, 3)  # the least density that hides a nucleus, and how far inside its edge
OWN_UM, WIDEST_UM = 6, 16  # a cell's own cytoplasm, usually and at most
CLEAR = 0.15  # the stain over a nucleus, as a share of that beside it
APART_UM, SHEET_UM = 6, 11  # between hidden nuclei that show as darker spots, and that do not
STEPS_UM = np.arange(-1, 8.1, 0.5)  # along a ray, from the nucleus's edge
CYTOPLASM_UM, MEMBRANE_UM = 2.5, 5  # how far out the first is read; the widest line that is the second
RIDGE = 0.3  # of its density, by which a membrane stands out from the cytoplasm
CYTOPLASM_SHARE, MEMBRANE_SHARE, WHOLE_SHARE = 0.5, 0.3, 0.8  # of the way around a cell


class CytoplasmCounter(ImmunostainCounter):
    brings = (stained_area.ANALYZER,)
    on_membrane: ClassVar[bool] = False

    @property
    def version(self) -> str:
        return f"3, weights {checksum(SHIPPED_CELLS)}"

    def load(self) -> Callable[[Pixels], Values]:
        net = load_cell_net(SHIPPED_CELLS)
        return lambda pixels: _stained_cells(net, unmixed(pixels, np.full(3, GLASS)), 0, self.on_membrane)

    def load_for(self, slide: Slide) -> Callable[[Pixels], Sequence[Values]]:
        net, thumbnail = load_cell_net(SHIPPED_CELLS), slide.thumbnail(GLANCE_PX)
        white, depth = white_of(thumbnail), slide_counterstain(thumbnail)

        def find(pixels: Pixels) -> Sequence[Values]:
            stains = unmixed(pixels, white)
            return _stained_cells(net, stains, depth, self.on_membrane), stained_area.stained_squares(stains)

        return find


def _stained_cells(net: Run, stains: Unmixed, least_depth: float, on_membrane: bool) -> Values:
    """A row for each cell: its nucleus, and then its scores in the order of `positivity.Score`.

    `least_depth` is of the slide's counterstain. Without it, a field with no nuclei takes its fibers for them.
    """
    hematoxylin, dab, brown = stains
    smooth = blurred(brown, 0.5)
    is_unstained = dab < max(UNSTAINED, 1.3 * float(np.quantile(dab, 0.3)))  # or as nearly so as any of it is
    depth = max(counterstain_depth(hematoxylin * is_unstained, np.zeros_like(dab)), least_depth)
    seen = find_nuclei(net, _only_nuclei(hematoxylin, smooth, depth), PEAK_FROM)[:, :3]
    hiding, inside_um = HIDING_MEMBRANE if on_membrane else HIDING
    hidden = _hidden_nuclei(smooth, seen, max(1.5 * depth, hiding), inside_um)
    nuclei = np.vstack([seen, hidden])
    is_hidden = np.arange(len(nuclei)) >= len(seen)
    rays = _around_cells(_membranes(brown) if on_membrane else smooth, nuclei, on_membrane)
    level = np.quantile(rays, 1 - (MEMBRANE_SHARE if on_membrane else CYTOPLASM_SHARE), axis=1, method="nearest")
    x, y = nuclei[:, :2].astype(int).T
    background = np.minimum(dab[y, x], np.median(_beside(smooth, nuclei), axis=1))
    over = smooth[y, x] * is_hidden
    if on_membrane:  # a lymphocyte's rim can fill it, but a sheet of moderate stain is in the cytoplasm
        over *= (over >= STRONG) | (over > 2 * morphed(smooth, cv2.MORPH_OPEN, HOLE_UM)[y, x])
    level = np.maximum(level, over)
    completeness = (rays > np.maximum(level[:, None] / 2, GRAY)).mean(axis=1, dtype=np.float32)
    level, background, spill = level / DENSEST_DAB, background / DENSEST_DAB, np.zeros_like(level)
    scores = np.column_stack([level, level, spill, background, completeness, is_hidden])
    return np.column_stack([nuclei, scores.clip(0, 1)])


def _only_nuclei(hematoxylin: Values, dab: Values, depth: float) -> Pixels:
    """As H&E. Dense stain reads partly as hematoxylin, so in it a nucleus is known by the hole that it leaves."""
    around = morphed(dab, cv2.MORPH_CLOSE, HOLE_UM)
    holes = np.clip(2.5 * (0.8 - dab / np.maximum(around, 1e-3)), 0, 1) * np.clip(around / UNSTAINED - 1, 0, 1)
    gaps = ndimage.label(dab < 0.6 * around + 0.02)[0]
    is_enclosed = (np.bincount(gaps.ravel()) * CELL_MPP**2 < HOLE_UM**2)[gaps]  # unlike the space between two cells
    in_holes = holes * np.clip(3 * hematoxylin - depth, 1.2 * depth * (is_enclosed & (depth < PALE)), 1.2 * depth)
    blue = np.maximum(hematoxylin - 0.4 * np.maximum(dab - UNSTAINED, 0), 0)
    return as_he(np.maximum(blue, in_holes), np.zeros_like(dab), depth)


def _hidden_nuclei(dab: Values, seen: Values, hiding: float, inside_um: float) -> Values:
    """Solid stain that belongs to no nucleus hides some: at its darkest spots, and then at a tumor's usual spacing."""
    solid = dab > np.maximum(hiding, 0.4 * morphed(dab, cv2.MORPH_DILATE, HOLE_UM))
    inside = cv2.distanceTransform(np.pad(solid, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    inside = inside[1:-1, 1:-1] * CELL_MPP
    y, x = 2 * np.argwhere(inside[::2, ::2] >= inside_um).T
    if not len(x):
        return np.zeros((0, 3), np.float32)
    darkness = blurred(np.minimum(dab, 1.2) + 0.03 * np.minimum(inside, 8), 1.5)
    is_peak = darkness[y, x] >= ndimage.maximum_filter(darkness[::2, ::2], 3)[y // 2, x // 2]
    places, radii = np.column_stack([x, y]) * CELL_MPP, np.sqrt(seen[:, 2] / np.pi)
    tree, is_free = scipy.spatial.KDTree(places), np.ones(len(x), bool)
    is_far = is_free.copy()
    patches = ndimage.label(solid)[0]
    owned = np.median(_beside(patches, seen), axis=1)  # the patch around each nucleus, or 0
    # Stain that leaves one nucleus clear would leave the next clear too, so it is all that cell's.
    is_clear = dab[tuple(seen[:, 1::-1].astype(int).T)] < CLEAR * np.median(_beside(dab, seen), axis=1)
    reaches = radii + np.where(is_clear, WIDEST_UM, OWN_UM)
    for place, radius, reach, own in zip(seen[:, :2] * CELL_MPP, radii, reaches, owned, strict=True):
        is_free[tree.query_ball_point(place, radius + 1.5)] = False
        if own:
            near = tree.query_ball_point(place, reach)
            is_free[near] &= patches[y[near], x[near]] != own
    found = []
    for index in np.lexsort([-darkness[y, x], ~is_peak]):
        if is_free[index] and (is_peak[index] or (is_far[index] and inside[y[index], x[index]] > inside_um + 1)):
            found.append((x[index], y[index], USUAL_AREA_UM2))
            is_free[tree.query_ball_point(places[index], APART_UM)] = False
            is_far[tree.query_ball_point(places[index], SHEET_UM)] = False
    return np.array(found, np.float32).reshape(-1, 3)


def _membranes(dab: Values) -> Values:
    """The stain on thin lines. Stain that fills the cytoplasm evenly is left out."""
    ridges = morphed(blurred(dab, CELL_MPP / 2), cv2.MORPH_TOPHAT, MEMBRANE_UM)
    return np.asarray(np.where(ridges > RIDGE * dab, dab, 0))


def _along(plane: NDArray[np.generic], nuclei: Values, steps: NDArray[np.float64]) -> Values:
    """Nuclei x directions x steps from the nucleus's edge."""
    rays = (np.sqrt(nuclei[:, 2:3] / np.pi) + steps)[:, None] / CELL_MPP * DIRECTIONS[:, None]
    places = [nuclei[:, 1, None, None] + rays.imag - 0.5, nuclei[:, 0, None, None] + rays.real - 0.5]
    return np.asarray(ndimage.map_coordinates(plane, places, np.float32, order=0, mode="mirror"))


def _beside(plane: NDArray[np.generic], nuclei: Values) -> Values:
    return _along(plane, nuclei, np.array([1.5]))[..., 0]


def _around_cells(dab: Values, nuclei: Values, on_membrane: bool) -> Values:
    """For each cell and direction, the densest stain between its nucleus and the border with the next cell."""
    steps = STEPS_UM if on_membrane else STEPS_UM[STEPS_UM <= CYTOPLASM_UM]
    along = _along(dab, nuclei, steps)
    if len(nuclei) < 2:
        return np.asarray(along.max(axis=2))
    places, radii = nuclei[:, :2] * CELL_MPP, np.sqrt(nuclei[:, 2:3] / np.pi)
    near = scipy.spatial.KDTree(places).query(places, min(9, len(places)))[1][:, 1:]
    towards = (places[near] - places[:, None]) @ [1, 1j]
    borders = np.abs(towards[..., None]) ** 2 / np.maximum(2 * (towards[..., None] * DIRECTIONS.conj()).real, 1e-6)
    neighbor, border = np.take_along_axis(near, borders.argmin(axis=1), axis=1), borders.min(axis=1)
    reach = (1.15 * border + 0.5 if on_membrane else border) - radii
    along = np.where(np.maximum(reach, 0)[..., None] >= steps, along, 0)
    rays = along.max(axis=2)
    # Stain on the border with a cell that is stained all around is that cell's.
    whole = np.quantile(rays, 1 - WHOLE_SHARE, axis=1, method="nearest")
    is_shared = radii + steps[along.argmax(axis=2)] > 0.6 * border
    is_borrowed = is_shared & (whole[neighbor] > np.maximum(2 * whole[:, None], 0.4 * rays))
    return np.asarray(np.where(is_borrowed, np.minimum(rays, whole[:, None]), rays))


ANALYZER = CytoplasmCounter()
