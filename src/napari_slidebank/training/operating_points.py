"""The field scores at which a signal may be called, from predictions on cases that the network was not fitted on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..bank.grid import Mask
from ..core.map_card import SUSPECTED_FROM, OperatingPoint, Tally

Numbers = NDArray[np.floating]
Judge = Callable[[float | Numbers, Mask], tuple[Tally, Tally]]  # tallies the calls at a threshold, on some rows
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
    return {name: _operating_point(table, shares, scores, SUSPECTED_FROM) for name, shares, scores in columns}


def pattern_points(table: Predictions, patterns: Sequence[str]) -> dict[str, OperatingPoint]:
    """Among thousands of fields, some field reaches a low probability of any pattern, so suspicion may start later."""
    columns = zip(patterns, table.patterns.T.astype(float), expit(table.pattern_logits.T), strict=True)
    return {name: _operating_point(table, labels, scores, MOST_SUSPECTED_FROM) for name, labels, scores in columns}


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
    folds: NDArray[np.str_], judge: Judge, tried: Numbers, share: float, cases: int, otherwise: float = np.nan
) -> tuple[float, Numbers]:
    """The first threshold at which `share` of the calls is right. Also, for each field, that of the other folds."""

    def choose(rows: Mask) -> float:
        return next((one for one in tried.tolist() if _holds(judge(one, rows), share, cases)), otherwise)

    by_others = np.empty(len(folds))
    for fold in np.unique(folds):
        by_others[folds == fold] = choose(folds != fold)
    return choose(np.ones(len(folds), bool)), by_others


def _earned(fields: _Fields, judge: Judge, tried: Numbers) -> tuple[float | None, tuple[Tally, Tally]]:
    """Each fold is judged at the threshold that the others choose, where NaN makes no call."""
    threshold, by_others = _cross_validate(fields.folds, judge, tried, AIMED, LEAST_TO_CHOOSE)
    tallies = judge(by_others, np.ones(len(by_others), bool))
    return threshold if _holds(tallies, EARNED, LEAST_CASES) and not np.isnan(threshold) else None, tallies


def _operating_point(table: Predictions, labels: Numbers, scores: Numbers, most_suspected: float) -> OperatingPoint:
    fields, tried = _Fields(table, labels, scores), PRESENT_FROM[most_suspected >= PRESENT_FROM]
    present_from, (slides, anchors) = _earned(fields, fields.present, PRESENT_FROM)
    absent_under, (absent, not_missed) = _earned(fields, fields.absent, ABSENT_UNDER)
    suspected_from, chosen = _cross_validate(fields.folds, fields.present, tried, WORTH_SAYING, 0, most_suspected)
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
