"""What each layer is for, and where it lies on its slide. napari's world is in microns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bank.records import Point
from ..core.boxes import Box, Pixels
from .legend import KEYS, Key

LayerData = tuple[Any, dict[str, Any], str]
Vertices = NDArray[np.float64]


class Role(StrEnum):
    """What a layer shows. Except for the slide, this is also its name."""

    SLIDE = "Slide"
    STORED_PATCH = "Stored patch"
    OTHER = "Other section"
    MAP = "Tissue map"
    CLOSE_MAP = "Map up close"
    HEAT = "Heat map"
    OUTLINES = "Map outlines"
    CELLS = "Cells"
    EDITS = "Your edits"
    REGIONS = "Regions and rulers"
    NAMES = "Their names"
    DISSECTION = "To macrodissect"
    ANCHORS = "Anchors"
    PATCHES = "Patches"
    HIGHLIGHT = "Highlight"
    MEASURED = "Measurement"
    NUMBERS = "Its labels"
    REGION = "Region to examine"
    POSITIVE = "Positive marks"
    NEGATIVE = "Negative marks"
    SKETCH = "Drawing"


def role_of(layer: Any) -> Role | None:
    name = layer.metadata.get("slidebank_role")
    return Role(name) if name else None


@dataclass(frozen=True)
class Frame:
    """Places layers on one slide, and marks them as belonging to the file that was opened."""

    opened: Path
    mpp: tuple[float, float] | None
    offset: tuple[int, int] = (0, 0)  # of the scanned area

    @property
    def scale(self) -> NDArray[np.float64]:
        """World units in a level-0 pixel, y then x."""
        return np.array(self.mpp[::-1] if self.mpp else (1.0, 1.0))

    def to_world(self, point: Point) -> NDArray[np.float64]:
        # napari puts a pixel's middle, not its corner, on whole numbers.
        return np.asarray((np.array(point[::-1]) - 0.5) * self.scale)

    def to_level0(self, world: Sequence[float] | Vertices) -> Point:
        y, x = np.array(world[-2:]) / self.scale + 0.5
        return float(x), float(y)

    def settings(
        self, role: Role, step: Point = (1, 1), origin: Point = (0, 0), keys: Sequence[Key] = ()
    ) -> dict[str, Any]:
        """For a layer whose data moves by `step` level-0 pixels and has its zero at `origin`."""
        return {
            "name": role.value,
            "scale": tuple(self.scale * step[::-1]),
            "translate": tuple(self.to_world(origin)),
            "units": ("um" if self.mpp else "pixel",) * 2,
            "metadata": {
                "slidebank_role": role.value,
                "slidebank_file": str(self.opened),
                "slidebank_frame": self,
                KEYS: keys,
            },
        }

    def picture(
        self, role: Role, pixels: Pixels, step: Point, corner: Point = (0, 0), keys: Sequence[Key] = (), **more: Any
    ) -> LayerData:
        middle = corner[0] + step[0] / 2, corner[1] + step[1] / 2
        return pixels, self.settings(role, step, middle, keys) | {"rgb": True} | more, "image"

    def stored_picture(self, role: Role, pixels: Pixels, box: Box) -> LayerData:
        step = box.width / pixels.shape[1], box.height / pixels.shape[0]
        return self.picture(role, pixels, step, (box.x, box.y), interpolation2d="linear")
