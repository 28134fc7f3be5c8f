"""The look at all the tissue, one block of spots at a time."""

from collections.abc import Callable
from contextlib import suppress

import cv2
import numpy as np
from scipy import ndimage

from ..bank.grid import Grid, Mask
from ..core.boxes import Pixels
from ..core.errors import UnreadableRegion
from ..slide import Slide, quality
from ..slide.glass import CLEAR
from .mapper import Mapper, as_spots, by_square
from .mapper_output import Block

QUALITY_MPP = 1.8  # at which the limits on pen and blur hold


def read_spots(slide: Slide, grid: Grid, row: float, col: float, rows: float, cols: float, side: float) -> Pixels:
    """Spots of `side` pixels as one image. Past the slide's edge it is mirrored, lest that pass for glass."""
    box, width, height = grid.spot_box(row, col, rows, cols), round(cols * side), round(rows * side)
    pixels = slide.read(box, (width, height))
    if box.intersection(grid.bounds) == box:
        return pixels

    def on_slide(start: int, length: int, limit: int, count: int) -> tuple[int, int]:
        first = min(max(round(-start / length * count), 0), count - 1)
        return first, max(min(int((limit - start) / length * count), count), first + 1)

    top, bottom = on_slide(box.y, box.height, grid.height, height)
    left, right = on_slide(box.x, box.width, grid.width, width)
    return np.pad(pixels[top:bottom, left:right], ((top, height - bottom), (left, width - right), (0, 0)), "symmetric")


def _read_block(slide: Slide, grid: Grid, mapper: Mapper, wanted: Mask, corner: tuple[int, int]) -> tuple[Pixels, Mask]:
    """The block with its margin, and the spots that cannot be read."""
    (row, col), (rows, cols), side, rim = corner, wanted.shape, mapper.spot_px, mapper.margin_px
    with suppress(UnreadableRegion):
        pixels = np.full((rows * side + 2 * rim, cols * side + 2 * rim, 3), CLEAR, np.uint8)
        # Each piece alone, or two specks of dust would have all the glass between them read.
        for down, across in ndimage.find_objects(ndimage.label(wanted)[0]):
            top, left, height, width = down.start, across.start, down.stop - down.start, across.stop - across.start
            spots = np.array([row + top, col + left, height, width]) + np.array([-1, -1, 2, 2]) * rim / side
            piece = read_spots(slide, grid, spots[0], spots[1], spots[2], spots[3], side)
            pixels[top * side :, left * side :][: len(piece), : piece.shape[1]] = piece
        return pixels, np.zeros_like(wanted)
    pixels, unreadable = np.full((rows * side, cols * side, 3), 255, np.uint8), wanted.copy()
    for down, across in np.argwhere(wanted):
        with suppress(UnreadableRegion):
            as_spots(pixels, side)[down, across] = read_spots(slide, grid, row + down, col + across, 1, 1, side)
            unreadable[down, across] = False
    return np.pad(pixels, ((rim, rim), (rim, rim), (0, 0)), "symmetric"), unreadable


def _for_quality(pixels: Pixels, mapper: Mapper) -> Pixels:
    """The block's spots, at about the scale of the quality limits and in whole squares."""
    squares, rim = mapper.card.spot_squares, mapper.margin_px
    shrink = max(round(QUALITY_MPP * mapper.spot_px / mapper.card.spot_um), 1)
    side = max(mapper.spot_px // shrink // squares, 1) * squares
    inner = pixels[rim : len(pixels) - rim, rim : pixels.shape[1] - rim]
    size = inner.shape[1] // mapper.spot_px * side, len(inner) // mapper.spot_px * side
    return as_spots(np.asarray(cv2.resize(inner, size, interpolation=cv2.INTER_AREA), np.uint8), side)


def look_at_block(
    slide: Slide, grid: Grid, mapper: Mapper, wanted: Mask, cleared: Callable[[Pixels], Pixels], corner: tuple[int, int]
) -> Block:
    """The block's spots that may hold tissue, with all that is measured on each, and those that cannot be read."""
    wanted = wanted[corner[0] : corner[0] + mapper.block_spots, corner[1] : corner[1] + mapper.block_spots]
    pixels, unreadable = _read_block(slide, grid, mapper, wanted, corner)
    pixels = mapper.prepared(cleared(pixels))
    spots = _for_quality(pixels, mapper)[wanted]
    stained = quality.stained(spots)
    has_tissue = quality.may_hold_tissue(spots, stained)
    chosen = wanted.copy()
    chosen[wanted] = has_tissue
    block: Block = {"spots": np.argwhere(chosen) + corner, "unreadable": np.argwhere(unreadable) + corner}
    if not chosen.any():
        return block
    spots, squares = spots[has_tissue], mapper.card.spot_squares
    measured = mapper.look(pixels, chosen)._asdict() | {
        "pen": quality.inked(spots).mean(axis=(1, 2)),
        "colorless": quality.colorless(spots),
        "stained": by_square(stained[has_tissue], squares),
        "deeply_stained": by_square(quality.deeply_stained(spots), squares),
        "sharpness": quality.sharpness(spots),
    }
    given = {name: values for name, values in measured.items() if values is not None}
    return block | {name: one if one.dtype == np.int8 else one.astype(np.float16) for name, one in given.items()}
