"""Commands for places on the slide: regions, rulers, notes and stars, and carrying them between sections."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import SlideBankError
from .app import (
    AsJson,
    BankPath,
    FromBounds,
    Shapes,
    app,
    open_bank,
    progress_monitor,
    read_pairs,
    read_point,
    show,
    show_table,
)


@app.command()
def region(
    bank: BankPath,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Without it, the regions are listed.")] = None,
    shapes: Shapes = None,
    remove: Annotated[bool, Option("--remove", help="Remove the region, or with --cores all cores.")] = False,
    margin: Annotated[
        float | None, Option(metavar="MICRONS", help="Add the tumor's center, and margins that are each so wide.")
    ] = None,
    cores: Annotated[bool, Option("--cores", help="Add a region for each core.")] = False,
    case_map: Annotated[Path | None, Option("--map", help="Their cases, as a grid or a list, in CSV or XLSX.")] = None,
    turn: Annotated[int, Option(metavar="DEGREES", help="Name them as if the slide were turned clockwise.")] = 0,
    mirror: Annotated[bool, Option("--mirror", help="Reverse the columns' order.")] = False,
    drop: Annotated[list[str] | None, Option(metavar="A|1", help="Take a row or a column out.")] = None,
    insert: Annotated[list[str] | None, Option(metavar="A|1", help="Put an empty row or column in.")] = None,
    place: Annotated[
        list[str] | None,
        Option(metavar="A-1=X,Y", help="Give a name to the core at a point, or swap two: A-1=B-1."),
    ] = None,
    reject: Annotated[list[str] | None, Option(metavar="CORES", help="Leave these out, as A-1,B-4.")] = None,
    accept: Annotated[list[str] | None, Option(metavar="CORES", help="Take rejected ones back.")] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Name a region, add the tumor's margins, or find the cores of a tissue microarray."""
    mending = {"drop": drop, "insert": insert, "reject": reject, "accept": accept}
    mending = {key: [one.strip() for one in ",".join(own).split(",")] for key, own in mending.items() if own}
    of_cores = bool(case_map or turn or mirror or place or mending)
    if bool(name or shapes or (remove and (of_cores or not cores))) + (margin is not None) + (cores or of_cores) > 1:
        raise SlideBankError("Give one of these at a time: a name, --margin, or --cores with its options.")
    if place and from_bounds:
        raise SlideBankError("--place takes level-0 pixels, as the dock shows them; leave out --from-bounds.")
    if (name or shapes or (remove and not cores)) and (name is None or bool(shapes) == remove):
        raise SlideBankError("Give a name, with either --shapes FILE or --remove.")
    with progress_monitor() as monitor:
        opened = open_bank(bank, None, monitor)
        if name and shapes:
            named = opened.region(name, shapes, from_bounds=from_bounds)
            return show(named, as_json, f"{named['name']}: {named['tissue_mm2']:.2f} mm² of tissue.")
        if name:
            opened.remove_region(name)
            return show({"name": name, "removed": True}, as_json, f"Removed {name}.")
        if remove:
            opened.remove_cores()
        if (cores or of_cores) and not remove:
            typed = read_pairs(place, "--place", "A-1=X,Y or A-1=B-1")
            places = [(core, read_point(where) if "," in where or not where else where) for core, where in typed]
            regions = opened.cores(case_map, turn=turn, mirror=mirror, place=places, **mending)
        else:
            regions = opened.regions() if margin is None else opened.margins(margin)
    rows = [(one["name"], f"{one['tissue_mm2']:.2f}", one.get("case") or one.get("note", "")) for one in regions]
    last = "Case" if any(one.get("case") for one in regions) else ""
    return show_table(regions, as_json, ["Region", "Tissue, mm²", last], rows)


@app.command()
def carry(
    source: Annotated[Path, Argument(metavar="FROM_BANK", help="The section that you checked, such as the H&E.")],
    target: Annotated[Path, Argument(metavar="TO_BANK", help="Another section of the same block.")],
    points: Annotated[
        list[str] | None,
        Option(metavar="X,Y=X,Y", help="One place on the first and on the second. Give three to correct a fit."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Align two sections of one block, and bring the tumor, the exclusions and the regions over."""
    pairs = [(read_point(first), read_point(second)) for first, second in read_pairs(points, "--points", "X,Y=X,Y")]
    with progress_monitor() as monitor:
        done = open_bank(target, monitor=monitor).carry(source, points=pairs)
    show(done, as_json, done["sentence"], *done["warnings"])


@app.command()
def rulers(bank: BankPath, as_json: AsJson = False) -> None:
    """List the lengths that were measured in the dock."""
    found = open_bank(bank).rulers()
    show_table(found, as_json, ["Ruler", "Length, mm"], [(one["name"], f"{one['length_mm']:.2f}") for one in found])


@app.command()
def note(
    bank: BankPath,
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="With nothing given, notes are listed.")] = None,
    at: Annotated[str | None, Option(metavar="X,Y", help="What the arrow points at.")] = None,
    tail: Annotated[str | None, Option(metavar="X,Y", help="Where the arrow starts, at the text.")] = None,
    number: Annotated[int | None, Option(help="Change this note, instead of adding one.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the note with that number.")] = False,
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
        show_table(found, as_json, ["Note", "x", "y", "Text"], rows)
    else:
        tip, start = (read_point(point) if point else None for point in (at, tail))
        written = opened.note(text, at=tip, tail=start, number=number)
        show(written, as_json, f"Saved note {written['number']}.")


@app.command()
def star(
    bank: BankPath,
    caption: Annotated[str | None, Argument(metavar="[CAPTION]")] = None,
    box: Annotated[str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="In level-0 pixels.")] = None,
    number: Annotated[int | None, Option(help="Change this star, instead of adding one.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the star with that number.")] = False,
    as_json: AsJson = False,
) -> None:
    """Star a field for figures and reports. With nothing given, the starred fields are listed."""
    from ..core.boxes import Box

    opened = open_bank(bank)
    if remove:
        if number is None:
            raise SlideBankError("Give the --number of the star to remove.")
        opened.remove_star(number)
        show({"number": number, "removed": True}, as_json, f"Removed star {number}.")
    elif (caption, box, number) == (None, None, None):
        found = opened.stars()
        rows = [(one["number"], ",".join(map(str, one["box"])), one["caption"]) for one in found]
        show_table(found, as_json, ["Star", "Box", "Caption"], rows)
    else:
        starred = opened.star(None if box is None else Box.parse(box), caption, number=number)
        show(starred, as_json, f"Saved star {starred['number']}.")
