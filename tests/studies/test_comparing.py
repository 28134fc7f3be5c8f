"""Comparing groups: the arithmetic on made-up digests, against p-values worked out by hand, and the wordings."""

import itertools
from pathlib import Path

import pytest
from PIL import Image

from napari_slidebank import SlideBankError
from napari_slidebank.core.progress import Monitor
from napari_slidebank.language import parse_comparison
from napari_slidebank.studies.asking import ask_study
from napari_slidebank.studies.digest import Digest, Number
from napari_slidebank.studies.listing import Entry
from napari_slidebank.studies.readable import Table
from napari_slidebank.studies.saving import write_plot
from napari_slidebank.studies.table import study_rows
from napari_slidebank.vocabulary import definitions, load_ontology
from napari_slidebank.vocabulary.stains import stains

HIGHER = "Is tumor cell share higher in arm A than in B?"
SERIAL = itertools.count()


def slide(case, arm, value, weight=100, marker=None, name=None, **signals):
    number = value if isinstance(value, Number) else Number(value=value, weight=weight)
    numbers = dict.fromkeys(definitions(), Number(value=None, applies=False))
    numbers[name or ("positive_share" if marker else "tumor_cell_share")] = number
    digest = Digest.model_construct(
        numbers=numbers,
        signals=signals,
        stain=marker or "H&E",
        kind="nuclear" if marker else "he",
        is_he=not marker,
        regions={},
        warnings=(),
        edited="",
        models="",
    )
    path = Path(f"{next(SERIAL)}.svs")
    return Entry(path, path.with_suffix(".slidebank"), digest, "built", columns={"case": str(case), "arm": arm})


def arms(paired=False, **groups):
    return [
        slide(case if paired else f"{arm}{case}", arm, value)
        for arm, own in groups.items()
        for case, value in enumerate(own)
    ]


def ask(entries, question=HIGHER):
    return ask_study(entries, question, Monitor())


def test_two_groups_and_the_direction():
    entries = arms(A=[50, 60, 70, 80], B=[10, 20, 30, 40])
    answer = ask(entries)
    assert answer.answer == (
        "Yes. Tumor cell share is higher in arm A than in arm B: arm A, median 65% (n = 4); "
        "arm B, median 25% (n = 4); Mann–Whitney U test, p = 0.029."
    )
    assert answer.comparison.p == pytest.approx(2 / 70)
    for question, opening in {
        "Is tumor cell share lower in arm A than in B?": "No. Tumor cell share is higher in arm A",
        "Is tumor cell share higher in arm B?": "No. Tumor cell share is lower in arm B",
        "Compared with arm A, is tumor purity lower in B?": "Yes. Tumor cell share is lower in arm B",
        "Which arm has the lower tumor cell share?": "Tumor cell share is higher in arm A",
        "Is tumor cell share the same in both arms?": "No. ",
        "Is survival longer in arm A than in B?": "The study has no measurement or finding called “survival”",
    }.items():
        assert ask(entries, question).answer.startswith(opening)


def test_no_yes_or_no_without_a_difference():
    answer = ask(arms(A=[20, 40, 60, 80], B=[10, 30, 50, 70]))
    assert answer.answer.startswith("These cases do not show a difference") and answer.comparison.higher is None
    assert "nothing to test" in ask(arms(A=[0] * 5, B=[0] * 5)).answer


def test_many_slides_of_few_cases_are_too_few():
    entries = [
        slide(arm + case, arm, base + n) for arm, base in (("A", 80), ("B", 10)) for case in "123" for n in range(9)
    ]
    answer = ask(entries)
    assert (answer.comparison.p, [one.n for one in answer.comparison.groups]) == (None, [3, 3])
    assert "too few cases" in answer.answer and "p =" not in answer.answer


def test_what_is_missing_is_named_and_never_zero():
    entries = [
        slide("sum", "A", 10, weight=100),
        slide("sum", "a", 50, weight=300),
        slide("half", "A", 90),
        slide("half", "A", Number(value=None, reason="Undecided.", provisional=True)),
        Entry(Path("gone.svs"), None, None, "failed", columns={"case": "gone", "arm": "B"}),
        slide("stray", "N/A", 5),
    ]
    answer = ask(entries)
    (a, b), left_out = answer.comparison.groups, {one.name: one.left_out for one in answer.comparison.left_out}
    assert (a.n, a.median, b.n, b.median) == (1, 40, 0, None)
    assert a.points[0].slides[0].name == entries[1].name
    assert left_out == {"half": "provisional", "gone": "missing", "stray": "no group"}
    assert "Provisional, and left out (1): half in A." in answer.details


