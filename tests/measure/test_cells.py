"""The cell counter, with its real network."""

import csv
import json
import shutil
import threading

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from shapes import middle_of, write_shapes
from slides import write_strip

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.analyzers.analyzer import analyzers
from napari_slidebank.analyzers.running import analyze
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.head_file import SHIPPED_CELLS
from napari_slidebank.core.progress import Monitor, Progress
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.nuclei import find_nuclei, load_cell_net
from napari_slidebank.models.runtime import with_torch
from napari_slidebank.training.cells import fit_cells, read_cell_images, read_cell_recipe, recipe_for_folder
from napari_slidebank.training.images import read_image
from napari_slidebank.vocabulary import definitions


def f1(found, truth):
    near = cdist(found, truth) <= 6
    return 2 * near[linear_sum_assignment(near, maximize=True)].sum() / (len(found) + len(truth))


def read(path):
    rows = list(csv.DictReader(path.read_text().splitlines()))
    return np.array([(float(row["x"]), float(row["y"])) for row in rows]), np.array([row["type"] for row in rows])


def test_the_cells_of_an_unseen_patient_are_found_and_typed(test_data, tmp_path):
    images = read_cell_images(read_cell_recipe().sets[0], test_data, left_out=True)
    image = next(one for one in images if one.file.name.startswith("TCGA-A8-A06Y"))  # 11% tumor, 60% lymphocytes
    bank = build_bank(image.file, tmp_path / "a.slidebank", mpp=0.5, has_tumor=True, max_anchors=1)
    assert bank.cells(tmp_path / "cells.csv")["cells"] == len((found := read(tmp_path / "cells.csv"))[0])
    assert f1(found[0] / 2, image.nuclei[:, :2]) > 0.8
    for kind, name in enumerate(("tumor", "lymphocyte")):
        assert f1(found[0][found[1] == name] / 2, image.nuclei[image.nuclei[:, 2] == kind, :2]) > 0.5
    bank.set_has_tumor(False)
    assert bank.cells()["types"]["tumor"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lung-squamous-cell-carcinoma-he3", "bs3-he", "glycogenstorage-he"])
def test_unseen_squamous_cells_and_hepatocytes_at_one_micron_are_no_lymphocytes(real_bank, tmp_path, name):
    bank = open_bank(real_bank(f"sections/{name}.tif", tmp_path).path)
    bank.set_has_tumor(has_tumor := "carcinoma" in name)
    counted = bank.cells()
    assert counted["types"]["lymphocyte"] < 0.3 * counted["cells"]
    assert (counted["types"]["tumor"] > 0.5 * counted["cells"]) == has_tumor


@pytest.mark.slow
def test_wall_to_wall_lymphocytes_are_trusted_and_are_as_dense_as_tils_of_100(test_data, tmp_path):
    tiles = [np.asarray(Image.open(file)) for file in sorted(test_data.glob("tiles/kather2016/lymphocytes/slide01*"))]
    Image.fromarray(np.vstack([np.hstack(tiles[row : row + 5]) for row in range(0, 200, 40)])).save(tmp_path / "a.png")
    bank = build_bank(tmp_path / "a.png", mpp=0.495, max_anchors=1, assume_he=True)
    density = next(one["value"] for one in bank.measure() if one["name"] == "lymphocyte_density")
    assert density * definitions()["stromal_tils"].object_um2 / 1e6 == pytest.approx(1, abs=0.1)


@pytest.mark.slow
def test_a_count_is_stopped_resumed_and_kept_through_a_rebuild(sample, sample_bank, tmp_path):
    unbroken, stop = open_bank(shutil.copy(sample_bank.path, tmp_path / "other.slidebank")), threading.Event()
    estimate = next(one for one in unbroken.measure() if one["name"] == "cell_density")
    total = unbroken.cells(tmp_path / "cells.csv")["cells"]
    exact = next(one for one in unbroken.measure() if one["name"] == "cell_density")
    assert exact["interval"] is None and exact["value"] == pytest.approx(estimate["value"], rel=0.2)
    points, _ = read(tmp_path / "cells.csv")
    assert len(KDTree(points).query_pairs(4)) < 0.002 * total  # none is found twice where tiles meet

    before = sample_bank.view.table("cells").counted.sum()
    sample_bank.store.remove("tables/cells/found/")
    stopping = Monitor(lambda event: isinstance(event, Progress) and event.done > 1 and stop.set(), stop)
    with pytest.raises(Cancelled):
        analyze(sample_bank, "cells", stopping)
    assert 0 < sample_bank.view.table("cells").counted.sum() < before
    assert open_bank(sample_bank.path).cells()["cells"] == pytest.approx(total, rel=0.02)
    stages = set()
    analyze(Bank(build_bank(sample, sample_bank.path, max_anchors=1).path), "cells", Monitor(stages.add))
    assert not stages


def test_another_version_or_pixel_size_counts_again(sample, tmp_path, monkeypatch):
    strip = write_strip(tmp_path / "strip.svs", sample)
    bank = Bank(build_bank(strip, max_anchors=1).path)
    analyze(bank, "cells", Monitor())
    monkeypatch.setattr(analyzers(bank.view.settings.stain)["cells"], "version", "next")
    events = []
    analyze(bank, "cells", Monitor(events.append))
    assert events and bank.view.table("cells").card.version == "next"
    before = bank.view.table("cells").points
    build_bank(strip, bank.path, mpp=0.44, max_anchors=1)
    assert len(bank.view.table("cells").points) not in (0, len(before))


def test_a_regions_cells_are_detections_for_qupath(sample_bank, tmp_path):
    bank, square = open_bank(sample_bank.path), middle_of(sample_bank, "normal_epithelium", 300)
    bank.region("part", write_shapes(tmp_path / "part.geojson", any=[square]))
    count = bank.within("part").cells(tmp_path / "cells.geojson")["cells"]
    features = json.loads((tmp_path / "cells.geojson").read_text())["features"]
    assert len(features) == count > 30
    for feature in features:
        shape, properties = shapely.geometry.shape(feature["geometry"]), feature["properties"]
        assert shape.is_valid and square.buffer(20).contains(shape.centroid)
        assert (properties["objectType"], len(properties["classification"]["color"])) == ("detection", 3)
        assert shape.area * 0.499**2 == pytest.approx(properties["measurements"]["Nucleus area µm^2"], abs=0.2)
    with pytest.raises(SlideBankError, match="must end in"):
        bank.cells(tmp_path / "cells.xlsx")


@pytest.mark.slow
def test_a_short_fit_learns_a_folders_own_dots(test_data, tmp_path):
    image = next(read_cell_images(read_cell_recipe().sets[0], test_data))
    (tmp_path / "images").mkdir()
    shutil.copy(image.file, tmp_path / "images/a.jpg")
    dots = "".join(f"a.jpg,{2 * x:.0f},{2 * y:.0f},lymphocyte\n" for x, y in image.nuclei[:, :2])
    (tmp_path / "dots.csv").write_text(f"image,x,y,type\n{dots}")
    recipe = recipe_for_folder(tmp_path, 0.5).model_copy(update={"steps": 100, "batch": 3})
    fitted = with_torch(fit_cells(recipe, tmp_path, tmp_path / "checkpoint", Monitor()))
    before, after = (find_nuclei(net, read_image(image.file, 0.75)) for net in (load_cell_net(SHIPPED_CELLS), fitted))
    assert np.mean(before[:, 4] > 0.5) < 0.5 and np.mean(after[:, 4] > 0.5) > 0.9
    assert f1(after[:, :2] * 2 / 3, image.nuclei[:, :2]) > 0.6
