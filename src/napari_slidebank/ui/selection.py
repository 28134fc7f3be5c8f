"""What the user has chosen to look at: some places on the slide, and the signals that they speak of."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ..analyzers.objects import Objects
from ..answer.check import Evidence, places_to_look
from ..bank.arrays import unpack_image
from ..bank.records import Anchor, Finding, Patch, Point
from ..core.boxes import Box, Pixels
from ..core.errors import SlideBankError
from ..evidence.amounts import Part
from ..evidence.consultations import model_findings
from ..evidence.findings import RANK
from ..evidence.view import EvidenceView
from ..measure import Measurement, Shown, finding_of
from ..slide import Slide

LEVELS = ("patch", "anchor", "global")
CELLS_UM, MOST_FIELDS = 200, 8
THUMBNAIL_PX = 56


@dataclass(frozen=True)
class Place:
    box: Box
    description: str
    item: str | None = None  # the id of a stored anchor or patch

    @classmethod
    def of(cls, patch: Patch) -> "Place":
        flag = "" if patch.usable else f"Left out of the evidence ({patch.quality}). "
        flag = "The model is unsure here. " if patch.quality == "unsure" else flag
        return cls(patch.box, f"{patch.magnification}x. {flag}{patch.description}", patch.id)

    @property
    def anchor(self) -> str | None:
        return self.item and self.item.partition("/")[0]

    def picture(self, view: EvidenceView, slide: Slide | None) -> Pixels | None:
        """The bank's own, or else one from the slide. None if neither can be read."""
        with suppress(SlideBankError):
            if self.item and (stored := view.store.image(self.item)):
                return unpack_image(stored)
            if slide:
                shrink = 3 * THUMBNAIL_PX / max(self.box.width, self.box.height)
                return slide.read(self.box, (int(self.box.width * shrink) or 1, int(self.box.height * shrink) or 1))
        return None

    def thumbnail(self, view: EvidenceView, slide: Slide | None) -> Pixels | None:
        """Of its middle, since a long box would be a sliver."""
        pixels, size = self.picture(view, slide), (THUMBNAIL_PX, THUMBNAIL_PX)
        return None if pixels is None else np.asarray(ImageOps.fit(Image.fromarray(pixels), size))


@dataclass(frozen=True)
class Selection:
    title: str
    places: tuple[Place, ...] = ()
    signals: tuple[str, ...] = ()
    note: str = ""  # shown with every place
    start: int = 0
    jump: bool = True  # whether the view goes to that place
    caliper: tuple[Point, Point] | None = None
    signal: str | None = None  # if it is one signal's finding
    anchor: str | None = None  # if it is one anchor's findings
    shown: tuple[Shown, ...] = ()  # if it is a measurement

    def starting_at(self, item: str | None, jump: bool = True) -> "Selection":
        start = next((index for index, place in enumerate(self.places) if item and place.item == item), 0)
        return replace(self, start=start, jump=jump)


def whose(by_user: bool, model_status: str | None) -> str:
    return f" (yours; the model said {model_status or 'unknown'})" if by_user else ""


def select_signal(view: EvidenceView, signal: str) -> Selection:
    found = finding_of(view, signal)
    by_models = [one.reason for one in model_findings(view).get(signal, ())]
    note = " ".join(filter(None, [found.reason, found.caveat, *by_models, found.note and f"Your note: {found.note}"]))
    title = f"{view.label(signal)}: {found.shown_status}{whose(found.by_user, found.model_status)}"
    caliper = view.record.caliper if signal == "tumor" else None
    places = tuple(map(Place.of, found.evidence))
    if found.impression and not places:
        places = select_evidence(title, places_to_look(view, [signal])).places
    return Selection(title, places, (signal,), note, caliper=caliper, signal=signal)


def select_measured(found: Measurement, part: Part | None = None) -> Selection:
    title, amount = (f"{found.label}, {part.name.lower()}", part) if part else (found.label, found)
    places = tuple(Place(shown.box, "" if shown.number else f"{shown.label}.") for shown in amount.evidence)
    note = amount.reason or f"{found.caveat} {found.method}".strip()
    return Selection(f"{title}: {amount.text}", places, note=note, shown=amount.evidence, jump=len(places) == 1)


def fields_of_cells(view: EvidenceView, rows: NDArray[np.intp]) -> tuple[Place, ...]:
    """Some of the fields that hold these cells, evenly from the fullest to the emptiest."""
    points = Objects.of(view, "cells").table.points[rows]
    _, field, counts = np.unique(points * view.grid.mpp // CELLS_UM @ (1, 1e5), return_inverse=True, return_counts=True)
    places, ranks = [], np.linspace(0, len(counts) - 1, min(len(counts), MOST_FIELDS), dtype=int)
    for index in np.argsort(-counts, kind="stable")[ranks]:
        box = view.grid.box_around(points[field == index].mean(axis=0).tolist(), CELLS_UM)
        held = int(((points >= box.edges[:2]) & (points < box.edges[2:])).all(axis=1).sum())
        places.append(Place(box, f"{held:,} of the {len(rows):,} lie here; the fields run from full to empty."))
    return tuple(places)


def select_anchor(view: EvidenceView, anchor: Anchor, point: Point | None = None) -> Selection:
    """An anchor's findings, with the patch under `point` first."""

    def describe(found: Finding) -> str:
        note = f" [{found.note}]" if found.note else ""
        status = found.shown_status.lower()
        return f"{view.label(found.signal)} {status}{whose(found.by_user, found.model_status)}{note}"

    findings = sorted(anchor.findings.values(), key=lambda found: (RANK[found.status], -found.confidence))
    models_own = [found for found in findings if not (found.by_user or found.note)]
    told, lists = findings, []
    for word in ("none seen", "absent"):
        if listed := [found for found in models_own if found.shown_status.lower() == word]:
            told = [found for found in told if found not in listed]
            lists.append(f"{word}: {', '.join(view.label(found.signal).lower() for found in listed)}")
    note = "; ".join([*map(describe, told), *lists]) or "No patch could be judged"
    patches = sorted(anchor.patches, key=lambda patch: not (point and patch.box.contains(*point)))
    signals = tuple(found.signal for found in findings) or anchor.targets
    title = "Your anchor" if anchor.origin == "user" else "Anchor"
    return Selection(title, tuple(map(Place.of, patches)), signals, f"{note}.", jump=False, anchor=anchor.id)


def select_evidence(
    title: str, evidence: Iterable[Evidence], signals: Iterable[str] = (), caliper: tuple[Point, Point] | None = None
) -> Selection:
    """Counted patches first, then the other patches and the anchors. The whole slide only if there is nothing else."""
    items = sorted(evidence, key=lambda item: (LEVELS.index(item.level), item.vote is None))
    local = [item for item in items if item.level != "global"]
    signals = tuple(signals) or tuple(dict.fromkeys(name for item in items for name in item.signals))
    places = tuple(Place(item.box, f"{item.description} {item.note}".strip(), item.id) for item in local)
    if not local and items:
        places = (Place(_around(caliper) if caliper else items[0].box, items[0].description),)
    return Selection(title, places, signals, caliper=caliper)


def _around(ends: tuple[Point, Point]) -> Box:
    xs, ys = zip(*ends, strict=True)
    return Box.from_edges(min(xs), min(ys), max(xs), max(ys))
