"""What earlier releases stored, in today's form. No other code knows an old form.

A record is converted as it is read and the file stays as it is, so a read-only bank opens too, and a sign-off holds.
"""

import hashlib
from collections.abc import Callable
from typing import Literal

import numpy as np
import shapely

from ..core.map_card import SPOT_CARD
from .records import PRESENT_FROM, Observation, Patch, Record, Settings
from .work import Classifier, Edit, Lesson, Stroke

RETIRED_HEADS = ("951c845ebd98fb7b", "5f77cd5228cf8e33")  # checksums of the weights that earlier releases shipped
OLD_STEPS = ("taught",)
# Earlier releases called these by untested thresholds on a patch's nuclei, the last two only in tumor.
THRESHOLD_SIGNALS = ("high_cellularity", "nuclear_enlargement", "marked_pleomorphism")
PartOf = Callable[[str], bytes | None]


class _Mark(Record):
    geometry: str
    positive: bool


class _TaughtSignal(Record):
    """Format 1's teaching, in a bank or a file: a linear classifier, with its marks if it was taught on this slide."""

    format: Literal[1] = 1
    signal: str
    feature_space: str
    weights: tuple[float, ...]
    bias: float
    marks: tuple[_Mark, ...] = ()

    def as_lesson(self) -> Lesson:
        classifier = Classifier(weights=self.weights, bias=self.bias)
        return Lesson(
            format=2, signal=self.signal, feature_space=self.feature_space, examples=(), classifier=classifier
        )


def missing_part(name: str) -> bytes | None:
    """Format 1 stored no card."""
    return SPOT_CARD.model_dump_json().encode() if name == "card" else None


def anchor_json(stored: str) -> str:
    """Format 1 had an origin of its own for the anchors of what the user taught."""
    return stored.replace('"origin":"teach"', '"origin":"user"', 1)


def with_stored_thresholds(seen: Observation, stored: Patch) -> Observation:
    """A patch that is read off the map again keeps those calls, which nothing can make anew."""
    names = THRESHOLD_SIGNALS if seen.probabilities.get("tumor", 0) >= PRESENT_FROM else THRESHOLD_SIGNALS[:1]
    kept = {name: stored.probabilities[name] for name in names if name in stored.probabilities}
    return seen.model_copy(update={"probabilities": kept | seen.probabilities})


def old_step(stored: str, part_of: PartOf) -> Edit:
    """Marks become strokes that are learnt from. A signal from another slide has none, and becomes a lesson."""
    taught = _TaughtSignal.model_validate_json(stored)
    if not taught.marks:
        # Format 2 kept a second classifier, for the bank's own features, beside it.
        carried = part_of(f"carried/{hashlib.sha256(taught.model_dump_json().encode()).hexdigest()[:16]}")
        lesson = (_TaughtSignal.model_validate_json(carried) if carried else taught).as_lesson()
        return Edit(lesson=lesson, teaches=taught.signal, time="")
    radius = SPOT_CARD.spot_um / 2 / float(np.mean(Settings.model_validate_json(part_of("settings") or "").mpp))
    strokes = (
        Stroke.on(shapely.from_wkt(mark.geometry), radius, "overlay" if mark.positive else "deny", taught.signal)
        for mark in taught.marks
    )
    return Edit(strokes=tuple(strokes), teaches=taught.signal, paints=False, time="")


def lesson_identity(lesson: Lesson) -> str:
    """What a bank remembers a lesson by. That of an earlier format is as its release wrote it."""
    added = {"pictures": True, "examples": {"__all__": {"fine", "picture", "distance"}}}
    return lesson.model_dump_json(exclude=added if lesson.format == 2 else None)  # type: ignore[arg-type]


def lesson(stored: bytes) -> Lesson:
    """From a file of any format."""
    try:
        return _TaughtSignal.model_validate_json(stored).as_lesson()
    except ValueError:
        return Lesson.model_validate_json(stored)
