"""Asking a model on a bank that the measured examiner built, with a scripted server as the model."""

import json
import shutil

import pytest
import shapely
from statuses import with_points
from typer.testing import CliRunner
from vlm.scripted import picks, says, sees_carcinoma

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.evidence.looks import guided_look
from napari_slidebank.evidence.search import more_like, search

QUESTION, SIGNAL = "Is there perineural invasion?", "perineural_invasion"
SEEN, NOT_SEEN = "Perineural invasion is present.", "No perineural invasion."


def answering(option, description=SEEN):
    def script(call):
        if "Question:" in call.prompt and "letter only" in call.prompt:
            return says(call.letter_of(option))
        return says(description) if "describe its morphology" in call.prompt else sees_carcinoma(call)

    return script


@pytest.fixture
def bank(sample_bank):
    return open_bank(sample_bank.path)


@pytest.fixture
def ask(bank, server):
    server.script = answering("yes")
    return lambda *asked, **more: bank.ask(*asked or [QUESTION], vlm="m", vlm_url=server.url, **more)


def boxes(answer):
    return [Box(*item["box"]) for item in answer["evidence"] if item["level"] == "patch"]


def test_the_model_votes_on_the_fields_of_the_guided_look(ask, server, sample_bank):
    answer = ask(QUESTION, ["yes", "no"])
    assert (answer["option"], answer["examiner"], answer["provisional"]) == ("yes", "m", True)
    assert set(answer["branches"]) == {"global", "anchor", "patch"} and "the opinion of m" in answer["answer"]
    assert guided_look(sample_bank.view, SIGNAL)[0].box in boxes(answer)
    prompts = [call.prompt for call in server.calls if "describe its morphology" in call.prompt]
    assert len(prompts) == len(boxes(answer)) == 6
    assert all("perineural invasion" in prompt for prompt in prompts)


@pytest.mark.slow
def test_its_findings_stay_under_its_name(ask, bank, tmp_path):
    def exported():
        bank.export(tmp_path / "all.geojson")
        return [one["geometry"] for one in json.loads((tmp_path / "all.geojson").read_text())["features"]]

    before = bank.signals(), bank.ask(QUESTION) | {"time": None}, exported()
    answer = ask()
    signals = open_bank(bank.path).signals()
    [found] = next(signal["by_models"] for signal in signals if signal["signal"] == SIGNAL)
    assert (found["model"], found["impression"], len(found["evidence"])) == ("m", "suspected", 6)
    unchanged = [signal | {"by_models": []} for signal in signals]
    assert (unchanged, bank.ask(QUESTION) | {"time": None}, exported()) == before
    assert bank.export(tmp_path / "answer.geojson", answer=answer) >= 6


@pytest.mark.slow
def test_one_focus_is_not_voted_down(ask, server):
    described = iter([SEEN])

    def script(call):
        return answering("yes" if SEEN in call.prompt else "no", NOT_SEEN)(call)

    server.script = lambda call: says(next(described, NOT_SEEN)) if "describe its" in call.prompt else script(call)
    answer = ask()
    assert answer["answer"].startswith("Yes.") and len(boxes(answer)) == 1


@pytest.mark.slow
def test_a_no_rules_nothing_out(ask, server, bank):
    server.script = answering("no", NOT_SEEN)
    assert ask()["answer"].endswith("A few fields rule nothing out.")
    found = next(signal for signal in bank.signals() if signal["signal"] == SIGNAL)
    assert (found["status"], found["by_models"][0]["impression"]) == ("unknown", "none_seen")


@pytest.mark.slow
def test_it_says_where_the_bank_has_earned_the_opposite(ask, server, sample_bank):
    with_points(sample_bank, "stroma")
    server.script = answering("no", "No stroma.")
    answer = open_bank(sample_bank.path).ask("Is there stroma?", vlm="m", vlm_url=server.url)
    assert "own finding differs" in answer["answer"] and answer["signals"]["stroma"] == "present"


