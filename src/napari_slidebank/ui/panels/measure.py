"""The table of measurements, with counting, heat maps and the area to macrodissect."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import (
    QApplication,
    QCheckBox,
    QHeaderView,
    QInputDialog,
    QShortcut,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...analyzers.running import analyze
from ...bank.grid import Values
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.amounts import Amount, Part, quantity
from ...evidence.bank import Bank
from ...exchange.cells import cell_warnings, check_cell_file, write_cells
from ...exchange.geojson import bank_features
from ...exchange.tables import table_text
from ...measure import Measurement, keep_dissection, measure, measure_all
from ...measure.dissection import remove_dissection, wanted_dissection
from ...measure.heat import heat_map
from ...measure.measuring import LEAST_TUMOR_CELLS
from ...vocabulary import definitions
from ..controls import button, file_to_save, menu_button, row, stack, tip
from ..pages import Refresher
from ..selection import select_measured
from ..workspace import Workspace
from .export import export_geojson

COLUMNS = ("measurement", "part", "region", "value", "unit", "low", "high", "note")
CELL_FILES = "Table (*.csv);;Detections for QuPath (*.geojson)"


class MeasurePanel(QWidget):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace, self._show_cells, self._least_share = workspace, show_cells, LEAST_TUMOR_CELLS
        self.measured: list[Measurement] = []
        table = self.table = QTreeWidget()
        table.setHeaderLabels(["Measurement", "Value", "Interval"])
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)  # a name may be cut, but no number
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setIndentation(12)
        table.itemClicked.connect(self._select)
        table.itemActivated.connect(self._select)
        QShortcut(QKeySequence.StandardKey.Copy, table, self._copy, context=Qt.ShortcutContext.WidgetShortcut)
        self.count_button = button(
            "Count All Cells", "Count every nucleus in view. It can be stopped and resumed.", self._count
        )
        self.dissect_button = button(
            "Macrodissect…", "Outline the largest area with enough tumor cells.", self._dissect
        )
        self.copy_button = button("Copy", "Copy the table, for a spreadsheet.", self._copy)
        heats = {
            f"Heat Map of {one.label.title()}": partial(self._heat, name)
            for name, one in definitions().items()
            if one.hot_spot
        }
        more = menu_button(
            "Heat maps and exports",
            heats
            | {
                "Export Cells…": self._export,
                "Export the Area to Macrodissect…": self._export_dissection,
                "Remove the Area to Macrodissect": lambda: workspace.save(
                    remove_dissection, lambda _: workspace.deselect()
                ),
            },
        )
        stack(self, row(self.count_button, self.dissect_button, self.copy_button, more), table)
        workspace.evidence_changed.connect(lambda: self._fill([]))
        Refresher(workspace, self, self._refresh)

    def _refresh(self) -> None:
        self._workspace.run("Measuring", lambda bank, _: measure_all(bank.view), self._fill, limited=True)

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
        title = f"{found.label}, {part.name.lower()}" if part else found.label
        selection = select_measured(title, part or found, f"{found.caveat} {found.method}".strip())
        self._workspace.selected.emit(selection)
        if len(selection.places) > 1 and self._workspace.layers:
            self._workspace.layers.fit_slide()

    def _copy(self) -> None:
        rows = []
        for found in self.measured:
            for name, one in (("", found), *((part.name, part) for part in found.parts)):
                number = one.value, one.unit, *(one.interval or (None, None))
                rows.append((found.label, name, found.region, *number, one.reason or found.caveat))
        QApplication.clipboard().setText(table_text(COLUMNS, rows, "\t"))
        self._workspace.said.emit(f"Copied {len(rows)} rows.")

    def _count(self) -> None:
        def work(bank: Bank, monitor: Monitor) -> list[str]:
            analyze(bank, "cells", monitor)
            return cell_warnings(bank.view)

        def done(warnings: Sequence[str]) -> None:
            self._show_cells.setChecked(True)
            self._workspace.said.emit(" ".join(["Counted. Zoom to 10x to see the cells.", *warnings]))

        self._workspace.run("Counting cells", work, done, limited=True)

    def _dissect(self) -> None:
        def show(found: Measurement) -> None:
            self._show(found)
            self._workspace.said.emit(found.sentence)

        if self._workspace.has_bank():
            share, given = QInputDialog.getInt(
                self, "Macrodissect", "The least tumor cell share, in %", self._least_share, 1, 99
            )
            if given:
                self._least_share = share
                self._workspace.run("Measuring", lambda bank, _: keep_dissection(bank, share), show, limited=True)

    def _export_dissection(self) -> None:
        if self._workspace.view and wanted_dissection(self._workspace.view):
            export_geojson(self, self._workspace, partial(bank_features, only="dissection"), "-macrodissect")
        else:
            self._workspace.failed.emit("Press Macrodissect first.")

    def _heat(self, name: str) -> None:
        def work(bank: Bank, _: Monitor) -> tuple[Measurement, Values]:
            if (found := measure(bank.view, name)).reason:
                raise SlideBankError(found.reason)
            return found, heat_map(bank.view, definitions()[name])

        def show(result: tuple[Measurement, Values]) -> None:
            (found, heat), layers, view = result, self._workspace.layers, self._workspace.view
            assert layers and view
            top = 100 if found.unit == "%" else max(float(np.nan_to_num(heat).max()), 1)
            self._show(found)
            layers.show_heat(view.grid, heat / top, f"{found.label.lower()}, 0 to {quantity(top, found.unit)}")
            self._workspace.said.emit(found.sentence)

        self._workspace.run("Measuring", work, show, limited=True)

    def _export(self) -> None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank)):
            return
        path, _ = file_to_save(self, "Export Cells", bank.path.with_name(f"{bank.path.stem}-cells.csv"), CELL_FILES)
        if path:

            def work(limited: Bank, monitor: Monitor) -> None:
                check_cell_file(path)
                analyze(limited, "cells", monitor)
                write_cells(limited.view, path, from_bounds=True)

            self._workspace.run(
                "Counting cells", work, lambda _: self._workspace.said.emit(f"Wrote {path.name}."), limited=True
            )


def _item(name: str, found: Amount, tooltip: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([name, found.value_text, found.interval_text])
    for column in range(3):
        item.setToolTip(column, tip(tooltip))
    return item
