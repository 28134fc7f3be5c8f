"""From the cell network's outputs to nuclei."""

from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy.special import expit, softmax

from ..core.boxes import Pixels
from .devices import loaded_once
from .runtime import Floats, Run, load_run, on_corners, padded
from .shapes import COARSE, FINE

CELL_MPP = 2 / 3
TILE_PX, MARGIN_PX = 192, 16
USUAL_AREA_UM2 = 30
PEAK_FROM = 0.3
_NEAR = np.array([(y, x) for y in range(-2, 3) for x in range(-2, 3) if y * y + x * x <= 6]).T  # around a peak


@loaded_once
def load_cell_net(path: Path) -> Run:
    return load_run("cells", safetensors.numpy.load_file(path), TILE_PX + 2 * MARGIN_PX)


def find_nuclei(run: Run, pixels: Pixels, peak_from: float = PEAK_FROM) -> Floats:
    """A row for each nucleus: x and y in pixels, its area in µm², each type's probability, and unit-length features."""
    logits, types, size, features = (values[0] for values in run(padded(pixels)[None]))
    heat = on_corners(expit(logits))
    y, x = np.nonzero(heat >= peak_from)
    around = np.pad(heat, 2)[y[:, None] + _NEAR[0] + 2, x[:, None] + _NEAR[1] + 2]
    is_peak = (heat[y, x] >= around.max(axis=1)) & ((y + 1) * FINE < len(pixels)) & ((x + 1) * FINE < pixels.shape[1])
    y, x = (y[is_peak] + 1) * FINE, (x[is_peak] + 1) * FINE
    size, types, features = (values[..., y // COARSE, x // COARSE].T for values in (size, types, features))
    features = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-6)
    return np.column_stack([x, y, USUAL_AREA_UM2 * np.exp(size), softmax(types, axis=1), features]).astype(np.float32)
