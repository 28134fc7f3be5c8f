"""The separate pieces of tissue, and the tumor beds in them."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.planes import close, depth_in, window_of
from ..bank.tissue_map import State, TissueMap

Numbers = NDArray[np.int32]
TEAR_UM = 50  # tissue this near is one piece
CLOSING_UM = 500


def by_size(labels: Numbers, counted: Mask) -> Numbers:
    """Numbered from 1, the largest first. A label without a counted square becomes 0."""
    sizes = np.bincount(labels[counted], minlength=labels.max() + 1)
    sizes[0] = 0
    ranks = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.asarray((ranks * (sizes > 0)).astype(np.int32)[labels])


def find_pieces(tissue_map: TissueMap) -> Numbers:
    """With their holes and tears. What the user has excluded does not cut a piece in two."""
    if "pieces" not in tissue_map.parts:
        tissue, size = tissue_map.tissue | (tissue_map.state == State.LEFT_OUT), tissue_map.grid.count(TEAR_UM) | 1
        window, pieces = window_of(tissue, 2 * size), np.zeros(tissue.shape, np.int32)
        glass, _ = ndimage.label(~close(tissue[window], size))
        outside = np.zeros(glass.max() + 1, bool)
        outside[np.concatenate([glass[[0, -1]].ravel(), glass[:, [0, -1]].ravel()])] = True
        outside[0] = False
        pieces[window] = by_size(ndimage.label(~outside[glass], np.ones((3, 3)))[0], tissue_map.tissue[window])
        tissue_map.parts["pieces"] = pieces
    return tissue_map.parts["pieces"]


def closed(mask: Mask, radius: float) -> Mask:
    """All that a disc of this many squares cannot reach from outside the mask."""
    rim = int(radius) + 2
    near = depth_in(~np.pad(mask, rim)) <= radius
    return np.asarray((depth_in(near)[rim:-rim, rim:-rim] > radius) | mask)


def carried_necrosis(tissue_map: TissueMap) -> Mask:
    """Except where the user has painted on this section."""
    if tissue_map.dead is None or tissue_map.painted is None:
        return np.zeros(tissue_map.grid.shape, bool)
    return tissue_map.dead & ~tissue_map.painted


def find_beds(tissue_map: TissueMap, foci: Mask) -> Numbers:
    """The foci of tumor with what lies between their nests, and any necrosis that they enclose.

    A bed never bridges two pieces. It takes in lumina, so it is to be measured on its tissue.
    """
    if "beds" not in tissue_map.parts:
        beds, radius = np.zeros(foci.shape, bool), CLOSING_UM / 2 / tissue_map.grid.card.square_um
        pieces = find_pieces(tissue_map) if foci.any() else np.zeros(foci.shape, np.int32)
        dead = tissue_map.mask("necrosis") if "necrosis" in tissue_map.classes else np.zeros_like(foci)
        dead = dead | carried_necrosis(tissue_map)
        for number, window in enumerate(ndimage.find_objects(pieces * foci), 1):
            if window:
                piece = pieces[window] == number
                bed = closed(foci[window] & piece, radius) & piece
                beds[window] |= bed | (ndimage.binary_fill_holes(bed) & dead[window] if dead[window].any() else False)
        window, numbers = window_of(beds), np.zeros(beds.shape, np.int32)
        labels = ndimage.label(beds[window], np.ones((3, 3)))[0]
        has_tumor = np.bincount(labels[foci[window]], minlength=labels.max() + 1) > 0
        numbers[window] = by_size(labels, tissue_map.tissue[window] & has_tumor[labels])
        tissue_map.parts["beds"] = numbers
    return tissue_map.parts["beds"]
