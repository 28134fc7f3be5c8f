"""The cells of a cytoplasmic stain. They are scored as nuclei are, and counted by the same rules."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np

from ..bank.grid import Values
from ..core.boxes import Pixels
from ..core.head_file import SHIPPED_CELLS
from ..models.nuclei import load_cell_net
from ..models.runtime import Run
from ..slide import Slide
from ..slide.stains import GLASS, slide_counterstain, white_of
from .analyzer import checksum
from .immunostain import ImmunostainCounter
from .positivity import DENSEST_DAB
from .stained_cells import stained_cells, unmixed

GLANCE_PX = 1024


class CytoplasmCounter(ImmunostainCounter):
    brings = ("stain",)
    on_membrane: ClassVar[bool] = False

    @property
    def version(self) -> str:
        return f"2, weights {checksum(SHIPPED_CELLS)}"

    def load(self, white: Values | None = None, depth: float = 0) -> Callable[[Pixels], Values]:
        return partial(self._scored, load_cell_net(SHIPPED_CELLS), np.full(3, GLASS) if white is None else white, depth)

    def load_for(self, slide: Slide) -> Callable[[Pixels], Values]:
        thumbnail = slide.thumbnail(GLANCE_PX)
        return self.load(white_of(thumbnail), slide_counterstain(thumbnail))

    def _scored(self, net: Run, white: Values, depth: float, pixels: Pixels) -> Values:
        """In the order of `positivity.Score`. Stain around a cell is no spill here."""
        cells = stained_cells(net, unmixed(pixels, white), depth, on_membrane=self.on_membrane)
        dab, background = cells.dab / DENSEST_DAB, cells.background / DENSEST_DAB
        scores = np.column_stack([dab, dab, np.zeros_like(dab), background, cells.completeness, cells.is_hidden])
        return np.column_stack([cells.nuclei, scores.clip(0, 1)])


ANALYZER = CytoplasmCounter()
