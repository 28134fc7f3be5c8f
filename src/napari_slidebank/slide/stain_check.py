"""Whether a thumbnail's colors can be those of the stain that the user named."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..core.boxes import Pixels
from .glass import CLEAR, UNSCANNED_UNDER, on_clear_glass, tint_of
from .quality import inked, stained
from .stains import Densities, off_stains, transmittance

FLUORESCENT = "it is bright on a dark ground, like fluorescence"
GLANCE_PX = 1024
# The share of the color that hematoxylin and DAB cannot explain. A purple counterstain stays under the second.
SOME_EOSIN, PLAIN_EOSIN = 0.04, 0.075
REDDER_THAN_EOSIN, LEFT_BLUE = 0.2, 0.05  # Fast Red has 0.3; of the tissue
TRICHROME_FROM = 0.1  # of the tissue, where red and blue are woven together


def why_not_he(thumbnail: Pixels) -> str | None:
    """A clause that says why an image is not taken for H&E, or None if it is."""
    if _is_dark_field(thumbnail):
        return FLUORESCENT
    tissue = _colored_tissue(pixels := _on_white(thumbnail))
    if not tissue.any():
        return None
    red, green, blue = pixels[tissue].T
    is_brown = ((red > green) & (green > blue)).mean() > 0.03
    if is_brown and (_pink_share(pixels[tissue]) < 0.3 or eosin_in(thumbnail) < SOME_EOSIN / 4):
        return "it is brown and blue, like an immunostain"
    balanced = CLEAR * transmittance(pixels)  # a camera's green cast hides eosin
    if max(_pink_share(pixels[tissue]), _pink_share(balanced[tissue])) < 0.3:
        return "it shows no eosin"
    is_woven = min(_woven_share(pixels, pixels), _woven_share(pixels, balanced)) > TRICHROME_FROM
    return "it is red with blue or green, like a trichrome" if is_woven else None


def why_not_immunostain(thumbnail: Pixels, *, may_be_red: bool = False) -> str | None:
    """Brown is not asked for, since no nucleus need be positive."""
    if _is_dark_field(thumbnail):
        return FLUORESCENT
    is_red = may_be_red and (shows_red_chromogen(thumbnail) or _redness(thumbnail, 0.5) > REDDER_THAN_EOSIN)
    return "it is pink or red, like H&E" if eosin_in(thumbnail) > PLAIN_EOSIN and not is_red else None


def eosin_in(thumbnail: Pixels) -> float:
    """How much of its color is neither hematoxylin nor DAB, in the pinkest quarter of the tissue."""
    densities, shares = _tissue_colors(thumbnail)
    is_brown = densities[:, 2] > densities[:, 1]
    return float(np.quantile(np.where(is_brown, 0, shares), 0.75)) if len(shares) else 0


def shows_red_chromogen(thumbnail: Pixels) -> bool:
    """Some eosin is as red, but then it leaves no tissue blue."""
    is_blue = _tissue_colors(thumbnail)[1] < SOME_EOSIN
    return bool(is_blue.sum() > LEFT_BLUE * len(is_blue)) and _redness(thumbnail, 0.9) > REDDER_THAN_EOSIN


def _redness(thumbnail: Pixels, quantile: float) -> float:
    """Of what is pink: below 0 toward purple, and above it toward red."""
    densities, shares = _tissue_colors(thumbnail)
    red, green, blue = densities[shares > PLAIN_EOSIN].T
    return float(np.quantile((blue - red) / green.clip(0.05), quantile)) if len(red) else 0


def _tissue_colors(thumbnail: Pixels) -> tuple[Densities, Densities]:
    """The tissue's pixels as optical densities, and the share of each that hematoxylin and DAB do not explain."""
    pixels = _on_white(thumbnail)
    light = (pixels[_colored_tissue(pixels)] + np.float32(1)) / (min(np.quantile(pixels[::2, ::2], 0.99), CLEAR) + 1)
    densities = -np.log10(light)
    return densities, off_stains(light) / np.maximum(np.linalg.norm(densities, axis=1), 0.1)


def _reduced(thumbnail: Pixels) -> Pixels:
    step = max(thumbnail.shape) // GLANCE_PX + 1
    return thumbnail[::step, ::step]


def _on_white(thumbnail: Pixels) -> Pixels:
    return on_clear_glass(_reduced(thumbnail), tint_of(thumbnail))


def _is_dark_field(thumbnail: Pixels) -> bool:
    channels = np.moveaxis(_reduced(thumbnail), -1, 0).copy()
    weakest, strongest = channels.min(axis=0), channels.max(axis=0)
    weakest, strongest = weakest[weakest < 255], strongest[weakest < 255]  # white was not scanned
    if not len(weakest) or (weakest > 190).sum() > 0.1 * (weakest > UNSCANNED_UNDER).sum():
        return False  # it has glass, and black is where it did not scan
    # Packed lymphocytes are as dark in green, but leave no ground that is black in every color.
    return bool(np.median(weakest) < 20 and np.quantile(weakest, 0.95) < 90 and np.quantile(strongest, 0.1) < 25)


def _colored_tissue(pixels: Pixels) -> NDArray[np.bool_]:
    """Without what is gray, so that ink and bubbles do not outvote a small biopsy."""
    tissue = stained(pixels) & ~inked(pixels)
    colored = tissue & (np.ptp(pixels, axis=-1) >= 8)
    return np.asarray(colored if colored.sum() > 0.02 * tissue.sum() else tissue)


def _pink_share(colors: NDArray[np.uint8 | np.float32]) -> float:
    red, green, blue = colors.T.astype(np.float32)
    return float(((red - green > 8) & (blue > green)).mean())


def _woven_share(pixels: Pixels, colors: NDArray[np.uint8 | np.float32]) -> float:
    """The share of the tissue with both red and blue or green close by. Of a pen stroke, only the rim can be."""
    red, green, blue = np.moveaxis(colors, -1, 0).astype(np.int16)
    tissue = stained(pixels)
    is_collagen = tissue & (green - red > 4) & (red > 90)  # ink is darker
    is_red = (red - green > 25) & (red > blue)
    near = [ndimage.uniform_filter(mask.astype(np.float32), 15) > 0.1 for mask in (is_collagen, is_red)]
    return float((tissue & near[0] & near[1]).sum() / tissue.sum())
