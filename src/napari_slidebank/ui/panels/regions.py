"""Named regions and rulers: making them, and choosing the region that the dock speaks of."""

from collections.abc import Callable

import shapely
from qtpy.QtWidgets import QCheckBox, QComboBox, QWidget

from ...bank.work import COMPARTMENTS, name_key
from ...evidence.bank import Bank
from ...evidence.edit import regions
from ...exchange.annotations import read_region
from ...measure.by_region import WHOLE_SLIDE
from ..controls import button, menu_button, row, stack, tip
from ..pages import Pages
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace
from .microarray import MicroarrayPanel
from .outlines import outlines_to_open
from .region_table import DistancePlot, RegionTable

USUAL_MARGIN_UM = 500


class RegionPicker(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.choice = workspace, QComboBox()
        self.choice.setToolTip(tip("Findings, answers, numbers, reports and exports speak of this region alone."))
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.choice.activated.connect(lambda: workspace.limit_to(self.choice.currentData()))
        self.choice.setMinimumContentsLength(8)
        self.choice.view().setMinimumWidth(200)
        stack(self, self.choice)
        workspace.evidence_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        view = self._workspace.view
        self.choice.clear()
        self.choice.addItem(WHOLE_SLIDE, None)
        for name in view.work.region_names.values() if view else ():
            self.choice.addItem(name, name)
        self.choice.setCurrentIndex(max(self.choice.findData(self._workspace.region), 0))
        self.setEnabled(self.choice.count() > 1)


class RegionTools(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__()
        self._workspace, self._tools = workspace, tools
        how = "Drag around a part of the slide, or click its corners and double-click. Then name it."
        self.region_button = tools.add("Name a Region", how, Gesture.POLYGON, lambda shape: self._name(lambda: shape))
        self.ruler_button = tools.add("Ruler", "Drag to measure. The length is kept.", Gesture.LINE, self._measure)
        more = menu_button(
            "Import and remove regions", {"Import a Region…": self._import, "Remove a Region or Ruler…": self._remove}
        )
        self.margins_button = button(
            "Margins…", "Add the tumor's center and its inner and outer margins.", self._margins
        )
        self.numbers, self.distance = RegionTable(workspace, show_cells), DistancePlot(workspace, show_cells)
        self.microarray = MicroarrayPanel(workspace, tools)
        self.pages = Pages({"By region": self.numbers, "By distance": self.distance, "Microarray": self.microarray})
        stack(
            self, row(self.region_button, self.margins_button, self.ruler_button, more), self.pages, stretch=self.pages
        )

    def _margins(self) -> None:
        workspace = self._workspace
        if not (workspace.has_bank() and (view := workspace.view)):
            return

        def add(bank: Bank, width_um: int) -> str:
            regions.add_margins(bank, width_um)
            listed = (regions.describe_region(bank.view, bank.view.regions[name_key(name)]) for name in COMPARTMENTS)
            notes = dict.fromkeys(str(one["note"]) for one in listed if one["note"])
            return " ".join(["Added the tumor center and its margins, which follow your edits.", *notes])

        dialog = workspace.input_dialog(self, "Margins", "The width of each, in µm", lambda _: None)
        dialog.setIntRange(regions.NARROWEST_UM, regions.WIDEST_UM)
        dialog.setIntStep(50)
        dialog.setIntValue(round(max(view.work.compartments.values(), default=USUAL_MARGIN_UM)))
        dialog.intValueSelected.connect(
            lambda width: workspace.save(lambda bank: add(bank, width), workspace.said.emit)
        )
        dialog.open()

    def _name(self, geometry: Callable[[], shapely.Geometry], suggested: str = "") -> None:
        workspace = self._workspace
        assert workspace.view

        def save(name: str) -> None:
            said = f"Named {name}. Choose it beside the question box to ask about it alone."
            workspace.save(
                lambda bank: regions.name_region(bank, name, geometry()),
                lambda _: workspace.said.emit(said),
            )

        dialog = workspace.input_dialog(self, "Name a Region", "Its name, such as core 1", save)
        dialog.setTextValue(suggested or regions.unused_name("Region", list(workspace.view.work.regions)))
        dialog.rejected.connect(self._tools.put_down)
        dialog.open()

    def _import(self) -> None:
        if found := outlines_to_open(self, self._workspace, "Import a Region"):
            self._name(lambda: read_region(*found), found[0].stem)

    def _measure(self, line: shapely.LineString) -> None:
        def work(bank: Bank) -> str:
            ruler = regions.add_ruler(bank, list(line.coords))
            return f"{ruler.name}: {bank.view.grid.length_mm(ruler.points):.2f} mm on this section."

        self._workspace.save(work, self._workspace.said.emit)

    def _remove(self) -> None:
        if not (self._workspace.has_bank() and (view := self._workspace.view)):
            return
        removers = {one.name: regions.remove_ruler for one in view.work.rulers.values()}
        removers |= dict.fromkeys(view.work.region_names.values(), regions.remove_region)
        if not removers:
            self._workspace.failed.emit("There is no region or ruler.")
            return

        def remove(name: str) -> None:
            self._workspace.save(lambda bank: removers[name](bank, name))

        dialog = self._workspace.input_dialog(self, "Remove", "Undo brings it back.", remove)
        dialog.setComboBoxItems(list(removers))
        dialog.open()
