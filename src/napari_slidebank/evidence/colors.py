"""One palette for the screen, exports and reports, after Okabe and Ito's for color-blind readers."""

import zlib

import numpy as np
from numpy.typing import NDArray

from ..bank.records import Status
from ..bank.tissue_map import State, TissueMap
from ..bank.work import CENTER, INNER, OUTER
from ..vocabulary.stains import UNLABELED

RGB = tuple[int, int, int]

STATUS_COLORS: dict[Status, RGB] = {"present": (255, 176, 0), "absent": (0, 114, 178), "unknown": (128, 128, 128)}
HIGHLIGHT: RGB = (0, 255, 255)
USERS_OWN: RGB = (0, 200, 40)
REGION_COLOR: RGB = (20, 60, 20)
COMPARTMENT_COLORS = {OUTER: (0, 140, 220), CENTER: (90, 0, 130), INNER: (230, 0, 140)}  # in the order of drawing
NOTE_COLOR: RGB = (0, 0, 0)
MEASURED_COLOR: RGB = (0, 0, 0)
DISSECTION_COLOR: RGB = (0, 70, 200)
ITS_ANCHOR: RGB = (105, 115, 145)
ALSO_CITED: RGB = (0, 125, 135)
CLASS_COLORS: dict[str, RGB] = {
    "tumor": (213, 94, 0),
    "necrosis": (40, 20, 10),
    "stroma": (86, 180, 233),
    "lymphocytes": (0, 60, 150),
    "adipose": (240, 228, 66),
    "normal_epithelium": (0, 158, 115),
    "muscle": (136, 34, 85),
    "blood": (255, 30, 60),
    "mucin": (170, 230, 210),
    "other_benign": (176, 166, 214),
    "debris": (204, 121, 167),
    "unlabeled_tissue": (215, 215, 215),
}
IMMUNOSTAIN_TUMOR: RGB = (120, 190, 0)  # orange would pass for DAB, and no chromogen or counterstain is lime
CELL_COLORS: dict[str, RGB] = {"tumor": (255, 70, 0), "lymphocyte": (0, 90, 255), "other": (0, 190, 90)}
CELL_COLORS |= {"positive": (255, 30, 30), "negative": (0, 90, 255)}
CELL_COLORS |= {"left out": (130, 130, 130), "unknown": (255, 225, 0)}
OTHER_COLORS: tuple[RGB, ...] = ((0, 110, 110), (190, 255, 60), (153, 153, 51), (68, 221, 187))  # none is of H&E
STATE_COLORS: dict[State, RGB] = {
    State.UNFAMILIAR: (120, 120, 120),
    State.PEN: (0, 0, 0),
    State.PEN_ON_GLASS: (0, 0, 0),
    State.BLUR: (255, 255, 255),
    State.ARTIFACT: (110, 70, 130),
    State.UNREADABLE: (255, 0, 255),
    State.REJECTED: (150, 110, 70),
    State.SUSPICIOUS: (255, 150, 0),
    State.LEFT_OUT: (70, 70, 90),
}


def signal_color(signal: str, on: TissueMap | None = None) -> RGB:
    if signal == "tumor" and on and UNLABELED in on.classes:
        return IMMUNOSTAIN_TUMOR
    return CLASS_COLORS.get(signal) or OTHER_COLORS[zlib.crc32(signal.encode()) % len(OTHER_COLORS)]


def cell_color(kind: str) -> RGB:
    return CELL_COLORS.get(kind) or signal_color(kind)


def paint_map(tissue_map: TissueMap) -> NDArray[np.uint8]:
    """The map as RGBA squares. What was not judged is hatched, so it is never told by color alone.

    A class that lies within other tissue is dotted over it.
    """

    def packed(color: RGB) -> np.uint32:
        return np.array([*color, 255], np.uint8).view(np.uint32)[0]  # type: ignore[no-any-return]

    whole, window = np.zeros(tissue_map.state.shape, np.uint32), tissue_map.window
    picture, states = whole[window], tissue_map.state[window]
    palette = np.array([*(packed(signal_color(name, tissue_map)) for name in tissue_map.classes), 0], np.uint32)
    picture[:] = palette[tissue_map.winners[window]]
    rows, cols = ((np.arange(side) // tissue_map.grid.pooling).astype(np.uint8) for side in states.shape)
    diagonals = np.add.outer(rows, cols) & 3
    for state, color in STATE_COLORS.items():
        picture[(states == np.uint8(state)) & (diagonals < 3)] = packed(color)
    for signal in tissue_map.overlapping:
        dots = (diagonals & 1 == 0) | (signal in tissue_map.taught)
        picture[tissue_map.mask(signal)[window] & dots] = packed(signal_color(signal, tissue_map))
    return whole.view(np.uint8).reshape(*whole.shape, 4)
