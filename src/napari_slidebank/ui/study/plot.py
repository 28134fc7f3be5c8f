"""A comparison's plot, whose points lead to their slides."""

from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QSizePolicy

from ...studies.comparing import Case, Comparison
from ...studies.plot import draw_comparison
from ..controls import tip

INK = "#8a9099"  # it shows on napari's dark and light themes


class GroupPlot(FigureCanvasQTAgg):
    chosen = Signal(object)  # a Case

    def __init__(self) -> None:
        super().__init__(Figure(facecolor="none", layout="constrained"))  # type: ignore[no-untyped-call]
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.axes = self.figure.add_subplot(facecolor="none")
        self.mpl_connect("motion_notify_event", self._hovered)
        self.mpl_connect("button_press_event", self._pressed)
        self.show_comparison(None)

    def show_comparison(self, found: Comparison | None) -> None:
        self.points = [one for group in found.groups for one in group.points] if found else []
        if found:
            self.dots = draw_comparison(self.axes, found, INK)
        self.axes.set_visible(bool(found))
        self.draw_idle()  # type: ignore[no-untyped-call]

    def _point_at(self, event: Any) -> Case | None:
        """The nearest, since they may overlap."""
        if not self.points or not (hit := self.dots.contains(event))[0]:
            return None
        away = self.axes.transData.transform(self.dots.get_offsets()) - (event.x, event.y)
        return self.points[int(min(hit[1]["ind"], key=lambda index: float(away[index] @ away[index])))]

    def _hovered(self, event: Any) -> None:
        case = self._point_at(event)
        self.setToolTip(tip(f"{case.name}: {case.text}") if case else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if case else Qt.CursorShape.ArrowCursor)

    def _pressed(self, event: Any) -> None:
        if case := self._point_at(event):
            self.chosen.emit(case)
