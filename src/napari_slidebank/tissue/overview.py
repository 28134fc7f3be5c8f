"""A slide at low power: the color of its glass, and where there may be tissue."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Grid, Mask
from ..core.errors import UnreadableRegion
from ..slide import Slide, quality
from ..slide.glass import fill_of, on_clear_glass, tint_of

THUMBNAIL_PX = 2048
CONTRAST, CONTRAST_UP_TO_UM = 20, 6  # grey levels within a spot, in a thumbnail with pixels up to that size
DUST_SPOTS = 2  # so few of 25, with no stain, are no tissue


class Overview:
    def __init__(self, slide: Slide) -> None:
        try:
            self.thumbnail, self._is_damaged = slide.thumbnail(THUMBNAIL_PX, lenient=False), False
        except UnreadableRegion:
            self.thumbnail, self._is_damaged = slide.thumbnail(THUMBNAIL_PX), True
        self.on_clear_glass = partial(on_clear_glass, tint=tint_of(self.thumbnail), fill=fill_of(self.thumbnail))

    def worth_reading(self, grid: Grid) -> Mask:
        """The spots that are not plain glass, with those beside and among them, since fat is pale."""
        thumbnail = self.on_clear_glass(self.thumbnail)
        px_um, green = grid.width * grid.mpp[0] / thumbnail.shape[1], thumbnail[..., 1]
        rows, cols = (
            np.minimum(np.arange(count) * grid.card.spot_um * side / (full * mpp), side - 1).astype(int)
            for count, side, full, mpp in zip(
                grid.spots, green.shape, (grid.height, grid.width), grid.mpp[::-1], strict=True
            )
        )

        def by_spot(most: np.ufunc, plane: NDArray[Any]) -> NDArray[Any]:
            return most.reduceat(most.reduceat(plane, cols, axis=1), rows, axis=0)

        darkest, brightest = by_spot(np.minimum, green), by_spot(np.maximum, green)
        least = np.clip(CONTRAST * CONTRAST_UP_TO_UM / px_um, 4, CONTRAST)  # fat fades in a coarser thumbnail
        glass = np.quantile(scanned, 0.9) if (scanned := brightest[brightest < 255]).size else 255
        faint = (brightest - darkest >= least) | (brightest < glass - least)
        is_dust = ndimage.convolve(faint.astype(np.uint8), np.ones((5, 5), np.uint8), mode="constant") <= DUST_SPOTS
        found = (faint & ~is_dust) | by_spot(np.maximum, quality.stained(thumbnail))
        if self._is_damaged:
            found |= darkest == 255  # a tile that could not be decoded is white
        return np.asarray(ndimage.binary_fill_holes(ndimage.maximum_filter(found, 3)))
