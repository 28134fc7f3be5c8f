"""The map of an immunostain: only where there is tissue. What kind it is, the user may draw or teach."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.planes import close
from ..bank.tissue_map import State, TissueMap
from ..core.boxes import Pixels
from ..core.head_file import HeadFile, NetworkCard
from ..slide import quality
from ..slide.stains import as_he, counterstain_depth, off_stains, separate, transmittance
from ..vocabulary.stains import UNLABELED
from .mapper import Mapper, SpotPredictions, as_spots, by_square
from .mapper_output import MapperOutput

CLASSES = [UNLABELED, "glass"]
OF_IMMUNOSTAIN = ", of an immunostain"  # after the name of the network's features
PEN_FROM = 0.3  # of the density that neither stain explains
AROUND_UM = 40
LEAST_STAINED, GAP_UM = 0.15, 80  # of a square; pale stroma between nuclei is tissue too
MOST_GLASS = 0.25  # the network's probability; under a weak counterstain it sees tissue that has too little color


@dataclass(frozen=True)
class ImmunostainHead:
    network: HeadFile  # whose features serve learning and search

    @property
    def card(self) -> NetworkCard:
        own = self.network.card
        assert isinstance(own, NetworkCard)
        space = own.feature_space + OF_IMMUNOSTAIN
        return own.model_copy(update={"classes": CLASSES, "caveats": {}, "patterns": [], "feature_space": space})

    @property
    def checksum(self) -> str:
        return f"immunostain-3-{self.network.checksum}"


class ImmunostainMapper(Mapper):
    def __init__(self, network: Mapper) -> None:
        self._network, self.classes, self.card, self.device = network, CLASSES, network.card, network.device
        self.spot_px, self.margin_px, self.block_spots = network.spot_px, network.margin_px, network.block_spots

    def prepared(self, pixels: Pixels) -> Pixels:
        hematoxylin, dab, _ = separate(light := transmittance(pixels))
        restained = as_he(hematoxylin, dab, counterstain_depth(hematoxylin, dab))
        is_pen = (np.abs(off_stains(light)) > PEN_FROM) & (dab < 0.3)
        return np.where(is_pen[..., None], pixels, restained)

    def look(self, pixels: Pixels, chosen: Mask) -> SpotPredictions:
        rim, squares = self.margin_px, self.card.spot_squares
        stained = quality.deeply_stained(as_spots(pixels[rim:-rim, rim:-rim], self.spot_px)[chosen])
        seen = self._network.look(pixels, chosen)
        glass = seen.probabilities[..., self._network.classes.index("glass")]
        tissue = (by_square(stained, squares) > LEAST_STAINED) | (glass < MOST_GLASS)
        probabilities = np.stack([tissue, ~tissue], axis=-1).astype(np.float32)
        return seen._replace(probabilities=probabilities, novelty=np.zeros_like(seen.novelty), patterns=None)

    def finish(self, output: MapperOutput) -> TissueMap:
        found = ndimage.uniform_filter(output.plane(UNLABELED), output.grid.count(AROUND_UM) | 1) > 0.3
        state = output.states(close(found, output.grid.count(GAP_UM) | 1))
        return TissueMap(output.grid, (UNLABELED,), state, ((state == State.JUDGED) * np.uint8(200))[None])
