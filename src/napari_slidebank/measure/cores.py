"""Lengths along the center line of each long, thin piece of tissue."""

import numpy as np
import scipy
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from skimage import graph

from ..bank.grid import Mask
from ..bank.planes import depth_in
from ..evidence.amounts import NotApplicable, Shown, Value
from ..evidence.scope import Scope, cached
from ..tissue.beds import find_pieces
from ..tissue.foci import tumor_beds
from ..vocabulary import Definition

WIDEST_UM, LEAST_RATIO = 2500, 3
MOST_BRANCHED = 1.5  # area over length and width: about 1 in a core, and 2 in fragments that touch


def along_cores(scope: Scope, definition: Definition) -> Value:
    total, shown, side_mm = 0.0, list[Shown](), scope.grid.card.square_um / 1000
    cores = [(one, line) for one in scope.pieces() if (line := _line_of(one)) is not None]
    if not cores:
        raise NotApplicable(f"{'This is not' if scope.piece else 'No piece is'} long and thin like a core.")
    for core, line in cores:
        step = float(np.linalg.norm(np.diff(line, axis=0), axis=1).mean())
        middles = (line[1:] + line[:-1]) / 2
        if definition.of != "tissue":
            held = _beside(middles, core.mask("bed") & core.cut(tumor_beds(scope.map) > 0))
        else:
            held = _beside(middles, core.mask("tissue"))
            if scope.view.inside is not None:  # so that two regions never both have the same stretch
                held &= core.inside[tuple(middles.round().astype(int).clip(0, np.array(core.inside.shape) - 1).T)]
        total += int(held.sum()) * step * side_mm
        spans = ndimage.find_objects(ndimage.label(held)[0])
        if runs := [core.to_level0(line[span.start : span.stop + 1]) for (span,) in spans]:
            shown.append(Shown.of("line", core.piece, shapely.MultiLineString(runs).simplify(1)))
    return Value(total, None, tuple(shown))


def _beside(steps: np.ndarray, mask: Mask) -> Mask:
    """The steps of a center line that have some of a mask in their cross-section."""
    found = np.bincount(scipy.spatial.KDTree(steps).query(np.argwhere(mask))[1], minlength=len(steps)) > 0
    return np.asarray(ndimage.minimum_filter1d(ndimage.maximum_filter1d(found, 3), 3))


def _line_of(piece: Scope) -> np.ndarray | None:
    def find() -> np.ndarray | None:
        return _center_line(find_pieces(piece.map)[piece.window] == piece.piece, piece.grid.card.square_um)

    return cached(piece.view.whole, ("core", piece.piece), find)


def _center_line(piece: Mask, square_um: float) -> NDArray[np.float64] | None:
    """Rows and columns from end to end, about a square apart. None if the piece is no core."""
    mask = np.pad(piece, 1)
    depth = depth_in(mask)
    if 2 * depth.max() * square_um > 1.5 * WIDEST_UM:
        return None
    first = _farthest(mask, np.unravel_index(depth.argmax(), mask.shape))
    last = _farthest(mask, first)
    route = graph.MCP_Geometric(np.where(mask, 1 / np.maximum(depth, 1) ** 3, np.inf))
    route.find_costs([first], [last])
    path = np.array(route.traceback(last))
    # The route ends in two corners. Cut those off, and go straight on to the ends instead.
    half_width = float(np.median(depth[tuple(path.T)]))
    walked = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    middle = path[(walked > 1.6 * half_width) & (walked < walked[-1] - 1.6 * half_width)].astype(float)
    if len(middle) < 3:
        return None
    if len(middle) > 2 * (reach := max(round(half_width), 1)) + 2:  # a staircase of squares is longer than its line
        padded = np.pad(middle, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        middle = ndimage.uniform_filter1d(padded, reach | 1, axis=0)[reach:-reach]
    back = min(2 * reach, len(middle) - 1)
    ends = _ahead(mask, middle[back], middle[0]), _ahead(mask, middle[-1 - back], middle[-1])
    line = shapely.LineString([ends[0], *middle, ends[1]])
    width = piece.sum() / line.length
    if line.length < LEAST_RATIO * width or width * square_um > WIDEST_UM:
        return None
    if width > MOST_BRANCHED * 2 * half_width:
        return None
    steps = np.linspace(0, line.length, round(line.length) + 1)
    return np.asarray(shapely.get_coordinates(line.interpolate(steps)) - 1)


def _farthest(mask: Mask, start: tuple[np.intp, ...]) -> tuple[np.intp, ...]:
    costs, _ = graph.MCP_Geometric(np.where(mask, 1.0, np.inf)).find_costs([start])
    return np.unravel_index(np.where(np.isfinite(costs), costs, -1).argmax(), mask.shape)


def _ahead(mask: Mask, behind: NDArray[np.float64], point: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where a straight line through two points leaves the mask."""
    step = (point - behind) / np.linalg.norm(point - behind) / 4
    while mask[tuple((point + step).round().astype(int))]:
        point = point + step
    return np.asarray(point + step / 2)
