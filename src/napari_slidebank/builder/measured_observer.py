"""The default observer: the tissue map and, on H&E, the cell table under each 20x patch."""

from collections.abc import Sequence

import numpy as np

from ..analyzers.running import Runner
from ..bank.records import Observation
from ..bank.tables import Table
from ..bank.tissue_map import TissueMap
from ..core.boxes import Box
from ..evidence.map_reader import MapReader, nuclei_in, with_nuclei
from ..vocabulary import Ontology
from .observer import PatchImage


class MeasuredObserver(MapReader):
    unparsed_replies = 0

    def __init__(self, tissue_map: TissueMap, ontology: Ontology, cells: Runner | None) -> None:
        super().__init__(tissue_map, ontology, tissue_map.classes)
        self._cells, self.caveats = cells, dict[str, str]()

    def score_squares(self, regions: Sequence[tuple[Box, str]]) -> list[list[float]]:
        return [[self._score(square, signal) for square in region.squares()] for region, signal in regions]

    def _score(self, box: Box, signal: str) -> float:
        in_focus = self.in_focus(signal, box)
        return float((self.map.probability(signal, box) * np.where(in_focus, 1, 0.05)).mean())

    def describe(self, images: Sequence[PatchImage]) -> list[Observation]:
        close = [image.box for image in images if image.magnification == 20]
        table = self._cells.cover(close) if self._cells else None
        return [self._describe(image, table) for image in images]

    def _describe(self, image: PatchImage, table: Table | None) -> Observation:
        observation = self.read(image.box)
        if table is None or image.magnification != 20 or observation.quality != "ok":
            return observation
        return with_nuclei(observation, nuclei_in(table, image.box))
