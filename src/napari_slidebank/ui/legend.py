"""What each color on the slide means. A layer brings its own keys, so the legend is of what is in sight."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache
from html import escape
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageDraw

from ..bank.records import Status
from ..bank.tissue_map import State, TissueMap
from ..evidence.colors import RGB, STATE_COLORS, STATUS_COLORS, signal_color
from ..vocabulary import load_ontology

KEYS = "slidebank_keys"  # in a layer's metadata
PALE_TISSUE = (240, 222, 234)  # behind each swatch, since black would vanish in a dark theme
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
    keys = [Key(Mark.FILLED, signal_color(name), label(name).lower()) for name in shown]
    states = [state for state in STATE_NAMES if (tissue_map.state == state).any()]
    return keys + [Key(Mark.HATCHED, STATE_COLORS[state], STATE_NAMES[state]) for state in states]


def legend_entries(keys: Iterable[Key]) -> list[str]:
    """Each as rich text."""
    entries, swatches = [], ""
    for key in sorted(dict.fromkeys(keys), key=lambda key: key.mark.value):
        swatches += f'<img width="11" height="11" src="data:image/png;base64,{_swatch(key.mark, key.color)}">'
        if key.name:
            entries.append(f"{swatches} {escape(key.name)}")
            swatches = ""
    return entries


@cache
def _swatch(mark: Mark, color: RGB) -> str:
    picture = Image.new("RGB", (22, 22), color if mark in (Mark.FILLED, Mark.HATCHED) else PALE_TISSUE)
    pen = ImageDraw.Draw(picture)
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
