"""The tissue of an immunostain is found under any counterstain."""

import numpy as np
from slides import write_svs

from napari_slidebank.bank.grid import Grid
from napari_slidebank.builder.survey import survey
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.core.progress import Monitor
from napari_slidebank.slide import open_slide
from napari_slidebank.tissue.heads import load_mapper
from napari_slidebank.tissue.immunostain import ImmunostainHead
from napari_slidebank.tissue.overview import Overview


def test_a_weak_counterstain_is_tissue_and_the_glass_beside_it_is_not(crop, tmp_path):
    darkness = (245 - crop("ectopic-adrenal-he")[:512, :512, :1].astype(np.float32)).clip(0)
    faint = np.pad(250 - darkness * [0.16, 0.15, 0.11], ((0, 0), (0, 256), (0, 0)), constant_values=250)
    mapper = load_mapper(ImmunostainHead(HeadFile.read()))
    with open_slide(write_svs(tmp_path / "pale.svs", faint.astype(np.uint8), 1)) as slide:
        grid = Grid(slide.width, slide.height, slide.mpp, mapper.card)
        tissue = mapper.finish(survey(slide, grid, Overview(slide), grid.on_slide(), mapper, None, Monitor())).tissue
    assert tissue[:, :60].mean() > 0.9
    assert not tissue[:, 72:].any()
