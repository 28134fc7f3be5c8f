"""The grading worksheet: each part with its deciding fields and its three scores."""

from functools import partial

from qtpy.QtWidgets import QPushButton, QStackedWidget, QWidget

from ...evidence.view import EvidenceView
from ...measure.worksheet import Worksheet, WorksheetPart, confirm_parts, grade, worksheet
from ...vocabulary.grades import SCORES, schemes
from ..controls import Choice, Message, row, stack, tip, without_flags
from ..panel import Page, Panel
from ..selection import Place, Selection
from ..workspace import Workspace


class GradePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sheets, pages = {name: WorksheetPanel(workspace, name) for name in schemes()}, QStackedWidget()
        self.scheme = Choice("The grading scheme.", {name: one.label for name, one in schemes().items()})
        for sheet in self.sheets.values():
            pages.addWidget(sheet)
        self.scheme.currentIndexChanged.connect(pages.setCurrentIndex)
        how = "Propose a score for each part. If the scheme counts mitoses, they are looked for first."
        propose = self.button("Propose Scores", how, lambda: self.start(self.scheme.currentData()))
        stack(self, row(self.scheme, propose, stretch=self.scheme), pages, stretch=pages)

    def start(self, scheme: str) -> None:
        self.scheme.choose(scheme)
        self.sheets[scheme].start()


class WorksheetPanel(Page):
    def __init__(self, workspace: Workspace, scheme: str) -> None:
        super().__init__(workspace)
        self._scheme, self.result = scheme, Message(lines=2)
        self.sheet: Worksheet | None = None
        self._graded: EvidenceView | None = None
        self.fields, self.scores = dict[str, QPushButton](), dict[tuple[str, int], QPushButton]()
        self.bases, rows = {name: Message(lines=2) for name in schemes()[scheme].parts}, []
        for name, part in schemes()[scheme].parts.items():
            self.fields[name] = self.button(part.label, "Show the fields that decide it.", partial(self._show, name))
            for score, level in zip(SCORES, part.scores, strict=True):
                advice = f"Confirm a score of {score}: {level.label}. Click it again to take that back."
                self.scores[name, score] = self.button(str(score), advice, partial(self._confirm, name, score), 48)
            own = (self.scores[name, score] for score in SCORES)
            rows.append(stack(QWidget(), row(self.fields[name], *own, stretch=self.fields[name]), self.bases[name]))
        stack(self, self.result, *rows, at_top=True)
        workspace.bank_changed.connect(lambda: self._fill(None))

    def start(self) -> None:
        """Looks for the mitoses first, if the scheme counts them."""

        def show(sheet: Worksheet) -> None:
            self._fill(sheet)
            if waiting := next((part for part in sheet.parts if part.evidence and not part.by_user), None):
                self._show(waiting.name)

        self.workspace.run("Grading", lambda bank, monitor: grade(bank, self._scheme, (), monitor), show, limited=True)

    def refresh(self) -> None:
        if self._graded is not self.view:  # or why the mitoses could not be looked for would be lost
            self.measure(lambda view: worksheet(view, self._scheme), self._fill)

    def _fill(self, sheet: Worksheet | None) -> None:
        self.sheet, self._graded = sheet, self.workspace.view if sheet else None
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
            self.select(Selection(part.label, places, note=part.details))

    def _confirm(self, name: str, score: int) -> None:
        """With a warning on it, the user's own score is confirmed anew."""
        part = self._part(name)
        given = None if part and part.by_user and part.score == score and not part.warning else score
        self.workspace.save(lambda bank: confirm_parts(bank, self._scheme, [(name, given)]), limited=True)
