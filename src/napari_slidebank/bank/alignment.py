"""How another section of the same block lies on a bank's own: pairs of points, and the smooth map that they give."""

from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field, model_validator

from .records import Point, Record

Points = NDArray[np.float64]  # x and y in each row

STIFFNESS = 0.01  # of the affine part, toward a plain turn
SMOOTHING, REACH = 0.05, 4  # of the bending; its reach is in distances between neighboring points
Basis = Literal["detail", "shape", "points"]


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


class Match(Record):
    """Pieces of tissue that moved together. `here` is this slide and `there` the other, each in its level-0 pixels."""

    area: str  # WKT of those pieces here, with the glass around them
    here: tuple[Point, ...] = Field(min_length=3)
    there: tuple[Point, ...]
    mirrored: bool
    basis: Basis
    error_um: float | None  # None where it is unknown

    @model_validator(mode="after")
    def _is_in_pairs(self) -> "Match":
        if len(self.here) != len(self.there):
            raise ValueError("its points are not in pairs")
        return self

    @cached_property
    def shape(self) -> shapely.Geometry:
        return shapely.make_valid(shapely.from_wkt(self.area), method="structure")

    def to_there(self) -> Warp:
        return Warp(np.array(self.here), np.array(self.there), self.mirrored)

    def to_here(self) -> Warp:
        return Warp(np.array(self.there), np.array(self.here), self.mirrored)


class Alignment(Record):
    fingerprint: str  # of the other slide
    bank: str  # where its bank was last seen
    name: str  # of its file, without the ending
    stain: str
    matches: tuple[Match, ...] = Field(min_length=1)
    by_user: bool = False  # it began from their points

    @property
    def _worst(self) -> Match:
        return max(self.matches, key=lambda match: match.error_um or np.inf)

    @property
    def error_um(self) -> float | None:
        return self._worst.error_um

    @property
    def closeness(self) -> str:
        """As a clause."""
        if not self.error_um:
            return "how closely the sections fit is unknown"
        if self.basis == "shape":
            return f"the sections' edges fit to about {self.error_um:.0f} µm, but their insides may be much further off"
        return f"the sections fit to about {self.error_um:.0f} µm"

    @property
    def basis(self) -> Basis:
        return self._worst.basis

    @property
    def label(self) -> str:
        return f"{self.name} ({self.stain})"
