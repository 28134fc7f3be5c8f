"""A picture of a section to drag, zoom and click, and the dialog for clicking the same places on two."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from qtpy.QtCore import QPointF, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from qtpy.QtWidgets import QDialog, QGridLayout, QWidget

from ...bank.alignment import Points
from ...bank.records import Point
from ...core.boxes import Box, Pixels
from ...evidence.bank import Bank
from ...evidence.colors import HIGHLIGHT, RGB
from ...evidence.serial.aligning import Pair, name_of, tissue_box, tissue_picture
from ..controls import Message, button, heading, image_of, row, stack, without_flags
from ..tools import CLICK_PX

WHEEL_STEP, MARK_PX = 1.002, 8
HOW = "Click three places, far apart, on both sections in the same order. Scroll to zoom, and drag to pan."


class Pane(QWidget):
    """All places are in level-0 pixels."""

    moved = Signal()  # by the user
    clicked = Signal(object)  # a Point

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.center, self.zoom = np.zeros(2), 1.0  # screen pixels in one of the slide's
        self.pictures: list[tuple[QImage, Box]] = []
        self.lines: list[tuple[Points, RGB]] = []
        self.marks: dict[str, Point] = {}  # by their labels
        self._pressed = self._last = QPointF()

    def sizeHint(self) -> QSize:
        return QSize(440, 440)

    def on_screen(self, widened: float = 1) -> Box:
        reach = widened * np.array([self.width(), self.height()]) / 2 / self.zoom
        return Box.from_edges(*self.center - reach, *self.center + reach)

    def fit(self, box: Box) -> None:
        self.center, self.zoom = np.array(box.center), min(self.width() / box.width, self.height() / box.height)
        self.update()

    def to_screen(self, point: Point | Points) -> QPointF:
        return QPointF(*(point - self.center) * self.zoom) + QRectF(self.rect()).center()

    def _to_slide(self, position: QPointF) -> Points:
        away = position - QRectF(self.rect()).center()
        return np.asarray(self.center + np.array([away.x(), away.y()]) / self.zoom)

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), Qt.GlobalColor.white)
        for image, box in self.pictures:
            place = QRectF(self.to_screen(box[:2]), self.to_screen(box.edges[2:]))
            if 1 <= (width := place.width() * self.devicePixelRatioF()) < image.width() / 2:  # or it would be grainy
                image = image.scaledToWidth(round(width), Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(place, image)
        for points, color in self.lines:
            painter.setPen(QPen(QColor(*color), 1.8))
            painter.drawPolyline(QPolygonF([self.to_screen(point) for point in points]))
        for text, point in self.marks.items():
            at = self.to_screen(point)
            painter.setPen(QPen(QColor("black"), 1.5))
            painter.setBrush(QColor(*HIGHLIGHT))
            painter.drawEllipse(at, *(MARK_PX if text else MARK_PX / 2,) * 2)
            painter.drawText(QRectF(at.x() - 20, at.y() - 20, 40, 40), Qt.AlignmentFlag.AlignCenter, text)
        painter.end()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move(self._to_slide(self._last) - self._to_slide(event.position()))
        self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed).manhattanLength() <= CLICK_PX:
            self.clicked.emit(tuple(self._to_slide(event.position()).tolist()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        under = self._to_slide(event.position())
        self.zoom = float(np.clip(self.zoom * WHEEL_STEP ** event.angleDelta().y(), 1e-4, 50))
        self._move(under - self._to_slide(event.position()))

    def _move(self, by: Points) -> None:
        self.center = self.center + by
        self.update()
        self.moved.emit()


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
