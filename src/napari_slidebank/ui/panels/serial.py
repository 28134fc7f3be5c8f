"""Serial sections: carrying from another section of the block, and looking at both."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QSlider, QWidget

from ...bank.work import Carry
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.serial.aligning import Pair
from ...evidence.serial.carrying import carry, evidence_of, summary
from ...evidence.serial.pictures import other_bank
from ..controls import Message, button, file_to_open, row, stack, tip
from ..pages import Refresher
from ..serial.comparing import Comparison, Mode
from ..serial.points import Overview, PointsDialog
from ..workspace import Workspace

START = (
    "Open the immunostain, and carry the tumor, the exclusions and the regions to it from the H&E that you checked. "
    "Both need a bank."
)
OUTDATED = "That section has changed since; carry again."


class SerialPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.comparison, self.message = workspace, Comparison(workspace, self), Message(9)
        self._tried: Path | None = None  # a bank that did not fit, for the points to correct
        self._warnings: tuple[Carry | None, list[str]] = None, []
        self.dialog: PointsDialog | None = None
        how = "Choose another section of this block. It is aligned, and its outlines come here. Undo takes them back."
        self.carry_button = button("Carry From…", how, self._choose)
        self.again_button = button("Carry Again", "Bring that section's latest edits here.", lambda: self._carry(None))
        how = "Where the two do not fit, click the same three places on both."
        self.points_button = button("Match Points…", how, self._match_points)
        self.mode, self.opacity = QComboBox(), QSlider(Qt.Orientation.Horizontal)
        self.mode.addItems(list(Mode))
        self.mode.setToolTip(tip("The other section is turned and bent to lie as this one does."))
        self.mode.currentIndexChanged.connect(self._follow)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(50)
        self.opacity.setAccessibleName("Opacity of the other section")
        self.opacity.setToolTip(tip("From this section, on the left, to the other."))
        self.opacity.valueChanged.connect(lambda value: self.comparison.set_opacity(value / 100))
        buttons, views = row(self.carry_button, self.again_button, self.points_button), row(self.mode, self.opacity)
        stack(self, buttons, views, self.message, rest := QWidget(), stretch=rest)
        self.comparison.closed.connect(self.show_alone, Qt.ConnectionType.QueuedConnection)
        workspace.bank_changed.connect(self._forget)
        workspace.evidence_changed.connect(self._follow)
        Refresher(workspace, self, self._describe)
        self._forget()

    @property
    def _latest(self) -> Carry | None:
        view = self._workspace.view
        return view.work.carries[-1] if view and view.work.carries else None

    def show_alone(self) -> None:
        self.mode.setCurrentText(Mode.ALONE)

    def _forget(self) -> None:
        self._tried = None
        self.message.setText(START)
        self._follow()

    def _follow(self) -> None:
        latest, mode = self._latest, Mode(self.mode.currentText())
        self.again_button.setEnabled(latest is not None)
        self.mode.setEnabled(latest is not None)
        self.opacity.setEnabled(latest is not None and mode == Mode.OVER)
        self.comparison.show(latest.alignment if latest else None, mode)

    def _describe(self) -> None:
        if not (latest := self._latest):
            self.message.setText(START)
            return

        def work(bank: Bank, _: Monitor) -> str:
            said = [
                summary(bank.whole_view, latest)["sentence"],
                *(self._warnings[1] if self._warnings[0] == latest else ()),
            ]
            try:
                is_outdated = evidence_of(other_bank(bank, latest.alignment).whole_view) != latest.evidence
            except SlideBankError as error:
                return " ".join([*said, str(error)])
            return " ".join([OUTDATED, *said] if is_outdated else said)

        self._workspace.run("Measuring", work, self.message.setText)

    def _pick(self) -> Path | None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank)):
            return None
        return file_to_open(self, "Another Section of This Block", "Banks (*.slidebank)", bank.path.parent)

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
            self._workspace.said.emit(" ".join([result["sentence"].partition(". ")[0] + ".", *result["warnings"]]))
            if self.dialog:
                self.dialog.accept()

        self._workspace.run("Aligning", lambda bank, monitor: carry(source(bank), bank, monitor, points), done)

    def _match_points(self) -> None:
        path = self._tried or (None if self._latest else self._pick())
        if not (path or self._latest):
            return
        source = self._source(path)

        def show(sections: list[Overview]) -> None:
            self.dialog = dialog = PointsDialog(self, sections, lambda pairs: self._carry(path, pairs))
            dialog.finished.connect(lambda: setattr(self, "dialog", None))
            self._workspace.failed.connect(dialog.complain)
            self._workspace.slide_changed.connect(dialog.reject)
            dialog.open()

        self._workspace.run("Reading", lambda bank, _: [Overview.of(source(bank)), Overview.of(bank)], show)
