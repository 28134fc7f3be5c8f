"""A build inside napari beside one on the command line, and how long the window waits meanwhile.

python benchmarks/window.py SLIDE [--pan]
python benchmarks/window.py BANK --strokes
"""

import argparse
import math
import shutil
import tempfile
import time
from pathlib import Path

import napari
import numpy as np
import shapely
from qtpy.QtCore import QEventLoop, QTimer
from speed import build

from napari_slidebank.core.progress import Progress
from napari_slidebank.ui.frame import Role

TICK_MS = 20
PAN_EVERY = 5  # ticks


def build_in_window(slide, pan):
    """The times of each stage's start, of the first map on screen, and of every tick of the window's thread."""
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    _, dock = viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
    dock.workspace.open(slide)
    jobs, camera, loop, timer = dock.workspace.jobs, viewer.scene.camera, QEventLoop(), QTimer(interval=TICK_MS)
    if pan:
        dock.workspace.layers.zoom_to(20)
    marks, ticks, middle = {}, [], np.array(camera.center)

    def on_event(event):
        if isinstance(event, Progress):
            marks.setdefault(event.stage, time.perf_counter())

    def tick():
        ticks.append(time.perf_counter())
        if "drawn" in marks:  # the canvas has been painted since the last tick
            marks.setdefault("on screen", ticks[-1])
        elif (layer := dock.workspace.layers.get(Role.MAP)) is not None and layer.data.any():
            marks["drawn"] = ticks[-1]
        if pan and len(ticks) % PAN_EVERY == 0:
            camera.center = middle + 2000 * np.array([0, math.sin(len(ticks) / 200), math.cos(len(ticks) / 200)])

    QTimer.singleShot(2000, loop.quit)  # let the window settle
    loop.exec()
    jobs.reported.connect(on_event)
    jobs.busy_changed.connect(lambda busy: busy or loop.quit())
    timer.timeout.connect(tick)
    timer.start()
    tick()
    dock.build.build_button.click()
    loop.exec()
    tick()
    timer.stop()
    assert dock.workspace.bank, dock.status.text()
    viewer.close()
    return marks, np.array(ticks)


def strokes_in_window(path):
    """How long thin strokes that are learnt from take to show at 10x, and to reach every finding."""
    viewer, loop, times = napari.Viewer(), QEventLoop(), []
    viewer.window.resize(1366, 768)
    _, dock = viewer.window.add_plugin_dock_widget("napari-slidebank", "SlideBank")
    dock.workspace.open(path)
    layers, panel, view, shown = dock.workspace.layers, dock.edit, dock.workspace.view, []
    panel.brush.click()
    panel.learn.click()
    dock.workspace.jobs.busy_changed.connect(lambda busy: busy or loop.quit())
    close_map = layers.get(Role.CLOSE_MAP)
    close_map.events.data.connect(lambda: QTimer.singleShot(0, lambda: shown.append(time.perf_counter())))
    for number, square in enumerate(np.random.default_rng(0).permutation(np.argwhere(view.tissue_map.judged))[:8]):
        x, y = square[::-1] * view.grid.square_px
        layers.jump_to(view.grid.box_around((x, y), 500))
        layers.zoom_to(10)
        QTimer.singleShot(1500, loop.quit)
        loop.exec()
        shown.clear()
        started, stroke = time.perf_counter(), shapely.box(x, y, *np.add((x, y), np.divide((80, 12), view.grid.mpp)))
        panel._paint(stroke, ("Tumor", "Stroma")[number % 2])
        loop.exec()
        times.append((min(shown, default=time.perf_counter()) - started, time.perf_counter() - started))
    viewer.close()
    (first, whole), slowest = np.median(times, axis=0), np.max(times, axis=0)[0]
    print(
        f"A stroke shows after {first:.2f} s (slowest {slowest:.2f}), {first / whole:.0%} of the {whole:.2f} s for all"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    parser.add_argument("--pan", action="store_true", help="pan at 20x all through the build")
    parser.add_argument("--strokes", action="store_true", help="time strokes on a copy of this bank instead")
    args = parser.parse_args()
    if args.strokes:
        with tempfile.TemporaryDirectory() as folder:
            strokes_in_window(Path(shutil.copy(args.slide, folder)))
        return
    with tempfile.TemporaryDirectory() as folder:
        command_line = build(args.slide, Path(folder, "command.slidebank"))["seconds"]
        Path(folder, "command.slidebank").unlink()
        link = Path(folder, args.slide.name)  # so that the bank is made here, and anew
        link.symlink_to(args.slide.absolute())
        marks, ticks = build_in_window(link, args.pan)
    whole, waits = ticks[-1] - ticks[0], np.diff(ticks)
    print(f"In napari: {whole:.1f} s, {whole / command_line:.2f} times the command line")
    first = marks["on screen"] - ticks[0]
    print(f"First tissue on the map {first:.2f} s after the click, {first / whole:.1%} of the build")
    print(f"The window's waits: median {np.median(waits):.3f} s, 99th percentile {np.quantile(waits, 0.99):.3f} s")
    for index in np.argsort(waits)[::-1][:3]:
        stage = max((name for name in marks if marks[name] <= ticks[index + 1]), key=marks.get, default="Starting")
        print(f"  {waits[index]:.2f} s at {ticks[index] - ticks[0]:.1f} s ({stage})")


if __name__ == "__main__":
    main()
