"""How well and how fast serial sections are aligned, and whether unrelated ones are refused.

python benchmarks/serial.py DATA [--landmarks FOLDER]...

A folder of landmarks is a checkout of Borda/BIRL or Borda/dataset-histology-landmarks. Every pair of sections of one
block in it is scored, at 5% scale. A pair that is refused counts as an infinite error.
"""

import argparse
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from napari_slidebank.core.progress import Monitor
from napari_slidebank.slide import open_slide
from napari_slidebank.tissue.registration.aligning import align
from napari_slidebank.tissue.registration.section import Section

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from warped import GLASS, Warped, as_immunostain, beside, cut_out

LANDMARKS_UM = 3.5  # of a pixel at 5%; the score is a share of the diagonal, so it hardly matters


def aligned(here, there, here_um, there_um):
    """The fits, the section that they are on, and the processor's seconds."""
    started = time.process_time()
    pictures = (here, here_um), (there, there_um)
    own, other = (Section.of(one, (0, 0), (one.shape[1] * um, one.shape[0] * um)) for one, um in pictures)
    return align(own, other, Monitor()), own, time.process_time() - started


def errors(fits, section, points, truth):
    """In microns. A point is moved by the fit of the piece nearest to it."""
    found = np.full(len(points), np.inf)
    for fit in fits:
        own = shapely.contains_xy(section.around(fit.pieces), *points.T)
        found[own] = np.hypot(*(fit.warp(points[own]) - truth[own]).T)
    return found


def on_landmarks(checkouts):
    scores, times = [], []
    for folder in (found for checkout in checkouts for found in sorted(checkout.glob("*/*/scale-5pc"))):
        for files in combinations(sorted(folder.glob("*.jpg")), 2):
            pictures, marks = [np.asarray(Image.open(one).convert("RGB")) for one in files], map(landmarks_of, files)
            points, truth = np.array(list(zip(*marks, strict=False))).swapaxes(0, 1) * LANDMARKS_UM
            fits, section, seconds = aligned(*pictures, LANDMARKS_UM, LANDMARKS_UM)
            error = np.median(errors(fits, section, points, truth))
            scores.append(error / LANDMARKS_UM / np.hypot(*pictures[1].shape[:2]))
            times.append(seconds)
            said = ", ".join(f"{fit.error_um or np.nan:.0f} µm by {fit.basis}" for fit in fits) or "refused"
            print(f"  {files[0].stem}, {files[1].stem}: {scores[-1]:.2%}, {error:.0f} µm (it says {said})")
    print(f"Landmarks, {len(scores)} pairs: median {np.median(scores):.2%} of the diagonal, worst {max(scores):.2%}")
    return times


def landmarks_of(picture):
    if (beside_it := picture.with_suffix(".csv")).exists():
        return np.loadtxt(beside_it, delimiter=",", skiprows=1)[:, 1:]
    folder = picture.parents[3] / "annotations" / picture.parents[1].name / "user-PS_scale-50pc"
    return np.loadtxt(folder / beside_it.name, delimiter=",", skiprows=1)[:, 1:] / 10


def on_own_copies(slides, control):
    """Each copy is restained, lacks a part, has a control beside it, and has wider pixels."""
    medians, times, random = [], [], np.random.default_rng(0)
    for index, (name, pixels, um) in enumerate(slides):
        torn = pixels.copy()
        torn[: len(torn) * 2 // 5, : torn.shape[1] // 2] = GLASS
        copy = Warped(torn, random.uniform(0, 360), bool(index % 2), shrink=1.4)
        blotches = np.asarray(Image.fromarray(random.random((6, 6))).resize(copy.pixels.shape[1::-1])) > 0.6
        stained = as_immunostain(copy.pixels, blotches)
        fits, section, seconds = aligned(beside(stained, as_immunostain(control, 1.0)), pixels, 1.4 * um, um)
        points = random.permutation(np.argwhere(copy.pixels.min(axis=2) < 200))[:500, ::-1] + 0.5
        error = errors(fits, section, points * 1.4 * um, copy.to_original(points) * um)
        medians.append(np.median(error))
        times.append(seconds)
        said = ", ".join(f"{fit.error_um or np.nan:.0f} µm by {fit.basis}" for fit in fits) or "refused"
        print(f"  {name}: {medians[-1]:.1f} µm, {(error < 50).mean():.0%} within 50 µm (it says {said})")
    print(f"Own warped copies, {len(medians)}: median {np.median(medians):.1f} µm, worst {max(medians):.1f} µm")
    return times


def on_strangers(crops):
    """Other patients' tissue, cut to the very same outline."""
    taken, times = 0, []
    for index, pair in enumerate(zip(crops[::2], crops[1::2], strict=False)):
        shape, side = ("disc", "needle", "lobed")[index % 3], min(min(one.shape[:2]) for _, one, _ in pair)
        first, second = (cut_out(one[:side, :side], shape) for _, one, _ in pair)
        fits, _, seconds = aligned(as_immunostain(Warped(first, 50 * index).pixels), second, pair[0][2], pair[0][2])
        taken += bool(fits)
        times.append(seconds)
        if fits:
            print(f"  Not refused: {pair[0][0]}, {pair[1][0]}, as a {shape} ({fits[0].basis})")
    print(f"Unrelated sections of one outline: {len(times) - taken} of {len(times)} refused")
    return times


def picture(path, side):
    with open_slide(path) as slide:
        pixels = slide.thumbnail(side)
        return path.stem, pixels, (slide.mpp or (0.5,))[0] * slide.width / pixels.shape[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--landmarks", type=Path, action="append")
    parser.add_argument("--only", choices=["landmarks", "copies", "strangers"])
    arguments = parser.parse_args()
    crops = [picture(path, 750) for path in sorted(arguments.data.glob("sections/*.tif"))]
    slides = [picture(path, 2048) for path in sorted(arguments.data.glob("slides/[ls]*-*.tif"))]
    parts = {
        "landmarks": lambda: on_landmarks(arguments.landmarks) if arguments.landmarks else [],
        "copies": lambda: on_own_copies(slides + crops[1::5], cut_out(crops[0][1][::2, ::2])),
        "strangers": lambda: on_strangers(crops),
    }
    for name, part in parts.items():
        if arguments.only in (None, name) and (times := part()):
            print(f"  Processor time a pair: median {np.median(times):.1f} s, longest {max(times):.1f} s")


if __name__ == "__main__":
    main()
