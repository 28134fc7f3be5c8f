"""What a step, an undo and opening the bank cost after N of the user's steps, and after ten times as many.

python benchmarks/steps.py BANK [--steps 200]
"""

import argparse
import shutil
import tempfile
import time
from statistics import median

import numpy as np
import shapely

from napari_slidebank.bank.work import Call, Edit, Note, Region, Review, Stroke
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import take_step, undo

ROUNDS = 3
KINDS = {
    "mitosis calls": lambda n, point, anchor: Call(table="mitoses", point=point, type="mitosis"),
    "notes": lambda n, point, anchor: Note(number=n + 1, text="A note", tail=(0, 0), tip=point),
    "regions": lambda n, point, anchor: Region(name=f"Region {n}", geometry=shapely.Point(point).buffer(200).wkt),
    "reviews": lambda n, point, anchor: Review(signal="stroma", anchor=anchor, status=("present", "absent")[n % 2]),
    "strokes": lambda n, point, anchor: Edit(strokes=[Stroke.on(shapely.Point(point), 40, "paint", "stroma")]),
}


def cpu_ms(action, *arguments):
    """With the findings that follow, as the dock shows them."""
    started = time.process_time()
    bank = action(*arguments)
    assert (bank if isinstance(bank, Bank) else arguments[0]).view.findings
    return 1000 * (time.process_time() - started)


def costs(source, make_step, count):
    with tempfile.TemporaryDirectory() as folder:
        bank = Bank(shutil.copy(source, folder))
        view, anchors = bank.view, list(bank.view.snapshot.anchors)
        squares = np.random.default_rng(0).choice(np.argwhere(view.tissue_map.judged), count + ROUNDS)
        points = ((squares[:, ::-1] + 0.5) * view.grid.square_px).tolist()
        steps = [make_step(n, point, anchors[n % len(anchors)]) for n, point in enumerate(points)]
        cpu_ms(take_step, bank, *steps[:count])
        adding = [cpu_ms(take_step, bank, step) for step in steps[count:]]
        undoing = [cpu_ms(undo, bank) for _ in range(ROUNDS)]
        return median(adding), median(undoing), median(cpu_ms(Bank, bank.path) for _ in range(ROUNDS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bank")
    parser.add_argument("--steps", type=int, default=200)
    given = parser.parse_args()
    print(f"CPU ms after {given.steps} and {10 * given.steps} steps, and their ratio")
    print("| Steps | Adding | Undoing | Opening |\n|---|---|---|---|")
    for kind, make_step in KINDS.items():
        few, many = (costs(given.bank, make_step, count) for count in (given.steps, 10 * given.steps))
        print(f"| {kind} |", *(f"{a:.0f}, {b:.0f}: {b / a:.1f} |" for a, b in zip(few, many, strict=True)), flush=True)


if __name__ == "__main__":
    main()
