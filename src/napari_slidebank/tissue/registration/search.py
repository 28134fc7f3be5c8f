"""The rough ways in which one section may lie on another: every turn, on both sides, at every shift and size."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from ...bank.alignment import Points, moved
from .section import Plane, Section, blur, structure

TISSUE_PX, WIDEST_PX = 44, 150  # the smaller section's tissue as a square; the diagonal of either picture
STEP_DEGREES, KEPT = 7.5, 8
KEYPOINT_PX, MOST_KEYPOINTS, LEAST_KEYPOINTS = 320, 2500, 6
SAME_POSE = 0.15  # of the tissue's side
MOST_STRETCH = 1.35  # along one axis against the other


class Pose(NamedTuple):
    matrix: Points  # from `here` to `there`
    score: float  # a correlation


def poses(here: Section, there: Section, scales: tuple[float, ...]) -> list[Pose]:
    """Distinct poses, the likeliest first. `there` may be any of `scales` times as large."""
    found = _distinct(here, [pose for scale in scales for pose in _poses_at_scale(here, there, scale)])
    return _distinct(here, [_refined(here, there, pose.matrix) for pose in found])


def keypoint_pose(here: Section, there: Section) -> Points | None:
    """The pose on which most SIFT keypoints (Lowe 2004) agree. They need fine detail, and no outline or scale."""
    finder, found = cv2.SIFT.create(MOST_KEYPOINTS), []
    here, there = (one.at(max(one.um, one.side / KEYPOINT_PX)) for one in (here, there))
    own, other = (
        (128 + 127 * structure(one.density, one.pieces > 0)[..., 0]).astype(np.uint8) for one in (here, there)
    )
    ends, theirs = finder.detectAndCompute(other, None)
    for flip in (1, -1):
        starts, ours = finder.detectAndCompute(own[:, ::flip].copy(), None)
        nearest = cv2.BFMatcher().knnMatch(ours, theirs, 2) if min(len(starts), len(ends)) > 1 else []
        # One keypoint there may not answer for many here.
        pairs = {ends[a.trainIdx].pt: starts[a.queryIdx].pt for a, b in nearest if a.distance < 0.85 * b.distance}
        if len(pairs) >= LEAST_KEYPOINTS:
            points = np.array(list(pairs.values())), np.array(list(pairs))
            matrix, agree = cv2.estimateAffinePartial2D(*points, ransacReprojThreshold=10, maxIters=5000)
            if matrix is not None:
                back = np.array([[flip, 0, (own.shape[1] - 1) * (flip < 0)], [0, 1, 0], [0, 0, 1]])
                found.append((int(agree.sum()), _in_microns(here, there, matrix @ back)))
    count, matrix = max(found, key=lambda one: one[0], default=(0, np.eye(2, 3)))
    return matrix if count >= LEAST_KEYPOINTS and 0.2 < scale_of(matrix) < 5 else None


def scale_of(matrix: Points) -> float:
    return float(abs(np.linalg.det(matrix[:, :2])) ** 0.5)


def _downsampled(here: Section, there: Section, scale: float, finer: float = 1) -> tuple[Section, Section]:
    widest = max(np.hypot(*one.pieces.shape) * one.um / by for one, by in ((here, 1), (there, scale)))
    um = max(min(here.side, there.side / scale) / TISSUE_PX, widest / WIDEST_PX) / finer
    return here.at(um), there.at(um * scale)


def _features(density: Plane, tissue: Plane) -> Plane:
    """The structure of a section, with its outline added."""
    outline = 4 * (blur(tissue, 1) - blur(tissue, 4))
    inner = structure(density, np.ones(density.shape, bool)) * np.minimum(3 * blur(tissue, 1.5), 1)[..., None]
    return np.dstack([inner[..., 0] / 2 + outline, inner[..., 1:]])


def _poses_at_scale(here: Section, there: Section, scale: float) -> list[Pose]:
    """The best shift for each rotation and mirroring, by cross-correlation."""
    here, there = _downsampled(here, there, scale)
    turned, fixed = (_features(one.density, one.tissue) for one in (here, there))
    side, energy = int(np.hypot(*turned.shape[:2])) + 1, np.linalg.norm(turned) * np.linalg.norm(fixed) + 1e-6
    # A shift that leaves little overlap may wrap around.
    shape = [fft.next_fast_len(max(length, side) + min(length, side) // 2, real=True) for length in fixed.shape[:2]]
    spectrum, found = fft.rfft2(np.moveaxis(fixed, 2, 0), shape), []
    for flip in (1, -1):
        for angle in np.radians(np.arange(0, 360, STEP_DEGREES)):
            turn = np.array([[np.cos(angle), -flip * np.sin(angle)], [np.sin(angle), flip * np.cos(angle)]])
            shift = (side - 1) / 2 - turn @ (np.array(turned.shape[1::-1]) - 1) / 2
            dark, even, odd = np.moveaxis(cv2.warpAffine(turned, np.column_stack([turn, shift]), (side, side)), 2, 0)
            cos, sin = np.float32(np.cos(2 * angle)), np.float32(np.sin(2 * angle))  # edges turn twice as fast
            planes = np.stack([dark, cos * even - flip * sin * odd, sin * even + flip * cos * odd])
            scores = fft.irfft2((spectrum * fft.rfft2(planes, shape).conj()).sum(axis=0), shape)
            peak = np.array(np.unravel_index(scores.argmax(), shape))
            peak -= shape * (peak > (np.add(shape, fixed.shape[:2]) - side) / 2)
            matrix = _in_microns(here, there, np.column_stack([turn, shift + peak[::-1]]))
            found.append(Pose(matrix, scores.max() / energy))
    return found


def _refined(here: Section, there: Section, matrix: Points) -> Pose:
    """With the stretch that fits best, by the enhanced correlation coefficient (Evangelidis and Psarakis 2008)."""
    for finer in (1, 1.6):
        small, other = _downsampled(here, there, scale_of(matrix), finer)
        own, whole = _features(small.density, small.tissue), np.linalg.norm(_features(other.density, other.tissue))
        linear = matrix[:, :2] * small.um / other.um
        in_pixels = np.column_stack([linear, other.to_pixels(moved(small.to_um(np.zeros(2)), matrix))])
        with suppress(cv2.error):  # it did not converge
            criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 3e-4
            start, warped = np.eye(2, 3, dtype=np.float32), _warped_features(other, in_pixels, own)
            everywhere = np.ones(own.shape[:2], np.uint8)
            _, change = cv2.findTransformECC(own, warped, start, cv2.MOTION_AFFINE, criteria, everywhere, 3)
            changed = in_pixels @ np.vstack([change, (0, 0, 1)])
            longest, shortest = np.linalg.svd(changed[:, :2], compute_uv=False)
            if longest < MOST_STRETCH * shortest and 0.8 < scale_of(change.astype(float)) < 1.25:
                in_pixels = changed
        matrix = _in_microns(small, other, in_pixels)
    warped = _warped_features(other, in_pixels, own)
    return Pose(matrix, float((own * warped).sum() / (np.linalg.norm(own) * max(whole, np.linalg.norm(warped)) + 1e-6)))


def _warped_features(other: Section, matrix: Points, like: Plane) -> Plane:
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (like.shape[1], like.shape[0])
    return _features(*(cv2.warpAffine(plane, matrix, size, flags=flags) for plane in (other.density, other.tissue)))


def _in_microns(here: Section, there: Section, matrix: Points) -> Points:
    linear = matrix[:, :2] * there.um / here.um
    return np.column_stack([linear, there.to_um(matrix[:, 2]) - linear @ here.to_um(np.zeros(2))])


def _distinct(here: Section, found: list[Pose]) -> list[Pose]:
    places, kept = here.samples[::13], list[Pose]()
    for pose in sorted(found, key=lambda one: -one.score):
        apart = (np.hypot(*moved(places, pose.matrix - one.matrix).T).mean() / scale_of(one.matrix) for one in kept)
        if len(kept) < KEPT and all(distance > SAME_POSE * here.side for distance in apart):
            kept.append(pose)
    return kept
