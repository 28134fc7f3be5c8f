"""Shares with their intervals, and tables of them as Markdown, which reads well in a terminal too."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from scipy.stats import binomtest

from ...bank.records import Record


class Share(Record):
    value: float  # from 0 to 1
    interval: tuple[float, float]

    @classmethod
    def of(cls, scores: Sequence[float], groups: Sequence[str] = ()) -> "Share":
        return cls(value=round(fmean(scores), 4), interval=interval(scores, groups))

    def __str__(self) -> str:
        return "{:.0%} ({:.0f}–{:.0f})".format(self.value, *(100 * bound for bound in self.interval))


def interval(scores: Sequence[float], groups: Sequence[str] = ()) -> tuple[float, float]:
    """Wilson's 95% interval. Where scores in a group go together, as on one slide, they count as fewer (Kish)."""
    count, mean = float(len(scores)), fmean(scores)
    residuals: defaultdict[str, float] = defaultdict(float)
    for value, group in zip(scores, groups, strict=False):
        residuals[group] += value - mean
    if len(residuals) > 1:
        variance = sum(r**2 for r in residuals.values()) * len(residuals) / (len(residuals) - 1) / count**2
        if variance > mean * (1 - mean) / count > 0:
            count = mean * (1 - mean) / variance
    trials = max(round(count), 1)
    right = round(mean * trials, 6)  # where that is no whole number, the interval covers both neighbors
    low, high = (binomtest(k, trials).proportion_ci(method="wilson") for k in (math.floor(right), math.ceil(right)))
    return round(float(low.low), 4), round(float(high.high), 4)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    lines = [header, ["-" * width for width in widths], *cells]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
