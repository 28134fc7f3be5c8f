"""The model card's figures: whole builds of what a head was not fitted on, and the cross-validation in its card.

python benchmarks/accuracy.py DATA OUT [--head FILE] [--folds FOLDER] [--without-scans]

DATA is laid out as for `slidebank fit --network`, which also writes FOLDER. With --folds, each crop of the atlas is
scored by the fit that left its organ out. OUT gets the lists, the masks, the banks and the sheets of mistakes.
"""

import argparse
from pathlib import Path

from data import LABELS, LEAST_TUMOR, fold_heads, lung_fields
from PIL import Image

from napari_slidebank.builder.options import BuildOptions
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.core.progress import Monitor
from napari_slidebank.exchange.tables import read_table, write_table
from napari_slidebank.training.image_sets import files_of, read_picture
from napari_slidebank.training.labelled_fields import read_fields, read_scans, tenths_of
from napari_slidebank.training.labels import BIT
from napari_slidebank.training.recipe import read_recipe
from napari_slidebank.training.scoring.section_list import read_sections
from napari_slidebank.training.scoring.section_results import score_set
from napari_slidebank.training.scoring.sections import evaluate_sections

SETS = {"ebhi": "Colon fields", "brca-m2c": "Breast fields"}
# Each slide is an atlas scan at half its size.
SLIDES = {
    "lung-carcinoma-cores.tif": "lung-squamous-cell-carcinoma-he1",
    "lung-carcinoma-necrosis.tif": "lung-squamous-cell-carcinoma-he3",
    "stomach-erosion.tif": "erosion-he",
}
TUMOR_TENTHS = 2  # of a field that counts as tumor
RIM_UM = 16  # around a labelled field, to make the 256 µm that `eval` scores
COLUMNS = ["set", "slide", "case", "tumor", "mpp", "mask"]
TALLIES = ("first_field", "first_if_suspected", "present_slides", "present_fields", "absent_slides", "not_missed")


def whole_scans(data, out):
    scans, fields = read_scans(LABELS), []
    for name, scan in SLIDES.items():
        slide, mpp = data / "slides" / name, 2 * scans[scan].number("mpp")
        for row in (row for row in read_fields(LABELS) if row["scan"] == scan):
            tenths, corner = tenths_of(row), {axis: row.number(axis) / 2 - RIM_UM / mpp for axis in "xy"}
            if tenths["tumor"] >= TUMOR_TENTHS or not (tenths["tumor"] or tenths["cannot_tell"]):
                fields.append({"slide": slide, "label": "tumor" if tenths["tumor"] else "other", **corner})
        is_cancer = scans[scan]["nature"] == "malignant"
        yield {"set": "Whole scans", "slide": slide, "case": scans[scan]["case"], "tumor": is_cancer, "mpp": mpp}
    write_table(out / "fields.csv", ["slide", "x", "y", "label"], fields)


def crops(data, wanted):
    for row in read_table(data / "sections/cases.csv", ["crop", "case"]):
        if row["crop"] and wanted(row["case"]):
            yield {"set": "Crops of 1.5 mm", "slide": data / "sections" / row["crop"], **row.cells}


def with_mask(row, tumor, out):
    if tumor.mean() < LEAST_TUMOR:
        return row | {"tumor": None if tumor.any() else False}
    Image.fromarray(tumor).save(mask := out / "masks" / f"{row['set']} {row['slide'].stem}.png")
    return row | {"tumor": True, "mask": mask}


def labelled_images(recipe, data, out):
    """One image of each left-out patient in each group."""
    for images in (images for images in recipe.sets if images.name in SETS):
        for group in images.groups:
            files = {images.case_of(file): file for file in files_of(images, group, data)}
            for case, file in files.items():
                if not recipe.is_fitted(case) and (picture := read_picture(images, group, file, data)):
                    row = {"set": SETS[images.name], "slide": file, "case": case, "mpp": images.mpp}
                    yield with_mask(row, picture.labels & BIT["tumor"] > 0, out)


def lung(data, out):
    for file, tumor, _ in lung_fields(data):
        yield with_mask({"set": "Lung fields", "slide": file, "case": f"lung {file.stem}", "mpp": 1}, tumor, out)


def score(name, rows, head, out, fields=None, steadiness=False):
    write_table(out / f"{name}.csv", COLUMNS, rows)
    sections, options = read_sections(out / f"{name}.csv", fields), BuildOptions(head=head, max_anchors=1)
    return evaluate_sections(
        sections, options, None, out / "banks", out / f"{name}.png", Monitor(), steadiness=steadiness
    )


def cross_validate(data, folder, out):
    heads, outcomes = fold_heads(folder), []
    for head in sorted(set(heads.values())):
        rows = crops(data, lambda case, head=head: heads[case.casefold()] == head)
        outcomes += score(head.stem, rows, head, out, steadiness=True).outcomes
    print(score_set(outcomes).describe("Crops, with the organ left out"))
    for one in outcomes:
        moved = "" if one.area_range is None else f", area range {one.area_range:.0%}"
        print(
            f"{Path(one.slide).name}: {one.status}, score {one.score:.2f}, suspicious {one.suspicious_share:.0%}{moved}"
        )


def print_points(card):
    print("\n| Signal | Present from | Absent under |", " | ".join(TALLIES), "|")
    for name, point in (*card.points.items(), *card.pattern_points.items()):
        tallies = (f"{getattr(point, kind).right:.0f} of {getattr(point, kind).cases}" for kind in TALLIES)
        print(f"| {name} | {point.present_from} | {point.absent_under} |", " | ".join(tallies), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--head", type=Path)
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--without-scans", action="store_true", help="leave out the whole scans and their copies")
    args = parser.parse_args()
    recipe, data, out = read_recipe(), args.data.absolute(), args.out.absolute()
    (out / "masks").mkdir(parents=True, exist_ok=True)
    print(score("images", [*labelled_images(recipe, data, out), *lung(data, out)], args.head, out).describe())
    if not args.without_scans:
        rows = [*whole_scans(data, out), *crops(data, lambda case: not recipe.is_fitted(case))]
        print(score("sections", rows, args.head, out, out / "fields.csv", steadiness=True).describe())
    if args.folds:
        cross_validate(data, args.folds, out)
    print_points(HeadFile.read(args.head).card)


if __name__ == "__main__":
    main()
