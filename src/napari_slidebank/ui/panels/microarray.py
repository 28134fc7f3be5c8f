"""A tissue microarray's grid: going to a core, rejecting or renaming it, mending the rows, and joining the cases."""

from itertools import product
from pathlib import Path
from typing import Any

import shapely
from qtpy.QtCore import Qt

from ...bank.microarray import Core, Cores
from ...core.errors import SlideBankError
from ...core.grid_names import Place, core_name, row_name
from ...evidence.amounts import Shown
from ...evidence.edit.microarray import Mending, remove_cores, set_cores, shape_of
from ...exchange.case_maps import read_case_map
from .. import selection
from ..controls import Action, plain_table, row, stack, table_cell
from ..panel import Panel
from ..tools import Gesture, Toolbox
from ..workspace import Workspace


class MicroarrayPanel(Panel):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self._array, self.grid = Cores(), plain_table()
        self.grid.cellClicked.connect(self._go_to)
        self.grid.cellActivated.connect(self._go_to)
        self.find_button = self.button("Find Cores", "Name each core of a tissue microarray.", self._mend)
        self.reject_button = self.button("Reject", "Leave the chosen core out, or take it back.", self._reject)
        how = "Choose a place in the grid, then click the core that belongs there."
        self.place_button = tools.add("Place", how, Gesture.CLICK, self._place)
        how = "Join a map of cases, as a grid or a list in a spreadsheet."
        self.map_button = self.button("Cases…", how, self._join)
        actions: dict[str, Action] = {
            "Turn the Grid by 90°": lambda: self._mend(turn=90),
            "Turn the Grid by 180°": lambda: self._mend(turn=180),
            "Mirror the Grid": lambda: self._mend(mirror=True),
            "Insert a Row Here": lambda: self._mend(insert=[row_name(self._chosen()[0])]),
            "Insert a Column Here": lambda: self._mend(insert=[str(self._chosen()[1] + 1)]),
            "Drop This Row": lambda: self._mend(drop=[row_name(self._chosen()[0])]),
            "Drop This Column": lambda: self._mend(drop=[str(self._chosen()[1] + 1)]),
            "Remove All Cores": lambda: workspace.save(remove_cores),
        }
        more = self.menu("Mend the grid", actions)
        buttons = row(self.find_button, self.reject_button, self.place_button, self.map_button, more)
        stack(self, self.grid, buttons, stretch=self.grid)
        workspace.evidence_changed.connect(self._follow)

    def _chosen(self) -> Place:
        if self.grid.currentRow() < 0:
            raise SlideBankError(
                "Choose a place in the grid first." if self._array.cores else "Press Find Cores first."
            )
        return self.grid.currentRow(), self.grid.currentColumn()

    def _core(self, place: Place) -> Core | None:
        return next((one for one in self._array.cores if one.place == place), None)

    def _follow(self) -> None:
        """One more row and column take a core that was missed beside the grid."""
        view, grid = self.workspace.view, self.grid
        if (array := view.work.microarray if view else Cores()) == self._array:
            return
        self._array, cores = array, {one.place: one for one in array.cores}
        rows, cols = (side + bool(cores) for side in shape_of(array.cores))
        grid.setRowCount(rows)
        grid.setColumnCount(cols)
        grid.setVerticalHeaderLabels(list(map(row_name, range(rows))))
        for place in product(range(rows), range(cols)):
            core, case = cores.get(place), array.cases[place].case if place in array.cases else ""
            text = "" if not core else "✕" if core.rejected else case[-10:] or "●"
            state = "missing" if not core else "rejected" if core.rejected else ""
            about = ", ".join(filter(None, [core_name(place), case, state]))
            grid.setItem(*place, table_cell(text, about, Qt.AlignmentFlag.AlignHCenter))
        grid.resizeColumnsToContents()

    def _go_to(self, index: int, column: int) -> None:
        if core := self._core((index, column)):
            shown = Shown.of("outline", core.name, self._array.outlines[core.place])
            cells = [("Case", mapped.case), *mapped.columns] if (mapped := self._array.cases.get(core.place)) else []
            note = "; ".join(f"{heading}: {cell}" for heading, cell in cells if cell)
            title = f"Core {core.name}, rejected" if core.rejected else f"Core {core.name}"
            self.select(selection.Selection(title, (selection.Place(shown.box, note),), shown=(shown,)))

    def _mend(self, cases: Path | None = None, **mending: Any) -> None:
        self.workspace.save(
            lambda bank: set_cores(bank, Mending(**mending), read_case_map(cases) if cases else None),
            lambda notes: self.say(*notes),
        )

    def _reject(self) -> None:
        if (core := self._core(self._chosen())) and core.rejected:
            self._mend(accept=[core.name])
        else:
            self._mend(reject=[core_name(self._chosen())])

    def _place(self, point: shapely.Point) -> None:
        self._mend(place=[(core_name(self._chosen()), (point.x, point.y))])

    def _join(self) -> None:
        if path := self.file_beside_bank("Join a Map of Cases", "Spreadsheets (*.csv *.tsv *.txt *.xlsx)"):
            self._mend(path)
