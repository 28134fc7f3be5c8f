"""Operating points, on made-up predictions whose errors are known."""

import numpy as np
import pytest
from scipy.special import logit

from napari_slidebank.training.operating_points import Predictions, class_points, pattern_points

FIELDS = 40


def predictions(cases: int = 60, fields: int = FIELDS) -> Predictions:
    """Every other case shows the class in five fields, which score 0.8. All other fields score 0.02."""
    case = np.arange(cases).repeat(fields)
    shows = ((case % 2 == 0) & (np.arange(len(case)) % fields < 5))[:, None]
    scores = np.where(shows, 0.8, 0.02)
    return Predictions(
        case.astype(str), case.astype(str), (case % 3).astype(str), shows / 2, scores, shows, logit(scores)
    )


def point_of(table: Predictions):
    return class_points(table, ["necrosis"])["necrosis"]


def test_a_class_or_pattern_that_is_always_right_earns_both_calls():
    table = predictions()
    for point in point_of(table), pattern_points(table, ["nerve"])["nerve"]:
        assert 0.02 < point.absent_under <= point.present_from <= 0.8
        assert (point.present_slides.cases, point.absent_slides.right, point.first_field.right) == (30, 30, 30)


@pytest.mark.parametrize("table", [predictions(cases=20), predictions(fields=10)], ids=["cases", "fields"])
def test_too_few_earn_nothing(table):
    assert (point_of(table).present_from, point_of(table).absent_under) == (None, None)


def test_one_false_field_on_each_other_slide_forfeits_present():
    table = predictions()
    table.probabilities[FIELDS :: 2 * FIELDS] = 0.9
    assert point_of(table).present_from is None


def test_a_pattern_is_suspected_only_where_that_holds_more_often_than_not():
    table = predictions()
    table.patterns[table.case.astype(int) >= 20], table.pattern_logits[table.case.astype(int) >= 20] = (
        False,
        logit(0.455),
    )
    point = pattern_points(table, ["nerve"])["nerve"]
    assert (point.suspected_from, point.first_if_suspected.cases) == (0.46, 10)


def test_a_fold_is_not_judged_at_a_threshold_that_it_chose():
    table = predictions()
    table.probabilities[(table.fold == "0") & (table.case.astype(int) % 2 == 1)] = 0.5  # 0.51 would suit all folds
    point = point_of(table)
    assert point.present_from is None
    assert (point.present_slides.right, point.present_slides.cases) == (30, 40)


def test_a_rare_class_that_is_always_missed_is_never_absent():
    table = predictions(cases=600)
    table.shares[table.case.astype(int) >= 40] = 0
    table.probabilities[:] = 0.02
    assert point_of(table).absent_under is None


def test_many_scans_of_one_case_count_once():
    table = predictions()
    point = point_of(table._replace(case=table.fold))
    assert point.present_from is None
    assert point.first_field.cases == 3


def test_a_field_whose_label_does_not_say_is_not_a_wrong_call():
    table = predictions()
    table.probabilities[FIELDS :: 2 * FIELDS], table.shares[FIELDS :: 2 * FIELDS] = 0.9, np.nan
    assert point_of(table).present_from is not None
