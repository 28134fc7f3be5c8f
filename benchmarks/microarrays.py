"""Cores in the right place of the grid, on 19 real overviews of tissue microarrays.

python benchmarks/microarrays.py CHECKOUT [--pictures FOLDER]

CHECKOUT is github.com/aaronge-2020/Microarray-Dearraying at d607a8979e12. Its labels give each core's center and
radius, but no row or column. The reference places are worked out here from those centers alone, by straight lines and
without the product's code. A labelled core is right if a found core lies within its radius and has its row and column.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from napari_slidebank import SlideBankError
from napari_slidebank.tissue.microarray import find_cores, stained


def line_numbers(centers, pitch):
    """Of the upright lines, at the slant at which the centers lie closest to them. A gap may hold empty lines."""

    def crowding(slant):
        across = centers @ (1, slant)
        return np.exp(-(((across[:, None] - across) / (pitch / 6)) ** 2)).sum()

    across = centers @ (1, max(np.linspace(-0.3, 0.3, 121), key=crowding))
    lines = across
    for _ in range(50):  # each center moves to the middle of its line
        weights = np.exp(-(((lines[:, None] - across) / (pitch / 3)) ** 2))
        lines = weights @ across / weights.sum(axis=1)
    order = np.argsort(lines)
    gaps = np.diff(lines[order])
    step = np.median(gaps[gaps > pitch / 2])
    numbers = np.zeros(len(centers), int)
    numbers[order[1:]] = np.where(gaps > pitch / 2, np.maximum(np.floor(gaps / step + 0.3), 1), 0).cumsum()
    return numbers


def reference_places(centers):
    pitch = np.median(KDTree(centers).query(centers, 2)[0][:, 1])
    return np.column_stack([line_numbers(centers, pitch), line_numbers(centers[:, ::-1], pitch)])


def draw(image, found, centers, places, is_right, path):
    """Found cores are blue, with their row and column. A labelled core that is not right has its own in red."""
    pen = ImageDraw.Draw(image)
    for center, reach, (col, row) in zip(found.centers, found.reaches, found.places, strict=True):
        pen.circle(center.tolist(), reach, outline="blue")
        pen.text(center.tolist(), f"{row + 1}.{col + 1}", "blue", anchor="mb")
    for center, (col, row) in zip(centers[~is_right], places[~is_right], strict=True):
        pen.text(center.tolist(), f"{row + 1}.{col + 1}", "red", anchor="mt")
    image.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--pictures", type=Path)
    arguments, totals = parser.parse_args(), Counter()
    for file in sorted((arguments.checkout / "TMA_WSI_PNGs").glob("*.png")):
        labels = json.loads((arguments.checkout / "TMA_WSI_Labels_updated" / f"{file.stem}.json").read_text())
        centers, radii = np.array([(one["x"], one["y"]) for one in labels]), np.array([one["radius"] for one in labels])
        image, places, start = Image.open(file).convert("RGB"), reference_places(centers), time.process_time()
        totals["labelled"] += len(labels)
        try:
            found = find_cores(stained(np.asarray(image)))
        except SlideBankError:
            print(f"{file.stem}: refused, with {len(labels)} labelled")
            continue
        distances, nearest = KDTree(found.centers).query(centers)
        is_right = (distances <= radii) & (found.places[nearest] == places).all(axis=1)
        extra = len(found.centers) - len(set(nearest[distances <= radii]))
        counts = {"right": int(is_right.sum()), "found": int((distances <= radii).sum()), "unlabelled": extra}
        totals.update(counts)
        print(f"{file.stem}: {len(labels)} labelled, {counts}, {time.process_time() - start:.1f} CPU s")
        if arguments.pictures:
            draw(image, found, centers, places, is_right, arguments.pictures / file.name)
    print(f"{totals['right'] / totals['labelled']:.1%} in the right place: {dict(totals)}")


if __name__ == "__main__":
    main()
