"""The slide's stain. Its colors only prompt; the user decides."""

from contextlib import suppress

from qtpy.QtWidgets import QComboBox, QWidget

from ...core.errors import SlideBankError
from ...slide.stain_check import FLUORESCENT, why_not_he
from ...vocabulary.stains import Stain, default_stain, stains, stains_of
from ..controls import line_edit, tip
from ..workspace import Workspace

GLANCE_PX, LARGEST_GLANCED = 384, 30e6  # pixels; a large file without a pyramid is too slow to glance at


class StainPicker(QComboBox):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        for stain in stains().values():
            self.addItem(stain.label, stain.name)
        self.setAccessibleName("Stain")
        self.setToolTip(tip("The slide's stain. After a change, press Build Bank."))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.currentIndexChanged.connect(lambda: self.setMinimumContentsLength(max(4, len(self.currentText()) - 3)))
        self.view().setMinimumWidth(220)
        self.marker = line_edit("The marker, such as ER or CD8")
        self.marker.textEdited.connect(self._follow_marker)
        workspace.bank_changed.connect(self._follow)

    @property
    def chosen(self) -> tuple[Stain, str | None]:
        stain = stains()[self.currentData()]
        return stain, (self.marker.text().strip() or None) if stain.takes_marker else None

    def _follow_marker(self, marker: str) -> None:
        """A well-known marker chooses its kind, and the user may still choose another."""
        if (kinds := stains_of(marker)) and self.chosen[0] not in kinds:
            self.setCurrentIndex(self.findData(kinds[0].name))
            self._workspace.said.emit(f"{marker.strip()} is read in the {kinds[0].compartment}.")

    def _follow(self) -> None:
        view, slide = self._workspace.view, self._workspace.slide
        self.setCurrentIndex(self.findData((view.settings.stain if view else default_stain()).name))
        self.marker.setText((view and view.settings.marker) or "")
        if slide and not view and slide.levels[-1].width * slide.levels[-1].height < LARGEST_GLANCED:
            with suppress(SlideBankError):  # the build will say what is wrong with it
                reason = None if slide.not_brightfield else why_not_he(slide.thumbnail(GLANCE_PX))
                if reason and reason != FLUORESCENT:
                    self._workspace.said.emit(f"{reason.capitalize()}. If it is an immunostain, choose its kind above.")
