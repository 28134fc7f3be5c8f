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
from .controls import Action
from .dialogs import confirm
from .frame import Role, role_of
from .jobs import Jobs, explain, ignore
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
    """Work beside the user's own `jobs` takes a `Jobs` of its own with this parent, and then ends with the slide."""

    slide_changed = Signal()
    bank_changed = Signal()  # there is another bank, or none
    evidence_changed = Signal()  # the same, or the bank's findings have changed
    dissection_changed = Signal()  # which leaves the evidence as it is
    selected = Signal(object)  # a Selection
    look_wanted = Signal(str, object, object)  # a signal, any region, and what to call when the gallery is left
    building = Signal()
    zoomed = Signal()
    redrawn = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, viewer: ViewerModel, dock: QWidget) -> None:
        super().__init__(dock)
        self.viewer, self.dock, self.jobs = viewer, dock, Jobs(self)
        self.jobs.failed.connect(self.report_error)
        self.place: Place | None = None  # the one that the evidence panel shows
        self.opened: Opened | None = None
        self.layers: SlideLayers | None = None
        self.view: EvidenceView | None = None
        self._agreed_servers = set[str]()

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

    def require(self, part: T | None) -> T:
        """One that comes with a slide or its bank. Without it, the error tells the user what to do."""
        if part is not None:
            return part
        advice = "Press Build Bank first." if self.opened else "Open a slide and press Build Bank first."
        raise SlideBankError("Wait until the bank is built." if self.jobs.busy else advice)

    def require_slide(self) -> Slide:
        if self.slide:
            return self.slide
        raise SlideBankError("This bank's slide was not found; open the slide." if self.bank else "Open a slide first.")

    def guarded(self, action: Action) -> Action:
        def act() -> None:
            try:
                action()
            except SlideBankError as error:
                self.report_error(error)

        return act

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
        is_reopened = self.opened and self.opened.frame.opened == opened.frame.opened
        self._close_slide()
        layers.take_over(base, from_reader=None if is_reopened else layers.get(Role.SLIDE))
        self.opened, self.layers = opened, layers
        self.viewer.canvas.overlays.scale_bar.visible = True
        layers.clear_evidence()
        layers.fit_slide()
        self.slide_changed.emit()
        self.use_bank(opened.bank)

    def close(self) -> None:
        """Drop the slide, its work in progress and every layer of ours."""
        self._close_slide()
        for layer in list(self.viewer.layers)[::-1]:
            if role_of(layer):
                self.viewer.layers.remove(layer.name)
        if not self.viewer.layers:
            self.viewer.canvas.overlays.scale_bar.visible = False

    def _close_slide(self) -> None:
        slide = self.slide
        self.let_go()
        if slide:
            slide.close()

    def let_go(self) -> None:
        """Stop all work and forget the slide. Its layers stay in the viewer."""
        self.jobs.abandon()  # first, while the saves that wait still know their region
        self.opened = self.layers = self.view = None
        for jobs in self.findChildren(Jobs):  # with any that a page began when it saw the work end
            jobs.abandon()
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
            self.layers.show_map(view)
            self.layers.show_work(view)
            self.layers.show_signal(view, None)
        self.evidence_changed.emit()

    def run(
        self,
        name: str,
        work: Callable[[Bank, Monitor], T],
        done: Callable[[T], object] = ignore,
        *,
        limited: bool = False,
        saves: bool = False,
        failed: Action = ignore,
    ) -> None:
        """Work on the bank in the background, or if `limited` on the region in view.

        The panels see any change in the evidence before `done` is called.
        """
        bank = self.require(self.bank)

        def work_and_prepare(monitor: Monitor) -> tuple[T, EvidenceView]:
            return work(_within(bank, self.region) if limited else bank, monitor), prepared(_within(bank, self.region))

        def finish(result: tuple[T, EvidenceView]) -> None:
            if result[1] is not self.view:
                self.show_evidence(result[1])
            done(result[0])

        self.jobs.run(name, work_and_prepare, finish, failed, saves=saves)

    def save(self, step: Callable[[Bank], T], done: Callable[[T], object] = ignore, *, limited: bool = False) -> None:
        """As `run`, for a step of the user's, which neither Cancel nor another slide may drop."""
        self.run("Saving", lambda bank, _: step(bank), done, limited=limited, saves=True)

    def limit_to(self, region: str | None) -> None:
        if bank := self.bank:
            self.jobs.run("Measuring", lambda _: prepared(_within(bank, region)), self.show_evidence)

    def set_has_tumor(self, has_tumor: bool | None) -> None:
        self.save(lambda bank: bank.set_has_tumor(has_tumor), lambda _: self.show_signal("tumor", jump=False))

    def show_signal(self, signal: str, *, jump: bool = True) -> None:
        if self.view and signal in self.view.findings:
            self.selected.emit(select_signal(self.view, signal).starting_at(None, jump))

    def deselect(self) -> None:
        self.selected.emit(Selection(""))

    def prompt(self, title: str, question: str, chosen: Callable[[str], object], value: str = "") -> QInputDialog:
        """Open it without blocking, since napari may still be handling the mouse. It closes with the slide."""
        dialog = QInputDialog(self.dock)
        dialog.setWindowTitle(title)
        dialog.setLabelText(question)
        dialog.setTextValue(value)
        dialog.textValueSelected.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        self.slide_changed.connect(dialog.reject)
        return dialog

    def may_contact(self, url: str | None) -> bool:
        """Asks once before anything goes to a server on another computer."""
        if not url or not leaves_this_computer(url) or url in self._agreed_servers:
            return True
        if confirm(self.dock, "SlideBank", transfer_notice(url)):
            self._agreed_servers.add(url)
        return url in self._agreed_servers

    def report_error(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.said.emit(str(error))
        elif isinstance(error, ModelNotAllowed):
            where = f"on the server {error.url}" if error.url else "which may have to be downloaded"
            warning = f"This bank was built with {error.name}, {where}. You have not used it on this computer."
            if confirm(self.dock, "SlideBank", warning) and self.may_contact(error.url):
                allow_model(error.name, error.url)
                self.said.emit("That model is now allowed. Try again.")
        else:
            self.failed.emit(explain(error))