def test_slides_whose_case_is_not_given_are_not_one_case():
    entries = [slide("NA", "A", 10), slide("NA", "A", 30), slide("1", "NA", 50), slide("2", "NA", 70)]
    assert [row["tumor_cell_share"] for row in study_rows(entries, "case").rows] == [10, 30, 50, 70]
    assert [row["tumor_cell_share"] for row in study_rows(entries, "arm").rows] == [20, 60]
    answer = ask([*entries, slide("3", "B", 5)])
    assert answer.comparison.groups[0].n == 2 and "one case each (2)" in " ".join(answer.details)


def test_the_same_cases_in_both_groups_are_paired():
    before = [10, 25, 40, 55, 70, 85]
    entries = [
        *arms(paired=True, A=[value + 1 + n for n, value in enumerate(before)], B=before),
        slide("alone", "B", 99),
    ]
    found = ask(entries[::-1][:7] + entries[:6]).comparison
    assert (found.test, found.p, found.higher) == ("Wilcoxon signed-rank test", pytest.approx(2 / 64), "A")
    assert [one.name for one in found.left_out] == ["alone"]
    assert "too few cases" in ask(entries[1:]).answer
    mostly_apart = ask([*arms(A=[5, 6, 7, 8], B=[1, 2, 3, 4]), slide("both", "A", 0), slide("both", "B", 9)]).comparison
    assert (mostly_apart.paired, mostly_apart.p) == (False, pytest.approx(2 / 70))


def test_more_than_two_groups():
    groups = {"A": [1, 2, 3, 4, 5, 6], "B": [7, 8, 9, 10, 11, 12], "C": [13, 14, 15, 16, 17, 18]}
    apart = ask([*arms(**groups), slide("x", "D", 50)], "Does tumor cell share differ by arm?")
    assert apart.comparison.p == pytest.approx(0.000511, rel=0.01)  # H = 15.16
    assert apart.answer.startswith("Yes. The groups differ") and "not in the test: D." in " ".join(apart.details)
    paired = ask(arms(paired=True, **groups), "Is tumor cell share higher in arm C?")
    assert (paired.comparison.test, paired.comparison.p) == ("Friedman test", pytest.approx(0.002479, rel=0.01))
    assert paired.answer.startswith("The groups differ")
    assert [one.name for one in ask(arms(**groups)).comparison.groups] == ["A", "B"]


def test_findings_are_counted_and_unknown_is_not_absent():
    def entries(paired, **groups):
        return [
            slide(case if paired else f"{arm}{case}", arm, 1, necrosis=status)
            for arm, status in groups.items()
            for case in range(6)
        ]

    question = "Is necrosis more common in arm A than in B?"
    answer = ask([*entries(False, A="present", B="absent"), slide("?", "B", 1)], question)
    assert answer.answer.startswith(
        "Yes. Necrosis is more often present in arm A than in arm B: arm A, 6 of 6; arm B, 0 of 6"
    )
    assert answer.comparison.p == pytest.approx(2 / 924) and len(answer.comparison.left_out) == 1
    paired = ask(entries(True, A="absent", B="present"), question).comparison
    assert (paired.test, paired.p, paired.higher) == ("exact McNemar test", pytest.approx(2 / 64), "B")
    three = ask(entries(False, A="present", B="absent", C="absent"), "Compare how often necrosis is present by arm")
    assert three.comparison.p == pytest.approx(3 / 18564, abs=1e-4)


def test_markers_are_never_pooled():
    entries = [
        slide(1, "A", 10, 100, "ER"),
        slide(1, "A", 50, 300, "er"),
        slide(1, "A", 90, 100, "PR"),
        slide(2, "B", 70, 100, "PR"),
    ]
    first, second = (found := study_rows(entries, "case")).rows
    assert [first[f"positive_share{end}"] for end in ("", ":ER", ":PR")] == [None, 40, 90]
    assert second["positive_share:ER"] is None
    assert {one.marker: [number.value for number in own] for one, own in Table(*found).numbers.items()} == {
        "ER": [40, None],
        "PR": [90, 70],
    }
    compared = ask(entries, "Is ER positivity higher in arm A than B?").comparison
    assert [one.median for one in compared.groups] == [40, None] and compared.left_out[0].text == "It has no ER slide."
    with pytest.raises(SlideBankError, match="Name the marker"):
        ask(entries, "Is the positive share higher in arm A than B?")


