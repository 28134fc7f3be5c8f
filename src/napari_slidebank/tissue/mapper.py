"""What a build asks of any mapper."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..bank.grid import Mask, Values
from ..bank.tissue_map import TissueMap
from ..core.boxes import Pixels
from ..core.map_card import MapCard
from .mapper_output import MapperOutput


class SpotPredictions(NamedTuple):
    """A row for each spot."""

    probabilities: Values  # spots x rows x columns of squares x classes
    features: Values
    novelty: Values  # above 1 for unfamiliar tissue
    patterns: Values | None = None  # logits
    fine: NDArray[np.int8] | None = None  # spots x rows x columns of squares x features


class Mapper(ABC):
    card: MapCard
    classes: Sequence[str]  # with glass
    device: str
    spot_px: int  # pixels across a spot
    margin_px = 0  # around a block, which are seen and not mapped
    block_spots = 16

    def prepared(self, pixels: Pixels) -> Pixels:
        """A block as it is to be looked at, also for pen and blur."""
        return pixels

    @abstractmethod
    def look(self, pixels: Pixels, chosen: Mask) -> SpotPredictions:
        """From a block with its margin, the chosen spots in reading order. It is called from several threads."""

    @abstractmethod
    def finish(self, output: MapperOutput) -> TissueMap:
        """The map, once every block has been looked at."""


def as_spots(pixels: Pixels, side: int) -> Pixels:
    """A view of rows x columns x side x side x 3."""
    return pixels.reshape(len(pixels) // side, side, -1, side, 3).swapaxes(1, 2)


def by_square(spots: Mask, squares: int) -> Values:
    """From the pixels of spots to the share in each of their squares x squares."""
    column = spots.reshape(-1, spots.shape[2]).astype(np.float32)
    shares = cv2.resize(column, (squares, len(spots) * squares), interpolation=cv2.INTER_AREA)
    return np.asarray(shares, np.float32).reshape(-1, squares, squares)
