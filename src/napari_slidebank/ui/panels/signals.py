"""The table of findings for the whole slide."""

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from ...evidence.colors import STATUS_COLORS
from ...evidence.findings import SlideFinding, in_reading_order
from ...measure import all_findings
from ..controls import tip
from ..selection import select_signal
from ..workspace import Workspace

COLUMNS = ("Signal", "Status", "Confidence", "Patches")


class SignalsPanel(QTableWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(0, len(COLUMNS))
        self._workspace, self._rows = workspace, list[SlideFinding]()
        self.setObjectName("signals")
        self.setHorizontalHeaderLabels(COLUMNS)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(20)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.setMinimumHeight(40)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.itemSelectionChanged.connect(self._select)
        self.cellClicked.connect(self._select)  # the selected row again, after the user has panned away
        workspace.evidence_changed.connect(self._fill)

    def _fill(self) -> None:
        view = self._workspace.view
        findings = in_reading_order(all_findings(view)) if view else []
        self._rows = sorted(findings, key=lambda found: not found.assessed)
        self.setColumnHidden(2, not any(found.shown_confidence for found in findings))
        with QSignalBlocker(self):
            self.clearSelection()
            self.setRowCount(len(self._rows))
            for index, found in enumerate(self._rows):
                assert view
                count = 0 if found.status == "absent" else len(found.evidence)  # a count reads as a find
                cells = (
                    view.label(found.signal) + (" *" if found.caveat else ""),
                    f"{found.shown_status} (yours)" if found.by_user else found.shown_status,
                    found.shown_confidence,
                    f"{count} {'patch' if count == 1 else 'patches'}" if count else "",
                )
                for column, text in enumerate(cells):
                    item = QTableWidgetItem(text)
                    item.setToolTip(tip(f"{found.reason} * {found.caveat}" if found.caveat else found.reason))
                    if column == 1:
                        item.setData(Qt.ItemDataRole.DecorationRole, QColor(*STATUS_COLORS[found.status]))
                    self.setItem(index, column, item)

    def _select(self) -> None:
        rows, view = self.selectionModel().selectedRows(), self._workspace.view
        if rows and view:
            self._workspace.selected.emit(select_signal(view, self._rows[rows[0].row()].signal))
