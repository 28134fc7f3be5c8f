"""Heads, banks and saved signals of the spot classifier go on working beside the network."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import shapely
from mosaics import Truth, dice, exported_shape
from sklearn.linear_model import LogisticRegression

from napari_slidebank import build_bank, open_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.lessons import apply_saved
from napari_slidebank.evidence.edit.teaching import Mark, teach
from napari_slidebank.slide import open_slide
from napari_slidebank.tissue.heads import load_mapper, read_head

pytestmark = pytest.mark.slow  # that head needs DINOv2


@pytest.fixture(scope="module")
def _spot_bank(mosaic, spot_head, tmp_path_factory):
    return build_bank(mosaic, tmp_path_factory.mktemp("spots") / "old.slidebank", head=spot_head, max_anchors=6).path


@pytest.fixture
def spot_bank(_spot_bank, tmp_path):
    return Bank(shutil.copy(_spot_bank, tmp_path))


def test_a_spot_head_gives_what_the_release_that_made_it_gave(sample, spot_head):
    head = read_head(spot_head)
    with open_slide(sample) as slide:
        spot = load_mapper(head).look(slide.read(Box(1050, 1900, 150, 150), (42, 42)), np.ones((1, 1), bool))
    assert head.card.feature_space == "facebook/dinov2-small, 4 layers, 42 px"
    assert spot.features[0, :4] == pytest.approx([-2.004, 3.451, -1.283, -0.455], abs=0.02)
    assert spot.probabilities[0, 0, 2, -2:] == pytest.approx([0.915, 0.079], abs=0.01)
    assert spot.novelty == pytest.approx([0.898], abs=0.01)


def test_a_spot_head_maps_on_its_own_grid(mosaic, spot_bank, tmp_path):
    spot_bank.set_has_tumor(True)
    open_bank(spot_bank.path).export(tmp_path / "out.geojson")
    assert dice(exported_shape(tmp_path / "out.geojson"), Truth.of(mosaic).shape("tumor")) > 0.88
    assert spot_bank.view.grid.card.square_um == 25
    assert not spot_bank.view.findings["tumor"].calibrated


def test_a_bank_of_the_old_weights_asks_for_a_rebuild_and_keeps_its_reviews(mosaic, spot_bank):
    assert "Build it again" in open_bank(spot_bank.path).summary()["warnings"][0]
    anchor = spot_bank.view.findings["stroma"].anchors[0].id
    spot_bank.review("calcification", "present", anchor=anchor, note="Coarse")
    spot_bank.set_has_tumor(False)
    assert build_bank(mosaic, spot_bank.path, max_anchors=6).summary()["warnings"] == []
    view = spot_bank.view
    assert (view.grid.card.square_um, view.anchors[anchor].findings["calcification"].note) == (8, "Coarse")
    assert [view.findings[name].status for name in ("tumor", "calcification")] == ["absent", "present"]


def test_a_saved_signal_finds_the_same_tissue_on_the_networks_features(mosaic, spot_bank, mosaic_bank, tmp_path):
    truth = Truth.of(mosaic)
    view, features = spot_bank.view, spot_bank.view.build.features
    shown = features.means(view.grid.covered_by(truth.shape("mucosa"))) > 0.5
    fitted = LogisticRegression(max_iter=500).fit(features.vectors.astype(float), shown)
    saved = {"format": 1, "signal": "crypts", "weights": fitted.coef_[0].tolist(), "bias": fitted.intercept_[0]}
    (tmp_path / "crypts.json").write_text(json.dumps(saved | {"feature_space": view.provenance.feature_space}))
    apply_saved(spot_bank, tmp_path / "crypts.json")
    assert apply_saved(mosaic_bank, tmp_path / "crypts.json").status == "present"
    before, after = (
        shapely.union_all(bank.view.grid.outline(bank.view.tissue_map.mask("crypts")))
        for bank in (spot_bank, mosaic_bank)
    )
    assert dice(before, after) > 0.85
    build_bank(mosaic, spot_bank.path, max_anchors=6)
    assert dice(before, shapely.union_all(spot_bank.view.grid.outline(spot_bank.view.tissue_map.mask("crypts")))) > 0.85


def test_marks_are_learnt_from_again_under_another_head(mosaic, spot_bank):
    truth, sides = Truth.of(mosaic), {True: ["mucosa"], False: ["tumor", "stroma", "adipose", "lymphocytes"]}
    marks = [
        Mark(geometry=shapely.Point(at).wkt, positive=side) for side in sides for at in truth.points(sides[side], 8)
    ]
    space, width = spot_bank.view.provenance.feature_space, spot_bank.view.build.features.vectors.shape[1]
    old = {"signal": "old", "feature_space": space, "weights": [0] * width, "bias": -6}
    with closing(sqlite3.connect(spot_bank.path)) as database, database:
        record = json.dumps(old | {"marks": [mark._asdict() for mark in marks]})
        database.execute("INSERT INTO entries (kind, record) VALUES ('taught', ?)", (record,))
    teach(spot_bank, "crypts", marks)
    build_bank(mosaic, spot_bank.path, max_anchors=6)
    for signal in ("old", "crypts"):
        found = shapely.union_all(spot_bank.view.grid.outline(spot_bank.view.tissue_map.mask(signal)))
        assert dice(found, truth.shape("mucosa")) > 0.75
