"""Drawn overviews of tissue microarrays, whose cores have known places."""

import numpy as np
import shapely
from measure.drawn import drawn_bank
from PIL import Image, ImageDraw, ImageFilter

from napari_slidebank.bank.arrays import pack_image

STAINS = (215, 140, 190), (150, 90, 170), (205, 210, 228), (170, 130, 100)


def drawn_array(seed, rows=8, cols=11, *, turn=0, pitch=2.7, gap=0, missing=0.12, torn=0.15, bend=0.25, radius=14):
    """The picture, and the middle of each core that is left, by its row and column.

    `pitch` is in radii. `gap`, after the fourth column, and `bend` are in steps of the grid.
    """
    random, step = np.random.default_rng(seed), pitch * radius
    places = np.argwhere(np.ones((rows, cols)))
    y, x = places.T.astype(float)
    x, y = x + gap * (x > 3) + bend * np.sin(y / 3) + 0.04 * y, y + bend * np.sin(x / 3 + seed)
    shifts = random.normal(0, 0.03, (len(x), 2)) * np.where(random.random((len(x), 1)) < 0.08, 4, 1)
    middles = (x + 1j * y + shifts.clip(-0.3, 0.3) @ (1, 1j)) * step * np.exp(1j * np.radians(turn))
    middles += (3 + 3j) * step - complex(middles.real.min(), middles.imag.min())
    glass = tuple(random.integers(236, 248, 3).tolist())
    image = Image.new("RGB", (int(middles.real.max() + 3 * step), int(middles.imag.max() + 3 * step)), glass)
    pen, truth = ImageDraw.Draw(image), {}
    for (row, col), middle in zip(places.tolist(), middles, strict=True):
        if random.random() < missing:
            continue
        x, y = truth[row, col + (gap == 1) * (col > 3)] = middle.real, middle.imag
        box, color = (x - radius, y - radius, x + radius, y + radius), STAINS[random.integers(len(STAINS))]
        start, kept = random.uniform(0, 360), random.uniform(70, 250) if random.random() < torn else 360
        pen.pieslice(box, start, start + kept, color)
        for dx, dy in random.uniform(-0.6, 0.6, (random.integers(6), 2)) * radius:
            pen.circle((x + dx, y + dy), radius / 5, glass)
    for x, y in random.uniform(0, image.size, (150, 2)):
        pen.circle((x, y), random.uniform(0.03, 0.1) * radius, (120, 110, 120))
    pen.line((step / 2, 0, step / 2, image.height), (160, 160, 160), radius)  # the coverslip's edge
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.7))) + random.normal(0, 1.5, (*image.size[::-1], 1))
    return (pixels - np.linspace(0, 8, image.width)[:, None]).clip(0, 255).astype(np.uint8), truth


def array_bank(path, rows, cols, missing=()):
    """Cores of 0.7 mm, at whole millimeters from x = y = 1 mm. The left half of each is tumor."""
    size = 1000 * cols + 1000, 1000 * rows + 1000
    centers = [
        (1000 * col + 1000, 1000 * row + 1000) for row, col in np.ndindex(rows, cols) if (row, col) not in missing
    ]
    tissue = shapely.MultiPoint(centers).buffer(350)
    tumor = tissue & shapely.MultiPolygon([shapely.box(x - 400, y - 400, x, y + 400) for x, y in centers])
    bank = drawn_bank(path, size, stroma=tissue, tumor=tumor)
    is_tissue = bank.view.tissue_map.tissue[bank.view.grid.squares(bank.view.grid.bounds)][::2, ::2, None]
    bank.store.put({"thumbnail": pack_image(np.where(is_tissue, STAINS[0], 243).astype(np.uint8))})
    return bank
