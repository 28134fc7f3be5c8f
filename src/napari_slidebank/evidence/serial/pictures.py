"""Pictures of a section to align it by, and of another as it lies on it."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from ...bank.alignment import Alignment
from ...bank.arrays import unpack_image
from ...bank.files import NETWORK_ROOTS
from ...bank.planes import window_of
from ...bank.warp import Points
from ...core.boxes import Box, Pixels
from ...core.errors import SlideBankError
from ...slide import Slide
from ..bank import Bank
from ..view import EvidenceView

PICTURE_PX = 2048
READ_UNDER, SHARP_UM = 0.6, 4  # the slide is read if its tissue spans less of a thumbnail that is coarser than this
KNOT_PX = 8  # the warp is worked out at this step


def tissue_box(view: EvidenceView) -> Box:
    """Around all that was examined, with some glass."""
    tissue, (across, down) = view.built_map.tissue, view.grid.square_px
    rows, cols = window_of(tissue)
    rows, cols = window_of(tissue, max(rows.stop - rows.start, cols.stop - cols.start) // 15)
    box = Box.from_edges(cols.start * across, rows.start * down, cols.stop * across, rows.stop * down)
    return box.intersection(view.slide.box) or view.slide.box


def tissue_picture(bank: Bank) -> Pixels:
    """Of `tissue_box`: from the bank's thumbnail or, where that shows the tissue too small, from the slide."""
    view = bank.whole_view
    box, whole = tissue_box(view), view.slide.box
    thumbnail = unpack_image(view.build.thumbnail)
    shrink, own = thumbnail.shape[1] / whole.width, min(PICTURE_PX / max(box.width, box.height), 1)
    if shrink < READ_UNDER * own and view.grid.mpp[0] / shrink > SHARP_UM:
        with suppress(SlideBankError), bank.open_slide() as slide:
            return slide.read(box, _size(box, own))
    return _from_thumbnail(thumbnail, whole, box, _size(box, shrink))


def _size(box: Box, shrink: float) -> tuple[int, int]:
    return max(round(box.width * shrink), 1), max(round(box.height * shrink), 1)


def _from_thumbnail(thumbnail: Pixels, whole: Box, box: Box, size: tuple[int, int]) -> Pixels:
    edges = np.multiply(box.edges, thumbnail.shape[1::-1] * 2) / (whole.width, whole.height, whole.width, whole.height)
    return np.asarray(Image.fromarray(thumbnail).resize(size, Image.Resampling.BICUBIC, tuple(edges)))


def other_bank(own: Bank, alignment: Alignment) -> Bank:
    """Beside this one, or where it was last seen."""
    places = [own.path.parent / PureWindowsPath(alignment.bank).name]
    if not PureWindowsPath(alignment.bank).as_posix().startswith(NETWORK_ROOTS):  # a stranger may have named it
        places.append(Path(alignment.bank))
    for place in places:
        with suppress(SlideBankError, OSError, ValueError):
            if (bank := Bank(place)).whole_view.slide.fingerprint == alignment.fingerprint:
                return bank
    raise SlideBankError(f"The bank of {alignment.name} was last seen at {alignment.bank}; put both in one folder.")


class OtherSection:
    """The other slide, bent to lie on this one. Without its file, its bank's thumbnail stands in."""

    def __init__(self, own: Bank, alignment: Alignment) -> None:
        self.alignment, self.bank = alignment, other_bank(own, alignment)
        self._warps = [(match.shape, match.to_there()) for match in alignment.matches]
        self._slide: Slide | None = None
        with suppress(SlideBankError):
            self._slide = self.bank.open_slide()

    def read(self, box: Box, shrink: float) -> Pixels:
        """For a box of this slide. What has no counterpart is white."""
        import cv2

        size = _size(box, shrink)
        view, step = self.bank.whole_view, np.divide((box.width, box.height), size)
        knots = np.dstack(np.meshgrid(*(np.arange(-1, side // KNOT_PX + 2) + 0.5 for side in size))) * KNOT_PX
        knots, picture = knots * step + (box.x, box.y), np.full((*size[::-1], 3), 255, np.uint8)

        def spread(by_knot: Points, how: int) -> NDArray[Any]:
            enlarged = cv2.resize(by_knot.astype(np.float32), None, fx=KNOT_PX, fy=KNOT_PX, interpolation=how)
            return np.asarray(enlarged[KNOT_PX:, KNOT_PX:][: size[1], : size[0]])

        for area, warp in self._warps:
            if not (inside := shapely.contains_xy(area, knots[..., 0], knots[..., 1])).any():
                continue
            places = warp(knots.reshape(-1, 2)).reshape(knots.shape)
            there_px = float(abs(np.linalg.det(warp.matrix[:, :2]) * step.prod()) ** 0.5)
            low, high = places[inside].min(axis=0), places[inside].max(axis=0)
            rim = KNOT_PX * there_px
            if seen := Box.from_edges(*low - rim, *high + rim).intersection(view.slide.box):
                wanted = _size(seen, min(1 / there_px, 1))
                if self._slide:
                    pixels = self._slide.read(seen, wanted)
                else:
                    pixels = _from_thumbnail(unpack_image(view.build.thumbnail), view.slide.box, seen, wanted)
                lookup = spread((places - seen[:2]) * wanted / seen[2:] - 0.5, cv2.INTER_LINEAR)
                laid = cv2.remap(pixels, lookup[..., 0], lookup[..., 1], cv2.INTER_LINEAR, borderValue=(255,) * 3)
                picture = np.where(spread(inside, cv2.INTER_NEAREST)[..., None] > 0, laid, picture)
        return picture

    def close(self) -> None:
        if self._slide:
            self._slide.close()
