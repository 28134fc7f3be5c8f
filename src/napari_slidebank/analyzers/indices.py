"""The measurements of an immunostain's cells: the positive share with its hot spot, the H-score, and membranes."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..evidence.amounts import NotApplicable, Part, Shown, Unmeasurable, Value, quantity
from ..evidence.scope import Scope
from ..vocabulary import Definition
from . import positivity
from .analyzer import NO_TYPE, Method
from .objects import NEARLY_ALL, Objects, circle_on_slide
from .positivity import POSITIVE, Score, counted_tissue, scored_tissue, tumor_of

MODERATE, STRONG = 0.4, 0.6  # as in QuPath
GRADES = ("Weak", "Moderate", "Strong")
COMPLETE = 0.85  # of the way around a cell
LEAST_MEMBRANES = 20  # positive cells, for a mean
HOT_SPOT_CELLS, WIDEST_SPOT_UM, MOST_CENTERS = 500, 2000, 4000
NO_TUMOR = "No tumor is marked on this slide. Paint or teach it, or carry it from the H&E."


class Counted(NamedTuple):
    """The cells that a measurement is over, which on a very large section are a random sample."""

    scope: Scope
    table: Table
    rows: NDArray[np.intp]
    is_positive: Mask
    is_whole: bool
    tissue: Mask
    where: str

    @property
    def noun(self) -> str:
        return self.scope.view.settings.stain.counted

    @property
    def dab(self) -> Values:
        return positivity.cell_scores(self.scope.view, self.table)["optical_density"][self.rows]

    @property
    def is_hidden(self) -> Mask:
        return np.asarray(self.table.probabilities[self.rows, Score.HIDDEN :].any(axis=1))

    @property
    def by_grade(self) -> dict[str, Mask]:
        grades = _grades(self.dab, self.is_positive)
        return {name: grades == grade for grade, name in enumerate(GRADES, 1)}

    @property
    def share(self) -> Value:
        return index_of(int(self.is_positive.sum()), len(self.rows), self.noun)

    def graded(self, value: Value) -> Value:
        """An intensity is of the tumor's cells once there are any, unlike the share that stands beside it."""
        return self.described(value._replace(gloss=self.where if tumor_of(self.scope.map).any() else ""))

    def described(self, value: Value) -> Value:
        """With what was counted, and where."""
        if self.scope.is_part:
            return value
        notes = [value.note, positivity.describe_counting(self.scope.view, self.table, self.where)]
        if (hidden := self.is_hidden.mean()) >= 0.05:
            notes.append(f"The stain hides the nuclei of {hidden:.0%}, so their number is an estimate.")
        if not self.is_whole:
            notes.append("These are a sample; count all cells for the hot spot.")
        counts = {"Positive": int(self.is_positive.sum()), "Counted": len(self.rows)}
        parts = [Part.of(f"{name} {self.noun}", "", Value(count), kind="count") for name, count in counts.items()]
        return value._replace(
            evidence=value.evidence or self.scope.outline(self.scope.cut(self.tissue), "Counted"),
            parts=(*value.parts, *parts),
            note=" ".join(filter(None, notes)),
            weight=value.weight or len(self.rows),
        )


def counted_squares(scope: Scope, table: Table, within: Mask) -> tuple[Mask, bool]:
    """Of some squares of the scope's window, those that stand for all; and whether those are nearly all."""
    is_counted = table.counted_squares[scope.window][inside := within & scope.map.teachable[scope.window]]
    is_whole = bool(not is_counted.size or is_counted.mean() >= NEARLY_ALL)
    stands = (table.counted if is_whole else table.weights > 0).ravel()[table.tiling.of_squares[scope.window]]
    return scope.on_slide(inside & stands), is_whole


def counted_cells(scope: Scope, tissue: Mask, where: str) -> Counted:
    objects = Objects.of(scope.view, "cells")
    held, is_whole = counted_squares(scope, objects.table, scope.cut(tissue))
    types = np.where(held[objects.table.squares], objects.types, NO_TYPE).astype(np.int8)
    if doubt := objects.doubt or positivity.doubt_of(objects.table, types):  # one piece may be in doubt alone
        raise Unmeasurable(doubt)
    if not len(rows := np.flatnonzero(types != NO_TYPE)):
        if not scope.cut(tissue).any():
            raise NotApplicable(f"It is counted {where}, and there is none here.")
        raise Unmeasurable("No nucleus was counted here.")
    return Counted(scope, objects.table, rows, types[rows] == POSITIVE, is_whole, tissue, where)


def _with_hot_spot(cells: Counted) -> Value:
    value = cells.share
    if cells.is_whole and not cells.scope.is_part:
        try:
            spot = densest_spot(cells, cells.is_positive)
            value = value._replace(evidence=spot.evidence, parts=(Part.of("Hot spot", "%", spot, kind="hot spot"),))
        except Unmeasurable as reason:
            value = value._replace(note=f"{value.note} {reason}")
    return cells.described(value)


def positive_share(scope: Scope, definition: Definition) -> Value:
    return _with_hot_spot(counted_cells(scope, *counted_tissue(scope.view)))


