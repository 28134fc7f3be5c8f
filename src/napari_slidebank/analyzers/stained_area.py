"""How much of the tissue is stained, in cells or between them, at whatever threshold the user comes to choose."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..core.boxes import Pixels
from ..evidence.amounts import Part, Unmeasurable, Value
from ..evidence.scope import Scope
from ..models.nuclei import CELL_MPP
from ..slide import Slide
from ..slide.stains import GLASS, white_of
from ..vocabulary import Definition
from .analyzer import Analyzer
from .immunostain import ImmunostainCounter
from .indices import counted_squares
from .objects import Objects
from .positivity import DENSEST_DAB, limits_of
from .unmixing import GLANCE_PX, Unmixed, unmixed

LEVELS = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, DENSEST_DAB], np.float32)
SQUARE_PX = 12  # 8 µm
SHOWN_FROM = 0.25  # of a square


def positive_area(scope: Scope, definition: Definition) -> Value:
    table, cells = (Objects.of(scope.view, name).table for name in ("stain", "cells"))
    threshold, over = limits_of(scope.view, cells).threshold, scope.mask(definition.over or "tissue")
    counted, is_whole = counted_squares(scope, table, over)
    if not counted.any():
        raise Unmeasurable("No such tissue was counted here.")
    blend = np.array([np.interp(threshold, LEVELS, one) for one in np.eye(len(LEVELS), dtype=np.float32)])
    rows = np.flatnonzero(counted[table.squares])
    shares, squares = table.probabilities[rows] @ (blend / 255), tuple(index[rows] for index in table.squares)
    weights = np.ones(table.weights.size, np.float32) if is_whole else table.weights.ravel()
    um2 = shares * table.areas[rows] @ weights[table.tiling.of_squares[squares]]
    share = min(float(um2 / 1e6 / (table.tiling.count(counted).ravel() @ weights * scope.grid.square_mm2)), 1)
    mm2 = int((over & scope.cut(scope.map.teachable)).sum()) * scope.grid.square_mm2
    shown: Mask = np.zeros_like(counted)
    shown[squares] = shares >= SHOWN_FROM
    evidence = () if scope.is_part else scope.outline(ndimage.binary_closing(scope.cut(shown)), "Positive")
    parts = (Part.of("Stained", "mm²", Value(share * mm2), kind="count"),)
    note = f"Positive: an optical density of {threshold:g} or more." + ("" if is_whole else " It is from a sample.")
    return Value(100 * share, None, evidence, parts, note, weight=mm2)


class StainedArea(Analyzer):
    gives, scored, version = "stain", True, "4"
    types = ("stained",)
    tile_px, margin_px = ImmunostainCounter.tile_px, ImmunostainCounter.margin_px
    sampled_tiles = ImmunostainCounter.sampled_tiles
    methods: ClassVar = {"positive_area": positive_area}

    def load(self) -> Callable[[Pixels], Values]:
        return lambda pixels: stained_squares(unmixed(pixels, np.full(3, GLASS)))

    def load_for(self, slide: Slide) -> Callable[[Pixels], Sequence[Values]]:
        white = white_of(slide.thumbnail(GLANCE_PX))
        return lambda pixels: [stained_squares(unmixed(pixels, white))]


def stained_squares(stains: Unmixed) -> Values:
    """A row for each square with any stain, whose scores are the shares of it that reach each of `LEVELS`."""
    rim = StainedArea.margin_px
    dab = stains.brown[rim:-rim, rim:-rim]
    squares = dab.reshape(len(dab) // SQUARE_PX, SQUARE_PX, -1, SQUARE_PX).swapaxes(1, 2)
    y, x = np.nonzero(squares.max(axis=(2, 3)) >= LEVELS[1])
    stained = squares[y, x].reshape(len(x), SQUARE_PX**2)
    shares = [(stained >= level).mean(axis=1) for level in LEVELS]
    area = np.full(len(x), (SQUARE_PX * CELL_MPP) ** 2)
    return np.column_stack([rim + (x + 0.5) * SQUARE_PX, rim + (y + 0.5) * SQUARE_PX, area, *shares])


ANALYZER = StainedArea()
