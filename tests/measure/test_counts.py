"""Counts, intervals, hot spots and the area to dissect, of drawn cells."""

import json
import shutil

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, slow_but, value, with_cells

from napari_slidebank import SlideBank, open_bank
from napari_slidebank.answer.check import check
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.exchange.cells import cell_warnings, write_cells
from napari_slidebank.language import parse_claims
from napari_slidebank.measure import kept_dissection, measure
from napari_slidebank.measure.dissection import area_with
from napari_slidebank.report import Checklist, write_report

BLOCK, BED = shapely.box(384, 384, 5632, 3584), shapely.box(768, 768, 2816, 2816)
GAP, GLANDS = shapely.box(1664, 1024, 1984, 2560), shapely.box(4096, 768, 5120, 1792)
TUMOR, CLUSTER = BED.difference(GAP), shapely.Point(4500, 2900).buffer(250)
SMALL = 3072, 3072  # a slide that just holds the bed


def drawn_cells(random):
    layout = (
        (TUMOR, 4000, "epithelial"),
        (GLANDS, 4000, "epithelial"),
        (BLOCK, 1000, "other"),
        (GAP, 2000, "lymphocyte"),
        (CLUSTER, 8000, "lymphocyte"),
    )
    return np.concatenate([scatter(*one, random) for one in layout])


CELLS = drawn_cells(np.random.default_rng(0))


@pytest.fixture(scope="module")
def section(tmp_path_factory):
    """A bank's file, without cells."""
    path = tmp_path_factory.mktemp("section") / "drawn.slidebank"
    return drawn_bank(path, stroma=BLOCK, tumor=TUMOR, normal_epithelium=GLANDS).path


@pytest.fixture(scope="module")
def unedited(section):
    """For the tests that change no evidence, and so can share what is measured."""
    return with_cells(Bank(shutil.copy(section, section.with_stem("counted"))), CELLS)


@pytest.fixture(scope="module")
def public(unedited):
    return SlideBank(unedited)


@pytest.fixture
def counted(unedited, tmp_path):
    return Bank(shutil.copy(unedited.path, tmp_path))


def test_counts_are_exact_and_benign_glands_hold_no_tumor_cell(counted):
    bank, cells = counted, CELLS
    tumor = shapely.contains_xy(TUMOR, *cells[cells[:, 3] == 1, :2].T).sum()
    assert value(bank, "tumor_cell_count") == tumor
    assert value(bank, "tumor_cell_share") == pytest.approx(100 * tumor / len(cells), abs=1e-3)
    assert value(bank, "cell_density") == pytest.approx(len(cells) / BLOCK.area * 1e6, abs=1e-3)
    assert value(bank, "stromal_tils") == pytest.approx(100 * 2000 / 16_700, rel=0.05)
    halves = [name_region(bank, f"{x}", shapely.box(x, 0, x + 4500, 4000)) for x in (-3000, 1500)]
    assert sum(value(half, "tumor_cell_count") for half in halves) == tumor
    edit(bank, [Annotation(GLANDS, "tumor")])
    assert value(bank, "tumor_cell_count") == cells[:, 3].sum()
    edit(bank, [Annotation(GLANDS, "erase"), Annotation(BED, "stroma")])
    assert value(bank, "tumor_cell_count") == 0


@pytest.mark.slow
def test_the_intervals_of_samples_mostly_hold_the_truth(section, tmp_path):
    held = []
    for seed in range(12):
        cells = drawn_cells(random := np.random.default_rng(seed))
        tumor = shapely.contains_xy(TUMOR, *cells[cells[:, 3] == 1, :2].T).sum()
        sampled = with_cells(Bank(shutil.copy(section, tmp_path)), cells, 96, random)
        for name, truth in (("tumor_cell_count", tumor), ("tumor_cell_share", 100 * tumor / len(cells))):
            low, high = measure(sampled.view, name).interval
            assert high - low < 0.3 * truth
            held.append(low <= truth <= high)
    assert np.mean(held) >= 0.75
    assert "count all its cells" in measure(name_region(sampled, "small", CLUSTER).view, "cell_density").reason


