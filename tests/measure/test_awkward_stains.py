"""Immunostains as laboratories make them, drawn with known nuclei; and slides that are given the wrong stain."""

import numpy as np
import pytest
import shapely
from measure.drawn import slow_but
from PIL import Image
from scipy import ndimage
from skimage import draw

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.analyzers.positivity import IN_BROWN, own_threshold
from napari_slidebank.slide import open_slide
from napari_slidebank.slide.stain_check import why_not_he, why_not_immunostain
from napari_slidebank.slide.stains import DAB, HEMATOXYLIN

SIDE, NUCLEI = 512, 256  # at 0.5 µm per pixel
THIRD = [0, 0, 0.7]


def section(levels, counterstain=0.4, hue=HEMATOXYLIN, background=0, cytoplasm=0, carbon=False, white=(242, 242, 242)):
    """Nuclei in equal shares of these densities of DAB."""
    random, labels = np.random.default_rng(1), np.zeros((SIDE, SIDE), int)
    for number, place in enumerate(np.ndindex(16, 16), 1):
        middle = 32 * np.array(place) + 16 + random.uniform(-3, 3, 2)
        labels[draw.ellipse(*middle, 9, 7, labels.shape, random.uniform(0, 3))] = number
    mottle = ndimage.gaussian_filter(random.normal(size=labels.shape), 4)
    mottle = (1 + 0.3 * mottle / mottle.std()).clip(0)
    dab = np.r_[0, random.permutation(np.resize(levels, NUCLEI))][labels]
    blue = counterstain * np.where(labels, 1, 0.15 * mottle)
    brown = background + np.where(labels, dab, cytoplasm * mottle)
    density = blue[..., None] * hue + brown[..., None] * DAB
    for corner in 32 * random.integers(1, 16, (40 if carbon else 0, 2)):
        density[draw.disk(corner, 6)] += 1.2
    light = 10 ** -ndimage.gaussian_filter(density, (1, 1, 0))
    return (white * light + random.normal(0, 1, light.shape)).clip(0, 255).astype(np.uint8)


def built(pixels, folder, stain="nuclear"):
    Image.fromarray(pixels).save(folder / "slide.png")
    return build_bank(folder / "slide.png", mpp=0.5, stain=stain)


def value(bank, name="positive_share"):
    return next(one["value"] for one in bank.measure() if one["name"] == name)


FLAWS = [
    ([0], {}, 0),
    ([0], {"carbon": True}, 0),
    ([0], {"cytoplasm": 0.3}, 0),
    ([0], {"counterstain": 0.9, "hue": np.array([0.6, 0.7, 0.39])}, 0),
    ([0, 0, 0.2], {}, 33),
    (THIRD, {"carbon": True}, 33),
    (THIRD, {"cytoplasm": 0.25}, 33),
    (THIRD, {"background": 0.3}, 33),
    (THIRD, {"counterstain": 0.1}, 33),
    (THIRD, {"white": (150, 145, 130)}, 33),
    ([0.2, 1.3], {}, 100),
]


@pytest.mark.parametrize(("levels", "flaw", "share"), slow_but({5, 6}, FLAWS), ids=str)
def test_the_share_is_that_of_the_drawn_nuclei(levels, flaw, share, tmp_path):
    bank = built(section(levels, **flaw), tmp_path)
    assert value(bank) == pytest.approx(share, abs=2.5)
    assert bank.cells()["cells"] == pytest.approx(NUCLEI, rel=0.05)


def test_weak_nuclei_among_strong_ones_are_positive(tmp_path):
    assert value(built(section([0.25, 0.5, 0.9, 0.9]), tmp_path), "h_score") == pytest.approx(225, abs=6)


def keratin():
    """Nests of mottled brown cytoplasm, whose negative nuclei are pale holes."""
    random, picture = np.random.default_rng(2), section([0])
    mottle = ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), 3)
    nests = ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), 16) > 0
    dab = (0.5 + 0.15 * mottle / mottle.std()) * (nests & (picture[..., 0] > 170))
    return (picture * 10 ** -(ndimage.gaussian_filter(dab, 1)[..., None] * DAB)).astype(np.uint8)


