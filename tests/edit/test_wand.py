"""One click takes a nest or a gland, as an ordinary stroke."""

import json
import shutil

import pytest
import shapely
from shapes import exported, middle_of
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.cli import app
from napari_slidebank.slide import open_slide
from napari_slidebank.tissue.wand import nest_at


def overlap(one, other):
    return one.intersection(other).area / one.union(other).area


def ellipse(x, y, across, down):
    return shapely.affinity.scale(shapely.Point(x, y).buffer(1), across, down)


@pytest.mark.parametrize(
    ("file", "click", "seen"),
    [
        ("slides/lung-carcinoma-cores.tif", (8773, 10713), ellipse(8773, 10708, 108, 122)),  # a nest in stroma
        ("sections/pdac-adrenal-invasion-he.tif", (1423, 77), ellipse(1448, 76, 46, 44)),  # a gland, by its wall
        ("sections/pdac-adrenal-invasion-he.tif", (731, 841), ellipse(738, 840, 80, 56)),  # and by its lumen
    ],
)
def test_it_takes_what_the_eye_sees(test_data, file, click, seen):
    with open_slide(test_data / file) as slide:
        nest = nest_at(slide, slide.mpp, click)
    assert nest.is_valid and overlap(nest, seen) > 0.6


def test_its_stroke_is_learnt_from_and_undone(sample_bank, tmp_path):
    bank, point = open_bank(sample_bank.path), middle_of(sample_bank, "normal_epithelium", 60).centroid
    arguments = ["edit", str(bank.path), f"--wand={point.x},{point.y}", "--class=Nerve sheath", "--learn", "--json"]
    assert json.loads(CliRunner().invoke(app, arguments).stdout)["learning"]
    assert exported(bank, tmp_path, "Nerve sheath", "user").contains(point)
    tissue_map = sample_bank.view.tissue_map
    assert tissue_map.mask("nerve_sheath").sum() > tissue_map.drawn("nerve_sheath").sum()
    bank.undo()
    assert "nerve_sheath" not in sample_bank.view.tissue_map.signals


def test_a_bad_click_changes_nothing(sample, tmp_path):
    bank = build_bank(slide := shutil.copy(sample, tmp_path), shutil.copy(sample.with_suffix(".slidebank"), tmp_path))
    for point, cause in (((30, 30), "no tissue there"), ((-5, 30), "off the slide")):
        with pytest.raises(SlideBankError, match=cause):
            bank.edit(wand=[(1200, 2000), point], class_name="Tumor")
    with pytest.raises(SlideBankError, match="needs the class"):
        bank.edit(wand=[(1200, 2000)])
    (tmp_path / slide).unlink()
    with pytest.raises(SlideBankError, match="needs the slide"):
        bank.edit(wand=[(1200, 2000)], class_name="Tumor")
    assert not bank.undo()["undone"]
