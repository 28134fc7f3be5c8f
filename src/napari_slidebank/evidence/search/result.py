"""What a search gives."""

from dataclasses import dataclass

import numpy as np

from ...bank.grid import Values
from ...tissue.places import Hit
from ..view import EvidenceView


@dataclass(frozen=True)
class SearchResult:
    hits: tuple[Hit, ...]  # best first
    heat: Values  # over the squares of the bank's grid; NaN where nothing was scored
    how: str  # what the scores mean, in a sentence or two for the user
    limits: tuple[float, float]  # of the heat, for a color scale

    @property
    def scaled_heat(self) -> Values:
        """The heat from 0 to 1, since each way of searching has its own scale."""
        low, high = self.limits
        return np.asarray((self.heat - low) / (high - low), np.float32).clip(0, 1)


def in_view(view: EvidenceView, heat: Values) -> Values:
    """Nothing is scored outside the view's region."""
    return heat if view.inside is None else np.where(view.inside, heat, np.float32(np.nan))


def spread(heat: Values) -> tuple[float, float]:
    """Limits for scores that have no natural ones."""
    if np.isnan(heat).all():
        return 0, 1
    low = float(np.nanmin(heat))
    return low, max(float(np.nanmax(heat)), low + 1e-4)
