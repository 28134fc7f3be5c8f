"""The dock. It only wires the panels to each other and to the viewer."""

from collections.abc import Callable

import napari
from qtpy.QtCore import QEvent, QSize, Qt
from qtpy.QtWidgets import QTabWidget, QWidget

from ..bank.work import Region
from .controls import heading, row, stack
from .dissection import DissectionLayer
from .pages import Pages, Refresher, scrolling
from .panels.ask import AskPanel
from .panels.ask_tab import AskTab
from .panels.build import BuildPanel
from .panels.edit import EditPanel
from .panels.evidence import EvidencePanel
from .panels.export import ExportPanel
from .panels.figure import FigurePanel, StarButton
from .panels.grade import GradePanel
from .panels.immunostain import ImmunostainPanel
from .panels.look import LookPanel
from .panels.measure import MeasurePanel
from .panels.mitoses import MitosesPanel
from .panels.models import ModelsDialog
from .panels.regions import RegionPicker, RegionTools
from .panels.report import ReportPanel
from .panels.retype import RetypePanel
from .panels.serial import SerialPanel
from .panels.signals import SignalsPanel
from .panels.status import Footer, StatusPanel
from .panels.teach import TeachPanel
from .panels.undo import UndoBar
from .panels.view import ViewPanel
from .panels.vlm import VlmDialog
from .study.panel import StudyPanel
from .toolbox import Toolbox
from .viewer_link import ViewerLink
from .workspace import Workspace


class SlideBankDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        # napari's proxy wraps every layer and array that it hands out, which is slow and breaks `is`.
        self._viewer = viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        workspace = self.workspace = Workspace(viewer, self)
        self.study: StudyPanel | None = None
        self.models, self.vlm = ModelsDialog(self), VlmDialog(self, workspace)
        self.tools = Toolbox(workspace, self)
        self.view = ViewPanel(workspace, self.tools)
        self.star, self.dissection = StarButton(workspace), DissectionLayer(workspace)
        self.export = ExportPanel(workspace)
        self.view.add(self.star)
        self.build = BuildPanel(workspace, self.models, self.vlm, self.show_study, self.export.export)
        self.status, self.footer, self.within = StatusPanel(workspace), Footer(workspace), RegionPicker(workspace)
        self.evidence, self.undo = EvidencePanel(workspace), UndoBar(workspace)
        self.signals, self.ask = SignalsPanel(workspace), AskPanel(workspace, self.models, self.vlm)
        self.look = LookPanel(workspace)
        self.tabs, self._ask_tab = QTabWidget(), AskTab(workspace, self.signals, self.ask, self.look)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 10px }")
        self.tabs.setCornerWidget(self.undo)
        self.tabs.addTab(self._ask_tab, "Ask")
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

        self._link = ViewerLink(workspace, self, {"H": self.view.overlays.toggle, "S": self.star.click})
        workspace.pick_up()

    def _correct_tab(self) -> QWidget:
        self.edit, self.teach = EditPanel(self.workspace, self.tools), TeachPanel(self.workspace)
        self.retype = RetypePanel(self.workspace, self.tools, self.view.cells)
        parts = (
            heading("The map"),
            self.edit,
            heading("Teach a finding"),
            self.teach,
            heading("Cell types"),
            self.retype,
        )
        return scrolling(stack(QWidget(), *parts, rest := QWidget(), stretch=rest))

    def _measure_tab(self) -> QWidget:
        workspace, tools = self.workspace, self.tools
        self.measure = MeasurePanel(workspace, self.view.cells)
        self.regions = RegionTools(workspace, tools, self.view.cells)
        self.serial = SerialPanel(workspace)
        self.mitoses, self.grade = MitosesPanel(workspace, tools), GradePanel(workspace)
        self.immunostain = ImmunostainPanel(workspace, tools)

        def show_stain() -> None:
            self.view.cells.setChecked(True)
            self.immunostain.refresh()

        Refresher(workspace, self.immunostain, show_stain)
        pages = Pages(
            {
                "Numbers": self.measure,
                "Stain": self.immunostain,
                "Mitoses": self.mitoses,
                "Grade": self.grade,
                "Regions": self.regions,
                "Serial": self.serial,
            }
        )

        def follow_stain() -> None:
            is_he = not workspace.view or workspace.view.settings.stain.is_he
            for page, is_offered in ((self.immunostain, not is_he), (self.mitoses, is_he), (self.grade, is_he)):
                pages.offer(page, is_offered)

        workspace.bank_changed.connect(follow_stain)
        follow_stain()
        return pages

    def _report_tab(self) -> QWidget:
        self.report = ReportPanel(self.workspace, self.models)
        self.figure = FigurePanel(self.workspace, self.star)
        return Pages({"Report": self.report, "Figure": self.figure, "Export": self.export})

    def show_page(self, page: QWidget) -> None:
        """Bring a part of any tab to the front."""
        for pages in self.findChildren(Pages):
            if page in pages.buttons:
                pages.turn_to(page)
        if page in (self.ask, self.signals):
            self._ask_tab.close_gallery()
        tabs = map(self.tabs.widget, range(self.tabs.count()))
        self.tabs.setCurrentIndex(next(index for index, tab in enumerate(tabs) if tab and tab.isAncestorOf(page)))

    def look_for(
        self, signal: str, within: str | Region | None = None, then: Callable[[], object] = lambda: None
    ) -> None:
        """Open the gallery, and afterwards go back to the tab that led there."""
        before = self.tabs.currentIndex()

        def go_back() -> None:
            self.tabs.setCurrentIndex(before)
            then()

        self.tabs.setCurrentWidget(self._ask_tab)
        self._ask_tab.open_gallery(signal, within, go_back)

    def show_study(self) -> StudyPanel:
        if self.study is None:
            self.study = StudyPanel(self.workspace, self.build.options.for_many)
            self._study_frame = self._viewer.window.add_dock_widget(self.study, name="Study", area="bottom")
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
        self.view.let_go()
        self.serial.show_alone()
        for jobs in (
            self.workspace.jobs,
            self.dissection,
            self.vlm.jobs,
            *([self.study.jobs, self.study.long_jobs] if self.study else []),
        ):
            jobs.abandon()
        if self.study:
            self._study_frame.hide()
        self._link.let_go()

    def _follow_tab(self) -> None:
        if self.workspace.layers:
            self.workspace.layers.show_reports_anchors(self.report.isVisible())
