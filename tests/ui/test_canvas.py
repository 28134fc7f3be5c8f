"""What floats on the canvas, and how little is drawn over the tissue, in the real window."""

import threading

import numpy as np
import pytest
import shapely
from docks import LEFT
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication
from shapes import middle_of

from napari_slidebank import open_bank
from napari_slidebank.evidence.colors import STATUS_COLORS
from napari_slidebank.ui import tracing
from napari_slidebank.ui.tools import Gesture


def boxes_drawn(user):
    user.settle()
    return sum(len(one.data) for one in user.viewer.layers if one.visible and hasattr(one, "shape_type"))


@pytest.mark.slow
def test_boxes_show_from_afar_or_on_request_and_strokes_add_none(at_bank, sample_bank):
    user, layers = at_bank, at_bank.workspace.layers
    layers.zoom_to(2)
    from_afar, anchors = boxes_drawn(user), len(user.workspace.view.anchors_shown())
    user.dock.edit._paint(middle_of(sample_bank, "stroma", 200), "Necrosis")
    user.wait()
    assert len(user.workspace.view.anchors_shown()) > anchors and boxes_drawn(user) == from_afar > 0
    layers.zoom_to(5)
    assert boxes_drawn(user) == 0
    user.click_signal("Stroma *")
    layers.zoom_to(5)
    assert boxes_drawn(user) == 2 and {"the place shown", "its anchor"} <= set(user.legend)
    user.dock.view.boxes.setChecked(True)
    assert boxes_drawn(user) > 2 * anchors and {"other evidence", "your edits"} <= set(user.legend)


@pytest.mark.slow
def test_the_inside_of_an_outline_is_tinted_and_the_slider_fades_it(at_bank, sample_bank, monkeypatch):
    def tint():
        user.settle()
        shown = user.viewer.screenshot(flash=False).astype(int)
        user.viewer.layers["Map up close"].visible = False
        change = abs(shown - user.viewer.screenshot(flash=False)).max(axis=2)
        return [change[round(y), round(x)] for x, y in map(layers.to_screen, (inside, outside))]

    user, layers, threads, trace = at_bank, at_bank.workspace.layers, set(), tracing.map_outlines
    monkeypatch.setattr(tracing, "map_outlines", lambda *given: threads.add(threading.get_ident()) or trace(*given))
    square = middle_of(sample_bank, "stroma", 200)
    inside = square.centroid.coords[0]
    outside = inside[0], inside[1] + 250
    user.dock.edit._paint(square, "Tumor")
    user.wait()
    layers.center_on(inside)
    layers.zoom_to(20)
    assert "tumor" in user.legend and "stroma" not in user.legend
    usual, beside = tint()
    user.dock.view.opacity.setValue(100)
    assert beside == 0 < usual <= 26 and tint()[0] > usual
    assert threads and threading.get_ident() not in threads
    layers.center_on((20, 20))
    assert "tumor" not in user.legend
    user.dock.view.opacity.setValue(0)
    assert [layer.name for layer in user.viewer.layers if layer.visible] == ["skin.svs"]


