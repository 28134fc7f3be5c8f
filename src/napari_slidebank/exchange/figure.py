"""A figure for a paper or a report: the overview or one view, its insets, and a legend of what is drawn."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from PIL import Image

from ..bank.arrays import unpack_image
from ..bank.planes import window_of
from ..bank.work import Note, Star
from ..core.boxes import Box, Pixels
from ..core.errors import SlideBankError
from ..core.files import guarding_inputs, note_input
from ..evidence.bank import Bank
from ..evidence.edit.remarks import lettered, notes_in, numbered_star, stars_in
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..measure import kept_dissection, measure
from ..slide import Slide
from ..vocabulary import definitions
from .choices import Names, read_names
from .layout import GAP_MM, Rect, arrange
from .overlays import OVERLAYS, Overlay, overlays_in, usual_overlays
from .saving import check_name, save_figure

if TYPE_CHECKING:
    from .page import Page, Reader

USUAL_PX, WIDTHS_PX = 2400, range(300, 10_001)
USUAL_PIXELS, MOST_PIXELS = 24e6, 60e6
CLOSE_UM = 1500  # a panel that is no wider shows cells, whose stain must not be tinted
LONGEST_NOTE = 60  # a longer one is written under the figure
SHEET_PX, SHEET_COLUMNS, SHEET_MM = 512, 4, 44
NO_SLIDE = "The slide was not found, so this is drawn from the smaller pictures that the bank keeps."


@dataclass(frozen=True)
class Plan:
    box: Box | None = None  # by default the tissue, or the view's region
    overlays: Collection[str] | None = None  # by default `usual_overlays`
    stars: Sequence[int] | None = None  # their numbers; by default all that lie in the picture
    fields: Sequence[Star] | None = None  # in place of those
    more: Sequence[Overlay] = ()  # over the others
    note_texts: bool = True  # otherwise their arrows bear only their numbers
    insets: bool = True  # otherwise the starred fields are only marked
    legend: bool = True
    width_mm: float = 180  # of two columns of a journal. It and the height are the most that the panels take.
    height_mm: float = 200
    width_px: int | None = None  # by default the scan's own resolution, within limits


class Drawing(NamedTuple):
    page: "Page"  # which needs the slide open until it is saved, or its `image()` is taken
    box: Box
    scale_bar_um: float
    legend: list[Overlay]
    stars: dict[str, Star]  # by their letters


def draw_figure(view: EvidenceView, slide: Slide | None, plan: Plan = Plan()) -> Drawing:
    """Without the slide, it is drawn from the bank's thumbnail and its pictures of the starred fields."""
    from .page import LINE_MM, Page, Panel, caption_lines, legend_places  # matplotlib is slow to import

    names = usual_overlays(view) if plan.overlays is None else plan.overlays
    stars = lettered(_stars_shown(view, plan) if "stars" in names else ())
    notes = notes_in(view) if "notes" in names else []
    box = plan.box or overview_box(view, stars.values(), notes)
    box = _widened(view, box, min(max(_aspect(view, box), 1 / 8), 8))
    fields = {letter: star.box for letter, star in stars.items()}
    shape = float(np.median([_aspect(view, field) for field in fields.values()]).clip(0.75, 1.6)) if stars else 1
    insets = {letter: _widened(view, field, shape) for letter, field in fields.items() if plan.insets}
    width, rects = arrange(_aspect(view, box), len(insets), shape, plan.width_mm, plan.height_mm)
    boxes = [box, *insets.values()]
    scales = [one.width * view.grid.mpp[0] / rect.width for one, rect in zip(boxes, rects, strict=True)]
    overlays = [[*overlays_in(view, names, one, scale), *plan.more] for one, scale in zip(boxes, scales, strict=True)]
    # A note is written once, in the closest panel that shows it.
    homes = {note: [i for i, one in enumerate(boxes) if one.contains(*note.tip)] for note in notes}
    home = {note: min(homes[note], key=scales.__getitem__) for note in notes if homes[note]}
    named = {one.name: one for own in overlays for one in own if plan.legend}
    keys = sorted(named.values(), key=lambda one: not one.is_tumor)
    captions = [(letter, stars[letter].caption) for letter in insets if stars[letter].caption]
    captions += [(str(note.number), note.text) for note in home if plan.note_texts and len(note.text) > LONGEST_NOTE]
    bottom = max(rect.y + rect.height for rect in rects)
    places = legend_places(keys, width, bottom + GAP_MM)
    lines = caption_lines(captions, width)
    top = max((y + LINE_MM for _, y in places), default=bottom) + (GAP_MM if lines else 0)
    height = top + len(lines) * LINE_MM
    finest = [one.width / rect.width for one, rect in zip(boxes, rects, strict=True)][0 if plan.box else 1 :]
    page = Page(width, height, _width_px(plan.width_px, width, height, max(finest, default=0) if slide else 0))
    bar_um = 0.0
    for index, (letter, field, rect) in enumerate(zip(["", *insets], boxes, rects, strict=True)):
        read = reader(view, slide, stars[letter].picture if letter else "", fields.get(letter))
        panel = Panel(page, rect, view, field, read)
        panel.draw(overlays[index], is_close=field.width * view.grid.mpp[0] <= CLOSE_UM)
        if letter:
            panel.letter(letter)
            panel.scale_bar()
        else:
            bar_um = panel.scale_bar(may_move=True)
            panel.mark(insets or fields)
        for note in (note for note in home if home[note] == index):
            panel.note(note, note.text if plan.note_texts and len(note.text) <= LONGEST_NOTE else str(note.number))
        for overlay in overlays[index]:
            for label, outline in zip(overlay.labels, overlay.shapes, strict=False):
                panel.label(label, outline)
    for key, place in zip(keys, places, strict=True):
        page.key(*place, key, is_close=box.width * view.grid.mpp[0] <= CLOSE_UM)
    page.captions(lines, top)
    return Drawing(page, box, bar_um, keys, stars)


