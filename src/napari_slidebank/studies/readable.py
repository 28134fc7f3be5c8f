"""The table as people read it, in the window and in a workbook: a column for each result that any row has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..bank.records import IMPRESSIONS
from ..exchange.tables import Sheet, column_key
from ..vocabulary import definitions
from .digest import Number
from .listing import Entry, own_columns
from .privacy import without_folders
from .results import STATUSES, UNSETTLED, Result, results_of
from .table import Row

NAMING = {"slide": "Slide", "slides": "Slides", "core": "Core", "region": "Region"}
SETTINGS = ("mpp", "tumor")  # of a build, in the slide list
MARGIN, STATE, TUMOR = "Margin width", "State", "Tumor"
FORMATS = {"mm": "0.00", "mm²": "0.00", "%": "0.0", "×": "0.00", "OD": "0.00", "per mm²": "#,##0.0", "": "#,##0"}
EXTREMES = {"max": "The largest is kept.", "min": "The smallest is kept."}
METHODS = ("Result", "Unit", "Method", "Over several slides", "Name for scripts")
FINDING = "Present or absent, by the user's word or a model's earned call. Empty where that is not settled."
ADDED_FINDING = "Present if any H&E slide shows it, and absent if every one lacks it."


@dataclass(frozen=True)
class Table:
    groups: Sequence[Sequence[Entry]]  # the slides of each row
    rows: Sequence[Row]  # as scripts get them
    keys: Sequence[str]  # the columns that tell the rows apart

    @cached_property
    def _entries(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group]

    @cached_property
    def all_numbers(self) -> dict[Result, list[Number]]:
        results = (one for one in results_of(self._entries) if one != Result("tumor", is_finding=True))
        return {result: [result.of(group) for group in self.groups] for result in results}

    @cached_property
    def numbers(self) -> dict[Result, list[Number]]:
        """Without the results that no row has."""
        return {result: own for result, own in self.all_numbers.items() if any(one.value is not None for one in own)}

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        """The columns before the results, by their headings: the keys, the user's, the state and tumor."""
        first = self.rows[0] if self.rows else {}
        listed = (name for name in own_columns(self._entries) if name in self.keys or column_key(name) not in SETTINGS)
        own = {f"{name} (list)" if f"{name} (list)" in first else name: name for name in listed}
        ours = {name: heading for name, heading in NAMING.items() if name in first and name not in own}
        taken = set(map(column_key, (*ours.values(), MARGIN, STATE, TUMOR, *(one.heading for one in self.numbers))))
        headings = {key: f"{name} (list)" if column_key(name) in taken else name for key, name in own.items()} | ours
        order = dict.fromkeys([*self.keys, *headings] if self.rows else [])
        columns = {headings[key]: [row.get(key) or "" for row in self.rows] for key in order}
        columns[MARGIN] = [f"{um:g} µm" if (um := row.get("margin_um")) else "" for row in self.rows]
        columns[STATE] = [row["state"] for row in self.rows]
        columns[TUMOR] = [
            str(IMPRESSIONS.get(row["tumor_impression"], row["tumor_status"])).lower()
            if any(one.digest and one.digest.is_he for one in group)
            else ""
            for row, group in zip(self.rows, self.groups, strict=True)
        ]
        return {heading: cells for heading, cells in columns.items() if any(cells)}

    def name_of(self, index: int) -> str:
        row = self.rows[index]
        cells = [row.get(key) for key in self.keys]
        return ", ".join(filter(None, cells if cells[0] else [row.get("slides"), *cells]))

    def sheets(self) -> list[Sheet]:
        """The results, then what a reader needs to judge them."""
        cells = [
            [STATUSES[one.value] if result.is_finding and one.value is not None else one.value for one in own]
            for result, own in self.numbers.items()
        ]
        formats = {result.heading: FORMATS.get(result.unit, "0.0") for result in self.numbers}
        intervals = [
            (self.name_of(index), result.label, result.unit, own[index].value, *interval)
            for index in range(len(self.rows))
            for result, own in self.numbers.items()
            if (interval := own[index].interval)
        ]
        ranges = dict.fromkeys(("Value", "Low", "High"), "#,##0.00")
        sheets = [
            Sheet("Results", [*self.texts, *formats], list(zip(*self.texts.values(), *cells, strict=True)), formats),
            Sheet("Intervals", ["Row", "Measurement", "Unit", *ranges], intervals, ranges),
            Sheet("Units and methods", METHODS, [*self._methods()], is_prose=True),
            Sheet("Notes", ["Row", "About", "Note"], [*self._notes()], is_prose=True),
        ]
        return [sheet for sheet in sheets if sheet.rows or sheet is sheets[0]]

    def _methods(self) -> Iterator[tuple[str, ...]]:
        for result, own in self.numbers.items():
            if result.is_finding:
                yield result.label, "", FINDING, ADDED_FINDING, f"signal:{result.name}"
                continue
            one = definitions()[result.name]
            is_summed = one.across_slides == "sum" or all(number.weight is None for number in own)
            added = "Summed." if is_summed else "Weighted by what it was measured over."
            method = f"{one.definition} {one.source}".strip()
            yield result.label, result.unit, method, EXTREMES.get(one.across_slides or "", added), result.name
        for models in dict.fromkeys(one.digest.models for one in self._entries if one.digest):
            yield "Software and models", "", without_folders(models, ()), "", "models"

    def _notes(self) -> Iterator[tuple[str, str, str]]:
        """A note that holds for all the rows is given once."""
        by_row = [[note for note in self._notes_on(index) if note[1]] for index in range(len(self.rows))]
        counts = Counter(note for notes in by_row for note in notes)
        general = [note for note, count in counts.items() if count == len(by_row) > 1]
        yield from (("All", *note) for note in general)
        for index, notes in enumerate(by_row):
            yield from ((self.name_of(index), *note) for note in notes if note not in general)

    def _notes_on(self, index: int) -> Iterator[tuple[str, str]]:
        """What each is about, and its text. Cells that are empty for the same reason share one."""
        row, group = self.rows[index], self.groups[index]
        digests, folders = [one.digest for one in group if one.digest], [path for one in group for path in one.folders]
        yield from (("State", row["reason"]), ("Warning", row["warnings"]))
        if row["signed_off"]:
            yield "Signed off", "; ".join(dict.fromkeys(one.signed_off for one in digests))
        gaps = defaultdict[str, list[str]](list)
        for result, own in self.all_numbers.items() if digests else ():
            number = own[index]
            if number.reason and number.reason != UNSETTLED and (number.applies or result in self.numbers):
                gaps[without_folders(number.reason, folders)].append(result.label)
        yield from ((f"Empty: {', '.join(labels)}", reason) for reason, labels in gaps.items())
