"""Builds that are killed, cancelled, short of disk or run side by side, in real processes with the real model."""

import json
import shutil
import signal

import pytest
import shapely
from durability.children import Child, killed, review_and_ask, run, slidebank

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.answer.records import Answer
from napari_slidebank.builder.events import AnchorFound, BlockMapped, MapFinished
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.progress import Monitor, Notice
from napari_slidebank.evidence.bank import Bank


@pytest.fixture(scope="module")
def unbroken(strip):
    return open_bank(strip).signals()


def files(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.slow
def test_a_build_killed_in_every_transaction_ends_like_an_unbroken_one(slide, unbroken):
    path = slide.with_suffix(".slidebank")
    assert killed("build", slide, at_commit=1)  # while the file is made
    assert killed("build", slide, at_commit=2)  # before it knows its slide
    assert killed("build", slide, at_commit=3)
    kills = 0
    while killed("build", slide, at_commit=2) and not path.exists():  # each run finishes one step, and dies in the next
        kills += 1
        assert kills < 100
        for name in (path, f"{path}.unfinished"):
            with pytest.raises(SlideBankError, match="unfinished"):
                open_bank(name)
    assert kills >= 4
    assert not killed("build", slide, at_commit=2)  # the last step stores the pictures of the finished bank
    assert open_bank(path).signals() == unbroken
    assert files(slide.parent) == ["skin.slidebank", "skin.svs"]


@pytest.mark.parametrize("moment", [BlockMapped, MapFinished, AnchorFound])
def test_a_cancelled_build_resumes(slide, unbroken, moment):
    monitor = Monitor(lambda event: isinstance(event, moment) and monitor.cancel.set())
    with pytest.raises(Cancelled):
        build_bank(slide, _monitor=monitor)
    resumed = build_bank(slide)
    assert resumed.summary()["resumed"]
    assert resumed.signals() == unbroken


@pytest.mark.slow
def test_a_terminated_build_is_not_resumed_with_other_settings(slide):
    assert run("build", slide, signal_at_commit=(signal.SIGTERM, 5))[0] == -signal.SIGTERM
    summary = build_bank(slide, max_anchors=1).summary()
    assert (summary["resumed"], summary["anchors"]) == (False, 1)


@pytest.mark.slow
def test_a_cut_off_side_file_is_started_again(slide, unbroken):
    assert killed("build", slide, at_commit=6)
    side = slide.with_suffix(".slidebank.unfinished")
    side.with_name(f"{side.name}-journal").unlink()
    side.write_bytes(side.read_bytes()[:30_000])
    assert build_bank(slide).signals() == unbroken


@pytest.mark.slow
def test_a_deleted_banks_journal_does_not_spoil_the_next(worked_on, slide, unbroken, contents):
    assert killed("teach", worked_on.path, "other", "--examples", slide.with_name("marks.geojson"), at_commit=1)
    assert slide.with_suffix(".slidebank-journal").exists()
    worked_on.path.unlink()
    assert build_bank(slide).signals() == unbroken
    assert contents(worked_on.path)["entries"] == []


@pytest.mark.slow
def test_a_rebuild_keeps_the_users_work_wherever_it_is_killed(worked_on, slide, contents):
    before = contents(worked_on.path)
    reviewed = Bank(worked_on.path).view.reviews[-1].anchor
    rebuild, untouched = ["build", slide, "--max-anchors", 1], 0
    assert killed(*rebuild, at_commit=3)
    while killed(*rebuild, at_commit=2):
        if Bank(worked_on.path).view.settings.max_anchors is None:
            assert contents(worked_on.path) == before
            untouched += 1
            assert untouched < 100
    assert untouched >= 4
    bank = Bank(worked_on.path)
    view = bank.view
    assert view.settings.max_anchors == 1
    assert len([name for name, anchor in view.anchors.items() if anchor.origin == "build" and name != reviewed]) <= 1
    assert view.findings["calcification"].note == "Seen at the edge."
    assert view.findings["necrosis"].anchors[0].id == reviewed and bank.store.image(reviewed)
    assert view.findings["my_tissue"].status == "present" and view.findings["my_tissue"].evidence
    assert [answer.question for answer in bank.store.entries("answer", Answer)] == ["Is there stroma?"]


def test_a_failed_rebuild_changes_nothing(worked_on, slide, tmp_path):
    (tmp_path / "far.geojson").write_text(shapely.to_geojson(shapely.box(9000, 9000, 9900, 9900)))
    before = files(tmp_path), worked_on.path.read_bytes()
    code, errors = run("build", slide, "--region", tmp_path / "far.geojson")
    assert code == 1 and errors.endswith("was it drawn on another?\n")
    assert (files(tmp_path), worked_on.path.read_bytes()) == before


@pytest.mark.slow
def test_a_full_disk_stops_a_build_that_later_resumes(slide, unbroken):
    code, errors = run("build", slide, largest_file=400_000)
    assert code == 1 and "disk" in errors.splitlines()[-1] and "Traceback" not in errors
    resumed = build_bank(slide)
    assert resumed.summary()["resumed"] and resumed.signals() == unbroken


@pytest.mark.parametrize("command", ["rebuild", "review", "export"])
def test_a_full_disk_leaves_the_bank_and_the_old_export(worked_on, slide, contents, command):
    export = slide.with_suffix(".geojson")
    export.write_text("the old export")
    before = contents(worked_on.path)
    arguments, room = {
        "rebuild": (["build", slide, "--max-anchors", 1], 400_000),
        "review": (["review", worked_on.path, "tumor", "--note", "long " * 20_000], worked_on.path.stat().st_size),
        "export": (["export", worked_on.path, export], 1000),
    }[command]
    code, errors = run(*arguments, largest_file=room)
    assert code == 1 and "Traceback" not in errors
    assert contents(worked_on.path) == before
    assert export.read_text() == "the old export" and not list(slide.parent.glob(".*"))


@pytest.mark.slow
def test_two_builds_of_one_bank_make_it_once(slide, unbroken):
    results = [child.finish() for child in [Child(slidebank, "build", slide) for _ in range(2)]]
    assert [code for code, _ in results] == [0, 0]
    assert sum("Saving the bank" in errors for _, errors in results) == 1
    assert open_bank(slide.with_suffix(".slidebank")).signals() == unbroken


@pytest.mark.slow
def test_two_users_lose_nothing_while_a_third_rebuilds(bank, slide, contents):
    children = [Child(review_and_ask, bank.path, name, 25) for name in "ab"]
    children.append(Child(slidebank, "build", slide, "--mpp", 0.6))
    results = [child.finish() for child in children]
    assert [code for code, _ in results] == [0, 0, 0], results
    entries = [(kind, json.loads(record)) for _, kind, record in contents(bank.path)["entries"]]
    notes = sorted(record["note"] for kind, record in entries if kind == "review")
    assert notes == sorted(f"{name} {number}" for name in "ab" for number in range(25))
    assert sum(kind == "answer" for kind, _ in entries) == 50


def test_an_open_view_stays_whole_through_a_rebuild(bank, slide):
    opened, notices = Bank(bank.path), []
    view = opened.view
    build_bank(slide, mpp=0.6, _monitor=Monitor(lambda event: isinstance(event, Notice) and notices.append(event.text)))
    assert "other settings (mpp)" in notices[0]
    assert view.tissue_map.state.shape == view.grid.shape != opened.view.grid.shape


def test_a_killed_review_is_rolled_back_in_a_copy_with_its_journal(bank, tmp_path, contents):
    before = contents(bank.path)
    assert killed("review", bank.path, "tumor", "--note", "long " * 20_000, at_commit=1)
    copy = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-copy")) / bank.path.name
    assert open_bank(copy).signals() == bank.signals()
    assert contents(copy) == before
