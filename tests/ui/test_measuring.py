"""The Measure tab, in a real window."""

import csv

import pytest
import shapely
from qtpy.QtWidgets import QApplication, QInputDialog, QMenu
from shapes import write_shapes

from napari_slidebank import build_bank, open_bank
from napari_slidebank.evidence.colors import CELL_COLORS


@pytest.fixture
def measuring(user, sample_bank, tmp_path):
    tumor = shapely.box(0, 700, 2220, 2400)
    open_bank(sample_bank.path).edit(shapes := write_shapes(tmp_path / "tumor.geojson", Tumor=[tumor]))
    open_bank(sample_bank.path).region("=part", shapes)
    user.open(sample_bank.path)
    user.dock.show_page(user.dock.measure)
    user.qtbot.waitUntil(lambda: bool(user.dock.measure.measured), timeout=60_000)
    return user


def rows(user):
    table = user.dock.measure.table
    return {
        (item := table.topLevelItem(index)).text(0).rstrip(" *"): item for index in range(table.topLevelItemCount())
    }


def choose(user, text):
    next(one for one in user.dock.measure.findChild(QMenu).actions() if one.text().startswith(text)).trigger()
    user.wait()


def test_a_click_draws_it_and_the_table_follows_the_region_to_the_clipboard(measuring):
    panel, layers = measuring.dock.measure, measuring.viewer.layers
    panel.table.itemClicked.emit(rows(measuring)["Largest tumor diameter"], 0)
    (found,) = [one for one in panel.measured if one.name == "tumor_diameter"]
    assert len(layers["Measurement"].data) == 3  # the caliper and its jaws
    assert shapely.Point(measuring.middle).distance(found.evidence[0].shape.centroid) < 2
    measuring.click_signal("Tumor *")
    assert "Measurement" not in layers

    measuring.dock.show_page(panel)
    measuring.workspace.limit_to("=part")
    measuring.wait()
    assert rows(measuring)["Tumor share of the tissue"].text(1) == "100%"
    measuring.click(panel.copy_button)
    copied = list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert (copied[0]["region"], float(copied[0]["value"])) == ("'=part", panel.measured[0].value)


def test_cells_are_counted_drawn_up_close_and_exported(measuring, tmp_path, monkeypatch):
    panel, layers = measuring.dock.measure, measuring.viewer.layers
    measuring.click(panel.count_button)
    assert rows(measuring)["Cell density"].text(2) == "" and "Cells" not in layers
    measuring.click(measuring.dock.view.zoom_buttons[40])
    measuring.qtbot.waitUntil(lambda: "Cells" in layers)
    assert 0 < len(layers["Cells"].data) / 6 < len(measuring.workspace.view.table("cells").points) / 2
    choose(measuring, "Heat Map of Cell Density")
    assert layers["Heat map"].data[..., 3].any() and "Hot spot" in measuring.message
    measuring.will_choose(tmp_path / "cells.csv")
    choose(measuring, "Export Cells")
    assert ",tumor," in (tmp_path / "cells.csv").read_text()
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (2, True))
    measuring.click(panel.dissect_button)
    assert "Tumor cells:" in measuring.message and len(layers["Measurement"].data)
    assert measuring.ask("Where is the most cellular area?").measurements == ("cell_density",)
    assert "Hot spot" in layers["Its labels"].text.values[0]


def test_nuclei_whose_types_are_not_trusted_have_rings_of_one_color_and_no_heat_map(
    user, test_data, tmp_path, monkeypatch
):
    monkeypatch.setattr("napari_slidebank.analyzers.cells.MOST_UNSEEN", -1)  # no real section is known to fail
    section = test_data / "sections/lung-squamous-cell-carcinoma-he3.tif"
    user.open(build_bank(section, tmp_path / "a.slidebank", has_tumor=True, max_anchors=1).path)
    user.dock.show_page(user.dock.measure)
    user.qtbot.waitUntil(lambda: bool(user.dock.measure.measured), timeout=60_000)
    user.click(user.dock.measure.count_button)
    user.click(user.dock.view.zoom_buttons[20])
    user.qtbot.waitUntil(lambda: "Cells" in user.viewer.layers)
    colors = (255 * user.viewer.layers["Cells"].edge_color[:, :3]).round().tolist()
    assert set(map(tuple, colors)) == {CELL_COLORS["unknown"]}
    choose(user, "Heat Map of Lymphocyte Density")
    assert "Heat map" not in user.viewer.layers and "cannot be trusted" in user.message
