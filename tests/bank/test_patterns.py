"""A pattern is a signal, with a status only where that is earned or the user's."""

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, value, with_cells, with_patterns
from mosaics import Truth
from statuses import EARNED

from napari_slidebank import open_bank
from napari_slidebank.bank.work import Region
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.core.map_card import OperatingPoint
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.search.searching import search
from napari_slidebank.exchange.geojson import bank_features
from napari_slidebank.language import parse_claims, route
from napari_slidebank.vocabulary import load_ontology

TISSUE, LEFT, RIGHT = (
    shapely.box(320, 320, 3840, 2240),
    shapely.box(640, 640, 1600, 1600),
    shapely.box(2560, 640, 3200, 1280),
)
SPECK = shapely.box(2560, 640, 2624, 704)


@pytest.fixture
def drawn(tmp_path):
    def drawn(points=None, **shapes):
        bank = drawn_bank(tmp_path / "drawn.slidebank", (4096, 2560), "absent", normal_epithelium=TISSUE)
        return with_patterns(bank, points, **shapes)

    return drawn


def area(bank, name):
    return bank.view.extents[name].area_mm2


def test_without_a_point_it_is_suspected_with_an_area_and_fields_until_the_user_confirms_it(drawn):
    bank = drawn(glands=LEFT)
    public = open_bank(bank.path)
    found = {one["signal"]: one for one in public.signals()}
    assert (found["glands"]["status"], found["glands"]["impression"]) == ("unknown", "suspected")
    assert (found["nerve"]["impression"], found["nerve"]["evidence"]) == ("none_seen", [])
    assert found["glands"]["area_mm2"] == pytest.approx(LEFT.area / 1e6, rel=0.35)
    assert len(found["glands"]["evidence"]) == 6
    assert all(LEFT.contains(shapely.Point(one.box.center)) for one in bank.view.findings["glands"].evidence)
    assert public.ask("Are there glands?")["declined"] and public.ask("How much is glandular?")["provisional"]

    confirmed = public.review("glands", "present")
    assert (confirmed["status"], confirmed["model_status"], len(confirmed["evidence"])) == ("present", "unknown", 6)
    assert public.ask("Are there glands?")["answer"].startswith("Yes")


def test_each_call_needs_its_own_threshold(drawn):
    doubted = OperatingPoint(suspected_from=0.95)
    bank = drawn({"glands": EARNED, "nerve": EARNED, "fold": doubted}, glands=LEFT, fold=SPECK)
    shown = [bank.view.findings[name].shown_status for name in ("glands", "nerve", "fold", "ink")]
    assert shown == ["present", "absent", "None seen", "None seen"]
    assert bank.view.within(Region(name="Right", geometry=RIGHT.wkt)).findings["glands"].status == "absent"


def test_those_that_a_builds_vision_language_model_did_not_assess_are_left_to_the_network(drawn):
    bank = drawn({"glands": EARNED}, glands=LEFT, nerve=RIGHT)
    bank.store.put({"settings": bank.view.settings.model_copy(update={"vlm": "a-model"})})
    assert [bank.view.findings[name].shown_status for name in ("glands", "nerve")] == ["present", "Suspected"]
    assert bank.view.findings["nerve"].evidence and area(bank, "nerve")


def test_one_field_alone_is_only_a_suspicion(drawn):
    bank = drawn({"glands": EARNED}, glands=shapely.box(2560, 640, 2688, 768))
    assert bank.view.pattern_calls["glands"].best > EARNED.present_from
    assert bank.view.findings["glands"].shown_status == "Suspected"


def test_its_area_leaves_out_the_classes_that_cannot_be_it(drawn):
    bank = drawn(glands=LEFT, desmoplasia=LEFT)
    assert area(bank, "desmoplasia") == 0 < area(bank, "glands")


def test_a_rejected_field_gives_way_to_the_next_and_undo_brings_it_back(drawn):
    bank = drawn({"glands": EARNED}, glands=LEFT)
    before, first = area(bank, "glands"), bank.view.findings["glands"].anchors[0]
    bank.review("glands", "absent", anchor=first.id)
    rejected = bank.view.anchors[first.id].lead
    assert (rejected.status, rejected.model_status) == ("absent", "present")
    assert area(bank, "glands") < before
    assert not any(one.box.contains(*first.box.center) for one in bank.view.findings["glands"].anchors)
    bank.review("glands", "absent")
    assert (bank.view.findings["glands"].status, area(bank, "glands")) == ("absent", 0)
    bank.store.undo(), bank.store.undo()
    assert area(bank, "glands") == before


