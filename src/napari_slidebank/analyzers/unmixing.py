"""The counterstain and the chromogen of a cytoplasmic or membrane stain, without its ink and dirt.

A red chromogen is turned brown, so `dab` stands for either.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.planes import grown, unpooled
from ..core.boxes import Pixels
from ..models.nuclei import CELL_MPP
from ..slide import stains
from .immunostain import CROSSTALK

GLANCE_PX = 1024  # of the thumbnail that gives a slide's white
UNSTAINED = 0.15  # a density of the chromogen
HOLE_UM = 11  # the widest nucleus that shows as a hole in the stain
GRAY, FAINT = 0.06, 0.2  # the most DAB that gray is allowed; the density up to which that holds
BLACK_UNDER, BLACK_DAB = 0.16, 1.2  # the light that passes; the density that it stands for
BLACK_RIM_UM = 3
DARK, INK_STEP = 0.3, 3  # a mean density; the pixels between the samples in which ink is looked for
NEAR_UM, AROUND_UM = 10, 80
LEAST_DIRT = 0.02  # of what is dark around
GRAY_NEAR, GRAY_AROUND = 0.2, 0.33  # the second is between real stained cells, up to 0.26, and ink, about 0.5


class Unmixed(NamedTuple):
    hematoxylin: Values
    dab: Values
    brown: Values  # that DAB where it is dense or looks brown; unstained tissue is gray, which reads as faint DAB


def unmixed(pixels: Pixels, white: Values) -> Unmixed:
    """Each of the two stains reads partly as the other, by the laboratory, which is taken off."""
    light = stains.red_as_brown(stains.transmittance(pixels, white))
    hematoxylin, dab = np.maximum(stains.without_pigment(light, CELL_MPP), 0)
    blue, brown = hematoxylin[::3, ::3], dab[::3, ::3]
    in_blue, in_brown = (blue > 0.15) & (brown < CROSSTALK * blue), (brown > 0.15) & (blue < brown)
    even = np.quantile(brown[blue + brown > 0.05], 0.3) if in_blue.any() else 0
    as_brown = max(float(np.median((brown[in_blue] - even) / blue[in_blue])), 0) if in_blue.any() else 0
    as_blue = min(float(np.quantile(blue[in_brown] / brown[in_brown], 0.3)), CROSSTALK) if in_brown.any() else 0
    hematoxylin = np.maximum(hematoxylin - as_blue * dab, 0)
    dab, dirt = np.maximum(dab - as_brown * hematoxylin, 0), stains.is_dirt(light, CELL_MPP)
    dirt |= _is_inked(light, dirt)
    is_dark = dirt & grown(dirt & (dab > UNSTAINED), _px(HOLE_UM))  # a pale counterstain is gray too
    hematoxylin[is_dark] = np.maximum(hematoxylin - dab, 0)[is_dark]  # gray reads as about as much of each
    dab[dirt] = 0
    warmth = np.log(light[..., 0] / light[..., 2]) / stains.LN_10
    is_black = _is_black_dab(light, warmth * ~dirt)
    hematoxylin[is_black], dab[is_black] = 0, np.maximum(dab[is_black], BLACK_DAB)
    return Unmixed(hematoxylin, dab, np.minimum(dab, GRAY + 3 * np.maximum(warmth, dab - FAINT).clip(0)))


def _is_inked(light: Values, dirt: Mask) -> Mask:
    """An inked margin holds brown too, on clots and cauterized collagen. It is known by its gray grains."""
    red, green, blue = density = stains.optical_density(light[::INK_STEP, ::INK_STEP])
    mean = density.mean(axis=0)
    is_dark = mean > DARK
    can_show_color = is_dark & (mean < stains.TOO_DARK)
    is_gray = green - np.minimum(red, blue) < stains.LEAST_COLOR * mean

    def share(mask: Mask, among: Mask, um: float) -> Values:
        part, whole = (blurred(one.astype(np.float32), um / INK_STEP) for one in (mask & among, among))
        return part / (whole + np.float32(0.01))

    is_inked = share(dirt[::INK_STEP, ::INK_STEP], is_dark, AROUND_UM) > LEAST_DIRT
    if is_inked.any():
        is_inked &= share(is_gray, can_show_color, AROUND_UM) > GRAY_AROUND
        is_inked &= share(is_gray, can_show_color, NEAR_UM) > GRAY_NEAR  # so that tumor at the ink stays positive
    return unpooled(is_inked, INK_STEP, dirt.shape)


def _is_black_dab(light: Values, warmth: Values) -> Mask:
    """The densest DAB is as black as carbon, but has a brown rim."""
    labels, count = ndimage.label(np.maximum(light[..., 0], light[..., 2]) < BLACK_UNDER)
    if not count:
        return np.asarray(labels > 0)
    rims = morphed(labels.astype(np.float32), cv2.MORPH_DILATE, BLACK_RIM_UM).astype(np.intp) * (labels == 0)
    brown = np.bincount(rims.ravel(), warmth.ravel(), count + 1)
    return np.asarray((brown > 0.03 * np.bincount(rims.ravel(), minlength=count + 1))[labels] & (labels > 0))


def _px(um: float) -> int:
    return round(um / CELL_MPP) | 1


def blurred(plane: Values, sigma_um: float) -> Values:
    """This and `morphed` are OpenCV's, which takes a fraction of scipy's time."""
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma_um / CELL_MPP, borderType=cv2.BORDER_REFLECT))


def morphed(plane: Values, operation: int, side_um: float) -> Values:
    return np.asarray(cv2.morphologyEx(plane, operation, np.ones((_px(side_um),) * 2, np.uint8)))
