"""Commands that search a bank and report on it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.boxes import Box
from ..core.errors import SlideBankError
from .app import AsJson, BankPath, InRegion, app, progress_monitor, show, table

if TYPE_CHECKING:
    from ..report import Checklist, Report

TextModel = Annotated[str | None, typer.Option(help="A CLIP or SigLIP model to search with: hub name or folder.")]


@app.command()
def search(
    bank: BankPath,
    text: Annotated[str | None, typer.Argument(metavar="TEXT")] = None,
    like: Annotated[str | None, typer.Option(metavar="X,Y,WIDTH,HEIGHT", help="Find more like this box.")] = None,
    region: InRegion = None,
    top_k: Annotated[int, typer.Option(help="How many places to find.")] = 10,
    search_model: TextModel = None,
    heat_map: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Also save the heat map.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the places that best match a phrase or a box. They are places to look, not findings."""
    from ..evidence import search as searching
    from ..evidence.bank import Bank
    from ..evidence.search.picture import save_heat_map

    if (text is None) == (like is None):
        raise SlideBankError("Give either a phrase or --like X,Y,WIDTH,HEIGHT.")
    if heat_map and heat_map.suffix.lower() != ".png":
        raise SlideBankError(f"A heat map is saved as .png, which {heat_map.name} is not.")
    opened = Bank(bank).within(region)
    if like is not None:
        result = searching.more_like(opened, Box.parse(like), top_k=top_k)
    else:
        with progress_monitor() as monitor:
            result = searching.search(opened, text or "", monitor, model=search_model, top_k=top_k)
    if heat_map:
        save_heat_map(opened.view, result, heat_map)
    print(result.how, file=sys.stderr)
    rows = [(*hit.box, f"{hit.score:.3f}") for hit in result.hits]
    hits = [{"box": list(hit.box), "score": hit.score} for hit in result.hits]
    show(hits, as_json, table(["x", "y", "width", "height", "score"], rows))


@app.command()
def report(
    bank: BankPath,
    checklist: Annotated[str, typer.Option(help="generic, breast, colorectal, gastric or a YAML file.")] = "generic",
    region: InRegion = None,
    rounds: Annotated[int, typer.Option(help="The most rounds of audit, retrieval and revision.")] = 3,
    top_k: Annotated[int, typer.Option(help="Patches to retrieve for each gap in a round.")] = 3,
    clusters: Annotated[int, typer.Option(help="Representative patches for the draft.")] = 6,
    out: Annotated[Path | None, typer.Option(help="Save it as .html, .md or .json.")] = None,
    draft: Annotated[str, typer.Option(help="A draft from elsewhere, to be checked against the slide.")] = "",
    draft_file: Annotated[Path | None, typer.Option(help="The same, from a text file.")] = None,
    context: Annotated[str, typer.Option(help="Case context. A line 'Field: value' fills an open field.")] = "",
    context_file: Annotated[Path | None, typer.Option(help="The same, from a text file.")] = None,
    enter: Annotated[list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Your own value. Repeatable.")] = None,
    last: Annotated[bool, typer.Option("--last", help="Update the bank's last report; write no new one.")] = False,
    search_model: TextModel = None,
    llm: Annotated[str | None, typer.Option(help="A language model to audit and write prose.")] = None,
    llm_url: Annotated[str | None, typer.Option(help="The OpenAI-compatible server that runs it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a checklist report in which each stated field cites its evidence."""
    from ..evidence.bank import Bank
    from ..report import fill_field, latest_report, load_checklist, refresh_report, save_report, write_report
    from ..report.output import report_format

    if out:
        report_format(out)
    opened = Bank(bank).within(region)
    draft, context = _with_file(draft, draft_file), _with_file(context, context_file)
    previous = latest_report(opened) if last else None
    if last and previous is None:
        raise SlideBankError(f"{bank.name} has no report yet; leave out --last to write one.")
    if last and (draft or context or llm or llm_url or search_model or checklist != "generic"):
        raise SlideBankError(
            "--last keeps the report's checklist, draft, context and models; leave it out to change them."
        )
    loaded = previous.checklist if previous else load_checklist(checklist)
    for name, value in [_entry(loaded, typed) for typed in enter or ()]:
        fill_field(opened, name, value)
    if previous:
        written = refresh_report(opened.view, previous)
    else:
        with progress_monitor() as monitor:
            written = write_report(
                opened,
                loaded,
                monitor,
                rounds=rounds,
                top_k=top_k,
                clusters=clusters,
                draft=draft,
                context=context,
                text_image=search_model,
                llm=llm,
                llm_url=llm_url,
            )
    if out:
        save_report(opened.view, written, out)
    show(written, as_json, _describe(written) + (f"\nWrote {out}" if out else ""))


def _with_file(text: str, path: Path | None) -> str:
    from ..core.files import read_text

    return "\n".join([*text.splitlines(), *(read_text(path, limit_mb=1).splitlines() if path else ())]).strip()


def _entry(checklist: "Checklist", typed: str) -> tuple[str, str]:
    from ..report.checklist import advice
    from ..report.statements import field_called

    key, equals, value = typed.partition("=")
    if not equals:
        raise SlideBankError(f"--enter takes FIELD=VALUE, and {typed[:60]!r} has no '='.")
    if (name := field_called(checklist, key)) is None:
        raise SlideBankError(f"The checklist has no field {key[:60]!r}{advice(key, checklist.fields)}.")
    return name, value


def _describe(report: "Report") -> str:
    from ..report.output import SOURCES, one_line

    stated = [
        f"{f.label}: {f.value}{' (yours)' if f.by_user else ''}. {f.caveat}" for f in report.fields if f.supported
    ]
    sections = {
        report.checklist.title: stated,
        "Description": [sentence.text for sentence in report.prose],
        "Needs more information": [f"{f.label}: {f.reason}" for f in report.fields if not f.supported],
        "Conflicts": [
            f"“{one.overruled}”, from {SOURCES[one.overruled_source]}, yields to {SOURCES[one.kept_source]}: {one.kept}"
            for one in report.conflicts
        ],
    }
    blocks = ["\n  ".join(map(one_line, [title, *lines])) for title, lines in sections.items() if lines]
    return "\n\n".join([*blocks, f"Rounds: {report.rounds}. {report.stopped}"])
