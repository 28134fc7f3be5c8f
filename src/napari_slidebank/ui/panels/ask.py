"""The conversation: answers, checked statements and searches, the latest first."""

from collections.abc import Callable
from functools import partial
from typing import Any

import shapely
from qtpy.QtCore import Signal

from ...answer.asking import ask
from ...answer.check import places_to_look
from ...answer.consulting import Consultant, consult
from ...answer.export import answer_features, measurement_shown
from ...answer.panel import (
    PanelAnswer,
    Verification,
    ask_panel,
    conversation,
    interpretation_map,
    verifications,
    verify,
)
from ...answer.records import Answer
from ...bank.work import Region
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import THE_VIEW, Bank
from ...evidence.search import SearchResult, more_like, needs_model, search
from ...language.intent import Intent, read_intent
from ...measure import Measurement
from ...models.hub import cached_folder
from ...models.text_image import DEFAULT_TEXT_IMAGE
from ...models.vlm.setup import VlmSetup
from ..controls import Action
from ..dialogs import confirm
from ..frame import Role
from ..outline import Line, Outline
from ..selection import Place, Selection, select_evidence, select_measured
from ..workspace import Workspace
from .answer_lines import answer_details, claim_line, pictures_of, select_answer, select_clause
from .export import export_geojson
from .options import ModelsDialog, VlmDialog
from .question import QuestionBox, Typed

EXAMPLES = ("Describe this", "How large is the tumor?", "There is no necrosis.", "Find lymphocytes")
LONGEST_HEADING = 160
DOWNLOAD = "To search for this, a text-image model must be downloaded first (0.8 GB)."


