"""How the map improves with marks, how a lesson carries between slides, and what learning costs.

python benchmarks/learning.py [OUT] [--strokes DATA] [--timed BANK]

OUT is the folder that accuracy.py has filled. A mark is a labelled field of 256 µm, drawn at random.
With --strokes, thin strokes are drawn at random in each field of DATA/regions/lung. No setting is chosen on those.
"""

import argparse
import copy
import shutil
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from data import lung_fields
from shapely import affinity

from napari_slidebank import build_bank
from napari_slidebank.bank.log import Work
from napari_slidebank.bank.records import SlideRecord
from napari_slidebank.bank.store import Store
from napari_slidebank.bank.work import Edit, Review
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.scales import FIELD_UM
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.classes import NOT_TUMOR, strokes_for
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.lessons import gather_lesson
from napari_slidebank.evidence.view import EvidenceView
from napari_slidebank.training.scoring.section_list import read_sections

CALLED_FROM = 0.3  # of a field
MARKS = ((0, 0), (2, 0), (0, 2), (1, 1), (2, 2), (3, 3), (4, 4))  # of tumor, and of other tissue
DRAWS = 6
STROKE_UM, STROKES, TRIES = (80, 12), (0, 1, 2, 4), 300  # so many in tumor, and so many outside it
HAS_TUMOR = Review(signal="tumor", status="present")


def after(bank, *steps):
    """The bank as if these were the user's only steps. Its file is not changed."""
    changed = copy.copy(bank)
    changed._views = [EvidenceView(replace(bank.view.snapshot, work=Work(steps)))]
    return changed


def thin_strokes(mask, count, random):
    """Strokes at random places and angles that lie in a mask at 1 µm/px, or most nearly so where it is too narrow."""
    places, tried = np.argwhere(mask)[:, ::-1], []
    lattice = shapely.multipoints(np.mgrid[-0.5:0.5:21j, -0.5:0.5:4j].reshape(2, -1).T * STROKE_UM)
    for x, y in places[random.integers(len(places), size=TRIES)]:
        laid = affinity.translate(affinity.rotate(lattice, random.uniform(0, 180)), x, y)
        points = shapely.get_coordinates(laid).round().astype(int)[:, ::-1]
        if (points >= 0).all() and (points < mask.shape).all():
            tried.append((min(mask[tuple(points.T)].mean(), 0.95), laid.convex_hull))
    chosen = []
    for _, stroke in sorted(tried, key=lambda one: -one[0]):
        if len(chosen) < count and not any(stroke.intersects(other) for other in chosen):
            chosen.append(stroke)
    return chosen


