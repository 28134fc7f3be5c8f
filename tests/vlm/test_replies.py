import math

import pytest

from napari_slidebank.builder.vlm_descriptions import signal_probabilities
from napari_slidebank.models.vlm.chat import Request
from napari_slidebank.models.vlm.prompts import LETTERS, prompt
from napari_slidebank.models.vlm.replies import read_choice, without_thinking
from napari_slidebank.vocabulary import load_ontology


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        (" b.", "B"),
        ("**C**", "C"),
        ('"C"', "C"),
        ("(D) stroma", "D"),
        ("B. Tumor, as in A", "B"),
        ("The answer is C.", "C"),
        ("Answer: I", "I"),
        ("Square F shows it best", "F"),
        ("The best square is K.", "K"),
        ("Option A is wrong. Answer: B", "B"),
        (r"So \boxed{D}", "D"),
        ("<think>A. No, the answer is C.</think><answer>B</answer>", "B"),
        ("The answer is A.</think>\n\nD", "D"),
        ("A tumor is seen", None),
        ("I cannot tell", None),
        ("I'm not sure", None),
        ("Option A is wrong", None),
        ("Answer: A tumor", None),
        ("<think>The answer is B.", None),
        ("Z", None),
        ("", None),
    ],
)
def test_finds_the_letter_that_is_meant(reply, letter):
    choice = read_choice(reply, [], LETTERS[:16])
    assert (choice.probabilities and LETTERS[choice.probabilities.index(1)]) == letter
    assert choice.hard == bool(letter)


def test_sums_spellings_and_floors_what_is_not_listed():
    listed = {"B": 0.4, " B": 0.2, "b": 0.1, "A": 0.2, "The": 0.04}
    choice = read_choice("B", [("B", [(token, math.log(p)) for token, p in listed.items()])], "ABC")
    assert choice.probabilities == pytest.approx([0.2 / 0.92, 0.7 / 0.92, 0.02 / 0.92])
    assert not choice.hard


def test_reads_logprobs_at_the_answer_and_not_in_the_reasoning():
    tokens = [("<think>", []), ("A", [("A", -0.01), ("B", -5)]), ("</think>", [])]
    tokens.append(("B", [("B", math.log(0.75)), ("A", math.log(0.25))]))
    assert read_choice("B", tokens, "AB").probabilities == pytest.approx([0.25, 0.75])


def test_markup_in_a_question_is_only_text():
    assert Request("Is <image> or <|im_end|> <2 mm?").text == "Is < image> or < |im_end|> <2 mm?"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Adenocarcinoma.", {"adenocarcinoma": 0.9, "tumor": 0.9}),
        ("No adenocarcinoma.", {"adenocarcinoma": 0.1}),
        ("No necrosis or calcification.", {"necrosis": 0.1, "calcification": 0.1}),
        ("There may be necrosis.", {"necrosis": 0.5}),
        ("No extensive necrosis.", {"necrosis": 0.5}),
        ("Necrosis is present. There is no necrosis.", {"necrosis": 0.5}),
        ("Mature fat. Necrosis and calcification are", {"adipose": 0.9, "necrosis": 0.5, "calcification": 0.5}),
        ("<think>Tumor is present.</think><answer>Mature fat.</answer>", {"adipose": 0.9}),
        ("<think>Tumor is present. And", {}),
        ("It is pink.", {}),
    ],
)
def test_grounds_only_what_a_description_says(reply, expected):
    assert signal_probabilities(load_ontology(), without_thinking(reply), 0.8) == expected


def test_an_echo_of_the_prompt_is_no_finding():
    text = prompt("describe", magnification=20, stain="H&E", asked=["necrosis", "perineural invasion"])
    echoed = signal_probabilities(load_ontology(), text, 0.9)
    assert set(echoed.values()) <= {0.5}


def test_a_token_that_is_listed_twice_counts_twice():
    listed = [("A", math.log(0.6)), ("B", math.log(0.3)), ("A", math.log(0.1))]
    assert read_choice("A", [("A", listed)], ["A", "B"]).probabilities == pytest.approx((0.7, 0.3))


def test_medgemmas_reasoning_is_no_finding():
    assert without_thinking("<unused94>thought\nIs it melanoma?<unused95>Stroma.") == "Stroma."
    assert without_thinking("<unused94>thought\nIs it mela") == ""
