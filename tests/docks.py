"""Driving the dock with the mouse and the keyboard."""

from html import unescape

from qtpy.QtCore import QPoint, Qt, QThreadPool, QUrl
from qtpy.QtWidgets import QFileDialog, QLabel, QLineEdit, QTableWidget

LEFT = Qt.MouseButton.LeftButton


class DockUser:
    def __init__(self, viewer, qtbot, monkeypatch):
        self.viewer, self.qtbot, self.monkeypatch = getattr(viewer, "__wrapped__", viewer), qtbot, monkeypatch
        self.frame, self.dock = self.viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
        self.workspace = self.dock.workspace
        self.table = self.dock.findChild(QTableWidget, "signals")
        self.viewer.window.resize(1366, 768)

    @property
    def message(self):
        return self.dock.status.text()

    @property
    def legend(self):
        self.settle()
        return [unescape(one.text().rpartition("> ")[2]) for one in self.dock.view.legend.findChildren(QLabel)]

    @property
    def middle(self):
        """The level-0 point in the middle of the canvas."""
        return self.workspace.layers.frame.to_level0(self.viewer.scene.camera.center)

    def leave(self):
        self.workspace.jobs.abandon()
        QThreadPool.globalInstance().waitForDone()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.workspace.jobs.busy, timeout=600_000)

    def settle(self):
        self.qtbot.waitUntil(lambda: self.dock.view.is_at_rest, timeout=120_000)

    def click(self, button, wait=True):
        assert button.isEnabled()
        self.qtbot.mouseClick(button, LEFT)
        if wait:
            self.wait()

    def will_choose(self, path):
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    def open(self, path):
        self.will_choose(path)
        self.click(self.dock.build.open_button)

    def enter(self, field, text):
        field.setText(text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def ask(self, question, options=""):
        self.dock.ask.box.options.setText(options)
        self.enter(self.dock.findChild(QLineEdit, "question"), question)
        return self.dock.ask.answers[-1] if self.dock.ask.answers else None

    def rows(self):
        return {self.table.item(row, 0).text(): self.table.item(row, 1).text() for row in range(self.table.rowCount())}

    def click_signal(self, label):
        self.dock.show_page(self.dock.signals)
        item = self.table.item(list(self.rows()).index(label), 0)
        self.table.scrollToItem(item)
        self.qtbot.mouseClick(self.table.viewport(), LEFT, pos=self.table.visualItemRect(item).center())

    def follow(self, outline, text):
        """Click the first link that is shown with this text."""
        block = outline.document().begin()
        while block.isValid():
            for part in block.textFormats():
                if part.format.toCharFormat().isAnchor() and text in block.text()[part.start :][: part.length]:
                    outline.anchorClicked.emit(QUrl(part.format.toCharFormat().anchorHref()))
                    return self.wait()
            block = block.next()
        raise AssertionError(f"no link {text!r} in {outline.toPlainText()!r}")

    def _on_canvas(self, point):
        canvas, camera = self.viewer.window._qt_viewer.canvas.native, self.viewer.scene.camera
        y, x = (self.workspace.layers.frame.to_world(point) - camera.center[-2:]) * camera.zoom
        return canvas, canvas.rect().center() + QPoint(round(x), round(y))

    def click_slide(self, point, modifier=Qt.KeyboardModifier.NoModifier):
        canvas, position = self._on_canvas(point)
        self.qtbot.mouseClick(canvas, LEFT, modifier, pos=position)

    def drag_slide(self, *points):
        canvas, start = self._on_canvas(points[0])
        self.qtbot.mousePress(canvas, LEFT, pos=start)
        for point in points[1:]:
            self.qtbot.wait(30)
            self.qtbot.mouseMove(canvas, pos=self._on_canvas(point)[1])
        self.qtbot.wait(30)
        self.qtbot.mouseRelease(canvas, LEFT, pos=self._on_canvas(points[-1])[1])
        self.qtbot.wait(30)
