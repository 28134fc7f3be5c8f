"""Building and asking, with a scripted server as the model."""

import shutil
from types import SimpleNamespace

import pytest
from vlm.scripted import DESCRIPTION, fails, picks, says, sees_carcinoma, serving

from napari_slidebank import build_bank, open_bank
from napari_slidebank.builder.vlm_observer import VlmObserver
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.vlm.consent import allow_model
from napari_slidebank.models.vlm.loading import language_model
from napari_slidebank.slide import open_slide
from napari_slidebank.vocabulary import load_ontology

TYPE, TYPES = "What is the tumor type?", ["Sarcoma", "Invasive carcinoma"]


def build_on(server, scrap, folder):
    return build_bank(scrap, folder / "a.slidebank", vlm="some-model", vlm_url=server.url, max_anchors=1)


@pytest.fixture(scope="module")
def built(scrap, tmp_path_factory):
    """A bank names its server, so that one runs for all these tests."""
    with serving() as server:
        bank = build_on(server, scrap, tmp_path_factory.mktemp("examined"))
        yield SimpleNamespace(server=server, path=bank.path, prompts=[call.prompt for call in server.calls])


@pytest.fixture
def server(built):
    built.server.script, built.server.calls = sees_carcinoma, []
    return built.server


@pytest.fixture
def bank(built, server, tmp_path):
    allow_model("some-model", server.url)
    return open_bank(shutil.copy(built.path, tmp_path))


@pytest.fixture
def build(scrap, server, tmp_path):
    return lambda: build_on(server, scrap, tmp_path)


def unless(words, response):
    return lambda call: response if words in call.prompt else sees_carcinoma(call)


def test_signals_come_from_the_descriptions(bank):
    signals = {signal["signal"]: signal for signal in bank.signals()}
    assert (signals["tumor"]["status"], signals["invasive_carcinoma"]["status"]) == ("unknown", "present")
    assert {patch["description"] for patch in signals["invasive_carcinoma"]["evidence"]} == {DESCRIPTION}
    assert "some-model" in signals["invasive_carcinoma"]["caveat"]
    assert bank.ask("Is there tumor?")["declined"]
    assert signals["calcification"]["reason"].startswith("Not seen in")
    assert signals["keratinization"]["reason"] == "Looked for, without a clear result."
    assert signals["melanoma"]["reason"] == "Not assessed."
    assert bank.summary()["unparsed_replies"] == 0


def test_the_model_scores_squares_at_both_stages(built, server, scrap):
    widths = {prompt.split(" micrometers")[0].split()[-1] for prompt in built.prompts if "squares" in prompt}
    assert widths == {"2048", "512"}
    with open_slide(scrap) as slide:
        observer = VlmObserver(language_model("m", server.url, Monitor()), slide, load_ontology(), slide.mpp)
        [scores] = observer.score_squares([(Box(0, 0, 1024, 1024), "tumor")])
    assert sorted(range(16), key=lambda square: -scores[square])[:3] == [5, 6, 0]
    assert "crowded atypical cells" in server.calls[-1].prompt


def test_each_item_is_weighed_alone_with_only_the_last_exchange(bank, server):
    server.script = lambda call: picks(A=0.8, B=0.2)
    bank.ask("Is there any stroma?")
    bank.ask("Is there tumor?")
    server.calls.clear()
    answer = bank.ask(TYPE, TYPES)
    assert (answer["option"], answer["examiner"]) == ("Invasive carcinoma", "some-model")
    assert answer["scores"]["Invasive carcinoma"] == pytest.approx(0.2 * 0.8 + 0.4 + 0.4)
    assert {item["level"] for item in answer["evidence"]} == {"global", "anchor", "patch"}
    assert [len(call.images) for call in server.calls] == [1] * len(answer["evidence"])
    assert all("Is there tumor?" in call.prompt and "any stroma" not in call.prompt for call in server.calls)
    assert sum(DESCRIPTION not in call.prompt for call in server.calls) == 1
    assert bank.ask(TYPE, TYPES[::-1])["scores"] == answer["scores"]


