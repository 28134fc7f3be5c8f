"""The patch and anchor branches have their own evidence, and can contest the map but never give a status."""

import numpy as np
import pytest
from statuses import with_points

from napari_slidebank.analyzers.cells import EPITHELIAL
from napari_slidebank.answer import branches
from napari_slidebank.answer.asking import ask
from napari_slidebank.core.map_card import OperatingPoint
from napari_slidebank.core.progress import Monitor

QUESTION = "Is there a lymphocytic infiltrate?"


@pytest.fixture
def bank(benign_bank):
    return with_points(benign_bank, "lymphocytes", point=OperatingPoint(present_from=0.25))


def put(bank, **more):
    return ask(bank, QUESTION, ["yes", "no"], Monitor(), **more)


def with_other_nuclei(monkeypatch):
    monkeypatch.setattr(branches, "nuclear_types", lambda view, table: np.full(len(table.points), EPITHELIAL))


def with_pattern(bank, monkeypatch, score):
    patterns = bank.view.patterns
    _, own = bank.view.findings, patterns.scores
    monkeypatch.setattr(patterns, "scores", lambda name: own(name) * 0 + score if name == "lymphocytes" else own(name))


def yes(answer):
    return [round(answer.branches[level]["yes"]) for level in ("global", "anchor", "patch")]


def test_the_nuclei_sway_only_the_patches(bank, monkeypatch):
    with_pattern(bank, monkeypatch, 1)
    assert yes(put(bank)) == [1, 1, 1]
    with_other_nuclei(monkeypatch)
    answer = put(bank)
    assert (yes(answer), answer.option) == ([1, 1, 0], "yes")
    assert any("; 0% of" in item.note for item in answer.evidence if item.level == "patch")


def test_the_patterns_sway_only_the_anchors(bank, monkeypatch):
    with_pattern(bank, monkeypatch, 0)
    assert yes(put(bank)) == [1, 0, 1]


def test_an_outvoted_finding_is_declined_and_not_denied(bank, monkeypatch):
    with_pattern(bank, monkeypatch, 0)
    with_other_nuclei(monkeypatch)
    answer, forced = put(bank), put(bank, force=True)
    assert (answer.declined, answer.option, yes(answer)) == (True, None, [1, 0, 0]) and answer.evidence
    assert forced.option == "no" and forced.reason == answer.reason
    bank.review("lymphocytes", "present")
    assert put(bank).option == "yes"


def test_agreement_earns_no_status(benign_bank):
    bank = with_points(benign_bank)
    assert put(bank).declined
    forced = put(bank, force=True)
    assert yes(forced) == [1, 1, 1] and forced.reason
