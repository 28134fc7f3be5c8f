"""The findings above the answers. The gallery of a guided look takes the place of both."""

from collections.abc import Callable

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QSplitter, QStackedWidget, QWidget

from ...bank.work import Region
from ..workspace import Workspace
from .look import LookPanel

HEIGHTS = [102, 200]  # five findings, and the rest for the answers


class AskTab(QStackedWidget):
    def __init__(self, workspace: Workspace, findings: QWidget, answers: QWidget, look: LookPanel) -> None:
        super().__init__()
        self._look, both = look, QSplitter(Qt.Orientation.Vertical)
        self._after_look: Callable[[], object] = lambda: None
        both.addWidget(findings)
        both.addWidget(answers)
        both.setSizes(HEIGHTS)
        self.addWidget(both)
        self.addWidget(look)
        look.finished.connect(self.close_gallery)
        look.finished.connect(lambda: self._after_look())
        workspace.bank_changed.connect(self.close_gallery)

    def open_gallery(self, signal: str, within: str | Region | None, then: Callable[[], object]) -> None:
        self._after_look = then
        self.setCurrentWidget(self._look)
        self._look.start(signal, within)

    def close_gallery(self) -> None:
        self.setCurrentIndex(0)
