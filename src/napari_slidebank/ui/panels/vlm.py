"""Setting up a vision-language model, on this computer or on a server."""

import os
from collections.abc import Callable

from qtpy.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from ...core.errors import SlideBankError
from ...core.progress import Event, Progress
from ...models.vlm.address import KEY_VARIABLE, checked_url
from ...models.vlm.presets import PRESETS
from ...models.vlm.setup import VlmSetup
from ...models.vlm.trial import try_model
from ..controls import button, label, line_edit, tip, without_flags
from ..jobs import Jobs, explain
from ..workspace import Workspace

PURPOSE = "It gives its opinion on questions that the bank cannot answer. What it finds is kept under its own name."


class VlmDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Vision-Language Model")
        self.setMinimumWidth(620)
        self._workspace, self.jobs = workspace, Jobs(self)
        self._setup, self._in_builds = VlmSetup.read(), False
        self._then: Callable[[VlmSetup], object] | None = None
        self.model = QComboBox()
        self.model.setEditable(True)
        self.model.addItems(list(PRESETS))
        self.model.setToolTip(tip("Choose one, or type its hub name, its folder, or its name on the server."))
        self.server = line_edit("Empty to run it on this computer, or such as http://localhost:8080/v1")
        self.key = line_edit("If the server needs one. It is forgotten when napari closes.")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.key.textEdited.connect(lambda key: os.environ.update({KEY_VARIABLE: key}))
        self.own_code = QCheckBox("Let it run its own code in tests and questions, if you trust its makers")
        self.in_builds = QCheckBox("Also let it examine each slide in Build Bank, which is slow")
        self.test_button = button("Test", "Show it two plain colors. No tissue is sent.", self._test)
        self._about, self.outcome = label(), label()
        self.outcome.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.test_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        rows = QFormLayout(self)
        rows.addRow(label(PURPOSE))
        for name, field in (("Model", self.model), ("", self._about), ("Server", self.server), ("Key", self.key)):
            rows.addRow(name, field)
        for part in (self.own_code, self.in_builds, self.outcome, buttons):
            rows.addRow(part)
        for changed in (self.model.currentTextChanged, self.server.textChanged, self.finished):
            changed.connect(self._describe)
        self.jobs.busy_changed.connect(self.test_button.setDisabled)
        self.jobs.reported.connect(self._report)
        self.jobs.failed.connect(self._fail)
        workspace.bank_changed.connect(self._forget_question)
        self._show_setup()

    @property
    def for_builds(self) -> VlmSetup:
        return self._setup if self._in_builds else VlmSetup()

    def with_model(self, use: Callable[[VlmSetup], object]) -> None:
        """Go on once there is a model, and the user agrees to what its server will be sent."""
        if not self._setup.name:
            self._then = use
            self.open()
        elif self._workspace.may_contact(self._setup.url):
            use(self._setup)

    def accept(self) -> None:
        try:
            (typed := self._typed()).save()
        except SlideBankError as error:
            self._fail(error)
            return
        self._setup, self._in_builds, then, self._then = typed, self.in_builds.isChecked(), self._then, None
        super().accept()
        if then and typed.name:
            self.with_model(then)

    def reject(self) -> None:
        self._forget_question()
        self._show_setup()
        super().reject()

    def _forget_question(self) -> None:
        self._then = None

    def _typed(self) -> VlmSetup:
        name, url = self.model.currentText().strip(), self.server.text().strip()
        if url and not name:
            raise SlideBankError("A server's address needs the name of its model too.")
        return VlmSetup(name=name, url=checked_url(url) if url else None, trust_remote_code=self.own_code.isChecked())

    def _show_setup(self) -> None:
        self.model.setCurrentText(self._setup.name)
        self.server.setText(self._setup.url or "")
        self.own_code.setChecked(self._setup.trust_remote_code)
        self.in_builds.setChecked(self._in_builds)
        self._describe()

    def _describe(self) -> None:
        """A test speaks only of what was typed when it began."""
        self.jobs.abandon()
        self.outcome.clear()
        preset, is_served = PRESETS.get(self.model.currentText().strip()), bool(self.server.text().strip())
        self._about.setText(f"{preset.note} License: {preset.license}." if preset else "")
        self.key.setEnabled(is_served)
        self.own_code.setEnabled(not is_served)

    def _test(self) -> None:
        try:
            typed = self._typed()
        except SlideBankError as error:
            self._fail(error)
            return
        if self._workspace.may_contact(typed.url):
            self.jobs.run(
                "Testing",
                lambda monitor: try_model(typed.name, typed.url, monitor, trust_remote_code=typed.trust_remote_code),
                lambda result: self.outcome.setText(result["summary"]),
            )

    def _report(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.outcome.setText(f"{event.stage}…")

    def _fail(self, error: Exception) -> None:
        self.outcome.setText(without_flags(explain(error)))
