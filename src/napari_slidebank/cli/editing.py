"""Commands for the user's own work on a bank."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..core.errors import SlideBankError
from ..core.files import check_output, note_input
from .app import (
    AsJson,
    BankPath,
    FromBounds,
    InRegion,
    app,
    describe_summary,
    open_bank,
    read_numbers,
    read_points,
    show,
    table,
)

Signal = Annotated[str, typer.Argument(metavar="SIGNAL", help="A signal's name, or a new one.")]
Shapes = Annotated[Path | None, typer.Option(help="Outlines as GeoJSON, ASAP XML or Aperio XML.")]


@app.command()
def edit(
    bank: BankPath,
    shapes: Shapes = None,
    learn: Annotated[
        bool | None, typer.Option(help="Map the rest again from all your edits, or stop doing so.")
    ] = None,
    class_name: Annotated[str | None, typer.Option("--class", help="One class for all the shapes.")] = None,
    wand: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="Give --class to the nest or gland at this point.")
    ] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Give each shape's tissue the class that it is named for."""
    if shapes is None and learn is None and not wand:
        raise SlideBankError("Give --shapes FILE, --wand X,Y or --learn.")
    opened = open_bank(bank)
    summary = opened.edit(shapes, learn=learn, class_name=class_name, wand=read_points(wand), from_bounds=from_bounds)
    show(summary, as_json, describe_summary(summary, opened.signals()[0]))


@app.command()
def rulers(bank: BankPath, as_json: AsJson = False) -> None:
    """List the lengths that were measured in the dock."""
    found = open_bank(bank).rulers()
    show(found, as_json, table(["Ruler", "Length, mm"], [(one["name"], f"{one['length_mm']:.2f}") for one in found]))


@app.command()
def note(
    bank: BankPath,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="With nothing given, notes are listed.")] = None,
    at: Annotated[str | None, typer.Option(metavar="X,Y", help="What the arrow points at.")] = None,
    tail: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the arrow starts, at the text.")] = None,
    number: Annotated[int | None, typer.Option(help="Change this note, instead of adding one.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the note with that number.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a note with an arrow on the slide, or list the notes."""
    opened = open_bank(bank)
    if remove:
        if number is None:
            raise SlideBankError("Give the --number of the note to remove.")
        opened.remove_note(number)
        show({"number": number, "removed": True}, as_json, f"Removed note {number}.")
    elif text is None and number is None and not (at or tail):
        found = opened.notes()
        rows = [(one["number"], *map(round, one["tip"]), one["text"]) for one in found]
        show(found, as_json, table(["Note", "x", "y", "Text"], rows))
    else:
        tip, start = (read_points([point])[0] if point else None for point in (at, tail))
        written = opened.note(text, at=tip, tail=start, number=number)
        show(written, as_json, f"Saved note {written['number']}.")


@app.command()
def lesson(
    banks: Annotated[list[Path], typer.Argument(metavar="BANK...", help="Banks that you have edited.")],
    out: Annotated[Path, typer.Option(help="The file to write, such as study.lesson.json.")],
    as_json: AsJson = False,
) -> None:
    """Save what your edits teach, for `build --start-from`."""
    from ..api import save_lesson

    saved = save_lesson(banks, out)
    show(
        saved, as_json, f"Wrote {saved['examples']} examples from {saved['slides']} slide(s) to {out}. {saved['note']}"
    )


@app.command()
def teach(
    bank: BankPath,
    signal: Signal,
    examples: Annotated[Path | None, typer.Option(help="GeoJSON with the classes positive and negative.")] = None,
    saved: Annotated[Path | None, typer.Option("--from", help="Apply a signal saved from another slide.")] = None,
    save: Annotated[Path | None, typer.Option(help="Also save the signal to this file.")] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Teach a signal from a few examples, and find it on the whole slide."""
    from ..api import SlideBank
    from ..evidence.bank import Bank
    from ..evidence.edit import lessons

    if not (source := examples or saved) or (examples and saved):
        raise SlideBankError("Give either --examples or --from.")
    opened = Bank(bank)
    if save:  # before anything is taught
        note_input(source)
        check_output(save)
    if examples:
        finding = SlideBank(opened).teach(signal, examples, from_bounds=from_bounds)
    else:
        finding = lessons.apply_saved(opened, source, signal).to_json()
    if save:
        typer.echo(f"Saved {save}. {lessons.save_taught(opened, signal, save)}", err=True)
    _show_signal(finding, as_json)


@app.command()
def review(
    bank: BankPath,
    signal: Signal,
    status: Annotated[Literal["present", "absent", "unknown"] | None, typer.Option(help="Your finding.")] = None,
    anchor: Annotated[str | None, typer.Option(help="An anchor's id. By default the whole slide.")] = None,
    note: Annotated[str, typer.Option(help="A note to keep with it.")] = "",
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
    yes: Annotated[list[str] | None, typer.Option(metavar="FIELDS", help="Those that show it, as 2 or 1,4-6.")] = None,
    no: Annotated[list[str] | None, typer.Option(metavar="FIELDS", help="Those that do not.")] = None,
    count: Annotated[int, typer.Option(help="How many fields to list.")] = 12,
    sheet: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Write their pictures, numbered.")] = None,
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
    show(found, as_json, table(["Field", "x", "y", "Power", "Chosen for", "Your call"], rows))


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
