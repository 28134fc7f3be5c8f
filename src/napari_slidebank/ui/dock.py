"""The dock. It only wires the panels to each other and to the viewer."""

from typing import TYPE_CHECKING

import napari
from qtpy.QtCore import QEvent, QSize, Qt
from qtpy.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from ..bank.work import Region
from .canvas.bar import ViewBar
from .canvas.link import ViewerLink
from .controls import Action, heading, row, stack
from .jobs import ignore
from .panel import Pages, scrolling
from .panels.ask import AskPanel
from .panels.build import BuildPanel
from .panels.edit import EditPanel
from .panels.evidence import EvidencePanel
from .panels.export import ExportPanel, FigurePanel
from .panels.findings import SignalsPanel
from .panels.gallery import LookPanel, MitosesPanel
from .panels.grade import GradePanel
from .panels.immunostain import ImmunostainPanel
from .panels.measure import MeasurePanel
from .panels.options import ModelsDialog, VlmDialog
from .panels.regions import RegionPicker, RegionTools
from .panels.report import ReportPanel
from .panels.status import Footer, StatusPanel, UndoBar
from .panels.teach import RetypePanel, TeachPanel
from .serial.panel import SerialPanel
from .tools import Toolbox
from .workspace import Workspace

if TYPE_CHECKING:
    from .study.panel import StudyPanel

ASK_HEIGHTS = [102, 200]  # five findings, and the rest for the answers


class SlideBankDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        # napari's proxy wraps every layer and array that it hands out, which is slow and breaks `is`.
        workspace = self.workspace = Workspace(getattr(napari_viewer, "__wrapped__", napari_viewer), self)
        self.study: StudyPanel | None = None
        self.models, self.vlm = ModelsDialog(self), VlmDialog(workspace)
        self.tools = Toolbox(workspace)
        self.view, self.export = ViewBar(workspace, self.tools), ExportPanel(workspace)
        self.build = BuildPanel(workspace, self.models, self.vlm, self.show_study, self.export.export)
        self.status, self.footer, self.within = StatusPanel(workspace), Footer(workspace), RegionPicker(workspace)
        self.evidence, self.undo = EvidencePanel(workspace), UndoBar(workspace)
        self.tabs = QTabWidget()
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 10px }")
        self.tabs.setCornerWidget(self.undo)
        self.tabs.addTab(self._ask_tab(), "Ask")
        self.tabs.addTab(self._correct_tab(), "Correct")
        self.tabs.addTab(self._measure_tab(), "Measure")
        self.tabs.addTab(self._report_tab(), "Report")
        question = row(self.ask.box, self.within, stretch=self.ask.box)
        stack(self, self.build, self.status, question, self.tabs, self.evidence, self.footer, stretch=self.tabs)
        self.setContentsMargins(6, 4, 6, 0)
        for turned in (self.tabs.currentChanged, *(pages.turned for pages in self.findChildren(Pages))):
            turned.connect(self.tools.put_down)
            turned.connect(self._follow_tab)
        workspace.slide_changed.connect(self._follow_tab)
        self.evidence.similar_wanted.connect(self.ask.more_like_this)
        self.ask.asked.connect(lambda: self.show_page(self.ask))
        self.ask.own_finding_wanted.connect(self.evidence.review.enter_finding)
        self.ask.worksheet_wanted.connect(self.grade.start)
        self.ask.worksheet_wanted.connect(lambda: self.show_page(self.grade))
        workspace.look_wanted.connect(self.look_for)
        keys = {"H": self.view.overlays.toggle, "S": self.view.star.click}
        self._link = ViewerLink(workspace, keys, self.view.legend.redraw_soon)
        workspace.let_go()  # so that every panel shows that nothing is open
        workspace.pick_up()

    def _ask_tab(self) -> QWidget:
        """The findings above the answers. The gallery of a guided look takes the place of both."""
        workspace, both = self.workspace, QSplitter(Qt.Orientation.Vertical)
        self.signals, self.ask = SignalsPanel(workspace), AskPanel(workspace, self.models, self.vlm)
        both.addWidget(self.signals)
        both.addWidget(self.ask)
        both.setSizes(ASK_HEIGHTS)
        self.look, self._ask_pages = LookPanel(workspace), QStackedWidget()
        self._ask_pages.addWidget(both)
        self._ask_pages.addWidget(self.look)
        workspace.bank_changed.connect(lambda: self._ask_pages.setCurrentWidget(both))
        return self._ask_pages

    def _correct_tab(self) -> QWidget:
        self.edit, self.teach = EditPanel(self.workspace, self.tools), TeachPanel(self.workspace, self.tools)
        self.retype = RetypePanel(self.workspace, self.tools, self.view.cells)
        parts = {"The map": self.edit, "Teach a finding": self.teach, "Cell types": self.retype}
        headed = [widget for name, part in parts.items() for widget in (heading(name), part)]
        return scrolling(stack(QWidget(), *headed, at_top=True))

    def _measure_tab(self) -> QWidget:
        workspace, tools, cells = self.workspace, self.tools, self.view.cells
        self.measure, self.regions = MeasurePanel(workspace, cells), RegionTools(workspace, tools, cells)
        self.mitoses, self.grade = MitosesPanel(workspace, tools), GradePanel(workspace)
        self.immunostain, self.serial = ImmunostainPanel(workspace, tools, cells), SerialPanel(workspace)
        by_stain = {"Stain": self.immunostain, "Mitoses": self.mitoses, "Grade": self.grade}
        pages = Pages({"Numbers": self.measure, **by_stain, "Regions": self.regions, "Serial": self.serial})

        def follow_stain() -> None:
            is_he = not workspace.view or workspace.view.settings.stain.is_he
            for page, is_offered in ((self.immunostain, not is_he), (self.mitoses, is_he), (self.grade, is_he)):
                pages.offer(page, is_offered)
            self.retype.setEnabled(is_he)

        workspace.bank_changed.connect(follow_stain)
        return pages

    def _report_tab(self) -> QWidget:
        self.report = ReportPanel(self.workspace, self.models)
        self.figure = FigurePanel(self.workspace, self.view.star.click)
        return Pages({"Report": self.report, "Figure": self.figure, "Export": self.export})

    def show_page(self, page: QWidget) -> None:
        """Bring a part of any tab to the front."""
        for pages in self.findChildren(Pages):
            if page in pages.buttons:
                pages.turn_to(page)
        if self._ask_pages.isAncestorOf(page):
            self._ask_pages.setCurrentIndex(int(page is self.look))
        tabs = map(self.tabs.widget, range(self.tabs.count()))
        self.tabs.setCurrentIndex(next(index for index, tab in enumerate(tabs) if tab and tab.isAncestorOf(page)))

    def look_for(self, signal: str, within: str | Region | None = None, then: Action = ignore) -> None:
        """Open the gallery, and afterwards go back to the tab that led there."""
        before = self.tabs.currentIndex()

        def go_back() -> None:
            self._ask_pages.setCurrentIndex(0)
            self.tabs.setCurrentIndex(before)
            then()

        if self.workspace.bank:
            self.show_page(self.look)
            self.look.start(signal, within, go_back)

    def show_study(self) -> "StudyPanel":
        from .study.panel import StudyPanel  # with matplotlib and the cluster, which one slide does not need

        if self.study is None:
            self.study = StudyPanel(self.workspace, self.build.options.for_many)
            self._study_frame = self.workspace.viewer.window.add_dock_widget(self.study, name="Study", area="bottom")
            # Under the slide alone, since the main dock needs all of a laptop's height.
            self._study_frame.window().setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
            self._study_frame.destroyed.connect(lambda: setattr(self, "study", None))
        self._study_frame.show()
        return self.study

    def sizeHint(self) -> QSize:
        return QSize(480, 700)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:  # how napari closes a dock
            self._let_go()
        elif event.type() == QEvent.Type.Hide and not event.spontaneous():  # not a minimized window
            self.tools.put_down()
        return super().event(event)

    def _let_go(self) -> None:
        """Stop the work and leave the viewer alone. The layers stay."""
        self.tools.put_down()
        self.serial.show_alone()
        self._link.let_go()
        self.workspace.let_go()
        self.vlm.jobs.abandon()
        if self.study:
            self.study.jobs.abandon()
            self.study.long_jobs.abandon()
            self._study_frame.hide()

    def _follow_tab(self) -> None:
        if self.workspace.layers:
            self.workspace.layers.show_reports_anchors(self.report.isVisible())
