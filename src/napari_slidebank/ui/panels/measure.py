"""The table of measurements, with counting, heat maps and the area to macrodissect."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QCheckBox, QHeaderView, QInputDialog, QTreeWidget, QTreeWidgetItem

from ...analyzers.running import analyze
from ...bank.grid import Values
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.amounts import Amount, Part, quantity
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from ...exchange.cells import cell_warnings, check_cell_file, write_cells
from ...exchange.geojson import bank_features
from ...exchange.tables import table_text
from ...measure import Measurement, keep_dissection, measure, measure_all
from ...measure.dissection import remove_dissection, wanted_dissection
from ...measure.heat import heat_map
from ...measure.measuring import LEAST_TUMOR_CELLS
from ...vocabulary import definitions
from ..controls import Action, bind_keys, row, stack, tip
from ..panel import Page
from ..selection import select_measured
from ..workspace import Workspace
from .export import export_geojson

COLUMNS = ("measurement", "part", "region", "value", "unit", "low", "high", "note")
CELL_FILES = "Table (*.csv);;Detections for QuPath (*.geojson)"


class MeasurePanel(Page):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._show_cells, self._least_share, self.measured = show_cells, LEAST_TUMOR_CELLS, list[Measurement]()
        table = self.table = QTreeWidget()
        table.setHeaderLabels(["Measurement", "Value", "Interval"])
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)  # a name may be cut, but no number
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setIndentation(12)
        table.itemClicked.connect(self._select)
        table.itemActivated.connect(self._select)
        bind_keys(table, {"Ctrl+C": self._copy}, needs_focus=True)
        how = "Count every nucleus in view. It can be stopped and resumed."
        self.count_button = self.button("Count All Cells", how, self._count)
        how = "Outline the largest area with enough tumor cells."
        self.dissect_button = self.button("Macrodissect…", how, self._dissect)
        self.copy_button = self.button("Copy", "Copy the table, for a spreadsheet.", self._copy)
        with_heat = {name: one.label.title() for name, one in definitions().items() if one.hot_spot}
        actions: dict[str, Action] = {
            **{f"Heat Map of {title}": partial(self._heat, name) for name, title in with_heat.items()},
            "Export Cells…": partial(self.write_file, "Export Cells", "-cells.csv", CELL_FILES, _write_cells),
            "Export the Area to Macrodissect…": self._export_dissection,
            "Remove the Area to Macrodissect": lambda: workspace.save(
                remove_dissection, lambda _: self._dissected(None)
            ),
        }
        more = self.menu("Heat maps and exports", actions)
        stack(self, row(self.count_button, self.dissect_button, self.copy_button, more), table)
        workspace.evidence_changed.connect(lambda: self._fill([]))

    def refresh(self) -> None:
        self.measure(measure_all, self._fill)

    def _fill(self, measured: Sequence[Measurement]) -> None:
        self.measured = list(measured)
        self.table.clear()
        for found in measured:
            name = f"{found.label} *" if found.caveat else found.label
            item = _item(name, found, found.reason or f"{found.caveat} {found.method}")
            item.addChildren([_item(part.name, part, part.reason or "") for part in found.parts])
            self.table.addTopLevelItem(item)

    def _select(self, item: QTreeWidgetItem) -> None:
        parent = item.parent()
        found = self.measured[self.table.indexOfTopLevelItem(parent or item)]
        self._show(found, found.parts[parent.indexOfChild(item)] if parent else None)

    def _show(self, found: Measurement, part: Part | None = None) -> None:
        self.select(selection := select_measured(found, part))
        if len(selection.places) > 1:
            self.layers.fit_slide()

    def _copy(self) -> None:
        rows = []
        for found in self.measured:
            for name, one in (("", found), *((part.name, part) for part in found.parts)):
                number = one.value, one.unit, *(one.interval or (None, None))
                rows.append((found.label, name, found.region, *number, one.reason or found.caveat))
        QApplication.clipboard().setText(table_text(COLUMNS, rows, "\t"))
        self.say(f"Copied {len(rows)} rows.")

    def _count(self) -> None:
        def work(bank: Bank, monitor: Monitor) -> list[str]:
            analyze(bank, "cells", monitor)
            return cell_warnings(bank.view)

        def done(warnings: Sequence[str]) -> None:
            self._show_cells.setChecked(True)
            self.say("Counted. Zoom to 10x to see the cells.", *warnings)

        self.workspace.run("Counting cells", work, done, limited=True)

    def _dissect(self) -> None:
        self.workspace.require(self.workspace.bank)
        question = "The least tumor cell share, in %"
        share, given = QInputDialog.getInt(self, "Macrodissect", question, self._least_share, 1, 99)
        if given:
            self._least_share = share
            self.workspace.run("Measuring", lambda bank, _: keep_dissection(bank, share), self._dissected, limited=True)

    def _dissected(self, found: Measurement | None) -> None:
        self.workspace.dissection_changed.emit()
        if found:
            self._show(found)
            self.say(found.sentence)
        else:
            self.workspace.deselect()

    def _export_dissection(self) -> None:
        if not wanted_dissection(self.view):
            raise SlideBankError("Press Macrodissect first.")
        export_geojson(self.workspace, partial(bank_features, only="dissection"), "-macrodissect")

    def _heat(self, name: str) -> None:
        def work(view: EvidenceView) -> tuple[Measurement, Values]:
            if (found := measure(view, name)).reason:
                raise SlideBankError(found.reason)
            return found, heat_map(view, definitions()[name])

        def show(found: Measurement, heat: Values) -> None:
            top = 100 if found.unit == "%" else max(float(np.nan_to_num(heat).max()), 1)
            self._show(found)
            self.layers.show_heat(
                self.view.grid, heat / top, f"{found.label.lower()}, 0 to {quantity(top, found.unit)}"
            )
            self.say(found.sentence)

        self.measure(work, lambda result: show(*result))


def _write_cells(bank: Bank, path: Path, monitor: Monitor) -> None:
    check_cell_file(path)
    analyze(bank, "cells", monitor)
    write_cells(bank.view, path, from_bounds=True)


def _item(name: str, found: Amount, tooltip: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([name, found.value_text, found.interval_text])
    for column in range(3):
        item.setToolTip(column, tip(tooltip))
    return item
