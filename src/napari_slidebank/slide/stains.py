"""Hematoxylin and DAB, parted by color deconvolution (Ruifrok and Johnston 2001)."""

import numpy as np
import skimage  # which loads its parts at first use; an H&E needs none
from numpy.typing import NDArray
from scipy import ndimage

from ..core.boxes import Pixels
from .quality import inked

Densities = NDArray[np.float32]

_PUBLISHED = np.array([[0.650, 0.704, 0.286], [0.268, 0.570, 0.776]])
HEMATOXYLIN, DAB = _PUBLISHED.astype(np.float32)
RESIDUAL = np.cross(*_PUBLISHED)  # at right angles to both, toward green
EOSIN, BLACK = np.array([[0.15, 0.93, 0.33], [1, 1, 1]], np.float32)
RED = np.array([0.21, 0.85, 0.48], np.float32)  # Fast Red; AEC lies between it and DAB
LN_10 = np.float32(np.log(10))
PURPLE = 0.4  # the most red that a counterstain reads as, for its hematoxylin
GLASS, MOST_TINTED = 245, 0.8  # the second is its darkest channel over its brightest
DEEPEST, CYTOPLASM = 0.9, 0.16
FAINTEST, USUAL = 0.03, 0.4  # the densities of a counterstain's nuclei
PIGMENT_FROM, PIGMENT_SPREAD = 0.5, 0.15  # its density in each channel; how far the channels differ, as a share of that
PIGMENT_UM = 3  # how far a grain's blur reaches
SURROUNDINGS_UM, SAMPLED_UM = 40, 2
LEAST_COLOR, COLOR_UM = 0.15, 5  # between real ink and red cells, about 0.08, and real DAB, from 0.2; how far around
CELLS_UM, FEW_CELLS = 20, 0.04  # how far around stained cells are looked for, and the share of it that they cover
TOO_DARK = 0.6  # a density at which DAB begins to lose its color


