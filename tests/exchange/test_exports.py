"""An export opens tidily, holds what was chosen, and comes back as edits."""

import json

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, with_cells
from scipy import ndimage
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.cli import app
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.specks import without_specks

# At 1 µm a pixel: two cores, a tumor with specks beside it, and far off a small focus that is all specks.
CORES = shapely.box(400, 400, 5400, 1200), shapely.box(400, 2000, 3400, 2800)
NEST = shapely.Point(1500, 800).buffer(350).difference(shapely.box(1488, 784, 1512, 808))
SPECKS = [shapely.box(x, 640, x + 24, 664) for x in range(2000, 4000, 160)]
FOCUS = shapely.union_all([shapely.box(x, y, x + 32, y + 32) for x in range(2400, 2700, 48) for y in (2400, 2448)])


@pytest.fixture
def cores(tmp_path):
    tumor = shapely.union_all([NEST, *SPECKS, FOCUS])
    return drawn_bank(tmp_path / "cores.slidebank", (5600, 3000), stroma=shapely.union_all(CORES), tumor=tumor)


def export(bank, *words):
    out = bank.path.with_suffix(".geojson")
    CliRunner().invoke(app, ["export", str(bank.path), str(out), *words], catch_exceptions=False)
    features = json.loads(out.read_text())["features"]
    return [one["properties"] | {"shape": shapely.geometry.shape(one["geometry"])} for one in features]


def of_class(features, name):
    return [one for one in features if one["classification"]["name"] == name]


@pytest.mark.parametrize("seed", range(3))
def test_labels_keep_their_areas_without_their_specks(seed):
    noise = np.random.default_rng(seed).normal(size=(3, 200, 200))
    labels = (ndimage.gaussian_filter(noise, (0, 6, 6)) + noise / 60).argmax(axis=0).astype(np.int16) + 1
    free = np.ones(labels.shape, bool)
    free[:20] = False
    tidied = without_specks(labels, free, free, ~free, 30, {1: 0.25, 2: 0.25, 3: 0.25})
    assert (tidied[:20] == labels[:20]).all() and (tidied == labels).mean() > 0.8
    for label in (1, 2, 3):
        before, after = (np.bincount(ndimage.label(one[20:] == label)[0].ravel())[1:] for one in (labels, tidied))
        assert (before < 30).sum() > 100 and after.min() >= 30
        assert after.sum() == pytest.approx(before.sum(), rel=0.01)


def test_a_class_is_one_annotation_of_its_measured_area_without_specks_but_with_every_focus(cores):
    features = export(cores)
    (tumor,) = of_class(features, "Tumor")
    assert {one["objectType"] for one in features if one["metadata"]["kind"] in ("anchor", "patch")} == {"detection"}
    assert {one["objectType"] for one in export(cores, "--only", "anchors")} == {"annotation"}
    measured = cores.view.record.extents["tumor"].area_mm2
    assert tumor["shape"].is_valid and tumor["shape"].area / 1e6 == pytest.approx(measured, rel=0.005)
    assert tumor["measurements"]["Area mm^2"] == pytest.approx(measured, abs=1e-4)
    assert not tumor["shape"].intersects(shapely.union_all(SPECKS)) and tumor["shape"].contains(NEST.centroid)
    assert all(tumor["shape"].contains(speck.centroid) for speck in FOCUS.geoms)
    (stroma,) = (one["shape"] for one in features if one["metadata"].get("signal") == "stroma")
    assert stroma.contains(SPECKS[3]) and stroma.intersection(tumor["shape"]).area < 1
    pieces = of_class(export(cores, "--detailed"), "Tumor")
    assert len(pieces) > 1 and shapely.union_all([one["shape"] for one in pieces]).contains(SPECKS[3].centroid)


def test_each_cores_line_has_its_own_length(cores):
    lines = [one for one in export(cores, "--only", "measurements") if one["name"].startswith("Core length")]
    assert [one["name"] for one in lines] == ["Core length, piece 1: 5.0 mm", "Core length, piece 2: 3.0 mm"]
    assert [one["measurements"]["Core length, mm"] for one in lines] == pytest.approx([5, 3], abs=0.05)


@pytest.mark.slow
def test_the_user_chooses_what_goes_in(cores):
    random = np.random.default_rng(0)
    cells = np.concatenate([scatter(NEST, 4000, "epithelial", random), scatter(CORES[0], 500, "other", random)])
    public = open_bank(with_cells(cores, cells).path)
    public.note("Edge", at=(1800, 800)), public.star((1200, 500, 600, 600), "The nest")
    dissected = public.macrodissect(30)
    features = export(cores)
    assert [of_class(features, name)[0]["name"] for name in ("Note", "Starred field")] == ["Edge", "A: The nest"]
    assert dissected["value"] in of_class(features, "Macrodissection")[0]["measurements"].values()
    assert [one["name"] for one in export(cores, "--only", "Tumour, notes")] == ["Tumor", "Edge"]
    left = export(cores, "--without", "stroma", "--without", "measurements,macrodissection")
    assert [one["name"] for one in left if one["metadata"]["kind"] not in ("anchor", "patch")] == [
        "Tumor",
        "Edge",
        "A: The nest",
    ]
    with pytest.raises(SlideBankError, match="nothing called “boxes”"):
        public.export(cores.path.with_suffix(".json"), only=["boxes"])


def test_the_classes_come_back_as_edits_and_the_evidence_is_refused(cores):
    public, file = open_bank(cores.path), cores.path.with_suffix(".geojson")
    edit(cores, [Annotation(shapely.box(x, 2100, x + 200, 2300), "Tumor") for x in (600, 800)])
    before, sent = public.summary()["composition"]["tumor"], export(cores, "--only", "classes", "--detailed")
    public.edit(file)
    assert public.summary()["composition"]["tumor"] == pytest.approx(before, rel=0.01) and len(sent) > 2
    public.undo()
    (sent,) = of_class(export(cores, "--only", "tumor"), "Tumor")
    mapped = cores.view.tissue_map.mask("tumor")
    public.edit(file)
    now = cores.view.tissue_map
    assert (now.mask("tumor") == mapped).all()  # though the outline was widened by as much as its specks
    assert (now.drawn("tumor") == mapped & cores.view.grid.covered_by(sent["shape"])).all()
    (back,) = of_class(export(cores, "--without", "measurements"), "Tumor")
    assert back["shape"].area == pytest.approx(sent["shape"].area, rel=0.01)
    with pytest.raises(SlideBankError, match="--only classes"):
        public.edit(file)


def test_a_class_that_was_drawn_on_is_one_annotation_that_says_so(cores):
    stroke = shapely.Point(1850, 800).buffer(150)  # across the nest's edge
    edit(cores, [Annotation(stroke, "Tumor")])
    (tumor,) = export(cores, "--only", "tumor")
    (nest,) = (part for part in tumor["shape"].geoms if part.intersects(stroke))
    assert not nest.interiors and nest.contains(stroke.buffer(-1)) and nest.contains(NEST.centroid)
    assert tumor["metadata"]["source"] == "model and user"
    measured = cores.view.record.extents["tumor"].area_mm2, stroke.area / 1e6
    areas = [tumor["measurements"][name] for name in ("Area mm^2", "Drawn area mm^2")]
    assert areas == pytest.approx(measured, rel=0.02)
    assert {one["metadata"]["source"] for one in export(cores, "--only", "tumor", "--detailed")} == {"model", "user"}
