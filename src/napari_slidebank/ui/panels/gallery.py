"""Galleries in which the user calls fields one by one, with Y for yes and X or N for no: guided looks, and mitoses."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import QSignalBlocker, QSize, Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QApplication, QLineEdit, QListWidgetItem, QWidget

from ...analyzers.candidates import LIKELY, Candidate, call_candidates
from ...analyzers.mitoses import figures
from ...analyzers.running import analyze
from ...bank.arrays import unpack_image
from ...bank.records import Point
from ...bank.work import Region
from ...core.boxes import Box, Pixels
from ...core.progress import Monitor
from ...evidence.amounts import Shown
from ...evidence.bank import Bank
from ...evidence.looks import DOZEN, MOST_FIELDS, LookField, call_fields, calls_on, count_to_go_on, guided_look
from ...evidence.view import EvidenceView
from ...measure import Measurement, measure
from ..controls import Action, Message, bind_keys, check_box, icon_of, picture_list, row, stack, tip
from ..jobs import ignore
from ..panel import Page, Panel
from ..tools import Gesture, Toolbox
from ..workspace import Workspace

MARKS = {True: "✔ ", False: "✘ ", None: ""}
FIELD_PX = 112
SETTLE = {True: "Has Tumor (Enter)", False: "No Tumor (Enter)", None: "Settle"}
TUMOR_HINTS = {
    True: "One field of tumor settles it. Go on, or press Enter.",
    False: "None of these is tumor. The model can miss it, so look over the slide too.",
    None: "The fields that look most like tumor, the likeliest first. Is this one tumor?",
}
HINTS = {
    True: "{label}: present, by your call. Go on, or press Enter.",
    False: "{label}: not seen in {count} fields, which does not rule it out.",
    None: "{label}: does this field show it? The likeliest come first.",
}
FIGURE_UM, FIGURE_PX, MOST_FIGURES = 28, 84, 200
CALLS = {"candidate": None, "confirmed": True, "rejected": False}


class Card(NamedTuple):
    box: Box
    picture: Pixels | None
    power: int | None = None  # that the viewer goes to; None fits the box
    tooltip: str = ""


class Gallery(Panel):
    called = Signal(int, bool)  # a card's place, and whether it shows the thing

    def __init__(self, workspace: Workspace, picture_px: int, *buttons: QWidget) -> None:
        super().__init__(workspace)
        self.cards, self.calls = list[Card](), list[bool | None]()
        self._captions, self._unsaved = list[str](), dict[Box, bool]()
        self.yes_button = self.button("Yes (Y)", "This one shows it. Go to the next.", partial(self._call, True))
        how = "This one does not. Go to the next. N works too."
        self.no_button = self.button("No (X)", how, partial(self._call, False))
        self.hint, self.pictures = Message(lines=2), picture_list(picture_px, "teal", self._jump)
        self.pictures.setGridSize(QSize(picture_px + 8, picture_px + 24))
        workspace.jobs.busy_changed.connect(lambda busy: None if busy else self._unsaved.clear())
        bind_keys(self, {"Y": self.yes_button.click, "X": self.no_button.click, "N": self.no_button.click})
        stack(self, row(self.yes_button, self.no_button, *buttons), self.hint, self.pictures, stretch=self.pictures)

    def show_cards(self, cards: Sequence[Card], start: int = 0) -> None:
        """The viewer stays where it is."""
        self.cards, self.calls, self._captions = list(cards), [None] * len(cards), [""] * len(cards)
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
        self.calls[index] = call
        self.pictures.item(index).setText(f"{MARKS[call]}{self._captions[index]}")

    def show_current(self, *, move: bool) -> None:
        self._jump(self.pictures.currentRow(), move)

    def _jump(self, index: int, move: bool = True) -> None:
        if (layers := self.workspace.layers) and 0 <= index < len(self.cards):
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


class LookPanel(Panel):
    """A guided look. That for tumor has a last step, which settles it for the slide."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.signal, self.fields = "tumor", list[LookField]()
        self._within: str | Region | None = None
        self._leave: Action = ignore
        how = "Leave the gallery. For tumor, record your word on the slide."
        self.settle_button = self.button("", how, self._settle)
        self.more_button = self.button(
            "More", "Add the next dozen fields.", lambda: self._load(len(self.fields) + DOZEN)
        )
        self.close_button = self.button("Close", "Your calls on single fields are kept.", lambda: self._leave())
        self.gallery = Gallery(workspace, FIELD_PX, self.settle_button, self.more_button, self.close_button)
        self.gallery.called.connect(self._call)
        # Enter in the question box asks.
        bind_keys(self, dict.fromkeys(("Return", "Enter"), self.settle_button.click), needs_focus=True)
        stack(self, self.gallery)
        workspace.jobs.busy_changed.connect(self._follow_bank)

    def start(self, signal: str, within: str | Region | None, leave: Action) -> None:
        """The fields keep their order until the next start, though a call may change the map."""
        self.workspace.deselect()
        self.signal, self._within, self.fields, self._leave = signal, None if signal == "tumor" else within, [], leave
        self.gallery.show_cards([])
        self.more_button.setVisible(signal != "tumor")
        self.close_button.setVisible(signal == "tumor")
        self._load()

    def _load(self, count: int | None = None) -> None:
        signal, within, slide = self.signal, self._within, self.workspace.slide

        def card(view: EvidenceView, field: LookField) -> Card:
            if stored := view.store.image(field.anchor):
                picture: Pixels | None = unpack_image(stored)
            else:
                picture = slide.read(field.box, (2 * FIELD_PX, 2 * FIELD_PX)) if slide else None
            return Card(
                field.box, picture, field.power if field.anchor.startswith("look-") else None, field.description
            )

        def work(bank: Bank, _: Monitor) -> tuple[list[LookField], list[Card]]:
            view = bank.within(within).view
            fields = guided_look(view, signal, min(count or count_to_go_on(view, signal), MOST_FIELDS))
            return fields, [card(view, field) for field in fields]

        def show(found: tuple[list[LookField], list[Card]]) -> None:
            if signal == self.signal:
                self.fields, cards = found
                self.gallery.show_cards(cards, next((i for i, one in enumerate(self.fields) if not one.call), 0))
                self._follow_bank(busy=False)
                self.gallery.show_current(move=True)
                typing = QApplication.focusWidget()
                if not (isinstance(typing, QLineEdit) and typing.text()):  # or its rest would be taken for Y and X
                    self.gallery.pictures.setFocus()

        self.workspace.run("Finding the fields", work, show)

    def _follow_bank(self, busy: bool) -> None:
        """Once all is saved, the ticks are the bank's, so that they follow an undo or a failed save."""
        if not busy and self.workspace.view and self.isVisible():
            saved = {name: status == "present" for name, status in calls_on(self.view, self.signal).items()}
            captions = [f"Field {number}" for number in range(1, len(self.fields) + 1)]
            self.gallery.show_calls(captions, [saved.get(field.anchor) for field in self.fields])
            self.gallery.show_current(move=False)
            self._show_outcome()

    @property
    def _outcome(self) -> bool | None:
        """What the calls so far come to."""
        calls = self.gallery.calls
        return True if True in calls else False if calls and None not in calls else None

    def _show_outcome(self) -> None:
        is_tumor, outcome = self.signal == "tumor", self._outcome
        hint = (TUMOR_HINTS if is_tumor else HINTS)[outcome]
        self.gallery.hint.setText(hint.format(label=self.view.label(self.signal), count=len(self.fields)))
        self.settle_button.setText(SETTLE[outcome] if is_tumor else "Done (Enter)")
        self.settle_button.setEnabled(outcome is not None or not is_tumor)

    def _call(self, index: int, is_shown: bool) -> None:
        signal, field = self.signal, self.fields[index]
        self.workspace.save(lambda bank: call_fields(bank, signal, [(field, is_shown)]))
        self._show_outcome()

    def _settle(self) -> None:
        if self.signal == "tumor" and self._outcome is not None:
            self.workspace.set_has_tumor(self._outcome)
        self._leave()


