"""Questions, and the conversation that the bank keeps."""

from collections.abc import Callable, Sequence
from functools import partial

import shapely
from qtpy.QtCore import QStringListModel, Signal
from qtpy.QtWidgets import QCheckBox, QCompleter, QWidget

from ...answer.asking import ask
from ...answer.check import places_to_look
from ...answer.consulting import Consultant, consult
from ...answer.export import answer_features, measurement_shown
from ...answer.panel import LogNode, PanelAnswer, ask_panel, conversation, interpretation_map, log_tree
from ...answer.records import Answer
from ...bank.work import Region
from ...core.progress import Monitor
from ...evidence.bank import THE_VIEW, Bank
from ...language import suggestions
from ...measure import Measurement
from ...models.vlm.setup import VlmSetup
from ..controls import line_edit, row, stack, text_box, tip
from ..outline import Action, Line, Outline
from ..selection import select_evidence, select_measured
from ..workspace import Workspace
from .export import export_geojson
from .models import ModelsDialog
from .trace import select_answer, select_clause, trace_lines
from .vlm import VlmDialog


class AskPanel(QWidget):
    own_finding_wanted = Signal()
    worksheet_wanted = Signal(str)  # its scheme

    def __init__(self, workspace: Workspace, models: ModelsDialog, vlm: VlmDialog) -> None:
        super().__init__()
        self._workspace, self._models, self._vlm = workspace, models, vlm
        self.answers: list[Answer] = []
        self.question = line_edit("Ask a question, such as: Is there tumor?", self._ask)  # the dock gives it a place
        self.question.setObjectName("question")
        self.suggested = QStringListModel(self)
        completer = QCompleter(self.suggested, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.question.setCompleter(completer)
        self.question.textEdited.connect(lambda typed: self.suggested.setStringList(suggestions(typed, 5)))
        self.options = line_edit("Answers to choose from, if any: tumor; fat", self._ask)
        self.panel = QCheckBox("Ask the panel")
        self.panel.setToolTip(
            tip("Have answers checked for logic, against references, and against the tissue. Slower.")
        )
        self.pasted = text_box("Other answers for the panel to weigh, one on each line", 2)
        self.pasted.hide()
        self.panel.toggled.connect(self.pasted.setVisible)
        self.conversation = Outline("Answers appear here, with their evidence.")
        stack(self, row(self.options, self.panel, stretch=self.options), self.pasted, self.conversation)
        workspace.bank_changed.connect(self._load)

    def _load(self) -> None:
        self.answers = conversation(self._workspace.bank) if self._workspace.bank else []
        self.conversation.show_lines([self._exchange(answer) for answer in reversed(self.answers)])

    def _ask(self) -> None:
        workspace, question = self._workspace, self.question.text()
        options = [option.strip() for option in self.options.text().split(";")]
        name = "Answering"
        put: Callable[..., Answer] = partial(ask, here=self._here())
        if self.panel.isChecked():
            if (zoo := self._models.chosen_zoo(workspace)) is None:
                return
            candidates = self.pasted.toPlainText().splitlines()
            name, put = "Asking", partial(ask_panel, candidates=candidates, zoo=zoo, here=self._here())
        workspace.run(name, lambda bank, monitor: put(bank, question, options, monitor), self._answered, limited=True)

    def _here(self) -> Region | None:
        """What is on the screen, unless that is all the slide."""
        layers, view = self._workspace.layers, self._workspace.view
        if not (layers and view):
            return None
        seen = shapely.box(*layers.on_screen().edges)
        return None if seen.covers(shapely.box(*view.slide.box.edges)) else Region(name=THE_VIEW, geometry=seen.wkt)

    def _ask_instead(self, question: str) -> None:
        self.question.setText(question)
        self._ask()

    def _answered(self, answer: Answer) -> None:
        self.answers.append(answer)
        if self.question.text().strip() == answer.question:  # else the next is being typed
            for field in (self.question, self.options, self.pasted):
                field.clear()
        for line in self.conversation.lines:
            line.unfolded = False
        self.conversation.show_lines([self._exchange(answer, unfolded=True), *self.conversation.lines])
        self._show(answer)

    def _show(self, answer: Answer) -> None:
        def show(found: Measurement | None) -> None:
            selection = select_measured(found.label, found, found.method) if found else select_answer(answer)
            self._workspace.selected.emit(selection)

        view = self._workspace.view
        if view and answer.look in view.findings and answer.declined and not self._workspace.slide:
            stored = places_to_look(view, [str(answer.look)])  # the look's own fields need the slide
            self._workspace.selected.emit(select_evidence("Places to look", stored, [str(answer.look)]))
        elif answer.declined or not answer.measurements:
            show(None)
        else:
            self._workspace.run("Measuring", lambda bank, _: measurement_shown(bank.view, answer), show)

    def _exchange(self, answer: Answer, unfolded: bool = False) -> Line:
        workspace, links = self._workspace, dict[str, Action]()
        assert workspace.view
        if answer.look:
            again = partial(self._ask_again, answer)
            links["go through the fields"] = partial(workspace.look_wanted.emit, answer.look, answer.asked_of, again)
        if answer.evidence:
            links["where to look" if answer.declined else "show"] = partial(self._show, answer)
            export = partial(answer_features, answer=answer)
            links["export"] = partial(export_geojson, self, workspace, export, "-answer")
        if answer.settled_by_tumor_word:
            links["it has tumor"] = partial(self._ask_again, answer, True)
            links["no tumor"] = partial(self._ask_again, answer, False)
        elif answer.declined and answer.signals:
            links["enter your own finding"] = partial(self._enter_finding, answer)
        if answer.for_a_model:
            links["ask a vision-language model"] = partial(self._vlm.with_model, partial(self._consult, answer))
        if answer.scheme:
            links["worksheet"] = partial(self.worksheet_wanted.emit, answer.scheme)
        links |= {question: partial(self._ask_instead, question) for question in answer.suggestions}
        is_disputed = isinstance(answer, PanelAnswer) and answer.disputed
        lines = [Line(answer.answer, "Disputed" if is_disputed else "Provisional" if answer.provisional else "", links)]
        lines[0].phrases = {
            one.text: partial(workspace.selected.emit, select_clause(answer, one)) for one in answer.clauses
        }
        if answer.details:
            lines.append(Line("", "Method and error rates", children=[Line(answer.details)]))
        if isinstance(answer, PanelAnswer):
            if answer.mapped_signals:
                links["interpretation map"] = partial(self._show_interpretation, answer)
            lines.append(Line("", "How the panel decided", children=self._log_lines(log_tree(answer))))
        lines += trace_lines(workspace, workspace.view, answer)
        return Line(" / ".join(answer.options), answer.question, children=lines, unfolded=unfolded)

    def _log_lines(self, nodes: Sequence[LogNode]) -> list[Line]:
        lines = []
        for node in nodes:
            links: dict[str, Action] = {}
            if node.evidence:
                links["show"] = partial(self._workspace.selected.emit, select_evidence(node.label, [node.evidence]))
            lines.append(Line(node.value, node.label, links, self._log_lines(node.children)))
        return lines

    def _ask_again(self, answer: Answer, has_tumor: bool | None = None) -> None:
        """After taking any word of the user's on tumor."""

        def work(bank: Bank, monitor: Monitor) -> Answer:
            bank = bank.within(answer.asked_of)
            if has_tumor is not None:
                bank.set_has_tumor(has_tumor)
            return ask(bank, answer.read_as or answer.question, answer.options, monitor)

        self._workspace.run("Answering", work, self._answered)

    def _consult(self, answer: Answer, model: VlmSetup) -> None:
        consultant = Consultant(vlm=model.name, vlm_url=model.url, trust_remote_code=model.trust_remote_code)

        def work(bank: Bank, monitor: Monitor) -> Answer:
            question = answer.read_as or answer.question
            return consult(bank.within(answer.asked_of), question, answer.options, monitor, consultant=consultant)

        self._workspace.run("Asking the model", work, self._answered)

    def _enter_finding(self, answer: Answer) -> None:
        self._workspace.selected.emit(select_answer(answer).starting_at(None, jump=False))
        self.own_finding_wanted.emit()

    def _show_interpretation(self, answer: PanelAnswer) -> None:
        layers, view = self._workspace.layers, self._workspace.view
        if layers and view:
            layers.show_heat(view.grid, interpretation_map(view, answer), "witnesses' mean, 0 to 1")
