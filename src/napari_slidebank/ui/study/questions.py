"""The tab that asks and searches all of a study's banks."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from ...core.progress import Monitor
from ...studies.asking import Reply, StudyAnswer, ask_study
from ...studies.comparing import Comparison
from ...studies.listing import Entry
from ...studies.similar import Similar, more_like_in_study
from ..controls import button, line_edit, row, stack
from ..jobs import Jobs
from ..outline import Action, Line, Outline
from ..panels.trace import select_answer
from ..selection import Place, Selection
from ..workspace import Workspace
from .opening import open_part

EXAMPLES = "Which slides have more than 30% tumor cells?", "Is tumor cell share higher in arm A than in B?"


class QuestionsPanel(QWidget):
    plotted = Signal(object)  # what gives the answer's comparison for some slides

    def __init__(self, workspace: Workspace, jobs: Jobs, entries: Callable[[], Sequence[Entry]]) -> None:
        super().__init__()
        self._workspace, self._jobs, self._entries = workspace, jobs, entries
        self.question = line_edit(f"Ask the study, as in: {EXAMPLES[0]}", self._ask)
        self.like_button = button(
            "More Like This", "Search every bank for tissue like the place in view.", self._search
        )
        self.results = Outline(f"Each slide's answer leads to its evidence. Groups are compared too: {EXAMPLES[1]}")
        stack(self, row(self.question, self.like_button, stretch=self.question), self.results)

    def _ask(self) -> None:
        self._jobs.run("Asking", partial(ask_study, self._entries(), self.question.text()), self._answered)

    def _answered(self, answer: StudyAnswer) -> None:
        def again(entries: Sequence[Entry]) -> Comparison | None:
            return ask_study(entries, answer.question, Monitor()).comparison

        links: dict[str, Action] = {"Show the plot": partial(self.plotted.emit, again)} if answer.comparison else {}
        first = Line(answer.answer, answer.read_as.rstrip(".") + ("" if answer.read_as.endswith("?") else "."), links)
        self.results.show_lines([first, *map(Line, answer.details), *map(self._line, answer.replies)])

    def _line(self, reply: Reply) -> Line:
        links: dict[str, Action] = {}
        if reply.bank:
            selection = select_answer(reply.answer) if reply.answer else None
            links["open"] = partial(open_part, self._workspace, Path(reply.bank), reply.region, selection)
        heading = f"{reply.name}:" if reply.outcome == "answered" else f"{reply.name}: {reply.outcome}."
        return Line(reply.text, heading, links, list(map(self._line, reply.slides)))

    def _search(self) -> None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank) and (layers := self._workspace.layers)):
            return
        box = self._workspace.place.box if self._workspace.place else layers.on_screen(0.3)
        self._jobs.run("Searching", partial(more_like_in_study, self._entries(), bank, box), self._found)

    def _found(self, found: Sequence[Similar]) -> None:
        lines = []
        for one in found:
            selection = Selection("Like the chosen tissue", (Place(one.box, "A place to look, not a finding."),))
            link = {f"x {one.box.x}, y {one.box.y}": partial(open_part, self._workspace, one.bank, None, selection)}
            lines.append(Line(f"score {one.score:.2f}", one.slide.name, dict(link)))
        self.results.show_lines(lines)