class MitosesPanel(Page):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self.figures, self._pictures = list[Candidate](), dict[Point, Pixels]()
        self._hot_spot: Sequence[Shown] = ()
        how = "Scan the tumor, or the chosen region, for candidates."
        self.find_button = self.button("Find Mitoses", how, self._find)
        add = tools.add(
            "Add", "Click a figure that was missed.", Gesture.CLICK, lambda at: self._save((at.x, at.y), True)
        )
        self.everywhere = check_box("All", "Show the candidates outside the hot spot too.")
        self.everywhere.toggled.connect(self.outdate)
        self.gallery = Gallery(workspace, FIGURE_PX, self.find_button, add, self.everywhere)
        self.gallery.called.connect(lambda index, is_mitosis: self._save(self.figures[index].point, is_mitosis))
        stack(self, self.gallery)
        workspace.bank_changed.connect(self._forget)

    def _forget(self) -> None:
        self.figures, self._hot_spot = [], ()
        self._pictures.clear()
        self.gallery.show_cards([])
        self.gallery.hint.setText("Press Find Mitoses, then call each candidate with Y or X.")

    def _find(self) -> None:
        def work(bank: Bank, monitor: Monitor) -> None:
            analyze(bank, "mitoses", monitor)

        self.workspace.run("Finding mitoses", work, lambda _: self.layers.fit_slide(), limited=True)

    def refresh(self) -> None:
        slide, pictures, everywhere = self.workspace.slide, self._pictures, self.everywhere.isChecked()

        def work(view: EvidenceView) -> tuple[Measurement, list[Candidate]]:
            listed = [one for one in figures(view) if everywhere or one.in_hot_spot or one.status == "confirmed"]
            # However many they are, all that the count waits for must be there to review.
            awaited = [one for one in listed[MOST_FIGURES:] if one.in_hot_spot and one.score >= LIKELY]
            for one in (shown := listed[:MOST_FIGURES] + awaited):
                if slide and one.point not in pictures:
                    pictures[one.point] = slide.read(view.grid.box_around(one.point, FIGURE_UM), (FIGURE_PX, FIGURE_PX))
            return measure(view, "mitotic_count"), shown

        if self.view.table("mitoses"):
            self.measure(work, lambda found: self._fill(*found))

    def _fill(self, measured: Measurement, shown: list[Candidate]) -> None:
        before, points = [one.point for one in self.figures], [one.point for one in shown]
        current = before[self.gallery.pictures.currentRow()] if before else None
        self.figures, self._hot_spot = shown, measured.evidence
        self.gallery.hint.setText(measured.sentence)
        if points != before:
            cards = [Card(self.view.grid.box_around(one, FIGURE_UM), self._pictures.get(one), 40) for one in points]
            waiting = [index for index, one in enumerate(shown) if one.status == "candidate"]
            # The next key must call the figure that the user is looking at.
            start = next((index for index in waiting if points[index] == current), waiting[0] if waiting else 0)
            self.gallery.show_cards(cards, start)
        self.gallery.show_calls([f"{one.score:.2f}" for one in shown], [CALLS[one.status] for one in shown])
        self._mark_on_slide()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.figures and not self.workspace.jobs.busy:  # or they are about to be listed anew
            self._mark_on_slide()

    def _mark_on_slide(self) -> None:
        self.layers.show_measured(self._hot_spot)
        self.gallery.show_current(move=False)

    def _save(self, point: Point, is_mitosis: bool) -> None:
        confirm, reject = ([point], []) if is_mitosis else ([], [point])
        self.workspace.save(lambda bank: call_candidates(bank, "mitoses", confirm, reject))
