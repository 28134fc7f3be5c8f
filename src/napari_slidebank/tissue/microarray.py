"""The cores of a tissue microarray and their grid, from an overview of the slide."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from ..bank.grid import Mask, Values
from ..bank.planes import window_of
from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .lattice import Places, Points, assign_places, close_gaps, expected_points, grid_steps, squareness

WORKING_PX, SMALLEST_RADIUS_PX = 640, 3
LEAST_CONTRAST, INK_UNDER = 8, 70  # grey levels: under the glass; in the brightest channel
RING = 1.3  # the glass around a core is looked for out to this many radii
ROUND_FROM = 0.25  # the share of a disc that is tissue, less that of its ring
LEAST_FILLED = 0.04  # of a disc, for what is left of a core
SHIFTED, MOST_TYPICAL_SHIFT = 0.25, 0.17  # of a step of the grid
FEWEST_CORES, MANY_CORES, LONG_LINE, LEAST_SQUARENESS = 4, 12, 8, 0.5
# The typical core's fit to a disc, and the share of the tissue in cores. A few pieces may stand in rows by chance.
LEAST_OF_MANY, LEAST_OF_FEW = (0.36, 0.5), (0.55, 0.7)
NO_ARRAY = (
    "This does not look like a tissue microarray: no rows of round cores of one size were found. "
    "Exclude any other tissue and try again, or name each region yourself."
)


class FoundCores(NamedTuple):
    """In pixels of the overview."""

    places: Places  # column then row, from 0
    centers: Points
    reaches: Points  # the radius that holds each one's tissue
    radius: float  # of a whole core
    strays: int  # round pieces that lie off the grid


def stained(overview: Pixels) -> Mask:
    """What is darker than the glass around it, which may be tinted or unevenly lit."""
    small = Image.fromarray(overview).resize((96, 96), Image.Resampling.NEAREST)
    brightest = ndimage.percentile_filter(np.asarray(small), 85, (25, 25, 1))
    # A scanner's white fill is brighter than the glass.
    glass = np.minimum(brightest, np.median(brightest, axis=(0, 1))).astype(np.uint8)
    under = np.asarray(Image.fromarray(glass).resize(overview.shape[1::-1], Image.Resampling.BILINEAR), np.int16)
    depth = (under - overview).max(axis=2)
    deep = depth[depth > LEAST_CONTRAST]
    threshold = max(LEAST_CONTRAST, 0.15 * float(np.median(deep))) if deep.size else LEAST_CONTRAST
    return np.asarray((depth > threshold) & (overview.max(axis=2) >= INK_UNDER))


def find_cores(tissue: Mask) -> FoundCores:
    rows, cols = window_of(tissue, max(tissue.shape) // 100)
    cropped = Image.fromarray(tissue[rows, cols].astype(np.float32))
    shrink = max(max(cropped.size) / WORKING_PX, 1)
    size = max(round(cropped.width / shrink), 1), max(round(cropped.height / shrink), 1)
    found = _find_cores(np.asarray(cropped.resize(size, Image.Resampling.BOX)))
    centers = (found.centers + 0.5) * np.divide(cropped.size, size) + (cols.start, rows.start)
    return found._replace(centers=centers, reaches=found.reaches * shrink, radius=found.radius * shrink)


def _find_cores(tissue: Values) -> FoundCores:
    radius = _core_radius(tissue)
    tissue = tissue * ~(_large_pieces(tissue > 0.5, radius) | _lines(tissue > 0.3, radius))
    solid = np.argwhere((tissue > 0.3) & (ndimage.gaussian_filter(tissue, radius / 5) > 0.25))[:, ::-1]  # no dust
    points, scores = _find_discs(tissue, radius)
    if len(points) < FEWEST_CORES:
        raise SlideBankError(NO_ARRAY)
    is_whole = scores >= 0.7 * np.median(scores)
    steps = grid_steps(points[is_whole] if is_whole.sum() >= FEWEST_CORES else points)
    places, is_placed = assign_places(points, scores, steps)
    if is_placed.sum() < FEWEST_CORES or not len(solid):
        raise SlideBankError(NO_ARRAY)
    expected = expected_points(places, places[is_placed], points[is_placed], steps)
    shifts = np.linalg.norm((points - expected) @ np.linalg.inv(steps), axis=1)
    shift = np.median(shifts[is_placed])
    is_placed &= is_whole | (shifts < SHIFTED)  # any other may be made of what is left of two cores
    is_placed &= _in_main_grid(places, is_placed)
    if is_placed.sum() < FEWEST_CORES:
        raise SlideBankError(NO_ARRAY)
    fit = np.median(scores[is_placed])
    least_fit, least_held = LEAST_OF_MANY if is_placed.sum() >= MANY_CORES else LEAST_OF_FEW
    places, centers = _with_remnants(solid, places[is_placed], points[is_placed], steps, radius)
    reaches, held = _reaches(solid, centers, radius)
    if shift > MOST_TYPICAL_SHIFT or fit < least_fit or held < least_held:
        raise SlideBankError(NO_ARRAY)
    strays = int((KDTree(centers).query(points[is_whole])[0] > 1.5 * radius).sum())
    return FoundCores(close_gaps(places, centers, steps), centers, reaches, radius, strays)


def _disc(radius: float, within: float) -> Values:
    """A disc with a soft rim, in a square that holds the radius `within`."""
    span = np.arange(-int(within) - 1, int(within) + 2)
    return np.asarray((radius + 0.5 - np.hypot(span[:, None], span)).clip(0, 1), np.float32)


def _find_discs(tissue: Values, radius: float) -> tuple[Points, Points]:
    """The middles of the pieces that are about that large, and how well each fits, best first."""
    from scipy.signal import fftconvolve  # slow to import, and a build does not need it

    disc = _disc(radius, RING * radius)
    ring = _disc(RING * radius, RING * radius) - disc
    padded = np.pad(tissue, len(disc) // 2, "edge")  # where the scan ends, the tissue may go on
    scores = fftconvolve(padded, disc / disc.sum() - ring / ring.sum(), "valid")
    peaks = np.argwhere((scores >= ROUND_FROM) & (scores == ndimage.maximum_filter(scores, int(radius) | 1)))
    peaks = peaks[np.argsort(-scores[*peaks.T], kind="stable")]
    is_kept = np.ones(len(peaks), bool)
    for better, worse in sorted(KDTree(peaks).query_pairs(1.5 * radius)):
        is_kept[worse] &= not is_kept[better]
    return peaks[is_kept, ::-1].astype(float), scores[*peaks[is_kept].T].astype(float)


def _core_radius(tissue: Values) -> float:
    """The radius at which most discs stand in rows. Dust and lumina stand in none."""

    def merit(radius: float) -> float:
        points, scores = _find_discs(tissue, radius)
        order = abs(squareness(points)) if len(points) >= FEWEST_CORES else 0
        return float((scores**2).sum() * radius * order) if order >= LEAST_SQUARENESS else 0

    largest = max(max(tissue.shape) / 4, SMALLEST_RADIUS_PX + 1)
    rough = max(np.geomspace(SMALLEST_RADIUS_PX, largest, 22), key=merit)
    if not merit(rough):
        raise SlideBankError(NO_ARRAY)
    return float(max(rough * np.array([0.9, 0.95, 1, 1.05, 1.1]), key=merit))


def _large_pieces(tissue: Mask, radius: float) -> Mask:
    """Control tissue and labels, which are much wider than a core."""
    inner = ndimage.distance_transform_edt(np.pad(tissue, 1))[1:-1, 1:-1] > 1.8 * radius
    return np.asarray(tissue & (ndimage.distance_transform_edt(~inner) < 3 * radius) if inner.any() else inner)


def _lines(tissue: Mask, radius: float) -> Mask:
    """The edges of the coverslip and the glass. A row of touching cores is as long, but wider."""
    lines, long, wide = np.zeros_like(tissue), int(10 * radius), int(1.5 * radius)
    for along, across in (((long, 1), (1, wide)), ((1, long), (wide, 1))):
        near_wide = ndimage.maximum_filter(ndimage.grey_opening(tissue, across), 2 * wide)
        lines |= ndimage.grey_opening(tissue, along) & ~near_wide
    return np.asarray(ndimage.maximum_filter(lines, int(radius)))


def _in_main_grid(places: Places, is_core: Mask) -> Mask:
    """Debris adds no outer row or column, nor do one or two cores that stand apart to mark a corner."""
    inside = np.ones(len(places), bool)
    for own, is_first in zip((*places.T, *-places.T), (True, True, False, False), strict=True):
        lines, counts = np.unique(own[is_core], return_counts=True)
        while len(lines) > 2 and lines[1] - lines[0] > 1 and counts[0] <= min(2, counts.max() / 3):
            lines, counts = lines[1:], counts[1:]
        if is_first and len(lines) > 2 and counts[0] == 1 and counts[1] >= LONG_LINE:  # it would shift every name
            lines = lines[1:]
        inside &= own >= lines[0] if len(lines) else False
    return inside


def _with_remnants(
    pixels: Places, places: Places, points: Points, steps: Points, radius: float
) -> tuple[Places, Points]:
    """Tissue that belongs to no core, near an empty place of the grid, is what is left of that place's core."""
    every = np.argwhere(np.ones(np.ptp(places, axis=0) + 1)) + places.min(axis=0)
    empty = every[KDTree(places).query(every)[0] > 0]
    pixels = pixels[KDTree(points).query(pixels)[0] > 1.25 * radius]
    if not (len(empty) and len(pixels)):
        return places, points
    expected = expected_points(empty, places, points, steps)
    distances, nearest = KDTree(np.concatenate([expected, points])).query(pixels)
    for index, place in enumerate(empty):
        own = pixels[(nearest == index) & (distances < 1.3 * radius)]
        if len(own) >= LEAST_FILLED * np.pi * radius**2:
            places, points = np.vstack([places, place]), np.vstack([points, (own.mean(axis=0) + expected[index]) / 2])
    return places, points


def _reaches(pixels: Places, centers: Points, radius: float) -> tuple[Points, float]:
    """How far each core's tissue goes, torn-off parts included; and the share of all tissue that the cores hold."""
    distances, nearest = KDTree(centers).query(pixels)
    is_held, reaches = distances < 1.7 * radius, np.full(len(centers), radius)
    np.maximum.at(reaches, nearest[is_held], distances[is_held])
    return reaches + 1.5, float((distances < 1.2 * radius).mean())
