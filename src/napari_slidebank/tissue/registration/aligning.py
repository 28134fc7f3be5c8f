"""Which pieces of two sections are the same tissue, and the points that tie them together.

Sections cut near each other match in their fine detail. Those cut far apart share only their shape and large
structures, which count only if no other pose fits nearly as well.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import bdtrc

from ...bank.alignment import Basis, Points, Warp, moved
from ...bank.grid import Mask
from ...core.progress import Monitor
from .matching import LEAST_POINTS, Matches, SectionPair, Transform, inliers
from .search import Pose, keypoint_pose, poses, scale_of
from .section import Section

NEAR_SCALES = 0.89, 1, 1.13
FAR_SCALES = tuple(1.13**step for step in (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6))  # a pixel size may be misstated
SIDES_PX, FINEST_UM = (160, 230, 340, 640, 1280), 1.5  # of the tissue as a square, at each power
BY_CHANCE, LEAST_FOUND = 0.1, 0.2  # shares of the fields; in unrelated tissue about 0.06 are found
PROMISING_P, SIGNIFICANT_P = 0.02, 1e-6
# A fit by shape needs a clear lead over the next pose or a clear correlation inside, and a slight one of the other.
CLEAR_SCORE, CLEAR_LEAD, SLIGHT_LEAD, CLEAR_CORRELATION, SLIGHT_CORRELATION = 0.3, 1.28, 1.18, 0.1, 0.04
SEVERAL_PIECES, CHANCE_CORRELATION = 3, 0.07  # unrelated tissue in the same outlines stays under it
FEW_FIELDS, LEAST_COVERED = 8, 0.6  # a piece with too few fields to test must lie on the other's tissue
TRIED_POSES, MOST_FITS = 2, 8


class Fit(NamedTuple):
    here: Points
    there: Points
    mirrored: bool
    basis: Basis
    pieces: set[int]  # of `here`
    error_um: float | None  # None where nothing tests the fit

    @property
    def warp(self) -> Warp:
        return Warp(self.here, self.there, self.mirrored)


def align(here: Section, there: Section, monitor: Monitor, given: tuple[Points, Points] | None = None) -> list[Fit]:
    """A fit for each group of pieces that moved together, if any match. `given` holds the user's pairs of points."""
    fits, left = list[Fit](), set(here.sizes)
    if not (left and there.sizes):
        return []
    there = there.only(set(there.sizes))
    while left and len(fits) < MOST_FITS:
        monitor.step("Aligning the sections")
        rest = here.only(left)
        if given and not fits:
            fit: Fit | None = _fit_by_points(rest, there, *given)
        else:
            scales = [(scale_of(fits[0].warp.matrix),)] if fits else [NEAR_SCALES, FAR_SCALES]
            fit = next(filter(None, _attempts(rest, there, scales)), None)
        if not fit:
            break
        fits.append(fit)
        left -= fit.pieces
    return fits


def _attempts(here: Section, there: Section, scales: Sequence[tuple[float, ...]]) -> Iterator[Fit | None]:
    if (matrix := keypoint_pose(here, there)) is not None:
        yield _fit_by_detail(here, there, matrix)
    for some in scales:
        found = poses(here, there, some)
        yield from (_fit_by_detail(here, there, pose.matrix) for pose in found[:TRIED_POSES])
        yield _fit_by_shape(here, there, found)


class _Refinement(NamedTuple):
    here: Points
    there: Points
    warp: Warp
    tested: Matches  # other fields than those that the warp was fitted on


def _refine(pair: SectionPair, transform: Transform, mirrored: bool) -> _Refinement | None:
    for phase in (0, 1):
        fields = pair.match(transform, phase)
        if (kept := inliers(fields)).sum() < LEAST_POINTS:
            return None
        transform = warp = Warp(fields.here[kept], fields.there[kept], mirrored)
    return _Refinement(fields.here[kept], fields.there[kept], warp, pair.match(warp))


def _fit_by_detail(here: Section, there: Section, matrix: Points) -> Fit | None:
    mirrored, best = _is_mirrored(matrix), None
    transform: Transform = partial(moved, matrix=matrix)
    for index, pair in enumerate(_pyramid(here, there, scale_of(matrix))):
        refined = _refine(pair, transform, mirrored)
        if refined and (p_value := _p_value(refined.tested.found)) < PROMISING_P:
            transform = refined.warp
            if p_value < SIGNIFICANT_P:
                best = refined
        elif index > 1 or best:  # uniform tissue has nothing to match at the two lowest powers
            break
    if not best:
        return None
    starts, ends, warp, tested = best
    pieces, under = _matched_pieces(here, there, warp, tested), here.pieces_at(tested.here)
    if not pieces or (own := np.isin(here.pieces_at(starts), [0, *pieces])).sum() < LEAST_POINTS:
        return None
    error = np.median(np.hypot(*tested.offsets[np.isin(under, [0, *pieces])].T))
    return Fit(starts[own], ends[own], mirrored, "detail", pieces, float(max(error, 1) * tested.um))


