"""Small Qt parts that the panels share. Text from users and models is always shown as plain text."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

from qtpy.QtCore import QObject, QSize, Qt, QTimer
from qtpy.QtGui import QIcon, QImage, QPixmap
from qtpy.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QPushButton,
    QScrollArea,
    QShortcut,
    QSizePolicy,
    QSlider,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ..core.boxes import Pixels
from ..evidence.colors import RGB

Action = Callable[[], object]
W = TypeVar("W", bound=QWidget)
MESSAGE_MARGINS_PX = 12
GRAY = "#8a9099"  # readable in napari's dark and light themes


def tip(text: str) -> str:
    """Qt takes any tooltip that looks like HTML for HTML, and wraps only those."""
    return f"<p>{escape(without_flags(text))}</p>"


def without_flags(message: str) -> str:
    """A message names its command-line flag or command in brackets, which the dock leaves out."""
    return re.sub(r" \((--[a-z-]+|`slidebank [^`]*`)\)", "", message)


def hex_color(color: RGB) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)


def with_tip(widget: W, tooltip: str) -> W:
    widget.setToolTip(tip(tooltip))
    return widget


def enable(is_on: object, *widgets: QWidget) -> None:
    for widget in widgets:
        widget.setEnabled(bool(is_on))


def timer(parent: QObject, delay_ms: int, action: Action) -> QTimer:
    """It acts once, that long after it was last started."""
    made = QTimer(parent, singleShot=True, interval=delay_ms)
    made.timeout.connect(action)
    return made


def bind_keys(widget: QWidget, actions: Mapping[str, Action], *, needs_focus: bool = False) -> None:
    """Unless the widget needs the focus, they work anywhere in the window while it shows, except in a text box."""
    context = Qt.ShortcutContext.WidgetWithChildrenShortcut if needs_focus else Qt.ShortcutContext.WindowShortcut
    for key, action in actions.items():
        QShortcut(key, widget, context=context).activated.connect(action)


def button(text: str, tooltip: str, action: Action, width: int | None = None) -> QPushButton:
    made = with_tip(QPushButton(text), tooltip)
    made.clicked.connect(lambda: action())
    if width:
        made.setFixedWidth(width)
    return made


def menu_of(parent: QWidget, actions: Mapping[str, Action]) -> QMenu:
    menu = QMenu(parent)
    for text, action in actions.items():
        menu.addAction(text).triggered.connect(lambda _=False, action=action: action())
    return menu


def menu_button(tooltip: str, actions: Mapping[str, Action]) -> QPushButton:
    made = button("•••", tooltip, lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())), width=32)
    made.setAccessibleName(tooltip)
    menu = menu_of(made, actions)
    return made


def check_box(text: str, tooltip: str, *, checked: bool = False) -> QCheckBox:
    made = with_tip(QCheckBox(text), tooltip)
    made.setChecked(checked)
    return made


def slider(name: str, tooltip: str, value: int = 0, limits: tuple[int, int] = (0, 100)) -> QSlider:
    made = with_tip(QSlider(Qt.Orientation.Horizontal), tooltip)
    made.setAccessibleName(name)
    made.setRange(*limits)
    made.setValue(value)
    return made


class Choice(QComboBox):
    """A list of values, each with its text. A long text does not widen it."""

    def __init__(self, tooltip: str, texts: Mapping[Any, str] = {}, letters: int = 0, list_px: int = 0) -> None:
        super().__init__()
        with_tip(self, tooltip).setAccessibleName(tooltip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.view().setMinimumWidth(list_px)
        self.offer(texts)

    def values(self) -> list[Any]:
        return [self.itemData(index) for index in range(self.count())]

    def offer(self, texts: Mapping[Any, str]) -> None:
        """The chosen value stays chosen, if it is still there."""
        chosen = self.currentData()
        self.clear()
        for value, text in texts.items():
            self.addItem(text, value)
        self.choose(chosen)

    def choose(self, value: object) -> None:
        """Or the first, if there is no such value."""
        self.setCurrentIndex(values.index(value) if value in (values := self.values()) else 0)


def label(text: str = "") -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setWordWrap(True)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # or a long path would widen the dock
    made.setSizePolicy(policy)
    return made


def heading(text: str) -> QLabel:
    made = label(text)
    made.setStyleSheet("font-weight: bold; margin-top: 2px")
    return made


class Message(QScrollArea):
    """Text that keeps its height, so that nothing moves under the mouse when it changes."""

    def __init__(self, lines: int) -> None:
        super().__init__()
        self._label, self._lines = label(), lines
        self._label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setWidget(self._label)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        self._label.ensurePolished()  # napari's style sheet sets the font
        return QSize(100, (self._label.fontMetrics().lineSpacing() + 1) * self._lines + MESSAGE_MARGINS_PX)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def text(self) -> str:
        return self._label.text()

    def setText(self, text: str, style: str = "") -> None:
        self._label.setText(text)
        self._label.setStyleSheet(style)
        self.setToolTip(text and tip(text))

    def clear(self) -> None:
        self.setText("")


def line_edit(placeholder: str, on_enter: Action | None = None) -> QLineEdit:
    made = with_tip(QLineEdit(), placeholder)
    made.setPlaceholderText(placeholder)
    if on_enter:
        made.returnPressed.connect(on_enter)
    return made


def row(*widgets: QWidget, stretch: QWidget | None = None) -> QHBoxLayout:
    _lay_out(layout := QHBoxLayout(), widgets, stretch)
    return layout


def stack(owner: W, *parts: QWidget | QLayout, stretch: QWidget | None = None, at_top: bool = False) -> W:
    _lay_out(layout := QVBoxLayout(owner), parts, stretch)
    if at_top:
        layout.addStretch(1)
    return owner


def _lay_out(layout: QBoxLayout, parts: Sequence[QWidget | QLayout], stretch: QWidget | None) -> None:
    layout.setSpacing(4)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, int(part is stretch))
        else:
            layout.addLayout(part)


def plain_table() -> QTableWidget:
    table = QTableWidget()
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    for header in (table.verticalHeader(), table.horizontalHeader()):
        header.setMinimumSectionSize(18)
        header.setDefaultSectionSize(20)
        header.setStyleSheet("QHeaderView::section { padding: 0 3px }")
    return table


def table_cell(text: str, tooltip: str, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tip(tooltip))
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item


def picture_list(picture_px: int, color: str, chosen: Callable[[int], object]) -> QListWidget:
    """A click on the current picture chooses it again, after the user has panned away."""
    pictures = QListWidget()
    pictures.setViewMode(QListWidget.ViewMode.IconMode)
    pictures.setMovement(QListWidget.Movement.Static)
    pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
    pictures.setIconSize(QSize(picture_px, picture_px))
    pictures.setStyleSheet(f"QListWidget::item {{ padding: 0 }} QListWidget::item:selected {{ background: {color} }}")
    pictures.currentRowChanged.connect(chosen)
    pictures.itemClicked.connect(lambda: chosen(pictures.currentRow()))
    return pictures


def image_of(pixels: Pixels) -> QImage:
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def icon_of(pixels: Pixels) -> QIcon:
    picture = QPixmap.fromImage(image_of(pixels))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint the stain
    return icon


def shrunk(image: QImage, size: QSize) -> QImage:
    return image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
