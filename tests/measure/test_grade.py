"""The grading worksheet: on drawn banks whose nuclei and patterns are known, and on a real section."""

import json
import shutil

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, value, with_cells, with_patterns
from shapes import write_shapes
from slides import write_strip
from typer.testing import CliRunner

from napari_slidebank import build_bank, open_bank
from napari_slidebank.answer.check import check, overall
from napari_slidebank.bank.arrays import pack_arrays
from napari_slidebank.cli import app
from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.language import parse_statement
from napari_slidebank.measure import measure
from napari_slidebank.measure.glands import FORMING, NOT_FORMING
from napari_slidebank.report import load_checklist
from napari_slidebank.report.fields import read_field
from napari_slidebank.vocabulary.grades import scheme_named, schemes

TISSUE, TUMOR, GLANDS_UNTIL = shapely.box(0, 0, 2560, 1280), shapely.box(0, 0, 2048, 1280), 512
LEFT = shapely.box(0, 0, 384, 1280)
GRADE_2 = {"tubules": 3, "pleomorphism": 2, "mitoses": 1}


def graded_bank(path, status="present", lymphocytes=2000, patterns=True):
    """A quarter of its tumor forms glands. Its nuclei are 30 or 70 µm², and its lymphocytes' are 20."""
    bank, random = drawn_bank(path, (2560, 1280), status, stroma=TISSUE, tumor=TUMOR), np.random.default_rng(0)
    tumor = scatter(TUMOR, 3000, "epithelial", random)
    small = scatter(TISSUE.difference(TUMOR), lymphocytes, "lymphocyte", random)
    tumor[:, 2], small[:, 2] = np.resize([30, 70], len(tumor)), 20
    if patterns:
        names, grid = (*FORMING, *NOT_FORMING), bank.view.grid
        spots = np.argwhere(np.ones(grid.spots))
        shown = np.where(spots[:, 1] * grid.card.spot_um < GLANDS_UNTIL, "glands", "solid_sheets")
        logits = np.where(shown[:, None] == np.array(names), 4, -8).astype(np.float16)
        provenance = bank.view.provenance.model_copy(update={"patterns": names})
        part = pack_arrays(spots=spots, features=np.zeros((len(spots), 1), np.float16), patterns=logits)
        bank.store.put({"provenance": provenance, "spots/all": part})
    return with_cells(Bank(path), np.concatenate([tumor, small]))


@pytest.fixture(scope="module")
def ungraded(tmp_path_factory):
    return graded_bank(tmp_path_factory.mktemp("grade") / "a.slidebank").path


@pytest.fixture
def bank(ungraded, tmp_path):
    return Bank(shutil.copy(ungraded, tmp_path))


@pytest.fixture
def strip(sample, tmp_path):
    """A real slide that is quick to build and to scan."""
    return write_strip(tmp_path / "strip.svs", sample)


@pytest.fixture
def public(bank):
    return open_bank(bank.path)


def scores(sheet):
    return [part["score"] for part in sheet["parts"]]


def test_the_published_rules():
    nottingham, colorectal = schemes()["nottingham"], schemes()["colorectal"]
    tubules, _, mitoses = (part.measured_by[0] for part in nottingham.parts.values())
    assert list(map(tubules.score, (76, 75, 10, 9))) == [1, 2, 2, 3]
    assert [mitoses.score(count / 1.96) for count in (7, 8, 14, 15)] == [1, 2, 2, 3]  # ten fields of 0.5 mm
    assert list(map(colorectal.parts["gland_formation"].measured_by[0].score, (96, 95, 50, 49))) == [1, 2, 2, 3]
    sheets = [(1, 1, 1), (2, 2, 1), (2, 2, 2), (3, 3, 1), (3, 3, 2), (3, 3, None)]
    assert [nottingham.grade(dict(zip(nottingham.parts, one, strict=True))) for one in sheets] == [1, 1, 2, 2, 3, None]
    assert set(map(scheme_named, ["Nottingham", "breast", "Elston-Ellis", "Bloom–Richardson"])) == {"nottingham"}
    assert set(map(scheme_named, ["colorectal", "Colon", "WHO_colorectal", "CRC"])) == {"colorectal"}


def test_measurements_propose_the_parts_and_a_missing_one_leaves_no_grade(bank, public):
    found = [value(bank, name) for name in ("gland_formation", "nuclear_size", "nuclear_variation")]
    assert found == pytest.approx([25, 2.5, 40], rel=0.02)
    sheet = public.grade("nottingham")
    assert (scores(sheet), sheet["grade"], sheet["provisional"]) == ([2, 2, None], None, True)
    assert "scan it at 40x" in sheet["parts"][2]["reason"]
    for field in sheet["parts"][0]["evidence"]:
        assert (field["box"][0] + field["box"][2] / 2 < GLANDS_UNTIL) == (field["label"] == "Forms glands")
    assert public.grade("nottingham", confirm={"mitoses": 1})["grade"] == 1
    assert [public.grade("colon")[key] for key in ("grade", "provisional")] == [3, True]


