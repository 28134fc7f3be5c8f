"""The user's edits and marks, from files of annotations."""

from collections.abc import Sequence
from pathlib import Path

import shapely

from ..bank.records import Point
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..evidence.edit.classes import imported_class, meaning
from ..evidence.edit.editing import Annotation
from ..evidence.edit.teaching import SIDES, Mark
from ..evidence.view import EvidenceView
from ..tissue.wand import nest_at
from .annotations import Shape, read_annotations
from .areas import SPECK_UM, joined, map_areas

HOLES = ("_2",)  # CAMELYON16's group for what is not tumor inside an outline


def read_shapes(bank: Bank, path: Path, offset: tuple[int, int], name: str | None = None) -> list[Annotation]:
    """Largest first, so that a shape inside another keeps its own class. `name` gives all of them one class."""
    shapes = sorted(read_annotations(path, offset, HOLES), key=lambda shape: -shape.geometry.area)
    if not shapes:
        raise SlideBankError(f"{path.name} holds no shape.")
    if name is not None:
        return [Annotation(shape.geometry, name) for shape in shapes]
    view, labels = bank.whole_view, dict.fromkeys(shape.label for shape in shapes)
    try:
        classes = {label: imported_class(view, label) for label in labels}
    except SlideBankError as error:
        raise SlideBankError(f"{path.name}: {error}") from error
    return [Annotation(_unsmoothed(view, shape, classes[shape.label]), classes[shape.label]) for shape in shapes]


def _unsmoothed(view: EvidenceView, outline: Shape, name: str) -> shapely.Geometry:
    """An export widens a class by as much as its specks. Those are still on the map, so the widening is taken off."""
    if meaning(view, name) != ("paint", outline.smoothed):
        return outline.geometry
    exact, smooth = (
        joined(map_areas(view, lambda area: area.kind == outline.smoothed, speck_um=um)) for um in (0, SPECK_UM)
    )
    return outline.geometry.difference(smooth.difference(exact))


def read_marks(path: Path, offset: tuple[int, int]) -> list[Mark]:
    annotations = read_annotations(path, offset)
    labels = [annotation.label.strip().casefold() for annotation in annotations]
    if strays := [one.label for one, label in zip(annotations, labels, strict=True) if label not in SIDES]:
        named = ", ".join(f"“{label}”" if label else "none" for label in sorted(set(strays))[:5])
        raise SlideBankError(
            f"Each mark's class must be positive or negative, but {len(strays)} in {path.name} have {named}."
        )
    if missing := [side for side in SIDES if side not in labels]:
        raise SlideBankError(f"{path.name} has no example of the class {' or '.join(missing)}.")
    return [
        Mark(geometry=one.geometry.wkt, positive=label == "positive")
        for one, label in zip(annotations, labels, strict=True)
    ]


def gather_shapes(
    bank: Bank, path: Path | None, wand: Sequence[Point], offset: tuple[int, int], name: str | None
) -> list[Annotation]:
    """Those of a file, and then the nest or gland at each point of the wand."""
    shapes = read_shapes(bank, path, offset, name) if path else []
    if not len(wand):
        return shapes
    if name is None:
        raise SlideBankError("The wand needs the class to give (--class), such as Tumor or Not tumor.")
    with bank.open_slide() as slide:
        nests = [nest_at(slide, bank.view.grid.mpp, (x + offset[0], y + offset[1])) for x, y in wand]
    return shapes + [Annotation(nest, name) for nest in nests]
