import pytest

from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.exchange.questions import Question, read_questions


@pytest.fixture
def read(tmp_path):
    def read(text, name="questions.json"):
        (tmp_path / name).write_bytes(text.encode())
        return read_questions(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        '[{"question": "Grade?", "options": ["1", "2"]}, "Tumor?"]',
        '\ufeff[{"Id": 1, "Question": "Grade?", "Choice": [1, 2, 2, "", null]}, {"QUESTION ": " Tumor? "}]',
        '{"questions": [{"question": "Grade?", "options": {"A": 1, "B": 2}}, {"question": "Tumor?", "options": null}]}',
    ],
)
@pytest.mark.parametrize("name", ["questions.json", "questions.txt"])
def test_json(read, text, name):
    assert read(text, name) == [Question("Grade?", ("1", "2")), Question("Tumor?", ())]


def test_text_has_a_question_on_each_line(read):
    questions = read("\ufeff# Breast\r\n1. Is there\xa0tumor? \r\n\r\n- Grade?\r\n2.5 cm or more?", "questions.txt")
    assert questions == [Question("Is there tumor?"), Question("Grade?"), Question("2.5 cm or more?")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "holds no questions"),
        ('["a",]', "not valid JSON.*line 1"),
        ("3", "must hold a list"),
        ('[{"text": "b"}]', "Question 1 .* no text under 'question'"),
        ('[{"question": "a", "options": "yes, no"}]', "options as a list"),
        pytest.param("[" * 5000, "nested", id="nested"),
    ],
)
def test_bad_files_name_the_cause(read, text, cause):
    with pytest.raises(SlideBankError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("1. Grade, overall?\n  a) 1\n  B. 2\n\n2. Tumor?", "questions.txt"),
        ('ID,Question,Options\n1,"Grade, overall?",1; 2\n2,Tumor?,\n', "questions.csv"),
        (
            "\ufeffMy study;;\r\n;;\r\nQUESTION;Option A;Option B\r\nGrade, overall?;1;2\r\n;;\r\nTumor?;;\r\n",
            "questions.csv",
        ),
        ("Question\tA\tB\nGrade, overall?\t1\t2\nTumor?\t\t", "questions.txt"),
    ],
)
def test_tables_and_lettered_options(read, text, name):
    assert read(text, name) == [Question("Grade, overall?", ("1", "2")), Question("Tumor?")]


def test_one_column_as_a_spreadsheet_saves_it(read):
    text = 'Study 7\r\nQuestion\r\n"Tumor, or ""none""?"\r\nFat, if any?\r\n'
    assert read(text, "questions.csv") == [Question('Tumor, or "none"?'), Question("Fat, if any?")]


def test_a_bad_line_is_named_and_the_rest_are_kept(read):
    first, second = read("Grade?\na) 1\nTumor?", "questions.txt")
    assert (first.error.startswith("questions.txt, line 1 has only one option"), second) == (True, Question("Tumor?"))


def test_wsi_vqa(test_data):
    questions = read_questions(test_data / "questions" / "WsiVQA_val.json")
    assert (len(questions), sum(bool(question.options) for question in questions)) == (798, 421)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("C,Question,A,B\nhigh,Grade?,low,middle", "questions.csv"),
        ("Option 10,Option 2,Question,Option 1\nhigh,middle,Grade?,low", "questions.csv"),
        ("Grade?\nb) middle\nC) high\na) low", "questions.txt"),
        ('[{"question": "Grade?", "options": {"C": "high", "a": "low", "B": "middle"}}]', "questions.json"),
        ('[{"B": "middle", "Question": "Grade?", "C": "high", "A": "low", "Answer": "A"}]', "questions.json"),
    ],
)
def test_options_go_by_their_letters(read, text, name):
    assert read(text, name) == [Question("Grade?", ("low", "middle", "high"))]


@pytest.mark.parametrize("body", ["Tumor?", "id,question\n1,Tumor?", '["Tumor?"]'])
def test_a_markdown_fence_is_no_question(read, body):
    assert read(f"```text\n{body}\n```", "questions.txt") == [Question("Tumor?")]
