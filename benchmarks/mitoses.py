"""The mitosis detector on figures of another source, against its alarms on tumors of patients it was not fitted on.

python benchmarks/mitoses.py DATA [--weights FILE] [--slide SLIDE [--mpp X]]

No public fields with every mitosis marked may be used, so the task's two halves are measured apart. Each figure is
compressed and softened as scans are, and laid into a left-out field.
Any true mitosis in those fields counts as a false alarm.
With a 40x slide of a left-out cancer, its candidates are the alarms, and the scan is timed.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from napari_slidebank import build_bank
from napari_slidebank.analyzers.candidates import LIKELY
from napari_slidebank.analyzers.running import analyze
from napari_slidebank.core.head_file import SHIPPED_MITOSES
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.figures import MITOSIS_MPP, find_figures, load_mitosis_net
from napari_slidebank.slide.quality import sharpness
from napari_slidebank.training.augment import stained_like
from napari_slidebank.training.mitoses import as_scanned, read_mitosis_recipe

ALARMS_PER_MM2 = (200 - 70) / 4  # what 70 of 100 among 200 candidates in 4 mm² leaves room for


def laid_in(figure, field):
    canvas, start = stained_like(field[:160, :160], figure).copy(), 80 - len(figure) // 2
    canvas[start : start + len(figure), start : start + len(figure)] = figure
    return canvas


def score(net, canvas):
    return max(
        (found[2] for found in find_figures(net, canvas) if np.hypot(*(found[:2] - 80)) * MITOSIS_MPP < 8), default=0
    )


def scanned(slide, mpp):
    with tempfile.TemporaryDirectory() as folder:
        bank, start = Bank(build_bank(slide, Path(folder, "timed.slidebank"), mpp=mpp).path), time.perf_counter()
        analyze(bank, "mitoses", Monitor())
        seconds, table = time.perf_counter() - start, bank.view.table("mitoses")
        mm2 = table.tiling.count(bank.view.tissue_map.tissue)[table.counted].sum() * bank.view.grid.square_mm2
        print(f"{2 * seconds / mm2:.1f} s for each 2 mm² of tissue")
        return np.sort(table.scores)[::-1], mm2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--weights", type=Path, default=SHIPPED_MITOSES)
    parser.add_argument("--slide", type=Path)
    parser.add_argument("--mpp", type=float)
    args, recipe = parser.parse_args(), read_mitosis_recipe()
    net = load_mitosis_net(args.weights)
    rng = np.random.default_rng(0)
    figures = [as_scanned(patch, rng) for one in recipe.figures if one.left_out for patch in one.read(args.data)]
    fields = [field for one in recipe.tissue if one.left_out for field in one.read(args.data, left_out=True)]
    mm2 = sum(field.size / 3 for field in fields) * (MITOSIS_MPP / 1000) ** 2
    alarms = np.sort(np.concatenate([find_figures(net, field)[:, 2] for field in fields]))[::-1]
    if args.slide:
        alarms, mm2 = scanned(args.slide, args.mpp)
    limit = np.append(alarms, np.zeros(1000))[round(ALARMS_PER_MM2 * mm2)]
    print(f"{mm2:.2f} mm²: {(alarms >= LIKELY).sum() / mm2:.0f} likely per mm², and {ALARMS_PER_MM2} from {limit:.2f}")
    for blur_um in (0, 0.4, 0.8):
        blur = ImageFilter.GaussianBlur(blur_um / MITOSIS_MPP)
        chosen = [Image.fromarray(one).filter(blur) for one in figures[:: 3 if blur_um else 1]]
        scores = np.array(
            [score(net, laid_in(np.asarray(one), fields[i % len(fields)])) for i, one in enumerate(chosen)]
        )
        crisp = np.median(sharpness(np.stack([one.resize((64, 64)) for one in chosen])))
        found = f"{(scores > limit).mean():.0%} above that, {(scores >= LIKELY).mean():.0%} likely"
        print(f"{len(scores)} figures, blurred by {blur_um} µm (sharpness {crisp:.2f}): {found}")


if __name__ == "__main__":
    main()
