"""Counting an immunostain: the index, its limits, and single cells."""

from functools import partial

import shapely
from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QCheckBox, QLabel, QSizePolicy

from ...analyzers import calls
from ...analyzers.indices import index_of
from ...analyzers.positivity import NEGATIVE, POSITIVE, Limits, classify, doubt_of, has_surroundings, in_view, limits_of
from ...answer.brief import in_brief
from ...bank.tables import Table
from ...evidence.amounts import quantity
from ...evidence.view import EvidenceView
from ...measure import Measurement, measure
from ...vocabulary.measurements import measurements_for
from ..controls import Message, row, slider, stack
from ..layer_data import cells_data
from ..panel import Page
from ..selection import select_measured
from ..tools import Gesture, Toolbox
from ..workspace import Workspace


class ImmunostainPanel(Page):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._show_cells, self._measured = show_cells, list[Measurement]()
        self.result, self._limits = Message(lines=4), QLabel()
        how = "The optical density from which a cell is positive. The rings follow as you drag."
        self.threshold = slider("Least stain", how)
        self.least_area = slider("Least size", "Smaller nuclei, such as most lymphocytes, are left out.", 0, (0, 80))
        for one in (self.threshold, self.least_area):
            one.valueChanged.connect(self._moved)
            one.sliderReleased.connect(self._moved)
        flip = tools.add("Flip", "Click a nucleus to make it positive or negative.", Gesture.CLICK, self._call)
        how = "Click a nucleus to leave it out."
        self.delete = tools.add("Delete", how, Gesture.CLICK, partial(self._call, delete=True))
        hot_spot = self.button("Hot Spot", "Go to the 500 cells with most positives.", self._show)
        sliders = row(QLabel("Stain"), self.threshold, QLabel("Size"), self.least_area, self._limits)
        stack(self, sliders, row(flip, self.delete, hot_spot), self.result, stretch=self.result)
        self.result.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._limits.setFixedWidth(self._limits.fontMetrics().horizontalAdvance("0.00; 00 µm²") + 8)

    def refresh(self) -> None:
        self._show_cells.setChecked(True)
        if table := self.view.table("cells"):
            threshold, least, _ = limits_of(self.view, table)
            with QSignalBlocker(self.threshold), QSignalBlocker(self.least_area):
                self.threshold.setValue(round(100 * threshold))
                self.least_area.setValue(round(least))
            self._limits.setText(f"{threshold:.2f}; {least:g} µm²")
            names = measurements_for(self.view.settings.stain)
            self.measure(lambda view: [measure(view, name) for name in names], self._fill)

    def _fill(self, measured: list[Measurement]) -> None:
        self._measured = measured
        self.result.setText(in_brief(measured))

    def _moved(self) -> None:
        """The limits are tried while a slider is held, and saved when it is let go."""
        if (view := self.workspace.view) and (table := view.table("cells")):
            if self.threshold.isSliderDown() or self.least_area.isSliderDown():
                self._preview(view, table)
            else:
                changed = self._changes(view, table)
                self.workspace.save(lambda bank: calls.set_counting(bank, *changed), lambda _: self.outdate())

    def _changes(self, view: EvidenceView, table: Table) -> tuple[float | None, float | None]:
        """The threshold and the least area, each None unless its slider was moved."""
        now, threshold, least = limits_of(view, table), self.threshold.value(), self.least_area.value()
        return (
            None if threshold == min(round(100 * now.threshold), self.threshold.maximum()) else threshold / 100,
            None if least == min(round(now.least_area_um2), self.least_area.maximum()) else least,
        )

    def _preview(self, view: EvidenceView, table: Table) -> None:
        threshold, least = self.threshold.value() / 100, self.least_area.value()
        is_moved = self.threshold.isSliderDown()
        above_surroundings = has_surroundings(table) if is_moved else limits_of(view, table).above_surroundings
        types = classify(view, table, Limits(threshold, least, above_surroundings))
        own = in_view(view, table, types)
        positive, negative = int((own == POSITIVE).sum()), int((own == NEGATIVE).sum())
        self._limits.setText(f"{threshold:.2f}; {least:g} µm²")
        if doubt := doubt_of(table, own):
            self.result.setText(doubt)
        elif positive + negative:
            index = index_of(positive, positive + negative, view.settings.stain.counted)
            self.result.setText(f"{quantity(index.value, '%')}. {index.note}")
        if box := self.layers.close_view():
            self.layers.put(cells_data(self.layers.frame, view, box, None if doubt else types))

    def _call(self, point: shapely.Point, delete: bool = False) -> None:
        self.workspace.save(lambda bank: calls.call_cell(bank, (point.x, point.y), delete=delete))

    def _show(self) -> None:
        for found in self._measured[:1]:
            self.select(select_measured(found))
