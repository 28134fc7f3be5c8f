"""Questions to a measured bank."""

import json
import shutil
from itertools import permutations

import pytest
from mosaics import Truth
from statuses import reviewed

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.evidence.bank import Bank


@pytest.fixture(scope="module")
def mixed(mosaic, tmp_path_factory):
    bank = Bank(shutil.copy(mosaic.with_suffix(".slidebank"), tmp_path_factory.mktemp("mixed")))
    bank.set_has_tumor(True)
    return open_bank(reviewed(bank, present=["adipose"], absent=["necrosis"]).path)


def test_a_yes_cites_true_tumor(mixed, mosaic):
    answer = mixed.ask("Is there tumor?")
    assert answer["answer"].startswith("Yes")
    assert {item["level"] for item in answer["evidence"]} == {"global", "anchor", "patch"}
    patches = [item["box"] for item in answer["evidence"] if item["level"] == "patch"]
    assert Truth.of(mosaic).share_on("tumor", patches) >= 0.8


def test_a_benign_slide_says_no(benign_bank):
    assert open_bank(benign_bank.path).ask("Any evidence of malignancy?", ["Yes", "No"])["option"] == "No"


def test_the_scores_follow_from_the_votes_that_are_shown(mixed):
    answer = mixed.ask("Is there fat?", ["yes", "no"])
    shares = {"global": next(item for item in answer["evidence"] if item["level"] == "global")["probabilities"]["yes"]}
    for level in ("anchor", "patch"):
        votes = [item["vote"] for item in answer["evidence"] if item["level"] == level and item["vote"]]
        shares[level] = votes.count("yes") / len(votes)
    expected = 0.2 * shares["global"] + 0.4 * shares["anchor"] + 0.4 * shares["patch"]
    assert answer["scores"]["yes"] == pytest.approx(expected)


def test_a_size_is_measured_and_drawn(mixed):
    diameter = mixed.summary()["tumor_diameter_mm"]
    options = [f"{diameter / 10 * factor:.2f} cm" for factor in (1, 4, 9)]
    answer = mixed.ask("How large is the tumour?", options)
    assert answer["option"] == options[0]
    assert [item["level"] for item in answer["evidence"]] == ["global"]
    assert answer["caliper"]
    assert "on this section" in answer["answer"]


def test_neither_the_order_of_options_nor_the_last_question_matters(mixed):
    answers = []
    for options in permutations(["necrosis", "adipose tissue", "calcification"]):
        mixed.ask(f"Is there {options[0]}?")
        answers.append(mixed.ask("Which of these is present?", options) | {"time": None})
    assert answers[0]["option"] == "adipose tissue"
    assert all(answer == answers[0] for answer in answers)


@pytest.mark.parametrize(
    "question", ["What is the HER2 status?", "What is the stage?", "Is there perineural invasion?"]
)
def test_it_declines_with_a_reason_unless_forced(mixed, question):
    answer = mixed.ask(question, ["yes", "no"])
    assert (answer["declined"], answer["option"]) == (True, None)
    assert answer["reason"]
    assert answer["concepts"]
    assert not any(item["vote"] for item in answer["evidence"])
    assert mixed.ask(question, ["yes", "no"], force=True)["option"] in ("yes", "no")


@pytest.mark.parametrize(
    ("plain", "wordy"),
    [
        ("Is there tumor?", "In your opinion, is there tumor?"),
        ("Is there tumor?", "Hi! Is there tumor, in your view?"),
        ("How large is the tumor?", "One more question: how large is the tumor?"),
        ("What is the tumor area?", "Q3. What is the tumor area in mm²?"),
    ],
)
def test_small_talk_and_units_do_not_change_an_answer(mixed, plain, wordy):
    assert not mixed.ask(plain)["declined"]
    assert mixed.ask(wordy)["answer"] == mixed.ask(plain)["answer"]


def test_a_refusal_offers_places_to_look(mixed):
    answer = mixed.ask("Is there lymphovascular invasion?")
    assert answer["declined"]
    assert answer["evidence"]


def test_one_answers_evidence_is_exported(mixed, tmp_path):
    answer = mixed.ask("Is there tumor?")
    assert mixed.export(tmp_path / "answer.geojson", answer=answer) == len(answer["evidence"]) - 1
    features = json.loads((tmp_path / "answer.geojson").read_text())["features"]
    assert {feature["properties"]["metadata"]["question"] for feature in features} == {"Is there tumor?"}


@pytest.mark.parametrize(("question", "options"), [("  ", []), ("Is there tumor?", ["yes"]), ("x" * 3000, [])])
def test_bad_questions_are_refused(mixed, question, options):
    with pytest.raises(SlideBankError):
        mixed.ask(question, options)
