"""Named regions and rulers: making them, and choosing the region that the dock speaks of."""

from collections.abc import Callable
from functools import partial

import shapely
from qtpy.QtWidgets import QCheckBox

from ...bank.work import COMPARTMENTS, name_key
from ...core.errors import SlideBankError
from ...evidence.bank import Bank
from ...evidence.edit import regions
from ...exchange.annotations import read_region
from ...measure.by_region import WHOLE_SLIDE
from ..controls import Choice, enable, row, stack
from ..jobs import ignore
from ..panel import Pages, Panel
from ..tools import Gesture, Toolbox
from ..workspace import Workspace
from .microarray import MicroarrayPanel
from .region_table import DistancePlot, RegionTable

USUAL_MARGIN_UM = 500


class RegionPicker(Choice):
    def __init__(self, workspace: Workspace) -> None:
        how = "Findings, answers, numbers, reports and exports speak of this region alone."
        super().__init__(how, letters=8, list_px=200)
        self._workspace = workspace
        self.activated.connect(lambda: workspace.limit_to(self.currentData()))
        workspace.evidence_changed.connect(self._follow)

    def _follow(self) -> None:
        names = self._workspace.view.work.region_names.values() if self._workspace.view else ()
        self.offer({None: WHOLE_SLIDE} | {name: name for name in names})
        self.choose(self._workspace.region)
        enable(names, self)


class RegionTools(Panel):
    def __init__(self, workspace: Workspace, tools: Toolbox, show_cells: QCheckBox) -> None:
        super().__init__(workspace)
        self._tools = tools
        how = "Drag around a part of the slide, or click its corners and double-click. Then name it."
        self.region_button = tools.add("Name a Region", how, Gesture.POLYGON, lambda shape: self._name(lambda: shape))
        self.ruler_button = tools.add("Ruler", "Drag to measure. The length is kept.", Gesture.LINE, self._measure)
        how = "Add the tumor's center and its inner and outer margins."
        self.margins_button = self.button("Margins…", how, self._margins)
        actions = {"Import a Region…": self._import, "Remove a Region or Ruler…": self._remove}
        more = self.menu("Import and remove regions", actions)
        self.numbers, self.distance = RegionTable(workspace, show_cells), DistancePlot(workspace, show_cells)
        self.microarray = MicroarrayPanel(workspace, tools)
        pages = Pages({"By region": self.numbers, "By distance": self.distance, "Microarray": self.microarray})
        stack(self, row(self.region_button, self.margins_button, self.ruler_button, more), pages, stretch=pages)

    def _margins(self) -> None:
        def add(width_um: int, bank: Bank) -> str:
            regions.add_margins(bank, width_um)
            listed = (regions.describe_region(bank.view, bank.view.regions[name_key(name)]) for name in COMPARTMENTS)
            notes = dict.fromkeys(str(one["note"]) for one in listed if one["note"])
            return " ".join(["Added the tumor center and its margins, which follow your edits.", *notes])

        usual = round(max(self.view.work.compartments.values(), default=USUAL_MARGIN_UM))
        dialog = self.workspace.prompt("Margins", "The width of each, in µm", ignore)
        dialog.setIntRange(regions.NARROWEST_UM, regions.WIDEST_UM)
        dialog.setIntStep(50)
        dialog.setIntValue(usual)
        dialog.intValueSelected.connect(lambda width: self.workspace.save(partial(add, width), self.say))
        dialog.open()

    def _name(self, geometry: Callable[[], shapely.Geometry], suggested: str = "") -> None:
        def save(name: str) -> None:
            said = f"Named {name}. Choose it beside the question box to ask about it alone."
            self.workspace.save(lambda bank: regions.name_region(bank, name, geometry()), lambda _: self.say(said))

        suggested = suggested or regions.unused_name("Region", list(self.view.work.regions))
        dialog = self.workspace.prompt("Name a Region", "Its name, such as core 1", save, suggested)
        dialog.rejected.connect(self._tools.put_down)
        dialog.open()

    def _import(self) -> None:
        if found := self.outlines_to_open("Import a Region"):
            self._name(lambda: read_region(*found), found[0].stem)

    def _measure(self, line: shapely.LineString) -> None:
        def work(bank: Bank) -> str:
            ruler = regions.add_ruler(bank, list(line.coords))
            return f"{ruler.name}: {bank.view.grid.length_mm(ruler.points):.2f} mm on this section."

        self.workspace.save(work, self.say)

    def _remove(self) -> None:
        def remove(name: str) -> None:
            self.workspace.save(lambda bank: removers[name](bank, name))

        removers = {one.name: regions.remove_ruler for one in self.view.work.rulers.values()}
        removers |= dict.fromkeys(self.view.work.region_names.values(), regions.remove_region)
        if not removers:
            raise SlideBankError("There is no region or ruler.")
        dialog = self.workspace.prompt("Remove", "Undo brings it back.", remove)
        dialog.setComboBoxItems(list(removers))
        dialog.open()
