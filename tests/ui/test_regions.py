"""Margins, the table by region, the plot by distance and a microarray's grid, in the real window."""

import csv

import numpy as np
import shapely
from arrays import array_bank
from docks import LEFT
from measure.drawn import scatter, with_cells
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QInputDialog


def click_cell(user, table, row, column):
    table.scrollToItem(item := table.item(row, column))
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(item).center())
    user.wait()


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
    (dialog := page.findChild(QInputDialog)).setIntValue(100)
    dialog.accept()
    user.wait()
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
    (canvas := page.distance.canvas).draw()
    x, y = canvas.figure.axes[0].transData.transform((75, page.distance.profile.density("lymphocyte")[21]))
    user.qtbot.mouseClick(canvas, LEFT, pos=QPoint(round(x), canvas.height() - round(y)))
    assert evidence.selection.title.startswith("Lymphocyte, 50 to 100 µm outside")
    assert crowd.contains(shapely.Point(user.middle))
