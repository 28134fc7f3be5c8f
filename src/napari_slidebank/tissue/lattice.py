"""Rows and columns for points that lie roughly on a grid, which may be turned, sheared, bent and have gaps."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Points = NDArray[np.float64]  # x then y
Places = NDArray[np.int64]  # column then row
REACH = 4.5  # steps of the grid; a point that is further from all others is no part of it
WHOLE_WITHIN = 0.12  # of a step


def squareness(points: Points) -> complex:
    """Its size is 1 where all nearest neighbors lie along two axes, and its angle is four times theirs."""
    nearest = KDTree(points).query(points, 2)[1][:, 1]
    return complex(np.exp(4j * np.angle((points[nearest] - points) @ (1, 1j))).mean())


def grid_steps(points: Points) -> Points:
    """Two vectors: from one column to the next, and from one row to the next."""
    near = KDTree(points).query(points, min(9, len(points)))[1][:, 1:]
    offsets, turn = (points[near] - points[:, None]) @ (1, 1j), np.exp(1j * np.angle(squareness(points)) / 4)
    steps = list[complex]()
    for axis in (turn, 1j * turn):
        along = np.abs(np.angle(offsets / axis)) < np.pi / 8
        nearest = offsets[np.arange(len(points)), along.argmax(axis=1)][along.any(axis=1)]
        if not len(nearest):  # a single row or column
            steps.append(axis * float(np.median(np.abs(offsets[:, 0]))))
            continue
        single = nearest[np.abs(nearest) < 1.35 * np.quantile(np.abs(nearest), 0.3)]  # and not over a missing core
        steps.append(complex(np.median(single.real), np.median(single.imag)))
    return np.column_stack([np.real(steps), np.imag(steps)])


def assign_places(points: Points, weights: Points, steps: Points) -> tuple[Places, NDArray[np.bool_]]:
    """Each point's place, and whether it has one.

    The grid grows from its most regular part, always by the point that its numbered neighbors place most surely.
    So a bend is followed, and a shifted core is numbered last and misleads no other.
    """
    at = points @ np.linalg.inv(steps)
    apart = at[:, None] - at
    distances = np.linalg.norm(apart, axis=2)
    influence = np.where(distances < REACH, weights / np.maximum(distances, 1) ** 4, 0)
    regular = (distances < 2.5) * (0.25 - np.abs(apart - apart.round()).max(axis=2)) @ weights
    places, is_placed = np.zeros((len(at), 2), np.int64), np.zeros(len(at), bool)
    is_open, support, sums = ~is_placed, np.zeros(len(at)), np.zeros((len(at), 2))
    best, place, taken = int(regular.argmax()), np.zeros(2, np.int64), set[tuple[int, ...]]()
    while True:
        is_open[best] = False
        if tuple(place) not in taken:
            places[best], is_placed[best] = place, True
            taken.add(tuple(place))
            support += influence[:, best]
            sums += influence[:, best, None] * (place + apart[:, best])
        if not len(waiting := np.flatnonzero(is_open & (support > 0))):
            return places, is_placed
        expected = sums[waiting] / support[waiting, None]
        misfit = np.abs(expected - expected.round()).max(axis=1)
        chosen = (weights[waiting] * np.minimum(support[waiting], 2) ** 0.5 * (0.52 - misfit) ** 2).argmax()
        best = int(waiting[chosen])
        # Blocks of cores often stand half a step apart, which is no empty row.
        leap = apart[best, np.where(is_placed, distances[best], np.inf).argmin()]
        place = (expected[chosen] - 0.2 * np.sign(leap) * (np.abs(leap) > 1.3)).round().astype(np.int64)


def expected_points(wanted: Places, places: Places, points: Points, steps: Points) -> Points:
    """Where some places lie, to judge by the nearest points in other places."""
    apart = wanted[:, None] - places
    influence = apart.any(axis=2) / np.maximum(np.linalg.norm(apart, axis=2), 1) ** 4
    return np.asarray(
        (influence[..., None] * (points + apart @ steps)).sum(axis=1) / influence.sum(axis=1, keepdims=True)
    )


def close_gaps(places: Places, points: Points, steps: Points) -> Places:
    """Places from 0. Only a gap that is a whole number of steps wide holds empty lines; others just part blocks."""
    at, places = points @ np.linalg.inv(steps), places - places.min(axis=0)
    for axis, own in enumerate(places.T):
        lines = np.unique(own)
        for before, after in reversed(list(pairwise(lines.tolist()))):
            if after - before > 1:
                these, those = at[own == before], at[own == after]
                facing = KDTree(those[:, [1 - axis]]).query(these[:, [1 - axis]])[1]
                width = np.median(those[facing, axis] - these[:, axis])
                own[own >= after] -= after - before - 1 if abs(width - (after - before)) > WHOLE_WITHIN else 0
    return np.asarray(places)
