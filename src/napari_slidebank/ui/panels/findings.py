"""The table of findings, and accepting, rejecting and annotating the one in view."""

from collections.abc import Mapping
from typing import NamedTuple

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QComboBox, QHeaderView, QWidget

from ...bank.records import Status
from ...evidence.colors import STATUS_COLORS
from ...evidence.findings import SlideFinding, in_reading_order
from ...measure import all_findings, finding_of
from ..controls import Choice, enable, line_edit, plain_table, row, stack, table_cell
from ..dialogs import FormDialog
from ..panel import Panel
from ..selection import Place, Selection
from ..workspace import Workspace

STATUSES: dict[str, Status | None] = {"As it is": None, "Present": "present", "Absent": "absent", "Unknown": "unknown"}
# By the status as it is shown. To reject "absent" is not to have seen it.
ACCEPTED: dict[str, Status] = {"present": "present", "suspected": "present", "absent": "absent", "none seen": "absent"}
REJECTED: dict[str, Status] = {"present": "absent", "suspected": "absent", "absent": "unknown", "unknown": "absent"}


class SignalsPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._rows, self.table = list[SlideFinding](), plain_table()
        table = self.table
        table.setObjectName("signals")
        table.setColumnCount(4)
        table.setHorizontalHeaderLabels(["Signal", "Status", "Confidence", "Patches"])
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().hide()
        table.verticalHeader().hide()
        table.setMinimumHeight(40)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
        table.itemSelectionChanged.connect(self._select)
        table.cellClicked.connect(self._select)  # the selected row again, after the user has panned away
        stack(self, table)
        workspace.evidence_changed.connect(self._fill)

    def _fill(self) -> None:
        findings = in_reading_order(all_findings(self.view)) if self.workspace.view else []
        self._rows = sorted(findings, key=lambda found: not found.assessed)
        self.table.setColumnHidden(2, not any(found.shown_confidence for found in findings))
        with QSignalBlocker(self.table):
            self.table.clearSelection()
            self.table.setRowCount(len(self._rows))
            for index, found in enumerate(self._rows):
                count = 0 if found.status == "absent" else len(found.evidence)  # a count reads as a find
                texts = (
                    self.view.label(found.signal) + (" *" if found.caveat else ""),
                    f"{found.shown_status} (yours)" if found.by_user else found.shown_status,
                    found.shown_confidence,
                    f"{count} {'patch' if count == 1 else 'patches'}" if count else "",
                )
                reason = f"{found.reason} * {found.caveat}" if found.caveat else found.reason
                cells = [table_cell(text, reason) for text in texts]
                cells[1].setData(Qt.ItemDataRole.DecorationRole, QColor(*STATUS_COLORS[found.status]))
                for column, cell in enumerate(cells):
                    self.table.setItem(index, column, cell)
        self.table.resizeColumnsToContents()

    def _select(self) -> None:
        if rows := self.table.selectionModel().selectedRows():
            self.workspace.show_signal(self._rows[rows[0].row()].signal)


class Target(NamedTuple):
    signal: str
    anchor: str | None  # None for all the tissue in view
    status: str  # as it is shown


class ReviewBar(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._targets, self.target = list[Target](), Choice("The finding that these buttons apply to.", list_px=300)
        self.target.currentIndexChanged.connect(self._enable)
        self.accept_button = self.button("Accept", "Make this finding your own.", lambda: self._decide(ACCEPTED))
        self.reject_button = self.button("Reject", "Overrule it. The model's is kept.", lambda: self._decide(REJECTED))
        self.edit_button = self.button("Yours…", "Enter your own finding, or a note on this one.", self.enter_finding)
        stack(self, row(self.target, self.accept_button, self.reject_button, self.edit_button, stretch=self.target))

    def offer(self, selection: Selection, place: Place | None) -> None:
        before, self._targets = self._current(), []
        self.target.clear()
        if view := self.workspace.view:
            signals = [signal for signal in selection.signals if signal in view.findings]
            whole, here = [Target(one, None, finding_of(view, one).shown_status.lower()) for one in signals], []
            if anchor := view.anchors.get((place and place.anchor) or ""):
                here = [Target(one, anchor.id, anchor.finding(one).shown_status.lower()) for one in signals]
            self._targets = [*here, *whole] if selection.anchor else [*whole, *here]
            for index, one in enumerate(self._targets):
                where = "Here" if one.anchor else self.workspace.region or "Slide"
                self.target.addItem(f"{where}: {view.label(one.signal).lower()} {one.status}")
                if before and before.anchor and one.anchor and one.signal == before.signal:
                    self.target.setCurrentIndex(index)  # stepping through a signal's anchors keeps the choice of "here"
        self._enable()

    def _current(self) -> Target | None:
        index = self.target.currentIndex()
        return self._targets[index] if 0 <= index < len(self._targets) else None

    def _enable(self) -> None:
        current = self._current()
        enable(current, self.target)
        enable(current and current.status in ACCEPTED, self.accept_button)
        enable(current and current.status in REJECTED, self.reject_button)
        enable(self.workspace.view, self.edit_button)

    def _decide(self, outcomes: Mapping[str, Status]) -> None:
        if current := self._current():
            self._review(current.signal, outcomes[current.status], current.anchor)

    def _review(self, signal: str, status: Status | None, anchor: str | None, note: str = "") -> None:
        self.workspace.save(lambda bank: bank.review(signal, status, anchor=anchor, note=note), limited=True)

    def enter_finding(self) -> None:
        view, place, current, region = self.view, self.workspace.place, self._current(), self.workspace.region
        places: dict[str | None, str] = {None: f"In {region}" if region else "On the whole slide"}
        if place and place.anchor in view.anchors:
            places[place.anchor] = "In this anchor"
        dialog = FindingDialog(self, sorted(map(view.label, view.findings)), places)
        dialog.signal.setCurrentText(view.label(current.signal) if current else "")
        dialog.where.choose(current and current.anchor)

        def save() -> None:
            status, note = STATUSES[dialog.status.currentText()], dialog.note.text().strip()
            if status or note:
                self._review(dialog.signal.currentText(), status, dialog.where.currentData(), note)

        dialog.accepted.connect(save)
        dialog.finished.connect(dialog.deleteLater)
        self.workspace.slide_changed.connect(dialog.reject)
        dialog.open()


class FindingDialog(FormDialog):
    def __init__(self, parent: QWidget, signals: list[str], places: Mapping[str | None, str]) -> None:
        super().__init__(parent, "Your Finding", 400, can_cancel=True)
        self.signal, self.where, self.status = QComboBox(), Choice("Where it holds.", places, letters=16), QComboBox()
        self.signal.setEditable(True)
        self.signal.addItems(signals)
        self.status.addItems(list(STATUSES))
        self.note = line_edit("Kept with the finding, and exported with it")
        for name, one in {"Signal": self.signal, "Where": self.where, "Status": self.status, "Note": self.note}.items():
            self.rows.addRow(name, one)
