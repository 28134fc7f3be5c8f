"""One result between groups. The unit is the case, since slides or cores of one patient are not independent."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..bank.records import Record
from ..core.files import path_text
from ..evidence.amounts import quantity
from ..exchange.tables import column_key
from ..language.regions import listed
from .cases import NOT_GIVEN, case_column, cell_of, grouped, unlike_widths
from .listing import Entry, old_carries, own_columns
from .parts import REGION, in_region, region_names, with_cores
from .privacy import name_if_path
from .results import STATUSES, Result, in_sentence
from .significance import LEAST_CASES, LEVEL, run_test

MOST_GROUPS = 12
UNLIKE = "Tumor is marked on some slides, where a score may count it alone, but not on {}."
UNLIKE_WIDTHS = "The slides have margins of different widths ({} µm), which can make or hide a difference."
Why = Literal["provisional", "missing", "no group", "design"]
WHY = {"provisional": "Provisional, and left out", "missing": "Without a value, and left out"}


class Source(Record):
    name: str
    bank: str | None
    region: str | None


class Case(Record):
    """A case's slides in one group."""

    name: str
    group: str | None
    value: float | None
    text: str  # the value, or why it is left out
    left_out: Why | None = None
    signed_off: bool
    slides: tuple[Source, ...]  # first the one that weighs most


class Group(Record):
    name: str
    n: int
    median: float | None = None
    quartiles: tuple[float, float] | None = None
    present: int | None = None  # of a finding
    points: tuple[Case, ...]


class Comparison(Record):
    name: str  # of the measurement or the signal
    marker: str | None
    is_finding: bool
    label: str
    unit: str
    column: str
    region: str | None
    groups: tuple[Group, ...]
    left_out: tuple[Case, ...]
    paired: bool
    test: str | None
    p: float | None
    higher: str | None  # of two groups, where the test shows it
    reason: str | None  # why there is no test
    summary: str = ""
    details: tuple[str, ...] = ()

    @property
    def result(self) -> Result:
        return Result(self.name, self.marker, self.is_finding)

    @property
    def differs(self) -> bool:
        return self.p is not None and self.p < LEVEL

    @property
    def test_text(self) -> str:
        if self.p is None:
            return self.reason or ""
        # Never rounded across the level.
        digits = next((count for count in (2, 3, 4) if (float(f"{self.p:.{count}g}") < LEVEL) == self.differs), 6)
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.{digits}g}"
        return f"{self.test}, {p}"

    def amount(self, value: float) -> str:
        return STATUSES[value] if self.is_finding else quantity(value, self.unit)

    def group_text(self, group: Group) -> str:
        if not group.n:
            return "no case with a value"
        if group.median is None:
            return f"{group.present} of {group.n}"
        return f"median {self.amount(group.median)} (n = {group.n})"


def group_names(entries: Sequence[Entry], column: str, *, with_unions: bool = False) -> list[str]:
    """In the list's order, and each once in any letter case."""
    spellings, cells = dict[str, str](), [cell_of(one, column) for one in entries]
    for cell in region_names(entries, with_unions=with_unions) if column == REGION else cells:
        spellings.setdefault(cell.casefold(), cell)
    return [cell for key, cell in spellings.items() if key not in NOT_GIVEN]


def group_columns(entries: Sequence[Entry], *, is_few: bool = True) -> list[str]:
    """Those that part the cases into groups, by default into few enough to plot."""
    entries = with_cores(entries)
    own = [name for name in own_columns(entries) if column_key(name) not in ("mpp", "stain", "marker", REGION)]
    columns = [name for name in (*own, REGION) if name != case_column(entries)]
    counts = {name: len(group_names(entries, name)) for name in columns}
    return [name for name, count in counts.items() if (2 <= count <= MOST_GROUPS if is_few else count)]


