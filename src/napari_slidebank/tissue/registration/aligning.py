"""Which pieces of two sections are the same tissue, and the points that tie them together.

Sections cut near each other match in their fine detail. Those cut far apart share only their shape and large
structures, which count only if no other pose fits nearly as well.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage
from scipy.special import bdtrc

from ...bank.alignment import Basis
from ...bank.grid import Mask
from ...bank.warp import Points, Warp, moved
from ...core.progress import Monitor
from .matching import LEAST_POINTS, Fields, Level, Mapping, agreeing
from .search import Pose, by_keypoints, poses, scale_of
from .section import Section

NEAR_SCALES = 0.89, 1, 1.13
FAR_SCALES = tuple(1.13**step for step in (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6))  # a pixel size may be misstated
SIDES_PX, FINEST_UM = (160, 230, 340, 640, 1280), 1.5  # of the tissue as a square, at each power
BY_CHANCE, LEAST_FOUND = 0.1, 0.2  # shares of the fields; in unrelated tissue about 0.06 are found
PROMISING, CERTAIN = 0.02, 1e-6  # odds
# A fit by shape needs a clear lead over the next pose or a clear likeness inside, and a slight one of the other.
CLEAR_SCORE, CLEAR_LEAD, SLIGHT_LEAD, CLEAR_LIKENESS, SLIGHT_LIKENESS = 0.3, 1.28, 1.18, 0.1, 0.04
FEW_FIELDS, LEAST_COVERED = 8, 0.6  # a piece with too few fields to test must lie on the other's tissue
TRIED_POSES, MOST_FITS = 2, 8


class Fit(NamedTuple):
    here: Points
    there: Points
    mirrored: bool
    basis: Basis
    pieces: set[int]  # of `here`
    error_um: float

    @property
    def warp(self) -> Warp:
        return Warp(self.here, self.there, self.mirrored)


def align(here: Section, there: Section, monitor: Monitor, given: tuple[Points, Points] | None = None) -> list[Fit]:
    """A fit for each group of pieces that moved together; none if the two are not alike. `given` is the user's."""
    fits, left = list[Fit](), set(here.sizes)
    if not (left and there.sizes):
        return []
    there = there.only(set(there.sizes))
    while left and len(fits) < MOST_FITS:
        monitor.step("Aligning the sections")
        rest = here.only(left)
        if given and not fits:
            fit: Fit | None = _by_points(rest, there, *given)
        else:
            scales = [(scale_of(fits[0].warp.matrix),)] if fits else [NEAR_SCALES, FAR_SCALES]
            fit = next(filter(None, _tries(rest, there, scales)), None)
        if not fit:
            break
        fits.append(fit)
        left -= fit.pieces
    return fits


def _tries(here: Section, there: Section, scales: Sequence[tuple[float, ...]]) -> Iterator[Fit | None]:
    if (matrix := by_keypoints(here, there)) is not None:
        yield _by_detail(here, there, matrix)
    for some in scales:
        found = poses(here, there, some)
        yield from (_by_detail(here, there, pose.matrix) for pose in found[:TRIED_POSES])
        yield _by_shape(here, there, found)


def _by_detail(here: Section, there: Section, matrix: Points) -> Fit | None:
    mirrored, best = _is_mirrored(matrix), None
    mapping: Mapping = partial(moved, matrix=matrix)
    for index, level in enumerate(_levels(here, there, scale_of(matrix))):
        bent, odds = mapping, 1.0
        for phase in (0, 1):
            fields = level.match(bent, phase)
            if (kept := agreeing(fields)).sum() < LEAST_POINTS:
                break
            bent = Warp(fields.here[kept], fields.there[kept], mirrored)
        else:
            tested = level.match(bent)  # on other fields than the last fit's
            odds = _odds(tested.found)
        if odds < PROMISING:
            mapping = bent
        elif index > 1 or (best and index):  # even tissue has nothing to match at low power
            break
        if odds < CERTAIN:
            best = fields.here[kept], fields.there[kept], tested, bent
    if not best:
        return None
    starts, ends, tested, mapping = best
    pieces, under = _lying_on(here, there, mapping, tested), here.pieces_at(tested.here)
    if not pieces or (own := np.isin(here.pieces_at(starts), [0, *pieces])).sum() < LEAST_POINTS:
        return None
    error = np.median(np.hypot(*tested.offsets[np.isin(under, [0, *pieces])].T))
    return Fit(starts[own], ends[own], mirrored, "detail", pieces, float(max(error, 1) * tested.um))


