"""Teaching a signal from a few marks."""

import json

import pytest
from mosaics import COLORECTAL, Truth

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.edit.lessons import apply_saved, save_taught


def write_marks(path, **points):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": point},
            "properties": {"classification": {"name": side}},
        }
        for side, places in points.items()
        for point in places
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def marks_of(mosaic, name, folder):
    truth, others = Truth.of(mosaic), [other for other in COLORECTAL if other != name]
    return write_marks(folder / "marks.geojson", Positive=truth.points([name], 8), negative=truth.points(others, 8))


def boxes(signal):
    return [patch["box"] for patch in signal["evidence"] if patch["magnification"] == 20]


@pytest.mark.slow
def test_a_new_signal_is_found_answers_by_name_and_carries_over(
    mosaic, mosaic_bank, benign_mosaic, benign_bank, tmp_path
):
    bank = open_bank(mosaic_bank.path)
    assert bank.ask("Is there a crypt field?")["declined"]
    taught = bank.teach("Crypt field", marks_of(mosaic, "mucosa", tmp_path))
    assert (taught["signal"], taught["status"]) == ("crypt_field", "present")
    assert Truth.of(mosaic).share_on("mucosa", boxes(taught)) >= 0.8
    assert bank.ask("Is there a crypt field?", ["yes", "no"])["option"] == "yes"

    save_taught(mosaic_bank, "crypt field", tmp_path / "crypts.json")
    elsewhere = apply_saved(benign_bank, tmp_path / "crypts.json").to_json()
    assert Truth.of(benign_mosaic).share_on("mucosa", boxes(elsewhere)) >= 0.8


@pytest.mark.parametrize("name", ["Crypt field", "Glands"])  # a new signal, and one of the network's patterns
def test_a_taught_signal_leads_to_new_places_first(mosaic, mosaic_bank, tmp_path, name):
    truth = Truth.of(mosaic)
    marks = truth.points(["mucosa"], 8)[:3]
    file = write_marks(tmp_path / "marks.geojson", positive=marks, negative=truth.points(["stroma", "tumor"], 8))
    taught = boxes(open_bank(mosaic_bank.path).teach(name, file))
    is_marked = [any(Box(*box).contains(*mark) for mark in marks) for box in taught]
    assert is_marked == sorted(is_marked) and not is_marked[0] and is_marked[-1]
    assert truth.share_on("mucosa", taught[:1]) == 1


@pytest.mark.slow
def test_teaching_again_replaces_the_heads_own_class(mosaic, mosaic_bank, tmp_path):
    bank = open_bank(mosaic_bank.path)
    maps = []
    for tissue in ("lymphocytes", "stroma", "lymphocytes"):
        tumor = bank.teach("tumor", marks_of(mosaic, tissue, tmp_path))
        maps.append(mosaic_bank.view.tissue_map.mask("tumor"))
        assert maps[-1][mosaic_bank.view.grid.covered_by(Truth.of(mosaic).shape(tissue))].mean() > 0.8
    assert (maps[0] == maps[2]).all() and (maps[0] != maps[1]).any()
    assert "Taught" in tumor["caveat"]


def test_bad_marks_change_nothing(sample_bank, tmp_path):
    bank, here, there = open_bank(sample_bank.path), [1100, 1500], [1200, 2000]
    before = bank.signals()
    for cause, points in {
        "no example of the class negative": {"positive": [here]},
        "No negative mark lies on": {"positive": [here], "negative": [[99999, 5]]},
        "1 in .* have “Postive”": {"positive": [here], "Postive": [[1100, 1700]], "negative": [there]},
        "1 of 3 marks lies off the slide": {"positive": [here, [9000, 1]], "negative": [there]},
    }.items():
        with pytest.raises(SlideBankError, match=cause):
            bank.teach("keratin", write_marks(tmp_path / "marks.geojson", **points))
    assert bank.signals() == before


def test_two_signs_are_two_signals_and_teaching_is_undone(sample_bank, tmp_path):
    bank, (here, there) = open_bank(sample_bank.path), ([1100, 1500], [1200, 2000])
    before = bank.signals()
    first = bank.teach("CK5+", write_marks(tmp_path / "a.geojson", positive=[here], negative=[there]))
    second = bank.teach("CK5-", write_marks(tmp_path / "b.geojson", positive=[there], negative=[here]))
    assert (first["signal"], second["signal"]) == ("ck5_positive", "ck5_negative")
    masks, cell = (
        map(sample_bank.view.tissue_map.mask, sample_bank.view.work.taught),
        sample_bank.view.grid.square_at(here),
    )
    assert [mask[cell] for mask in masks] == [True, False]
    assert [bank.undo()["step"], bank.undo()["undone"]] == ["the teaching of ck5 negative", True]
    assert bank.signals() == before


def test_marks_on_glass_are_counted(sample_bank, tmp_path):
    marks = write_marks(tmp_path / "a.geojson", positive=[[1100, 1500], [2150, 100]], negative=[[1200, 2000]])
    assert "1 of the 3 marks lie on no examined tissue" in open_bank(sample_bank.path).teach("keratin", marks)["caveat"]
