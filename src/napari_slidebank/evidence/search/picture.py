"""A search's heat map as a picture."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from ...bank.arrays import unpack_image
from ...core.files import replacing
from ..colors import HIGHLIGHT
from ..view import EvidenceView
from .result import SearchResult

SIDE_PX = 1000
OPACITY = 0.65


def save_heat_map(view: EvidenceView, result: SearchResult, path: Path) -> None:
    """A PNG of the slide under its heat, which runs from dark blue to yellow, with the hits outlined."""
    scale = SIDE_PX / max(view.slide.width, view.slide.height)
    size = max(round(view.slide.width * scale), 1), max(round(view.slide.height * scale), 1)
    on_slide = (0, 0, view.slide.width / view.grid.square_px[0], view.slide.height / view.grid.square_px[1])
    levels, opacity = (
        Image.fromarray((values * 255).astype(np.uint8)).resize(size, Image.Resampling.NEAREST, on_slide)
        for values in (np.nan_to_num(result.scaled_heat), ~np.isnan(result.heat) * OPACITY)
    )
    picture = Image.fromarray(unpack_image(view.build.thumbnail)).resize(size)
    picture.paste(ImageOps.colorize(levels, "navy", "yellow", "crimson"), mask=opacity)
    for hit in result.hits:
        ImageDraw.Draw(picture).rectangle([edge * scale for edge in hit.box.edges], outline=HIGHLIGHT, width=2)
    with replacing(path) as scratch:
        picture.save(scratch, "PNG")
