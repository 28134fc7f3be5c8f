import shutil
from itertools import combinations

import pytest
import shapely
from mosaics import Truth
from statuses import with_points

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.report import Checklist, latest_report, save_report, write_report
from napari_slidebank.report.loop import NO_NEW_PATCHES, NOTHING_TO_SEE, PASSED

UNSEEN = ["margin_status", "lymphovascular_invasion", "perineural_invasion", "invasion_depth", "tumor_grade"]


def retrieved(report):
    return [item for one in report.trail for found in one.retrievals for item in found.patches]


def test_a_mixed_mosaic_gives_supported_fields_on_the_right_tissue(mosaic, reported):
    _, report = reported
    truth, stated = Truth.of(mosaic), [field for field in report.fields if field.supported]
    assert len(stated) >= 4
    assert all(field.evidence and field.value for field in stated)
    assert {field.name: field.source for field in stated if field.source != "slide"} == {"tumor": "user"}
    for name, tissue in {"tumor": "tumor", "fat": "adipose"}.items():
        assert truth.share_on(tissue, [item.box for item in report.field(name).evidence]) > 0.6
    size = report.field("tumor_size")
    assert size.evidence[0].level == "global"
    assert size.caliper
    assert size.value in report.summary


def test_nothing_is_invented(mosaic, reported):
    _, report = reported
    clerical = [field for field in report.fields if field.kind == "admin_required"]
    assert {"specimen", "tumor_stage", "lymph_nodes"} <= {field.name for field in clerical}
    for field in [*clerical, *map(report.field, UNSEEN)]:
        assert (field.status, field.value, field.evidence) == ("need_more_info", None, ())
        assert field.reason
    assert not any(field.places for field in clerical)
    places = [shapely.box(*place.box.edges) for name in UNSEEN for place in report.field(name).places]
    assert all(report.field(name).places for name in UNSEEN)
    # Invasion and margins are judged at the tumor's border, so a place need only touch it.
    assert shapely.intersects(Truth.of(mosaic).shape("tumor"), places).mean() >= 0.7
    assert report.stopped == NOTHING_TO_SEE


def test_retrieved_patches_are_new_and_stay_in_the_bank(reported):
    bank, report = reported
    items, anchors = retrieved(report), bank.view.anchors
    built = [p.box for a in anchors.values() if a.origin == "build" for p in a.patches if p.magnification == 20]
    assert len(items) > 3
    assert all(len(found.patches) <= 3 for one in report.trail for found in one.retrievals)
    assert not any(a.box.intersection(b.box) for a, b in combinations(items, 2))
    assert not any(item.box.intersection(box) for item in items for box in built)
    assert {anchors[item.anchor].origin for item in items} == {"report"}
    assert len({item.description for item in report.representatives}) >= 4


def test_a_second_report_reuses_the_patches_of_the_first(reported):
    bank, first = reported
    anchors = set(bank.view.anchors)
    assert retrieved(write_report(bank, "colorectal", Monitor())) == retrieved(first)
    assert set(bank.view.anchors) == anchors


def test_retrieval_fills_a_field_that_the_draft_lacked(unseen_fat):
    mosaic, bank = unseen_fat
    checklist = Checklist(fields={"tumor": None, "fat": {"signals": ["adipose"]}})
    assert not write_report(bank, checklist, Monitor(), clusters=0, rounds=0).field("fat").supported

    report = write_report(bank, checklist, Monitor(), clusters=0)
    assert (report.drafted, report.trail[0].filled, report.stopped) == (("tumor",), ("fat",), PASSED)
    evidence = report.field("fat").evidence
    assert {item.id for item in evidence} <= {item.id for item in retrieved(report)}
    assert Truth.of(mosaic).share_on("adipose", [item.box for item in evidence]) == 1


