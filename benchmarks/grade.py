"""The measurements behind the grading worksheet, against the labels of patients that were not fitted on.

python benchmarks/grade.py DATA [--lung BANK] [--lc25000 FOLDER]

Nuclei are scored on the cell network alone. Each field of gland formation is a whole build, told that there is tumor.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from data import LABELS
from PIL import Image
from scipy.spatial import KDTree

from napari_slidebank import build_bank
from napari_slidebank.bank.work import Region
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.head_file import SHIPPED_CELLS
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.measure import measure
from napari_slidebank.measure.glands import FORMING, NOT_FORMING
from napari_slidebank.models.nuclei import CELL_MPP, find_nuclei, load_cell_net
from napari_slidebank.slide import open_slide
from napari_slidebank.training.cells import read_cell_images, read_cell_recipe
from napari_slidebank.training.labelled_fields import read_fields, tenths_of
from napari_slidebank.training.recipe import read_recipe

MATCH_UM, LC25000_FIELDS = 4, 12
LC25000_MPP = 0.75  # judged from nuclei, in copies of 224 px
BENIGN = ("erosion-he", "hyperplasticpolyp-case1", "reactive-atypia-he")
FIELD_SETS = {"ebhi": "tiles/ebhi", "brca-m2c": "cells/breast/images"}  # the folders of two sets of the recipe


def nuclei_of(pixels, mpp):
    """Their places in µm, their areas and their types."""
    picture = Image.fromarray(pixels)
    size = [round(side * mpp / CELL_MPP) for side in picture.size]
    found = find_nuclei(load_cell_net(SHIPPED_CELLS), np.asarray(picture.resize(size, Image.BICUBIC)))
    return found[:, :2] * CELL_MPP, found[:, 2], found[:, 3:6].argmax(axis=1)


def describe(areas, types):
    own, lymphocytes = areas[types == 0], areas[types == 1]
    return f"{own.mean():.0f} µm², {own.mean() / lymphocytes.mean():.1f}×, varying by {own.std() / own.mean():.0%}"


def score_nuclei(data):
    images = next(one for one in read_cell_recipe().sets if one.name == "tnbc")
    patients, fields = defaultdict(list), []
    for image in read_cell_images(images, data, left_out=True):
        points, areas, types = nuclei_of(image.pixels, image.mpp)
        distances, nearest = KDTree(image.nuclei[:, :2]).query(points)
        rows = np.column_stack([areas, image.nuclei[nearest, 3], types])[distances <= MATCH_UM]
        patients[images.patient_of(image.file)].append(rows)
        own = rows[rows[:, 2] == 0, :2]
        fields.append([own.mean(axis=0), 100 * own.std(axis=0) / own.mean(axis=0)])
    for patient, rows in patients.items():
        ours, outlined, types = np.concatenate(rows).T
        print(f"TNBC patient {patient}: {describe(ours, types)}; outlined: {describe(outlined, types)}.")
    means, variations = np.array(fields).transpose(1, 2, 0)
    print(
        f"{len(fields)} fields. Mean area: off by {np.mean(abs(means[0] / means[1] - 1)):.0%}. Variation: off by "
        f"{np.mean(variations[0] - variations[1]):+.0f} points; correlation {np.corrcoef(variations)[0, 1]:.2f}."
    )
    for name in BENIGN:
        with open_slide(data / f"sections/{name}.tif") as slide:
            size = slide.width, slide.height
            print(
                f"Benign, {name}: {describe(*nuclei_of(slide.read(Box(0, 0, *size), size), slide.mpp[0])[1:])}.",
                flush=True,
            )


def gland_share(file, mpp, folder, box=None):
    path = Path(folder, f"{file.parent.name}-{file.stem}.slidebank")
    view = Bank(build_bank(file, path, mpp=mpp, has_tumor=True, max_anchors=1, assume_he=True).path).view
    return measure(view.within(box and Region(name="field", geometry=box.wkt)), "gland_formation").value


def print_shares(name, shares, forms_glands):
    known = [share for share in shares if share is not None]
    right = sum((share >= 50) == forms_glands for share in known)
    mean = f"{np.mean(known):.0f}% on average" if known else "none"
    print(f"{name}: {len(known)} of {len(shares)} measured, {mean}; {right} on the right side of 50%.", flush=True)


def tumor_fields(scan):
    """Each with its tenths of tumor, and whether its labels have glands and other growth."""
    for field in read_fields(LABELS):
        patterns = set(field["patterns"].split())
        if field["scan"].startswith(scan) and (tenths := tenths_of(field)["tumor"]):
            yield field, tenths, bool(patterns & set(FORMING)), bool(patterns & set(NOT_FORMING))


def score_fields(data, folder):
    sets = {images.name: images for images in read_recipe().sets}
    for name, pictures in FIELD_SETS.items():
        images, shares = sets[name], {True: [], False: []}
        for field, tenths, has_glands, has_other in tumor_fields(f"{name}/"):
            stem = field["scan"].partition("/")[2]
            if tenths >= 3 and has_glands != has_other and images.leaves_out(images.patient.search(stem)[0]):
                file = data / pictures / f"{stem.replace('_', '/', 1) if name == 'ebhi' else stem}.jpg"
                x, y, side = (int(field[key]) for key in ("x", "y", "side"))
                if file.exists():
                    box = shapely.box(x, y, x + side, y + side)
                    shares[has_glands].append(gland_share(file, images.mpp, folder, box))
        print_shares(f"{name}, labelled as glands", shares[True], True)
        print_shares(f"{name}, labelled as other growth", shares[False], False)


def score_lung(path, folder):
    _, tenths, has_glands, _ = zip(*tumor_fields("lung-squamous-cell-carcinoma"), strict=True)
    (bank := Bank(shutil.copy(path, folder))).set_has_tumor(True)
    labelled = np.average(has_glands, weights=tenths)
    print(f"Lung: {measure(bank.view, 'gland_formation').text}; {labelled:.0%} in the case's {len(tenths)} fields.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lung", type=Path, help="the bank of slides/lung-carcinoma-cores.tif")
    parser.add_argument("--lc25000", type=Path, help="the folder that holds lung_aca and lung_scc")
    args = parser.parse_args()
    score_nuclei(args.data)
    with tempfile.TemporaryDirectory() as folder:
        score_fields(args.data, folder)
        if args.lung:
            score_lung(args.lung, folder)
        for kind in ("lung_aca", "lung_scc") if args.lc25000 else ():
            files = sorted((args.lc25000 / kind).iterdir())
            chosen = files[:: max(len(files) // LC25000_FIELDS, 1)][:LC25000_FIELDS]
            print_shares(kind, [gland_share(file, LC25000_MPP, folder) for file in chosen], kind == "lung_aca")


if __name__ == "__main__":
    main()
