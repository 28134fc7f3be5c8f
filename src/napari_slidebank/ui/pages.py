"""The pages of a tab, and keeping the one in front up to date."""

from collections.abc import Callable

from qtpy.QtCore import QEvent, QObject, Qt, Signal
from qtpy.QtWidgets import QButtonGroup, QFrame, QPushButton, QScrollArea, QStackedWidget, QWidget

from .controls import row, stack
from .workspace import Workspace

STYLE = """
QPushButton { background: transparent; border-radius: 0; border-bottom: 2px solid transparent; padding: 2px 6px }
QPushButton:hover { border-bottom-color: gray }
QPushButton:checked { background: transparent; border-bottom-color: #3d9be0 }
"""


def scrolling(page: QWidget) -> QScrollArea:
    """Whatever the page holds, it then takes the room that it is given and no more."""
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area


class Pages(QWidget):
    turned = Signal()

    def __init__(self, pages: dict[str, QWidget]) -> None:
        super().__init__()
        self.buttons = {page: QPushButton(name) for name, page in pages.items()}
        self._stack, group = QStackedWidget(), QButtonGroup(self)
        for index, (page, made) in enumerate(self.buttons.items()):
            made.setCheckable(True)
            made.setStyleSheet(STYLE)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            group.addButton(made, index)
            self._stack.addWidget(scrolling(page))
        group.idClicked.connect(self._stack.setCurrentIndex)
        self._stack.currentChanged.connect(self.turned)
        stack(self, row(*self.buttons.values(), rest := QWidget(), stretch=rest), self._stack, stretch=self._stack)
        self.turn_to(next(iter(self.buttons)))

    def turn_to(self, page: QWidget) -> None:
        self.buttons[page].click()

    def offer(self, page: QWidget, is_offered: bool) -> None:
        self.buttons[page].setVisible(is_offered)
        if not is_offered and self.buttons[page].isChecked():
            self.turn_to(next(iter(self.buttons)))


class Refresher(QObject):
    """Fills a page anew after a change of evidence, once it is in front and nothing else runs: strokes come first."""

    def __init__(self, workspace: Workspace, page: QWidget, refresh: Callable[[], object]) -> None:
        super().__init__(page)
        self._workspace, self._page, self._refresh, self._is_stale = workspace, page, refresh, False
        workspace.evidence_changed.connect(self.outdate)
        workspace.jobs.busy_changed.connect(self._catch_up)
        page.installEventFilter(self)

    def outdate(self) -> None:
        self._is_stale = self._workspace.view is not None
        self._catch_up()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not event.spontaneous():
            self.outdate()
        return False

    def _catch_up(self) -> None:
        if self._is_stale and self._page.isVisible() and not self._workspace.jobs.busy:
            self._is_stale = False
            self._refresh()
