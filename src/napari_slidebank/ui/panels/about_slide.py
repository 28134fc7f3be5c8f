"""What only the user can say of a slide: its scene, its pixel size, its stain, and whether it has tumor."""

from functools import partial

from qtpy.QtWidgets import QRadioButton, QSizePolicy, QStackedWidget, QWidget

from ...core.errors import SlideBankError
from ...evidence.tumor_finding import fields_to_decide
from ...slide import Slide
from ...slide.stain_check import FLUORESCENT, why_not_he
from ...vocabulary.stains import Stain, default_stain, stains, stains_of
from ..controls import Choice, enable, line_edit, row, stack, with_tip
from ..jobs import Jobs, ignore
from ..panel import Panel
from ..workspace import Workspace

GLANCE_PX, LARGEST_GLANCED = 384, 30e6  # pixels; a large file without a pyramid is too slow to glance at
TUMOR_CHOICES = {
    True: ("Has tumor", "The map then shows where it is, adapted to this slide."),
    False: ("No tumor", "Nothing is then counted as tumor."),
    None: ("Don't know", "The model marks what it suspects, and ranks the fields for you to decide on."),
}


def _stain_hint(slide: Slide) -> str:
    """The slide's colors only prompt; the user decides."""
    is_quick = slide.levels[-1].width * slide.levels[-1].height < LARGEST_GLANCED
    reason = why_not_he(slide.thumbnail(GLANCE_PX)) if is_quick and not slide.not_brightfield else None
    if not reason or reason == FLUORESCENT:
        return ""
    return f"{reason.capitalize()}. If it is an immunostain, choose its kind above."


class AboutSlide(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scenes, self._glancing = Choice("This file holds several scans. Each has its own bank."), Jobs(workspace)
        self.scenes.activated.connect(self._choose_scene)
        labels = {name: stain.label for name, stain in stains().items()}
        self.stain = Choice("The slide's stain. After a change, press Build Bank.", labels, letters=4, list_px=220)
        self.stain.currentIndexChanged.connect(self._show_question)
        self.marker = line_edit("The marker, such as ER or CD8")
        self.marker.textEdited.connect(self._follow_marker)
        self.pixel_size = line_edit("µm per pixel", workspace.guarded(self.use_pixel_size))
        use = self.button("Use", "Measure this slide with that pixel size.", self.use_pixel_size)
        self.words = {word: QRadioButton(text) for word, (text, _) in TUMOR_CHOICES.items()}
        for word, choice in self.words.items():
            with_tip(choice, f"{TUMOR_CHOICES[word][1]} You can change this at any time.")
            choice.clicked.connect(self._give_word)
        how = "Go through the fields that look most like tumor, and decide whether there is any."
        self.decide_button = self.button("Decide…", how, lambda: workspace.look_wanted.emit("tumor", None, ignore))
        self._of_tumor = stack(QWidget(), row(*self.words.values(), self.decide_button, stretch=self.words[None]))
        self._of_scale, self._question = stack(QWidget(), row(self.pixel_size, use)), QStackedWidget()
        for asked in (self._of_tumor, self.marker, self._of_scale):
            self._question.addWidget(asked)
        self._question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        stack(self, self.scenes, row(self.stain, self._question, stretch=self._question))
        workspace.slide_changed.connect(self._list_scenes)
        workspace.slide_changed.connect(self.pixel_size.clear)  # or Build Bank would give it to the next slide
        workspace.slide_changed.connect(lambda: self.words[None].setChecked(True))
        workspace.bank_changed.connect(self._follow_stain)
        workspace.evidence_changed.connect(self._follow_word)
        workspace.jobs.busy_changed.connect(self._follow_word)

    @property
    def chosen_stain(self) -> tuple[Stain, str | None]:
        """With its marker."""
        stain = stains()[self.stain.currentData()]
        return stain, (self.marker.text().strip() or None) if stain.takes_marker else None

    @property
    def has_tumor(self) -> bool | None:
        return next(word for word, choice in self.words.items() if choice.isChecked())

    def _show_question(self) -> None:
        opened, of_stain = self.workspace.opened, self.marker if self.chosen_stain[0].takes_marker else self._of_tumor
        self._question.setCurrentWidget(self._of_scale if opened and not opened.frame.mpp else of_stain)
        self.stain.setMinimumContentsLength(max(4, len(self.stain.currentText()) - 3))

    def _list_scenes(self) -> None:
        scenes = slide.scenes if (slide := self.workspace.slide) else []
        sizes = [f"{one.name[:40]} ({one.size[0]} x {one.size[1]} px)" for one in scenes]
        texts = {number: f"Scene {number}: {size}" for number, size in enumerate(sizes, 1)}
        self.scenes.offer({0: f"All {len(scenes)} scenes, side by side"} | texts)
        self.scenes.choose(slide and slide.scene)
        self.scenes.setHidden(len(scenes) < 2)

    def _choose_scene(self, scene: int) -> None:
        if (slide := self.workspace.slide) and scene != (slide.scene or 0):
            self.workspace.open(slide.path, scene=scene)
            self._list_scenes()

    def use_pixel_size(self) -> None:
        try:
            mpp = float(self.pixel_size.text().replace(",", "."))
        except ValueError:
            self.pixel_size.setFocus()
            raise SlideBankError("Type this slide's microns per pixel as a number, such as 0.5.") from None
        slide, stain = self.workspace.require_slide(), self.stain.currentData()
        self.workspace.open(slide.path, mpp, slide.scene or 0)
        self.stain.choose(stain)

    def _follow_marker(self, marker: str) -> None:
        """A well-known marker chooses its kind, and the user may still choose another."""
        if (kinds := stains_of(marker)) and self.chosen_stain[0] not in kinds:
            self.stain.choose(kinds[0].name)
            self.say(f"{marker.strip()} is read in the {kinds[0].compartment}.")

    def _follow_stain(self) -> None:
        view, slide = self.workspace.view, self.workspace.slide
        self.stain.choose((view.settings.stain if view else default_stain()).name)
        self.marker.setText((view and view.settings.marker) or "")
        self._show_question()
        if slide and not view:  # if it cannot be read, the build will say why
            self._glancing.request(partial(_stain_hint, slide), self.say)

    def _follow_word(self) -> None:
        """While work runs, the latest click may not be saved yet."""
        view = self.workspace.view
        enable(view and fields_to_decide(view.whole), self.decide_button)
        if view and not self.workspace.jobs.busy:
            self.words[{"present": True, "absent": False}.get(view.whole.tumor_word or "")].setChecked(True)

    def _give_word(self) -> None:
        """Before there is a bank, the choice waits for the build."""
        if self.workspace.bank:
            self.workspace.set_has_tumor(self.has_tumor)
