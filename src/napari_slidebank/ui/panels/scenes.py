"""The choice among a file's scenes, which shows only where there are several."""

from qtpy.QtWidgets import QComboBox, QWidget

from ..controls import tip
from ..workspace import Workspace


class ScenePicker(QComboBox):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.setToolTip(tip("This file holds several scans. Each choice has its own bank."))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(self._choose)
        workspace.slide_changed.connect(self._list)
        self._list()

    def _list(self) -> None:
        scenes = slide.scenes if (slide := self._workspace.slide) else []
        self.clear()
        self.addItem(f"All {len(scenes)} scenes, side by side")
        for number, one in enumerate(scenes, 1):
            self.addItem(f"Scene {number}: {one.name[:40]} ({one.size[0]} x {one.size[1]} px)")
        self.setCurrentIndex((slide and slide.scene) or 0)
        self.setHidden(len(scenes) < 2)

    def _choose(self, scene: int) -> None:
        if (slide := self._workspace.slide) and scene != (slide.scene or 0):
            self._workspace.open(slide.path, scene=scene)
            self._list()
