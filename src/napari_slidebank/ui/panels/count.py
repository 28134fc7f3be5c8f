"""What the user confirms: mitoses and grades on H&E, and the positive nuclei of an immunostain."""

from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QCheckBox, QComboBox, QStackedWidget, QWidget

from ...vocabulary.grades import schemes
from ..controls import stack, tip
from ..toolbox import Toolbox
from ..workspace import Workspace
from .grade import GradePanel
from .immunostain import ImmunostainPanel
from .mitoses import MitosesPanel


class CountPanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace, self._show_cells, self._stale = workspace, show_cells, False
        self.mitoses, self.immunostain = MitosesPanel(workspace, tools), ImmunostainPanel(workspace, tools)
        self.grades = {name: GradePanel(workspace, name) for name in schemes()}
        self.task, self._pages = QComboBox(), QStackedWidget()
        self.task.addItems(["Mitoses", *(scheme.label for scheme in schemes().values())])
        self.task.setToolTip(tip("Count mitoses, or grade the tumor on a worksheet."))
        self.task.activated.connect(self._choose)
        for page in (self.mitoses, *self.grades.values(), self.immunostain):
            self._pages.addWidget(page)
        stack(self, self.task, self._pages, stretch=self._pages)
        workspace.evidence_changed.connect(self._outdate)
        workspace.jobs.busy_changed.connect(self._refresh)

    def show_worksheet(self, scheme: str) -> None:
        self._choose(1 + list(self.grades).index(scheme))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._outdate()

    @property
    def _page(self) -> MitosesPanel | GradePanel | ImmunostainPanel:
        view = self._workspace.view
        is_stained = view and not view.settings.stain.is_he
        pages: list[MitosesPanel | GradePanel] = [self.mitoses, *self.grades.values()]
        return self.immunostain if is_stained else pages[self.task.currentIndex()]

    def _choose(self, index: int) -> None:
        self.task.setCurrentIndex(index)
        if isinstance(page := self._page, GradePanel):
            page.start()
        self._outdate()

    def _outdate(self) -> None:
        self._pages.setCurrentWidget(self._page)
        self.task.setVisible(self._page is not self.immunostain)
        self._stale = self._workspace.view is not None
        self._refresh()

    def _refresh(self) -> None:
        if self._stale and self.isVisible() and not self._workspace.jobs.busy:
            self._stale = False
            self._show_cells.setChecked(self._page is self.immunostain)
            self._page.refresh()
