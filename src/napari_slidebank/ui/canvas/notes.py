"""Notes on the canvas. Qt draws them, so that their words and arrowheads are as large at any power."""

from functools import partial

import numpy as np
import shapely
from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QLineEdit, QWidget

from ...bank.records import Point
from ...bank.work import Note
from ...evidence.colors import NOTE_COLOR
from ...evidence.edit import remarks
from ..controls import Action, label, menu_of, stack, tip
from ..frame import Vertices
from ..tools import ARROW_PX, Gesture, Toolbox
from ..workspace import Workspace
from .floating import Floating, canvas_of

HOW = "Drag an arrow to what you want to point out, or click it. Then write your note."
SHORTEST_ARROW_PX, WIDEST_TEXT_PX = 24, 200
ARROW = np.array([(0, 0), (13, 5.5), (13, 1.1), (np.inf, 1.1), (np.inf, -1.1), (13, -1.1), (13, -5.5)])  # from its tip


class NoteLabel(Floating):
    """From afar, and without words, it is just the note's number."""

    def __init__(self, workspace: Workspace, note: Note, edit: Action) -> None:
        super().__init__(workspace)
        remove = partial(workspace.save, partial(remarks.remove_note, number=note.number))
        self.note, self.menu, self.words = note, menu_of(self, {"Edit…": edit, "Remove": remove}), label()
        self.words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        stack(self, self.words)
        self.words.setStyleSheet("background: white; color: black; font-size: 12px")
        self.setToolTip(tip(f"{note.text} (Click to edit or remove.)".strip()))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_at(self, tail: Vertices, away: Vertices, is_far: bool) -> None:
        """Its nearest side touches the arrow's tail."""
        text = str(self.note.number) if is_far or not self.note.text else self.note.text
        if text != self.words.text():
            self.words.setText(text)
            self.words.ensurePolished()
            width = min(self.words.fontMetrics().horizontalAdvance(text) + 16, WIDEST_TEXT_PX)
            self.setFixedSize(width, self.words.heightForWidth(width))
        half = np.array([self.width(), self.height()]) / 2
        self.move(*np.rint(tail + away * min(half / np.maximum(abs(away), 1e-9)) - half).astype(int).tolist())
        self.show()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.menu.popup(event.globalPosition().toPoint())


class Notes(QWidget):
    """A clear sheet over the canvas, which holds the arrows."""

    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(canvas := canvas_of(workspace))
        self._workspace, self._canvas, self._is_on = workspace, canvas, False
        self.labels: list[NoteLabel] = []
        self._arrows: list[QPolygonF] = []
        self._tools = tools
        self.button = tools.add("Note", HOW, Gesture.ARROW, lambda arrow: self._write("", *arrow.coords))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        workspace.destroyed.connect(self.deleteLater)
        workspace.evidence_changed.connect(self._follow)
        workspace.zoomed.connect(self._place)

    def set_shown(self, shown: bool) -> None:
        self._is_on = shown
        self._place()

    def _follow(self) -> None:
        kept = list(self._workspace.view.work.notes.values()) if self._workspace.view else []
        if kept != [one.note for one in self.labels]:
            for one in self.labels:
                one.hide()
                one.deleteLater()
            self.labels = [self._label(note) for note in kept]
            for widget in (*self.labels, self):
                widget.lower()  # under the bar, the legend and the overview map
        self._place()

    def _label(self, note: Note) -> NoteLabel:
        return NoteLabel(self._workspace, note, partial(self._write, note.text, note.tail, note.tip, note.number))

    def _place(self) -> None:
        layers, self._arrows = self._workspace.layers, []
        for one in self.labels:
            ends = layers and shapely.LineString([one.note.tail, one.note.tip])
            if not (self._is_on and layers and shapely.box(*layers.on_screen().edges).intersects(ends)):
                one.hide()
                continue
            tail, point = (np.array(layers.to_screen(end)) for end in (one.note.tail, one.note.tip))
            length = float(np.linalg.norm(tail - point))
            away, drawn = (tail - point) / length, max(length, SHORTEST_ARROW_PX)
            corners = point + ARROW.clip(max=drawn) @ np.array([away, (-away[1], away[0])])
            self._arrows.append(QPolygonF([QPointF(*corner) for corner in corners.tolist()]))
            one.show_at(point + away * drawn, away, is_far=layers.display.is_far and length < ARROW_PX)
        self.setGeometry(self._canvas.rect())
        self.setVisible(bool(self._arrows))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for arrow in self._arrows:
                (path := QPainterPath()).addPolygon(arrow)
                path.closeSubpath()
                painter.strokePath(path, QPen(QColor("white"), 2.5))  # so that it shows on dark nuclei too
                painter.fillPath(path, QColor(*NOTE_COLOR))

    def _write(self, text: str, tail: Point, point: Point, number: int | None = None) -> None:
        def save(text: str) -> None:
            self._workspace.save(lambda bank: remarks.write_note(bank, text, point, tail, number))

        dialog = self._workspace.prompt("Note", "What does the arrow show?", save, text)
        for field in dialog.findChildren(QLineEdit):
            field.setMaxLength(remarks.LONGEST_TEXT)
        dialog.finished.connect(self._tools.put_down)
        dialog.open()
