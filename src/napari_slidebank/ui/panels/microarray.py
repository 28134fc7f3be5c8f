"""A tissue microarray's grid: going to a core, rejecting or renaming it, mending the rows, and joining the cases."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import shapely
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QTableWidgetItem, QWidget

from ...bank.microarray import Core, Cores
from ...core.grid_names import Place, core_name, row_name
from ...evidence.amounts import Shown
from ...evidence.edit.joining import shape_of
from ...evidence.edit.microarray import Mending, remove_cores, set_cores
from ...exchange.case_maps import read_case_map
from .. import selection
from ..controls import button, file_to_open, menu_button, row, stack, tip
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace
from .region_table import plain_table


class MicroarrayPanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__()
        self._workspace, self._array, self.grid = workspace, Cores(), plain_table()
        self.grid.cellClicked.connect(self._go_to)
        self.grid.cellActivated.connect(self._go_to)
        self.find_button = button("Find Cores", "Name each core of a tissue microarray.", lambda: self._mend(Mending()))
        self.reject_button = button(
            "Reject", "Leave the chosen core out, or take it back.", self._at_place(self._rejection)
        )
        how = "Choose a place in the grid, then click the core that belongs there."
        self.place_button = tools.add("Place", how, Gesture.CLICK, self._place)
        self.map_button = button("Cases…", "Join a map of cases, as a grid or a list in a spreadsheet.", self._join)
        more: dict[str, Callable[[], object]] = {
            "Turn the Grid by 90°": lambda: self._mend(Mending(turn=90)),
            "Turn the Grid by 180°": lambda: self._mend(Mending(turn=180)),
            "Mirror the Grid": lambda: self._mend(Mending(mirror=True)),
            "Insert a Row Here": self._at_place(lambda place: Mending(insert=[row_name(place[0])])),
            "Insert a Column Here": self._at_place(lambda place: Mending(insert=[str(place[1] + 1)])),
            "Drop This Row": self._at_place(lambda place: Mending(drop=[row_name(place[0])])),
            "Drop This Column": self._at_place(lambda place: Mending(drop=[str(place[1] + 1)])),
            "Remove All Cores": lambda: workspace.save(remove_cores),
        }
        self.more = menu_button("Mend the grid", more)
        buttons = row(self.find_button, self.reject_button, self.place_button, self.map_button, self.more)
        stack(self, self.grid, buttons, stretch=self.grid)
        workspace.evidence_changed.connect(self._follow)

    def _core(self, place: Place) -> Core | None:
        return next((one for one in self._array.cores if one.place == place), None)

    def _follow(self) -> None:
        """One more row and column take a core that was missed beside the grid."""
        view, grid = self._workspace.view, self.grid
        if (array := view.work.microarray if view else Cores()) == self._array:
            return
        self._array, cores = array, {one.place: one for one in array.cores}
        rows, cols = (side + bool(cores) for side in shape_of(array.cores))
        grid.setRowCount(rows)
        grid.setColumnCount(cols)
        grid.setVerticalHeaderLabels(list(map(row_name, range(rows))))
        for place in product(range(rows), range(cols)):
            core, case = cores.get(place), array.cases[place].case if place in array.cases else ""
            item = QTableWidgetItem("" if not core else "✕" if core.rejected else case[-10:] or "●")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            state = "missing" if not core else "rejected" if core.rejected else ""
            item.setToolTip(tip(", ".join(filter(None, [core_name(place), case, state]))))
            grid.setItem(*place, item)
        grid.resizeColumnsToContents()

    def _go_to(self, *place: int) -> None:
        if core := self._core((place[0], place[1])):
            shown, mapped = (
                Shown.of("outline", core.name, self._array.outlines[core.place]),
                self._array.cases.get(core.place),
            )
            cells = [("Case", mapped.case), *mapped.columns] if mapped else []
            note = "; ".join(f"{heading}: {cell}" for heading, cell in cells if cell)
            title = f"Core {core.name}, rejected" if core.rejected else f"Core {core.name}"
            self._workspace.selected.emit(
                selection.Selection(title, (selection.Place(shown.box, note),), shown=(shown,))
            )

    def _mend(self, mending: Mending, path: Path | None = None) -> None:
        self._workspace.save(
            lambda bank: set_cores(bank, mending, read_case_map(path) if path else None),
            lambda notes: self._workspace.said.emit(" ".join(notes)),
        )

    def _at_place(self, mending: Callable[[Place], Mending]) -> Callable[[], None]:
        def mend() -> None:
            if self.grid.currentRow() < 0:
                self._workspace.failed.emit(
                    "Choose a place in the grid first." if self._array.cores else "Press Find Cores first."
                )
            else:
                self._mend(mending((self.grid.currentRow(), self.grid.currentColumn())))

        return mend

    def _rejection(self, place: Place) -> Mending:
        core = self._core(place)
        return Mending(accept=[core.name]) if core and core.rejected else Mending(reject=[core_name(place)])

    def _place(self, point: shapely.Point) -> None:
        self._at_place(lambda place: Mending(place=[(core_name(place), (point.x, point.y))]))()

    def _join(self) -> None:
        if not (self._workspace.has_bank() and (bank := self._workspace.bank)):
            return
        if path := file_to_open(
            self, "Join a Map of Cases", "Spreadsheets (*.csv *.tsv *.txt *.xlsx)", bank.path.parent
        ):
            self._mend(Mending(), path)
