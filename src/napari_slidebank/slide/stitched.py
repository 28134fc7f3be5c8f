"""The formats that OpenSlide puts together from parts: DICOM, MRXS and BIF."""

import os
import struct
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from openslide import OpenSlide, OpenSlideError

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .colors import flattened
from .pixel_size import in_microns
from .planes import TiledPlane
from .source import Source, cut_off, fingerprint

if TYPE_CHECKING:
    from pydicom import Dataset

TILE = 512
END_OF_FRAMES = b"\xfe\xff\xdd\xe0\0\0\0\0"


def open_dicom(path: Path, resources: ExitStack) -> Source:
    """`path` is a folder, or any file of the slide; its other files are those of the same series beside it."""
    headers = {file: _header(file) for file in sorted((path if path.is_dir() else path.parent).iterdir())}
    found = {file: header for file, header in headers.items() if header}
    series = {file: header.get("SeriesInstanceUID") for file, (header, _) in found.items()}
    wanted = set(filter(None, series.values())) if path.is_dir() else {series.get(path)}
    if len(wanted) > 1:
        raise SlideBankError(f"{path.name} holds {len(wanted)} DICOM slides; open one of their files instead.")
    files = [file for file, uid in series.items() if uid in wanted]
    if not files and not path.is_dir():
        raise ValueError("its DICOM header cannot be read")
    if not files:
        raise SlideBankError(f"{path.name} is a folder that holds neither a DICOM nor an OME-Zarr slide.")
    if broken := [file for file in files if not found[file][1]]:
        raise cut_off(broken[0])
    source = open_stitched(max(files, key=lambda file: file.stat().st_size), files, resources)
    spacings = dict(filter(None, (_spacing(found[file][0]) for file in files)))
    full = source.planes[0]
    finest = spacings.get((full.width, full.height))
    for plane in source.planes[1:]:  # Philips pads each level to whole tiles, so its size says little
        if finest and (own := spacings.get((plane.width, plane.height))):
            scale = round(own / finest, 3)
            padding = abs(scale * plane.width - full.width) + abs(scale * plane.height - full.height)
            if scale > 1 and padding > 2 * scale:
                plane.scale = scale, scale
    return source


def open_mirax(path: Path, resources: ExitStack) -> Source:
    folder = path.with_suffix("")
    if not (folder / "Slidedat.ini").is_file():
        raise SlideBankError(f"{path.name} needs its folder '{folder.name}', which holds the pixels, beside it.")
    # Viewers rewrite Slidedat.ini, so it is no part of the fingerprint.
    # Nor are the hidden files that macOS leaves on other systems' disks.
    return open_stitched(path, sorted(folder.glob("[!.]*.[dD][aA][tT]")), resources)


def open_stitched(path: Path, files: list[Path], resources: ExitStack) -> Source:
    reader = _Reader(path)
    resources.callback(lambda: reader.slide.close())
    slide = reader.slide
    planes = [
        TiledPlane(size, (downsample, downsample), (TILE, TILE), partial(reader.tile, level))
        for level, (size, downsample) in enumerate(zip(slide.level_dimensions, reader.downsamples, strict=True))
    ]
    stated = slide.properties.get
    is_fluorescence = "FLUORESCENCE" in stated("mirax.GENERAL.SLIDE_TYPE", "")
    return Source(
        planes,
        lambda: fingerprint(files),
        in_microns(stated("openslide.mpp-x"), stated("openslide.mpp-y")),
        (int(stated("openslide.bounds-x", 0)), int(stated("openslide.bounds-y", 0))),
        "it is a fluorescence scan" if is_fluorescence else None,
        slide.color_profile.tobytes() if slide.color_profile else None,
    )


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.slide = OpenSlide(path)
        self.downsamples = self.slide.level_downsamples  # a spoiled handle tells nothing

    def tile(self, level: int, column: int, row: int) -> Pixels:
        step = TILE * self.downsamples[level]
        region = (round(column * step), round(row * step)), level, (TILE, TILE)
        try:
            return flattened(self.slide.read_region(*region))
        except OpenSlideError:
            # One bad tile spoils a handle for good, and it may have been another tile.
            fresh = OpenSlide(self.path)
            pixels = flattened(fresh.read_region(*region))
            self.slide = fresh
            return pixels


def _header(file: Path) -> "tuple[Dataset, bool] | None":
    """A DICOM file's attributes, and whether all its frames are there. None for any other file."""
    import pydicom

    with suppress(Exception), file.open("rb") as stream:  # a damaged header can fail anywhere inside pydicom
        header = pydicom.dcmread(stream, stop_before_pixels=True)
        return header, not header.file_meta.TransferSyntaxUID.is_compressed or _frames_end(stream)
    return None


def _frames_end(stream: BinaryIO) -> bool:
    """In a file that is also a TIFF, the TIFF's tags follow the frames."""
    first = stream.tell() + 12
    stream.seek(-len(END_OF_FRAMES), os.SEEK_END)
    if stream.read() == END_OF_FRAMES:
        return True
    stream.seek(first)
    while len(item := stream.read(8)) == 8 and item != END_OF_FRAMES:
        stream.seek(struct.unpack("<4xI", item)[0], os.SEEK_CUR)
    return item == END_OF_FRAMES


def _spacing(header: "Dataset") -> tuple[tuple[int, int], float] | None:
    with suppress(AttributeError, IndexError, TypeError):
        spacing = header.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].PixelSpacing[1]
        return (header.TotalPixelMatrixColumns, header.TotalPixelMatrixRows), float(spacing)
    return None
