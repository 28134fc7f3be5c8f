"""A study's readable table as a Qt model."""

import base64
from typing import Any, NamedTuple

from qtpy.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from qtpy.QtGui import QColor, QImage

from ...evidence.amounts import number
from ...studies.listing import Entry
from ...studies.readable import STATE, Table
from ...studies.results import STATUSES, Result
from ..controls import GRAY, shrunk, tip, without_flags

Role = Qt.ItemDataRole
SORTED_BY = Role.UserRole
LOOK = "Needs a look"
MARKS = {"signed off": "✔ signed off", "changed": "changed since sign-off"}


class Cell(NamedTuple):
    text: str
    key: str | float  # to sort by
    more: str = ""


def why_look(entry: Entry) -> str:
    return without_flags(" ".join([*(entry.digest.doubts if entry.digest else ()), entry.reason]).strip())


def _heading(result: Result) -> str:
    """In two lines that are as even as can be."""
    words = result.heading.split()
    halves = ((" ".join(words[:end]), " ".join(words[end:])) for end in range(1, len(words) + 1))
    return "\n".join(min(halves, key=lambda lines: max(map(len, lines)))).strip()


class StudyModel(QAbstractTableModel):
    """The texts, the results, and what needs a look."""

    def __init__(self) -> None:
        super().__init__()
        self.show(Table([], [], []))

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self._texts = table, list(table.texts.items())
        self.results = dict(enumerate(table.numbers, len(self._texts)))  # by their columns
        self.headings = [*table.texts, *map(_heading, table.numbers), LOOK]
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings) if self.table.rows else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_shown = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.headings[section] if is_shown and section < len(self.headings) else None

    def data(self, index: QModelIndex | Any, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.DecorationRole and column == 0 and (digest := self.table.groups[row][0].digest):
            return shrunk(QImage.fromData(base64.b64decode(digest.thumbnail)), QSize(26, 26))
        if role == Role.TextAlignmentRole and column in self.results:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and column in self.results:
            return QColor(GRAY) if self._cell(row, column).key == -1 else None
        if role not in (Role.DisplayRole, Role.ToolTipRole, SORTED_BY):
            return None
        text, key, more = self._cell(row, column)
        return text if role == Role.DisplayRole else key if role == SORTED_BY else tip(more or text)

    def _cell(self, row: int, column: int) -> Cell:
        entries = self.table.groups[row]
        if column < len(self._texts):
            heading, text = self._texts[column][0], self._texts[column][1][row]
            if heading == STATE:
                signed = "; ".join(one.digest.signed_off for one in entries if one.digest and one.digest.signed_off)
                return Cell(MARKS.get(text, text), text, signed)
            return Cell(text, text.zfill(12) if text.isdecimal() else text.casefold())
        if column not in self.results:
            entry = max(entries, key=lambda one: one.urgency)
            return Cell(why_look(entry), -float(entry.urgency))
        if (found := self.table.numbers[result := self.results[column]][row]).value is None:
            return Cell("provisional" if found.provisional else "–", -1.0, found.reason or "")
        if result.is_finding:
            return Cell(STATUSES[found.value], found.value)
        shown = number(found.value, result.unit, found.interval is not None)
        return Cell(shown, found.value, found.shown(result.unit).text)
