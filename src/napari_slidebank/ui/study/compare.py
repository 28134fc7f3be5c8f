"""The tab that compares a result between groups. Each point of its plot leads to its slide."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QLabel, QWidget

from ...studies.comparing import Case, Comparison, compare, group_columns
from ...studies.listing import Entry
from ...studies.parts import REGION, region_names
from ...studies.plot import draw_comparison
from ...studies.results import results_of
from ...studies.saving import write_plot
from ..controls import GRAY, Action, Choice, button, enable, row, stack, tip
from ..dialogs import file_to_save
from ..jobs import Jobs
from ..outline import Line, Outline
from ..plot import Plot

PLOTS = "Picture (*.png);;PDF (*.pdf);;Drawing (*.svg)"
NO_GROUPS = "Give the slide list a column of groups, such as arm, and build the slides."


class ComparePanel(QWidget):
    opened = Signal(object, object, object)  # a bank, any region of it, and the result to show
    said = Signal(str)

    def __init__(self, jobs: Jobs, entries: Callable[[], Sequence[Entry]]) -> None:
        super().__init__()
        self._jobs, self._entries, self.points = jobs, entries, list[Case]()
        self.found: Comparison | None = None
        self.asked: Callable[[Sequence[Entry]], Comparison | None] | None = None  # in place of the choices
        self.result = Choice("What to compare", letters=9, list_px=320)
        self.column, self.region = Choice("Its groups", letters=9), Choice("Where", letters=9)
        for choice in (self.result, self.column, self.region):
            choice.activated.connect(self._chosen)
        self.plot, self.text = Plot(self._pressed), Outline(NO_GROUPS)
        self.plot.mpl_connect("motion_notify_event", self._hovered)
        self.save_button = button("Save Plot…", "As a picture for a paper, with its test.", self._save)
        by, within = (row(QLabel(word), one, stretch=one) for word, one in (("by", self.column), ("in", self.region)))
        choices = stack(QWidget(self), self.result, by, within, self.save_button, at_top=True)
        choices.setFixedWidth(180)
        stack(self, parts := row(choices))
        parts.addWidget(self.plot, 5)
        parts.addWidget(self.text, 4)

    def _chosen(self) -> None:
        """A question's comparison is shown until something else is chosen."""
        self.asked = None
        self.refresh()

    def refresh(self) -> None:
        entries, asked = self._entries(), self.asked
        self._offer()
        result, column, region = self.result.currentData(), self.column.currentData(), self.region.currentData()
        if asked:
            self._jobs.run("Comparing", lambda _: asked(entries), self._show, self._chosen)
        elif result and column:
            self._jobs.run("Comparing", lambda _: compare(entries, result, column, region=region), self._show)
        else:
            self._show(None)

    def _offer(self, asked: Comparison | None = None) -> None:
        entries = self._entries()
        results = results_of(entries)
        self.result.offer(
            {one: f"{one.label}, present or absent" if one.is_finding else one.heading for one in results}
        )
        self.column.offer({name: name for name in group_columns(entries)})
        if asked:
            self.result.choose(asked.result)
            self.column.choose(asked.column)
        regions = [] if self.column.currentData() == REGION else region_names(entries, with_unions=True)
        self.region.offer({None: "all tissue"} | {name: name for name in regions})
        self.region.choose(asked.region if asked else self.region.currentData())
        enable(regions, self.region)

    def _show(self, found: Comparison | None) -> None:
        if found and self.asked:
            self._offer(found)
        if found and found == self.found:  # opening a point's slide lists the study again
            return
        self.found, self.points = found, [one for group in found.groups for one in group.points] if found else []
        self.plot.clear()
        if found:
            self.dots = draw_comparison(self.plot.add_axes(), found, GRAY)
        enable(found, self.save_button)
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

    def _point_at(self, event: Any) -> Case | None:
        """The nearest, since they may overlap."""
        if not self.points or not (hit := self.dots.contains(event))[0]:
            return None
        away = self.plot.axes.transData.transform(self.dots.get_offsets()) - (event.x, event.y)
        return self.points[int(min(hit[1]["ind"], key=lambda index: float(away[index] @ away[index])))]

    def _hovered(self, event: Any) -> None:
        case = self._point_at(event)
        self.plot.setToolTip(tip(f"{case.name}: {case.text}") if case else "")
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor if case else Qt.CursorShape.ArrowCursor)

    def _pressed(self, event: Any) -> None:
        if case := self._point_at(event):
            self._explain(case)
            next(iter(self._line(case).links.values()))()

    def _save(self) -> None:
        if not (found := self.found):
            return
        entries = self._entries()
        folder = next((one.bank.parent for one in entries if one.bank), Path())
        if path := file_to_save(self, "Save the Plot", folder / f"{found.name}.png", PLOTS)[0]:
            said = f"Wrote {path.name}."
            self._jobs.run("Saving", lambda _: write_plot(entries, found, path), lambda _: self.said.emit(said))
