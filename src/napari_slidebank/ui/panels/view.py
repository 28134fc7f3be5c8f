"""The bar on the canvas: magnifications, and what is drawn over the slide. It places all else that floats there."""

from functools import partial

from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtWidgets import QCheckBox, QLabel, QSlider, QWidget
from superqt import QFlowLayout

from ..closeup import CloseUp
from ..controls import button, tip
from ..display import USUAL_OPACITY
from ..floating import MARGIN_PX, Floating, canvas_of
from ..napari_faults import LayerGuard
from ..toolbox import Toolbox
from ..workspace import Workspace
from .legend import Legend
from .notes import Notes
from .overview_map import OverviewMap

POWERS = (5, 10, 20, 40)
SETTLE_MS, GAP_PX = 120, 4


class ViewPanel(Floating):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self._workspace, self._canvas, self._dock = workspace, canvas_of(workspace), workspace.parent()
        self._has_dock = False
        self.overview, self.legend, self.notes = OverviewMap(workspace), Legend(workspace), Notes(workspace, tools)
        self.fit_button = button("Fit", "Show the whole slide.", self._fit)
        self.zoom_buttons = {
            p: button(f"{p}x", f"Zoom to {10 / p:g} µm per pixel.", partial(self._zoom, p)) for p in POWERS
        }
        self.power = QLabel(self)
        self.power.setToolTip(tip("The power of the view."))
        self.power.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.power.setFixedSize(40, 22)
        self.overlays = _switch("Overlays", "Show or hide all that is drawn over the tissue. The H key does the same.")
        self.overlays.setChecked(True)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(round(100 * USUAL_OPACITY))
        self.opacity.setFixedSize(70, 22)
        self.opacity.setAccessibleName("Opacity")
        self.opacity.setToolTip(tip("The opacity of the overlays."))
        self.cells = _switch("Cells", "Ring the cells that have been counted, from 10x. From 20x they have outlines.")
        self.boxes = _switch("Boxes", "Show every anchor, patch and stroke, and all the evidence that is cited.")
        self._row = QFlowLayout(self)  # it wraps on a narrow canvas
        self._row.setContentsMargins(4, 3, 4, 3)
        self._row.setHorizontalSpacing(GAP_PX)
        self._row.setVerticalSpacing(GAP_PX)
        self.add(self.fit_button, *self.zoom_buttons.values(), self.power)
        self.add(self.overlays, self.opacity, self.cells, self.boxes, self.notes.button)

        self._close_up = CloseUp(workspace, self.cells)
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settled.timeout.connect(self._settle)
        for changed in (self.overlays.toggled, self.opacity.valueChanged, self.boxes.toggled):
            changed.connect(self._show_choices)
        self.notes.button.clicked.connect(lambda: self.overlays.setChecked(True))
        self.legend.changed.connect(self._place)
        workspace.zoomed.connect(self._follow_camera)
        workspace.slide_changed.connect(self._take_up_slide)
        self._guard = LayerGuard(workspace.viewer, self._canvas)
        self._canvas.installEventFilter(self)
        assert self._dock
        self._dock.installEventFilter(self)
        self._take_up_slide()

    def add(self, *controls: QWidget) -> None:
        """At the bar's right end."""
        for control in controls:
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._row.addWidget(control)
        self._place()

    @property
    def is_at_rest(self) -> bool:
        """Whether the canvas shows all that it is going to."""
        is_due = self._settled.isActive() or self.legend.due.isActive()
        return not (is_due or self._close_up.busy or self.overview.reading.busy)

    def let_go(self) -> None:
        """The dock has been closed."""
        self._canvas.removeEventFilter(self)
        self._guard.let_go()
        self._settled.stop()
        self._close_up.stop()
        self.overview.reading.abandon()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self._canvas:
            self._place()
            self._settled.start()
        elif event.type() in (QEvent.Type.Show, QEvent.Type.Hide) and watched is self._dock and not event.spontaneous():
            self._has_dock = event.type() == QEvent.Type.Show
            self._place()
        return False

    def _place(self) -> None:
        is_shown, room = self._has_dock and self._workspace.opened is not None, self._canvas.size()
        self.setVisible(is_shown)  # first, since hidden controls have no size
        items = filter(None, map(self._row.itemAt, range(self._row.count())))
        width = min(sum(item.sizeHint().width() + GAP_PX for item in items) + 3 * GAP_PX, room.width() - 2 * MARGIN_PX)
        self.resize(width, self.heightForWidth(width))
        self.legend.adjustSize()
        self.move(MARGIN_PX, MARGIN_PX)
        left = room.width() - self.overview.width() - MARGIN_PX
        self.overview.move(left, MARGIN_PX + (self.geometry().bottom() if left <= self.geometry().right() else 0))
        self.legend.move(MARGIN_PX, room.height() - self.legend.height() - MARGIN_PX)
        self.overview.setVisible(is_shown)
        self.legend.setVisible(is_shown and bool(self.legend.entries))
        self.notes.set_shown(is_shown and self.overlays.isChecked())

    def _take_up_slide(self) -> None:
        opened = self._workspace.opened
        self.overview.take_up_slide()
        self.overlays.setChecked(True)
        for zoom in self.zoom_buttons.values():
            zoom.setEnabled(bool(opened and opened.frame.mpp))
        self._show_choices()
        self._follow_camera()

    def _show_choices(self) -> None:
        if layers := self._workspace.layers:
            layers.restyle(overlays=self.overlays.isChecked(), opacity=self.opacity.value() / 100)
            layers.show_all_boxes(self.boxes.isChecked())
        self._place()

    def _zoom(self, power: int) -> None:
        if self._workspace.layers:
            self._workspace.layers.zoom_to(power)

    def _fit(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.fit_slide()

    def _follow_camera(self) -> None:
        layers = self._workspace.layers
        self.power.setText(f"{round(layers.power, int(layers.power < 10)):g}x" if layers and layers.frame.mpp else "")
        self._settled.start()

    def _settle(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.fit_to_zoom()
            self._close_up.show_cells()
            self._place()


def _switch(text: str, tooltip: str) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip(tooltip))
    return made
