"""What one patch or one anchor says of a signal, each from its own kind of evidence, so that the two can disagree."""

import math
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from ..analyzers.cells import TYPES, nuclear_types
from ..bank.grid import Mask
from ..core.boxes import Box
from ..core.documents import read_yaml
from ..core.map_card import OperatingPoint
from ..core.scales import ANCHOR_UM
from ..evidence.map_reader import patch_probability
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..tissue.field_scores import FieldScores

LEAST_NUCLEI, LEAST_COUNTED = 5, 0.5  # the second is a share of the patch


class Support(BaseModel):
    nuclei: Literal["epithelial", "lymphocyte", "other", "few"] | None = None
    among: list[str] = []


class _File(BaseModel):
    signals: dict[str, Support]


class Reading(NamedTuple):
    probability: float
    note: str


@cache
def _supports() -> dict[str, Support]:
    return read_yaml(Path(__file__).with_suffix(".yaml"), _File).signals


def is_left_to_the_network(view: EvidenceView, signal: str) -> bool:
    """What the user has said, drawn or taught is put to no second look."""
    is_mapped = signal in view.calls or (signal == "tumor" and view.findings[signal].status == "unknown")
    is_users = view.findings[signal].by_user or signal in view.changes
    return is_mapped and signal in (*view.built_map.classes, *view.patterns.names) and not is_users


def read_patch(view: EvidenceView, signal: str, box: Box) -> Reading:
    """From the 20x look, which is the patch's own squares or its pattern's score, and the nuclei counted there."""
    built, support = view.built_map, _supports().get(signal, Support())
    if signal in built.classes:
        shown, half = built.probability(signal, box), view.grid.card.shown_from.get(signal, 0.5)
        look, lies_in = _scaled(patch_probability(shown), half), shown >= half
    else:
        look = _scaled(view.patterns.score_at(signal, box), view.patterns.built.shown_from(signal))
        hosts = [built.probability(name, box) for name in support.among if name in built.classes]
        lies_in = np.asarray(sum(hosts)) >= 0.5 if hosts else built.tissue[view.grid.squares(box)]
    return _borne_out(look, "the 20x look", _nuclei(view, support.nuclei, box, lies_in) if support.nuclei else None)


def read_anchor(view: EvidenceView, signal: str, box: Box) -> Reading:
    """From the architecture: the anchor's best field, and the patterns and classes that lie around it."""
    around, is_class = view.grid.box_around(box.center, ANCHOR_UM), signal in view.built_map.classes
    # Lymphocytes are both a class and a pattern, and the one bears out the other.
    others = {
        name: _best_field(view, name, around, as_pattern=name in view.patterns.names)
        for name in _supports().get(signal, Support()).among
        if name in view.patterns.names or (name in view.built_map.classes and name != signal)
    }
    best = max(others, key=others.__getitem__, default=None)
    support = Reading(others[best], f"{view.label(best).lower()} around it {others[best]:.2f}") if best else None
    return _borne_out(_best_field(view, signal, box, as_pattern=not is_class), "the best field", support)


def _borne_out(own: float, name: str, support: Reading | None) -> Reading:
    """The geometric mean, unless that is higher: benign glands have epithelial nuclei too."""
    if support is None:
        return Reading(own, f"{name} scores {own:.2f}.")
    mean = math.sqrt(own * max(support.probability, 0.01))
    return Reading(min(own, mean), f"{name} scores {own:.2f}; {support.note}.")


def _scaled(score: float, threshold: float) -> float:
    """So that the threshold is one half."""
    return float(np.interp(score, [0, threshold, 1], [0.01, 0.5, 0.99]))


def _best_field(view: EvidenceView, name: str, box: Box, *, as_pattern: bool) -> float:
    card = view.grid.card
    if as_pattern:
        side = card.spot_squares
        spots = tuple(slice(span.start // side, (span.stop - 1) // side + 1) for span in view.grid.squares(box))
        return _scaled(float(view.patterns.scores(name)[spots].max()), view.patterns.built.point(name).suspected_from)
    scores = cached(view.whole, ("field scores", name), lambda: FieldScores.of(name, view.built_map))
    return _scaled(scores.within(box), card.points.get(name, OperatingPoint()).suspected_from)


def _nuclei(view: EvidenceView, expected: str, box: Box, lies_in: Mask) -> Reading | None:
    """How well the nuclei fit, in the squares of a patch that the signal lies in. None where too few were counted."""
    squares = view.grid.squares(box)
    if not (table := view.table("cells")) or table.counted_squares[squares].mean() < LEAST_COUNTED:
        return None
    found, counted = table.rows_in(box), lies_in & table.counted_squares[squares]
    places = (
        (index[found] - span.start).clip(0, span.stop - span.start - 1)
        for index, span in zip(table.squares, squares, strict=True)
    )
    found = found[counted[tuple(places)]]
    if expected == "few":
        if not counted.any() or not len(table.points):
            return None
        all_counted = table.counted_squares & view.built_map.tissue
        usual = len(table.points) / np.count_nonzero(all_counted)
        ratio = len(found) / counted.sum() / usual
        return Reading(float(1 / (1 + ratio)), f"{ratio:.1f} times the slide's density of nuclei")
    if len(found) < LEAST_NUCLEI:
        return None
    share = float((nuclear_types(view, table)[found] == TYPES.index(expected)).mean())
    return Reading(share, f"{share:.0%} of {len(found)} nuclei are of the type “{expected}”")