def tumor_positive_share(scope: Scope, definition: Definition) -> Value:
    cells = counted_cells(scope, *scored_tissue(scope.view))
    if not tumor_of(scope.map).any():
        of_all = quantity(cells.share.value, "%")
        raise NotApplicable(f"{NO_TUMOR} Of all {cells.noun}, stroma included, {of_all} are positive.")
    return _with_hot_spot(cells)


def measure_h_score(scope: Scope, definition: Definition) -> Value:
    cells = counted_cells(scope, *scored_tissue(scope.view))
    return cells.graded(h_score(cells.dab, cells.is_positive, cells.noun))


def _with_membranes(scope: Scope) -> Counted:
    cells = counted_cells(scope, *scored_tissue(scope.view))
    if (positive := int(cells.is_positive.sum())) < LEAST_MEMBRANES:
        raise NotApplicable(f"Too few cells are positive for a mean: {positive} of {len(cells.rows):,}.")
    return cells


def membrane_intensity(scope: Scope, definition: Definition) -> Value:
    cells = _with_membranes(scope)
    dab = cells.dab[cells.is_positive]
    note = f"The shares are of all {len(cells.rows):,} cells."
    return cells.graded(Value(float(dab.mean()), parts=_shares(cells.by_grade), note=note, weight=len(dab)))


def membrane_completeness(scope: Scope, definition: Definition) -> Value:
    cells = _with_membranes(scope)
    if not (is_judged := cells.is_positive & ~cells.is_hidden).any():
        raise NotApplicable("No positive cell shows its membrane here.")
    around = cells.table.probabilities[cells.rows, Score.COMPLETENESS] / 255
    is_complete = is_judged & (around >= COMPLETE)
    shares = {f"Complete and {name.lower()}": is_complete & own for name, own in cells.by_grade.items()}
    shares["Incomplete"] = is_judged & ~is_complete
    note = f"The shares are of all {len(cells.rows):,} cells."
    mean = 100 * float(around[is_judged].mean())
    return cells.graded(Value(mean, parts=_shares(shares), note=note, weight=int(is_judged.sum())))


def _shares(kinds: dict[str, Mask]) -> tuple[Part, ...]:
    return tuple(Part.of(name, "%", Value(100 * float(kind.mean())), kind="ratio") for name, kind in kinds.items())


def _grades(dab: Values, is_positive: Mask) -> NDArray[np.int64]:
    return np.asarray(is_positive * (1 + (dab >= MODERATE).astype(int) + (dab >= STRONG)))


def index_of(positive: int, counted: int, noun: str = "nuclei") -> Value:
    """With Wilson's 95% interval."""
    share, spread = positive / counted, 1.96**2 / counted
    middle, half = share + spread / 2, np.sqrt(spread * (share * (1 - share) + spread / 4))
    low, high = (float(np.clip(100 * end / (1 + spread), 0, 100)) for end in (middle - half, middle + half))
    return Value(100 * share, (low, high), note=f"{positive:,} of {counted:,} {noun} are positive.")


def h_score(dab: Values, is_positive: Mask, noun: str = "nuclei") -> Value:
    grades = 100 * _grades(dab, is_positive)
    mean, error = float(grades.mean()), 1.96 * float(grades.std()) / len(grades) ** 0.5
    shares = ", ".join(f"{grade}+ {(grades == 100 * grade).mean():.0%}" for grade in (1, 2, 3))
    return Value(mean, (max(mean - error, 0), min(mean + error, 300)), note=f"{shares} of {len(grades):,} {noun}.")


def densest_spot(cells: Counted, scores: Mask | Values) -> Value:
    """The positive share in the circle of 500 nuclei whose scores add up to most."""
    if len(cells.rows) < HOT_SPOT_CELLS:
        raise Unmeasurable(f"A hot spot needs {HOT_SPOT_CELLS} nuclei.")
    microns = cells.table.points[cells.rows] * cells.scope.grid.mpp
    centers = microns[:: max(len(microns) // MOST_CENTERS, 1)]
    distances, near = scipy.spatial.KDTree(microns).query(centers, HOT_SPOT_CELLS)
    counts = np.where(2 * distances[:, -1] <= WIDEST_SPOT_UM, scores[near].sum(axis=1), -1)
    if counts[best := counts.argmax()] < 0:
        raise Unmeasurable(f"No {HOT_SPOT_CELLS} nuclei lie within {WIDEST_SPOT_UM / 1000:g} mm of each other.")
    value = index_of(int(cells.is_positive[near[best]].sum()), HOT_SPOT_CELLS)
    circle = circle_on_slide(cells.scope.grid, centers[best], distances[best, -1])
    return value._replace(evidence=(Shown.of("hot spot", f"Hot spot: {quantity(value.value, '%')}", circle),))


METHODS: dict[str, Method] = {
    "positive": positive_share,
    "tumor_positive": tumor_positive_share,
    "h_score": measure_h_score,
    "membrane_intensity": membrane_intensity,
    "membrane_completeness": membrane_completeness,
}