def test_the_hot_spot_is_on_the_cluster(unedited):
    found = measure(unedited.view, "lymphocyte_density")
    assert found.evidence[0].shape.centroid.distance(CLUSTER.centroid) < 40
    assert (found.parts[0].name, found.parts[0].value) == ("Hot spot", pytest.approx(8000, rel=0.06))


def test_a_hot_spot_ends_at_the_slides_edge(tmp_path):
    slide, random = shapely.box(0, 0, 1280, 1280), np.random.default_rng(0)
    cells = scatter(shapely.box(0, 500, 150, 800), 9000, "other", random)
    bank = with_cells(drawn_bank(tmp_path / "a.slidebank", (1280, 1280), stroma=slide), cells)
    (spot,) = measure(bank.view, "cell_density").evidence
    assert slide.covers(spot.shape) and spot.box.x == 0


def test_the_area_to_dissect_has_the_share_that_was_asked_for(counted):
    lenient, strict = (area_with(counted.view, share) for share in (30, 75))
    assert lenient.evidence[0].shape.buffer(100).contains(BED) and not lenient.evidence[0].shape.intersects(GLANDS)
    assert strict.value < TUMOR.area / 1e6 < lenient.value
    assert not strict.evidence[0].shape.contains(GAP.centroid)
    assert (lenient.parts[0].value >= 30, strict.parts[0].value >= 75) == (True, True)
    assert lenient.parts[1].value == pytest.approx(value(counted, "tumor_cell_count"), rel=0.03)
    assert "No area" in area_with(counted.view, 95).reason


def test_the_bank_keeps_the_outline_to_dissect_and_it_follows_later_edits(counted):
    public = open_bank(counted.path)
    first = public.macrodissect(30)
    assert public.macrodissect(95)["value"] is None
    assert kept_dissection(counted.view).model_dump(mode="json") == first
    assert kept_dissection(counted.within(Box(0, 0, 4000, 4000)).view).value == first["value"]
    assert kept_dissection(counted.within(Box(0, 0, 1500, 4000)).view) is None
    edit(counted, [Annotation(shapely.box(700, 700, 1700, 2900), "Stroma")])
    now = kept_dissection(counted.view)
    assert now.value < 0.7 * first["value"] and now.model_dump(mode="json") == public.macrodissect(30)
    assert public.undo()["step"] == "the edit" and kept_dissection(counted.view).value == first["value"]
    public.ask("Where should I macrodissect for at least 60% tumor cells?")
    assert "60%" in kept_dissection(counted.view).label
    public.set_has_tumor(False)
    assert not kept_dissection(counted.view).evidence
    assert public.remove_dissection() == {"removed": True} and kept_dissection(counted.view) is None


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What percentage of the cells are tumor cells?", "tumor_cell_share"),
        ("What is the tumour-stroma ratio?", "stroma_share_of_bed"),
        ("How many tumor foci are there?", "tumor_foci"),
        ("What share of the tumor is necrotic?", "necrosis_share_of_bed"),
        ("How far is the tumor from the tissue edge?", "tumor_to_edge"),
        ("What are the stromal TILs?", "stromal_tils"),
        ("Where are the lymphocytes densest?", "lymphocyte_density"),
        ("How large is the tumor?", "tumor_diameter"),
    ],
)
def test_a_question_gets_the_same_record(unedited, public, question, name):
    answer, found = public.ask(question), measure(unedited.view, name)
    assert answer["measurements"] == [name] and found.sentence.startswith(answer["answer"])
    assert found.method in answer["details"]


@pytest.mark.slow
def test_options_statements_and_reports_read_it_too(counted):
    bank, share = open_bank(counted.path), measure(counted.view, "tumor_cell_share")
    assert share.value == pytest.approx(39, abs=2)
    assert bank.ask("What is the tumor purity?", ["under 20%", "20-50%", "over 50%"])["option"] == "20-50%"
    assert bank.ask("How many tumor foci are there?", ["2", "3"])["declined"]
    for least, option in ((20, "yes"), (60, "no")):
        assert bank.ask(f"Is the tumor cell content over {least}%?", ["yes", "no"])["option"] == option
    assert bank.ask("What percentage of tumor cells are positive for PD-L1?")["declined"]
    for text, verdict in (("Tumor cellularity is about 40%.", "supported"), ("Stromal TILs: 60%.", "contradicted")):
        (claim,) = parse_claims(counted.view.ontology, text)
        assert check(counted.view, claim).verdict == verdict
    report = write_report(counted, Checklist(fields={"Tumor cell share": None, "core_length": None}), Monitor())
    assert report.field("tumor_cell_share").value == share.text
    assert "long and thin" in report.field("core_length").reason


