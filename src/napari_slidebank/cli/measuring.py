"""Commands that measure and count."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from ..core.errors import SlideBankError
from ..core.progress import Notice
from ..models.devices import using
from .app import (
    AsJson,
    BankPath,
    Device,
    FromBounds,
    InRegion,
    app,
    open_bank,
    progress_monitor,
    read_points,
    show,
    table,
)

LISTED = 40


@app.command()
def measure(
    bank: BankPath,
    region: InRegion = None,
    by_region: Annotated[bool, typer.Option("--by-region", help="A row of counts for each region or core.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write those rows as .csv or .xlsx.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print areas, lengths, shares and counts."""
    from ..evidence.bank import Bank
    from ..measure import measure_all

    if (by_region and region) or (out and not by_region):
        raise SlideBankError("--out goes with --by-region, and --region does not.")
    if by_region:
        return _by_region(bank, out, as_json)
    found = measure_all(Bank(bank).within(region).view)
    caveats = dict.fromkeys(one.caveat for one in found if one.caveat)
    stars = {caveat: "*" * number for number, caveat in enumerate(caveats, 1)}
    rows = [(one.label, one.value_text, one.interval_text, one.reason or stars.get(one.caveat, "")) for one in found]
    listing = table(["Measurement", "Value", "Interval", ""], rows)
    listing.caption = Text("\n".join(f"{mark} {caveat}" for caveat, mark in stars.items()), justify="left")
    return show(found, as_json, listing)


def _by_region(bank: Path, out: Path | None, as_json: bool) -> None:
    from ..api import SlideBank
    from ..evidence.bank import Bank
    from ..measure.by_region import headings, region_table, short_text

    with progress_monitor() as monitor:
        flat = SlideBank(opened := Bank(bank), monitor).measure_regions(out)
        rows = region_table(opened.view, monitor)
    cells = [(f"{row.name} {row.case or ''}", *map(short_text, row.numbers.values())) for row in rows]
    listing = table(["Region", *headings(opened.view).values()], cells)
    notes = dict.fromkeys(one.reason for row in rows for one in row.numbers.values() if one.reason)
    listing.caption = Text("\n".join(f"- {note}" for note in list(notes)[:5]), justify="left")
    show(flat, as_json, listing)


@app.command()
def cells(
    bank: BankPath,
    region: InRegion = None,
    out: Annotated[Path | None, typer.Option(help="Write them as .csv, or as .geojson for QuPath.")] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Plot their density by distance to the tumor's edge: .png, .pdf or .svg.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="On an immunostain, the optical density from which one is positive.")
    ] = None,
    least_area: Annotated[float | None, typer.Option(help="On an immunostain, the smallest to count, in µm².")] = None,
    retype: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y=TYPE", help="Call one tumor, lymphocyte, other or none. Repeatable."),
    ] = None,
    teach: Annotated[bool, typer.Option(help="Retype the nuclei that look like those too.")] = True,
    from_bounds: FromBounds = False,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Count and type every nucleus. It takes up where it was stopped."""
    with using(device), progress_monitor() as monitor:
        opened = open_bank(bank, region, monitor)
        if (threshold, least_area) != (None, None):
            opened.set_counting(threshold=threshold, least_area_um2=least_area)
        if retype:
            places, _, kinds = zip(*(text.partition("=") for text in retype), strict=True)
            clicks = list(zip(read_points(list(places)), kinds, strict=True))
            opened.cells()
            opened.retype(clicks, teach=teach)
        counted = opened.cells(out, plot=plot, from_bounds=from_bounds)
    types = ", ".join(f"{count:,} {name}" for name, count in counted["types"].items())
    show(counted, as_json, "\n".join([*counted["warnings"], f"{counted['cells']:,} cells: {types}."]))


@app.command()
def mitoses(
    bank: BankPath,
    region: InRegion = None,
    confirm: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="Confirm or add a figure. Repeatable.")
    ] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="X,Y", help="Reject a candidate. Repeatable.")] = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Find candidate mitotic figures in the tumor or a region, best first."""
    from ..analyzers.candidates import LIKELY
    from ..api import SlideBank
    from ..evidence.bank import Bank
    from ..measure import measure as measure_one

    opened, yes, no = Bank(bank).within(region), read_points(confirm), read_points(reject)
    with using(device), progress_monitor() as monitor:
        found = SlideBank(opened, monitor).mitoses(confirm=yes, reject=no)
        monitor.emit(Notice(measure_one(opened.view, "mitotic_count").sentence))
    rows = [
        (one["x"], one["y"], one["score"], one["status"], "yes" if one["in_hot_spot"] else "")
        for index, one in enumerate(found)
        if index < LISTED or (one["in_hot_spot"] and one["score"] >= LIKELY)  # the count waits for all of these
    ]
    show(found, as_json, table(["x", "y", "Score", "Status", "In the hot spot"], rows))


@app.command()
def grade(
    bank: BankPath,
    scheme: Annotated[str, typer.Option(metavar="NAME", help="nottingham (breast) or colorectal.")],
    confirm: Annotated[
        list[str] | None,
        typer.Option(metavar="PART=SCORE", help="Your score for a part: 1, 2, 3, or none to take it back. Repeatable."),
    ] = None,
    region: InRegion = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Propose each part of a grade, with its deciding fields. It is provisional until you confirm them all."""
    from ..evidence.bank import Bank
    from ..measure import worksheet

    if bad := [text for text in confirm or () if "=" not in text]:
        raise SlideBankError(f"{bad[0][:40]!r} is not PART=SCORE, such as gland_formation=2.")
    scores = [text.partition("=")[::2] for text in confirm or ()]
    with using(device), progress_monitor() as monitor:
        sheet = worksheet.grade(Bank(bank).within(region), scheme, scores, monitor)
    lines = [f"{sheet.sentence} {sheet.note}".strip()]
    for part in sheet.parts:
        score = f"{part.score}, {'confirmed' if part.by_user else 'proposed'}" if part.score else "no score"
        lines.append(f"{part.name}: {score}. {part.sentence}")
        lines += [f"   see x={one.box.x} y={one.box.y}: {one.label}" for one in part.evidence[:3]]
    show(sheet, as_json, "\n".join(lines))


@app.command()
def macrodissect(
    bank: BankPath,
    share: Annotated[float | None, typer.Option(help="The least tumor cell share, in percent.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the outline that the bank keeps.")] = False,
    region: InRegion = None,
    out: Annotated[Path | None, typer.Option(help="Write its outline as .geojson.")] = None,
    from_bounds: FromBounds = False,
    as_json: AsJson = False,
) -> None:
    """Find the largest area that is rich enough in tumor cells throughout, and keep its outline in the bank."""
    if (share is not None) == remove:
        raise SlideBankError("Give either --share PERCENT or --remove.")
    if share is None:
        result = open_bank(bank).remove_dissection()
        show(result, as_json, "Removed the outline." if result["removed"] else "This bank keeps no outline.")
    else:
        found = open_bank(bank, region).macrodissect(share, out, from_bounds=from_bounds)
        show(found, as_json, found["sentence"])
