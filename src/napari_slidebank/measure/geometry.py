"""Areas, foci and lengths on the map."""

from collections.abc import Iterable

import numpy as np
import scipy
import shapely
from scipy import ndimage

from ..analyzers.analyzer import Method
from ..bank.grid import Mask
from ..evidence.amounts import NotApplicable, Part, Shown, Unmeasurable, Value
from ..evidence.global_record import square_mm
from ..evidence.scope import MOST_PIECES, Scope, cached
from ..tissue.beds import by_size, find_pieces
from ..tissue.foci import find_foci, longest_chord, tumor_beds
from ..vocabulary import Definition

STRICT, LOOSE = 0.65, 0.35  # probabilities of tumor
CUT_UM = 24  # from the border of a region
NO_TUMOR = "There is no focus of tumor here."
NAMES = {"bed": "Tumor bed", "bed_stroma": "Stroma in the bed"}


def area(scope: Scope, definition: Definition) -> Value:
    mask, scale = scope.mask(definition.of), scope.grid.square_mm2
    weight = None
    if definition.over:
        if not (whole := int(scope.mask(definition.over).sum())):
            raise NotApplicable("There is no tissue here." if definition.over == "tissue" else NO_TUMOR)
        scale, weight = 100 / whole, whole * scale
    interval = None
    if definition.needs_tumor and scope.view.findings["tumor"].status == "absent":
        return Value(0, gloss="tumor is absent", weight=weight)  # stray spots are no tumor
    if definition.of == "tumor" and mask.any():
        probability = scope.cut(cached(scope.view.whole, "probability", lambda: scope.map.probability("tumor")))
        low = int((mask & (probability >= STRICT)).sum()) * scale
        high = int((mask | (probability >= LOOSE)).sum()) * scale
        interval = (low, high) if high > low else None
    shown = () if scope.is_part else scope.outline(mask, NAMES.get(definition.of, definition.of.capitalize()))
    return Value(int(mask.sum()) * scale, interval, shown, weight=weight)


def necrosis(scope: Scope, _: Definition) -> Value:
    """A bed is drawn around living tumor, so dead tumor at its rim or in a piece of its own lies outside it."""
    bed, in_bed = scope.mask("bed"), scope.mask("bed_necrosis")
    outside = (scope.cut(find_foci(scope.map, "necrosis")) > 0) & ~bed
    has_tumor = scope.view.findings["tumor"].status != "absent" and scope.view.record.extents["tumor"].foci
    if not has_tumor or not (bed | outside).any():
        raise NotApplicable(NO_TUMOR)
    whole, square_mm2 = int((bed | outside).sum()), scope.grid.square_mm2
    share, without = 100 * int((in_bed | outside).sum()) / whole, 100 * int(in_bed.sum()) / max(int(bed.sum()), 1)
    shown = () if scope.is_part else scope.outline(in_bed | outside, "Necrosis")
    if not outside.any():
        return Value(share, None, shown, weight=whole * square_mm2)
    note = f"That takes {square_mm(int(outside.sum()) * square_mm2)} of necrosis outside the bed for dead tumor."
    return Value(share, (without, share), shown, note=note, weight=whole * square_mm2)


def pieces(scope: Scope, _: Definition) -> Value:
    found = scope.pieces()
    parts = []
    for one in found[:MOST_PIECES]:
        mm2 = int(one.mask("tissue").sum()) * scope.grid.square_mm2
        parts.append(Part.numbered("piece", one.piece, "mm²", Value(mm2, None, one.own_outline)))
    return Value(len(found), None, tuple(shown for part in parts for shown in part.evidence), tuple(parts))


