"""Commands for many slides."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..core.errors import SlideBankError
from . import flags
from .app import AsJson, BankPath, FromBounds, app, open_bank, progress_monitor, show

if TYPE_CHECKING:
    from ..studies.readable import Table

SHOWN = 4  # results in a line
WORKERS = "Processes here. By default one a core, or one on a GPU."
Scheduler = Annotated[str | None, Option(help="A running Dask scheduler, as tcp://host:8786.")]


@app.command()
def batch(
    context: typer.Context,
    source: Annotated[
        Path, Argument(metavar="FOLDER_OR_CSV", help="A folder of slides, or their list as CSV or XLSX.")
    ],
    out: Annotated[Path, Option(help="The folder for the banks and summary.csv.")],
    workers: Annotated[int | None, Option(help=WORKERS)] = None,
    scheduler: Scheduler = None,
    questions: Annotated[Path | None, Option(help="Questions to put to every slide.")] = None,
    mpp: Annotated[float | None, Option(help="Microns per pixel of the slides that state none.")] = None,
    device: flags.Device = None,
    from_bounds: FromBounds = False,
    max_anchors: flags.MaxAnchors = None,
    organ: flags.Organ = None,
    has_tumor: flags.HasTumor = False,
    no_tumor: flags.NoTumor = False,
    stain: flags.Stain = None,
    icc: flags.Icc = False,
    assume_he: flags.AssumeHe = False,
    head: flags.Head = None,
    ontology: flags.Ontology = None,
    encoder: flags.Encoder = None,
    start_from: flags.StartFrom = None,
    vlm: flags.Vlm = None,
    vlm_url: flags.ServerUrl = None,
    trust_remote_code: flags.TrustRemoteCode = False,
    as_json: AsJson = False,
) -> None:
    """Build banks for a cohort, and write one summary table.

    A list has the columns slide, mpp, region, organ, tumor and stain, and any of your own. They win over the options.
    """
    from ..exchange.questions import read_questions
    from ..studies.batch import run_cohort
    from ..studies.summary import TABLE_NAME, outcome_json, write_summary
    from ..studies.task import Job

    options = flags.build_options(context, flags.tumor_word(has_tumor, no_tumor))
    asked = tuple(read_questions(questions)) if questions else ()
    job = Job(out=out.absolute(), options=options, mpp=mpp, icc=icc, from_bounds=from_bounds, questions=asked)
    with progress_monitor() as monitor:
        outcomes = run_cohort(source, job, monitor, workers=workers, scheduler=scheduler)
        write_summary(job, outcomes, monitor)
    counts = Counter[str](outcome.status for outcome in outcomes)
    tally = ", ".join(f"{counts[status]} {status}" for status in ("built", "skipped", "failed"))
    show([outcome_json(job, outcome) for outcome in outcomes], as_json, f"{tally}. Summary: {out / TABLE_NAME}")
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)


@app.command()
def study(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The folder that `batch` wrote to.")],
    out: Annotated[Path | None, Option(help="Write the table as .csv or .xlsx, or a comparison's plot.")] = None,
    by: Annotated[
        str, Option(help="A row for each slide, region, case, or value of a column; or case,region.")
    ] = "slide",
    ask: Annotated[str | None, Option(help="Put a question to the study, in place of the table.")] = None,
    learn: Annotated[bool, Option("--learn", help="First apply what the edited slides teach to the rest.")] = False,
    lesson: Annotated[Path | None, Option(help="First apply this lesson.")] = None,
    carry: Annotated[
        bool, Option("--carry", help="First carry each block's H&E outlines to its immunostains again.")
    ] = False,
    run: Annotated[list[str] | None, Option(help="First run an analyzer on all: cells or mitoses.")] = None,
    workers: Annotated[int | None, Option(min=1, help=WORKERS)] = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Tabulate a study's measurements, or ask it a question."""
    from ..studies.listing import list_study
    from ..studies.readable import Table
    from ..studies.saving import check_table_name, write_plot, write_study
    from ..studies.table import study_rows

    if learn and lesson:
        raise SlideBankError("Give either --learn or --lesson.")
    if out and ask is None:
        check_table_name(out)
    with progress_monitor() as monitor:
        entries, outcomes = list_study(folder, monitor), []
        if learn or lesson or carry or run:
            from ..evidence.edit.lessons import read_lesson
            from ..studies.blocks import carry_study
            from ..studies.working import analyze_study, teach_study

            if learn or lesson:
                saved = read_lesson(lesson) if lesson else None
                outcomes += teach_study(entries, monitor, saved, workers=workers, scheduler=scheduler)
            outcomes += carry_study(entries, monitor) if carry else []
            for name in run or ():
                outcomes += analyze_study(entries, name.lower(), monitor, workers=workers, scheduler=scheduler)
            entries = list_study(folder, monitor)
        if ask is not None:
            from ..studies.asking import ask_study

            answer = ask_study(entries, ask, monitor)
    if ask is not None:
        if out:
            write_plot(entries, answer.comparison, out)
        replies = (f"  {one.name}: {one.text}" for one in answer.replies)
        show(answer, as_json, f"Read as: {answer.read_as}", answer.answer, *answer.details, *replies)
    elif out:
        rows = write_study(entries, by, out)
        show(rows, as_json, f"Wrote {len(rows)} rows to {out}")
    else:
        table = Table(*study_rows(entries, by))
        show(table.rows, as_json, "\n".join(_describe(table, index) for index in range(len(table.rows))))
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)


def _describe(table: "Table", index: int) -> str:
    known = [(one, own[index]) for one, own in table.numbers.items() if own[index].value is not None]
    numbers = [f"{one.label}: {own.shown(one.unit).value_text}." for one, own in known if not one.is_finding]
    row = table.rows[index]
    return " ".join([f"{table.name_of(index)} ({row['state']}).", *numbers[:SHOWN], row["reason"] or ""]).rstrip()


@app.command()
def sign(
    bank: BankPath,
    by: Annotated[str | None, Option(help="Who signs. By default your login name.")] = None,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the sign-off back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sign a slide off. That lapses when its evidence changes."""
    result = open_bank(bank).sign_off(by, withdraw=withdraw)
    show(result, as_json, "It is not signed off." if withdraw else "Signed off.")
