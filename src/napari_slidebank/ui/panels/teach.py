"""Adding the user's own evidence: teaching a signal from a few marks, and drawing an anchor."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QComboBox, QWidget

from ...bank.records import Anchor
from ...builder.extend import add_drawn_anchor
from ...core.boxes import Box
from ...evidence.bank import Bank
from ...evidence.colors import HIGHLIGHT, STATUS_COLORS
from ...evidence.edit.lessons import apply_saved, save_taught
from ...evidence.edit.teaching import Mark, teach
from ...evidence.findings import SlideFinding
from ..controls import button, file_to_open, file_to_save, line_edit, menu_button, row, stack
from ..frame import Role
from ..selection import select_anchor, select_signal
from ..workspace import Workspace

SAVED = "Taught signals (*.json)"
MARK_COLORS = {Role.POSITIVE: STATUS_COLORS["present"], Role.NEGATIVE: STATUS_COLORS["absent"]}


class TeachPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.name = QComboBox()
        self.name.setEditable(True)
        self.name.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.name.setLineEdit(line_edit("A signal, or a new name"))
        self.positive_button = button(
            "+ Mark It", "Click about 8 spots that show it.", partial(self._mark, Role.POSITIVE)
        )
        self.negative_button = button("– Mark Others", "Click about 8 that do not.", partial(self._mark, Role.NEGATIVE))
        self.teach_button = button("Teach", "Find it on the whole slide from your marks.", self._teach)
        self.anchor_button = button("Add Anchor", "Drag a box, to have it examined and kept.", self._draw_anchor)
        more = menu_button(
            "Save, apply and clear",
            {
                "Clear the New Marks": self._clear,
                "Save This Signal for Other Slides…": self._save,
                "Apply a Saved Signal…": self._apply,
            },
        )
        marking = row(self.positive_button, self.negative_button, self.teach_button, self.anchor_button)
        stack(self, row(self.name, more, stretch=self.name), marking)
        workspace.bank_changed.connect(self._list_signals)

    def _list_signals(self) -> None:
        view = self._workspace.view
        self.name.clear()
        self.name.addItems(sorted(map(view.label, view.findings)) if view else [])
        self.name.setCurrentText("")

    def _mark(self, role: Role) -> None:
        if self._workspace.has_bank() and self._workspace.layers:
            self._workspace.layers.start_drawing(role, "add", MARK_COLORS[role])
            self._workspace.said.emit(
                "Click about eight spots of each kind, then press Teach. Hold the space bar to pan."
            )

    def _clear(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.remove(*MARK_COLORS)
            self._workspace.layers.select_slide()

    def _teach(self) -> None:
        layers, name = self._workspace.layers, self.name.currentText().strip()
        if not (self._workspace.has_bank() and layers):
            return
        if not name:
            self._workspace.failed.emit("Name the signal first.")
            return
        marks = [
            Mark(geometry=shapely.Point(x, y).wkt, positive=role == Role.POSITIVE)
            for role in MARK_COLORS
            if (layer := layers.get(role)) is not None
            for y, x in layer.data
        ]
        self._learn(lambda bank: teach(bank, name, marks, adding=True))

    def _apply(self) -> None:
        if self._workspace.has_bank() and (path := file_to_open(self, "Apply a Saved Signal", SAVED)):
            self._learn(lambda bank: apply_saved(bank, path))

    def _learn(self, work: Callable[[Bank], SlideFinding]) -> None:
        def show(found: SlideFinding) -> None:
            workspace = self._workspace
            assert workspace.view and workspace.layers
            self._clear()  # they are now among the user's edits
            workspace.selected.emit(select_signal(workspace.view, found.signal).starting_at(None, jump=False))
            workspace.said.emit("Taught. Mark what it got wrong and teach again, or ask about it by name.")

        self._workspace.save(work, show)

    def _save(self) -> None:
        workspace, name = self._workspace, self.name.currentText().strip()
        if not (workspace.has_bank() and workspace.bank):
            return
        path, _ = file_to_save(self, "Save This Signal", workspace.bank.path.with_name("signal.json"), SAVED)
        if path:
            workspace.save(lambda bank: f"Saved {path.name}. {save_taught(bank, name, path)}", workspace.said.emit)

    def _draw_anchor(self) -> None:
        if self._workspace.has_bank() and self._workspace.layers:
            layer = self._workspace.layers.start_drawing(Role.NEW_ANCHOR, "add_rectangle", HIGHLIGHT)
            layer.events.data.connect(self._anchor_drawn)
            self._workspace.said.emit("Drag a box on the slide.")

    def _anchor_drawn(self, event: Any) -> None:
        if event.action == "added":
            QTimer.singleShot(0, self._add_anchor)  # napari is still using the layer

    def _add_anchor(self) -> None:
        workspace, layers = self._workspace, self._workspace.layers
        if not layers or (layer := layers.get(Role.NEW_ANCHOR)) is None or not len(layer.data):
            return
        points = np.asarray(layer.data[-1])[:, ::-1]
        box = Box.from_edges(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        layers.remove(Role.NEW_ANCHOR)
        layers.select_slide()

        def show(anchor: Anchor) -> None:
            assert workspace.view
            workspace.selected.emit(select_anchor(workspace.view, anchor))

        # A vision-language model is too slow to be waited for when the slide is closed.
        is_quick = not (workspace.view and workspace.view.settings.vlm)
        workspace.run("Examining", lambda bank, monitor: add_drawn_anchor(bank, box, monitor), show, saves=is_quick)
