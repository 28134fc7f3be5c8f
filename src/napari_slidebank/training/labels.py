"""The labelled tiles that the tissue network is fitted on.

A label is a set of classes, with a bit for each: the place is any one of those whose bit is set, and 0 is unlabelled.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..core.boxes import Pixels
from ..core.map_card import SCORED_UM

CLASSES = (
    *("tumor", "normal_epithelium", "stroma", "muscle", "lymphocytes"),
    *("adipose", "necrosis", "blood", "mucin", "glass", "other_benign"),
)
PATTERNS = (
    *("glands", "papillae", "solid_sheets", "squamous_epithelium", "keratinization", "spindle_cells", "single_cells"),
    *("fibrosis", "desmoplasia", "blood_vessel", "nerve", "lymphocytes", "acute_inflammation", "granuloma"),
    *("pigment", "calcification", "crush", "fold", "ink"),
)
TUMOR, GLASS, OTHER = (CLASSES.index(name) for name in ("tumor", "glass", "other_benign"))
BIT = {name: 1 << index for index, name in enumerate(CLASSES)}
NOT_TUMOR = sum(BIT.values()) - BIT["tumor"]
NAMES = BIT | {"not_tumor": NOT_TUMOR}
MPP = 1.0  # of the pixels that the network sees
LABEL_PX = 4  # pixels across each label
OPEN_LABELS = 7  # an empty space at least this wide is glass, whatever surrounds it
Labels = NDArray[np.uint16]
TILE_PX, FIELD_PX = 256, round(SCORED_UM)  # at 1 µm each; a labelled field is the middle of its tile
SIDE, RIM = TILE_PX // LABEL_PX, (TILE_PX - FIELD_PX) // 2 // LABEL_PX
FIELD = np.s_[..., RIM:-RIM, RIM:-RIM]  # of a tile's labels
FIELDS = "fields"  # the source of the model-labelled tiles


def at_label_size(pixels: Pixels) -> NDArray[np.float32]:
    return np.asarray(Image.fromarray(pixels).reduce(LABEL_PX), np.float32)


def with_open_spaces(labels: Labels, pixels: Pixels) -> Labels:
    """Lumina and tears are glass. Where the tissue may be fat or mucus, they only may be."""
    green = at_label_size(pixels)[..., 1]
    flat = ndimage.maximum_filter(green, 2) - ndimage.minimum_filter(green, 2) < 8
    empty = flat & (green > max(float(np.quantile(green, 0.995)) - 14, 205))
    empty = ndimage.maximum_filter(ndimage.minimum_filter(empty, OPEN_LABELS), OPEN_LABELS) & (labels > 0)
    pale = labels & (BIT["adipose"] | BIT["mucin"])
    emptied = np.where(labels == pale, labels, pale | BIT["glass"])
    return np.where(empty, emptied, labels).astype(np.uint16)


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
