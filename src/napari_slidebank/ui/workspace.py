"""What the dock's panels share: the open slide, its bank, its layers and the jobs."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from napari.components import ViewerModel
from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QInputDialog, QWidget

from ..bank.work import name_key
from ..core.errors import Cancelled, SlideBankError
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..measure import all_findings
from ..models.vlm.address import leaves_this_computer, transfer_notice
from ..models.vlm.consent import ModelNotAllowed, allow_model
from ..slide import Slide, is_slide_path
from .controls import confirm
from .frame import Role, role_of
from .jobs import Jobs, explain
from .layers import SlideLayers
from .opening import Opened, open_file
from .selection import Place, Selection, select_signal

T = TypeVar("T")


def prepared(bank: Bank) -> EvidenceView:
    """The bank's view with its slow parts computed, so that the window's thread need not do that."""
    view = bank.view
    _ = all_findings(view), view.record, view.tissue_map.winners, view.warnings, view.can_redo
    _ = view.strokes.all.shapes, view.strokes.paint.shapes, view.regions
    return view


def _within(bank: Bank, region: str | None) -> Bank:
    """Undo may have taken the region away."""
    return bank.within(region if region and name_key(region) in bank.whole_view.work.region_names else None)


class Workspace(QObject):
    slide_changed = Signal()
    bank_changed = Signal()  # there is another bank, or none
    evidence_changed = Signal()  # the same, or the bank's findings have changed
    selected = Signal(object)  # a Selection
    look_wanted = Signal(str, object, object)  # a signal, any region, and what to call when the gallery is left
    building = Signal()
    zoomed = Signal()
    redrawn = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, viewer: ViewerModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.viewer, self.jobs = viewer, Jobs(self)
        self.jobs.failed.connect(self._explain)
        self.place: Place | None = None  # the one that the evidence panel shows
        self._dock, self._agreed_servers = parent, set[str]()
        self.opened: Opened | None = None
        self.layers: SlideLayers | None = None
        self.view: EvidenceView | None = None

    @property
    def slide(self) -> Slide | None:
        return self.opened.slide if self.opened else None

    @property
    def bank(self) -> Bank | None:
        return self.opened.bank if self.opened else None

    @property
    def region(self) -> str | None:
        """The name of the region that the view is limited to."""
        return self.view.region.name if self.view and self.view.region else None

    def open(self, path: Path, mpp: float | None = None, scene: int | None = None) -> None:
        """A file that cannot be opened leaves the open one as it is."""
        try:
            self.show(open_file(path, mpp, scene))
        except Exception as error:
            self.failed.emit(explain(error))

    def go_to(self, path: Path) -> bool:
        """Open a bank or a slide, unless it is open. False if it cannot be."""
        if not (self.bank and self.bank.path == path):
            self.open(path)
        return bool(self.opened and path in (self.opened.frame.opened, self.bank and self.bank.path))

    def show(self, opened: Opened) -> None:
        base, layers = opened.base_layer(), SlideLayers(self.viewer, opened.frame, self.redrawn.emit)
        from_reader = (
            layers.get(Role.SLIDE) if not self.opened or self.opened.frame.opened != opened.frame.opened else None
        )
        keep = from_reader.name if from_reader is not None and tuple(from_reader.scale) == base[1]["scale"] else None
        self.close(keep)
        for layer in list(self.viewer.layers):  # the same file from another reader has no microns
            if layer.name != keep and layer.source.path and Path(layer.source.path).absolute() == opened.frame.opened:
                self.viewer.layers.remove(layer.name)
        self.opened, self.layers = opened, layers
        if not keep:
            layers.put(base)
        self.viewer.canvas.overlays.scale_bar.visible = True
        layers.fit_slide()
        layers.clear_evidence()  # a layer is slow to make, which must not stall a build
        layers.highlight([])
        self.slide_changed.emit()
        self.use_bank(opened.bank)

    def close(self, keep: str | None = None) -> None:
        """Drop the slide, its work in progress and every layer of ours but the one called `keep`."""
        self.jobs.abandon()
        slide, self.opened, self.layers, self.view = self.slide, None, None, None
        for layer in list(self.viewer.layers)[::-1]:
            if role_of(layer) and layer.name != keep:
                self.viewer.layers.remove(layer.name)
        if not self.viewer.layers:
            self.viewer.canvas.overlays.scale_bar.visible = False
        if slide:
            slide.close()
        self.slide_changed.emit()
        self.use_bank(None)

    def pick_up(self, *, from_any_reader: bool = False) -> bool:
        """Take over the newest slide in the viewer that is not the open one. False if there is none."""
        own = self.opened and self.opened.frame.opened
        for layer in list(self.viewer.layers)[::-1]:
            file = layer.metadata["slidebank_file"] if role_of(layer) == Role.SLIDE else None
            if from_any_reader and not role_of(layer) and layer.source.path and is_slide_path(layer.source.path):
                file = layer.source.path
            if file and Path(file).absolute() != own:
                self.open(Path(file))
                return True
        if self.layers and self.layers.get(Role.SLIDE) is None:  # the user has deleted it
            self.close()
        return False

    def use_bank(self, bank: Bank | None) -> None:
        self.opened = self.opened and replace(self.opened, bank=bank and bank.within(None))
        self.deselect()
        self.show_evidence(prepared(bank) if bank else None)
        self.bank_changed.emit()

    def show_evidence(self, view: EvidenceView | None) -> None:
        self.view = view
        if self.layers and view:
            self.layers.show_map(view.tissue_map, view.label)
            self.layers.show_work(view)
            self.layers.show_signal(view, None)
        self.evidence_changed.emit()

    def run(
        self,
        name: str,
        work: Callable[[Bank, Monitor], T],
        done: Callable[[T], object],
        *,
        limited: bool = False,
        saves: bool = False,
        failed: Callable[[], object] = lambda: None,
    ) -> None:
        """Work on the bank in the background, or if `limited` on the region in view.

        The panels see any change in the evidence before `done` is called.
        """
        if not (self.has_bank() and (bank := self.bank)):
            return

        def finish(result: tuple[T, EvidenceView]) -> None:
            if result[1] is not self.view:
                self.show_evidence(result[1])
            done(result[0])

        def work_and_prepare(monitor: Monitor) -> tuple[T, EvidenceView]:
            return work(_within(bank, self.region) if limited else bank, monitor), prepared(_within(bank, self.region))

        self.jobs.run(name, work_and_prepare, finish, failed, saves=saves)

    def save(
        self, step: Callable[[Bank], T], done: Callable[[T], object] = lambda _: None, *, limited: bool = False
    ) -> None:
        """As `run`, for a step of the user's, which neither Cancel nor another slide may drop."""
        self.run("Saving", lambda bank, _: step(bank), done, limited=limited, saves=True)

    def limit_to(self, region: str | None) -> None:
        if bank := self.bank:
            self.jobs.run("Measuring", lambda _: prepared(_within(bank, region)), self.show_evidence)

    def set_has_tumor(self, has_tumor: bool | None) -> None:
        def show(_: None) -> None:
            assert self.view
            self.selected.emit(select_signal(self.view, "tumor").starting_at(None, jump=False))

        self.save(lambda bank: bank.set_has_tumor(has_tumor), show)

    def has_bank(self) -> bool:
        """Tells the user what to do if there is none."""
        if self.bank is None:
            advice = "Press Build Bank first." if self.opened else "Open a slide and press Build Bank first."
            self.failed.emit("Wait until the bank is built." if self.jobs.busy else advice)
        return self.bank is not None

    def deselect(self) -> None:
        self.selected.emit(Selection(""))

    def input_dialog(self, parent: QWidget, title: str, prompt: str, chosen: Callable[[str], None]) -> QInputDialog:
        """Open it without blocking, since napari may still be handling the mouse. It closes with the slide."""
        dialog = QInputDialog(parent)
        dialog.setWindowTitle(title)
        dialog.setLabelText(prompt)
        dialog.textValueSelected.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        self.slide_changed.connect(dialog.reject)
        return dialog

    def may_contact(self, url: str | None) -> bool:
        """Asks once before anything goes to a server on another computer."""
        if not url or not leaves_this_computer(url) or url in self._agreed_servers:
            return True
        if confirm(self._dock, "SlideBank", transfer_notice(url)):
            self._agreed_servers.add(url)
        return url in self._agreed_servers

    def _explain(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.said.emit(str(error))
        elif isinstance(error, ModelNotAllowed):
            where = f"on the server {error.url}" if error.url else "which may have to be downloaded"
            warning = f"This bank was built with {error.name}, {where}. You have not used it on this computer."
            if confirm(self._dock, "SlideBank", warning) and self.may_contact(error.url):
                allow_model(error.name, error.url)
                self.said.emit("That model is now allowed. Try again.")
        else:
            self.failed.emit(explain(error))

    def require_slide(self) -> Slide:
        if self.slide:
            return self.slide
        raise SlideBankError("This bank's slide was not found; open the slide." if self.bank else "Open a slide first.")
