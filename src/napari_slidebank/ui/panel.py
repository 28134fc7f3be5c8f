"""What every panel of the dock is made from, and the pages of a tab."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QButtonGroup, QFileDialog, QFrame, QPushButton, QScrollArea, QStackedWidget, QWidget

from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from .controls import Action, button, menu_button, row, stack
from .dialogs import file_to_open, file_to_save
from .layers import SlideLayers
from .selection import Selection
from .workspace import Workspace

T = TypeVar("T")
OUTLINES = "(*.geojson *.json *.xml *.annotations *.gz *.zip)"
STYLE = """
QPushButton { background: transparent; border-radius: 0; border-bottom: 2px solid transparent; padding: 2px 6px }
QPushButton:hover { border-bottom-color: gray }
QPushButton:checked { background: transparent; border-bottom-color: #3d9be0 }
"""


class Panel(QWidget):
    """A `SlideBankError` from one of its buttons or menus is shown to the user.

    So an action can simply use `bank`, `view` and `layers`, which raise one that says what is missing.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace

    @property
    def bank(self) -> Bank:
        return self.workspace.require(self.workspace.bank)

    @property
    def view(self) -> EvidenceView:
        return self.workspace.require(self.workspace.view)

    @property
    def layers(self) -> SlideLayers:
        return self.workspace.require(self.workspace.layers)

    def button(self, text: str, tooltip: str, action: Action, width: int | None = None) -> QPushButton:
        return button(text, tooltip, self.workspace.guarded(action), width)

    def menu(self, tooltip: str, actions: Mapping[str, Action]) -> QPushButton:
        return menu_button(tooltip, {text: self.workspace.guarded(action) for text, action in actions.items()})

    def say(self, *sentences: str) -> None:
        if text := " ".join(sentences).strip():
            self.workspace.said.emit(text)

    def select(self, selection: Selection) -> None:
        self.workspace.selected.emit(selection)

    def file_beside_bank(self, title: str, kinds: str) -> Path | None:
        return file_to_open(self, title, kinds, self.bank.path.parent)

    def outlines_to_open(self, title: str) -> tuple[Path, tuple[int, int]] | None:
        """The file and its origin. Where the scanned area is offset, as in MRXS, the kind of file chooses that."""
        offset, full_frame = self.view.slide.offset, f"Outlines in OpenSlide's full frame {OUTLINES}"
        kinds = f"Outlines {OUTLINES};;All files (*)"
        if any(offset):
            kinds = f"Outlines from QuPath {OUTLINES};;{full_frame}"
        name, kind = QFileDialog.getOpenFileName(self, title, str(self.bank.path.parent), kinds)
        return (Path(name), (0, 0) if kind == full_frame else offset) if name else None

    def write_file(
        self, title: str, ending: str, kinds: str, write: Callable[[Bank, Path, Monitor], Sequence[str] | None]
    ) -> None:
        """Ask for a file, by default named after the bank, and write it from the tissue in view.

        `write` may return warnings.
        """
        path, _ = file_to_save(self, title, self.bank.path.with_name(self.bank.path.stem + ending), kinds)
        if path:
            self.workspace.run(
                "Writing",
                lambda bank, monitor: write(bank, path, monitor),
                lambda warnings: self.say(f"Wrote {path.name}.", *warnings or ()),
                limited=True,
            )


class Page(Panel):
    """It is filled anew after a change of evidence, once it is in front and nothing else runs: strokes come first."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._is_stale = self._may_have_failed = False
        workspace.evidence_changed.connect(self.outdate)
        workspace.jobs.busy_changed.connect(self._catch_up)
        workspace.jobs.failed.connect(self._note_failure)

    def refresh(self) -> None:
        """Called only while there is a bank."""
        raise NotImplementedError

    def measure(self, work: Callable[[EvidenceView], T], done: Callable[[T], object]) -> None:
        self.workspace.run("Measuring", lambda bank, _: work(bank.view), done, limited=True)

    def outdate(self) -> None:
        self._is_stale = True
        self._catch_up()

    def showEvent(self, _: QShowEvent) -> None:
        self._is_stale |= self._may_have_failed
        self._catch_up()

    def _note_failure(self) -> None:
        """If that was its own work, it is tried again when the page is next shown."""
        self._may_have_failed = True

    def _catch_up(self) -> None:
        if self._is_stale and self.workspace.view and self.isVisible() and not self.workspace.jobs.busy:
            self._is_stale = self._may_have_failed = False
            self.refresh()


def scrolling(page: QWidget) -> QScrollArea:
    """Whatever the page holds, it then takes the room that it is given and no more."""
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area


class Pages(QWidget):
    turned = Signal()

    def __init__(self, pages: dict[str, QWidget]) -> None:
        super().__init__()
        self.buttons = {page: QPushButton(name) for name, page in pages.items()}
        self._stack, group = QStackedWidget(), QButtonGroup(self)
        for index, (page, made) in enumerate(self.buttons.items()):
            made.setCheckable(True)
            made.setStyleSheet(STYLE)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            group.addButton(made, index)
            self._stack.addWidget(scrolling(page))
        group.idClicked.connect(self._stack.setCurrentIndex)
        self._stack.currentChanged.connect(self.turned)
        stack(self, row(*self.buttons.values(), rest := QWidget(), stretch=rest), self._stack, stretch=self._stack)
        self.turn_to(next(iter(self.buttons)))

    def turn_to(self, page: QWidget) -> None:
        self.buttons[page].click()

    def offer(self, page: QWidget, is_offered: bool) -> None:
        self.buttons[page].setVisible(is_offered)
        if not is_offered and self.buttons[page].isChecked():
            self.turn_to(next(iter(self.buttons)))
