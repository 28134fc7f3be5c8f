"""What a release has stored opens whole in every later one."""

import hashlib
import json
import shutil
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from fixtures.make_bank import SKIN, bank_values, head_values, study_values
from shapes import middle_of, write_shapes

from napari_slidebank import open_bank, study
from napari_slidebank.answer.panel import conversation, verifications
from napari_slidebank.bank.arrays import unpack_image
from napari_slidebank.bank.store import FORMAT
from napari_slidebank.bank.work import STEPS
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.lessons import apply_saved, read_lesson, start_from
from napari_slidebank.evidence.serial.aligning import other_bank
from napari_slidebank.evidence.view import UNLIKE
from napari_slidebank.report import latest_report, load_checklist, save_report

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = [1, 2]


@pytest.fixture(params=RELEASED)
def stem(request):
    return FIXTURES / f"format-{request.param}"


@pytest.fixture
def bank(stem, tmp_path):
    return Bank(shutil.copy(stem.with_suffix(".slidebank"), tmp_path))


def test_findings_and_their_pictures_are_as_stored(stem, bank):
    now = {found["signal"]: found for found in open_bank(bank.path).signals()}
    stored = json.loads(stem.with_suffix(".signals.json").read_text())
    assert {"dark_dots", "calcification"} <= {found["signal"] for found in stored}
    if stem.name == "format-1":  # its marks are learnt from again, as any others, and find the same tissue
        taught = stored.pop([found["signal"] for found in stored].index("dark_dots"))
        assert now["dark_dots"]["status"] == taught["status"] and "50% of the tissue" in taught["reason"]
        assert bank.view.record.extents["dark_dots"].share == pytest.approx(0.5, abs=0.02)
    for found in stored:
        if found["signal"] in (*bank.view.class_calls, *bank.view.grid.card.mapped_as):  # their models earned no call
            assert now[found["signal"]]["status"] == "unknown"
            if found["status"] == "present":
                assert now[found["signal"]]["impression"] == "suspected"
                boxes = [one["box"] for one in now[found["signal"]]["evidence"]]
                assert all(one["box"] in boxes for one in found["evidence"])
            continue
        for key in ("status", "confidence", "by_user"):
            assert now[found["signal"]][key] == found[key]
        assert [one["box"] for one in now[found["signal"]]["evidence"]] == [one["box"] for one in found["evidence"]]
    assert all(unpack_image(bank.store.image(name)).shape == (256, 256, 3) for name in bank.view.patches)
    if stem.name == "format-1":
        assert hashlib.sha256(bank.store.get("head")).hexdigest()[:16] == bank.view.settings.head


def test_the_users_work_is_all_there(stem, bank, tmp_path):
    assert [review.note for review in bank.view.reviews] == ["A note on an anchor.", "A note on the slide."]
    (taught,) = (bank.view.work.steps[index] for index in bank.view.work.teaching.values())
    assert len(taught.strokes) == 8
    assert {"build", "user"} <= {anchor.origin for anchor in bank.view.anchors.values()}
    assert [answer.examiner for answer in conversation(bank)] == ["measured", "panel"]
    assert [one.verdict for one in verifications(bank)] == ["supported"]
    save_report(bank.view, latest_report(bank), tmp_path / "report.html")
    assert "Nowhere" in (tmp_path / "report.html").read_text()


def test_it_is_asked_and_exported(bank, tmp_path):
    public = open_bank(bank.path)
    assert public.ask("Are there dark dots?", ["no", "yes"])["option"] == "yes"
    assert public.export(tmp_path / "out.geojson") > len(bank.view.patches)


@pytest.mark.parametrize("number", [pytest.param(1, marks=pytest.mark.slow), 2])  # format 1 needs its encoder
def test_a_saved_signal_and_a_checklist_still_apply(number, sample_bank):
    stem = FIXTURES / f"format-{number}"
    assert apply_saved(sample_bank, stem.with_suffix(".taught.json")).signal in sample_bank.view.work.taught
    assert load_checklist(stem.with_suffix(".checklist.yaml")).fields["tumor"].min_patches == 2


def test_it_is_edited_and_all_its_work_is_undone_and_redone(bank, tmp_path):
    public, before = open_bank(bank.path), open_bank(bank.path).signals()
    spot = middle_of(bank, "dark_dots")
    assert public.edit(write_shapes(tmp_path / "edit.geojson", Necrosis=[spot]), learn=True)["drawn_mm2"]
    assert [bank.view.findings[name].status for name in ("necrosis", "dark_dots")] == ["present", "present"]
    public.undo()
    assert public.signals() == before
    while public.undo()["undone"]:
        pass
    assert "dark_dots" not in bank.view.findings
    for _ in range(3):
        public.redo()
    assert public.signals() == before