def test_what_cannot_be_measured_says_why(tmp_path):
    old = graded_bank(tmp_path / "old.slidebank", lymphocytes=0, patterns=False)
    sheet = open_bank(old.path).grade("breast")
    assert scores(sheet) == [None] * 3 and "Build it again" in sheet["parts"][0]["reason"]
    assert "too few lymphocytes" in sheet["parts"][1]["reason"]
    assert open_bank(old.path).grade("breast", confirm=GRADE_2)["grade"] == 2


def test_suspected_tumor_is_graded_as_if_and_absent_tumor_is_not(tmp_path):
    public = open_bank(graded_bank(tmp_path / "a.slidebank", "unknown").path)
    assert public.grade("colon")["sentence"].startswith("If this is tumor")
    assert not public.grade("colon", confirm={"glands": 2})["provisional"]
    public.set_has_tumor(False)
    assert public.grade("colon")["grade"] is None and public.ask("What grade is it?")["declined"]
    assert "nothing to grade" in public.ask("Is it moderately differentiated?")["answer"]
    with pytest.raises(SlideBankError, match="no tumor"):
        public.grade("colon", confirm={"glands": 3})
    public.undo()
    assert public.grade("colon")["grade"] == 2


def test_a_speck_of_suspected_tumor_is_not_graded_until_it_is_called_tumor(tmp_path):
    bank = drawn_bank(
        tmp_path / "a.slidebank", (4096, 4096), "unknown", stroma=shapely.box(0, 0, 4096, 4096), tumor=LEFT
    )
    public = open_bank(with_patterns(bank, glands=LEFT).path)
    sheet = public.grade("colon")
    assert sheet["grade"] is None and "too little to grade" in sheet["parts"][0]["reason"]
    assert "too little to grade" in public.ask("What grade is it?")["answer"]
    public.set_has_tumor(True)
    assert public.grade("colon")["grade"] == 1


def test_scores_are_one_step_that_outlasts_an_edit_and_holds_for_its_own_tissue(public, tmp_path):
    public.region("left", write_shapes(tmp_path / "left.geojson", Area=[LEFT]))
    for _ in range(2):
        sheet = public.grade("nottingham", confirm=GRADE_2)
    assert (sheet["grade"], sheet["total"], sheet["provisional"]) == (2, 6, False)
    in_region = public.within("left").grade("nottingham")
    assert scores(in_region) == [1, 2, None] and "whole slide" in in_region["note"]
    public.edit(write_shapes(tmp_path / "edit.geojson", Stroma=[TUMOR.difference(LEFT)]))
    tubules = public.grade("nottingham")["parts"][0]
    assert (tubules["score"], tubules["proposed"]) == (3, 1) and "now propose 1" in tubules["warning"]
    assert not public.grade("nottingham", confirm={"tubules": 3})["parts"][0]["warning"]
    assert public.grade("nottingham", confirm={"tubules": None})["provisional"]
    assert [public.undo()["step"] for _ in range(3)][1:] == ["the score for tubule formation", "the edit"]
    public.undo()
    assert not any(part["by_user"] for part in public.grade("nottingham")["parts"])


@pytest.mark.parametrize(
    "typed", ["tubules", "tubules=4", "tubules=", "tubules=2.5", "=2", "necrosis=1", "mitotic_count=2"]
)
def test_a_bad_score_stores_nothing(bank, typed):
    before = bank.view.work.steps
    command = ["grade", str(bank.path), "--scheme", "breast", "--confirm", "mitoses=1", "--confirm", typed]
    assert isinstance(CliRunner().invoke(app, command).exception, SlideBankError)
    assert bank.view.work.steps == before


def test_the_command_prints_what_the_api_returns(bank, public):
    command = ["grade", str(bank.path), "--scheme", "Colorectal", "--confirm", "Gland formation = 2"]
    assert "gland_formation: 2, confirmed" in CliRunner().invoke(app, command).stdout
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout) == public.grade("colorectal")
    with pytest.raises(SlideBankError, match="no worksheet for 'gleason'"):
        public.grade("gleason")


def test_a_provisional_grade_is_given_but_chooses_no_option(public, tmp_path):
    asked = public.ask("What grade is it?")
    assert asked["provisional"] and asked["evidence"] and "Which scheme" in asked["answer"]
    assert public.export(tmp_path / "fields.geojson", answer=asked) >= len(asked["evidence"])
    assert "grade 3" in public.ask(asked["suggestions"][1])["answer"]
    assert "40%" in public.ask("How pleomorphic are the nuclei?")["answer"]
    assert public.ask("How much tubule formation?")["answer"].startswith("25% of the tumor")
    assert "provisional" in public.ask("What is the Nottingham grade?")["answer"]
    question, options = "What is the grade of this colon cancer?", ["G1", "G2", "G3"]
    assert public.ask(question, options)["declined"] and public.ask(question, options, force=True)["option"] == "G3"
    for other in ("What is the Gleason grade?", "What grade is the DCIS?", "What grade is the steatosis?"):
        assert (answer := public.ask(other))["declined"] and "forms glands" not in answer["answer"]


