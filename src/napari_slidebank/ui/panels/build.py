"""The top of the dock: Open Slide, Build Bank and Export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import shapely
from qtpy.QtWidgets import QInputDialog, QSizePolicy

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
from ...studies.kept import keep_digest
from ...tissue.heads import load_mapper
from ...tissue.wsinfer_files import is_wsinfer
from ...vocabulary import load_ontology
from ..controls import Action, row, stack, timer
from ..dialogs import confirm, file_to_open
from ..frame import Role
from ..jobs import Jobs
from ..layer_data import drawn_geometry
from ..panel import Panel
from ..workspace import Workspace, prepared
from .about_slide import AboutSlide
from .options import ModelsDialog, OptionsDialog, VlmDialog

PATTERNS = " ".join(f"*{suffix}" for suffix in (*SLIDE_SUFFIXES, SUFFIX, ".zattrs", "zarr.json"))
REDRAW_MS = 1000
NEXT_STEP = "QPushButton:enabled { background: #2b6cb0; color: white }"


def _warm_up() -> None:
    """Load what a build starts with, while the user looks at the slide. The build reports any failure."""
    load_ontology()
    load_mapper(HeadFile.read())


class BuildPanel(Panel):
    def __init__(
        self, workspace: Workspace, models: ModelsDialog, vlm: VlmDialog, show_study: Action, export: Action
    ) -> None:
        super().__init__(workspace)
        self._found, self._beside = list[Event](), Jobs(workspace)
        self._redraw = timer(self, REDRAW_MS, self._draw_found)
        self.options, self.about = OptionsDialog(workspace, vlm), AboutSlide(workspace)
        how = "Open a slide or a bank, or take up the one in the viewer."
        self.open_button = self.button("Open Slide…", how, self._open)
        self.build_button = self.button("Build Bank", "Examine all the tissue and keep the evidence.", self._build)
        how = "Save the classes and the evidence for QuPath. Choose what goes in under Report > Export."
        self.export_button = self.button("Export GeoJSON…", how, export)
        actions: dict[str, Action] = {
            "A Study of Many Slides…": show_study,
            "Build Options…": self.options.open,
            "Vision-Language Model…": vlm.open,
            "Other Models…": models.open,
            "Draw a Region to Examine": self._draw_region,
            "Clear the Drawn Region": lambda: self.layers.remove(Role.REGION),
            "Open a Web Address…": self._open_address,
            "Open the Skin Sample": partial(self._fetch, sample_slide),
            "Open the Lung Carcinoma Sample": partial(self._fetch, lung_sample, LUNG_CREDIT),
        }
        more = self.menu("Studies, build options, regions, web addresses and samples", actions)
        for one in (self.open_button, self.build_button):  # as high as the others, whichever is marked as the next step
            one.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
        stack(self, row(self.open_button, self.build_button, self.export_button, more), self.about)
        workspace.jobs.reported.connect(self._collect)
        workspace.bank_changed.connect(self._take_up_bank)

    def _take_up_bank(self) -> None:
        workspace = self.workspace
        self._found.clear()
        self.build_button.setEnabled(True)
        self.open_button.setStyleSheet("" if workspace.opened else NEXT_STEP)
        self.build_button.setStyleSheet(NEXT_STEP if workspace.opened and not workspace.bank else "")
        self.export_button.setEnabled(workspace.bank is not None)
        if workspace.slide and not workspace.bank:
            self._beside.request(_warm_up)

    def _open(self) -> None:
        workspace = self.workspace
        folder = workspace.opened.frame.opened.parent if workspace.opened else None
        if workspace.pick_up(from_any_reader=True):
            return
        if path := file_to_open(self, "Open Slide", f"Slides and banks ({PATTERNS})", folder):
            workspace.open(path)

    def _open_address(self) -> None:
        address, given = QInputDialog.getText(self, "Open a Web Address", "A Deep Zoom slide, as https://…/slide.dzi")
        if given and address.strip():
            self._fetch(partial(slide_path, address))

    def _fetch(self, find: Callable[[], Path], credit: str = "") -> None:
        def fetch(_: Monitor) -> Path:
            with open_slide(find()) as slide:  # which waits for a server, as the window's thread must not
                return slide.path

        def show(path: Path) -> None:
            self.workspace.open(path)
            self.say(credit)

        self.workspace.jobs.run("Fetching the slide", fetch, show)

    def _draw_region(self) -> None:
        if not self.workspace.layers:
            raise SlideBankError("Open a slide first.")
        self.layers.start_drawing(Role.REGION, "add_polygon_lasso", HIGHLIGHT)
        self.say("Drag around the tissue to examine, then press Build Bank.")

    def _build(self) -> None:
        workspace = self.workspace
        workspace.pick_up(from_any_reader=not workspace.opened)
        slide, layers = workspace.require_slide(), self.layers
        (chosen, icc), (stain, marker) = self.options.read(slide.offset), self.about.chosen_stain
        chosen = replace(chosen, stain=stain, marker=marker, start_at=layers.on_screen().center)
        if (drawn := layers.get(Role.REGION)) is not None and len(drawn.data):
            chosen = replace(chosen, region=shapely.union_all(list(map(drawn_geometry, drawn.data, drawn.shape_type))))
        if not layers.frame.mpp:
            self.about.use_pixel_size()  # which opens the slide again, or says why it cannot
            slide, layers = workspace.require_slide(), self.layers
        if not layers.frame.mpp or not (options := self._confirmed(chosen)):
            return
        bank_path = workspace.bank.path if workspace.bank else None
        has_tumor = None if workspace.bank else self.about.has_tumor  # a bank has had each click as it was made

        def work(monitor: Monitor) -> Bank:
            # Its own slide, since the viewer's may be closed meanwhile.
            with open_slide(slide.path, mpp=layers.frame.mpp, icc=icc, scene=slide.scene) as own:
                bank, _ = build_bank(own, bank_path, options, monitor)
            if has_tumor is not None:
                bank.set_has_tumor(has_tumor)
            prepared(bank)
            return bank

        def done(bank: Bank) -> None:
            latest = self.about.has_tumor
            workspace.use_bank(bank)
            if bank_path is None and latest != has_tumor:  # it was clicked during the build
                workspace.set_has_tumor(latest)
            self._beside.request(lambda: keep_digest(Bank(bank.path)))

        self._redraw.stop()
        self.build_button.setEnabled(False)
        workspace.jobs.run("Starting", work, done, failed=self._restore)
        workspace.building.emit()
        layers.select_slide()
        workspace.deselect()
        layers.clear_evidence()

    def _confirmed(self, options: BuildOptions) -> BuildOptions | None:
        """None unless the user agrees to any code that will run, findings that will go and server that will be used."""
        if options.head and is_wsinfer(options.head) and not options.trust_remote_code:
            others = " and ".join(filter(None, (options.vlm, options.encoder)))
            also = f", and so may {others}" if others else ""
            warning = f"{options.head.name} is a program that will run on this computer{also}."
            if not confirm(self, "Build Bank", warning):
                return None
            options = replace(options, trust_remote_code=True)
        view = self.workspace.view
        warning = "This replaces the vision-language model's findings with measured ones; your edits and reviews stay."
        if view and view.settings.vlm and not options.vlm and not confirm(self, "Build Bank", warning):
            return None
        return options if self.workspace.may_contact(options.vlm_url) else None

    def _restore(self) -> None:
        """A rebuild that fails leaves the old bank, so show that again."""
        self.build_button.setEnabled(True)
        self._draw_found()
        if self.workspace.bank:
            self.workspace.show_evidence(prepared(self.workspace.bank))

    def _collect(self, event: Event) -> None:
        """The first tissue is drawn at once, and the rest in batches, so that drawing takes little from the build."""
        has_tissue = isinstance(event, BlockMapped) and event.block.tissue.any()
        if has_tissue or isinstance(event, MapFinished | AnchorFound):
            self._found.append(event)
            if not self._redraw.isActive():
                self._draw_found()

    def _draw_found(self) -> None:
        found, self._found = self._found, []
        if found and self.workspace.layers:
            self._redraw.start()
            self.layers.show_found(found)
