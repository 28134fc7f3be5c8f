"""The bar on the canvas: magnifications, and what is drawn over the slide."""

from functools import partial

import numpy as np
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QCheckBox, QLabel, QWidget
from superqt import QFlowLayout

from ...analyzers.outlines import Outlines, outlines_in
from ...bank.tables import Table
from ...core.boxes import Box
from ..controls import button, row, stack, tip
from ..floating import MARGIN_PX, Floating
from ..jobs import Jobs
from ..layer_data import Role, cells_data
from ..layers import ZOOM_PER_POWER
from ..legend import legend_entries
from ..workspace import Workspace

POWERS = (5, 10, 20, 40)
SETTLE_MS = 120
TRACED_FROM = 15  # the power from which nuclei get their outlines


class ViewPanel(Floating):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self.tracing = workspace, Jobs(self)
        self._traced: Outlines | None = None
        self.zoom_buttons = {
            p: button(f"{p}x", f"Zoom to {10 / p:g} µm per pixel.", partial(self._zoom, p)) for p in POWERS
        }
        self.overlays, self.cells = QCheckBox("Overlays (H)"), QCheckBox("Cells")
        self.overlays.setToolTip(tip("Show or hide all that is drawn over the tissue. The H key does the same."))
        self.overlays.setChecked(True)
        self.overlays.toggled.connect(self._show_overlays)
        self.cells.setToolTip(
            tip("Ring the cells that have been counted. They show from 10x, and with their outlines from 20x.")
        )
        self.cells.toggled.connect(self._show_cells)
        self.legend = QWidget()
        self._entries = QFlowLayout(self.legend)
        self._entries.setContentsMargins(0, 0, 0, 0)
        self._entries.setHorizontalSpacing(6)
        self._entries.setVerticalSpacing(0)
        whole = button("Fit", "Show the whole slide.", self._fit)
        self._row = row()
        stack(self, self._row, self.legend)
        self.add(whole, *self.zoom_buttons.values(), self.overlays, self.cells)
        self.move(MARGIN_PX, MARGIN_PX)
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settled.timeout.connect(self._settle)
        workspace.zoomed.connect(self._settled.start)
        workspace.slide_changed.connect(self._take_up_slide)
        workspace.evidence_changed.connect(self._show_cells)
        self._redrawn = QTimer(self, singleShot=True, interval=0)
        self._redrawn.timeout.connect(self._show_legend)
        workspace.redrawn.connect(self._redrawn.start)
        self._take_up_slide()

    def add(self, *controls: QWidget) -> None:
        """At the bar's right end."""
        for control in controls:
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._row.addWidget(control)
        self.adjustSize()

    def _take_up_slide(self) -> None:
        opened, self._traced = self._workspace.opened, None
        self.tracing.abandon()
        self.overlays.setChecked(True)
        self.setVisible(opened is not None)
        self._redrawn.start()
        for zoom in self.zoom_buttons.values():
            zoom.setEnabled(bool(opened and opened.frame.mpp))

    def _show_legend(self) -> None:
        layers, shown = self._workspace.layers, self.legend.findChildren(QLabel)
        entries = legend_entries(layers.keys() if layers else ())
        if entries == [one.text() for one in shown]:
            return
        for one in shown:
            one.setParent(None)
            one.deleteLater()
        for entry in entries:
            self._entries.addWidget(one := QLabel(entry))
            one.show()
        self.adjustSize()

    def _zoom(self, power: int) -> None:
        if self._workspace.layers:
            self._workspace.layers.zoom_to(power)

    def _fit(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.fit_slide()

    def _show_overlays(self, shown: bool) -> None:
        if self._workspace.layers:
            self._workspace.layers.show_overlays(shown)

    def _settle(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.fit_to_zoom()
            self._show_cells()

    def _show_cells(self) -> None:
        """Only those in view are handed to napari, so a million stay fluid."""
        layers, view = self._workspace.layers, self._workspace.view
        if layers and view and self.cells.isChecked():
            if box := layers.close_view():
                is_close = layers.viewer.scene.camera.zoom >= TRACED_FROM * ZOOM_PER_POWER
                layers.put(cells_data(layers.frame, view, box, traced=self._traced if is_close else None))
                if is_close and (table := view.table("cells")):
                    self._trace(table, box)
        elif layers and layers.get(Role.CELLS) is not None:
            layers.remove(Role.CELLS)

    def _trace(self, table: Table, box: Box) -> None:
        """Beside the user's own jobs. Cells whose pixels cannot be read keep their rings."""

        def show(traced: Outlines) -> None:
            self._traced = traced
            self._settled.start()

        slide, traced, rows = self._workspace.slide, self._traced, table.rows_in(box)
        is_done = traced and traced.table is table and np.isin(rows, traced.rows).all()
        if slide and not is_done and not self.tracing.busy:
            self.tracing.run("Tracing nuclei", lambda _: outlines_in(slide, table, box), show)
