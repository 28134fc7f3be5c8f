"""What a command or a slide list tells a bank: a word on tumor, a lesson, a region.

Commands are run again, and the pathologist works in between. So the bank remembers each instruction apart from the
log, and takes it only when it differs from the last. Formats 1 and 2 remembered none; there the log is searched.
"""

import hashlib
from typing import Literal

import shapely

from ...bank.migrations import lesson_identity
from ...bank.records import Record, Status
from ...bank.work import Edit, Lesson, Region, Review, Step
from ..bank import Bank
from .editing import take_step
from .lessons import lay_under_own_marks
from .regions import free_name, name_region

KIND = "instruction"
WORDS: dict[bool | None, Status] = {True: "present", False: "absent", None: "unknown"}


class Instruction(Record):
    subject: str
    value: str


def apply_tumor_flag(bank: Bank, has_tumor: bool | None) -> bool:
    """None takes back every word on tumor. Returns whether the instruction is new."""
    subject, word = _tumor_subject(bank, "flag"), WORDS[has_tumor]
    last = _last(bank, subject)
    is_new = last != word if last else not _unattributed(bank, word)
    if is_new and has_tumor is None:
        bank.set_has_tumor(None)
    elif is_new:
        _say(bank, word, "flag")
    _remember(bank, subject, word)
    return is_new


def apply_listed_tumor(bank: Bank, has_tumor: bool | None, inherited: bool | None = None) -> bool:
    """The list's word replaces its own earlier one, and None only removes that. Returns whether the word is new.

    `inherited` is what the list said under a release that remembered no instruction.
    """
    subject, word = _tumor_subject(bank, "list"), WORDS[has_tumor]
    earlier = [one for one in _tumor_reviews(bank) if one.given_by == "list"]
    last = _last(bank, subject)
    if last is None and inherited is not None and _log(bank):
        last = WORDS[inherited]
        earlier += _unattributed(bank, last)[:1]  # any later one may be the pathologist's
    if last is None and has_tumor is None and not earlier:
        return False
    is_new = last != word if last else bool(earlier) or not _unattributed(bank, word)
    if is_new:
        for review in earlier:
            bank.store.remove_step(review)
        if has_tumor is not None:
            _say(bank, word, "list")
    if last != word:
        _remember(bank, subject, word)
    return is_new


def apply_lesson(bank: Bank, saved: Lesson, source: Literal["build", "study"]) -> None:
    subject, value = f"{source}'s lesson on {saved.signal or 'all classes'}", _checksum(lesson_identity(saved))
    last = _last(bank, subject)
    taken = (step.lesson for step in _log(bank) if isinstance(step, Edit))
    is_new = last != value if last else saved not in taken
    if is_new:
        lay_under_own_marks(bank, saved)
    _remember(bank, subject, value)


def apply_region(bank: Bank, name: str, geometry: shapely.Geometry) -> Bank:
    """The bank limited to a region. One that the pathologist has removed or redrawn is not stored again."""
    subject, name = f"region {_checksum(geometry.wkt)}", free_name(bank.whole_view, name, geometry)
    was_given = _last(bank, subject) or any(
        isinstance(step, Region) and step.geometry == geometry.wkt for step in _log(bank)
    )
    limited = bank.within(Region(name=name, geometry=geometry.wkt)) if was_given else name_region(bank, name, geometry)
    _remember(bank, subject, "named")
    return limited


def _say(bank: Bank, word: Status, given_by: Literal["flag", "list"]) -> None:
    if not bank.view.has_said_of_tumor(word):
        take_step(bank, Review(signal="tumor", within=bank.view.region_wkt, status=word, given_by=given_by))


def _tumor_subject(bank: Bank, source: str) -> str:
    """A word on other tissue is another word."""
    tissue = bank.view.region_wkt or bank.view.settings.region
    return f"{source}'s word on tumor in {_checksum(tissue) if tissue else 'the slide'}"


def _tumor_reviews(bank: Bank) -> list[Review]:
    return [step for step in _log(bank) if isinstance(step, Review) and step.signal == "tumor" and not step.anchor]


def _unattributed(bank: Bank, word: str) -> list[Review]:
    """The reviews that a build of an earlier release may have made."""
    return [
        one
        for one in _tumor_reviews(bank)
        if one.given_by is None and one.status == word and one.within == bank.view.region_wkt and not one.note
    ]


def _log(bank: Bank) -> list[Step]:
    return [*bank.store.steps(), *bank.store.steps(undone=True)]


def _last(bank: Bank, subject: str) -> str | None:
    return {one.subject: one.value for one in bank.store.entries(KIND, Instruction)}.get(subject)


def _remember(bank: Bank, subject: str, value: str) -> None:
    if bank.writable and _last(bank, subject) != value:
        bank.store.append(KIND, Instruction(subject=subject, value=value))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
