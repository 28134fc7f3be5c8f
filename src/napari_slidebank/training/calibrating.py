"""The thresholds of the slide statistic, its probability, and their error rates."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ..core.head_file import Calibration, ErrorRate
from ..tissue.ranking import LEAST_TISSUE
from ..tissue.tumor_call import odds_for_size
from .labels import BIT, FIELD_PX, FIELDS, GLASS, TUMOR, Tiles
from .operating_points import LEAST_FIELDS

FALSE_PRESENT = 0.07  # of benign sections
CLEARED = 0.55  # of benign sections; to clear more of them would risk cancers unlike the few that are left out
LEAST_PRESENT = 0.4
FALSE_ABSENT, MARGIN = 0.02, 0.75  # `absent` stays this far under the score that so few cancers fall short of
LEAST_TUMOR = 0.25  # of some field of a cancer


class Section(NamedTuple):
    source: str
    case: str
    has_tumor: bool
    score: float
    tissue_mm2: float = 0


def sections_of(tiles: Tiles, probabilities: NDArray[np.floating], rows: NDArray[np.bool_]) -> list[Section]:
    """The fields of a whole scan stand for its section, and the tiles of a set's patient for a small biopsy.

    A set's benign images are left aside: so little tissue has few chances to raise an alarm.
    """
    tissue = 1 - probabilities[:, GLASS]
    scores = probabilities[:, TUMOR] / np.maximum(tissue, LEAST_TISSUE)
    tumor = np.maximum(tiles.shares[:, TUMOR], (tiles.allowed == BIT["tumor"]).mean(axis=(1, 2)))
    sections = []
    for scan, case in sorted(set(zip(tiles.scan[rows].tolist(), tiles.case[rows].tolist(), strict=True))):
        own = (tiles.scan == scan) & (tiles.case == case)
        is_whole = (tiles.source[own] == FIELDS).all() and own.sum() >= LEAST_FIELDS
        has_tumor = bool(tumor[own].max() >= LEAST_TUMOR)
        if has_tumor or (is_whole and (tiles.nature[own] == "benign").all()):
            area = float(tissue[own].sum()) * (FIELD_PX / 1000) ** 2
            sections.append(Section("scans" if is_whole else "images", case, has_tumor, float(scores[own].max()), area))
    return sections


def _weights(sections: Sequence[Section]) -> NDArray[np.float64]:
    """Each source weighs the same, and each case in it."""
    in_case = Counter((one.source, one.case) for one in sections)
    cases = Counter(source for source, _ in in_case)
    return np.array([1 / in_case[one.source, one.case] / cases[one.source] / len(cases) for one in sections])


def _odds(section: Section) -> float:
    return odds_for_size(section.score, section.tissue_mm2)


def _quantile(sections: Sequence[Section], share: float, *, for_size: bool = False) -> float:
    scores = [expit(_odds(one)) if for_size else one.score for one in sections]
    return float(np.quantile(scores, share, weights=_weights(sections), method="inverted_cdf"))


def sides(sections: Sequence[Section]) -> tuple[list[Section], list[Section]]:
    """The benign ones, and the cancers."""
    return [one for one in sections if not one.has_tumor], [one for one in sections if one.has_tumor]


def _thresholds(sections: Sequence[Section]) -> tuple[float, float]:
    benign, cancer = sides(sections)
    present_from = max(_quantile(benign, 1 - FALSE_PRESENT, for_size=True) + 0.005, LEAST_PRESENT)
    return present_from, min(_quantile(benign, CLEARED), MARGIN * _quantile(cancer, FALSE_ABSENT))


def calibrate(sections: Sequence[Section]) -> Calibration:
    """It needs two benign cases and two cancers."""
    without = {
        case: _thresholds([one for one in sections if one.case != case]) for case in {one.case for one in sections}
    }

    def rate(side: Sequence[Section], wrong: Sequence[bool]) -> ErrorRate:
        share = float(np.average(wrong, weights=_weights(side)))
        return ErrorRate(share=share, sections=len(side), cases=len({one.case for one in side}))

    benign, cancer = sides(sections)
    scores = [[_odds(one)] for one in benign + cancer]
    weights = np.concatenate([_weights(benign), _weights(cancer)]) * len({one.case for one in benign})
    fitted = LogisticRegression(C=10).fit(scores, [one.has_tumor for one in benign + cancer], weights)
    present_from, absent_under = _thresholds(sections)
    return Calibration(
        present_from=round(present_from, 4),
        absent_under=round(absent_under, 4),
        organs_left_out=True,
        slope=round(float(fitted.coef_[0, 0]), 4),
        intercept=round(float(fitted.intercept_[0]), 4),
        false_present=rate(benign, [expit(_odds(one)) >= without[one.case][0] for one in benign]),
        false_absent=rate(cancer, [one.score < without[one.case][1] for one in cancer]),
    )