@pytest.mark.slow
def test_it_stops_at_the_limit_on_rounds(mosaic_bank):
    checklist = Checklist(fields={"fat": {"signals": ["adipose"], "min_patches": 20}})
    report = write_report(with_points(mosaic_bank, "adipose"), checklist, Monitor(), clusters=0, top_k=1)
    assert report.rounds == len(retrieved(report)) == 3
    assert "limit" in report.stopped
    assert "of the 20 patches" in report.field("fat").reason


@pytest.mark.slow
def test_a_finding_that_is_less_sure_than_the_checklist_asks_stays_open(mosaic_bank):
    bank = with_points(mosaic_bank, "adipose")
    report = write_report(bank, Checklist(fields={"fat": None}, min_confidence=1), Monitor(), rounds=0)
    assert "1.00 is required" in report.field("fat").reason


def test_a_benign_slide_has_no_tumor_to_grade(benign_bank):
    report = write_report(benign_bank, "colorectal", Monitor(), clusters=0)
    assert report.field("tumor").value == "Not identified"
    for name in [*UNSEEN, "tumor_size"]:
        assert not report.field(name).supported
        assert "No tumor was found" in report.field(name).reason
        assert not report.field(name).places


@pytest.mark.slow
def test_no_patch_is_taken_where_the_user_overruled_the_examiner(mosaic_bank):
    rejected = mosaic_bank.view.findings["tumor"].anchors
    for anchor in rejected:
        mosaic_bank.review("tumor", "absent", anchor=anchor.id)
    write_report(mosaic_bank, Checklist(fields={"tumor": None}), Monitor(), clusters=15, rounds=1)
    added = [anchor.patches[0].box for anchor in mosaic_bank.view.anchors.values() if anchor.origin == "report"]
    assert added
    assert not any(anchor.box.intersection(box) for anchor in rejected for box in added)


@pytest.mark.parametrize("cause", ["read-only", "slide was not found"])
def test_a_bank_alone_still_gives_a_report(sample_bank, cause):
    if cause == "read-only":
        sample_bank.path.chmod(0o444)
    else:
        gone = sample_bank.view.slide.model_copy(update={"path": str(sample_bank.path.with_name("gone.svs"))})
        sample_bank.store.put({"slide": gone})
    checklist = Checklist(fields={"tissue_area": None, "calcification": None})
    report = write_report(sample_bank, checklist, Monitor())
    assert report.field("tissue_area").supported
    assert report.field("calcification").places
    assert cause in report.notices[-1]
    assert (report.stopped, retrieved(report)) == (NO_NEW_PATCHES, [])


@pytest.mark.parametrize("field", ["calcification", "stroma"])  # one that is looked for, and one that is known
def test_a_report_that_is_cancelled_in_its_last_round_is_not_kept(sample_bank, field):
    monitor = Monitor(lambda event: event.stage == "Auditing the report" and monitor.cancel.set())
    with pytest.raises(Cancelled):
        write_report(sample_bank, Checklist(fields={field: None}), monitor, rounds=1, clusters=0)
    assert latest_report(sample_bank) is None


@pytest.mark.slow
def test_a_report_outlives_a_rebuild(sample, tmp_path):
    slide = shutil.copy(sample, tmp_path)
    sample_bank = Bank(build_bank(slide, max_anchors=1).path)  # which leaves most of the stroma unseen
    checklist = Checklist(fields={"calcification": {"signals": ["calcification"], "look_in": ["stroma"]}})
    written = write_report(sample_bank, checklist, Monitor(), clusters=2)
    build_bank(slide, sample_bank.path, max_anchors=2)
    report = latest_report(sample_bank)
    assert retrieved(written)[0].id not in sample_bank.view.patches
    assert {place.id for place in report.field("calcification").places} <= set(sample_bank.view.patches)
    save_report(sample_bank.view, report, tmp_path / "report.html")
    assert "Round 1" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("option", [{"rounds": -1}, {"top_k": 0}, {"clusters": 51}, {"draft": "x" * 20_001}])
def test_limits_are_explained(sample_bank, option):
    with pytest.raises(SlideBankError, match=r"must be from|at most"):
        write_report(sample_bank, "generic", Monitor(), **option)
