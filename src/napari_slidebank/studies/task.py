"""What a worker does with one slide."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from threadpoolctl import threadpool_limits

from ..answer.asking import answer_question, make_judge, refusal
from ..answer.posing import why_not
from ..answer.records import Answer
from ..bank.files import SUFFIX, belongs_to
from ..builder.building import build_bank
from ..builder.events import MapFinished
from ..builder.options import BuildOptions
from ..core.errors import SlideBankError, not_installed
from ..core.progress import Event, Monitor
from ..evidence.bank import Bank
from ..evidence.edit.instructions import apply_listed_tumor
from ..exchange.annotations import read_region
from ..exchange.questions import Question
from ..slide import Slide, open_slide
from ..vocabulary.stains import read_stain
from .kept import keep_digest
from .members import Member


@dataclass(frozen=True, kw_only=True)
class Job:
    """What is asked for every slide. Its paths are absolute, since workers start in other folders."""

    out: Path
    options: BuildOptions = field(default_factory=BuildOptions)
    mpp: float | None = None  # where neither the file nor its row gives one
    icc: bool = False
    from_bounds: bool = False
    questions: tuple[Question, ...] = ()


@dataclass(frozen=True)
class Outcome:
    member: Member  # with its bank
    status: Literal["built", "skipped", "failed"]
    error: str | None = None
    has_new_word: bool = False  # on tumor, from the list
    answers: tuple[Answer, ...] = ()  # without their evidence, one for each of the job's questions


def on_worker(work: Callable[[Member], Outcome], member: Member, threads: int) -> Outcome:
    _limit_threads(threads)
    try:
        return work(member)
    except Exception as error:  # as text, since Dask waits for ever on an error that it cannot send back
        return failure(member, error)


def failure(member: Member, error: Exception) -> Outcome:
    if isinstance(error, ModuleNotFoundError):
        return Outcome(member, "failed", not_installed(error))
    text = " ".join(str(error).split())
    sentence = text if isinstance(error, SlideBankError) else f"{type(error).__name__}: {text[:300]}"
    return Outcome(member, "failed", sentence)


def examine_slide(member: Member, job: Job) -> Outcome:
    kinds: set[type[Event]] = set()
    had_bank = bool(member.bank) and (job.out / str(member.bank)).exists()
    bank = _build(member, job, Monitor(lambda event: kinds.add(type(event))))
    if not had_bank or bank.path.name != member.bank:
        member = replace(member, inherited_tumor=None)
    has_new_word = apply_listed_tumor(bank, member.has_tumor, member.inherited_tumor)
    # A region that the pathologist has redrawn is still this row's.
    within = member.within if bank.unnamed and member.within else bank.region
    view, member = bank.view, replace(member, bank=bank.path.name, within=within, is_changed=False)
    outcome = Outcome(member, "built" if MapFinished in kinds else "skipped", has_new_word=has_new_word)
    if outcome.status == "built" or has_new_word:
        keep_digest(bank)
    # Each question stands alone and stays out of the bank's conversation, so that a second run gives the same table.
    judge = cache(lambda place: make_judge(place, Monitor()))
    try:
        answers = [
            refusal(one.text, cause)
            if (cause := why_not(one, number))
            else answer_question(view, judge, one.text, one.options)
            for number, one in enumerate(job.questions, 1)
        ]
    except SlideBankError as error:
        return replace(outcome, error=f"The questions were not answered. {error}")
    bare = tuple(answer.model_copy(update={"evidence": (), "claims": ()}) for answer in answers)
    return replace(outcome, answers=bare)


def _limit_threads(threads: int) -> None:
    """The variables are read later, by torch and by us; the call is for the libraries that are loaded."""
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads)))
    threadpool_limits(threads)


def _build(member: Member, job: Job, monitor: Monitor) -> Bank:
    with open_slide(member.slide, mpp=member.mpp, icc=job.icc) as slide:
        if job.mpp and not slide.mpp:
            slide.mpp = job.mpp, job.mpp
        region = read_region(member.region, slide.offset if job.from_bounds else (0, 0)) if member.region else None
        options = replace(job.options, region=region, organ=member.organ or job.options.organ)
        options = replace(options, region_name=member.region.stem) if member.region else options
        options = options if member.has_tumor is None else replace(options, has_tumor=None)  # the row's word wins
        if member.stain:
            options = replace(options, stain=read_stain(member.stain)[0], marker=member.marker)
        return build_bank(slide, _bank_path(member, slide, job.out), options, monitor)[0]


def _bank_path(member: Member, slide: Slide, out: Path) -> Path:
    """A row keeps its bank while the slide is the same. Slides of one name are told apart by content."""
    if member.bank and (own := out / Path(member.bank).name).is_file() and belongs_to(own, slide):
        return own
    plain, distinct = (out / f"{member.name}{tail}{SUFFIX}" for tail in ("", f"-{slide.fingerprint[:12]}"))
    if distinct.exists():
        return distinct
    if plain.exists():
        return plain if belongs_to(plain, slide) else distinct
    return distinct if member.has_namesake else plain
