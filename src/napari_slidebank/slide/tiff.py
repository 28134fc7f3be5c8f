"""The TIFF family: SVS, NDPI, SCN, Philips, QPTIFF, OME-TIFF and plain TIFF."""

import math
import struct
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, TiffFileError, TiffPageSeries
from tiffslide import TiffSlide

from ..core.boxes import Box
from ..core.errors import SlideBankError
from .colors import color_order, why_not_brightfield
from .planes import brief
from .scenes import Scene, placed, scenes_among
from .source import READ_BUDGET, UNCOMPRESSED_BUDGET, Source, cut_off, fingerprint
from .tiff_layout import channel_pages, pyramids, refuse_if_cut_off, size_of
from .tiff_metadata import channel_names, is_color, leica_regions, mend_description, stated_mpp
from .tiff_pixels import converter, has_alpha, stored_level, tiffslide_arrays


def open_tiff(path: Path, resources: ExitStack) -> list[Scene]:
    try:
        # Given a name, it would take "::" for a chain of URLs.
        slide = resources.enter_context(TiffSlide(resources.enter_context(path.open("rb"))))
    except (TiffFileError, struct.error) as error:  # Its signature is a TIFF's, so the rest is missing.
        raise cut_off(path) from error
    tiff = slide.ts_tifffile
    refuse_if_cut_off(tiff, path)
    mend_description(tiff)
    if tiff.is_bif:  # Its tiles overlap, and only OpenSlide stitches them.
        from .stitched import open_stitched

        return [Scene.only(open_stitched(path, [path], resources))]
    if tiff.is_scn:
        return [Scene.only(_leica_slide(slide, path))]
    found = pyramids(tiff, path)
    largest = max(range(len(found)), key=lambda number: math.prod(size_of(found[number][0][0])))
    scenes = []
    for number, (levels, page) in enumerate(found):
        salt = b"" if number == largest else b"%d" % number  # scenes of one file need different fingerprints
        base, open_scene = levels[0], partial(_pyramid, slide, levels, path, page, salt)
        scenes.append(Scene(base.name if tiff.is_ome else "", size_of(base), stated_mpp(tiff, base), open_scene))
    return scenes_among(scenes)


def _pyramid(slide: TiffSlide, series: list[TiffPageSeries], path: Path, page: int = 0, salt: bytes = b"") -> Source:
    tiff, base, key = slide.ts_tifffile, series[0], series[0].keyframe
    arrays = dict(zip(map(id, tiff.series[0].levels), tiffslide_arrays(slide), strict=False))
    pages, levels = channel_pages(base, path), [stored_level(one, arrays.get(id(one)), page) for one in series]
    try:
        sample = levels[0].sample(is_color(base), np.flatnonzero(key.databytecounts).tolist() if key.is_tiled else ())
    except Exception as error:
        is_old = key.compression == COMPRESSION.OJPEG
        cause = "its old-style JPEG compression is not supported" if is_old else brief(error)
        raise SlideBankError(f"The pixels of {path.name} cannot be decoded: {cause}.") from error
    names = [] if is_color(base) else channel_names(tiff, base)
    reason = None if is_color(base) else why_not_brightfield(sample[..., : sample.shape[-1] - has_alpha(base)], names)
    order = None if reason else color_order(names)

    def identity() -> str:
        files = dict.fromkeys(Path(one.parent.filehandle.path) for one in pages)
        tile_sizes = b"".join(np.array(one.databytecounts, "<u8").tobytes() for one in pages)
        budget = UNCOMPRESSED_BUDGET if key.compression == COMPRESSION.NONE else READ_BUDGET
        return fingerprint(list(files), tile_sizes + salt, budget)

    is_fluorescence = (key.ndpi_tags or {}).get("Fluorescence")  # Hamamatsu stores it as RGB, and names its filter
    return Source(
        [level.plane(levels[0], converter(one, sample, order)) for level, one in zip(levels, series, strict=True)],
        identity,
        stated_mpp(tiff, base),
        not_brightfield="it is a fluorescence scan" if is_fluorescence else reason,
        icc_profile=key.iccprofile,
    )


def _leica_slide(slide: TiffSlide, path: Path) -> Source:
    """An SCN file holds a pyramid for each scanned region; the frame is the whole glass slide."""
    size_nm, regions = leica_regions(slide.ts_tifffile)
    sources = [_pyramid(slide, series.levels, path) for series, _ in regions]
    nm = min(box.width / size_of(series)[0] for series, box in regions)
    boxes = []
    for series, box in regions:
        width, height = (round(side * box.width / size_of(series)[0] / nm) for side in size_of(series))
        boxes.append(Box(int(box.x / nm), int(box.y / nm), width, height))
    whole = placed(sources, boxes, (math.ceil(size_nm[0] / nm), math.ceil(size_nm[1] / nm)))
    offset = min(box.x for box in boxes), min(box.y for box in boxes)
    return replace(whole, stated_mpp=(nm / 1000, nm / 1000), offset=offset)
