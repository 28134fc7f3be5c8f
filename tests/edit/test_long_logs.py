"""A step costs the same after thousands of others, and what a view keeps from the earlier one is still right."""

import shutil
from pathlib import Path

import pytest
import shapely

from napari_slidebank.bank.grid import Grid
from napari_slidebank.bank.store import Store
from napari_slidebank.bank.work import Call, Edit, Note, Region, Review, Stroke
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import take_step, undo

EDITED = Path(__file__).parents[1] / "fixtures/format-2-study/edited.slidebank"


@pytest.fixture
def bank(tmp_path):
    return Bank(shutil.copy(EDITED, tmp_path))


def figure(x, y=600):
    return Call(table="mitoses", point=(x, y), type="mitosis")


def stroke(x, tool="paint", signal="necrosis"):
    return Edit(strokes=[Stroke.on(shapely.Point(x, 400), 60, tool, signal)])


def shown(view):
    return view.findings, view.anchors, view.record, view.standing_reviews, view.regions


def test_an_open_bank_shows_after_each_step_and_undo_what_a_newly_opened_one_does(bank):
    steps = [
        figure(300),
        Note(number=1, tail=(0, 0), tip=(50, 50)),
        Review(signal="mitotic_figures", status="absent"),
        figure(400),  # which overrules that review
        stroke(300),
        Region(name="Left", geometry=shapely.box(0, 0, 400, 800).wkt),
        Review(signal="necrosis", status="absent"),
    ]
    states = []
    for step in steps:
        states.append(shown(bank.view))
        take_step(bank, step)
        assert shown(bank.view) == shown(Bank(bank.path).view), step
    for state in reversed(states):
        undo(bank)
        assert shown(bank.view) == state


def test_a_step_draws_parses_and_lays_out_only_what_is_new(bank, monkeypatch):
    take_step(bank, *map(stroke, range(100, 700, 20)), *map(figure, range(100, 700, 10)))
    before, calls = bank.view, []
    for owner, name in ((Store, "_step"), (Grid, "at_least_one")):
        own = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, own=own: calls.append(own.__name__) or own(*given))
    take_step(bank, figure(750))
    assert calls == ["_step"] and bank.view.maps is before.maps and bank.view.confirmed["mitoses"][-1] == (750, 600)
    take_step(bank, stroke(720, "deny", "tumor"))
    assert calls == ["_step", "_step", "at_least_one"] and bank.view.maps is not before.maps
