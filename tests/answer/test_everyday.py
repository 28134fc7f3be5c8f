"""Questions and statements as people type them, on a drawn section."""

import contextlib
import json
import shutil

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from measure.drawn import drawn_bank

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.answer.asking import ask as ask_bank
from napari_slidebank.answer.check import check, overall
from napari_slidebank.bank.work import Region
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.language import parse_question, parse_statement, suggestions
from napari_slidebank.vocabulary import definitions, load_ontology


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A tumor of 2 mm on the left of 16 mm²."""
    path, tumor = tmp_path_factory.mktemp("drawn") / "drawn.slidebank", shapely.Point(1800, 2000).buffer(1000)
    bank = drawn_bank(path, stroma=shapely.box(400, 400, 5400, 3600), tumor=tumor)
    name_region(bank, "Core 1", shapely.box(0, 0, 3000, 4000))
    name_region(bank, "Core 2", shapely.box(3000, 0, 6000, 4000))
    return bank


@pytest.fixture(scope="module")
def ask(drawn):
    return open_bank(drawn.path).ask


def test_a_conversation_carries_its_subject_and_its_region(ask):
    assert ask("What is the tumour area in core1?")["answer"].startswith("Tumor area: 3.1")
    second = ask("And in core 2?")
    assert (second["region"], second["read_as"]) == ("Core 2", "What is the tumour area?")
    assert second["answer"].startswith("Tumor area: 0.00")
    ask("Is there tumor?")
    assert ask("How much?")["answer"].startswith("Tumor: 20% of the tissue")
    assert "(Read as: How large is the tumor?)" in ask("how big is it")["answer"]


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("How much of the tissue is not tumor?", "Not tumor: 80%"),
        ("tumor purity?", "Cannot tell. Tumor cell share: not measured"),
        ("Are there tumor foci?", "Yes"),
        ("is ther any tumr", "Yes"),
        ("How much tumor is in this region?", "Cannot tell. No region is chosen. This bank has Core 1, Core 2."),
        ("Is there tumor in core 3?", "Cannot tell. There is no region called core 3."),
        ("Is there more tumor in core 1 than in core 2?", "Core 1 has the most"),
    ],
)
def test_questions(ask, question, start):
    assert ask(question)["answer"].startswith(start)


def test_only_slips_are_corrected():
    slipped = parse_question(load_ontology(), "Waht share is necorsis or lymphoctyes?")
    assert slipped.text == "what share is necrosis or lymphocyte?"
    for question in ("Is there a stoma?", "Is there adenosis?", "Is the capsule thick?"):
        assert parse_question(load_ontology(), question).text == question


@pytest.mark.parametrize(
    ("statement", "verdicts"),
    [
        ("The tumor measures 2 mm.", ["supported"]),
        ("The tumor measures ½ cm.", ["contradicted"]),
        ("The tumor is 1½ cm in greatest dimension.", ["contradicted"]),
        ("The tumor is 5 mm thick.", ["unverifiable"]),
        ("Tumor thickness is 2 mm.", ["unverifiable"]),
        ("The tumor forms nests of 0.2 mm.", ["unverifiable"]),
        ("The stroma is unremarkable.", ["unverifiable"]),
        ("Stroma makes up 60% of the tumor.", ["contradicted"]),
        ("There is no\nTUMOR.", ["contradicted"]),
    ],
)
def test_statements(drawn, statement, verdicts):
    claims = parse_statement(drawn.view.ontology, statement)
    assert [check(drawn.view, claim).verdict for claim in claims] == verdicts


WORDS = "tumor stroma no not is of in and or with than yes 3 1,5 ½ 1½ ² ⅓ ① ٣ "
WORDS += "mm cm % , . ? : ; - / ( ) > x TSR core because \n \udcff"
texts = st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=9).flatmap(
    lambda words: st.sampled_from([" ".join(words), "".join(words)])
)


@pytest.mark.parametrize("examples", [50, pytest.param(400, marks=pytest.mark.slow)])
def test_no_text_gives_a_traceback(drawn, examples):
    @settings(max_examples=examples, deadline=None, derandomize=True)
    @given(texts, st.lists(texts, max_size=3))
    def run(text, options):
        check_and_ask(drawn, text, options)

    run()


def check_and_ask(drawn, text, options):
    for claim in parse_statement(drawn.view.ontology, text):
        assert check(drawn.view, claim).verdict in ("supported", "contradicted", "unverifiable")
    for question in (text, "Is there tumor?", "What is the TSR?"):
        with contextlib.suppress(SlideBankError):
            assert ask_bank(drawn, question, options, Monitor()).answer


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Could you work out the carcinoma:stroma ratio for our TMA paper?", ["stroma_share_of_bed"]),
        ("tumour area and diameter", ["tumor_area", "tumor_diameter"]),
        ("% of this biopsy involved by cancer", ["tumor_share"]),
        ("Is the TSR over 50%?", ["stroma_share_of_bed"]),
        ("How many pieces hold tumor?", ["tissue_pieces"]),
        ("What is the size of the tumor's capsule?", []),
        ("nest diameter of the tumor", []),
        ("tumor area in the left half", []),
        ("What is the tumor size in the whole specimen?", []),
    ],
)
def test_a_measurement_is_found_in_any_wording_and_never_for_something_else(ask, question, names):
    answer = ask(question)
    assert (answer["measurements"], answer["declined"]) == (names, not names)


def test_a_part_is_answered_alone(tmp_path):
    tumor = shapely.Point(1800, 2000).buffer(1000) | shapely.Point(4500, 2000).buffer(400)
    bank = drawn_bank(tmp_path / "two.slidebank", stroma=shapely.box(400, 400, 5400, 3600), tumor=tumor)
    ask = open_bank(bank.path).ask
    assert "focus 2: 0.8" in ask("How big is the 2nd largest focus?")["answer"]
    assert ask("How big is the third focus?")["declined"]
    assert [ask(f"Are there more than {count} tumor foci?")["answer"][:3] for count in (1, 2)] == ["Yes", "No."]
    (size,), (other,) = (
        parse_statement(bank.view.ontology, text) for text in ("The tumor is 2 mm.", "A 0.8 mm focus of tumor.")
    )
    assert check(bank.view, size).evidence[0].box.width == pytest.approx(2000, abs=40)
    assert check(bank.view, other).verdict == "unverifiable"


def test_here_is_what_is_on_the_screen(drawn):
    right = Region(name="the view", geometry=shapely.box(3500, 0, 6000, 4000).wkt)
    assert ask_bank(drawn, "How much tumor is here?", (), Monitor()).answer.startswith("Tumor: 20%")
    assert ask_bank(drawn, "How much tumor is here?", (), Monitor(), here=right).answer.startswith("Tumor: 0%")
    assert ask_bank(drawn, "And necrosis?", (), Monitor()).answer.endswith(
        "(Read as: How much necrosis is there?) (In the view.)"
    )


def test_what_is_declined_or_unfinished_gets_suggestions(ask):
    assert "What is the tumor-stroma ratio?" in ask("stroma ratio of the zorble")["suggestions"]
    assert suggestions("how many tumor fo") == ["How many tumor foci are there?"]
    for name, one in definitions().items():
        assert parse_question(load_ontology(), one.example).amounts[0].measurement_name == name


@pytest.fixture(scope="module")
def two_foci(tmp_path_factory):
    """Foci of 2 mm and 0.6 mm, and no necrosis."""
    tumor = shapely.Point(1800, 2000).buffer(1000) | shapely.Point(4500, 2000).buffer(300)
    path = tmp_path_factory.mktemp("foci") / "foci.slidebank"
    bank = drawn_bank(path, stroma=shapely.box(400, 400, 5400, 3600), tumor=tumor)
    name_region(bank, "Tumor", shapely.box(4000, 0, 6000, 4000))
    name_region(bank, "Core 1", shapely.box(0, 0, 3000, 4000))
    return bank


@pytest.mark.parametrize(
    "statement",
    [
        "All tumor foci are larger than 1 mm.",
        "Both foci are larger than 1 mm.",
        "Tumor is the most abundant tissue.",
        "Tumor and necrosis are not both present.",
    ],
)
def test_what_the_map_does_not_settle_gets_no_verdict(two_foci, statement):
    claims = parse_statement(load_ontology(), statement)
    assert overall(check(two_foci.view, claim) for claim in claims) == "unverifiable"


@pytest.mark.parametrize(
    "question",
    [
        "Are all tumor foci larger than 1 mm?",
        "Is the slide mostly tumor?",
        "Is this fat or tumor?",
        "Is there any tumor other than in core 1?",
        "Is there tumor not in core 1?",
    ],
)
def test_what_is_no_plain_yes_or_no_gets_neither(two_foci, question):
    assert not open_bank(two_foci.path).ask(question)["answer"].startswith(("Yes", "No"))


def test_a_region_named_for_a_tissue_is_asked_about_only_as_a_region(two_foci):
    ask = open_bank(two_foci.path).ask
    assert ask("What is the size of the tumor?")["region"] is None
    assert ask("How much tumor is in region tumor?")["region"] == "Tumor"
    assert open_bank(two_foci.path).within("Core 1").ask("How large?")["region"] == "Core 1"


def test_tumor_without_necrosis_needs_tumor(tmp_path):
    bank = drawn_bank(tmp_path / "a.slidebank", status="absent", stroma=shapely.box(400, 400, 5400, 3600))
    assert open_bank(bank.path).ask("Is there tumor without necrosis?")["answer"].startswith("No")


def test_an_answer_is_exported_for_its_own_focus_and_region(two_foci, tmp_path):
    public = open_bank(shutil.copy(two_foci.path, tmp_path))
    public.export(out := tmp_path / "a.geojson", answer=public.ask("Is focus 2 larger than 0.1 mm?"))
    shapes = [shapely.geometry.shape(one["geometry"]) for one in json.loads(out.read_text())["features"]]
    assert shapely.union_all(shapes).bounds[0] > 4000
    answer = public.ask("What is the tumor bed area in core 1?")
    public.remove_region("Core 1")
    with pytest.raises(SlideBankError, match="no longer"):
        public.export(out, answer=answer)
