"""A study's slides as they stand. An index in the user's data folder spares reading the banks that have not changed."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel

from ..bank.files import NETWORK_ROOTS, ROSTER, SUFFIX, remember_study
from ..core.errors import SlideBankError
from ..core.files import user_folder, write_text
from ..core.progress import Monitor
from ..language.regions import listed
from ..slide.formats import WEB_ADDRESS, open_where
from ..vocabulary.stains import marker_key
from .digest import Digest
from .kept import installed, read_digest
from .members import Member
from .roster import read_roster

SLIDE_MISSING = "Its slide was not found."
REPLACED = "Its slide is not the one that {} was built from; build it again. That bank is kept."
CHANGED = "Its row in the list has changed; build it again."
OLD_CARRY = "The section that its outlines were carried from has changed since; carry again."
REGION_GONE = "Its bank no longer has the region {}."


class _Indexed(BaseModel):
    stamp: tuple[int, int, int]
    digest: Digest | None = None
    reason: str = ""


class _Index(BaseModel):
    made_by: str
    banks: dict[str, _Indexed] = {}
    slides: dict[str, bool] = {}  # whether a file is a bank's slide, by a hash of its path, stamp and that fingerprint


@dataclass(frozen=True)
class Entry:
    """One slide of a study. Without a digest, `reason` says why."""

    slide: Path
    bank: Path | None
    digest: Digest | None
    state: str
    reason: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    source: Path | None = None  # the list that names it
    within: str | None = None  # the region of its bank that it stands for
    folders: tuple[Path, ...] = ()  # those that its texts may name
    part: str | None = None  # the core or the named region, where it is one of several rows of its slide
    has_old_carry: bool = False

    @property
    def name(self) -> str:
        return f"{self.slide.name} {self.part}" if self.part else self.slide.name

    @property
    def marker(self) -> str | None:
        return self.digest.stain if self.digest and not self.digest.is_he else None

    @property
    def urgency(self) -> float:
        return self.digest.urgency + (5 if self.has_old_carry else 0) if self.digest else -1


def own_columns(entries: Sequence[Entry]) -> list[str]:
    """The headings of the user's slide lists, as they were typed."""
    return list(dict.fromkeys(name for entry in entries for name in entry.columns))


def old_carries(entries: Sequence[Entry]) -> list[str]:
    """The warning for an answer that rests on these slides, if any."""
    names = list(dict.fromkeys(one.slide.name for one in entries if one.has_old_carry))
    return [f"The carried outlines are out of date on {listed(names)}; carry again."] if names else []


def check_study(folder: Path) -> None:
    if not folder.is_dir():
        raise SlideBankError(f"There is no folder at {folder}.")
    if not (folder / ROSTER).exists() and not any(folder.glob(f"*{SUFFIX}")):
        raise SlideBankError(f"{folder} holds no bank and no slide list; a study is the folder that a batch wrote to.")


def list_study(folder: Path, monitor: Monitor) -> list[Entry]:
    """The rows of the study's list. A folder without a list is a study of all its banks."""
    check_study(folder := folder.expanduser().absolute())
    remember_study(folder)
    return list_entries(folder, read_roster(folder), monitor)


def list_entries(folder: Path, members: Sequence[Member], monitor: Monitor) -> list[Entry]:
    with _index_of(folder) as index:
        banks = _read_banks(folder, index, monitor)
        enrolled = {member.bank for member in members}
        unlisted = {
            name: Path(one.digest.slide if one.digest else name) for name, one in banks.items() if name not in enrolled
        }
        entries = []
        for member in members or [Member(slide, bank=name) for name, slide in unlisted.items()]:
            own = next((name for name, slide in unlisted.items() if slide == member.slide), None)
            if own and not (member.bank or member.problem or member.region):  # built by hand after it had failed
                member = replace(member, bank=own, failure=None)
            entries.append(_entry(folder, member, banks.get(member.bank or ""), index, monitor))
    digests = [one.digest for one in banks.values() if one.digest]
    return _with_markers_told_apart(_with_old_carries_named(entries, digests))


def _with_old_carries_named(entries: Sequence[Entry], digests: Sequence[Digest]) -> list[Entry]:
    """By the banks in the study's folder, where a slide may have several."""
    current = defaultdict[str, set[str]](set)
    for digest in digests:
        current[digest.fingerprint].add(digest.evidence)

    def is_old(digest: Digest) -> bool:
        return any(slide in current and was not in current[slide] for slide, was in digest.carried.items())

    return [
        replace(one, has_old_carry=True, reason=f"{one.reason} {OLD_CARRY}".strip())
        if one.digest and is_old(one.digest)
        else one
        for one in entries
    ]


