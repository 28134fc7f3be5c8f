"""Tiles with exact borders, made by laying islands and ribbons of one tissue into another of the same scan.

Labels of whole fields leave borders vague, so without these the network spreads a nest over the stroma around it.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from .labels import BIT, CLASSES, GLASS, Labels, with_open_spaces
from .tiles import FIELD, SIDE, TILE_PX, Tile, Tiles

PURE, MOST_GLASS = 0.8, 0.35  # of a tile's tissue, and of the tile
WIDTHS = 3, 8  # of the noise that shapes the islands, in labels
FIRST_ODDS, SECOND_ODDS = {"tumor": 4, "normal_epithelium": 4}, {"stroma": 4}  # mostly, epithelium lies in stroma
FAT = CLASSES.index("adipose")  # islands of it would be smaller than its cells


class Blends:
    def __init__(self, tiles: Tiles, odds: NDArray[np.float64]) -> None:
        """Only tiles with `odds` of being drawn take part."""
        shares = tiles.class_shares()
        tissue = np.where(np.arange(len(CLASSES)) == GLASS, 0, shares)
        is_pure = (tissue.max(axis=1) >= PURE * (1 - shares[:, GLASS]) - 0.01) & (shares[:, GLASS] <= MOST_GLASS)
        self._tiles, self._main = tiles, tissue.argmax(axis=1)
        self._by_scan = defaultdict[tuple[str, str], dict[int, list[int]]](dict)
        for row in np.flatnonzero(is_pure := is_pure & (odds > 0) & (self._main != FAT)):
            self._by_scan[tiles.scan[row], tiles.case[row]].setdefault(self._main[row], []).append(row)
        has_others = [len(self._by_scan[key]) > 1 for key in zip(tiles.scan, tiles.case, strict=True)]
        self._odds = odds * is_pure * has_others * np.array([FIRST_ODDS.get(name, 1) for name in CLASSES])[self._main]

    def __bool__(self) -> bool:
        return bool(self._odds.any())

    def draw(self, rng: np.random.Generator) -> Tile:
        first = rng.choice(len(self._odds), p=self._odds / self._odds.sum())
        tile = self._tiles.at(first)
        by_class = self._by_scan[tile.scan, tile.case]
        odds = np.array([(one != self._main[first]) * SECOND_ODDS.get(CLASSES[one], 1) for one in by_class])
        second = rng.choice(by_class[rng.choice(list(by_class), p=odds / odds.sum())])
        field = ndimage.gaussian_filter(rng.standard_normal((SIDE, SIDE)), rng.uniform(*WIDTHS), mode="wrap")
        field = np.abs(field - np.median(field)) if rng.random() < 0.5 else field
        field = (field - np.quantile(field, rng.uniform(0.3, 0.7))) * rng.choice([-1, 1])
        enlarged = Image.fromarray(field.astype(np.float32)).resize((TILE_PX, TILE_PX), Image.Resampling.BILINEAR)
        inside = Image.fromarray(np.asarray(enlarged) > 0).convert("L").filter(ImageFilter.BoxBlur(1))
        pixels = Image.composite(Image.fromarray(tile.pixels), Image.fromarray(self._tiles.pixels[second]), inside)
        allowed = np.where(field > 0, self._labels(first), self._labels(second))
        return Tile(tile.source, tile.scan, tile.case, tile.organ, tile.nature, np.asarray(pixels), allowed)

    def _labels(self, row: int) -> Labels:
        """Those of its mask, and otherwise its main class."""
        own, main = self._tiles.allowed[row], np.zeros((SIDE, SIDE), np.uint16)
        main[FIELD] = BIT[CLASSES[self._main[row]]]
        return np.where(np.isin(own, list(BIT.values())), own, with_open_spaces(main, self._tiles.pixels[row]))
