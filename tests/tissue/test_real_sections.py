"""Whole slides of the two cases that the shipped network must never be fitted on."""

import numpy as np
import pytest
from labelled import is_other, is_tumor, lung_fields
from mosaics import exported_shape

from napari_slidebank import open_bank
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.training.recipe import read_recipe

LUNG = "lung-squamous-cell-carcinoma"


@pytest.fixture
def built(real_bank, tmp_path):
    def built(name, has_tumor=None, **options):
        bank = open_bank(real_bank(f"slides/{name}", tmp_path, **options).path)
        if has_tumor:
            bank.set_has_tumor(True)
        bank.export(tmp_path / "out.geojson")
        return bank, lambda name: exported_shape(tmp_path / "out.geojson", name)

    return built


def shares(shape, scan, wanted):
    return np.array([shape.intersection(box).area / box.area for box in lung_fields(scan, wanted)])


def test_the_shipped_network_is_that_of_its_recipe():
    recipe, card = read_recipe(), HeadFile.read().card
    assert set(card.credits) == {recipe.fields.credit, *(one.credit for one in recipe.sets)} - {""}
    assert all(map(recipe.is_fitted, card.fitted_on)) and not any(map(recipe.is_fitted, card.held_out))
    assert {"erosion", LUNG} <= set(card.held_out) - set(card.fitted_on)


@pytest.mark.slow
def test_a_known_carcinoma_is_outlined(built):
    bank, exported = built("lung-carcinoma-cores.tif", has_tumor=True)
    assert next(one["value"] for one in bank.measure() if one["name"] == "tumor_foci") < 15  # specks join their beds
    assert bank.set_has_tumor(None)["impression"] == "suspected"
    assert np.mean(shares(exported("Tumor"), "he1", is_tumor) >= 0.1) >= 0.8
    assert shares(exported("Tumor"), "he1", is_other).mean() < 0.15


@pytest.mark.slow
def test_its_pale_pieces_are_necrosis(built, tmp_path):
    bank, exported = built("lung-carcinoma-necrosis.tif")
    assert bank.ask("Is there necrosis?", ["yes", "no"], force=True)["option"] == "yes"
    bank.review("necrosis", "present")
    bank.export(tmp_path / "out.geojson")
    assert shares(exported("Necrosis"), "he3", lambda tenths: tenths["necrosis"] >= 7).mean() > 0.6
    assert (
        shares(exported("Necrosis"), "he3", lambda tenths: tenths["tumor"] >= 5 and not tenths["necrosis"]).max() < 0.1
    )


@pytest.mark.slow
def test_a_gastric_erosion_is_no_cancer_and_has_no_fat(built):
    bank, exported = built("stomach-erosion.tif", mpp=0.5)
    found = {one["signal"]: one for one in bank.signals()}
    assert (found["tumor"]["status"], found["adipose"]["status"]) == ("unknown", "absent")
    assert found["normal_epithelium"]["impression"] == "suspected"
    assert bank.summary()["suspicious_mm2"] < 0.05 * bank.summary()["tissue_mm2"]
    assert exported("Tumor").is_empty
