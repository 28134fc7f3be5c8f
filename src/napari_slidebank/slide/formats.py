"""Choosing the reader for a path. Each reader's libraries are imported only when it is needed."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ..core.errors import SlideBankError
from ..core.files import SLIDE_SUFFIXES, ZARR_MARKERS, note_input
from .pixel_size import checked
from .planes import brief
from .scenes import Scene
from .slide import Slide

# Some of these start as a TIFF that holds only a preview, and would open as that.
UNSUPPORTED = {
    ".vsi": "Olympus VSI",
    ".ets": "Olympus VSI",
    ".czi": "Zeiss CZI",
    ".isyntax": "Philips iSyntax",
    ".kfb": "KFBIO",
    ".lif": "Leica LIF",
    ".nd2": "Nikon ND2",
}
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff")
WEB_ADDRESS = re.compile(r"(https?):[/\\]+(.+)", re.IGNORECASE)


def is_slide_path(path: str | Path) -> bool:
    """Judged by names alone. A folder is a slide if it is OME-Zarr or holds DICOM files."""
    path = Path(path)
    if path.is_dir():
        return is_zarr(path) or any(path.glob("*.[dD][cC][mM]"))
    return path.suffix.lower() in SLIDE_SUFFIXES


def slide_path(path: str | Path) -> Path:
    """Where a slide is on this computer. A web address, even one that passed through `Path`, has a stand-in here."""
    if web := WEB_ADDRESS.fullmatch(str(path).strip()):
        from .served import local_stand_in

        path = local_stand_in(f"{web[1].lower()}://{web[2]}".replace("\\", "/"))
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 - Path's raises for a file such as ~copy.svs


def open_slide(
    path: str | Path, *, mpp: float | tuple[float, float] | None = None, icc: bool = False, scene: int | None = None
) -> Slide:
    """`mpp` overrides the file's microns per pixel. `icc` converts to sRGB by the file's profile, if it has one.

    Scenes are numbered from 1. Without one, all of them lie side by side.
    """
    path = slide_path(path)
    note_input(path)
    given = None if mpp is None else checked(mpp)
    with ExitStack() as resources:
        try:
            slide = Slide(path, _scenes(path, resources), scene, given, icc)
        except SlideBankError:
            raise
        except Exception as error:  # A damaged file can fail anywhere inside a reader.
            if isinstance(error, OSError) and error.strerror:
                raise SlideBankError(f"Cannot read {path}: {error.strerror}.") from error
            raise SlideBankError(f"{path.name} is damaged or of an unsupported kind ({brief(error)}).") from error
        slide.resources.push(resources.pop_all())
    return slide


def open_where(
    path: Path,
    is_wanted: Callable[[Slide], object],
    *,
    mpp: float | tuple[float, float] | None = None,
    icc: bool = False,
) -> Slide | None:
    """All the file's scenes together, or else the first one alone that is wanted, as by a bank."""
    scene, count = 0, 0
    while scene <= count:
        with ExitStack() as unless_wanted:
            slide = unless_wanted.enter_context(open_slide(path, mpp=mpp, icc=icc, scene=scene or None))
            if is_wanted(slide):
                unless_wanted.pop_all()
                return slide
        scene, count = scene + 1, len(slide.scenes) if len(slide.scenes) > 1 else 0
    return None


def _scenes(path: Path, resources: ExitStack) -> list[Scene]:
    suffix = path.suffix.lower()
    if path.name in ZARR_MARKERS:
        path = path.parent
    if path.is_dir() and is_zarr(path):
        from .ome_zarr import open_ome_zarr

        return open_ome_zarr(path)
    if path.is_dir():
        from .stitched import open_dicom

        return [Scene.only(open_dicom(path, resources))]
    with path.open("rb") as file:
        start = file.read(132)
    if suffix in UNSUPPORTED:
        raise SlideBankError(
            f"{path.name} is in the {UNSUPPORTED[suffix]} format, which is not supported; "
            "convert it to OME-TIFF or OME-Zarr, for example with QuPath or bioformats2raw."
        )
    if suffix == ".dzi":
        from .deep_zoom import TileFolder, is_served, open_deep_zoom

        if not is_served(path):
            return [Scene.only(open_deep_zoom(path, TileFolder(path)))]
        from .served import ServedTiles

        return [Scene.only(open_deep_zoom(path, ServedTiles(path, resources)))]
    # These two come first: an MRXS file is a JPEG preview, and a DICOM file may start as a TIFF.
    if suffix == ".mrxs" or (start[128:] == b"DICM" and suffix not in (".tif", ".tiff", ".svs")):
        from .stitched import open_dicom, open_mirax

        return [Scene.only((open_mirax if suffix == ".mrxs" else open_dicom)(path, resources))]
    if start.startswith(TIFF_SIGNATURES):
        from .tiff import open_tiff

        return open_tiff(path, resources)
    if start.startswith(PICTURE_SIGNATURES):
        from .picture import open_picture

        return [Scene.only(open_picture(path))]
    raise SlideBankError(f"{path.name} is {'not a slide in any supported format' if start else 'empty'}.")


def is_zarr(folder: Path) -> bool:
    return folder.suffix.lower() == ".zarr" or any((folder / marker).is_file() for marker in ZARR_MARKERS)
