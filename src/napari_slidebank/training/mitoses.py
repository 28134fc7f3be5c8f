"""Fitting the mitosis detector from ImageNet's weights, mining false alarms as it goes.

The published figures come as small patches with no other cell marked. So they are laid into other tissue, and so are
false alarms and the patches' own rims, with the same soft edge: neither a seam nor a lab's look gives a figure away.
"""

import copy
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from pydantic import BaseModel, PositiveFloat, PositiveInt
from scipy import ndimage
from torch.nn import functional

from ..core.boxes import Box, Pixels
from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from ..core.progress import Monitor
from ..models.figures import MITOSIS_MPP, STRIDE, find_figures
from ..models.mitosis_net import MitosisNet
from ..models.runtime import Floats, with_torch
from ..models.trunk import folded
from ..slide import open_slide
from .augment import as_jpeg, recolor, rescan, stained_like, turned
from .images import Source, image_files, read_image
from .loop import SavedFit, as_batch, pretrained_trunk, train

SHIPPED = Path(__file__).with_name("mitosis_recipe.yaml")
CROP_PX, PATCH_PX, FIELD_PX = 128, 88, 256
FIGURE_MPP = 0.25
FIGURE_PX = 15  # the radius that a figure may fill
MIDDLE_PX = 8.0  # the width of the Gaussian around its middle
UNSEAMED_SHARE = 0.22  # of crops, which are one patch, mirrored outward; a real figure has no seam around it
SPECKS = ((25, 22, 25), (30, 70, 45), (30, 45, 110), (110, 70, 30))  # carbon, two inks, and hemosiderin or melanin
RATE, MINE_EVERY = 1.5e-3, 600
MINED_PER_MM2, DARK_PER_SET = 70, 120
MINED_FROM = -3.9  # a logit
MIDDLE_FROM, CLEAR_UNDER, HARDEST = 0.6, 0.1, 6  # by nearness; and the squares of a crop that count most


class Figures(BaseModel, extra="forbid"):
    folder: str
    mpp: PositiveFloat = 0.25
    left_out: bool = False
    credit: str = ""

    def read(self, root: Path) -> list[Pixels]:
        folders = [one for one in sorted((root / self.folder).glob("*")) if one.is_dir()] or [root / self.folder]
        return [read_image(file, self.mpp / FIGURE_MPP) for folder in folders for file in image_files(folder)]


class Tissue(Source):
    path: str  # a folder of images, or a scan
    fields: PositiveInt = 220
    likely_per_mm2: float = 0

    def read(self, root: Path, *, left_out: bool = False) -> list[Pixels]:
        if (path := root / self.path).is_dir():
            files = self.files_in(path, left_out=left_out)[: self.fields]
            return [read_image(file, self.mpp / MITOSIS_MPP) for file in files]
        with open_slide(path, mpp=self.mpp) as slide:
            side = FIELD_PX * MITOSIS_MPP / self.mpp
            cols, rows = int(slide.width // side), int(slide.height // side)
            green = slide.read(Box.from_edges(0, 0, cols * side, rows * side), (cols, rows))[..., 1]
            places = np.random.default_rng(0).permutation(np.argwhere(green < 185))[: 0 if left_out else self.fields]
            boxes = (Box.from_edges(col * side, row * side, (col + 1) * side, (row + 1) * side) for row, col in places)
            return [slide.read(box, (FIELD_PX, FIELD_PX)) for box in boxes]


class MitosisRecipe(BaseModel):
    steps: PositiveInt
    batch: PositiveInt = 16
    figures: list[Figures]
    tissue: list[Tissue]


def read_mitosis_recipe(path: Path | None = None) -> MitosisRecipe:
    return read_yaml(path or SHIPPED, MitosisRecipe)


def patch_around(pixels: Pixels, x: float, y: float) -> Pixels:
    half = PATCH_PX // 2
    padded = np.pad(pixels, ((half, half), (half, half), (0, 0)), "symmetric")
    return padded[int(y) :, int(x) :][:PATCH_PX, :PATCH_PX].copy()


def _one_of(patches: Sequence[Pixels], rng: np.random.Generator) -> Pixels:
    return patches[int(rng.integers(len(patches)))]


def as_scanned(figure: Pixels, rng: np.random.Generator) -> Pixels:
    """The figures were published without loss and all other tissue as JPEG, which must not tell them apart."""
    image, side = Image.fromarray(figure), round(len(figure) * FIGURE_MPP / MITOSIS_MPP)
    if rng.random() < 0.3:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.3)))
    if rng.random() < 0.25:  # at 20x
        image = image.reduce(2)
    if rng.random() < 0.85:
        image = as_jpeg(image, int(rng.integers(50, 93)), int(rng.choice([0, 2, 2, 2])))
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))


