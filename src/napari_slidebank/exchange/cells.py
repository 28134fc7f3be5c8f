"""A table of cells as CSV, or as GeoJSON that QuPath imports as detections. Both are written as a stream."""

import json
from collections.abc import Iterator
from functools import lru_cache
from math import isnan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..analyzers.analyzer import NO_TYPE
from ..analyzers.objects import Objects
from ..analyzers.positivity import cell_scores
from ..analyzers.running import analyze
from ..bank.work import Region
from ..core.errors import SlideBankError
from ..core.files import replacing
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.colors import cell_color
from ..evidence.global_record import square_mm
from ..evidence.view import EvidenceView
from ..measure.distances import cell_distances
from .region_tables import check_plot, write_profile
from .saving import check_name
from .tables import table_text

CORNERS = np.exp(np.linspace(0, 2j * np.pi, 9)[[*range(8), 0]])
BATCH = 10_000
Place = tuple[str, str]  # the names of the regions that a cell lies in, and its case


class Cell(NamedTuple):
    x: float
    y: float
    kind: str
    area_um2: float
    place: Place
    distance_um: float  # to the tumor's edge, or NaN
    scores: dict[str, float]


def check_cell_file(path: Path) -> None:
    check_name(path, "A cell table", (".csv", ".geojson", ".json"))
    if not path.absolute().parent.is_dir():
        raise SlideBankError(f"There is no folder {path.parent} to write to.")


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
            columns = "x,y,type,area_um2,region,case,distance_to_tumor_edge_um"
            file.write(",".join([columns, *cell_scores(view, Objects.of(view, "cells").table)]) + "\n")
            file.writelines(map(_row, cells))
        else:
            file.write('{"type": "FeatureCollection", "features": [')
            file.writelines(("," if index else "") + _detection(view, cell) for index, cell in enumerate(cells))
            file.write("]}")


def _cells(view: EvidenceView, origin: tuple[int, int]) -> Iterator[Cell]:
    objects, rows = cells_in_view(view)
    table, names = objects.table, np.array(objects.type_names)
    (plane, places), distances = _places(view), cell_distances(view)
    numbers, scores = plane[table.squares], cell_scores(view, table)
    for batch in np.array_split(rows, len(rows) // BATCH + 1):
        xs, ys = (table.points[batch] - origin).T.tolist()
        kinds, areas = names[objects.types[batch]].tolist(), table.areas[batch].tolist()
        own = (places[number] for number in numbers[batch].tolist())
        scored = ({name: round(float(values[row]), 2) for name, values in scores.items()} for row in batch)
        yield from map(Cell, xs, ys, kinds, areas, own, distances[batch].tolist(), scored)


def _row(cell: Cell) -> str:
    distance = "" if isnan(cell.distance_um) else round(cell.distance_um)
    row = f"{cell.x:.1f},{cell.y:.1f},{cell.kind},{cell.area_um2:.1f},{_as_csv(cell.place)},{distance}"
    return ",".join([row, *map(str, cell.scores.values())]) + "\n"


def _places(view: EvidenceView) -> tuple[NDArray[np.int32], list[Place]]:
    """Each combination of regions, and the number of the one that each square lies in."""
    plane, combinations = np.zeros(view.grid.shape, np.int32), [tuple[Region, ...]()]
    for region in view.regions.values():
        window, inside = view.grid.under(shapely.from_wkt(region.geometry))
        before, own = np.unique(plane[window][inside], return_inverse=True)
        plane[window][inside] = own + len(combinations)
        combinations += [(*combinations[number], region) for number in before]
    return plane, [
        ("; ".join(one.name for one in own), next((one.case for one in own if one.case), "")) for own in combinations
    ]


@lru_cache(1024)
def _as_csv(place: Place) -> str:
    return table_text(place, []).rstrip("\r\n") if any(place) else ","


def _detection(view: EvidenceView, cell: Cell) -> str:
    """An octagon of the nucleus's area, since its outline is not known."""
    x, y, kind, area, place, distance, scores = cell
    corners = CORNERS * (area / 8**0.5) ** 0.5
    ring = np.column_stack([x + corners.real / view.grid.mpp[0], y + corners.imag / view.grid.mpp[1]]).round(2)
    properties = {
        "objectType": "detection",
        "classification": {"name": kind.capitalize(), "color": cell_color(kind)},
        "measurements": {"Nucleus area µm^2": round(area, 1)}
        | ({} if isnan(distance) else {"Distance to tumor edge µm": round(distance)})
        | {name.replace("_", " ").capitalize(): value for name, value in scores.items()},
    }
    if any(place):
        properties["metadata"] = {key: text for key, text in zip(("region", "case"), place, strict=True) if text}
    return json.dumps(
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring.tolist()]}, "properties": properties}
    )


def count_cells(
    bank: Bank, out: Path | None, plot: Path | None, monitor: Monitor, *, from_bounds: bool
) -> dict[str, object]:
    """All that `slidebank cells` does. The files' names are checked first, since counting takes long."""
    if plot:
        check_plot(bank.view, plot)
    if out:
        check_cell_file(out)
    analyze(bank, "cells", monitor)
    objects, rows = cells_in_view(bank.view)
    if out:
        write_cells(bank.view, out, from_bounds=from_bounds)
    return {
        "cells": len(rows),
        "types": {name: int((objects.types[rows] == index).sum()) for index, name in enumerate(objects.type_names)},
        "file": out and str(out),
        "by_distance": write_profile(bank.view, plot).rows() if plot else None,
        "warnings": cell_warnings(bank.view),
    }
