"""The command line's contract."""

import json
import subprocess
import sys

import pytest
import shapely
from PIL import Image
from shapes import middle_of, write_shapes
from slides import tissue, write_strip, write_svs
from typer.testing import CliRunner

from napari_slidebank.cli import app, main

COMMANDS_THEN_MODULES = """
import json, sys
from napari_slidebank.cli import main
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    try:
        main()
    except SystemExit as stop:
        assert not stop.code, words
print(*sys.modules)
"""


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def printed(*words):
    finished = run(*words, "--json")
    assert finished.exit_code == 0, finished.exception
    return json.loads(finished.stdout)


def in_a_new_process(*commands):
    """What they print, and the modules that they load."""
    command = [sys.executable, "-c", COMMANDS_THEN_MODULES, json.dumps(commands, default=str)]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    text, modules = finished.stdout.rstrip().rsplit("\n", 1)
    return text, set(modules.split())


def test_a_build_and_a_question_load_only_what_they_use(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")  # a console without the answer's symbols
    slide = write_strip(tmp_path / "strip.svs", sample)
    text, modules = in_a_new_process(["build", slide], ["ask", slide, "How much tissue is there?"])
    assert "mm?" in text
    assert not modules & {"torch", "sklearn", "matplotlib", "dask", "rich", "napari_slidebank.report"}
    assert not modules & {f"scipy.{name}" for name in ("stats", "signal", "optimize", "interpolate")}


@pytest.mark.slow
def test_no_work_on_a_counted_bank_loads_torch(sample, sample_bank, tmp_path):
    bank, shapes = sample_bank.path, write_shapes(tmp_path / "a.geojson", tumor=[middle_of(sample_bank, "stroma")])
    run("cells", bank)
    _, modules = in_a_new_process(
        ["info", sample],
        ["build", sample, "--bank", bank],
        ["review", bank, "stroma", "--status", "absent"],
        ["edit", bank, "--shapes", shapes, "--learn"],
        ["region", bank, "core 1", "--shapes", shapes],
        ["ask", bank, "How much tumor is there?", "--region", "core 1"],
        ["lesson", bank, "--out", tmp_path / "lesson.json"],
        ["export", bank, tmp_path / "out.geojson"],
        ["cells", bank, "--out", tmp_path / "cells.csv"],
        *([verb, bank] for verb in ("signals", "measure", "undo", "redo")),
    )
    assert "torch" not in modules


@pytest.mark.slow
def test_the_demo_writes_a_bank_an_export_and_a_picture(tmp_path):
    demo = printed("demo", "--out", tmp_path / "new", "--no-window")
    assert [answer["declined"] for answer in demo["answers"]] == [False, False, True, False, True]
    assert "is not tumor" in demo["decision"] and demo["answers"][3]["answer"].startswith("No")
    assert json.loads((tmp_path / "new/sample.geojson").read_text())["features"]
    with Image.open(demo["overview"]) as picture:
        assert min(picture.size) > 500


def test_info_and_a_build_that_has_nothing_to_do(sample, sample_bank):
    info = printed("info", sample)
    assert (info["width"], info["height"], info["levels"], info["mpp"]) == (2220, 2967, 1, 0.499)
    built = printed("build", sample, "--bank", sample_bank.path)
    assert built["resumed"]
    assert {"bank", "tissue_mm2", "examined_fraction", "composition", "tumor_diameter_mm"} <= built.keys()


def test_signals_and_questions(sample_bank, tmp_path):
    sample_bank.review("stroma", "present")
    stroma = next(found for found in printed("signals", sample_bank.path) if found["signal"] == "stroma")
    assert stroma["status"] == "present"
    assert len(stroma["evidence"][0]["box"]) == 4
    (tmp_path / "list.txt").write_text("Is there stroma?\n\nHow long will the patient live?\n")
    first, second = printed("ask", sample_bank.path, "--questions", tmp_path / "list.txt")
    assert {"answer", "option", "declined", "reason", "concepts", "scores", "evidence"} <= first.keys()
    assert {"level", "box", "probabilities", "vote"} <= first["evidence"][0].keys()
    assert (first["declined"], second["declined"]) == (False, True)


def test_the_export_is_what_qupath_imports(sample_bank, tmp_path):
    count = printed("export", sample_bank.path, tmp_path / "out.geojson")["features"]
    text = (tmp_path / "out.geojson").read_text()
    features = json.loads(text)["features"]
    assert len({feature["id"] for feature in features}) == count
    assert "null" not in text
    for feature in features:
        shape, properties = shapely.geometry.shape(feature["geometry"]), feature["properties"]
        assert shape.is_valid
        assert shape.geom_type in ("Polygon", "MultiPolygon")
        assert shapely.box(0, 0, 2220, 2967).covers(shape)
        assert [type(channel) for channel in properties["classification"]["color"]] == [int] * 3
        assert all(isinstance(value, str) for value in properties["metadata"].values())
        assert all(isinstance(value, int | float) for value in properties["measurements"].values())


def test_a_review_and_its_undoing(sample_bank):
    assert printed("review", sample_bank.path, "stroma", "--status", "absent")["by_user"]
    assert printed("undo", sample_bank.path)["undone"] is True


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["build", "no size.svs"], "--mpp"),
        (["build", "missing.svs"], "missing.svs"),
        (["ask", "no size.svs", "Is there tumor?"], "bank"),
        (["cells", "no size.svs", "--retype", "10,10"], "X,Y=TYPE"),
    ],
)
def test_bad_input_is_one_sentence(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.setattr("atexit.register", lambda _: None)
    monkeypatch.setattr(sys, "argv", ["slidebank", *words, "--json"])
    monkeypatch.chdir(tmp_path)
    write_svs(tmp_path / "no size.svs", tissue(600, 500), mpp=None)
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 1
    output, errors = capsys.readouterr()
    assert output == "" and cause in errors and len(errors.splitlines()) == 1


def test_editing_learning_and_regions(sample_bank, tmp_path):
    bank, square = sample_bank.path, middle_of(sample_bank, "stroma")
    shapes = write_shapes(tmp_path / "shapes.geojson", tumor=[square])
    assert printed("edit", bank, "--shapes", shapes, "--learn")["composition"]["tumor"] > 0
    named = printed("region", bank, "core 1", "--shapes", shapes)
    assert [named] == printed("region", bank) and named["name"] == "core 1"
    assert named["tissue_mm2"] == pytest.approx(0.16**2, rel=0.25)
    assert printed("ask", bank, "How much tumor is there?", "--region", "Core 1")["answer"].startswith("Tumor: 100%")
    assert printed("lesson", bank, "--out", tmp_path / "lesson.json")["classes"] == ["tumor"]
    assert [printed(verb, bank)["step"] for verb in ("undo", "undo", "redo")][1:] == ["the edit", "the edit"]
    assert "no region called core 1" in str(run("signals", bank, "--region", "core 1").exception)


def test_measuring_and_counting(sample_bank, tmp_path):
    measured = {one["name"]: one for one in printed("measure", sample_bank.path)}
    assert {"name", "value", "unit", "interval", "region", "evidence", "parts"} <= measured["tissue_area"].keys()
    assert measured["cell_density"]["value"] > 100
    assert "Tissue area" in run("measure", sample_bank.path).stdout
    count = printed("cells", sample_bank.path)["cells"]
    assert printed("cells", sample_bank.path, "--out", tmp_path / "cells.csv")["cells"] == count
    assert len((tmp_path / "cells.csv").read_text().splitlines()) == count + 1


@pytest.mark.slow
def test_a_count_prints_only_json(sample_bank):
    assert json.loads(in_a_new_process(["cells", sample_bank.path, "--json"])[0])["cells"]
