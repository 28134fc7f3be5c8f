"""Widgets that lie on napari's canvas: the legend and the overview map."""

from qtpy.QtCore import QPointF, QRectF, Qt, Signal
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QApplication, QFrame, QLabel, QVBoxLayout, QWidget

from ...bank.arrays import unpack_image
from ...core.boxes import Box, Pixels
from ..controls import image_of, shrunk, timer, with_tip
from ..jobs import Jobs
from ..legend import legend_entries
from ..workspace import Workspace

REDRAW_MS = 100
SIDE_PX, LEAST_FRAME_PX = 150, 7
FRAME, BORDER = QColor(220, 0, 0), QColor(120, 120, 120)


def canvas_of(workspace: Workspace) -> QWidget:
    canvas: QWidget = workspace.viewer.window._qt_viewer.canvas.native  # napari has no public way to it
    return canvas


class Floating(QFrame):
    """A click on it neither reaches the slide below, nor takes the keys from where they were."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(canvas_of(workspace))
        self._workspace = workspace
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setStyleSheet("* { font-size: 11px } Floating { border-radius: 4px } QPushButton { padding: 3px 6px }")
        self.hide()
        workspace.destroyed.connect(self.deleteLater)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._give_keys_back)

    def _give_keys_back(self, old: QWidget | None, new: QWidget | None) -> None:
        """Qt gives the focus to the parent of a clicked widget that takes none."""
        if old and new is self.parent() and self.underMouse():
            old.setFocus()


class Legend(Floating):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.entries, self._lines = list[str](), QVBoxLayout(self)
        self._lines.setContentsMargins(5, 3, 5, 3)
        self._lines.setSpacing(0)
        self.setStyleSheet(f"{self.styleSheet()} QLabel {{ padding: 0 }}")
        self._due = timer(workspace, REDRAW_MS, self._redraw)
        workspace.redrawn.connect(self.redraw_soon)
        workspace.slide_changed.connect(self._redraw)

    def redraw_soon(self) -> None:
        """Once the view is at rest, so that the legend holds still during a pan."""
        self._due.start()

    def _redraw(self) -> None:
        layers = self._workspace.layers
        if (entries := legend_entries(layers.keys() if layers else ())) == self.entries:
            return
        self.entries = entries
        for line in self.findChildren(QLabel):
            line.setParent(None)
            line.deleteLater()
        for entry in entries:
            self._lines.addWidget(line := QLabel(entry, self))
            line.show()
        self.changed.emit()


class OverviewMap(Floating):
    """The whole slide, with a frame on what is in view."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._reading, self._picture, self._slide = Jobs(workspace), QImage(), Box(0, 0, 1, 1)
        with_tip(self, "The whole slide. Click or drag to move the view.").setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        workspace.zoomed.connect(self.update)
        workspace.slide_changed.connect(self._take_up_slide)

    def _take_up_slide(self) -> None:
        self._picture, opened = QImage(), self._workspace.opened
        if opened and (bank := opened.bank):
            self._slide = bank.view.slide.box
            self._reading.request(lambda: unpack_image(bank.store.get("thumbnail")), self._show)
        elif opened and (slide := opened.slide):
            self._slide = Box(0, 0, slide.width, slide.height)
            self._reading.request(lambda: slide.thumbnail(2 * SIDE_PX), self._show)
        if opened:
            height, width = opened.frame.scale * (self._slide.height, self._slide.width)
            self.setFixedSize(*(max(round(SIDE_PX * side / max(width, height)), 1) for side in (width, height)))

    def _show(self, pixels: Pixels) -> None:
        self._picture = shrunk(image_of(pixels), self.size() * 2)  # enough for a fine screen
        self.update()

    def view_frame(self) -> QRectF:
        """Never so small that it is lost at high power."""
        box = self._workspace.layers.on_screen() if self._workspace.layers else self._slide
        across, down = self.width() / self._slide.width, self.height() / self._slide.height
        frame = QRectF(0, 0, max(box.width * across, LEAST_FRAME_PX), max(box.height * down, LEAST_FRAME_PX))
        frame.moveCenter(QPointF(box.center[0] * across, box.center[1] * down))
        return frame

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self._picture)
            painter.setPen(BORDER)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(QPen(FRAME, 1.5))
            painter.drawRect(self.view_frame())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (layers := self._workspace.layers) and (event.buttons() | event.button()) & Qt.MouseButton.LeftButton:
            place = event.position()
            across, down = (min(max(one, 0), 1) for one in (place.x() / self.width(), place.y() / self.height()))
            layers.center_on((across * self._slide.width, down * self._slide.height))

    mouseMoveEvent = mouseReleaseEvent = mousePressEvent
