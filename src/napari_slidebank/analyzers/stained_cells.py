"""From the pixels of a cytoplasmic or membrane stain to cells, each with the stain around its nucleus.

Lengths are in µm. A red chromogen has been turned brown, so `dab` stands for either.
"""

from typing import NamedTuple

import cv2
import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.planes import grown
from ..core.boxes import Pixels
from ..models.nuclei import CELL_MPP, USUAL_AREA_UM2, find_nuclei
from ..models.runtime import Run
from ..slide.stains import LN_10, as_he, counterstain_depth, is_dirt, red_as_brown, transmittance, without_pigment
from .immunostain import CROSSTALK, DIRECTIONS, PEAK_FROM
from .indices import STRONG

UNSTAINED, PALE = 0.15, 0.15  # a density of the chromogen; one of a counterstain that may not show in a hole
HOLE_UM = 11  # the widest nucleus that shows as a hole in the stain
GRAY, FAINT = 0.06, 0.2  # the most DAB that gray is allowed; the density up to which that holds
BLACK_UNDER, BLACK_DAB = 0.16, 1.2  # the light that passes; the density that it stands for
BLACK_RIM_UM = 3
HIDING, HIDING_MEMBRANE = (0.1, 2), (0.3, 3)  # the least density that hides a nucleus, and how far inside its edge
OWN_UM, WIDEST_UM = 6, 16  # a cell's own cytoplasm, usually and at most
CLEAR = 0.15  # the stain over a nucleus, as a share of that beside it
APART_UM, SHEET_UM = 6, 11  # between hidden nuclei that show as darker spots, and that do not
STEPS_UM = np.arange(-1, 8.1, 0.5)  # along a ray, from the nucleus's edge
CYTOPLASM_UM, MEMBRANE_UM = 2.5, 5  # how far out the first is read; the widest line that is the second
RIDGE = 0.3  # of its density, by which a membrane stands out from the cytoplasm
CYTOPLASM_SHARE, MEMBRANE_SHARE, WHOLE_SHARE = 0.5, 0.3, 0.8  # of the way around a cell


class Stained(NamedTuple):
    """A row for each cell."""

    nuclei: Values  # x and y in pixels, and the area
    dab: Values
    background: Values  # the stain that is both on its nucleus and beside it
    completeness: Values  # the share of the way around it that has half of that density or more
    is_hidden: Mask  # it was placed by its stain alone


class Unmixed(NamedTuple):
    hematoxylin: Values
    dab: Values
    brown: Values  # that DAB where it is dense or looks brown; unstained tissue is gray, which reads as faint DAB


def unmixed(pixels: Pixels, white: Values) -> Unmixed:
    """Each of the two stains reads partly as the other, by the laboratory, which is taken off."""
    light = red_as_brown(transmittance(pixels, white))
    hematoxylin, dab = np.maximum(without_pigment(light, CELL_MPP), 0)
    blue, brown = hematoxylin[::3, ::3], dab[::3, ::3]
    in_blue, in_brown = (blue > 0.15) & (brown < CROSSTALK * blue), (brown > 0.15) & (blue < brown)
    even = np.quantile(brown[blue + brown > 0.05], 0.3) if in_blue.any() else 0
    as_brown = max(float(np.median((brown[in_blue] - even) / blue[in_blue])), 0) if in_blue.any() else 0
    as_blue = min(float(np.quantile(blue[in_brown] / brown[in_brown], 0.3)), CROSSTALK) if in_brown.any() else 0
    hematoxylin = np.maximum(hematoxylin - as_blue * dab, 0)
    dab, dirt = np.maximum(dab - as_brown * hematoxylin, 0), is_dirt(light, CELL_MPP)
    is_dark = dirt & grown(dirt & (dab > UNSTAINED), _px(HOLE_UM))  # a pale counterstain is gray too
    hematoxylin[is_dark] = np.maximum(hematoxylin - dab, 0)[is_dark]  # gray reads as about as much of each
    dab[dirt] = 0
    warmth = np.log(light[..., 0] / light[..., 2]) / LN_10
    is_black = _is_black_dab(light, warmth * ~dirt)
    hematoxylin[is_black], dab[is_black] = 0, np.maximum(dab[is_black], BLACK_DAB)
    return Unmixed(hematoxylin, dab, np.minimum(dab, GRAY + 3 * np.maximum(warmth, dab - FAINT).clip(0)))


