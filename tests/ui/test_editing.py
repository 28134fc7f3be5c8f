"""Correcting the map and teaching with the mouse and the keys, in the real window."""

import threading

import numpy as np
import pytest
import shapely
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QInputDialog
from shapes import middle_of, write_shapes

from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.colors import signal_color

Key = Qt.Key


@pytest.fixture
def editor(at_bank):
    at_bank.dock.show_page(at_bank.dock.edit)
    at_bank.activate()
    return at_bank


def drawn(user, signal):
    view = user.workspace.view
    return shapely.union_all([shapely.Polygon(), *view.grid.outline(view.tissue_map.drawn(signal))])


def test_brush_eraser_and_undo_by_their_keys(editor, sample_bank):
    middle, camera = np.array(middle_of(sample_bank, "stroma", 320).centroid.coords[0]), editor.middle
    ends = middle - (0, 150), middle + np.array((0, 150))
    for key in (Key.Key_3, Key.Key_B):
        editor.press(key)
    editor.drag_slide(ends[0], middle, ends[1])
    editor.wait()
    assert editor.middle == pytest.approx(camera)
    assert drawn(editor, "necrosis").buffer(40).contains(shapely.LineString(ends))
    assert editor.rows()["Necrosis *"] == "present (yours)"
    assert len(editor.viewer.layers["Your edits"].data)

    editor.press(Key.Key_E)
    editor.click_slide(ends[0])
    editor.wait()
    assert not drawn(editor, "necrosis").contains(shapely.Point(ends[0]))
    for _ in range(2):
        editor.press(Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert drawn(editor, "necrosis").is_empty and "Your edits" not in editor.viewer.layers
    editor.open(sample_bank.path)
    editor.click(editor.dock.undo.redo_button)
    assert not drawn(editor, "necrosis").is_empty


@pytest.mark.slow
def test_the_screen_follows_strokes_while_other_work_keeps_them_waiting(editor, sample_bank):
    def in_necrosis_color():
        return (editor.viewer.layers["Tissue map"].data[..., :3] == signal_color("necrosis")).all(axis=2).sum()

    middle, free = np.array(middle_of(sample_bank, "stroma", 320).centroid.coords[0]), threading.Event()
    for key in (Key.Key_3, Key.Key_L, Key.Key_B):
        editor.press(key)
    editor.workspace.jobs.run("Slow work", lambda _: free.wait(60), lambda _: None)
    before = in_necrosis_color()
    for x in (-40, 40):
        editor.drag_slide(middle + np.array((x, -150)), middle + np.array((x, 150)))
    editor.until(lambda: in_necrosis_color() > before)
    assert not sample_bank.store.steps()
    free.set()
    editor.wait()
    assert len(editor.workspace.view.work.edits) == 2 and not drawn(editor, "necrosis").is_empty


@pytest.mark.slow
def test_the_tool_is_put_down_and_the_map_is_smooth_near_the_screen_and_whole_from_afar(editor, sample_bank):
    editor.press(Key.Key_B)
    editor.dock.ask.box.text.setFocus()
    editor.qtbot.keyClicks(editor.dock.ask.box.text, "pre 12")
    assert (editor.dock.ask.box.text.text(), editor.dock.edit.brush.isChecked()) == ("pre 12", True)
    editor.press(Key.Key_Escape)
    before = editor.middle
    editor.drag_slide((1000, 1000), (1200, 1200), (1400, 1400))
    assert editor.middle != pytest.approx(before) and not editor.workspace.view.work.steps

    view, layers, camera = editor.workspace.view, editor.viewer.layers, editor.viewer.scene.camera
    editor.press(Key.Key_B)
    for signal in ("stroma", "normal_epithelium"):
        middle = middle_of(sample_bank, signal, 40).centroid.coords[0]
        camera.zoom, camera.center = 4, (0, *editor.workspace.layers.frame.to_world(middle))
        editor.settle()
        fill = layers["Map up close"]
        assert fill.visible and not layers["Tissue map"].visible and max(fill.scale) < 0.3
        row, col = np.round(fill.world_to_data(camera.center[-2:])).astype(int)
        assert tuple(fill.data[row, col, :3]) == signal_color(signal)
    camera.zoom = 0.05
    editor.settle()
    assert layers["Tissue map"].visible and not fill.visible
    assert layers["Tissue map"].data.shape[:2] == view.grid.shape


@pytest.mark.slow
def test_a_polygon_of_a_new_class_is_learnt_from(editor, sample_bank, monkeypatch):
    panel, square = editor.dock.edit, middle_of(sample_bank, "stroma", 240)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("<b>Scar</b> tissue", True))
    editor.click(panel.add_button)
    editor.press(Key.Key_L)
    editor.click(panel.polygon)
    for corner in square.exterior.coords:
        editor.click_slide(corner)
        editor.qtbot.wait(450)  # or two would be a double click
    editor.wait()
    (name,) = set(editor.workspace.view.tissue_map.classes) - set(sample_bank.view.built_map.classes)
    assert drawn(editor, name).area == pytest.approx(square.area, rel=0.25)
    assert editor.workspace.view.tissue_map.mask(name).sum() > 2 * editor.workspace.view.tissue_map.drawn(name).sum()
    editor.click(panel.learn)
    assert (editor.workspace.view.tissue_map.mask(name) == editor.workspace.view.tissue_map.drawn(name)).all()