def reader(view: EvidenceView, slide: Slide | None, picture: str = "", field: Box | None = None) -> "Reader":
    """Of the slide or, without it, of the thumbnail under the bank's `picture` of a field."""
    return partial(slide.read, lenient=True) if slide else partial(_stored, view, picture, field)


def draw_field(view: EvidenceView, read: "Reader", field: Box, letter: str, side_mm: float, side_px: int) -> "Page":
    """One square inset on its own, bare but for the arrows of notes and their numbers."""
    from .page import Page, Panel

    page, box = Page(side_mm, side_mm, side_px), _widened(view, field, 1)
    panel = Panel(page, Rect(0, 0, side_mm, side_mm), view, box, read)
    panel.letter(letter)
    panel.scale_bar()
    for note in (note for note in notes_in(view) if box.contains(*note.tip)):
        panel.note(note, str(note.number))
    return page


def write_figure(
    bank: Bank,
    path: Path,
    box: Box | None = None,
    only: Names | None = None,
    without: Names = (),
    stars: Sequence[int] | None = None,
    width_px: int | None = None,
) -> dict[str, Any]:
    """Returns what `slidebank figure` prints."""
    view, known = bank.view, [*OVERLAYS, *definitions()]
    check_name(path, "A figure", (".png", ".pdf"))
    if width_px is not None and width_px not in WIDTHS_PX:
        raise SlideBankError(f"Give a width from {WIDTHS_PX[0]} to {WIDTHS_PX[-1]:,} pixels.")
    if box and (min(box[2:]) < 1 or not (box := box.intersection(view.slide.box))):
        raise SlideBankError("That box covers no part of the slide; give x, y, width and height in level-0 pixels.")
    asked = None if only is None else read_names(view, only, known)
    hidden = read_names(view, without, known)
    names = (usual_overlays(view) if asked is None else asked) - hidden | ({"stars"} if stars else set())
    if stray := hidden - set(known) if names & {"outlines", "map"} else ():
        raise SlideBankError(f"To leave out {view.label(min(stray)).lower()}, name the classes to draw (--only).")
    with bank.open_slide() if box else slide_if_found(bank) as slide, guarding_inputs():
        note_input(slide.path if slide else Path(view.slide.path))
        drawing = draw_figure(view, slide, Plan(box, names, stars or None, width_px=width_px))
        save_figure(drawing.page.figure, path)
    return {
        "file": str(path),
        "width": drawing.page.size[0],
        "height": drawing.page.size[1],
        "box": list(drawing.box),
        "scale_bar_um": drawing.scale_bar_um,
        "legend": [key.name for key in drawing.legend],
        "insets": [{"letter": key, "number": one.number, "caption": one.caption} for key, one in drawing.stars.items()],
        "warnings": [*([] if slide else [NO_SLIDE]), *_not_drawn(view, names, asked or (), drawing)],
    }


