"""Saving the user's edits so that the screen follows each at once, and the rest of the slide in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import shapely
from qtpy.QtCore import QObject

from ..bank.work import Edit
from ..evidence.bank import Bank
from ..evidence.edit.editing import Annotation, edit_of
from ..evidence.view import EvidenceView, preview
from .jobs import Jobs
from .workspace import Workspace

MOST_UM = 2500  # across the part of the screen that is mapped first


@dataclass(eq=False)
class Waiting:
    """An edit that the workspace's view does not hold yet."""

    make: Callable[[], tuple[Edit, list[str]]]
    is_saved: bool = False

    @cached_property
    def step_and_notes(self) -> tuple[Edit, list[str]]:
        return self.make()


class Follower(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._waiting = workspace, list[Waiting]()
        self._previews = Jobs(self)  # beside the workspace's, which may still be mapping after the last stroke
        self._shown: EvidenceView | None = None
        workspace.bank_changed.connect(self._forget)
        workspace.evidence_changed.connect(self._catch_up)

    def edit(self, shapes: Callable[[Bank], Sequence[Annotation]], learn: bool | None) -> None:
        workspace = self._workspace
        bank, view = workspace.require(workspace.bank), workspace.require(workspace.view)
        self._waiting.append(new := Waiting(lambda: edit_of(view.whole, shapes(bank), learn)))
        waiting, screen = list(self._waiting), workspace.require(workspace.layers).on_screen()

        def look() -> EvidenceView:
            edits = [one.step_and_notes[0] for one in waiting]
            middle = shapely.from_wkt(edits[-1].strokes[0].geometry).centroid.coords[0]
            near = view.grid.box_around(middle, MOST_UM)
            shown = preview(view, edits, near.intersection(screen) or near)
            _ = shown.tissue_map.winners, shown.strokes.paint.shapes
            return shown

        def saved(_: None) -> None:
            new.is_saved = True
            if notes := new.step_and_notes[1]:
                workspace.said.emit(" ".join(notes))
            self._map_the_rest()

        def failed() -> None:
            self._waiting.remove(new)
            self._map_the_rest()

        workspace.jobs.run("Saving", lambda _: bank.store.add_step(new.step_and_notes[0]), saved, failed, saves=True)
        if not view.region:
            self._previews.request(look, lambda shown: self._show(shown) if new in self._waiting else None)

    def get_ready(self) -> None:
        """Load what learning needs, so that the first stroke does not wait for that."""
        if view := self._workspace.view:
            build = view.build
            self._previews.request(lambda: (build.space, build.settled("present"), import_module("scipy.optimize")))

    def _map_the_rest(self) -> None:
        """Once for all the strokes that have come in a row."""
        if self._waiting and all(one.is_saved for one in self._waiting):
            self._workspace.save(Bank.keep_pictures)
        elif not self._waiting and self._shown:  # it shows an edit that could not be saved
            self._workspace.show_evidence(self._workspace.view)

    def _show(self, shown: EvidenceView) -> None:
        self._shown = shown
        if layers := self._workspace.layers:
            layers.show_map(shown)

    def _catch_up(self) -> None:
        self._waiting = [one for one in self._waiting if not one.is_saved]
        if self._waiting and self._shown:
            self._show(self._shown)
        else:
            self._shown = None

    def _forget(self) -> None:
        self._previews.abandon()
        self._waiting, self._shown = [], None
