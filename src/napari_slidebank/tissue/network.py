"""The shipped mapper: the fine-tuned network, over whole blocks at 1 µm per pixel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.planes import blurred, window_of
from ..bank.tissue_map import State, TissueMap, TumorMaps
from ..core.boxes import Pixels
from ..core.head_file import Calibration, CoarseCard, NetworkCard
from ..models.network import MARGIN_PX, PIECE_SPOTS, SPOT_PX, Seen, load_network, look
from ..models.threads import in_parallel
from .adapting import tumor_if_present
from .mapper import Mapper, SpotPredictions
from .mapper_output import MapperOutput
from .ranking import suspicious_squares
from .tumor_call import call_tumor

NEAR_UM = 4.8
MOST_TUMOR = 0.96  # so that a square keeps a runner-up, for when the user says that there is no tumor


class NetworkMapper(Mapper):
    """Without a calibration it makes no call on tumor. A fit uses it so, to find the thresholds."""

    spot_px, margin_px = SPOT_PX, MARGIN_PX
    block_spots = 12

    def __init__(
        self, classes: Sequence[str], head: bytes, novelty_limit: float, calibration: Calibration | None = None
    ) -> None:
        self._network, self._novelty_limit, self._calibration = (
            load_network(head, len(classes)),
            novelty_limit,
            calibration,
        )
        self.classes, self.device = classes, self._network.device
        self.card = CoarseCard.map if self._network.is_coarse else NetworkCard.map

    def look(self, pixels: Pixels, chosen: Mask) -> SpotPredictions:
        side, rim = self.spot_px, self.margin_px
        piece = PIECE_SPOTS if self.device == "cpu" else self.block_spots
        rows, cols = np.indices(chosen.shape) // piece
        places, pieces = np.arange(chosen.size).reshape(chosen.shape), []
        for found in filter(None, ndimage.find_objects((rows * chosen.shape[1] + cols + 1) * chosen)):
            held = pixels[tuple(slice(span.start * side, span.stop * side + 2 * rim) for span in found)]
            seen = self._by_spot(look(self._network.run, held, rim, side))
            pieces.append([one[chosen[found]] for one in (places[found], *seen)])
        order, *joined = (np.concatenate(parts) for parts in zip(*pieces, strict=True))
        probabilities, features, patterns, fine = (one[order.argsort()] for one in joined)
        novelty = self._network.novelty.distances(features) / np.float32(self._novelty_limit)
        return SpotPredictions(probabilities, features, novelty, patterns, fine if self._network.embedding else None)

    def _by_spot(self, seen: Seen) -> list[NDArray[Any]]:
        shape = len(seen.features), self.card.spot_squares, seen.features.shape[1], self.card.spot_squares
        fine = self._network.embedding(seen.fine) if self._network.embedding else seen.fine[..., :0]
        probabilities, fine = (one.reshape(*shape, one.shape[-1]).swapaxes(1, 2) for one in (seen.probabilities, fine))
        return [probabilities, seen.features, seen.patterns, fine]

    def finish(self, output: MapperOutput) -> TissueMap:
        tissue_map = draw_map(output)
        if not self._calibration:
            return tissue_map
        call = call_tumor(tissue_map, self._calibration)
        tumor = TumorMaps(call, tumor_if_present(tissue_map, call.score), suspicious_squares(tissue_map, call))
        return replace(tissue_map, tumor=tumor)


def draw_map(output: MapperOutput) -> TissueMap:
    tissue = 1 - output.plane("glass")
    # The network takes tissue that is far out of focus for glass, which would hide that it was not judged.
    state, names = output.states((tissue > 0.5) | (output.deeply_stained > 0.7)), output.tissue_classes
    seen = (state == State.JUDGED) | (state == State.UNFAMILIAR)
    near = NEAR_UM / output.grid.card.square_um
    window = window_of(seen, rim=output.grid.card.spot_squares)
    tissue, seen = np.maximum(tissue[window], 0.005), seen[window]
    weights = (tissue**5 + 0.001) * seen  # a square that is partly glass follows its neighbors
    own, total = weights / tissue, np.maximum(blurred(weights, near), 1e-4)

    def share_of_tissue(name: str) -> Values:
        return np.asarray(blurred(output.plane(name, window) * own, near) / total)

    tumor = share_of_tissue("tumor").clip(0, 1)
    room = (1 - MOST_TUMOR * tumor) / np.maximum(1 - tumor, 1e-3)

    def levels_of(name: str) -> Values:
        shares = MOST_TUMOR * tumor if name == "tumor" else room * share_of_tissue(name)
        return np.asarray((255 * shares.clip(0, 1) * seen).round())

    levels = np.zeros((len(names), *state.shape), np.uint8)
    for plane, values in zip(levels, in_parallel(levels_of, names), strict=True):
        plane[window] = values
    return TissueMap(output.grid, names, state, levels)
