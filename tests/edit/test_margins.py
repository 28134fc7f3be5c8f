"""The tumor's center and margins, on drawn maps whose areas are known."""

import math

import pytest
import shapely
from measure.drawn import drawn_bank

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import name_region

TISSUE, MIDDLE = shapely.box(200, 200, 3800, 3800), shapely.Point(2000, 2000)


def bank_with(tmp_path, tumor, stroma=TISSUE, **others):
    return open_bank(drawn_bank(tmp_path / "b.slidebank", (4000, 4000), stroma=stroma, tumor=tumor, **others).path)


def areas(regions):
    return {one["name"]: one["tissue_mm2"] for one in regions}


def rings(radius, width):
    center, tumor, whole = (math.pi * one**2 for one in (radius - width, radius, radius + width))
    return {"tumor center": center, "inner margin": tumor - center, "outer margin": whole - tumor}


def test_margins_are_one_step_and_follow_the_tumor(tmp_path):
    bank = bank_with(tmp_path, MIDDLE.buffer(1000, 64))
    assert areas(bank.margins(300)) == pytest.approx(rings(1, 0.3), rel=0.02)
    edit(Bank(bank.path), [Annotation(MIDDLE.buffer(1300, 64), "tumor")])
    assert areas(bank.regions()) == pytest.approx(rings(1.3, 0.3), rel=0.02)
    both = bank.within("invasive margin").summary()["tissue_mm2"]
    assert both == pytest.approx(math.pi * (1.6**2 - 1), rel=0.02)
    bank.undo()
    assert bank.undo()["step"] == "the change to the margins" and bank.regions() == []
    bank.redo()
    bank.remove_region("tumor core")
    assert list(areas(bank.regions())) == ["inner margin", "outer margin"]
    bank.remove_region("invasive margin")
    assert bank.regions() == []


def test_a_drawn_region_of_the_same_name_is_kept(tmp_path):
    bank = bank_with(tmp_path, MIDDLE.buffer(1000, 64))
    name_region(Bank(bank.path), "Tumor Center", shapely.box(1000, 1000, 2000, 2000))
    bank.margins(200)
    assert areas(bank.margins(300)) == pytest.approx(rings(1, 0.3) | {"drawn Tumor Center": 1}, rel=0.02)
    assert bank.ask("What is the tissue area in the drawn tumor center?")["region"] == "drawn Tumor Center"


def test_glass_a_thin_rim_and_dead_tumor_make_no_front(tmp_path):
    other_piece, dead = shapely.box(200, 3400, 3800, 3800), shapely.box(200, 1200, 800, 2200)
    tissue = shapely.box(200, 200, 3800, 3200) | other_piece
    bank = bank_with(tmp_path, shapely.box(280, 280, 2000, 3200) - dead, tissue, necrosis=dead)
    found = areas(bank.margins(400))
    assert (found["inner margin"], found["outer margin"]) == pytest.approx((0.4 * 3, 0.4 * 3), rel=0.05)


def test_a_compartment_that_is_empty_says_why(tmp_path):
    bank = bank_with(tmp_path, TISSUE)
    center, inner, _ = bank.margins(500)
    assert (center["tissue_mm2"], inner["tissue_mm2"]) == (pytest.approx(3.6**2), 0) and "only on glass" in inner[
        "note"
    ]
    assert "only on glass" in bank.ask("How much tumor is in the invasive margin?")["reason"]
    assert not any(one["value"] for one in bank.within("inner margin").measure())
    assert bank.export(tmp_path / "all.geojson")
    bank.set_has_tumor(None)
    assert "confirmed tumor" in bank.ask("What is the tissue area in the center?")["reason"]
    with pytest.raises(SlideBankError, match="confirmed tumor"):
        bank.margins(200)
    for width in (0, -5, 0.5, math.nan, math.inf):
        with pytest.raises(SlideBankError, match="in microns"):
            bank.margins(width)


def test_questions_name_the_compartments_in_their_own_words(tmp_path):
    bank = bank_with(tmp_path, MIDDLE.buffer(1000))
    assert "--margin" in bank.ask("What is the tumor area at the invasive front?")["reason"]
    bank.margins(300)
    for question, region in {
        "What is the tumor area in the invasive margin?": "invasive margin",
        "How much tumour is there at the invasive front?": "invasive margin",
        "tumor area in the inner and outer margins": "invasive margin",
        "Invasive margin tissue area": "invasive margin",
        "How much tumor is in the centre?": "tumor center",
        "What is the tissue area of the tumour core?": "tumor center",
        "Is there tumor in the center of the tumor?": "tumor center",
        "Is there tumor in the inner invasive margin?": "inner margin",
        "How much tissue is in the outer margin?": "outer margin",
    }.items():
        answer = bank.ask(question)
        assert (answer["region"], answer["declined"]) == (region, False), question
    for question in ("Is there tumor at the margin?", "How much tumor is in the center of the slide?"):
        answer = bank.ask(question)
        assert (answer["region"], answer["declined"]) == (None, True), question
