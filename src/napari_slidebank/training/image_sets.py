"""Tiles from other labs' sets of images, with their masks or dots."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .images import DOT_KINDS, Dots, read_dots, read_image
from .labels import BIT, LABEL_PX, MPP, NAMES, SIDE, TILE_PX, Labels, Tile, at_label_size, with_open_spaces
from .recipe import Group, ImageSet

MASK_RIM_UM = 4  # outlines are this uncertain
_read_dots_once = cache(read_dots)


class Picture(NamedTuple):
    pixels: Pixels
    labels: Labels


def _label_of(names: Iterable[str]) -> int:
    return int(np.bitwise_or.reduce([0, *(NAMES[name] for name in names)]))


def _whole_labels(pixels: Pixels) -> Pixels:
    return pixels[: pixels.shape[0] // LABEL_PX * LABEL_PX, : pixels.shape[1] // LABEL_PX * LABEL_PX]


def files_of(images: ImageSet, group: Group, root: Path) -> list[Path]:
    files = sorted((root / images.folder).glob(group.files))
    if not files:
        raise SlideBankError(f"{root / images.folder} holds no file like {group.files}.")
    return files


def read_picture(images: ImageSet, group: Group, file: Path, root: Path) -> Picture | None:
    """None for an image whose mask its set lacks."""
    pixels = _whole_labels(read_image(file, images.mpp / MPP))
    if images.balance:
        pixels = (pixels * (240 / np.quantile(pixels[::2, ::2], 0.995, axis=(0, 1)))).clip(0, 255).astype(np.uint8)
    shape = pixels.shape[0] // LABEL_PX, pixels.shape[1] // LABEL_PX
    label, elsewhere = _label_of(group.label), _label_of(group.elsewhere)
    labels = np.full(shape, label)
    if group.dots:
        labels = _from_dots(_read_dots_once(root / images.folder / group.dots)[file.name], images.mpp, shape)
    elif group.masks:
        mask = Path(group.masks[1].join(str(file).rsplit(group.masks[0], 1))).with_suffix(".png")
        if not mask.exists():
            return None
        inside = _whole_labels(read_image(mask, images.mpp / MPP, "L"))[2::LABEL_PX, 2::LABEL_PX] > 127
        away = ndimage.distance_transform_edt(~inside) * LABEL_PX * MPP if inside.any() else np.full(shape, np.inf)
        labels = np.select([away <= group.reach_um, away > 3 * group.reach_um + MASK_RIM_UM], [label, elsewhere], 0)
    if group.densest:
        rest = label | elsewhere if group.masks else elsewhere  # a coarse mask takes in the tumor's stroma
        labels = np.where((labels == label) & ~_densest(pixels, group.densest), rest, labels)
    return Picture(pixels, with_open_spaces(labels.astype(np.uint16), pixels))


def _densest(pixels: Pixels, share: float) -> NDArray[np.bool_]:
    """The part of an image with the most hematoxylin, where the epithelium of a field labelled as a whole lies."""
    darkness = ndimage.gaussian_filter(-at_label_size(pixels)[..., 0], 2.5)
    return np.asarray(darkness >= np.quantile(darkness, 1 - share))


def _from_dots(dots: Dots, mpp: float, shape: tuple[int, int]) -> Labels:
    """Where every cell has a dot: nests of tumor cells, and stroma by how many lymphocytes it holds."""

    def per_100_um2(kind: str, radius_um: float) -> NDArray[np.float64]:
        step = LABEL_PX * MPP
        points = dots[dots[:, 2] == DOT_KINDS[kind], 1::-1] * mpp / step
        counts = np.histogramdd(points, shape, [(0, shape[0]), (0, shape[1])])[0]
        return np.asarray(ndimage.gaussian_filter(counts, radius_um / step) * 100 / step**2)

    tumor, others = per_100_um2("tumor", 8), per_100_um2("lymphocyte", 8) + per_100_um2("stromal", 8)
    lymphocytes = per_100_um2("lymphocyte", 12)
    cases = (
        ((tumor > 0.14) & (tumor > others), BIT["tumor"]),
        ((tumor > 0.06) & (tumor > 0.5 * others), BIT["tumor"] | BIT["stroma"]),
        (lymphocytes > 0.9, BIT["lymphocytes"]),
        (lymphocytes > 0.35, BIT["stroma"] | BIT["lymphocytes"]),
    )
    labels = np.select([where for where, _ in cases], [label for _, label in cases], BIT["stroma"] | BIT["adipose"])
    return labels.astype(np.uint16)


def _cut(picture: Picture) -> Iterator[Picture]:
    """Tiles spread evenly over an image. One a little too small is mirrored out, without labels."""
    short = [(0, max(SIDE - side, 0)) for side in picture.labels.shape]
    pixels = np.pad(picture.pixels, [*((0, LABEL_PX * more) for _, more in short), (0, 0)], "reflect")
    labels = np.pad(picture.labels, short)
    rows, cols = (np.linspace(0, side - SIDE, round(side / SIDE)).astype(int) for side in labels.shape)
    for row in rows:
        for col in cols:
            top, left = LABEL_PX * row, LABEL_PX * col
            yield Picture(pixels[top:, left:][:TILE_PX, :TILE_PX], labels[row:, col:][:SIDE, :SIDE])


def _side_by_side(small: Sequence[Picture]) -> Iterator[Picture]:
    across = -(-SIDE // len(small[0].labels))
    for start in range(0, len(small), across**2):
        chosen = [small[(start + index) % len(small)] for index in range(across**2)]
        pixels, labels = (
            np.vstack([np.hstack(parts[row * across : (row + 1) * across]) for row in range(across)])
            for parts in zip(*chosen, strict=True)
        )
        yield Picture(pixels[:TILE_PX, :TILE_PX], labels[:SIDE, :SIDE])


def set_tiles(images: ImageSet, root: Path) -> Iterator[Tile]:
    rng = np.random.default_rng(0)
    for group in images.groups:
        by_case = defaultdict(list)
        for file in rng.permutation(np.array(files_of(images, group, root)))[: images.most]:
            by_case[images.case_of(file)].append(file)
        tiles: list[Tile] = []
        for case, files in by_case.items():
            pictures = [one for file in files if (one := read_picture(images, group, file, root))]
            is_small = pictures and len(pictures[0].labels) < SIDE / 2
            cut = _side_by_side(pictures) if is_small else (tile for one in pictures for tile in _cut(one))
            nature = "malignant" if group.dots or "tumor" in group.label else "benign"
            tiles += [Tile(images.name, images.name, case, images.organ, nature, *one) for one in cut]
        yield from (tiles[index] for index in rng.permutation(len(tiles))[: images.most])
