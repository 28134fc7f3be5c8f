"""The dock. It only wires the panels to each other and to the viewer."""

from collections.abc import Callable, Iterator
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import QEvent, QSize, Qt, QTimer
from qtpy.QtWidgets import QShortcut, QTabWidget, QWidget

from ..bank.work import Region
from .controls import label, stack
from .layer_data import Role
from .layers import role_of
from .panels.ask import AskPanel
from .panels.build import BuildPanel
from .panels.check import CheckPanel
from .panels.count import CountPanel
from .panels.edit import EditPanel
from .panels.evidence import EvidencePanel
from .panels.measure import MeasurePanel
from .panels.models import ModelsDialog
from .panels.regions import RegionPicker
from .panels.report import ReportPanel
from .panels.search import SearchPanel
from .panels.signals import SignalsPanel
from .panels.status import StatusPanel
from .panels.teach import TeachPanel
from .panels.view import ViewPanel
from .panels.vlm import VlmDialog
from .selection import select_anchor
from .sketching import CLICK_PX
from .study.panel import StudyPanel
from .workspace import Workspace

HIDE_KEY = "H"


class SlideBankDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        # napari's proxy wraps every layer and array that it hands out, which is slow and breaks `is`.
        self._viewer = viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        workspace = self.workspace = Workspace(viewer, self)
        self.study: StudyPanel | None = None
        self.models, self.vlm = ModelsDialog(self), VlmDialog(self, workspace)
        self.build, self.status = BuildPanel(workspace, self.models, self.vlm, self.show_study), StatusPanel(workspace)
        self.signals, self.ask = SignalsPanel(workspace), AskPanel(workspace, self.models, self.vlm)
        self.check, self.search = CheckPanel(workspace, self.models), SearchPanel(workspace, self.models)
        self.report, self.teach = ReportPanel(workspace, self.models), TeachPanel(workspace)
        self.evidence, self.view = EvidencePanel(workspace), ViewPanel(workspace)
        self.edit, self.within = EditPanel(workspace), RegionPicker(workspace)
        self.measure = MeasurePanel(workspace, self.edit, self.view.cells)
        self.count = CountPanel(workspace, self.edit.tools, self.view.cells)
        self.tabs = QTabWidget()
        self.tabs.setStyleSheet("QTabBar::tab { padding: 3px 1px }")  # all fit at 420 px
        for name in ("Signals", "Ask", "Edit", "Measure", "Count", "Check", "Search", "Report", "Teach"):
            self.tabs.addTab(getattr(self, name.lower()), name)
        purpose = label("For research only, not for diagnosis.")
        purpose.setStyleSheet("font-style: italic")
        parts = self.build, self.within, self.status, self.ask.question, self.tabs, self.evidence, purpose
        stack(self, *parts, stretch=self.tabs)
        self.setContentsMargins(6, 4, 6, 0)
        self.ask.question.returnPressed.connect(lambda: self.tabs.setCurrentWidget(self.ask))
        workspace.bank_changed.connect(self._open_counting)
        self.tabs.currentChanged.connect(self.edit.tools.put_down)
        self.tabs.currentChanged.connect(self._follow_tab)
        workspace.slide_changed.connect(self._follow_tab)
        self.ask.own_finding_wanted.connect(self.evidence.review.enter_finding)
        self.ask.worksheet_wanted.connect(self.count.show_worksheet)
        self.ask.worksheet_wanted.connect(lambda: self.tabs.setCurrentWidget(self.count))
        workspace.look_wanted.connect(self._look)

        key = QShortcut(HIDE_KEY, self)
        key.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        key.activated.connect(self.view.overlays.toggle)
        viewer.bind_key(HIDE_KEY, lambda _: self.view.overlays.toggle(), overwrite=True)
        self._pick_up_soon = QTimer(self, singleShot=True, interval=0)
        self._pick_up_soon.timeout.connect(workspace.pick_up)
        self._listeners = {
            viewer.layers.events.inserted: self._layer_inserted,
            viewer.layers.events.removed: self._layer_removed,
            viewer.scene.camera.events.zoom: self._camera_moved,
            viewer.scene.camera.events.center: self._camera_moved,
        }
        for emitter, listener in self._listeners.items():
            emitter.connect(listener)
        viewer.mouse_drag_callbacks.append(self._mouse_pressed)
        workspace.pick_up()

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
        return QSize(420, 700)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:  # how napari closes a dock
            self._let_go()
        elif event.type() == QEvent.Type.Hide and not event.spontaneous():  # not a minimized window
            self.edit.tools.put_down()
        return super().event(event)

    def _let_go(self) -> None:
        """Stop the work and leave the viewer alone. The layers stay."""
        self.edit.tools.put_down()
        for jobs in (
            self.workspace.jobs,
            self.view.tracing,
            self.vlm.jobs,
            *([self.study.jobs, self.study.long_jobs] if self.study else []),
        ):
            jobs.abandon()
        if self.study:
            self._study_frame.hide()
        for emitter, listener in self._listeners.items():
            emitter.disconnect(listener)
        if self._mouse_pressed in self._viewer.mouse_drag_callbacks:
            self._viewer.mouse_drag_callbacks.remove(self._mouse_pressed)
            self._viewer.bind_key(HIDE_KEY, None, overwrite=True)

    def _layer_inserted(self, event: Any) -> None:
        if role_of(event.value) == Role.SLIDE:
            self._pick_up_soon.start()  # once the reader has added all its layers

    def _layer_removed(self, event: Any) -> None:
        layers = self.workspace.layers
        if role_of(event.value) == Role.SLIDE and layers and layers.get(Role.SLIDE) is None:
            self.workspace.jobs.abandon()
            self._pick_up_soon.start()  # napari may be in the middle of removing several

    def _look(self, signal: str, within: str | Region | None, then: Callable[[], object]) -> None:
        """Open the gallery, and afterwards go back to the tab that led there."""
        before = self.tabs.currentWidget()

        def go_back() -> None:
            self.tabs.setCurrentWidget(before)
            then()

        self.tabs.setCurrentWidget(self.signals)
        self.signals.look_for(signal, within, go_back)

    def _open_counting(self) -> None:
        if self.workspace.view and not self.workspace.view.settings.stain.is_he:
            self.tabs.setCurrentWidget(self.count)

    def _follow_tab(self) -> None:
        if self.workspace.layers:
            self.workspace.layers.show_reports_anchors(self.tabs.currentWidget() is self.report)

    def _camera_moved(self) -> None:
        if self.workspace.layers:
            self.workspace.layers.keep_map_in_sight()
        self.workspace.zoomed.emit()

    def _mouse_pressed(self, viewer: napari.Viewer, event: Any) -> Iterator[None]:
        start, position = np.array(event.pos), event.position
        yield
        while event.type == "mouse_move":
            yield
        view, layers, active = self.workspace.view, self.workspace.layers, viewer.layers.selection.active
        drawing = active is not None and (active.mode != "pan_zoom" or role_of(active) == Role.SKETCH)
        if view and layers and not drawing and np.linalg.norm(event.pos - start) <= CLICK_PX:
            point = layers.frame.to_level0(position)
            if under := layers.anchors_at(point):
                anchor = min(
                    under, key=lambda one: (not any(p.box.contains(*point) for p in one.patches), one.box.width)
                )
                self.workspace.selected.emit(select_anchor(view, anchor, point))
