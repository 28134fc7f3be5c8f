"""What one click of the wand takes, against masks around the nests of lung adenocarcinoma.

python benchmarks/wand.py DATA

Each nest gets one click, at random in its inner half. The wand is set beside discs around the same click.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from data import lung_fields
from scipy import ndimage

from napari_slidebank.slide import open_slide
from napari_slidebank.tissue.wand import SIDE_UM, nest_at

SMALLEST_NEST_UM2 = 1500
DISCS_UM = (50, 100, 200)  # their radii


def clicks(tumor, random):
    """Each nest, with a point in it. The fields have 1 µm per pixel."""
    nests, count = ndimage.label(tumor)
    depth = ndimage.distance_transform_edt(np.pad(tumor, 1))[1:-1, 1:-1]
    for nest in (nests == number for number in range(1, count + 1)):
        if nest.sum() >= SMALLEST_NEST_UM2:
            y, x = random.choice(np.argwhere(nest & (depth >= depth[nest].max() / 2)))
            yield nest, (x + 0.5, y + 0.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    random, scores, times = np.random.default_rng(0), defaultdict(list), []
    for file, tumor, other in lung_fields(parser.parse_args().data):
        ys, xs = np.indices(tumor.shape) + 0.5
        with open_slide(file, mpp=1) as slide:
            for nest, point in clicks(tumor, random):
                started = time.process_time()
                shape = nest_at(slide, (1, 1), point)
                times.append(time.process_time() - started)
                away = np.hypot(xs - point[0], ys - point[1])
                wanted = nest & (away < SIDE_UM / 2)
                discs = {f"Disc of {um} µm": away < um for um in DISCS_UM}
                taken = {"Wand": shapely.contains_xy(shape, xs, ys)} | discs
                for name, own in taken.items():
                    own &= tumor | other
                    dice = 2 * (own & wanted).sum() / (own.sum() + wanted.sum())
                    scores[name].append((dice, tumor[own].mean()))
    print(f"{len(times)} clicks; median {np.median(times):.2f} s of processor time")
    for name, own in scores.items():
        print("{}: Dice {:.2f} with the nest in reach; {:.0%} of what it takes is tumor".format(name, *np.mean(own, 0)))


if __name__ == "__main__":
    main()
