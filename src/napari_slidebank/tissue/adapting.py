"""Where is the tumor that is known to be here?

The network tells epithelium from stroma well in any organ, and malignant from benign much less well. So the first
answer is kept square by square, and the second is asked of a neighborhood, against the slide's most suspicious field.
"""

import numpy as np
from scipy.special import expit, logit

from ..bank.grid import Values
from ..bank.tissue_map import Levels, TissueMap
from .mapper_output import smooth

NEIGHBORHOOD_UM, NESTS_UM = 80, 160
MALIGNANT_SHARE = 0.3  # of the slide's highest score
STEEPNESS = 2
# How sure the network is varies with the organ and the scanner, so a square is held against the slide's highest score,
# which keeps cellular stroma out, and against the nests near it, which keeps their outlines tight.
LEAST, SHARE_OF_SCORE = 0.2, 0.65
BASE, SHARE_OF_NESTS = 0.1, 0.59


def tumor_if_present(tissue_map: TissueMap, score: float) -> Levels:
    tumor = tissue_map.probability("tumor")
    epithelium = tumor + tissue_map.probability("normal_epithelium")
    judged, square_um = tissue_map.judged.astype(np.float32), tissue_map.grid.card.square_um
    near, either = (smooth(values, judged, NEIGHBORHOOD_UM / square_um) for values in (tumor, epithelium))
    odds = logit(np.clip(near / (either + 1e-3), 0.002, 0.998)) - logit(max(MALIGNANT_SHARE * score, 0.01))
    nests = smooth(epithelium, epithelium**2 * judged, NESTS_UM / square_um)
    threshold = np.maximum(BASE + SHARE_OF_NESTS * nests, max(LEAST, SHARE_OF_SCORE * score))
    return np.asarray(255 * np.minimum(_centered_on(epithelium * expit(STEEPNESS * odds), threshold), 0.96), np.uint8)


def _centered_on(probability: Values, threshold: Values) -> Values:
    """Shifts the odds so that the threshold becomes one half."""
    shifted = probability * (1 - threshold)
    return np.asarray(shifted / (shifted + (1 - probability).clip(0) * threshold))
