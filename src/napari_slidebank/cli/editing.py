"""Commands for the user's corrections and findings."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from ..core.errors import SlideBankError
from ..core.files import check_output, note_input
from .app import (
    AsJson,
    BankPath,
    FromBounds,
    InRegion,
    Shapes,
    app,
    open_bank,
    read_numbers,
    read_points,
    show,
    show_table,
)
from .building import headline

Signal = Annotated[str, Argument(metavar="SIGNAL", help="A signal's name, or a new one.")]


@app.command()
def edit(
    bank: BankPath,
    shapes: Shapes = None,
    learn: Annotated[bool | None, Option(help="Map the rest again from all your edits, or stop doing so.")] = None,
    class_name: Annotated[str | None, Option("--class", help="One class for all the shapes.")] = None,
    wand: Annotated[
        list[str] | None, Option(metavar="X,Y", help="Give --class to the nest or gland at this point.")
    ] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Give each shape's tissue the class that it is named for."""
    opened = open_bank(bank)
    summary = opened.edit(shapes, learn=learn, class_name=class_name, wand=read_points(wand), from_bounds=from_bounds)
    show(summary, as_json, *summary["warnings"], summary["summary"], headline(opened))


@app.command()
def lesson(
    banks: Annotated[list[Path], Argument(metavar="BANK...", help="Banks that you have edited.")],
    out: Annotated[Path, Option(help="The file to write, such as study.lesson.json.")],
    as_json: AsJson = False,
) -> None:
    """Save what your edits teach, for `build --start-from`."""
    from ..api import save_lesson

    saved = save_lesson(banks, out)
    wrote = f"Wrote {saved['examples']} examples from {saved['slides']} slide(s) to {out}."
    show(saved, as_json, f"{wrote} {saved['note']}")


@app.command()
def teach(
    bank: BankPath,
    signal: Signal,
    examples: Annotated[Path | None, Option(help="GeoJSON with the classes positive and negative.")] = None,
    saved: Annotated[Path | None, Option("--from", help="Apply a signal saved from another slide.")] = None,
    save: Annotated[Path | None, Option(help="Also save the signal to this file.")] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Teach a signal from a few examples, and find it on the whole slide."""
    from ..evidence.edit import lessons

    if not (source := examples or saved) or (examples and saved):
        raise SlideBankError("Give either --examples or --from.")
    opened = open_bank(bank)
    if save:  # before anything is taught
        note_input(source)
        check_output(save)
    if examples:
        finding = opened.teach(signal, examples, from_bounds=from_bounds)
    else:
        finding = lessons.apply_saved(opened._bank, source, signal).to_json()
    if save:
        typer.echo(f"Saved {save}. {lessons.save_taught(opened._bank, signal, save)}", err=True)
    _show_signal(finding, as_json)


@app.command()
def review(
    bank: BankPath,
    signal: Signal,
    status: Annotated[Literal["present", "absent", "unknown"] | None, Option(help="Your finding.")] = None,
    anchor: Annotated[str | None, Option(help="An anchor's id. By default the whole slide.")] = None,
    note: Annotated[str, Option(help="A note to keep with it.")] = "",
    region: InRegion = None,
    as_json: AsJson = False,
) -> None:
    """Enter your own finding, which wins over the model's."""
    if not (status or note):
        raise SlideBankError("Give --status, --note or both.")
    _show_signal(open_bank(bank, region).review(signal, status, anchor=anchor, note=note), as_json)


@app.command()
def look(
    bank: BankPath,
    signal: Signal,
    yes: Annotated[list[str] | None, Option(metavar="FIELDS", help="Those that show it, as 2 or 1,4-6.")] = None,
    no: Annotated[list[str] | None, Option(metavar="FIELDS", help="Those that do not.")] = None,
    count: Annotated[int, Option(help="How many fields to list.")] = 12,
    sheet: Annotated[Path | None, Option(metavar="OUT.png", help="Write their pictures, numbered.")] = None,
    region: InRegion = None,
    as_json: AsJson = False,
) -> None:
    """List the best fields in which to judge a signal, and take your calls on them."""
    found = open_bank(bank, region).look(signal, yes=read_numbers(yes), no=read_numbers(no), count=count, sheet=sheet)
    calls = {"present": "yes", "absent": "no", None: ""}
    rows = [
        (one["number"], *one["box"][:2], f"{one['power']}x", one["kind"], calls[one["call"]]) for one in found["fields"]
    ]
    if not as_json:
        _show_signal(found, as_json)
    show_table(found, as_json, ["Field", "x", "y", "Power", "Chosen for", "Your call"], rows)


@app.command()
def undo(bank: BankPath, as_json: AsJson = False) -> None:
    """Take back the latest edit, review, teaching, score, region or ruler."""
    result = open_bank(bank).undo()
    show(result, as_json, f"Took back {result['step']}." if result["undone"] else "There is nothing to undo.")


@app.command()
def redo(bank: BankPath, as_json: AsJson = False) -> None:
    """Bring back what was last undone."""
    result = open_bank(bank).redo()
    show(result, as_json, f"Brought back {result['step']}." if result["redone"] else "There is nothing to redo.")


def _show_signal(finding: dict[str, Any], as_json: bool) -> None:
    show(finding, as_json, f"{finding['signal']}: {finding['status']}. {finding['reason']} {finding['caveat']}".strip())
