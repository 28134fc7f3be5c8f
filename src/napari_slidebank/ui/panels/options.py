"""The dialogs that most users never need: the build's options, and the optional models."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from ...answer.panel import Zoo, read_zoo
from ...builder.options import BuildOptions
from ...core.errors import SlideBankError
from ...core.forms import asked
from ...core.progress import Event, Progress
from ...exchange.annotations import read_region
from ...models.devices import DEVICES, VARIABLE
from ...models.vlm.address import KEY_VARIABLE, checked_url
from ...models.vlm.presets import PRESETS
from ...models.vlm.setup import VlmSetup
from ...models.vlm.trial import try_model
from ..controls import button, label, line_edit, with_tip, without_flags
from ..dialogs import FormDialog, values_of
from ..jobs import Jobs, explain
from ..workspace import Workspace

PURPOSE = "It gives its opinion on questions that the bank cannot answer. What it finds is kept under its own name."


@dataclass(frozen=True)
class FileOptions:
    """How the slide is read."""

    region: Path | None = asked(None, "Only inside", "A region as GeoJSON, ASAP XML or Aperio XML.")
    from_bounds: bool = asked(False, "That region was drawn in QuPath on an MRXS or SCN slide", "Its origin differs.")
    icc: bool = asked(False, "Apply the slide's color profile", "Convert its colors to sRGB.")


@dataclass(frozen=True)
class OtherModels:
    text_image: str | None = asked(None, "For searching", "A CLIP or SigLIP model, such as vinid/plip.")
    writer: str | None = asked(None, "For a report's prose", "A language model's preset, hub name or folder.")
    writer_url: str | None = asked(None, "Its server", "Such as http://localhost:8000/v1.")
    zoo: Path | None = asked(None, "The panel's models", "A YAML file that lists them.", filter="*.yaml *.yml")
    knowledge: Path | None = asked(None, "Your references", "A folder of text, Markdown or PDF files.", mode="d")


class ModelsDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Other Models", 680)
        self.rows.addRow(label("All of these can be left empty."))
        self.form = self.add_fields(OtherModels)

    @property
    def chosen(self) -> OtherModels:
        return OtherModels(**values_of(self.form))

    def chosen_zoo(self, workspace: Workspace) -> Zoo | None:
        """None if the user will not have its servers used."""
        file, knowledge = self.chosen.zoo, self.chosen.knowledge
        zoo = read_zoo(file) if file else Zoo()
        if not all(workspace.may_contact(model.url) for model in (*zoo.vlms, zoo.language_model) if model):
            return None
        return zoo.model_copy(update={"knowledge": knowledge}) if knowledge else zoo


class VlmDialog(FormDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.dock, "Vision-Language Model", 620, can_cancel=True)
        self._workspace, self.jobs = workspace, Jobs(self)
        self._setup, self._in_builds = VlmSetup.read(), False
        self._then: Callable[[VlmSetup], object] | None = None
        self.model = with_tip(QComboBox(), "Choose one, or type its hub name, its folder, or its name on the server.")
        self.model.setEditable(True)
        self.model.addItems(list(PRESETS))
        self.server = line_edit("Empty to run it on this computer, or such as http://localhost:8080/v1")
        self.key = line_edit("If the server needs one. It is forgotten when napari closes.")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.key.textEdited.connect(lambda key: os.environ.update({KEY_VARIABLE: key}))
        self.own_code = QCheckBox("Let it run its own code in tests and questions, if you trust its makers")
        self.in_builds = QCheckBox("Also let it examine each slide in Build Bank, which is slow")
        self.test_button = button("Test", "Show it two plain colors. No tissue is sent.", self._test)
        self.buttons.addButton(self.test_button, self.buttons.ButtonRole.ActionRole)
        self._about, self.outcome = label(), label()
        self.outcome.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.rows.addRow(label(PURPOSE))
        for name, field in (("Model", self.model), ("", self._about), ("Server", self.server), ("Key", self.key)):
            self.rows.addRow(name, field)
        for part in (self.own_code, self.in_builds, self.outcome):
            self.rows.addRow(part)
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


class OptionsDialog(FormDialog):
    def __init__(self, workspace: Workspace, vlm: VlmDialog) -> None:
        super().__init__(workspace.dock, "Build Options", 680)
        self._workspace, self._vlm = workspace, vlm
        self._last_opened: tuple[Path, int | None] | None = None
        self.form, self._file_form = self.add_fields(BuildOptions), self.add_fields(FileOptions)
        # These show the open bank's settings. What the user chose is kept apart, for the slides that have no bank.
        self._followed = {name: (self.form | self._file_form)[name] for name in ("organ", "max_anchors", "icc")}
        self._chosen: dict[str, Any] = {name: widget.value for name, widget in self._followed.items()}
        for name, widget in self._followed.items():
            widget.changed.connect(partial(self._choose, name))
        if os.environ.get(VARIABLE) in DEVICES:
            self.form["device"].value = os.environ[VARIABLE]
        # The device is for all work, not for builds alone.
        self.form["device"].changed.connect(lambda name: os.environ.update({VARIABLE: name}))
        workspace.slide_changed.connect(self._follow_slide)
        workspace.bank_changed.connect(self._follow_bank)

    def _choose(self, name: str, value: object) -> None:
        self._chosen[name] = value

    def _follow_slide(self) -> None:
        """What was chosen for one slide does not go to the next."""
        if opened := self._workspace.opened:
            shown = opened.frame.opened, opened.slide.scene if opened.slide else None
            if self._last_opened not in (None, shown):
                self._file_form["region"].line_edit.value = self._chosen["organ"] = ""
                self._file_form["from_bounds"].value = self.form["assume_he"].value = False
            self._last_opened = shown

    def _follow_bank(self) -> None:
        """Show an open bank's settings, but never its model or server, which a stranger may have chosen."""
        values = self._chosen
        if view := self._workspace.view:
            self._chosen["organ"], self.form["assume_he"].value = "", False  # those were for this slide
            max_anchors = min(view.settings.max_anchors or 0, self.form["max_anchors"].max)
            values = {"organ": view.settings.organ or "", "max_anchors": max_anchors, "icc": view.settings.icc}
        for name, value in values.items():
            with self._followed[name].changed.blocked():
                self._followed[name].value = value

    def _shown(self) -> BuildOptions:
        vlm = self._vlm.for_builds
        return replace(BuildOptions(**values_of(self.form)), device=None, vlm=vlm.name or None, vlm_url=vlm.url)

    def for_many(self) -> tuple[BuildOptions, bool]:
        """Without the open slide's region and its bank's settings; and whether to apply the color profile."""
        organ, max_anchors = self._chosen["organ"].strip() or None, self._chosen["max_anchors"] or None
        return replace(self._shown(), organ=organ, max_anchors=max_anchors), self._chosen["icc"]

    def read(self, offset: tuple[int, int]) -> tuple[BuildOptions, bool]:
        options, file_options = self._shown(), FileOptions(**values_of(self._file_form))
        if file_options.region:
            region = read_region(file_options.region, offset if file_options.from_bounds else (0, 0))
            options = replace(options, region=region, region_name=file_options.region.stem)
        return options, file_options.icc
