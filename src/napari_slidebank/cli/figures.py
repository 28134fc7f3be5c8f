"""Commands that star fields and draw figures."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import SlideBankError
from .app import AsJson, BankPath, InRegion, app, open_bank, read_numbers, show, table

InBox = Annotated[str | None, typer.Option(metavar="X,Y,WIDTH,HEIGHT", help="In level-0 pixels.")]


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
    without: Annotated[list[str] | None, typer.Option(metavar="NAMES", help="Leave these out.")] = None,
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
