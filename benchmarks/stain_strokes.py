"""How well a few strokes teach tumor on an immunostain.

python benchmarks/stain_strokes.py DATA [--keratin SLIDE MPP LEFT TOP SIDE]

Labelled H&E fields are drawn again as immunostains, so that tumor is known whether or not it is brown. On a square of a
real scan, what is brown stands for the epithelium. No setting is chosen on DATA/regions/lung.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from learning import LEAST_TUMOR, LUNG_BACKGROUND, LUNG_TUMOR, dice_after, thin_strokes
from PIL import Image
from scipy import ndimage

from napari_slidebank import build_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import open_slide
from napari_slidebank.slide.stains import DAB, EOSIN, GLASS, HEMATOXYLIN, separate, transmittance

STROKES, DRAWS = 4, 3
PATTERNS = ("brown tumor", "no brown", "patchy tumor and brown immune cells")


def restained(pixels, tumor, pattern):
    density = -np.log10(transmittance(pixels, np.float32(GLASS)))
    blue, pink = np.moveaxis(density @ np.linalg.pinv([HEMATOXYLIN, EOSIN]), -1, 0).clip(0)
    blue *= 0.45 / np.quantile(blue, 0.97)
    cytoplasm = (density.sum(axis=-1) > 0.2) * (1 - blue / 0.45).clip(0) * (0.5 + pink / (2 * pink.mean()))
    noise = np.random.default_rng(0).normal(size=tumor.shape)
    patches, cells = (ndimage.gaussian_filter(noise, width) for width in (30, 3))
    brown = {
        PATTERNS[0]: tumor,
        PATTERNS[1]: np.zeros_like(tumor),
        PATTERNS[2]: np.where(tumor, patches > np.median(patches[tumor]), cells > np.quantile(cells, 0.8)),
    }[pattern]
    dab = 0.6 * cytoplasm * ndimage.gaussian_filter(brown.astype(float), 1)
    return (GLASS * 10 ** -((0.03 * pink + blue)[..., None] * HEMATOXYLIN + dab[..., None] * DAB)).astype(np.uint8)


def taught(pixels, tumor, other):
    """The mean Dice, with pixels of 1 µm."""
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(pixels).save(file := Path(folder, "field.png"))
        bank, dice = Bank(build_bank(file, mpp=1, stain="cytoplasmic").path), []
        for random in map(np.random.default_rng, range(DRAWS)):
            dice.append(dice_after(bank, *(thin_strokes(mask, STROKES, random) for mask in (tumor, other)), tumor))
    return np.mean(dice)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keratin", nargs=5, action="append", default=[])
    arguments, fields = parser.parse_args(), []
    for file in sorted((arguments.data / "regions/lung/images").iterdir())[::3]:
        labels = np.asarray(Image.open(file.parents[1] / "masks" / f"{file.stem}.png"))
        if (tumor := labels == LUNG_TUMOR).mean() >= LEAST_TUMOR:
            fields.append((np.asarray(Image.open(file)), tumor, ~tumor & (labels != LUNG_BACKGROUND)))
    for pattern in PATTERNS:
        dice = [taught(restained(pixels, tumor, pattern), tumor, other) for pixels, tumor, other in fields]
        print(f"Lung, {len(dice)} fields, {pattern}: Dice {np.mean(dice):.2f}", flush=True)
    for name, mpp, left, top, side in arguments.keratin:
        with open_slide(name) as slide:
            pixels = slide.read(Box(int(left), int(top), int(side), int(side)), (round(int(side) * float(mpp)),) * 2)
        blue, brown, _ = ndimage.gaussian_filter(separate(transmittance(pixels, np.float32(GLASS))), (0, 4, 4))
        print(f"{name}: Dice {taught(pixels, brown > 0.15, (brown <= 0.15) & (blue > 0.01)):.2f}")


if __name__ == "__main__":
    main()
