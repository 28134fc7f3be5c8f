"""Whether there is tumor: the mapper's call, the user's word, and the map that follows.

The real network maps a mosaic, under thresholds that are set here so that each call comes up.
"""

import json
import shutil
from functools import partial

import numpy as np
import pytest
from mosaics import Truth, dice, exported_shape
from safetensors.numpy import load
from shapes import write_shapes
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank, open_bank, study
from napari_slidebank.bank.arrays import pack_arrays, unpack_arrays
from napari_slidebank.cli import app
from napari_slidebank.core.head_file import ErrorRate, HeadFile
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.measure import measure

EARNED = {
    "false_present": ErrorRate(share=0, sections=40, cases=40),
    "false_absent": ErrorRate(share=0, sections=15, cases=15),
    "organs_left_out": True,
}
CALIBRATIONS = {"none_seen": {"present_from": 2, "absent_under": 2}, "earned": EARNED}
IMPRESSIONS = ["suspected", pytest.param("none_seen", marks=pytest.mark.slow)]


@pytest.fixture
def called(mosaic, made_once, tmp_path):
    """The shipped thresholds make the mosaic's tumor suspected."""

    def build(status, folder):
        shipped = HeadFile.read()
        calibration = shipped.card.calibration.model_copy(update=CALIBRATIONS[status])
        head = HeadFile.of(load(shipped.data), shipped.card.model_copy(update={"calibration": calibration}))
        (folder / "head").write_bytes(head.data)
        build_bank(mosaic, folder / "mixed.slidebank", head=folder / "head", max_anchors=8)

    def called(status):
        folder = mosaic.parent if status == "suspected" else made_once(f"tumor-{status}", partial(build, status))
        return open_bank(shutil.copy(folder / "mixed.slidebank", tmp_path / f"{status}.slidebank"))

    return called


def exported(bank, name):
    bank.export(bank.path.with_suffix(".geojson"))
    return exported_shape(bank.path.with_suffix(".geojson"), name)


def features(bank):
    bank.export(path := bank.path.with_suffix(".geojson"))
    return [one["properties"] for one in json.loads(path.read_text())["features"]]


@pytest.mark.parametrize("impression", IMPRESSIONS)
def test_told_nothing_the_shipped_model_only_suspects(called, impression):
    bank = called(impression)
    tumor = bank.signals()[0]
    assert (tumor["status"], tumor["impression"], tumor["calibrated"]) == ("unknown", impression, False)
    assert tumor["evidence"] and bank.summary()["composition"]["tumor"] == 0
    assert {one["metadata"].get("signal:tumor", "unknown") for one in features(bank)} == {"unknown"}


@pytest.mark.parametrize(
    "short",
    [
        {"organs_left_out": False},
        {"false_present": ErrorRate(share=0, sections=200, cases=39)},
        {"false_present": ErrorRate(share=0.001, sections=200, cases=60)},
        {"false_absent": ErrorRate(share=0, sections=200, cases=14)},
        {"false_absent": ErrorRate(share=0.001, sections=200, cases=60)},
    ],
)
def test_a_call_is_earned_by_no_mistake_on_enough_cases(short):
    shipped = HeadFile.read().card.calibration
    assert shipped.model_copy(update=EARNED).is_earned
    assert not shipped.model_copy(update=EARNED | short).is_earned


@pytest.mark.slow
def test_an_earned_call_stands_until_the_user_disputes_a_field(called):
    bank = called("earned")
    tumor = bank.signals()[0]
    assert (tumor["status"], tumor["calibrated"], tumor["by_user"]) == ("present", True, False)
    assert bank.review("tumor", "absent", anchor=tumor["evidence"][0]["id"].split("/")[0])["status"] == "unknown"


