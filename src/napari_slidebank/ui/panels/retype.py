"""The tools that retype a nucleus of an H&E slide."""

from functools import partial

import shapely
from qtpy.QtWidgets import QCheckBox, QWidget

from ...analyzers.calls import CLICKED_TYPES, retype_cells
from ...analyzers.objects import Objects
from ...evidence.bank import Bank
from ..controls import Message, row, stack, tip
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace

HINTS = {
    "tumor": "Click a nucleus to make it a tumor cell.",
    "lymphocyte": "Click a nucleus to make it a lymphocyte or a plasma cell.",
    "other": "Click a nucleus to make it any other cell, benign epithelium included.",
    "none": "Click what is no nucleus to leave it out.",
}


class RetypePanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace = workspace
        self.tools = {
            kind: tools.add(kind.capitalize(), HINTS[kind], Gesture.CLICK, partial(self._retype, kind))
            for kind in CLICKED_TYPES
        }
        for tool in self.tools.values():
            tool.setMinimumWidth(32)  # Qt's own least width would widen the dock
            tool.clicked.connect(lambda: show_cells.setChecked(True))
        self.teach = QCheckBox("Teach")
        self.teach.setToolTip(tip("Each click also retypes the nuclei that look like it, over the whole slide."))
        self.teach.setChecked(True)
        self.result = Message(lines=2)
        stack(self, row(*self.tools.values(), self.teach), self.result)
        workspace.evidence_changed.connect(self.result.clear)
        workspace.bank_changed.connect(self._follow_stain)

    def _follow_stain(self) -> None:
        view = self._workspace.view
        self.setEnabled(not view or view.settings.stain.is_he)

    def _retype(self, kind: str, point: shapely.Point) -> None:
        teach = self.teach.isChecked()

        def work(bank: Bank) -> str:
            retype_cells(bank, [((point.x, point.y), kind)], teach=teach)
            objects = Objects.of(bank.view, "cells")
            return objects.doubt or f"{objects.analyzer.note(bank.view, objects.table)} Ctrl+Z takes a click back."

        self._workspace.save(work, self.result.setText)
