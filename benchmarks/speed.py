"""A build's speed and memory, as ratios within one run, on any slide.

python benchmarks/speed.py SLIDE [--at-40x SLIDE] [--large SLIDE] [--lazyslide PYTHON]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openslide

from napari_slidebank import open_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import open_slide

ENCODER, TILE_PX, TILE_UM = "facebook/dinov2-small", 224, 112
QUESTIONS = ("Is there tumor?", "How large is the tumor?", "Is there fat?", "What is the ER status?", "What is this?")


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def run(*command):
    """A whole process, start-up included: the JSON that it prints, with its seconds and peak GiB."""
    started, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.PIPE)
    printed, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    return printed | {"seconds": time.perf_counter() - started, "gib": peak}


def slidebank(*arguments):
    return run(sys.executable, "-m", "napari_slidebank", *arguments, "--json")


def build(slide, bank):
    summary = slidebank("build", slide, "--bank", bank)
    print(
        f"{slide.name}: {summary['tissue_mm2']:.0f} mm², {summary['examined_fraction']:.1%} examined, "
        f"{summary['seconds']:.1f} s, peak {summary['gib']:.2f} GiB, bank {bank.stat().st_size / 1e6:.1f} MB",
        flush=True,
    )
    return summary


def compare_with_lazyslide(python, slide, ours, folder):
    script = Path(__file__).with_name("lazyslide_features.py")
    theirs = run(python, script, slide.path, Path(folder, "lazyslide.zarr"), str(slide.require_mpp()[0]))
    print(
        f"LazySlide {theirs['version']}: {theirs['tiled_mm2']:.1f} mm² of tiles, {theirs['seconds']:.1f} s, of which "
        f"{theirs['features_s']:.1f} s for the features, peak {theirs['gib']:.2f} GiB; "
        f"we are {theirs['seconds'] / ours['seconds']:.1f} times as fast"
    )


def usual_rate(slide, bank):
    """mm² a second for the encoder alone, whole, on 20x tiles that are already in memory."""
    import torch
    from transformers import AutoModel

    model, view = AutoModel.from_pretrained(ENCODER).eval(), Bank(bank).view
    boxes = [view.grid.box_around(patch.box.center, TILE_UM) for patch in view.patches.values()] * 32
    tiles = (
        torch.tensor(np.stack([slide.read(box, (TILE_PX, TILE_PX)) for box in boxes[:32]])).permute(0, 3, 1, 2) / 255
    )
    with torch.inference_mode():
        times = [seconds(lambda batch=batch: model(pixel_values=batch)) for batch in tiles.split(8) * 3]
    return 8 * (TILE_UM / 1000) ** 2 / statistics.median(times)


def view_ms(slide):
    """Median times for 1920 x 1080 pixels of level 0, from our pyramid and from OpenSlide, at the same fresh places."""
    level, other, times = slide.pyramid()[0], openslide.OpenSlide(slide.path), []
    for x, y in np.random.default_rng(0).uniform(0.3, 0.6, (30, 2)) * (slide.width, slide.height):
        box = Box(int(x), int(y), 1920, 1080)
        ours = seconds(lambda box=box: np.asarray(level[box.y : box.bottom, box.x : box.right]))
        times.append((ours, seconds(lambda box=box: other.read_region(box[:2], 0, box[2:]))))
    return 1000 * np.median(times, axis=0)


def statuses(bank):
    return {found["signal"]: found["status"] for found in open_bank(bank).signals()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    parser.add_argument("--at-40x", type=Path, help="the same tissue at twice the resolution")
    parser.add_argument("--large", type=Path, help="a slide with much more tissue")
    parser.add_argument("--lazyslide", metavar="PYTHON", help="the interpreter of an environment with LazySlide")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, open_slide(args.slide) as slide:
        bank, other = Path(folder, "first.slidebank"), Path(folder, "other.slidebank")
        builds = [first := build(args.slide, bank)]
        asked = slidebank("ask", bank, QUESTIONS[0])["seconds"]
        print(f"From build to the answer of ask: {first['seconds'] + asked:.1f} s, of which {asked:.1f} s for ask")
        if args.at_40x:
            ratio = build(args.at_40x, other)["seconds"] / first["seconds"]
            differing = dict(statuses(other).items() - statuses(bank).items())
            print(f"At 40x: {ratio:.2f} times as long; findings that differ: {differing or 'none'}")
            other.unlink()
        if args.large:
            builds.append(large := build(args.large, other))
            tissue, longer, memory = (large[name] / first[name] for name in ("tissue_mm2", "seconds", "gib"))
            print(f"{tissue:.1f} times the tissue: {longer:.1f} times as long, {memory:.2f} times the memory")
        rate = usual_rate(slide, bank)
        for one in builds:
            ratio = one["tissue_mm2"] / rate / one["seconds"]
            print(f"Usual pipeline: {rate:.4f} mm²/s; on {one['tissue_mm2']:.0f} mm² we are {ratio:.1f} times as fast")
        if args.lazyslide:
            compare_with_lazyslide(args.lazyslide, slide, first, folder)
        opened = open_bank(bank)
        times = [1000 * seconds(lambda question=question: opened.ask(question)) for question in QUESTIONS * 4]
        print(
            f"Questions: first {times[0]:.0f} ms, then median {np.median(times[1:]):.0f}, slowest {max(times[1:]):.0f}"
        )
        ours, theirs = view_ms(slide)
        print(f"A view of level 0: {ours:.0f} ms, OpenSlide {theirs:.0f} ms, {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    main()
