"""What is not tissue worth judging: glass, pen and blur."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..core.boxes import Pixels

PEN_SHARE = 0.6  # of a spot; very blue nuclei have the color of ink, but never cover this much
PATCH_PEN_SHARE = 0.35
BLUR_LIMIT = 0.5  # at about 1.8 µm per pixel
PATCH_BLUR_LIMIT = 0.12  # at 0.5 µm per pixel
Values = NDArray[np.float32]


def _channels(pixels: Pixels) -> tuple[NDArray[np.int16], NDArray[np.int16], NDArray[np.int16]]:
    red, green, blue = (pixels[..., channel].astype(np.int16) for channel in range(3))
    return red, green, blue


def _value_and_chroma(pixels: Pixels) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """As in HSV: the brightest channel, and how far the darkest is below it."""
    red, green, blue = _channels(pixels)
    value = np.maximum(np.maximum(red, green), blue)
    return value, value - np.minimum(np.minimum(red, green), blue)


def stained(pixels: Pixels) -> NDArray[np.bool_]:
    """Pixels whose HSV saturation is above that of glass, or that are dark."""
    value, chroma = _value_and_chroma(pixels)
    return np.asarray((chroma * 14 > value) | (value < 170))


def deeply_stained(pixels: Pixels) -> NDArray[np.bool_]:
    """Pixels too pink or purple for any glass, dust or shadow."""
    red, green, blue = _channels(pixels)
    return np.asarray(np.minimum(red, blue) - green > 18)


def inked(pixels: Pixels) -> NDArray[np.bool_]:
    """Green, blue, red and black pen, in the shades that H&E hardly gives."""
    red, green, blue = _channels(pixels)
    greenish = (green - red > 5) & (green - blue > -35) & (red < 200)
    bluish = (blue - red > 55) & (green - red > -3 - (blue - red) // 10)
    black = (np.maximum(red, blue) < 75) & (np.maximum(red, blue) - green < 14)
    reddish = (red > 190) & (red - green > 140) & (red - blue > 120)
    return np.asarray(greenish | bluish | reddish | black)


def colorless(spots: Pixels) -> NDArray[np.bool_]:
    """For each spot, whether it is dark somewhere and grey all over: a bubble's rim, dust, or a thin black ink."""
    value, chroma = _value_and_chroma(spots[:, ::2, ::2])
    return np.asarray(((value < 190).mean(axis=(1, 2)) > 0.02) & ((chroma > 14).mean(axis=(1, 2)) < 0.02))


def may_hold_tissue(spots: Pixels, with_stain: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Fat is nearly as pale as glass, so a trace of stain or of texture is enough; the head decides."""
    return np.asarray((with_stain.mean(axis=(1, 2)) > 0.02) | (spots[..., 1].astype(np.float32).std(axis=(1, 2)) > 2.5))


def sharpness(images: Pixels) -> Values:
    """For each image, its finest detail as a share of its contrast."""
    green = images[..., 1].astype(np.float32)
    neighbors = green[:, :-2, 1:-1] + green[:, 2:, 1:-1] + green[:, 1:-1, :-2] + green[:, 1:-1, 2:]
    detail = (4 * green[:, 1:-1, 1:-1] - neighbors).std(axis=(1, 2))
    return np.asarray(detail / (green.std(axis=(1, 2)) + 1), np.float32)


def patch_quality(pixels: Pixels) -> Literal["ok", "pen", "glass", "blur"]:
    if inked(pixels).mean() > PATCH_PEN_SHARE:
        return "pen"
    if not may_hold_tissue(pixels[None], stained(pixels[None]))[0]:
        return "glass"
    return "blur" if sharpness(pixels[None])[0] < PATCH_BLUR_LIMIT else "ok"
