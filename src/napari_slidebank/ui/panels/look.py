"""A guided look in the gallery. That for tumor has a last step, which settles it for the slide."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QShortcut, QWidget

from ...bank.arrays import unpack_image
from ...bank.work import Region
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.looks import DOZEN, MOST_FIELDS, LookField, call_fields, calls_on, count_to_go_on, guided_look
from ..controls import button, focus_unless_typing, stack
from ..gallery import Card, Gallery
from ..workspace import Workspace

PICTURE_PX = 112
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


class LookPanel(QWidget):
    finished = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.signal, self.fields = workspace, "tumor", list[LookField]()
        self._calls: dict[str, bool] = {}
        self._within: str | Region | None = None
        self.settle_button = button("", "Leave the gallery. For tumor, record your word on the slide.", self._settle)
        self.more_button = button("More", "Add the next dozen fields.", lambda: self._load(len(self.fields) + DOZEN))
        self.close_button = button("Close", "Your calls on single fields are kept.", self.finished.emit)
        buttons = self.settle_button, self.more_button, self.close_button
        self.gallery = Gallery(workspace, PICTURE_PX, *buttons)
        self.gallery.called.connect(self._call)
        for key in ("Return", "Enter"):  # only from here, since Enter in the question box asks
            shortcut = QShortcut(key, self)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(self.settle_button.click)
        stack(self, self.gallery)
        workspace.jobs.busy_changed.connect(self._follow_bank)

    def start(self, signal: str, within: str | Region | None = None) -> None:
        """The fields keep their order until the next start, though a call may change the map."""
        self._workspace.deselect()
        self.signal, self._within, self.fields = signal, None if signal == "tumor" else within, []
        self.gallery.show_cards([])
        self.more_button.setVisible(signal != "tumor")
        self.close_button.setVisible(signal == "tumor")
        self._load()

    def _load(self, count: int | None = None) -> None:
        signal, within, slide = self.signal, self._within, self._workspace.slide

        def work(bank: Bank, _: Monitor) -> tuple[list[LookField], list[Card]]:
            view, cards = bank.within(within).view, []
            fields = guided_look(view, signal, min(count or count_to_go_on(view, signal), MOST_FIELDS))
            for field in fields:
                stored = view.store.image(field.anchor)
                picture = unpack_image(stored) if stored else None
                if slide and picture is None:
                    picture = slide.read(field.box, (2 * PICTURE_PX, 2 * PICTURE_PX))
                cards.append(
                    Card(
                        field.box, picture, field.power if field.anchor.startswith("look-") else None, field.description
                    )
                )
            return fields, cards

        def show(found: tuple[list[LookField], list[Card]]) -> None:
            if signal == self.signal:
                self.fields = found[0]
                self.gallery.show_cards(found[1], next((i for i, one in enumerate(self.fields) if not one.call), 0))
                self._follow_bank(busy=False)
                self.gallery.show_current(move=True)
                focus_unless_typing(self.gallery.pictures)

        self._workspace.run("Finding the fields", work, show)

    def _follow_bank(self, busy: bool) -> None:
        """Once all is saved, the ticks are the bank's, so that they follow an undo or a failed save."""
        if not busy and (view := self._workspace.view) and self.isVisible():
            self._calls = {name: status == "present" for name, status in calls_on(view, self.signal).items()}
            self._show_calls()
            self.gallery.show_current(move=False)

    @property
    def _is_shown(self) -> bool | None:
        """What the calls so far come to."""
        calls = [self._calls.get(field.anchor) for field in self.fields]
        return True if True in calls else False if calls and None not in calls else None

    def _show_calls(self) -> None:
        view, is_tumor, is_shown = self._workspace.view, self.signal == "tumor", self._is_shown
        captions = [f"Field {number}" for number in range(1, len(self.fields) + 1)]
        self.gallery.show_calls(captions, [self._calls.get(field.anchor) for field in self.fields])
        hint = (TUMOR_HINTS if is_tumor else HINTS)[is_shown]
        self.gallery.hint.setText(hint.format(label=view and view.label(self.signal), count=len(self.fields)))
        self.settle_button.setText(SETTLE[is_shown] if is_tumor else "Done (Enter)")
        self.settle_button.setEnabled(is_shown is not None or not is_tumor)

    def _call(self, index: int, is_shown: bool) -> None:
        signal, field = self.signal, self.fields[index]
        self._calls[field.anchor] = is_shown
        self._workspace.save(lambda bank: call_fields(bank, signal, [(field, is_shown)]))
        self._show_calls()

    def _settle(self) -> None:
        if self.signal == "tumor":
            self._workspace.set_has_tumor(self._is_shown)
        self.finished.emit()
