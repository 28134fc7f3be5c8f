"""A region is a view of the whole bank, and a review holds for the tissue that it was made on."""

import json

import pytest
import shapely
from mosaics import Truth
from shapes import exported, middle_of, signal, write_shapes

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.regions import add_ruler


@pytest.fixture
def outlining(tmp_path):
    return lambda shape, name="part": write_shapes(tmp_path / f"{name}.geojson", any=[shape])


@pytest.fixture
def fat(mosaic):
    """Well clear of the tumor."""
    truth = Truth.of(mosaic)
    return truth.shape("adipose").difference(truth.shape("tumor").buffer(300)).buffer(-40)


def test_two_halves_add_up_to_the_whole(mosaic_bank, outlining, editing):
    bank, middle = open_bank(mosaic_bank.path), middle_of(mosaic_bank, "tumor").centroid.x
    editing(mosaic_bank, learn=True, Necrosis=[middle_of(mosaic_bank, "tumor")])
    halves = {"Left": shapely.box(0, 0, middle, 1e5), "Right": shapely.box(middle, 0, 1e5, 1e5)}
    areas = [bank.region(name, outlining(shape))["tissue_mm2"] for name, shape in halves.items()]
    assert sum(areas) == pytest.approx(bank.summary()["tissue_mm2"], abs=1e-3)
    for name in ("tumor", "necrosis", "stroma"):
        parts = [mosaic_bank.within(half).view.record.extents[name].area_mm2 for half in halves]
        assert sum(parts) == pytest.approx(mosaic_bank.view.record.extents[name].area_mm2, abs=1e-3)


def test_signals_answers_and_exports_keep_to_it(mosaic_bank, outlining, fat, tmp_path):
    bank, square = open_bank(mosaic_bank.path), middle_of(mosaic_bank, "tumor", 300)
    before = bank.signals()
    bank.region("Core 1", outlining(square))
    bank.region("fat", outlining(fat))
    assert bank.signals() == before
    core = bank.within("core1")
    answer = core.ask("Is there tumor?", ["yes", "no"])
    assert (answer["option"], answer["region"]) == ("yes", "Core 1") and "Core 1" in answer["answer"]
    patches = [item["box"] for item in answer["evidence"] if item["level"] == "patch"]
    assert patches and all(square.contains(shapely.Point(x + w / 2, y + h / 2)) for x, y, w, h in patches)
    assert core.summary()["tumor_diameter_mm"] == pytest.approx(0.3 * 2**0.5, rel=0.12)
    assert square.buffer(33).contains(exported(core, tmp_path, "Tumor"))
    assert signal(bank.within("FAT"), "tumor")["impression"] == "none_seen"
    bank.review("adipose", "present")
    assert signal(bank.within("fat"), "adipose")["status"] == "present"
    bank.remove_region("fat")
    with pytest.raises(SlideBankError, match="no region called fat; it has Core 1"):
        bank.within("fat")
    with pytest.raises(SlideBankError, match="covers no examined tissue"):
        bank.region("glass", outlining(shapely.box(0, 0, 50, 50)))


@pytest.mark.slow
def test_a_review_of_a_region_build_stays_in_that_region(mosaic, outlining, fat, tmp_path):
    part = build_bank(mosaic, tmp_path / "a.slidebank", region=outlining(fat), max_anchors=2)
    part.review("tumor", "absent")
    part.review("adipose", "absent")
    part.review("calcification", "present")
    whole = build_bank(mosaic, part.path, max_anchors=4)
    assert (signal(whole, "tumor")["impression"], signal(whole, "tumor")["by_user"]) == ("suspected", False)
    diameter = next(one["value"] for one in whole.measure() if one["name"] == "tumor_diameter")
    assert diameter == pytest.approx(Truth.of(mosaic).tumor_diameter_mm(), rel=0.25)
    assert exported(whole, tmp_path, "Adipose tissue").intersection(fat.buffer(-33)).is_empty
    assert signal(whole, "calcification")["status"] == "present"
    whole.region("fat", outlining(fat))
    assert (signal(whole.within("fat"), "tumor")["status"], signal(whole.within("fat"), "tumor")["by_user"]) == (
        "absent",
        True,
    )


@pytest.mark.slow
def test_what_was_found_elsewhere_does_not_answer_for_a_new_region(mosaic, mosaic_bank, outlining, fat, tmp_path):
    first = build_bank(
        mosaic, tmp_path / "a.slidebank", region=outlining(middle_of(mosaic_bank, "tumor", 400)), has_tumor=True
    )
    first.review("tumor", anchor=Bank(first.path).view.findings["tumor"].anchors[0].id, note="Look here")
    first.review("calcification", "present")
    second = build_bank(mosaic, first.path, region=outlining(fat), max_anchors=2)
    assert second.ask("Is there tumor?", ["yes", "no"])["option"] != "yes"
    assert signal(second, "calcification")["status"] == "unknown"
    assert [review.note for review in Bank(first.path).view.reviews].count("Look here") == 1


@pytest.mark.slow
def test_a_region_build_keeps_the_whole_slides_bank(mosaic, mosaic_bank, outlining, fat):
    whole = open_bank(mosaic_bank.path)
    whole.review("tumor", "present", anchor=mosaic_bank.view.findings["tumor"].anchors[0].id, note="Look here")
    before = whole.summary()
    for _ in range(2):
        part = build_bank(mosaic, whole.path, region=outlining(fat, "margin"))
    assert (part.summary()["region"], [one["name"] for one in whole.regions()]) == ("margin", ["margin"])
    assert part.summary()["composition"]["adipose"] > 0.8
    assert signal(part, "tumor")["impression"] == "none_seen"
    assert whole.summary() == before


def test_the_word_on_one_region_leaves_the_rest(mosaic_bank, outlining):
    bank, square = open_bank(mosaic_bank.path), middle_of(mosaic_bank, "tumor", 300)
    before = mosaic_bank.view.tissue_map.mask("tumor")
    bank.region("core", outlining(square))
    assert bank.within("core").set_has_tumor(False)["status"] == "absent"
    assert signal(bank, "tumor")["status"] == "present"
    assert (mosaic_bank.view.tissue_map.mask("tumor") == before & ~mosaic_bank.view.grid.covered_by(square)).all()
    bank.review("calcification", "present")
    bank.review("keratinization", "absent")
    assert [signal(bank.within("core"), name)["status"] for name in ("calcification", "keratinization")] == [
        "unknown",
        "absent",
    ]


def test_a_rulers_length_is_kept_and_exported(sample_bank, tmp_path):
    add_ruler(sample_bank, [(100, 100), (700, 900)])
    bank = open_bank(sample_bank.path)
    assert [(one["name"], one["length_mm"]) for one in bank.rulers()] == [("Ruler 1", 0.499)]
    bank.export(tmp_path / "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    (line,) = [one for one in features if one["properties"]["metadata"]["kind"] == "ruler"]
    assert (line["geometry"]["type"], line["properties"]["measurements"]) == ("LineString", {"Length mm": 0.499})
