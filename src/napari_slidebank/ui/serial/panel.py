"""The Serial page."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtGui import QShowEvent

from ...bank.work import Carry
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.serial.aligning import Pair, other_bank
from ...evidence.serial.carrying import carry, evidence_of, summary
from ..controls import Choice, Message, enable, row, slider, stack
from ..panel import Page
from ..workspace import Workspace
from .comparing import Comparison, Mode
from .pane import Overview, PointsDialog

START = (
    "Open the immunostain, and carry the tumor, the exclusions and the regions to it from the H&E that you checked. "
    "Both need a bank."
)
OUTDATED = "That section has changed since; carry again."


class SerialPanel(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.comparison, self.message = Comparison(workspace, self), Message(lines=9)
        self._tried: Path | None = None  # a bank that did not fit, for the points to correct
        self._warnings: tuple[Carry | None, list[str]] = None, []
        self.dialog: PointsDialog | None = None
        how = "Choose another section of this block. It is aligned, and its outlines come here. Undo takes them back."
        self.carry_button = self.button("Carry From…", how, self._choose)
        how = "Bring that section's latest edits here."
        self.again_button = self.button("Carry Again", how, lambda: self._carry(None))
        how = "Where the two do not fit, click the same three places on both."
        self.points_button = self.button("Match Points…", how, self._match_points)
        self.mode = Choice("The other section is turned and bent to lie as this one does.", letters=13)
        self.mode.addItems(list(Mode))
        self.mode.currentIndexChanged.connect(self._follow)
        self.opacity = slider("Opacity of the other section", "From this section, on the left, to the other.", 50)
        self.opacity.valueChanged.connect(lambda value: self.comparison.set_opacity(value / 100))
        buttons = row(self.carry_button, self.again_button, self.points_button)
        stack(self, buttons, row(self.mode, self.opacity), self.message, at_top=True)
        self.comparison.closed.connect(self.show_alone, Qt.ConnectionType.QueuedConnection)
        workspace.bank_changed.connect(self._forget)
        workspace.evidence_changed.connect(self._follow)

    @property
    def _latest(self) -> Carry | None:
        view = self.workspace.view
        return view.work.carries[-1] if view and view.work.carries else None

    def show_alone(self) -> None:
        self.mode.setCurrentText(Mode.ALONE)

    def _forget(self) -> None:
        self._tried = None
        self.message.setText(START)

    def _follow(self) -> None:
        latest, mode = self._latest, Mode(self.mode.currentText())
        enable(latest, self.again_button, self.mode)
        enable(latest and mode == Mode.OVER, self.opacity)
        self.comparison.show(latest.alignment if latest else None, mode)

    def showEvent(self, _: QShowEvent) -> None:
        """The other section may have changed, though this one has not."""
        self.outdate()

    def refresh(self) -> None:
        if not (latest := self._latest):
            self.message.setText(START)
            return

        def work(bank: Bank, _: Monitor) -> str:
            warnings = self._warnings[1] if self._warnings[0] == latest else []
            said = [summary(bank.whole_view, latest)["sentence"], *warnings]
            try:
                is_outdated = evidence_of(other_bank(bank, latest.alignment).whole_view) != latest.evidence
            except SlideBankError as error:
                return " ".join([*said, str(error)])
            return " ".join([OUTDATED, *said] if is_outdated else said)

        self.workspace.run("Measuring", work, self.message.setText)

    def _pick(self) -> Path | None:
        return self.file_beside_bank("Another Section of This Block", "Banks (*.slidebank)")

    def _source(self, path: Path | None) -> Callable[[Bank], Bank]:
        """Without a path, the bank that was last carried from."""
        latest = self._latest
        return lambda own: other_bank(own, latest.alignment) if latest and not path else Bank(path or "")

    def _choose(self) -> None:
        if path := self._pick():
            self._tried = path
            self._carry(path)

    def _carry(self, path: Path | None, points: Sequence[Pair] = ()) -> None:
        source = self._source(path)

        def done(result: dict[str, Any]) -> None:
            self._tried, self._warnings = None, (self._latest, result["warnings"])
            self.say(result["sentence"].partition(". ")[0] + ".", *result["warnings"])
            if self.dialog:
                self.dialog.accept()

        self.workspace.run("Aligning", lambda bank, monitor: carry(source(bank), bank, monitor, points), done)

    def _match_points(self) -> None:
        path = self._tried or (None if self._latest else self._pick())
        if not (path or self._latest):
            return
        source = self._source(path)

        def show(sections: list[Overview]) -> None:
            self.dialog = dialog = PointsDialog(self, sections, lambda pairs: self._carry(path, pairs))
            dialog.finished.connect(lambda: setattr(self, "dialog", None))
            self.workspace.failed.connect(dialog.complain)
            self.workspace.slide_changed.connect(dialog.reject)
            dialog.open()

        self.workspace.run("Reading", lambda bank, _: [Overview.of(source(bank)), Overview.of(bank)], show)
