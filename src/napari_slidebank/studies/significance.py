"""The test that suits some groups of cases. All are scipy's, two-sided, and assume no distribution."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
LEAST_CASES = 3  # in a group
LEAST_PAIRS = 6  # five pairs that all go one way give p = 0.06


class Verdict(NamedTuple):
    test: str | None = None
    p: float | None = None
    lead: int = 0  # of two groups, 1 where the test ranks the first higher, and -1 where it ranks the second
    reason: str | None = None  # why there is no test


def run_test(groups: Sequence[Sequence[float]], *, is_paired: bool, is_finding: bool) -> Verdict:
    """Paired groups list the same cases in the same order. A finding's values are 1 and 0."""
    from scipy import stats  # it takes a second to load

    if reason := _obstacle(groups, is_paired):
        return Verdict(reason=reason)
    if len(groups) > 2 and is_paired:  # on ones and zeros, Friedman's statistic is Cochran's Q
        return Verdict("Cochran's Q test" if is_finding else "Friedman test", stats.friedmanchisquare(*groups).pvalue)
    if is_paired:
        # Rounded, so that equal differences are tied.
        changes = np.subtract(groups[0], groups[1]).round(8)
        changes = changes[changes != 0]
        if is_finding:
            p = stats.binomtest(int((changes > 0).sum()), len(changes)).pvalue
            return Verdict("exact McNemar test", p, int(np.sign(changes.sum())))
        lead = np.sign(np.sign(changes) @ stats.rankdata(abs(changes)))
        p = stats.wilcoxon(changes).pvalue if len(changes) > 1 else 1
        return Verdict("Wilcoxon signed-rank test", p, int(lead))
    if is_finding:
        table = [[int(sum(group)), len(group) - int(sum(group))] for group in groups]
        if len(groups) > 2:
            method = stats.MonteCarloMethod(n_resamples=99_999, rng=np.random.default_rng(0))
            return Verdict("Fisher's exact test, simulated", stats.fisher_exact(table, method=method).pvalue)
        lead = np.sign(np.mean(groups[0]) - np.mean(groups[1]))
        return Verdict("Fisher's exact test", stats.fisher_exact(table).pvalue, int(lead))
    if len(groups) > 2:
        return Verdict("Kruskal–Wallis test", stats.kruskal(*groups).pvalue)
    found = stats.mannwhitneyu(*groups)
    lead = np.sign(found.statistic - len(groups[0]) * len(groups[1]) / 2)
    return Verdict("Mann–Whitney U test", found.pvalue, int(lead))


def _obstacle(groups: Sequence[Sequence[float]], is_paired: bool) -> str | None:
    sizes = [len(group) for group in groups]
    if len(groups) < 2:
        return "There is only one group, so there is nothing to compare."
    if is_paired and sizes[0] < LEAST_PAIRS:
        return f"There are too few cases to test: it takes {LEAST_PAIRS} with a value in every group."
    if min(sizes) < LEAST_CASES:
        return f"There are too few cases to test: it takes at least {LEAST_CASES} in each group, and 8 in all."
    if len(groups) == 2 and 2 / math.comb(sum(sizes), sizes[0]) >= LEVEL:
        return f"There are too few cases to test: {sizes[0]} against {sizes[1]} could not show any difference."
    if is_paired and all(len(set(case)) == 1 for case in zip(*groups, strict=True)):
        return "No case differs between the groups, so there is nothing to test."
    if len({value for group in groups for value in group}) == 1:
        return "Every case has the same value, so there is nothing to test."
    return None
