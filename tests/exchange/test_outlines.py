"""Outlines are smooth and fit together, and what the user drew keeps its shape."""

import json

import numpy as np
import pytest
import shapely
from scipy import ndimage
from shapes import exported, middle_of, mm2, write_shapes

from napari_slidebank import open_bank
from napari_slidebank.bank.contours import contour
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.outlines import map_outlines


def star(center, radius):
    turns = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    rays = np.column_stack([np.cos(turns), np.sin(turns)]) * np.resize([radius, radius / 2], 10)[:, None]
    return shapely.Polygon(rays + center)


def differs(one, other):
    return one.symmetric_difference(other).area / other.area


@pytest.mark.parametrize("blur", [0, 1, 3])
def test_polygons_fit_together_and_keep_their_squares_and_areas(blur):
    noise = np.random.default_rng(0).normal(size=(4, 50, 60))
    labels = ndimage.gaussian_filter(noise, (0, blur, blur)).argmax(axis=0)
    polygons, found = contour(labels)
    assert shapely.is_valid(polygons).all() and shapely.coverage_is_valid(polygons)
    ys, xs = np.indices(labels.shape) + 0.5
    for label in (1, 2, 3):
        shape = shapely.multipolygons(polygons[found == label])
        assert (shapely.contains_xy(shape, xs, ys) == (labels == label)).all()
        assert shape.area == pytest.approx((labels == label).sum(), rel=0.005)


def test_a_disc_has_no_staircase():
    ys, xs = np.indices((50, 50)) + 0.5
    (polygon,), _ = contour(np.hypot(xs - 25, ys - 25) < 20)
    assert polygon.length == pytest.approx(2 * np.pi * 20, rel=0.01)  # its squares' edges are 27% longer
    assert polygon.hausdorff_distance(shapely.Point(25, 25).buffer(20)) < 0.4


@pytest.mark.slow
def test_exported_classes_have_their_measured_areas(mosaic_bank, tmp_path):
    mosaic_bank.review("stroma", "present")
    for signal in ("tumor", "stroma"):
        shape = exported(open_bank(mosaic_bank.path), tmp_path, signal.capitalize())
        assert mm2(mosaic_bank, shape) == pytest.approx(mosaic_bank.view.record.extents[signal].area_mm2, rel=0.01)


def test_a_stroke_keeps_its_shape_until_later_ones_cut_it(sample_bank, tmp_path):
    bank, middle = open_bank(sample_bank.path), np.array(middle_of(sample_bank, "stroma", 320).centroid.coords[0])
    first, second, erased = star(middle, 250), star(middle + 120, 90), shapely.Point(middle - 60).buffer(35)
    edit(sample_bank, [Annotation(first, "Tumor")])
    assert differs(exported(bank, tmp_path, "Tumor", "user"), first) < 1e-3
    denied = shapely.LineString([middle - (300, 0), middle + np.array((300, 40))]).buffer(5)  # thinner than a square
    edit(sample_bank, [Annotation(second, "Necrosis"), Annotation(erased, "Erase"), Annotation(denied, "Not tumor")])
    left = first.difference(shapely.union_all([second, erased, denied]))
    assert differs(exported(bank, tmp_path, "Tumor", "user"), left) < 2e-3
    assert differs(exported(bank, tmp_path, "Necrosis", "user"), second) < 1e-3


def test_the_model_fills_the_tissue_around_strokes_without_overlap(mosaic_bank):
    middle = middle_of(mosaic_bank, "tumor", 400).centroid
    painted, denied = star(np.subtract(middle.coords[0], 130), 150), star(np.add(middle.coords[0], 130), 150)
    near = middle.buffer(400)

    def apart():
        view = mosaic_bank.view
        return [one for one in map_outlines(view) if one.is_core or one.kind not in view.tissue_map.overlapping]

    before = shapely.union_all([one.shape for one in apart()]).intersection(near)
    edit(mosaic_bank, [Annotation(painted, "Necrosis"), Annotation(denied, "Not tumor")])
    shapes = shapely.intersection([one.shape for one in apart()], near)
    assert shapely.area(shapes).sum() == pytest.approx(shapely.union_all(shapes).area, rel=1e-4)
    assert before.difference(shapely.union_all(shapes)).area < 0.002 * before.area
    tumor = shapely.union_all([one.shape for one in apart() if one.kind == "tumor"])
    assert tumor.intersection(denied).area < 1e-3 * denied.area
    assert denied.boundary.intersection(tumor.buffer(0.1)).length > 0.5 * denied.length


def test_glass_in_a_stroke_is_in_its_outline_but_not_its_area(sample_bank, tmp_path):
    bank, everything = open_bank(sample_bank.path), shapely.box(*sample_bank.view.slide.box.edges)
    summary = bank.edit(write_shapes(tmp_path / "all.geojson", Tumor=[everything.buffer(50)]))
    assert differs(exported(bank, tmp_path, "Tumor"), everything) < 1e-6
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    (drawn,) = (one["properties"] for one in features if one["properties"]["metadata"]["kind"] == "region")
    assert drawn["measurements"]["Area mm^2"] == pytest.approx(summary["tissue_mm2"], rel=0.01)


@pytest.mark.slow
def test_a_rejected_anchor_and_a_region_cut_a_stroke_along_their_edges(sample_bank, tmp_path):
    bank, drawn = open_bank(sample_bank.path), middle_of(sample_bank, "stroma").centroid.buffer(800)
    drawn = drawn.intersection(shapely.box(*sample_bank.view.slide.box.edges))
    edit(sample_bank, [Annotation(drawn, "Necrosis")])
    part = star(drawn.centroid.coords[0], 1000)
    bank.region("part", write_shapes(tmp_path / "part.geojson", any=[part]))
    assert differs(exported(bank.within("part"), tmp_path, "Necrosis", "user"), drawn.intersection(part)) < 1e-3
    anchor = sample_bank.view.findings["necrosis"].anchors[0]
    bank.review("necrosis", "absent", anchor=anchor.id)
    left = exported(bank, tmp_path, "Necrosis", "user")
    assert left.area > 0 and left.intersection(shapely.box(*anchor.box.edges)).area < 1
