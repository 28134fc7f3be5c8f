"""PNG and JPEG, which are decoded whole. Their dpi is a screen's or a printer's, so they state no pixel size."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from ..core.errors import SlideBankError
from .colors import GRAYSCALE, channel_converter, flattened
from .planes import TiledPlane
from .source import Source, cut_off, fingerprint


def open_picture(path: Path) -> Source:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=["PNG", "JPEG"])
    except Image.DecompressionBombError as error:
        raise SlideBankError(f"{path.name} is too large to decode whole; save it as a tiled TIFF.") from error
    with image:
        try:
            image.load()
        except OSError as error:
            if "truncated" in str(error).lower():
                raise cut_off(path) from error
            raise
        if image.mode.startswith("I"):
            samples = np.asarray(image)[..., None]
            pixels = channel_converter(samples, None)(samples)
        else:
            pixels = flattened(image)
    return Source(
        [TiledPlane(image.size, (1.0, 1.0), image.size, lambda column, row: pixels)],
        lambda: fingerprint([path]),
        not_brightfield=GRAYSCALE if image.mode[0] in "1LI" else None,
        icc_profile=image.info.get("icc_profile"),
    )
