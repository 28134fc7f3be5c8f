"""Cores in the right place of the grid, on 19 real overviews of tissue microarrays.

python benchmarks/microarrays.py CHECKOUT [--pictures FOLDER]
python benchmarks/microarrays.py --timed BANK      # of an array whose cores are named

CHECKOUT is github.com/aaronge-2020/Microarray-Dearraying at d607a8979e12. Its labels give each core's center and
radius, but no row or column. The reference places are worked out here from those centers alone, as gently bent lines
(and, to compare, as straight ones), without the product's code.
A labelled core is right if a found core lies within its radius and has its row and column.
Nothing says whether the gap between two blocks counts as a column, so lines without any core are skipped on both sides.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.optimize import minimize
from scipy.spatial import KDTree

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.studies.digest import digest_of
from napari_slidebank.tissue.microarray import find_cores, stained


def line_numbers(centers, pitch, is_straight):
    """Of the upright lines, with the slant and the bend at which the centers lie closest to them."""
    x, y = (centers - centers.mean(axis=0)).T
    terms = np.column_stack([y, y * y / np.ptp(y), x * y / np.ptp(x), y**3 / np.ptp(y) ** 2])

    def scatter(shape):
        across = x + terms @ shape
        return -np.exp(-(((across[:, None] - across) / (pitch / 6)) ** 2)).sum()

    shape = min(np.outer(np.linspace(-0.3, 0.3, 121), (1, 0, 0, 0)), key=scatter)
    lines = across = x + terms @ (shape if is_straight else minimize(scatter, shape).x)
    for _ in range(50):  # each center moves to the middle of its line
        weights = np.exp(-(((lines[:, None] - across) / (pitch / 3)) ** 2))
        lines = weights @ across / weights.sum(axis=1)
    order = np.argsort(lines)
    numbers = np.zeros(len(centers), int)
    numbers[order[1:]] = (np.diff(lines[order]) > pitch / 2).cumsum()
    return numbers


def reference_places(centers, is_straight=False):
    pitch = np.median(KDTree(centers).query(centers, 2)[0][:, 1])
    return np.column_stack([line_numbers(one, pitch, is_straight) for one in (centers, centers[:, ::-1])])


def draw(image, found, centers, places, is_right, path):
    """Found cores are blue, with their row and column. A labelled core that is not right has its own in red."""
    pen = ImageDraw.Draw(image)
    for center, reach, (col, row) in zip(found.centers, found.reaches, found.places, strict=True):
        pen.circle(center.tolist(), reach, outline="blue")
        pen.text(center.tolist(), f"{row + 1}.{col + 1}", "blue", anchor="mb")
    for center, (col, row) in zip(centers[~is_right], places[~is_right], strict=True):
        pen.text(center.tolist(), f"{row + 1}.{col + 1}", "red", anchor="mt")
    image.save(path)


def time_array(path):
    bank = open_bank(path)
    for name, work in {
        "List": bank.regions,
        "Table by region": bank.measure_regions,
        "A question to every core": lambda: bank.ask("Which core has the highest cell density?"),
        "A study's rows": lambda: digest_of(Bank(path)),
    }.items():
        start = time.process_time()
        work()
        print(f"{name}: {time.process_time() - start:.1f} CPU s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?")
    parser.add_argument("--timed", type=Path)
    parser.add_argument("--pictures", type=Path)
    arguments, totals = parser.parse_args(), Counter()
    if arguments.timed:
        time_array(arguments.timed)
        return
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
        found = found._replace(
            places=np.column_stack([np.unique(one, return_inverse=True)[1] for one in found.places.T])
        )
        distances, nearest = KDTree(found.centers).query(centers)
        is_right = (distances <= radii) & (found.places[nearest] == places).all(axis=1)
        extra = len(found.centers) - len(set(nearest[distances <= radii]))
        counts = {"right": int(is_right.sum()), "found": int((distances <= radii).sum()), "unlabelled": extra}
        by_straight = (distances <= radii) & (found.places[nearest] == reference_places(centers, True)).all(axis=1)
        counts["right by straight lines"] = int(by_straight.sum())
        totals.update(counts)
        print(f"{file.stem}: {len(labels)} labelled, {counts}, {time.process_time() - start:.1f} CPU s")
        if arguments.pictures:
            draw(image, found, centers, places, is_right, arguments.pictures / file.name)
    print(f"{totals['right'] / totals['labelled']:.1%} in the right place: {dict(totals)}")


if __name__ == "__main__":
    main()