def _zoomed(pixels: Pixels, rng: np.random.Generator, spread: float = 0.1) -> Pixels:
    """And turned."""
    image, zoom = turned(pixels, rng), np.exp(rng.normal(0, spread))
    return np.asarray(Image.fromarray(image).resize([round(side * zoom) for side in image.shape[1::-1]]))


def _background(field: Pixels, rng: np.random.Generator) -> Pixels:
    side = min(round(CROP_PX * np.exp(rng.normal(0, 0.1))), *field.shape[:2])
    top, left = (rng.integers(size - side + 1) for size in field.shape[:2])
    image = Image.fromarray(_zoomed(field[top : top + side, left : left + side], rng, 0)).resize((CROP_PX, CROP_PX))
    if rng.random() < 0.08:
        mask, place = Image.new("L", image.size), rng.uniform(0, CROP_PX, 2)
        for middle in place + rng.normal(0, rng.uniform(4, 14), (rng.integers(3, 40), 2)):
            ImageDraw.Draw(mask).circle(middle.tolist(), rng.uniform(0.7, 4), int(rng.integers(150, 256)))
        image.paste(SPECKS[rng.integers(len(SPECKS))], mask=mask.filter(ImageFilter.GaussianBlur(0.8)))
    return np.asarray(image)


def _piece(patch: Pixels, rng: np.random.Generator, *, is_rim: bool) -> tuple[Pixels, Floats]:
    """A part of a patch, and where the patch's middle lies in it. A rim leaves that middle out."""
    patch = _zoomed(patch, rng)
    half = len(patch) // 2
    top, left, bottom, right = half + rng.integers(FIGURE_PX + 3, half + 1, 4) * (-1, -1, 1, 1)
    if is_rim:
        left, right = 0, half - FIGURE_PX + 2
    return patch[top:bottom, left:right], np.array([half - top, half - left], np.float32)


