"""The pixels behind whatever was clicked: thumbnails, a description, and steps through them."""

from qtpy.QtCore import QSignalBlocker, QSize, Qt, Signal
from qtpy.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget
from superqt import QElidingLabel

from ..controls import Message, button, icon_of, row, stack, tip
from ..frame import Role
from ..pictures import THUMBNAIL_PX, picture_of, thumbnail_of
from ..selection import Place, Selection, select_anchor, select_signal
from ..workspace import Workspace
from .review import ReviewBar

NOTHING_CHOSEN = "Click a finding, an answer or a number, and the tissue behind it shows here."


class EvidencePanel(QWidget):
    similar_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.selection = workspace, Selection("")
        self.title = QElidingLabel()
        self.title.setTextFormat(Qt.TextFormat.PlainText)
        self.title.setStyleSheet("font-weight: bold")
        self.previous_button = button("◀", "Go to the previous place.", lambda: self._step(-1))
        self.next_button = button("▶", "Go to the next place.", lambda: self._step(1))
        for step in (self.previous_button, self.next_button):
            step.setFixedWidth(32)
        self.look_button = button("Review…", "Go through the best fields for this finding, with Y and X.", self._look)
        self.like_button = button("Similar", "Find more tissue like the place shown.", self.similar_wanted.emit)
        strip = self.thumbnails = QListWidget()
        strip.setViewMode(QListView.ViewMode.IconMode)
        strip.setMovement(QListView.Movement.Static)
        strip.setWrapping(False)
        strip.setIconSize(QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        strip.setFixedHeight(THUMBNAIL_PX + 10)
        strip.setStyleSheet("QListWidget::item { padding: 0 } QListWidget::item:selected { background: cyan }")
        strip.currentRowChanged.connect(self._go)
        strip.itemClicked.connect(lambda: self._go(strip.currentRow()))
        self.description = Message(lines=3)
        self.review = ReviewBar(workspace)
        buttons = self.look_button, self.like_button, self.previous_button, self.next_button
        stack(self, row(self.title, *buttons, stretch=self.title), strip, self.description, self.review)
        workspace.selected.connect(self._show)
        workspace.evidence_changed.connect(self._follow_evidence)
        self._show(self.selection)

    def _look(self) -> None:
        self._workspace.look_wanted.emit(self.selection.signal, self._workspace.region, lambda: None)

    def _show(self, selection: Selection) -> None:
        self.selection, workspace = selection, self._workspace
        self.title.setText(selection.title or "Evidence")
        self.title.setToolTip(tip(selection.title))
        self.look_button.setEnabled(bool(selection.signal))
        self.like_button.setEnabled(bool(selection.places))
        for step in (self.previous_button, self.next_button):
            step.setEnabled(len(selection.places) > 1)
        with QSignalBlocker(self.thumbnails):
            self.thumbnails.clear()
            for place in selection.places:
                self.thumbnails.addItem(self._thumbnail(place))
            self.thumbnails.setCurrentRow(selection.start)
        if workspace.layers and workspace.view and selection.title:
            workspace.layers.show_signal(workspace.view, selection.signals[0] if selection.signals else None)
        if workspace.layers:
            workspace.layers.show_measured(selection.shown)
        self._go(self.thumbnails.currentRow(), jump=selection.jump)

    def _follow_evidence(self) -> None:
        """After a review, show the same signal or anchor as it now stands, without moving the view."""
        view, old, place = self._workspace.view, self.selection, self._workspace.place
        if view and old.anchor in view.anchors:
            fresh = select_anchor(view, view.anchors[old.anchor])
        elif view and old.signal and old.signal in view.findings:
            fresh = select_signal(view, old.signal)
        else:
            fresh = old if view and not old.shown else Selection("")
        self._show(fresh.starting_at(place.item if place else None, jump=False))

    def _thumbnail(self, place: Place) -> QListWidgetItem:
        item = QListWidgetItem()
        item.setToolTip(tip(place.description))
        item.setSizeHint(QSize(THUMBNAIL_PX + 6, THUMBNAIL_PX + 6))
        if (pixels := thumbnail_of(self._workspace, place)) is None:
            item.setText("no picture")
        else:
            item.setIcon(icon_of(pixels))
        return item

    def _step(self, by: int) -> None:
        self.thumbnails.setCurrentRow((self.thumbnails.currentRow() + by) % self.thumbnails.count())

    def _go(self, index: int, jump: bool = True) -> None:
        selection, workspace = self.selection, self._workspace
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
            if not workspace.slide and (pixels := picture_of(workspace, place)) is not None:
                workspace.layers.put(workspace.layers.frame.stored_picture(Role.STORED_PATCH, pixels, place.box))
            if jump:
                workspace.layers.jump_to(place.box)
