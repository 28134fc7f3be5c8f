"""From a study's row or point to its tissue in the main dock."""

from pathlib import Path

import shapely

from ...core.boxes import Box
from ...evidence.bank import Bank
from ...measure import measure
from ...studies.results import Result
from ..selection import Selection, select_measured, select_signal
from ..workspace import Workspace


def open_part(workspace: Workspace, path: Path, region: str | None, shown: Result | Selection | None = None) -> None:
    """The dock is then limited to the core or the region, so that it shows the study's number."""

    def select(bank: Bank) -> Selection | None:
        if not isinstance(shown, Result):
            return shown
        if shown.is_finding:
            return select_signal(bank.view, shown.name)
        found = measure(bank.view, shown.name)
        return select_measured(found.label, found, found.method)

    def show(selection: Selection | None) -> None:
        limit = workspace.view.region if workspace.view else None
        if limit and workspace.layers and not (shape := shapely.from_wkt(limit.geometry)).is_empty:
            workspace.layers.jump_to(Box.from_edges(*shape.bounds))
        if selection:
            workspace.selected.emit(selection)

    if not workspace.go_to(path):
        return
    if region != workspace.region:
        workspace.limit_to(region)
    if workspace.bank and (region or shown):
        workspace.run("Measuring", lambda bank, _: select(bank), show, limited=True)
