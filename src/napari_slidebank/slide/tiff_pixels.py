"""A TIFF's pixels, through tiffslide's zarr store, and the cases that it refuses or misreads."""

import asyncio
import itertools
import math
import warnings
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import zarr
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffPage, TiffPageSeries
from tiffslide import TiffSlide
from zarr.core.sync import sync

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from . import colors
from .colors import Converter, Samples
from .levels import Index, StoredLevel
from .planes import PIECE_SIDE

LARGEST_TILE_PIXELS = 250_000_000
JPEG_CODECS = {COMPRESSION.JPEG, COMPRESSION.OJPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY}
SECOND_COMPONENT_STEP = 46  # Where a JPEG 2000 codestream gives its chroma subsampling.
_idle_loops: list[asyncio.AbstractEventLoop] = []


def tiffslide_arrays(slide: TiffSlide) -> "list[zarr.Array[Any]]":
    """The levels of the file's first image. It refuses z-stacks, and it puts an SCN's regions on black."""
    if not slide.ts_tifffile.is_scn:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # each vendor's parser fails its own way
            levels: Any = slide.zarr_group
            return [levels[str(level)] for level in range(slide.level_count)]
    return []


def stored_level(level: TiffPageSeries, array: "zarr.Array[Any] | None", page: int) -> StoredLevel:
    """Without tiffslide's `array`, it is read from the same kind of store."""
    key, axes = level.keyframe, level.axes.lower()
    if level.dataoffset is not None and not key.is_tiled:  # often one huge strip, which the store would read whole
        rows = math.ceil(PIECE_SIDE**2 / 16 / key.imagewidth)
        return StoredLevel(axes, level.shape, (key.imagewidth, rows), partial(_raw_rows, level), page)
    if array is None:
        array = zarr.open_array(level.aszarr(level=0), mode="r")
    tile = array.chunks[axes.index("x")], array.chunks[axes.index("y")]
    if math.prod(tile) > LARGEST_TILE_PIXELS:
        raise SlideBankError(f"{key.parent.filename} is compressed as one huge piece; save it as a tiled TIFF.")
    return StoredLevel(axes, array.shape, tile, partial(_read_chunks, array, array.chunks), page)


def _read_chunks(array: "zarr.Array[Any]", chunks: tuple[int, ...], index: Index) -> list[Samples | None]:
    """Indexing the array takes nearly twice as long as asking its store, and makes unscanned tiles black."""
    spans = (
        [part // size] if isinstance(part, int) else range((part.start or 0) // size, -(-(part.stop or n) // size))
        for part, size, n in zip(index, chunks, array.shape, strict=True)
    )
    within = tuple(i % n if isinstance(i, int) else slice(None) for i, n in zip(index, chunks, strict=True))
    keys = map(array.metadata.encode_chunk_key, itertools.product(*spans))
    return [
        None if chunk is None else chunk.as_numpy_array().view(array.dtype).reshape(chunks)[within]
        for chunk in (_run_coroutine((array.store_path / key).get()) for key in keys)
    ]


def _run_coroutine(work: Coroutine[Any, Any, Any]) -> Any:
    """On this thread where it can be, since zarr's own loop would decode for all threads in turn."""
    if asyncio._get_running_loop():  # as in a notebook
        return sync(work)
    try:
        loop = _idle_loops.pop()
    except IndexError:
        loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(work)
    finally:
        _idle_loops.append(loop)


def _raw_rows(level: TiffPageSeries, index: Index) -> list[Samples]:
    tiff = level.keyframe.parent
    dtype = level.dtype.newbyteorder(tiff.byteorder)
    stored = np.memmap(tiff.filehandle.path, dtype, "r", level.dataoffset or 0, level.shape)
    return [np.array(stored[index], level.dtype)]


def has_alpha(level: TiffPageSeries) -> bool:
    return "C" not in level.axes and any(level.keyframe.extrasamples[:1])


def converter(level: TiffPageSeries, sample: Samples, order: list[int] | None) -> Converter:
    """The store gives samples as they are stored. `order` is that of red, green and blue, if they are."""
    key = level.keyframe
    if key.photometric == PHOTOMETRIC.PALETTE and key.colormap is not None and sample.shape[-1] == 1:
        palette = (key.colormap.T >> (8 if key.colormap.max() > 255 else 0)).astype(np.uint8)
        return lambda samples: palette[samples[..., 0].astype(np.intp)]
    if key.photometric == PHOTOMETRIC.SEPARATED and sample.shape[-1] == 4:
        return partial(colors.from_mode, "CMYK")
    if _leaves_ycbcr(key):
        return partial(colors.from_mode, "YCbCr")
    count = 3 if order else sample.shape[-1] - has_alpha(level)
    convert, is_transparent = colors.channel_converter(sample[..., :count], order), has_alpha(level)

    def to_rgb(samples: Samples) -> Pixels:
        rgb = convert(samples[..., :count])
        if key.photometric == PHOTOMETRIC.MINISWHITE:
            rgb = 255 - rgb
        if is_transparent:
            rgb = colors.on_glass(rgb, samples[..., count], key.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA)
        return rgb

    return to_rgb


def _leaves_ycbcr(key: TiffPage) -> bool:
    if key.compression != COMPRESSION.APERIO_JP2000_YCBC:
        return key.photometric == PHOTOMETRIC.YCBCR and (key.compression not in JPEG_CODECS or key.shaped[0] > 1)
    # The JPEG 2000 codec converts YCbCr itself only when the chroma is subsampled.
    key.parent.filehandle.seek(key.dataoffsets[int(np.argmax(key.databytecounts))])
    start = key.parent.filehandle.read(SECOND_COMPONENT_STEP + 1)
    return start.startswith(b"\xff\x4f") and start[-1] == 1
