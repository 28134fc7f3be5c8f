"""The gallery in which the user calls fields one by one: Y for yes, and X or N for no."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import QSignalBlocker, Signal
from qtpy.QtWidgets import QListWidgetItem, QShortcut, QWidget

from ..core.boxes import Box, Pixels
from .controls import Message, button, gallery_of, icon_of, row, stack, tip
from .workspace import Workspace

MARKS = {True: "✔ ", False: "✘ ", None: ""}


class Card(NamedTuple):
    box: Box
    picture: Pixels | None
    power: int | None = None  # that the viewer goes to; None fits the box
    tooltip: str = ""


class Gallery(QWidget):
    called = Signal(int, bool)  # a card's place, and whether it shows the thing

    def __init__(self, workspace: Workspace, picture_px: int, *buttons: QWidget) -> None:
        super().__init__()
        self._workspace, self.cards = workspace, list[Card]()
        self.yes_button = button("Yes (Y)", "This one shows it. Go to the next.", partial(self._call, True))
        self.no_button = button("No (X)", "This one does not. Go to the next. N works too.", partial(self._call, False))
        self.hint, self.pictures = Message(lines=2), gallery_of(picture_px, self._jump)
        self._captions, self._unsaved = list[str](), dict[Box, bool]()
        workspace.jobs.busy_changed.connect(lambda busy: None if busy else self._unsaved.clear())
        for key, pressed in (("Y", self.yes_button), ("X", self.no_button), ("N", self.no_button)):
            QShortcut(key, self).activated.connect(pressed.click)
        stack(self, row(self.yes_button, self.no_button, *buttons), self.hint, self.pictures, stretch=self.pictures)

    def show_cards(self, cards: Sequence[Card], start: int = 0) -> None:
        """The viewer stays where it is."""
        self.cards, self._captions = list(cards), [""] * len(cards)
        with QSignalBlocker(self.pictures):
            self.pictures.clear()
            for card in cards:
                item = QListWidgetItem() if card.picture is None else QListWidgetItem(icon_of(card.picture), "")
                item.setToolTip(card.tooltip and tip(card.tooltip))
                self.pictures.addItem(item)
            self.pictures.setCurrentRow(start)

    def show_calls(self, captions: Sequence[str], calls: Sequence[bool | None]) -> None:
        """A call that is still being saved keeps its tick."""
        self._captions = list(captions)
        for index, (card, call) in enumerate(zip(self.cards, calls, strict=True)):
            self._tick(index, self._unsaved.get(card.box, call))

    def _tick(self, index: int, call: bool | None) -> None:
        self.pictures.item(index).setText(f"{MARKS[call]}{self._captions[index]}")

    def show_current(self, *, move: bool) -> None:
        self._jump(self.pictures.currentRow(), move)

    def _jump(self, index: int, move: bool = True) -> None:
        if (layers := self._workspace.layers) and 0 <= index < len(self.cards):
            card = self.cards[index]
            layers.highlight([card.box], current=card.box)
            if move:
                layers.jump_to(card.box)
            if move and card.power:
                layers.zoom_to(card.power)

    def _call(self, is_shown: bool) -> None:
        if 0 <= (index := self.pictures.currentRow()) < len(self.cards):
            self._unsaved[self.cards[index].box] = is_shown
            self._tick(index, is_shown)
            self.called.emit(index, is_shown)
            self.pictures.setCurrentRow(min(index + 1, len(self.cards) - 1))
            self.pictures.setFocus()
