"""`slidebank eval` on real sections and on outcomes that are written here."""

import json

import pytest
import shapely
from mosaics import Truth
from PIL import Image
from typer.testing import CliRunner

from napari_slidebank import SlideBankError
from napari_slidebank.cli import app
from napari_slidebank.training.scoring.section_list import read_sections
from napari_slidebank.training.scoring.section_results import SectionOutcome, SectionResults, score_set


def evaluate(*arguments):
    command = ["eval", *map(str, arguments), "--max-anchors", "1", "--json"]
    return SectionResults.model_validate_json(CliRunner().invoke(app, command, catch_exceptions=False).stdout)


def test_a_cancer_is_mapped_again_in_changed_copies(crop, tmp_path):
    Image.fromarray(crop("lung-squamous-cell-carcinoma-he3")[:384, :384]).save(tmp_path / "lung.png")
    (tmp_path / "list.csv").write_text("slide,tumor,mpp\nlung.png,yes,1\n")
    results = evaluate(tmp_path / "list.csv", "--banks", tmp_path / "banks", "--steadiness")
    assert 0 < results.sets["Sections"].area_range < 1
    assert "range of its area" in results.describe() and (tmp_path / "banks/mistakes.png").exists()


@pytest.mark.slow
def test_sections_are_built_and_scored_without_the_fitted_cases(test_data, mosaic, tmp_path, monkeypatch):
    truth, sections = Truth.of(mosaic), test_data / "sections"
    (tmp_path / "mask.geojson").write_text(json.dumps(shapely.geometry.mapping(truth.shape("tumor"))))
    (tmp_path / "list.csv").write_text(
        "Slide;Patient;Tumour;Set;Mask\n"
        f"{sections}/erosion-he.tif;erosion;No;real;\n"
        f"{sections}/lung-squamous-cell-carcinoma-he1.tif;lung;YES;real;\n"
        f"{sections}/bs3-he.tif;BS3;no;real;\n"
        "gone.tif;gone;no;real;\n"
        f"{mosaic};mosaic;yes;plumbing;mask.geojson\n"
    )
    x, y = truth.shape("tumor").buffer(-150).representative_point().coords[0]
    place = f"{mosaic},{x - 258},{y - 258}"
    (tmp_path / "fields.csv").write_text(f"slide,x,y,label\n{place},Tumour\n{place},stroma\n{mosaic},0,0,tumor\n")
    flags = ["--fields", "fields.csv", "--sheet", "worst.png", "--banks", "banks"]
    monkeypatch.chdir(tmp_path)
    results = evaluate("list.csv", *flags)

    real, plumbing = results.sets["Real"], results.sets["Plumbing"]
    assert (real.sections, real.benign_present.value, real.cancer_absent.value) == (2, 0, 0)
    scores = {outcome.case: outcome.score for outcome in results.outcomes}
    assert real.auc == (scores["lung"] > scores["erosion"])
    assert (results.fitted_cases, list(results.skipped)) == (["bs3"], ["gone.tif"])
    assert (plumbing.tumor_fields_found.value, plumbing.other_fields_called.value) == (0.5, 1)
    share = truth.mm2("tumor") / truth.mm2()
    assert plumbing.dice > 0.8
    assert plumbing.dice_of_everything == pytest.approx(2 * share / (1 + share), abs=0.04)
    with Image.open(tmp_path / "worst.png") as sheet:
        assert len(sheet.getcolors(2**24)) > 1000
    assert "Calling everything tumor" in results.describe()


def test_a_case_with_many_sections_weighs_as_one():
    def outcome(case, status, score):
        shares = {"tumor_share": 0.5 * (status == "present"), "suspicious_share": 0}
        return SectionOutcome(slide="", case=case, has_tumor=case == "c", status=status, score=score, **shares)

    scores = score_set([*[outcome("a", "absent", 0.1)] * 9, outcome("b", "present", 0.9), outcome("c", "unknown", 0.5)])
    assert scores.statuses["benign"] == {"present": 1, "unknown": 0, "absent": 9}
    assert (scores.benign_present.value, scores.benign_tissue_called_tumor, scores.auc) == (0.5, 0.25, 0.5)
    assert scores.dice is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slide,tumor\na.tif,probably", "line 2: tumor is yes, no or left empty"),
        ("slide,tumor\na.tif,-1", "line 2: tumor is yes, no or left empty"),
        ("slide,tumor\na.tif,no\na.tif,yes", "listed twice"),
        ("slide,tumor\na.tif,", "lists no slide"),
        ("slide,diagnosis\na.tif,polyp", "no column named 'tumor'"),
    ],
)
def test_a_bad_list_is_explained(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(SlideBankError, match=cause):
        read_sections(tmp_path / "list.csv", None)
