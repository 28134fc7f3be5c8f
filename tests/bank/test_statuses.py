"""A class is `present` or `absent` only at its operating point, and leads to its best field."""

import json

import pytest
import shapely
from measure.drawn import drawn_bank, with_patterns
from mosaics import Truth
from safetensors.numpy import load
from statuses import EARNED, with_points

from napari_slidebank import build_bank, open_bank
from napari_slidebank.answer.panel import verify
from napari_slidebank.bank.tissue_map import State, TissueMap
from napari_slidebank.bank.work import Region
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.core.map_card import OperatingPoint
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.tissue.field_scores import FieldScores

TISSUE, DEBRIS = shapely.box(320, 320, 4320, 3320), shapely.box(1024, 1024, 1344, 1344)


def shown(bank, signal):
    return bank.view.findings[signal].shown_status


def test_without_points_there_are_impressions_and_areas_until_the_user_settles_them(mosaic, mosaic_bank, tmp_path):
    bank = with_points(mosaic_bank)
    public = open_bank(bank.path)
    assert (shown(bank, "adipose"), shown(bank, "mucin")) == ("Suspected", "None seen")
    assert {anchor.finding("adipose").status for anchor in bank.view.anchors.values()} == {"unknown"}
    assert not bank.view.findings["mucin"].evidence

    answer = public.ask("Is there fat?")
    assert answer["declined"] and "mm² is suspected" in answer["answer"]
    assert Truth.of(mosaic).share_on("adipose", [answer["evidence"][0]["box"]]) == 1
    assert "none seen" in public.ask("Is there mucin?")["answer"]
    amount = public.ask("How much fat is there?")
    assert (amount["declined"], amount["provisional"]) == (False, True)
    assert f"{bank.view.record.extents['adipose'].share:.0%}" in amount["answer"]
    assert [public.ask(f"Is there {one}?", ["yes", "no"], force=True)["option"] for one in ("fat", "mucin")] == [
        "yes",
        "no",
    ]
    assert public.ask("Which of these is present?", ["mucin", "fat"], force=True)["option"] == "fat"
    assert {verify(bank, one, Monitor()).verdict for one in ("There is fat.", "No mucin.", "Over 5% is fat.")} == {
        "unverifiable"
    }
    public.export(tmp_path / "out.geojson")
    exported = [one["properties"]["metadata"] for one in json.loads((tmp_path / "out.geojson").read_text())["features"]]
    assert {one["status"] for one in exported if one.get("signal") == "adipose"} == {"unknown"}

    fat = public.review("adipose", "present")
    assert (fat["status"], fat["model_status"], fat["impression"]) == ("present", "unknown", None)
    assert Truth.of(mosaic).share_on("adipose", [fat["evidence"][0]["box"]]) == 1
    assert verify(bank, "Over 5% is fat.", Monitor()).verdict == "supported"


def test_each_call_needs_its_own_threshold(mosaic_bank):
    bank = with_points(mosaic_bank, "adipose", "mucin", point=OperatingPoint(present_from=0.5, absent_under=0.2))
    assert (shown(bank, "adipose"), shown(bank, "mucin")) == ("present", "absent")
    call = bank.view.class_calls["adipose"]
    assert all(call.score(patch) >= 0.5 for patch in bank.view.findings["adipose"].evidence)
    bank = with_points(bank, "adipose", "mucin", point=OperatingPoint(present_from=call.scores.best + 0.001))
    assert (shown(bank, "adipose"), shown(bank, "mucin")) == ("Suspected", "None seen")


@pytest.mark.slow
def test_a_build_keeps_its_heads_points_and_has_an_anchor_on_each_best_field(sample, tmp_path):
    shipped = HeadFile.read()
    head = HeadFile.of(load(shipped.data), shipped.card.model_copy(update={"points": {"stroma": EARNED}}))
    (tmp_path / "head.safetensors").write_bytes(head.data)
    bank = Bank(build_bank(sample, tmp_path / "own.slidebank", head=tmp_path / "head.safetensors").path)
    assert bank.view.grid.card.points == {"stroma": EARNED}
    assert shown(bank, "stroma") == "present"
    for name, call in bank.view.class_calls.items():
        if evidence := bank.view.findings[name].evidence:
            assert call.score(evidence[0]) == pytest.approx(call.scores.best, abs=0.001)


