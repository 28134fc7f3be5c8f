"""The network's fine features in a few bytes, so that a bank can keep them for every square of tissue."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .runtime import Floats


class Embedding(NamedTuple):
    """A linear projection, which `training/head.py` fits."""

    weight: Floats  # fine features x bytes
    bias: Floats

    def __call__(self, fine: Floats) -> NDArray[np.int8]:
        """From rows x columns x features. A slight blur keeps what is learnt from being speckled."""
        values = np.pad(fine @ self.weight + self.bias, ((1, 1), (1, 1), (0, 0)), "edge")
        values = values[:-2] + 4 * values[1:-1] + values[2:]
        values = values[:, :-2] + 4 * values[:, 1:-1] + values[:, 2:]
        return np.asarray((values / 36).round().clip(-127, 127), np.int8)
