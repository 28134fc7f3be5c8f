"""A sentence of morphology for each patch: its pattern, nuclei, stroma and infiltrate."""

import numpy as np

from ..bank.grid import Values
from ..bank.records import Anchor, Patch
from ..bank.tables import Table
from ..bank.tissue_map import TissueMap
from ..core.boxes import Box
from ..vocabulary.morphology import Kind, listed, morphology
from .patterns import Patterns

LEAST_NUCLEI = 5
SOME = 0.1  # of a patch's tissue


def nuclear_width(areas_um2: Values) -> str:
    """Of a disc with their median area."""
    return f"{2 * np.sqrt(np.median(areas_um2) / np.pi):.1f} µm"


class PatchSentences:
    """They say what the network sees, and are never a status."""

    def __init__(self, patterns: Patterns, tissue_map: TissueMap, cells: Table | None) -> None:
        self._patterns, self._map, self._cells = patterns, tissue_map, cells
        self._least = {name: patterns.built.shown_from(name) - 1e-6 for name in patterns.names}

    def added_to(self, anchor: Anchor) -> Anchor:
        if not self._patterns.names or anchor.origin == "look":
            return anchor
        return anchor.model_copy(update={"patches": tuple(map(self.described, anchor.patches))})

    def described(self, patch: Patch) -> Patch:
        if patch.quality not in ("ok", "unsure") or not patch.probabilities:
            return patch
        return patch.model_copy(update={"description": f"{self.of(patch.box)} {patch.description}".strip()})

    def of(self, box: Box) -> str:
        shares, says = self._class_shares(box), morphology().says
        likely, main = self._likely_patterns(box, shares), max(shares, key=lambda name: shares[name])

        def seen(*kinds: Kind) -> list[str]:
            return [says(name) for name in likely if morphology().features[name].kind in kinds]

        stroma = (*seen("stroma"), "stroma" if shares.get("stroma", 0) >= SOME else "little stroma")[0]
        infiltrate = seen("infiltrate")
        if shares.get("lymphocytes", 0) >= SOME and says("lymphocytes") not in infiltrate:
            infiltrate.append(says("lymphocytes"))
        leading = {"tumor": "cellular tissue of no clear pattern", "stroma": stroma, "lymphocytes": "lymphoid tissue"}
        pattern = seen("architecture")[:2] or [leading.get(main) or says(main)]
        rest = [*self._nuclei(box), *([] if stroma in pattern else [stroma]), *seen("structure", "artifact")]
        return f"Looks like {listed(pattern)}, with {listed([*rest, *(infiltrate or ['no dense infiltrate'])])}."

    def _likely_patterns(self, box: Box, shares: dict[str, float]) -> list[str]:
        """The likeliest first, without those that its classes cannot be."""
        spot, words = self._patterns.built.spot_of(box), morphology()
        scores = {name: float(self._patterns.scores(name)[spot]) for name in words.features if name in self._least}
        likely = (name for name, score in scores.items() if score >= self._least[name])
        held = (name for name in likely if sum(shares.get(one, 0) for one in words.not_in(name)) <= 1 - SOME)
        return sorted(held, key=lambda name: -scores[name])

    def _class_shares(self, box: Box) -> dict[str, float]:
        """Suspected tumor counts as tumor."""
        tissue_map, squares = self._map, self._map.grid.squares(box)
        counts = {name: np.count_nonzero(tissue_map.probability(name, squares) > 0.5) for name in tissue_map.classes}
        counts["tumor"] = counts.get("tumor", 0) + np.count_nonzero(tissue_map.suspicious[squares])
        tissue = max(int(tissue_map.tissue[squares].sum()), 1)
        return {name: float(count / tissue) for name, count in counts.items()}

    def _nuclei(self, box: Box) -> list[str]:
        """Nothing where the cells are not counted."""
        if (cells := self._cells) is None or not cells.counted[cells.tiling.under(box)].all():
            return []
        areas = cells.areas[cells.rows_in(box)]
        return [f"nuclei about {nuclear_width(areas)} across" if len(areas) >= LEAST_NUCLEI else "few nuclei"]
