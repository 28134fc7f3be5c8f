"""Makes the README's animation and the manual's pictures, from the real window and the real outputs.

Give it the lung sample at 0.526 µm per pixel, since its boxes and points are in those pixels.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import napari
import pypdfium2
import shapely
from PIL import Image, ImageDraw, ImageFont
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QFileDialog

from napari_slidebank import open_bank
from napari_slidebank.ui.launch import make_room

WINDOW, CAPTION_PX, GAP_PX = (1366, 768), 48, 12
DOCS = Path(__file__).parent
POINTER = [(0, 0), (0, 24), (6, 19), (11, 28), (15, 26), (11, 17), (18, 17)]


def save(picture, name):
    picture.convert("RGB").save(DOCS / "pictures" / f"{name}.webp", quality=60, method=6)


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

    def save_window(self, name):
        save(Image.fromqpixmap(self.window.grab()), name)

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


def record_window(slide):
    film = Recorder()
    dock = film.dock
    dock.workspace.open(slide)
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
    film.save_window("gallery")
    film.click(dock.look.gallery.yes_button)
    film.settle()
    film.click(dock.look.settle_button)
    film.settle()

    film.caption = "Ask. Every answer leads to its tissue"
    film.ask("How large is the tumor?")
    film.ask("Describe this")
    film.save_window("window")

    film.caption = "Click a finding to jump to its patches"
    table = dock.signals.table
    film.click(table.viewport(), table.visualItemRect(table.item(1, 0)).center())
    film.settle()
    film.shoot(2)

    film.caption = "Export the evidence for QuPath"
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(slide.with_suffix(".geojson")), "")):
        film.click(dock.build.export_button)
    dock.workspace.layers.fit_slide()
    film.settle()
    film.shoot(2.5)
    film.viewer.close()

    first, *rest = film.frames
    first.save(
        DOCS / "main-flow.webp",
        save_all=True,
        append_images=rest,
        duration=film.durations,
        quality=70,
        minimize_size=True,
    )


def draw_outputs(bank):
    def figure(width=1000, **choices):
        bank.figure(path := bank.path.with_suffix(".png"), width=width, **choices)
        return Image.open(path).copy()

    bank.cells()
    nest = (9000, 9650, 1000, 900)
    missed = [(9270, 10000), (9390, 9930), (9530, 9980), (9590, 10170), (9540, 10345), (9320, 10330), (9245, 10110)]
    (polygon := bank.path.with_name("missed.geojson")).write_text(shapely.to_geojson(shapely.Polygon(missed)))
    before = figure(560, box=nest, only="map")
    bank.edit(polygon, class_name="Tumor")
    after = figure(560, box=nest, only="map")
    both = Image.new("RGB", (2 * before.width + GAP_PX, before.height), "white")
    both.paste(before)
    both.paste(after, (before.width + GAP_PX, 0))
    save(both, "correction")

    bank.star((9200, 9720, 800, 800), "A nest of tumor")
    bank.star((12250, 8500, 500, 500), "Solid growth")
    bank.star((11560, 5560, 500, 500), "Lymphocytes beside tumor")
    save(figure(), "figure")

    bank.report("lung", pdf := bank.path.with_suffix(".pdf"))
    save(pypdfium2.PdfDocument(pdf)[0].render(scale=1.6).to_pil(), "report")

    bank.macrodissect(30)
    save(figure(box=(5200, 6800, 8500, 5000), only="outlines,dissection,tumor_length_in_core"), "macrodissection")

    bank.margins(250)
    save(figure(box=(10900, 6850, 3300, 2000), only="outlines,regions"), "margins")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        slide = Path(shutil.copy(args.slide, folder))
        record_window(slide)
        draw_outputs(open_bank(slide))


if __name__ == "__main__":
    main()
