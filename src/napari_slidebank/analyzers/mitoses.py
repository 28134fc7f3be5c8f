"""Mitotic figures: their detector, and the 2 mm² in which they are counted."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.arrays import unpack_image
from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..core.boxes import Pixels
from ..core.head_file import SHIPPED_MITOSES
from ..evidence.amounts import Part, Unmeasurable, Value
from ..evidence.global_record import square_mm
from ..evidence.scope import Scope, cached
from ..evidence.view import EvidenceView
from ..models.figures import find_figures, load_mitosis_net
from ..slide.quality import sharpness
from ..tissue.foci import tumor_beds
from ..vocabulary import Definition
from .analyzer import Analyzer, checksum
from .candidates import LIKELY, Candidate, candidates, scanned_table

AROUND_UM = 256  # since the map can miss some of a tumor
HOT_SPOT_MM2, MOST_TILES, MOST_CENTERS = 2.0, 600, 2000
COARSE_FROM, SOFT_UNDER = 0.35, 0.3  # µm per pixel; and the sharpness of the bank's 20x patches
NOT_SCANNED = "Mitoses have not been looked for here; find them first."


def counted_in(view: EvidenceView) -> tuple[Mask, str]:
    tissue_map = view.tissue_map
    if view.region:
        return tissue_map.teachable, "this region"
    if (bed := (tumor_beds(tissue_map) > 0) & tissue_map.teachable).any():
        return bed, "the tumor bed"
    return tissue_map.teachable, "all the tissue, since no tumor is mapped"


def is_searched_in_part(view: EvidenceView) -> bool:
    table = view.table("mitoses")
    return bool(table and (counted_in(view)[0] & ~table.counted_squares).any())


def _densest(table: Table, area: Mask, found: NDArray[np.float64]) -> Mask:
    """The 2 mm² of an area that hold most of what was `found` in each tile."""
    tiling = table.tiling
    areas = tiling.count(area).ravel() * tiling.grid.square_mm2
    if areas.sum() <= HOT_SPOT_MM2:
        return area
    tiles = np.flatnonzero(areas)
    places = np.column_stack(np.divmod(tiles, tiling.shape[1]))
    centers = places[:: max(len(tiles) // MOST_CENTERS, 1)]
    near = tiles[scipy.spatial.KDTree(places).query(centers, min(MOST_TILES, len(tiles)))[1]]
    is_within = areas[near].cumsum(axis=1) - areas[near] / 2 <= HOT_SPOT_MM2
    best = (found[near] * is_within).sum(axis=1).argmax()
    return np.asarray(area & np.isin(tiling.of_squares, near[best][is_within[best]]))


def _hot_spot(view: EvidenceView, called: list[Candidate]) -> Mask:
    """Where the detector has most candidates, so that it stays put during their review.

    It moves only when more figures are confirmed in another place than this one can still reach.
    """
    table, tissue_map = scanned_table(view, "mitoses"), view.tissue_map
    tile_of, tile_count = table.tiling.of_squares, table.counted.size
    wanted = counted_in(view)[0]
    scanned = wanted & table.counted_squares
    weights = np.where(table.scores >= LIKELY, 1, table.scores / 100) * scanned[table.squares]
    by_tile = np.bincount(tile_of[table.squares], weights, tile_count).astype(float)
    proposed = _densest(table, scanned, by_tile)
    confirmed = [view.grid.square_at(figure.point) for figure in called if figure.status == "confirmed"]
    if tissue_map.painted is not None:  # in what the user calls other tissue, a figure is not the tumor's
        confirmed = [square for square in confirmed if wanted[square] or not tissue_map.painted[square]]
    if all(proposed[square] for square in confirmed):
        return proposed
    # The map misses some tumor, so a figure that is confirmed outside the bed brings its tile with it.
    missed = np.isin(tile_of, [tile_of[square] for square in confirmed if not scanned[square]]) & tissue_map.teachable
    found = np.bincount([tile_of[square] for square in confirmed], minlength=tile_count)
    other = _densest(table, scanned | missed, found + by_tile / (by_tile.sum() + 1))  # these only break ties
    reach = sum(one.status == "confirmed" or one.awaits_review for one in _within(view, called, proposed))
    return other if sum(other[square] for square in confirmed) > reach else proposed


def _within(view: EvidenceView, called: list[Candidate], spot: Mask) -> list[Candidate]:
    inside = ndimage.binary_fill_holes(spot)
    return [figure for figure in called if inside[view.grid.square_at(figure.point)]]


def _review(view: EvidenceView) -> tuple[Mask, list[Candidate]]:
    def find() -> tuple[Mask, list[Candidate]]:
        spot = _hot_spot(view, called := candidates(view, "mitoses"))
        own = set(_within(view, called, spot))
        return spot, [figure._replace(in_hot_spot=figure in own) for figure in called]

    return cached(view, "mitoses", find)


def figures(view: EvidenceView) -> list[Candidate]:
    """Best first. Those that the user added come first of all."""
    return _review(view)[1]


def scan_warnings(view: EvidenceView) -> list[str]:
    stored = (view.store.image(name) for name, patch in view.whole.patches.items() if patch.magnification == 20)
    crisp = [float(sharpness(unpack_image(jpeg)[None])[0]) for jpeg in stored if jpeg]
    warnings = []
    if max(view.settings.mpp) > COARSE_FROM:
        warnings.append("This scan is coarser than 40x, so more figures are missed.")
    if crisp and np.median(crisp) < SOFT_UNDER:
        warnings.append("This scan is soft, so more figures are missed.")
    return warnings


def mitotic_count(scope: Scope, _: Definition) -> Value:
    view = scope.view
    spot, found = _review(view)
    if not (mm2 := int(spot.sum()) * view.grid.square_mm2):
        raise Unmeasurable(NOT_SCANNED)
    own = [figure for figure in found if figure.in_hot_spot]
    confirmed, waiting = sum(one.status == "confirmed" for one in own), sum(one.awaits_review for one in own)
    is_denied = any(squares[spot].all() for squares in view.denied["mitoses"].values())
    is_begun = is_denied or any(figure.status != "candidate" for figure in own)
    count, where = confirmed + waiting, counted_in(view)[1]
    tally = f"Confirmed: {confirmed}" if is_begun else f"Candidates, none confirmed: {waiting}"
    said = [f"{tally} in {square_mm(mm2)} of {where}."]
    if is_begun and waiting:
        said.append(f"Still to review there, and counted meanwhile: {waiting} that score {LIKELY} or more.")
    if elsewhere := sum(figure.status == "confirmed" for figure in found) - confirmed:
        said.append(f"Confirmed outside this hot spot: {elsewhere}.")
    if mm2 < 0.95 * HOT_SPOT_MM2:
        said.append("That is less than the 2 mm² that a count needs.")
    if is_partial := is_searched_in_part(view):
        said.append("Only a part has been scanned, so the hot spot may lie elsewhere; find mitoses in the rest.")
    return Value(
        count / mm2,
        (confirmed / mm2, count / mm2) if is_begun and waiting else None,
        scope.outline(ndimage.binary_fill_holes(spot), "Mitotic hot spot"),
        (Part.of("Per 2 mm²", "", Value(HOT_SPOT_MM2 * count / mm2), kind="ratio"),),
        " ".join(said + cached(view.whole, "scan warnings", lambda: scan_warnings(view))),
        provisional=not is_begun or waiting > 0 or is_partial,
    )


class MitosisDetector(Analyzer):
    gives, types, scored = "mitoses", ("candidate",), True
    tile_px, margin_px = 352, 32
    coarsest_mpp = 0.7
    methods: ClassVar = {"mitoses": mitotic_count}

    @property
    def version(self) -> str:
        return f"1, weights {checksum(SHIPPED_MITOSES)}"

    def wanted(self, view: EvidenceView) -> Mask:
        return np.asarray(view.grid.near(counted_in(view)[0], AROUND_UM) & view.tissue_map.teachable)

    def load(self) -> Callable[[Pixels], Values]:
        net = load_mitosis_net(SHIPPED_MITOSES)
        return lambda pixels: np.insert(find_figures(net, pixels), 2, 0, axis=1)  # it does not measure their areas


ANALYZER = MitosisDetector()