def transmittance(pixels: Pixels, white: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
    """The share of light that passes, against the picture's own white, so that a dim or tinted scan reads the same."""
    if white is None:
        white = np.quantile(pixels[::4, ::4], 0.97, axis=(0, 1)).astype(np.float32)
    return np.asarray(np.minimum((pixels + np.float32(1)) / (white + 1), 1))


def white_of(thumbnail: Pixels) -> NDArray[np.float32]:
    """A slide's white, for fields that are stained all over and have none of their own."""
    pixels = thumbnail[::2, ::2].reshape(-1, 3)
    scanned = pixels[pixels.min(axis=1) < 255]
    white = np.quantile(scanned if len(scanned) else pixels, 0.99, axis=0).astype(np.float32)
    return white if white.min() > MOST_TINTED * white.max() else np.full(3, GLASS, np.float32)


def red_as_brown(light: NDArray[np.float32]) -> NDArray[np.float32]:
    """With a red chromogen, such as Fast Red or AEC, as DAB of the same density."""
    hematoxylin, _, red = separate(light, RED)
    red = np.maximum(red - PURPLE * np.maximum(hematoxylin, 0), 0)
    return np.asarray(light * np.exp(red[..., None] * (LN_10 * (RED - DAB))))


def optical_density(light: NDArray[np.float32]) -> Densities:
    """Of red, green and blue, along the first axis."""
    return np.asarray(np.log(np.maximum(np.moveaxis(light, -1, 0), 1e-6, order="C")) / -LN_10)


def separate(light: NDArray[np.float32], third: NDArray[np.floating] = RESIDUAL) -> Densities:
    """The optical densities of hematoxylin, of DAB and of a third color, along the first axis."""
    unmixing = np.linalg.inv([HEMATOXYLIN, DAB, third]).astype(np.float32)
    return np.asarray(np.maximum(np.tensordot(unmixing.T, optical_density(light), axes=1), 0))


def off_stains(light: NDArray[np.float32]) -> Densities:
    """The density that no mix of hematoxylin and DAB explains: positive toward pink, negative toward green."""
    toward_pink = -RESIDUAL / np.linalg.norm(RESIDUAL)
    return np.asarray(-np.log10(light) @ toward_pink.astype(np.float32))


def without_pigment(light: NDArray[np.float32], mpp: float) -> Densities:
    """Hematoxylin and DAB. Black reads as a mix of both, so it is taken out around carbon and ink.

    It cannot be taken out everywhere: weak DAB on some counterstains is gray too, and the densest DAB is black
    inside a brown rim.
    """
    stains, density = separate(light)[:2], optical_density(light)
    (red, _, blue), least, most = density, density.min(axis=0), density.max(axis=0)
    is_black = (least > PIGMENT_FROM) & (most - least < PIGMENT_SPREAD * most)
    if not is_black.any():
        return stains
    is_black &= ndimage.gaussian_filter(blue - red, PIGMENT_UM / mpp) < 0.03
    near = ndimage.maximum_filter(is_black, 2 * round(PIGMENT_UM / mpp) + 1)
    stains[:, near] = separate(light[near], BLACK)[:2]
    return stains


def is_dirt(light: NDArray[np.float32], mpp: float) -> NDArray[np.bool_]:
    """Where all around is gray or olive: ink, dust, a bubble's rim, or unstained red cells.

    Hematoxylin and DAB each take out more green than red or than blue. These do not. But DAB over some counterstains
    is as gray, so gray among stained cells is no dirt.
    """
    step = round(SAMPLED_UM / mpp)
    density = ndimage.uniform_filter1d(optical_density(light), step, axis=2)[..., ::step]
    density = ndimage.uniform_filter1d(density, step, axis=1)[:, ::step]
    (red, green, blue), mean = density, density.mean(axis=0)
    color = green - np.minimum(red, blue)
    excess = (color - LEAST_COLOR * mean) * (mean > FAINTEST) * (mean < TOO_DARK)
    is_gray = ndimage.gaussian_filter(excess, COLOR_UM / SAMPLED_UM) < 0
    is_stain = color > np.maximum(2 * LEAST_COLOR * mean, FAINTEST)
    is_stain |= (mean > TOO_DARK / 2) & (blue - red > 2 * LEAST_COLOR * mean)  # dark brown
    is_gray &= ~is_stain & (ndimage.gaussian_filter(is_stain.astype(np.float32), CELLS_UM / SAMPLED_UM) < FEW_CELLS)
    return np.asarray(is_gray.repeat(step, axis=0).repeat(step, axis=1)[: len(light), : light.shape[1]])


def slide_counterstain(thumbnail: Pixels) -> float:
    """The usual density of hematoxylin in a slide's blue tissue. Lymphocytes may be twice as deep as the rest."""
    hematoxylin, dab, _ = separate(transmittance(thumbnail, white_of(thumbnail)))
    blue = hematoxylin[(hematoxylin > FAINTEST) & (dab < hematoxylin / 2) & ~inked(thumbnail)]
    return min(float(np.median(blue)), USUAL / 2) if blue.size else FAINTEST


def surroundings(density: Densities, mpp: float, quantile: float, among: NDArray[np.bool_] | None = None) -> Densities:
    """For each pixel, a quantile of the densities around it."""
    step = round(SAMPLED_UM / mpp)
    levels = (100 * density[::step, ::step]).clip(0, 255).round().astype(np.uint8)
    window = np.ones((round(SURROUNDINGS_UM / SAMPLED_UM) | 1,) * 2, bool)
    mask = None if among is None else among[::step, ::step]
    found = skimage.filters.rank.percentile(levels, window, mask=mask, p0=quantile)
    enlarged = (found / np.float32(100)).repeat(step, axis=0).repeat(step, axis=1)
    return np.asarray(ndimage.uniform_filter(enlarged[: len(density), : density.shape[1]], step))


def counterstain_depth(hematoxylin: Densities, dab: Densities) -> float:
    """The density of hematoxylin in nuclei, which differs tenfold between laboratories.

    Where all nuclei are brown, only they can tell it. Dense DAB reads partly as hematoxylin, so the palest are asked.
    """
    blue, brown = hematoxylin[dab < 0.15], hematoxylin[dab > 0.25]
    in_blue = 0.7 * np.quantile(blue, 0.96) if blue.size else 0  # a pale nucleus, judged from the darkest
    in_brown = np.quantile(brown, 0.1) if brown.size > 0.02 * dab.size else 0
    return float(np.clip(max(in_blue, in_brown), FAINTEST, USUAL))


def as_he(hematoxylin: Densities, dab: Densities, depth: float) -> Pixels:
    """An immunostain with every nucleus in hematoxylin and the rest in eosin, for the models that know only H&E."""
    # Unless pale nuclei are made as dark as brown ones, only the brown are found.
    total = hematoxylin / depth + dab / USUAL
    nuclear = DEEPEST * np.tanh(np.maximum(total - 0.12, 0))
    pink = CYTOPLASM * np.clip(total * depth / 0.04 - 0.4, 0, 1)
    density = np.dstack([nuclear, pink]) @ np.array([HEMATOXYLIN, EOSIN])
    return np.asarray(GLASS * np.exp(-LN_10 * density), np.uint8)
