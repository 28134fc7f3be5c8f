"""Open, build, ask, jump and export, in the real window."""

import json

import numpy as np
import pytest
from qtpy.QtCore import Qt
from slides import tissue, write_svs

from napari_slidebank.core.progress import Progress
from napari_slidebank.evidence.colors import STATUS_COLORS


def test_from_a_slide_to_the_exported_file(user, unbuilt, tmp_path):
    dock, layers, stages = user.dock, user.viewer.layers, []
    user.workspace.jobs.reported.connect(lambda event: isinstance(event, Progress) and stages.append(event.stage))
    user.open(unbuilt)
    assert layers[0].scale == pytest.approx((0.499, 0.499))
    assert user.viewer.canvas.overlays.scale_bar.visible

    user.click(dock.build.build_button, wait=False)
    assert not dock.build.build_button.isEnabled()
    assert dock.footer.cancel_button.isVisible()
    user.wait()
    view = user.workspace.view
    assert {"Mapping the tissue", "Examining patches"} <= set(stages)
    assert dock.build.build_button.isEnabled()
    dock.view.boxes.setChecked(True)
    assert len(layers["Anchors"].data) == len(view.anchors_shown()) > 0
    assert len(layers["Patches"].data) == sum(len(anchor.patches) for anchor in view.anchors_shown())
    assert layers["Tissue map"].data[..., 3].any()
    assert {str(unit) for layer in layers for unit in layer.units} == {"micrometer"}

    user.click_signal("Stroma")
    user.click(dock.evidence.review.accept_button)
    assert user.rows()["Stroma"] == "present (yours)"
    user.click_signal("Stroma")
    view = user.workspace.view
    first, second = view.findings["stroma"].evidence[:2]
    assert user.middle == pytest.approx(first.box.center)
    assert first.description in dock.evidence.description.text()
    assert not dock.evidence.thumbnails.item(0).icon().isNull()
    user.click(dock.evidence.next_button)
    assert user.middle == pytest.approx(second.box.center)
    user.click(dock.evidence.previous_button)
    assert user.middle == pytest.approx(first.box.center)

    answer = user.ask("Is there stroma?", "no; yes")
    assert answer.option == "yes"
    assert dock.ask.isVisible()
    assert len(layers["Highlight"].data) == len({item.box for item in answer.evidence if item.level != "global"})
    last = [item for item in answer.evidence if item.level == "patch"][-1]
    user.follow(dock.ask, "Details")
    user.follow(dock.ask, "Patches")
    user.follow(dock.ask, f"x {last.box.x}, y {last.box.y}")
    assert last.box.contains(*user.middle)

    user.will_choose(tmp_path / "all")
    user.click(dock.build.export_button)
    everything = json.loads((tmp_path / "all.geojson").read_text())["features"]
    assert {feature["properties"]["metadata"]["kind"] for feature in everything} == {
        "region",
        "anchor",
        "patch",
        "measurement",
    }
    user.will_choose(tmp_path / "answer.geojson")
    user.follow(dock.ask, "export")
    cited = json.loads((tmp_path / "answer.geojson").read_text())["features"]
    assert {f["properties"]["metadata"]["id"] for f in cited} == {item.id for item in answer.evidence} - {"slide"}

    user.workspace.close()
    user.open(unbuilt)
    assert user.rows()["Stroma"] == "present (yours)"
    assert "Is there stroma?" in dock.ask.toPlainText()


def test_a_click_on_an_anchor_shows_its_findings_and_a_pan_does_not(at_bank):
    anchor = at_bank.workspace.view.anchors_shown()[0]
    x, y = anchor.patches[0].box.center
    at_bank.drag_slide((x, y), (x + 150, y), (x + 300, y))
    assert at_bank.workspace.place is None
    at_bank.click_slide((x, y))
    assert at_bank.workspace.place.box.contains(x, y)
    assert "present" in at_bank.dock.evidence.description.text()


def test_anchors_take_the_colors_of_the_chosen_signal(at_bank):
    at_bank.dock.view.boxes.setChecked(True)
    at_bank.click_signal("Stroma")
    wanted = [STATUS_COLORS[anchor.finding("stroma").status] for anchor in at_bank.workspace.view.anchors_shown()]
    assert np.allclose(at_bank.viewer.layers["Anchors"].edge_color[:, :3] * 255, wanted)


def test_lines_are_drawn_again_when_the_zoom_changes(at_bank):
    def redrawn_at(power):
        at_bank.click(at_bank.dock.view.zoom_buttons[power])
        at_bank.settle()
        before = at_bank.viewer.screenshot(flash=False)
        at_bank.viewer.layers["Anchors"].events.edge_width()
        return (before != at_bank.viewer.screenshot(flash=False)).any()

    at_bank.viewer.layers["skin.svs"].visible = False
    at_bank.dock.view.boxes.setChecked(True)
    assert [redrawn_at(power) for power in (40, 5)] == [False, False]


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
    at_bank.qtbot.keyClick(at_bank.viewer.window._qt_viewer.canvas.native, Qt.Key.Key_H)
    assert [layer.name for layer in layers if layer.visible] == ["skin.svs"]


def test_an_unknown_pixel_size_is_asked_for(user, tmp_path):
    user.open(write_svs(tmp_path / "no size.svs", tissue(600, 500), mpp=None))
    assert user.dock.build.pixel_size.isVisible()
    user.click(user.dock.build.build_button)
    assert "microns per pixel" in user.message
    user.enter(user.dock.build.pixel_size, "900")
    assert user.dock.build.pixel_size.isVisible()
    user.enter(user.dock.build.pixel_size, "0,25")
    assert not user.dock.build.pixel_size.isVisible()
    assert tuple(user.viewer.layers[0].scale) == (0.25, 0.25)


@pytest.mark.parametrize("plugin", ["napari-slidebank", "napari"])
def test_a_slide_in_the_viewer_is_taken_up(user, tmp_path, plugin):
    path = write_svs(tmp_path / "there.tif", tissue(600, 500))
    user.viewer.open(path, plugin=plugin)
    user.open("")
    assert user.workspace.slide.path == path
    assert [tuple(layer.scale) for layer in user.viewer.layers if layer.name.startswith("there")] == [(0.5, 0.5)]


def test_text_stays_text(at_bank):
    at_bank.ask("Is there <b>stroma</b> <img src='x'>?")
    assert "<b>stroma</b> <img src='x'>?" in at_bank.dock.ask.toPlainText()
