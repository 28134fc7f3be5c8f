"""`slidebank fit`, at the smallest sizes at which it learns."""

import json
import shutil

import numpy as np
import pytest
import yaml
from mosaics import Truth, dice, exported_shape
from PIL import Image
from slides import tissue
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.cli.app import app
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.models.figures import find_figures, load_mitosis_net
from napari_slidebank.tissue.heads import load_mapper

FOLDERS = {"Tumour": "tumor", "My glands": "mucosa", "Stroma": "stroma", "Fat": "adipose", "Lymphocytes": "lymphocytes"}


def slidebank(*words):
    return json.loads(CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False).stdout)


def copy_tiles(test_data, root, folders):
    for folder, tiles in folders.items():
        (root / folder).mkdir(parents=True)
        for file in sorted((test_data / "tiles/kather2016" / tiles).iterdir())[::6]:
            shutil.copy(file, root / folder)
    return root


@pytest.mark.slow
def test_a_labs_folders_become_a_head_that_builds(test_data, mosaic, mosaic_bank, tmp_path):
    tiles, head = copy_tiles(test_data, tmp_path / "tiles", FOLDERS | {"Empty": "empty"}), tmp_path / "lab.safetensors"
    card = slidebank("fit", tiles, "--mpp", 0.495, "--spots", 600, "--hold-out", "slide04", "--out", head)
    assert card["classes"] == ["adipose", "lymphocytes", "my_glands", "stroma", "tumor", "glass"]
    assert (card["held_out"], {"slide03", "slide04"} & set(card["fitted_on"])) == (["slide04"], {"slide03"})
    assert card["feature_space"] == mosaic_bank.view.provenance.feature_space

    bank = build_bank(mosaic, tmp_path / "own.slidebank", head=head, max_anchors=5)
    shown = {found["signal"]: (found["status"], found["impression"]) for found in bank.signals()}
    assert (shown["my_glands"], shown["tumor"]) == (("unknown", "suspected"),) * 2
    assert shown["necrosis"] == ("unknown", None)
    bank.set_has_tumor(True)
    bank.export(tmp_path / "out.geojson")
    assert dice(exported_shape(tmp_path / "out.geojson"), Truth.of(mosaic).shape("tumor")) > 0.85
    assert bank.summary()["tissue_mm2"] == pytest.approx(Truth.of(mosaic).mm2(), rel=0.1)


@pytest.mark.slow
def test_two_classes_are_fitted_on_an_encoder_whose_weights_must_stay(test_data, tmp_path):
    tiles = copy_tiles(test_data, tmp_path / "tiles", {"tumor": "tumor", "fat": "adipose"})
    options = ["--encoder", "facebook/dinov2-small", "--spots", 200, "--hold-out", "slide06"]
    head = slidebank("fit", tiles, "--mpp", 0.495, *options, "--out", tmp_path / "lab.safetensors")["file"]
    scored = slidebank("eval", tiles, "--mpp", 0.495, "--patient", "slide06", "--per-class", 6, "--head", head)
    assert scored["balanced_accuracy"] > 0.85 and not scored["caveat"]
    assert "flatter" in slidebank("eval", tiles, "--mpp", 0.495, "--per-class", 2, "--head", head)["caveat"]

    file = HeadFile.read(tmp_path / "lab.safetensors")
    with pytest.raises(SlideBankError, match="other weights"):
        load_mapper(HeadFile(file.data, file.card.model_copy(update={"encoder_checksum": "another"})))


@pytest.mark.parametrize(
    ("folders", "options", "cause"),
    [
        (["a", "glass"], "--mpp 0.5", "at least two"),
        (["fat", "Adipose"], "--mpp 0.5", "at least two"),
        ("ab", "", "--mpp"),
        ("ab", "--mpp 0.25", "32 µm across"),
        ("ab", "--mpp 0.5 --hold-out nobody", "No patient is called nobody"),
        ("ab", "--mpp 0.5 --hold-out p1", "Every tile of a is held out"),
        (["images"], "--nuclei --mpp 0.5 --hold-out p2", "No patient is called p2"),
        ("ab", "--recipe shipped", "--recipe goes with"),
        ("ab", "--mitoses --hold-out p1", "set in the recipe"),
    ],
)
def test_what_cannot_be_fitted_is_named(tmp_path, folders, options, cause):
    for name in folders:
        (tmp_path / name).mkdir()
        Image.fromarray(tissue(128, 128)).save(tmp_path / name / "p1_1.png")
    with pytest.raises(SlideBankError, match=cause):
        slidebank("fit", tmp_path, *options.split(), "--out", tmp_path / "lab.safetensors")


@pytest.mark.slow
def test_a_short_mitosis_fit_learns_real_figures(test_data, tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.training.mitoses.MINE_EVERY", 40)
    monkeypatch.setattr("napari_slidebank.training.loop.WARM_UP_STEPS", 10)
    (tmp_path / "figures").mkdir()
    files = sorted((test_data / "cells/mitoses").glob("*.jpg"))
    for file in files[:400:4]:
        shutil.copy(file, tmp_path / "figures")
    stroma = {"path": str(test_data / "regions/breast/images"), "mpp": 0.25, "fields": 1}
    recipe = {"steps": 60, "batch": 4, "figures": [{"folder": "figures"}], "tissue": [stroma]}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    slidebank("fit", tmp_path, "--mitoses", "--recipe", tmp_path / "recipe.yaml", "--out", tmp_path / "net")
    assert not (tmp_path / "net.checkpoint").exists()

    net, misses = load_mitosis_net(tmp_path / "net"), []
    for file in files[-200::5]:  # of other patients; each has a figure in its middle
        with Image.open(file) as image:
            found = find_figures(net, np.asarray(image.resize((88, 88))), least=-np.inf, look_again=False)
        misses.append(np.hypot(*(found[found[:, 2].argmax(), :2] - 44)))
    assert np.mean(np.array(misses) < 12) > 0.6  # by chance, 0.06


def test_dots_of_no_image_do_not_teach_that_there_are_no_nuclei(tmp_path):
    (tmp_path / "images").mkdir()
    Image.fromarray(tissue(128, 128)).save(tmp_path / "images/p1_1.png")
    (tmp_path / "dots.csv").write_text("image,x,y,type\np1_1,5,5,tumor\n")
    with pytest.raises(SlideBankError, match="names no image"):
        slidebank("fit", tmp_path, "--nuclei", "--mpp", 0.5, "--out", tmp_path / "cells")
