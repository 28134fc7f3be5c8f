"""The cell network's types in other organs, on the model-labelled nuclei of the cases that it was not fitted on,
and what a user's clicks add.

python benchmarks/cell_types.py DATA [--weights FILE] [--mpp 1]

DATA holds `cell-fields`, which the tools in labels/ write. A label takes the type of the nucleus found within 4 µm.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from napari_slidebank.analyzers.retyping import taught_types
from napari_slidebank.core.head_file import SHIPPED_CELLS
from napari_slidebank.exchange.tables import read_table
from napari_slidebank.models.nuclei import CELL_MPP, find_nuclei, load_cell_net
from napari_slidebank.training.augment import as_jpeg
from napari_slidebank.training.cells import KINDS, read_cell_images, read_cell_recipe

FIELD_MPP, MATCH_UM = 0.5, 4
CLICKS, DRAWS = (0, 5, 10), 4
NONE = len(KINDS)  # no nucleus, in a label or in what was found
GROUPS = {
    "Colon": ("hyperplasticpolyp", "reactive-atypia", "tubularadenoma"),
    "Liver": ("BS3", "glycogenstorage"),
    "Esophagus and skin": ("granular-cell-tumor", "morphea"),
    "Lung, squamous carcinoma": ("lung-squamous-cell-carcinoma",),
    "Stomach": ("erosion",),
}


class Case(NamedTuple):
    nuclei: np.ndarray  # all that were found in its fields
    rows: np.ndarray  # of the nucleus at each label, or -1
    truth: np.ndarray

    def at_labels(self, types):
        return np.where(self.rows >= 0, types[self.rows], NONE)

    @property
    def types(self):
        return self.nuclei[:, 3:6].argmax(axis=1)


def nuclei_as_scanned(picture, net, mpp):
    """With their places in µm. At another `mpp`, the picture is first stored as a scan that coarse would be."""
    size_um = np.multiply(picture.size, FIELD_MPP)
    if mpp != FIELD_MPP:
        picture = as_jpeg(picture.resize(np.round(size_um / mpp).astype(int), Image.Resampling.BOX), 85)
    nuclei = find_nuclei(net, np.asarray(picture.resize(np.round(size_um / CELL_MPP).astype(int))))
    nuclei[:, :2] *= CELL_MPP
    return nuclei


def matched(fields):
    """From each field's nuclei, and its labels as x, y and type."""
    rows, start = [], 0
    for nuclei, labels in fields:
        distances, nearest = KDTree(nuclei[:, :2]).query(labels[:, :2])
        rows.append(np.where(distances <= MATCH_UM, start + nearest, -1))
        start += len(nuclei)
    nuclei, labels = (np.vstack(part) for part in zip(*fields, strict=True))
    return Case(nuclei, np.concatenate(rows), labels[:, 2].astype(int))


def read_cases(table, images, net, mpp):
    labels, fields = defaultdict(list), defaultdict(list)
    for row in read_table(table, ["image", "x", "y", "type"]):
        x, y = ((row.number(axis) + 0.5) * FIELD_MPP for axis in "xy")
        labels[row["image"]].append((x, y, (*KINDS, "none").index(row["type"])))
    for name, own in labels.items():
        fields[name.split("_")[0]].append((nuclei_as_scanned(Image.open(images / name), net, mpp), np.array(own)))
    return {case: matched(own) for case, own in fields.items()}


def score(name, cases):
    truth = np.concatenate([case.truth for case in cases])
    found = np.concatenate([case.at_labels(case.types) for case in cases])
    scores = (
        2 * np.sum((found == kind) & (truth == kind)) / np.sum([found == kind, truth == kind]) for kind in range(NONE)
    )
    print(
        f"{name}, {len(truth)} labels. F1:",
        *(f"{kind} {value:.2f};" for kind, value in zip(KINDS, scores, strict=True)),
        "typed as lymphocytes:",
        *(
            f"{np.mean(case.types == 1):.0%} (labelled {np.mean(case.truth[case.truth < NONE] == 1):.0%})"
            for case in cases
        ),
    )


def clicked(case, seed):
    """The share typed rightly after each of `CLICKS`. Each corrects a nucleus of one half; the other is scored."""
    known, random = (case.rows >= 0) & (case.truth < NONE), np.random.default_rng(seed)
    nuclei, truth = case.nuclei[case.rows[known]], case.truth[known]
    levels, may_click = (255 * nuclei[:, 3:]).round().astype(np.uint8), random.random(len(truth)) < 0.5
    types, is_scored, rows, right = levels[:, :NONE].argmax(axis=1), ~may_click, [], []
    for _ in range(max(CLICKS) + 1):
        right.append(np.mean((types == truth)[is_scored]))
        if len(wrong := np.flatnonzero(may_click & (types != truth))):
            rows.append(random.choice(wrong))
            may_click[rows] = False
            types = taught_types(levels[:, :NONE], levels[:, NONE:], rows, np.eye(NONE, dtype=bool)[truth[rows]])
    return np.take(right, CLICKS)


def score_clicks(name, cases):
    right = np.array([np.mean([clicked(case, seed) for seed in range(DRAWS)], axis=0) for case in cases])
    worst = right[right[:, 0].argmin()]
    print(f"{name}, right after {CLICKS} clicks: {right.mean(axis=0).round(3)}; where it was worst, {worst.round(3)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--weights", type=Path, default=SHIPPED_CELLS)
    parser.add_argument("--mpp", type=float, default=FIELD_MPP, help="of the scan to mimic")
    args = parser.parse_args()
    folder, net = args.data / "cell-fields", load_cell_net(args.weights)
    cases = read_cases(folder / "left-out.csv", folder / "images", net, args.mpp)
    for name, group in GROUPS.items():
        score(name, [cases[case] for case in group])
    score_clicks(f"These {len(cases)} cases", list(cases.values()))
    breast = read_cell_images(read_cell_recipe().sets[0], args.data, left_out=True)
    fields = [matched([(nuclei_as_scanned(Image.fromarray(one.pixels), net, args.mpp), one.nuclei)]) for one in breast]
    score_clicks(f"{len(fields)} breast fields", fields)


if __name__ == "__main__":
    main()
