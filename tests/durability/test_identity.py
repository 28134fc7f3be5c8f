"""A bank and its slide find each other by content, and a bank is of use alone."""

import os
import shutil

import pytest
from slides import tissue, write_svs

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.bank.arrays import unpack_image
from napari_slidebank.evidence.bank import Bank


def other_slide(path):
    return write_svs(path, tissue(900, 700, grain=6))


def test_a_finished_bank_is_not_built_again(bank, slide):
    before = bank.path.read_bytes()
    assert build_bank(slide).summary()["resumed"]
    assert bank.path.read_bytes() == before


def test_a_slide_stands_for_its_bank(bank, slide):
    assert open_bank(slide).path == bank.path
    with pytest.raises(SlideBankError, match="has no finished bank"):
        open_bank(other_slide(slide.with_name("other.svs")))


def test_the_bank_of_another_slide_is_left_alone(bank, slide):
    before = bank.path.read_bytes()
    with pytest.raises(SlideBankError, match="bank of another slide"):
        build_bank(other_slide(slide))
    assert bank.path.read_bytes() == before


def test_slides_that_differ_only_in_their_ending_each_get_a_bank(bank, slide):
    assert build_bank(other_slide(slide.with_suffix(".tif"))).path.name == "skin.tif.slidebank"
    assert build_bank(slide).path == bank.path


@pytest.mark.parametrize("target", ["skin.svs", "."])
def test_what_is_no_bank_is_not_overwritten(slide, strip, target):
    with pytest.raises(SlideBankError, match=r"not a bank|is a folder"):
        build_bank(slide, slide.parent / target)
    assert slide.read_bytes() == strip.read_bytes()


@pytest.mark.parametrize("name", ["Präparat #1 100%?.SVS", os.fsdecode(b"latin-1 \xe4.svs")], ids=["odd", "not UTF-8"])
def test_a_renamed_slide_and_its_bank_find_each_other(bank, slide, name):
    renamed = slide.rename(slide.with_name(name))
    other_slide(slide)
    with Bank(bank.path).open_slide() as found:
        assert found.path == renamed
    moved_bank = bank.path.rename(renamed.with_suffix(".old.slidebank"))
    assert build_bank(renamed).path == moved_bank


def test_a_slide_that_moved_away_is_asked_for_and_then_remembered(bank, slide, tmp_path):
    (tmp_path / "archive").mkdir()
    moved = slide.rename(tmp_path / "archive/1.svs")
    with pytest.raises(SlideBankError, match="needs the slide, last seen at"):
        Bank(bank.path).open_slide()
    assert build_bank(moved, bank.path).summary()["resumed"]
    with Bank(bank.path).open_slide() as found:
        assert found.path == moved


def test_a_read_only_bank_without_its_slide_is_browsed_asked_and_exported(worked_on, slide, tmp_path):
    signals = worked_on.signals()
    slide.unlink()
    worked_on.path.chmod(0o444)
    before, alone = worked_on.path.read_bytes(), open_bank(worked_on.path)
    assert alone.signals() == signals
    answer = alone.ask("Is there stroma?")
    cited = [item["id"] for found in signals for item in found["evidence"]]
    assert cited and all(unpack_image(alone._bank.store.image(name)).shape == (256, 256, 3) for name in cited)
    assert 0 < alone.export(tmp_path / "a.geojson", answer=answer) < alone.export(tmp_path / "b.geojson")
    assert worked_on.path.read_bytes() == before


def test_a_read_only_bank_is_not_rebuilt(bank, slide):
    bank.path.chmod(0o444)
    with pytest.raises(SlideBankError, match=r"other settings .* read-only"):
        build_bank(slide, max_anchors=1)


def test_a_slide_in_a_read_only_folder_gets_its_bank_in_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))
    (tmp_path / "share").mkdir()
    slide = other_slide(tmp_path / "share/a.svs")
    slide.parent.chmod(0o555)
    path = build_bank(slide).path
    assert path.is_relative_to(tmp_path / "home") and list(slide.parent.iterdir()) == [slide]
    assert build_bank(shutil.copy(slide, tmp_path / "renamed.svs")).path == path
