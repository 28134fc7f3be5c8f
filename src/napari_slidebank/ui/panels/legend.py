"""The legend in a corner of the canvas."""

from qtpy.QtCore import QTimer, Signal
from qtpy.QtWidgets import QLabel, QVBoxLayout

from ..floating import Floating
from ..legend import legend_entries
from ..workspace import Workspace

REDRAW_MS = 100


class Legend(Floating):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._lines = workspace, QVBoxLayout(self)
        self.entries: list[str] = []
        self._lines.setContentsMargins(5, 3, 5, 3)
        self._lines.setSpacing(0)
        self.setStyleSheet(f"{self.styleSheet()} QLabel {{ padding: 0 }}")
        self.due = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self.due.timeout.connect(self._redraw)
        workspace.redrawn.connect(self._redraw_soon)
        workspace.slide_changed.connect(self._redraw)
        workspace.viewer.layers.events.connect(self._redraw_soon)  # the user may hide a layer, or draw on one

    def _redraw_soon(self) -> None:
        """Once the view is at rest, so that the legend holds still during a pan."""
        self.due.start()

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