def make_crop(
    field: Pixels, figures: Sequence[Pixels], alarms: Sequence[Pixels], rng: np.random.Generator
) -> tuple[Pixels, Floats]:
    """The pixels, and the nearness of each square of the output to a figure's middle."""

    def draw(is_figure: bool) -> Pixels:
        return as_scanned(_one_of(figures, rng), rng) if is_figure else _one_of(alarms, rng)

    background, middles, pieces = _background(field, rng), list[Floats](), rng.choice([0, 3, 4, 4, 4, 4, 4, 4])
    if rng.random() < UNSEAMED_SHARE:
        is_figure = rng.random() < 0.55
        patch, (top, left) = _zoomed(draw(is_figure), rng), rng.integers(-8, 9, 2)
        wide = np.pad(patch, ((CROP_PX,) * 2, (CROP_PX,) * 2, (0, 0)), "symmetric")
        start = (len(wide) - CROP_PX) // 2
        background, pieces = wide[start - top :, start - left :][:CROP_PX, :CROP_PX], 0
        images = np.indices((3, 3)).reshape(2, -1).T - 1  # the figure, and its mirror images beyond the edge
        middles = list(CROP_PX / 2 + images * len(patch) + (top, left)) if is_figure else []
    canvas = background.astype(np.float32)
    for quarter in rng.permutation(4)[:pieces]:
        kind = rng.choice(["figure", "rim", "alarm"], p=[0.42, 0.16, 0.42])
        piece, middle = _piece(draw(kind != "alarm"), rng, is_rim=kind == "rim")
        piece = stained_like(piece, background) if rng.random() < 0.7 else piece
        size = np.array(piece.shape[:2])
        place = (np.array(divmod(quarter, 2)) + 0.5) * CROP_PX / 2 + rng.uniform(-10, 10, 2)
        corner = (place - size / 2).astype(int).clip(0, CROP_PX - size)
        ramps = (np.minimum(np.arange(1, side + 1), np.arange(side, 0, -1)) / rng.uniform(1, 6) for side in size)
        alpha = np.outer(*(ramp.clip(0, 1) for ramp in ramps))[..., None]
        under = canvas[corner[0] :, corner[1] :][: size[0], : size[1]]
        if any(((one > corner - 8) & (one < corner + size + 8)).all() for one in middles):
            continue
        under += alpha * (piece - under)
        if kind == "figure":
            middles.append(corner + middle)
    pixels = canvas.astype(np.uint8)
    pixels = stained_like(pixels, _one_of(figures, rng)) if rng.random() < 0.4 else pixels
    pixels = recolor(pixels, rng) if rng.random() < 0.7 else pixels
    squares = (np.moveaxis(np.indices((CROP_PX // STRIDE,) * 2), 0, -1) + 0.5) * STRIDE
    distances = np.linalg.norm(squares[:, :, None] - np.array([*middles, (-1e3, -1e3)]), axis=-1).min(axis=-1)
    nearness = np.exp(-((distances / MIDDLE_PX) ** 2) / 2).astype(np.float32)
    return rescan(pixels, CROP_PX, rng) if rng.random() < 0.4 else pixels, nearness


def mitosis_loss(logits: torch.Tensor, nearness: torch.Tensor) -> torch.Tensor:
    middle, clear = nearness >= MIDDLE_FROM, nearness < CLEAR_UNDER
    alarms = (functional.softplus(logits) * clear).flatten(1)
    missed = (functional.softplus(-logits) * middle).sum() / middle.sum().clamp(min=1)
    return missed + 2 * alarms.topk(HARDEST).values.mean() + 4 * alarms.mean()


def dark_patches(fields: Sequence[Pixels], rng: np.random.Generator) -> list[Pixels]:
    """Around dark nuclei, to stand in for false alarms until there are any."""
    patches = []
    for index in rng.integers(len(fields), size=DARK_PER_SET):
        red = ndimage.gaussian_filter(fields[index][..., 0].astype(np.float32), 4)
        peaks = np.argwhere((red == ndimage.minimum_filter(red, 25)) & (red <= np.quantile(red, 0.1)))
        patches.append(patch_around(fields[index], *peaks[rng.integers(len(peaks))][::-1]))
    return patches


def false_alarms(net: MitosisNet, tissue: Tissue, fields: Sequence[Pixels]) -> list[Pixels]:
    found = [
        (score, x, y, index)
        for index, one in enumerate(fields)
        for x, y, score in find_figures(with_torch(net), one, least=MINED_FROM, look_again=False)
    ]
    mm2 = sum(one.size / 3 for one in fields) * (MITOSIS_MPP / 1000) ** 2
    strongest = sorted(found, reverse=True)[round(tissue.likely_per_mm2 * mm2) :][: round(MINED_PER_MM2 * mm2)]
    return [patch_around(fields[index], x, y) for _, x, y, index in strongest]


def fit_mitoses(recipe: MitosisRecipe, root: Path, checkpoint: Path, monitor: Monitor) -> MitosisNet:
    monitor.step("Reading the figures and the tissue")
    figures = [patch for one in recipe.figures if not one.left_out for patch in one.read(root)]
    fields, weights = [one.read(root) for one in recipe.tissue], np.array([one.weight for one in recipe.tissue])
    if not (figures and fields and all(fields)):
        raise SlideBankError("The recipe leaves no figures, or none of a tissue's fields, to fit on.")
    torch.manual_seed(0)
    net = MitosisNet(pretrained_trunk())
    torch.nn.init.constant_(net.get_parameter("head.3.bias"), -4)

    def losses(remaining: range) -> Iterator[torch.Tensor]:
        alarms = dark = [patch for own in fields for patch in dark_patches(own, np.random.default_rng(0))]
        mined: list[Pixels] = []
        for step in remaining:
            if step >= MINE_EVERY and (step % MINE_EVERY == 0 or step == remaining.start):
                miner = folded(copy.deepcopy(net))
                sources = zip(recipe.tissue, fields, strict=True)
                fresh = [patch for tissue, own in sources for patch in false_alarms(miner, tissue, own)]
                mined = mined[-2 * len(fresh) :] + fresh
                alarms = dark[::2] + mined
            rng = np.random.default_rng([3, step])
            chosen = (fields[index] for index in rng.choice(len(fields), recipe.batch, p=weights / weights.sum()))
            crops = [make_crop(own[rng.integers(len(own))], figures, alarms, rng) for own in chosen]
            pixels, nearness = as_batch(crops)
            yield mitosis_loss(net(pixels), nearness)

    saved = SavedFit(checkpoint, chain(figures, *fields))
    train(net, [(net.parameters(), RATE)], losses, recipe.steps, saved, monitor, max_norm=2)
    return folded(net)
