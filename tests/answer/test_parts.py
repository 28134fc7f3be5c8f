"""An answer uses each part of its question, or declines and names the part that it could not use."""

import shutil

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, with_cells, with_patterns
from statuses import with_points

from napari_slidebank import open_bank
from napari_slidebank.analyzers.candidates import call_candidates
from napari_slidebank.answer import counting
from napari_slidebank.answer.asking import answer_question
from napari_slidebank.answer.check import check, overall
from napari_slidebank.answer.measured_judge import MeasuredJudge
from napari_slidebank.bank.tables import TableCard, inputs_of, pack_part
from napari_slidebank.evidence.amounts import Amount, Value
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.language import parse_statement
from napari_slidebank.measure import measure

# The largest core has little tumor, the second has most, and the smallest is the only one with necrosis.
CORES = shapely.box(320, 320, 4320, 1280), shapely.box(320, 1760, 5440, 2400), shapely.box(320, 2880, 2880, 3520)
TUMOR = shapely.box(640, 480, 1280, 1120) | shapely.box(960, 1760, 3520, 2400)
SHAPES = {"stroma": shapely.union_all(CORES), "tumor": TUMOR, "necrosis": shapely.box(960, 2880, 1600, 3520)}


@pytest.fixture(scope="module")
def cores(tmp_path_factory):
    bank = drawn_bank(tmp_path_factory.mktemp("cores") / "cores.slidebank", **SHAPES)
    bank = with_points(bank, "necrosis", "normal_epithelium")
    edit(bank, [Annotation(SHAPES["necrosis"], "necrosis")], learn=False)  # a drawn map has no patch to confirm it
    return bank


@pytest.fixture(scope="module")
def suspected(tmp_path_factory):
    return drawn_bank(tmp_path_factory.mktemp("suspected") / "cores.slidebank", status="unknown", **SHAPES)


def ask(bank, question, *options, force=False):
    return answer_question(bank.view, MeasuredJudge, question, options, force=force)


def verdict(bank, statement):
    return overall(check(bank.view, claim) for claim in parse_statement(bank.view.ontology, statement))


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("Tumor area in piece 1", "Tumor area: 0.41 mm²"),
        ("What is the tumour area of fragment #2?", "Tumor area: 1.64 mm²"),
        ("Tumor area in the second largest piece", "Tumor area: 1.64 mm²"),
        ("What percentage of piece 2 is tumor?", "Tumor: 50%"),
        ("How long is the longest core?", "Core length: 5.1 mm"),
        ("Tumor length in piece 2?", "Tumor length in the cores: 2.6 mm"),
        ("Is there necrosis in the smallest piece?", "Yes"),
        ("Is there necrosis in piece 1?", "No"),
        (
            "Which core has the most tumor?",
            "Piece 2 has the most: 1.64 mm². Tumor area, piece 2: 1.64 mm²; piece 1: 0.41 mm²",
        ),
        ("Which fragment has the least tumour?", "Piece 3 has the least: 0.00 mm²."),
        ("Which piece has the most necrosis?", "Piece 3 has the most: "),
        ("Which core is the longest?", "Piece 2 has the most: "),
        ("How much tumor is in each core?", "Tumor share of the tissue, piece 1: 11%; piece 2: 50%; piece 3: 0%"),
        ("Which cores contain tumor?", "Yes in 2 of 3 pieces: piece 1, piece 2."),
        ("How many pieces have necrosis?", "Yes in 1 of 3 pieces: piece 3."),
        ("Do all cores contain necrosis?", "No, not in every piece."),
        ("Are all cores free of normal epithelium?", "Yes, in each of the 3 pieces."),
        ("Rank the cores by tumor area", "Piece 2 has the most: 1.64 mm²."),
        ("Is at least one core free of necrosis?", "Yes in 2 of 3 pieces"),
        ("How many cores are involved?", "Pieces of tissue: 3. With tumor: 2."),
    ],
)
def test_pieces(cores, question, start):
    assert ask(cores, question).answer.startswith(start)


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Tumor area in piece 7", "no piece 7"),
        ("Is there tumor in fragment 40?", "no piece 40"),
        ("How long is core 2?", "no region called core 2"),
        ("What is the TSR in the second fragment?", "second fragment"),
        ("Tumor area in pieces 1 and 2", "one region or piece at a time"),
        ("Is there tumor outside piece 1?", "one region or piece at a time"),
        ("How far is focus 2 from the edge?", "focus 2"),
        ("What is the average size of the tumor foci?", "average"),
        ("What is the maximum distance from the tumor to the edge?", "maximum"),
        ("Where is the lowest cell density?", "lowest"),
        ("What share of the tumor cells is viable?", "viable"),
        ("What is the cell density in the stroma?", "stroma"),
        ("Tumor area in the hot spot", "hot spot"),
        ("In which core is the tumor largest?", "by piece"),
    ],
)
def test_what_cannot_be_used_is_named(cores, question, named):
    answer = ask(cores, question)
    assert answer.declined
    assert named in answer.reason


