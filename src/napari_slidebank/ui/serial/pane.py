"""A picture of a section that can be dragged, zoomed and clicked."""

import numpy as np
from qtpy.QtCore import QPointF, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from qtpy.QtWidgets import QWidget

from ...bank.records import Point
from ...bank.warp import Points
from ...core.boxes import Box
from ...evidence.colors import HIGHLIGHT, RGB
from ..sketching import CLICK_PX

WHEEL_STEP, MARK_PX = 1.002, 8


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
