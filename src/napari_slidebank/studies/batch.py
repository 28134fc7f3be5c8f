"""Running a cohort: every slide ends as built, skipped or failed, whatever happens to the others."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed

from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.edit.carrying import check_features
from ..evidence.edit.lessons import read_lesson
from ..models.devices import using
from ..slide.pixel_size import checked
from ..tissue.heads import read_head
from ..vocabulary import load_ontology
from .blocks import BLOCK_COLUMNS, carry_pairs, cell_under, pairs
from .cluster import default_workers, existing_cluster, local_cluster
from .listing import list_study
from .members import Member
from .roster import enroll, update_row
from .task import Job, Outcome, examine_slide, failure, on_worker

POLL_SECONDS = 0.2
NEW_WORD = "The list's word on tumor has changed, and the bank follows it."
WORKERS_DIED = "Every worker that tried this slide died, perhaps for lack of memory."


def run_cohort(
    source: Path, job: Job, monitor: Monitor, *, workers: int | None = None, scheduler: str | None = None
) -> list[Outcome]:
    """Build the banks, and write the study's list. The outcomes are in the cohort's order."""
    _check(job, workers, scheduler)
    return build_members(enroll(job.out, source, monitor), job, monitor, workers, scheduler)


def build_members(
    members: list[Member], job: Job, monitor: Monitor, workers: int | None = None, scheduler: str | None = None
) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    holds_large_model = job.options.vlm and not job.options.vlm_url
    with using(job.options.device):
        workers = workers or (None if scheduler else 1 if holds_large_model else default_workers())
    for index, outcome in run_each(partial(examine_slide, job=job), members, monitor, workers, scheduler):
        member = replace(outcome.member, failure=outcome.error if outcome.status == "failed" else None)
        outcomes[index] = replace(outcome, member=member)
        update_row(job.out, members[index], member)
        remark = outcome.error or (NEW_WORD if outcome.has_new_word and outcome.status == "skipped" else "")
        said = f"[{len(outcomes)}/{len(members)}] {member.slide.name}: {outcome.status}. {remark}"
        monitor.emit(Notice(said.rstrip()))
    if any(cell_under(member.columns, BLOCK_COLUMNS) for member in members):
        built = {job.out / (one.member.bank or "") for one in outcomes.values() if one.status == "built"}
        paired = pairs(list_study(job.out, monitor))
        carry_pairs([(he, stained) for he, stained in paired if built & {he.bank, stained.bank}], monitor)
    return [outcomes[index] for index in range(len(members))]


def _check(job: Job, workers: int | None, scheduler: str | None) -> None:
    """What would fail on every slide fails once, before any worker starts."""
    if workers is not None and scheduler:
        raise SlideBankError("Give either --workers or --scheduler; a scheduler has its own workers.")
    if workers is not None and workers < 1:
        raise SlideBankError("A cohort needs at least 1 worker.")
    if job.mpp is not None:
        checked(job.mpp)
    head = read_head(job.options.head, trust_code=job.options.trust_remote_code)
    if job.options.start_from and (lesson := read_lesson(job.options.start_from)) and not job.options.encoder:
        check_features(lesson, head.card.feature_space)
    load_ontology(job.options.ontology)


def run_each(
    work: Callable[[Member], Outcome],
    members: list[Member],
    monitor: Monitor,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[tuple[int, Outcome]]:
    """Each member's place and outcome, as it ends."""
    for index, member in enumerate(members):
        if member.problem:
            yield index, Outcome(member, "failed", member.problem)
    waiting = {index: member for index, member in enumerate(members) if not member.problem}
    if not waiting:
        return
    workers = 1 if scheduler else min(workers or default_workers(), len(waiting))
    monitor.step("Connecting to the scheduler" if scheduler else "Starting the workers")
    with existing_cluster(scheduler) if scheduler else local_cluster(workers) as (client, threads):

        def run(chosen: Mapping[int, Member]) -> Iterator[tuple[int, Outcome]]:
            futures = {client.submit(on_worker, work, chosen[i], threads, pure=False): i for i in chosen}
            for future in _as_finished(client, list(futures), monitor, len(members), len(members) - len(waiting)):
                yield futures[future], _outcome(future, chosen[futures[future]])
                future.release()  # else the result would be made again if its worker died

        for index, outcome in run(dict(waiting)):
            if outcome.error != WORKERS_DIED:
                del waiting[index]
                yield index, outcome
        # Dask blames every slide that a dying worker held, so each suspect gets another turn on its own.
        for index in list(waiting):
            yield from run({index: waiting[index]})
            del waiting[index]


def _as_finished(
    client: Client, futures: "list[Future[Any]]", monitor: Monitor, total: int, done: int
) -> "Iterator[Future[Any]]":
    finishing = as_completed(futures, loop=client.loop)
    while not finishing.is_empty():
        if finishing.has_ready():
            yield next(finishing)
            done += 1
        else:
            staffed = client.scheduler_info(n_workers=0).get("n_workers", 1)
            monitor.step("Working on the slides" if staffed else "Waiting for a worker to join", done, total)
            time.sleep(POLL_SECONDS)


def _outcome(future: "Future[Outcome]", member: Member) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except KilledWorker:
        return Outcome(member, "failed", WORKERS_DIED)
    except CancelledError as error:
        raise SlideBankError("The scheduler was lost; run the same command again to go on from here.") from error
    except Exception as error:  # such as a worker that lacks this package
        return failure(member, error)
    return outcome
