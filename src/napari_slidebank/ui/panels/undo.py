"""The one Undo and Redo, for every kind of step."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QShortcut, QWidget

from ...bank.work import Step, describe
from ...evidence.bank import Bank
from ...evidence.edit.editing import redo, undo
from ..controls import button, row, stack, tip
from ..workspace import Workspace


class UndoBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.undo_button = button("Undo", "", partial(self._step, undo, "Took back"))
        self.redo_button = button(
            "Redo", "Bring back what was undone (Ctrl+Shift+Z).", partial(self._step, redo, "Brought back")
        )
        stack(self, row(self.undo_button, self.redo_button))
        for key, pressed in (("Ctrl+Z", self.undo_button), ("Ctrl+Shift+Z", self.redo_button)):
            QShortcut(key, self).activated.connect(pressed.click)
        workspace.evidence_changed.connect(self._follow)
        workspace.jobs.busy_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        """While work runs, a step that is not saved yet may be the one to take back."""
        view, busy = self._workspace.view, self._workspace.jobs.busy
        last = view.work.steps[-1] if view and view.work.steps else None
        self.undo_button.setEnabled(bool(view and (last or busy)))
        self.undo_button.setToolTip(tip(f"Take back {describe(last) if last else 'your latest step'} (Ctrl+Z)."))
        self.redo_button.setEnabled(bool(view and (view.can_redo or busy)))

    def _step(self, move: Callable[[Bank], Step | None], verb: str) -> None:
        self._workspace.save(move, lambda step: step and self._workspace.said.emit(f"{verb} {describe(step)}."))
