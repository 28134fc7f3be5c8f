"""The Export and Figure pages, and saving GeoJSON from the dock."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QDialog, QGridLayout, QLabel, QListWidget, QListWidgetItem, QWidget

from ...bank.arrays import unpack_image
from ...bank.work import Star
from ...core.boxes import Pixels
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.edit import remarks
from ...exchange.figure import Plan, draw_figure, slide_if_found, write_figure
from ...exchange.geojson import CONTENTS, Feature, bank_features, write_geojson
from ...exchange.overlays import OVERLAYS, usual_overlays
from ...vocabulary import definitions
from ..canvas.bar import STAR
from ..controls import Action, Choice, check_box, enable, icon_of, image_of, label, row, shrunk, stack, with_tip
from ..dialogs import file_to_save
from ..panel import Panel
from ..workspace import Workspace

FOR_QUPATH = "GeoJSON for QuPath (*.geojson)"
FULL_FRAME = "GeoJSON in OpenSlide's full frame (*.geojson)"
FIGURES = "Picture (*.png);;PDF (*.pdf)"
PICTURE_PX, PREVIEW_PX = 40, 1000


class Choices(QWidget):
    """A box to tick for each name, with its meaning as the tooltip."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        super().__init__()
        self.boxes = {name: check_box(name.capitalize(), f"{meaning}.") for name, meaning in meanings.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 2)
        grid.setSpacing(3)
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(index, 3))

    def tick(self, names: Collection[str]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in names)

    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]


class ExportPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.choices = Choices(CONTENTS)
        self.choices.tick(CONTENTS)
        how = "Otherwise each class is one smooth annotation, of the same area."
        self.detailed = check_box("Each piece apart, with its specks", how)
        export = self.button("Export GeoJSON…", "Save what is ticked, for QuPath.", self.export)
        last = row(self.detailed, export, stretch=self.detailed)
        stack(self, label("What goes into the file for QuPath:"), self.choices, last, at_top=True)

    def export(self) -> None:
        if not (only := self.choices.ticked()):
            raise SlideBankError("Tick something to export, under Report > Export.")
        export_geojson(self.workspace, partial(bank_features, only=only, detailed=self.detailed.isChecked()))


def export_geojson(workspace: Workspace, features: Callable[..., list[Feature]], tag: str = "") -> None:
    """Where the scanned area is offset, as in MRXS and SCN, the kind of file chooses the origin."""

    def write(path: Path, bank: Bank, _: Monitor) -> str:
        write_geojson(made := features(bank.view, from_bounds=kind != FULL_FRAME), path)
        return f"Wrote {len(made)} features to {path.name}."

    bank = workspace.require(workspace.bank)
    kinds = f"{FOR_QUPATH};;{FULL_FRAME}" if any(workspace.require(workspace.view).slide.offset) else FOR_QUPATH
    suggested = bank.path.with_name(f"{bank.path.stem}{tag}.geojson")
    path, kind = file_to_save(workspace.dock, "Export GeoJSON", suggested, kinds)
    if path:
        workspace.run("Exporting", partial(write, path), workspace.said.emit, limited=not tag)