def write_sheet(bank: Bank, boxes: Sequence[Box], path: Path) -> None:
    """Some fields side by side, numbered from 1."""
    from .page import Page, Panel

    check_name(path, "A sheet", (".png",))
    view, step, rows = bank.view, SHEET_MM + 0.5, max(math.ceil(len(boxes) / SHEET_COLUMNS), 1)
    page = Page(SHEET_COLUMNS * step, rows * step, round(SHEET_COLUMNS * step * SHEET_PX / SHEET_MM))
    with bank.open_slide() as slide:
        for index, box in enumerate(boxes):
            rect = Rect(index % SHEET_COLUMNS * step, index // SHEET_COLUMNS * step, SHEET_MM, SHEET_MM)
            panel = Panel(page, rect, view, _widened(view, box, 1), slide.read)
            panel.letter(str(index + 1))
            panel.scale_bar()
        save_figure(page.figure, path)


@contextmanager
def slide_if_found(bank: Bank) -> Iterator[Slide | None]:
    try:
        found = bank.open_slide()
    except SlideBankError:
        found = None
    with found or nullcontext():
        yield found


def _not_drawn(view: EvidenceView, names: Collection[str], asked: Collection[str], drawing: Drawing) -> Iterator[str]:
    if "dissection" in names and (kept := kept_dissection(view)) and kept.reason:
        yield f"There is no longer an outline to macrodissect. {kept.reason}"
    if "cells" in asked and not any(key.style == "cells" for key in drawing.legend):
        yield "No cells are drawn: count them first, and choose a closer view or star a field."
    for name in sorted(set(asked) & set(definitions())):
        if not (found := measure(view, name)).evidence:
            yield f"{found.label} is not drawn. {found.reason or 'No place shows it.'}"


def _stars_shown(view: EvidenceView, plan: Plan) -> list[Star]:
    if plan.fields is not None:
        return list(plan.fields)
    if plan.stars is not None:
        return [numbered_star(view, number) for number in dict.fromkeys(plan.stars)]
    return stars_in(view, plan.box)


def overview_box(view: EvidenceView, stars: Collection[Star] = (), notes: Collection[Note] = ()) -> Box:
    """Around the region, or the tissue without its specks, and around what is marked on it."""
    if view.region and not (region := shapely.from_wkt(view.region.geometry)).is_empty:
        corners = [np.reshape(region.bounds, (2, 2))]
    elif view.region:
        raise SlideBankError(f"The region {view.region.name} is empty.")
    else:
        windows = [piece.window for piece in Scope(view).pieces()] or [window_of(view.grid.on_slide())]
        corners = [np.multiply([(x.start, y.start), (x.stop, y.stop)], view.grid.square_px) for y, x in windows]
    points = np.vstack([*corners, *(np.reshape(star.box.edges, (2, 2)) for star in stars), *(one.tip for one in notes)])
    rim = 0.03 * np.ptp(points, axis=0).max()
    around = Box.from_edges(*(points.min(axis=0) - rim).tolist(), *(points.max(axis=0) + rim).tolist())
    return around.intersection(view.slide.box) or view.slide.box


def _aspect(view: EvidenceView, box: Box) -> float:
    """Width over height, in microns."""
    return box.width * view.grid.mpp[0] / (box.height * view.grid.mpp[1])


def _widened(view: EvidenceView, box: Box, aspect: float) -> Box:
    """With more tissue on two sides, so as to have that shape, and on the slide as far as it can be."""
    change = aspect / _aspect(view, box)
    size = np.round([box.width * max(change, 1), box.height / min(change, 1)])
    room = np.subtract(view.slide.box[2:], size)
    corner = np.clip(np.subtract(box.center, size / 2), np.minimum(room, 0), np.maximum(room, 0))
    return Box(*corner.round().astype(int).tolist(), *size.astype(int).tolist())


def _width_px(wanted: int | None, width_mm: float, height_mm: float, px_per_mm: float) -> int:
    if wanted and wanted > (most := int(math.sqrt(MOST_PIXELS * width_mm / height_mm))):
        raise SlideBankError(f"This figure can be up to {most:,} pixels wide.")
    most = min(int(math.sqrt(USUAL_PIXELS * width_mm / height_mm)), WIDTHS_PX[-1])
    return wanted or max(min(round(px_per_mm * width_mm), most), USUAL_PX)


def _stored(view: EvidenceView, picture: str, field: Box | None, box: Box, size: tuple[int, int]) -> Pixels:
    """A box from the thumbnail, under the bank's picture of a field in it."""
    made, scale = Image.new("RGB", size, "white"), np.divide(size, box[2:])
    for data, place in ((view.store.get("thumbnail"), view.slide.box), (view.store.image(picture), field)):
        if data and place and (seen := place.intersection(box)):
            source, corners = Image.fromarray(unpack_image(data)), np.reshape(seen.edges, (2, 2))
            part = ((corners - place[:2]) * source.size / place[2:]).ravel().tolist()
            to = Box.from_edges(*((corners - box[:2]) * scale).ravel().tolist())
            made.paste(source.resize(to[2:], Image.Resampling.BICUBIC, tuple(part)), to[:2])
    return np.asarray(made)
