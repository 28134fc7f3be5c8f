"""The Measure tab, in the real window."""

import csv
import shutil
import threading

import numpy as np
import pytest
import shapely
from arrays import array_bank
from docks import LEFT
from measure.drawn import scatter, with_cells
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QApplication, QInputDialog
from shapes import write_shapes

from napari_slidebank import build_bank, open_bank
from napari_slidebank.analyzers.objects import Objects
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.colors import CELL_COLORS
from napari_slidebank.measure import measure
from napari_slidebank.ui.frame import Role
from napari_slidebank.ui.serial.comparing import Mode


@pytest.fixture
def measuring(user, sample_bank, tmp_path):
    tumor = shapely.box(0, 700, 2220, 2400)
    open_bank(sample_bank.path).edit(shapes := write_shapes(tmp_path / "tumor.geojson", Tumor=[tumor]))
    open_bank(sample_bank.path).region("=part", shapes)
    user.open(sample_bank.path)
    user.dock.show_page(user.dock.measure)
    user.until(lambda: bool(user.dock.measure.measured))
    return user


def rows(user):
    table = user.dock.measure.table
    return {
        (item := table.topLevelItem(index)).text(0).rstrip(" *"): item for index in range(table.topLevelItemCount())
    }


def test_the_table_is_measured_once_draws_a_row_and_follows_the_region_to_the_clipboard(measuring):
    def is_measured_when_shown():
        measuring.dock.show_page(measuring.dock.edit)
        measuring.dock.show_page(measuring.dock.measure)
        return measuring.workspace.jobs.busy

    assert not is_measured_when_shown()
    measuring.workspace.jobs.failed.emit(Cancelled("Cancelled."))
    assert is_measured_when_shown()
    measuring.wait()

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


@pytest.mark.slow
def test_cells_are_counted_drawn_up_close_and_exported(measuring, tmp_path, monkeypatch):
    panel, layers = measuring.dock.measure, measuring.viewer.layers
    measuring.click(panel.count_button)
    assert rows(measuring)["Cell density"].text(2) == "" and "Cells" not in layers
    measuring.click(measuring.dock.view.zoom_buttons[40])
    measuring.until(lambda: "Cells" in layers)
    assert 0 < len(layers["Cells"].data) / 6 < len(measuring.workspace.view.table("cells").points) / 2
    measuring.choose(measuring.dock.measure, "Heat Map of Cell Density")
    assert layers["Heat map"].data[..., 3].any() and "Hot spot" in measuring.message
    measuring.will_choose(tmp_path / "cells.csv")
    measuring.choose(measuring.dock.measure, "Export Cells")
    assert ",tumor," in (tmp_path / "cells.csv").read_text()
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (2, True))
    measuring.click(panel.dissect_button)
    assert "Tumor cells:" in measuring.message and len(layers["Measurement"].data)
    assert measuring.ask("Where is the most cellular area?").measurements == ("cell_density",)
    assert "Hot spot" in layers["Its labels"].text.values[0] and layers["Its labels"].text.anchor == "upper_left"


@pytest.mark.slow
def test_nuclei_whose_types_are_not_trusted_have_rings_of_one_color_and_no_heat_map(
    user, test_data, tmp_path, monkeypatch
):
    monkeypatch.setattr("napari_slidebank.analyzers.cells.MOST_UNSEEN", -1)  # no real section is known to fail
    section = test_data / "sections/lung-squamous-cell-carcinoma-he3.tif"
    user.open(build_bank(section, tmp_path / "a.slidebank", has_tumor=True, max_anchors=1).path)
    user.dock.show_page(user.dock.measure)
    user.until(lambda: bool(user.dock.measure.measured))
    user.click(user.dock.measure.count_button)
    user.click(user.dock.view.zoom_buttons[20])
    user.until(lambda: "Cells" in user.viewer.layers)
    colors = (255 * user.viewer.layers["Cells"].edge_color[:, :3]).round().tolist()
    assert set(map(tuple, colors)) == {CELL_COLORS["unknown"]}
    user.choose(user.dock.measure, "Heat Map of Lymphocyte Density")
    assert "Heat map" not in user.viewer.layers and "cannot be trusted" in user.message


@pytest.mark.slow
def test_mitoses_are_found_confirmed_and_rejected(at_bank):
    user, panel = at_bank, at_bank.dock.mitoses
    user.dock.show_page(panel)
    user.click(panel.find_button)
    user.until(lambda: len(panel.figures) > 1)
    assert "Candidates, none confirmed" in panel.gallery.hint.text()
    assert not panel.gallery.pictures.item(0).icon().isNull()
    free = threading.Event()
    user.workspace.jobs.run("Slow work", lambda _: free.wait(60), lambda _: None)
    user.click(panel.gallery.yes_button, wait=False)
    user.click(panel.gallery.no_button, wait=False)
    ticks = [panel.gallery.pictures.item(index).text()[0] for index in (0, 1)]
    free.set()
    assert ticks == ["✔", "✘"]  # before they are saved
    user.until(lambda: [one.status for one in panel.figures[:2]] == ["confirmed", "rejected"])
    assert "Confirmed: 1 in" in panel.gallery.hint.text()


