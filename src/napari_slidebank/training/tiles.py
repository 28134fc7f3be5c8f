"""The labelled tiles that the tissue network is fitted on, and how often each is drawn."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.boxes import Pixels
from .labels import BIT, CLASSES, LABEL_PX, PATTERNS, TUMOR, Labels

TILE_PX, FIELD_PX = 256, 224  # a labelled field is the middle of its tile
SIDE, RIM = TILE_PX // LABEL_PX, (TILE_PX - FIELD_PX) // 2 // LABEL_PX
FIELD = np.s_[..., RIM:-RIM, RIM:-RIM]  # of a tile's labels
FIELDS = "fields"  # the source of the model-labelled tiles
TUMOR_ODDS, MASK_ODDS, PLAIN_ODDS, LOST_ODDS, MOST_RARITY = 2, 2.5, 0.5, 3, 4
PLAIN = [CLASSES.index(name) for name in ("stroma", "glass")]  # soon learnt
EASILY_LOST = [CLASSES.index(name) for name in ("adipose", "necrosis", "muscle", "lymphocytes", "blood", "mucin")]


class Tile(NamedTuple):
    source: str
    scan: str
    case: str
    organ: str
    nature: str  # benign, malignant, or something between
    pixels: Pixels
    allowed: Labels
    # Of each class and then of a benign neoplasm. Where all are 0, the patterns are not known either.
    shares: NDArray[np.float32] = np.zeros(len(CLASSES) + 1, np.float32)
    patterns: NDArray[np.bool_] = np.zeros(len(PATTERNS), bool)


class Tiles(NamedTuple):
    """The same, with a row for each tile."""

    source: NDArray[np.str_]
    scan: NDArray[np.str_]
    case: NDArray[np.str_]
    organ: NDArray[np.str_]
    nature: NDArray[np.str_]
    pixels: Pixels
    allowed: Labels
    shares: NDArray[np.float32]
    patterns: NDArray[np.bool_]

    @classmethod
    def of(cls, tiles: Iterable[Tile]) -> "Tiles":
        return cls(*(np.array(column) for column in zip(*tiles, strict=True)))

    def at(self, row: int) -> Tile:
        return Tile(*(column[row] for column in self))

    def class_shares(self) -> NDArray[np.float64]:
        """Tiles x classes, by a field's label or by its mask."""
        drawn = np.column_stack([(self.allowed == BIT[name]).mean(axis=(1, 2)) for name in CLASSES])
        return np.asarray(np.maximum(self.shares[:, :-1], drawn))


def chances(tiles: Tiles, fitted: NDArray[np.bool_], source_weights: dict[str, float]) -> NDArray[np.float64]:
    """Of drawing each tile, so that no large set, case or class drowns the rest."""
    cases = list(zip(tiles.source, tiles.case, strict=True))
    counts = Counter(cases)
    weights = fitted / np.sqrt([counts[case] for case in cases])
    shares = tiles.class_shares()
    shown = np.column_stack([shares >= 0.2, tiles.patterns])
    rarity = np.sqrt(0.1 * fitted.sum() / np.maximum(shown[fitted].sum(axis=0), 1)).clip(1, MOST_RARITY)
    has_mask = (tiles.source == FIELDS) & (tiles.allowed == BIT["stroma"]).any(axis=(1, 2))
    weights *= (shown * rarity).max(axis=1).clip(min=1)
    weights *= np.where(tiles.shares[:, TUMOR] > 0, TUMOR_ODDS, 1) * np.where(has_mask, MASK_ODDS, 1)
    weights *= np.where(tiles.shares[:, PLAIN].sum(axis=1) > 0.85, PLAIN_ODDS, 1)
    weights *= np.where(shares[:, EASILY_LOST].max(axis=1) >= 0.5, LOST_ODDS, 1)
    for source in np.unique(tiles.source[fitted]):
        own = tiles.source == source
        weights[own] *= source_weights[source] / weights[own].sum()
    return np.asarray(weights / weights.sum())