def test_a_confirmed_grade_answers_questions_statements_and_its_checklist(bank, public):
    public.grade("nottingham", confirm=GRADE_2)
    chosen = {
        "What is the grade based on tubule formation, nuclear pleomorphism, and mitotic activity?": "grade ii;grade i",
        "What is the Nottingham score?": "6/9;7/9;3/9",
        "How differentiated is the invasive ductal carcinoma?": "Moderately;Well to moderately;Poorly",
        "What is the nuclear grade?": "2;1;3",
        "Is the pleomorphism mild?": "No;Yes",
        "What is the mitotic score?": "1;2;3",
    }
    for question, options in chosen.items():
        assert public.ask(question, options.split(";"))["option"] == options.split(";")[0], question
    assert public.ask("Is it well differentiated?")["answer"].startswith("No. Nottingham grade 2")
    assert public.ask("What is the grade of the DCIS?", ["grade 1", "grade 2"])["declined"]

    def verdict(text):
        return overall(check(bank.view, claim) for claim in parse_statement(bank.view.ontology, text))

    true, false = ["Nottingham grade 2.", "Moderate pleomorphism."], ["Nottingham score 7.", "Mild pleomorphism."]
    assert list(map(verdict, true + false)) == ["supported"] * 2 + ["contradicted"] * 2
    assert verdict("Gleason grade 2.") == verdict("Colorectal grade 2.") == "unverifiable"
    breast, colon = (read_field(bank.view, load_checklist(name), "tumor_grade") for name in ("breast", "colorectal"))
    assert breast.value.startswith("Grade 2") and breast.source == "user" and not colon.value
    public.grade("colorectal", confirm={"glands": 2})
    assert (verdict("Low grade."), verdict("Well differentiated.")) == ("supported", "contradicted")
    public.review("intermediate_grade", "absent")
    assert bank.view.findings["intermediate_grade"].status == "absent"


@pytest.mark.slow
def test_a_squamous_carcinoma_forms_few_glands_and_has_larger_nuclei_than_its_lymphocytes(real_bank, tmp_path):
    public = open_bank(real_bank("sections/lung-squamous-cell-carcinoma-he1.tif", tmp_path).path)
    public.set_has_tumor(True)
    size = measure(Bank(public.path).view, "nuclear_size")
    assert public.grade("colorectal")["grade"] == 3 and 1.3 < size.value < 3 and len(size.evidence) == 6


@pytest.mark.slow
def test_a_question_finds_the_mitoses_unless_that_would_end_a_sign_off(strip):
    public, question = build_bank(strip, max_anchors=1), "How many mitoses per 2 mm2?"
    public.sign_off("A")
    assert "sign-off" in public.ask(question)["answer"] and not Bank(public.path).view.table("mitoses")
    public.sign_off(withdraw=True)
    answer = public.ask(question)
    assert answer["provisional"] and "Per 2 mm²" in answer["answer"]


@pytest.mark.slow
def test_a_confirmed_grade_outlasts_a_rebuild(strip):
    build_bank(strip, max_anchors=1).grade("nottingham", confirm=GRADE_2)
    rebuilt = build_bank(strip, max_anchors=1, organ="skin")
    assert [rebuilt.grade("nottingham")[key] for key in ("grade", "provisional")] == [2, False]


def test_the_grade_of_a_partial_build_does_not_become_the_whole_slides(bank, public):
    whole = bank.view.settings
    bank.store.put({"settings": whole.model_copy(update={"region": TISSUE.wkt})})
    assert not open_bank(bank.path).grade("nottingham", confirm=GRADE_2)["provisional"]
    bank.store.put({"settings": whole})
    sheet = open_bank(bank.path).grade("nottingham")
    assert sheet["provisional"] and "For an earlier region you confirmed Nottingham grade 2" in sheet["note"]


def test_a_no_in_one_field_does_not_overrule_a_confirmed_score(public):
    public.grade("nottingham", confirm={"pleomorphism": 3})
    assert public.look("marked_pleomorphism", no=[1], count=1)["status"] == "present"


def test_drawn_glands_count_as_glands_whatever_the_network_saw(bank, public, tmp_path):
    public.edit(write_shapes(tmp_path / "glands.geojson", Glands=[shapely.box(1024, 0, 2048, 1280)]), learn=False)
    assert value(bank, "gland_formation") == pytest.approx(75, rel=0.02)
