"""How well a few strokes teach tumor on an immunostain, and whether its cells are found under the stain.

python benchmarks/stain_strokes.py DATA [--keratin SLIDE MPP LEFT TOP SIDE]

Labelled H&E fields are drawn again as immunostains, so that tumor is known whether or not it is brown. On a square of a
real scan, what is brown stands for the epithelium. No setting is chosen on DATA/regions/lung.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from data import lung_fields
from learning import dice_after, thin_strokes
from PIL import Image
from scipy import ndimage

from napari_slidebank import build_bank
from napari_slidebank.analyzers.analyzer import NO_TYPE
from napari_slidebank.analyzers.objects import Objects
from napari_slidebank.analyzers.positivity import POSITIVE
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import open_slide
from napari_slidebank.slide.stains import DAB, EOSIN, GLASS, HEMATOXYLIN, separate, transmittance
from napari_slidebank.training.images import read_image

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
    """The mean Dice; the cells in the tumor and outside it; and the positives among each. Pixels are of 1 µm."""
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(pixels).save(file := Path(folder, "field.png"))
        bank, dice = Bank(build_bank(file, mpp=1, stain="cytoplasmic").path), []
        for random in map(np.random.default_rng, range(DRAWS)):
            dice.append(dice_after(bank, *(thin_strokes(mask, STROKES, random) for mask in (tumor, other)), tumor))
        cells = Objects.of(bank.view, "cells")
        places, is_positive = tuple(cells.table.points.astype(int).T[::-1]), cells.types == POSITIVE
    among = [mask[places] & (cells.types != NO_TYPE) for mask in (tumor, other)]
    return np.mean(dice), *(one.sum() for one in among), *(is_positive[one].sum() for one in among)


def report(name, results):
    dice, tumor, other, positive, others_positive = np.mean(results, axis=0)
    print(f"{name}: Dice {dice:.2f}; {tumor:.0f} cells in tumor, {positive / tumor:.0%} positive;", end=" ")
    print(f"{other:.0f} outside it, {others_positive / other:.0%} positive", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keratin", nargs=5, action="append", default=[])
    arguments = parser.parse_args()
    fields = [field for field in lung_fields(arguments.data)[::3] if field.is_cancer]
    for pattern in PATTERNS:
        results = [taught(restained(read_image(file), tumor, pattern), tumor, other) for file, tumor, other in fields]
        report(f"Lung, {len(fields)} fields, {pattern}", results)
    for name, mpp, left, top, side in arguments.keratin:
        with open_slide(name) as slide:
            pixels = slide.read(Box(int(left), int(top), int(side), int(side)), (round(int(side) * float(mpp)),) * 2)
        blue, brown, _ = ndimage.gaussian_filter(separate(transmittance(pixels, np.float32(GLASS))), (0, 4, 4))
        report(name, [taught(pixels, brown > 0.15, (brown <= 0.15) & (blue > 0.01))])


if __name__ == "__main__":
    main()
