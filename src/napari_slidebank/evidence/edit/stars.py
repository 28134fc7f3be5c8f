"""Starred fields: those that the user wants in a figure and a report. They change no finding."""

from collections.abc import Iterable
from contextlib import suppress
from string import ascii_uppercase

import shapely

from ...bank.arrays import pack_image
from ...bank.work import Star
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ..bank import Bank
from ..view import EvidenceView
from .notes import one_line

MOST_STARS = 24
STORED_PX = 1024  # along a picture's longer side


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
