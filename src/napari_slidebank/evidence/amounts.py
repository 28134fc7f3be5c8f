"""A number with its unit, interval and the places that show it. Nothing else formats one."""

import json
import math
from typing import Any, Literal, NamedTuple, Self

import shapely

from ..bank.records import Point, Record
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..vocabulary.measurements import NumberedPart


class Unmeasurable(SlideBankError):
    """With the reason, as a sentence."""


class NotApplicable(Unmeasurable):
    """There is nothing of the kind to measure, so it leaves no gap in a sum over slides."""


class Shown(Record):
    """A place that shows a measurement."""

    kind: Literal["outline", "caliper", "line", "hot spot", "field"]
    label: str
    box: Box
    geometry: dict[str, Any]  # GeoJSON, in level-0 pixels
    number: int | None = None  # of the piece or focus that it shows

    @classmethod
    def of(cls, kind: Any, label: str | int, shape: shapely.Geometry) -> "Shown":
        """A piece or a focus is labelled with its number."""
        left, top, right, bottom = shape.bounds
        box = Box.from_edges(left, top, max(right, left + 1), max(bottom, top + 1))
        rounded = shapely.transform(shape, lambda points: points.round(1))
        geometry, number = json.loads(shapely.to_geojson(rounded)), label if isinstance(label, int) else None
        return cls(kind=kind, label=str(label), box=box, geometry=geometry, number=number)

    @property
    def ends(self) -> tuple[Point, Point]:
        (x1, y1), *_, (x2, y2) = self.geometry["coordinates"]
        return (x1, y1), (x2, y2)

    @property
    def shape(self) -> shapely.Geometry:
        return shapely.geometry.shape(self.geometry)


class Value(NamedTuple):
    """What a method of measuring returns."""

    value: float
    interval: tuple[float, float] | None = None
    evidence: tuple[Shown, ...] = ()
    parts: tuple["Part", ...] = ()
    note: str = ""  # on how it was had
    provisional: bool = False
    weight: float | None = None
    gloss: str = ""  # a clause that its sentence ends with, since the value would mislead without it
    at_least: bool = False  # it goes on beyond what was examined


def number(value: float, unit: str, is_estimate: bool = False) -> str:
    """No more digits than the map bears."""
    if unit == "%":
        return "under 1" if 0 < value < 0.5 else f"{value:.0f}"
    if unit in ("mm", "mm²"):
        return "under 0.01" if 0 < value < 0.005 else f"{value:.{2 if value < (1 if unit == 'mm' else 10) else 1}f}"
    if unit == "OD":
        return f"{value:.2f}"
    if unit == "×" or (unit == "per mm²" and value < 10):
        return f"{value:.1f}"
    if value >= 100 and (is_estimate or unit):
        value = round(value, 2 - int(math.log10(value)))
    return f"{value:,.0f}"


def quantity(value: float, unit: str, is_estimate: bool = False) -> str:
    return f"{number(value, unit, is_estimate)}{'' if unit in ('%', '×', '') else ' '}{unit}"


class Amount(Record):
    name: str
    value: float | None
    unit: str
    interval: tuple[float, float] | None = None
    reason: str | None = None  # why there is no value
    evidence: tuple[Shown, ...] = ()
    at_least: bool = False

    @classmethod
    def of(cls, name: str, unit: str, found: Value | Unmeasurable, **own: Any) -> Self:
        if isinstance(found, Unmeasurable):
            return cls(name=name, value=None, unit=unit, reason=str(found), **own)
        interval = found.interval and (round(found.interval[0], 4), round(found.interval[1], 4))
        own |= {"interval": interval, "evidence": found.evidence, "at_least": found.at_least}
        return cls(name=name, value=round(found.value, 4), unit=unit, **own)

    @property
    def value_text(self) -> str:
        if self.value is None:
            return "not measured"
        return f"{'at least ' if self.at_least else ''}{quantity(self.value, self.unit, self.interval is not None)}"

    @property
    def interval_text(self) -> str:
        """Empty where its ends read alike."""
        ends = [number(end, self.unit, True) for end in self.interval or ()]
        return " to ".join(ends) if len(set(ends)) > 1 else ""

    @property
    def text(self) -> str:
        return self.value_text + (f" ({self.interval_text})" if self.interval_text else "")


class Part(Amount):
    """A measurement in one place, or a count or a ratio that goes with it."""

    kind: Literal["piece", "focus", "area", "hot spot", "count", "ratio"]
    number: int | None = None  # of a piece or a focus; the largest is 1

    @classmethod
    def numbered(cls, kind: Literal["piece", "focus"], number: int, unit: str, found: Value | Unmeasurable) -> Self:
        return cls.of(str(NumberedPart(kind, number)), unit, found, kind=kind, number=number)
