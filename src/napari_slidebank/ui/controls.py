"""Small Qt parts that the panels share. Text from users and models is always shown as plain text."""

import re
from collections.abc import Callable
from html import escape
from pathlib import Path

from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QIcon, QImage, QPixmap
from qtpy.QtWidgets import (
    QApplication,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QListWidget,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ..core.boxes import Pixels
from ..evidence.colors import RGB

MESSAGE_MARGINS_PX = 12


def tip(text: str) -> str:
    """Qt takes any tooltip that looks like HTML for HTML, and wraps only those."""
    return f"<p>{escape(without_flags(text))}</p>"


def without_flags(message: str) -> str:
    """A message names its command-line flag or command in brackets, which the dock leaves out."""
    return re.sub(r" \((--[a-z-]+|`slidebank [^`]*`)\)", "", message)


def hex_color(color: RGB) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)


def button(text: str, tooltip: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip(tooltip))
    made.clicked.connect(lambda: action())
    return made


def menu_button(tooltip: str, actions: dict[str, Callable[[], object]]) -> QPushButton:
    menu = QMenu(made := button("•••", tooltip, lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft()))))
    for text, action in actions.items():
        menu.addAction(text).triggered.connect(lambda _=False, action=action: action())
    made.setAccessibleName(tooltip)
    made.setFixedWidth(32)
    return made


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


def focus_unless_typing(widget: QWidget) -> None:
    """Or the rest of a question would be taken for Y and X."""
    typing = QApplication.focusWidget()
    if not (isinstance(typing, QLineEdit) and typing.text()):
        widget.setFocus()


def line_edit(placeholder: str, on_enter: Callable[[], object] | None = None) -> QLineEdit:
    made = QLineEdit()
    made.setPlaceholderText(placeholder)
    made.setToolTip(tip(placeholder))
    if on_enter:
        made.returnPressed.connect(on_enter)
    return made


def text_box(placeholder: str, lines: int) -> QPlainTextEdit:
    made = QPlainTextEdit()
    made.setPlaceholderText(placeholder)
    made.setTabChangesFocus(True)
    made.setFixedHeight(made.fontMetrics().lineSpacing() * lines + 14)
    return made


def image_of(pixels: Pixels) -> QImage:
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def icon_of(pixels: Pixels) -> QIcon:
    picture = QPixmap.fromImage(image_of(pixels))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint the stain
    return icon


def gallery_of(picture_px: int, chosen: Callable[[int], object]) -> QListWidget:
    """Captioned pictures in rows. A click on the current one chooses it again, after the user has panned away."""
    gallery = QListWidget()
    gallery.setViewMode(QListView.ViewMode.IconMode)
    gallery.setMovement(QListView.Movement.Static)
    gallery.setResizeMode(QListView.ResizeMode.Adjust)
    gallery.setIconSize(QSize(picture_px, picture_px))
    gallery.setGridSize(QSize(picture_px + 8, picture_px + 24))
    gallery.setStyleSheet("QListWidget::item { padding: 0 } QListWidget::item:selected { background: teal }")
    gallery.currentRowChanged.connect(chosen)
    gallery.itemClicked.connect(lambda: chosen(gallery.currentRow()))
    return gallery


def row(*widgets: QWidget, stretch: QWidget | None = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(4)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return layout


def stack(owner: QWidget, *parts: QWidget | QLayout, stretch: QWidget | None = None) -> QWidget:
    layout = QVBoxLayout(owner)
    layout.setSpacing(4)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, int(part is stretch))
        else:
            layout.addLayout(part)
    return owner


def file_to_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or ""), f"{kinds};;All files (*)")
    return Path(name) if name else None


def files_to_open(parent: QWidget, title: str, kinds: str, folder: Path) -> list[Path]:
    return list(map(Path, QFileDialog.getOpenFileNames(parent, title, str(folder), kinds)[0]))


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: str) -> tuple[Path | None, str]:
    """The file and the chosen kind. A name typed without an ending gets that kind's."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(suggested), kinds)
    if not name:
        return None, kind
    ending = kind.partition("*")[2].rstrip(")") or suggested.suffix
    return Path(name if Path(name).suffix else name + ending), kind


def confirm(parent: QWidget, title: str, warning: str) -> bool:
    return QMessageBox.question(parent, title, tip(f"{warning} Go on?")) == QMessageBox.StandardButton.Yes
