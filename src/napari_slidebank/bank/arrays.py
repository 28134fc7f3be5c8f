"""Arrays and images as the bytes that a bank stores. Nothing is ever pickled."""

import io
import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..core.boxes import Pixels
from ..core.errors import SlideBankError

DAMAGED = "Part of this bank is damaged; restore it from a copy, or move it away and build a new one."
LARGEST_BYTES = 2**30  # unpacked; the map of a whole glass slide of tissue takes about 300 MB


def pack_arrays(*, compress: bool = False, **arrays: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    # As np.savez_compressed, which takes three times as long over a map to save a ninth of its size.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, compresslevel=1) as npz:
        for name, array in arrays.items():
            with npz.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return file.getvalue()


def unpack_arrays(data: bytes, only: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
    """All that it holds, or `only` those of some names."""
    try:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        if sum(member.file_size for member in arrays.zip.infolist()) > LARGEST_BYTES:
            raise ValueError("It unpacks to too much.")
        return {name: arrays[name] for name in arrays if name in only or not only}
    except Exception as error:  # damaged bytes can fail anywhere inside zipfile or numpy
        raise SlideBankError(DAMAGED) from error


def pack_image(pixels: Pixels, *, full_color: bool = False) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90, subsampling=0 if full_color else -1)
    return file.getvalue()


def unpack_image(data: bytes, max_side: int | None = None) -> Pixels:
    try:
        image = Image.open(io.BytesIO(data), formats=["JPEG"]).convert("RGB")
    except (ValueError, OSError, Image.DecompressionBombError) as error:
        raise SlideBankError(DAMAGED) from error
    if max_side:
        image.thumbnail((max_side, max_side))
    return np.asarray(image)
