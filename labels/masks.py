"""Labels at the scale of a gland: cuts fields into numbered superpixels, and turns their names into masks."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from answers import CLASSES
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scans import FIELD_UM, HERE
from scipy import ndimage
from sheets import CONTEXT_UM
from skimage.color import rgb2lab
from skimage.segmentation import find_boundaries
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.image import grid_to_graph

MASK_UM = 4
SIDE = FIELD_UM // MASK_UM
SUPERPIXELS = 44
SHEET_PX = 1090
CODES = "?" + "".join(CLASSES)  # a mask holds the index of a code, so 0 is unlabelled
COLORS = ("black", "red", "lime", "yellow", "orange", "blue", "tan", "gray", "magenta", "cyan", "white")
COLORS += ("purple", "teal", "olive")  # one for each code
FONT = ImageFont.load_default(13)
Grid = NDArray[np.uint8]


def field_picture(work: Path, field: str) -> Image.Image:
    """`field` is SCAN/X_Y."""
    far = CONTEXT_UM + FIELD_UM
    return Image.open(work / "fields" / f"{field}.jpg").crop((CONTEXT_UM, CONTEXT_UM, far, far))


def superpixels(picture: Image.Image) -> Grid:
    """Connected regions of like color and texture, numbered from 1 in reading order."""
    light, red, yellow = np.moveaxis(rgb2lab(picture).astype(np.float32), 2, 0)
    down, across = (ndimage.gaussian_filter(light, 1, order) for order in ((1, 0), (0, 1)))
    energy = ndimage.gaussian_filter(down**2 + across**2, 4) + 0.5
    planes = [
        # The plane, its blur in µm, and its weight. The grain of fibers tells stroma from epithelium of the same color.
        (light, 1.5, 0.7),
        (light, 4, 1),
        (ndimage.grey_closing(light, 9), 2, 0.8),
        (ndimage.grey_opening(light, 9), 2, 0.8),
        (red, 3, 0.8),
        (yellow, 3, 1),
        (np.log(energy), 1, 0.3),
        ((down**2 - across**2) / energy, 6, 0.25),
        (down * across / energy, 6, 0.25),
        *((place.astype(np.float32), 0, 1.5) for place in np.indices(light.shape)),
    ]
    columns = []
    for plane, blur, weight in planes:
        values = ndimage.gaussian_filter(plane, blur).reshape(SIDE, MASK_UM, SIDE, MASK_UM).mean((1, 3)).ravel()
        columns.append(weight * values / (values.std() + 1e-6))
    regions = AgglomerativeClustering(SUPERPIXELS, connectivity=grid_to_graph(SIDE, SIDE)).fit_predict(
        np.stack(columns, 1)
    )
    first = np.unique(regions, return_index=True)[1]
    return (first.argsort().argsort()[regions] + 1).reshape(SIDE, SIDE).astype(np.uint8)


def smoothly_enlarged(grid: Grid, side: int) -> Grid:
    values = np.unique(grid)
    planes = [
        Image.fromarray((grid == value).astype(np.uint8) * 255).resize((side, side), Image.Resampling.BILINEAR)
        for value in values
    ]
    return np.asarray(values[np.argmax(planes, axis=0)])


def numbered(picture: Image.Image, regions: Grid, side: int) -> Image.Image:
    pixels = np.array(picture.resize((side, side), Image.Resampling.BICUBIC))
    large = smoothly_enlarged(regions, side)
    borders = (np.diff(large, axis=0, prepend=large[:1]) != 0) | (np.diff(large, axis=1, prepend=large[:, :1]) != 0)
    pixels[borders] = 0, 200, 0
    shown = Image.fromarray(pixels)
    pen = ImageDraw.Draw(shown)
    for number in np.unique(regions):
        depth = ndimage.distance_transform_edt(np.pad(regions == number, 1))[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        middle = ((column + 0.5) * side / SIDE, (row + 0.5) * side / SIDE)
        pen.text(middle, str(number), "yellow", FONT, "mm", stroke_width=2, stroke_fill="black")
    return shown


def outlined(picture: Image.Image, mask: Grid, side: int) -> Image.Image:
    """Each class but stroma is outlined in its color, and what is unlabelled is dimmed."""
    shown = picture.resize((side, side), Image.Resampling.BICUBIC)
    large = smoothly_enlarged(mask, side)
    shown.paste("black", mask=Image.fromarray((large == 0).astype(np.uint8) * 90))
    for index in set(np.unique(mask)) - {0, CODES.index("S")}:
        shown.paste(COLORS[index], mask=Image.fromarray(find_boundaries(large == index, 2, "inner")))
    return shown


def laid_out(pictures: Sequence[Image.Image], titles: Sequence[str], across: int) -> Image.Image:
    step = SHEET_PX // across
    sheet = Image.new("RGB", (SHEET_PX, SHEET_PX))
    for index, (picture, title) in enumerate(zip(pictures, titles, strict=True)):
        x, y = index % across * step, index // across * step
        sheet.paste(picture, (x, y + 15))
        ImageDraw.Draw(sheet).text((x, y), title, "white", FONT)
    return sheet


def named(regions: Grid, words: Sequence[str]) -> Grid:
    """`S T 3 5 ? 9`: superpixels 3 and 5 are tumor, 9 is left unlabelled, and the rest take the first code, stroma."""
    if words[0] not in list(CODES):
        raise ValueError(f"`{words[0]}` is not the code of a class")
    code = CODES.index(words[0])
    mask, left = np.full_like(regions, code), {str(number) for number in np.unique(regions)}
    for word in words:
        if word in list(CODES):
            code = CODES.index(word)
        elif word in left:
            left.remove(word)
            mask[regions == int(word)] = code
        else:
            raise ValueError(f"`{word}` is unknown or repeated")
    return mask


def mask_path(field: str) -> Path:
    return HERE / "masks" / f"{field}.png"


def cut(work: Path, name: str, fields: Sequence[str]) -> Image.Image:
    """A sheet of four fields. Their superpixels are kept until they are named."""
    pictures = []
    for field in fields:
        picture = field_picture(work, field)
        regions = superpixels(picture)
        Image.fromarray(regions).save(work / "fields" / f"{field}.superpixels.png")
        pictures.append(numbered(picture, regions, SHEET_PX // 2 - 16))
    return laid_out(pictures, [f"{name}{letter}  {field}" for letter, field in zip("abcd", fields, strict=False)], 2)


def store(work: Path, field: str, words: Sequence[str]) -> None:
    mask = named(np.asarray(Image.open(work / "fields" / f"{field}.superpixels.png")), words)
    mask_path(field).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(mask).save(mask_path(field), optimize=True)


def check(work: Path, fields: Sequence[str], titles: Sequence[str]) -> Image.Image:
    """A sheet of up to 16 masks over their fields."""
    side = SHEET_PX // 4 - 16
    pictures = [
        outlined(field_picture(work, field), np.asarray(Image.open(mask_path(field))), side) for field in fields
    ]
    return laid_out(pictures, titles, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="holds fields/, as sheets.py writes it")
    parser.add_argument("step", choices=("cut", "name", "check"))
    parser.add_argument("words", nargs="+", help="fields, as SCAN/X_Y; for `name`, one field and its answer")
    options = parser.parse_args()
    if options.step == "name":
        store(options.work, options.words[0], options.words[1:])
    elif options.step == "cut":
        cut(options.work, "", options.words).save(options.work / "cut.png")
    else:
        check(options.work, options.words, options.words).save(options.work / "check.png")


if __name__ == "__main__":
    main()
