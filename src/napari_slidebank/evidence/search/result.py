"""What a search gives, and its heat map as a picture."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from ...bank.arrays import unpack_image
from ...bank.grid import Values
from ...core.files import replacing
from ...tissue.places import Hit
from ..colors import HIGHLIGHT
from ..view import EvidenceView

SIDE_PX = 1000
OPACITY = 0.65


@dataclass(frozen=True)
class SearchResult:
    hits: tuple[Hit, ...]  # best first
    heat: Values  # over the squares of the bank's grid; NaN where nothing was scored
    how: str  # what the scores mean, in a sentence or two for the user
    limits: tuple[float, float]  # of the heat, for a color scale

    @property
    def scaled_heat(self) -> Values:
        """The heat from 0 to 1, since each way of searching has its own scale."""
        low, high = self.limits
        return np.asarray((self.heat - low) / (high - low), np.float32).clip(0, 1)


def in_view(view: EvidenceView, heat: Values) -> Values:
    """Nothing is scored outside the view's region."""
    return heat if view.inside is None else np.where(view.inside, heat, np.float32(np.nan))


def spread(heat: Values) -> tuple[float, float]:
    """Limits for scores that have no natural ones."""
    if np.isnan(heat).all():
        return 0, 1
    low = float(np.nanmin(heat))
    return low, max(float(np.nanmax(heat)), low + 1e-4)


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
