"""Guided looks, and answers of one or two sentences."""

import json
import shutil
from itertools import combinations

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, with_cells, with_patterns
from PIL import Image
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.answer.brief import sentences
from napari_slidebank.cli import app
from napari_slidebank.core.map_card import OperatingPoint, Tally
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.looks import guided_look
from napari_slidebank.report import Checklist, write_report
from napari_slidebank.vocabulary import load_ontology
from napari_slidebank.vocabulary.looks import LANDMARKS, looks

TISSUE, TUMOR = shapely.box(400, 400, 3600, 2600), shapely.Point(1300, 1500).buffer(750)
CLEFT, INFILTRATE = shapely.Point(2080, 1500).buffer(50), shapely.Point(3000, 2000).buffer(250)


@pytest.fixture(scope="module")
def _drawn(tmp_path_factory):
    """Tumor that comes nearest the edge on the left, and has a cleft on its right."""
    shapes = {"stroma": TISSUE - CLEFT, "tumor": TUMOR - CLEFT, "lymphocytes": INFILTRATE}
    bank = drawn_bank(tmp_path_factory.mktemp("looks") / "drawn.slidebank", (4000, 3000), **shapes)
    random = np.random.default_rng(0)
    kinds = (TUMOR, 4000, "epithelial"), (TISSUE - TUMOR, 500, "other"), (INFILTRATE, 9000, "lymphocyte")
    return with_cells(bank, np.concatenate([scatter(*kind, random) for kind in kinds]))


@pytest.fixture
def bank(_drawn, tmp_path):
    return open_bank(shutil.copy(_drawn.path, tmp_path))


def box_of(item):
    x, y, width, height = item["box"]
    return shapely.box(x, y, x + width, y + height)


def test_the_looks_name_only_what_exists():
    signals = load_ontology().signals
    for look in looks().values():
        assert set(look.signals) <= set(signals)
        assert look.names <= {*signals, *LANDMARKS}


def test_every_signal_has_distinct_fields_on_a_real_section(sample_bank):
    view = sample_bank.view
    for signal in view.ontology.signals:
        fields = guided_look(view, signal)
        assert fields, signal
        assert not any(a.box.intersection(b.box) for a, b in combinations(fields, 2)), signal
        assert all(view.tissue_map.tissue[view.grid.squares(one.box)].any() for one in fields), signal


@pytest.mark.parametrize(
    ("question", "signal", "place"),
    [
        ("Any LVI?", "lymphovascular_invasion", CLEFT.centroid),
        ("Are the margins clear?", "margin_involvement", shapely.LineString([(400, 1500), (560, 1500)])),
        ("Is there cholecystitis?", "cholecystitis", INFILTRATE.centroid),
    ],
)
def test_the_first_field_is_where_a_pathologist_would_look(bank, question, signal, place):
    answer = bank.ask(question)
    assert (answer["declined"], answer["look"]) == (True, signal)
    assert box_of(answer["evidence"][0]).covers(place)
    assert [one["box"] for one in answer["evidence"]] == [one["box"] for one in bank.look(signal)["fields"]]


@pytest.mark.parametrize(
    "question", ["What is the HER2 status?", "What is the capital of France?", "Was there LVI in the other block?"]
)
def test_what_no_field_could_show_gets_no_look(bank, question):
    answer = bank.ask(question)
    assert (answer["declined"], answer["look"], answer["evidence"]) == (True, None, [])


def test_a_yes_is_never_offered_for_less_than_was_asked(sample_bank):
    ask = open_bank(sample_bank.path).ask
    assert ask("Is there goblet cell depletion?")["look"] == "goblet_cell_depletion"
    crowded = ask("Are the glands crowded?")
    assert (crowded["declined"], crowded["look"], bool(crowded["evidence"])) == (True, None, True)


@pytest.mark.parametrize("name", ["perineural invasion", "amyloid"])
def test_a_yes_is_evidence_until_it_is_undone(bank, name, tmp_path):
    found = bank.look(name, no=[1], yes=[2])
    assert (found["status"], found["by_user"]) == ("present", True)
    assert [one["call"] for one in found["fields"][:3]] == ["absent", "present", None]
    answer = bank.ask(f"Is there {name}?")
    assert answer["answer"].startswith("Yes")
    assert [one["box"] for one in answer["evidence"] if one["level"] == "patch"] == [found["fields"][1]["box"]]
    bank.export(tmp_path / "all.geojson")
    assert found["fields"][1]["anchor"] in (tmp_path / "all.geojson").read_text()
    bank.undo()
    assert bank.ask(f"Is there {name}?")["declined"]


def test_no_in_every_field_is_not_absent(bank):
    first = bank.look("pni", no=range(1, 13))
    assert (first["status"], first["reason"][:33]) == ("unknown", "Not seen by the user in 12 fields")
    answer = bank.ask("Is there perineural invasion?")
    assert answer["declined"] and "not seen by the user in 12 fields" in answer["answer"]
    assert not any(box_of(a).intersection(box_of(b)).area for a in answer["evidence"] for b in first["fields"])


def test_calls_that_change_the_map_do_not_renumber_the_fields(bank):
    before = bank.look("lymphocytes")
    count = len(before["fields"])
    assert bank.look("lymphocytes", no=range(1, count + 1))["status"] == "unknown"
    after = bank.look("lymphocytes")["fields"]
    assert [(one["box"], one["call"]) for one in after] == [(one["box"], "absent") for one in before["fields"]]


