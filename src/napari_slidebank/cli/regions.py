"""Commands for regions: naming them, the tumor's margins, and the cores of a tissue microarray."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import SlideBankError
from .app import AsJson, BankPath, FromBounds, app, open_bank, progress_monitor, read_points, show, table
from .editing import Shapes


@app.command()
def region(
    bank: BankPath,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Without it, the regions are listed.")] = None,
    shapes: Shapes = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the region, or with --cores all cores.")] = False,
    margin: Annotated[
        float | None, typer.Option(metavar="MICRONS", help="Add the tumor's center, and margins that are each so wide.")
    ] = None,
    cores: Annotated[bool, typer.Option("--cores", help="Add a region for each core.")] = False,
    case_map: Annotated[
        Path | None, typer.Option("--map", help="Their cases, as a grid or a list, in CSV or XLSX.")
    ] = None,
    turn: Annotated[int, typer.Option(metavar="DEGREES", help="Name them as if the slide were turned clockwise.")] = 0,
    mirror: Annotated[bool, typer.Option("--mirror", help="Reverse the columns' order.")] = False,
    drop: Annotated[list[str] | None, typer.Option(metavar="A|1", help="Take a row or a column out.")] = None,
    insert: Annotated[list[str] | None, typer.Option(metavar="A|1", help="Put an empty row or column in.")] = None,
    place: Annotated[
        list[str] | None,
        typer.Option(metavar="A-1=X,Y", help="Give a name to the core at a point, or swap two: A-1=B-1."),
    ] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="CORES", help="Leave these out, as A-1,B-4.")] = None,
    accept: Annotated[list[str] | None, typer.Option(metavar="CORES", help="Take rejected ones back.")] = None,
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
            typed = [one.partition("=")[::2] for one in place or ()]
            places = [(core, read_points([where])[0] if "," in where or not where else where) for core, where in typed]
            regions = opened.cores(case_map, turn=turn, mirror=mirror, place=places, **mending)
        else:
            regions = opened.regions() if margin is None else opened.margins(margin)
    rows = [(one["name"], f"{one['tissue_mm2']:.2f}", one.get("case") or one.get("note", "")) for one in regions]
    last = "Case" if any(one.get("case") for one in regions) else ""
    return show(regions, as_json, table(["Region", "Tissue, mm²", last], rows))
