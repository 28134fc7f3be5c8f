"""An open slide."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from PIL import ImageCms

from ..core.boxes import Box, Pixels
from ..core.errors import PixelSizeNeeded, SlideBankError
from . import pixel_size
from .colors import to_srgb
from .resample import resample
from .scenes import Scene, side_by_side

if TYPE_CHECKING:
    from dask.array import Array


class Level(NamedTuple):
    width: int
    height: int
    downsample: float


class Slide:
    """Pixels and microns of one slide, safe to read from several threads. `open_slide` makes it.

    Coordinates are level-0 pixels in OpenSlide's full frame. `offset` is the corner of the scanned area in that
    frame, which QuPath takes as its origin. `mpp` is x then y, or None if unknown or implausible.
    `not_brightfield` is a clause such as "it has a single gray channel", or None.
    """

    def __init__(
        self, path: Path, scenes: list[Scene], scene: int | None, mpp: tuple[float, float] | None, icc: bool
    ) -> None:
        if scene is not None and not 1 <= scene <= len(scenes):
            raise SlideBankError(f"{path.name} has no scene {scene}; it has {len(scenes)}, numbered from 1.")
        self.path, self.scenes, self.scene = path, scenes, scene if len(scenes) > 1 else None
        source = side_by_side(scenes) if len(scenes) > 1 and not scene else scenes[(scene or 1) - 1].open()
        self.levels = tuple(Level(plane.width, plane.height, sum(plane.scale) / 2) for plane in source.planes)
        self.width, self.height, _ = self.levels[0]
        stated = source.stated_mpp
        self.mpp = mpp or (stated if stated and pixel_size.is_plausible(stated) else None)
        self.offset = source.offset
        self.not_brightfield = source.not_brightfield
        self.resources = ExitStack()
        self._source = source
        self._closed = False
        try:
            self._to_srgb = to_srgb(source.icc_profile) if icc and source.icc_profile else None
        except (OSError, ImageCms.PyCMSError) as error:
            raise SlideBankError(f"The ICC profile in {path.name} is damaged or not for RGB pixels.") from error
        self.icc_requested, self.icc_applied = icc, self._to_srgb is not None

    @cached_property
    def fingerprint(self) -> str:
        """The same for every copy of the slide, whatever its name and place."""
        try:
            return self._source.fingerprint()
        except OSError as error:
            raise SlideBankError(f"Cannot read {self.path}: {error.strerror}.") from error

    @property
    def about_scenes(self) -> str | None:
        """What whoever reads a result must know, if the file has several."""
        if self.scene:
            return f"This is only scene {self.scene} of the file's {len(self.scenes)} scenes."
        together = f"The file's {len(self.scenes)} scenes are taken together, side by side, with the largest first."
        return together if len(self.scenes) > 1 else None

    def require_mpp(self) -> tuple[float, float]:
        if self.mpp:
            return self.mpp
        stated = self._source.stated_mpp
        states = f"an implausible pixel size of {pixel_size.describe(stated)}" if stated else "no pixel size"
        raise PixelSizeNeeded(
            f"{self.path.name} states {states}; give its microns per pixel (--mpp), about 0.5 at 20x and 0.25 at 40x."
        )

    def read(self, box: Box, size: tuple[int, int], *, lenient: bool = False) -> Pixels:
        """A level-0 box as `size` (width, height) pixels. What was not scanned is white; if `lenient`, also damage."""
        if self._closed:
            raise SlideBankError(f"{self.path.name} has been closed.")
        return self._colored(resample(self._source.planes, box, (int(size[0]), int(size[1])), lenient))

    def thumbnail(self, max_side: int, *, lenient: bool = True) -> Pixels:
        """The whole slide, never enlarged. If `lenient`, tiles that cannot be decoded are white."""
        shrink = min(max_side / max(self.width, self.height), 1)
        size = max(round(self.width * shrink), 1), max(round(self.height * shrink), 1)
        return self.read(Box(0, 0, self.width, self.height), size, lenient=lenient)

    def pyramid(self) -> list["Array"]:
        """Lazy RGB levels for a viewer, finest first. Tiles that cannot be decoded are white."""
        from .pyramid import lazy_pyramid

        return lazy_pyramid(self._source.planes, self._colored)

    def close(self) -> None:
        self._closed = True
        self.resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _colored(self, pixels: Pixels) -> Pixels:
        return self._to_srgb(pixels) if self._to_srgb else pixels
