"""The tumor's invasive front: where its bed meets other tissue. Glass and dead tumor make no front."""

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.planes import close, grown
from ..bank.tissue_map import State, TissueMap
from .beds import CLOSING_UM, carried_necrosis, find_pieces
from .foci import find_foci, tumor_beds

THINNEST_HOST_UM = 200  # a thinner rim between the bed and the glass is what the knife left of the tumor's stroma
SLIVER_UM = 100  # a rim this thin stays out even where it joins thicker tissue


def front_distances(tissue_map: TissueMap) -> Values:
    """From each square to the front in its own piece of tissue, in µm: negative in the bed, positive outside it.

    A bed without a front is -inf throughout. What is neither bed nor the tissue around one is NaN.
    """
    beds, distances = tumor_beds(tissue_map) > 0, np.full(tissue_map.grid.shape, np.nan, np.float32)
    if not beds.any():
        return distances
    pieces, side_um = find_pieces(tissue_map), tissue_map.grid.card.square_um
    living = (tissue_map.teachable | (tissue_map.state == State.REJECTED)) & ~carried_necrosis(tissue_map)
    if "necrosis" in tissue_map.signals:
        living &= find_foci(tissue_map, "necrosis") == 0
    unseen = np.zeros_like(beds) if tissue_map.unseen is None else tissue_map.unseen
    own_tumor = unseen & (find_foci(tissue_map, "tumor") > 0)
    if tissue_map.painted is not None:
        unseen = unseen & ~tissue_map.painted
    windows = ndimage.find_objects(pieces)
    for number in np.unique(pieces[beds & (pieces > 0)]):
        window = windows[number - 1]
        piece = pieces[window] == number
        bed = beds[window] & piece
        # Where the other section says nothing, the tumor may go on, unless it has been outlined here.
        known = piece if (own_tumor[window] & piece).any() else piece & ~unseen[window]
        to_bed = ndimage.distance_transform_edt(~bed)
        host = _host(tissue_map, living[window] & known, piece, to_bed)
        distances[window][bed] = -np.inf
        if host.any():  # the front runs between the squares' centers
            distances[window][bed] = (0.5 - ndimage.distance_transform_edt(~host)[bed]) * side_um
            distances[window][host] = (to_bed[host] - 0.5) * side_um
    return distances


def _host(tissue_map: TissueMap, living: Mask, piece: Mask, to_bed: Values) -> Mask:
    """The tissue beside a bed, with its air spaces and lumina but without thin rims."""
    grid, bed = tissue_map.grid, to_bed == 0
    solid, width = close(living, grid.count(CLOSING_UM) | 1) & piece & ~bed, grid.count(THINNEST_HOST_UM) | 1
    deep = ~grown(np.pad(~solid, 1, constant_values=True), width)[1:-1, 1:-1]
    thickness = to_bed + ndimage.distance_transform_edt(np.pad(solid | bed, 1))[1:-1, 1:-1]
    fringe = grown(deep, 2 * width + 1) & (thickness > grid.count(SLIVER_UM))
    return np.asarray(ndimage.binary_propagation(deep, mask=solid & (grown(deep, width) | fringe)))
