"""The share of the tumor that forms glands."""

import numpy as np
import shapely

from ..bank.grid import Mask, Values
from ..evidence.amounts import NotApplicable, Shown, Unmeasurable, Value
from ..evidence.patterns import NO_PATTERNS
from ..evidence.scope import Scope, cached
from ..vocabulary import Definition

FORMING = ("glands", "papillae")
NOT_FORMING = ("solid_sheets", "squamous_epithelium", "spindle_cells", "single_cells")
MOST_FIELDS = 6


def gland_formation(scope: Scope, _: Definition) -> Value:
    patterns, grid = scope.view.whole.patterns, scope.grid
    if not {*FORMING, *NOT_FORMING} <= set(patterns.names):
        raise Unmeasurable(NO_PATTERNS) if scope.view.settings.stain.is_he else NotApplicable("It needs H&E.")
    tumor = scope.mask("tumor") & patterns.usable[scope.window]
    if not (whole := int(tumor.sum())):
        raise NotApplicable("There is no tumor here that could be judged.")

    def share(squares: Mask) -> float:
        return 100 * int((squares[scope.window] & tumor).sum()) / whole

    lead, readings = cached(scope.view.whole, "glands", lambda: _readings(scope))
    low, value, high = map(share, readings)
    found = Value(value, (low, high) if high > low else None, weight=whole * grid.square_mm2)
    if scope.is_part:
        return found

    # The fields show both kinds in about their shares, the commoner first. Those full of tumor show them best.
    filled = patterns.filled(tumor)
    wanted = int(np.clip(round(MOST_FIELDS * value / 100), value > 0, MOST_FIELDS - (value < 100)))
    kinds = [("Forms glands", lead, wanted), ("Forms no glands", -lead, MOST_FIELDS - wanted)]
    fields = (
        Shown.of("field", label, shapely.box(*hit.box.edges))
        for label, scores, count in kinds[:: 1 if value >= 50 else -1]
        for hit in patterns.best_of(scores * filled, count)
    )
    return found._replace(evidence=tuple(fields))


def _readings(scope: Scope) -> tuple[Values, tuple[Mask, ...]]:
    """The lead of glands in each spot; and the squares that surely, likely and maybe form them."""
    patterns, grid = scope.view.whole.patterns, scope.grid
    glands, other = (np.maximum.reduce([patterns.scores(name) for name in names]) for names in (FORMING, NOT_FORMING))
    forms = grid.to_squares(glands > other)
    sure, rival = (
        grid.to_squares(np.logical_or.reduce([patterns.shown(name) for name in names]))
        for names in (FORMING, NOT_FORMING)
    )
    for name in (name for name in (*NOT_FORMING, *FORMING) if name in scope.map.taught):  # the user's strokes decide
        drawn = scope.map.drawn(name)
        forms[drawn], sure[drawn], rival[drawn] = name in FORMING, name in FORMING, name in NOT_FORMING
    return glands - other, (forms & sure & ~rival, forms, forms | sure | ~rival)