def _odds(found: Mask) -> float:
    """Of finding so many fields by chance. Too small a share of them counts for nothing."""
    is_enough = found.any() and found.mean() >= LEAST_FOUND
    return float(bdtrc(found.sum() - 1, len(found), BY_CHANCE)) if is_enough else 1


def _levels(here: Section, there: Section, scale: float) -> Iterator[Level]:
    side, finest = min(here.side, there.side / scale), max(here.um, there.um / scale, FINEST_UM)
    powers = [side / px for px in SIDES_PX if side / px > 0.7 * finest]
    return (Level(here, there, um, scale) for um in powers or [finest])


def _by_shape(here: Section, there: Section, found: list[Pose]) -> Fit | None:
    (matrix, score), *others = found
    # A pose that lies on another copy of the section is no rival.
    own = _main_pieces(here, there, matrix)
    rival = next((pose for pose in others if _main_pieces(here, there, pose.matrix) == own), found[-1])
    if score < SLIGHT_LEAD * rival.score:
        return None
    mapping, scale = partial(moved, matrix=matrix), scale_of(matrix)
    side = min(here.side, there.side / scale)
    likeness = np.mean([Level(here, there, side / px, scale).likeness(mapping) for px in (60, 120)])
    # The closer the outlines, the nearer the cuts, and the more alike the insides must be.
    needed = SLIGHT_LIKENESS if score >= max(CLEAR_SCORE, CLEAR_LEAD * rival.score) else CLEAR_LIKENESS
    if likeness < needed + 0.4 * max(score - 0.5, 0) or not (pieces := _lying_on(here, there, mapping)):
        return None
    corners = here.to_um(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * here.pieces.shape[::-1])
    error = _between_outlines(here.only(pieces), there, mapping, scale)
    return Fit(corners, mapping(corners), _is_mirrored(matrix), "shape", pieces, error)


def _by_points(here: Section, there: Section, starts: Points, ends: Points) -> Fit:
    """The detail makes them exact, where it matches and agrees with them."""
    matrix = np.linalg.lstsq(np.column_stack([starts, np.ones(len(starts))]), ends)[0].T
    scale, pointed = scale_of(matrix), set(here.pieces_at(starts).tolist()) - {0}
    fit = _by_detail(here, there, matrix)
    if fit and np.hypot(*(fit.warp(starts) - ends).T).max() < 0.1 * here.side * scale:
        return fit._replace(pieces=fit.pieces | pointed)
    warp = Warp(starts, ends, _is_mirrored(matrix))
    pieces = pointed | _lying_on(here, there, warp) or set(here.sizes)
    error = _between_outlines(here.only(pieces), there, warp, scale)
    return Fit(starts, ends, _is_mirrored(matrix), "points", pieces, error)


def _is_mirrored(matrix: Points) -> bool:
    return bool(np.linalg.det(matrix[:, :2]) < 0)


def _main_pieces(here: Section, there: Section, matrix: Points) -> tuple[int, ...]:
    """The two that overlap most."""
    pairs = np.column_stack([here.pieces_at(here.samples), there.pieces_at(moved(here.samples, matrix))])
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    return tuple(pairs[(counts * pairs.all(axis=1)).argmax()].tolist())


def _lying_on(here: Section, there: Section, mapping: Mapping, tested: Fields | None = None) -> set[int]:
    """The pieces that a fit holds for."""
    under, is_covered, pieces = here.pieces_at(here.samples), there.pieces_at(mapping(here.samples)) > 0, set()
    for number in set(under.tolist()) - {0}:
        found = tested.found[here.pieces_at(tested.here) == number] if tested else np.zeros(0, bool)
        if _odds(found) < PROMISING / 10 or (
            len(found) < FEW_FIELDS and is_covered[under == number].mean() >= LEAST_COVERED
        ):
            pieces.add(number)
    return pieces


def _between_outlines(here: Section, there: Section, mapping: Mapping, scale: float) -> float:
    """How near three quarters of one outline are to the other, which may have more tissue. Slips do not show."""
    level = Level(here, there, max(here.side / SIDES_PX[2], here.um), scale)
    own, other = (
        cv2.morphologyEx(np.pad(tissue > 0.5, 1).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
        for tissue in (level.here.tissue, level.laid_over(mapping)[1])
    )
    distances = (ndimage.distance_transform_edt(~a)[b] for a, b in ((own, other), (other, own)) if a.any() and b.any())
    return float(max(min((np.quantile(one, 0.75) for one in distances), default=max(own.shape)), 1) * level.here.um)