class AskPanel(Outline):
    own_finding_wanted = Signal()
    worksheet_wanted = Signal(str)  # its scheme
    asked = Signal()

    def __init__(self, workspace: Workspace, models: ModelsDialog, vlm: VlmDialog) -> None:
        super().__init__("Answers stay here, with their pictures.")
        self._workspace, self._models, self._vlm = workspace, models, vlm
        self.answers: list[Answer] = []
        self._entries: list[Line] = []
        self.box = QuestionBox()  # the dock gives it a place
        self.box.entered.connect(self._take)
        workspace.bank_changed.connect(self._load)

    def more_like_this(self) -> None:
        self._take(Typed("More like this"))

    def _load(self) -> None:
        bank = self._workspace.bank
        self.answers = conversation(bank) if bank else []
        kept = [(one.time, self._exchange(one)) for one in self.answers]
        kept += [(one.time, self._verification(one)) for one in (verifications(bank) if bank else ())]
        self._entries = [line for _, line in sorted(kept, key=lambda entry: entry[0])][::-1]
        view = self._workspace.view
        examples = [Line("", links={one: partial(self._take, Typed(one))}) for one in EXAMPLES]
        welcome = [Line("Ask a question, have a statement checked, or search. Try:"), *examples]
        self.show_lines(self._entries or (welcome if view and view.settings.stain.is_he else []))

    def _take(self, typed: Typed, intent: Intent | None = None) -> None:
        try:
            self._put(typed, intent)
        except SlideBankError as error:
            self._workspace.report_error(error)
            self.box.give_back(typed)

    def _put(self, typed: Typed, intent: Intent | None) -> None:
        workspace, text, give_back = self._workspace, typed.text, partial(self.box.give_back, typed)
        view = workspace.require(workspace.view)
        if not (intent or typed.options):
            intent, text = read_intent(view.ontology, text, [*view.tissue_map.signals, *view.patterns.names])
        run = partial(workspace.run, limited=True, failed=give_back)
        self.asked.emit()
        if intent == "more_like":
            if place := workspace.place:
                return run("Searching", lambda bank, _: more_like(bank, place.box), partial(self._found, text))
            workspace.failed.emit("Click a finding or a patch first.")
        elif intent == "search":
            model = self._models.chosen.text_image
            is_at_hand = model or not needs_model(view, text) or cached_folder(DEFAULT_TEXT_IMAGE)
            if is_at_hand or confirm(self, "Search", DOWNLOAD):
                found = partial(self._found, typed.text)
                return run("Searching", lambda bank, monitor: search(bank, text, monitor, model=model), found)
        elif intent != "statement" and typed.candidates is None:
            put: Callable[..., Answer] = partial(ask, here=self._here())
            return run("Answering", lambda bank, monitor: put(bank, text, typed.options, monitor), self._answered)
        elif (zoo := self._models.chosen_zoo(workspace)) is not None:
            if intent == "statement":
                return run("Checking", lambda bank, monitor: verify(bank, text, monitor, zoo=zoo), self._checked)
            put = partial(ask_panel, candidates=typed.candidates or (), zoo=zoo, here=self._here())
            return run("Asking", lambda bank, monitor: put(bank, text, typed.options, monitor), self._answered)
        return give_back()

    def _here(self) -> Region | None:
        """What is on the screen, unless that is all the slide."""
        layers, view = self._workspace.layers, self._workspace.view
        if not (layers and view):
            return None
        seen = shapely.box(*layers.on_screen().edges)
        return None if seen.covers(shapely.box(*view.slide.box.edges)) else Region(name=THE_VIEW, geometry=seen.wkt)

    def _add(self, line: Line) -> None:
        self._entries.insert(0, line)
        self.show_lines(self._entries)

    def _found(self, title: str, result: SearchResult) -> None:
        workspace, layers = self._workspace, self._workspace.require(self._workspace.layers)
        places = tuple(Place(hit.box, f"Score {hit.score:.2f}. A place to look, not a finding.") for hit in result.hits)
        selection = Selection(title, places, jump=False)

        def show() -> None:
            workspace.selected.emit(selection)
            layers.show_heat(workspace.require(workspace.view).grid, result.scaled_heat, "worse to better match")

        links: dict[str, Action] = {"heat map": show, "hide it": partial(layers.remove, Role.HEAT)}
        found = Line("Places to look, not findings.", links=links, pictures=pictures_of(workspace, selection))
        self._add(_entry(title, workspace.region, [found, Line("", "Details", children=[Line(result.how)])]))
        show()

    def _checked(self, result: Verification) -> None:
        self._add(self._verification(result))
        if shown := next((line for line in self.lines[0].children if line.pictures), None):
            shown.pictures[0].action()

    def _verification(self, result: Verification) -> Line:
        lines = [claim_line(self._workspace, claim) for claim in result.claims]
        instead: dict[str, Action] = {"ask it as a question": partial(self._take, Typed(result.statement), "question")}
        lines.append(Line(result.witnesses, links=instead if len(result.claims) == 1 else {}))
        return _entry(f"{result.verdict.capitalize()}: {result.statement}", result.region, lines)

    def _answered(self, answer: Answer) -> None:
        self.answers.append(answer)
        self._add(self._exchange(answer))
        if answer.least_share:
            self._workspace.dissection_changed.emit()
        self._show(answer)

    def _show(self, answer: Answer) -> None:
        def show(found: Measurement | None) -> None:
            self._workspace.selected.emit(select_measured(found) if found else select_answer(answer))

        view = self._workspace.view
        if view and answer.look in view.findings and answer.declined and not self._workspace.slide:
            stored = places_to_look(view, [str(answer.look)])  # the look's own fields need the slide
            self._workspace.selected.emit(select_evidence("Places to look", stored, [str(answer.look)]))
        elif answer.declined or not answer.measurements:
            show(None)
        else:
            self._workspace.run("Measuring", lambda bank, _: measurement_shown(bank.view, answer), show)

    def _exchange(self, answer: Answer) -> Line:
        workspace = self._workspace
        is_disputed = isinstance(answer, PanelAnswer) and answer.disputed
        mark = "Disputed" if is_disputed else "Provisional" if answer.provisional else ""
        said = Line(answer.answer.replace(" (provisional)", "") if mark == "Provisional" else answer.answer, mark)
        said.links, said.pictures = self._links(answer), pictures_of(workspace, select_answer(answer))
        if answer.measurements and not answer.declined:  # its place is measured anew, with the outlines
            said.pictures = [one._replace(action=partial(self._show, answer)) for one in said.pictures[:1]]
        said.phrases = {
            one.text: partial(workspace.selected.emit, select_clause(answer, one)) for one in answer.clauses
        }
        details = answer_details(workspace, workspace.require(workspace.view), answer)
        asked = f"{answer.question} ({' / '.join(answer.options)})" if answer.options else answer.question
        return _entry(asked, None, [said, Line("", "Details", children=details)] if details else [said])

    def _links(self, answer: Answer) -> dict[str, Action]:
        workspace, links = self._workspace, dict[str, Action]()
        if answer.look:
            again = partial(self._ask_again, answer)
            links["go through the fields"] = partial(workspace.look_wanted.emit, answer.look, answer.asked_of, again)
        if answer.evidence:
            links["where to look" if answer.declined else "show"] = partial(self._show, answer)
            links["export"] = partial(export_geojson, workspace, partial(answer_features, answer=answer), "-answer")
        if answer.settled_by_tumor_word:
            links["it has tumor"] = partial(self._ask_again, answer, True)
            links["no tumor"] = partial(self._ask_again, answer, False)
        elif answer.declined and answer.signals:
            links["enter your own finding"] = partial(self._enter_finding, answer)
        if answer.for_a_model:
            links["ask a vision-language model"] = partial(self._vlm.with_model, partial(self._consult, answer))
        if answer.scheme:
            links["worksheet"] = partial(self._show_worksheet, answer)
        if isinstance(answer, PanelAnswer) and answer.mapped_signals:
            links["interpretation map"] = partial(self._show_interpretation, answer)
        return links | {one: partial(self._take, Typed(one), "question") for one in answer.suggestions}

    def _put_again(self, name: str, answer: Answer, put: Callable[..., Answer], **more: Any) -> None:
        def work(bank: Bank, monitor: Monitor) -> Answer:
            return put(bank.within(answer.asked_of), answer.read_as or answer.question, answer.options, monitor, **more)

        self._workspace.run(name, work, self._answered)

    def _ask_again(self, answer: Answer, has_tumor: bool | None = None) -> None:
        """After taking any word of the user's on tumor."""
        if has_tumor is not None:
            self._workspace.save(lambda bank: bank.within(answer.asked_of).set_has_tumor(has_tumor))
        self._put_again("Answering", answer, ask)

    def _consult(self, answer: Answer, model: VlmSetup) -> None:
        consultant = Consultant(vlm=model.name, vlm_url=model.url, trust_remote_code=model.trust_remote_code)
        self._put_again("Asking the model", answer, consult, consultant=consultant)

    def _show_worksheet(self, answer: Answer) -> None:
        if not answer.within:
            self._workspace.limit_to(answer.region)
        self.worksheet_wanted.emit(answer.scheme)

    def _enter_finding(self, answer: Answer) -> None:
        self._workspace.selected.emit(select_answer(answer).starting_at(None, jump=False))
        self.own_finding_wanted.emit()

    def _show_interpretation(self, answer: PanelAnswer) -> None:
        layers, view = self._workspace.layers, self._workspace.view
        if layers and view:
            layers.show_heat(view.grid, interpretation_map(view, answer), "witnesses' mean, 0 to 1")


def _entry(typed: str, region: str | None, lines: list[Line]) -> Line:
    heading = f"{typed[:LONGEST_HEADING]}…" if len(typed) > LONGEST_HEADING else typed
    return Line(f"in {region}" if region else "", heading, children=lines, unfolded=True, folds=False)
