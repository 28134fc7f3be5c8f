"""The top of the dock: Open Slide, Build Bank and Export, and what is going on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import shapely
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QInputDialog, QSizePolicy, QStackedWidget, QWidget

from ...bank.files import SUFFIX
from ...builder.building import build_bank
from ...builder.events import AnchorFound, BlockMapped, MapFinished
from ...builder.options import BuildOptions
from ...core.errors import SlideBankError
from ...core.files import SLIDE_SUFFIXES
from ...core.head_file import HeadFile
from ...core.progress import Event, Monitor
from ...evidence.bank import Bank
from ...evidence.colors import HIGHLIGHT
from ...slide import LUNG_CREDIT, lung_sample, open_slide, sample_slide, slide_path
from ...tissue.heads import load_mapper
from ...tissue.wsinfer_files import is_wsinfer
from ...vocabulary import load_ontology
from ...vocabulary.stains import stains
from ..controls import button, confirm, file_to_open, line_edit, menu_button, row, stack
from ..frame import Role
from ..jobs import Jobs
from ..layer_data import drawn_geometry
from ..workspace import Workspace, prepared
from .models import ModelsDialog
from .options import OptionsDialog
from .scenes import ScenePicker
from .stain import StainPicker
from .tumor_word import TumorWord
from .vlm import VlmDialog

PATTERNS = " ".join(f"*{suffix}" for suffix in (*SLIDE_SUFFIXES, SUFFIX, ".zattrs", "zarr.json"))
REDRAW_MS = 1000
NEXT_STEP = "QPushButton:enabled { background: #2b6cb0; color: white }"


def _warm_up() -> None:
    """Load what a build starts with, while the user looks at the slide. The build reports any failure."""
    load_ontology()
    load_mapper(HeadFile.read())


class BuildPanel(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        models: ModelsDialog,
        vlm: VlmDialog,
        show_study: Callable[[], object],
        export: Callable[[], object],
    ) -> None:
        super().__init__()
        self._workspace, self._found = workspace, list[Event]()
        self._is_building, self.warming = False, Jobs(self)
        self._last_opened: tuple[Path, int | None] | None = None
        self.options, self.tumor_word = OptionsDialog(self, vlm), TumorWord(workspace)
        self.open_button = button(
            "Open Slide…", "Open a slide or a bank, or take up the one in the viewer.", self._open
        )
        self.build_button = button("Build Bank", "Examine all the tissue and keep the evidence.", self._build)
        self.export_button = button(
            "Export GeoJSON…",
            "Save the classes and the evidence for QuPath. Choose what goes in under Report > Export.",
            export,
        )
        more = menu_button(
            "Studies, build options, regions, web addresses and samples",
            {
                "A Study of Many Slides…": show_study,
                "Build Options…": self.options.open,
                "Vision-Language Model…": vlm.open,
                "Other Models…": models.open,
                "Draw a Region to Examine": self._draw_region,
                "Clear the Drawn Region": lambda: workspace.layers.remove(Role.REGION) if workspace.layers else None,
                "Open a Web Address…": self._open_address,
                "Open the Skin Sample": partial(self._fetch, sample_slide),
                "Open the Lung Carcinoma Sample": partial(self._fetch, lung_sample, LUNG_CREDIT),
            },
        )
        self.pixel_size = line_edit("µm per pixel", self._use_pixel_size)
        self.scenes, self.stain = ScenePicker(workspace, self), StainPicker(workspace, self)
        use = button("Use", "Measure this slide with that pixel size.", self._use_pixel_size)
        self._pixel_size_prompt, self._wanted = stack(QWidget(), row(self.pixel_size, use)), QStackedWidget()
        for asked in (self.tumor_word, self.stain.marker, self._pixel_size_prompt):
            self._wanted.addWidget(asked)
        self._wanted.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for one in (self.open_button, self.build_button):  # as high as the others, whichever is marked as the next step
            one.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
        buttons = row(self.open_button, self.build_button, self.export_button, more)
        stack(self, buttons, self.scenes, row(self.stain, self._wanted, stretch=self._wanted))
        self.stain.currentIndexChanged.connect(self._refresh)
        self._redraw = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._redraw.timeout.connect(self._draw_found)
        workspace.jobs.reported.connect(self._collect)
        workspace.jobs.busy_changed.connect(self._refresh)
        workspace.slide_changed.connect(self._take_up_slide)
        workspace.bank_changed.connect(self._take_up_bank)
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        self._is_building &= workspace.jobs.busy
        self.build_button.setEnabled(not self._is_building)
        self.open_button.setStyleSheet("" if workspace.opened else NEXT_STEP)
        self.build_button.setStyleSheet(NEXT_STEP if workspace.opened and not workspace.bank else "")
        self.export_button.setEnabled(workspace.bank is not None)
        of_stain = self.stain.marker if stains()[self.stain.currentData()].takes_marker else self.tumor_word
        lacks_scale = workspace.opened and not workspace.opened.frame.mpp
        self._wanted.setCurrentWidget(self._pixel_size_prompt if lacks_scale else of_stain)

    def _take_up_slide(self) -> None:
        if opened := self._workspace.opened:
            shown = opened.frame.opened, opened.slide.scene if opened.slide else None
            if self._last_opened not in (None, shown):
                self.options.forget_slide()
            self._last_opened = shown

    def _take_up_bank(self) -> None:
        self._found.clear()
        self.options.follow(self._workspace.view.settings if self._workspace.view else None)
        self._refresh()
        if self._workspace.slide and not self._workspace.bank:
            self.warming.run("", lambda _: _warm_up(), lambda _: None)

    def _open(self) -> None:
        workspace = self._workspace
        folder = workspace.opened.frame.opened.parent if workspace.opened else None
        if not workspace.pick_up(from_any_reader=True) and (
            path := file_to_open(self, "Open Slide", f"Slides and banks ({PATTERNS})", folder)
        ):
            workspace.open(path)

    def _open_address(self) -> None:
        address, given = QInputDialog.getText(self, "Open a Web Address", "A Deep Zoom slide, as https://…/slide.dzi")
        if given and address.strip():
            self._fetch(partial(slide_path, address))

    def _fetch(self, find: Callable[[], Path], credit: str = "") -> None:
        def fetch(monitor: Monitor) -> Path:
            with open_slide(find()) as slide:  # which waits for a server, as the window's thread must not
                return slide.path

        def show(path: Path) -> None:
            self._workspace.open(path)
            if credit:
                self._workspace.said.emit(credit)

        self._workspace.jobs.run("Fetching the slide", fetch, show)

    def _use_pixel_size(self) -> None:
        try:
            mpp = float(self.pixel_size.text().replace(",", "."))
        except ValueError:
            self._workspace.failed.emit("Type the microns per pixel as a number, such as 0.5.")
            return
        if self._workspace.slide:
            self._workspace.open(self._workspace.slide.path, mpp, self._workspace.slide.scene or 0)

    def _draw_region(self) -> None:
        if not self._workspace.layers:
            self._workspace.failed.emit("Open a slide first.")
            return
        self._workspace.layers.start_drawing(Role.REGION, "add_polygon_lasso", HIGHLIGHT)
        self._workspace.said.emit("Drag around the tissue to examine, then press Build Bank.")

    def _build(self) -> None:
        workspace = self._workspace
        workspace.pick_up(from_any_reader=not workspace.opened)
        try:
            slide, layers = workspace.require_slide(), workspace.layers
            if not (layers and layers.frame.mpp):
                self.pixel_size.setFocus()
                raise SlideBankError("Type this slide's microns per pixel first, and press Use.")
            stain, marker = self.stain.chosen
            options, icc = self.options.read(slide.offset)
            options = replace(options, stain=stain, marker=marker, start_at=layers.on_screen().center)
        except SlideBankError as error:
            workspace.failed.emit(str(error))
            return
        if (drawn := layers.get(Role.REGION)) is not None and len(drawn.data):
            options = replace(
                options, region=shapely.union_all(list(map(drawn_geometry, drawn.data, drawn.shape_type)))
            )
        if options.head and is_wsinfer(options.head) and not options.trust_remote_code:
            others = " and ".join(filter(None, (options.vlm, options.encoder)))
            also = f", and so may {others}" if others else ""
            if not confirm(
                self, "Build Bank", f"{options.head.name} is a program that will run on this computer{also}."
            ):
                return
            options = replace(options, trust_remote_code=True)
        if not self._confirmed(options):
            return
        workspace.building.emit()
        layers.select_slide()
        layers.clear_evidence()
        workspace.deselect()
        bank_path = workspace.bank.path if workspace.bank else None
        has_tumor = None if workspace.bank else self.tumor_word.has_tumor  # a bank has had each click as it was made

        def work(monitor: Monitor) -> Bank:
            # Its own slide, since the viewer's may be closed meanwhile.
            with open_slide(slide.path, mpp=layers.frame.mpp, icc=icc, scene=slide.scene) as own:
                bank, _ = build_bank(own, bank_path, options, monitor)
            if has_tumor is not None:
                bank.set_has_tumor(has_tumor)
            prepared(bank)
            return bank

        def done(bank: Bank) -> None:
            latest, self._is_building = self.tumor_word.has_tumor, False
            workspace.use_bank(bank)
            if bank_path is None and latest != has_tumor:  # it was clicked during the build
                workspace.set_has_tumor(latest)

        self._redraw.stop()
        self._is_building = True
        workspace.jobs.run("Starting", work, done, failed=self._restore)
        self._refresh()

    def _confirmed(self, options: BuildOptions) -> bool:
        view = self._workspace.view
        warning = "This replaces the vision-language model's findings with measured ones; your edits and reviews stay."
        if view and view.settings.vlm and not options.vlm and not confirm(self, "Build Bank", warning):
            return False
        return self._workspace.may_contact(options.vlm_url)

    def _restore(self) -> None:
        """A rebuild that fails leaves the old bank, so show that again."""
        self._draw_found()
        if self._workspace.bank:
            self._workspace.show_evidence(prepared(self._workspace.bank))

    def _collect(self, event: Event) -> None:
        """The first finding is drawn at once, and the rest in batches, so that drawing takes little from the build."""
        if isinstance(event, MapFinished | AnchorFound) or (
            isinstance(event, BlockMapped) and event.block.tissue.any()
        ):
            self._found.append(event)
            if not self._redraw.isActive():
                self._draw_found()

    def _draw_found(self) -> None:
        found, self._found, layers = self._found, [], self._workspace.layers
        if not (layers and found):
            return
        self._redraw.start()
        if blocks := [event for event in found if isinstance(event, BlockMapped)]:
            layers.paint_blocks(blocks)
        for event in found:
            if isinstance(event, MapFinished):
                layers.show_map(event.tissue_map)
        layers.add_anchors([event.anchor for event in found if isinstance(event, AnchorFound)])
