"""Notes, and the fields that the user has starred for figures and reports. They change no finding."""

from collections.abc import Iterable
from contextlib import suppress
from string import ascii_uppercase

import shapely

from ...bank.arrays import pack_image
from ...bank.records import Point
from ...bank.work import Note, Star
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ..bank import Bank
from ..view import EvidenceView

LONGEST_TEXT = 300
ARROW_UM = 100  # how far up and to the left a tail lies, where none is given
MOST_STARS = 24
STORED_PX = 1024  # along a picture's longer side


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


def star_field(bank: Bank, box: Box | None, caption: str | None = None, number: int | None = None) -> Star:
    """Star a field or, with its number, change a star. What is None then stays. A field is starred only once."""
    view, box = bank.whole_view, box and bank.part_on_slide(box)
    same = next((one for one in view.work.stars.values() if one.box == box), None)
    old = same if number is None else numbered_star(view, number)
    if (box := box or (old.box if old else None)) is None:
        raise SlideBankError("Give the field to star (--box X,Y,WIDTH,HEIGHT).")
    if not old and len(view.work.stars) >= MOST_STARS:
        raise SlideBankError(f"A bank holds up to {MOST_STARS} starred fields; remove one first.")
    caption = old.caption if old and caption is None else one_line(caption or "", "caption")
    if (star := Star(number=old.number if old else view.work.next_number(Star), box=box, caption=caption)) != old:
        if not old or old.box != box:
            _keep_picture(bank, star)
        bank.store.add_step(star)
    return star


def remove_star(bank: Bank, number: int) -> None:
    bank.store.add_step(numbered_star(bank.whole_view, number).removal())


def numbered_star(view: EvidenceView, number: int) -> Star:
    return view.work.remark(Star, number)


def stars_in(view: EvidenceView, box: Box | None = None) -> list[Star]:
    """Of a region, those whose middles lie in it or that hold much of it. Of a box, those that are a detail of it."""
    stars = list(view.work.stars.values())
    if box:
        most = 0.8 * box.width * box.height
        stars = [one for one in stars if box.contains(*one.box.center) and one.box.width * one.box.height < most]
    if (region := view.shape) is None:
        return stars
    return [
        star
        for star in stars
        if shapely.intersects_xy(region, *star.box.center)
        or shapely.box(*star.box.edges).intersection(region).area > region.area / 2
    ]


def lettered(stars: Iterable[Star]) -> dict[str, Star]:
    return dict(zip(ascii_uppercase, stars, strict=False))


def _keep_picture(bank: Bank, star: Star) -> None:
    """So that a figure or a report shows the field without the slide too."""
    (x, y), box = bank.whole_view.grid.mpp, star.box
    um_per_px = max(max(box.width * x, box.height * y) / STORED_PX, min(x, y))
    size = max(round(box.width * x / um_per_px), 1), max(round(box.height * y / um_per_px), 1)
    with suppress(SlideBankError), bank.open_slide() as slide:
        bank.store.put_images({star.picture: pack_image(slide.read(box, size), full_color=True)})
