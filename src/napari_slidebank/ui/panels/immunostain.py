"""Counting an immunostain: the index, its limits, and single cells."""

from functools import partial

import shapely
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QLabel, QSizePolicy, QSlider, QWidget

from ...analyzers import calls
from ...analyzers.indices import index_of
from ...analyzers.positivity import NEGATIVE, POSITIVE, Limits, classify, doubt_of, has_surroundings, in_view, limits_of
from ...answer.brief import in_brief
from ...bank.tables import Table
from ...evidence.amounts import quantity
from ...evidence.view import EvidenceView
from ...measure import Measurement, measure
from ...vocabulary.measurements import measurements_for
from ..controls import Message, button, row, stack, tip
from ..layer_data import cells_data
from ..selection import select_measured
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace


class ImmunostainPanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__()
        self._workspace, self._measured = workspace, list[Measurement]()
        self.result, self._limits = Message(lines=4), QLabel()
        self.threshold = self._slider(
            100, "The optical density from which a cell is positive. The rings follow as you drag."
        )
        self.least_area = self._slider(80, "Smaller nuclei, such as most lymphocytes, are left out.")
        self.flip = tools.add("Flip", "Click a nucleus to make it positive or negative.", Gesture.CLICK, self._call)
        self.delete = tools.add(
            "Delete", "Click a nucleus to leave it out.", Gesture.CLICK, partial(self._call, delete=True)
        )
        self.hot_spot = button("Hot Spot", "Go to the 500 cells with most positives.", self._show)
        sliders = row(QLabel("Stain"), self.threshold, QLabel("Size"), self.least_area, self._limits)
        stack(self, sliders, row(self.flip, self.delete, self.hot_spot), self.result, stretch=self.result)
        self.result.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._limits.setFixedWidth(self._limits.fontMetrics().horizontalAdvance("0.00; 00 µm²") + 8)

    def _slider(self, most: int, tooltip: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(0, most)
        slider.setToolTip(tip(tooltip))
        slider.setAccessibleName(tooltip)
        slider.valueChanged.connect(lambda: self._preview() if slider.isSliderDown() else self._save_limits())
        slider.sliderReleased.connect(self._save_limits)
        return slider

    def _changes(self, view: EvidenceView, table: Table) -> tuple[float | None, float | None]:
        """The threshold and the least area, each None unless its slider was moved."""
        now, threshold, least = limits_of(view, table), self.threshold.value(), self.least_area.value()
        return (
            None if threshold == min(round(100 * now.threshold), self.threshold.maximum()) else threshold / 100,
            None if least == min(round(now.least_area_um2), self.least_area.maximum()) else least,
        )

    def refresh(self) -> None:
        view = self._workspace.view
        if view and (table := view.table("cells")):
            threshold, least, _ = limits_of(view, table)
            with QSignalBlocker(self.threshold), QSignalBlocker(self.least_area):
                self.threshold.setValue(round(100 * threshold))
                self.least_area.setValue(round(least))
            self._limits.setText(f"{threshold:.2f}; {least:g} µm²")
            names = measurements_for(view.settings.stain)
            self._workspace.run(
                "Measuring", lambda bank, _: [measure(bank.view, n) for n in names], self._fill, limited=True
            )

    def _fill(self, measured: list[Measurement]) -> None:
        self._measured = measured
        self.result.setText(in_brief(measured))

    def _preview(self) -> None:
        view, layers = self._workspace.view, self._workspace.layers
        if not (view and layers and (table := view.table("cells"))):
            return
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
        if box := layers.close_view():
            layers.put(cells_data(layers.frame, view, box, None if doubt else types))

    def _save_limits(self) -> None:
        view = self._workspace.view
        if view and (table := view.table("cells")):
            changed = self._changes(view, table)
            self._workspace.save(lambda bank: calls.set_counting(bank, *changed))

    def _call(self, point: shapely.Point, delete: bool = False) -> None:
        self._workspace.save(lambda bank: calls.call_cell(bank, (point.x, point.y), delete=delete))

    def _show(self) -> None:
        for found in self._measured[:1]:
            self._workspace.selected.emit(select_measured(found.label, found, found.method))