@pytest.mark.slow
def test_an_immunostain_is_suggested_counted_and_corrected(user, test_data, tmp_path):
    user.open(shutil.copy(test_data / "slides/OS-2-ndpi.ome.tif", tmp_path))
    picker, panel = user.dock.build.about.stain, user.dock.immunostain
    user.settle()
    assert "immunostain" in user.message
    picker.setCurrentIndex(picker.findData("nuclear"))
    user.qtbot.keyClicks(user.dock.build.about.marker, "CD8")
    assert picker.currentData() == "membrane"
    picker.setCurrentIndex(picker.findData("ki67"))
    user.click(user.dock.build.build_button)
    user.dock.show_page(panel)
    user.until(lambda: "are positive" in panel.result.text())
    assert user.dock.edit.classes.currentData() == "Tumor"
    before = measure(user.workspace.view, "ki67_index").value
    panel.threshold.setValue(70)
    user.wait()
    assert measure(user.workspace.view, "ki67_index").value < before - 3
    user.click(panel.delete)
    user.click(user.dock.view.zoom_buttons[40])
    points = user.workspace.view.table("cells").points
    user.click_slide(min(points, key=lambda point: abs(point - user.middle).sum()))
    user.until(lambda: "You changed 1 by hand" in panel.result.text())


@pytest.mark.slow
def test_a_nucleus_is_outlined_retyped_with_a_click_and_undone(at_bank):
    user, panel = at_bank, at_bank.dock.measure
    user.dock.show_page(panel)
    user.click(panel.count_button)
    before = Objects.of(user.workspace.view, "cells")
    row = np.flatnonzero(before.types == before.type_names.index("other"))[0]
    user.workspace.layers.jump_to(user.workspace.view.grid.box_around(before.table.points[row], 100))
    user.dock.show_page(user.dock.retype)
    user.click(user.dock.retype.tools["lymphocyte"])
    user.until(lambda: user.workspace.layers.get(Role.CELLS) is not None)
    lengths = lambda: np.linalg.norm(user.workspace.layers.get(Role.CELLS).data[:6, 1], axis=1)  # noqa: E731
    user.until(lambda: np.ptp(lengths()) > 0.1)  # a ring's sides are all as long
    user.click_slide(before.table.points[row])
    user.until(lambda: "You retyped 1 by hand" in user.dock.retype.result.text())
    assert before.type_names[Objects.of(user.workspace.view, "cells").types[row]] == "lymphocyte"
    user.dock.undo.undo_button.click()
    user.wait()
    assert np.array_equal(Objects.of(user.workspace.view, "cells").types, before.types)


@pytest.mark.slow
def test_an_answer_leads_to_the_worksheet_whose_fields_are_seen_and_whose_score_is_undone(user, sample_bank, tmp_path):
    open_bank(sample_bank.path).edit(write_shapes(tmp_path / "a.geojson", Tumor=[shapely.box(0, 700, 2220, 2400)]))
    user.open(sample_bank.path)
    assert user.ask("What is the colorectal grade?").provisional
    user.follow(user.dock.ask, "worksheet")
    panel = user.dock.grade.sheets["colorectal"]
    (part,) = panel.sheet.parts
    assert panel.isVisible() and panel.scores[part.name, part.proposed].text().endswith("?")
    user.click(panel.fields[part.name])
    assert part.evidence[0].box.contains(*user.middle) and user.dock.evidence.strip.count() == len(part.evidence)

    changed = part.proposed % 3 + 1
    user.click(panel.scores[part.name, changed])
    assert (panel.sheet.grade, panel.sheet.provisional) == (changed, False) and "confirmed" in panel.result.text()
    user.click(user.dock.undo.undo_button)
    assert (panel.sheet.grade, panel.sheet.provisional) == (part.proposed, True)


def click_cell(user, table, row, column):
    table.scrollToItem(item := table.item(row, column))
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(item).center())
    user.wait()


