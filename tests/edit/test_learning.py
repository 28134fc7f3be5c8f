"""Learning from edits, on a real case that the network has not seen, and carrying that to other slides."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely
from labelled import is_other, is_tumor, lung_fields
from mosaics import Truth
from shapes import exported, middle_of, signal

from napari_slidebank import SlideBankError, build_bank, open_bank, save_lesson
from napari_slidebank.evidence.edit.doubt import next_doubt
from napari_slidebank.evidence.learner import Learner, fit_shifts


def fields(label):
    return lung_fields("he1", is_tumor if label == "tumor" else is_other)


@pytest.mark.slow
def test_six_marks_map_a_real_carcinoma(real_bank, editing, tmp_path):
    def called(boxes, least=0.1):  # much of a tumor's field is its stroma
        tumor = mapped(cores.view)
        return np.mean([tumor.intersection(box).area >= least * box.area for box in boxes])

    cores = real_bank("slides/lung-carcinoma-cores.tif", tmp_path)
    mapped = cache(lambda _: exported(open_bank(cores.path), tmp_path, "Tumor"))
    tumor, other = fields("tumor"), fields("other")
    editing(cores, Tumor=tumor[:3], Other=other[:3])
    before = called(tumor[3:])
    assert open_bank(cores.path).edit(learn=True)["learning"]
    assert called(tumor[3:]) >= max(0.85, before + 0.05)
    assert called(other[3:], 0.3) < 0.2
    assert "Mapped again from the user's edits" in signal(open_bank(cores.path), "tumor")["caveat"]
    open_bank(cores.path).edit(learn=False)
    assert called(tumor[3:]) == before


def test_an_example_moves_what_is_like_it_and_nothing_else():
    alike, logits = np.eye(2, dtype=np.float32), np.log(np.array([[0.9, 0.1], [0.9, 0.1]], np.float32))
    shifts = fit_shifts(alike, logits, np.array([[False, True], [True, True]]), np.ones(2, np.float32))
    assert (logits + shifts)[0].argmax() == 1
    assert shifts[1] == pytest.approx([0, 0], abs=1e-3)


def test_one_stroke_of_a_new_class_takes_only_its_own_tissue(mosaic, mosaic_bank, editing, tmp_path):
    truth, before = Truth.of(mosaic), open_bank(mosaic_bank.path).summary()["composition"]
    in_tumor = mosaic_bank.view.grid.covered_by(truth.shape("tumor"))
    found = mosaic_bank.view.tissue_map.mask("tumor")[in_tumor].mean()
    after = editing(mosaic_bank, learn=True, Crypts=[middle_of(mosaic_bank, "normal_epithelium", 300)])["composition"]
    crypts = exported(open_bank(mosaic_bank.path), tmp_path, "Crypts")
    assert crypts.intersection(truth.shape("mucosa")).area > max(0.85 * crypts.area, 0.4 * truth.shape("mucosa").area)
    assert after["adipose"] == pytest.approx(before["adipose"], abs=0.02)
    assert mosaic_bank.view.tissue_map.mask("tumor")[in_tumor].mean() > 0.8 * found


def test_marks_of_two_classes_leave_the_others_that_the_model_is_unsure_of(mosaic_bank, editing):
    marks = {name: [middle_of(mosaic_bank, name, 300)] for name in ("normal_epithelium", "stroma")}
    editing(mosaic_bank, learn=True, **marks)
    view = mosaic_bank.view
    unsure = replace(view.built_map, levels=view.built_map.levels // 3 + 16)  # as on a new kind of slide
    learnt = Learner(view.build.space, view.learning.own_examples()).map_again(unsure)
    for name in ("lymphocytes", "adipose"):
        assert learnt.mask(name)[unsure.mask(name)].mean() > 0.8


def test_one_box_of_a_pattern_spreads_only_to_its_like_and_has_one_size(mosaic, mosaic_bank, editing):
    summary = editing(mosaic_bank, learn=True, Nerve=[middle_of(mosaic_bank, "stroma", 300)])["summary"]
    view, truth = mosaic_bank.view, Truth.of(mosaic)
    painted, share = view.tissue_map.mask("nerve"), signal(open_bank(mosaic_bank.path), "nerve")["share"]
    assert painted[view.grid.covered_by(truth.shape("stroma"))].mean() > 0.5
    for other in ("tumor", "mucosa", "lymphocytes"):
        assert painted[view.grid.covered_by(truth.shape(other))].mean() < 0.05
    assert f"nerves in {share:.0%}" in summary
    assert painted.sum() / view.tissue_map.tissue.sum() == pytest.approx(share, abs=0.01)


def test_an_edit_that_is_not_learnt_from_leaves_the_rest(mosaic_bank, editing):
    editing(mosaic_bank, learn=True, Crypts=[middle_of(mosaic_bank, "normal_epithelium")])
    before, square = mosaic_bank.view.tissue_map.winners, middle_of(mosaic_bank, "tumor")
    editing(mosaic_bank, Stroma=[square])
    changed = mosaic_bank.view.tissue_map.winners != before
    assert changed.any() and not (changed & ~mosaic_bank.view.grid.covered_by(square)).any()


def test_each_doubt_is_new_unlabelled_tissue(undecided_bank, editing):
    first = next_doubt(undecided_bank.view)
    second = next_doubt(undecided_bank.view, [first])
    editing(undecided_bank, Stroma=[shapely.box(*first.edges)])
    for box in (second, next_doubt(undecided_bank.view)):
        assert not first.contains(*box.center)
        assert undecided_bank.view.tissue_map.tissue[undecided_bank.view.grid.squares(box)].mean() > 0.5


@pytest.mark.slow
def test_a_lesson_carries_to_a_like_slide_and_says_when_one_is_unlike(
    mosaic_bank, benign_mosaic, benign_bank, sample, sample_bank, editing, tmp_path
):
    editing(
        mosaic_bank,
        Crypts=[middle_of(mosaic_bank, "normal_epithelium", 400)],
        Stroma=[middle_of(mosaic_bank, "stroma", 400)],
    )
    editing(sample_bank, Stroma=[middle_of(sample_bank, "stroma")])
    assert save_lesson([mosaic_bank.path, sample_bank.path], tmp_path / "both.json")["slides"] == 2
    open_bank(sample_bank.path).undo()
    lesson = tmp_path / "lesson.json"
    assert save_lesson([mosaic_bank.path], lesson)["classes"] == ["crypts", "stroma"]
    assert lesson.stat().st_size < 800_000

    like = build_bank(benign_mosaic, benign_bank.path, start_from=lesson)
    crypts, mucosa = exported(like, tmp_path, "Crypts"), Truth.of(benign_mosaic).shape("mucosa")
    assert crypts.intersection(mucosa).area > max(0.85 * crypts.area, 0.4 * mucosa.area)
    assert (like.summary()["warnings"], signal(like, "crypts")["by_user"]) == ([], False)
    assert "taught on other slides" in signal(like, "crypts")["caveat"]
    build_bank(benign_mosaic, benign_bank.path, start_from=lesson)
    assert len(benign_bank.view.work.edits) == 1 and len(benign_bank.view.work.steps) == 2  # and the word on tumor

    unlike = build_bank(sample, sample_bank.path, start_from=lesson)
    assert "unlike those taught on" in unlike.summary()["warnings"][0]
    assert signal(unlike, "crypts")["status"] == "unknown"


def test_a_lesson_that_cannot_be_used_is_refused_before_a_build(sample, sample_bank, spot_head, editing, tmp_path):
    with pytest.raises(SlideBankError, match="no edit to learn from"):
        save_lesson([sample_bank.path], lesson := tmp_path / "lesson.json")
    editing(sample_bank, Muscle=[middle_of(sample_bank, "stroma")])
    save_lesson([sample_bank.path], lesson)
    with pytest.raises(SlideBankError, match="other features"):
        build_bank(sample, tmp_path / "new.slidebank", head=spot_head, start_from=lesson)
    lesson.write_text(lesson.read_text()[:-40])
    with pytest.raises(SlideBankError, match="is not a lesson"):
        build_bank(sample, tmp_path / "new.slidebank", start_from=lesson)
    assert not list(tmp_path.glob("new.*"))
