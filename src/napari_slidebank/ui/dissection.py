"""The bank's outline to macrodissect, on the canvas."""

from ..evidence.colors import DISSECTION_COLOR
from ..evidence.view import EvidenceView
from ..measure import Measurement, kept_dissection
from .frame import Role
from .jobs import Jobs
from .layer_data import geometry_data
from .legend import Key, Mark
from .workspace import Workspace


class DissectionLayer(Jobs):
    """It is taken off as soon as the evidence changes, and found again beside the user's own jobs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.shown: Measurement | None = None
        workspace.evidence_changed.connect(self._outdate)
        workspace.jobs.busy_changed.connect(self._find)  # a question can change it, and leave the evidence as it is

    def _outdate(self) -> None:
        self._show(self._workspace.view, None)
        self._find()

    def _find(self) -> None:
        self.cancel()
        if (view := self._workspace.view) and not self._workspace.jobs.busy:
            self.run("", lambda _: kept_dissection(view), lambda found: self._show(view, found))

    def _show(self, view: EvidenceView | None, found: Measurement | None) -> None:
        found, layers = found if found and found.evidence else None, self._workspace.layers
        if view is self._workspace.view and found is not self.shown:
            self.shown = found
            if layers and (found or layers.get(Role.DISSECTION) is not None):
                name = f"to macrodissect: {found.text}, {found.parts[0].text} tumor cells" if found else ""
                shapes = [one.shape for one in found.evidence] if found else []
                layers.put(geometry_data(layers.frame, Role.DISSECTION, shapes, Key(Mark.LINE, DISSECTION_COLOR, name)))