@pytest.mark.slow
def test_the_overview_map_moves_the_view_takes_no_keys_and_goes_with_the_dock(at_bank):
    user, view, question = at_bank, at_bank.dock.view, at_bank.dock.ask.box.text
    window, overview, slide = user.dock.window(), view.overview, user.workspace.view.slide
    user.activate()
    user.click(user.dock.edit.brush)
    question.setFocus()
    for widget in (view.zoom_buttons[20], view.power, overview):  # through the window, as a real mouse comes
        place = widget.mapTo(window, widget.rect().center())
        QTest.mouseMove(window.windowHandle(), place)
        QTest.mouseClick(window.windowHandle(), LEFT, Qt.KeyboardModifier.NoModifier, place)
    assert QApplication.focusWidget() is question and view.power.text() == "20x"
    assert user.middle == pytest.approx(slide.box.center, abs=40)
    user.qtbot.mousePress(overview, LEFT, pos=QPoint(10, 10))
    user.qtbot.mouseRelease(overview, LEFT, pos=QPoint(overview.width() // 4, 900))
    assert user.middle == pytest.approx((slide.width / 4, slide.height), abs=30)
    assert overview.view_frame().center().x() == pytest.approx(overview.width() // 4, abs=1)
    user.wait()
    assert not user.workspace.view.work.steps

    path = user.workspace.bank.path
    user.workspace.close()
    assert not any(one.isVisible() for one in (view, overview, view.legend))
    user.open(path)
    assert user.legend and all(one.isVisible() for one in (view, overview, view.legend))
    user.viewer.window.remove_dock_widget(user.frame)
    assert not any(one.isVisible() for one in (view, overview, view.legend))


def test_a_note_is_drawn_edited_removed_and_brought_back(at_bank, sample_bank):
    user, notes = at_bank, at_bank.dock.view.notes
    user.click(notes.button)
    user.drag_slide((600, 1000), (900, 1400))
    user.reply("<b>Nerve</b>?")
    (kept,) = open_bank(sample_bank.path).notes()
    assert kept["tip"] == pytest.approx((900, 1400), abs=10) and not notes.button.isChecked()
    (label,) = notes.labels
    assert label.isVisible() and label.words.text() == "<b>Nerve</b>?"
    assert label.words.textFormat() == Qt.TextFormat.PlainText
    user.settle()
    tip, tail = (np.array(user.workspace.layers.to_screen(kept[end])) for end in ("tip", "tail"))
    on_arrow = QPoint(*map(round, tip + 9 * (tail - tip) / np.linalg.norm(tail - tip)))  # in its head
    assert notes.parentWidget().grab().toImage().pixelColor(on_arrow).lightness() < 60
    user.dock.view.overlays.toggle()
    assert not label.isVisible() and not notes.isVisible()
    user.dock.view.overlays.toggle()
    label.menu.actions()[0].trigger()
    user.reply("Vessel")
    notes.labels[0].menu.actions()[1].trigger()
    user.wait()
    assert not notes.labels
    user.click(user.dock.undo.undo_button)
    assert [one.words.text() for one in notes.labels] == ["Vessel"]


@pytest.mark.slow
def test_every_gesture_ends_at_the_release_though_its_last_moves_were_dropped(at_bank):
    user, corners = at_bank, [(600, 1000), (1200, 1000), (1200, 1800)]
    user.settle()  # or the canvas may still change its size
    canvas, (first, second, last) = user.dock.view.parentWidget(), (user._on_canvas(one)[1] for one in corners)
    for gesture in Gesture:
        drawn = []
        user.dock.tools.add("", "", gesture, drawn.append).click()
        user.qtbot.mousePress(canvas, LEFT, pos=first)
        if gesture == Gesture.POLYGON:
            user.qtbot.wait(30)
            user.qtbot.mouseMove(canvas, pos=second)
            user.qtbot.wait(30)
        user.qtbot.mouseRelease(canvas, LEFT, pos=last)
        gaps = [shapely.distance(one, shapely.points(corners[::2])).max() for one in drawn]
        assert np.less(gaps, 10).tolist() == ([] if gesture == Gesture.CLICK else [True])  # a drag is no click


@pytest.mark.slow
def test_the_legend_the_anchors_colors_and_the_lines_follow_the_signal_and_the_zoom(at_bank):
    user = at_bank
    assert "stroma" in user.legend and "the place shown" not in user.legend
    user.click_signal("Stroma")
    assert {"stroma", "the place shown"} <= set(user.legend)
    user.dock.view.overlays.toggle()
    assert not user.legend
    user.dock.view.overlays.toggle()

    at_bank.dock.view.boxes.setChecked(True)
    at_bank.click_signal("Stroma")
    wanted = [STATUS_COLORS[anchor.finding("stroma").status] for anchor in at_bank.workspace.view.anchors_shown()]
    assert np.allclose(at_bank.viewer.layers["Anchors"].edge_color[:, :3] * 255, wanted)

    def redrawn_at(power):
        at_bank.click(at_bank.dock.view.zoom_buttons[power])
        at_bank.settle()
        before = at_bank.viewer.screenshot(flash=False)
        at_bank.viewer.layers["Anchors"].events.edge_width()
        return (before != at_bank.viewer.screenshot(flash=False)).any()

    at_bank.viewer.layers["skin.svs"].visible = False
    at_bank.dock.view.boxes.setChecked(True)
    assert [redrawn_at(power) for power in (40, 5)] == [False, False]


@pytest.mark.slow
def test_every_color_of_every_line_has_a_key(at_bank):
    user = at_bank
    user.click_signal("Stroma")
    user.dock.view.cells.setChecked(True)
    user.dock.view.boxes.setChecked(True)
    user.click(user.dock.view.zoom_buttons[20])
    user.until(lambda: "Cells" in user.viewer.layers)
    legend, screen, lines = user.legend, user.workspace.layers.on_screen(), []
    for layer in (one for one in user.viewer.layers if one.visible and hasattr(one, "edge_color")):
        lines.append(layer.edge_color[[screen.contains(*shape[0][::-1]) for shape in layer.data]])
    drawn = set(map(tuple, np.rint(np.concatenate(lines)[:, :3] * 255).astype(int).tolist()))
    assert len(drawn) > 3 and drawn <= {key.color for key in user.workspace.layers.keys() if key.name in legend}  # noqa: SIM118


@pytest.mark.slow
def test_a_click_on_an_anchor_shows_its_findings_and_a_pan_does_not(at_bank):
    anchor = at_bank.workspace.view.anchors_shown()[0]
    x, y = anchor.patches[0].box.center
    at_bank.drag_slide((x, y), (x + 150, y), (x + 300, y))
    assert at_bank.workspace.place is None
    at_bank.click_slide((x, y))
    assert at_bank.workspace.place.box.contains(x, y)
    assert "present" in at_bank.dock.evidence.description.text()


@pytest.mark.slow
def test_overlays_never_hide_the_tissue(at_bank):
    layers, view = at_bank.viewer.layers, at_bank.dock.view
    at_bank.click(view.zoom_buttons[5])
    view.boxes.setChecked(True)
    assert "stroma" in at_bank.legend
    for power in (20, 40):
        at_bank.click(view.zoom_buttons[power])
        assert 1 / at_bank.viewer.scene.camera.zoom == pytest.approx(10 / power)
        assert (layers["Tissue map"].visible, layers["Map outlines"].visible) == (False, True)
        assert layers["Map up close"].opacity <= 0.1
        assert layers["Anchors"].edge_width[0] * 0.499 * power / 10 < 3.1
    at_bank.click_signal("Stroma")
    view.cells.setChecked(True)
    assert len(layers["Cells"].data)
    at_bank.qtbot.keyClick(at_bank.canvas, Qt.Key.Key_H)
    assert [layer.name for layer in layers if layer.visible] == ["skin.svs"]