@pytest.mark.parametrize("pixels", [keratin, lambda: section([0, 0.9], cytoplasm=0.5)], ids=["keratin", "deep brown"])
def test_nuclei_that_cannot_be_told_from_the_brown_around_them_give_no_index(pixels, tmp_path):
    bank = built(pixels(), tmp_path)
    indices = [one for one in bank.measure() if one["name"] in ("positive_share", "h_score")]
    assert [(one["value"], one["reason"]) for one in indices] == [(None, IN_BROWN)] * 2
    cells = bank.cells(tmp_path / "cells.csv")
    assert (list(cells["types"]), cells["warnings"][0]) == (["unknown"], IN_BROWN)
    assert "positive" not in (tmp_path / "cells.csv").read_text()


@pytest.mark.slow
def test_each_region_is_judged_by_its_own_brown(tmp_path):
    bank = built(np.hstack([section(THIRD), np.full((SIDE, 256, 3), 242, np.uint8), keratin()]), tmp_path)
    for name, left in (("nuclear", 0), ("keratin", SIDE + 256)):
        (tmp_path / f"{name}.geojson").write_text(shapely.to_geojson(shapely.box(left, 0, left + SIDE, SIDE)))
        bank.region(name, tmp_path / f"{name}.geojson")
    assert value(bank.within("nuclear")) == pytest.approx(33, abs=2.5)
    assert value(bank.within("keratin")) is None
    assert list(bank.within("keratin").cells()["types"]) == ["unknown"]
    bank.edit(tmp_path / "keratin.geojson", class_name="excluded")
    assert value(bank) == pytest.approx(33, abs=2.5)


@pytest.mark.slow
def test_an_excluded_control_does_not_set_the_threshold(tmp_path):
    glass = np.full((SIDE, 600, 3), 242, np.uint8)
    bank = built(np.hstack([section([0, 0, 0.18]), glass, section([0, 1.4])]), tmp_path)
    (tmp_path / "control.geojson").write_text(shapely.to_geojson(shapely.box(800, 0, 2 * SIDE + 600, SIDE)))
    bank.edit(tmp_path / "control.geojson", class_name="excluded")
    assert value(bank) == pytest.approx(33, abs=2.5)


def test_the_threshold_follows_the_strength_of_the_stain_within_its_limits():
    thresholds = [own_threshold(np.array([0, 0, strong, strong])) for strong in (0, 0.3, 1, 2)]
    assert thresholds == pytest.approx([0.1, 0.1, 0.2, 0.3])


def test_he_is_not_built_as_an_immunostain(tmp_path):
    pink = section([0]) * np.array([0.96, 0.7, 0.87])
    with pytest.raises(SlideBankError, match="like H&E"):
        built(pink.astype(np.uint8), tmp_path, "ki67")
    assert not list(tmp_path.glob("*.slidebank*"))


@pytest.mark.parametrize("collagen", [(130, 170, 215), (120, 185, 170)])
def test_a_trichrome_is_not_built_as_he(collagen, tmp_path):
    is_cell = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(SIDE, SIDE)), 5) > 0
    with pytest.raises(SlideBankError, match="trichrome"):
        built(np.where(is_cell[..., None], (205, 90, 125), collagen).astype(np.uint8), tmp_path, "he")


def test_packed_lymphocytes_are_not_fluorescence():
    assert why_not_he(np.full((64, 64, 3), (70, 12, 95), np.uint8)) is None


@pytest.mark.parametrize("names", ["bs3-he.tif", pytest.param("*.tif", marks=pytest.mark.slow)])
def test_real_he_is_taken_for_he_and_for_no_immunostain(test_data, names):
    sections = sorted((test_data / "sections").glob(names))
    assert sections
    for path in sections:
        with open_slide(path) as slide:
            thumbnail = slide.thumbnail(2048)
        assert why_not_he(thumbnail) is None, path.name
        assert why_not_immunostain(thumbnail), path.name
