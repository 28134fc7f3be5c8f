"""What each color on the slide means. A layer brings its own keys, so the legend is of what is in sight."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache
from html import escape
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ..bank.records import Status
from ..bank.tissue_map import State, TissueMap
from ..evidence.colors import RGB, STATE_COLORS, STATUS_COLORS, signal_color
from ..vocabulary import load_ontology

KEYS = "slidebank_keys"  # in a layer's metadata
PALE_TISSUE = (240, 222, 234)  # behind each swatch, since black would vanish in a dark theme
LEAST_SCREEN_PX = 30  # of a fill, for it to be in sight
MOST_SAMPLED = 400  # along a side of a picture
STATE_NAMES = {
    State.SUSPICIOUS: "suspected tumor",
    State.UNFAMILIAR: "unknown tissue",
    State.PEN: "pen",
    State.PEN_ON_GLASS: "pen",
    State.BLUR: "blur",
    State.ARTIFACT: "crush or fold",
    State.UNREADABLE: "unreadable",
    State.REJECTED: "rejected by you",
    State.LEFT_OUT: "excluded by you",
}


class Mark(Enum):
    FILLED = auto()
    HATCHED = auto()
    LINE = auto()
    BOX = auto()
    RING = auto()
    CROSS = auto()


class Key(NamedTuple):
    mark: Mark
    color: RGB
    name: str = ""  # without one, it is a step of the scale that the next key ends


def status_key(status: Status, signal: str | None = None) -> Key:
    """For an anchor or a patch. Until a signal is chosen, each has the status of what it was chosen to show."""
    return Key(Mark.BOX, STATUS_COLORS[status], f"{signal or 'finding'} {status}")


def shipped_label(signal: str) -> str:
    """For a map that has no bank yet."""
    return load_ontology().label_of(signal)


def map_keys(tissue_map: TissueMap, label: Callable[[str], str] = shipped_label) -> list[Key]:
    shown = [name for name in tissue_map.signals if tissue_map.mask(name).any()]
    keys = [Key(Mark.FILLED, signal_color(name, tissue_map), label(name).lower()) for name in shown]
    states = [state for state in STATE_NAMES if (tissue_map.state == state).any()]
    return keys + [Key(Mark.HATCHED, STATE_COLORS[state], STATE_NAMES[state]) for state in states]


def keys_in_sight(layer: Any, screen: NDArray[np.float64], zoom: float) -> list[Key]:
    """Those of a layer's keys whose color is on the screen, which is given by two corners in the world."""
    keys: list[Key] = list(layer.metadata.get(KEYS, ()))
    if not keys or not len(layer.data):
        return []
    low, high = (screen - layer.translate) / layer.scale
    if hasattr(layer, "rgb"):
        colors = _fills_between(layer.data, low, high, zoom**2 * float(np.prod(layer.scale)))
        return keys if colors and not keys[0].name else [key for key in keys if key.color in colors]
    if hasattr(layer, "symbol"):
        return keys if ((low <= layer.data) & (layer.data <= high)).all(axis=1).any() else []
    if hasattr(layer, "shape_type"):
        seen = shapely.intersects(shapely.box(*low, *high), [shapely.LineString([*one, one[0]]) for one in layer.data])
    else:
        starts, ends = layer.data[:, 0], layer.data.sum(axis=1)
        seen = ((low <= np.maximum(starts, ends)) & (np.minimum(starts, ends) <= high)).all(axis=1)
    drawn = np.rint(layer.edge_color[seen, :3] * 255)
    return [key for key in keys if (drawn == key.color).all(axis=1).any()]


def _fills_between(
    picture: NDArray[np.uint8], low: NDArray[np.float64], high: NDArray[np.float64], screen_px: float
) -> set[RGB]:
    """The colors that are more than specks. Each pixel of the picture covers `screen_px`."""
    (top, left), (bottom, right) = np.rint([low, high + 1]).clip(0).astype(int)
    part = picture[top:bottom, left:right]
    step = max(part.shape[:2]) // MOST_SAMPLED | 1  # odd, so that it does not fall between the lines of a hatching
    sampled = np.ascontiguousarray(part[::step, ::step])
    packed, counts = np.unique(sampled.view(np.uint32)[sampled[..., 3] > 0], return_counts=True)
    colors = packed[counts * step**2 * screen_px >= LEAST_SCREEN_PX].view(np.uint8).reshape(-1, 4)
    return {(red, green, blue) for red, green, blue, _ in colors.tolist()}


def legend_entries(keys: Iterable[Key]) -> list[str]:
    """Each as rich text. What has both a fill and an outline is listed once."""
    entries, swatches, listed = [], "", set()
    for key in sorted(keys, key=lambda key: key.mark.value):
        if (key.color, key.name) in listed:
            continue
        listed.add((key.color, key.name))
        swatches += f'<img width="11" height="11" src="data:image/png;base64,{_swatch(key.mark, key.color)}">'
        if key.name:
            entries.append(f"{swatches} {escape(key.name)}")
            swatches = ""
    return entries


@cache
def _swatch(mark: Mark, color: RGB) -> str:
    picture = Image.new("RGB", (22, 22), color if mark in (Mark.FILLED, Mark.HATCHED) else PALE_TISSUE)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 21, 21), outline=PALE_TISSUE, width=2)
    if mark == Mark.HATCHED:
        for start in (12, 30):
            pen.line((start, 0, 0, start), PALE_TISSUE, 3)
    elif mark == Mark.BOX:
        pen.rectangle((0, 0, 21, 21), outline=color, width=6)
    elif mark == Mark.RING:
        pen.ellipse((1, 1, 20, 20), outline=color, width=5)
    elif mark != Mark.FILLED:
        pen.rectangle((0, 8, 21, 13), color)
        if mark == Mark.CROSS:
            pen.rectangle((8, 0, 13, 21), color)
    picture.save(file := BytesIO(), "PNG")
    return b64encode(file.getvalue()).decode()
