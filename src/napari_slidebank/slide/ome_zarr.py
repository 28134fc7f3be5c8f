"""OME-Zarr, with the image at the top or, as bioformats2raw writes them, several under `0/`, `1/` and so on."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from ..core.errors import SlideBankError
from .colors import Samples, channel_converter, color_order, full_scale, why_not_brightfield
from .levels import Index, StoredLevel
from .pixel_size import in_microns
from .planes import PIECE_SIDE
from .scenes import Scene, scenes_among
from .source import Source, fingerprint


def open_ome_zarr(path: Path) -> list[Scene]:
    numbered = sorted((one for one in path.iterdir() if one.name.isdecimal()), key=lambda one: int(one.name))
    images = _image(path, path) or [image for folder in numbered for image in _image(folder, path)]
    if not images:
        raise SlideBankError(f"{path.name} is not an OME-Zarr image: it lists no multiscales.")
    return scenes_among(images)


def _image(folder: Path, path: Path) -> list[Scene]:
    """The folder's image, if it is one."""
    if not ((folder / ".zgroup").is_file() or (folder / "zarr.json").is_file()):
        return []
    stored: dict[str, Any] = dict(zarr.open(zarr.storage.LocalStore(folder, read_only=True), mode="r").attrs)
    if "multiscales" not in (attributes := stored.get("ome", stored)):
        return []
    multiscale = attributes["multiscales"][0]
    axes = [{"name": axis} if isinstance(axis, str) else axis for axis in multiscale.get("axes", "tczyx")]
    names = [axis["name"].lower() for axis in axes]
    folders = [folder / dataset["path"] for dataset in multiscale["datasets"]]
    if missing := [level for level in folders if not level.is_dir()]:
        raise SlideBankError(f"{path.name} lacks its level '{missing[0].name}'; copy it again.")
    arrays = [zarr.open_array(zarr.storage.LocalStore(level, read_only=True)) for level in folders]
    labels = [channel.get("label") or "" for channel in attributes.get("omero", {}).get("channels", [])]
    mpp = _stated_mpp(multiscale, axes, names)

    def open_it() -> Source:
        sample = _level(arrays[-1], names).sample(is_rgb=False)
        reason = why_not_brightfield(sample, labels)
        convert = channel_converter(sample, None if reason else color_order(labels))
        levels = [_level(array, names, None if reason else full_scale(sample)) for array in arrays]
        chunks, shape = partial(folders[0].rglob, "*"), str(arrays[0].shape).encode()
        return Source(
            [level.plane(levels[0], convert) for level in levels],
            lambda: fingerprint(list(filter(_is_chunk, sorted(chunks()))), shape),
            mpp,
            not_brightfield=reason,
        )

    return [Scene(multiscale.get("name") or "", _level(arrays[0], names).size, mpp, open_it)]


def _level(array: "zarr.Array[Any]", axes: list[str], white: float | None = None) -> StoredLevel:
    """A chunk that was never written reads as the fill value, which is usually black; it becomes `white`."""
    steps = {axis: array.chunks[axes.index(axis)] for axis in "xy"}

    def read(index: Index) -> list[Samples]:
        block, left = np.asarray(array[index]), [axis for axis in axes if axis in "cyx"]
        image = np.moveaxis(block, [left.index("y"), left.index("x")], [0, 1])
        for y in range(0, len(image) if white else 0, steps["y"]):
            for x in range(0, image.shape[1], steps["x"]):
                if ((chunk := image[y : y + steps["y"], x : x + steps["x"]]) == (array.fill_value or 0)).all():
                    chunk[:] = white
        return [block]

    # Each read has a fixed cost, so take several small chunks at once.
    across, down = (min(step * math.ceil(512 / step), PIECE_SIDE) for step in steps.values())
    return StoredLevel(axes, array.shape, (across, down), read)


def _stated_mpp(multiscale: dict[str, Any], axes: list[dict[str, str]], names: list[str]) -> tuple[float, float] | None:
    steps = [
        step for part in (multiscale["datasets"][0], multiscale) for step in part.get("coordinateTransformations", [])
    ]
    scales = [step["scale"] for step in steps if step["type"] == "scale"]
    if not scales:
        return None
    scale, x, y = np.prod(scales, axis=0), names.index("x"), names.index("y")
    return in_microns(scale[x], scale[y], axes[x].get("unit") or "", axes[y].get("unit"))


def _is_chunk(file: Path) -> bool:
    return file.name[-1].isdigit() and not file.name.startswith(".") and file.is_file()
