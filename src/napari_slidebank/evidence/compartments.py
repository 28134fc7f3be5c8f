"""The tumor's center and margins. Only their width is stored, so they are drawn anew from each view's map."""

import numpy as np
import shapely

from ..bank.grid import Grid, Mask, Values
from ..bank.planes import window_of
from ..bank.work import CENTER, INNER, INVASIVE, OUTER, Region

NO_TUMOR = "That needs confirmed tumor on the map; say that this slide has tumor, or draw, teach or carry it."
NO_FRONT = "The tumor borders only on glass, necrosis or a thin rim here, so it has no invasive front."


def in_compartment(name: str, distances: Values, width_um: float) -> Mask:
    """By the signed distances to the front."""
    low, high = {
        CENTER: (-np.inf, -width_um),
        INNER: (-width_um, 0),
        OUTER: (0, width_um),
        INVASIVE: (-width_um, width_um),
    }[name]
    return np.asarray((distances >= low) & (distances < high))


def compartment(grid: Grid, distances: Values, name: str, width_um: float) -> Region:
    """Its geometry is empty while the tumor has no such part."""
    mask = in_compartment(name, distances, width_um)
    rows, cols = window_of(mask)
    outline = shapely.MultiPolygon(grid.outline(mask[rows, cols], (rows.start, cols.start)))
    return Region(name=name, geometry=outline.wkt)


def why_empty(name: str, distances: Values, width_um: float) -> str:
    if np.isnan(distances).all():
        return NO_TUMOR
    if name != CENTER:
        return NO_FRONT
    return f"No tumor lies over {width_um:g} µm from the front, so it has no center; narrower margins would leave one."