@pytest.mark.slow
def test_a_call_in_a_bank_that_is_already_built_is_not_earned(called):
    bank = Bank(called("earned").path)
    arrays = unpack_arrays(bank.store.get("map"))
    call = json.loads(str(arrays["call"])) | {"reason": "The model wrongly says so on 9% of 104 sections."}
    del call["earned"]  # as format 2 stored it, beside anchors and a global record that hold tumor
    bank.store.put({"map": pack_arrays(compress=True, **arrays | {"call": np.array(json.dumps(call))})})
    old = open_bank(bank.path)
    assert (old.signals()[0]["impression"], old.summary()["tumor_diameter_mm"]) == ("suspected", None)
    assert "9% of 104" not in json.dumps(old.signals()) and exported(old, "Tumor").is_empty
    assert not any(one["metadata"].get("signal:tumor") == "present" for one in features(old))


def test_the_provisional_figure_is_the_one_that_the_users_word_gives(undecided_bank):
    bank = open_bank(undecided_bank.path)
    before = {one["name"]: one for one in bank.measure()}
    assert not any("Tumor area" in name for one in features(bank) for name in one["measurements"])
    suspected = bank.summary()["suspicious_mm2"]
    bank.set_has_tumor(True)
    after = {one["name"]: one for one in bank.measure()}
    for name in ("tumor_area", "tumor_diameter", "tumor_cell_share"):
        assert before[name]["provisional"] and before[name]["sentence"].startswith("If this is tumor")
        assert not after[name]["provisional"] and before[name]["value"] == after[name]["value"] > 0
    assert not before["tissue_area"]["provisional"]
    assert suspected == pytest.approx(after["tumor_area"]["value"], rel=0.05)


def test_the_users_word_does_not_make_the_outlines_theirs(mosaic_bank):
    outlines = [one for one in features(open_bank(mosaic_bank.path)) if one["classification"]["name"] == "Tumor"]
    assert {(one["metadata"]["source"], one["metadata"]["status_source"]) for one in outlines} == {("model", "user")}
    assert all(0.5 < one["measurements"]["Confidence"] < 1 for one in outlines)


def test_a_region_without_mapped_tumor_measures_none_but_is_not_cleared(mosaic, mosaic_bank, tmp_path):
    truth, bank = Truth.of(mosaic), open_bank(mosaic_bank.path)
    far = truth.shape("adipose").difference(truth.shape("tumor").buffer(300))
    bank.region("fat", write_shapes(tmp_path / "fat.geojson", Fat=[far]))
    tumor, area = bank.within("fat").signals()[0], measure(mosaic_bank.within("fat").view, "tumor_area")
    assert (tumor["status"], tumor["impression"]) == ("unknown", "none_seen")
    assert area.value < 0.01 and not area.provisional


def test_unknown_tumor_is_suspicious_and_is_not_counted(mosaic, called):
    bank, truth = called("suspected"), Truth.of(mosaic)
    summary, tumor = bank.summary(), bank.signals()[0]
    assert (tumor["status"], summary["composition"]["tumor"], summary["tumor_diameter_mm"]) == ("unknown", 0, None)
    assert summary["suspicious_mm2"] == pytest.approx(truth.mm2("tumor"), rel=0.25)
    assert sum(summary["composition"].values()) == pytest.approx(1, abs=0.01)
    assert exported(bank, "Tumor").is_empty
    assert dice(exported(bank, "Suspicious"), truth.shape("tumor")) > 0.8
    assert "suspicious" in tumor["evidence"][0]["description"]
    answer = bank.ask("Is there tumor?")
    assert answer["declined"] and answer["settled_by_tumor_word"]
    assert truth.share_on("tumor", [answer["evidence"][0]["box"]]) == 1
    assert not bank.ask("Is there perineural invasion?")["settled_by_tumor_word"]


