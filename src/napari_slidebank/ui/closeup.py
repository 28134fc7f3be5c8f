"""Drawing what is near the screen, beside the user's own jobs: the map's smooth outlines, and the cells."""

from functools import partial

import numpy as np
from qtpy.QtCore import QObject, QTimer
from qtpy.QtWidgets import QCheckBox

from ..analyzers.outlines import Outlines, outlines_in
from ..bank.tables import Table
from ..core.boxes import Box
from .frame import Role
from .jobs import Jobs, explain
from .layer_data import cells_data
from .workspace import Workspace

TRACED_FROM = 15  # the power from which nuclei get their outlines


class CloseUp(QObject):
    def __init__(self, workspace: Workspace, cells: QCheckBox) -> None:
        super().__init__(cells)
        self._workspace, self._cells, self._is_running = workspace, cells, True
        self._map, self._nuclei = Jobs(self), Jobs(self)
        self._traced: Outlines | None = None
        self._map_due, self._cells_due = (QTimer(self, singleShot=True, interval=0) for _ in range(2))
        self._map_due.timeout.connect(self._trace_map)
        self._cells_due.timeout.connect(self.show_cells)
        self._map.failed.connect(lambda error: workspace.failed.emit(explain(error)))
        workspace.redrawn.connect(self._map_due.start)
        workspace.slide_changed.connect(self._forget)
        workspace.evidence_changed.connect(self.show_cells)
        cells.toggled.connect(self.show_cells)

    @property
    def busy(self) -> bool:
        return self._map.busy or self._nuclei.busy or self._map_due.isActive() or self._cells_due.isActive()

    def stop(self) -> None:
        self._is_running = False
        self._forget()

    def _forget(self) -> None:
        self._traced = None
        self._map.abandon()
        self._nuclei.abandon()

    def _trace_map(self) -> None:
        """One at a time. Showing it redraws the layers, which leads here again."""
        layers = self._workspace.layers
        if self._is_running and layers and not self._map.busy and (wanted := layers.tracing_wanted()):
            self._map.run("Tracing the map", lambda _: wanted.run(), partial(layers.show_traced, wanted))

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

        def show(traced: Outlines) -> None:
            self._traced = traced
            self._cells_due.start()

        slide, traced, rows = self._workspace.slide, self._traced, table.rows_in(box)
        is_done = traced and traced.table is table and np.isin(rows, traced.rows).all()
        if slide and not is_done and not self._nuclei.busy:
            self._nuclei.run("Tracing nuclei", lambda _: outlines_in(slide, table, box), show)