@pytest.mark.slow
def test_a_click_relabels_a_piece_and_a_key_goes_to_a_doubt(editor, sample_bank):
    before, point = editor.workspace.view.record.extents["stroma"].area_mm2, middle_of(sample_bank, "stroma").centroid
    editor.dock.edit.classes.setCurrentIndex(editor.dock.edit.classes.findData("Muscle"))
    editor.press(Key.Key_R)
    editor.click_slide((point.x, point.y))
    editor.wait()
    assert editor.workspace.view.record.extents["stroma"].area_mm2 < before - 0.02
    assert drawn(editor, "muscle").contains(point)
    places = []
    for _ in range(2):
        editor.press(Key.Key_N)
        places.append(editor.workspace.place.box)
        assert editor.middle == pytest.approx(places[-1].center)
    assert places[0] != places[1]


@pytest.mark.slow
def test_the_wand_gives_a_class_and_takes_it_off(editor, sample_bank):
    point = middle_of(sample_bank, "normal_epithelium", 60).centroid
    editor.press(Key.Key_W)
    editor.click_slide((point.x, point.y))
    editor.wait()
    assert drawn(editor, "tumor").contains(point) and len(editor.viewer.layers["Your edits"].data)
    editor.qtbot.wait(450)  # or two would be a double click
    editor.click_slide((point.x, point.y), Qt.KeyboardModifier.ShiftModifier)
    editor.wait()
    assert drawn(editor, "tumor").is_empty and "marked as not" in editor.legend
    editor.press(Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert drawn(editor, "tumor").contains(point)


@pytest.mark.slow
def test_a_region_limits_the_dock_and_a_ruler_is_kept(editor, sample_bank):
    tools, picker, whole = editor.dock.regions, editor.dock.within, editor.workspace.view.record.tissue_mm2
    assert not picker.isEnabled()
    editor.click(tools.region_button)
    editor.drag_slide(*middle_of(sample_bank, "stroma", 320).exterior.coords[:4])
    editor.reply("core {1}")
    editor.click(tools.ruler_button)
    editor.drag_slide((600, 1000), (900, 1400), (1200, 1800))
    editor.wait()
    assert list(editor.viewer.layers["Their names"].text.values) == ["core {1}", "Ruler 1: 0.50 mm"]
    assert len(Bank(sample_bank.path).view.work.rulers) == 1

    picker.setCurrentIndex(1)
    picker.activated.emit(1)
    editor.wait()
    assert editor.workspace.view.record.tissue_mm2 == pytest.approx(0.1, rel=0.2)
    assert editor.ask("Is there stroma?").region == "core {1}"
    for _ in range(2):
        editor.click(editor.dock.undo.undo_button)
    assert (editor.workspace.view.record.tissue_mm2, picker.isEnabled()) == (whole, False)


@pytest.mark.slow
def test_outlines_are_imported_and_a_lesson_is_saved_and_applied(editor, sample_bank, tmp_path):
    editor.will_choose(write_shapes(tmp_path / "in.geojson", Mucin=[middle_of(sample_bank, "stroma")]))
    editor.choose(editor.dock.edit, "Import Outlines")
    assert not drawn(editor, "mucin").is_empty
    editor.will_choose(tmp_path / "lesson.json")
    editor.choose(editor.dock.edit, "Save a Lesson from This Slide")
    editor.click(editor.dock.undo.undo_button)
    editor.choose(editor.dock.edit, "Apply a Lesson")
    assert editor.rows()["Mucin *"] == "present"


@pytest.mark.slow
def test_a_drawn_anchor_is_examined(at_bank):
    at_bank.click(at_bank.dock.teach.anchor_button)
    at_bank.drag_slide((900, 1000), (1100, 1200), (1400, 1500))
    at_bank.until(lambda: not at_bank.dock.teach.anchor_button.isChecked())
    at_bank.wait()
    (drawn,) = [anchor for anchor in at_bank.workspace.view.anchors.values() if anchor.origin == "user"]
    assert drawn.box.edges == pytest.approx((900, 1000, 1400, 1500), abs=20)
    assert drawn.findings


@pytest.mark.slow
def test_a_signal_is_taught_by_clicking_and_saved(at_bank, tmp_path):
    panel, view = at_bank.dock.teach, at_bank.workspace.view
    stroma = view.tissue_map.probability("stroma")
    ranked = np.argwhere(view.tissue_map.teachable)[np.argsort(stroma[view.tissue_map.teachable])]
    for button, cells in ((panel.positive_button, ranked[-200::25]), (panel.negative_button, ranked[:200:25])):
        at_bank.click(button)
        for cell in cells:
            at_bank.click_slide((cell[::-1] + 0.5) * view.grid.square_px)
    panel.name.setCurrentText("Dense collagen")
    at_bank.click(panel.teach_button)
    assert at_bank.rows()["Dense collagen *"] == "present (yours)"
    assert at_bank.ask("Is there dense collagen?").answer.startswith("Yes")
    at_bank.will_choose(tmp_path / "collagen.json")
    at_bank.choose(panel, "Save")
    assert "dense_collagen" in (tmp_path / "collagen.json").read_text()
