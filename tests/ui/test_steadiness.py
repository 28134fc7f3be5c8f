"""The dock holds still. This has a module of its own, so that its window is new."""

import threading

import pytest
from docks import DockUser
from qtpy.QtCore import QEvent, QObject, QPoint, QThreadPool
from qtpy.QtGui import QWindow
from qtpy.QtWidgets import QApplication

from napari_slidebank.ui.jobs import Jobs


def test_no_queue_waits_for_the_threads_of_others(qtbot):
    owner, count, met = QObject(), QThreadPool.globalInstance().maxThreadCount() + 1, []
    barrier = threading.Barrier(count, timeout=30)
    queues = [Jobs(owner) for _ in range(count)]
    for jobs in queues:
        jobs.request(barrier.wait, met.append)
    qtbot.waitUntil(lambda: not any(jobs.busy for jobs in queues), timeout=60_000)
    assert len(met) == count


class WindowWatcher(QObject):
    def __init__(self):
        super().__init__()
        self.shown = []

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Show and isinstance(widget, QWindow):
            self.shown.append(widget.objectName())
        return False


@pytest.mark.slow
def test_nothing_moves_and_no_window_flashes(window, qtbot, monkeypatch, strip):
    watcher, layouts = WindowWatcher(), set()
    qtbot.wait(100)  # until the window itself has shown
    QApplication.instance().installEventFilter(watcher)
    user = DockUser(window, qtbot, monkeypatch)
    dock = user.dock

    def note_layout():
        qtbot.wait(50)
        parts = dock.build.build_button, dock.ask.box, dock.tabs, dock.evidence, dock.evidence.review.accept_button
        layouts.add(tuple((one.mapTo(dock, QPoint()).y(), one.width(), one.height()) for one in parts))

    try:
        qtbot.wait(500)  # until napari has styled it
        note_layout()
        user.open(strip)
        user.click(dock.build.build_button, wait=False)
        note_layout()
        user.wait()
        for act in (
            lambda: user.click_signal("Stroma"),
            lambda: user.ask("Is there perineural invasion?"),
            lambda: user.workspace.failed.emit("A long message. " * 40),
            *(lambda page=page: dock.show_page(page) for page in (dock.edit, dock.measure, dock.grade, dock.report)),
        ):
            act()
            note_layout()
        assert dock.window().height() == 768 and dock.width() <= 490
    finally:
        QApplication.instance().removeEventFilter(watcher)
        user.leave()
    assert len(layouts) == 1 and watcher.shown == []
