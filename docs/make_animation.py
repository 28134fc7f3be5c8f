"""Records the README's animation and the tutorial's picture from the real window. Give it the lung cores."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import napari
from PIL import Image, ImageDraw, ImageFont
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QFileDialog

from napari_slidebank.ui.launch import make_room

WINDOW, CAPTION_PX = (1366, 768), 48
DOCS = Path(__file__).parent
POINTER = [(0, 0), (0, 24), (6, 19), (11, 28), (15, 26), (11, 17), (18, 17)]


class Recorder:
    def __init__(self):
        self.viewer = napari.Viewer(title="SlideBank")
        frame, self.dock = self.viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
        self.window, self.caption, self.pointer = frame.window(), "", None
        self.frames, self.durations = [], []
        make_room(frame)
        self.window.resize(*WINDOW)

    def idle(self, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            QApplication.processEvents()
            time.sleep(0.01)

    def settle(self):
        self.idle(0.5)
        while self.dock.workspace.jobs.busy:
            self.idle(0.1)
        self.idle(1.5)

    def shoot(self, seconds):
        picture = Image.new("RGB", (WINDOW[0], WINDOW[1] + CAPTION_PX), "white")
        picture.paste(Image.fromqpixmap(self.window.grab()).resize(WINDOW))
        pen, middle = ImageDraw.Draw(picture), (WINDOW[0] / 2, WINDOW[1] + CAPTION_PX / 2)
        pen.text(middle, self.caption, "black", ImageFont.load_default(26), "mm")
        if self.pointer:
            pen.polygon([(self.pointer.x() + x, self.pointer.y() + y) for x, y in POINTER], "white", "black", 2)
        self.frames.append(picture)
        self.durations.append(int(1000 * seconds))

    def click(self, widget, point=None):
        point = point or widget.rect().center()
        self.pointer = widget.mapTo(self.window, point)
        self.shoot(0.8)
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)

    def ask(self, question):
        box, self.pointer = self.dock.ask.box.text, None
        for end in range(3, len(question) + 3, 3):
            box.setText(question[:end])
            self.shoot(0.09)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.settle()
        self.shoot(2.8)


def record(slide, folder):
    film = Recorder()
    dock = film.dock
    dock.workspace.open(Path(shutil.copy(slide, folder)))
    film.settle()
    film.caption = "Open a slide and press Build Bank"
    film.click(dock.build.build_button)
    while dock.workspace.jobs.busy:
        film.idle(2)
        film.shoot(0.2)
    film.settle()
    film.shoot(1.2)

    film.caption = "Look at the most suspicious field, and say whether it is tumor"
    film.click(dock.build.about.decide_button)
    film.settle()
    film.shoot(1.2)
    film.click(dock.look.gallery.yes_button)
    film.settle()
    film.click(dock.look.settle_button)
    film.settle()

    film.caption = "Ask. Every answer leads to its tissue"
    film.ask("How large is the tumor?")
    film.ask("Describe this")
    film.frames[-1].crop((0, 0, *WINDOW)).save(DOCS / "screenshot.jpg", quality=80)

    film.caption = "Click a finding to jump to its patches"
    table = dock.signals.table
    film.click(table.viewport(), table.visualItemRect(table.item(1, 0)).center())
    film.settle()
    film.shoot(2)

    film.caption = "Export the evidence for QuPath"
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(folder / "lung.geojson"), "")):
        film.click(dock.build.export_button)
    dock.workspace.layers.fit_slide()
    film.settle()
    film.shoot(2.5)
    film.viewer.close()
    return film


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        film = record(args.slide, Path(folder))
    first, *rest = film.frames
    first.save(
        DOCS / "main-flow.webp",
        save_all=True,
        append_images=rest,
        duration=film.durations,
        quality=70,
        minimize_size=True,
    )


if __name__ == "__main__":
    main()
