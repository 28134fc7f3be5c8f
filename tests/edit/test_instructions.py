"""A command that is run again leaves the pathologist's later work as it is."""

import shutil
from pathlib import Path

import pytest
import shapely
from shapes import middle_of, write_shapes

from napari_slidebank import build_bank, open_bank, save_lesson
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.instructions import apply_listed_tumor, apply_tumor_flag

STUDY = Path(__file__).parents[1] / "fixtures/format-2-study"


def log(bank):
    return bank.store.stored_steps(), bank.store.stored_steps(undone=True)


@pytest.fixture
def build(sample, sample_bank):
    return lambda **options: build_bank(sample, sample_bank.path, **options)


def test_a_flag_counts_once_and_again_when_it_changes(build, sample_bank, tmp_path):
    public = build(has_tumor=False)
    assert sample_bank.view.tumor_word == "absent"
    public.edit(write_shapes(tmp_path / "drawn.json", Tumor=[middle_of(sample_bank, "stroma")]))
    before = log(sample_bank)
    assert build(has_tumor=False).signals()[0]["status"] == "present"
    assert log(sample_bank) == before
    build(has_tumor=True)
    assert build(has_tumor=False).signals()[0]["status"] == "absent"


@pytest.mark.slow
def test_a_word_that_was_undone_stays_undone(build, sample_bank):
    build(has_tumor=True).undo()
    sample_bank.review("necrosis", note="This step ends the chance to redo.")
    build(has_tumor=True, max_anchors=1)
    assert sample_bank.view.tumor_word is None
    sample_bank.set_has_tumor(True)
    assert sample_bank.view.tumor_word == "present"


def test_taking_the_word_back_by_flag_also_counts_once(sample_bank):
    apply_tumor_flag(sample_bank, None)
    sample_bank.set_has_tumor(True)
    apply_tumor_flag(sample_bank, None)
    assert sample_bank.view.tumor_word == "present"


@pytest.mark.parametrize(("own", "left"), [(None, None), (True, "present"), (False, "absent")])
@pytest.mark.parametrize("is_earlier", [True, False])
def test_an_emptied_cell_takes_back_only_the_lists_word(sample_bank, own, left, is_earlier):
    if is_earlier:
        sample_bank.set_has_tumor(own)
    apply_listed_tumor(sample_bank, True)
    assert sample_bank.view.tumor_word == "present"
    if not is_earlier:
        sample_bank.set_has_tumor(own)
    assert not apply_listed_tumor(sample_bank, True)
    assert apply_listed_tumor(sample_bank, None)
    assert sample_bank.view.tumor_word == left


def test_an_empty_cell_leaves_a_flags_word(sample_bank):
    apply_tumor_flag(sample_bank, True)
    assert not apply_listed_tumor(sample_bank, None)
    assert sample_bank.view.tumor_word == "present"


def test_a_word_in_the_log_of_format_2_is_not_given_again(tmp_path):
    bank = Bank(shutil.copy(STUDY / "edited.slidebank", tmp_path))  # built with has_tumor=True
    bank.set_has_tumor(False)
    before = log(bank)
    assert not apply_tumor_flag(bank, True) and not apply_listed_tumor(bank, True, inherited=True)
    assert log(bank) == before
    apply_listed_tumor(bank, None, inherited=True)
    assert log(bank) == (before[0][1:], [])


def test_a_lesson_that_was_undone_stays_undone(build, sample_bank, tmp_path):
    teacher = open_bank(shutil.copy(sample_bank.path, tmp_path / "teacher.slidebank"))
    teacher.edit(write_shapes(tmp_path / "marks.json", Necrosis=[middle_of(sample_bank, "stroma")]))
    save_lesson([teacher.path], lesson := tmp_path / "lesson.json")
    assert build(start_from=lesson).undo()["step"] == "the lesson from other slides"
    sample_bank.review("necrosis", note="Later work.")
    build(start_from=lesson)
    assert not sample_bank.view.snapshot.lessons


def test_a_region_that_was_removed_is_measured_but_not_stored_again(build, tmp_path):
    region = write_shapes(tmp_path / "top.json", Any=[shapely.box(0, 0, 2220, 1500)])
    first = build(region=region)
    area = first.summary()["tissue_mm2"]
    first.remove_region("top")
    again = build(region=region)
    assert (again.summary()["tissue_mm2"], again.regions()) == (area, [])