def mixed(folder, bed=BED, **per_mm2):
    """Tumor throughout, with these cells in it. The network is only fairly sure of each."""
    random = np.random.default_rng(0)
    cells = np.concatenate([scatter(bed, count, kind, random) for kind, count in per_mm2.items()])
    cells[:, 3:] = 0.2 + 0.4 * cells[:, 3:]
    return with_cells(drawn_bank(folder / "drawn.slidebank", SMALL, tumor=bed), cells)


@pytest.mark.parametrize("share", slow_but({0}, [[10], [30], [50], [90]]))
def test_the_tumor_cell_share_is_what_was_counted_however_low(tmp_path, share):
    bank = mixed(tmp_path, epithelial=50 * share, other=50 * (100 - share))
    assert value(bank, "tumor_cell_share") == pytest.approx(share, abs=0.1)
    edit(bank, [Annotation(BED, "tumor")])
    assert value(bank, "tumor_cell_share") == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("cells", [{"epithelial": 2000, "lymphocyte": 3000}, {"epithelial": 20, "other": 5000}])
def test_types_that_the_map_contradicts_reach_no_output(tmp_path, cells):
    bank = mixed(tmp_path, shapely.box(768, 768, 1536, 1536), **cells)
    for name in ("tumor_cell_share", "tumor_cell_count", "lymphocyte_density"):
        assert "cannot be trusted" in measure(bank.view, name).reason
    assert "cannot be trusted" in area_with(bank.view, 20).reason
    assert "cannot be trusted" in cell_warnings(bank.view)[0]
    assert value(bank, "cell_density") == pytest.approx(sum(cells.values()), rel=0.01)
    for name in ("cells.csv", "cells.geojson"):
        write_cells(bank.view, tmp_path / name)
    assert {line.split(",")[2] for line in (tmp_path / "cells.csv").read_text().splitlines()} == {"type", "unknown"}
    features = json.loads((tmp_path / "cells.geojson").read_text())["features"]
    assert {one["properties"]["classification"]["name"] for one in features} == {"Unknown"}


def test_types_are_checked_without_tumor_too(tmp_path):
    bank = mixed(tmp_path, epithelial=2000, lymphocyte=3000)
    bank.set_has_tumor(False)
    assert (value(bank, "lymphocyte_density"), value(bank, "tumor_cell_count")) == (None, 0)


@pytest.mark.parametrize("filled", [0.5, 1])
def test_tils_are_the_share_of_the_stroma_that_a_dense_infiltrate_fills(tmp_path, filled):
    """Such lymphocytes are most of the nuclei here, and are trusted since the map shows them."""
    random, dense = np.random.default_rng(0), shapely.box(1664, 1024, 1984, 1024 + filled * 1536)
    cells = np.concatenate([scatter(TUMOR, 800, "epithelial", random), scatter(dense, 16_700, "lymphocyte", random)])
    bank = with_cells(drawn_bank(tmp_path / "a.slidebank", SMALL, stroma=BED, tumor=TUMOR, lymphocytes=dense), cells)
    assert value(bank, "stromal_tils") == pytest.approx(100 * filled, abs=1)


def test_tils_are_not_given_from_a_speck_of_stroma(tmp_path):
    speck, random = shapely.box(1600, 1600, 1664, 1664), np.random.default_rng(0)
    cells = np.concatenate([scatter(BED, 4000, "epithelial", random), scatter(speck, 5000, "lymphocyte", random)])
    bank = with_cells(drawn_bank(tmp_path / "a.slidebank", SMALL, stroma=BED, tumor=BED.difference(speck)), cells)
    assert "needs 0.05 mm²" in measure(bank.view, "stromal_tils").reason
    parts = {part.name: part.value for part in measure(bank.view, "lymphocyte_density").parts}
    assert (parts["In tumor"], parts["In the bed's stroma"]) == (0, None)
