"""The steps of the user's work, in level-0 pixels, so that they outlive any model."""

import hashlib
from typing import ClassVar, Literal, Self, get_args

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

    def without_status(self) -> "Review":
        return self.model_copy(update={"status": None})


class Stroke(Record):
    geometry: str  # WKT of an area
    tool: Tool
    signal: str = ""

    @classmethod
    def on(cls, geometry: shapely.Geometry, radius: float, tool: Tool, signal: str = "") -> "Stroke":
        """A point or a line stands for what lies within `radius` pixels of it."""
        parts = [part if part.area else part.buffer(radius, 4) for part in shapely.get_parts(geometry)]
        return cls(geometry=shapely.to_wkt(shapely.union_all(parts), rounding_precision=2), tool=tool, signal=signal)

    @property
    def kind(self) -> tuple[Tool, str]:
        return self.tool, self.signal

    def shows(self, signal: str) -> bool:
        return self.signal == signal and self.tool in SHOWING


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


class Remark(Record):
    """It says nothing of what the tissue is. A later one of its kind and number takes its place."""

    noun: ClassVar[str]
    number: int
    removed: bool = False

    def removal(self) -> Self:
        return self.model_copy(update={"removed": True})


class Note(Remark):
    """Words at the tail of an arrow."""

    noun = "note"
    text: str = ""
    tail: Point
    tip: Point


class Star(Remark):
    """A field for figures and reports."""

    noun = "starred field"
    box: Box
    caption: str = ""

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
STEPS: dict[str, type[Step]] = {model.__name__.lower(): model for model in get_args(Step)}  # by the stored kind
KINDS = {model: kind for kind, model in STEPS.items()}
REMARKS = tuple(kind for kind, model in STEPS.items() if issubclass(model, Remark))


def name_key(name: str) -> str:
    """Regions and rulers are found in any letter case and spacing."""
    return "".join(name.casefold().replace("_", " ").split())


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
        case Note() | Star():
            return f"{'the removal of ' if step.removed else ''}{KINDS[type(step)]} {step.number}"
        case Cores() | Margins() | Counting():
            return f"the change to the {KINDS[type(step)]}"
        case Carry():
            return f"what was carried from {step.alignment.name}"
        case Call():
            return "the call on a cell"
        case Grading():
            return f"the score for {' and '.join(step.scores).replace('_', ' ')}"
    return f"the change to {step.name}"