def test_options_and_statements_are_about_their_piece_too(cores):
    assert ask(cores, "What is the tumor area in piece 1?", "0.4 mm²", "2 mm²").option == "0.4 mm²"
    assert ask(cores, "How many cores are involved?", "2", "3").option == "2"
    assert verdict(cores, "The tumor area in piece 1 is 0.4 mm².") == "supported"
    assert verdict(cores, "The tumor area in piece 1 is 2 mm².") == "contradicted"
    for statement in ("The tumor area in piece 7 is 2 mm².", "All cores contain tumor.", "Both fragments show tumor."):
        assert verdict(cores, statement) == "unverifiable"


def test_a_conversation_carries_its_piece(cores, tmp_path):
    public = open_bank(shutil.copy(cores.path, tmp_path))
    public.ask("What is the area of tumor in piece 1?")
    assert public.ask("And in piece 2?")["answer"].startswith("Tumor area: 1.64")
    assert public.ask("And necrosis?")["region"] == "piece 2"
    assert public.export(tmp_path / "a.geojson", answer=public.ask("Which core has the most tumor?"))


@pytest.mark.parametrize("question", ["Tumour content for sequencing", "What percent tumor for the gene panel?"])
def test_tumor_content_for_sequencing_is_of_the_cells(cores, question):
    assert ask(cores, question).measurements[0] == "tumor_cell_share"


def test_benign_follows_the_users_word(cores, suspected, tmp_path):
    benign = drawn_bank(tmp_path / "benign.slidebank", status="absent", **SHAPES)
    assert ask(benign, "Is this benign?").answer.startswith("Yes. Tumor: absent")
    assert ask(benign, "Is this malignant?").answer.startswith("No. Tumor: absent")
    assert ask(cores, "Is this benign?").declined
    assert ask(suspected, "Is this benign?").settled_by_tumor_word


def test_a_signal_agrees_with_its_measurement(tmp_path):
    block, random = shapely.box(384, 384, 2944, 2944), np.random.default_rng(0)
    nests = shapely.union_all([shapely.box(x, 640, x + 256, 2688) for x in range(640, 2688, 512)])
    bank = drawn_bank(tmp_path / "tils.slidebank", stroma=block, tumor=nests)
    cells = [scatter(nests, 4000, "epithelial", random), scatter(block - nests, 500, "lymphocyte", random)]
    bank = with_cells(bank, np.concatenate(cells))
    answer = ask(bank, "Are there TILs?")
    assert (answer.answer[:3], answer.measurements) == ("Yes", ("stromal_tils",))
    assert ask(bank, "Are there lymphocytes in the tumor?").answer.startswith("Yes")
    assert verdict(bank, "No TILs are seen.") == "contradicted"
    statuses = {one["signal"]: one["status"] for one in open_bank(bank.path).signals()}
    assert statuses["tumor_infiltrating_lymphocytes"] == "present"
    assert statuses["lymphocytes"] != "absent"
    assert ask(bank, "Are there lymphocytes?").answer.startswith("Yes")
    bank.review("tumor_infiltrating_lymphocytes", "absent")
    assert ask(bank, "Are there TILs?").answer.startswith("No")


