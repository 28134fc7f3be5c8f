"""What all our outputs share: a check of the file's name, and one way to save a matplotlib figure."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ..core.errors import SlideBankError
from ..core.files import check_output, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_ENDINGS = (".png", ".pdf", ".svg")
# Text stays text, and the page keeps its size whatever the user's matplotlibrc says.
SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "none", "savefig.bbox": None, "hatch.linewidth": 0.4}


def check_name(path: Path, what: str, endings: Sequence[str]) -> None:
    """Refuse another ending, or a file that must not be written over, before any work is done for it."""
    if path.suffix.lower() not in endings:
        listed = " or ".join(filter(None, [", ".join(endings[:-1]), endings[-1]]))
        raise SlideBankError(f"{what}'s name must end in {listed}, which {path.name} does not.")
    check_output(path)


def render(figure: "Figure") -> Image.Image:
    from matplotlib import rc_context  # which is slow to import
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas: Any = FigureCanvasAgg(figure)
    with rc_context(SETTINGS):
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def save_figure(figure: "Figure", path: Path) -> None:
    """At its own resolution. A PNG gets no alpha channel, which journals refuse."""
    from matplotlib import rc_context

    with replacing(path) as scratch, rc_context(SETTINGS):
        if path.suffix.lower() == ".png":
            render(figure).save(scratch, "PNG", dpi=(figure.dpi, figure.dpi), compress_level=3)
        else:
            figure.savefig(scratch, dpi=figure.dpi, metadata={"Creator": "napari-slidebank"})
