"""The build's options, which most users never need."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from ...bank.records import Settings
from ...builder.options import BuildOptions
from ...core.forms import asked
from ...exchange.annotations import read_region
from ...models.devices import DEVICES, VARIABLE
from ..forms import Form
from .vlm import VlmDialog


@dataclass(frozen=True)
class FileOptions:
    """How the slide is read."""

    region: Path | None = asked(None, "Only inside", "A region as GeoJSON, ASAP XML or Aperio XML.")
    from_bounds: bool = asked(False, "That region was drawn in QuPath on an MRXS or SCN slide", "Its origin differs.")
    icc: bool = asked(False, "Apply the slide's color profile", "Convert its colors to sRGB.")


class OptionsDialog(QDialog):
    def __init__(self, parent: QWidget, vlm: VlmDialog) -> None:
        super().__init__(parent)
        self.setWindowTitle("Build Options")
        self.setMinimumWidth(680)
        self._vlm, rows = vlm, QFormLayout(self)
        self.form, self._file_form = Form(BuildOptions, rows), Form(FileOptions, rows)
        # These show the open bank's settings. What the user chose is kept apart, for the slides that have no bank.
        self._followed = {name: self.form[name] for name in ("organ", "max_anchors")} | {"icc": self._file_form["icc"]}
        self._chosen: dict[str, Any] = {name: widget.value for name, widget in self._followed.items()}
        for name, widget in self._followed.items():
            widget.changed.connect(partial(self._choose, name))
        if os.environ.get(VARIABLE) in DEVICES:
            self.form["device"].value = os.environ[VARIABLE]
        # The device is for all work, not for builds alone.
        self.form["device"].changed.connect(lambda name: os.environ.update({VARIABLE: name}))
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok)
        close.accepted.connect(self.accept)
        rows.addRow(close)

    def _choose(self, name: str, value: object) -> None:
        self._chosen[name] = value

    def _show(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            with self._followed[name].changed.blocked():
                self._followed[name].value = value

    def follow(self, settings: Settings | None) -> None:
        """Show an open bank's settings, but never its model or server, which a stranger may have chosen."""
        if settings is None:
            self._show(self._chosen)
            return
        self._chosen["organ"], self.form["assume_he"].value = "", False  # those were for this slide
        max_anchors = min(settings.max_anchors or 0, self.form["max_anchors"].max)
        self._show({"organ": settings.organ or "", "max_anchors": max_anchors, "icc": settings.icc})

    def forget_slide(self) -> None:
        self._file_form["region"].line_edit.value = self._chosen["organ"] = ""
        self._file_form["from_bounds"].value = self.form["assume_he"].value = False

    def _shown(self) -> BuildOptions:
        vlm = self._vlm.for_builds
        return replace(BuildOptions(**self.form.values()), device=None, vlm=vlm.name or None, vlm_url=vlm.url)

    def for_many(self) -> tuple[BuildOptions, bool]:
        """Without the open slide's region and its bank's settings; and whether to apply the color profile."""
        organ, max_anchors = self._chosen["organ"].strip() or None, self._chosen["max_anchors"] or None
        return replace(self._shown(), organ=organ, max_anchors=max_anchors), self._chosen["icc"]

    def read(self, offset: tuple[int, int]) -> tuple[BuildOptions, bool]:
        options, file_options = self._shown(), FileOptions(**self._file_form.values())
        if file_options.region:
            region = read_region(file_options.region, offset if file_options.from_bounds else (0, 0))
            options = replace(options, region=region, region_name=file_options.region.stem)
        return options, file_options.icc
