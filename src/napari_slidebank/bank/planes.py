"""Filters for planes of squares. A slide has millions, so each passes over empty margins or works on fewer."""

from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Values = NDArray[np.float32]
Window = tuple[slice, slice]
T = TypeVar("T", bound=np.generic)
POOLED_RADIUS = 4  # a wider Gaussian works on pooled squares, of which its radius is still at least so many


def window_of(mask: Mask, rim: int = 0, step: int = 1) -> Window:
    """The bounding box of a mask, with a rim, from a multiple of `step`. That of an empty one is its first square."""
    rows, cols = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    down, across = (slice(max(one[0] - rim, 0) // step * step, one[-1] + rim + 1) for one in (rows, cols))
    return down, across


def grown(mask: Mask, size: int) -> Mask:
    """As `ndimage.maximum_filter`, and several times as fast."""
    for _ in range(2):
        mask, done = np.pad(mask, ((size // 2, (size - 1) // 2), (0, 0))), 1
        while done < size:
            step = min(done, size - done)
            mask, done = mask[step:] | mask[:-step], done + step
        mask = mask.T
    return mask


def close(mask: Mask, size: int) -> Mask:
    return ~grown(~grown(mask, size), size)


def pooled(plane: Values | Mask, step: int) -> Values:
    """The mean of each step x step squares. Those beyond the plane's edge count as 0."""
    if step == 1:
        return np.asarray(plane, np.float32)
    padding = [(0, -side % step) for side in plane.shape]
    whole = np.pad(plane, padding) if np.any(padding) else plane
    rows = whole.reshape(-1, step, whole.shape[1]).sum(axis=1, dtype=np.float32)
    return np.asarray(sum(rows[:, first::step] for first in range(step)) / np.float32(step**2))


def unpooled(plane: NDArray[T], step: int, shape: tuple[int, ...]) -> NDArray[T]:
    return (plane.repeat(step, axis=1).repeat(step, axis=0) if step > 1 else plane)[: shape[0], : shape[1]]


def blurred(plane: Values | Mask, radius: float) -> Values:
    """A Gaussian mean."""
    step, result = max(int(radius / POOLED_RADIUS), 1), np.zeros(plane.shape, np.float32)
    window = window_of(plane != 0, int(3 * radius) + 2 * step, step)
    side = 2 * int(2.5 * radius / step + 0.5) + 1
    means = cv2.GaussianBlur(pooled(plane[window], step), (side, side), radius / step, borderType=cv2.BORDER_REFLECT)
    result[window] = unpooled(means, step, result[window].shape)
    return result


def depth_in(mask: Mask) -> Values:
    """From each square to the nearest one outside the mask. As `ndimage.distance_transform_edt`, and faster."""
    return np.asarray(cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE), np.float32)