@pytest.mark.parametrize(("reply", "note"), [("B", "gave no probabilities"), ("Sarcoma.", "the option's words")])
def test_hard_votes_are_named_in_the_trace(bank, server, reply, note):
    server.script = lambda call: says(reply)
    answer = bank.ask(TYPE, TYPES)
    assert answer["scores"] == {"Sarcoma": 1, "Invasive carcinoma": 0}
    assert all(note in item["note"] for item in answer["evidence"])


def test_unreadable_replies_are_counted_in_the_answer(bank, server):
    server.script = unless("a whole slide", says(""))
    answer = bank.ask(TYPE, TYPES)
    assert (answer["option"], answer["unparsed_replies"], answer["evidence"][0]["vote"]) == ("Sarcoma", 1, None)
    server.script = lambda call: says("")
    for options, count in ((TYPES, len(answer["evidence"])), ((), 1)):
        silent = bank.ask(TYPE, options, force=True)
        assert (silent["declined"], silent["unparsed_replies"]) == (True, count)


@pytest.mark.slow
def test_unreadable_replies_are_counted_in_the_bank(build, server):
    server.script = lambda call: says("") if "10x" in call.prompt or "2048" in call.prompt else sees_carcinoma(call)
    view = Bank(build().path).view
    assert {(patch.magnification, patch.quality) for patch in view.patches.values()} == {(20, "ok"), (10, "unparsed")}
    assert view.provenance.unparsed_replies == 2


@pytest.mark.slow
@pytest.mark.parametrize(("check", "quality"), [("in focus", "blur"), ("match the image", "unsure")])
def test_flagged_and_unsure_patches_ground_nothing(build, server, check, quality):
    server.script = unless(check, picks(Yes=0.2, No=0.8))
    view = Bank(build().path).view
    assert {patch.quality for patch in view.patches.values()} == {quality}
    assert view.findings["invasive_carcinoma"].status == "unknown"


def test_an_open_answer_cites_places_and_invents_none(bank):
    answer = bank.ask(TYPE)
    x, y, *_ = next(item["box"] for item in answer["evidence"] if item["level"] == "patch")
    assert answer["answer"] == f"It is a carcinoma [x={x} y={y}], with keratin [no such evidence]."


def test_a_no_from_a_few_patches_says_so(bank, server):
    server.script = lambda call: says(call.letter_of("no"))
    assert "not seen in" in bank.ask("Is there calcification?")["answer"]


@pytest.mark.slow
def test_declines_what_nothing_assessed_unless_forced(build, server):
    server.script = unless("describe its morphology", says("It is pink."))
    bank = build()
    server.calls.clear()
    assert bank.ask("Is there a granuloma?")["declined"] and bank.ask("Is it HER2 positive?")["declined"]
    assert not server.calls
    forced = bank.ask("Is there a granuloma?", ["Yes", "No"], force=True)
    assert forced["option"] == "Yes" and "no description has assessed" in forced["reason"]
    assert {item["level"] for item in forced["evidence"]} == {"global", "anchor", "patch"}


def test_the_user_overrules_the_model(bank):
    bank.review("tumor", "absent")
    assert bank.ask("Is there tumor?", ["Yes", "No"])["option"] == "No"


@pytest.mark.slow
def test_a_build_resumes_after_the_server_fails(build, server):
    server.script = unless("describe its morphology", fails(500))
    with pytest.raises(SlideBankError, match="status 500"):
        build()
    server.script = sees_carcinoma
    server.calls.clear()
    assert build().summary()["resumed"]
    assert not any("squares" in call.prompt for call in server.calls)


def test_a_bank_can_be_asked_through_another_server(bank):
    with serving(lambda call: says("A")) as other:
        answer = bank.ask(TYPE, TYPES, vlm="other-model", vlm_url=other.url)
    assert (answer["option"], answer["examiner"]) == ("Invasive carcinoma", "other-model")


def test_no_label_name_or_key_goes_where_it_should_not(build, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    bank = build()
    bank.ask(TYPE, TYPES)
    bank.ask("Describe the slide.")
    for call in server.calls:
        assert call.headers["authorization"] == "Bearer sk-secret"
        assert "Roe" not in f"{call.prompt}{call.headers}"
        assert not any(((image[..., 1] > 200) & (image[..., 0] < 50)).any() for image in call.images)
    assert not any(b"sk-secret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
