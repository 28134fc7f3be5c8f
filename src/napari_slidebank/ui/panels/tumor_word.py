"""What the user knows of tumor on this slide."""

from qtpy.QtWidgets import QButtonGroup, QRadioButton, QWidget

from ...evidence.tumor_finding import fields_to_decide
from ..controls import button, row, stack, tip
from ..workspace import Workspace

CHOICES = {
    True: ("Has tumor", "The map then shows where it is, adapted to this slide."),
    False: ("No tumor", "Nothing is then counted as tumor."),
    None: ("Don't know", "The model marks what it suspects, and ranks the fields for you to decide on."),
}


class TumorWord(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._group = workspace, QButtonGroup(self)
        self.buttons = {word: QRadioButton(text) for word, (text, _) in CHOICES.items()}
        for word, choice in self.buttons.items():
            choice.setToolTip(tip(f"{CHOICES[word][1]} You can change this at any time."))
            self._group.addButton(choice)
        self.buttons[None].setChecked(True)
        self._group.buttonClicked.connect(self._chosen)
        how = "Go through the fields that look most like tumor, and decide whether there is any."
        self.decide_button = button("Decide…", how, lambda: workspace.look_wanted.emit("tumor", None, lambda: None))
        self.decide_button.setEnabled(False)
        stack(self, row(*self.buttons.values(), self.decide_button, stretch=self.buttons[None]))
        workspace.slide_changed.connect(lambda: self.buttons[None].setChecked(True))
        workspace.evidence_changed.connect(self._follow)
        workspace.jobs.busy_changed.connect(self._follow)

    @property
    def has_tumor(self) -> bool | None:
        return next(word for word, choice in self.buttons.items() if choice.isChecked())

    def _follow(self) -> None:
        """While work runs, the latest click may not be saved yet."""
        view = self._workspace.view
        self.decide_button.setEnabled(bool(view and fields_to_decide(view.whole)))
        if view and not self._workspace.jobs.busy:
            self.buttons[{"present": True, "absent": False}.get(view.whole.tumor_word or "")].setChecked(True)

    def _chosen(self) -> None:
        """Before there is a bank, the choice waits for the build."""
        if self._workspace.bank:
            self._workspace.set_has_tumor(self.has_tumor)
