"""The bar on the canvas: magnifications, what is drawn over the slide, and the star. It places all that floats."""

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtWidgets import QLabel, QPushButton
from superqt import QFlowLayout

from ...bank.work import Star
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...evidence.bank import Bank
from ...evidence.edit import remarks
from ...evidence.view import EvidenceView
from ..controls import button, check_box, enable, slider, timer, with_tip
from ..display import USUAL_OPACITY
from ..tools import Toolbox
from ..workspace import Workspace
from .closeup import CloseUp, DissectionLayer
from .floating import Floating, Legend, OverviewMap, canvas_of
from .notes import Notes

POWERS = (5, 10, 20, 40)
SETTLE_MS, GAP_PX, MARGIN_PX = 120, 4, 8
STAR = "Star the place in hand, or else this view, for figures and reports. The S key does the same; again unstars it."
IN_HAND_FROM = 0.2  # of the screen's side; a place that looks smaller is not what the user is looking at


class ViewBar(Floating):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self._canvas = canvas_of(workspace)
        self.overview, self.legend, self.notes = OverviewMap(workspace), Legend(workspace), Notes(workspace, tools)
        fit = button("Fit", "Show the whole slide.", lambda: workspace.require(workspace.layers).fit_slide())
        self.zoom_buttons = {power: self._zoom_button(power) for power in POWERS}
        self.power = with_tip(QLabel(self), "The power of the view.")
        self.power.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.power.setFixedSize(40, 22)
        how = "Show or hide all that is drawn over the tissue. The H key does the same."
        self.overlays = check_box("Overlays", how, checked=True)
        self.opacity = slider("Opacity", "The opacity of the overlays.", round(100 * USUAL_OPACITY))
        self.opacity.setFixedSize(70, 22)
        self.cells = check_box("Cells", "Ring the cells that have been counted, from 10x. From 20x they have outlines.")
        self.boxes = check_box("Boxes", "Show every anchor, patch and stroke, and all the evidence that is cited.")
        self.star = button("☆", STAR, workspace.guarded(self._toggle_star), width=26)
        self.star.setAccessibleName("Star")
        self._row = QFlowLayout(self)  # it wraps on a narrow canvas
        self._row.setContentsMargins(4, 3, 4, 3)
        self._row.setHorizontalSpacing(GAP_PX)
        self._row.setVerticalSpacing(GAP_PX)
        switches = self.overlays, self.opacity, self.cells, self.boxes, self.notes.button, self.star
        for control in (fit, *self.zoom_buttons.values(), self.power, *switches):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._row.addWidget(control)

        self._close_up, self._dissection = CloseUp(workspace, self.cells), DissectionLayer(workspace)
        self._settled = timer(workspace, SETTLE_MS, self._settle)
        for changed in (self.overlays.toggled, self.opacity.valueChanged, self.boxes.toggled):
            changed.connect(self._show_choices)
        for changed in (workspace.zoomed, workspace.redrawn, workspace.evidence_changed):
            changed.connect(self._show_star)
        self.notes.button.clicked.connect(lambda: self.overlays.setChecked(True))
        self.legend.changed.connect(self._place)
        workspace.zoomed.connect(self._follow_camera)
        workspace.slide_changed.connect(self._take_up_slide)
        self._has_dock = False
        self._canvas.installEventFilter(self)
        workspace.dock.installEventFilter(self)

    def _zoom_button(self, power: int) -> QPushButton:
        workspace, how = self._workspace, f"Zoom to {10 / power:g} µm per pixel."
        return button(f"{power}x", how, lambda: workspace.require(workspace.layers).zoom_to(power))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._canvas:
            if event.type() == QEvent.Type.Resize and self._workspace.opened:
                self._place()
                self._settled.start()
        elif event.type() in (QEvent.Type.Show, QEvent.Type.Hide) and not event.spontaneous():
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
        self.overlays.setChecked(True)
        enable(opened and opened.frame.mpp, *self.zoom_buttons.values())
        self._show_choices()
        self._follow_camera()

    def _show_choices(self) -> None:
        if layers := self._workspace.layers:
            layers.restyle(overlays=self.overlays.isChecked(), opacity=self.opacity.value() / 100)
            layers.show_all_boxes(self.boxes.isChecked())
        self._place()

    def _follow_camera(self) -> None:
        layers = self._workspace.layers
        self.power.setText(f"{round(layers.power, int(layers.power < 10)):g}x" if layers and layers.frame.mpp else "")
        self._settled.start()

    def _settle(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.fit_to_zoom()
            self._close_up.show_cells()
            self._place()

    def _field_to_star(self) -> Box | None:
        layers, view, place = self._workspace.layers, self._workspace.view, self._workspace.place
        if not (layers and view):
            return None
        screen = layers.on_screen()
        looks = max(place.box.width / screen.width, place.box.height / screen.height) if place else 0
        in_hand = place and screen.contains(*place.box.center) and IN_HAND_FROM <= looks <= 1
        return (place.box if place and in_hand else screen).intersection(view.slide.box)

    def _star_on(self, field: Box | None, view: EvidenceView | None) -> Star | None:
        return next((one for one in view.work.stars.values() if one.box == field), None) if view else None

    def _show_star(self) -> None:
        self.star.setText("★" if self._star_on(self._field_to_star(), self._workspace.view) else "☆")

    def _toggle_star(self) -> None:
        def toggle(bank: Bank) -> str:
            if not field:
                raise SlideBankError("No part of the slide is in view.")
            if same := self._star_on(field, bank.view):
                remarks.remove_star(bank, same.number)
                return "Removed the star."
            remarks.star_field(bank, field)
            return "Starred. Give it a caption under Report > Figure."

        field = self._field_to_star()
        self._workspace.save(toggle, self._workspace.said.emit)
