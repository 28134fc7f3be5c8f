"""The user's steps as one ordered log, and what in it still stands. Undo is a step back in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import shapely

from .microarray import Cores
from .work import (
    COMPARTMENTS,
    INNER,
    INVASIVE,
    KINDS,
    OUTER,
    REMARKS,
    Call,
    Carry,
    Counting,
    Edit,
    Lesson,
    Margins,
    Note,
    Region,
    Review,
    Ruler,
    Star,
    Step,
    name_key,
)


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
    def reviews(self) -> dict[int, Review]:
        """By their place in the log. Those that were withdrawn keep only their notes."""
        found = {index: step for index, step in enumerate(self.steps) if isinstance(step, Review)}
        withdrawn_at = {(review.signal, review.within): index for index, review in found.items() if review.withdrawn}
        return {
            index: review.model_copy(update={"status": None})
            if review.anchor is None
            and any(index < withdrawn_at.get((review.signal, within), 0) for within in (None, review.within))
            else review
            for index, review in found.items()
        }

    @cached_property
    def teaching(self) -> dict[str, int]:
        """Where each taught signal was last taught anew."""
        places = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, Edit) and step.teaches and not step.adds:
                places[step.teaches] = index
        return places

    @cached_property
    def edits(self) -> dict[int, Edit]:
        """Without earlier teaching of a signal, and without any lesson but the latest."""
        found = ((index, step) for index, step in enumerate(self.steps) if isinstance(step, Edit))
        edits = {
            index: edit for index, edit in found if not edit.teaches or self.teaching.get(edit.teaches, 0) <= index
        }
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
        found = [step for step in self.steps if isinstance(step, Carry)]
        latest = {step.alignment.fingerprint: step for step in found}
        return tuple(step for step in found if latest[step.alignment.fingerprint] is step)

    def _with_carried_regions(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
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

        for step in self._with_carried_regions():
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
        return next((step for step in reversed([*self._with_carried_regions()]) if isinstance(step, Cores)), Cores())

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
        latest = {name_key(step.name): step for step in self.steps if isinstance(step, Ruler)}
        return {key: ruler for key, ruler in latest.items() if ruler.points}

    @cached_property
    def notes(self) -> dict[int, Note]:
        latest = {step.number: step for step in self.steps if isinstance(step, Note)}
        return {number: note for number, note in latest.items() if not note.removed}

    @cached_property
    def stars(self) -> dict[int, Star]:
        latest = {step.number: step for step in self.steps if isinstance(step, Star)}
        return {number: star for number, star in latest.items() if not star.removed}

    @cached_property
    def has_more_than_remarks(self) -> bool:
        return any(KINDS[type(step)] not in REMARKS for step in self.steps)

    def calls(self, table: str) -> list[Call]:
        """The latest at each point."""
        return list({one.point: one for one in self.steps if isinstance(one, Call) and one.table == table}.values())

    @cached_property
    def counting(self) -> Counting:
        return next((step for step in reversed(self.steps) if isinstance(step, Counting)), Counting())

    @cached_property
    def signals(self) -> list[str]:
        """All that the user has named, in order."""
        names: list[str] = []
        for step in self.steps:
            if isinstance(step, Edit):
                names += [stroke.signal for stroke in step.strokes]
                names += [example.signal for example in step.lesson.examples] if step.lesson else []
                names.append(step.teaches or "")
            elif isinstance(step, Review):
                names.append(step.signal)
        return list(dict.fromkeys(filter(None, names)))
