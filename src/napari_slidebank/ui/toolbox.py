"""The buttons that hand the mouse to a tool. At most one is down."""

from collections.abc import Callable
from typing import Any

from qtpy.QtCore import QObject, Qt
from qtpy.QtWidgets import QPushButton, QShortcut, QSlider, QWidget

from .controls import button, tip
from .sketching import Gesture, Sketcher
from .workspace import Workspace


class Toolbox(QObject):
    def __init__(self, workspace: Workspace, dock: QWidget) -> None:
        super().__init__(workspace)
        self._escape = QShortcut("Esc", dock)
        self._escape.activated.connect(self.escape)
        self._escape.setEnabled(False)  # it is napari's while no tool is in hand
        self._workspace, self._buttons = workspace, list[QPushButton]()
        self.sketcher: Sketcher | None = None
        self.size = QSlider(Qt.Orientation.Horizontal)
        self.size.setRange(4, 160)
        self.size.setValue(32)
        self.size.setAccessibleName("Brush size")
        self.size.setToolTip(tip("The width of the brush and the eraser on the screen. [ and ] change it."))
        workspace.bank_changed.connect(self.put_down)
        workspace.building.connect(self.put_down)
        workspace.jobs.busy_changed.connect(self._follow_jobs)

    def add(self, text: str, how: str, gesture: Gesture, done: Callable[[Any], object]) -> QPushButton:
        made = button(text, how, lambda: self._pick(made, how, gesture, done))
        made.setCheckable(True)
        self._buttons.append(made)
        return made

    def _pick(self, chosen: QPushButton, how: str, gesture: Gesture, done: Callable[[Any], object]) -> None:
        wanted = chosen.isChecked()
        self.put_down()
        if wanted and self._workspace.has_bank() and self._workspace.layers:
            chosen.setChecked(True)
            self._escape.setEnabled(True)
            self.sketcher = Sketcher(self._workspace.layers, gesture, self.size.value, done)
            self._workspace.said.emit(f"{how} Hold the space bar to pan; Esc puts the tool down.")

    def put_down(self) -> None:
        for one in self._buttons:
            one.setChecked(False)
        self._escape.setEnabled(False)
        sketcher, self.sketcher = self.sketcher, None
        if sketcher and self._workspace.layers:
            self._workspace.layers.stop_sketching()

    def escape(self) -> None:
        if not (self.sketcher and self.sketcher.drop_corners()):
            self.put_down()

    def _follow_jobs(self, busy: bool) -> None:
        if self.sketcher and not busy and self._workspace.layers:
            self.sketcher.forget_pending()
