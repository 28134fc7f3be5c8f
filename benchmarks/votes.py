"""Do the three branches and the panel's agents add anything? Questions on the atlas's crops, with each part left out.

python benchmarks/votes.py DATA OUT [--folds FOLDER] [--labels FOLDER] [--crop NAME]... [--without-panel]

DATA holds `sections/`. With --folds, each crop is built with the fit that left its organ out. Without, only the crops
that the shipped network was not fitted on are asked about. OUT gets the questions, the banks and every answer.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

from data import LABELS

from napari_slidebank.builder.options import BuildOptions
from napari_slidebank.core.progress import Monitor
from napari_slidebank.exchange.tables import read_table
from napari_slidebank.slide import open_slide
from napari_slidebank.training.labelled_fields import read_fields, read_scans, tenths_of
from napari_slidebank.training.recipe import read_recipe
from napari_slidebank.training.scoring.questions import Trial, evaluate_questions
from napari_slidebank.training.scoring.results import summarize
from napari_slidebank.vocabulary import load_ontology

# Each signal, its name in a question, and its name in sections/patterns.csv where that means the same.
SIGNALS = {
    "adipose": ("fat", "fat"),
    "necrosis": ("necrosis", "necrosis"),
    "muscle": ("muscle", "muscle"),
    "blood": ("blood", "blood"),
    "mucin": ("mucin", "mucin"),
    "lymphocytes": ("a lymphocytic infiltrate", "lymphoid"),
    "glands": ("glandular architecture", "glands"),
    "papillae": ("papillary architecture", None),
    "solid_sheets": ("solid growth", None),  # that file's `solid` includes liver plates
    "squamous_epithelium": ("squamous epithelium", "squamous"),
    "spindle_cells": ("spindle cell morphology", None),
    "fibrosis": ("fibrosis", "collagen"),
    "desmoplasia": ("desmoplasia", None),
    "acute_inflammation": ("acute inflammation", "pus"),
    "granuloma": ("a granuloma", None),
}
TYPES = ["Adenocarcinoma", "Squamous cell carcinoma", "Sarcoma", "Neuroendocrine tumor"]
LEAST_FIELDS, LEAST_TENTHS = 2, 2  # of a crop that show a signal, and of a field that shows a class
LEAST_IN_SCAN = 50  # labelled fields, for a scan to be without a signal


def scan_labels(labels):
    """For each scan, each field's middle, what it plainly shows, and what it has any of."""
    fields = defaultdict(list)
    for row in read_fields(labels):
        tenths, patterns = tenths_of(row), set(row["patterns"].split())
        middle = [row.number(axis) + row.number("side") / 2 for axis in "xy"]
        plain = patterns | {name for name, count in tenths.items() if count >= LEAST_TENTHS}
        fields[row["scan"]].append((middle, plain, patterns | set(tenths)))
    return fields


def findings(crop, file, fields, own_labels):
    """Present in two labelled fields of the crop, or absent from every labelled field of its whole scan."""
    with open_slide(file) as slide:
        side = slide.width * slide.mpp[0] / crop.number("scan_mpp")
    left, top = crop.number("crop_x"), crop.number("crop_y")
    inside = Counter(s for (x, y), plain, _ in fields if 0 <= x - left < side and 0 <= y - top < side for s in plain)
    anywhere = {name for _, _, some in fields for name in some}
    present = [name for name, (_, own) in SIGNALS.items() if max(inside[name], own_labels[own]) >= LEAST_FIELDS]
    absent = [name for name, (_, own) in SIGNALS.items() if name not in anywhere and not own_labels[own]]
    return present, absent if len(fields) >= LEAST_IN_SCAN else []


def questions_on(crop, present, absent):
    """As many on what is absent as on what is present. The same at each run."""
    chance, yes_no = random.Random(crop["crop"]), ["Yes", "No"]
    yield "tumor", "Is there tumor?", yes_no, crop["tumor"].capitalize()
    if named := [name for name in TYPES if name.lower() in crop["diagnosis"]]:
        yield "tumor type", "What is the tumor type?", TYPES, named[0]
    for signal in [*present, *chance.sample(absent, min(len(absent), max(len(present), 1)))]:
        yield signal, f"Is there {SIGNALS[signal][0]}?", yes_no, "Yes" if signal in present else "No"
    for signal in present if len(absent) >= 3 else ():
        options = [SIGNALS[name][0].capitalize() for name in (signal, *chance.sample(absent, 3))]
        yield "one of four", "Which of these is present?", options, options[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--crop", action="append", help="only this file of sections/")
    parser.add_argument("--without-panel", action="store_true")
    args = parser.parse_args()
    recipe, folder = read_recipe(), args.data / "sections"
    scans, fields, own_labels = read_scans(args.labels), scan_labels(args.labels), defaultdict(Counter)
    for row in read_table(folder / "patterns.csv", ["file", "labels"]):
        own_labels[row["file"]].update(row["labels"].split())

    by_head = defaultdict(list)
    for crop in read_table(folder / "cases.csv", ["crop", "case"]):
        name, scan = crop["crop"], Path(crop["crop"]).stem
        if name not in (args.crop or [name]) or not name or (not args.folds and recipe.is_fitted(crop["case"])):
            continue
        fold = recipe.fold_of(scans[scan]["organ"])
        for asked in questions_on(crop, *findings(crop, folder / name, fields[scan], own_labels[name])):
            entry = dict(zip(("Topic", "Question", "Choice", "Answer"), asked, strict=True))
            by_head[fold if args.folds else "shipped"].append({"Id": name, **entry})
    if not by_head:
        parser.error("no crop is left that the network was not fitted on")

    args.out.mkdir(parents=True, exist_ok=True)
    parts = []
    for fold, entries in by_head.items():
        (file := args.out / f"{fold}.json").write_text(json.dumps(entries, indent=1))
        options = BuildOptions(head=args.folds and args.folds / f"{fold}.safetensors")
        trial = Trial(banks=args.out / "banks", build=options, ablations=True, panel=not args.without_panel)
        parts.append(evaluate_questions(file, folder, trial, Monitor()))
    outcomes = [outcome for part in parts for outcome in part.outcomes]
    seconds = [part.seconds.build_per_slide for part in parts for _ in range(part.slides)]
    skipped = {name: reason for part in parts for name, reason in part.skipped_slides.items()}
    results = summarize(
        load_ontology(), "measured", outcomes, seconds, skipped, sum(p.skipped_questions for p in parts)
    )
    (args.out / "results.json").write_text(results.model_dump_json(indent=1))
    print(results.describe())


if __name__ == "__main__":
    main()
