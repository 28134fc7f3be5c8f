"""How another section of the same block lies on a bank's own."""

from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from pydantic import Field, model_validator

from .records import Point, Record
from .warp import Warp

Basis = Literal["detail", "shape", "points"]


class Match(Record):
    """Pieces of tissue that moved together. `here` is this slide and `there` the other, each in its level-0 pixels."""

    area: str  # WKT of those pieces here, with the glass around them
    here: tuple[Point, ...] = Field(min_length=3)
    there: tuple[Point, ...]
    mirrored: bool
    basis: Basis
    error_um: float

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
    def error_um(self) -> float:
        """Of the pieces that fit worst."""
        return max(match.error_um for match in self.matches)

    @property
    def basis(self) -> Basis:
        return max(self.matches, key=lambda match: match.error_um).basis

    @property
    def label(self) -> str:
        return f"{self.name} ({self.stain})"
