"""Strokes teach tumor on an immunostain, whether or not it is brown."""

import json
import shutil

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy import ndimage
from skimage import draw

from napari_slidebank import build_bank, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.classes import KEYED, meaning, offered_classes
from napari_slidebank.slide.stains import DAB, HEMATOXYLIN

BAND = 192  # µm, and pixels
KINDS = ("brown tumor", "stroma", "blue tumor", "brown lymphocytes")


@pytest.fixture(scope="module")
def bands(tmp_path_factory):
    """A band of each kind, from top to bottom."""
    random, (blue, brown) = np.random.default_rng(0), np.zeros((2, 4 * BAND, 512))
    for number, kind in enumerate(KINDS):
        radii, pitch = ((5, 4), 15) if "tumor" in kind else ((1.5, 6), 22) if kind == "stroma" else ((2.7, 2.7), 11)
        for place in np.mgrid[number * BAND + 6 : (number + 1) * BAND : pitch, 0:512:pitch].reshape(2, -1).T:
            y, x = place + random.uniform(-2, 2, 2)
            brown[draw.disk((y, x), radii[0] + 2.5, shape=brown.shape)] = 0.5 * kind.startswith("brown")
            nucleus = draw.ellipse(y, x, *radii, blue.shape, random.uniform(0, 0.5))
            blue[nucleus], brown[nucleus] = 0.35, 0
    density = (blue + 0.06)[..., None] * HEMATOXYLIN + brown[..., None] * DAB
    pixels = 242 * 10 ** -ndimage.gaussian_filter(density, (0.5, 0.5, 0)) + random.normal(0, 1, density.shape)
    path = tmp_path_factory.mktemp("bands") / "bands.png"
    Image.fromarray(np.pad(pixels.astype(np.uint8), ((0, 64), (0, 0), (0, 0)), constant_values=242)).save(path)
    return build_bank(path, mpp=1, stain="membrane").path


@pytest.mark.parametrize("other", ["Stroma", "Not tumor"])
def test_the_strokes_and_not_the_brown_decide_what_is_tumor(bands, other, tmp_path):
    strokes = [
        {
            "type": "Feature",
            "geometry": shapely.geometry.mapping(shapely.box(60, (number + 0.5) * BAND, 180, (number + 0.6) * BAND)),
            "properties": {"name": "Tumor" if "tumor" in kind else other},
        }
        for number, kind in enumerate(KINDS)
    ]
    (tmp_path / "strokes.geojson").write_text(json.dumps(strokes))
    bank = open_bank(shutil.copy(bands, tmp_path))
    bank.edit(tmp_path / "strokes.geojson", learn=True)
    tumor = Bank(bank.path).view.tissue_map.mask("tumor")[: 4 * BAND // 8, 32:]  # the half without strokes
    assert tumor.reshape(4, -1).mean(axis=1) == pytest.approx([1, 0, 1, 0], abs=0.15)
    answer = bank.ask("What share of tumor cells is positive?")
    assert "that you taught" in answer["answer"] + answer["details"]


def test_a_key_gives_the_same_class_on_every_stain(bands, sample_bank):
    he, stained = sample_bank.view, Bank(bands).view
    keyed = [[meaning(view, name) for name in offered_classes(view)[: len(KEYED)]] for view in (he, stained)]
    assert keyed[0] == keyed[1]
    assert keyed[1][6] == ("deny", "tumor")
