"""The blocks of a survey, gathered over the whole slide, and what in them cannot be judged."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Grid, Mask, Values
from ..bank.planes import Window, blurred, close
from ..bank.tissue_map import WHOLE, State, TissueMap
from ..slide.quality import BLUR_LIMIT, PEN_SHARE

PEN_STROKE_UM = 1125
Block = dict[str, NDArray[Any]]


def smooth(values: Values, weights: Values, radius: float) -> Values:
    """A Gaussian mean that only weighted squares take part in."""
    return np.asarray(blurred(values * weights, radius) / np.maximum(blurred(weights, radius), 1e-4), np.float32)


class MapperOutput:
    """Probabilities are classes x rows x columns of squares; `measures` are by spot."""

    def __init__(self, grid: Grid, classes: Sequence[str], inside: Mask) -> None:
        self.grid, self.classes, self.inside = grid, list(classes), inside
        self.tissue_classes = tuple(name for name in classes if name != "glass")
        self.probabilities = np.zeros((len(classes), *grid.shape), np.float16)
        self.probabilities[self.classes.index("glass")] = 1
        self.measures = {
            name: np.zeros(grid.spots, np.float32) for name in ("novelty", "pen", "sharpness", "colorless")
        }
        self.unreadable = np.zeros(grid.spots, bool)
        self.stained, self.deeply_stained = np.zeros((2, *grid.shape), np.float16)

    def plane(self, name: str, window: Window = WHOLE) -> Values:
        if name not in self.classes:
            return np.zeros(self.inside[window].shape, np.float32)
        return np.asarray(self.probabilities[self.classes.index(name)][window], np.float32)

    def add(self, block: Block) -> None:
        self.unreadable[tuple(block["unreadable"].T)] = True
        if "probabilities" in block:
            where = tuple(block["spots"].T)
            for index, plane in enumerate(self.probabilities):
                self.grid.by_spot(plane)[where] = block["probabilities"][..., index]
            self.grid.by_spot(self.stained)[where] = block["stained"]
            self.grid.by_spot(self.deeply_stained)[where] = block.get("deeply_stained", 0)
            for name, values in self.measures.items():
                values[where] = block.get(name, 0)

    def preview(self, corner: tuple[int, int], spots: int) -> TissueMap:
        """One block. Until the slide has a status, what looks like tumor is only suspicious."""
        side = self.grid.card.spot_squares
        rows, cols = (slice(start * side, (start + spots) * side) for start in corner)
        probabilities, glass = self.probabilities[:, rows, cols], self.classes.index("glass")
        levels = (np.delete(probabilities, glass, axis=0) * 255).astype(np.uint8)
        state = np.where(probabilities[glass] < 0.5, State.JUDGED, State.GLASS).astype(np.uint8)
        block = TissueMap(self.grid, self.tissue_classes, state, levels)
        return block.with_state(State.SUSPICIOUS, block.mask("tumor")) if "tumor" in block.classes else block

    def states(self, tissue: Mask) -> NDArray[np.uint8]:
        """Each square's state, given those that the mapper takes for tissue."""
        tissue = tissue & ~self.grid.to_squares(self.measures["colorless"] > 0)
        amount = self.grid.by_spot(tissue).mean(axis=(2, 3), dtype=np.float32)
        pen = ndimage.maximum_filter(self.measures["pen"] >= PEN_SHARE, 3) & (self.measures["pen"] > 0.05)
        seen = amount * ~pen * (self.measures["sharpness"] > 0)
        # Ink hides tissue only where it has tissue on both sides. The slide's edge is no such side, so pad it.
        reach = round(PEN_STROKE_UM / self.grid.card.spot_um / 2)
        covered = pen & close(np.pad(seen > 0.5, reach), 2 * reach + 1)[reach:-reach, reach:-reach]
        if covered.any():  # ink with glass beside it lies between pieces of tissue, not on one
            nearest = ndimage.distance_transform_edt(pen, return_distances=False, return_indices=True)
            covered &= ndimage.maximum_filter(seen > 0.5, 3)[tuple(nearest)]
        sharpness = np.minimum(self.measures["sharpness"], 2 * BLUR_LIMIT)  # or a crisp neighbor would hide the blur
        blur = (smooth(sharpness, seen, 0.8) < BLUR_LIMIT) & (seen > 0)
        blur |= ndimage.maximum_filter(blur, 3) & (sharpness < BLUR_LIMIT) & (seen > 0)  # its rim
        state = np.where(tissue, np.uint8(State.JUDGED), np.uint8(State.GLASS))
        for flag, spots, anywhere in (
            (State.UNFAMILIAR, smooth(self.measures["novelty"], seen, 1) > 1, False),
            (State.BLUR, blur, False),
            (State.PEN_ON_GLASS, pen, True),
            (State.PEN, covered, True),
            (State.UNREADABLE, self.unreadable, True),
        ):
            state[self.grid.to_squares(spots) & (tissue | anywhere)] = flag
        state[~self.inside] = State.GLASS
        return state
