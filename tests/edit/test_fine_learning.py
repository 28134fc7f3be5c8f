"""Learning at the scale of a gland, the first look at it, and lessons that outlive their network."""

import gc
import json
import shutil
import weakref

import numpy as np
import pytest
import shapely
from mosaics import Truth, dice
from shapes import exported, middle_of

from napari_slidebank import SlideBankError, build_bank, open_bank, save_lesson
from napari_slidebank.core.head_file import RELEASED_HEAD, HeadFile
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.carrying import RELEASED_SPACE
from napari_slidebank.evidence.edit.editing import Annotation, edit_of
from napari_slidebank.evidence.edit.lessons import read_lesson
from napari_slidebank.evidence.view import preview
from napari_slidebank.measure import all_findings

# In pdac-adrenal-invasion-he.tif, model-labelled. No point is near a stroke.
GLAND_STROKES = [(95, 835, 170, 835), (480, 700, 550, 715), (320, 553, 395, 553)]
STROMA_STROKES = [(340, 270, 405, 310), (760, 155, 835, 175), (560, 770, 630, 790)]
IN_GLANDS = [(965, 245), (950, 203), (970, 680), (60, 385), (460, 158), (350, 975), (130, 435), (515, 620)]
IN_STROMA = [(420, 50), (200, 50), (860, 165), (480, 385), (860, 730), (100, 910), (770, 80), (680, 465)]


def strokes(ends):
    return [shapely.LineString([one[:2], one[2:]]).buffer(6, cap_style="flat") for one in ends]


def test_six_thin_strokes_part_glands_from_their_stroma(real_bank, editing, tmp_path):
    """The glands get a class of the user's, so that the network's map cannot know them."""
    bank = real_bank("sections/pdac-adrenal-invasion-he.tif", tmp_path)
    editing(bank, learn=True, Wall=strokes(GLAND_STROKES), Stroma=strokes(STROMA_STROKES))
    grid, walls = bank.view.grid, bank.view.tissue_map.mask("wall")
    assert sum(walls[grid.square_at(point)] for point in IN_GLANDS) >= 6
    assert sum(walls[grid.square_at(point)] for point in IN_STROMA) <= 1
    shares = grid.by_spot(walls).mean(axis=(2, 3))
    assert ((shares > 0.2) & (shares < 0.8)).sum() > (shares >= 0.8).sum()  # borders run through the spots


@pytest.fixture
def crypts(editing):
    def crypts(bank):
        marks = {
            name: [middle_of(bank, signal, 400)]
            for name, signal in (("Crypts", "normal_epithelium"), ("Stroma", "stroma"))
        }
        editing(bank, learn=True, **marks)
        return bank

    return crypts


def test_a_preview_is_the_final_map_in_its_box_and_the_earlier_one_elsewhere(mosaic_bank):
    before, shape = mosaic_bank.view, middle_of(mosaic_bank, "normal_epithelium", 300)
    step, _ = edit_of(before, [Annotation(shape, "Crypts")], True)
    box = before.grid.box_around(shape.centroid.coords[0], 600)
    shown, inside = preview(before, [step], box).tissue_map.winners, before.grid.covered_by(shapely.box(*box.edges))
    mosaic_bank.store.add_step(step)
    earlier, final = before.tissue_map.winners, mosaic_bank.view.tissue_map.winners
    assert np.mean(shown[inside] == final[inside]) > 0.999 and np.array_equal(shown[~inside], earlier[~inside])
    assert (final != earlier)[~inside].any()


def test_a_step_that_teaches_nothing_learns_nothing_again_and_frees_the_old_view(mosaic_bank, crypts):
    learnt, old = crypts(mosaic_bank).view.maps.learnt, weakref.ref(mosaic_bank.view)
    all_findings(mosaic_bank.view)
    gc.disable()
    try:
        mosaic_bank.review("calcification", note="Look again")
        assert mosaic_bank.view.maps.learnt is learnt and old() is None
    finally:
        gc.enable()


