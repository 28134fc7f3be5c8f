"""The tissue that a measurement is over: all that is in view, or one piece of it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.tissue_map import TissueMap
from ..tissue.beds import find_pieces
from ..tissue.foci import find_foci, tumor_beds
from .amounts import Shown, Unmeasurable
from .view import EvidenceView

T = TypeVar("T")
STROMA = ("stroma", "lymphocytes", "muscle")  # the network often takes dense stroma for muscle
SPECK_MM2 = 0.05
MOST_PIECES, MOST_OUTLINES = 24, 12


def cached(view: EvidenceView, key: object, make: Callable[[], T]) -> T:
    """Computed once for each view."""
    own = view.cache
    if key not in own:
        own[key] = make()
    return own[key]  # type: ignore[no-any-return]


def area_mask(tissue_map: TissueMap, area: str) -> Mask:
    """One of the areas that measurements.yaml names."""

    def among(*names: str) -> Mask:
        if not set(names) & set(tissue_map.classes):
            raise Unmeasurable(f"This bank's map has no class for {names[0]}.")
        return np.isin(tissue_map.winners, [i for i, name in enumerate(tissue_map.classes) if name in names])

    if area == "tissue":
        return tissue_map.tissue
    tumor = among("tumor")
    if area == "not_tumor":
        return tissue_map.tissue & ~tumor
    bed = tumor if area == "tumor" else ((tumor_beds(tissue_map) > 0) & tissue_map.tissue) | tumor
    if area in ("tumor", "bed"):
        return bed
    return bed & among(*{"bed_stroma": STROMA, "bed_necrosis": ("necrosis",), "living_bed": (*STROMA, "tumor")}[area])


class Scope:
    """Planes are computed on the whole slide and then cut, so that parts add up to the whole."""

    def __init__(
        self, view: EvidenceView, piece: int = 0, window: tuple[slice, slice] | None = None, part: Mask | None = None
    ) -> None:
        """`part` chooses some squares of the window, for a region that is measured without a view of its own."""
        self.view, self.piece, self.grid, self.map = view, piece, view.grid, view.whole.tissue_map
        self.window = window or (slice(0, self.grid.shape[0]), slice(0, self.grid.shape[1]))
        self._part, self.is_part = part, bool(piece) or part is not None
        self.key: object = piece if part is None else self  # for what is cached

    @cached_property
    def inside(self) -> Mask:
        """Within the window."""
        inside = (
            np.ones_like(self.map.tissue[self.window]) if self.view.inside is None else self.view.inside[self.window]
        )
        inside = inside if self._part is None else inside & self._part
        return inside & (find_pieces(self.map)[self.window] == self.piece) if self.piece else inside

    def cut(self, plane: NDArray[Any]) -> Any:
        return plane[self.window] * self.inside

    def on_slide(self, mask: Mask) -> Mask:
        """From the window to all of the map."""
        whole = np.zeros(self.grid.shape, bool)
        whole[self.window] = mask
        return whole

    def whole_mask(self, area: str) -> Mask:
        return cached(self.view.whole, area, lambda: area_mask(self.map, area))

    def mask(self, area: str) -> Mask:
        return np.asarray(self.cut(self.whole_mask(area)))

    def foci(self) -> Mask:
        return np.asarray(self.cut(find_foci(self.map, "tumor")) > 0)

    def pieces(self) -> list["Scope"]:
        """Those in view, by their numbers on the whole slide, specks aside."""

        def find() -> list[Scope]:
            numbers = find_pieces(self.map)[self.window] * self.mask("tissue")
            sizes = np.bincount(numbers.ravel(), minlength=2)[1:] * self.grid.square_mm2
            large = np.flatnonzero((sizes >= min(SPECK_MM2, sizes.max())) & (sizes > 0))
            if self._part is not None:
                return [Scope(self.view, int(index) + 1, self.window, self._part) for index in large]
            windows = ndimage.find_objects(find_pieces(self.map))
            return [Scope(self.view, int(index) + 1, windows[index]) for index in large]

        return [self] if self.piece else cached(self.view, ("pieces", self.key), find)

    def to_level0(self, squares: NDArray[Any]) -> NDArray[np.float64]:
        """From rows and columns of the window to x and y of their middles."""
        return np.asarray(np.add(squares, [span.start + 0.5 for span in self.window])[..., ::-1] * self.grid.square_px)

    @cached_property
    def own_outline(self) -> tuple[Shown, ...]:
        return self.outline(self.inside, self.piece)

    def outline(self, mask: Mask, label: str | int) -> tuple[Shown, ...]:
        """Of its largest parts."""
        labels, _ = ndimage.label(mask)
        largest = np.argsort(-np.bincount(labels.ravel())[1:])[:MOST_OUTLINES] + 1
        if not (parts := self.grid.outline(np.isin(labels, largest), (self.window[0].start, self.window[1].start))):
            return ()
        return (Shown.of("outline", label, shapely.MultiPolygon(parts)),)
