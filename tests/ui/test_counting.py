"""Mitoses, immunostains and cell types, in a real window."""

import shutil
import threading

import numpy as np

from napari_slidebank.analyzers.objects import Objects
from napari_slidebank.measure import measure
from napari_slidebank.ui.frame import Role


def test_mitoses_are_found_confirmed_and_rejected(at_bank):
    user, panel = at_bank, at_bank.dock.mitoses
    user.dock.show_page(panel)
    user.click(panel.find_button)
    user.qtbot.waitUntil(lambda: len(panel.figures) > 1, timeout=60_000)
    assert "Candidates, none confirmed" in panel.gallery.hint.text()
    assert not panel.gallery.pictures.item(0).icon().isNull()
    free = threading.Event()
    user.workspace.jobs.run("Slow work", lambda _: free.wait(60), lambda _: None)
    user.click(panel.gallery.yes_button, wait=False)
    user.click(panel.gallery.no_button, wait=False)
    ticks = [panel.gallery.pictures.item(index).text()[0] for index in (0, 1)]
    free.set()
    assert ticks == ["✔", "✘"]  # before they are saved
    user.qtbot.waitUntil(lambda: [one.status for one in panel.figures[:2]] == ["confirmed", "rejected"], timeout=60_000)
    assert "Confirmed: 1 in" in panel.gallery.hint.text()


def test_an_immunostain_is_suggested_counted_and_corrected(user, test_data, tmp_path):
    user.open(shutil.copy(test_data / "slides/OS-2-ndpi.ome.tif", tmp_path))
    picker, panel = user.dock.build.stain, user.dock.immunostain
    assert "immunostain" in user.message
    picker.setCurrentIndex(picker.findData("nuclear"))
    user.qtbot.keyClicks(picker.marker, "CD8")
    assert picker.currentData() == "membrane"
    picker.setCurrentIndex(picker.findData("ki67"))
    user.click(user.dock.build.build_button)
    user.dock.show_page(panel)
    user.qtbot.waitUntil(lambda: "are positive" in panel.result.text(), timeout=60_000)
    assert user.dock.edit.classes.currentData() == "Tumor"
    before = measure(user.workspace.view, "ki67_index").value
    panel.threshold.setValue(70)
    user.wait()
    assert measure(user.workspace.view, "ki67_index").value < before - 3
    user.click(panel.delete)
    user.click(user.dock.view.zoom_buttons[40])
    points = user.workspace.view.table("cells").points
    user.click_slide(min(points, key=lambda point: abs(point - user.middle).sum()))
    user.qtbot.waitUntil(lambda: "You changed 1 by hand" in panel.result.text(), timeout=60_000)


def test_a_nucleus_is_outlined_retyped_with_a_click_and_undone(at_bank):
    user, panel = at_bank, at_bank.dock.measure
    user.dock.show_page(panel)
    user.click(panel.count_button)
    before = Objects.of(user.workspace.view, "cells")
    row = np.flatnonzero(before.types == before.type_names.index("other"))[0]
    user.workspace.layers.jump_to(user.workspace.view.grid.box_around(before.table.points[row], 100))
    user.dock.show_page(user.dock.retype)
    user.click(user.dock.retype.tools["lymphocyte"])
    user.qtbot.waitUntil(lambda: user.workspace.layers.get(Role.CELLS) is not None)
    lengths = lambda: np.linalg.norm(user.workspace.layers.get(Role.CELLS).data[:6, 1], axis=1)  # noqa: E731
    user.qtbot.waitUntil(lambda: np.ptp(lengths()) > 0.1, timeout=60_000)  # a ring's sides are all as long
    user.click_slide(before.table.points[row])
    user.qtbot.waitUntil(lambda: "You retyped 1 by hand" in user.dock.retype.result.text(), timeout=60_000)
    assert before.type_names[Objects.of(user.workspace.view, "cells").types[row]] == "lymphocyte"
    user.dock.undo.undo_button.click()
    user.wait()
    assert np.array_equal(Objects.of(user.workspace.view, "cells").types, before.types)
