"""Opening and building in the real window."""

import json

import numpy as np
import pytest
import tifffile
from qtpy.QtWidgets import QDialog, QFileDialog, QInputDialog, QMenu, QMessageBox, QPushButton
from slides import tissue, write_svs

from napari_slidebank import build_bank
from napari_slidebank.builder.events import BlockMapped
from napari_slidebank.core.progress import Progress
from napari_slidebank.studies import kept
from napari_slidebank.ui.layer_stack import STANDING
from napari_slidebank.ui.panels import build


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
    user.settle()
    assert not dock.evidence.strip.item(0).icon().isNull()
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


def test_a_build_starts_at_the_view_shows_its_first_block_at_once_and_keeps_a_digest(user, strip, monkeypatch):
    def note(event):
        layer = user.viewer.layers["Tissue map"]
        if isinstance(event, BlockMapped) and event.block.tissue.any():
            shown.append(layer.visible and layer.data.any())

    given, shown, real = [], [], build.build_bank
    monkeypatch.setattr(build, "build_bank", lambda *arguments: given.append(arguments[2]) or real(*arguments))
    user.open(strip)
    user.workspace.layers.center_on((200, 300))
    user.workspace.layers.zoom_to(20)
    user.workspace.jobs.reported.connect(note)
    user.click(user.dock.build.build_button)
    assert given[0].start_at == pytest.approx((200, 300), abs=2) and shown[0]
    user.settle()
    monkeypatch.setattr(kept, "digest_of", lambda _: pytest.fail("It was measured again."))
    assert kept.read_digest(user.workspace.bank.path)


