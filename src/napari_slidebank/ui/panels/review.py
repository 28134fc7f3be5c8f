"""Accepting, rejecting and annotating the finding in view."""

from qtpy.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from ...bank.records import Status
from ...measure import finding_of
from ..controls import button, line_edit, row, stack, tip
from ..selection import Place, Selection
from ..workspace import Workspace

STATUSES: dict[str, Status | None] = {"As it is": None, "Present": "present", "Absent": "absent", "Unknown": "unknown"}
# By the status as it is shown. To reject "absent" is not to have seen it.
ACCEPTED: dict[str, Status] = {"present": "present", "suspected": "present", "absent": "absent", "none seen": "absent"}
REJECTED: dict[str, Status] = {"present": "absent", "suspected": "absent", "absent": "unknown", "unknown": "absent"}


class ReviewBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._targets = workspace, list[tuple[str, str | None, str]]()
        self.target = QComboBox()
        self.target.setToolTip(tip("The finding that these buttons apply to."))
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.view().setMinimumWidth(300)
        self.target.currentIndexChanged.connect(self._enable)
        self.accept_button = button("Accept", "Make this finding your own.", lambda: self._decide(accept=True))
        self.reject_button = button("Reject", "Overrule it. The model's is kept.", lambda: self._decide(accept=False))
        self.edit_button = button("Yours…", "Enter your own finding, or a note on this one.", self.enter_finding)
        stack(self, row(self.target, self.accept_button, self.reject_button, self.edit_button, stretch=self.target))

    def offer(self, selection: Selection, place: Place | None) -> None:
        view, before = self._workspace.view, self._current()
        self._targets = []
        self.target.clear()
        if view:
            anchor = view.anchors.get((place and place.anchor) or "")
            signals = [signal for signal in selection.signals if signal in view.findings]
            found = [anchor.finding(signal) for signal in signals] if anchor else []
            here = [(one.signal, anchor.id, one.shown_status.lower()) for one in found if anchor]
            whole = [(signal, None, finding_of(view, signal).shown_status.lower()) for signal in signals]
            self._targets = [*here, *whole] if selection.anchor else [*whole, *here]
            for signal, where, status in self._targets:
                self.target.addItem(
                    f"{'Here' if where else self._workspace.region or 'Slide'}: {view.label(signal).lower()} {status}"
                )
            # Stepping through a signal's anchors keeps the choice of "here".
            choices = [(signal, bool(where)) for signal, where, _ in self._targets]
            if before and before[1] and (before[0], True) in choices:
                self.target.setCurrentIndex(choices.index((before[0], True)))
        self.target.setEnabled(bool(self._targets))
        self._enable()

    def _current(self) -> tuple[str, str | None, str] | None:
        index = self.target.currentIndex()
        return self._targets[index] if 0 <= index < len(self._targets) else None

    def _enable(self) -> None:
        current, view = self._current(), self._workspace.view
        self.accept_button.setEnabled(bool(current and current[2] in ACCEPTED))
        self.reject_button.setEnabled(bool(current and current[2] in REJECTED))
        self.edit_button.setEnabled(view is not None)

    def _decide(self, accept: bool) -> None:
        if current := self._current():
            signal, anchor, status = current
            self._review(signal, (ACCEPTED if accept else REJECTED)[status], anchor)

    def _review(self, signal: str, status: Status | None, anchor: str | None, note: str = "") -> None:
        self._workspace.save(lambda bank: bank.review(signal, status, anchor=anchor, note=note), limited=True)

    def enter_finding(self) -> None:
        view, place, current = self._workspace.view, self._workspace.place, self._current()
        if not view:
            return
        anchor = place.anchor if place and place.anchor in view.anchors else None
        dialog = FindingDialog(self, sorted(map(view.label, view.findings)), has_anchor=anchor is not None)
        dialog.signal.setCurrentText(view.label(current[0]) if current else "")
        if self._workspace.region:
            dialog.where.setItemText(0, f"In {self._workspace.region}")
        dialog.where.setCurrentIndex(1 if current and current[1] else 0)

        def save() -> None:
            status, note = STATUSES[dialog.status.currentText()], dialog.note.text().strip()
            if status or note:
                self._review(dialog.signal.currentText(), status, anchor if dialog.where.currentIndex() else None, note)

        dialog.accepted.connect(save)
        dialog.finished.connect(dialog.deleteLater)
        self._workspace.slide_changed.connect(dialog.reject)
        dialog.open()


class FindingDialog(QDialog):
    def __init__(self, parent: QWidget, signals: list[str], has_anchor: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your Finding")
        self.signal, self.where, self.status = QComboBox(), QComboBox(), QComboBox()
        self.signal.setEditable(True)
        self.signal.addItems(signals)
        self.where.addItems(["On the whole slide", "In this anchor"] if has_anchor else ["On the whole slide"])
        self.status.addItems(list(STATUSES))
        self.note = line_edit("Kept with the finding, and exported with it")
        self.note.setMinimumWidth(320)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Signal", self.signal)
        form.addRow("Where", self.where)
        form.addRow("Status", self.status)
        form.addRow("Note", self.note)
        form.addRow(buttons)
