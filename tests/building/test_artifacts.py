"""Pen, blur, glass and other stains stay out of the evidence, with the reason."""

import json
from functools import cache

import numpy as np
import pytest
import shapely
from PIL import Image, ImageFilter
from slides import write_svs

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import open_slide

SPOILED = Box(900, 1700, 700, 700)


def blurred(pixels):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(9)))


def under_ink(*color):
    return lambda pixels: (pixels * (np.array(color) / 255)).astype(np.uint8)


def quick_among(cases, *quick):
    return [pytest.param(case, marks=() if case in quick else pytest.mark.slow) for case in cases]


ON_THE_TISSUE = {"green pen": under_ink(40, 170, 110), "blue pen": under_ink(30, 70, 200), "blur": blurred}


@pytest.mark.parametrize("fault", quick_among(ON_THE_TISSUE, "green pen"))
def test_spoiled_tissue_is_flagged_and_never_cited(sample, tmp_path, fault):
    reason, spoil = fault.split()[-1], ON_THE_TISSUE[fault]
    with open_slide(sample) as slide:
        pixels = slide.read(Box(0, 0, slide.width, slide.height), (slide.width, slide.height)).copy()
    part = np.s_[SPOILED.y : SPOILED.bottom, SPOILED.x : SPOILED.right]
    pixels[part] = spoil(pixels[part])
    bank = build_bank(write_svs(tmp_path / "spoiled.svs", pixels))
    assert bank.summary()["excluded_mm2"][reason] > 0.05
    bank.export(tmp_path / "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert any(feature["properties"]["classification"]["name"] == f"Unknown: {reason}" for feature in features)
    spoiled = shapely.box(*SPOILED.edges)
    cited = [shapely.box(*p.box.edges) for found in Bank(bank.path).view.findings.values() for p in found.evidence]
    assert cited
    assert all(box.intersection(spoiled).area <= box.area / 2 for box in cited)


def test_plain_glass_has_no_findings(tmp_path):
    bank = build_bank(write_svs(tmp_path / "glass.svs", np.full((1200, 1200, 3), 242, np.uint8)))
    assert bank.summary()["tissue_mm2"] == 0
    assert {found["status"] for found in bank.signals()} == {"unknown"}
    assert bank.ask("Is there tumor?")["declined"]


@pytest.mark.parametrize(
    ("name", "cause"), [("OS-2-ndpi.ome.tif", "immunostain"), ("test3-TRITC 2 (560).ndpi", "fluorescence")]
)
def test_other_stains_are_refused(test_data, tmp_path, name, cause):
    with pytest.raises(SlideBankError, match=f"not H&E.*{cause}"):
        build_bank(test_data / "slides" / name, tmp_path / "other.slidebank")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["OS-1-detail.ome.tif", "HE_example.tif"])
def test_real_he_is_examined(test_data, tmp_path, name):
    summary = build_bank(test_data / "slides" / name, tmp_path / "he.slidebank", max_anchors=1).summary()
    assert summary["tissue_mm2"] > 0.03
    assert not {"pen", "blur"} & summary["excluded_mm2"].keys()


def tinted(*glass):
    return lambda pixels, radius: pixels * (np.array(glass) / 243)


def ringed(*ink):
    return lambda pixels, radius: pixels * (1 - np.clip(3 - abs(radius - 880) / 30, 0, 1) * (1 - np.array(ink) / 243))


def filled(grey, spoil):
    return lambda pixels, radius: np.where(radius < 900, spoil(pixels, radius), grey)


ON_THE_GLASS = {
    "warm": tinted(236, 220, 196),
    "pink": tinted(240, 212, 236),
    "dim": tinted(190, 196, 205),
    "black ring": ringed(35, 33, 38),
    "grey ring": ringed(110, 110, 115),
    "green ring": ringed(40, 150, 100),
    "bubble": lambda pixels, radius: pixels * (1 - 0.85 * np.exp(-(((radius - 850) / 30) ** 2))),
    "black fill": lambda pixels, radius: pixels * (radius < 800),
    "green ring in dark grey fill": filled(40, ringed(40, 150, 100)),
    "blue ring in grey fill": filled(70, ringed(30, 70, 200)),
}


@pytest.fixture(scope="module")
def tissue_mm2(sample, tmp_path_factory):
    with open_slide(sample) as slide:
        pixels = np.pad(
            slide.read(Box(900, 1700, 800, 800), (800, 800)), [(620, 620)] * 2 + [(0, 0)], constant_values=243
        )
    radius = np.hypot(*np.mgrid[-1020:1020, -1020:1020])[..., None].astype(np.float32)

    @cache
    def tissue_mm2(fault):
        spoiled = ON_THE_GLASS[fault](pixels, radius).clip(0, 255).astype(np.uint8) if fault else pixels
        return build_bank(write_svs(tmp_path_factory.mktemp("glass") / "a.svs", spoiled), max_anchors=1).summary()[
            "tissue_mm2"
        ]

    return tissue_mm2


@pytest.mark.parametrize("fault", quick_among(ON_THE_GLASS, "warm", "green ring in dark grey fill"))
def test_what_lies_on_the_glass_is_no_tissue(tissue_mm2, fault):
    assert tissue_mm2(fault) == pytest.approx(tissue_mm2(None), rel=0.05)


@pytest.mark.slow
def test_fill_between_two_scanned_pieces_is_no_tissue(sample, tmp_path):
    with open_slide(sample) as slide:
        piece = slide.read(Box(900, 1700, 768, 768), (768, 768))
    areas = []
    for fill in (243, 50):
        pixels = np.tile(np.pad(piece, [(384, 384)] * 2 + [(0, 0)], constant_values=fill), (1, 2, 1))
        areas.append(build_bank(write_svs(tmp_path / f"{fill}.svs", pixels), max_anchors=1).summary()["tissue_mm2"])
    assert areas[1] == pytest.approx(areas[0], rel=0.05)
