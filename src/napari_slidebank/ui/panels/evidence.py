"""The pixels behind whatever was clicked: thumbnails, a description, and steps through them."""

from collections.abc import Mapping

from qtpy.QtCore import QSignalBlocker, QSize, Qt, Signal
from qtpy.QtWidgets import QListWidgetItem
from superqt import QElidingLabel

from ...core.boxes import Box, Pixels
from ..controls import Message, enable, icon_of, picture_list, row, stack, tip, with_tip
from ..frame import Role
from ..jobs import Jobs, ignore
from ..panel import Panel
from ..selection import THUMBNAIL_PX, Selection, select_anchor, select_signal
from ..workspace import Workspace
from .findings import ReviewBar

NOTHING_CHOSEN = "Click a finding, an answer or a number, and the tissue behind it shows here."
READ_AT_ONCE = 8  # thumbnails; as many as the strip shows


class EvidencePanel(Panel):
    similar_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.selection, self._reading = Selection(""), Jobs(workspace)
        self._thumbnails = dict[Box, Pixels | None]()  # those of the selection that have been read
        self.title = QElidingLabel()
        self.title.setTextFormat(Qt.TextFormat.PlainText)
        self.title.setStyleSheet("font-weight: bold")
        self.previous_button = self.button("◀", "Go to the previous place.", lambda: self._step(-1), width=32)
        self.next_button = self.button("▶", "Go to the next place.", lambda: self._step(1), width=32)
        how = "Go through the best fields for this finding, with Y and X."
        self.look_button = self.button("Review…", how, self._look)
        self.like_button = self.button("Similar", "Find more tissue like the place shown.", self.similar_wanted.emit)
        strip = self.strip = picture_list(THUMBNAIL_PX, "cyan", self._go)
        strip.setWrapping(False)
        strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        strip.setFixedHeight(THUMBNAIL_PX + 10)
        self.description, self.review = Message(lines=3), ReviewBar(workspace)
        buttons = self.look_button, self.like_button, self.previous_button, self.next_button
        stack(self, row(self.title, *buttons, stretch=self.title), strip, self.description, self.review)
        workspace.selected.connect(self._show)
        workspace.evidence_changed.connect(self._follow_evidence)

    def _look(self) -> None:
        self.workspace.look_wanted.emit(self.selection.signal, self.workspace.region, ignore)

    def _show(self, selection: Selection) -> None:
        self.selection, workspace = selection, self.workspace
        with_tip(self.title, selection.title).setText(selection.title or "Evidence")
        enable(selection.signal, self.look_button)
        enable(selection.places, self.like_button)
        enable(len(selection.places) > 1, self.previous_button, self.next_button)
        with QSignalBlocker(self.strip):
            self.strip.clear()
            for place in selection.places:
                item = QListWidgetItem(self.strip)
                item.setToolTip(tip(place.description))
                item.setSizeHint(QSize(THUMBNAIL_PX + 6, THUMBNAIL_PX + 6))
            self.strip.setCurrentRow(selection.start)
        known, self._thumbnails = self._thumbnails, {}
        self._show_thumbnails(known)
        if workspace.view and selection.title:
            self.layers.show_signal(self.view, selection.signals[0] if selection.signals else None)
        if workspace.layers:
            self.layers.show_measured(selection.shown)
        self._go(self.strip.currentRow(), jump=selection.jump)

    def _show_thumbnails(self, read: Mapping[Box, Pixels | None]) -> None:
        """Then read the next few in the background, the nearest to the current one first."""
        places, view, slide = self.selection.places, self.workspace.view, self.workspace.slide
        for index, place in enumerate(places):
            if place.box in read:
                pixels = self._thumbnails[place.box] = read[place.box]
                if pixels is None:
                    self.strip.item(index).setText("no picture")
                else:
                    self.strip.item(index).setIcon(icon_of(pixels))
        order = sorted(range(len(places)), key=lambda index: abs(index - self.strip.currentRow()))
        if view and (due := [places[i] for i in order if places[i].box not in self._thumbnails][:READ_AT_ONCE]):
            self._reading.request(lambda: {one.box: one.thumbnail(view, slide) for one in due}, self._show_thumbnails)

    def _follow_evidence(self) -> None:
        """After a review, show the same signal or anchor as it now stands, without moving the view."""
        view, old, place = self.workspace.view, self.selection, self.workspace.place
        if view and old.anchor in view.anchors:
            fresh = select_anchor(view, view.anchors[old.anchor])
        elif view and old.signal and old.signal in view.findings:
            fresh = select_signal(view, old.signal)
        else:
            fresh = old if view and not old.shown else Selection("")
        self._show(fresh.starting_at(place.item if place else None, jump=False))

    def _step(self, by: int) -> None:
        self.strip.setCurrentRow((self.strip.currentRow() + by) % self.strip.count())

    def _go(self, index: int, jump: bool = True) -> None:
        selection, workspace = self.selection, self.workspace
        place = workspace.place = selection.places[index] if 0 <= index < len(selection.places) else None
        lines = [selection.note if selection.title else NOTHING_CHOSEN]
        if place:
            where = f"{index + 1} of {len(selection.places)}, at x {place.box.x}, y {place.box.y}."
            lines.insert(0 if selection.anchor is None else 1, f"{where} {place.description}")
        self.description.setText("\n".join(filter(None, lines)))
        self.review.offer(selection, place)
        if workspace.layers:
            boxes = [] if selection.shown else [one.box for one in selection.places]
            workspace.layers.highlight(boxes, selection.caliper, place.box if place else None)
        if place and workspace.layers:
            if not workspace.slide and (pixels := place.picture(self.view, None)) is not None:
                self.layers.put(self.layers.frame.stored_picture(Role.STORED_PATCH, pixels, place.box))
            if jump:
                workspace.layers.jump_to(place.box)
