"""Work on all of a study's banks without building them again."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..analyzers.analyzer import analyzers
from ..analyzers.running import analyze
from ..bank.work import Lesson
from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.bank import Bank
from ..evidence.edit.instructions import apply_lesson
from ..evidence.edit.lessons import gather_lesson
from ..vocabulary.stains import stains
from .kept import keep_digest
from .listing import Entry, list_entries
from .members import Member
from .roster import read_roster
from .task import Job, Outcome


def spare_workers() -> int:
    """All but one, for the user who reviews meanwhile."""
    from .cluster import default_workers

    return max(default_workers() - 1, 1)


def build_waiting(job: Job, monitor: Monitor, workers: int | None = None) -> list[Outcome]:
    """The listed slides that are new, changed or failed. The others keep their banks, whatever the job's settings."""
    from .batch import build_members

    members = read_roster(job.out)
    entries = list_entries(job.out, members, monitor)
    waiting = [member for member, entry in zip(members, entries, strict=True) if not entry.bank]
    return build_members(waiting, job, monitor, workers)


def teach_study(
    entries: Sequence[Entry], monitor: Monitor, saved: Lesson | None = None, **cluster: Any
) -> list[Outcome]:
    """Apply a lesson, by default that of the H&E slides that the user has edited, to the other H&E slides.

    A lesson lies under a slide's own edits and never replaces them. Slides that are signed off are left as they are.
    """
    usable = [one for one in entries if one.bank and one.digest and one.digest.is_he]
    teachers = [] if saved else [one for one in usable if one.digest and one.digest.has_strokes]
    saved = saved or gather_lesson([Bank(one.bank) for one in teachers if one.bank])
    students = [one for one in usable if one not in teachers and one.state != "signed off"]
    return _on_each(lambda bank: apply_lesson(bank, saved, "study"), students, monitor, **cluster)


def analyze_study(entries: Sequence[Entry], name: str, monitor: Monitor, **cluster: Any) -> list[Outcome]:
    """On the slides whose stain it is for, apart from those that are signed off."""
    known = dict.fromkeys(table for stain in stains().values() for table in analyzers(stain))
    if name not in known:
        raise SlideBankError(f"There is no analyzer called {name}; there are {', '.join(known)}.")
    chosen = [one for one in entries if one.digest and one.state != "signed off" and name in one.digest.tables]
    return _on_each(lambda bank: analyze(bank, name, Monitor()), chosen, monitor, **cluster)


def _on_each(
    work: Callable[[Bank], object],
    entries: Sequence[Entry],
    monitor: Monitor,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Outcome]:
    from .batch import run_each

    members, outcomes = [Member(one.slide, bank=str(one.bank)) for one in entries], []
    for _, outcome in run_each(partial(_on_bank, work), members, monitor, workers, scheduler):
        outcomes.append(outcome)
        said = f"{outcome.member.slide.name}: {outcome.error or 'done.'}"
        monitor.emit(Notice(f"[{len(outcomes)}/{len(members)}] {said}"))
    return outcomes


def _on_bank(work: Callable[[Bank], object], member: Member) -> Outcome:
    work(bank := Bank(member.bank or ""))
    keep_digest(bank)
    return Outcome(member, "built")
