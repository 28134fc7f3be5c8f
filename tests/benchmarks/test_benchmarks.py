"""Each benchmark runs, on the least data that it takes. No time is asserted."""

import json
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from arrays import array_bank, drawn_array
from mosaics import Truth
from PIL import Image

from napari_slidebank import build_bank, open_bank
from napari_slidebank.exchange.tables import write_table
from napari_slidebank.training.cells import read_cell_recipe

pytestmark = pytest.mark.slow


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module


@pytest.fixture
def run(load, monkeypatch, capfd):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        load(name).main()
        return capfd.readouterr().out

    return run


@pytest.fixture
def data(test_data, tmp_path):
    """Copies some files of the real data, and returns the folder of the copies."""

    def data(*files):
        for file in files:
            (copy := tmp_path / "data" / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(test_data / file, copy)
        return tmp_path / "data"

    return data


@pytest.fixture
def first(test_data):
    def first(folder, wanted=lambda file: True):
        return next(filter(wanted, sorted((test_data / folder).iterdir()))).relative_to(test_data)

    return first


@pytest.fixture
def breast_field(test_data):
    """Of a patient whom every recipe leaves out."""
    return (
        read_cell_recipe().sets[0].files_in(test_data / "cells/breast/images", left_out=True)[0].relative_to(test_data)
    )


@pytest.fixture
def lung(data, first):
    image = first("regions/lung/images")
    return data(image, f"regions/lung/masks/{image.stem}.png")


def number(pattern, text):
    assert re.search(pattern, text), text
    return float(re.search(pattern, text)[1])


def test_patterns(run, test_data, tmp_path):
    printed = run("patterns", test_data, tmp_path, "--only", "celiac-disease-he.tif")
    assert "| glands | 1 | 1 |" in printed


def test_accuracy(run, load, data, lung, breast_field, tmp_path, monkeypatch):
    monkeypatch.setattr(load("accuracy"), "SETS", {"brca-m2c": "Breast fields"})
    root = data(breast_field, "cells/breast/dots.csv")
    printed = run("accuracy", root, tmp_path / "out", "--without-scans")
    assert "Breast fields" in printed and "Lung fields" in printed and "Dice" in printed
    assert re.search(r"\| stroma .* \d+ of \d+ \|", printed)


def test_wand(run, lung):
    printed = run("wand", lung)
    assert number(r"Wand: Dice (0\.\d+)", printed) > 0.3


def test_cells(run, data, first, breast_field, sample_bank):
    nuclei = first("nuclei/tnbc/images", lambda file: file.name.startswith("05"))
    root = data(breast_field, "cells/breast/dots.csv", nuclei, f"nuclei/tnbc/masks/{nuclei.stem}.png")
    printed = run("cells", root, "--timed", sample_bank.path)
    assert number(r"brca-m2c.*?All nuclei: F1 (0\.\d+)", printed) > 0.6
    assert number(r"tnbc.*?All nuclei: F1 (0\.\d+)", printed) > 0.6


def test_ki67(run, data, first):
    printed = run("ki67", data(first("cells/ki67/images"), "cells/ki67/dots.csv"))
    assert number(r"Mean error ([\d.]+)", printed) < 15


def test_mitoses(run, data, breast_field, test_data):
    (figures := data(breast_field) / "DeepMicroscopy/AMi-Br_Benchmark/AtNorM-Br").mkdir(parents=True)
    for file in sorted((test_data / "cells/mitoses").glob("*.jpg"))[::80]:
        shutil.copy(file, figures)
    assert number(r"blurred by 0 µm.*?(\d+)% likely", run("mitoses", figures.parents[2])) > 50


def test_learning(load, mosaic, tmp_path, capfd):
    learning, truth, other = load("learning"), Truth.of(mosaic), ["stroma", "mucosa"]
    sides = {"tumor": truth.points(["tumor"], 8), "other": truth.points(other, 8)}
    fields = [{"slide": mosaic, "x": x - 258, "y": y - 258, "label": side} for side in sides for x, y in sides[side]]
    write_table(tmp_path / "fields.csv", ["slide", "x", "y", "label"], fields)
    section = {"set": "Whole scans", "slide": mosaic, "tumor": True}
    write_table(tmp_path / "sections.csv", list(section), [section])
    (tmp_path / "banks").mkdir()
    bank = shutil.copy(build_bank(mosaic).path, tmp_path / "banks")
    [(_, scan)] = learning.load_scans(tmp_path)
    learning.curve([scan], "stroma", [(2, 2)], draws=1)
    learning.transfer([scan], [scan])
    learning.cost(bank)
    assert number(r"2 \+ 2 marks.*?found (\d+)%", capfd.readouterr().out) > 60


def test_everyday(run, mosaic_bank, tmp_path):
    rights = {"How large is the tumor?": "tumor_diameter", "Is it HER2 positive?": "declined"}
    rights |= {"There is no tumor.": "not contradicted"}
    write_table(tmp_path / "q.csv", ["text", "right"], [{"text": text, "right": rights[text]} for text in rights])
    printed = run("everyday", mosaic_bank.path, tmp_path / "q.csv").splitlines()
    assert printed[-3:] == ["measured, right: 1", "to decline, right: 1", "true statement, contradicted: 1"]


def test_panel_knowledge(run, load, monkeypatch):
    sentences = {"false": "Necrosis is healthy living tissue.", "true": "Eosin stains collagen pink."}
    monkeypatch.setattr(load("panel_knowledge"), "SENTENCES", sentences)
    assert "flagged false 1 of 1, true 0 of 1" in run("panel_knowledge")


def test_study(run, sample_bank, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_HOME", "")  # the benchmark sets it, and so it is put back
    assert "10 banks" in run("study", sample_bank.path, "--banks", 1)


def test_reading(run, sample):
    assert run("reading", sample).count("times as long") == 3


def test_speed(run, load, sample, monkeypatch):
    monkeypatch.setattr(load("speed"), "TILE_PX", 28)
    printed = run("speed", sample)
    assert number(r"([\d.]+)% examined", printed) == 100
    assert "A view of level 0" in printed


def test_window(run, sample, qapp):
    assert 0 < number(r"click, ([\d.]+)% of the build", run("window", sample)) < 100


@pytest.mark.parametrize("name", ["cell_types", "grade", "vlm_reuse"])
def test_a_benchmark_that_takes_minutes_starts(run, name):
    with pytest.raises(SystemExit, match="0"):
        run(name, "--help")


def test_stain_strokes(run, load, lung, monkeypatch):
    monkeypatch.setattr(load("stain_strokes"), "DRAWS", 1)
    assert number(r"1 fields, brown tumor: Dice (0\.\d+)", run("stain_strokes", lung)) > 0.3


def test_looks(run, real_bank, tmp_path):
    printed = run("looks", real_bank("slides/stomach-erosion.tif", tmp_path).path)
    assert number(r"first 3 of the guided look: (\d+)", printed) >= 3


def test_votes(run, test_data, tmp_path):
    printed = run("votes", test_data, tmp_path, "--crop", "erosion-he.tif")
    assert all(row in printed for row in ("without_patch", "panel_without_reasoning", "commonest answer"))


def test_microarrays(run, tmp_path):
    overview, truth = drawn_array(3, torn=0, turn=4)
    for folder in ("TMA_WSI_PNGs", "TMA_WSI_Labels_updated"):
        (tmp_path / folder).mkdir()
    Image.fromarray(overview).save(tmp_path / "TMA_WSI_PNGs/one.png")
    labels = [{"x": x, "y": y, "radius": 14} for x, y in truth.values()]
    (tmp_path / "TMA_WSI_Labels_updated/one.json").write_text(json.dumps(labels))
    assert "100.0% in the right place" in run("microarrays", tmp_path, "--pictures", tmp_path)
    open_bank(path := array_bank(tmp_path / "array.slidebank", 2, 2).path).cores()
    assert "A study's rows" in run("microarrays", "--timed", path)


def test_serial(run, data):
    crops = (f"sections/{name}-he.tif" for name in ("celiac-disease", "pdac-adrenal-invasion"))
    printed = run("serial", data(*crops))
    assert number(r"copies, 1: median ([\d.]+)", printed) < 50 and "1 of 1 refused" in printed
