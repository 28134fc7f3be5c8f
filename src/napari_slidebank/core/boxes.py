"""Rectangles on a slide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import SlideBankError

Pixels = NDArray[np.uint8]
"""An RGB image of rows x columns x 3, or a stack of them."""


class Box(NamedTuple):
    """A rectangle in level-0 pixels, x then y."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        """Round the edges rather than the size, so that neighbors share them exactly."""
        x, y = round(left), round(top)
        return cls(x, y, max(round(right) - x, 1), max(round(bottom) - y, 1))

    @classmethod
    def parse(cls, typed: str) -> "Box":
        try:
            x, y, width, height = (int(part) for part in typed.strip("[]() ").replace(",", " ").split())
        except ValueError as error:
            raise SlideBankError("A box is four whole numbers of level-0 pixels: X,Y,WIDTH,HEIGHT.") from error
        return cls(x, y, width, height)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.right, self.bottom

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def intersection(self, other: "Box") -> "Box | None":
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, right - left, bottom - top) if left < right and top < bottom else None

    def squares(self) -> list["Box"]:
        """The 4 x 4 parts, in reading order."""
        xs, ys = np.linspace(self.x, self.right, 5), np.linspace(self.y, self.bottom, 5)
        return [Box.from_edges(xs[col], ys[row], xs[col + 1], ys[row + 1]) for row in range(4) for col in range(4)]
