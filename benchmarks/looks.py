"""The recall of a report's loop with and without retrieval, and of the guided looks, on sections that were left out.

python benchmarks/looks.py BANK...

Each bank is of one of the slides that accuracy.py lists, and is left as it is. A finding is a class or a pattern that
some model-labelled field of the slide shows. A place shows it if its middle lies in such a field.
"""

import argparse
import math
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from accuracy import SLIDES, TUMOR_TENTHS
from data import LABELS

from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.looks import guided_look
from napari_slidebank.report import Checklist, write_report
from napari_slidebank.training.labelled_fields import read_fields, tenths_of

FIRST = 3


def labelled(view):
    """The fields that show each finding, and the number of all fields."""
    rows = [row for row in read_fields(LABELS) if row["scan"] == SLIDES[Path(view.slide.path).name]]
    showing = defaultdict(list)
    for row in rows:
        box = Box(*(round(row.number(key) / 2) for key in ("x", "y", "side", "side")))
        names = {name for name, tenths in tenths_of(row).items() if tenths >= TUMOR_TENTHS} | {*row["patterns"].split()}
        for name in names & view.findings.keys() - {"tumor"}:
            showing[name].append(box)
    return dict(sorted(showing.items())), len(rows)


def outcomes(bank):
    showing, fields = labelled(bank.view)
    looks = {name: guided_look(bank.view, name) for name in showing}
    checklist = Checklist(fields={name: {"signals": [name]} for name in showing})
    reports = {"without": write_report(bank, checklist, Monitor(), rounds=0, clusters=0)}
    reports["with"] = write_report(bank, checklist, Monitor())
    for name, boxes in showing.items():

        def shows(places, boxes=boxes):
            return any(box.contains(*place.box.center) for place in places for box in boxes)

        found = {"findings": 1}
        for how, report in reports.items():
            field = report.field(name)
            found[f"stated {how} retrieval"] = is_stated = field.value == "Present"
            found[f"denied {how} retrieval"] = field.supported and not is_stated
            found[f"stated, or in the first {FIRST} places, {how} retrieval"] = is_stated or shows(field.places[:FIRST])
            found[f"stated, or in any place, {how} retrieval"] = is_stated or shows(field.places)
        found |= {f"in the first {count} of the guided look": shows(looks[name][:count]) for count in (1, FIRST, 12)}
        missed = math.comb(fields - len(boxes), FIRST) / math.comb(fields, FIRST)
        found[f"in {FIRST} fields drawn at random"] = 1 - missed
        rank = next((number for number, one in enumerate(looks[name], 1) if shows([one])), "none")
        print(f"  {name}: in {len(boxes)} of {fields} fields; first shown by field {rank} of its look")
        yield found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banks", type=Path, nargs="+")
    counts = Counter()
    for path in parser.parse_args().banks:
        print(path.name)
        with TemporaryDirectory() as folder:
            for found in outcomes(Bank(shutil.copy(path, folder))):
                counts.update(found)
    print(*(f"{name}: {round(count, 1) + 0}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