@pytest.mark.slow
def test_from_an_array_to_numbers_that_lead_to_their_cells(user, tmp_path):
    random, crowd = np.random.default_rng(0), shapely.box(2010, 900, 2090, 1100)
    cells = (
        scatter(shapely.box(0, 0, 4000, 3000), 5000, "epithelial", random),
        scatter(crowd, 4000, "lymphocyte", random),
    )
    bank = with_cells(array_bank(tmp_path / "array.slidebank", 2, 3, missing=[(1, 1)]), np.concatenate(cells))
    user.open(bank.path)
    page, evidence = user.dock.regions, user.dock.evidence
    user.dock.show_page(page)
    user.dock.show_page(array := page.microarray)
    user.click(array.find_button)
    assert user.message.startswith("5 cores in 2 x 3 places")
    (tmp_path / "map.csv").write_text("p1,p1,p2\np2,p3,p3")
    user.will_choose(tmp_path / "map.csv")
    user.click(array.map_button)
    click_cell(user, array.grid, 1, 2)
    assert np.allclose(user.middle, (3000, 2000), atol=50)
    user.click(array.reject_button)
    user.workspace.layers.fit_slide()
    click_cell(user, array.grid, 1, 1)
    user.click(array.place_button)
    user.click_slide((1000, 2000))
    user.wait()
    assert [array.grid.item(1, column).text() for column in range(3)] == ["", "p3", "✕"]

    user.click(page.margins_button)
    user.reply(100)
    user.dock.show_page(page.numbers)
    user.wait()
    names, table = [row.name for row in page.numbers.rows], page.numbers.table
    assert names[2:] == ["outer margin", "invasive margin", "A-1", "A-2", "A-3", "B-2", "Whole slide"]
    assert table.item(2, 0).text() == table.item(5, 0).text() == str(len(cells[1]))
    click_cell(user, table, 2, 0)
    assert crowd.contains(shapely.Point(user.middle)) and "outer margin" in evidence.selection.title
    user.will_choose(tmp_path / "regions.csv")
    user.click(page.numbers.save_button)
    saved = list(csv.DictReader((tmp_path / "regions.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (saved[5]["case"], float(saved[5]["lymphocyte_count"])) == ("p1", len(cells[1]))

    user.dock.show_page(page.distance)
    user.wait()
    user.qtbot.wait(50)
    (canvas := page.distance.plot).draw()
    x, y = canvas.figure.axes[0].transData.transform((75, page.distance.profile.density("lymphocyte")[21]))
    user.qtbot.mouseClick(canvas, LEFT, pos=QPoint(round(x), canvas.height() - round(y)))
    assert evidence.selection.title.startswith("Lymphocyte, 50 to 100 µm outside")
    assert crowd.contains(shapely.Point(user.middle))


@pytest.mark.slow
def test_carrying_comparing_and_matching_points(user, serial_sections, tmp_path, qtbot):
    he, ki67 = (tmp_path / shutil.copy(path, tmp_path) for path in serial_sections.banks)
    Bank(he).set_has_tumor(True)
    user.open(ki67)
    panel, layers = user.dock.serial, user.workspace.layers
    user.dock.show_page(panel)
    assert not panel.mode.isEnabled()
    user.will_choose(he)
    user.click(panel.carry_button)
    user.until(lambda: "of tumor from he (H&E). Their detail matches" in panel.message.text())

    panel.mode.setCurrentText(Mode.BESIDE)
    pane = panel.comparison.pane
    user.click_signal("Tumor *")
    user.until(lambda: len(pane.lines) > 1)
    assert pane.isVisible() and user.workspace.place.box.contains(*pane.center)
    before = np.array(user.middle)
    qtbot.mousePress(pane, LEFT, pos=QPoint(100, 100))
    qtbot.mouseMove(pane, QPoint(60, 100))
    qtbot.mouseRelease(pane, LEFT, pos=QPoint(60, 100))
    assert np.allclose(user.middle, before + np.array([40 / pane.zoom, 0]))

    pane.parent().title.close_button.click()
    user.until(lambda: panel.mode.currentText() == Mode.ALONE)

    panel.mode.setCurrentText(Mode.OVER)
    user.until(lambda: layers.get(Role.OTHER) is not None)
    panel.opacity.setValue(80)
    assert not pane.isVisible() and layers.get(Role.OTHER).opacity == 0.8

    user.dock.show_page(panel)
    user.click(panel.points_button)
    points = np.array([[250.0, 250], [600, 350], [350, 600]])
    for shown, places in zip(panel.dialog.panes, (points, serial_sections.copy.from_original(points)), strict=True):
        assert not panel.dialog.carry_button.isEnabled()
        for place in places:
            qtbot.mouseClick(shown, LEFT, pos=shown.to_screen(place).toPoint())
    user.click(panel.dialog.carry_button)
    aligned = user.workspace.view.work.carries[0].alignment
    assert panel.dialog is None and aligned.by_user and aligned.basis == "detail"

    for _ in range(2):
        user.workspace.save(lambda bank: bank.store.undo())
    user.wait()
    assert layers.get(Role.OTHER) is None and not panel.mode.isEnabled()
