"""The manifest's reader, writer and sample, without the dock."""

import json

import npe2
import numpy as np
import pytest
import shapely
from napari.components import ViewerModel
from slides import difference, tissue, write_svs

from napari_slidebank.core.boxes import Box
from napari_slidebank.core.files import SLIDE_SUFFIXES
from napari_slidebank.ui.frame import Frame, Role
from napari_slidebank.ui.layer_data import corners, shapes_data
from napari_slidebank.ui.legend import status_key


@pytest.fixture
def viewer():
    npe2.PluginManager.instance().discover()
    return ViewerModel()


def test_the_manifest_claims_every_format():
    manifest = npe2.PluginManifest.from_distribution("napari-slidebank")
    manifest.validate_imports()
    assert set(manifest.contributions.readers[0].filename_patterns) == {
        f"*{end}" for end in (*SLIDE_SUFFIXES, ".slidebank")
    }


def test_a_slide_is_a_lazy_pyramid_in_microns(viewer, tmp_path):
    pixels = tissue(1200, 900)
    (layer,) = viewer.open(write_svs(tmp_path / "Sliðe 1.SVS", pixels, 0.25), plugin="napari-slidebank")
    assert (layer.multiscale, tuple(layer.scale), str(layer.units[0])) == (True, (0.25, 0.25), "micrometer")
    assert not isinstance(layer.data[0], np.ndarray)
    assert difference(np.asarray(layer.data[0][300:400, 500:700]), pixels[300:400, 500:700]) < 3


def test_a_box_and_a_stored_picture_cover_their_pixels_exactly(viewer, tmp_path):
    frame, box = Frame(tmp_path, (0.5, 0.25)), Box(100, 40, 64, 32)
    (shapes,) = viewer._add_layer_from_data(*shapes_data(frame, Role.PATCHES, [(corners(box), status_key("present"))]))
    (picture,) = viewer._add_layer_from_data(*frame.stored_picture(Role.STORED_PATCH, tissue(16, 16), box))
    edges = np.array([(39.5 * 0.25, 99.5 * 0.5), (71.5 * 0.25, 163.5 * 0.5)])
    assert np.allclose([shapes.data_to_world(corner) for corner in shapes.data[0][[0, 2]]], edges)
    assert np.allclose([picture.data_to_world(corner) for corner in ((-0.5, -0.5), (15.5, 15.5))], edges)


def test_the_sample_opens(viewer):
    (layer,) = viewer.open_sample("napari-slidebank", "skin")
    assert tuple(layer.level_shapes[0][:2]) == (2967, 2220)


def test_a_banks_layers_are_saved_with_their_findings(viewer, sample_bank, tmp_path):
    viewer.open(sample_bank.path, plugin="napari-slidebank")
    viewer.layers.selection = {viewer.layers["Anchors"], viewer.layers["Patches"]}
    viewer.layers.save(str(tmp_path / "out.geojson"), selected=True, plugin="napari-slidebank")
    saved = [one["properties"]["metadata"] for one in json.loads((tmp_path / "out.geojson").read_text())["features"]]
    assert {one["id"] for one in saved} == {*sample_bank.view.anchors, *sample_bank.view.patches}


def test_drawn_shapes_are_saved_as_valid_annotations(viewer, tmp_path):
    bow_tie = [(0, 0), (10, 40), (0, 40), (10, 0)]
    viewer.add_shapes([bow_tie], shape_type="polygon", name="positive").save(str(tmp_path / "out.geojson"))
    (feature,) = json.loads((tmp_path / "out.geojson").read_text())["features"]
    shape = shapely.geometry.shape(feature["geometry"])
    assert (shape.is_valid, shape.bounds) == (True, (0, 0, 40, 10))
    assert feature["properties"]["classification"]["name"] == "positive"
