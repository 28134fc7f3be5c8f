"""Notes: the user's words at the tail of an arrow. They change no finding."""

import shapely

from ...bank.records import Point
from ...bank.work import Note
from ...core.errors import SlideBankError
from ..bank import Bank
from ..view import EvidenceView

LONGEST_TEXT = 300
ARROW_UM = 100  # how far up and to the left a tail lies, where none is given


def write_note(
    bank: Bank, text: str | None, tip: Point | None = None, tail: Point | None = None, number: int | None = None
) -> Note:
    """Add a note or, with its number, change one. What is None then stays as it is."""
    view = bank.whole_view
    old = None if number is None else view.work.remark(Note, number)
    if (tip := tip or (old.tip if old else None)) is None:
        raise SlideBankError("A note needs the point that its arrow shows (--at X,Y).")
    if tail is None and old:
        tail = old.tail[0] + tip[0] - old.tip[0], old.tail[1] + tip[1] - old.tip[1]
    tail = tail or (tip[0] - ARROW_UM / view.grid.mpp[0], tip[1] - ARROW_UM / view.grid.mpp[1])
    if not view.slide.box.contains(*tip) or not shapely.LineString([tail, tip]).is_valid:
        raise SlideBankError("A note's arrow needs two different ends, and must point at the slide.")
    text = old.text if old and text is None else one_line(text or "", "note")
    number = number or view.work.next_number(Note)
    if (note := Note(number=number, text=text, tail=tail, tip=tip)) != old:
        bank.store.add_step(note)
    return note


def remove_note(bank: Bank, number: int) -> None:
    bank.store.add_step(bank.whole_view.work.remark(Note, number).removal())


def notes_in(view: EvidenceView) -> list[Note]:
    """Of a region, those that point into it."""
    return [
        note for note in view.work.notes.values() if not view.region or shapely.intersects_xy(view.shape, *note.tip)
    ]


def one_line(text: str, noun: str) -> str:
    text = " ".join("".join(one if one.isprintable() else " " for one in text).split())
    if len(text) > LONGEST_TEXT:
        raise SlideBankError(f"A {noun} holds up to {LONGEST_TEXT} characters, and this one has {len(text)}.")
    return text
