"""The steps that change a bank's map. Each is checked whole before anything is stored."""

from collections.abc import Sequence
from typing import NamedTuple

import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from ...bank.records import Point
from ...bank.tissue_map import State
from ...bank.work import Edit, Step, Stroke
from ...core.errors import SlideBankError
from ..bank import Bank
from ..painting import paintable
from ..view import EvidenceView
from .classes import strokes_for


class Annotation(NamedTuple):
    geometry: BaseGeometry
    """Valid and not empty, in level-0 pixels."""
    label: str


def take_step(bank: Bank, *steps: Step) -> None:
    bank.store.add_step(*steps)
    bank.keep_pictures()


def edit(bank: Bank, shapes: Sequence[Annotation], learn: bool | None = None) -> list[str]:
    """Give each shape's tissue the class that it is named for, as one step. Returns what the user should know."""
    step, notes = edit_of(bank.whole_view, shapes, learn)
    take_step(bank, step)
    return notes


def edit_of(view: EvidenceView, shapes: Sequence[Annotation], learn: bool | None) -> tuple[Edit, list[str]]:
    """That step and those notes, without storing anything."""
    made = [strokes_for(view, *shape) for shape in shapes]
    check_on_slide(view, [shape.geometry for shape in shapes], "shape")
    idle = sum(not touches_tissue(view, strokes[0]) for strokes in made)
    if idle and idle == len(made):
        raise SlideBankError("That covers no examined tissue, so nothing was changed.")
    strokes = tuple(stroke for own in made for stroke in own)
    if not strokes and not view.work.edits:
        raise SlideBankError("There is no edit to learn from; give some tissue its class first.")
    added = dict.fromkeys(one.signal for one in strokes if one.signal and one.signal not in view.ontology.signals)
    notes = [f"{idle} of the {len(made)} shapes cover no examined tissue, and changed nothing."] if idle else []
    notes += [f"Added the class {view.ontology.with_signals(added).label_of(name)}." for name in added]
    return Edit(strokes=strokes, learn=learn), notes


def check_on_slide(view: EvidenceView, geometries: Sequence[shapely.Geometry], noun: str) -> None:
    if off := [one for one in geometries if not shapely.box(*view.slide.box.edges).intersects(one)]:
        x, y = off[0].representative_point().coords[0]
        raise SlideBankError(
            f"{len(off)} of {len(geometries)} {noun}s {'lies' if len(off) == 1 else 'lie'} off the slide, "
            f"as at x {x:.0f}, y {y:.0f}; are they in level-0 pixels of this slide?"
        )


def touches_tissue(view: EvidenceView, stroke: Stroke) -> bool:
    around, inside = view.grid.under_stored(stroke.geometry)
    return bool((inside & (paintable(view.built_map, stroke, around) | view.tissue_map.tissue[around])).any())


def piece_at(view: EvidenceView, point: Point) -> shapely.Geometry:
    """The connected piece of one class, or of one kind of unjudged tissue, under a point."""
    tissue_map = view.tissue_map
    if not view.slide.box.contains(*point) or tissue_map.state[square := view.grid.square_at(point)] == State.GLASS:
        raise SlideBankError("There is no tissue there to relabel.")
    alike = (tissue_map.winners == tissue_map.winners[square]) & (tissue_map.state == tissue_map.state[square])
    pieces, _ = ndimage.label(alike, ndimage.generate_binary_structure(2, 2))
    rows, cols = ndimage.find_objects((pieces == pieces[square]).view("u1"))[0]
    return shapely.MultiPolygon(view.grid.outline(pieces[rows, cols] == pieces[square], (rows.start, cols.start)))


def undo(bank: Bank) -> Step | None:
    step = bank.store.undo()
    bank.keep_pictures()
    return step


def redo(bank: Bank) -> Step | None:
    step = bank.store.redo()
    bank.keep_pictures()
    return step