@pytest.mark.parametrize("call", IMPRESSIONS)
def test_the_users_word_redraws_the_map_until_it_is_taken_back(mosaic, called, call):
    bank, truth = called(call), Truth.of(mosaic)
    before = bank.signals(), bank.summary()
    tumor = bank.set_has_tumor(True)
    assert (tumor["status"], tumor["by_user"], tumor["model_status"]) == ("present", True, "unknown")
    assert truth.share_on("tumor", [patch["box"] for patch in tumor["evidence"]]) > 0.7
    assert "tumor" in tumor["evidence"][0]["description"]
    assert dice(exported(bank, "Tumor"), truth.shape("tumor")) > 0.8
    assert exported(bank, "Suspicious").is_empty
    assert bank.summary()["tumor_diameter_mm"] == pytest.approx(truth.tumor_diameter_mm(), rel=0.2)
    assert bank.set_has_tumor(False)["status"] == "absent"
    assert exported(bank, "Tumor").is_empty
    assert bank.summary()["composition"]["unknown"] < 0.05
    bank.set_has_tumor(None)
    assert (bank.signals(), bank.summary()) == before
    assert bank.undo_review()
    assert bank.signals()[0]["status"] == "absent"


def test_tumor_that_the_user_finds_in_one_field_is_present(called):
    bank = called("suspected")
    first = Bank(bank.path).view.findings["tumor"].anchors[0]
    tumor = bank.review("tumor", "present", anchor=first.id)
    assert (tumor["status"], tumor["by_user"]) == ("present", True)
    assert tumor["evidence"][0]["id"].startswith(first.id)
    assert bank.summary()["composition"]["tumor"] > 0.1


def test_the_flags_change_a_finished_bank_without_building_it_again(sample, sample_bank):
    def build(*flags):
        command = ["build", str(sample), "--bank", str(sample_bank.path), "--json", *flags]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    for flags, word in (
        (["--has-tumor"], "present"),
        ([], "present"),
        (["--no-tumor"], "absent"),
        (["--tumor-unknown"], None),
    ):
        assert json.loads(build(*flags).stdout)["resumed"]
        assert sample_bank.view.tumor_word == word
    with pytest.raises(SlideBankError, match="only one of"):
        build("--has-tumor", "--no-tumor")


@pytest.mark.slow
def test_a_changed_word_rules_neither_in_a_region_nor_from_one(mosaic, undecided_bank, tmp_path):
    bank = open_bank(undecided_bank.path)
    bank.region("core", write_shapes(tmp_path / "core.geojson", Core=[Truth.of(mosaic).shape("tumor").buffer(-100)]))
    core = bank.within("core")
    core.set_has_tumor(True)
    core.set_has_tumor(False)
    assert bank.signals()[0]["status"] == "unknown"
    bank.set_has_tumor(False)
    bank.set_has_tumor(True)
    assert core.signals()[0]["status"] == "present"
    assert core.summary()["composition"]["tumor"] > 0.8


def test_a_field_confirmed_later_overrules_no_tumor_there(undecided_bank):
    field = undecided_bank.view.findings["tumor"].anchors[0]
    undecided_bank.set_has_tumor(False)
    undecided_bank.review("tumor", "present", anchor=field.id)
    view = undecided_bank.view
    assert (view.findings["tumor"].status, view.anchors[field.id].finding("tumor").model_status) == (
        "present",
        "unknown",
    )
    assert 0.05 < view.record.extents["tumor"].area_mm2 < 0.27  # an anchor's area


@pytest.mark.slow
def test_a_study_has_no_figure_while_most_tumor_is_only_suspected(mosaic, undecided_bank, tmp_path):
    bank, folder = open_bank(undecided_bank.path), undecided_bank.path.parent
    assert study(folder)[0]["tumor_area"] is None
    dab = Truth.of(mosaic).shape("tumor").buffer(-150).representative_point().buffer(100)
    bank.edit(write_shapes(tmp_path / "dab.geojson", Tumor=[dab]))
    assert (study(folder)[0]["tumor_status"], study(folder)[0]["tumor_area"]) == ("present", None)
    bank.sign_off("Tester")
    assert study(folder)[0]["tumor_area"] == pytest.approx(bank.summary()["drawn_mm2"])


@pytest.mark.slow
def test_a_report_quotes_no_provisional_figure(undecided_bank):
    fields = open_bank(undecided_bank.path).report(rounds=1, clusters=0)["fields"]
    assert any("provisional" in (field["reason"] or "") for field in fields)
    assert "If this is tumor" not in json.dumps(fields)
