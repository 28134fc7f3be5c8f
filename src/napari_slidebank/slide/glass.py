"""The color of a scan's glass, and its pixels as they would be on clear glass."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..core.boxes import Pixels

CLEAR = 243
TINTED_FROM, DIM_UNDER, DARKEST = 12, 215, 170  # between its channels; of its brightest; of its darkest
LEAST_GLASS = 0.05  # of what was scanned
UNSCANNED_UNDER, UNSCANNED_PX = 6, 8  # no ink or pigment is so black over a whole square
LEAST_FILL = 0.1  # of the slide's border
BLACK = (0, 0, 0)
Tint = tuple[int, ...] | None


def tint_of(thumbnail: Pixels) -> Tint:
    """None where the glass is clear or there is too little to tell. Glass is flat, and nothing is brighter."""
    rows, cols = (side // 4 * 4 for side in thumbnail.shape[:2])
    corners = [thumbnail[top:rows:4, left:cols:4] for top in (0, 3) for left in (0, 3)]  # of squares of 4 pixels
    light = np.array([one[..., 0].astype(np.int16) + one[..., 1] + one[..., 2] for one in corners])
    scanned = (light.max(axis=0) < 3 * 255) & (light.min(axis=0) > 3 * UNSCANNED_UNDER)
    if not scanned.any():
        return None
    is_glass = scanned & (np.ptp(light, axis=0) < 15) & (light[0] > np.quantile(light[0, scanned], 0.99) - 24)
    if is_glass.sum() < LEAST_GLASS * scanned.sum():
        return None
    color = np.array([np.median(corners[0][..., channel][is_glass]) for channel in range(3)])
    is_tinted = np.ptp(color) >= TINTED_FROM or color.max() < DIM_UNDER
    return tuple(map(int, color)) if is_tinted and color.min() >= DARKEST else None


def fill_of(thumbnail: Pixels) -> tuple[int, ...]:
    """What the scanner stored where it did not scan: one exact dark grey along the border, or else black."""
    border = np.concatenate([thumbnail[0], thumbnail[-1], thumbnail[:, 0], thumbnail[:, -1]])
    colors, counts = np.unique(border, axis=0, return_counts=True)
    counts *= (colors.max(axis=1) < DARKEST) & (np.ptp(colors, axis=1) < 15)
    return tuple(colors[counts.argmax()].tolist()) if counts.max() >= LEAST_FILL * len(border) else BLACK


def on_clear_glass(pixels: Pixels, tint: Tint, fill: tuple[int, ...] = BLACK) -> Pixels:
    """Without the tint, and with glass in place of the scanner's fill."""

    def is_fill(part: Pixels) -> NDArray[np.bool_]:
        low, high = (np.add(fill, sign * (UNSCANNED_UNDER - 1), dtype=float) for sign in (-1, 1))
        return np.asarray(cv2.inRange(part, low, high) > 0)

    clear = pixels
    if tint:
        table = [min(round(value * CLEAR / own), 255) for own in tint for value in range(256)]
        clear = np.asarray(Image.fromarray(pixels).point(table))
    if not is_fill(pixels[::UNSCANNED_PX, ::UNSCANNED_PX]).any():
        return clear
    cores = ndimage.minimum_filter(is_fill(pixels), 2 * UNSCANNED_PX + 1)
    return np.where(ndimage.maximum_filter(cores, 3 * UNSCANNED_PX + 1)[..., None], np.uint8(CLEAR), clear)
