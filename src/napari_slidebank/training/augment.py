"""Making an image look as if another lab had stained and scanned it, for the cell, mitosis and lab fits.

The tissue network was fitted on the views of views.py. Changing either changes what a shipped recipe makes.
"""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance, ImageFilter
from skimage.color import hed_from_rgb, rgb_from_hed

from ..core.boxes import Pixels

LEVEL_SCALES = (0.89, 0.89, 1.0, 1.3, 1.8)


def as_jpeg(image: Image.Image, quality: int, subsampling: int = 2) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=quality, subsampling=subsampling)
    return Image.open(file)


def turned(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """By some quarters, and perhaps mirrored."""
    return np.rot90(pixels, int(rng.integers(4)))[:: rng.choice([-1, 1])]


def restain(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Another lab's stain and scanner: jitter each stain's amount and hue in optical density."""
    density = -np.log((pixels.astype(np.float32) + 1) / 256)
    amounts = np.diag(np.exp(rng.normal(0, [0.25, 0.35, 0.2]) + rng.normal(-0.1, 0.2)))
    mixing = hed_from_rgb @ amounts @ (rgb_from_hed * np.exp(rng.normal(0, 0.07, (3, 3))))
    density = density @ mixing.astype(np.float32)
    darkness = max(float(density.mean()), 1e-3)
    if darkness > 0.35 and rng.random() < 0.5:  # or a set's overall depth of stain gives it away
        density *= rng.uniform(0.4, 0.95) / darkness
    density += rng.normal(0, 0.025) + rng.normal(0, 0.012, 3)
    return np.asarray(np.clip(256 * np.exp(-density) - 1, 0, 255), np.uint8)


def stained_like(pixels: Pixels, example: Pixels) -> Pixels:
    """With the example's depth of stain. Where either is mostly glass, it stays as it is."""

    def depth(image: Pixels) -> NDArray[np.float64] | None:
        density = -np.log((image[::4, ::4].reshape(-1, 3) + 1.0) / 256)
        tissue = density[density[:, 1] > 0.3]
        return np.quantile(tissue, 0.75, axis=0) + 0.02 if len(tissue) > 0.2 * len(density) else None

    if (own := depth(pixels)) is None or (wanted := depth(example)) is None:
        return pixels
    curves = 250 * np.minimum(np.arange(256)[:, None] / 250, 1) ** np.clip(wanted / own, 0.45, 2.2)
    return np.asarray(curves.astype(np.uint8)[pixels, np.arange(3)])


def recolor(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    if rng.random() < 0.1:
        return pixels
    image = ImageEnhance.Color(Image.fromarray(restain(pixels, rng))).enhance(rng.uniform(0.6, 1.25))
    if rng.random() < 0.3:  # some scanners give a far paler picture
        image = Image.blend(image, Image.new("RGB", image.size, (248, 246, 248)), rng.uniform(0.1, 0.45))
    return np.asarray(image)


def rescan(pixels: Pixels, side: int, rng: np.random.Generator, scales: Sequence[float] = LEVEL_SCALES) -> Pixels:
    """Store an image as a pyramid level would, at one of `scales` times `side`, then read it back `side` wide."""
    image = Image.fromarray(pixels)
    focus = rng.random()  # each set has its own sharpness, which the head must not learn
    if focus < 0.25:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.9)))
    elif focus < 0.65:
        image = image.filter(ImageFilter.UnsharpMask(rng.uniform(1, 4), int(rng.integers(30, 160)), 0))
    if rng.random() < 0.75:
        stored = min(round(side * rng.choice(scales)), image.width)
        quality, subsampling = int(rng.integers(60, 96)), int(rng.choice([0, 2, 2]))
        image = as_jpeg(image.resize((stored, stored), Image.Resampling.BOX), quality, subsampling)
    kernel = rng.choice([Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS])
    return np.asarray(image.resize((side, side), Image.Resampling(kernel)))
