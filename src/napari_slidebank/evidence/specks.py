"""A plane of labels without its specks and pinholes, in which each label keeps its number of squares."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.planes import window_of
from .outlines import Labels

FIXED = -1
MOST_MOVES = 4  # of a border, each by one square


def without_specks(
    labels: Labels, free: Mask, room: Mask, kept: Mask, least: float, losses: Mapping[int, float]
) -> Labels:
    """Pieces and holes of under `least` squares go to their neighbors, and borders move in `room` to make up for that.

    `losses` gives the share of each label that may go as specks, in the order in which they get their squares back.
    What is not `free` stays as it is, and a piece with a square in `kept` is no speck.
    """
    original = np.pad(np.where(free, labels, FIXED), 1, constant_values=FIXED)
    tidied, room, kept = original.copy(), np.pad(room & free, 1), np.pad(kept, 1)
    wanted = np.bincount(labels[free], minlength=max(losses, default=0) + 1)
    most = {0: wanted[1:].sum() * min(losses.values(), default=0)} | {one: losses[one] * wanted[one] for one in losses}
    kept = _dissolve(tidied, kept, least, most)
    for _ in range(2):  # a border that moves can cut off new specks
        settled = [FIXED]
        for label in losses:
            window = window_of((original == label) | (tidied == label), MOST_MOVES + 1)
            movable = room[window] & ~kept[window]
            tidied[window] = _resized(tidied[window].copy(), original[window] == label, label, movable, settled)
            settled.append(label)
        _dissolve(tidied, kept, least, most)
    return np.where(free, tidied[1:-1, 1:-1], labels)


def _dissolve(labels: Labels, kept: Mask, least: float, most: Mapping[int, float]) -> Mask:
    """In place, from the smallest speck up to `most` squares of each label. Returns the specks that stay."""
    gone, stay = np.zeros_like(kept), np.zeros_like(kept)
    for label, allowed in most.items():
        window = window_of(mask := labels == label)
        pieces, count = ndimage.label(mask[window])
        sizes = np.bincount(pieces.ravel(), minlength=count + 1).astype(float)
        sizes[0] = np.inf
        is_small, goes = sizes < least, np.zeros(count + 1, bool)
        sizes[pieces[kept[window]]] = np.inf
        order = np.argsort(sizes, kind="stable")
        goes[order] = (sizes[order] < least) & (sizes[order].cumsum() <= allowed)
        gone[window] |= goes[pieces]
        stay[window] |= (is_small & ~goes)[pieces]
    labels[gone], left = 0, np.flatnonzero(gone)
    while (found := _neighbors(labels, left).max(axis=0).clip(0)).any():
        labels.flat[left], left = found, left[found == 0]
    return stay


def _resized(labels: Labels, original: Mask, label: int, movable: Mask, settled: list[int]) -> Labels:
    """It grows where most of it lay, which is where its specks were, and shrinks where least did."""
    density = ndimage.gaussian_filter(original, 1.5, output=np.float32, truncate=2.5)
    for _ in range(MOST_MOVES):
        mask = labels == label
        if not (lack := int(original.sum()) - int(mask.sum())):
            break
        if lack > 0:
            rim = np.flatnonzero(ndimage.binary_dilation(mask) & ~mask & movable)
            rim = rim[~np.isin(labels.flat[rim], settled)]
            labels.flat[rim[np.argsort(-density.flat[rim], kind="stable")[:lack]]] = label
        else:
            rim = np.flatnonzero(mask & ~ndimage.binary_erosion(mask))
            around = _neighbors(labels, rim)
            heirs = np.where(np.isin(around, [label, *settled]), FIXED, around).max(axis=0)
            order = np.lexsort((density.flat[rim], heirs == 0))  # another label may need the square
            chosen = order[heirs[order] != FIXED][:-lack]
            labels.flat[rim[chosen]] = heirs[chosen]
    return labels


def _neighbors(labels: Labels, places: NDArray[np.intp]) -> Labels:
    """The labels on the four sides of some squares, none of which is at the plane's edge."""
    return np.asarray(labels.ravel()[places + np.array([[-1], [1], [-labels.shape[1]], [labels.shape[1]]])])
