"""Stars, figures, exports and the outline to dissect, in a real window."""

import json

import shapely
from pypdf import PdfReader
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QInputDialog, QLabel, QMenu

from napari_slidebank import open_bank
from napari_slidebank.evidence.edit.editing import Annotation, edit


def test_fields_are_starred_captioned_and_saved_in_a_figure_and_an_export(user, sample_bank, tmp_path):
    user.open(sample_bank.path)
    dock, page, bank = user.dock, user.dock.figure, open_bank(sample_bank.path)
    user.click_signal("Stroma")
    user.click(dock.star)
    assert [tuple(one["box"]) for one in bank.stars()] == [user.workspace.place.box] and dock.star.text() == "★"
    user.workspace.layers.center_on((1200, 1000))
    user.workspace.layers.zoom_to(40)
    assert dock.star.text() == "☆"
    for count in (2, 1, 2):
        user.qtbot.keyClick(user.viewer.window._qt_viewer.canvas.native, Qt.Key.Key_S)
        user.wait()
        assert len(bank.stars()) == count
    assert tuple(bank.stars()[1]["box"]) == user.workspace.layers.on_screen()

    dock.show_page(page)
    user.click(page.caption_button)
    (dialog := page.findChild(QInputDialog)).setTextValue("<b>Epidermis")
    dialog.accept()
    user.wait()
    assert [page.fields.item(row).text() for row in range(2)] == ["No caption", "<b>Epidermis"]
    page.fields.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.will_choose(tmp_path / "figure.pdf")
    user.click(page.save_button)
    (written,) = PdfReader(tmp_path / "figure.pdf").pages
    assert "<b>Epidermis" in written.extract_text() and len(written.images) == 2 and "Wrote" in user.message
    page.frame.setCurrentText("This view")
    user.click(page.preview_button)
    (preview,) = (one for one in page.findChildren(QDialog) if one.windowTitle() == "Figure")
    assert preview.findChild(QLabel).pixmap().width() > 300
    preview.close()
    user.click(page.remove_button)
    assert len(bank.stars()) == page.fields.count() == 1

    dock.export.choices.tick(["stars"])
    user.will_choose(tmp_path / "stars.geojson")
    user.click(dock.build.export_button)
    assert [one["properties"]["name"] for one in json.loads((tmp_path / "stars.geojson").read_text())["features"]] == [
        "A"
    ]


def test_the_outline_to_dissect_is_there_on_reopening_and_follows_an_edit(user, sample_bank):
    def in_legend():
        user.qtbot.waitUntil(lambda: not user.dock.dissection.busy, timeout=60_000)
        return [name for name in user.legend if "macrodissect" in name]

    def expected():
        return f"{open_bank(sample_bank.path).macrodissect(2)['value']:.2f} mm²"

    edit(sample_bank, [Annotation(shapely.box(0, 700, 2220, 2400), "Tumor")])
    before = expected()
    user.open(sample_bank.path)
    assert before in in_legend()[0]
    user.workspace.save(lambda bank: edit(bank, [Annotation(shapely.box(0, 700, 2220, 1700), "Excluded")]))
    user.wait()
    after = in_legend()[0]
    assert before not in after and expected() in after
    actions = (action for menu in user.dock.measure.findChildren(QMenu) for action in menu.actions())
    next(action for action in actions if action.text().startswith("Remove the Area")).trigger()
    user.wait()
    assert not in_legend()