@pytest.fixture
def released_bank(mosaic, made_once, tmp_path):
    def build(folder):
        build_bank(mosaic, folder / "released.slidebank", head=RELEASED_HEAD, max_anchors=2, has_tumor=True)

    return Bank(shutil.copy(made_once("mixed-released", build) / "released.slidebank", tmp_path))


@pytest.mark.slow
def test_a_head_of_format_2_maps_on_its_own_grid(mosaic, released_bank, mosaic_bank, tmp_path):
    assert HeadFile.read(RELEASED_HEAD).card.feature_space == RELEASED_SPACE
    assert [bank.view.grid.card.square_um for bank in (released_bank, mosaic_bank)] == [16, 8]
    assert dice(exported(open_bank(released_bank.path), tmp_path, "Tumor"), Truth.of(mosaic).shape("tumor")) > 0.85


def without_pictures(path):
    """As the release wrote it."""
    stored = json.loads(path.read_text())
    for example in stored["examples"]:
        del example["fine"], example["picture"]
    del stored["pictures"]
    path.write_text(json.dumps(stored | {"format": 2}))


def finds_the_mucosa(public, slide, folder):
    found, mucosa = exported(public, folder, "Crypts"), Truth.of(slide).shape("mucosa")
    return found.intersection(mucosa).area > max(0.8 * found.area, 0.4 * mucosa.area)


@pytest.mark.slow
@pytest.mark.parametrize("has_pictures", [True, False])
def test_a_lesson_of_the_released_network_applies_under_the_shipped_one(
    has_pictures, released_bank, crypts, benign_mosaic, benign_bank, sample, sample_bank, tmp_path
):
    save_lesson([crypts(released_bank).path], lesson := tmp_path / "lesson.json")
    if not has_pictures:
        without_pictures(lesson)
    like = build_bank(benign_mosaic, benign_bank.path, start_from=lesson)
    assert finds_the_mucosa(like, benign_mosaic, tmp_path) and like.summary()["warnings"] == []
    assert "unlike those taught on" in build_bank(sample, sample_bank.path, start_from=lesson).summary()["warnings"][0]


@pytest.mark.slow
def test_a_lesson_keeps_pictures_says_so_and_outlives_a_rebuild_with_another_network(
    mosaic_bank, crypts, benign_mosaic, benign_bank, tmp_path
):
    saved = save_lesson([crypts(mosaic_bank).path], lesson := tmp_path / "lesson.json")
    assert f"{saved['pictures']} small pictures of patient tissue" in saved["note"]
    build_bank(benign_mosaic, benign_bank.path, start_from=lesson)
    rebuilt = build_bank(benign_mosaic, benign_bank.path, head=RELEASED_HEAD, max_anchors=2)
    assert finds_the_mucosa(rebuilt, benign_mosaic, tmp_path)
    save_lesson([benign_bank.path], tmp_path / "passed on.json")
    assert read_lesson(tmp_path / "passed on.json").pictures == read_lesson(lesson).pictures

    stored = json.loads(lesson.read_text())
    lesson.write_text(json.dumps(stored | {"pictures": dict.fromkeys(stored["pictures"], "AAAA")}))
    with pytest.raises(SlideBankError, match="picture in that lesson is damaged"):
        read_lesson(lesson)


def test_a_lesson_saved_without_its_slide_says_that_it_has_no_pictures(sample, editing, tmp_path):
    slide = tmp_path / shutil.copy(sample, tmp_path)
    bank = Bank(build_bank(slide, shutil.copy(sample.with_suffix(".slidebank"), tmp_path)).path)
    editing(bank, Muscle=[middle_of(bank, "stroma")])
    slide.unlink()
    saved = save_lesson([bank.path], lesson := tmp_path / "lesson.json")
    assert saved["examples"] and not saved["pictures"] and "a later network may not read it" in saved["note"]
    with pytest.raises(SlideBankError, match="other features"):
        build_bank(sample, tmp_path / "other.slidebank", head=RELEASED_HEAD, start_from=lesson)
