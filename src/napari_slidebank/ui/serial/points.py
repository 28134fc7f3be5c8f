"""The dialog in which the user clicks the same places on two sections."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QGridLayout, QWidget

from ...bank.records import Point
from ...core.boxes import Box, Pixels
from ...evidence.bank import Bank
from ...evidence.serial.aligning import Pair, name_of
from ...evidence.serial.pictures import tissue_box, tissue_picture
from ..controls import Message, button, heading, image_of, row, stack, without_flags
from .pane import Pane

HOW = "Click three places, far apart, on both sections in the same order. Scroll to zoom, and drag to pan."


class Overview(NamedTuple):
    title: str
    pixels: Pixels
    box: Box

    @classmethod
    def of(cls, bank: Bank) -> "Overview":
        view = bank.whole_view
        return cls(f"{name_of(view)} ({view.settings.stain_name})", tissue_picture(bank), tissue_box(view))


class PointsDialog(QDialog):
    def __init__(self, parent: QWidget, sections: Sequence[Overview], chosen: Callable[[list[Pair]], object]) -> None:
        """The section to carry from comes first. It stays open until the points are taken."""
        super().__init__(parent)
        self.setWindowTitle("Match Points")
        self.panes, self._sections, self._clicks = [Pane(self), Pane(self)], sections, list[Pane]()
        self.message, grid = Message(2), QGridLayout()
        self.message.setText(HOW)
        for column, (pane, section) in enumerate(zip(self.panes, sections, strict=True)):
            pane.pictures = [(image_of(section.pixels), section.box)]
            pane.setCursor(Qt.CursorShape.CrossCursor)
            pane.clicked.connect(partial(self._add, pane))
            grid.addWidget(heading(section.title), 0, column)
            grid.addWidget(pane, 1, column)
        grid.setRowStretch(1, 1)
        self.back_button = button("Take Back", "Remove the last point.", self._take_back)
        self.carry_button = button("Align and Carry", "Align by these points, and carry.", lambda: chosen(self.pairs))
        cancel = button("Cancel", "Leave all as it is.", self.reject)
        stack(self, grid, row(self.message, self.back_button, cancel, self.carry_button, stretch=self.message))
        self.setContentsMargins(8, 8, 8, 8)
        self.resize(1100, 640)
        self.finished.connect(self.deleteLater)
        self._follow()

    @property
    def pairs(self) -> list[Pair]:
        return list(zip(self.panes[0].marks.values(), self.panes[1].marks.values(), strict=False))

    def open(self) -> None:
        super().open()
        for pane, section in zip(self.panes, self._sections, strict=True):
            pane.fit(section.box)

    def complain(self, reason: str) -> None:
        self.message.setText(without_flags(reason))

    def _add(self, pane: Pane, point: Point) -> None:
        pane.marks[str(len(pane.marks) + 1)] = point
        self._clicks.append(pane)
        self._follow()

    def _take_back(self) -> None:
        self._clicks.pop().marks.popitem()
        self._follow()

    def _follow(self) -> None:
        self.back_button.setEnabled(bool(self._clicks))
        self.carry_button.setEnabled(len(self.panes[0].marks) == len(self.panes[1].marks) >= 3)
        self.update()
