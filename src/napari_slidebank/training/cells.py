"""Fitting the cell network, from its shipped weights, on crops of images with their nuclei."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from pydantic import BaseModel, PositiveInt
from scipy.spatial import KDTree
from skimage import measure
from torch.nn import functional

from ..core.boxes import Pixels
from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from ..core.head_file import SHIPPED_CELLS
from ..core.progress import Monitor
from ..models.cell_net import CellNet
from ..models.nuclei import CELL_MPP, USUAL_AREA_UM2
from ..models.runtime import Floats, torch_net
from ..models.shapes import COARSE, FINE
from .augment import recolor, rescan, stained_like
from .images import Source, check_held_out, image_files, read_dots, read_image
from .loop import FROZEN_STAGES, SavedFit, as_batch, train

Kind = Literal["epithelial", "lymphocyte", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SHIPPED = Path(__file__).with_name("cell_recipe.yaml")
CROP_PX = 128
SPECK_UM2 = 3  # in a mask
DOT_UM, TYPE_UM = 2.0, 3.0  # the widths of the Gaussians around a nucleus's middle
SCAN_SCALES = tuple(CELL_MPP / mpp for mpp in (1.15, 1.0, 1.0, 0.85, 0.67))  # of the scans that crops are made to mimic
TRUNK_RATE, HEAD_RATE = 2e-4, 1e-3  # the trunk has no normalization left, so it must move slowly


class CellSet(Source):
    name: str
    folder: str = "."
    images: str = "images"
    dots: str | None = None  # a table, or a folder of them
    masks: str | None = None
    regions: str | None = None
    types: list[Kind] = list(KINDS)


class CellRecipe(BaseModel):
    steps: PositiveInt = 1500
    batch: PositiveInt = 14
    sets: list[CellSet]


def read_cell_recipe(path: Path | None = None) -> CellRecipe:
    return read_yaml(path or SHIPPED, CellRecipe)


def recipe_for_folder(folder: Path, mpp: float, held_out: Collection[str] = ()) -> CellRecipe:
    """For its own `images`, with their `masks` or `dots.csv`."""
    dots = "dots.csv" if (folder / "dots.csv").exists() else None
    images = CellSet(name=folder.name, mpp=mpp, dots=dots, masks=None if dots else "masks", held_out=list(held_out))
    check_held_out(held_out, map(images.patient_of, image_files(folder / images.images)))
    return CellRecipe(sets=[images])


class CellImage(NamedTuple):
    file: Path
    pixels: Pixels
    mpp: float
    nuclei: Floats | None  # x and y in µm; the type and the area in µm², each NaN if unknown; the type's weight
    types: list[Kind]
    typed: Pixels | None  # where those types hold, if not everywhere


def read_cell_images(images: CellSet, root: Path, *, left_out: bool = False) -> Iterator[CellImage]:
    folder, mpp = root / images.folder, images.mpp
    dots = read_dots(folder / images.dots) if images.dots else None
    if dots is not None and not any(file.name in dots for file in image_files(folder / images.images)):
        raise SlideBankError(f"{images.dots} names no image in {folder / images.images}; give whole file names.")
    for file in images.files_in(folder / images.images, left_out=left_out):
        rows: list[tuple[float, ...]] | None = None if images.types else []  # with no type, it holds no nucleus
        if images.masks:
            mask = read_image(folder / images.masks / f"{file.stem}.png", mode="L") > 0
            outlined = measure.regionprops(measure.label(mask, connectivity=1))
            areas = ((*one.centroid, one.area * mpp**2) for one in outlined)
            rows = [((x + 0.5) * mpp, (y + 0.5) * mpp, np.nan, um2, 1) for y, x, um2 in areas if um2 > SPECK_UM2]
        elif dots is not None:
            rows = [((x + 0.5) * mpp, (y + 0.5) * mpp, kind, np.nan, weight) for x, y, kind, weight in dots[file.name]]
        nuclei = None if rows is None else np.array(rows, np.float32).reshape(-1, 5)
        typed = read_image(folder / images.regions / f"{file.stem}.png", mode="L") if images.regions else None
        yield CellImage(file, read_image(file), mpp, nuclei, images.types, typed)


class Targets(NamedTuple):
    pixels: Pixels
    heat: Floats  # NaN where the nuclei are not known
    nearness: Floats  # to a nucleus's middle, by which its type and size count
    allowed: Floats  # types x rows x columns
    size: Floats


def make_crop(image: CellImage, other: CellImage, rng: np.random.Generator) -> Targets:
    """Scaled, turned and restained, at times to the depth of `other`. A small image is mirrored to fill it."""
    zoom = float(np.exp(rng.normal(0, 0.13)))
    side = round(CROP_PX * CELL_MPP / zoom / image.mpp)
    source = np.pad(image.pixels, (*((0, max(side - size, 0)) for size in image.pixels.shape[:2]), (0, 0)), "symmetric")
    top, left = (
        int(np.clip(rng.integers(-side // 4, size - 3 * side // 4), 0, size - side)) for size in source.shape[:2]
    )
    pixels = np.asarray(Image.fromarray(source[top : top + side, left : left + side]).resize((CROP_PX, CROP_PX)))
    far_away = [-1e4, -1e4, np.nan, np.nan, 0]  # so that every place has a nearest nucleus
    nuclei = np.vstack([np.zeros((0, 5)) if image.nuclei is None else image.nuclei, far_away]).astype(float)
    places = (nuclei[:, :2] / image.mpp - (left, top)) * CROP_PX / side
    if image.typed is not None:  # as a fourth channel, so that it is turned alike
        typed = Image.fromarray(image.typed).crop((left, top, left + side, top + side))
        pixels = np.dstack([pixels, np.asarray(typed.resize((CROP_PX, CROP_PX), Image.Resampling.NEAREST))])
    if rng.random() < 0.5:
        pixels, places = pixels.swapaxes(0, 1), places[:, ::-1].copy()
    for axis in np.flatnonzero(rng.random(2) < 0.5).tolist():
        pixels, places[:, 1 - axis] = np.flip(pixels, axis), CROP_PX - places[:, 1 - axis]
    pixels, untyped = np.ascontiguousarray(pixels[..., :3]), (pixels[::COARSE, ::COARSE, 3:] == 0).any(axis=2)
    if rng.random() < 0.8:
        pixels = recolor(stained_like(pixels, other.pixels) if rng.random() < 0.3 else pixels, rng)
    pixels = rescan(pixels, CROP_PX, rng, SCAN_SCALES) if rng.random() < 0.55 else pixels
    tree = KDTree(places)
    (fine, _), (coarse, nearest) = (
        tree.query((np.indices((CROP_PX // step,) * 2).T + 0.5) * step) for step in (FINE, COARSE)
    )
    is_known = image.nuclei is not None and (source.shape == image.pixels.shape or not len(image.nuclei))
    heat = np.exp(-((fine * CELL_MPP / DOT_UM) ** 2) / 2) if is_known else np.full_like(fine, np.nan)
    nearness = np.exp(-((coarse * CELL_MPP / TYPE_UM) ** 2) / 2) * nuclei[nearest, 4]
    kinds = nuclei[nearest, 2]
    allowed = [
        np.where(np.isnan(kinds), untyped | (kind in (image.types or KINDS)), kinds == index)
        for index, kind in enumerate(KINDS)
    ]
    size = np.log(nuclei[nearest, 3] * zoom**2 / USUAL_AREA_UM2)
    return Targets(pixels, *(np.asarray(plane, np.float32) for plane in (heat, nearness, allowed, size)))


def cell_loss(outputs: tuple[torch.Tensor, ...], targets: Sequence[torch.Tensor]) -> torch.Tensor:
    """Where only the types that an image may hold are known, they count where the network itself finds nuclei."""
    peaks, types, size, _ = outputs
    heat, nearness, allowed, sizes = targets
    unknown, unsized = heat.isnan(), sizes.isnan()
    finding = functional.binary_cross_entropy_with_logits(peaks, heat.nan_to_num(), reduction="none") * ~unknown
    found = functional.avg_pool2d(peaks.detach().sigmoid() * unknown, COARSE // FINE)
    weights = nearness + 0.5 * found * (found > 0.2)
    typing = -((types.softmax(dim=1) * allowed).sum(dim=1) * 0.98 + 0.02 / 3).log()
    sizing = functional.smooth_l1_loss(size, sizes.nan_to_num(), reduction="none", beta=0.2) * ~unsized
    return 3 * finding.mean() + (1.2 * weights * typing + nearness * sizing).mean()


def fit_cells(recipe: CellRecipe, root: Path, checkpoint: Path, monitor: Monitor) -> CellNet:
    sets = [list(read_cell_images(images, root)) for images in recipe.sets]
    if not (sets and all(sets)):
        raise SlideBankError("Every patient of a set is held out, so there is nothing to fit on.")
    weights = np.array([images.weight for images in recipe.sets])
    net = torch_net("cells", safetensors.numpy.load_file(SHIPPED_CELLS))
    assert isinstance(net, CellNet)
    net.requires_grad_(True)
    for frozen in (net.stem, *net.stages[:FROZEN_STAGES]):
        frozen.requires_grad_(False)
    trunk = list(net.stages[FROZEN_STAGES:].parameters())
    own = [values for name, values in net.named_parameters() if not name.startswith(("stem", "stages"))]

    def draw(rng: np.random.Generator) -> CellImage:
        images = sets[rng.choice(len(sets), p=weights / weights.sum())]
        return images[int(rng.integers(len(images)))]

    def losses(remaining: range) -> Iterator[torch.Tensor]:
        for step in remaining:
            rng = np.random.default_rng([2, step])
            crops = [make_crop(draw(rng), draw(rng), rng) for _ in range(recipe.batch)]
            pixels, *targets = as_batch(crops)
            yield cell_loss(net(pixels), targets)

    data = (part for images in sets for image in images for part in (image.pixels, image.nuclei) if part is not None)
    rates = [(trunk, TRUNK_RATE), (own, HEAD_RATE)]
    train(net, rates, losses, recipe.steps, SavedFit(checkpoint, data), monitor, max_norm=1)
    return net
