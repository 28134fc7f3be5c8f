"""Drawing that is done beside the user's own jobs: the map's smooth outlines, the cells, and the area to dissect."""

from functools import partial

import numpy as np
from qtpy.QtCore import QObject
from qtpy.QtWidgets import QCheckBox

from ...analyzers.outlines import Outlines, outlines_in
from ...bank.tables import Table
from ...core.boxes import Box
from ...evidence.colors import DISSECTION_COLOR
from ...evidence.view import EvidenceView
from ...measure import Measurement, kept_dissection
from ..controls import timer
from ..frame import Role
from ..jobs import Jobs
from ..layer_data import cells_data, geometry_data
from ..legend import Key, Mark
from ..workspace import Workspace

TRACED_FROM = 15  # the power from which nuclei get their outlines


class CloseUp(QObject):
    def __init__(self, workspace: Workspace, cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._workspace, self._cells = workspace, cells
        self._map, self._nuclei = Jobs(workspace), Jobs(workspace)
        self._traced: Outlines | None = None
        self._map_due, self._cells_due = timer(self, 0, self._trace_map), timer(self, 0, self.show_cells)
        self._map.failed.connect(workspace.report_error)
        workspace.redrawn.connect(self._map_due.start)
        workspace.slide_changed.connect(lambda: self._show_nuclei(None))
        workspace.evidence_changed.connect(self.show_cells)
        cells.toggled.connect(self.show_cells)

    def _trace_map(self) -> None:
        """One at a time. Showing it redraws the layers, which leads here again."""
        layers = self._workspace.layers
        if layers and not self._map.busy and (wanted := layers.tracing_wanted()):
            self._map.request(wanted.run, partial(layers.show_traced, wanted))

    def show_cells(self) -> None:
        """Only those in view are handed to napari, so a million stay fluid."""
        layers, view = self._workspace.layers, self._workspace.view
        if layers and view and self._cells.isChecked():
            if box := layers.close_view():
                is_close = layers.power >= TRACED_FROM
                layers.put(cells_data(layers.frame, view, box, traced=self._traced if is_close else None))
                if is_close and (table := view.table("cells")):
                    self._trace_nuclei(table, box)
        elif layers and layers.get(Role.CELLS) is not None:
            layers.remove(Role.CELLS)

    def _trace_nuclei(self, table: Table, box: Box) -> None:
        """Cells whose pixels cannot be read keep their rings."""
        slide, traced = self._workspace.slide, self._traced
        is_done = traced and traced.table is table and np.isin(table.rows_in(box), traced.rows).all()
        if slide and not is_done and not self._nuclei.busy:
            self._nuclei.request(partial(outlines_in, slide, table, box), self._show_nuclei)

    def _show_nuclei(self, traced: Outlines | None) -> None:
        self._traced = traced
        self._cells_due.start()


class DissectionLayer(Jobs):
    """The bank's outline to macrodissect. It is taken off as soon as the evidence changes, and found again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.evidence_changed.connect(self._find)
        workspace.dissection_changed.connect(self._find)

    def _find(self) -> None:
        if view := self._workspace.view:
            self._show(view, None)
            self.request(partial(kept_dissection, view), partial(self._show, view))

    def _show(self, view: EvidenceView, found: Measurement | None) -> None:
        layers, shapes = self._workspace.layers, [one.shape for one in found.evidence] if found else []
        if layers and view is self._workspace.view and (shapes or layers.get(Role.DISSECTION) is not None):
            name = f"to macrodissect: {found.text}, {found.parts[0].text} tumor cells" if found and shapes else ""
            layers.put(geometry_data(layers.frame, Role.DISSECTION, shapes, Key(Mark.LINE, DISSECTION_COLOR, name)))
