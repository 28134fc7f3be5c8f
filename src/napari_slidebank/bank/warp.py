"""The smooth map between two sections that pairs of points give."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # x and y in each row

STIFFNESS = 0.01  # of the affine part, toward a plain turn
SMOOTHING, REACH = 0.05, 4  # of the bending; its reach is in distances between neighboring points


def turn_between(starts: Points, ends: Points, mirrored: bool) -> Points:
    """The best turn, scale and shift, as a 2 x 3 matrix."""
    flip = -1 if mirrored else 1
    these, those = starts @ (1, flip * 1j), ends @ (1, 1j)
    turn = np.vdot(these - these.mean(), those) / max(np.var(these) * len(these), 1e-9)
    shift = those.mean() - turn * these.mean()
    return np.array([[turn.real, -flip * turn.imag, shift.real], [turn.imag, flip * turn.real, shift.imag]])


def moved(points: Points, matrix: Points) -> Points:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


class Warp:
    """An affine map, bent to follow the points. Far from them the bending fades."""

    def __init__(self, starts: Points, ends: Points, mirrored: bool) -> None:
        from scipy.interpolate import RBFInterpolator  # slow to import, and most commands align nothing
        from scipy.spatial import KDTree

        # Points along one thin core say nothing of the stretch across it, so that is held near the turn's.
        turn, middle = turn_between(starts, ends, mirrored), starts.mean(axis=0)
        spread, missed = (starts - middle).T @ (starts - middle), ends - moved(starts, turn)
        stretch = np.linalg.solve(spread + STIFFNESS * spread.trace() * np.eye(2), (starts - middle).T @ missed).T
        self.matrix = turn + np.column_stack([stretch, -stretch @ middle])
        spacing = np.median(KDTree(starts).query(starts, 2)[0][:, 1])
        self._bending = RBFInterpolator(
            starts,
            ends - moved(starts, self.matrix),
            smoothing=SMOOTHING,
            kernel="inverse_multiquadric",
            epsilon=1 / (REACH * spacing),
            degree=-1,
        )

    def __call__(self, points: Points) -> Points:
        return np.asarray(moved(points, self.matrix) + self._bending(points))
