"""Notes are steps of the user's log, and their text stays text."""

import json
import math

import pytest
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.cli import app


def test_a_note_is_added_changed_removed_and_brought_back(sample_bank):
    bank = open_bank(sample_bank.path)
    signals = bank.signals()
    first = bank.note(" Vessel\ninvaded? ", at=(400, 300), tail=(100, 100))
    assert first == {"number": 1, "text": "Vessel invaded?", "tail": [100, 100], "tip": [400, 300]}
    assert bank.note(at=(900, 900))["number"] == 2
    bank.note("Retraction", number=1)
    moved = bank.note(at=(450, 300), number=1)
    assert moved == {"number": 1, "text": "Retraction", "tail": [150, 100], "tip": [450, 300]}
    assert bank.within((0, 0, 600, 600)).notes() == [moved]
    bank.remove_note(1)
    assert [one["number"] for one in open_bank(sample_bank.path).notes()] == [2]
    assert bank.undo() == {"undone": True, "step": "the removal of note 1"}
    assert bank.notes()[0] == moved and bank.signals() == signals


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"text": "x"}, "needs the point"),
        ({"at": (1e8, 5)}, "point at the slide"),
        ({"at": (5, 5), "tail": (5, 5)}, "two different ends"),
        ({"at": (5, 5), "tail": (math.inf, 5)}, "two different ends"),
        ({"at": (5, 5), "text": "x" * 301}, "up to 300"),
        ({"text": "x", "number": 4}, "no note 4"),
    ],
)
def test_a_bad_note_is_refused(sample_bank, given, cause):
    with pytest.raises(SlideBankError, match=cause):
        open_bank(sample_bank.path).note(**given)
    assert not sample_bank.view.work.notes


def test_the_command_writes_lists_and_removes_notes(sample_bank):
    def run(*words):
        return CliRunner().invoke(app, ["note", str(sample_bank.path), *words], catch_exceptions=False).stdout

    run("[b]<i>{x}", "--at", "400,300")
    assert "[b]<i>{x}" in run()
    assert [one["tip"] for one in json.loads(run("--json"))] == [[400, 300]]
    run("--number", "1", "--remove")
    assert json.loads(run("--json")) == []
