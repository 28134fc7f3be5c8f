"""Teaching one signal from marks of what shows it and what does not. It is an edit that is always learnt from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import shapely

from ...bank.work import Edit, Stroke, Tool
from ...core.errors import SlideBankError
from ..bank import Bank
from ..findings import SlideFinding
from .editing import check_on_slide, take_step

SIDES = ("positive", "negative")


class Mark(NamedTuple):
    geometry: str  # WKT
    positive: bool


def teach(bank: Bank, name: str, marks: Sequence[Mark], *, adding: bool = False) -> SlideFinding:
    """In place of any earlier teaching of that signal, unless `adding`. A new one may lie within any class."""
    view, signal = bank.whole_view, bank.signal_name(name)
    adds = adding and any(edit.teaches == signal for edit in view.work.edits.values())
    showing: Tool = "paint" if signal in view.tissue_map.classes else "overlay"
    strokes = [
        Stroke.on(shapely.from_wkt(mark.geometry), view.grid.spot_radius, showing if mark.positive else "deny", signal)
        for mark in marks
    ]
    usable = [view.grid.under_stored(stroke.geometry).of(view.built_map.teachable).any() for stroke in strokes]
    if adds and not any(usable):
        raise SlideBankError("No new mark lies on examined tissue.")
    marked = {"positive" if mark.positive else "negative" for mark in compress(marks, usable)}
    if not adds and (lacking := [side for side in SIDES if side not in marked]):
        raise SlideBankError(f"No {lacking[0]} mark lies on examined tissue.")
    check_on_slide(view, [shapely.from_wkt(stroke.geometry) for stroke in strokes], "mark")
    take_step(bank, Edit(strokes=tuple(strokes), teaches=signal, adds=adds))
    if idle := len(usable) - sum(usable):
        note = f"{idle} of the {len(marks)} marks lie on no examined tissue, and taught nothing."
        return replace(found := bank.view.findings[signal], caveat=f"{found.caveat} {note}")
    return bank.view.findings[signal]
