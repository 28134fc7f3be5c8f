"""The tab that asks and searches all of a study's banks, and the way from a study to the tissue."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import shapely
from qtpy.QtCore import Signal

from ...core.boxes import Box
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...measure import measure
from ...studies.asking import Reply, StudyAnswer, ask_study
from ...studies.comparing import Comparison
from ...studies.listing import Entry
from ...studies.results import Result
from ...studies.similar import Similar, more_like_in_study
from ..controls import Action, line_edit, row, stack
from ..jobs import Jobs
from ..outline import Line, Outline
from ..panel import Panel
from ..panels.answer_lines import select_answer
from ..selection import Place, Selection, select_measured, select_signal
from ..workspace import Workspace

EXAMPLES = "Which slides have more than 30% tumor cells?", "Is tumor cell share higher in arm A than in B?"


def open_part(workspace: Workspace, path: Path, region: str | None, shown: Result | Selection | None = None) -> None:
    """The dock is then limited to the core or the region, so that it shows the study's number."""

    def select(bank: Bank) -> Selection | None:
        if not isinstance(shown, Result):
            return shown
        if shown.is_finding:
            return select_signal(bank.view, shown.name)
        return select_measured(measure(bank.view, shown.name))

    def show(selection: Selection | None) -> None:
        limit = workspace.view.region if workspace.view else None
        if limit and workspace.layers and not (shape := shapely.from_wkt(limit.geometry)).is_empty:
            workspace.layers.jump_to(Box.from_edges(*shape.bounds))
        if selection:
            workspace.selected.emit(selection)

    if not workspace.go_to(path):
        return
    if region != workspace.region:
        workspace.limit_to(region)
    if workspace.bank and (region or shown):
        workspace.run("Measuring", lambda bank, _: select(bank), show, limited=True)


class QuestionsPanel(Panel):
    plotted = Signal(object)  # what gives the answer's comparison for some slides

    def __init__(self, workspace: Workspace, jobs: Jobs, entries: Callable[[], Sequence[Entry]]) -> None:
        super().__init__(workspace)
        self._jobs, self._entries = jobs, entries
        self.question = line_edit(f"Ask the study, as in: {EXAMPLES[0]}", self._ask)
        like = self.button("More Like This", "Search every bank for tissue like the place in view.", self._search)
        self.results = Outline(f"Each slide's answer leads to its evidence. Groups are compared too: {EXAMPLES[1]}")
        stack(self, row(self.question, like, stretch=self.question), self.results)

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
            links["open"] = partial(open_part, self.workspace, Path(reply.bank), reply.region, selection)
        heading = f"{reply.name}:" if reply.outcome == "answered" else f"{reply.name}: {reply.outcome}."
        return Line(reply.text, heading, links, list(map(self._line, reply.slides)))

    def _search(self) -> None:
        box = self.workspace.place.box if self.workspace.place else self.layers.on_screen(0.3)
        self._jobs.run("Searching", partial(more_like_in_study, self._entries(), self.bank, box), self._found)

    def _found(self, found: Sequence[Similar]) -> None:
        lines = []
        for one in found:
            selection = Selection("Like the chosen tissue", (Place(one.box, "A place to look, not a finding."),))
            link = {f"x {one.box.x}, y {one.box.y}": partial(open_part, self.workspace, one.bank, None, selection)}
            lines.append(Line(f"score {one.score:.2f}", one.slide.name, link))
        self.results.show_lines(lines)
