"""A study's list of slides, which lies beside its banks. The banks stay the truth: it holds no result."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from ..bank.files import ROSTER, SUFFIX, remember_study
from ..bank.records import Settings, SlideRecord
from ..bank.store import Store
from ..core.errors import SlideBankError
from ..core.files import read_text, write_text
from ..core.progress import Monitor, Notice
from ..slide import open_slide
from .members import Member, named, read_cohort

FORMAT, LIMIT_MB = 2, 50
_MEMBERS = TypeAdapter(list[Member])


def read_roster(folder: Path) -> list[Member]:
    if not (path := folder / ROSTER).exists():
        return []
    try:
        saved = json.loads(read_text(path, LIMIT_MB))
        if saved["format"] > FORMAT:
            raise SlideBankError(f"{path} has a newer format; upgrade napari-slidebank.")
        members = _MEMBERS.validate_python(saved["slides"])
    except (ValueError, KeyError, TypeError) as error:
        raise SlideBankError(f"{path} is damaged; move it away, and add the slide list again.") from error
    return _from_format_1(members) if saved["format"] == 1 else members


def _from_format_1(members: list[Member]) -> list[Member]:
    """A slide that had moved was listed twice with one bank. The later row stays."""
    latest = {one.bank or index: one for index, one in enumerate(members)}
    return [replace(one, inherited_tumor=one.has_tumor if one.bank else None) for one in latest.values()]


def write_roster(folder: Path, members: Iterable[Member]) -> None:
    saved = {"format": FORMAT, "slides": [asdict(one) for one in members]}
    write_text(folder / ROSTER, json.dumps(saved, default=str), own=True)


def update_row(folder: Path, before: Member, after: Member) -> None:
    """A row that has been changed or removed meanwhile stays so."""
    write_roster(folder, (after if one == before else one for one in read_roster(folder)))


def enroll(folder: Path, source: Path, monitor: Monitor) -> list[Member]:
    """Take a slide list or a folder of slides into a study, and return its rows.

    It replaces its earlier version, which is any list at the same path or with a slide in common. No bank is removed.
    """
    given = read_cohort(source, monitor)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SlideBankError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    earlier = read_roster(folder)
    members = _with_history(folder, given, earlier, monitor)
    slides, banks = {one.slide for one in members}, {one.bank for one in members if one.bank}
    replaced = {members[0].source, *(one.source for one in earlier if one.slide in slides or one.bank in banks)}
    others = [one for one in earlier if one.source not in replaced]
    if left := [one.bank for one in earlier if one.source in replaced and one.bank and one.bank not in banks]:
        monitor.emit(Notice(f"No longer listed, and so out of the study: {', '.join(left)}. The files are kept."))
    members = named([*others, *members])[len(others) :]
    write_roster(folder, [*others, *members])
    remember_study(folder)
    return members


def _with_history(folder: Path, given: Sequence[Member], earlier: Sequence[Member], monitor: Monitor) -> list[Member]:
    """Each row takes up its earlier one, which is found by the slide's path or else by its content."""
    by_path = {(one.slide, one.region_name): one for one in reversed(earlier) if one.bank}
    found = [by_path.pop((one.slide, one.region_name), None) for one in given]
    spare = _spare_banks(folder, earlier, {one.bank for one in found if one}) if None in found else {}
    for index, member in enumerate(given):
        if spare and not found[index] and not member.problem:
            monitor.step("Matching slides with their banks", index, len(given))
            with suppress(SlideBankError), open_slide(member.slide) as slide:  # its build will say what is wrong
                if rows := spare.get((slide.fingerprint, member.region_name)):
                    rows.sort(key=lambda one: one.slide.name != member.slide.name)  # among copies, its namesake
                    found[index] = rows.pop(0)
    return [_continued(member, old) if old else member for member, old in zip(given, found, strict=True)]


def _spare_banks(
    folder: Path, earlier: Sequence[Member], taken: set[str | None]
) -> dict[tuple[str, str | None], list[Member]]:
    """The rows of the banks that are not `taken`, by their slide's fingerprint and their region's name."""
    rows, spare = {one.bank: one for one in earlier}, dict[tuple[str, str | None], list[Member]]()
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        if path.name in taken:
            continue
        with suppress(SlideBankError):
            slide = (store := Store(path)).record("slide", SlideRecord)
            if path.name in rows or store.record("settings", Settings).region is None:
                row = rows.get(path.name) or Member(Path(slide.path), bank=path.name, is_changed=True)
                spare.setdefault((slide.fingerprint, row.region_name), []).append(row)
    return spare


def _continued(member: Member, old: Member) -> Member:
    if member.source and member.source.is_dir():  # a folder says nothing of its slides
        member = replace(old, slide=member.slide, source=member.source, problem=None)
    settings = ("mpp", "organ", "has_tumor", "stain", "marker")
    return replace(
        member,
        bank=old.bank,
        within=old.within,
        inherited_tumor=old.inherited_tumor,
        failure=old.failure if member.slide == old.slide else None,
        is_changed=old.is_changed or any(getattr(member, name) != getattr(old, name) for name in settings),
    )