def _with_markers_told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """β-catenin that is scored in nuclei on some slides and in membranes on others is two markers."""
    kinds = Counter(key for key, _ in {(marker_key(one.marker), one.digest.kind) for one in entries if one.digest})
    return [
        replace(one, digest=one.digest.model_copy(update={"stain": f"{one.marker} ({one.digest.kind})"}))
        if one.digest and one.marker and kinds[marker_key(one.marker)] > 1
        else one
        for one in entries
    ]


def _entry(folder: Path, member: Member, indexed: _Indexed | None, index: _Index, monitor: Monitor) -> Entry:
    """A row has numbers only from a bank that was built from the slide and the settings that it has now."""
    digest = indexed.digest if indexed else None
    places = [member.slide, folder / member.slide.name, *([Path(digest.slide)] if digest else [])]
    folders = tuple(path.parent for path in (*places, member.region) if path)
    bare = Entry(member.slide, None, None, "waiting", "", member.columns, member.source, member.within, folders)
    # A path from a stranger's study must not make us contact a file server.
    is_remote = any(place.as_posix().startswith(NETWORK_ROOTS) or WEB_ADDRESS.fullmatch(str(place)) for place in places)
    is_missing = not is_remote and not any(map(os.path.exists, places))
    if member.problem or (member.failure and not (digest and is_missing and not member.is_changed)):
        return replace(bare, state="failed", reason=member.problem or member.failure or "")
    if not member.bank:
        return bare
    if not indexed:
        return replace(bare, state="failed", reason=f"Its bank, {member.bank}, is gone.")
    if not digest:
        return replace(bare, bank=folder / member.bank, state="damaged", reason=indexed.reason)
    if member.is_changed:
        return replace(bare, reason=CHANGED)
    if not is_remote and not _is_slide_of(digest, member.slide, index, monitor):
        return replace(bare, state="replaced", reason=REPLACED.format(member.bank))
    if member.within:
        if not (part := digest.regions.get(member.within)):
            return replace(bare, state="failed", reason=REGION_GONE.format(member.within))
        digest = digest.model_copy(update=dict(part))
    state = "signed off" if digest.signed_off else "changed" if digest.was_signed else "built"
    reason = SLIDE_MISSING if is_missing else ""
    return replace(bare, bank=folder / member.bank, digest=digest, state=state, reason=reason)


def _is_slide_of(digest: Digest, slide: Path, index: _Index, monitor: Monitor) -> bool:
    """A file that is missing, or closed to this user, gives no cause to doubt the bank."""
    if not os.access(slide, os.R_OK):
        return True
    stat = slide.stat()
    key = hashlib.sha256(repr((slide, stat.st_size, stat.st_mtime_ns, digest.fingerprint)).encode()).hexdigest()[:24]
    if key not in index.slides:
        monitor.step("Checking the slides")
        try:
            opened = open_where(slide, lambda one: one.fingerprint == digest.fingerprint)
        except SlideBankError:
            return False  # which is not remembered, since a share may have failed for a moment
        if opened:
            opened.close()
        index.slides[key] = opened is not None
    return index.slides[key]


@contextmanager
def _index_of(folder: Path) -> Iterator[_Index]:
    path = user_folder("studies") / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.json"
    index = _Index(made_by=installed())
    with suppress(OSError, ValueError):
        index = saved if (saved := _Index.model_validate_json(path.read_bytes())).made_by == index.made_by else index
    before = dict(index.banks), dict(index.slides)
    try:
        yield index
    finally:
        if (index.banks, index.slides) != before:
            with suppress(OSError, SlideBankError, ValueError):  # it only saves time
                path.parent.mkdir(parents=True, exist_ok=True)
                write_text(path, index.model_dump_json(exclude_defaults=True), own=True)


def _read_banks(folder: Path, index: _Index, monitor: Monitor) -> dict[str, _Indexed]:
    files = [one for one in os.scandir(folder) if one.name.endswith(SUFFIX) and one.name[0] != "." and one.is_file()]
    stamps = dict(sorted((one.name, _stamp(one)) for one in files))
    # One that could not be read is tried again, since it may only have been locked or closed to this user.
    known = {name: one.stamp for name, one in index.banks.items() if one.digest}
    stale = [name for name, stamp in stamps.items() if known.get(name) != stamp]
    for done, name in enumerate(stale):
        monitor.step("Measuring the banks", done, len(stale))
        try:
            index.banks[name] = _Indexed(stamp=stamps[name], digest=read_digest(folder / name))
        except SlideBankError as error:
            index.banks[name] = _Indexed(stamp=stamps[name], reason=str(error))
    return {name: index.banks[name] for name in stamps}


def _stamp(file: os.DirEntry[str]) -> tuple[int, int, int]:
    """With SQLite's count of changes, since a share may keep times only to the second."""
    changes = b""
    with suppress(OSError), open(file, "rb", buffering=0) as opened:  # noqa: PTH123
        changes = opened.read(28)[24:]
    return file.stat().st_mtime_ns, file.stat().st_size, int.from_bytes(changes)
