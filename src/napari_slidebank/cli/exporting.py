"""Commands that write figures, GeoJSON and reports."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.files import read_text
from . import flags
from .app import (
    AsJson,
    BankPath,
    FromBounds,
    InRegion,
    TextModel,
    app,
    open_bank,
    progress_monitor,
    read_numbers,
    read_pairs,
    show,
)

Without = Annotated[list[str] | None, Option(metavar="NAMES", help="Leave these out.")]


@app.command()
def figure(
    bank: BankPath,
    out: Annotated[Path, Argument(metavar="OUT.png|OUT.pdf")],
    box: Annotated[str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="In level-0 pixels.")] = None,
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="Draw just these: outlines, map, cells, regions, rulers, dissection, notes, anchors, stars, "
            "a class such as stroma, a measurement such as tumor_diameter, or none.",
        ),
    ] = None,
    without: Without = None,
    stars: Annotated[
        list[str] | None, Option(metavar="NUMBERS", help="The insets, in this order, as 3,1. By default all.")
    ] = None,
    width: Annotated[int | None, Option(help="In pixels. By default 2400, or more to show all detail.")] = None,
    region: InRegion = None,
    as_json: AsJson = False,
) -> None:
    """Draw the overview, or the view in --box, with its outlines, insets, scale bars and legend."""
    from ..core.boxes import Box

    drawn = open_bank(bank, region).figure(
        out,
        box=None if box is None else Box.parse(box),
        only=only or None,
        without=without or (),
        stars=read_numbers(stars) or None,
        width=width,
    )
    show(drawn, as_json, *drawn["warnings"], f"Wrote {out}, {drawn['width']} x {drawn['height']} pixels.")


@app.command()
def export(
    bank: BankPath,
    out: Annotated[Path, Argument(metavar="OUT.geojson")],
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="Write just these: classes, unconfirmed, unjudged, regions, rulers, measurements, dissection, "
            "notes, stars, anchors, patches, or a class such as tumor. By default all.",
        ),
    ] = None,
    without: Without = None,
    detailed: Annotated[
        bool, Option("--detailed", help="An annotation for each piece of the map, with its specks.")
    ] = False,
    region: InRegion = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Write GeoJSON for QuPath: each class as one annotation, and the evidence in classes of its own."""
    count = open_bank(bank, region).export(
        out, only=only or None, without=without or (), detailed=detailed, from_bounds=from_bounds
    )
    show({"features": count, "file": str(out)}, as_json, f"Wrote {count} features to {out}")


@app.command()
def report(
    bank: BankPath,
    checklist: Annotated[
        str, Option(help="generic, breast, colorectal, gastric, lung, molecular or a YAML file.")
    ] = "generic",
    region: InRegion = None,
    rounds: Annotated[int, Option(help="The most rounds of audit, retrieval and revision.")] = 3,
    top_k: Annotated[int, Option(help="Patches to retrieve for each gap in a round.")] = 3,
    clusters: Annotated[int, Option(help="Representative patches for the draft.")] = 6,
    out: Annotated[Path | None, Option(help="Save it as .pdf, .html, .md or .json.")] = None,
    draft: Annotated[str, Option(help="A draft from elsewhere, to be checked against the slide.")] = "",
    draft_file: Annotated[Path | None, Option(help="The same, from a text file.")] = None,
    context: Annotated[str, Option(help="Case context. A line 'Field: value' fills an open field.")] = "",
    context_file: Annotated[Path | None, Option(help="The same, from a text file.")] = None,
    enter: Annotated[list[str] | None, Option(metavar="FIELD=VALUE", help="Your own value. Repeatable.")] = None,
    last: Annotated[bool, Option("--last", help="Update the bank's last report; write no new one.")] = False,
    search_model: TextModel = None,
    llm: Annotated[str | None, Option(help="A language model to audit and write prose.")] = None,
    llm_url: flags.ServerUrl = None,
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
            enter=read_pairs(enter, "--enter", "FIELD=VALUE"),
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
    return "\n".join([*text.splitlines(), *(read_text(path, limit_mb=1).splitlines() if path else ())]).strip()