def _p_value(found: Mask) -> float:
    """The probability of finding so many fields by chance. Too small a share of them counts for nothing."""
    is_enough = found.any() and found.mean() >= LEAST_FOUND
    return float(bdtrc(found.sum() - 1, len(found), BY_CHANCE)) if is_enough else 1


def _pyramid(here: Section, there: Section, scale: float) -> Iterator[SectionPair]:
    side, finest = min(here.side, there.side / scale), max(here.um, there.um / scale, FINEST_UM)
    powers = [side / px for px in SIDES_PX if side / px > 0.7 * finest]
    return (SectionPair(here, there, um, scale) for um in powers or [finest])


def _fit_by_shape(here: Section, there: Section, found: list[Pose]) -> Fit | None:
    (matrix, score), *others = found
    # A pose that lies on another copy of the section is no rival. One that shifts an array of cores by a row is.
    rival = next((pose for pose in others if _share_pieces(here, there, (matrix, pose.matrix))), found[-1])
    if score < SLIGHT_LEAD * rival.score:
        return None
    transform, scale = partial(moved, matrix=matrix), scale_of(matrix)
    side = min(here.side, there.side / scale)
    correlation = np.mean([SectionPair(here, there, side / px, scale).correlation(transform) for px in (60, 120)])
    is_clear, pieces = score >= max(CLEAR_SCORE, CLEAR_LEAD * rival.score), _matched_pieces(here, there, transform)
    # The closer the outlines, the nearer the cuts, and the more alike the insides must be.
    needed = (SLIGHT_CORRELATION if is_clear else CLEAR_CORRELATION) + 0.4 * max(score - 0.5, 0)
    if is_clear and len(pieces) >= SEVERAL_PIECES:  # but pieces keep their places in the block, however deep the cut
        needed = min(needed, CHANCE_CORRELATION)
    if correlation < needed or not pieces:
        return None
    corners = here.to_um(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * here.pieces.shape[::-1])
    error = _outline_distance(here.only(pieces), there, transform, scale)
    return Fit(corners, transform(corners), _is_mirrored(matrix), "shape", pieces, error)


def _fit_by_points(here: Section, there: Section, starts: Points, ends: Points) -> Fit:
    """A fit through the user's points. If the detail matches and agrees with them, its fit is used instead."""
    matrix = np.linalg.lstsq(np.column_stack([starts, np.ones(len(starts))]), ends)[0].T
    scale, pointed = scale_of(matrix), set(here.pieces_at(starts).tolist()) - {0}
    fit = _fit_by_detail(here, there, matrix)
    if fit and np.hypot(*(fit.warp(starts) - ends).T).max() < 0.1 * here.side * scale:
        return fit._replace(pieces=fit.pieces | pointed)
    warp = Warp(starts, ends, _is_mirrored(matrix))
    pieces = pointed | _matched_pieces(here, there, warp) or set(here.sizes)
    return Fit(starts, ends, _is_mirrored(matrix), "points", pieces, None)


def _is_mirrored(matrix: Points) -> bool:
    return bool(np.linalg.det(matrix[:, :2]) < 0)


def _share_pieces(here: Section, there: Section, matrices: tuple[Points, Points]) -> bool:
    """Whether two poses lay some of the same pieces on each other, in whatever pairs."""
    own = here.pieces_at(here.samples)
    first, second = (there.pieces_at(moved(here.samples, matrix)) * (own > 0) for matrix in matrices)
    return bool(np.isin(own[first > 0], own[second > 0]).any() and np.isin(first[first > 0], second).any())


def _matched_pieces(here: Section, there: Section, transform: Transform, tested: Matches | None = None) -> set[int]:
    """The pieces that a fit holds for."""
    under, is_covered, pieces = here.pieces_at(here.samples), there.pieces_at(transform(here.samples)) > 0, set()
    for number in set(under.tolist()) - {0}:
        found = tested.found[here.pieces_at(tested.here) == number] if tested else np.zeros(0, bool)
        is_small_and_covered = len(found) < FEW_FIELDS and is_covered[under == number].mean() >= LEAST_COVERED
        if is_small_and_covered or _p_value(found) < PROMISING_P / 10:
            pieces.add(number)
    return pieces


def _outline_distance(here: Section, there: Section, transform: Transform, scale: float) -> float | None:
    """The 75th percentile of the distance from one edge to the other, which may be longer. None with little edge."""
    um = max(here.side / SIDES_PX[2], here.um)
    own, other = here.at(um).edge, there.at(um * scale).edge
    if min(len(own), len(other)) * um < min(here.side, there.side / scale):
        return None
    own = transform(own)
    distance = min(np.quantile(KDTree(a).query(b)[0], 0.75) for a, b in ((own, other), (other, own)))
    return float(max(distance / scale, um))