def compare(
    entries: Sequence[Entry], result: Result, column: str, names: Sequence[str] = (), region: str | None = None
) -> Comparison:
    """Between the groups with these `names`, or else all. The column may be `region`, for the named regions."""
    entries = with_cores(entries)
    names, by_case = names or group_names(entries, column), case_column(entries)
    cases: list[dict[str, Case]] = []
    ungrouped: list[Case] = []
    for name, own in grouped(entries, by_case):
        name = name_if_path(name) or own[0].name
        held = {group: _in_group(own, column, group) for group in names}
        if column == REGION and not any(held.values()):
            ungrouped.append(_case(name, None, own, result, None))
        cases.append({group: _case(name, group, some, result, region) for group, some in held.items() if some})
        if column != REGION and (stray := [one for one in own if cell_of(one, column).casefold() in NOT_GIVEN]):
            ungrouped.append(_case(name, None, stray, result, None))
    is_paired, tested = _design(cases, names, column)
    groups = [_group(name, [case[name] for case in cases if name in case], result) for name in names]
    values = [[one.value or 0 for one in group.points] for group in groups if group.name in tested]
    verdict = run_test(values, is_paired=is_paired, is_finding=result.is_finding)
    is_shown = verdict.p is not None and verdict.p < LEVEL and verdict.lead
    found = Comparison(
        name=result.name,
        marker=result.marker,
        is_finding=result.is_finding,
        label=f"{result.label} in {region}" if region else result.label,
        unit=result.unit,
        column=column,
        region=region,
        groups=tuple(groups),
        left_out=(*(one for case in cases for one in case.values() if one.left_out), *ungrouped),
        paired=is_paired,
        test=verdict.test,
        p=None if verdict.p is None else float(verdict.p),
        higher=tested[0 if verdict.lead > 0 else 1] if is_shown else None,
        reason=verdict.reason,
    )
    unnamed = sum(not by_case or cell_of(one, by_case).casefold() in NOT_GIVEN for one in entries)
    slides, regions = result.slides(entries), names if column == REGION else [region] if region else []
    widths = unlike_widths(one.digest for name in regions for one in in_region(slides, name) if one.digest)
    details = (
        *([UNLIKE_WIDTHS.format(widths)] if widths else []),
        *old_carries([one for one in slides if result.marker or not one.marker]),
        *_unlike_scoring(entries, result),
        *_details(found, tested, unnamed),
    )
    return found.model_copy(update={"summary": _summary(found), "details": details})


def _unlike_scoring(entries: Sequence[Entry], result: Result) -> list[str]:
    stained = {one.slide.name: one.digest for one in result.slides(entries) if one.digest and result.marker}
    unmarked = [name for name, digest in stained.items() if not digest.has_marked_tumor]
    return [UNLIKE.format(listed(unmarked))] if 0 < len(unmarked) < len(stained) else []


def _in_group(entries: Sequence[Entry], column: str, group: str) -> list[Entry]:
    if column == REGION:
        return in_region(entries, group)
    return [one for one in entries if cell_of(one, column).casefold() == group.casefold()]


def _case(name: str, group: str | None, entries: Sequence[Entry], result: Result, region: str | None) -> Case:
    held = in_region(entries, region) if region else entries
    numbers = {id(one): result.of([one]) for one in held}
    shown = [one for one in held if numbers[id(one)].applies] or held or entries
    if len(held) > 1:
        shown = sorted(shown, key=lambda one: -(numbers[id(one)].weight or numbers[id(one)].value or 0))
    number, why = result.of(held) if held and group else None, None
    if not number:
        text = f"It has no region called {region}." if group else "It is in no group."
    elif number.value is None:
        text = number.reason or "It was not measured."
    else:
        text = STATUSES[number.value] if result.is_finding else number.shown(result.unit).text
    if not number or number.value is None:
        why = "no group" if not group else "provisional" if number and number.provisional else "missing"
    return Case(
        name=name,
        group=group,
        value=number.value if number else None,
        text=text,
        left_out=why,
        signed_off=all(one.state == "signed off" for one in shown),
        slides=tuple(
            Source(name=one.name, bank=path_text(one.bank) if one.bank and one.digest else None, region=one.within)
            for one in shown
        ),
    )


