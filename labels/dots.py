"""Types every nucleus of the cut fields, for the cell network to be fitted on.

A small classifier learns the model-labelled nuclei from more than the cell network sees: the tissue map
under a nucleus, and the labelled shares of its field.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from cell_fields import FOLDER, MPP, SCANS, places_in
from nuclei import TYPES, read_nuclei, write_sheets
from numpy.typing import NDArray
from scans import FIELD_UM
from scipy.spatial.distance import cdist
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from napari_slidebank.training.cells import read_cell_recipe

NAMES = list(TYPES.values())[:4]
NONE = NAMES.index("none")
NEAR_UM = 12  # the width of the Gaussian over a nucleus's neighbors
SAME_UM = 3
LABELLED_WEIGHT = 4  # any other dot weighs by the lead of its likeliest type over the next, which is under 1
DOUBTED_LEAD, DOUBTS_IN_SCAN = 0.3, 12


def evidence(file: Path) -> NDArray[np.float32]:
    found = dict(np.load(file))
    nuclei, tissue = found["nuclei"], found["tissue"]
    tissue = np.column_stack([tissue[:, :2].sum(axis=1), tissue[:, 2:]])  # tumor or not, it is epithelium
    own = np.column_stack([np.log(nuclei[:, 2]), np.log(nuclei[:, 3:6] + 0.02)])
    near = np.exp(-0.5 * (cdist(nuclei[:, :2], nuclei[:, :2]) / NEAR_UM) ** 2)
    shares = found["shares"] / max(10 - found["shares"][9], 1)  # of the tissue, without the glass
    shares = np.tile(np.sqrt([shares[[0, 1, 10]].sum(), *shares[[2, 3, 4, 7, 11]]]), (len(nuclei), 1))
    around = near @ own / near.sum(axis=1, keepdims=True), np.log(near.sum(axis=1))
    parts = own, *around, nuclei[:, 6:], found["stain"], tissue, np.log(tissue + 0.02), shares
    return np.column_stack(parts).astype(np.float32)


def classifier() -> VotingClassifier:
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=500))
    trees = HistGradientBoostingClassifier(
        learning_rate=0.06, max_iter=80, max_depth=4, max_features=0.3, random_state=0
    )
    return VotingClassifier([("linear", linear), ("trees", trees)], voting="soft")


def labelled_dots(files: Sequence[Path]) -> Iterator[tuple[str, float, float, str]]:
    """The first look at each labelled nucleus of these fields: its field, its x and y there in µm, and its type."""
    by_scan = defaultdict(list)
    for row in read_nuclei():
        if row["look"] == "1" and row["type"] in NAMES:
            by_scan[row["scan"]].append(row)
    for file in files:
        _, scan, left, top = file.stem.split("_")
        for row in by_scan[scan]:
            x, y = (int(row["x"]) - int(left)) * SCANS[scan].mpp, (int(row["y"]) - int(top)) * SCANS[scan].mpp
            if 0 <= x < FIELD_UM and 0 <= y < FIELD_UM:
                yield file.stem, x, y, row["type"]


def write_dots(path: Path, dots: Iterable[tuple[str, float, float, str, float]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.write("image,x,y,type,weight\n")
        for field, x, y, kind, weight in dots:
            file.write(f"{field}.jpg,{x / MPP - 0.5:.1f},{y / MPP - 0.5:.1f},{kind},{weight:.2f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="where cell_fields.py has written")
    parser.add_argument("--doubts", type=Path, help="draw a second round's sheets into this folder, and write no dots")
    options = parser.parse_args()
    folder = options.data / FOLDER
    (atlas,) = (one for one in read_cell_recipe().sets if one.folder == FOLDER)
    every = sorted(folder.glob("found/*.npz"))
    left_out = [file for file in every if atlas.leaves_out(atlas.patient_of(file))]
    files = [file for file in every if file not in left_out]
    write_dots(folder / "left-out.csv", ((*dot, 1) for dot in labelled_dots(left_out)))

    points = {file.stem: np.load(file)["nuclei"][:, :2] for file in files}
    by_field = {field: np.full(len(own), -1) for field, own in points.items()}
    for field, x, y, kind in labelled_dots(files):
        if (distances := np.hypot(*(points[field] - (x, y)).T)).min() < SAME_UM:
            by_field[field][distances.argmin()] = NAMES.index(kind)
    nuclei = [(field, x, y) for field, own in points.items() for x, y in own.tolist()]
    inputs, labels = np.vstack([evidence(file) for file in files]), np.concatenate(list(by_field.values()))
    known = np.flatnonzero(labels >= 0)
    cases = [nuclei[index][0].split("_")[0] for index in known]
    guessed = cross_val_predict(classifier(), inputs[known], labels[known], groups=cases, cv=GroupKFold(5))
    print(f"Of {len(known)} labelled nuclei, {np.mean(guessed == labels[known]):.0%} are typed alike from other cases.")
    odds = classifier().fit(inputs[known], labels[known]).predict_proba(inputs)
    lead = np.diff(np.sort(odds, axis=1)[:, -2:], axis=1)[:, 0]

    places, by_scan = [place for file in files for place in places_in(file)], defaultdict(list)
    for index, (scan, _, _) in enumerate(places):
        by_scan[scan].append(index)
    if options.doubts:
        random = np.random.default_rng(0)
        doubted = (
            [index for index in own if lead[index] < DOUBTED_LEAD and labels[index] < 0] for own in by_scan.values()
        )
        drawn = [places[index] for own in doubted for index in random.permutation(own)[:DOUBTS_IN_SCAN]]
        write_sheets(options.data, options.doubts, "doubts", drawn, 2)
        return
    types, weights = np.where(labels >= 0, labels, odds.argmax(axis=1)), np.where(labels >= 0, LABELLED_WEIGHT, lead)
    for scan, own in by_scan.items():
        dots = ((*nuclei[index], NAMES[types[index]], weights[index]) for index in own if types[index] != NONE)
        write_dots(folder / f"dots/{scan}.csv", dots)


if __name__ == "__main__":
    main()
