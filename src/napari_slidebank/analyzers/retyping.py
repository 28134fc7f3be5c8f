"""What the nuclei that the user has retyped teach about the others."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import log_softmax, logsumexp, softmax

from ..bank.grid import Mask, Values

WIDTH = 0.7  # of the kernel, between features of unit length
STRENGTH = 2.0  # the prior variance of a change to a type's logit
FLOOR = 0.03  # added to the network's probabilities, so that it is never too sure to be overruled
BATCH = 50_000


def _kernel(features: NDArray[np.uint8], examples: NDArray[np.uint8]) -> Values:
    own, other = (part / np.float32(255) for part in (features, examples))
    squares = (own**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * own @ other.T
    return np.asarray(STRENGTH * np.exp(squares / (-2 * WIDTH**2)), np.float32)


def taught_types(
    probabilities: NDArray[np.uint8], features: NDArray[np.uint8], rows: Sequence[int], allowed: Mask
) -> NDArray[np.intp]:
    """Each nucleus's type, where those in `rows` are known to have one of their `allowed` types.

    This is Gaussian-process classification at its mode, with the network's logits as the prior mean. So a nucleus
    that looks like none of the examples keeps the network's type, and no type depends on how much has been counted.
    """
    logits = np.log(probabilities / np.float32(255) + np.float32(FLOOR))
    examples, prior = features[list(rows)], logits[list(rows)]
    among = _kernel(examples, examples)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.reshape(prior.shape)
        change = among @ weights
        logs = log_softmax(prior + change, axis=1)
        right = np.where(allowed, logs, -np.inf)
        slope = among @ (weights + np.exp(logs) - softmax(right, axis=1))
        return (weights * change).sum() / 2 - logsumexp(right, axis=1).sum(), slope.ravel()

    weights = scipy.optimize.minimize(loss, np.zeros(prior.size), jac=True, method="L-BFGS-B").x.reshape(prior.shape)
    for start in range(0, len(logits), BATCH):
        logits[start : start + BATCH] += _kernel(features[start : start + BATCH], examples) @ weights
    return np.asarray(logits.argmax(axis=1))