def _design(cases: Sequence[dict[str, Case]], names: Sequence[str], column: str) -> tuple[bool, list[str]]:
    """Whether the test is paired, and which groups it takes. It marks the cases that do not fit that as left out.

    It goes by how the cases are listed, not by their values: paired, unless more lie in one group than in several.
    """
    names = _large(names, Counter(group for case in cases for group in case))
    spread = Counter(min(len(case.keys() & names), 2) for case in cases)
    is_paired = spread[2] > 0 and spread[2] >= spread[1]

    def leave_out(case: dict[str, Case], why: str) -> None:
        for group, one in case.items():
            if group in names and not one.left_out:
                case[group] = one.model_copy(update={"left_out": "design", "text": why})

    for case in cases:
        if is_paired and any(name not in case or case[name].left_out for name in names):
            leave_out(case, f"Without a value for every {column}")
        elif not is_paired and len(case.keys() & names) > 1:
            leave_out(case, f"In more than one {column}")
    sizes = Counter(group for case in cases for group, one in case.items() if not one.left_out)
    return is_paired, _large(names, sizes)


def _large(names: Sequence[str], sizes: Counter[str]) -> list[str]:
    """A stray group of one or two cases does not keep the others from being tested."""
    large = [name for name in names if sizes[name] >= LEAST_CASES]
    return large if len(large) > 1 else list(names)


def _group(name: str, cases: Sequence[Case], result: Result) -> Group:
    points = tuple(one for one in cases if not one.left_out)
    values = [one.value for one in points if one.value is not None]
    if result.is_finding or not values:
        return Group(name=name, n=len(points), points=points, present=int(sum(values)) if result.is_finding else None)
    low, middle, high = np.quantile(values, (0.25, 0.5, 0.75)).round(4).tolist()
    return Group(name=name, n=len(points), points=points, median=middle, quartiles=(low, high))


def _summary(found: Comparison) -> str:
    def called(name: str) -> str:
        return name if found.column == REGION else f"{found.column} {name}"

    figures = "; ".join(f"{called(one.name)}, {found.group_text(one)}" for one in found.groups)
    if found.p is None:
        return f"{found.reason} {found.label}: {figures or 'no groups'}."
    figures = f"{figures}; {found.test_text}."
    subject = f"how often {in_sentence(found.label)} is present" if found.is_finding else in_sentence(found.label)
    if not found.differs:
        return f"These cases do not show a difference in {subject}: {figures} Nor do they show that there is none."
    if found.higher is None:
        return f"The groups differ in {subject}: {figures} The test does not say which of them do."
    first, second = (one.name for one in found.groups if one.n >= LEAST_CASES)
    up, down = ("more often present", "less often present") if found.is_finding else ("higher", "lower")
    word = up if found.higher == first else down
    return f"{found.label} is {word} in {called(first)} than in {called(second)}: {figures}"


def _details(found: Comparison, tested: Sequence[str], unnamed: int) -> tuple[str, ...]:
    named = defaultdict[str, list[str]](list)
    for one in found.left_out:
        heading = WHY.get(one.left_out or "") or f"{one.text if one.group else f'In no {found.column}'}, and left out"
        named[heading].append(f"{one.name} in {one.group}" if one.group else one.name)
    lines = [f"{heading} ({len(names)}): {listed(names)}." for heading, names in named.items()]
    if small := [one.name for one in found.groups if one.name not in tested]:
        lines.append(f"With fewer than {LEAST_CASES} cases, and not in the test: {listed(small)}.")
    if unnamed:
        lines.append(f"Rows without a case count as one case each ({unnamed}); name the cases if any share a patient.")
    points = [one for group in found.groups for one in group.points]
    if unsigned := sum(not one.signed_off for one in points):
        lines.append(f"Not signed off: {unsigned} of {len(points)} points.")
    if found.p is not None:
        paired = "paired by case, " if found.paired else ""
        lines.append(f"The test is {paired}at the level {LEVEL}, and is not corrected for other comparisons.")
    return tuple(lines)
