"""Commands that measure and count."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..core.errors import SlideBankError
from ..core.progress import Notice
from ..models.devices import using
from . import flags
from .app import (
    AsJson,
    BankPath,
    FromBounds,
    InRegion,
    app,
    open_bank,
    progress_monitor,
    read_pairs,
    read_point,
    read_points,
    show,
    show_table,
)

LISTED = 40


@app.command()
def measure(
    bank: BankPath,
    region: InRegion = None,
    by_region: Annotated[bool, Option("--by-region", help="A row of counts for each region or core.")] = False,
    out: Annotated[Path | None, Option(help="Write those rows as .csv or .xlsx.")] = None,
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
    notes = (f"{mark} {caveat}" for caveat, mark in stars.items())
    return show_table(found, as_json, ["Measurement", "Value", "Interval", ""], rows, notes)


def _by_region(bank: Path, out: Path | None, as_json: bool) -> None:
    from ..measure.by_region import headings, region_table, short_text

    with progress_monitor() as monitor:
        opened = open_bank(bank, None, monitor)
        flat, view = opened.measure_regions(out), opened._bank.view
        rows = region_table(view, monitor)
    cells = [(f"{row.name} {row.case or ''}", *map(short_text, row.numbers.values())) for row in rows]
    notes = dict.fromkeys(f"- {one.reason}" for row in rows for one in row.numbers.values() if one.reason)
    show_table(flat, as_json, ["Region", *headings(view).values()], cells, list(notes)[:5])


@app.command()
def cells(
    bank: BankPath,
    region: InRegion = None,
    out: Annotated[Path | None, Option(help="Write them as .csv, or as .geojson for QuPath.")] = None,
    plot: Annotated[
        Path | None, Option(help="Plot their density by distance to the tumor's edge: .png, .pdf or .svg.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="On an immunostain, the optical density from which one is positive.")
    ] = None,
    least_area: Annotated[float | None, Option(help="On an immunostain, the smallest to count, in µm².")] = None,
    retype: Annotated[
        list[str] | None,
        Option(metavar="X,Y=TYPE", help="Call one tumor, lymphocyte, other or none. Repeatable."),
    ] = None,
    teach: Annotated[bool, Option(help="Retype the nuclei that look like those too.")] = True,
    from_bounds: FromBounds = False,
    device: flags.Device = None,
    as_json: AsJson = False,
) -> None:
    """Count and type every nucleus. It takes up where it was stopped."""
    clicks = [(read_point(place), kind) for place, kind in read_pairs(retype, "--retype", "X,Y=TYPE")]
    with using(device), progress_monitor() as monitor:
        opened = open_bank(bank, region, monitor)
        if (threshold, least_area) != (None, None):
            opened.set_counting(threshold=threshold, least_area_um2=least_area)
        if clicks:
            opened.cells()
            opened.retype(clicks, teach=teach)
        counted = opened.cells(out, plot=plot, from_bounds=from_bounds)
    types = ", ".join(f"{count:,} {name}" for name, count in counted["types"].items())
    show(counted, as_json, *counted["warnings"], f"{counted['cells']:,} cells: {types}.")


@app.command()
def mitoses(
    bank: BankPath,
    region: InRegion = None,
    confirm: Annotated[list[str] | None, Option(metavar="X,Y", help="Confirm or add a figure. Repeatable.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="X,Y", help="Reject a candidate. Repeatable.")] = None,
    device: flags.Device = None,
    as_json: AsJson = False,
) -> None:
    """Find candidate mitotic figures in the tumor or a region, best first."""
    from ..analyzers.candidates import LIKELY
    from ..measure import measure

    with using(device), progress_monitor() as monitor:
        opened = open_bank(bank, region, monitor)
        found = opened.mitoses(confirm=read_points(confirm), reject=read_points(reject))
        monitor.emit(Notice(measure(opened._bank.view, "mitotic_count").sentence))
    rows = [
        (one["x"], one["y"], one["score"], one["status"], "yes" if one["in_hot_spot"] else "")
        for index, one in enumerate(found)
        if index < LISTED or (one["in_hot_spot"] and one["score"] >= LIKELY)  # the count waits for all of these
    ]
    show_table(found, as_json, ["x", "y", "Score", "Status", "In the hot spot"], rows)


@app.command()
def grade(
    bank: BankPath,
    scheme: Annotated[str, Option(metavar="NAME", help="nottingham (breast) or colorectal.")],
    confirm: Annotated[
        list[str] | None,
        Option(metavar="PART=SCORE", help="Your score for a part: 1, 2, 3, or none to take it back. Repeatable."),
    ] = None,
    region: InRegion = None,
    device: flags.Device = None,
    as_json: AsJson = False,
) -> None:
    """Propose each part of a grade, with its deciding fields. It is provisional until you confirm them all."""
    from ..evidence.bank import Bank
    from ..measure import worksheet

    scores = read_pairs(confirm, "--confirm", "PART=SCORE")
    with using(device), progress_monitor() as monitor:
        sheet = worksheet.grade(Bank(bank).within(region), scheme, scores, monitor)
    lines = [f"{sheet.sentence} {sheet.note}".strip()]
    for part in sheet.parts:
        score = f"{part.score}, {'confirmed' if part.by_user else 'proposed'}" if part.score else "no score"
        lines.append(f"{part.name}: {score}. {part.sentence}")
        lines += [f"   see x={one.box.x} y={one.box.y}: {one.label}" for one in part.evidence[:3]]
    show(sheet, as_json, *lines)


@app.command()
def macrodissect(
    bank: BankPath,
    share: Annotated[float | None, Option(help="The least tumor cell share, in percent.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the outline that the bank keeps.")] = False,
    region: InRegion = None,
    out: Annotated[Path | None, Option(help="Write its outline as .geojson.")] = None,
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
