"""The tab that compares a result between groups."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QLabel, QWidget

from ...studies.comparing import Case, Comparison, compare, group_columns
from ...studies.listing import Entry
from ...studies.parts import REGION, region_names
from ...studies.results import Result, results_of
from ...studies.saving import write_plot
from ..controls import button, file_to_save, row, stack, tip
from ..jobs import Jobs
from ..outline import Action, Line, Outline

PLOTS = "Picture (*.png);;PDF (*.pdf);;Drawing (*.svg)"
NO_GROUPS = "Give the slide list a column of groups, such as arm, and build the slides."


def _fill(choice: QComboBox, items: Iterable[tuple[str, Any]], wanted: Any) -> None:
    choice.clear()
    for text, value in items:
        choice.addItem(text, value)
        if value == wanted:
            choice.setCurrentIndex(choice.count() - 1)


class ComparePanel(QWidget):
    opened = Signal(object, object, object)  # a bank, any region of it, and the result to show
    wrote = Signal(object)  # a path

    def __init__(self, jobs: Jobs, entries: Callable[[], Sequence[Entry]]) -> None:
        from .plot import GroupPlot  # so that the main dock opens without matplotlib

        super().__init__()
        self._jobs, self._entries = jobs, entries
        self.found: Comparison | None = None
        self.asked: Callable[[Sequence[Entry]], Comparison | None] | None = None  # in place of the choices
        self.result, self.column, self.region = QComboBox(), QComboBox(), QComboBox()
        for choice, about in ((self.result, "What to compare"), (self.column, "Its groups"), (self.region, "Where")):
            choice.setToolTip(tip(about))
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setMinimumContentsLength(9)
            choice.activated.connect(lambda: self._chosen())
        self.plot, self.text = GroupPlot(), Outline(NO_GROUPS)
        self.plot.chosen.connect(self._choose)
        self.save_button = button("Save Plot…", "As a picture for a paper, with its test.", self._save)
        by, within = (row(QLabel(word), one, stretch=one) for word, one in (("by", self.column), ("in", self.region)))
        choices = stack(QWidget(self), self.result, by, within, rest := QWidget(self), self.save_button, stretch=rest)
        choices.setFixedWidth(180)
        self.result.view().setMinimumWidth(320)
        stack(self, parts := row(choices))
        parts.addWidget(self.plot, 5)
        parts.addWidget(self.text, 4)

    def _chosen(self) -> None:
        """A question's comparison is shown until something else is chosen."""
        self.asked = None
        self.refresh()

    def refresh(self) -> None:
        entries, asked = self._entries(), self.asked
        self._offer(self.result.currentData(), self.column.currentData(), self.region.currentData())
        result, column, region = self.result.currentData(), self.column.currentData(), self.region.currentData()
        if asked:
            self._jobs.run("Comparing", lambda _: asked(entries), self._show, self._chosen)
        elif result and column:
            self._jobs.run("Comparing", lambda _: compare(entries, result, column, region=region), self._show)
        else:
            self._show(None)

    def _offer(self, result: Result | None, column: str | None, region: str | None) -> None:
        entries = self._entries()
        results = [
            (f"{one.label}, present or absent" if one.is_finding else one.heading, one) for one in results_of(entries)
        ]
        _fill(self.result, results, result)
        _fill(self.column, ((name, name) for name in group_columns(entries)), column)
        regions = [] if self.column.currentData() == REGION else region_names(entries, with_unions=True)
        _fill(self.region, [("all tissue", None), *((name, name) for name in regions)], region)
        self.region.setEnabled(bool(regions))

    def _show(self, found: Comparison | None) -> None:
        if found and self.asked:
            self._offer(found.result, found.column, found.region)
        if found and found == self.found:  # opening a point's slide lists the study again
            return
        self.found = found
        self.plot.show_comparison(found)
        self.save_button.setEnabled(bool(found))
        self._explain()

    def _explain(self, chosen: Case | None = None) -> None:
        lines = [self._line(chosen)] if chosen else []
        if found := self.found:
            lines += [Line(found.summary), *map(Line, found.details)]
            if found.left_out:
                lines.append(Line("", "Why they are left out", children=list(map(self._line, found.left_out))))
        self.text.show_lines(lines)

    def _line(self, case: Case) -> Line:
        assert self.found
        links: dict[str, Action] = {
            one.name: partial(self.opened.emit, Path(one.bank), one.region, self.found.result)
            for one in case.slides
            if one.bank
        }
        return Line(case.text, f"{case.name}:", links)

    def _choose(self, case: Case) -> None:
        self._explain(case)
        next(iter(self._line(case).links.values()))()

    def _save(self) -> None:
        if not (found := self.found):
            return
        entries = self._entries()
        folder = next((one.bank.parent for one in entries if one.bank), Path())
        if path := file_to_save(self, "Save the Plot", folder / f"{found.name}.png", PLOTS)[0]:
            self._jobs.run("Saving", lambda _: write_plot(entries, found, path), lambda _: self.wrote.emit(path))
