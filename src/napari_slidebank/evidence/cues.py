"""The cues of a guided look as planes from 0 to 1, on cells of about 16 µm."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from PIL import Image
from scipy import ndimage

from ..bank.arrays import unpack_image
from ..bank.grid import Mask, Values
from ..bank.planes import close, pooled
from ..bank.tissue_map import State
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..tissue.beds import find_pieces
from ..tissue.foci import find_foci
from ..vocabulary.looks import Cue
from .search.features import spot_features
from .view import EvidenceView

REACH_UM = {"near": 48, "around": 200}
AMID_UM = 60  # the radius of the Gaussian in which half the tissue must be so
EDGE_UM = 40  # at this depth, the cues `edge`, `surface` and `ink` are at half


class Cues:
    """Of a whole slide, inside its map's window. A cue that this bank cannot draw is 0 everywhere."""

    def __init__(self, view: EvidenceView) -> None:
        self._view, self._map, self.grid = view, view.tissue_map, view.grid
        self.window, self.cell_um = view.built_map.window, view.grid.pooling * view.grid.card.square_um
        self._planes: dict[str, Values] = {}  # a look's kinds of place share most of their cues

    def cells(self, squares: Values | Mask) -> Values:
        return pooled(squares[self.window], self.grid.pooling)

    def point(self, row: int, col: int) -> tuple[float, float]:
        """A cell's middle in level-0 pixels."""
        (rows, cols), (x, y), step = self.window, self.grid.square_px, self.grid.pooling
        return (cols.start + (col + 0.5) * step) * x, (rows.start + (row + 0.5) * step) * y

    def of(self, cue: Cue) -> Values:
        self._planes |= {name: self._draw(name) for name in cue.names if name not in self._planes}
        plane = np.minimum(sum((self._planes[name] for name in cue.names), np.zeros_like(self.tissue)), 1)
        if cue.relation == "no":
            return 1 - plane
        if cue.relation == "most":  # however faint
            return np.asarray(plane / max((plane * self.tissue).max(), 1e-6), np.float32).clip(0, 1)
        if cue.relation == "amid":
            return np.minimum(2 * ndimage.gaussian_filter(plane, AMID_UM / self.cell_um), 1)  # type: ignore[no-any-return]
        if cue.relation:  # a stray cell or two is not enough to be near
            side = 2 * round(REACH_UM[cue.relation] / self.cell_um) + 1
            return np.asarray(ndimage.maximum_filter(ndimage.uniform_filter(plane, 2), side).clip(0))
        return np.asarray(plane)

    def likeness(self, box: Box) -> Values:
        """How much each cell looks like a box, by the stored features."""
        try:
            features = spot_features(self._view)
        except SlideBankError:
            return np.zeros_like(self.tissue)
        return self.cells(np.nan_to_num(features.heat(features.vectors @ features.of_box(box))).clip(0, 1))

    def _draw(self, name: str) -> Values:
        shown, patterns = self._map, self._view.patterns
        landmarks: dict[str, Callable[[], Values]] = {
            "tissue": lambda: self.tissue,
            "tumor": self._tumor,
            "atypia": lambda: self._as_built("tumor"),
            "epithelium": lambda: self._as_built("tumor") + self._as_built("normal_epithelium"),
            "unfamiliar": lambda: self.cells(shown.state == State.UNFAMILIAR),
            "edge": lambda: self._nearness(self._glass & ~self._in_pieces),
            "surface": self._surface,
            "ink": lambda: self._nearness(
                (shown.state == State.PEN) | ("ink" in patterns.names and patterns.mask("ink"))
            ),
            "cleft": lambda: self.cells(self._glass & self._in_pieces),
            "dark": lambda: self._ranked(-self._colors[..., 0]),
            "pale": lambda: self._ranked(self._colors[..., 1]),
            "pink": lambda: self._ranked(self._colors[..., 0] - self._colors[..., 1]),
            "large_nuclei": self._large_nuclei,
        }
        if name in landmarks:
            return landmarks[name]()
        if name in shown.signals:
            return self.cells(shown.probability(name))
        if name in patterns.names:
            return self.cells(self.grid.to_squares(patterns.scores(name)))
        return np.zeros_like(self.tissue)

    @cached_property
    def tissue(self) -> Values:
        """Without what is blurred or under pen."""
        return self.cells(self._map.teachable | self._map.in_states(State.REJECTED, State.ARTIFACT))

    def _as_built(self, name: str) -> Values:
        """Whatever the user has said of tumor, since dysplasia is looked for on slides without it."""
        built = self._view.built_map
        return self.cells(built.probability(name)) if name in built.classes else np.zeros_like(self.tissue)

    def _tumor(self) -> Values:
        """The sure or drawn parts of its foci, since specks have most border. Without any, what comes nearest."""
        shown, likely = self._map, self._as_built("tumor")
        if "tumor" in shown.signals and (foci := find_foci(shown, "tumor") > 0).any():
            held = self.cells(foci | shown.suspicious)
            sure = np.minimum(likely / max(float(np.quantile(likely[held > 0], 0.75)), 1e-3), 1)
            return np.asarray(held * np.maximum(sure**2, self.cells(shown.drawn("tumor"))), np.float32)
        return (self.cells(shown.suspicious) + likely) / 2

    @cached_property
    def _glass(self) -> Mask:
        """What was not scanned or examined is no glass, so a crop's side is no edge."""
        return self._map.in_states(State.GLASS, State.PEN_ON_GLASS) & self._view.build.examined_squares

    @cached_property
    def _in_pieces(self) -> Mask:
        return find_pieces(self._map) > 0

    def _surface(self) -> Values:
        """Beside any space or mucus that is wider than a cleft, since a mucosa also faces inward."""
        space = self._glass | self._map.mask_if_mapped("mucin")
        return self._nearness(~close(~space, self.grid.count(EDGE_UM) | 1))

    def _nearness(self, squares: Mask) -> Values:
        if not (held := self.cells(squares) > 0.5).any():
            return np.zeros_like(self.tissue)
        depth = (ndimage.distance_transform_edt(~held) - 1).clip(0) * self.cell_um
        return np.asarray(1 / (1 + (depth / EDGE_UM) ** 2), np.float32)

    @cached_property
    def _colors(self) -> Values:
        """From the thumbnail, so they are coarser than the cells on a large slide."""
        picture, (rows, cols) = Image.fromarray(unpack_image(self._view.build.thumbnail)), self.tissue.shape
        scale = picture.width / self.grid.width, picture.height / self.grid.height
        left, top, right, bottom = np.multiply([self.point(0, 0), self.point(rows, cols)], scale).ravel().tolist()
        half = (right - left) / cols / 2
        smooth = picture.reduce(factor := max(int(2 * half), 1))
        extent = [(edge - half) / factor for edge in (left, top, right, bottom)]
        sampled = smooth.transform((cols, rows), Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR)
        return np.asarray(sampled, np.float32)

    def _ranked(self, values: Values, among: Mask | None = None) -> Values:
        """From 0 for the lower third of this slide's tissue to 1 for its highest, since stains differ."""
        among = self.tissue > 0.9 if among is None else among
        low, high = np.quantile(values[among], (0.33, 0.98)) if among.any() else (0, 0)
        return np.asarray(((values - low) / max(high - low, 1e-6)).clip(0, 1) * among, np.float32)

    def _large_nuclei(self) -> Values:
        """Only where cells were counted."""
        largest = np.zeros(self.grid.shape, np.float32)
        if table := self._view.table("cells"):
            np.maximum.at(largest, table.squares, table.areas**2)
        return self._ranked(cells := self.cells(largest), cells > 0)
