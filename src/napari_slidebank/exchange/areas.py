"""The areas of the map under the names that they have earned, for exports and figures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from ..bank.grid import Mask
from ..bank.tissue_map import EXCLUDED, State
from ..core.boxes import Box
from ..evidence.colors import RGB, STATE_COLORS, signal_color
from ..evidence.outlines import PRECISION_PX, Labels, Tracer
from ..evidence.specks import without_specks
from ..evidence.view import EvidenceView
from ..tissue.foci import find_foci
from ..vocabulary.stains import UNLABELED

UNJUDGED = EXCLUDED | {State.REJECTED: "rejected by the user"}
SPECK_UM = 50  # the side of the largest speck in an export
# The share of a class that may go as specks. One that is finely scattered keeps the rest of them.
TUMOR_LOSS, OTHER_LOSS = 0.1, 0.25


class Area(NamedTuple):
    kind: str | State
    name: str
    group: Literal["classes", "unconfirmed", "unjudged"]
    drawn: bool = False
    is_pattern: bool = False
    shapes: tuple[shapely.Polygon, ...] = ()  # largest first

    @property
    def signal(self) -> str | None:
        return "tumor" if self.kind == State.SUSPICIOUS else None if isinstance(self.kind, State) else self.kind

    def color(self, view: EvidenceView) -> RGB:
        return STATE_COLORS[self.kind] if isinstance(self.kind, State) else signal_color(self.kind, view.tissue_map)

    def squares(self, view: EvidenceView) -> Mask:
        """Those that are measured. Of a class that is neither present nor suspected, stray spots are left out."""
        tissue_map, kind = view.tissue_map, self.kind
        if isinstance(kind, State):
            return np.asarray(tissue_map.state == kind)
        if self.is_pattern:
            mask = view.patterns.mask(kind)
            return mask & ~tissue_map.drawn(kind) if kind in tissue_map.taught else mask
        finding = view.findings[kind]
        is_suspected = finding.impression == "suspected" and kind != "tumor"  # whose squares are set aside
        mask = tissue_map.mask(kind) if finding.status == "present" or is_suspected else find_foci(tissue_map, kind) > 0
        drawn = tissue_map.drawn(kind) & view.strokes.paint.showing(kind)  # what was carried has no stroke here
        return np.asarray(mask & (drawn == self.drawn))


def map_areas(
    view: EvidenceView, is_wanted: Callable[[Area], bool], box: Box | None = None, speck_um: float = 0
) -> list[Area]:
    """Those that the tissue in view has, or that in a box. Pieces and holes under a square of `speck_um` go."""
    tracer, paint, areas = Tracer(view, box), view.strokes.paint, list(filter(is_wanted, _areas(view)))
    shapes: dict[Area, list[shapely.Polygon]] = {area: [] for area in areas}
    planes: dict[str, list[Area]] = {}  # a class that lies within other tissue has one of its own
    for area in areas:
        if area.drawn:
            own = [one.shape for one in tracer.drawn if one.kind == area.kind]
            shapes[area] = own if own and area.squares(view).any() else []
        elif area.is_pattern:
            labels = area.squares(view)[tracer.window].astype(np.int16)
            labels = _tidied(view, tracer, labels, [area], tracer.inside, speck_um)
            shapes[area] = view.grid.outline(labels > 0, tracer.corner)
        else:
            planes.setdefault(str(area.kind) if area.kind in view.tissue_map.overlapping else "", []).append(area)
    for signal, sharing in planes.items():
        layer, labels = paint.layer(signal) if signal else paint.layer(), np.zeros(tracer.inside.shape, np.int16)
        for label, area in enumerate(sharing, 1):
            labels[area.squares(view)[tracer.window]] = label
        labels = _tidied(view, tracer, labels, sharing, tracer.inside & (layer.on_top[tracer.window] == 0), speck_um)
        for shape, label in zip(*tracer.trace(labels, layer), strict=True):
            shapes[sharing[label - 1]].append(shape)
    return [area._replace(shapes=tuple(sorted(own, key=lambda one: -one.area))) for area, own in shapes.items() if own]


def by_class(areas: Iterable[Area]) -> list[list[Area]]:
    """The model's area of each class together with the user's."""
    found: dict[str | State, list[Area]] = {}
    for area in areas:
        found.setdefault(area.kind, []).append(area)
    return list(found.values())


def joined(parts: Sequence[Area]) -> shapely.Geometry:
    """Without the edges that strokes share with each other and with the model's outlines."""
    shapes = [shape for area in parts for shape in area.shapes]
    if any(area.drawn for area in parts):
        shapes = [one for one in shapely.get_parts(shapely.union_all(shapes, grid_size=PRECISION_PX)) if one.area]
    return shapely.MultiPolygon(shapes)


def _areas(view: EvidenceView) -> Iterator[Area]:
    patterns = [name for name in view.pattern_calls if view.findings[name].status == "present"]
    for signal in (name for name in view.tissue_map.signals if name != UNLABELED):
        area = Area(signal, view.label(signal), "classes")
        if view.findings[signal].status != "present":
            area = Area(signal, f"Unconfirmed {area.name.lower()}", "unconfirmed")
        yield from [area._replace(drawn=True)] if signal in patterns else [area, area._replace(drawn=True)]
    yield Area(State.SUSPICIOUS, "Suspicious", "unconfirmed")
    yield from (Area(state, f"Unknown: {state.name.lower()}", "unjudged") for state in UNJUDGED)
    yield Area(State.LEFT_OUT, "Excluded", "classes", drawn=True)
    yield from (Area(name, view.label(name), "classes", is_pattern=True) for name in patterns)


def _tidied(
    view: EvidenceView, tracer: Tracer, labels: Labels, areas: list[Area], free: Mask, speck_um: float
) -> Labels:
    """Tumor comes first, and then the rarest class. A focus of tumor that is all specks keeps them."""
    if (least := (speck_um / view.grid.card.square_um) ** 2) <= 1 or not labels.any():
        return labels
    sizes, kept = np.bincount(labels[free], minlength=len(areas) + 1), np.zeros_like(free)
    order = sorted(enumerate(areas, 1), key=lambda one: (one[1].signal != "tumor", sizes[one[0]]))
    losses = {label: TUMOR_LOSS if area.signal == "tumor" else OTHER_LOSS for label, area in order if sizes[label]}
    if any(area.kind == "tumor" for area in areas):
        foci = find_foci(view.tissue_map, "tumor")[tracer.window]
        pieces, _ = ndimage.label(foci > 0)
        kept = (foci > 0) & ~np.isin(foci, foci[(np.bincount(pieces.ravel()) >= least)[pieces]])
    room = view.tissue_map.judged[tracer.window] | (labels > 0)
    return without_specks(labels, free, room, kept, least, losses)