def test_a_plot_is_saved(tmp_path):
    entries = arms(paired=True, **{"A": [5, 6], "$\\B$": [1, 2]})
    found = ask(entries, "Compare tumor cell share by arm").comparison
    write_plot(entries, found, tmp_path / "plot.png")
    assert Image.open(tmp_path / "plot.png").width > 1000
    with pytest.raises(SlideBankError, match=r"must end in \.png, \.pdf or \.svg"):
        write_plot(entries, found, tmp_path / "plot.xlsx")


COLUMNS = {
    "arm": ["A", "B"],
    "treatment": ["treated", "control"],
    "time": ["pre", "post"],
    "responder": ["yes", "no"],
    "tumor": ["yes", "no"],
    "kind": ["tumor", "normal"],
    "sex": ["F", "M"],
    "grade": ["1", "2", "3"],
    "ER": ["+", "-"],
}


@pytest.mark.parametrize(
    ("question", "read"),
    [
        ("is the tumour cell percentage lower in b than in a", "B A lower tumor_cell_share"),
        ("Does arm A have a higher tumor purity than arm B?", "A B higher tumor_cell_share"),
        ("Is a higher share of tumor cells seen in B than in A?", "B A higher tumor_cell_share"),
        ("Compared to B, does arm A have more tumor?", "A B higher tumor_share"),
        ("Does the tumor area of arm B exceed that of arm A?", "B A higher tumor_area"),
        ("Is tumor area higher in cases from arm A?", "A higher tumor_area"),
        ("Is tumor area above average in A?", "A higher tumor_area"),
        ("Is tumor area higher than in controls?", "control lower tumor_area"),
        ("Is tumor area not higher in arm A than B?", "A B None tumor_area"),
        ("Is tumor area higher in arm A or B?", "A B None tumor_area"),
        ("Is there a difference in TILs between arms A and B?", "A B differs stromal_tils"),
        ("Are tumors larger in treated than control cases?", "treated control higher tumor_diameter"),
        ("Does tumor share fall from before to after?", "post pre lower tumor_share"),
        ("Do responders have fewer lymphocytes than non-responders?", "yes no lower lymphocyte_density"),
        ("Tumor area by responder", "None tumor_area"),
        ("Is tumor cell share higher in tumor than normal tissue?", "tumor normal higher tumor_cell_share"),
        ("Is the mitotic count higher in grade 3 than in grade 1?", "3 1 higher mitotic_count"),
        ("Is Ki-67 higher in ER-negative tumors than in ER+ ones?", "- + higher ki67_index"),
        ("Are arm A cases less likely to have necrosis than arm B?", "A B lower necrosis"),
        ("Is tumor area higher in arm A than B among women?", "A B higher tumor_area F"),
        ("Is tumor area higher in arm A than B among smokers?", "A B higher None"),
        ("Is tumor share higher in arm A than B by 10%?", "A B higher None"),
        ("Is the Ki-67 hot spot higher in arm A than B?", "A B higher None"),
        ("Which slides in arm B have more than 30% tumor cells?", None),
        ("Is the tumor share above 30% in arm A?", None),
        ("Is there more stroma than tumor in arm A?", None),
        ("Where is the largest tumor in arm A?", None),
        ("Which slides with tumor have necrosis?", None),
        ("What grade is it?", None),
    ],
)
def test_wordings(question, read):
    one = parse_comparison(load_ontology(), question, COLUMNS)
    parts = one and (*one.groups, one.asks, one.measurement or one.signal, *one.chosen.values())
    assert (parts and " ".join(map(str, parts))) == read


@pytest.mark.parametrize("groups", ["arm A than in C", "arm C than in A"])
def test_a_group_that_the_study_lacks_is_not_taken_for_another(groups):
    with pytest.raises(SlideBankError, match="no arm C; it has A, B"):
        parse_comparison(load_ontology(), f"Is tumor area higher in {groups}?", COLUMNS | {"block": ["A", "C"]})


@pytest.mark.parametrize(
    ("subject", "name"),
    [("CD8 density higher", "positive_density"), ("cd8 staining stronger", "h_score"), ("CD3 density higher", None)],
)
def test_a_marker_names_its_measurement(subject, name):
    markers = {"CD8": stains()["membrane"]}
    assert parse_comparison(load_ontology(), f"Is {subject} in arm A than B?", COLUMNS, markers).measurement == name
