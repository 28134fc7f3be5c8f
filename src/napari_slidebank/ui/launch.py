"""Starting napari with the dock."""

import gc
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import SlideBankError
from ..slide import is_slide_path
from ..studies.listing import check_study
from .opening import open_file


def launch(path: Path, mpp: float | None = None, *, deciding: bool = False) -> None:
    if not any(map(find_spec, ("PySide6", "PyQt6", "PyQt5"))):
        raise SlideBankError("napari needs Qt for its window; run `make setup`, or install the `qt` extra.")
    is_study = path.is_dir() and not is_slide_path(path)
    if is_study:
        check_study(path)
    # Before the window, so that a bad file is one sentence in the terminal.
    opened = None if is_study else open_file(path, mpp)
    import napari

    viewer = napari.Viewer(title="SlideBank")
    frame, dock = viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
    make_room(frame)
    gc.freeze()  # napari collects garbage whenever a layer goes, and need not search its own code each time
    if opened:
        dock.workspace.show(opened)
        if deciding:
            dock.look_for("tumor")
    else:
        dock.show_study().open(path)
    napari.run()


def make_room(frame: Any) -> None:
    """Give the slide the space of napari's own panels. Its Window menu brings them back."""
    from qtpy.QtWidgets import QApplication, QDockWidget

    for other in frame.window().findChildren(QDockWidget):
        if other is not frame:
            other.hide()
    QApplication.processEvents()  # so that the slide is fitted to the wider canvas