@pytest.mark.parametrize("number", [2])
def test_a_study_keeps_its_numbers_signatures_steps_and_lesson(number, tmp_path, sample_bank):
    folder = shutil.copytree(FIXTURES / f"format-{number}-study", tmp_path / "study")
    for name, stored in json.loads((folder / "measured.json").read_text()).items():
        now = {one["name"]: one["value"] for one in open_bank(folder / name).measure()}
        assert {key: now[key] for key in stored} == pytest.approx(stored, rel=0.02)
    assert [(row["case"], row["state"]) for row in study(folder)] == [("007", "signed off")] * 2
    edited = open_bank(folder / "edited.slidebank")
    assert [one["name"] for one in edited.regions()] == ["Top"] and edited.rulers()[0]["length_mm"] == 0.5
    assert edited.summary()["learning"] and edited.redo()["redone"]
    start_from(sample_bank, read_lesson(folder / "lesson.json"))
    assert "in_situ_carcinoma" in sample_bank.view.tissue_map.signals


@pytest.fixture(params=range(3, FORMAT + 1))
def folder(request, tmp_path):
    """From format 3 on, all of a format's fixtures are one study, with the values that they gave when written."""
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "study")


def assert_as_recorded(now, folder, *keys, tolerance=0.001):
    def compare(found, recorded, where):
        if isinstance(recorded, dict):  # a later release may add keys
            for key, value in recorded.items():
                compare(found[key], value, (*where, key))
        elif isinstance(recorded, list):
            for index, pair in enumerate(zip(found, recorded, strict=True)):
                compare(*pair, (*where, index))
        else:
            is_measured = isinstance(recorded, float)
            assert found == (pytest.approx(recorded, rel=0.02, abs=tolerance) if is_measured else recorded), where

    compare(now, reduce(getitem, keys, json.loads((folder / "recorded.json").read_text())), keys)


@pytest.mark.parametrize("name", ["skin.slidebank", "ki67.slidebank", "cores.slidebank"])
def test_a_bank_gives_its_recorded_values_and_pictures_and_is_not_changed(folder, name):
    before = (folder / name).read_bytes()
    assert_as_recorded(bank_values(folder / name), folder, "banks", name)
    view = Bank(folder / name).view
    assert not view.warnings or view.warnings == (UNLIKE,)
    for item in (*view.patches, *(star.picture for star in view.work.stars.values())):
        assert unpack_image(view.store.image(item)).std() > 1
    for (_, stored), step in zip(view.store.stored_steps(), view.work.steps, strict=True):
        assert json.loads(stored).items() <= step.model_dump(mode="json").items()
    assert (folder / name).read_bytes() == before


def test_the_current_fixtures_hold_every_kind_of_step_and_entry():
    banks = json.loads((FIXTURES / f"format-{FORMAT}/recorded.json").read_text())["banks"]
    others = "answer", "consultation", "verification", "report", "field", "sign-off", "dissection", "instruction"
    assert {kind for bank in banks.values() for kind in bank["entries"]} == {*STEPS, *others, "undone review"}


def test_a_study_keeps_its_rows_signatures_answers_report_and_alignment(folder, tmp_path):
    assert_as_recorded(study_values(folder), folder, "study")
    skin, ki67 = Bank(folder / "skin.slidebank"), Bank(folder / "ki67.slidebank")
    assert [row["state"] for row in study(folder)[:2]] == ["signed off"] * 2
    assert other_bank(ki67, ki67.view.work.carries[0].alignment).path == skin.path
    assert [answer.examiner for answer in conversation(skin)] == ["measured", "panel"]
    assert [one.verdict for one in verifications(skin)] == ["supported"]
    report = latest_report(skin)
    assert report.checklist == load_checklist(folder / "checklist.yaml")
    assert report.checklist.fields["grade"].scheme == "nottingham" and report.field("dissect").value
    save_report(skin.view, report, tmp_path / "report.html")
    assert all(text in (tmp_path / "report.html").read_text() for text in ("Nowhere", "The drawn tumor"))


def test_every_step_is_undone_and_redone(folder):
    bank = Bank(folder / "skin.slidebank")
    count = len(bank.view.work.steps)
    assert all(bank.store.undo() for _ in range(count))
    assert bank.view.findings["tumor"].status == "unknown" and not bank.view.regions
    assert all(bank.store.redo() for _ in range(count))
    assert_as_recorded(bank_values(bank.path), folder, "banks", "skin.slidebank")
    assert open_bank(bank.path).redo()["step"] == "the review of necrosis"


def test_a_lesson_and_a_saved_signal_apply_with_their_pictures(folder, sample_bank):
    lesson = read_lesson(folder / "lesson.json")
    assert lesson.has_all_pictures and read_lesson(folder / "signal.json").has_all_pictures
    assert apply_saved(sample_bank, folder / "signal.json").signal == "dark_dots"
    marked = sample_bank.view.grid.square_at((SKIN.x + 570, SKIN.y + 430))
    assert sample_bank.view.tissue_map.mask("dark_dots")[marked]
    start_from(sample_bank, lesson)
    assert sample_bank.view.tissue_map.mask("in_situ_carcinoma").any()


@pytest.mark.slow
def test_a_network_and_a_labs_head_map_as_they_did(folder, tmp_path):
    assert_as_recorded(head_values(folder / "heads.tar.xz", tmp_path), folder, "heads", tolerance=0.05)
