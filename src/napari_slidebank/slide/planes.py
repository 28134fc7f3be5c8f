"""One resolution of a slide as a grid of RGB pixels, whatever file it comes from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from PIL import Image

from ..core.boxes import Box, Pixels
from ..core.errors import SlideUnreachable, UnreadableRegion

GLASS = 255
CACHE_BYTES = 32 * 2**20
PIECE_SIDE = 2048

Size = tuple[int, int]
Decoder = Callable[[int, int], Pixels | None]
"""From a tile's column and row to its pixels, or None where the scanner stored no tile."""


def glass(width: int, height: int) -> Pixels:
    return np.full((height, width, 3), GLASS, np.uint8)


def paste(target: Pixels, window: Box, pixels: Pixels, x: int, y: int) -> None:
    """Copy what overlaps from `pixels`, whose corner is at x, y, to `target`, which shows `window`."""
    if part := window.intersection(Box(x, y, pixels.shape[1], pixels.shape[0])):
        target[part.y - window.y : part.bottom - window.y, part.x - window.x : part.right - window.x] = pixels[
            part.y - y : part.bottom - y, part.x - x : part.right - x
        ]


class Plane(ABC):
    """Windows are in the plane's own pixels, each of which covers `scale` level-0 pixels in x and y."""

    def __init__(self, size: Size, scale: tuple[float, float], tile: Size) -> None:
        self.width, self.height = size
        self.scale = scale
        self.tile = tile

    @abstractmethod
    def read(self, window: Box, lenient: bool = False) -> Pixels:
        """Pixels outside the plane are glass, and so are undecodable ones if `lenient`."""

    def tiles_in(self, window: Box) -> Iterator[tuple[int, int]]:
        """The column and row of each tile that the window touches."""
        across, down = self.tile
        if inside := window.intersection(Box(0, 0, self.width, self.height)):
            for row in range(inside.y // down, math.ceil(inside.bottom / down)):
                for column in range(inside.x // across, math.ceil(inside.right / across)):
                    yield column, row


class TiledPlane(Plane):
    """A plane stored as tiles or strips. The latest few are kept, since neighboring windows share them."""

    def __init__(self, size: Size, scale: tuple[float, float], tile: Size, decode: Decoder) -> None:
        super().__init__(size, scale, tile)
        self.decode = lru_cache(max(CACHE_BYTES // (3 * tile[0] * tile[1]), 2))(decode)

    def read(self, window: Box, lenient: bool = False) -> Pixels:
        pixels = glass(window.width, window.height)
        for column, row in self.tiles_in(window):
            x, y = column * self.tile[0], row * self.tile[1]
            try:
                tile = self.decode(column, row)
            except SlideUnreachable:
                raise
            except Exception as error:  # Each codec raises its own kind.
                if lenient:
                    continue
                where = f"x={round(x * self.scale[0])}, y={round(y * self.scale[1])}"
                raise UnreadableRegion(f"The slide's pixels at {where} cannot be decoded ({brief(error)}).") from error
            if tile is not None:
                paste(pixels, window, tile[: self.height - y, : self.width - x], x, y)
        return pixels


class ReducedPlane(Plane):
    """Another plane averaged over whole blocks of pixels, a piece at a time so that memory stays bounded."""

    def __init__(self, finer: Plane, factor: Size) -> None:
        # A piece is as wide as a strip, so that no strip is decoded twice.
        piece_width = max(PIECE_SIDE, finer.tile[0])
        super().__init__(
            (math.ceil(finer.width / factor[0]), math.ceil(finer.height / factor[1])),
            (finer.scale[0] * factor[0], finer.scale[1] * factor[1]),
            (math.ceil(piece_width / factor[0]), math.ceil(PIECE_SIDE**2 / piece_width / factor[1])),
        )
        self.finer, self.factor = finer, factor

    def read(self, window: Box, lenient: bool = False) -> Pixels:
        pixels = glass(window.width, window.height)
        across, down = self.factor
        for column, row in self.tiles_in(window):
            piece = Box(column * self.tile[0], row * self.tile[1], *self.tile).intersection(window)
            assert piece is not None
            right, bottom = min(piece.right * across, self.finer.width), min(piece.bottom * down, self.finer.height)
            fine = self.finer.read(Box.from_edges(piece.x * across, piece.y * down, right, bottom), lenient)
            paste(pixels, window, np.asarray(Image.fromarray(fine).reduce(self.factor)), piece.x, piece.y)
        return pixels


def level_scale(full: Size, reduced: Size) -> tuple[float, float]:
    """Scanners reduce by a whole factor and then round the size, so the ratio of sizes is slightly off."""
    across, down = full[0] / reduced[0], full[1] / reduced[1]
    factor = round(across if full[0] >= full[1] else down)
    if factor and all(abs(whole / factor - part) < 1 for whole, part in zip(full, reduced, strict=True)):
        return float(factor), float(factor)
    return across, down


def brief(error: BaseException) -> str:
    """A library's complaint, cut to fit inside a sentence."""
    return " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
