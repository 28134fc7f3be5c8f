"""Asking the user: for a file, for consent, or with a form."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from magicgui.widgets import FileEdit, create_widget
from qtpy.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QMessageBox, QWidget

from .controls import stack, tip


def file_to_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or ""), f"{kinds};;All files (*)")
    return Path(name) if name else None


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return Path(name) if (name := QFileDialog.getExistingDirectory(parent, title)) else None


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: str) -> tuple[Path | None, str]:
    """The file and the chosen kind. A name typed without an ending gets that kind's."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(suggested), kinds)
    if not name:
        return None, kind
    ending = kind.partition("*")[2].rstrip(")") or suggested.suffix
    return Path(name if Path(name).suffix else name + ending), kind


def confirm(parent: QWidget, title: str, warning: str) -> bool:
    return QMessageBox.question(parent, title, tip(f"{warning} Go on?")) == QMessageBox.StandardButton.Yes


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int, *, can_cancel: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.rows, self.buttons = QFormLayout(), QDialogButtonBox(QDialogButtonBox.StandardButton.Ok)
        if can_cancel:
            self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        stack(self, self.rows, self.buttons).setContentsMargins(10, 10, 10, 10)

    def add_fields(self, model: type) -> dict[str, Any]:
        """A magicgui widget for each field of a dataclass that says how it is asked for."""
        form = dict[str, Any]()
        for field in filter(lambda one: one.metadata, fields(model)):
            kind = (get_args(field.type) or [field.type])[0]
            options = {**field.metadata, "tooltip": tip(field.metadata["tooltip"])}
            name = options.pop("label")
            made = form[field.name] = create_widget(annotation=kind, name=field.name, label=name, options=options)
            if isinstance(typed := getattr(made, "line_edit", made).native, QLineEdit):
                typed.setPlaceholderText(field.metadata["tooltip"])
            self.rows.addRow("" if kind is bool else name, made.native)
        return form


def values_of(form: Mapping[str, Any]) -> dict[str, Any]:
    """What is left empty is None."""
    return {name: _value(widget) for name, widget in form.items()}


def _value(widget: Any) -> Any:
    if isinstance(widget, FileEdit):
        return Path(text).expanduser() if (text := widget.line_edit.value.strip()) else None
    value = widget.value
    return value if isinstance(value, bool) else (value.strip() if isinstance(value, str) else value) or None
