"""Numbers by region, and cells by their distance to the tumor's edge. Each number or point leads to its cells."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QCheckBox, QTableWidget, QTableWidgetItem, QWidget

from ...analyzers.running import analyze
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.amounts import Shown, quantity
from ...evidence.bank import Bank
from ...exchange import region_tables
from ...exchange.tables import table_text
from ...measure import measure
from ...measure.by_region import RegionRow, headings, region_columns, region_table, short_text
from ...measure.distances import Profile, cells_in_band, check_front, distance_profile
from ..controls import button, file_to_save, row, stack, tip
from ..pages import Refresher
from ..selection import Place, Selection, fields_of_cells
from ..workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

INK = "#8a9099"  # which shows on napari's dark and light themes


def plain_table() -> QTableWidget:
    table = QTableWidget()
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    for header in (table.verticalHeader(), table.horizontalHeader()):
        header.setMinimumSectionSize(18)
        header.setDefaultSectionSize(22)
        header.setStyleSheet("QHeaderView::section { padding: 0 3px }")
    return table


class RegionTable(QWidget):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace, self._show_cells, self.rows = workspace, show_cells, list[RegionRow]()
        self.table = plain_table()
        self.table.cellClicked.connect(self._select)
        self.table.cellActivated.connect(self._select)
        self.count_button = button(
            "Count All Cells", "Put full counts in place of the estimates, marked ~.", self._count
        )
        self.save_button = button("Save…", "Write the table as CSV or XLSX.", self._save)
        self.buttons = (
            self.count_button,
            button("Copy", "Copy the table, for a spreadsheet.", self._copy),
            self.save_button,
        )
        stack(self, self.table, row(*self.buttons), stretch=self.table)
        workspace.evidence_changed.connect(lambda: self._fill([]))
        Refresher(
            workspace,
            self,
            lambda: workspace.run("Measuring", lambda bank, monitor: region_table(bank.view, monitor), self._fill),
        )

    def _fill(self, rows: Sequence[RegionRow]) -> None:
        self.rows, table = list(rows), self.table
        table.setRowCount(len(rows))
        if not rows:
            return
        table.setColumnCount(len(rows[0].numbers))
        table.setHorizontalHeaderLabels(list(headings(rows[0].measured.view).values()))
        table.setVerticalHeaderLabels([f"{one.name} {one.case or ''}".strip()[:20] for one in rows])
        for index, one in enumerate(rows):
            for column, found in enumerate(one.numbers.values()):
                item = QTableWidgetItem(short_text(found))
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setToolTip(tip(f"{one.name}. {found.label}: {found.text}. {found.reason or found.method}"))
                table.setItem(index, column, item)
        table.resizeColumnsToContents()

    def _select(self, index: int, column: int) -> None:
        one = self.rows[index]
        (name, found), measured = list(one.numbers.items())[column], one.measured
        definition, view, places = region_columns(measured.view)[name], measured.view, tuple[Place, ...]()
        if definition.table and found.value:
            places = fields_of_cells(view, measured.cells(name))
            self._show_cells.setChecked(True)
        shown = () if measured.shape.is_empty else (Shown.of("outline", one.name, measured.shape),)
        places = places or tuple(Place(outline.box, "") for outline in shown)
        caveat = (
            measure(view, "tumor_area").caveat if definition.needs_tumor or one.name in view.work.compartments else ""
        )
        note = found.reason or f"{found.method} {caveat}".strip()
        self._workspace.selected.emit(
            Selection(f"{found.label}, {one.name}: {found.text}", places, note=note, shown=shown)
        )

    def _count(self) -> None:
        self._workspace.run("Counting cells", lambda bank, monitor: analyze(bank, "cells", monitor), lambda _: None)

    def _copy(self) -> None:
        if flat := region_tables.flat_rows(self.rows):
            QApplication.clipboard().setText(table_text(list(flat[0]), flat, "\t"))
            self._workspace.said.emit(f"Copied {len(flat)} rows.")

    def _save(self) -> None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank)):
            return
        suggested = bank.path.with_name(f"{bank.path.stem}-regions.csv")
        if path := file_to_save(self, "Save the Table", suggested, "Table (*.csv);;Workbook (*.xlsx)")[0]:
            self._workspace.run(
                "Measuring",
                lambda bank, monitor: region_tables.write_region_table(region_table(bank.view, monitor), path),
                lambda _: self._workspace.said.emit(f"Wrote {path.name}."),
            )


class DistancePlot(QWidget):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace, self._show_cells = workspace, show_cells
        self.profile: Profile | None = None
        self.canvas: FigureCanvasQTAgg | None = None  # matplotlib is slow to import
        self.plot_button = button(
            "Count and Plot", "Count all cells, and plot their density by distance to the tumor's edge.", self._count
        )
        self._frame = row()
        (frame := QWidget()).setLayout(self._frame)
        stack(
            self,
            frame,
            row(self.plot_button, button("Save…", "Write the plot as a picture.", self._save)),
            stretch=frame,
        )
        workspace.evidence_changed.connect(lambda: self._show(None))
        Refresher(workspace, self, self._refresh)

    def _refresh(self) -> None:
        """Without counting, so only where that has been done."""

        def work(bank: Bank, _: Monitor) -> Profile | None:
            view = bank.view
            if (
                not (table := view.table("cells"))
                or (view.tissue_map.teachable & ~table.counted_squares).sum() > 0.1 * view.tissue_map.teachable.sum()
            ):
                return None
            with suppress(SlideBankError):  # the button says why
                return distance_profile(view)
            return None

        self._workspace.run("Measuring", work, self._show, limited=True)

    def _count(self) -> None:
        self._workspace.run("Counting cells", _counted_profile, self._show, limited=True)

    def _save(self) -> None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank)):
            return
        suggested = bank.path.with_name(f"{bank.path.stem}-distance.png")
        if path := file_to_save(self, "Save the Plot", suggested, "Picture (*.png);;PDF (*.pdf);;SVG (*.svg)")[0]:

            def work(limited: Bank, monitor: Monitor) -> None:
                _counted_profile(limited, monitor)
                region_tables.write_profile(limited.view, path)

            self._workspace.run(
                "Counting cells", work, lambda _: self._workspace.said.emit(f"Wrote {path.name}."), limited=True
            )

    def _show(self, profile: Profile | None) -> None:
        self.profile = profile
        if profile and not self.canvas:
            from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
            from matplotlib.figure import Figure

            self.canvas = FigureCanvasQTAgg(Figure(facecolor="none", layout="constrained"))  # type: ignore[no-untyped-call]
            self.canvas.mpl_connect("button_press_event", self._pressed)
            self._frame.addWidget(self.canvas)
        if not self.canvas:
            return
        self.canvas.figure.clear()
        if profile:
            region_tables.draw_profile(axes := self.canvas.figure.add_subplot(facecolor="none"), profile)
            axes.legend(
                frameon=False,
                labelcolor=INK,
                fontsize=8,
                ncols=3,
                loc="lower center",
                bbox_to_anchor=(0.5, 1),
                borderpad=0,
                borderaxespad=0,
            )
            axes.tick_params(colors=INK, labelsize=8)
            axes.spines[:].set_color(INK)
            for label in (axes.xaxis.label, axes.yaxis.label):
                label.set(color=INK, size=8)
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]

    def _pressed(self, event: Any) -> None:
        """The point that is nearest in the band under the mouse."""
        if not (event.inaxes and (profile := self.profile) and (view := self._workspace.view)):
            return
        band = int(np.searchsorted(profile.edges_um, event.xdata).clip(1, len(profile.mm2))) - 1
        kind = min(profile.counts, key=lambda one: abs(profile.density(one)[band] - event.ydata))
        if np.isnan(density := profile.density(kind)[band]):
            return
        low, high = profile.edges_um[band : band + 2].tolist()
        where = f"{low} to {high} µm outside" if low >= 0 else f"{-high} to {-low} µm inside"
        note = f"{profile.counts[kind][band]:,} cells in {quantity(profile.mm2[band], 'mm²')}."
        places = fields_of_cells(view, cells_in_band(view, kind, low, high))
        self._show_cells.setChecked(True)
        self._workspace.selected.emit(
            Selection(f"{kind.capitalize()}, {where}: {quantity(density, 'per mm²')}", places, note=note)
        )


def _counted_profile(bank: Bank, monitor: Monitor) -> Profile:
    check_front(bank.view)
    analyze(bank, "cells", monitor)
    return distance_profile(bank.view)
