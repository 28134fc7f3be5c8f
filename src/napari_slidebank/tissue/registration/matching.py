"""From a rough pose to a close fit: small fields are each looked for on the other section, at ever higher power.

Only what is inside the tissue is compared, so two sections of the same shape do not match by their outlines.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from ...bank.alignment import Points, moved
from ...bank.grid import Mask
from .section import Plane, Section, structure

Transform = Callable[[Points], Points]

FIELD_PX, REACH_PX, NEAR_PX = 24, 10, 2.5  # a field's side; how far it is looked for; how near it counts as found
LEAST_FILLED, MOST_FIELDS, KNOT_PX = 0.5, 500, 16
LEAST_POINTS, SURE_FROM = 5, 0.55


class Matches(NamedTuple):
    """Where each field matches best. They do not overlap, so that each is an independent test."""

    here: Points
    there: Points  # of its best match
    offsets: Points  # from where it was expected, in pixels
    scores: Points  # its correlation with that match, over that with itself
    um: float

    @property
    def found(self) -> Mask:
        return np.asarray(np.hypot(*self.offsets.T) <= NEAR_PX)


class SectionPair:
    """Both sections at one power."""

    def __init__(self, here: Section, there: Section, um: float, scale: float) -> None:
        self.here, self.there = here.at(um), there.at(um * scale)
        self._inside = _eroded(self.here.pieces > 0)
        self._structure = structure(self.here.density, self._inside)

    def match(self, transform: Transform, phase: int = 0) -> Matches:
        """With an odd `phase` the fields lie between those of an even one."""
        density, tissue = self.warped(transform)
        inside = _eroded(tissue > 0.5)
        rim = REACH_PX + FIELD_PX
        own, other = (
            np.pad(one, ((rim, rim), (rim, rim), (0, 0))) for one in (self._structure, structure(density, inside))
        )
        filled = cv2.blur(
            (self._inside & inside).astype(np.float32), (FIELD_PX, FIELD_PX), borderType=cv2.BORDER_CONSTANT
        )
        start = FIELD_PX // 2 * (1 - phase % 2)
        middles = np.argwhere(filled[start::FIELD_PX, start::FIELD_PX] >= LEAST_FILLED) * FIELD_PX + start
        middles = np.random.default_rng(0).permutation(middles)[:MOST_FIELDS]
        offsets, best_scores = np.zeros((len(middles), 2)), np.zeros(len(middles))
        for index, (y, x) in enumerate(middles + rim - FIELD_PX // 2):
            field = own[y : y + FIELD_PX, x : x + FIELD_PX]
            around = other[y - REACH_PX : y + FIELD_PX + REACH_PX, x - REACH_PX : x + FIELD_PX + REACH_PX]
            scores = cv2.matchTemplate(around, field, cv2.TM_CCORR)
            offsets[index], best_scores[index] = _subpixel_peak(scores), scores.max() / ((field**2).sum() + 1e-6)
        places = middles[:, ::-1] - 0.5
        there = transform(self.here.to_um(places + offsets))
        return Matches(self.here.to_um(places), there, offsets, best_scores, self.here.um)

    def correlation(self, transform: Transform) -> float:
        """The correlation of what is inside both."""
        density, tissue = self.warped(transform)
        own, other = (structure(one, self._inside & _eroded(tissue > 0.5)) for one in (self.here.density, density))
        halves = ((own[..., part], other[..., part]) for part in (slice(1), slice(1, 3)))
        return float(np.mean([(a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6) for a, b in halves]))

    def warped(self, transform: Transform) -> list[Plane]:
        """The other section's density and tissue, on this one's pixels."""
        rows, cols = self.here.pieces.shape
        knots = (np.dstack(np.meshgrid(*(np.arange(-1, side // KNOT_PX + 2) for side in (cols, rows)))) + 0.5) * KNOT_PX
        places = self.there.to_pixels(transform(self.here.to_um(knots.reshape(-1, 2) - 0.5))).reshape(knots.shape)
        lookup = cv2.resize(places.astype(np.float32), None, fx=KNOT_PX, fy=KNOT_PX)[KNOT_PX:, KNOT_PX:][:rows, :cols]
        planes = self.there.density, self.there.tissue
        return [cv2.remap(plane, lookup[..., 0], lookup[..., 1], cv2.INTER_LINEAR) for plane in planes]


def _eroded(tissue: Mask) -> Mask:
    return np.asarray(cv2.erode(tissue.view(np.uint8), np.ones((5, 5), np.uint8)) > 0)


def _subpixel_peak(scores: Plane) -> Points:
    """Its x and y from the middle, between pixels."""
    y, x = np.unravel_index(scores.argmax(), scores.shape)
    peak = np.array([x, y], float)
    for axis, (line, at) in enumerate(((scores[y], x), (scores[:, x], y))):
        if 0 < at < len(line) - 1:
            peak[axis] += (line[at + 1] - line[at - 1]) / (2 * (2 * line[at] - line[at - 1] - line[at + 1]) + 1e-6)
    return np.asarray(peak - REACH_PX)


def inliers(fields: Matches) -> Mask:
    """The fields that match surely, or have moved as most others or as their neighbors have."""
    if len(fields.here) < LEAST_POINTS:
        return np.zeros(len(fields.here), bool)
    places = fields.here / fields.um
    distances, near = KDTree(places).query(places, min(9, len(places)))
    alike = np.linalg.norm(fields.offsets[near] - fields.offsets[:, None], axis=2) <= NEAR_PX
    agrees = ((alike & (distances < 2.1 * FIELD_PX)).sum(axis=1) > 3) | (fields.scores > SURE_FROM)
    matrix, _ = cv2.estimateAffine2D(places, places + fields.offsets, ransacReprojThreshold=NEAR_PX, maxIters=500)
    if matrix is not None and np.abs(matrix[:, :2] - np.eye(2)).max() < 0.25:
        agrees |= np.hypot(*(moved(places, matrix.astype(float)) - places - fields.offsets).T) <= NEAR_PX
    return np.asarray(agrees & (np.abs(fields.offsets).max(axis=1) < REACH_PX))
