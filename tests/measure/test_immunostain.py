"""Ki-67 and other nuclear markers: on a drawn slide with known nuclei, and on real ones."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_immunostain
from PIL import Image, ImageDraw, ImageFilter
from slides import write_svs

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.analyzers.calls import call_cell
from napari_slidebank.analyzers.indices import h_score, index_of
from napari_slidebank.evidence.bank import Bank

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOT = shapely.box(0, 0, 800, 800)


@pytest.fixture(scope="module")
def stained(tmp_path_factory):
    """At 0.5 µm per pixel. Every second nucleus is brown in one corner, and every tenth elsewhere."""
    image, random, brown = Image.new("RGB", (1600, 1200), (222, 222, 228)), np.random.default_rng(0), []
    for row, col in np.ndindex(37, 50):
        x, y = 32 * np.array([col, row]) + 16 + random.uniform(-4, 4, 2)
        brown.append(random.random() < (0.5 if HOT.contains(shapely.Point(x, y)) else 0.1))
        ImageDraw.Draw(image).circle((x, y), random.uniform(7, 9), (90, 50, 25) if brown[-1] else (130, 150, 200))
    noisy = np.asarray(image.filter(ImageFilter.GaussianBlur(1))) + random.normal(0, 4, (1200, 1600, 1))
    Image.fromarray(noisy.clip(0, 255).astype("u1")).save(path := tmp_path_factory.mktemp("stained") / "stained.png")
    return path, 100 * np.mean(brown)


def measured(bank, name):
    return next(one for one in bank.measure() if one["name"] == name)


def test_the_index_follows_the_users_limits_calls_and_edits(stained, tmp_path):
    bank = build_bank(stained[0], tmp_path / "ki.slidebank", mpp=0.5, stain="Ki-67")
    index = measured(bank, "ki67_index")
    assert index["value"] == pytest.approx(stained[1], abs=2)
    assert index["parts"][0]["value"] == pytest.approx(50, abs=7)
    assert HOT.contains(shapely.geometry.shape(index["evidence"][0]["geometry"]).centroid)
    assert {one["status"] for one in bank.signals()} == {"unknown"}
    assert bank.ask("What percentage of the cells are positive?")["measurements"] == ["ki67_index"]
    assert "H&E" in measured(bank, "tumor_cell_share")["reason"]

    counts = bank.cells(tmp_path / "cells.csv")["types"]
    x, y, *_ = next(row for row in (tmp_path / "cells.csv").read_text().splitlines() if "negative" in row).split(",")
    call_cell(Bank(bank.path), (float(x), float(y)))
    assert bank.cells()["types"] == {"positive": counts["positive"] + 1, "negative": counts["negative"] - 1}
    call_cell(Bank(bank.path), (float(x), float(y)), delete=True)
    assert bank.cells()["types"] == {"positive": counts["positive"], "negative": counts["negative"] - 1}
    bank.set_counting(threshold=1.9)
    assert measured(bank, "ki67_index")["value"] == 0
    bank.undo()
    (tmp_path / "hot.geojson").write_text(json.dumps(shapely.geometry.mapping(HOT)))
    bank.edit(tmp_path / "hot.geojson", class_name="tumor")
    bank.margins(100)
    _, inner, outer, *_ = bank.measure_regions()
    assert inner["positive_share"] == pytest.approx(100 * inner["positive_cells"] / inner["counted_cells"], abs=0.01)
    assert outer["positive_density"] is None and "counted in the tumor" in outer["notes"]
    bank.undo()
    assert measured(bank, "ki67_index")["value"] == pytest.approx(50, abs=7)
    assert "tumor that you marked" in measured(bank, "ki67_index")["sentence"]
    assert build_bank(stained[0], bank.path).summary()["stain"] == "ki67"


@pytest.mark.slow
def test_another_marker_has_its_name_and_an_h_score(stained, tmp_path):
    bank = build_bank(stained[0], tmp_path / "er.slidebank", mpp=0.5, stain="nuclear", marker="ER")
    assert measured(bank, "h_score")["value"] == pytest.approx(3 * stained[1], abs=8)
    assert bank.ask("What is the ER H-score?")["measurements"] == ["h_score"]
    assert bank.ask("What share of the nuclei is ER positive?")["answer"].startswith("ER-positive nuclei")
    assert bank.ask("What is the PR H-score?")["declined"]
    assert bank.ask("What is the Ki-67 index?")["declined"]
    with pytest.raises(SlideBankError, match="mitoses cannot be counted"):
        bank.mitoses()


def test_the_arithmetic():
    assert index_of(20, 100).interval == pytest.approx((13.3, 28.9), abs=0.1)
    dab = np.array([0, 0.3, 0.5, 0.9], np.float32)
    assert h_score(dab, dab > 0.2).value == 150


def test_on_he_the_stain_that_would_answer_is_named(sample_bank):
    answer = open_bank(sample_bank.path).ask("What is the Ki-67 index?")
    assert answer["declined"]
    assert "Ki-67 immunostain" in answer["reason"]


@pytest.mark.slow
def test_a_real_immunostain_is_refused_until_its_stain_is_given(test_data, tmp_path):
    slide, path = test_data / "slides/OS-2-ndpi.ome.tif", tmp_path / "real.slidebank"
    with pytest.raises(SlideBankError, match="give its stain"):
        build_bank(slide, path)
    bank = build_bank(slide, path, stain="ki67")
    assert 700 < bank.cells()["cells"] < 1300
    assert 15 < measured(bank, "ki67_index")["value"] < 32


def test_a_count_of_format_2_stays_until_a_rebuild_and_keeps_the_users_steps(tmp_path):
    old = open_bank(shutil.copy(FIXTURES / "format-2-study/stained.slidebank", tmp_path))
    types = old.cells(tmp_path / "cells.csv")["types"]  # without its slide
    assert measured(old, "ki67_index")["value"] == pytest.approx(25, abs=0.1)

    new = build_bank(write_svs(tmp_path / "stained.svs", drawn_immunostain()), old.path)
    assert new.cells()["types"] == types
    assert "0.3 or more against white" in (sentence := measured(new, "ki67_index")["sentence"])
    assert "You changed 1 by hand" in sentence
    new.set_counting(threshold=0.2)
    assert "0.2 or more above a nucleus's surroundings" in measured(new, "ki67_index")["sentence"]
