"""The grading worksheet: each part with its deciding fields and its three scores."""

from functools import partial

from qtpy.QtWidgets import QComboBox, QPushButton, QStackedWidget, QWidget

from ...evidence.view import EvidenceView
from ...measure.worksheet import Worksheet, WorksheetPart, confirm_parts, grade, worksheet
from ...vocabulary.grades import SCORES, schemes
from ..controls import Message, button, row, stack, tip, without_flags
from ..pages import Refresher
from ..selection import Place, Selection
from ..workspace import Workspace


class GradePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.sheets = {name: WorksheetPanel(workspace, name) for name in schemes()}
        self.scheme, pages = QComboBox(), QStackedWidget()
        self.scheme.setAccessibleName("Grading scheme")
        for name, sheet in self.sheets.items():
            self.scheme.addItem(schemes()[name].label, name)
            pages.addWidget(sheet)
        self.scheme.currentIndexChanged.connect(pages.setCurrentIndex)
        how = "Propose a score for each part. If the scheme counts mitoses, they are looked for first."
        self.propose_button = button("Propose Scores", how, lambda: self.start(self.scheme.currentData()))
        stack(self, row(self.scheme, self.propose_button, stretch=self.scheme), pages, stretch=pages)

    def start(self, scheme: str) -> None:
        self.scheme.setCurrentIndex(self.scheme.findData(scheme))
        self.sheets[scheme].start()


class WorksheetPanel(QWidget):
    def __init__(self, workspace: Workspace, scheme: str) -> None:
        super().__init__()
        self._workspace, self._scheme = workspace, scheme
        self.sheet: Worksheet | None = None
        self._view: EvidenceView | None = None  # that it shows
        self.result = Message(lines=2)
        self.fields, self.scores = dict[str, QPushButton](), dict[tuple[str, int], QPushButton]()
        self.bases, rows = {name: Message(lines=2) for name in schemes()[scheme].parts}, []
        for name, part in schemes()[scheme].parts.items():
            self.fields[name] = button(part.label, "Show the fields that decide it.", partial(self._show, name))
            for score, level in zip(SCORES, part.scores, strict=True):
                advice = f"Confirm a score of {score}: {level.label}. Click it again to take that back."
                self.scores[name, score] = button(str(score), advice, partial(self._confirm, name, score))
                self.scores[name, score].setFixedWidth(48)
            own = (self.scores[name, score] for score in SCORES)
            rows.append(stack(QWidget(), row(self.fields[name], *own, stretch=self.fields[name]), self.bases[name]))
        stack(self, self.result, *rows, rest := QWidget(), stretch=rest)
        Refresher(workspace, self, self.refresh)
        workspace.bank_changed.connect(lambda: self._fill(None))
        self._fill(None)

    def start(self) -> None:
        """Looks for the mitoses first, if the scheme counts them."""
        self._workspace.run(
            "Grading", lambda bank, monitor: grade(bank, self._scheme, (), monitor), self._started, limited=True
        )

    def _started(self, sheet: Worksheet) -> None:
        self._fill(sheet)
        if waiting := next((part for part in sheet.parts if part.evidence and not part.by_user), None):
            self._show(waiting.name)

    def refresh(self) -> None:
        if self._view is not self._workspace.view:  # or why the mitoses could not be looked for would be lost
            self._workspace.run(
                "Measuring", lambda bank, _: worksheet(bank.view, self._scheme), self._fill, limited=True
            )

    def _fill(self, sheet: Worksheet | None) -> None:
        self.sheet, self._view = sheet, self._workspace.view if sheet else None
        self.setEnabled(sheet is not None)
        self.result.setText(f"{sheet.sentence} {sheet.note}".strip() if sheet else "", "font-weight: bold")
        self.result.setToolTip(tip(f"{self.result.text()} {sheet.source}" if sheet else ""))
        for name, basis in self.bases.items():
            part = self._part(name)
            basis.setText(without_flags(part.sentence) if part else "")
            basis.setToolTip(tip(part.details if part else ""))
            self.fields[name].setEnabled(bool(part and part.evidence))
            for score in SCORES:
                mark = "" if not part or part.score != score else " ✔" if part.by_user else " ?"
                self.scores[name, score].setText(f"{score}{mark}")
                self.scores[name, score].setStyleSheet("background: teal; font-weight: bold" if mark == " ✔" else "")

    def _part(self, name: str) -> WorksheetPart | None:
        return next((part for part in self.sheet.parts if part.name == name), None) if self.sheet else None

    def _show(self, name: str) -> None:
        if part := self._part(name):
            places = tuple(Place(shown.box, f"{shown.label}.") for shown in part.evidence)
            self._workspace.selected.emit(Selection(part.label, places, note=part.details))

    def _confirm(self, name: str, score: int) -> None:
        """With a warning on it, the user's own score is confirmed anew."""
        part = self._part(name)
        given = None if part and part.by_user and part.score == score and not part.warning else score
        self._workspace.save(lambda bank: confirm_parts(bank, self._scheme, [(name, given)]), limited=True)
