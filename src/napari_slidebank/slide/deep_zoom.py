"""Deep Zoom: a `.dzi` descriptor, and a folder of tiles for each halving of the image."""

import hashlib
import io
import math
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from defusedxml import ElementTree
from PIL import Image

from ..core.boxes import Box, Pixels
from ..core.errors import SlideBankError
from ..core.files import user_folder
from .colors import flattened
from .pixel_size import in_microns
from .planes import ReducedPlane, TiledPlane
from .source import Source

SMALLEST_SIDE = 1024  # of the coarsest level that is used
BLANK_RANGE = 16  # of the grey values under a tile that its writer left out as background
TILE_FORMATS = ("jpeg", "jpg", "png", "webp")
PILLOW_FORMATS = ("JPEG", "PNG", "WEBP")
ADDRESS_FILE = "address.txt"  # beside the local stand-in of a slide on a server


class TileFolder:
    """The files beside a descriptor, by their names in its `_files` folder."""

    def __init__(self, descriptor: Path) -> None:
        self.folder = descriptor.with_name(f"{descriptor.stem}_files")

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def prefetch(self, names: list[str]) -> None:
        """These are about to be read. A folder is quick enough without reading ahead."""


def is_served(descriptor: Path) -> bool:
    """Only our own stand-ins are: a stranger's folder must not make us contact a server."""
    return descriptor.parent.parent == user_folder("slides").absolute() and descriptor.with_name(ADDRESS_FILE).exists()


def open_deep_zoom(path: Path, tiles: TileFolder) -> Source:
    pyramid = _Pyramid(path, tiles)
    names = pyramid.levels[-1].names_in(Box(0, 0, *pyramid.size))  # all of the coarsest level
    tiles.prefetch(names)
    overview = b"".join(tiles.read(name) or b"" for name in names)
    if not overview:
        raise SlideBankError(f"{path.name} has no tiles; they belong in the folder {path.stem}_files beside it.")
    digest = hashlib.sha256(str(pyramid.size).encode() + overview).hexdigest()
    return Source(pyramid.levels, lambda: digest, _stated_mpp(tiles))


class _Pyramid:
    def __init__(self, path: Path, tiles: TileFolder) -> None:
        try:
            image = ElementTree.fromstring(path.read_bytes())
            (size,) = image.findall("{*}Size")
            # Some exporters halve a scan's size and leave the half pixel.
            self.size = math.ceil(float(size.attrib["Width"])), math.ceil(float(size.attrib["Height"]))
            self.side, self.overlap = int(image.attrib["TileSize"]), int(image.attrib["Overlap"])
            self.suffix = image.attrib["Format"]
        except (ElementTree.ParseError, KeyError, ValueError, OverflowError) as error:
            raise SlideBankError(f"{path.name} is not a Deep Zoom descriptor with a size and a tile size.") from error
        if self.suffix.lower() not in TILE_FORMATS or min(*self.size, self.side) < 1 or self.overlap < 0:
            raise SlideBankError(f"{path.name} describes tiles that are not JPEG, PNG or WebP images of some size.")
        self.tiles, self.top = tiles, math.ceil(math.log2(max(self.size)))
        halvings = max(math.ceil(math.log2(max(self.size) / SMALLEST_SIDE)), 0)
        self.stored = lru_cache(16)(self._stored)  # neighboring missing tiles ask for the same coarser one
        self.levels = [_Level(self, index) for index in range(halvings + 1)]

    def name(self, halvings: int, column: int, row: int) -> str:
        return f"{self.top - halvings}/{column}_{row}.{self.suffix}"

    def _stored(self, halvings: int, column: int, row: int) -> Pixels | None:
        data = self.tiles.read(self.name(halvings, column, row))
        if data is None:
            return None
        x, y = self.overlap if column else 0, self.overlap if row else 0
        with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
            return flattened(image)[y : y + self.side, x : x + self.side]

    def decode(self, halvings: int, column: int, row: int) -> Pixels | None:
        """Writers leave out blank tiles, but so does an unfinished copy, whose tissue must not pass for glass."""
        tile = self.stored(halvings, column, row)
        if tile is not None or self._is_blank(halvings, column, row):
            return tile
        if not halvings:
            raise FileNotFoundError(f"its tile {self.name(halvings, column, row)} is missing")
        finer = ReducedPlane(self.levels[halvings - 1], (2, 2))
        return finer.read(Box(column * self.side, row * self.side, self.side, self.side))

    def _is_blank(self, halvings: int, column: int, row: int) -> bool:
        for up in range(1, self.top - halvings + 1):
            if (coarser := self.stored(halvings + up, column >> up, row >> up)) is not None:
                x, y = ((index * self.side >> up) % self.side for index in (column, row))
                side = max(self.side >> up, 1)
                rim = side // 16  # where JPEG smears in the neighbors
                part = coarser[y + rim : y + side - rim, x + rim : x + side - rim, 1]
                return not part.size or bool(np.ptp(part) <= BLANK_RANGE)
        return False


class _Level(TiledPlane):
    def __init__(self, pyramid: _Pyramid, halvings: int) -> None:
        scale = 2**halvings
        size = math.ceil(pyramid.size[0] / scale), math.ceil(pyramid.size[1] / scale)
        super().__init__(size, (scale, scale), (pyramid.side, pyramid.side), partial(pyramid.decode, halvings))
        self._pyramid, self._halvings = pyramid, halvings

    def names_in(self, window: Box) -> list[str]:
        return [self._pyramid.name(self._halvings, column, row) for column, row in self.tiles_in(window)]

    def read(self, window: Box, lenient: bool = False) -> Pixels:
        self._pyramid.tiles.prefetch(self.names_in(window))
        return super().read(window, lenient)


def _stated_mpp(tiles: TileFolder) -> tuple[float, float] | None:
    """The format has no scale, but libvips keeps the scanner's properties beside the tiles."""
    try:
        entries = ElementTree.fromstring(tiles.read("vips-properties.xml") or b"").findall(".//{*}property")
    except ElementTree.ParseError:
        return None
    stated = {entry.findtext("{*}name"): entry.findtext("{*}value") for entry in entries}
    return in_microns(stated.get("openslide.mpp-x"), stated.get("openslide.mpp-y"))
