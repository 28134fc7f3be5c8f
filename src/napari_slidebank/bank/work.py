"""The user's work: one ordered log, in level-0 pixels, so that it outlives any model. Undo is a step back in it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import ConfigDict, Field

from ..core.boxes import Box
from .alignment import Alignment
from .microarray import Cores
from .records import Point, Record, Status, now

# `paint` gives tissue a class, `overlay` shows a signal within any class, and `deny` says only what it is not.
Tool = Literal["paint", "overlay", "deny", "glass", "exclude", "erase"]
SHOWING = ("paint", "overlay")
Score = Literal[1, 2, 3]
COMPARTMENTS = CENTER, INNER, OUTER = "tumor center", "inner margin", "outer margin"
INVASIVE = "invasive margin"  # the inner and the outer together


class Review(Record):
    """The user's word on a signal, in one anchor or, without one, on all the tissue that was in view."""

    signal: str
    anchor: str | None = None
    within: str | None = None  # WKT, where that tissue was less than the slide
    status: Status | None = None  # None only adds the note
    note: str = ""
    withdrawn: bool = False  # takes back the earlier statuses for `within`, or else all of them
    given_by: Literal["user", "flag", "list"] | None = None  # formats 1 and 2 did not record that
    time: str = Field(default_factory=now)


class Stroke(Record):
    geometry: str  # WKT of an area
    tool: Tool
    signal: str = ""

    @classmethod
    def on(cls, geometry: shapely.Geometry, radius: float, tool: Tool, signal: str = "") -> "Stroke":
        """A point or a line stands for what lies within `radius` pixels of it."""
        parts = [part if part.area else part.buffer(radius, 4) for part in shapely.get_parts(geometry)]
        return cls(geometry=shapely.to_wkt(shapely.union_all(parts), rounding_precision=2), tool=tool, signal=signal)


class InPicture(Record):
    """Where an example lies in one of its lesson's pictures, in shares of the spot at the picture's middle."""

    name: str
    x: float = Field(ge=0, lt=1)
    y: float = Field(ge=0, lt=1)


class Example(Record):
    """One square that the user has labelled, in a form that holds on other slides."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    slide: str = ""  # in a lesson, the start of its fingerprint
    signal: str
    shown: bool
    overlay: bool
    weight: float = Field(gt=0, le=1)
    features: bytes  # of its spot, as float16
    fine: bytes = b""  # its own features, as int8
    mapped: dict[str, float]  # the classes' probabilities before any learning
    picture: InPicture | None = None
    distance: float | None = None  # from its slide to a bank's, where its features no longer tell that


class Classifier(Record):
    """A linear one, which labels a slide's spots by their features."""

    weights: tuple[float, ...]
    bias: float

    def scores(self, features: NDArray[np.floating]) -> NDArray[np.float32]:
        return np.asarray(features @ np.array(self.weights, np.float32) + self.bias, np.float32)


class Lesson(Record):
    """What was learnt on some slides. It is also the file that carries that to others."""

    model_config = Example.model_config

    format: Literal[2, 3] = 3
    signal: str | None = None  # if it teaches just one
    feature_space: str
    examples: tuple[Example, ...]
    classifier: Classifier | None = None  # in place of examples, for one signal
    pictures: dict[str, bytes] = {}  # JPEGs of the tissue at the examples

    @property
    def has_all_pictures(self) -> bool:
        return bool(self.pictures) and all(one.picture and one.picture.name in self.pictures for one in self.examples)

    @property
    def carried_name(self) -> str:
        """Of the part that holds it in a bank's own features, where those are others."""
        content = self.model_dump_json(include={"signal", "feature_space", "examples", "classifier"})
        return f"carried/{hashlib.sha256(content.encode()).hexdigest()[:16]}"

    @property
    def slides(self) -> set[str]:
        return {example.slide for example in self.examples}


class Edit(Record):
    strokes: tuple[Stroke, ...] = ()
    learn: bool | None = None  # True learns from all the edits so far, False from none, and None changes nothing
    teaches: str | None = None  # a signal that is learnt from this edit in any case
    adds: bool = False  # to the earlier teaching of that signal, which it otherwise replaces
    lesson: Lesson | None = None  # from other slides
    paints: bool = True  # otherwise its strokes only teach
    time: str = Field(default_factory=now)


class Region(Record):
    name: str
    geometry: str | None  # WKT; None removes the region
    is_core: bool = False  # of a tissue microarray
    case: str | None = None  # a core's, from the array's map
    columns: tuple[tuple[str, str], ...] = ()  # the map's other headings, each with this core's cell


