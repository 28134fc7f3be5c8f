"""The field scores at which a signal may be called, from predictions on cases that the network was not fitted on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..bank.grid import Mask
from ..core.map_card import SUSPECTED_FROM, OperatingPoint, Tally

Numbers = NDArray[np.floating]
EARNED, AIMED = 0.9, 0.95  # a threshold that is chosen at 9 in 10 would fall short of that on half of new data
WORTH_SAYING, MOST_SUSPECTED_FROM = 0.5, 0.9  # the share of suspicions that must hold, and a field score
LEAST_CASES, LEAST_TO_CHOOSE = 15, 8
LEAST_FIELDS = 20  # of a scan; the best of fewer says little about the best of a slide
PRESENT_FROM = np.arange(SUSPECTED_FROM, 1, 0.01).round(2)  # each in the order in which they are tried
ABSENT_UNDER = np.arange(SUSPECTED_FROM, 0, -0.005).round(3)


class Predictions(NamedTuple):
    """A row for each labelled field, as predicted by the fit that left its fold out. A case is in one fold."""

    scan: NDArray[np.str_]
    case: NDArray[np.str_]
    fold: NDArray[np.str_]
    shares: Numbers  # labelled, fields x classes; NaN where the label does not say
    probabilities: Numbers  # the mean over the whole field, fields x classes
    patterns: Mask  # labelled, fields x patterns
    pattern_logits: Numbers


def class_points(table: Predictions, classes: Sequence[str]) -> dict[str, OperatingPoint]:
    """A field shows a class if its label gives that any share."""
    columns = zip(classes, table.shares.T, table.probabilities.T, strict=True)
    return {name: _operating_point(table, shares, scores) for name, shares, scores in columns}


def pattern_points(table: Predictions, patterns: Sequence[str]) -> dict[str, OperatingPoint]:
    """A pattern's field score is its probability."""
    columns = zip(patterns, table.patterns.T.astype(float), expit(table.pattern_logits.T), strict=True)
    return {name: _operating_point(table, labels, scores, is_pattern=True) for name, labels, scores in columns}


class _Fields:
    """One signal's labels and scores. Each method tallies the calls that it is given."""

    def __init__(self, table: Predictions, labels: Numbers, scores: Numbers) -> None:
        _, scans, sizes = np.unique(table.scan, return_inverse=True, return_counts=True)
        rows = np.flatnonzero(~np.isnan(labels) & (sizes[scans] >= LEAST_FIELDS))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        self.scores, self.shows, self.folds, scans = scores[rows], labels[rows] > 0, table.fold[rows], scans[rows]
        self.cases = np.unique(table.case[rows], return_inverse=True)[1]
        self.is_best = np.isin(np.arange(len(rows)), np.unique(scans, return_index=True)[1])
        self.in_scan = np.isin(scans, scans[self.shows])

    def tally(self, called: Mask, is_right: Mask) -> Tally:
        calls, right = np.bincount(self.cases, called), np.bincount(self.cases, called & is_right)
        return Tally(cases=int((calls > 0).sum()), right=round(float((right / np.maximum(calls, 1)).sum()), 2))

    def present(self, threshold: float | Numbers, rows: Mask) -> tuple[Tally, Tally]:
        """Of the scans' best fields, and of all fields."""
        called = rows & (self.scores >= threshold)
        return self.tally(called & self.is_best, self.shows), self.tally(called, self.shows)

    def absent(self, threshold: float | Numbers, rows: Mask) -> tuple[Tally, Tally]:
        """Of the scans that are called, and of those that show it. Without the second, a rare signal is never there."""
        best, called = rows & self.is_best, self.scores < threshold
        return self.tally(best & called, ~self.in_scan), self.tally(best & self.in_scan, ~called)


def _holds(tallies: Sequence[Tally], share: float, cases: int) -> bool:
    return all(tally.cases >= cases and tally.right >= share * tally.cases for tally in tallies)


def _cross_validate(
    folds: NDArray[np.str_], thresholds: Numbers, judge: Callable[[float | Numbers, Mask], tuple[Tally, Tally]]
) -> tuple[float | None, tuple[Tally, Tally]]:
    """Each fold is judged at the threshold that the others choose. If that holds, all folds choose the one to keep."""

    def choose(rows: Mask) -> float | None:
        return next((one for one in thresholds.tolist() if _holds(judge(one, rows), AIMED, LEAST_TO_CHOOSE)), None)

    chosen, every = np.full(len(folds), np.nan), np.ones(len(folds), bool)  # NaN makes no call
    for fold in np.unique(folds):
        chosen[folds == fold] = choose(folds != fold) or np.nan
    tallies = judge(chosen, every)
    return choose(every) if _holds(tallies, EARNED, LEAST_CASES) else None, tallies


def _suspected_from(fields: _Fields, rows: Mask) -> float:
    """Among thousands of fields, some field reaches a low probability of any pattern."""
    tried = PRESENT_FROM[PRESENT_FROM <= MOST_SUSPECTED_FROM].tolist()
    return float(next((one for one in tried if _holds(fields.present(one, rows), WORTH_SAYING, 0)), tried[-1]))


def _operating_point(table: Predictions, labels: Numbers, scores: Numbers, is_pattern: bool = False) -> OperatingPoint:
    fields = _Fields(table, labels, scores)
    present_from, (slides, anchors) = _cross_validate(fields.folds, PRESENT_FROM, fields.present)
    absent_under, (absent, not_missed) = _cross_validate(fields.folds, ABSENT_UNDER, fields.absent)
    suspected_from, chosen = SUSPECTED_FROM, np.full(len(fields.folds), SUSPECTED_FROM)
    if is_pattern:
        suspected_from = _suspected_from(fields, np.ones(len(chosen), bool))
        for fold in np.unique(fields.folds):
            chosen[fields.folds == fold] = _suspected_from(fields, fields.folds != fold)
    return OperatingPoint(
        suspected_from=min(suspected_from, present_from or 1),
        present_from=present_from,
        absent_under=absent_under,
        present_slides=slides,
        present_fields=anchors,
        absent_slides=absent,
        not_missed=not_missed,
        first_field=fields.tally(fields.is_best & fields.in_scan, fields.shows),
        first_if_suspected=fields.tally(fields.is_best & (fields.scores >= chosen), fields.shows),
    )
