"""An analyzer's objects with their types, as the user's work has left them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Grid, Mask
from ..bank.tables import Table
from ..bank.tissue_map import TissueMap
from ..evidence.amounts import Unmeasurable
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..tissue.foci import tumor_beds
from .analyzer import NO_TYPE, Analyzer, analyzers

UNTYPED = "unknown"  # the one type of all objects, where their types cannot be trusted
NEARLY_ALL = 0.9  # of the tissue; a count of so much stands for the rest


def mapped(tissue_map: TissueMap, signal: str) -> Mask:
    return tissue_map.mask(signal) if signal in tissue_map.signals else np.zeros(tissue_map.grid.shape, bool)


@dataclass(frozen=True)
class Objects:
    """A table as one view of the whole slide has it."""

    analyzer: Analyzer
    table: Table
    view: EvidenceView
    doubt: str  # why its types cannot be trusted in the tissue that was asked about

    @property
    def map(self) -> TissueMap:
        return self.view.tissue_map

    @classmethod
    def of(cls, view: EvidenceView, name: str) -> "Objects":
        if not (table := view.table(name)):
            raise Unmeasurable(f"No {name} have been counted in this bank.")
        analyzer = analyzers(view.settings.stain)[name]
        doubt = cached(view, ("doubt", name), lambda: analyzer.doubt(view, table))
        return cached(view.whole, ("objects", name, doubt), lambda: cls(analyzer, table, view.whole, doubt))

    @cached_property
    def tissue(self) -> Mask:
        return self.analyzer.counts_in(self.view)

    @property
    def type_names(self) -> tuple[str, ...]:
        return (UNTYPED,) if self.doubt else self.table.card.shown_types

    @cached_property
    def types(self) -> NDArray[np.int8]:
        """Places in `type_names`. Every output reads these, so none can show a type that is not trusted."""
        types = self.analyzer.classify(self.view, self.table)
        return np.where(types == NO_TYPE, NO_TYPE, 0).astype(np.int8) if self.doubt else types

    @cached_property
    def planes(self) -> NDArray[np.uint8]:
        """For each type, the objects in each square of the map."""
        planes, found = np.zeros((len(self.type_names), *self.map.grid.shape), np.uint8), self.types != NO_TYPE
        np.add.at(planes, (self.types[found], *(index[found] for index in self.table.squares)), 1)
        return planes

    @cached_property
    def strata(self) -> NDArray[np.int16]:
        """Squares in which a like density is expected: by class, in a bed or not, and with lymphocytes or not."""
        inflamed = mapped(self.map, "lymphocytes")
        return np.asarray(4 * (self.map.winners + 1) + 2 * (tumor_beds(self.map) > 0) + inflamed, np.int16)

    def index(self, kind: str | None) -> list[int]:
        if kind is None:
            return list(range(len(self.type_names)))
        if kind == "tumor" and not mapped(self.map, "tumor").any():
            return []  # there are none, whatever the types are worth
        if self.doubt:
            raise Unmeasurable(self.doubt)
        return [self.type_names.index(kind)]


def circle_on_slide(grid: Grid, center_um: NDArray[np.floating], radius_um: float) -> shapely.Geometry:
    """In level-0 pixels, cut off at the slide's edge."""
    circle = shapely.transform(shapely.Point(center_um).buffer(radius_um), lambda points: points / grid.mpp)
    return circle & shapely.box(*grid.bounds.edges)
