"""A plot in the window. Import it late, since matplotlib is slow to load."""

from collections.abc import Callable
from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtWidgets import QSizePolicy


class Plot(FigureCanvasQTAgg):
    def __init__(self, pressed: Callable[[Any], object]) -> None:
        super().__init__(Figure(facecolor="none", layout="constrained"))  # type: ignore[no-untyped-call]
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.mpl_connect("button_press_event", pressed)

    def clear(self) -> None:
        self.figure.clear()
        self.draw_idle()  # type: ignore[no-untyped-call]

    def add_axes(self) -> Any:
        self.axes = self.figure.add_subplot(facecolor="none")
        return self.axes