class FigurePanel(Panel):
    def __init__(self, workspace: Workspace, star: Action) -> None:
        super().__init__(workspace)
        self._stars, self.choices = list[Star](), Choices(OVERLAYS)
        how = "All the tissue or the chosen region, or what is on the screen."
        self.frame = Choice(how, {False: "The overview", True: "This view"})
        self.extra = Choice("One more thing to draw: a class, a pattern or a measurement.")
        self.preview_button = self.button("Preview", "See the figure before you save it.", self._preview)
        self.save_button = self.button("Save Figure…", "As PNG or PDF, at full resolution.", self._save)
        self.fields = with_tip(QListWidget(), "The starred fields. Those ticked are the insets.")
        self.fields.setIconSize(QSize(PICTURE_PX, PICTURE_PX))
        self.fields.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fields.setStyleSheet("QListWidget::item { padding: 1px }")
        self.fields.setMinimumHeight(PICTURE_PX + 8)
        self.fields.itemClicked.connect(lambda: self.layers.jump_to(self._current().box))
        self.fields.itemDoubleClicked.connect(self._caption)
        self.caption_button = self.button("Caption…", "Write what the chosen field shows.", self._caption)
        self.remove_button = self.button("Unstar", "Remove the chosen field's star.", self._remove)
        self.fields.currentRowChanged.connect(lambda index: enable(index >= 0, self.caption_button, self.remove_button))
        enable(False, self.caption_button, self.remove_button)
        top = row(self.frame, self.preview_button, self.save_button, stretch=self.frame)
        starring = self.button("Star (S)", STAR, star), self.caption_button, self.remove_button
        stack(self, top, self.choices, row(self.extra, *starring, stretch=self.extra), self.fields, stretch=self.fields)
        workspace.evidence_changed.connect(self._follow)
        workspace.bank_changed.connect(lambda: self.choices.tick(usual_overlays(self.view) if workspace.view else ()))

    def _follow(self) -> None:
        view, more = self.workspace.view, {"": "Also draw…"}
        if view:
            more |= {name: view.label(name) for name, extent in view.extents.items() if extent.area_mm2}
            more |= {name: one.label for name, one in definitions().items() if view.settings.stain in one.stains}
        self.extra.offer(more)
        kept, current = remarks.stars_in(view) if view else [], self.fields.currentRow()
        if kept != self._stars:
            left_out = {one.number for one in self._stars} - set(self._ticked())
            self.fields.clear()
            for star in kept:
                item = QListWidgetItem(star.caption or "No caption", self.fields)
                item.setCheckState(Qt.CheckState.Unchecked if star.number in left_out else Qt.CheckState.Checked)
                with suppress(SlideBankError):  # it was starred without the slide
                    item.setIcon(icon_of(unpack_image(self.view.store.image(star.picture) or b"", 2 * PICTURE_PX)))
            self.fields.setCurrentRow(current if len(kept) == len(self._stars) else len(kept) - 1)
            self._stars = kept

    def _ticked(self) -> list[int]:
        states = (self.fields.item(index).checkState() for index in range(self.fields.count()))
        return [star.number for star, state in zip(self._stars, states, strict=True) if state == Qt.CheckState.Checked]

    def _current(self) -> Star:
        return self._stars[self.fields.currentRow()]

    def _caption(self) -> None:
        def save(text: str) -> None:
            self.workspace.save(lambda bank: remarks.star_field(bank, None, text, star.number))

        star = self._current()
        self.workspace.prompt("Caption", "What does this field show?", save, star.caption).open()

    def _remove(self) -> None:
        self.workspace.save(partial(remarks.remove_star, number=self._current().number))

    def _plan(self) -> Plan:
        view, box = self.view, None
        if self.frame.currentData() and not (box := self.layers.on_screen().intersection(view.slide.box)):
            raise SlideBankError("No part of the slide is in view.")
        shown = {one.number for one in remarks.stars_in(view, box)}
        numbers = [number for number in self._ticked() if number in shown]
        names = {*self.choices.ticked(), self.extra.currentData()} - {""} - (set() if numbers else {"stars"})
        return Plan(box, names, numbers if "stars" in names else None)

    def _preview(self) -> None:
        plan = replace(self._plan(), width_px=PREVIEW_PX)

        def work(bank: Bank, _: Monitor) -> Pixels:
            with slide_if_found(bank) as slide:
                return np.asarray(draw_figure(bank.view, slide, plan).page.image())

        def show(pixels: Pixels) -> None:
            dialog, picture = QDialog(self), image_of(pixels)
            room = picture.size().boundedTo(self.screen().availableSize() * 0.85)
            (shown := QLabel(dialog)).setPixmap(QPixmap.fromImage(shrunk(picture, room)))
            stack(dialog, shown).setWindowTitle("Figure")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()

        self.workspace.run("Drawing the figure", work, show, limited=True)

    def _save(self) -> None:
        def write(bank: Bank, path: Path, _: Monitor) -> list[str]:
            return list(write_figure(bank, path, plan.box, plan.overlays, stars=plan.stars)["warnings"])

        plan = self._plan()
        self.write_file("Save Figure", "-figure.png", FIGURES, write)
