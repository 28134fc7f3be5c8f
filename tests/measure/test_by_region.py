"""Numbers by region and by distance to the tumor's edge, on drawn cells whose densities are known."""

import csv
import shutil

import numpy as np
import pytest
import shapely
from arrays import array_bank
from measure.drawn import drawn_bank, scatter, with_cells, with_patterns

from napari_slidebank import SlideBankError, open_bank, study
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.measure import measure_all
from napari_slidebank.measure.by_region import InRegion

TISSUE, TUMOR = shapely.box(200, 200, 2800, 1800), shapely.box(200, 200, 1600, 1800)
FRONT, APART = shapely.box(1600, 200, 2000, 1800), shapely.box(200, 2000, 800, 2400)


@pytest.fixture(scope="module")
def inflamed(tmp_path_factory):
    """Lymphocytes: 500 per mm², and 4,500 in the 400 µm outside the tumor."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("front") / "front.slidebank"
    bank = drawn_bank(path, (3000, 2600), stroma=TISSUE | APART, lymphocytes=FRONT, tumor=TUMOR)
    kinds = (TUMOR, 5000, "epithelial"), (TISSUE | APART, 500, "lymphocyte"), (FRONT, 4000, "lymphocyte")
    open_bank(with_cells(bank, np.concatenate([scatter(*kind, random) for kind in kinds])).path).margins(400)
    return path


@pytest.fixture
def bank(inflamed, tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.exchange.cells.analyze", lambda *_: None)  # there is no slide to count
    return open_bank(shutil.copy(inflamed, tmp_path))


def test_the_table_the_cells_and_the_plot_agree(bank, tmp_path):
    name_region(Bank(bank.path), "=top, left", shapely.box(0, 0, 1000, 1000))
    rows = {row["region"]: row for row in bank.measure_regions(tmp_path / "regions.xlsx")}
    expected = {"tumor center": 500, "inner margin": 500, "outer margin": 4500, "invasive margin": 2500}
    assert {name: rows[name]["lymphocyte_density"] for name in expected} == pytest.approx(expected, rel=0.1)

    counted = bank.cells(tmp_path / "cells.csv", plot=tmp_path / "plot.png")
    cells = list(csv.DictReader((tmp_path / "cells.csv").read_text().splitlines()))
    assert len(cells) == rows["Whole slide"]["cell_count"]
    for name in ("tumor center", "outer margin", "=top, left"):
        own = [cell for cell in cells if name in cell["region"].split("; ") and cell["type"] == "lymphocyte"]
        assert len(own) == rows[name]["lymphocyte_count"]
    for cell in cells:
        distance = cell["distance_to_tumor_edge_um"]
        assert distance == "" if float(cell["y"]) > 1900 else abs(int(distance) - (float(cell["x"]) - 1600)) <= 4.1
    for band in counted["by_distance"]:
        density = band["types"]["lymphocyte"] / band["tissue_mm2"]
        assert density > 3500 if 0 <= band["from_um"] < 400 else density < 900
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    bank.set_has_tumor(None)
    with pytest.raises(SlideBankError, match="confirmed tumor"):
        bank.cells(plot=tmp_path / "plot.png")


def test_no_margin_creeps_along_a_thin_rim_at_a_cut_edge(tmp_path):
    tumor = shapely.box(200, 248, 1600, 1800)
    bank = drawn_bank(tmp_path / "a.slidebank", (3000, 2000), stroma=TISSUE, tumor=tumor)
    open_bank(bank.path).margins(400)
    left, _, right, _ = shapely.from_wkt(bank.view.region_called("outer margin").geometry).bounds
    assert (left, right) == pytest.approx((1600, 2000), abs=16)


def test_compartments_are_compared(bank):
    for question, lead in {
        "Is the lymphocyte density higher in the invasive margin than in the centre?": "Invasive margin has the most",
        "Are there fewer lymphocytes in the outer margin or the tumor core?": "Tumor center has the least",
        "Which compartment has the highest lymphocyte density?": "Outer margin has the most",
        "lymphocyte density by compartment": "Lymphocyte density, tumor center: ",
        "Compare tissue area in the inner margin and outer margin": "Tissue area, inner margin: 0.64 mm²; outer",
        "Is there necrosis in each compartment?": "Cannot tell. Only tumor and the measurements",
    }.items():
        assert bank.ask(question)["answer"].startswith(lead), question
    bank.margins(3000)  # which leaves no center
    assert bank.ask("Is the lymphocyte density higher in the invasive margin than in the center?")["declined"]


@pytest.mark.slow
def test_a_study_opens_an_array_once_for_all_its_cores(tmp_path, monkeypatch):
    open_bank(array_bank(tmp_path / "a.slidebank", 2, 2).path).cores()
    opened = []
    monkeypatch.setattr("napari_slidebank.studies.asking.Bank", lambda path: opened.append(Bank(path)) or opened[-1])
    assert study(tmp_path, ask="Which cores have tumor?")["counts"]["yes"] == 4
    (bank,) = opened
    assert sum(region in bank.view.cache for region in bank.view.regions.values()) == 1


@pytest.mark.slow
def test_the_cores_of_a_large_array_add_up_by_case(tmp_path):
    bank = open_bank(array_bank(tmp_path / "array.slidebank", 4, 7).path)
    (tmp_path / "map.csv").write_text("\n".join(",".join([f"case {row}"] * 7) for row in range(4)))
    bank.cores(tmp_path / "map.csv", reject=["A-1"])
    rows = {row["case"]: row for row in study(tmp_path, by="case")}
    assert [rows[f"case {row}"]["tumor_area"] for row in (0, 1)] == pytest.approx([6 * 0.192, 7 * 0.192], rel=0.02)
    assert (rows["case 0"]["tumor_status"], rows["case 0"]["tumor_share"]) == ("present", pytest.approx(50, abs=1))


@pytest.mark.parametrize("word", [True, pytest.param(None, marks=pytest.mark.slow)])
def test_a_core_measures_as_in_its_own_view(tmp_path, word):
    bank = with_patterns(array_bank(tmp_path / "a.slidebank", 2, 2), glands=shapely.box(0, 0, 3000, 1000))
    kinds = (shapely.box(0, 0, 3000, 3000), 4000, "epithelial"), (TISSUE, 300, "lymphocyte")
    random = np.random.default_rng(0)
    bank = with_cells(bank, np.concatenate([scatter(*kind, random) for kind in kinds]))
    bank.set_has_tumor(word)
    open_bank(bank.path).cores()
    edit(bank, [Annotation(shapely.box(1500, 500, 2500, 1500), "stroma")])
    bank.within("B-1").set_has_tumor(False)
    for region in bank.view.regions.values():
        quick, view = InRegion(bank.view, region), bank.view.within(region)
        assert quick.tumor == (view.findings["tumor"].status, view.findings["tumor"].impression)
        for found in measure_all(view):
            value = None if found.provisional else found.value
            assert quick.measure(found.name).value == value, (region.name, found.name)
    if word:
        ask = open_bank(bank.path).ask
        assert ask("How many cores have tumor?")["answer"].startswith(
            "Tumor is present in 2 of 4: A-1, B-2. It is absent"
        )
        assert "A-2: 0%" in ask("What is the tumor share in each core?")["answer"]
