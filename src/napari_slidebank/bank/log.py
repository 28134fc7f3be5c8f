"""The user's steps as one ordered log, and what in it still stands. Undo is a step back in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import shapely

from ..core.errors import SlideBankError
from .microarray import Cores
from .work import (
    COMPARTMENTS,
    INNER,
    INVASIVE,
    OUTER,
    Call,
    Carry,
    Counting,
    Edit,
    Lesson,
    Margins,
    Note,
    Region,
    Remark,
    Review,
    Ruler,
    Star,
    Step,
    name_key,
)

S = TypeVar("S")
R = TypeVar("R", bound=Remark)


def regions_of(array: Cores) -> Iterator[Region]:
    for core in (one for one in array.cores if not one.rejected):
        geometry, mapped = shapely.to_wkt(array.outlines[core.place], rounding_precision=2), array.cases.get(core.place)
        case, columns = (mapped.case or None, mapped.columns) if mapped else (None, ())
        yield Region(name=core.name, geometry=geometry, is_core=True, case=case, columns=columns)


@dataclass(frozen=True)
class Work:
    """The steps that stand."""

    steps: Sequence[Step]

    @cached_property
    def _by_kind(self) -> dict[type, dict[int, Any]]:
        found = defaultdict[type, dict[int, Any]](dict)
        for index, step in enumerate(self.steps):
            found[type(step)][index] = step
        return dict(found)

    def of_kind(self, kind: type[S]) -> dict[int, S]:
        """By their places in the log."""
        return self._by_kind.get(kind, {})

    @cached_property
    def reviews(self) -> dict[int, Review]:
        """Those that were withdrawn keep only their notes."""
        found = self.of_kind(Review)
        withdrawn_at = {(review.signal, review.within): index for index, review in found.items() if review.withdrawn}
        return {
            index: review.without_status()
            if review.anchor is None
            and any(index < withdrawn_at.get((review.signal, within), 0) for within in (None, review.within))
            else review
            for index, review in found.items()
        }

    @cached_property
    def teaching(self) -> dict[str, int]:
        """Where each taught signal was last taught anew."""
        return {edit.teaches: index for index, edit in self.of_kind(Edit).items() if edit.teaches and not edit.adds}

    @cached_property
    def edits(self) -> dict[int, Edit]:
        """Without earlier teaching of a signal, and without any lesson but the latest."""
        found = self.of_kind(Edit).items()
        edits = {index: edit for index, edit in found if self.teaching.get(edit.teaches or "", 0) <= index}
        outdated = [index for index, edit in edits.items() if edit.lesson and not edit.teaches][:-1]
        return {index: edit for index, edit in edits.items() if index not in outdated}

    @cached_property
    def taught(self) -> list[str]:
        return list(dict.fromkeys(edit.teaches for edit in self.edits.values() if edit.teaches))

    @cached_property
    def lessons(self) -> list[Lesson]:
        return [edit.lesson for edit in self.edits.values() if edit.lesson]

    @cached_property
    def learnt_until(self) -> int:
        """The place of the last edit that is learnt from, or -1."""
        index, edit = max(((i, e) for i, e in self.edits.items() if e.learn is not None), default=(-1, Edit()))
        return index if edit.learn else -1

    @cached_property
    def carries(self) -> tuple[Carry, ...]:
        """The latest from each other section, in the order of the log."""
        found = self.of_kind(Carry).values()
        latest = {step.alignment.fingerprint: step for step in found}
        return tuple(step for step in found if latest[step.alignment.fingerprint] is step)

    def _region_steps(self) -> Iterator[Step]:
        """In order, with those that were carried here."""
        for index in sorted(index for kind in (Region, Margins, Cores, Carry) for index in self.of_kind(kind)):
            yield (step := self.steps[index])
            if isinstance(step, Carry) and step in self.carries:
                yield from [Margins(width_um=step.margins_um)] if step.margins_um else ()
                yield from [step.cores] if step.cores else ()
                yield from step.regions

    @cached_property
    def _named(self) -> dict[str, Region | Margins]:
        """The latest step that gave or removed each region's name."""
        latest = dict[str, Region | Margins]()

        def make_room(key: str) -> None:
            """What the user drew is renamed when margins or cores take its name."""
            if isinstance(drawn := latest.get(key), Region) and drawn.geometry:
                make_room(name_key(name := f"drawn {drawn.name}"))
                latest[name_key(name)] = drawn.model_copy(update={"name": name})

        for step in self._region_steps():
            if isinstance(step, Region):
                latest[name_key(step.name)] = step
            elif isinstance(step, Margins):
                keys = [key for key in map(name_key, COMPARTMENTS) if step.width_um or type(latest.get(key)) is Margins]
                for key in keys:
                    make_room(key)
                    latest[key] = step
            elif step is self.microarray:
                latest = {key: one for key, one in latest.items() if not (isinstance(one, Region) and one.is_core)}
                for core in regions_of(self.microarray):
                    make_room(name_key(core.name))
                    latest[name_key(core.name)] = core
        return latest

    @cached_property
    def microarray(self) -> Cores:
        return next((step for step in reversed([*self._region_steps()]) if isinstance(step, Cores)), Cores())

    @cached_property
    def regions(self) -> dict[str, Region]:
        """Those of a fixed shape. A view's `regions` has the compartments too."""
        return {key: step for key, step in self._named.items() if isinstance(step, Region) and step.geometry}

    @cached_property
    def compartments(self) -> dict[str, float]:
        """Those that follow the tumor, each with the margins' width."""
        steps = {name: self._named.get(name_key(name)) for name in COMPARTMENTS}
        return {name: step.width_um for name, step in steps.items() if isinstance(step, Margins) and step.width_um}

    @cached_property
    def region_names(self) -> dict[str, str]:
        """By their keys, all that a view can be limited to."""
        names = {name_key(name): name for name in self.compartments}
        names |= {key: region.name for key, region in self.regions.items()}
        has_both = name_key(INNER) in names and name_key(OUTER) in names
        return {name_key(INVASIVE): INVASIVE} | names if has_both else names

    @cached_property
    def rulers(self) -> dict[str, Ruler]:
        latest = {name_key(step.name): step for step in self.of_kind(Ruler).values()}
        return {key: ruler for key, ruler in latest.items() if ruler.points}

    def remarks(self, kind: type[R]) -> dict[int, R]:
        """The notes or the stars, by their numbers."""
        latest = {step.number: step for step in self.of_kind(kind).values()}
        return {number: remark for number, remark in latest.items() if not remark.removed}

    def remark(self, kind: type[R], number: int) -> R:
        if found := self.remarks(kind).get(number):
            return found
        raise SlideBankError(f"This bank has no {kind.noun} {number}.")

    def next_number(self, kind: type[Remark]) -> int:
        return 1 + max((step.number for step in self.of_kind(kind).values()), default=0)

    @cached_property
    def notes(self) -> dict[int, Note]:
        return self.remarks(Note)

    @cached_property
    def stars(self) -> dict[int, Star]:
        return self.remarks(Star)

    @property
    def has_more_than_remarks(self) -> bool:
        return not all(issubclass(kind, Remark) for kind in self._by_kind)

    def calls(self, table: str) -> list[Call]:
        """The latest at each point."""
        return list({one.point: one for one in self.of_kind(Call).values() if one.table == table}.values())

    @cached_property
    def counting(self) -> Counting:
        return next(reversed(self.of_kind(Counting).values()), Counting())

    @cached_property
    def signals(self) -> list[str]:
        """All that the user has named, in order."""
        names: list[str] = []
        named: dict[int, Edit | Review] = {**self.of_kind(Edit), **self.of_kind(Review)}
        for _, step in sorted(named.items()):
            if isinstance(step, Review):
                names.append(step.signal)
            else:
                names += [stroke.signal for stroke in step.strokes]
                names += [example.signal for example in step.lesson.examples] if step.lesson else []
                names.append(step.teaches or "")
        return list(dict.fromkeys(filter(None, names)))