def _foci(scope: Scope, outlined: bool) -> tuple[int, list[Part]]:
    """Their number, and the largest with their diameters."""
    beds = scope.cut(tumor_beds(scope.map))
    beds = by_size(beds, scope.mask("tissue") & np.isin(beds, beds[scope.foci()]))
    found, corner = [], np.array([span.start for span in scope.window])
    for number, window in enumerate(ndimage.find_objects(beds, MOST_PIECES), 1):
        if window:
            start = corner + [span.start for span in window]
            length, ends = longest_chord(bed := beds[window] == number, scope.grid)
            shape = shapely.LineString(np.array(ends) + start[::-1] * scope.grid.square_px)
            if outlined:
                shape = shapely.MultiPolygon(scope.grid.outline(bed, tuple(start)))
            shown = Shown.of("outline" if outlined else "caliper", number, shape)
            value = Value(length, None, (shown,), at_least=_is_cut(scope, bed, start))
            found.append(Part.numbered("focus", number, "mm", value))
    return int(beds.max()), found


def _is_cut(scope: Scope, mask: Mask, start: Iterable[int]) -> bool:
    """Whether a mask, whose corner is at `start`, reaches the border of the region that the bank was built on."""
    if not (build := scope.view.build).examined:
        return False
    border = cached(
        scope.view.whole, "border", lambda: scope.grid.near(scope.grid.on_slide() & ~build.examined_squares, CUT_UM)
    )
    return bool(border[*(np.argwhere(mask) + list(start)).T].any())


def _widest(parts: list[Part], first: Part) -> Value:
    """Whichever is cut may be the largest."""
    is_cut = any(part.at_least for part in parts)
    return Value(first.value or 0, None, first.evidence, tuple(parts), at_least=is_cut)


def piece_diameter(scope: Scope, _: Definition) -> Value:
    parts = []
    for one in scope.pieces()[:MOST_PIECES]:
        start, mask = np.array([span.start for span in one.window]), one.mask("tissue")
        length, ends = longest_chord(mask, scope.grid)
        shown = Shown.of("caliper", one.piece, shapely.LineString(np.array(ends) + start[::-1] * scope.grid.square_px))
        value = Value(length, None, (shown,), at_least=_is_cut(scope, mask, start))
        parts.append(Part.numbered("piece", one.piece, "mm", value))
    if not parts:
        raise NotApplicable("There is no tissue here.")
    widest = _widest(parts, max(parts, key=lambda part: part.value or 0))
    return widest if len(parts) > 1 else widest._replace(parts=())


def foci(scope: Scope, _: Definition) -> Value:
    count, found = _foci(scope, outlined=True)
    return Value(count, None, tuple(part.evidence[0] for part in found), tuple(found))


def diameter(scope: Scope, _: Definition) -> Value:
    if not (found := _foci(scope, outlined=False)[1]):
        raise NotApplicable(NO_TUMOR)
    return _widest(found, found[0])


def to_edge(scope: Scope, _: Definition) -> Value:
    """Where the scan or the examined region ends, the tissue may go on, so that is no edge."""

    def glass_beside_tissue() -> "scipy.spatial.KDTree":
        view, pieces = scope.view, find_pieces(scope.map) > 0
        on_slide = shapely.box(*view.grid.bounds.edges)
        seen = on_slide.intersection(view.build.examined or on_slide)
        beside = np.argwhere(ndimage.binary_dilation(pieces) & ~pieces)
        return scipy.spatial.KDTree(
            beside[shapely.contains_xy(seen, *((beside[:, ::-1] + 0.5) * view.grid.square_px).T)]
        )

    if not (tumor := scope.foci()).any():
        raise NotApplicable(NO_TUMOR)
    if not (edge := cached(scope.view.whole, "edge", glass_beside_tissue)).n:
        raise Unmeasurable("The tissue fills all that was examined, so it has no edge.")
    corner = np.array([span.start for span in scope.window])
    rim = np.argwhere(tumor & ~ndimage.binary_erosion(tumor))
    distances, nearest = edge.query(rim + corner)
    ends = np.array([rim[distances.argmin()], edge.data[nearest[distances.argmin()]] - corner])
    line = Shown.of("caliper", "To the edge", shapely.LineString(scope.to_level0(ends)))
    return Value(float(distances.min() - 1) * scope.grid.card.square_um / 1000, None, (line,))


METHODS: dict[str, Method] = {
    method.__name__: method for method in (area, necrosis, pieces, piece_diameter, foci, diameter, to_edge)
}
