import pytest

from napari_slidebank.training.scoring.cases import Case
from napari_slidebank.training.scoring.matching import score
from napari_slidebank.training.scoring.shares import interval
from napari_slidebank.vocabulary import load_ontology

DESCRIBE, SIZE = "Describe the slide.", "How large is the tumor?"


@pytest.mark.parametrize(
    ("question", "reference", "said", "expected"),
    [
        (DESCRIBE, "Tumor with necrosis.", "There is adenocarcinoma.", 0.5),
        (DESCRIBE, "Adenocarcinoma.", "There is tumor.", 0),
        (DESCRIBE, "Tumor. No necrosis.", "Carcinoma without necrosis [x=1 y=2].", 1),
        (DESCRIBE, "No necrosis.", "There is stroma.", 0),
        (DESCRIBE, "No necrosis.", "No extensive necrosis.", 0),
        (DESCRIBE, "Necrosis.", "There may be necrosis.", 0),
        (DESCRIBE, "Necrosis.", "Necrosis: not assessed.", 0),
        (DESCRIBE, "Necrosis.", "There is necrosis. There is no necrosis.", 0),
        (DESCRIBE, "There is fat. There is tumor.", "3 mm² of tissue, mapped as stroma 60%, adipose tissue 40%.", 0.5),
        ("Which tissue is most abundant?", "Stroma", "Mapped as stroma 45%, tumor 30%.", 1),
        ("Which tissue is most abundant?", "Tumor", "Mapped as stroma 45%, tumor 30%.", 0),
        (SIZE, "2 cm", "The largest tumor focus is 18.5 mm across on this section.", 1),
        (SIZE, "2 cm", "The largest tumor focus is 2.0 mm across on this section.", 0),
        ("Is there tumor?", "yes", "Yes. Voted by a model.", 1),
        ("Is there tumor?", "no", "Yes. Voted by a model.", 0),
        ("Is there tumor?", "no", "No (forced; tumor: not assessed)", 1),
        ("Could you predict her2?", "Positive", "It is positive.", 1),
        ("Could you predict her2?", "Positive", "It is not positive.", 0),
        ("Could you predict vital_status?", "Alive", "Dead", 0),
        ("Could you predict survival time?", "216", "Unclear [x=216 y=3].", 0),
        ("Could you predict histological_type?", "Infiltrating Ductal Carcinoma", "Invasive ductal carcinoma.", 1),
    ],
)
def test_an_open_answer_earns_the_claims_that_it_matches(question, reference, said, expected):
    assert score(load_ontology(), Case("1", question, (), reference, "topic"), said) == expected


@pytest.mark.parametrize(("right", "expected"), [(0, (0, 0.1611)), (7, (0.1812, 0.5671)), (20, (0.8389, 1))])
def test_the_interval_is_wilsons(right, expected):
    assert interval([1] * right + [0] * (20 - right)) == pytest.approx(expected, abs=1e-4)


def test_answers_that_go_together_count_as_fewer():
    scores = [1] * 20 + [0] * 20
    assert interval(scores, list("abcd") * 10) == interval(scores)
    assert interval(scores, sorted("abcd" * 10)) == pytest.approx((0.061, 0.939), abs=1e-3)