def test_the_brush_adds_and_takes_away_without_changing_the_class_below(drawn):
    bank = drawn(glands=LEFT)
    before, below = area(bank, "glands"), area(bank, "normal_epithelium")
    edit(bank, [Annotation(LEFT.buffer(200), "not glands")], learn=False)
    assert (bank.view.findings["glands"].status, area(bank, "glands")) == ("unknown", 0)
    bank.store.undo()
    edit(bank, [Annotation(RIGHT, "Glands")], learn=False)
    assert (bank.view.findings["glands"].status, bank.view.findings["glands"].by_user) == ("present", True)
    assert area(bank, "glands") == pytest.approx(before + RIGHT.area / 1e6, abs=0.01)
    assert area(bank, "normal_epithelium") == below
    assert f"with glands in {bank.view.findings['glands'].extent.share:.0%}" in bank.view.record.summary


def test_squamous_tissue_that_is_no_tumor_is_epithelium(tmp_path):
    bank = drawn_bank(tmp_path / "drawn.slidebank", (4096, 2560), "unknown", stroma=TISSUE, tumor=LEFT | RIGHT)
    bank = with_patterns(bank, squamous_epithelium=LEFT)
    assert area(bank, "normal_epithelium") == 0
    bank.review("tumor", "absent")
    assert area(bank, "normal_epithelium") == pytest.approx(LEFT.area / 1e6, rel=0.15)
    assert area(bank, "squamous_epithelium") == area(bank, "normal_epithelium")


def test_the_export_outlines_it_once_it_is_present(drawn):
    def exported():
        found = [one["properties"] for one in bank_features(bank.view, detailed=True)]
        own = [one for one in found if one["classification"]["name"] == "Glands"]
        return {one["metadata"]["source"]: one["measurements"]["Area mm^2"] for one in own}

    bank = drawn(glands=LEFT)
    assert exported() == {}
    bank.review("glands", "present")
    mapped = pytest.approx(area(bank, "glands"), rel=0.03)
    assert exported() == {"model": mapped}
    edit(bank, [Annotation(RIGHT, "Glands")], learn=False)
    assert exported() == {"model": mapped, "user": pytest.approx(RIGHT.area / 1e6, rel=0.03)}


@pytest.mark.parametrize("how", ["suspected", "earned", "confirmed", "drawn"])
def test_crush_is_left_out_of_the_counts_only_where_it_is_certain(drawn, how):
    bank = drawn({"crush": EARNED} if how == "earned" else None, **{} if how == "drawn" else {"crush": LEFT})
    bank = with_cells(bank, scatter(LEFT.buffer(-100), 2000, "other", np.random.default_rng(0)))
    if how == "confirmed":
        bank.review("crush", "present")
    elif how == "drawn":
        edit(bank, [Annotation(LEFT, "crush")], learn=False)
    is_counted = how == "suspected"
    assert (value(bank, "cell_density") > 0) == is_counted
    assert ("artifact" not in bank.view.record.excluded_mm2) == is_counted
    assert bank.view.findings["crush"].shown_status == ("Suspected" if is_counted else "present")
    assert area(bank, "crush") == pytest.approx(LEFT.area / 1e6, rel=0.35)


def test_the_real_network_leads_to_glands_with_pictures_that_stay_in_the_bank(mosaic, mosaic_bank):
    view = mosaic_bank.view
    assert view.grid.card.pattern_points == HeadFile.read().card.pattern_points
    best = view.findings["glands"].evidence[0]
    assert sum(Truth.of(mosaic).share_on(name, [best.box]) for name in ("mucosa", "tumor")) == 1
    assert best.description.startswith("Looks like glands") and mosaic_bank.store.image(best.id)
    assert search(mosaic_bank, "glands", Monitor()).hits[0].box.contains(*best.box.center)


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        ("Are there nerves?", "nerve"),
        ("Are the nerves involved?", "perineural_invasion"),
        ("Are there blood vessels?", "blood_vessel"),
        ("Is there tumor in a blood vessel?", "lymphovascular_invasion"),
        ("Is there ink?", "ink"),
        ("Is the tumor at the ink?", "margin_involvement"),
    ],
)
def test_a_structure_is_told_from_its_invasion(text, signal):
    ontology = load_ontology()
    assert [claim.signal for claim in parse_claims(ontology, text)] == [signal]
    assert signal in ontology.concepts[route(ontology, text)[0]].signals
