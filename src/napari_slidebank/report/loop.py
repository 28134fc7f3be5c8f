"""Draft, then audit, retrieve and revise until the checklist passes (Algorithm 1 of QCAgent)."""

from contextlib import nullcontext
from pathlib import Path

from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.bank import Bank
from ..exchange.figure import slide_if_found
from ..models.vlm.chat import LanguageModel
from .audit import audit, could_settle
from .checklist import Checklist
from .prose import choose_writer, write_prose
from .records import Report, Round
from .retrieve import Retriever
from .revise import refresh_report, revise_fields
from .statements import stray_labels
from .vocabulary import checklist_for

MOST_ROUNDS, MOST_PATCHES, MOST_CLUSTERS = 10, 20, 50
LONGEST_TEXT = 20_000
PASSED = "The checklist passes."
NOTHING_TO_SEE = "Nothing that is still missing can be settled by another look at this slide."
NO_NEW_PATCHES = "No new patch could be examined."


def write_report(
    bank: Bank,
    checklist: Checklist | str | Path,
    monitor: Monitor,
    *,
    rounds: int = 3,
    top_k: int = 3,
    clusters: int = 6,
    draft: str = "",
    context: str = "",
    text_image: str | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
) -> Report:
    """Write a report, and keep it and its new patches in the bank if that can be written to.

    `checklist` is a shipped name or a file. `draft` and `context` are text. `text_image` is a CLIP or SigLIP model to
    retrieve with. `llm` audits and writes prose; by default it is the bank's vision-language model, if it has one.
    """
    _check(rounds, top_k, clusters, draft, context)
    loaded = checklist_for(bank.view.ontology, checklist)
    writer = choose_writer(bank.view, llm, llm_url, monitor)
    notices = [f"The case context's “{key}” is not a field, so it fills none." for key in stray_labels(loaded, context)]
    with slide_if_found(bank) if bank.writable else nullcontext() as slide:
        if slide is None:
            cause = "The slide was not found" if bank.writable else "The bank is read-only"
            notices.append(f"{cause}, so no new patch was examined; this report rests on what the bank holds.")
        for notice in notices:
            monitor.emit(Notice(notice))
        retriever = Retriever(bank, slide, monitor, top_k, text_image) if slide else None

        monitor.step("Drafting the report")
        examined = retriever.representatives(clusters) if retriever else ()
        report = Report(checklist=loaded, draft=draft, context=context, representatives=examined)
        report = revise_fields(bank.view, report)
        report = report.model_copy(update={"drafted": tuple(one.name for one in report.fields if one.supported)})
        while not report.stopped and report.rounds < rounds:
            monitor.step("Auditing the report", report.rounds, rounds)
            report = _one_round(bank, report, retriever, writer)

    outcome = {
        "stopped": report.stopped or (PASSED if report.passes else f"The limit on rounds, {rounds}, was reached."),
        "notices": (*bank.view.warnings, *notices),
        "language_model": writer.name if writer else None,
        "text_image_model": retriever.model_used if retriever else None,
    }
    report = refresh_report(bank.view, report.model_copy(update=outcome))
    if writer:
        monitor.step("Writing the prose")
        report = write_prose(writer, bank.view, report)
    monitor.step("Saving the report")  # which a cancel in the last round stops
    if bank.writable:
        bank.store.append("report", report)
    return report


def _one_round(bank: Bank, report: Report, retriever: Retriever | None, writer: LanguageModel | None) -> Report:
    report, queries, notes = audit(bank.view, report, writer)
    specs = report.checklist.fields
    missing = {field.name: field.kind for field in report.fields if not field.supported}
    retrievals = retriever.retrieve(specs, queries) if retriever else []
    revised = revise_fields(bank.view, report)
    filled = [name for name in missing if revised.field(name).supported]
    this_round = Round(number=report.rounds + 1, missing=missing, notes=notes, retrievals=retrievals, filled=filled)
    still_sought = [found.field for found in retrievals if found.patches and found.field not in filled]
    if revised.passes:
        stopped = PASSED
    elif queries and not retriever:
        stopped = NO_NEW_PATCHES
    else:
        stopped = "" if any(could_settle(bank.view, specs[name]) for name in still_sought) else NOTHING_TO_SEE
    trail = (*report.trail, this_round)
    return revised.model_copy(update={"rounds": len(trail), "trail": trail, "stopped": stopped})


def _check(rounds: int, top_k: int, clusters: int, draft: str, context: str) -> None:
    for what, count, least, most in (
        ("rounds", rounds, 0, MOST_ROUNDS),
        ("patches for each gap", top_k, 1, MOST_PATCHES),
        ("clusters", clusters, 0, MOST_CLUSTERS),
    ):
        if not least <= count <= most:
            raise SlideBankError(f"The number of {what} must be from {least} to {most}.")
    if max(len(draft), len(context)) > LONGEST_TEXT:
        raise SlideBankError(f"A draft or a case context can be at most {LONGEST_TEXT:,} characters long.")
