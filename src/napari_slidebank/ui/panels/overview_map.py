"""The whole slide in a corner of the canvas, with a frame on what is in view."""

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen

from ...bank.arrays import unpack_image
from ...core.boxes import Box, Pixels
from ..controls import image_of, tip
from ..floating import Floating
from ..jobs import Jobs
from ..workspace import Workspace

SIDE_PX, LEAST_FRAME_PX = 150, 7
FRAME, BORDER = QColor(220, 0, 0), QColor(120, 120, 120)


class OverviewMap(Floating):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self.reading = workspace, Jobs(self)
        self._picture, self._slide = QImage(), Box(0, 0, 1, 1)
        self.setAccessibleName("Overview map")
        self.setToolTip(tip("The whole slide. Click or drag to move the view."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        workspace.zoomed.connect(self.update)

    def take_up_slide(self) -> None:
        self.reading.abandon()
        self._picture, opened = QImage(), self._workspace.opened
        if opened and opened.bank:
            self._slide = opened.bank.view.slide.box
            self._show(unpack_image(opened.bank.store.get("thumbnail")))
        elif opened and (slide := opened.slide):
            self._slide = Box(0, 0, slide.width, slide.height)
            self.reading.run("Reading the overview", lambda _: slide.thumbnail(2 * SIDE_PX), self._show)
        if opened:
            height, width = opened.frame.scale * (self._slide.height, self._slide.width)
            self.setFixedSize(*(max(round(SIDE_PX * side / max(width, height)), 1) for side in (width, height)))

    def _show(self, pixels: Pixels) -> None:
        smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        self._picture = image_of(pixels).scaled(2 * SIDE_PX, 2 * SIDE_PX, *smooth)  # enough for a fine screen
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
        self._go(event)

    mouseMoveEvent = mouseReleaseEvent = mousePressEvent

    def _go(self, event: QMouseEvent) -> None:
        if (layers := self._workspace.layers) and (event.buttons() | event.button()) & Qt.MouseButton.LeftButton:
            place = event.position()
            across, down = (min(max(one, 0), 1) for one in (place.x() / self.width(), place.y() / self.height()))
            layers.center_on((across * self._slide.width, down * self._slide.height))