def test_suspected_tumor_is_neither_yes_nor_no(suspected):
    answer = ask(suspected, "Is there tumor?", "yes", "no")
    assert (answer.declined, answer.option, answer.settled_by_tumor_word) == (True, None, True)
    assert "mm² is suspected" in answer.answer
    assert ask(suspected, "Is there tumor?", "yes", "no", force=True).option == "yes"


def test_a_provisional_figure_is_given_and_chooses_nothing(suspected):
    answer = ask(suspected, "How large is the tumor?")
    assert answer.answer.startswith("If this is tumor, the largest tumor focus is 2.6 mm")
    assert (answer.provisional, answer.measurements, answer.settled_by_tumor_word) == (True, ("tumor_diameter",), True)
    options = "0.5 mm", "2.5 mm", "9 mm"
    answer = ask(suspected, "How large is the tumor?", *options)
    assert (answer.option, answer.measurements, "2.6 mm" in answer.answer) == (None, ("tumor_diameter",), True)
    assert ask(suspected, "How large is the tumor?", *options, force=True).option == "2.5 mm"


@pytest.mark.parametrize(
    "statement",
    ["There is tumor.", "There is no tumor.", "The tumor is 2.6 mm.", "The tumor is 20 mm.", "Tumor makes up 90%."],
)
def test_suspected_tumor_settles_no_statement(suspected, statement):
    assert verdict(suspected, statement) == "unverifiable"


def test_suspected_tumor_may_be_the_most_abundant_tissue(tmp_path):
    shapes = {"stroma": shapely.box(320, 320, 4320, 3520), "tumor": shapely.box(320, 320, 3520, 3520)}
    bank = drawn_bank(tmp_path / "mostly.slidebank", status="unknown", **shapes)
    assert verdict(bank, "Stroma is the most abundant tissue.") == "unverifiable"
    assert "most abundant" not in ask(bank, "What is the most abundant tissue?").answer


def test_a_mitotic_count_in_a_part_of_the_tumor_settles_no_statement(tmp_path):
    bank = drawn_bank(tmp_path / "a.slidebank", tumor=shapely.box(640, 640, 3840, 2560))
    tiles, settings = np.argwhere(np.ones((12, 12))) + 5, bank.view.settings
    card = TableCard(analyzer="", version="", inputs=inputs_of(settings), types=("candidate",), scored=True)
    found = pack_part(tiles, np.array([[1000, 1000, 0, 0.9]]))
    bank.store.put({"tables/mitoses/card": card, "tables/mitoses/found/all": found})
    call_candidates(bank, "mitoses", [(1000, 1000)])
    assert measure(bank.view, "mitotic_count").provisional
    assert verdict(bank, "There are 20 mitoses per mm2.") == "unverifiable"


def test_specks_of_suspected_tumor_are_not_graded(tmp_path):
    shapes = {"stroma": shapely.box(320, 320, 4320, 3520), "tumor": shapely.box(640, 640, 1024, 1024)}
    bank = with_patterns(drawn_bank(tmp_path / "a.slidebank", status="unknown", **shapes), glands=shapes["tumor"])
    answer = ask(bank, "What is the colorectal grade?")
    assert answer.declined and answer.settled_by_tumor_word and "too little to grade" in answer.answer
    bank.set_has_tumor(True)
    assert ask(bank, "What is the colorectal grade?").answer.startswith("Colorectal grade 1")


