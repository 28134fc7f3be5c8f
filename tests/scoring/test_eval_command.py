import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from statuses import with_points
from typer.testing import CliRunner
from vlm.scripted import says, sees_carcinoma, serving

from napari_slidebank.cli import app
from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.training.scoring.results import QuestionResults

YES_NO = ["Yes", "No"]


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False).stdout


def write_questions(folder, *entries):
    keys = ("Id", "Topic", "Question", "Choice", "Answer")
    (folder / "q.json").write_text(json.dumps([dict(zip(keys, entry, strict=True)) for entry in entries]))
    return folder / "q.json"


@pytest.mark.slow
def test_the_measured_examiner_on_a_mosaic(mosaic, tmp_path):
    shutil.copy(mosaic, tmp_path / "P1-DX1.svs")
    (tmp_path / "P3.svs").write_text("not a slide")
    questions = write_questions(
        tmp_path,
        ("P1", "seen", "Is there tumor?", YES_NO, "Yes"),
        ("P1", "seen", "Is there fat?", YES_NO, "Yes"),
        ("P1", "seen", "Is there stroma?", YES_NO, "No"),
        ("P1", "seen", "Is there stroma?", YES_NO, "Perhaps"),
        ("P1", "unseen", "Is it HER2 positive?", YES_NO, "Yes"),
        ("P1", "unseen", "Is it HER2 positive?", YES_NO, "No"),
        ("P1", "seen", "Describe the slide.", None, "There is fat. There is calcification."),
        ("P2", "seen", "Is there tumor?", YES_NO, "Yes"),
        ("P3", "seen", "Is there tumor?", YES_NO, "Yes"),
    )
    arguments = questions, tmp_path, "--banks", tmp_path / "banks", "--ablations"
    text = run(*arguments[:-1])
    with_points(Bank(next((tmp_path / "banks").glob("P1*.slidebank"))), "adipose", "stroma")
    results = json.loads(run(*arguments, "--json"))
    rows = {
        (row["kind"], row["topic"]): (
            row["accuracy"]["value"],
            row["declined"],
            row["forced_accuracy"]["value"],
            row["commonest_answer"],
        )
        for row in results["scores"]
    }
    assert rows["choice", "seen"] == (0.25, 0.25, 0.5, 0.5)  # tumor is chosen only when forced
    assert rows["choice", "unseen"] == (0, 1, 0.5, 0.5)
    assert rows["choice", None] == (0.1667, 0.5, 0.5, 0.5)
    assert rows["open", None] == (0.5, 0, 0.5, 1)
    assert (list(results["skipped_slides"]), results["answers_not_among_options"]) == (["P2", "P3"], 1)
    assert len(results["ablations"]) == 13 and results["ablations"]["concepts_3"]["value"] == 0.5
    assert not list(tmp_path.glob("*.slidebank"))

    assert "Left out: 2 questions on 2 slides" in text
    assert "| nothing left out  | 50% (" in (ablated := QuestionResults.model_validate(results).describe())
    assert "17% (" in ablated
    assert f"{results['seconds']['build_per_slide']:.1f} to build" in text


@pytest.mark.slow
def test_ablations_and_rephrasing_reach_the_model(sample, tmp_path):
    def script(call):
        if "Question:" not in call.prompt:
            return sees_carcinoma(call)
        is_swayed = "Earlier question" in call.prompt or "a region" in call.prompt
        return says(call.letter_of("No" if is_swayed else "Yes"))

    asked = [("skin", "t", question, YES_NO, "Yes") for question in ("Is there tumor?", "Is there stroma?")]
    with serving(script) as server:
        examiner = "--vlm", "m", "--vlm-url", server.url, "--max-anchors", 1
        questions = write_questions(tmp_path, *asked)
        results = json.loads(run(questions, sample.parent, *examiner, "--ablations", "--consistency", "--json"))
    scores = {name: share["value"] for name, share in results["ablations"].items()}
    assert scores == dict.fromkeys(scores, 1) | {"anchor_only": 0, "without_patch": 0}
    assert results["consistency"]["same_option"]["value"] == 0.5
    weighings = [json.dumps(call.body) for call in server.calls if "Question:" in call.prompt]
    assert len(weighings) == len(set(weighings))


def test_a_declined_question_is_wrong_unless_forced(crop, tmp_path):
    Image.fromarray(crop("lung-squamous-cell-carcinoma-he3")[:384, :384]).save(tmp_path / "P1.png")
    questions = write_questions(tmp_path, ("P1", "t", "Is there tumor?", YES_NO, "Yes"))
    assert re.search(r"All +\| 1 \| 0% .*\| 100% +\| +\| 100% \(", run(questions, tmp_path, "--mpp", 1))


def test_the_measured_examiner_on_tiles(test_data):
    labels = "--label", "mucosa=normal epithelium", "--label", "debris="
    results = json.loads(run(test_data / "tiles/kather2016", "--mpp", 0.495, "--per-class", 10, *labels, "--json"))
    assert (results["tiles"], results["left_out"]) == (60, ["complex", "debris"])
    assert results["accuracy"]["interval"][0] > 3 * results["commonest_answer"]


@pytest.fixture
def tiles(tmp_path):
    for name, shades in {"Tumour": (10, 20, 200), "fat": (210, 120)}.items():
        (tmp_path / name).mkdir()
        for shade in shades:
            Image.fromarray(np.full((32, 32, 3), shade, np.uint8)).save(tmp_path / name / f"p{shade}.png")
    return tmp_path


def test_a_model_on_tiles(tiles):
    def script(call):
        shade = call.images[0].mean()
        return says(call.letter_of("tumor") if shade < 100 else call.letter_of("adipose") if shade > 150 else "")

    with serving(script) as server:
        examiner = "--vlm", "m", "--vlm-url", server.url
        results = json.loads(run(tiles, *examiner, "--json"))
        assert "3 tiles" in run(tiles, *examiner, "--patient", "p2")
    assert results["confusion"] == {"Tumour": {"Tumour": 2, "fat": 1}, "fat": {"fat": 1, "(unparsed)": 1}}
    assert (results["accuracy"]["value"], results["unparsed_replies"]) == (0.6, 1)
    assert results["balanced_accuracy"] == pytest.approx(7 / 12, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--mpp"),
        (["--mpp", 0.5], "less than a 64 µm spot"),
        (["--label", "fat="], "2 to 20 classes"),
        (["--label", "fat=tumor"], "the same tissue"),
        (["--label", "bone=stroma"], "no folder called bone"),
        (["--ablations"], "taken for tiles"),
    ],
)
def test_a_bad_request_on_tiles_is_named(tiles, arguments, message):
    with pytest.raises(SlideBankError, match=message):
        run(tiles, *arguments)


def test_questions_without_their_slides(tmp_path):
    with pytest.raises(SlideBankError, match=r"holds none of the slides in q\.json, such as P1"):
        run(write_questions(tmp_path, ("P1", "t", "Why?", None, "So.")), tmp_path)
