import json

import pytest

from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.core.progress import Monitor
from napari_slidebank.language import route
from napari_slidebank.training.scoring.cases import Case, read_cases, rephrased
from napari_slidebank.training.scoring.questions import find_slide, slides_in
from napari_slidebank.vocabulary import load_ontology

HEADER = "ID,Slide,Task,Question,A,B,C,D,Answer\n"


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_cases(tmp_path / name, load_ontology())


@pytest.mark.parametrize("answer", ["B", "b", "(B)", "B.", "B. Negative", "negative"])
def test_reads_slidebench(tmp_path, answer):
    cases = read(tmp_path, "q.csv", f"{HEADER}7,12,ER,What is the ER status?,Positive,Negative,,,{answer}\n")
    assert cases == [Case("12", "What is the ER status?", ("Positive", "Negative"), "Negative", "ER")]


def test_a_letter_names_its_column_even_after_a_blank_one(tmp_path):
    assert read(tmp_path, "q.csv", f"{HEADER}1,1,T,Which?,one,,three,four,C\n")[0].answer == "three"


def test_reads_wsi_vqa(tmp_path):
    entries = [
        {"Id": "P1", "Question": "what grade?", "Choice": ["I", "II"], "Answer": "ii."},
        {"Id": "P1", "Question": "what grade?", "Choice": ["I", "II"], "Answer": "III"},
        {"Id": 2, "Question": "predict survival time?", "Answer": 0},
    ]
    cases = read(tmp_path, "q.json", json.dumps(entries))
    assert [(case.slide, case.answer, case.topic) for case in cases] == [
        ("P1", "II", "tumor_grade"),
        ("P1", "III", "tumor_grade"),
        ("2", "0", "survival"),
    ]


@pytest.mark.slow
def test_reads_and_rewords_the_real_wsi_vqa(test_data):
    ontology = load_ontology()
    cases = read_cases(test_data / "questions/WsiVQA_val.json", ontology)
    assert (len(cases), sum(case.answer in case.options for case in cases)) == (798, 421)
    pairs = list(zip(cases, rephrased(cases), strict=True))
    assert all(a.question != b.question and sorted(a.options) == sorted(b.options) for a, b in pairs)
    assert sum(a.options != b.options for a, b in pairs) > 350
    assert sum(route(ontology, a.question, n=1) == route(ontology, b.question, n=1) for a, b in pairs) > 750


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", HEADER, "holds no questions"),
        ("q.csv", "Slide,Question\n1,Why?\n", "no column named 'answer'"),
        ("q.csv", f"{HEADER}1,,T,Which?,x,y,,,A\n", "line 2 has no slide"),
        ("q.csv", f"{HEADER}1,1,T,Which?,x,,,,A\n", "line 2: Give no options, or from 2"),
        ("q.json", '[{"Id": "1", "Question": "Why?"}]', "Question 1 in q.json has no answer"),
        ("q.json", '["Why?"]', "must be a list of objects"),
        ("q.json", "[{", "not valid JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, name, text, message):
    with pytest.raises(SlideBankError, match=message):
        read(tmp_path, name, text)


def test_finds_slides_by_whole_words(tmp_path):
    for name in ("10.jpg", "2.jpg", "2-old.jpg", "a/TCGA-A2-01A-TS1.x.svs", "b/TCGA-A2-01Z-DX1.y.svs", "1.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    told = []
    found = [find_slide(name, list(slides_in(tmp_path)), Monitor(told.append)) for name in ("1", "2", "tcga-a2")]
    assert [path and path.name for path in found] == [None, "2.jpg", "TCGA-A2-01Z-DX1.y.svs"]
    assert len(told) == 1