def test_it_does_not_decide_on_tumor(ask, bank):
    answer = ask("Is there tumor?", ["yes", "no"])
    assert (answer["declined"], answer["option"], answer["scores"]["yes"]) == (True, None, 1)
    assert bank.signals()[0]["status"] == "unknown"
    assert ask("Is there tumor?", ["yes", "no"], force=True)["option"] == "yes"


@pytest.mark.parametrize("question", [QUESTION, "What is the tissue area?", "What is the HER2 status?"])
def test_what_is_not_for_a_model_is_not_sent(ask, bank, server, question):
    bank.review(SIGNAL, "absent")
    answer = ask(question)
    assert (answer["answer"], answer["examiner"]) == (bank.ask(question)["answer"], "measured")
    assert "not asked" in answer["details"] and not server.calls


@pytest.mark.slow
def test_a_finding_beyond_the_vocabulary_is_kept_too(ask, bank, server):
    server.script = answering("yes", "Amyloid is present.")
    assert ask("Is there amyloid?")["answer"].startswith("Yes.")
    found = next(signal for signal in bank.signals() if signal["signal"] == "amyloid")
    assert (found["status"], found["by_models"][0]["impression"]) == ("unknown", "suspected")


@pytest.mark.slow
def test_an_open_question_gets_a_survey_and_one_on_the_type_gets_tumor(ask):
    answer = ask("Which organ is this?")
    assert answer["answer"].startswith("In the opinion of m: It is a carcinoma [x=") and "survey" in answer["details"]
    assert "in which to look for tumor" in ask("Is this squamous or adeno?")["details"]


@pytest.mark.slow
def test_fields_by_example_and_by_text(ask, sample_bank):
    example = search(sample_bank, "normal epithelium", Monitor()).hits[0].box
    assert boxes(ask(look_for="normal epithelium"))[0] == example
    assert {example, more_like(sample_bank, example).hits[0].box} <= set(boxes(ask(like=list(example))))


@pytest.mark.slow
def test_only_the_region_is_shown(server, sample_bank):
    name_region(sample_bank, "Lower", region := shapely.box(0, 1800, 2220, 2967))
    answer = open_bank(sample_bank.path).ask("Is there a granuloma in Lower?", vlm="m", vlm_url=server.url)
    assert boxes(answer) and all(region.contains(shapely.Point(box.center)) for box in boxes(answer))
    [overview] = next(call.images for call in server.calls if "a whole slide" in call.prompt)
    assert overview.shape[0] < overview.shape[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_an_old_bank_without_its_slide(server, tmp_path, request, name):
    path = shutil.copy(request.config.rootpath / f"tests/fixtures/{name}.slidebank", tmp_path)
    answer = open_bank(path).ask("Is there a granuloma?", vlm="m", vlm_url=server.url)
    assert answer["answer"].startswith("Yes.") and boxes(answer) and "slide was not found" in answer["details"]


@pytest.mark.slow
def test_a_silent_model_gives_no_answer(ask, server):
    server.script = lambda call: says("")
    answer = ask()
    assert answer["declined"] and answer["unparsed_replies"] > 6


@pytest.mark.parametrize(
    "given", [{"vlm": " "}, {"look_for": "fat"}, {"vlm": "m", "vlm_url": "nonsense"}, {"vlm": "m", "like": [1, 2]}]
)
def test_bad_input(bank, given):
    with pytest.raises(SlideBankError):
        bank.ask(QUESTION, **given)


@pytest.mark.slow
def test_the_commands(bank, server):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    server.script = answering("yes")
    assert (
        json.loads(run("ask", bank.path, QUESTION, "--vlm", "m", "--vlm-url", server.url, "--json"))["examiner"] == "m"
    )
    assert "m saw it" in " ".join(run("signals", bank.path).split())
    server.script = lambda call: picks(A=0.9, B=0.1) if call.images[0][0, 0, 0] > 128 else picks(A=0.1, B=0.9)
    assert "It works" in run("models", "--test", "m", "--vlm-url", server.url)
    server.script = lambda call: says("A")
    blind = json.loads(run("models", "--test", "m", "--vlm-url", server.url, "--json"))
    assert (blind["sees_images"], blind["gives_probabilities"]) == (False, False)
