"""A plane of labels without its specks and pinholes, in which each label keeps its number of squares."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.planes import window_of
from .outlines import Labels

ROUNDS = 3
RIM_SQUARES = 8


def without_specks(
    labels: Labels, free: Mask, room: Mask, kept: Mask, least: float, losses: Mapping[int, float]
) -> Labels:
    """Pieces and holes of under `least` squares go, and the borders move within `room` to make up for that.

    The labels take their squares in the order of `losses`, which gives the share of each that may go as specks. What
    is not `free` stays as it is, and a piece with a square in `kept` is no speck.
    """
    tidied, untaken = labels * ~free, free.copy()
    for label, loss in losses.items():
        window = window_of(own := (labels == label) & free, RIM_SQUARES)
        mask = _tidied(own[window], untaken[window], room[window], kept[window], least, loss)
        tidied[window][mask], untaken[window][mask] = label, False
    return np.asarray(tidied)


def _tidied(own: Mask, untaken: Mask, room: Mask, kept: Mask, least: float, loss: float) -> Mask:
    wanted, mask = int(own.sum()), own & untaken
    density = ndimage.gaussian_filter(own, 1.5, output=np.float32, truncate=2.5)
    mask &= ~_smallest(mask, least, loss * wanted, kept & own)
    stays = _smallest(mask, least, wanted, np.zeros_like(mask))
    for turn in range(ROUNDS + 1):
        if turn:  # what moving the borders has cut off
            mask &= ~_smallest(mask, least, loss * wanted, stays)
        mask |= _smallest(~mask, least, loss * wanted, ~untaken)
        if turn == ROUNDS or not (lack := wanted - int(mask.sum())):
            break
        if lack > 0:  # where most of it lay, which is where its specks were and its border is hollow
            rim = np.flatnonzero(ndimage.binary_dilation(mask) & ~mask & untaken & room)
        else:
            rim = np.flatnonzero(mask & ~ndimage.binary_erosion(mask, border_value=1))
        mask.flat[rim[np.argsort(-np.sign(lack) * density.flat[rim], kind="stable")[: abs(lack)]]] = lack > 0
    return mask


def _smallest(mask: Mask, least: float, most: float, kept: Mask) -> Mask:
    """The pieces of under `least` squares, from the smallest up to `most` squares in all."""
    pieces, count = ndimage.label(mask)
    sizes = np.bincount(pieces.ravel(), minlength=count + 1).astype(float)
    sizes[0] = sizes[pieces[kept]] = np.inf
    order, goes = np.argsort(sizes, kind="stable"), np.zeros(count + 1, bool)
    goes[order] = (sizes[order] < least) & (sizes[order].cumsum() <= most)
    return np.asarray(goes[pieces])
