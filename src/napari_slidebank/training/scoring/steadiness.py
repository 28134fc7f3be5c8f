"""How far a section's tumor area moves when the same tissue is turned, padded, blurred, sharpened or compressed."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from ...bank.grid import Grid
from ...builder.survey import survey
from ...core.progress import Monitor
from ...evidence.view import EvidenceView
from ...slide import Slide, open_slide
from ...tissue.mapper import Mapper
from ...tissue.overview import Overview
from ...tissue.ranking import with_ranking
from ...tissue.tumor import settled
from ..augment import as_jpeg

COPIED_UM = 2000  # of a larger section, the square around its first field
GLASS = 242


def copies(picture: Image.Image) -> Iterator[Image.Image]:
    """Of a picture at 1 µm/px. The first is the picture itself."""
    yield picture
    yield picture.transpose(Image.Transpose.ROTATE_90)
    yield picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    yield Image.fromarray(np.pad(np.asarray(picture), ((101, 60), (77, 90), (0, 0)), constant_values=GLASS))
    yield picture.filter(ImageFilter.GaussianBlur(1))
    yield picture.filter(ImageFilter.UnsharpMask(1.5, 100, 0))
    yield as_jpeg(picture, 50)


def tumor_area(slide: Slide, mapper: Mapper, monitor: Monitor) -> float:
    """In mm², with the word that there is tumor."""
    grid = Grid(slide.width, slide.height, slide.require_mpp(), mapper.card)
    inside = grid.on_slide()
    tissue_map = mapper.finish(survey(slide, grid, Overview(slide), inside, mapper, None, monitor))
    return float(settled(with_ranking(tissue_map), "present").mask("tumor").sum()) * grid.square_mm2


def area_range(path: Path, view: EvidenceView, mapper: Mapper, monitor: Monitor) -> float | None:
    """The largest area less the smallest, over their mean. None where no copy has tumor."""
    assert view.built_map.tumor
    first, (across, down) = (*view.built_map.tumor.call.fields, view.grid.bounds)[0], view.grid.mpp
    box, areas = view.grid.box_around(first.center, COPIED_UM), []
    with open_slide(path, mpp=view.grid.mpp) as slide:
        picture = Image.fromarray(slide.read(box, (round(box.width * across), round(box.height * down))))
    with tempfile.TemporaryDirectory() as folder:
        for number, copy in enumerate(copies(picture)):
            copy.save(file := Path(folder, f"{number}.png"), compress_level=0)
            with open_slide(file, mpp=1) as opened:
                areas.append(tumor_area(opened, mapper, monitor))
    return round(float(np.ptp(areas) / np.mean(areas)), 4) if any(areas) else None