@pytest.mark.parametrize("status", ["present", "unknown"])
def test_a_question_looks_for_mitoses_in_2_mm2_of_the_densest_tumor(tmp_path, monkeypatch, status):
    solid, strips = shapely.box(3520, 640, 5440, 2560), [shapely.box(x, 640, x + 192, 3200) for x in (640, 1152, 1664)]
    tumor, searched = shapely.union_all([solid, *strips]), []
    bank = drawn_bank(tmp_path / "a.slidebank", status=status, stroma=shapely.box(320, 320, 5760, 3520), tumor=tumor)
    monkeypatch.setattr(counting, "analyze_unasked", lambda bank, *_: searched.append(bank.view.region) or "No slide.")
    open_bank(bank.path).ask("What is the mitotic count?")
    part = shapely.from_wkt(searched[0].geometry)
    assert part.area == pytest.approx(2e6, rel=0.02) and solid.buffer(16).contains(part)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("size of the largest fragment", "diameter: 4.1 mm."),
        ("piece 3 in mm?", "diameter: 2.6 mm."),
        ("size of each fragment", "piece 2: 5.2 mm"),
        ("How big is the biopsy?", "Pieces of tissue: 3"),
        ("How much tumor is in the short core?", "not known which is the “short core”"),
        ("Is the scan sharp?", "No tissue was found out of focus"),
        ("How much benign liver is there?", "Read as: How much normal epithelium"),
        ("How much pancreas or ghost tubes?", "“pancreas, ghost tubes”"),
        ("Is there acinar cell carcinoma?", "Acinar cell carcinoma: not assessed"),
        ("Does the tumor extend to the outer stroma?", "chosen for tumor beside stroma"),
        ("Is this a PEComa or an XYZ?", "chosen for the most tumor-like tissue"),
    ],
)
def test_a_question_is_not_taken_for_another(cores, question, said):
    assert said in ask(cores, question).answer


@pytest.mark.parametrize(
    "question",
    [
        "Is this the patient's tumor?",
        "Is the tumor labelled correctly?",
        "Is the tumor well sampled?",
        "Did the pathologist report tumor?",
        "Is there normal liver?",
    ],
)
def test_that_there_is_tumor_does_not_answer_everything(cores, question):
    assert ask(cores, question).declined


def test_a_tissues_share_is_marked_provisional_itself_and_brings_in_no_tumor(cores, suspected):
    assert ask(suspected, "How much stroma?").answer == "Stroma: 72% of the tissue (provisional)."
    assert "of the tissue (provisional). Stroma share of the tumor bed" in ask(cores, "How much stroma?").answer


def test_the_users_own_class_and_finding_reach_the_answers(tmp_path):
    bank = with_patterns(drawn_bank(tmp_path / "a.slidebank", **SHAPES), crush=CORES[2])
    edit(bank, [Annotation(CORES[2], "keratin")], learn=False)
    assert ask(bank, "How much of the tissue is keratin?").answer == "Keratin: 19% of the tissue."
    described = ask(bank, "Describe this slide").answer
    assert "keratin" in described and "crush" not in described
    open_bank(bank.path).review("herpes", "present")
    answer = open_bank(bank.path).ask("Is this CMV or herpes?")["answer"]
    assert answer == "Herpes: present, by the user's review. CMV: not assessed."


@pytest.mark.parametrize(("right", "size"), [(3520, "at least 2.6"), (4000, "is 2.6")])
def test_a_bank_of_a_region_says_so_and_a_cut_focus_may_be_larger(tmp_path, right, size):
    bank = drawn_bank(tmp_path / "a.slidebank", **SHAPES)
    bank.store.put({"settings": bank.view.settings.model_copy(update={"region": shapely.box(0, 0, right, 4000).wkt})})
    bank = Bank(bank.path)
    assert f"{size} mm across in the region examined" in ask(bank, "How big is the tumor?").answer
    assert ask(bank, "What share is tumor?").answer.endswith("(In the region examined.)")
    assert bank.view.record.summary.startswith("In the region examined: ")
    verdicts = [verdict(bank, f"The tumor is {bound} mm.") for bound in ("over 1", "over 9", "under 9", "under 1")]
    unsure = ["unverifiable"] * 2 if "least" in size else ["contradicted", "supported"]
    assert verdicts == ["supported", *unsure, "contradicted"]


def test_an_interval_whose_ends_read_alike_is_left_out():
    texts = [Amount.of("", "%", Value(5, ends)).text for ends in ((4.9, 5.1), (4, 6))]
    assert texts == ["5%", "5% (4 to 6)"]
