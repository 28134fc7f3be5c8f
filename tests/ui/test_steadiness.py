"""The dock holds still, and drops no input while it works."""

import threading
from contextlib import contextmanager

from docks import LEFT, DockUser
from qtpy.QtCore import QEvent, QObject, QPoint, Qt
from qtpy.QtGui import QWindow
from qtpy.QtWidgets import QApplication


@contextmanager
def slow_work(user):
    free = threading.Event()

    def work(monitor):
        while not free.wait(0.02):
            monitor.step("Waiting")

    user.workspace.jobs.run("Waiting", work, lambda _: None)
    try:
        yield
    finally:
        free.set()
    user.wait()


class WindowWatcher(QObject):
    def __init__(self):
        super().__init__()
        self.shown = []

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Show and isinstance(widget, QWindow):
            self.shown.append(widget.objectName())
        return False


def test_nothing_moves_and_no_window_flashes(make_napari_viewer_proxy, qtbot, monkeypatch, unbuilt):
    viewer, watcher, layouts = make_napari_viewer_proxy(show=True), WindowWatcher(), set()
    QApplication.instance().installEventFilter(watcher)
    user = DockUser(viewer, qtbot, monkeypatch)
    dock = user.dock

    def note_layout():
        qtbot.wait(50)
        parts = dock.build.build_button, dock.ask.box, dock.tabs, dock.evidence, dock.evidence.review.accept_button
        layouts.add(tuple((one.mapTo(dock, QPoint()).y(), one.width(), one.height()) for one in parts))

    try:
        qtbot.wait(500)  # until napari has styled it
        note_layout()
        user.open(unbuilt)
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
    finally:
        QApplication.instance().removeEventFilter(watcher)
        user.leave()
    assert len(layouts) == 1 and watcher.shown == []
    assert dock.window().height() == 768 and dock.width() <= 490


def test_what_is_typed_clicked_and_drawn_during_slow_work_outlives_cancel(at_bank):
    user, dock = at_bank, at_bank.dock
    with slow_work(user):
        for question in ("Is there fat?", "Is there blood?"):
            user.qtbot.keyClicks(dock.ask.box.text, question)
            user.qtbot.keyClick(dock.ask.box.text, Qt.Key.Key_Return)
        user.qtbot.mouseClick(dock.build.tumor_word.buttons[False], LEFT, pos=QPoint(6, 12))
        user.click(dock.teach.anchor_button, wait=False)
        user.drag_slide((900, 1000), (1100, 1200), (1400, 1500))
        user.qtbot.waitUntil(lambda: "New anchor" not in user.viewer.layers)
        user.click(dock.footer.cancel_button)
    assert [answer.question for answer in dock.ask.answers] == ["Is there fat?", "Is there blood?"]
    assert user.rows()["Tumor"] == "absent (yours)"
    assert any(anchor.origin == "user" for anchor in user.workspace.view.anchors.values())


def test_a_word_on_tumor_that_is_given_during_the_build_counts(user, unbuilt):
    user.open(unbuilt)
    user.click(user.dock.build.build_button, wait=False)
    user.qtbot.mouseClick(user.dock.build.tumor_word.buttons[False], LEFT, pos=QPoint(6, 12))
    user.wait()
    assert user.rows()["Tumor"] == "absent (yours)" and user.dock.build.tumor_word.has_tumor is False
