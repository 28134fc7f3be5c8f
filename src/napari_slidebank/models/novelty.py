"""How far a spot is from all that a model was fitted on."""

from typing import NamedTuple

import numpy as np

from .runtime import Floats


class Novelty(NamedTuple):
    whitening: Floats
    prototypes: Floats

    def distances(self, features: Floats) -> Floats:
        """From the nearest kind of training spot, after whitening."""
        white = features @ self.whitening
        squares = (self.prototypes**2).sum(axis=1) - 2 * white @ self.prototypes.T
        return np.asarray(np.sqrt(np.maximum(squares.min(axis=1) + (white**2).sum(axis=1), 0)))
