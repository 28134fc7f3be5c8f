"""What an evaluation on sections reports."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from sklearn.metrics import roc_auc_score

from ...bank.records import Record, Status
from .shares import Share, table


class SectionOutcome(Record):
    slide: str
    case: str
    has_tumor: bool
    status: Status  # by the model's thresholds, whether or not it has earned that call
    score: float  # the slide statistic
    tumor_share: float
    suspicious_share: float
    # The rest is with the word that there is tumor.
    tumor_fields: tuple[bool, ...] = ()  # whether each was called tumor
    other_fields: tuple[bool, ...] = ()
    dice: float | None = None
    dice_of_everything: float | None = None
    area_range: float | None = None  # over changed copies, as a share of their mean


class SetScores(Record):
    """Each case weighs the same. What a set has no truth for is None."""

    sections: int
    cases: int
    statuses: dict[str, dict[Status, int]]  # counts of benign and of cancer sections
    benign_present: Share | None
    benign_absent: Share | None
    benign_tissue_called_tumor: float | None
    benign_tissue_suspicious: float | None
    cancer_present: Share | None
    cancer_absent: Share | None
    auc: float | None
    tumor_fields_found: Share | None
    other_fields_called: Share | None
    dice: float | None
    dice_of_everything: float | None
    area_range: float | None

    def describe(self, name: str) -> str:
        counts = [(kind.capitalize(), *row.values()) for kind, row in self.statuses.items() if any(row.values())]
        measures = [  # each with its format, and the result of calling everything tumor
            ("Benign: tumor present", self.benign_present, "", "100%"),
            ("Benign: tumor absent", self.benign_absent, "", "0%"),
            ("Benign: tissue called tumor", self.benign_tissue_called_tumor, ".1%", "100%"),
            ("Benign: tissue suspicious", self.benign_tissue_suspicious, ".1%", "0%"),
            ("Cancer: tumor present", self.cancer_present, "", "100%"),
            ("Cancer: tumor absent", self.cancer_absent, "", "0%"),
            ("Cancer against benign, AUC", self.auc, ".2f", "0.50"),
            ("Told of tumor: tumor fields found", self.tumor_fields_found, "", "100%"),
            ("Told of tumor: other fields called", self.other_fields_called, "", "100%"),
            ("Told of tumor: Dice", self.dice, ".2f", f"{self.dice_of_everything or 0:.2f}"),
            ("Told of tumor: range of its area over copies", self.area_range, ".1%", "0%"),
        ]
        rows = [(label, format(value, form), trivial) for label, value, form, trivial in measures if value is not None]
        return (
            f"{name}: {self.sections} sections of {self.cases} cases\n\n"
            f"{table(('By its thresholds', 'present', 'unknown', 'absent'), counts)}\n\n"
            f"{table(('Measure', 'Result', 'Calling everything tumor'), rows)}"
        )


class SectionResults(Record):
    sets: dict[str, SetScores]
    outcomes: list[SectionOutcome]
    fitted_cases: list[str]  # not scored
    skipped: dict[str, str]  # with the reason
    contact_sheet: str

    def describe(self) -> str:
        notes = ["Each case weighs the same. In brackets: 95% intervals, by the number of cases."]
        if self.fitted_cases:
            notes.append(f"Not scored, since the model was fitted on them: {len(self.fitted_cases)} cases.")
        notes += [f"Left out: {slide}. {reason}" for slide, reason in self.skipped.items()]
        notes.append(f"The worst mistakes: {self.contact_sheet}")
        return "\n\n".join([*(scores.describe(name) for name, scores in self.sets.items()), "\n".join(notes)])


def _case_means(values: Iterable[tuple[str, float | None]]) -> list[float]:
    by_case = defaultdict(list)
    for case, value in values:
        if value is not None:
            by_case[case].append(value)
    return [fmean(own) for own in by_case.values()]


def _mean(values: Iterable[tuple[str, float | None]]) -> float | None:
    return round(fmean(means), 4) if (means := _case_means(values)) else None


def _share(values: Iterable[tuple[str, float]]) -> Share | None:
    """Its interval counts cases, not the sections or fields in them."""
    return Share.of(means) if (means := _case_means(values)) else None


def _auc(outcomes: Sequence[SectionOutcome]) -> float:
    sections = Counter((one.case, one.has_tumor) for one in outcomes)
    truth, weights = [one.has_tumor for one in outcomes], [1 / sections[one.case, one.has_tumor] for one in outcomes]
    return round(float(roc_auc_score(truth, [one.score for one in outcomes], sample_weight=weights)), 4)


def score_set(outcomes: Sequence[SectionOutcome]) -> SetScores:
    benign, cancer = ([one for one in outcomes if one.has_tumor == truth] for truth in (False, True))
    statuses: tuple[Status, ...] = ("present", "unknown", "absent")
    return SetScores(
        sections=len(outcomes),
        cases=len({one.case for one in outcomes}),
        statuses={
            name: {status: sum(one.status == status for one in side) for status in statuses}
            for name, side in (("benign", benign), ("cancer", cancer))
        },
        benign_present=_share((one.case, one.status == "present") for one in benign),
        benign_absent=_share((one.case, one.status == "absent") for one in benign),
        benign_tissue_called_tumor=_mean((one.case, one.tumor_share) for one in benign),
        benign_tissue_suspicious=_mean((one.case, one.suspicious_share) for one in benign),
        cancer_present=_share((one.case, one.status == "present") for one in cancer),
        cancer_absent=_share((one.case, one.status == "absent") for one in cancer),
        auc=_auc(outcomes) if benign and cancer else None,
        tumor_fields_found=_share((one.case, called) for one in cancer for called in one.tumor_fields),
        other_fields_called=_share((one.case, called) for one in cancer for called in one.other_fields),
        dice=_mean((one.case, one.dice) for one in cancer),
        dice_of_everything=_mean((one.case, one.dice_of_everything) for one in cancer),
        area_range=_mean((one.case, one.area_range) for one in cancer),
    )
