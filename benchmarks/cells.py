"""The cell counter on the breast fields of the patients that it was not fitted on, and its speed.

python benchmarks/cells.py DATA [--timed BANK]

Each field is a whole build, with the word that there is tumor where the dots show any. Matches are within 6 µm.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from napari_slidebank import build_bank, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.exchange.cells import cells_in_view
from napari_slidebank.training.cells import read_cell_images, read_cell_recipe

SETS = ("brca-m2c", "tnbc")  # with every nucleus marked; cell_types.py scores the other organs
MATCH_UM = 6
KINDS = ("Tumor cells", "Lymphocytes", "Other cells")


def matches(found, truth):
    near = cdist(found, truth) <= MATCH_UM
    return near[linear_sum_assignment(near, maximize=True)].sum(), len(found) + len(truth)


def found_in(image, folder):
    has_tumor = bool((image.nuclei[:, 2] == 0).any()) if np.isfinite(image.nuclei[:, 2]).any() else None
    bank = build_bank(
        image.file,
        Path(folder, f"{image.file.stem}.slidebank"),
        mpp=image.mpp,
        has_tumor=has_tumor,
        max_anchors=1,
        assume_he=True,
    )
    bank.cells()
    objects, rows = cells_in_view(Bank(bank.path).view)
    types = None if objects.doubt else objects.types[rows]
    return objects.table.points[rows] * image.mpp, types, objects.table.areas[rows]


def score(images, folder):
    counts, errors, sizes, untyped = {name: np.zeros(2) for name in ("All nuclei", *KINDS)}, [], [], 0
    for image in images:
        points, types, areas = found_in(image, folder)
        counts["All nuclei"] += matches(points, image.nuclei[:, :2])
        if not np.isfinite(image.nuclei[:, 2]).any():
            sizes.append((np.median(areas), np.median(image.nuclei[:, 3])))
        elif types is None:
            untyped += 1
        else:
            errors.append(100 * abs(np.mean(types == 0) - np.mean(image.nuclei[:, 2] == 0)))
            for kind, name in enumerate(KINDS):
                counts[name] += matches(points[types == kind], image.nuclei[image.nuclei[:, 2] == kind, :2])
    print(*(f"{name}: F1 {2 * both / total:.3f}." for name, (both, total) in counts.items() if total), end=" ")
    if errors:
        print(f"Tumor cell share: off by {np.mean(errors):.1f} points on average, and {max(errors):.0f} at worst.")
        print(f"Types were not trusted, and are not scored, in {untyped} fields.", flush=True)
    else:
        print(
            f"Median area: off by {np.mean([abs(ours / truth - 1) for ours, truth in sizes]):.0%} on average.",
            flush=True,
        )


def speed(path, folder):
    bank = open_bank(shutil.copy(path, folder))
    view = Bank(bank.path).view
    objects, _ = cells_in_view(view)
    left = (view.tissue_map.teachable & ~objects.table.counted_squares).sum() * view.grid.square_mm2
    before = {one["name"]: one for one in bank.measure()}
    started = time.perf_counter()
    count = bank.cells()["cells"]
    seconds = time.perf_counter() - started
    print(
        f"{count:,} cells; {left / seconds:.2f} mm²/s; {seconds / view.provenance.seconds:.1f} times the build's time"
    )
    for one in bank.measure():
        if (sampled := before[one["name"]])["value"] != one["value"]:
            print(f"{one['label']}: {one['value']:.1f}; the sample said {sampled['value']:.1f}, {sampled['interval']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--timed", type=Path, help="a bank whose cells have only been sampled")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for images in read_cell_recipe().sets:
            if images.name in SETS and (left_out := list(read_cell_images(images, args.data, left_out=True))):
                patients = {images.patient_of(one.file) for one in left_out}
                print(f"{images.name}, {len(left_out)} fields of {len(patients)} patients.", end=" ")
                score(left_out, folder)
        if args.timed:
            speed(args.timed, folder)


if __name__ == "__main__":
    main()