def _is_black_dab(light: Values, warmth: Values) -> Mask:
    """The densest DAB is as black as carbon, but has a brown rim."""
    labels, count = ndimage.label(np.maximum(light[..., 0], light[..., 2]) < BLACK_UNDER)
    if not count:
        return np.asarray(labels > 0)
    rims = _morphed(labels.astype(np.float32), cv2.MORPH_DILATE, BLACK_RIM_UM).astype(np.intp) * (labels == 0)
    brown = np.bincount(rims.ravel(), warmth.ravel(), count + 1)
    return np.asarray((brown > 0.03 * np.bincount(rims.ravel(), minlength=count + 1))[labels] & (labels > 0))


def stained_cells(net: Run, stains: Unmixed, least_depth: float, *, on_membrane: bool) -> Stained:
    """`least_depth` is of the slide's counterstain. Without it, a field with no nuclei takes its fibers for them."""
    hematoxylin, dab, brown = stains
    smooth = _blurred(brown, 0.5)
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
        over *= (over >= STRONG) | (over > 2 * _morphed(smooth, cv2.MORPH_OPEN, HOLE_UM)[y, x])
    level = np.maximum(level, over)
    completeness = (rays > np.maximum(level[:, None] / 2, GRAY)).mean(axis=1, dtype=np.float32)
    return Stained(nuclei, level, background, completeness, is_hidden)


def _px(um: float) -> int:
    return round(um / CELL_MPP) | 1


def _blurred(plane: Values, sigma_um: float) -> Values:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma_um / CELL_MPP, borderType=cv2.BORDER_REFLECT))


def _morphed(plane: Values, operation: int, side_um: float) -> Values:
    return np.asarray(cv2.morphologyEx(plane, operation, np.ones((_px(side_um),) * 2, np.uint8)))


def _only_nuclei(hematoxylin: Values, dab: Values, depth: float) -> Pixels:
    """As H&E. Dense stain reads partly as hematoxylin, so in it a nucleus is known by the hole that it leaves."""
    around = _morphed(dab, cv2.MORPH_CLOSE, HOLE_UM)
    holes = np.clip(2.5 * (0.8 - dab / np.maximum(around, 1e-3)), 0, 1) * np.clip(around / UNSTAINED - 1, 0, 1)
    gaps = ndimage.label(dab < 0.6 * around + 0.02)[0]
    is_enclosed = (np.bincount(gaps.ravel()) * CELL_MPP**2 < HOLE_UM**2)[gaps]  # unlike the space between two cells
    in_holes = holes * np.clip(3 * hematoxylin - depth, 1.2 * depth * (is_enclosed & (depth < PALE)), 1.2 * depth)
    blue = np.maximum(hematoxylin - 0.4 * np.maximum(dab - UNSTAINED, 0), 0)
    return as_he(np.maximum(blue, in_holes), np.zeros_like(dab), depth)


def _hidden_nuclei(dab: Values, seen: Values, hiding: float, inside_um: float) -> Values:
    """Solid stain that belongs to no nucleus hides some: at its darkest spots, and then at a tumor's usual spacing."""
    solid = dab > np.maximum(hiding, 0.4 * _morphed(dab, cv2.MORPH_DILATE, HOLE_UM))
    inside = cv2.distanceTransform(np.pad(solid, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    inside = inside[1:-1, 1:-1] * CELL_MPP
    y, x = 2 * np.argwhere(inside[::2, ::2] >= inside_um).T
    if not len(x):
        return np.zeros((0, 3), np.float32)
    darkness = _blurred(np.minimum(dab, 1.2) + 0.03 * np.minimum(inside, 8), 1.5)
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
    ridges = _morphed(_blurred(dab, CELL_MPP / 2), cv2.MORPH_TOPHAT, MEMBRANE_UM)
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
