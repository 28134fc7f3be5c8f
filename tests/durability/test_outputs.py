"""No output replaces an input or a bank, and a killed writer leaves nothing for long."""

import os
import shutil
import signal

import pytest
from durability.children import Child, run
from PIL import Image
from shapes import middle_of, write_shapes

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.core.files import is_writable
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.report import latest_report, save_report, write_report


@pytest.fixture
def marks(sample_bank, tmp_path):
    sides = {"positive": [middle_of(sample_bank, "stroma")], "negative": [middle_of(sample_bank, "normal_epithelium")]}
    return write_shapes(tmp_path / "marks.geojson", **sides)


@pytest.mark.parametrize(
    ("target", "cause"),
    [("bank", "is a bank"), ("slide", "is a slide"), ("marks", "is an input"), ("link", "is a bank")],
)
def test_a_saved_signal_replaces_nothing_of_the_users(sample, sample_bank, marks, tmp_path, target, cause):
    (tmp_path / "link.json").symlink_to(sample_bank.path)
    files = {
        "bank": sample_bank.path,
        "slide": tmp_path / shutil.copy(sample, tmp_path),
        "marks": marks,
        "link": tmp_path / "link.json",
    }
    before = {path: path.read_bytes() for path in files.values()}
    code, message = run("teach", sample_bank.path, "collagen", "--examples", marks, "--save", files[target])
    assert (code, cause in message) == (1, True)
    assert before == {path: path.read_bytes() for path in files.values()}


def test_other_commands_keep_their_inputs_too(sample_bank, tmp_path):
    (draft := tmp_path / "draft.md").write_text("No tumor.")
    code, message = run(
        "report", sample_bank.path, "--draft-file", draft, "--out", draft, "--rounds", 0, "--clusters", 0
    )
    assert (code, "is an input" in message, draft.read_text()) == (1, True, "No tumor.")
    with pytest.raises(SlideBankError, match="is a bank"):
        open_bank(sample_bank.path).export(shutil.copy(sample_bank.path, tmp_path / "renamed.json"))


@pytest.mark.slow
def test_a_picture_does_not_replace_a_slide_that_is_one(sample_bank, tmp_path):
    with sample_bank.open_slide() as slide:
        Image.fromarray(slide.thumbnail(700)[400:, 200:400]).save(picture := tmp_path / "slide.png")
    bank, before = build_bank(picture, mpp=2, max_anchors=1).path, picture.read_bytes()
    code, message = run("search", bank, "stroma", "--heat-map", picture)
    assert (code, "is an input" in message, picture.read_bytes()) == (1, True, before)


def export_and_die(bank, out):
    os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
    open_bank(bank).export(out)


def test_what_a_killed_export_leaves_is_visible_and_goes_with_the_next(sample_bank, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    assert Child(export_and_die, sample_bank.path, folder / "a.geojson").finish()[0] == -signal.SIGKILL
    assert [file.name[:20] for file in folder.iterdir()] == ["slidebank-unfinished"]
    open_bank(sample_bank.path).export(folder / "b.geojson")
    assert [file.name for file in folder.iterdir()] == ["b.geojson"]


@pytest.mark.slow
def test_a_report_keeps_its_pictures_through_a_rebuild(slide, bank, tmp_path):
    opened = Bank(bank.path)
    written = write_report(opened, "generic", Monitor(), rounds=1, top_k=2, clusters=4)
    build_bank(slide, opened.path, max_anchors=1)
    gone = [item.id for item in written.representatives if item.id not in opened.view.patches]
    assert gone and all(map(opened.store.image, gone))
    save_report(opened.view, latest_report(opened), page := tmp_path / "report.html")
    text = page.read_text()
    assert text.count('<figure id="patch-') == text.count('alt="Patch') >= len(gone)


def test_on_windows_writing_is_tried_since_its_flags_mislead(tmp_path, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("os.access", lambda *_: False)
    (tmp_path / "kept").write_text("kept")
    assert is_writable(tmp_path) and is_writable(tmp_path / "kept")
    assert [one.read_text() for one in tmp_path.iterdir()] == ["kept"]

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.access", lambda *_: True)
    monkeypatch.setattr(type(tmp_path), "open", refuse)
    assert not is_writable(tmp_path)