@pytest.mark.slow
def test_a_missing_bank_or_pixel_size_is_asked_for(user, tmp_path):
    dock = user.dock
    for pressed in (dock.edit.brush, dock.measure.count_button, dock.figure.save_button, dock.serial.carry_button):
        dock.status.clear()
        pressed.click()
        assert user.message == "Open a slide and press Build Bank first." and not pressed.isChecked()

    user.open(write_svs(tmp_path / "no size.svs", tissue(600, 500), mpp=None))
    assert user.dock.build.about.pixel_size.isVisible()
    user.click(user.dock.build.build_button)
    assert "microns per pixel" in user.message
    user.enter(user.dock.build.about.pixel_size, "900")
    assert user.dock.build.about.pixel_size.isVisible()
    user.enter(user.dock.build.about.pixel_size, "0,25")
    assert not user.dock.build.about.pixel_size.isVisible()
    assert tuple(user.viewer.layers[0].scale) == (0.25, 0.25)

    user.open(write_svs(tmp_path / "no size either.svs", tissue(600, 500), mpp=None))
    assert not dock.build.about.pixel_size.text()
    dock.build.about.pixel_size.setText("0.5")
    user.click(dock.build.build_button)
    user.settle()
    assert user.workspace.view.settings.mpp == (0.5, 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("plugin", ["napari-slidebank", "napari"])
def test_a_slide_in_the_viewer_is_taken_up(user, tmp_path, plugin):
    path = write_svs(tmp_path / "there.tif", tissue(600, 500))
    user.viewer.open(path, plugin=plugin)
    user.open("")
    assert user.workspace.slide.path == path
    assert [tuple(layer.scale) for layer in user.viewer.layers if layer.name.startswith("there")] == [(0.5, 0.5)]


@pytest.mark.slow
def test_a_file_with_scenes_offers_each(user, strip, tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "two.ome.tif") as tiff:
        for pixels in (tissue(900, 700, 1), tissue(600, 520, 2)):
            tiff.write(pixels, tile=(256, 256), metadata={"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5})
    user.open(path)
    picker = user.dock.build.about.scenes
    assert picker.isVisible() and picker.count() == 3 and user.workspace.slide.width > 1500
    picker.activated.emit(2)
    assert (user.workspace.slide.width, picker.currentIndex()) == (600, 2)
    user.open(strip)
    assert picker.isHidden()


@pytest.mark.slow
def test_a_banks_settings_do_not_reach_other_slides(user, strip, tmp_path):
    options = user.dock.build.options
    options.form["max_anchors"].value, options.form["assume_he"].value = 2, True
    user.open(build_bank(strip, tmp_path / "other.slidebank", organ="colon", max_anchors=1).path)
    assert (options.form["organ"].value, options.form["max_anchors"].value) == ("colon", 1)
    for_study, _ = options.for_many()
    assert (for_study.organ, for_study.max_anchors, for_study.assume_he) == (None, 2, False)
    (tmp_path / "other.slidebank").rename(tmp_path / "other.moved")  # or its slide would find it
    user.open(strip)
    user.click(user.dock.build.build_button)
    assert (user.workspace.view.settings.organ, user.workspace.view.settings.max_anchors) == (None, 2)


@pytest.mark.slow
def test_building_again_adds_no_step(user, sample_bank):
    sample_bank.set_has_tumor(False)
    user.open(sample_bank.path)
    sample_bank.store.undo()  # as from another window, so that the button still shows the word
    user.click(user.dock.build.build_button)
    assert not sample_bank.store.steps()


@pytest.mark.slow
def test_the_word_goes_into_the_build_and_can_be_changed_afterwards(user, strip):
    user.open(strip)
    user.dock.build.options.form["max_anchors"].value = 2
    user.say_tumor(False)
    user.wait()
    user.click(user.dock.build.build_button)
    assert user.rows()["Tumor"] == "absent (yours)"
    user.say_tumor(True)
    user.wait()
    assert user.rows()["Tumor"] == "present (yours)"
    user.workspace.close()
    user.open(strip)
    assert user.dock.build.about.has_tumor is True
    user.say_tumor(None)
    user.wait()
    assert "yours" not in user.rows()["Tumor"]


@pytest.mark.slow
def test_only_a_drawn_region_is_examined(user, unbuilt):
    user.open(unbuilt)
    user.choose(user.dock.build, "Draw a Region")
    user.viewer.layers["Region to examine"].add_ellipses([[(1200, 800), (1200, 1600), (2400, 1600), (2400, 800)]])
    user.click(user.dock.build.build_button)
    view = user.workspace.view
    xs, ys = (np.argwhere(view.tissue_map.tissue)[:, ::-1] + 0.5).T * np.array(view.grid.square_px)[:, None]
    assert 0.8 < np.hypot((xs - 1200) / 400, (ys - 1800) / 600).max() <= 1


def test_nothing_goes_to_another_computer_unasked(user, strip, monkeypatch):
    asked, started = [], []
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    monkeypatch.setattr(user.workspace.jobs, "run", lambda *arguments, **more: started.append(arguments))
    user.open(strip)
    user.dock.vlm.model.setCurrentText("medgemma-4b")
    user.dock.vlm.server.setText("https://models.invalid/v1")
    user.dock.vlm.in_builds.setChecked(True)
    user.dock.vlm.accept()
    user.click(user.dock.build.build_button)
    assert "models.invalid" in asked[0]
    assert not started


def test_a_bad_file_leaves_the_slide_and_a_good_one_takes_over_its_layers(at_bank, tmp_path):
    (tmp_path / "bad.svs").write_text("not a slide")
    at_bank.open(tmp_path / "bad.svs")
    assert "bad.svs is not a slide" in at_bank.message
    assert at_bank.rows()

    layers, anchors = at_bank.viewer.layers, at_bank.viewer.layers["Anchors"]
    at_bank.click_signal("Stroma")
    at_bank.open(write_svs(tmp_path / "fine.svs", tissue(600, 500), 0.25))
    assert [layer.name for layer in layers] == ["fine.svs", *STANDING] and layers["Anchors"] is anchors
    assert tuple(anchors.scale) == (0.25, 0.25) and not any(np.any(layer.data) for layer in layers[1:])
    assert not at_bank.legend


@pytest.mark.slow
def test_a_bank_is_browsed_without_its_slide(user, sample_bank):
    sample_bank.store.put({"slide": sample_bank.view.slide.model_copy(update={"path": "/gone/skin.svs"})})
    user.open(sample_bank.path)
    assert "slide was not found" in user.message
    user.click_signal("Stroma")
    assert user.viewer.layers["Stored patch"].data.shape == (256, 256, 3)
    assert "mm² is suspected" in user.ask("Is there stroma?").answer


@pytest.mark.slow
def test_no_button_or_menu_entry_ends_in_a_traceback_before_the_build(user, strip, monkeypatch):
    def press_all():
        for menu in user.dock.findChildren(QMenu):
            for action in menu.actions():
                if not action.text().startswith(("Open the", "Heat Map", "A Study")):
                    action.trigger()
        for button in user.dock.findChildren(QPushButton):
            is_slow = button.text().startswith(("Build", "Count", "Find M", "Propose", "Write"))
            if button.window() is user.dock.window() and not is_slow and button.text() not in ("•••", "▾"):
                button.click()
        user.wait()
        for dialog in user.dock.findChildren(QDialog):
            dialog.reject()

    failures = []
    user.workspace.failed.connect(failures.append)
    user.will_choose("")
    for name in ("getText", "getInt", "getMultiLineText"):
        monkeypatch.setattr(QInputDialog, name, lambda *_: ("", False))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    press_all()
    user.workspace.open(strip)
    press_all()
    assert "Press Build Bank first." in failures and not [one for one in failures if "unexpected" in one]
