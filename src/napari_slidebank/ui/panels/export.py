"""The Export page, and saving GeoJSON from the dock."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from qtpy.QtWidgets import QCheckBox, QGridLayout, QWidget

from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...exchange.geojson import CONTENTS, Feature, bank_features, write_geojson
from ..controls import button, file_to_save, label, row, stack, tip
from ..workspace import Workspace

FOR_QUPATH = "GeoJSON for QuPath (*.geojson)"
FULL_FRAME = "GeoJSON in OpenSlide's full frame (*.geojson)"


class Choices(QWidget):
    """A box to tick for each name, with its meaning as the tooltip."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        super().__init__()
        self.boxes, grid = {name: QCheckBox(name.capitalize()) for name in meanings}, QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 2)
        grid.setSpacing(3)
        for index, (name, box) in enumerate(self.boxes.items()):
            box.setToolTip(tip(f"{meanings[name]}."))
            grid.addWidget(box, *divmod(index, 3))

    def tick(self, names: Collection[str]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in names)

    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]


class ExportPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.choices = workspace, Choices(CONTENTS)
        self.choices.tick(CONTENTS)
        self.detailed = QCheckBox("Each piece apart, with its specks")
        self.detailed.setToolTip(tip("Otherwise each class is one smooth annotation, of the same area."))
        self.export_button = button("Export GeoJSON…", "Save what is ticked, for QuPath.", self.export)
        last = row(self.detailed, self.export_button, stretch=self.detailed)
        stack(self, label("What goes into the file for QuPath:"), self.choices, last, rest := QWidget(), stretch=rest)

    def export(self) -> None:
        if not (only := self.choices.ticked()):
            self._workspace.failed.emit("Tick something to export, under Report > Export.")
        elif self._workspace.has_bank():
            export_geojson(self, self._workspace, partial(bank_features, only=only, detailed=self.detailed.isChecked()))


def export_geojson(
    parent: QWidget, workspace: Workspace, features: Callable[..., list[Feature]], tag: str = ""
) -> None:
    """Where the scanned area is offset, as in MRXS and SCN, the kind of file chooses the origin."""
    if not (workspace.bank and workspace.view):
        return
    kinds = f"{FOR_QUPATH};;{FULL_FRAME}" if any(workspace.view.slide.offset) else FOR_QUPATH
    suggested = workspace.bank.path.with_name(f"{workspace.bank.path.stem}{tag}.geojson")
    path, kind = file_to_save(parent, "Export GeoJSON", suggested, kinds)
    if path is None:
        return

    def work(bank: Bank, monitor: Monitor) -> int:
        made = features(bank.view, from_bounds=kind != FULL_FRAME)
        write_geojson(made, path)
        return len(made)

    workspace.run(
        "Exporting", work, lambda count: workspace.said.emit(f"Wrote {count} features to {path.name}."), limited=not tag
    )
