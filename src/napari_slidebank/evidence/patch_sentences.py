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
        main = max(shares, key=lambda name: shares[name])
        stroma = self._seen(box, shares, "stroma")[:1] or [
            "stroma" if shares.get("stroma", 0) >= SOME else "little stroma"
        ]
        infiltrate = self._seen(box, shares, "infiltrate")
        if shares.get("lymphocytes", 0) >= SOME and says("lymphocytes") not in infiltrate:
            infiltrate.append(says("lymphocytes"))
        leading = {
            "tumor": "cellular tissue of no clear pattern",
            "stroma": stroma[0],
            "lymphocytes": "lymphoid tissue",
        }
        architecture = self._seen(box, shares, "architecture")[:2]
        pattern = architecture or [leading.get(main) or says(main)]
        rest = [
            *self._nuclei(box),
            *(one for one in stroma if one not in pattern),
            *self._seen(box, shares, "structure", "artifact"),
        ]
        return f"Looks like {listed(pattern)}, with {listed([*rest, *(infiltrate or ['no dense infiltrate'])])}."

    def _seen(self, box: Box, shares: dict[str, float], *kinds: Kind) -> list[str]:
        """The likeliest first."""
        patterns = self._patterns
        scores = {name: patterns.score_at(name, box) for name in morphology().of_kind(*kinds) if name in patterns.names}
        likely = (name for name, score in scores.items() if score >= patterns.built.shown_from(name) - 1e-6)
        held = (name for name in likely if sum(shares.get(one, 0) for one in morphology().not_in(name)) <= 1 - SOME)
        return [morphology().says(name) for name in sorted(held, key=lambda name: -scores[name])]

    def _class_shares(self, box: Box) -> dict[str, float]:
        """Suspected tumor counts as tumor."""
        tissue_map, squares = self._map, self._map.grid.squares(box)
        tissue = max(int(tissue_map.tissue[squares].sum()), 1)
        shares = {name: float((tissue_map.probability(name, box) > 0.5).sum()) / tissue for name in tissue_map.classes}
        return shares | {"tumor": shares.get("tumor", 0) + float(tissue_map.suspicious[squares].sum()) / tissue}

    def _nuclei(self, box: Box) -> list[str]:
        """Nothing where the cells are not counted."""
        cells, grid = self._cells, self._map.grid
        if cells is None or not cells.counted[cells.tiling.under(box)].all():
            return []
        rows = cells.tree.query_ball_point(np.multiply(box.center, grid.mpp), box.width * grid.mpp[0] / 2, p=np.inf)
        return [
            f"nuclei about {nuclear_width(cells.areas[rows])} across" if len(rows) >= LEAST_NUCLEI else "few nuclei"
        ]
