"""Carrying what was learnt on some slides to others, in one small file."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from ...bank import migrations
from ...bank.arrays import pack_image
from ...bank.work import Edit, Example, InPicture, Lesson
from ...core.errors import SlideBankError
from ...core.files import read_bytes, write_text
from ...core.progress import Monitor
from ...slide import Slide
from ...tissue.heads import Head
from ..bank import Bank
from ..findings import SlideFinding
from ..learning import in_own_features, thinned
from ..view import EvidenceView
from .carrying import carried_over, check_features, spot_pictures, unpack_picture
from .editing import take_step

LIMIT_MB = 50


def gather_lesson(banks: Sequence[Bank], signal: str | None = None) -> Lesson:
    """All the edits of these banks, learnt from or not, and the lessons that they started from; or one signal's."""
    views = [bank.whole_view for bank in banks]
    examples, spots = dict[bytes, Example](), list[dict[str, int]]()
    for bank, view in zip(banks, views, strict=True):
        if (space := view.provenance.feature_space) != (first := views[0].provenance.feature_space):
            raise SlideBankError(
                f"{bank.path.name} has other features ({space}) than {banks[0].path.name} ({first}); build them alike."
            )
        own, its_spots = _own_examples(view)
        examples |= {one.features + one.fine + one.signal.encode(): one for one in view.learning.lesson_examples + own}
        spots.append(its_spots)
    if not (kept := thinned([one for one in examples.values() if signal in (None, one.signal)])):
        raise SlideBankError("There is no edit to learn from; give some tissue its class first.")
    wanted = {one.picture.name for one in kept if one.picture}
    pictures = {name: data for view in views for one in view.work.lessons for name, data in one.pictures.items()}
    for bank, its_spots in zip(banks, spots, strict=True):
        pictures |= _take_pictures(bank, {row: name for name, row in its_spots.items() if name in wanted})
    pictures = {name: pictures[name] for name in sorted(wanted & pictures.keys())}
    return Lesson(signal=signal, feature_space=first, examples=tuple(kept), pictures=pictures)


def _own_examples(view: EvidenceView) -> tuple[list[Example], dict[str, int]]:
    """And the spot that each picture is to show. A picture's name does not tell its place."""
    examples, spots, side = [], {}, view.grid.card.spot_squares // view.build.features.part_squares
    for spot, part, one in view.learning.placed_examples(of_all_edits=True):
        spots[name := hashlib.sha256(one.features).hexdigest()[:12]] = spot
        picture = InPicture(name=name, x=(part % side + 0.5) / side, y=(part // side + 0.5) / side)
        examples.append(one.model_copy(update={"slide": view.slide.fingerprint[:12], "picture": picture}))
    return examples, spots


def _take_pictures(bank: Bank, names: Mapping[int, str]) -> dict[str, bytes]:
    """A bank without its slide still gives its examples."""
    build, listed = bank.whole_view.build, list(names.values())
    with suppress(SlideBankError), bank.open_slide() as slide:
        taken = spot_pictures(build, slide, build.features.spots[list(names)])
        return {listed[index]: pack_image(pixels, full_color=True) for index, pixels in taken}
    return {}


def about_pictures(lesson: Lesson) -> str:
    """What the user must know before passing its file on."""
    said = [f"It holds {len(lesson.pictures)} small pictures of patient tissue."] if lesson.pictures else []
    if not lesson.has_all_pictures:
        said.append("Examples whose slide is not at hand have no picture, so a later network may not read it.")
    return " ".join(said)


def save_lesson(lesson: Lesson, path: Path) -> str:
    """Returns what to tell the user."""
    write_text(path, lesson.model_dump_json(exclude_none=True))
    return about_pictures(lesson)


def read_lesson(path: Path) -> Lesson:
    try:
        lesson = migrations.lesson(read_bytes(path, LIMIT_MB))
    except ValidationError as error:
        raise SlideBankError(f"{path.name} is not a lesson or a taught signal that this version can read.") from error
    widths, data = {len(one.features) for one in lesson.examples}, b"".join(one.features for one in lesson.examples)
    is_sound = len(widths) == 1 and min(widths) % 2 == 0 and np.isfinite(np.frombuffer(data, np.float16)).all()
    if not (is_sound or lesson.classifier):
        raise SlideBankError(f"{path.name} is a damaged lesson.")
    for picture in lesson.pictures.values():
        unpack_picture(picture)
    return lesson


def start_from(bank: Bank, lesson: Lesson) -> None:
    """Apply a lesson in place of any earlier one, or a single signal beside it. Applying it again does nothing."""
    view = bank.whole_view
    check_features(lesson, view.provenance.feature_space)
    if lesson in view.work.lessons:
        return
    if not in_own_features(lesson, view.build):
        with bank.open_slide() as slide:
            bank.store.put({lesson.carried_name: carried_over(lesson, view.build, slide)})
    take_step(bank, Edit(lesson=lesson, teaches=lesson.signal))


def lay_under_own_marks(bank: Bank, lesson: Lesson) -> None:
    """As `start_from`, but a single signal is passed over where this slide has marks of its own for it."""
    edits = bank.whole_view.work.edits.values()
    if not any(edit.teaches and edit.teaches == lesson.signal and edit.strokes for edit in edits):
        start_from(bank, lesson)


def save_taught(bank: Bank, name: str, path: Path) -> str:
    if (signal := bank.signal_name(name)) not in bank.whole_view.work.taught:
        raise SlideBankError(f"{name} has not been taught in this bank.")
    return save_lesson(gather_lesson([bank], signal), path)


def apply_saved(bank: Bank, path: Path, name: str | None = None) -> SlideFinding:
    """Apply a signal that was taught on another slide, under its own name or another."""
    saved = read_lesson(path)
    if saved.signal is None:
        raise SlideBankError(f"{path.name} is a lesson on all the classes, not one signal; start a build from it.")
    signal = bank.signal_name(name or saved.signal)
    changes = {"signal": signal, "overlay": signal not in bank.whole_view.tissue_map.classes}
    examples = tuple(one.model_copy(update=changes) for one in saved.examples)
    start_from(bank, saved.model_copy(update={"signal": signal, "examples": examples}))
    return bank.view.findings[signal]


def carry_lessons(bank: Bank, slide: Slide, head: Head, new: Lesson | None, monitor: Monitor) -> None:
    """At the end of a build, while its head is at hand. A bank warns of each lesson that it cannot apply."""
    build = bank.view.build
    for lesson in filter(None, [*bank.view.work.lessons, new]):
        if not in_own_features(lesson, build):
            monitor.step("Applying taught signals")
            with suppress(SlideBankError):
                bank.store.put({lesson.carried_name: carried_over(lesson, build, slide, head)})
