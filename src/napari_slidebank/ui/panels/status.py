"""How things stand, the progress of any work, and the one Undo and Redo. None changes its height."""

import time
from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QProgressBar, QStackedWidget, QWidget

from ...bank.work import Step, describe
from ...core.progress import Event, Notice, Progress
from ...evidence.bank import Bank
from ...evidence.edit.editing import redo, undo
from ..controls import Message, bind_keys, button, label, row, stack, tip, without_flags
from ..panel import Panel
from ..workspace import Workspace

ERROR_STYLE = "color: #e8594f"
PROGRESS_EVERY_S = 1  # each step of the bar redraws the whole window
UNREAD_S = 1  # work that starts this soon after a message follows from it, and must not wipe it


class StatusPanel(Message):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(lines=3)
        self._workspace, self._said_at = workspace, -float(UNREAD_S)
        workspace.said.connect(self._say)
        workspace.failed.connect(lambda text: self._say(text, ERROR_STYLE))
        workspace.evidence_changed.connect(self._describe)
        workspace.jobs.busy_changed.connect(self._follow_jobs)
        workspace.jobs.reported.connect(lambda event: self._say(event.text) if isinstance(event, Notice) else None)

    def _say(self, text: str, style: str = "") -> None:
        self.setText(without_flags(text), style)
        self._said_at = time.monotonic()

    def _follow_jobs(self, busy: bool) -> None:
        if busy and time.monotonic() - self._said_at > UNREAD_S:
            self._describe()

    def _describe(self) -> None:
        """Warnings come first, since the rest may have to be scrolled to."""
        view, opened = self._workspace.view, self._workspace.opened
        if view:
            missing = () if self._workspace.slide else ("Its slide was not found, so only stored pictures are shown.",)
            where = (f"{view.region.name}:",) if view.region else ()
            text = " ".join((*missing, *view.warnings, *where, view.record.summary))
        elif opened and not opened.frame.mpp:
            text = "This file does not say how large its pixels are. A 20x scan has about 0.5 µm, a 40x scan 0.25."
        elif opened:
            advice = "" if self._workspace.jobs.busy else " Press Build Bank to examine it."
            text = f"{opened.frame.opened.name} is open.{advice}"
        else:
            text = "Open a whole-slide image to begin."
        self.setText(without_flags(text))


class Footer(QStackedWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._stepped, self.progress = 0.0, QProgressBar()
        how = "Stop this work; what waits behind it goes on. A build takes up again where it stopped."
        self.cancel_button = button("Cancel", how, workspace.jobs.stop)
        purpose = label("For research only, not for diagnosis.")
        purpose.setStyleSheet("font-style: italic")
        self.addWidget(purpose)
        self.addWidget(stack(QWidget(), row(self.progress, self.cancel_button, stretch=self.progress)))
        self.setFixedHeight(self.fontMetrics().lineSpacing() + 10)
        workspace.jobs.busy_changed.connect(lambda busy: self.setCurrentIndex(int(busy)))
        workspace.jobs.reported.connect(self._report)

    def _report(self, event: Event) -> None:
        if isinstance(event, Progress):
            if self.progress.format() == f"{event.stage} %p%" and time.monotonic() - self._stepped < PROGRESS_EVERY_S:
                return
            self._stepped = time.monotonic()
            self.progress.setRange(0, event.total or 1)  # Qt shows no text on a bar without a range
            self.progress.setValue(event.done)
            self.progress.setFormat(f"{event.stage} %p%" if event.total else f"{event.stage}…")


class UndoBar(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.undo_button = self.button("Undo", "", partial(self._step, undo, "Took back"))
        how = "Bring back what was undone (Ctrl+Shift+Z)."
        self.redo_button = self.button("Redo", how, partial(self._step, redo, "Brought back"))
        stack(self, row(self.undo_button, self.redo_button))
        bind_keys(self, {"Ctrl+Z": self.undo_button.click, "Ctrl+Shift+Z": self.redo_button.click})
        workspace.evidence_changed.connect(self._follow)
        workspace.jobs.busy_changed.connect(self._follow)

    def _follow(self) -> None:
        """While work runs, a step that is not saved yet may be the one to take back."""
        view, busy = self.workspace.view, self.workspace.jobs.busy
        last = view.work.steps[-1] if view and view.work.steps else None
        self.undo_button.setEnabled(bool(view and (last or busy)))
        self.undo_button.setToolTip(tip(f"Take back {describe(last) if last else 'your latest step'} (Ctrl+Z)."))
        self.redo_button.setEnabled(bool(view and (view.can_redo or busy)))

    def _step(self, move: Callable[[Bank], Step | None], verb: str) -> None:
        self.workspace.save(move, lambda step: self.say(f"{verb} {describe(step)}." if step else ""))