def test_a_look_in_a_region_stays_in_it(bank, tmp_path):
    lower = shapely.box(0, 1800, 4000, 3000)
    (tmp_path / "lower.geojson").write_text(shapely.to_geojson(lower))
    bank.region("Lower", tmp_path / "lower.geojson")
    fields = bank.within("Lower").look("tumor budding")["fields"]
    assert fields and all(lower.contains(box_of(one).centroid) for one in fields)


def test_an_answers_fields_are_exported(bank, tmp_path):
    answer = bank.ask("Is there tumor budding?")
    assert bank.export(tmp_path / "look.geojson", answer=answer) == len(answer["evidence"]) == 12


@pytest.mark.parametrize("calls", [{"yes": [13]}, {"no": [0]}, {"yes": [1], "no": [1]}, {"count": 0}])
def test_a_bad_call_is_refused_and_none_is_kept(bank, calls):
    with pytest.raises(SlideBankError):
        bank.look("tumor budding", **{"no": [2]} | calls)
    assert not any(one["call"] for one in bank.look("tumor budding")["fields"])


@pytest.mark.slow
def test_a_call_from_the_command_line_fills_a_report_and_outlives_a_rebuild(sample, sample_bank, tmp_path):
    arguments = ["look", str(sample_bank.path), "H. pylori", "--no", "1,3-4", "--yes", "2", "--json"]
    found = json.loads(CliRunner().invoke(app, [*arguments, "--sheet", str(tmp_path / "sheet.png")]).stdout)
    assert [one["call"] for one in found["fields"][:5]] == ["absent", "present", "absent", "absent", None]
    assert np.asarray(Image.open(tmp_path / "sheet.png")).std() > 20
    build_bank(sample, sample_bank.path, max_anchors=1)
    report = write_report(sample_bank, Checklist(fields={"helicobacter": None}), Monitor(), rounds=0, clusters=0)
    field = report.field("helicobacter")
    assert (field.value, field.by_user, list(field.evidence[0].box)) == ("Present", True, found["fields"][1]["box"])
    assert sample_bank.store.image(field.evidence[0].id)


def test_a_users_vocabulary_can_say_where_to_look(tmp_path):
    entry = "signals:\n  floaters:\n    look: {power: 10, at: {loose tumor: [tumor, near %s]}}\n"
    (tmp_path / "own.yaml").write_text(entry % "edge")
    assert load_ontology(tmp_path / "own.yaml").signals["floaters"].look.field_um == 512
    (tmp_path / "own.yaml").write_text(entry % "egde")
    with pytest.raises(SlideBankError, match="egde"):
        load_ontology(tmp_path / "own.yaml")


@pytest.mark.parametrize(
    ("question", "start", "measurements"),
    [
        ("Are there at least 100 viable tumor cells for PD-L1?", "Yes", ["tumor_cell_count"]),
        ("What is the tumor proportion score for PD-L1?", "Cannot tell", []),
        ("How much viable tumor is left?", "Tumor area: 1.7", ["tumor_area", "necrosis_share_of_bed"]),
        ("Where is the inflammation worst?", "Lymphocyte density", ["lymphocyte_density"]),
        ("How severe is the chronic inflammation?", "Lymphocyte density", ["lymphocyte_density"]),
        ("How severe is the acute inflammation?", "Cannot tell", []),
        ("Is there enough tumor for NGS?", "Tumor cell share", ["tumor_cell_share", "tumor_cell_count"]),
    ],
)
def test_an_answer_is_short_and_its_method_lies_below(bank, question, start, measurements):
    answer = bank.ask(question)
    assert answer["answer"].startswith(start) and answer["measurements"] == measurements
    assert len([one for one in sentences(answer["answer"]) if one not in ("Yes.", "Cannot tell.")]) <= 2
    for one in bank.measure():
        if one["name"] in measurements:
            assert all(part in answer["details"] and part not in answer["answer"] for part in sentences(one["method"]))


def test_where_to_macrodissect_is_the_outline(bank, tmp_path):
    answer = bank.ask("Where should I macrodissect for at least 60% tumor cells?")
    assert f"{bank.macrodissect(60)['value']:.2f} mm²" in answer["answer"]
    bank.export(tmp_path / "cut.geojson", answer=answer)
    (feature,) = json.loads((tmp_path / "cut.geojson").read_text())["features"]
    assert shapely.geometry.shape(feature["geometry"]).contains(TUMOR.centroid)


def test_only_a_pattern_that_the_model_mostly_misses_is_said_to_be(bank):
    def found_in(scans):
        return OperatingPoint(first_field=Tally(cases=20, right=20), first_if_suspected=Tally(cases=20, right=scans))

    with_patterns(Bank(bank.path), {"glands": found_in(19), "pigment": found_in(2)})
    ask = open_bank(bank.path).ask
    assert "Glands: none seen, which does not rule it out; look at" in ask("Are there glands?")["answer"]
    assert "Pigment: the model misses this too often to say; look at" in ask("Is there pigment?")["answer"]


@pytest.mark.parametrize(
    ("question", "measurement"),
    [("Where is the hot spot?", "cell_density"), ("find the largest focus", "tumor_diameter")],
)
def test_a_place_is_found_by_its_measurement(bank, question, measurement):
    answer = bank.ask(question)
    assert (answer["declined"], answer["measurements"]) == (False, [measurement])


def test_a_distance_is_left_to_the_tool_that_measures_it(bank):
    assert "--plot" in bank.ask("How far are the lymphocytes from the tumor?")["answer"]
    assert "Ruler" in bank.ask("What is the depth of invasion?")["details"]


def test_an_unknown_thing_to_show_is_not_taken_for_a_tissue(bank):
    answer = bank.ask("Show me the zebra")
    assert answer["declined"] and answer["look"] is None and "zebra" in answer["answer"]
