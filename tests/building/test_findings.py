"""From a slide file to findings, with the real model."""

import json

import numpy as np
import pytest
import shapely
from mosaics import COLORECTAL, Truth, dice, exported_shape, write_mosaic

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.bank.migrations import THRESHOLD_SIGNALS
from napari_slidebank.builder import building
from napari_slidebank.builder.events import BlockMapped
from napari_slidebank.builder.measured_observer import MeasuredObserver
from napari_slidebank.builder.options import BuildOptions
from napari_slidebank.core.progress import Monitor
from napari_slidebank.slide import open_slide


def signals(bank):
    return {found["signal"]: found for found in open_bank(bank.path).signals()}


def test_tumor_is_exported_where_it_is(mosaic, mosaic_bank, tmp_path):
    truth, bank = Truth.of(mosaic), open_bank(mosaic_bank.path)
    bank.export(tmp_path / "out.geojson")
    assert dice(exported_shape(tmp_path / "out.geojson"), truth.shape("tumor")) > 0.88
    summary = bank.summary()
    assert summary["tissue_mm2"] == pytest.approx(truth.mm2(), rel=0.1)
    assert summary["examined_fraction"] >= 0.99
    assert summary["composition"]["adipose"] == pytest.approx(truth.mm2("adipose") / truth.mm2(), abs=0.05)
    assert sum(summary["composition"].values()) == pytest.approx(1, abs=0.01)
    longest = 2 * shapely.minimum_bounding_radius(truth.shape("tumor")) * truth.mpp / 1000
    assert summary["tumor_diameter_mm"] == pytest.approx(longest, rel=0.15)


def test_each_tissue_cites_its_own_patches(mosaic, mosaic_bank):
    truth, found = Truth.of(mosaic), signals(mosaic_bank)
    for signal, tiles in zip(
        ("tumor", "stroma", "normal_epithelium", "adipose", "lymphocytes"), COLORECTAL, strict=True
    ):
        assert (found[signal]["impression"] or found[signal]["status"]) in ("present", "suspected")
        assert truth.share_on(tiles, [found[signal]["evidence"][0]["box"]]) == 1
        assert truth.share_on(tiles, [patch["box"] for patch in found[signal]["evidence"][:6]]) >= 0.8


def test_little_is_suspected_and_what_was_not_assessed_is_unknown(benign_bank):
    benign_bank.set_has_tumor(None)
    found = signals(benign_bank)
    assert found["tumor"]["status"] == "unknown"
    assert benign_bank.view.record.suspicious_mm2 < 0.05 * benign_bank.view.record.tissue_mm2
    assert benign_bank.view.record.tumor_diameter_mm is None
    assert {found[name]["status"] for name in ("lymphovascular_invasion", "calcification")} == {"unknown"}


@pytest.mark.slow
def test_a_small_focus_is_found_and_ranked_first(test_data, tmp_path):
    slide = write_mosaic(
        tmp_path / "focus.svs", test_data / "tiles/kather2016", COLORECTAL[1:], focus_mm=0.5, muscle=False
    )
    bank = build_bank(slide)
    tumor = bank.signals()[0]
    assert (tumor["signal"], tumor["impression"]) == ("tumor", "suspected")
    assert Truth.of(slide).share_on("tumor", [tumor["evidence"][0]["box"]]) == 1
    assert bank.ask("Is there tumor?", ["yes", "no"], force=True)["option"] == "yes"


@pytest.mark.slow
def test_a_40x_scan_gives_the_same_findings(mosaic_bank, test_data, tmp_path):
    slide = write_mosaic(tmp_path / "40x.svs", test_data / "tiles/kather2016", zoom=2, muscle=False)
    finer = build_bank(slide, has_tumor=True)
    coarser = signals(mosaic_bank)
    for name in mosaic_bank.view.tissue_map.classes:
        if coarser[name]["status"] == "present":
            assert signals(finer)[name]["status"] == "present"
    assert finer.summary()["composition"] == pytest.approx(mosaic_bank.view.record.composition, abs=0.03)


def test_the_skin_sample_is_no_carcinoma(sample_bank):
    assert signals(sample_bank)["tumor"]["status"] != "present"
    assert sample_bank.view.record.composition["tumor"] == 0


def test_nuclei_are_measured_in_microns(mosaic_bank):
    findings = mosaic_bank.view.findings
    tumor, lymphocytes, fat = (
        next(patch for patch in findings[name].evidence if patch.magnification == 20)
        for name in ("tumor", "lymphocytes", "adipose")
    )
    assert 4 < lymphocytes.nuclei.median_area_um2 < tumor.nuclei.median_area_um2 < 150
    assert lymphocytes.nuclei.per_mm2 > tumor.nuclei.per_mm2 > fat.nuclei.per_mm2
    assert tumor.nuclei.count == sum(tumor.box.contains(*point) for point in mosaic_bank.view.table("cells").points)
    assert {findings[name].status for name in THRESHOLD_SIGNALS} == {"unknown"}


def test_a_stored_nuclear_threshold_needs_two_patches_of_an_anchor(sample_bank):
    view = sample_bank.view
    observer, patch = MeasuredObserver(view.tissue_map, view.ontology, None), next(iter(view.patches.values()))

    def status(*probabilities):
        patches = [patch.model_copy(update={"probabilities": {"marked_pleomorphism": p}}) for p in probabilities]
        return observer.ground(patches)["marked_pleomorphism"].status

    assert [status(0.75, 0.6), status(0.75, 0.25), status(0.25, 0.25)] == ["present", "unknown", "absent"]


@pytest.mark.slow
def test_only_the_region_is_examined(mosaic, tmp_path):
    truth = Truth.of(mosaic)
    region = truth.shape("stroma", "adipose").buffer(-100)
    (tmp_path / "region.geojson").write_text(json.dumps(shapely.geometry.mapping(region)))
    bank = build_bank(mosaic, tmp_path / "part.slidebank", region=tmp_path / "region.geojson", max_anchors=2)
    summary = bank.summary()
    assert summary["tissue_mm2"] == pytest.approx(region.area * (truth.mpp / 1000) ** 2, rel=0.1)
    assert summary["anchors"] == 2
    assert bank.signals()[0]["impression"] == "none_seen"


def test_a_region_off_the_slide_is_refused(sample, tmp_path):
    (tmp_path / "far.geojson").write_text(json.dumps(shapely.geometry.mapping(shapely.box(9000, 9000, 9900, 9900))))
    with pytest.raises(SlideBankError, match="covers no part"):
        build_bank(sample, tmp_path / "part.slidebank", region=tmp_path / "far.geojson")


def test_an_untested_organ_is_warned_of(sample, tmp_path):
    summary = build_bank(sample, tmp_path / "skin.slidebank", organ="Kidney", max_anchors=1).summary()
    assert "never tested on Kidney" in summary["warnings"][0]


def test_the_map_starts_where_the_user_looks_and_ends_the_same(sample, sample_bank, tmp_path):
    events = []
    with open_slide(sample) as slide:
        options = BuildOptions(start_at=(slide.width, slide.height), max_anchors=1)
        bank, _ = building.build_bank(slide, tmp_path / "again.slidebank", options, Monitor(events.append))
    first = next(event for event in events if isinstance(event, BlockMapped))
    assert first.corner[0] > 0
    assert np.array_equal(bank.view.built_map.levels, sample_bank.view.built_map.levels)
