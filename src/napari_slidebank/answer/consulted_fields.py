"""The fields that a consulted model is shown: by pattern, by example or by text, anywhere in the tissue."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain, zip_longest

from ..bank.arrays import pack_image
from ..bank.records import Anchor, Patch, patch_id
from ..core.boxes import Box, Pixels
from ..core.errors import SlideBankError, UnreadableRegion
from ..core.progress import Monitor
from ..core.scales import ANCHOR_UM, PATCH_PX
from ..evidence.anchors import corners
from ..evidence.bank import Bank
from ..evidence.looks import best_fields, guided_look
from ..evidence.search import Hit, more_like, search
from ..evidence.search.free_text import SHORTLIST
from ..evidence.view import EvidenceView
from ..models.hub import cached_folder
from ..models.text_image import DEFAULT_TEXT_IMAGE
from ..slide import Slide
from ..vocabulary.looks import SURVEY, look_named, looks
from .retrieve import best_available, retrieve

FIELDS, ANCHOR_PX = 6, 512
MICRONS_PER_PIXEL_AT_1X = 10
View = tuple[Box, int]  # and its magnification


@dataclass(frozen=True, kw_only=True)
class Retrieval:
    """How the user wants the fields chosen. By default, each signal's guided look chooses them."""

    like: Box | None = None
    look_for: str | None = None
    search_model: str | None = None


@dataclass(frozen=True)
class Fields:
    anchors: list[Anchor]  # with their patches, which are not yet described
    images: dict[str, bytes]  # JPEGs, by id
    how: str


def choose_fields(bank: Bank, signals: Sequence[str], by: Retrieval, monitor: Monitor) -> Fields:
    view = bank.view
    try:
        slide = bank.open_slide()
    except SlideBankError:
        if by.like or by.look_for:
            raise
        return _stored(view, [name for name in signals if name in view.findings])
    with slide:
        monitor.step("Choosing fields")
        views, how = _ranked(bank, signals, by, monitor)
        return _read(view, slide, chain(views, _survey(view)), how)


def _ranked(bank: Bank, signals: Sequence[str], by: Retrieval, monitor: Monitor) -> tuple[list[View], str]:
    view = bank.view

    def inside(hits: Sequence[Hit]) -> list[View]:
        tissue = view.tissue_map.tissue
        return [(hit.box, 20) for hit in hits if not view.region or tissue[view.grid.square_at(hit.box.center)]]

    if by.like:
        example = view.grid.box_around(by.like.center, PATCH_PX * MICRONS_PER_PIXEL_AT_1X / 20)
        return inside([Hit(example, 1), *more_like(bank, by.like).hits]), "the example and the fields most like it"
    unknown = [view.label(name).lower() for name in signals if name not in view.findings and not look_named(name)]
    # No model is fetched unasked.
    has_model = unknown and (by.search_model or (find_spec("transformers") and cached_folder(DEFAULT_TEXT_IMAGE)))
    if phrase := by.look_for or (unknown[0] if has_model else None):
        found = search(bank, phrase, monitor, model=by.search_model, top_k=SHORTLIST)
        return inside(found.hits), f"the best matches for “{phrase}”"
    in_turn = chain.from_iterable(zip_longest(*(guided_look(view, signal) for signal in signals)))
    names = ", ".join(view.label(signal).lower() for signal in signals)
    how = f"the best fields in which to look for {names}" if len(signals) > len(unknown) else "a survey of the tissue"
    return [(one.box, one.power) for one in in_turn if one], how


def _survey(view: EvidenceView) -> Iterator[View]:
    """For a question that names nothing, and where a ranking runs out."""
    yield from ((one.box, one.power) for one in best_fields(view, looks()[SURVEY], 2 * FIELDS))


def _read(view: EvidenceView, slide: Slide, views: Iterator[View], how: str) -> Fields:
    """The first that do not overlap. Each gets an anchor around it, unless it lies in an earlier one."""
    grid, anchors, images, taken = view.grid, dict[str, Anchor](), dict[str, bytes](), list[Box]()

    def picture(box: Box, width_px: float) -> Pixels:
        return slide.read(box, (max(round(width_px), 1), max(round(width_px * box.height / box.width), 1)))

    for box, power in views:
        if any(map(box.intersection, taken)):
            continue
        side_um = box.width * grid.mpp[0]
        anchor = next((one for one in anchors.values() if one.box.intersection(box) == box), None)
        with suppress(UnreadableRegion):
            pixels = picture(box, min(side_um * power / MICRONS_PER_PIXEL_AT_1X, ANCHOR_PX))
            if anchor is None:
                around = grid.box_around(box.center, max(ANCHOR_UM, 2 * side_um))
                name = f"vlm-{around.x}-{around.y}-{around.width}"
                images[name] = pack_image(picture(around, ANCHOR_PX))
                anchor = Anchor(
                    id=name, box=around, outline=corners(around), origin="look", targets=(), patches=(), findings={}
                )
            name = patch_id(anchor.id, box, power)
            patch = Patch(id=name, box=box, magnification=power, description="", confidence=0)
            anchors[anchor.id] = anchor.model_copy(update={"patches": (*anchor.patches, patch)})
            images[name] = pack_image(pixels)
            taken.append(box)
        if len(taken) == FIELDS:
            break
    return Fields(list(anchors.values()), images, how)


def _stored(view: EvidenceView, signals: Sequence[str]) -> Fields:
    """A bank without its slide has only the pictures that it keeps."""
    kept, anchors, images = view.store.image_names(), list[Anchor](), {}
    for item in {item.id: item for item in (*retrieve(view, signals), *best_available(view, signals))}.values():
        if item.level == "anchor" and len(anchors) < FIELDS:
            anchor = view.anchors[item.id]
            if close := [one for one in anchor.patches if one.usable and one.id in kept][:1]:
                anchors.append(anchor.model_copy(update={"patches": tuple(close), "findings": {}}))
                images[close[0].id] = view.image(close[0].id)
    return Fields(anchors, images, "patches that the bank keeps, since its slide was not found")