class Margins(Record):
    """Adds the `COMPARTMENTS` as regions, which are drawn from the map as it then is."""

    width_um: float | None = Field(gt=0)  # of each margin; None removes them


class Carry(Record):
    """What came from another section of the block, in WKT on this slide. It replaces what came from there before."""

    alignment: Alignment
    tumor: str | None = None
    drawn: str | None = None  # the part of that which the user drew there
    drawn_share: float = 0
    decided: str | None = None  # the other's judged tissue, if all its tumor is known
    necrosis: str | None = None
    excluded: str | None = None
    regions: tuple[Region, ...] = ()
    cores: Cores | None = None
    margins_um: float | None = Field(default=None, gt=0)
    matched_share: float = 1  # of the tissue here, that has a counterpart
    evidence: str = ""  # a checksum of the work there, at that time
    time: str = Field(default_factory=now)


class Ruler(Record):
    name: str
    points: tuple[Point, ...]  # none removes the ruler


class Note(Record):
    """Words at the tail of an arrow. A later note of the same number takes its place."""

    number: int
    text: str = ""
    tail: Point
    tip: Point
    removed: bool = False


class Star(Record):
    """A field for figures and reports. A later star of the same number takes its place."""

    number: int
    box: Box
    caption: str = ""
    removed: bool = False

    @property
    def picture(self) -> str:
        """Its name among the bank's images."""
        return f"star/{'-'.join(map(str, self.box))}"


class Call(Record):
    """The user's word on the object at a point, or that there is one."""

    table: str
    point: Point
    type: str | None  # None says that there is none
    teaches: bool = False  # objects that look alike are retyped too


class Counting(Record):
    """Which nuclei of an immunostain count, and as what. None leaves a limit to the slide."""

    threshold: float | None = Field(default=None, ge=0, le=2)  # the optical density of DAB
    above_surroundings: bool = False  # what the threshold is read against; otherwise white
    least_area_um2: float | None = Field(default=None, ge=0)


class Grading(Record):
    """The user's scores for some parts of a grading scheme. None takes a score back."""

    scheme: str
    scores: dict[str, Score | None]
    proposed: dict[str, int | None] = {}  # by the measurements, at that time
    within: str | None = None  # WKT, where the graded tissue was less than the slide
    time: str = Field(default_factory=now)


Step = Review | Edit | Region | Margins | Carry | Cores | Ruler | Note | Star | Call | Counting | Grading
STEPS: dict[str, type[Step]] = {
    "review": Review,
    "edit": Edit,
    "region": Region,
    "margins": Margins,
    "cores": Cores,
    "carry": Carry,
    "ruler": Ruler,
    "note": Note,
    "star": Star,
    "call": Call,
    "counting": Counting,
    "grading": Grading,
}
KINDS = {model: kind for kind, model in STEPS.items()}
REMARKS = ("note", "star")  # they say nothing of what the tissue is


def name_key(name: str) -> str:
    """Regions and rulers are found in any letter case and spacing."""
    return "".join(name.casefold().replace("_", " ").split())


def regions_of(array: Cores) -> Iterator[Region]:
    for core in (one for one in array.cores if not one.rejected):
        geometry, mapped = shapely.to_wkt(array.outlines[core.place], rounding_precision=2), array.cases.get(core.place)
        case, columns = (mapped.case or None, mapped.columns) if mapped else (None, ())
        yield Region(name=core.name, geometry=geometry, is_core=True, case=case, columns=columns)


def describe(step: Step) -> str:
    """What undo would take back."""
    match step:
        case Review():
            return f"the review of {step.signal.replace('_', ' ')}"
        case Edit(teaches=str(signal)):
            return f"the teaching of {signal.replace('_', ' ')}"
        case Edit(strokes=()):
            return "the lesson from other slides" if step.lesson else "the change to learning"
        case Edit():
            return "the edit"
        case Note():
            return f"the removal of note {step.number}" if step.removed else f"note {step.number}"
        case Cores():
            return "the change to the cores"
        case Carry():
            return f"what was carried from {step.alignment.name}"
        case Margins():
            return "the change to the margins"
        case Star():
            return f"the removal of star {step.number}" if step.removed else f"star {step.number}"
        case Call():
            return "the call on a cell"
        case Counting():
            return "the change to the counting"
        case Grading():
            return f"the score for {' and '.join(step.scores).replace('_', ' ')}"
    return f"the change to {step.name}"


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
