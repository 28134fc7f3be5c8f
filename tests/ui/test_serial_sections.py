import shutil

import numpy as np
from docks import LEFT
from qtpy.QtCore import QPoint

from napari_slidebank.evidence.bank import Bank
from napari_slidebank.ui.frame import Role
from napari_slidebank.ui.serial.comparing import Mode


def test_carrying_comparing_and_matching_points(user, serial_sections, tmp_path, qtbot):
    he, ki67 = (tmp_path / shutil.copy(path, tmp_path) for path in serial_sections.banks)
    Bank(he).set_has_tumor(True)
    user.open(ki67)
    panel, layers = user.dock.serial, user.workspace.layers
    user.dock.show_page(panel)
    assert not panel.mode.isEnabled()
    user.will_choose(he)
    user.click(panel.carry_button)
    qtbot.waitUntil(lambda: "of tumor from he (H&E). Their detail matches" in panel.message.text(), timeout=60_000)

    panel.mode.setCurrentText(Mode.BESIDE)
    pane = panel.comparison.pane
    user.click_signal("Tumor *")
    qtbot.waitUntil(lambda: len(pane.lines) > 1, timeout=60_000)
    assert pane.isVisible() and user.workspace.place.box.contains(*pane.center)
    before = np.array(user.middle)
    qtbot.mousePress(pane, LEFT, pos=QPoint(100, 100))
    qtbot.mouseMove(pane, QPoint(60, 100))
    qtbot.mouseRelease(pane, LEFT, pos=QPoint(60, 100))
    assert np.allclose(user.middle, before + np.array([40 / pane.zoom, 0]))

    pane.parent().title.close_button.click()
    qtbot.waitUntil(lambda: panel.mode.currentText() == Mode.ALONE)

    panel.mode.setCurrentText(Mode.OVER)
    qtbot.waitUntil(lambda: layers.get(Role.OTHER) is not None, timeout=60_000)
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
