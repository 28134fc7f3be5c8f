"""The panel, with the real embedder and inference model."""

import itertools

import numpy as np
import pytest
from mosaics import Truth
from vlm.scripted import says, serving

from napari_slidebank import SlideBankError
from napari_slidebank.answer.panel import Zoo, ask_panel, conversation, interpretation_map, log_tree, read_zoo
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.text_image import DEFAULT_TEXT_IMAGE

TRUE, FALSE, BOTH = "Yes, tumor is present.", "No tumor is identified.", "Carcinoma is present. There is no tumor."


def panel(bank, question, *candidates, options=(), **more):
    return ask_panel(bank, question, options, Monitor(), candidates=candidates, **more)


def by_text(answer):
    return {candidate.text: candidate for candidate in answer.candidates}


def test_the_true_candidate_wins_in_any_order(mixed):
    answers = [panel(mixed, "Is there tumor?", *order) for order in itertools.permutations([TRUE, FALSE, BOTH])]
    assert len({answer.answer for answer in answers}) == 1
    answer, scored = answers[0], by_text(answers[0])
    assert answer.endorsed
    assert answer.answer.startswith("Yes")
    assert scored[TRUE].scores["total"] > max(scored[text].scores["total"] for text in (BOTH, FALSE))
    assert scored[BOTH].scores["phi_g"] == 0
    assert conversation(Bank(mixed.path))[-len(answers)] == answer
    assert "Logic agent" in "\n".join(line for node in log_tree(answer) for line in node.lines())


def test_what_agrees_is_added_and_what_does_not_is_not(mixed):
    answer = panel(mixed, "Is there tumor?", "There is tumor. Fat is also seen. There are no lymphocytes.")
    assert "Fat is also seen." in answer.answer
    assert "no lymphocytes" not in answer.answer


def test_an_answer_that_nothing_can_check_is_not_endorsed(mixed):
    answer = panel(mixed, "Is there perineural invasion?", "Yes, there is perineural invasion.")
    assert not answer.endorsed
    assert answer.answer.startswith("Not endorsed")
    assert 1 <= len(answer.rounds) <= 3


def test_a_false_generality_loses_to_the_knowledge_base(mixed):
    false = "There is tumor. Lymphocytes are large cells with abundant cytoplasm."
    answer = panel(mixed, "Is there tumor?", false)
    worst = min(by_text(answer)[false].facts, key=lambda fact: fact.score)
    assert worst.score < 0.2
    assert "model-written" in worst.passages[0].source
    assert "abundant cytoplasm" not in answer.answer


@pytest.mark.parametrize("question", ["What is the capital of France?", "Write me a poem about the sea."])
def test_other_questions_are_turned_away(mixed, question):
    answer = panel(mixed, question)
    assert (answer.declined, answer.expert) == (True, None)


def test_treatment_is_declined_with_the_findings(mixed):
    answer = panel(mixed, "What treatment should this patient receive?")
    assert (answer.declined, answer.expert) == (True, "treatment")
    assert "Tumor: present" in answer.answer
    assert answer.evidence


def test_a_model_of_the_zoo_gives_a_candidate(mixed, tmp_path):
    with serving(lambda call: says("No. The slide shows only fat.")) as server:
        (tmp_path / "zoo.yaml").write_text(f"vlms:\n  - name: second\n    url: {server.url}\n")
        answer = panel(mixed, "Is there tumor?", options=["yes", "no"], zoo=read_zoo(tmp_path / "zoo.yaml"))
    assert [len(call.images) for call in server.calls] == [1]
    assert [(one.source, one.option) for one in answer.candidates] == [("measured examiner", "yes"), ("second", "no")]
    assert answer.option == "yes"


@pytest.mark.slow
def test_a_text_image_model_is_polled_and_fused_into_the_map(mixed, mosaic):
    alone = panel(mixed, "Is there tumor?")
    answer = panel(mixed, "Is there tumor?", zoo=Zoo(text_image=[DEFAULT_TEXT_IMAGE]))
    assert [one.name for one in answer.classifiers] == ["tissue head", "cell counter", DEFAULT_TEXT_IMAGE]
    assert answer.classifiers[2].patches["tumor"]
    view, fused = mixed.view, interpretation_map(mixed.view, answer)
    tumor = view.grid.covered_by(Truth.of(mosaic).shape("tumor"))
    assert fused[tumor].mean() > 0.6
    assert fused[~tumor].mean() < 0.1
    assert not np.array_equal(fused, interpretation_map(view, alone))


def test_a_mistake_in_the_zoo_names_its_line(tmp_path):
    (tmp_path / "zoo.yaml").write_text("heads: []\nvlm: second\n")
    with pytest.raises(SlideBankError, match="line 2"):
        read_zoo(tmp_path / "zoo.yaml")
