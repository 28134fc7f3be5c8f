"""Commands that search a bank and report on it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.boxes import Box
from ..core.errors import SlideBankError
from .app import AsJson, BankPath, InRegion, app, progress_monitor, show, table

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
    checklist: Annotated[
        str, typer.Option(help="generic, breast, colorectal, gastric, lung, molecular or a YAML file.")
    ] = "generic",
    region: InRegion = None,
    rounds: Annotated[int, typer.Option(help="The most rounds of audit, retrieval and revision.")] = 3,
    top_k: Annotated[int, typer.Option(help="Patches to retrieve for each gap in a round.")] = 3,
    clusters: Annotated[int, typer.Option(help="Representative patches for the draft.")] = 6,
    out: Annotated[Path | None, typer.Option(help="Save it as .pdf, .html, .md or .json.")] = None,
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
    from ..report.content import content_of
    from ..report.output import plain_text
    from ..report.request import make_report

    opened = Bank(bank).within(region)
    with progress_monitor() as monitor:
        written = make_report(
            opened,
            checklist,
            out,
            monitor,
            enter=list(map(_entry, enter or ())),
            last=last,
            rounds=rounds,
            top_k=top_k,
            clusters=clusters,
            draft=_with_file(draft, draft_file),
            context=_with_file(context, context_file),
            search_model=search_model,
            llm=llm,
            llm_url=llm_url,
        )
    text = "" if as_json else plain_text(content_of(opened.view, written), written)
    show(written, as_json, text + (f"\nWrote {out}" if out else ""))


def _with_file(text: str, path: Path | None) -> str:
    from ..core.files import read_text

    return "\n".join([*text.splitlines(), *(read_text(path, limit_mb=1).splitlines() if path else ())]).strip()


def _entry(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals:
        raise SlideBankError(f"--enter takes FIELD=VALUE, and {typed[:60]!r} has no '='.")
    return key, value
