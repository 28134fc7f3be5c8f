"""Driving the dock with the mouse and the keyboard."""

from html import unescape

from qtpy.QtCore import QEvent, QPoint, Qt, QThreadPool, QTimer, QUrl
from qtpy.QtWidgets import QApplication, QFileDialog, QInputDialog, QLabel, QLineEdit, QMenu, QTableWidget

from napari_slidebank.ui.frame import role_of
from napari_slidebank.ui.jobs import Jobs
from napari_slidebank.ui.layer_stack import STANDING

LEFT = Qt.MouseButton.LeftButton


class DockUser:
    def __init__(self, viewer, qtbot, monkeypatch):
        self.viewer, self.qtbot, self.monkeypatch = viewer, qtbot, monkeypatch
        self.frame, self.dock = self.viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
        self.workspace = self.dock.workspace
        self.table = self.dock.findChild(QTableWidget, "signals")
        self.canvas = viewer.window._qt_viewer.canvas.native
        QApplication.processEvents()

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
        """Close the dock. The layers that every slide has stay for the next one, as they do between slides."""
        slide, study = self.workspace.slide, self.dock.study
        if self.dock.parent():
            self.viewer.window.remove_dock_widget(self.frame)
        if study:
            self.viewer.window.remove_dock_widget(study)
        QThreadPool.globalInstance().waitForDone()
        for layer in list(self.viewer.layers):
            if role_of(layer) not in STANDING:
                self.viewer.layers.remove(layer)
        if slide:
            slide.close()
        for widget in filter(None, (study, self.dock)):
            widget.deleteLater()
        for _ in range(2):  # what floats on the canvas goes after the dock
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, is_done):
        self.qtbot.waitUntil(lambda: bool(is_done()), timeout=300_000)

    def wait(self):
        self.until(lambda: not self.workspace.jobs.busy)

    def settle(self):
        """Until the work in the background is done too, and the canvas shows all that it is going to."""
        jobs, timers = self.workspace.findChildren(Jobs), self.workspace.findChildren(QTimer)
        self.until(lambda: not any(one.busy for one in jobs) and not any(one.isActive() for one in timers))

    def activate(self):
        self.dock.window().activateWindow()
        self.until(self.dock.isActiveWindow)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.canvas.setFocus()
        self.qtbot.keyClick(self.canvas, key, modifier)
        self.wait()

    def choose(self, panel, text):
        """From one of the panel's menus."""
        actions = (action for menu in panel.findChildren(QMenu) for action in menu.actions())
        next(action for action in actions if action.text().startswith(text)).trigger()
        self.wait()

    def reply(self, value):
        """To the dialog that asks for a text or a number."""
        dialog = next(one for one in self.dock.findChildren(QInputDialog) if one.isVisible())
        (dialog.setTextValue if isinstance(value, str) else dialog.setIntValue)(value)
        dialog.accept()
        self.wait()

    def say_tumor(self, word):
        self.qtbot.mouseClick(self.dock.build.about.words[word], LEFT, pos=QPoint(6, 10))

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
        canvas, camera = self.canvas, self.viewer.scene.camera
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
