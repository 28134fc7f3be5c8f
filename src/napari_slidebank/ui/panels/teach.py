"""Adding the user's own evidence: teaching a signal from a few marks, drawing an anchor, and retyping nuclei."""

from functools import partial

import shapely
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QCheckBox

from ...analyzers.calls import CLICKED_TYPES, retype_cells
from ...analyzers.objects import Objects
from ...builder.extend import add_drawn_anchor
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...evidence.bank import Bank
from ...evidence.colors import STATUS_COLORS
from ...evidence.edit.lessons import apply_saved, save_taught
from ...evidence.edit.teaching import Mark, teach
from ...evidence.findings import SlideFinding
from ..controls import Choice, Message, check_box, line_edit, row, stack
from ..dialogs import file_to_save
from ..frame import Role
from ..panel import Panel
from ..selection import select_anchor
from ..tools import Gesture, Toolbox
from ..workspace import Workspace

SAVED = "Taught signals (*.json)"
MARK_COLORS = {Role.POSITIVE: STATUS_COLORS["present"], Role.NEGATIVE: STATUS_COLORS["absent"]}
HINTS = {
    "tumor": "Click a nucleus to make it a tumor cell.",
    "lymphocyte": "Click a nucleus to make it a lymphocyte or a plasma cell.",
    "other": "Click a nucleus to make it any other cell, benign epithelium included.",
    "none": "Click what is no nucleus to leave it out.",
}


class TeachPanel(Panel):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self._tools, self.name = tools, Choice("The signal to teach.")
        self.name.setLineEdit(line_edit("A signal, or a new name"))
        how = "Click about 8 spots that show it."
        self.positive_button = self.button("+ Mark It", how, partial(self._mark, Role.POSITIVE))
        how = "Click about 8 that do not."
        self.negative_button = self.button("– Mark Others", how, partial(self._mark, Role.NEGATIVE))
        self.teach_button = self.button("Teach", "Find it on the whole slide from your marks.", self._teach)
        how = "Drag a box, to have it examined and kept."
        self.anchor_button = tools.add("Add Anchor", how, Gesture.BOX, self._add_anchor)
        actions = {
            "Clear the New Marks": self._clear,
            "Save This Signal for Other Slides…": self._save,
            "Apply a Saved Signal…": self._apply,
        }
        marking = row(self.positive_button, self.negative_button, self.teach_button, self.anchor_button)
        stack(self, row(self.name, self.menu("Save, apply and clear", actions), stretch=self.name), marking)
        workspace.bank_changed.connect(self._list_signals)

    def _list_signals(self) -> None:
        view = self.workspace.view
        self.name.clear()
        self.name.addItems(sorted(map(view.label, view.findings)) if view else [])
        self.name.setCurrentText("")

    def _mark(self, role: Role) -> None:
        self.workspace.require(self.workspace.bank)
        self._tools.put_down()
        self.layers.start_drawing(role, "add", MARK_COLORS[role])
        self.say("Click about eight spots of each kind, then press Teach. Hold the space bar to pan.")

    def _clear(self) -> None:
        self.layers.remove(*MARK_COLORS)
        self.layers.select_slide()

    def _teach(self) -> None:
        if not (name := self.name.currentText().strip()):
            raise SlideBankError("Name the signal first.")
        marks = [
            Mark(geometry=shapely.Point(x, y).wkt, positive=role == Role.POSITIVE)
            for role in MARK_COLORS
            if (layer := self.layers.get(role)) is not None
            for y, x in layer.data
        ]
        self.workspace.save(lambda bank: teach(bank, name, marks, adding=True), self._show_taught)

    def _apply(self) -> None:
        if path := self.file_beside_bank("Apply a Saved Signal", SAVED):
            self.workspace.save(lambda bank: apply_saved(bank, path), self._show_taught)

    def _show_taught(self, found: SlideFinding) -> None:
        self._clear()  # they are now among the user's edits
        self.workspace.show_signal(found.signal, jump=False)
        self.say("Taught. Mark what it got wrong and teach again, or ask about it by name.")

    def _save(self) -> None:
        name = self.name.currentText().strip()
        if path := file_to_save(self, "Save This Signal", self.bank.path.with_name("signal.json"), SAVED)[0]:
            self.workspace.save(lambda bank: f"Saved {path.name}. {save_taught(bank, name, path)}", self.say)

    def _add_anchor(self, drawn: shapely.Polygon) -> None:
        QTimer.singleShot(0, self._tools.put_down)  # napari is still using the tool's layer
        self.workspace.run(
            "Examining",
            lambda bank, monitor: add_drawn_anchor(bank, Box.from_edges(*drawn.bounds), monitor),
            lambda anchor: self.select(select_anchor(self.view, anchor)),
            saves=not self.view.settings.vlm,  # which is too slow to be waited for when the slide is closed
        )


class RetypePanel(Panel):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self.tools = {
            kind: tools.add(kind.capitalize(), HINTS[kind], Gesture.CLICK, partial(self._retype, kind))
            for kind in CLICKED_TYPES
        }
        for tool in self.tools.values():
            tool.setMinimumWidth(32)  # Qt's own least width would widen the dock
            tool.clicked.connect(lambda: show_cells.setChecked(True))
        how = "Each click also retypes the nuclei that look like it, over the whole slide."
        self.teach, self.result = check_box("Teach", how, checked=True), Message(lines=2)
        stack(self, row(*self.tools.values(), self.teach), self.result)
        workspace.evidence_changed.connect(self.result.clear)

    def _retype(self, kind: str, point: shapely.Point) -> None:
        teach = self.teach.isChecked()

        def work(bank: Bank) -> str:
            retype_cells(bank, [((point.x, point.y), kind)], teach=teach)
            objects = Objects.of(bank.view, "cells")
            return objects.doubt or f"{objects.analyzer.note(bank.view, objects.table)} Ctrl+Z takes a click back."

        self.workspace.save(work, self.result.setText)
