"""The command for serial sections."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import SlideBankError
from .app import AsJson, app, open_bank, progress_monitor, read_points, show


@app.command()
def carry(
    source: Annotated[Path, typer.Argument(metavar="FROM_BANK", help="The section that you checked, such as the H&E.")],
    target: Annotated[Path, typer.Argument(metavar="TO_BANK", help="Another section of the same block.")],
    points: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y=X,Y", help="One place on the first and on the second. Give three to correct a fit."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Align two sections of one block, and bring the tumor, the exclusions and the regions over."""
    pairs = [read_points(text.split("=")) for text in points or ()]
    if any(len(pair) != 2 for pair in pairs):
        raise SlideBankError("Give each pair of points as X,Y=X,Y, in level-0 pixels of the first and the second.")
    with progress_monitor() as monitor:
        done = open_bank(target, monitor=monitor).carry(source, points=[(pair[0], pair[1]) for pair in pairs])
    show(done, as_json, "\n".join([done["sentence"], *done["warnings"]]))
