"""Searches that need no text model."""

import json
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from mosaics import Truth
from PIL import Image
from typer.testing import CliRunner

from napari_slidebank import SlideBankError
from napari_slidebank.bank.grid import Grid
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.map_card import SPOT_CARD
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.edit.teaching import Mark, teach
from napari_slidebank.evidence.search import more_like, search
from napari_slidebank.evidence.search.searching import mapped_signal
from napari_slidebank.tissue.places import best_places


@pytest.mark.parametrize(("phrase", "tissue"), [("Tumour", "tumor"), ("areas of fat", "adipose")])
def test_a_mapped_phrase_finds_its_tissue(mosaic, mosaic_bank, phrase, tissue):
    result = search(mosaic_bank, phrase, Monitor(), top_k=5)
    boxes, scores = zip(*result.hits, strict=True)
    assert len(boxes) == 5
    assert Truth.of(mosaic).share_on(tissue, boxes) == 1
    assert list(scores) == sorted(scores, reverse=True)
    assert result.heat.shape == mosaic_bank.view.grid.shape
    assert np.isnan(result.heat[~mosaic_bank.view.tissue_map.tissue]).all()


@pytest.mark.parametrize("phrase", ["fat necrosis", "no fat", "adenocarcinoma", "tumor in a vessel", "fat and tumor"])
def test_a_phrase_that_says_more_than_a_signal_is_free_text(sample_bank, phrase):
    assert mapped_signal(sample_bank.view, phrase) is None


def test_what_is_not_there_is_said_to_be_unlikely(sample_bank):
    assert "No patch is likely" in search(sample_bank, "necrosis", Monitor()).how


def test_a_taught_signal_is_searched_on_its_map(mosaic, mosaic_bank):
    truth = Truth.of(mosaic)
    sides = {True: ["mucosa"], False: ["tumor", "stroma", "adipose", "lymphocytes"]}
    marks = [Mark(geometry=f"POINT ({x} {y})", positive=p) for p in sides for x, y in truth.points(sides[p], 8)]
    teach(mosaic_bank, "regular crypts", marks)
    result = search(mosaic_bank, "Regular crypts", Monitor(), top_k=5)
    assert "tissue map" in result.how
    assert truth.share_on("mucosa", [hit.box for hit in result.hits]) == 1


def test_rejected_tissue_is_no_longer_found(mosaic_bank):
    mosaic_bank.review("adipose", "absent")
    assert all(hit.score < 0.5 for hit in search(mosaic_bank, "fat", Monitor()).hits)


def test_more_like_finds_the_same_tissue_elsewhere(mosaic, mosaic_bank):
    example = search(mosaic_bank, "lymphocytes", Monitor()).hits[0].box
    boxes = [hit.box for hit in more_like(mosaic_bank, example, top_k=5).hits]
    assert Truth.of(mosaic).share_on("lymphocytes", boxes) >= 0.8
    assert not any(map(example.intersection, boxes))


@pytest.mark.parametrize("box", [Box(100, 2000, 256, 256), Box(10**6, 0, 256, 256), Box(900, 900, -5, 0)])
def test_more_like_needs_tissue(sample_bank, box):
    with pytest.raises(SlideBankError, match="no examined tissue"):
        more_like(sample_bank, box)


def test_places_lie_on_the_slide_and_apart():
    grid = Grid(1510, 1210, (0.5, 0.5), SPOT_CARD)
    heat = np.random.default_rng(0).uniform(-1, 1, grid.shape).astype(np.float32)
    avoided = Box(0, 0, 400, 400)
    boxes = [hit.box for hit in best_places(heat, grid, 100, [avoided])]
    assert len(boxes) > 5
    assert all(box.intersection(grid.bounds) == box for box in boxes)
    assert not any(a.intersection(b) for a, b in combinations([avoided, *boxes], 2))


def test_the_command_prints_boxes_and_a_heat_map_without_torch(sample_bank, tmp_path):
    code = (
        "import sys; from napari_slidebank.cli import app; app(standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    words = ["search", sample_bank.path, "stroma", "--top-k", "3", "--json", "--heat-map", tmp_path / "heat.png"]
    hits = json.loads(subprocess.run([sys.executable, "-c", code, *words], capture_output=True, check=True).stdout)
    assert [sorted(hit) for hit in hits] == [["box", "score"]] * 3
    with Image.open(tmp_path / "heat.png") as picture:
        x, y = np.multiply(Box(*hits[0]["box"]).center, picture.height / sample_bank.view.slide.height)
        red, _, blue = picture.getpixel((int(x), int(y)))
    assert red > blue + 50
    like = CliRunner().invoke(app, ["search", str(sample_bank.path), "--like", str(hits[0]["box"]), "--json"])
    assert len(json.loads(like.stdout)) == 10


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either a phrase"),
        ([" ?! "], "Give a word"),
        (["fat " * 200], "at most 500"),
        (["fat", "--top-k", "0"], "from 1 to 200"),
        (["--like", "1,2,3"], "four whole numbers"),
        (["fat", "--heat-map", "heat.svs"], "saved as .png"),
    ],
)
def test_bad_input_is_explained(sample_bank, words, message):
    with pytest.raises(SlideBankError, match=message):
        CliRunner().invoke(app, ["search", str(sample_bank.path), *words], catch_exceptions=False)
