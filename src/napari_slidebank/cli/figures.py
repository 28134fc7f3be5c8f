"""Commands that star fields, draw figures and export."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import SlideBankError
from .app import AsJson, BankPath, FromBounds, InRegion, app, open_bank, read_numbers, show, table

InBox = Annotated[str | None, typer.Option(metavar="X,Y,WIDTH,HEIGHT", help="In level-0 pixels.")]
Without = Annotated[list[str] | None, typer.Option(metavar="NAMES", help="Leave these out.")]


@app.command()
def star(
    bank: BankPath,
    caption: Annotated[str | None, typer.Argument(metavar="[CAPTION]")] = None,
    box: InBox = None,
    number: Annotated[int | None, typer.Option(help="Change this star, instead of adding one.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the star with that number.")] = False,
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
        show(found, as_json, table(["Star", "Box", "Caption"], rows))
    else:
        starred = opened.star(None if box is None else Box.parse(box), caption, number=number)
        show(starred, as_json, f"Saved star {starred['number']}.")


@app.command()
def figure(
    bank: BankPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.png|OUT.pdf")],
    box: InBox = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES",
            help="Draw just these: outlines, map, cells, regions, rulers, dissection, notes, anchors, stars, "
            "a class such as stroma, a measurement such as tumor_diameter, or none.",
        ),
    ] = None,
    without: Without = None,
    stars: Annotated[
        list[str] | None, typer.Option(metavar="NUMBERS", help="The insets, in this order, as 3,1. By default all.")
    ] = None,
    width: Annotated[int | None, typer.Option(help="In pixels. By default 2400, or more to show all detail.")] = None,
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
    text = f"Wrote {out}, {drawn['width']} x {drawn['height']} pixels."
    show(drawn, as_json, "\n".join([*drawn["warnings"], text]))


@app.command()
def export(
    bank: BankPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.geojson")],
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES",
            help="Write just these: classes, unconfirmed, unjudged, regions, rulers, measurements, dissection, "
            "notes, stars, anchors, patches, or a class such as tumor. By default all.",
        ),
    ] = None,
    without: Without = None,
    detailed: Annotated[
        bool, typer.Option("--detailed", help="An annotation for each piece of the map, with its specks.")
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
