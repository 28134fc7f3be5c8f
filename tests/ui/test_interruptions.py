"""Whatever happens in mid-build, nothing crashes and no slide shows another's evidence."""

import subprocess
import sys
import threading
import time

import pytest
from qtpy.QtCore import QThreadPool
from slides import tissue, write_strip, write_svs

from napari_slidebank.builder import pipeline


@pytest.fixture
def unbuilt(sample, tmp_path):
    (tmp_path / "new").mkdir()
    return write_strip(tmp_path / "new/skin.svs", sample)


@pytest.fixture
def mid_build(user, unbuilt, monkeypatch):
    """A real build, held after its first anchor until the function that this gives is called."""
    go_on, ground, grounded = threading.Event(), pipeline.ground, []

    def held(*arguments, **options):
        if grounded:
            go_on.wait()
        grounded.append(ground(*arguments, **options))
        return grounded[-1]

    def finish():
        go_on.set()
        user.qtbot.waitUntil(lambda: not QThreadPool.globalInstance().activeThreadCount(), timeout=300_000)
        user.qtbot.wait(400)

    monkeypatch.setattr(pipeline, "ground", held)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # so that the anchors come one by one
    user.open(unbuilt)
    user.click(user.dock.build.build_button, wait=False)
    try:
        user.qtbot.waitUntil(
            lambda: len(user.viewer.layers["Anchors"].data) == 1 or not user.workspace.jobs.busy, timeout=300_000
        )
        assert user.workspace.jobs.busy, user.message
        yield finish
    finally:
        go_on.set()


def test_evidence_shows_as_it_is_found_and_a_cancelled_build_resumes(user, mid_build, unbuilt):
    assert user.viewer.layers["Tissue map"].data[..., 3].any()
    user.dock.ask.box.text.setText("Is there fat?")
    user.dock.ask.box.text.returnPressed.emit()
    assert (user.message, user.dock.ask.box.text.text()) == ("Wait until the bank is built.", "Is there fat?")
    user.click(user.dock.footer.cancel_button, wait=False)
    mid_build()
    assert user.message.startswith("Cancelled")
    assert not unbuilt.with_suffix(".slidebank").exists()
    user.click(user.dock.build.build_button)
    user.dock.view.boxes.setChecked(True)
    assert len(user.viewer.layers["Anchors"].data) == len(user.workspace.view.anchors_shown())


def test_opening_another_slide(user, mid_build, tmp_path):
    user.viewer.open(write_svs(tmp_path / "other.svs", tissue(700, 600)), plugin="napari-slidebank")
    mid_build()
    assert [layer.name for layer in user.viewer.layers] == [
        "other.svs",
        "Tissue map",
        "Anchors",
        "Patches",
        "Highlight",
    ]
    assert not user.viewer.layers["Anchors"].data
    assert not user.rows()


def test_deleting_overlays(user, mid_build):
    for name in ("Anchors", "Tissue map"):
        user.viewer.layers.remove(name)
    mid_build()
    user.dock.view.boxes.setChecked(True)
    assert len(user.viewer.layers["Anchors"].data) == len(user.workspace.view.anchors_shown())
    assert user.viewer.layers["Tissue map"].data.any()


def test_deleting_the_slide(user, mid_build, unbuilt):
    user.viewer.layers.remove(unbuilt.name)
    mid_build()
    assert not user.viewer.layers
    assert not unbuilt.with_suffix(".slidebank").exists()


def test_closing_the_dock(user, mid_build, unbuilt):
    user.viewer.window.remove_dock_widget(user.frame)
    mid_build()
    assert len(user.viewer.layers["Anchors"].data) == 1
    assert not unbuilt.with_suffix(".slidebank").exists()


def test_a_fault_is_a_sentence_and_the_button_works_again(user, unbuilt, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("out of memory")

    user.open(unbuilt)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "survey", fail)
        user.click(user.dock.build.build_button)
    assert "out of memory" in user.message
    user.click(user.dock.build.build_button)
    assert user.rows()


def test_a_bad_file_leaves_the_open_slide(at_bank, tmp_path):
    (tmp_path / "bad.svs").write_text("not a slide")
    at_bank.open(tmp_path / "bad.svs")
    assert "bad.svs is not a slide" in at_bank.message
    assert at_bank.rows()


def test_a_bank_is_browsed_without_its_slide(user, sample_bank):
    sample_bank.store.put({"slide": sample_bank.view.slide.model_copy(update={"path": "/gone/skin.svs"})})
    user.open(sample_bank.path)
    assert "slide was not found" in user.message
    user.click_signal("Stroma")
    assert user.viewer.layers["Stored patch"].data.shape == (256, 256, 3)
    assert "mm² is suspected" in user.ask("Is there stroma?").answer


CLOSING_THE_VIEWER = """
import sys
from pathlib import Path
import napari

viewer = napari.Viewer()
_, dock = viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
dock.workspace.open(Path(sys.argv[1]))
window = viewer.window._qt_window
reported = dock.workspace.jobs.reported
reported.connect(lambda event: getattr(event, "stage", "") == "Loading the model" and window.close())
dock.build.build_button.click()
napari.run()
"""


@pytest.mark.slow
def test_closing_the_viewer(unbuilt):
    closed = subprocess.run([sys.executable, "-c", CLOSING_THE_VIEWER, unbuilt], capture_output=True, timeout=300)
    assert closed.returncode == 0
    assert b"Traceback" not in closed.stderr
    assert not unbuilt.with_suffix(".slidebank").exists()


@pytest.mark.parametrize("leave", ["cancel", "abandon"])
def test_a_step_that_waits_behind_slow_work_is_saved_all_the_same(at_bank, leave):
    def slow(monitor):
        while True:
            monitor.step("Waiting")
            time.sleep(0.01)

    workspace = at_bank.workspace
    workspace.jobs.run("Waiting", slow, print)
    workspace.save(lambda bank: bank.review("necrosis", "present", note="Mine."))
    getattr(workspace.jobs, leave)()
    at_bank.wait()
    assert workspace.bank.view.findings["necrosis"].note == "Mine."
