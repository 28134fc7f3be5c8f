"""Plain questions to an immunostain, on drawn cells."""

import re

import numpy as np
import pytest
from measure.test_whole_cell_stains import SIDE, built, cells


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Strong on the left, negative in the middle and weak on the right."""
    fields = [cells([level], 1, across=24, radius=5.5, nucleus=3)[0] for level in (0.9, 0, 0.3)]
    return built(np.hstack(fields), tmp_path_factory.mktemp("her2"), "HER2").ask


@pytest.mark.parametrize(
    ("question", "said", "third"),
    [
        ("Which part is unstained?", "are negative", 1),
        ("Is expression retained?", "for you to judge", 1),
        ("Where is the darkest staining?", "most strongly stained", 0),
        ("Is HER2 staining patchy or uniform?", "that share runs from", None),
        ("Summarise this slide", "The stain is HER2. Of", None),
        ("How many nuclei were analysed?", "are positive and", None),
        ("What threshold was used for positivity?", "set from the slide", None),
        ("Which antibody was used?", "The stain is HER2, as you gave it", None),
    ],
)
def test_each_aspect_gets_its_words_and_its_field(ask, question, said, third):
    answer = ask(question)
    assert said in answer["answer"] and not answer["declined"]
    x, _, width, _ = answer["evidence"][0]["box"]
    assert third is None or (x + width / 2) // SIDE == third


def test_the_counts_are_those_of_the_measurement(ask):
    counted, positive, negative = re.findall(r"\b\d[\d,]+\b(?!%)", ask("How many cells did you count?")["answer"])
    assert f"{positive} of {counted} cells are positive" in ask("What share is positive?")["details"]
    assert int(negative) == pytest.approx(24**2, rel=0.1)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Is there nuclear staining?", "whose stain is HER2"),
        ("Are the vessels' walls stained?", "whose stain is HER2"),
        ("How many tumor cells are negative?", "No tumor is marked"),
        ("Is HER2 amplified?", "in-situ hybridization"),
        ("Nottingham grade?", "graded on the H&E"),
        ("Are the margins negative?", "Margin involvement"),
    ],
)
def test_what_is_not_measured_gets_no_other_number(ask, question, reason):
    answer = ask(question)
    assert answer["declined"] and reason in answer["answer"]
    assert not re.search("%|marker", answer["answer"])


def test_a_few_cells_give_no_mean(tmp_path):
    answer = built(cells([0] * 23 + [0.5], 1)[0], tmp_path, "HER2").ask("Is there membranous staining?")["answer"]
    assert answer.startswith("HER2-positive cells: 4%") and "Too few cells are positive" in answer