def dice_after(bank, inside, outside, tumor, scored=True):
    """Of every pixel, once the map has learnt from strokes of tumor and of what is not."""
    shapes = [*((one, "Tumor") for one in inside), *((one, NOT_TUMOR) for one in outside)]
    strokes = [stroke for shape in shapes for stroke in strokes_for(bank.view, *shape)]
    view = after(bank, HAS_TUMOR, Edit(strokes=strokes, learn=True)).view
    rows, cols = (np.arange(side) // round(view.grid.card.square_um) for side in tumor.shape)
    mapped = view.tissue_map.mask("tumor")[np.ix_(rows, cols)] & scored
    return 2 * (mapped & tumor).sum() / (mapped.sum() + tumor.sum())


def lung_strokes(data, head):
    dice = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for file, tumor, other in (field for field in lung_fields(data) if field.is_cancer):
            bank = Bank(build_bank(file, Path(folder, f"{file.stem}.slidebank"), mpp=1, head=head, max_anchors=1).path)
            for draw in range(DRAWS):
                random = np.random.default_rng(draw)
                inside, outside = (thin_strokes(mask, max(STROKES), random) for mask in (tumor, other))
                for count in STROKES:
                    dice[count].append(dice_after(bank, inside[:count], outside[:count], tumor))
    for count, values in dice.items():
        print(f"Lung, {len(values) // DRAWS} fields, {count} + {count} strokes: Dice {np.mean(values):.3f}")


class Scan:
    def __init__(self, section, bank):
        self.name, self.case, self.bank = f"{section.case[:22]} {section.slide.stem}", section.case, bank
        side = FIELD_UM / bank.view.grid.mpp[0]
        self.fields = [(Box.from_edges(x, y, x + side, y + side), label) for x, y, label in section.fields]
        self.tumor, self.other = ([f for f in self.fields if (f[1] == "tumor") == wanted] for wanted in (True, False))

    def after(self, *steps):
        return after(self.bank, *steps)

    def marked(self, counts, random, other_as):
        sides = zip((self.tumor, self.other), counts, strict=True)
        marks = [side[index] for side, count in sides for index in random.permutation(len(side))[:count]]
        shapes = [(shapely.box(*box.edges), other_as if label == "other" else label) for box, label in marks]
        strokes = [stroke for shape in shapes for stroke in strokes_for(self.bank.view, *shape)]
        return self.after(HAS_TUMOR, Edit(strokes=strokes, learn=True)), marks

    def called(self, view, marks=()):
        """The shares of the unmarked tumor fields, and of the other ones, that are called tumor."""
        mask = view.tissue_map.mask("tumor")
        sides = ([box for box, label in side if (box, label) not in marks] for side in (self.tumor, self.other))
        return [
            np.mean([mask[view.grid.squares(box)].mean() >= CALLED_FROM for box in side] or np.nan) for side in sides
        ]


def load_scans(out):
    banks = {Store(path).record("slide", SlideRecord).path: path for path in (out / "banks").glob("*.slidebank")}
    sections = read_sections(out / "sections.csv", out / "fields.csv")
    return [(one, Scan(one, Bank(banks[str(one.slide)]))) for one in sections if one.group == "Whole scans"]


def by_case(results):
    cases = defaultdict(list)
    for scan, value in results:
        cases[scan.case].append(value)
    return np.nanmean([np.nanmean(values, axis=0) for values in cases.values()], axis=0)


def curve(scans, other_as, counts=MARKS, draws=DRAWS):
    for count in counts:
        results = []
        for scan in scans:
            random = np.random.default_rng(0)
            drawn = (scan.marked(count, random, other_as) for _ in range(draws if any(count) else 1))
            results.append((scan, np.mean([scan.called(bank.view, marks) for bank, marks in drawn], axis=0)))
        each = "; ".join(f"{found:.0%}/{false:.0%}" for _, (found, false) in results)
        print(f"{count[0]} + {count[1]} marks, others as {other_as}: found {by_case(results)[0]:.0%},", end=" ")
        print(f"others called {by_case(results)[1]:.0%} ({each})", flush=True)


def transfer(cancers, benign):
    """Each cancer's lesson of 3 + 3 marks, on every other scan."""
    for source in cancers:
        lesson = Edit(lesson=gather_lesson([source.marked((3, 3), np.random.default_rng(0), "other")[0]]))
        for scan in (one for one in cancers if one is not source):
            before, after = scan.after(HAS_TUMOR).view, scan.after(HAS_TUMOR, lesson).view
            change = " to ".join("{:.0%}/{:.0%}".format(*scan.called(view)) for view in (before, after))
            print(f"{source.name} on {scan.name}: {change}, at a distance of {after.learning.lesson_distance}")
        views = [scan.after(lesson).view for scan in benign]
        statuses = [view.findings["tumor"].status for view in views]
        print(
            f"{source.name} on {len(views)} benign scans: {statuses.count('present')} present, "
            f"{statuses.count('absent')} absent, "
            f"{sum(view.learning.is_unlike_lesson for view in views)} flagged as unlike, "
            f"{np.mean([view.record.suspicious_mm2 / view.record.tissue_mm2 for view in views]):.1%} suspicious",
            flush=True,
        )


def cost(path):
    """From the edit to every finding, beside the same for a stroke that is not learnt from."""
    with tempfile.TemporaryDirectory() as folder:
        bank, times = Bank(shutil.copy(path, folder)), {False: [], True: []}
        grid, cells = bank.view.grid, np.argwhere(bank.view.tissue_map.judged)
        for number, cell in enumerate(np.random.default_rng(0).permutation(cells)[:12]):
            box, learn = grid.box_around(tuple(cell[::-1] * grid.square_px), FIELD_UM), number >= 4
            started = time.perf_counter()
            edit(bank, [Annotation(shapely.box(*box.edges), ("tumor", "stroma")[number % 2])], learn or None)
            _ = bank.view.findings
            times[learn].append(time.perf_counter() - started)
        plain, learning = np.median(times[False]), np.median(times[True])
        print(f"{bank.view.record.tissue_mm2:.0f} mm²: an edit {plain:.2f} s, with learning {learning:.2f} s,", end=" ")
        print(f"{learning / plain:.1f} times as long")


def many_signals(path):
    with tempfile.TemporaryDirectory() as folder:
        store, times = Bank(shutil.copy(path, folder)).store, {}
        for count in (10, 100, 1000):
            for number in range(len(store.steps()), count):
                store.add_step(Review(signal=f"finding_{number}", status="present"))
            started = time.perf_counter()
            _ = Bank(store.path).view.findings
            times[count] = time.perf_counter() - started
        print(f"Opening with 1,000 named signals: {times[1000]:.2f} s, {times[1000] / times[10]:.1f} times 10's")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("--strokes", type=Path, help="the folder of test data")
    parser.add_argument("--head", type=Path, help="for --strokes, in place of the shipped one")
    parser.add_argument("--timed", type=Path, help="a large bank")
    args = parser.parse_args()
    if args.timed:
        cost(args.timed)
        many_signals(args.timed)
    if args.strokes:
        lung_strokes(args.strokes, args.head)
    if not args.out:
        return
    scans = load_scans(args.out)
    cancers = [scan for _, scan in scans if scan.tumor and scan.other]
    print("Scans:", "; ".join(f"{scan.name} ({len(scan.tumor)} + {len(scan.other)} fields)" for scan in cancers))
    curve(cancers, "stroma")
    curve(cancers, "other", [(3, 3)])
    transfer(cancers, [scan for section, scan in scans if not section.has_tumor])


if __name__ == "__main__":
    main()
