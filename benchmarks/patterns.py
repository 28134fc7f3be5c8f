"""How many plain findings of real crops are named, and how many statuses are wrong.

python benchmarks/patterns.py DATA OUT [--head FILE | --folds FOLDER] [--only CROP]...

DATA holds sections/cases.csv and sections/patterns.csv, whose fields are model-labelled. With --folds, each crop is
built with the fit that left its organ out; FOLDER is as `slidebank fit --network` writes it. OUT gets the banks.

A finding is plain if at least 3 labelled fields of the crop show it. It is named if "Describe this" names it.
`absent` is wrong if any labelled field shows the signal. `present` is judged on the labelled fields too: it is right if
one shows it, wrong if none does although the model shows it in two of them, and otherwise cannot be judged.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from data import fold_heads

from napari_slidebank import build_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.exchange.tables import read_table

PLAIN_FIELDS, CONTRADICTING_FIELDS = 3, 2
PATTERNS = {
    "glands": "glands",
    "solid": "solid_sheets",
    "squamous": "squamous_epithelium",
    "spindle": "spindle_cells",
    "collagen": "fibrosis",
    "lymphoid": "lymphocytes",
    "pus": "acute_inflammation",
    "vessel": "blood_vessel",
    "pigment": "pigment",
    "crush": "crush",
}
CLASSES = {"fat": "adipose", "muscle": "muscle", "blood": "blood", "mucin": "mucin", "necrosis": "necrosis"}
SIGNALS = PATTERNS | CLASSES


def labelled_fields(data):
    """By crop, each field's box and signals."""
    fields = defaultdict(list)
    for row in read_table(data / "sections/patterns.csv", ["file", "x", "y", "side", "labels"]):
        if "skip" not in (labels := row["labels"].replace(";", " ").split()):
            box = Box(*(int(row.number(name)) for name in ("x", "y", "side", "side")))
            fields[row["file"]].append((box, {SIGNALS[label] for label in labels}))
    return fields


def verdict(view, signal, fields):
    """Of the model's status."""
    status, is_labelled = view.findings[signal].status, any(signal in labels for _, labels in fields)
    if status == "absent":
        return "wrong" if is_labelled else "right"
    if is_labelled:
        return "right"
    mask = view.tissue_map.mask(signal) if signal in view.tissue_map.classes else view.patterns.mask(signal)
    shown = sum(mask[view.grid.squares(box)].mean() > 0.25 for box, _ in fields)
    return "wrong" if shown >= CONTRADICTING_FIELDS else "not judged"


def score(bank, fields):
    """A tally for each signal."""
    answer, view = bank.ask("Describe this"), Bank(bank.path).view
    named, tallies = {clause["signal"] for clause in answer["clauses"]}, defaultdict(Counter)
    for signal in SIGNALS.values():
        showing, found, tally = sum(signal in labels for _, labels in fields), view.findings[signal], tallies[signal]
        if showing >= PLAIN_FIELDS:
            tally.update(plain=1, named=signal in named, present=found.status == "present")
            tally.update(offered=found.status == "present" or found.impression == "suspected")
        tally.update(described=signal in named, unlabelled=signal in named and not showing)
        if found.status != "unknown":
            tally[verdict(view, signal, fields)] += 1
    missed = [signal for signal, tally in tallies.items() if tally["plain"] and not tally["named"]]
    wrong = [f"{signal} {view.findings[signal].status}" for signal, tally in tallies.items() if tally["wrong"]]
    print(f"{bank.path.stem}: {answer['answer']}\n  not named: {missed}; wrong: {wrong}")
    return tallies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--head", type=Path)
    model.add_argument("--folds", type=Path)
    parser.add_argument("--only", action="append", metavar="CROP", help="such as erosion-he.tif")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    fields, totals = labelled_fields(args.data), defaultdict(Counter)
    heads = fold_heads(args.folds) if args.folds else {}
    for row in read_table(args.data / "sections/cases.csv", ["crop", "case"]):
        crop, head = row["crop"], heads.get(row["case"].casefold(), args.head)
        if crop not in fields or crop not in (args.only or fields):
            continue
        if args.folds and not head:
            print(f"{crop}: no fold left its organ out")
            continue
        bank = build_bank(args.data / "sections" / crop, args.out / f"{Path(crop).stem}.slidebank", head=head)
        for signal, tally in score(bank, fields[crop]).items():
            for name in (signal, "all", "patterns" if signal in PATTERNS.values() else "classes"):
                totals[name].update(tally)
    columns = {"plain": "Plain", "named": "named", "present": "present", "offered": "present or suspected"}
    columns |= {"described": "In a description", "unlabelled": "in no labelled field"}
    columns |= {"right": "Statuses right", "wrong": "wrong", "not judged": "not judged"}
    print("\n| Signal |", " | ".join(columns.values()), "|")
    for name in (*SIGNALS.values(), "patterns", "classes", "all"):
        print(f"| {name} |", " | ".join(str(int(totals[name][column])) for column in columns), "|")
    if not args.folds:
        print("Without --folds, the head may have been fitted on these crops' cases.")


if __name__ == "__main__":
    main()
