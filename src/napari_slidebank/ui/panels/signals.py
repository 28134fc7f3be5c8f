"""The table of findings for the whole slide."""

from collections.abc import Callable

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QHeaderView,
    QLabel,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...bank.work import Region
from ...evidence.colors import STATUS_COLORS
from ...evidence.findings import SlideFinding, in_reading_order
from ...evidence.tumor_finding import fields_to_decide
from ...measure import all_findings
from ..controls import button, row, stack, tip
from ..selection import select_signal
from ..workspace import Workspace
from .look import LookPanel

COLUMNS = ("Signal", "Status", "Confidence", "Patches")


class SignalsPanel(QStackedWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._rows = workspace, list[SlideFinding]()
        table = self.table = QTableWidget(0, len(COLUMNS))
        table.setObjectName("signals")
        table.setHorizontalHeaderLabels(COLUMNS)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(22)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setHighlightSections(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.itemSelectionChanged.connect(self._select)
        table.cellClicked.connect(self._select)  # the selected row again, after the user has panned away
        self._show_all = QCheckBox()
        self._show_all.toggled.connect(self._fill)
        self._footnote = QLabel("* has a caveat")
        self._footnote.setToolTip(tip("Point at the signal to read it."))
        self.decide_button = button("", "Go through the fields that look most like tumor.", self.look_for)
        self.look_button = button("Look…", "Go through the best fields for the chosen signal.", self._look_for_chosen)
        self.look = LookPanel(workspace)
        self._after_look: Callable[[], object] | None = None
        self.look.finished.connect(self._leave_look)
        workspace.bank_changed.connect(lambda: self.setCurrentIndex(0))
        footer = row(self._show_all, self._footnote, self.look_button, stretch=self._show_all)
        self.addWidget(stack(QWidget(), self.decide_button, table, footer))
        self.addWidget(self.look)
        workspace.evidence_changed.connect(self._fill)
        self._fill()

    def look_for(
        self, signal: str = "tumor", within: str | Region | None = None, then: Callable[[], object] | None = None
    ) -> None:
        self._after_look = then
        self.setCurrentWidget(self.look)
        self.look.start(signal, None if signal == "tumor" else within)

    def _leave_look(self) -> None:
        self.setCurrentIndex(0)
        if self._after_look:
            self._after_look()

    def _look_for_chosen(self) -> None:
        if rows := self.table.selectionModel().selectedRows():
            self.look_for(self._rows[rows[0].row()].signal, self._workspace.region)

    def _fill(self) -> None:
        view = self._workspace.view
        self.decide_button.setVisible(bool(view and fields_to_decide(view.whole)))
        is_open = view and view.whole.findings["tumor"].status == "unknown"
        self.decide_button.setText("Decide Whether There Is Tumor…" if is_open else "Go Through the Ranked Fields…")
        findings = in_reading_order(all_findings(view)) if view else []
        self._rows = [found for found in findings if found.assessed or self._show_all.isChecked()]
        self._show_all.setText(f"Also list the {sum(not found.assessed for found in findings)} that were not assessed")
        self._show_all.setVisible(bool(view))
        self.look_button.setVisible(False)
        self._footnote.setVisible(any(found.caveat for found in self._rows))
        with QSignalBlocker(self.table):
            self.table.clearSelection()
            self.table.setRowCount(len(self._rows))
            for index, found in enumerate(self._rows):
                assert view
                cells = (
                    view.label(found.signal) + (" *" if found.caveat else ""),
                    f"{found.shown_status} (yours)" if found.by_user else found.shown_status,
                    found.shown_confidence,
                    "" if found.status == "absent" else str(len(found.evidence) or ""),  # a count reads as a find
                )
                for column, text in enumerate(cells):
                    item = QTableWidgetItem(text)
                    item.setToolTip(tip(f"{found.reason} * {found.caveat}" if found.caveat else found.reason))
                    if column == 1:
                        item.setData(Qt.ItemDataRole.DecorationRole, QColor(*STATUS_COLORS[found.status]))
                    self.table.setItem(index, column, item)

    def _select(self) -> None:
        rows, view = self.table.selectionModel().selectedRows(), self._workspace.view
        self.look_button.setVisible(bool(rows))
        if rows and view:
            self._workspace.selected.emit(select_signal(view, self._rows[rows[0].row()].signal))
