"""The Figure page, and the star on the canvas."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QComboBox, QDialog, QLabel, QListWidget, QListWidgetItem, QPushButton, QWidget

from ...bank.arrays import unpack_image
from ...bank.work import Star
from ...core.boxes import Box, Pixels
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.edit import stars
from ...exchange.figure import Plan, draw_figure, slide_if_found, write_figure
from ...exchange.overlays import OVERLAYS, usual_overlays
from ...vocabulary import definitions
from ..controls import button, file_to_save, icon_of, image_of, row, stack, tip
from ..workspace import Workspace
from .export import Choices

KINDS = "Picture (*.png);;PDF (*.pdf)"
HOW = "Star the place in hand, or else this view, for figures and reports. The S key does the same; again unstars it."
PICTURE_PX, PREVIEW_PX = 40, 1000
IN_HAND_FROM = 0.2  # of the screen's side; a place that looks smaller is not what the user is looking at


class StarButton(QPushButton):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("☆")
        self._workspace = workspace
        self.setToolTip(tip(HOW))
        self.setAccessibleName("Star")
        self.setFixedWidth(26)
        self.clicked.connect(self._star)
        for changed in (workspace.zoomed, workspace.redrawn, workspace.evidence_changed):
            changed.connect(self._follow)

    def _field(self) -> Box | None:
        layers, view, place = self._workspace.layers, self._workspace.view, self._workspace.place
        if not (layers and view):
            return None
        screen = layers.on_screen()
        looks = max(place.box.width / screen.width, place.box.height / screen.height) if place else 0
        in_hand = place and screen.contains(*place.box.center) and IN_HAND_FROM <= looks <= 1
        return (place.box if place and in_hand else screen).intersection(view.slide.box)

    def _follow(self) -> None:
        kept = self._workspace.view.work.stars.values() if self._workspace.view else ()
        self.setText("★" if self._field() in [one.box for one in kept] else "☆")

    def _star(self) -> None:
        def toggle(bank: Bank) -> str:
            if same := next((one for one in bank.view.work.stars.values() if one.box == field), None):
                stars.remove_star(bank, same.number)
                return "Removed the star."
            stars.star_field(bank, field)
            return "Starred. Give it a caption under Report > Figure."

        if field := self._field():
            self._workspace.save(toggle, self._workspace.said.emit)
        elif self._workspace.has_bank():
            self._workspace.failed.emit("No part of the slide is in view.")


class FigurePanel(QWidget):
    def __init__(self, workspace: Workspace, star: StarButton) -> None:
        super().__init__()
        self._workspace, self._stars = workspace, list[Star]()
        self.frame, self.extra, self.choices = QComboBox(), QComboBox(), Choices(OVERLAYS)
        self.frame.addItems(["The overview", "This view"])
        self.frame.setToolTip(tip("All the tissue or the chosen region, or what is on the screen."))
        self.extra.setToolTip(tip("One more thing to draw: a class, a pattern or a measurement."))
        self.extra.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.preview_button = button("Preview", "See the figure before you save it.", self._preview)
        self.save_button = button("Save Figure…", "As PNG or PDF, at full resolution.", self._save)
        self.fields = QListWidget()
        self.fields.setToolTip(tip("The starred fields: press S on the slide to add one. Those ticked are the insets."))
        self.fields.setIconSize(QSize(PICTURE_PX, PICTURE_PX))
        self.fields.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fields.setStyleSheet("QListWidget::item { padding: 1px }")
        self.fields.setMinimumHeight(PICTURE_PX + 8)
        self.fields.itemClicked.connect(self._jump)
        self.fields.itemDoubleClicked.connect(self._caption)
        self.fields.currentRowChanged.connect(self._enable)
        self.caption_button = button("Caption…", "Write what the chosen field shows.", self._caption)
        self.remove_button = button("Unstar", "Remove the chosen field's star.", self._remove)
        top = row(self.frame, self.preview_button, self.save_button, stretch=self.frame)
        bottom = row(
            self.extra, button("Star (S)", HOW, star.click), self.caption_button, self.remove_button, stretch=self.extra
        )
        stack(self, top, self.choices, bottom, self.fields, stretch=self.fields)
        workspace.evidence_changed.connect(self._follow)
        workspace.bank_changed.connect(self._take_up_bank)
        self._take_up_bank()

    def _take_up_bank(self) -> None:
        self._stars = []
        self.fields.clear()
        self.choices.tick(usual_overlays(view) if (view := self._workspace.view) else ())
        self._follow()

    def _follow(self) -> None:
        view, chosen = self._workspace.view, self.extra.currentData()
        more = {"": "Also draw…"}
        if view:
            more |= {name: view.label(name) for name, extent in view.extents.items() if extent.area_mm2}
            more |= {name: one.label for name, one in definitions().items() if view.settings.stain in one.stains}
        if list(more) != [self.extra.itemData(index) for index in range(self.extra.count())]:
            self.extra.clear()
            for name, text in more.items():
                self.extra.addItem(text, name)
            self.extra.setCurrentIndex(max(self.extra.findData(chosen), 0))
        kept, current = stars.stars_in(view) if view else [], self.fields.currentRow()
        if view and kept != self._stars:
            left_out = {one.number for one in self._stars} - set(self._ticked())
            self.fields.clear()
            for star in kept:
                item = QListWidgetItem(star.caption or "No caption", self.fields)
                item.setCheckState(Qt.CheckState.Unchecked if star.number in left_out else Qt.CheckState.Checked)
                with suppress(SlideBankError):  # it was starred without the slide
                    item.setIcon(icon_of(unpack_image(view.store.image(star.picture) or b"", 2 * PICTURE_PX)))
            self.fields.setCurrentRow(current if len(kept) == len(self._stars) else len(kept) - 1)
            self._stars = kept
        self._enable()

    def _enable(self) -> None:
        for one in (self.caption_button, self.remove_button):
            one.setEnabled(self.fields.currentRow() >= 0)

    def _ticked(self) -> list[int]:
        states = (self.fields.item(index).checkState() for index in range(self.fields.count()))
        return [star.number for star, state in zip(self._stars, states, strict=True) if state == Qt.CheckState.Checked]

    def _jump(self) -> None:
        if self._workspace.layers:
            self._workspace.layers.jump_to(self._stars[self.fields.currentRow()].box)

    def _caption(self) -> None:
        def save(text: str) -> None:
            self._workspace.save(lambda bank: stars.star_field(bank, None, text, star.number))

        star = self._stars[self.fields.currentRow()]
        dialog = self._workspace.input_dialog(self, "Caption", "What does this field show?", save)
        dialog.setTextValue(star.caption)
        dialog.open()

    def _remove(self) -> None:
        self._workspace.save(partial(stars.remove_star, number=self._stars[self.fields.currentRow()].number))

    def _plan(self) -> Plan | None:
        view, layers = self._workspace.view, self._workspace.layers
        if not (self._workspace.has_bank() and view and layers):
            return None
        box = layers.on_screen().intersection(view.slide.box) if self.frame.currentIndex() else None
        if self.frame.currentIndex() and not box:
            self._workspace.failed.emit("No part of the slide is in view.")
            return None
        shown = {one.number for one in stars.stars_in(view, box)}
        numbers = [number for number in self._ticked() if number in shown]
        names = {*self.choices.ticked(), self.extra.currentData()} - {""} - (set() if numbers else {"stars"})
        return Plan(box, names, numbers if "stars" in names else None)

    def _preview(self) -> None:
        def work(bank: Bank, _: Monitor) -> Pixels:
            assert plan
            with slide_if_found(bank) as slide:
                return np.asarray(draw_figure(bank.view, slide, replace(plan, width_px=PREVIEW_PX)).page.image())

        def show(pixels: Pixels) -> None:
            dialog, picture = QDialog(self), QPixmap.fromImage(image_of(pixels))
            room = picture.size().boundedTo(self.screen().availableSize() * 0.85)
            smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            (shown := QLabel(dialog)).setPixmap(picture.scaled(room, *smooth))
            stack(dialog, shown).setWindowTitle("Figure")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()

        if plan := self._plan():
            self._workspace.run("Drawing the figure", work, show, limited=True)

    def _save(self) -> None:
        if not ((plan := self._plan()) and (bank := self._workspace.bank)):
            return
        path, _ = file_to_save(self, "Save Figure", bank.path.with_name(f"{bank.path.stem}-figure.png"), KINDS)
        if path:
            self._workspace.run(
                "Drawing the figure",
                lambda limited, _: write_figure(limited, path, plan.box, plan.overlays, stars=plan.stars),
                lambda drawn: self._workspace.said.emit(" ".join([f"Wrote {path.name}.", *drawn["warnings"]])),
                limited=True,
            )
