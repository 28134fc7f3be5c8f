"""The outlines of counted nuclei, traced in the pixels for display. Nothing is measured on them."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Values
from ..bank.tables import Table
from ..core.boxes import Box, Pixels
from ..slide import Slide

TRACED_MPP = 0.5
RAYS = np.column_stack([np.cos(turns := np.linspace(0, 2 * np.pi, 16, endpoint=False)), np.sin(turns)])  # x and y
REACHES = np.geomspace(0.45, 2.0, 14)  # along a ray, in radii of a circle of the nucleus's area
SIZE_COST, BEND_COST = 0.7, 3.0  # of the squared log of a reach; of that against the neighboring rays' mean
ROUNDS = 3


class Outlines(NamedTuple):
    table: Table
    rows: NDArray[np.intp]  # in order
    reaches: NDArray[np.float64]  # in µm, along each of `RAYS`


def outlines_in(slide: Slide, table: Table, box: Box) -> Outlines:
    rows, mpp = table.rows_in(box), np.array(table.tiling.grid.mpp)
    if not len(rows):
        return Outlines(table, rows, np.zeros((0, len(RAYS))))
    width, height = np.maximum(np.round(mpp * (box.width, box.height) / TRACED_MPP), 1).astype(int).tolist()
    points = (table.points[rows] - (box.x, box.y)) * mpp
    return Outlines(table, rows, trace_nuclei(slide.read(box, (width, height)), points, table.areas[rows]))


def trace_nuclei(pixels: Pixels, points: NDArray[np.floating], areas: Values) -> NDArray[np.float64]:
    """For each nucleus, how far its edge is along each of `RAYS`. `points` and the result are in µm.

    The edge is where hematoxylin falls most steeply, unless that is far from the nucleus's size, from the
    neighboring rays, or well into another nucleus.
    """
    density = ndimage.gaussian_filter(-np.log((pixels[..., 0] + np.float32(1)) / 256), 0.8)  # eosin passes red
    radii = np.sqrt(areas / np.pi)[:, None, None]
    places = points[:, None, None] + (radii * REACHES)[..., None] * RAYS[:, None]
    along = ndimage.map_coordinates(
        density, np.moveaxis(places[..., ::-1], 3, 0) / TRACED_MPP - 0.5, order=1, mode="nearest"
    )
    falls = -np.gradient(along, np.log(REACHES), axis=2) / np.sqrt(REACHES)
    falls /= np.maximum(falls.max(axis=2, keepdims=True).mean(axis=1, keepdims=True), 1e-3)
    _, nearest = scipy.spatial.KDTree(points).query(places[:, :, -1])
    towards = points[nearest] - points[:, None]
    halfway = (towards**2).sum(axis=2) / np.maximum(2 * (towards * RAYS).sum(axis=2), 1e-6)
    is_foreign = (radii * REACHES > 1.2 * halfway[..., None]) & (halfway[..., None] > 0)
    gains = falls - SIZE_COST * np.log(REACHES) ** 2 - is_foreign
    logs = np.log(REACHES)[gains.argmax(axis=2)]
    for _ in range(ROUNDS):
        beside = (np.roll(logs, 1, axis=1) + np.roll(logs, -1, axis=1))[..., None] / 2
        logs = np.log(REACHES)[(gains - BEND_COST * (np.log(REACHES) - beside) ** 2).argmax(axis=2)]
    return np.asarray(radii[..., 0] * np.exp(ndimage.convolve1d(logs, [0.25, 0.5, 0.25], axis=1, mode="wrap")))
