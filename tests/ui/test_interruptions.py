"""Whatever happens during slow work, no step is lost and no slide shows another's evidence."""

import subprocess
import sys
import threading
import time

import pytest
from qtpy.QtCore import QThreadPool
from slides import tissue, write_svs

from napari_slidebank.builder import pipeline
from napari_slidebank.ui.layer_stack import STANDING


@pytest.fixture
def mid_build(user, strip, monkeypatch):
    """A real build, held after its first anchor until the function that this gives is called."""
    go_on, ground, grounded = threading.Event(), pipeline.ground, []

    def held(*arguments, **options):
        if grounded:
            go_on.wait()
        grounded.append(ground(*arguments, **options))
        return grounded[-1]

    def finish():
        go_on.set()
        user.until(lambda: not QThreadPool.globalInstance().activeThreadCount())
        user.qtbot.wait(50)
        user.settle()

    monkeypatch.setattr(pipeline, "ground", held)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # so that the anchors come one by one
    user.open(strip)
    user.click(user.dock.build.build_button, wait=False)
    try:
        user.qtbot.waitUntil(
            lambda: len(user.viewer.layers["Anchors"].data) == 1 or not user.workspace.jobs.busy, timeout=300_000
        )
        assert user.workspace.jobs.busy, user.message
        yield finish
    finally:
        go_on.set()


def test_evidence_shows_as_it_is_found_and_a_cancelled_build_resumes(user, mid_build, strip):
    assert user.viewer.layers["Tissue map"].data[..., 3].any()
    user.dock.ask.box.text.setText("Is there fat?")
    user.dock.ask.box.text.returnPressed.emit()
    assert (user.message, user.dock.ask.box.text.text()) == ("Wait until the bank is built.", "Is there fat?")
    user.click(user.dock.footer.cancel_button, wait=False)
    mid_build()
    assert user.message.startswith("Cancelled")
    assert not strip.with_suffix(".slidebank").exists()
    user.click(user.dock.build.build_button)
    user.dock.view.boxes.setChecked(True)
    assert len(user.viewer.layers["Anchors"].data) == len(user.workspace.view.anchors_shown())


@pytest.mark.slow
def test_opening_another_slide(user, mid_build, tmp_path):
    user.viewer.open(write_svs(tmp_path / "other.svs", tissue(700, 600)), plugin="napari-slidebank")
    mid_build()
    assert [layer.name for layer in user.viewer.layers] == ["other.svs", *STANDING]
    assert not user.viewer.layers["Tissue map"].data.any()
    assert not user.viewer.layers["Anchors"].data
    assert not user.rows()


@pytest.mark.slow
def test_deleting_overlays(user, mid_build):
    for name in ("Anchors", "Tissue map"):
        user.viewer.layers.remove(name)
    mid_build()
    user.dock.view.boxes.setChecked(True)
    assert len(user.viewer.layers["Anchors"].data) == len(user.workspace.view.anchors_shown())
    assert user.viewer.layers["Tissue map"].data.any()


@pytest.mark.slow
def test_deleting_the_slide(user, mid_build, strip):
    user.viewer.layers.remove(strip.name)
    mid_build()
    assert not user.viewer.layers
    assert not strip.with_suffix(".slidebank").exists()


@pytest.mark.slow
def test_closing_the_dock(user, mid_build, strip):
    user.viewer.window.remove_dock_widget(user.frame)
    mid_build()
    assert len(user.viewer.layers["Anchors"].data) == 1
    assert not strip.with_suffix(".slidebank").exists()


@pytest.mark.slow
def test_a_fault_is_a_sentence_and_a_word_given_during_the_next_build_counts(user, strip, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("out of memory")

    user.open(strip)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "survey", fail)
        user.click(user.dock.build.build_button)
    assert "out of memory" in user.message
    user.click(user.dock.build.build_button, wait=False)
    user.say_tumor(False)
    user.wait()
    assert user.rows()["Tumor"] == "absent (yours)" and user.dock.build.about.has_tumor is False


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
def test_closing_the_viewer(strip):
    closed = subprocess.run([sys.executable, "-c", CLOSING_THE_VIEWER, strip], capture_output=True, timeout=300)
    assert closed.returncode == 0
    assert b"Traceback" not in closed.stderr
    assert not strip.with_suffix(".slidebank").exists()


@pytest.mark.slow
def test_a_step_that_waits_behind_slow_work_is_saved_all_the_same(at_bank):
    def slow(monitor):
        while True:
            monitor.step("Waiting")
            time.sleep(0.01)

    workspace = at_bank.workspace
    for leave in ("cancel", "abandon"):
        workspace.jobs.run("Waiting", slow)
        workspace.save(lambda bank, note=leave: bank.review("necrosis", "present", note=note))
        getattr(workspace.jobs, leave)()
        at_bank.wait()
        assert workspace.bank.view.findings["necrosis"].note == leave
