"""A table of cells as CSV, or as GeoJSON that QuPath imports as detections. Both are written as a stream."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..analyzers.analyzer import NO_TYPE
from ..analyzers.objects import Objects
from ..core.errors import SlideBankError
from ..core.files import check_output, replacing
from ..evidence.colors import cell_color
from ..evidence.global_record import square_mm
from ..evidence.view import EvidenceView

CORNERS = np.exp(np.linspace(0, 2j * np.pi, 9)[[*range(8), 0]])
BATCH = 10_000


def check_cell_file(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".geojson", ".json"):
        raise SlideBankError(f"Cells are written as .csv or .geojson, and {path.name} is neither.")
    if not path.absolute().parent.is_dir():
        raise SlideBankError(f"There is no folder {path.parent} to write to.")
    check_output(path)


def cells_in_view(view: EvidenceView) -> tuple[Objects, np.ndarray]:
    """The table, and the rows of it that lie on the view's tissue."""
    objects = Objects.of(view, "cells")
    inside = True if view.inside is None else view.inside[objects.table.squares]
    return objects, np.flatnonzero((objects.types != NO_TYPE) & inside)


def cell_warnings(view: EvidenceView) -> list[str]:
    objects, teachable = Objects.of(view, "cells"), view.tissue_map.teachable
    note = objects.doubt or objects.analyzer.note(view, objects.table)
    warnings = [note] if note else []
    if left := int((view.tissue_map.tissue & ~(teachable & objects.table.counted_squares)).sum()):
        area = square_mm(left * view.grid.square_mm2)
        warnings.append(f"{area} is blurred, crushed, under pen or unreadable, and was not counted.")
    return warnings


def write_cells(view: EvidenceView, path: Path, *, from_bounds: bool = False) -> None:
    check_cell_file(path)
    cells = _cells(view, view.slide.offset if from_bounds else (0, 0))
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".csv":
            file.write("x,y,type,area_um2\n")
            file.writelines(f"{x:.1f},{y:.1f},{kind},{area:.1f}\n" for x, y, kind, area in cells)
        else:
            file.write('{"type": "FeatureCollection", "features": [')
            file.writelines(("," if index else "") + _detection(view, *cell) for index, cell in enumerate(cells))
            file.write("]}")


def _cells(view: EvidenceView, origin: tuple[int, int]) -> Iterator[tuple[float, float, str, float]]:
    objects, rows = cells_in_view(view)
    table, names = objects.table, np.array(objects.type_names)
    for batch in np.array_split(rows, len(rows) // BATCH + 1):
        xs, ys = (table.points[batch] - origin).T.tolist()
        yield from zip(xs, ys, names[objects.types[batch]].tolist(), table.areas[batch].tolist(), strict=True)


def _detection(view: EvidenceView, x: float, y: float, kind: str, area: float) -> str:
    """An octagon of the nucleus's area, since its outline is not known."""
    corners = CORNERS * (area / 8**0.5) ** 0.5
    ring = np.column_stack([x + corners.real / view.grid.mpp[0], y + corners.imag / view.grid.mpp[1]]).round(2)
    properties = {
        "objectType": "detection",
        "classification": {"name": kind.capitalize(), "color": cell_color(kind)},
        "measurements": {"Nucleus area µm^2": round(area, 1)},
    }
    return json.dumps(
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring.tolist()]}, "properties": properties}
    )
