"""Widgets that lie on napari's canvas."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QFrame, QWidget

from .workspace import Workspace

MARGIN_PX = 8


def canvas_of(workspace: Workspace) -> QWidget:
    canvas: QWidget = workspace.viewer.window._qt_viewer.canvas.native  # napari has no public way to it
    return canvas


class Floating(QFrame):
    """A click on it neither reaches the slide below, nor takes the keys from where they were."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(canvas_of(workspace))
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
