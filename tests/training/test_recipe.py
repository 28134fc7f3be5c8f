"""The shipped recipe from end to end, with a few tiles of each source and two steps for each fit."""

import json

import pytest
from training.stand_ins import write_data
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.cli import app
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.core.progress import Monitor
from napari_slidebank.training.head import fit_network_head, read_tiles
from napari_slidebank.training.labels import Tiles
from napari_slidebank.training.recipe import read_recipe

pytestmark = pytest.mark.slow


def test_the_shipped_recipe_resumes_and_its_head_builds(test_data, sample, tmp_path):
    data, out, folds = write_data(test_data, tmp_path), tmp_path / "head", tmp_path / "head.folds"
    recipe = read_recipe(data / "recipe.yaml")
    tiles = read_tiles(recipe, data, Monitor())
    assert set(tiles.source) == {"fields", *(images.name for images in recipe.sets)}
    assert tiles.allowed[tiles.source != "fields"].any(axis=(1, 2)).all()

    one_field_short = Tiles(*(column[1:] for column in tiles))
    with pytest.raises(SlideBankError, match="two benign cases with 20 labelled fields"):
        fit_network_head(recipe, one_field_short, folds, Monitor())
    stopping = Monitor(lambda event: "Fit b" in getattr(event, "text", "") and stopping.cancel.set())
    with pytest.raises(Cancelled):
        fit_network_head(recipe, tiles, folds, stopping)
    with pytest.raises(SlideBankError, match="a fit of other data"):
        fit_network_head(recipe.model_copy(update={"left_out": ["BS3"]}), tiles, folds, Monitor())

    command = ["fit", data, "--network", "--recipe", data / "recipe.yaml", "--out", out, "--json"]
    result = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    assert [fold for fold in ("a", "b", "c", "final") if f"Fit {fold}:" in result.stderr] == ["b", "c", "final"]
    assert json.loads(result.stdout)["credits"] == HeadFile.read().card.credits
    final, without_skin = HeadFile.read(out).card, HeadFile.read(folds / "a.safetensors").card
    assert {*final.fitted_on} - {*without_skin.fitted_on} == {"morphea", "PDAC-adrenal-invasion", "rings"}
    assert (final.calibration.false_present.cases, without_skin.calibration.false_present.cases) == (3, 2)
    assert build_bank(sample, tmp_path / "own.slidebank", head=out, max_anchors=1).summary()["examined_fraction"] == 1
