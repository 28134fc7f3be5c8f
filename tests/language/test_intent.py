"""What the question box does with a text."""

import csv

import pytest

from napari_slidebank.language.intent import read_intent
from napari_slidebank.vocabulary import load_ontology


@pytest.mark.parametrize(
    ("typed", "intent", "text"),
    [
        ("is there tumor", "question", None),
        ("tumor area", "question", None),
        ("The tumor is 3 mm?", "question", None),
        ("Describe what is in this field.", "question", None),
        ("A man of 60 has a lung mass. How large is the tumor", "question", None),
        ("check if there is necrosis", "question", None),
        ("look for vascular invasion", "question", None),
        ("Find mitoses", "question", None),
        ("find the hot spot", "question", None),
        ("find the largest focus", "question", None),
        ("No necrosis", "statement", None),
        ("the tumor, which is poorly differentiated, measures 4 mm", "statement", None),
        ("Squamous carcinoma with necrosis.", "statement", None),
        ("Findings: there is fat.\nThe margins are clear.", "statement", None),
        ("Check: necrosis", "statement", "necrosis"),
        ("verify that there is fat", "statement", "there is fat"),
        ("Find fat.", "search", "fat"),
        ("look for a zebra", "search", "a zebra"),
        ("search for vascular invasion", "search", "vascular invasion"),
        ("Show me more like this", "more_like", None),
    ],
)
def test_a_text_is_asked_checked_or_searched_for(typed, intent, text):
    assert read_intent(load_ontology(), typed, ["adipose"]) == (intent, text or typed)


def test_everyday_questions_and_statements_are_told_apart(test_data):
    with (test_data / "questions/everyday.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] in ("question", "statement")]
    assert len(rows) > 20
    assert [row["text"] for row in rows if read_intent(load_ontology(), row["text"], [])[0] != row["kind"]] == []