@pytest.mark.parametrize("hidden", ["faint", State.UNFAMILIAR, State.BLUR])
def test_necrosis_is_not_absent_beside_debris_that_is_faintly_mapped_or_not_judged(tmp_path, hidden):
    bank = with_points(drawn_bank(tmp_path / "drawn.slidebank", status="absent", stroma=TISSUE), "necrosis")
    assert shown(bank, "necrosis") == "absent"
    built = TissueMap.from_bytes(bank.store.get("map"), bank.view.grid)
    if hidden == "faint":
        built.levels[built.classes.index("necrosis"), built.grid.covered_by(DEBRIS)] = 40
    else:
        built = built.with_state(hidden, built.grid.covered_by(DEBRIS))
    bank.store.put({"map": built.to_bytes()})
    assert Bank(bank.path).view.findings["necrosis"].status == "unknown"


def test_scattered_spots_without_a_focus_lead_to_their_best_place(tmp_path):
    spots = shapely.union_all([shapely.box(x, y, x + 64, y + 64) for x in (1024, 1184) for y in (1024, 1184)])
    bank = drawn_bank(tmp_path / "drawn.slidebank", status="absent", stroma=TISSUE, necrosis=spots)
    bank = with_points(bank, "necrosis", point=OperatingPoint(present_from=0.2))
    view = bank.view.within(Region(name="All", geometry=TISSUE.wkt))
    assert not view.record.extents["necrosis"].foci
    assert view.findings["necrosis"].status == "present"
    assert shapely.box(*view.findings["necrosis"].evidence[0].box.edges).intersects(spots)


def test_a_class_that_wins_without_being_sure_still_leads_to_its_place(tmp_path):
    bank = drawn_bank(tmp_path / "drawn.slidebank", status="absent", stroma=TISSUE)
    built = TissueMap.from_bytes(bank.store.get("map"), bank.view.grid)
    built.levels[:, built.grid.covered_by(DEBRIS.buffer(200))] = [[60], [0], [85], [55], [55]]
    bank.store.put({"map": built.to_bytes()})
    found = Bank(bank.path).view.within(Region(name="All", geometry=TISSUE.wkt)).findings["necrosis"]
    assert (found.impression, found.evidence[0].quality) == ("suspected", "unsure")
    assert DEBRIS.buffer(200).covers(shapely.box(*found.evidence[0].box.edges))


def test_the_best_patch_is_centered_on_the_class_and_not_on_the_edge(tmp_path):
    at_edge = shapely.box(320, 1024, 480, 1184)
    built = drawn_bank(tmp_path / "drawn.slidebank", stroma=TISSUE, necrosis=at_edge).view.built_map
    assert at_edge.covers(shapely.box(*FieldScores.of("necrosis", built).best_patch().edges))


def test_painting_over_every_focus_is_the_users_absent_and_excluding_it_is_not(tmp_path):
    bank = drawn_bank(tmp_path / "drawn.slidebank", status="absent", stroma=TISSUE, necrosis=DEBRIS)
    edit(bank, [Annotation(DEBRIS, "stroma")], learn=False)
    assert (shown(bank, "necrosis"), bank.view.findings["necrosis"].by_user) == ("absent", True)
    bank.store.undo()
    edit(bank, [Annotation(DEBRIS, "exclude")], learn=False)
    assert shown(bank, "necrosis") == "None seen"


def test_a_yes_in_one_field_does_not_vouch_for_the_models_whole_area(tmp_path):
    dead = shapely.box(1024, 1024, 2560, 2560)
    bank = drawn_bank(tmp_path / "drawn.slidebank", status="absent", stroma=TISSUE, necrosis=dead)
    public = open_bank(with_patterns(bank).path)
    found = public.look("necrosis", yes=[1])
    _, _, width, height = found["fields"][0]["box"]
    assert (found["status"], found["by_user"], found["reason"]) == ("present", True, "Confirmed in 1 field.")
    assert found["suspected_mm2"] == pytest.approx((dead.area - width * height) / 1e6, rel=0.02)
    amount = public.ask("How much necrosis is there?")
    assert amount["provisional"] and "only suspected" in amount["answer"] + amount["details"]
    assert verify(Bank(bank.path), "Over 5% is necrosis.", Monitor()).verdict == "unverifiable"
    assert public.review("necrosis", "present")["suspected_mm2"] == 0
    assert not public.ask("How much necrosis is there?")["provisional"]
