"""What each step of a fit sees: tiles drawn by their odds, and blends of them."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from .labels import BIT, CLASSES, FIELD, FIELDS, GLASS, SIDE, TILE_PX, TUMOR, Labels, Tile, Tiles, with_open_spaces

TUMOR_ODDS, MASK_ODDS, PLAIN_ODDS, LOST_ODDS, MOST_RARITY = 2, 2.5, 0.5, 3, 4
PLAIN = [CLASSES.index(name) for name in ("stroma", "glass")]  # soon learnt
EASILY_LOST = [CLASSES.index(name) for name in ("adipose", "necrosis", "muscle", "lymphocytes", "blood", "mucin")]
PURE, MOST_GLASS, EMPTY = 0.8, 0.35, 0.9  # of a tile's tissue, and of the tile
WIDTHS = 3, 8  # of the noise that shapes the islands, in labels
# Mostly, epithelium lies in stroma. Islands of fat would be smaller than its cells.
FIRST_ODDS = {"tumor": 4, "normal_epithelium": 4, "adipose": 0, "glass": 0}
SECOND_ODDS = {"stroma": 4, "adipose": 0, "glass": 0}
EXPANSE_ODDS = {"adipose": 4}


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


class Blends:
    """Pictures that no single field gives, put together from fields of one scan that each hold one tissue."""

    def __init__(self, tiles: Tiles, odds: NDArray[np.float64]) -> None:
        """Only tiles with `odds` of being drawn take part."""
        shares = tiles.class_shares()
        glass, tissue = shares[:, GLASS], np.where(np.arange(len(CLASSES)) == GLASS, 0, shares)
        is_pure = (tissue.max(axis=1) >= PURE * (1 - glass) - 0.01) & (glass <= MOST_GLASS)
        self._tiles, self._main = tiles, np.array(CLASSES)[np.where(glass >= EMPTY, GLASS, tissue.argmax(axis=1))]
        self._odds = odds * (is_pure | (glass >= EMPTY))
        self._by_scan = defaultdict[tuple[str, str], dict[str, list[int]]](dict)
        for row in np.flatnonzero(self._odds).tolist():
            self._by_scan[tiles.scan[row], tiles.case[row]].setdefault(self._main[row], []).append(row)
        has_partner = [any(self._partners(row).values()) for row in range(len(odds))]
        self._first_odds = self._odds * has_partner * [FIRST_ODDS.get(name, 1) for name in self._main]
        self._expanse_odds = self._odds * [EXPANSE_ODDS.get(name, 1) for name in self._main]

    def __bool__(self) -> bool:
        return bool(self._first_odds.any())

    def _scan_of(self, row: int) -> dict[str, list[int]]:
        return self._by_scan[self._tiles.scan[row], self._tiles.case[row]]

    def _partners(self, row: int) -> dict[str, int]:
        return {name: SECOND_ODDS.get(name, 1) for name in self._scan_of(row) if name != self._main[row]}

    def expanse(self, rng: np.random.Generator, count: int) -> list[Tile]:
        """Tiles to lay side by side. A network that has never seen wide fat takes it for glass."""
        row = _drawn(rng, self._expanse_odds)
        return [self._tiles.at(one) for one in rng.choice(self._scan_of(row)[self._main[row]], count)]

    def draw(self, rng: np.random.Generator) -> Tile:
        """Islands or ribbons of one tissue in another, with the exact borders that labels of whole fields lack."""
        partners = self._partners(first := _drawn(rng, self._first_odds))
        second = rng.choice(self._scan_of(first)[list(partners)[_drawn(rng, np.array([*partners.values()]))]])
        field = ndimage.gaussian_filter(rng.standard_normal((SIDE, SIDE)), rng.uniform(*WIDTHS), mode="wrap")
        field = np.abs(field - np.median(field)) if rng.random() < 0.5 else field
        field = (field - np.quantile(field, rng.uniform(0.3, 0.7))) * rng.choice([-1, 1])
        enlarged = Image.fromarray(field.astype(np.float32)).resize((TILE_PX, TILE_PX), Image.Resampling.BILINEAR)
        inside = Image.fromarray(np.asarray(enlarged) > 0).convert("L").filter(ImageFilter.BoxBlur(1))
        tile = self._tiles.at(first)
        pixels = Image.composite(Image.fromarray(tile.pixels), Image.fromarray(self._tiles.pixels[second]), inside)
        allowed = np.where(field > 0, self._labels(first), self._labels(second))
        return Tile(tile.source, tile.scan, tile.case, tile.organ, tile.nature, np.asarray(pixels), allowed)

    def _labels(self, row: int) -> Labels:
        """Those of its mask, and otherwise its main class."""
        own, main = self._tiles.allowed[row], np.zeros((SIDE, SIDE), np.uint16)
        main[FIELD] = BIT[self._main[row]]
        return np.where(np.isin(own, list(BIT.values())), own, with_open_spaces(main, self._tiles.pixels[row]))


def _drawn(rng: np.random.Generator, odds: NDArray[np.number]) -> int:
    return int(rng.choice(len(odds), p=odds / odds.sum()))
