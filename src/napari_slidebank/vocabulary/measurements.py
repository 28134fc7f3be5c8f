"""The list of measurements, with the words for them."""

from functools import cache
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from ..core.documents import read_yaml
from .stains import Stain, StoredStain, default_stain
from .words import DATA, Entry

SECTION, EXAMINED = "on this section", "in the region examined"  # the second is for a bank built on a region
Area = Literal["tissue", "tumor", "not_tumor", "bed", "living_bed", "bed_stroma", "bed_necrosis"]
Unit = Literal["mm", "mm²", "%", "per mm²", "×", "OD", ""]


class Definition(Entry):
    label: str
    unit: Unit
    how: str  # a method of the `measure` package, or of the analyzer that gives its table
    of: Area = "tissue"
    over: Area | None = None
    table: str | None = None
    stains: list[StoredStain] = Field(default_factory=lambda: [default_stain()])  # on which its table gives it
    type: str | None = None
    object_um2: float = 0
    hot_spot: bool = False
    within: list[Area] = []
    by_piece: bool = True
    lists_parts: bool = False
    part_label: str = ""
    gives_largest: bool = False
    across_slides: Literal["sum", "max", "min"] | None = None
    words: list[str] = []
    example: str = ""
    says: str = ""
    definition: str
    source: str = ""

    @property
    def is_for_he(self) -> bool:
        return any(stain.is_he for stain in self.stains)

    @property
    def needs_tumor(self) -> bool:
        return self.type == "tumor" or bool({self.of, self.over} - {"tissue", None})


class Request(Entry):
    """A question that takes more than one measurement, or a part of one."""

    words: list[str]
    measurements: list[str]
    part: str | None = None
    signal: str | None = None
    is_open: bool = False
    look: str | None = None  # a signal whose best fields go with the answer
    dissects: bool = False  # the answer is the area to macrodissect
    note: str = ""
    example: str = ""


class MeasuredSignal(Entry):
    """The measurement that bears on a signal."""

    measurement: str
    present_from: float | None = None  # in its unit; None where no value settles the signal


class Confirmable(Entry):
    """A table of candidates. One that the user confirms makes a signal present."""

    signal: str
    type: str  # that a confirmed one is stored with
    noun: str  # for it in a sentence


class _File(BaseModel):
    candidates: dict[str, Confirmable]
    signals: dict[str, MeasuredSignal]
    measurements: dict[str, Definition]
    by_region: dict[Literal["he", "immunostain"], dict[str, str]]
    only_by_region: dict[str, Definition]
    requests: list[Request]
    terms: dict[str, list[str]]
    ordinary: str


@cache
def measurements_file() -> _File:
    return read_yaml(DATA / "measurements.yaml", _File)


def definitions() -> dict[str, Definition]:
    return measurements_file().measurements


def confirmable() -> dict[str, Confirmable]:
    """By the table's name."""
    return measurements_file().candidates


def measurements_for(stain: Stain) -> list[str]:
    """Those that list this stain, such as the indices of an immunostain."""
    return [name for name, definition in definitions().items() if stain in definition.stains]


class NumberedPart(NamedTuple):
    kind: Literal["piece", "focus"]
    number: int  # the largest is 1

    def __str__(self) -> str:
        """Its name in a claim and among a measurement's parts."""
        return f"{self.kind.capitalize()} {self.number}"
