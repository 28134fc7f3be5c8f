"""The one box for questions, statements and searches."""

from typing import NamedTuple

from qtpy.QtCore import QStringListModel, Signal
from qtpy.QtWidgets import QCompleter, QMenu, QPlainTextEdit, QWidget, QWidgetAction

from ...language import suggestions
from ..controls import button, check_box, label, line_edit, row, stack, tip

PROMPTS = {False: "Ask, or type a statement to check", True: "Ask the panel"}
HELP = "Ask a question, paste a statement to have it checked, or search with: find fat"


class Typed(NamedTuple):
    text: str
    options: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = None  # other answers for the panel to weigh; None does not ask the panel


class QuestionBox(QWidget):
    entered = Signal(object)  # a Typed

    def __init__(self) -> None:
        super().__init__()
        self.text = line_edit(PROMPTS[False], self._enter)
        self.text.setObjectName("question")
        self.text.setToolTip(tip(HELP))
        self.suggested = QStringListModel(self)
        completer = QCompleter(self.suggested, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.text.setCompleter(completer)
        self.text.textEdited.connect(lambda typed: self.suggested.setStringList(suggestions(typed, 5)))

        self.options = line_edit("Such as: tumor; fat", self._enter)
        how = "Have answers checked for logic, against references and against the tissue. Slower."
        self.panel = check_box("Ask the panel", how)
        self.panel.toggled.connect(lambda on: self.text.setPlaceholderText(PROMPTS[on]))
        self.pasted = QPlainTextEdit(tabChangesFocus=True)
        self.pasted.setPlaceholderText("Other answers for the panel to weigh, one on each line")
        self.pasted.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 14)
        self.pasted.setEnabled(False)
        self.panel.toggled.connect(self.pasted.setEnabled)
        form = stack(QWidget(), label("Answers to choose from"), self.options, self.panel, self.pasted)
        form.setContentsMargins(8, 8, 8, 8)
        form.setMinimumWidth(360)
        self._popup, holder = QMenu(self), QWidgetAction(self)
        holder.setDefaultWidget(form)
        self._popup.addAction(holder)
        more = button("▾", "Give answers to choose from, or ask the panel.", self._show_form, width=22)
        stack(self, row(self.text, more, stretch=self.text))

    def give_back(self, typed: Typed) -> None:
        """What could not be answered, unless the next is being typed."""
        if not self.text.text():
            self.text.setText(typed.text)
            self.options.setText("; ".join(typed.options))
            self.pasted.setPlainText("\n".join(typed.candidates or ()))

    def _show_form(self) -> None:
        self._popup.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.options.setFocus()

    def _enter(self) -> None:
        """The box is emptied at once, so that the next question can be typed while this one is answered."""
        self._popup.close()
        options = tuple(filter(None, (one.strip() for one in self.options.text().split(";"))))
        candidates = tuple(self.pasted.toPlainText().splitlines()) if self.panel.isChecked() else None
        if (typed := Typed(self.text.text(), options, candidates)).text.strip():
            for field in (self.text, self.options, self.pasted):
                field.clear()
            self.entered.emit(typed)
        self.text.setFocus()
