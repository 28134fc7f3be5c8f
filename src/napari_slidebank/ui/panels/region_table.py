"""Numbers by region, and cells by their distance to the tumor's edge. Each number or point leads to its cells."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QCheckBox, QWidget

from ...analyzers.running import analyze
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.amounts import Shown, quantity
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from ...exchange import region_tables
from ...exchange.tables import table_text
from ...measure import measure
from ...measure.by_region import RegionRow, headings, region_columns, region_table, short_text
from ...measure.distances import Profile, cells_in_band, check_front, distance_profile
from ..controls import GRAY, plain_table, row, stack, table_cell
from ..panel import Page
from ..selection import Place, Selection, fields_of_cells
from ..workspace import Workspace

if TYPE_CHECKING:
    from ..plot import Plot

TABLES, PLOTS = "Table (*.csv);;Workbook (*.xlsx)", "Picture (*.png);;PDF (*.pdf);;SVG (*.svg)"


class RegionTable(Page):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._show_cells, self.rows, self.table = show_cells, list[RegionRow](), plain_table()
        self.table.cellClicked.connect(self._select)
        self.table.cellActivated.connect(self._select)
        count = self.button("Count All Cells", "Put full counts in place of the estimates, marked ~.", self._count)
        copy = self.button("Copy", "Copy the table, for a spreadsheet.", self._copy)
        save = partial(self.write_file, "Save the Table", "-regions.csv", TABLES, _write_table)
        self.save_button = self.button("Save…", "Write the table as CSV or XLSX.", save)
        stack(self, self.table, row(count, copy, self.save_button), stretch=self.table)
        workspace.evidence_changed.connect(lambda: self._fill([]))

    def refresh(self) -> None:
        self.workspace.run("Measuring", lambda bank, monitor: region_table(bank.view, monitor), self._fill)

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
                about = f"{one.name}. {found.label}: {found.text}. {found.reason or found.method}"
                table.setItem(index, column, table_cell(short_text(found), about, Qt.AlignmentFlag.AlignRight))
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
        rests_on_tumor = definition.needs_tumor or one.name in view.work.compartments
        caveat = measure(view, "tumor_area").caveat if rests_on_tumor else ""
        note = found.reason or f"{found.method} {caveat}".strip()
        self.select(Selection(f"{found.label}, {one.name}: {found.text}", places, note=note, shown=shown))

    def _count(self) -> None:
        self.workspace.run("Counting cells", lambda bank, monitor: analyze(bank, "cells", monitor))

    def _copy(self) -> None:
        if flat := region_tables.flat_rows(self.rows):
            QApplication.clipboard().setText(table_text(list(flat[0]), flat, "\t"))
            self.say(f"Copied {len(flat)} rows.")


def _write_table(bank: Bank, path: Path, monitor: Monitor) -> None:
    region_tables.write_region_table(region_table(bank.whole_view, monitor), path)


class DistancePlot(Page):
    def __init__(self, workspace: Workspace, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._show_cells, self._frame = show_cells, QWidget()
        self.profile: Profile | None = None
        self.plot: Plot | None = None
        how = "Count all cells, and plot their density by distance to the tumor's edge."
        save = partial(self.write_file, "Save the Plot", "-distance.png", PLOTS, _write_plot)
        buttons = self.button("Count and Plot", how, self._count), self.button("Save…", "Write it as a picture.", save)
        stack(self, self._frame, row(*buttons), stretch=self._frame)
        workspace.evidence_changed.connect(lambda: self._show(None))

    def refresh(self) -> None:
        self.measure(_profile_if_counted, self._show)

    def _count(self) -> None:
        self.workspace.run("Counting cells", _counted_profile, self._show, limited=True)

    def _show(self, profile: Profile | None) -> None:
        self.profile = profile
        if profile and not self.plot:
            from ..plot import Plot

            self.plot = Plot(self._pressed)
            stack(self._frame, self.plot)
        if self.plot:
            self.plot.clear()
        if self.plot and profile:
            region_tables.draw_profile(axes := self.plot.add_axes(), profile)
            above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderpad": 0, "borderaxespad": 0}
            axes.legend(frameon=False, labelcolor=GRAY, fontsize=8, ncols=3, **above)
            axes.tick_params(colors=GRAY, labelsize=8)
            axes.spines[:].set_color(GRAY)
            for label in (axes.xaxis.label, axes.yaxis.label):
                label.set(color=GRAY, size=8)

    def _pressed(self, event: Any) -> None:
        """The point that is nearest in the band under the mouse."""
        if not (event.inaxes and (profile := self.profile) and (view := self.workspace.view)):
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
        self.select(Selection(f"{kind.capitalize()}, {where}: {quantity(density, 'per mm²')}", places, note=note))


def _profile_if_counted(view: EvidenceView) -> Profile | None:
    tissue = view.tissue_map.teachable
    if (table := view.table("cells")) and (tissue & ~table.counted_squares).sum() <= 0.1 * tissue.sum():
        with suppress(SlideBankError):  # the button says why
            return distance_profile(view)
    return None


def _counted_profile(bank: Bank, monitor: Monitor) -> Profile:
    check_front(bank.view)
    analyze(bank, "cells", monitor)
    return distance_profile(bank.view)


def _write_plot(bank: Bank, path: Path, monitor: Monitor) -> None:
    _counted_profile(bank, monitor)
    region_tables.write_profile(bank.view, path)
