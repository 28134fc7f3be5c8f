"""A study is its list, however the list and its slides change. Real builds, in this process in place of workers."""

import json
import shutil
from pathlib import Path

import pytest
import shapely
from slides import tissue, write_svs

from napari_slidebank import SlideBankError, open_bank, study
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.studies import batch as running
from napari_slidebank.studies.privacy import name_if_path, without_folders
from napari_slidebank.studies.roster import enroll
from napari_slidebank.studies.summary import write_summary
from napari_slidebank.studies.task import Job
from napari_slidebank.studies.working import build_waiting

SCANS = "Smith; J, O'Brien"


def scan(path, seed):
    path.parent.mkdir(exist_ok=True)
    write_svs(path, tissue(600 + 100 * seed, 600, seed, grain=6), 0.5)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def batch(tmp_path, out, without_workers):
    def batch(*rows, columns="slide\tcase", name="list.csv", build=True):
        (tmp_path / name).write_text("\n".join([columns, *rows]))
        if not build:
            return enroll(out, tmp_path / name, Monitor())
        outcomes = running.run_cohort(tmp_path / name, Job(out=out), Monitor())
        write_summary(Job(out=out), outcomes, Monitor())
        return [one.status for one in outcomes]

    scan(tmp_path / SCANS / "a.svs", 1)
    scan(tmp_path / SCANS / "b.svs", 2)
    return batch


A, B = f"{SCANS}/a.svs\t1", f"{SCANS}/b.svs\t1"


def total(out):
    (case,) = study(out, by="case")
    return case["tissue_area"]


@pytest.mark.slow
def test_moved_and_renamed_slides_keep_their_rows_and_banks(batch, out, tmp_path):
    batch(A, B)
    open_bank(out / "b.slidebank").sign_off("me")
    before = total(out)
    (tmp_path / SCANS).rename(tmp_path / "moved")
    assert batch(A, B) == ["failed", "failed"] and total(out) == before
    (tmp_path / "moved/b.svs").rename(tmp_path / "moved/c.svs")
    assert batch("moved/a.svs\t1", "moved/c.svs\t1", name="version 2.csv") == ["skipped", "skipped"]
    assert [(row["slide"], row["state"]) for row in study(out)] == [("a.svs", "built"), ("c.svs", "signed off")]
    assert total(out) == before
    (tmp_path / "moved").rename(tmp_path / "again")
    running.run_cohort(tmp_path / "again", Job(out=out), Monitor())
    assert len(study(out)) == 2 and total(out) == before


@pytest.mark.slow
def test_a_deleted_row_leaves_the_sums_and_comes_back_with_its_work(batch, out):
    batch(A, B)
    open_bank(out / "b.slidebank").sign_off("me")
    a, _ = study(out)
    batch(A)
    assert total(out) == a["tissue_area"]
    assert batch(A, B) == ["skipped", "skipped"] and study(out)[1]["signed_off"]


def test_a_list_of_other_slides_is_added(batch, out):
    batch(A, build=False)
    batch(B, name="second.csv", build=False)
    batch(A, build=False)
    assert sorted(row["slide"] for row in study(out)) == ["a.svs", "b.svs"]


@pytest.mark.slow
def test_a_replaced_slide_loses_its_numbers_but_not_its_bank(batch, out, tmp_path):
    batch(A)
    open_bank(out / "a.slidebank").sign_off("me")
    (old,), kept, slide = study(out), (out / "a.slidebank").read_bytes(), tmp_path / SCANS / "a.svs"
    slide.write_text("cut off")
    assert [(row["state"], row["tissue_area"]) for row in study(out)] == [("replaced", None)]
    assert batch(A) == ["failed"] and total(out) is None
    shutil.copy(slide.with_name("b.svs"), slide)
    assert batch(A) == ["built"] and total(out) > old["tissue_area"]
    assert len(study(out)) == 1 and (out / "a.slidebank").read_bytes() == kept
    scan(slide, 1)
    assert [(row["state"], row["tissue_area"]) for row in study(out)] == [("replaced", None)]
    build_waiting(Job(out=out), Monitor())
    assert study(out) == [old]


def test_the_lists_word_counts_once(batch, out):
    columns = "slide\tcase\ttumor"
    batch(f"{A}\tno", columns=columns)
    assert study(out)[0]["tumor_status"] == "absent"
    bank = open_bank(out / "a.slidebank")
    bank.set_has_tumor(True)
    bank.sign_off("me")
    batch(f"{A}\tno", columns=columns)
    assert [(row["tumor_status"], row["state"]) for row in study(out)] == [("present", "signed off")]
    bank.undo()
    batch(f"{A}\t", columns=columns, build=False)  # as the Study panel does
    assert study(out)[0]["state"] == "waiting"
    build_waiting(Job(out=out), Monitor())
    assert [(row["tumor_status"], row["state"]) for row in study(out)] == [("unknown", "changed")]


def test_a_study_of_format_1_has_given_its_words(batch, out, tmp_path):
    columns = "slide\tcase\ttumor"
    batch(A)
    Bank(out / "a.slidebank").review("necrosis", note="Made after the list's word was undone.")
    row = {"slide": str(tmp_path / SCANS / "a.svs"), "has_tumor": False, "bank": "a.slidebank", "name": "a"}
    (out / "study.json").write_text(json.dumps({"format": 1, "slides": [row | {"slide": "/moved/a.svs"}, row]}))
    assert len(study(out)) == 1
    for _ in range(2):
        batch(f"{A}\tno", columns=columns)
        assert study(out)[0]["tumor_status"] == "unknown"
    batch(f"{A}\tyes", columns=columns)
    assert study(out)[0]["tumor_status"] == "present"


@pytest.mark.slow
def test_each_row_has_its_own_regions_numbers(batch, out, tmp_path):
    for name, left in (("left", 0), ("right", 350)):
        (tmp_path / f"{name}.geojson").write_text(shapely.to_geojson(shapely.box(left, 0, left + 350, 600)))
    columns = "slide\tcase\tregion"
    batch(B)
    whole = total(out)
    batch(f"{B}\tleft.geojson", columns=columns)
    assert total(out) < 0.7 * whole
    open_bank(out / "b.slidebank").region("left", tmp_path / "right.geojson")
    redrawn = total(out)
    batch(f"{B}\tleft.geojson", columns=columns)
    assert total(out) == redrawn > 0
    batch(f"{A}\tleft.geojson", f"{A}\tright.geojson", columns=columns)
    left, _ = study(out)
    assert batch(f"{A}\tleft.geojson", columns=columns) == ["skipped"] and study(out) == [left]


@pytest.mark.parametrize("name", ["list.csv", "moved.csv"])
def test_the_table_never_replaces_the_list(batch, out, tmp_path, name):
    batch(A, build=False)
    before = (path := (tmp_path / "list.csv").rename(tmp_path / name)).read_bytes()
    with pytest.raises(SlideBankError, match="is a slide list"):
        study(out, path)
    assert path.read_bytes() == before
    for _ in range(2):
        study(out, tmp_path / "table.xlsx")


def test_no_table_names_a_folder(batch, out, tmp_path):
    scans = tmp_path / SCANS
    rows = f"{scans}/a.svs\t1\t\t{scans}/report.pdf", f"{scans}/gone.svs\t1", f"{B}\t{SCANS}/gone.geojson"
    assert batch(*rows, columns="slide\tcase\tregion\treport") == ["built", "failed", "failed"]
    for by in ("slide", "region", "case"):
        study(out, out / f"{by}.csv", by=by)
    for table in out.glob("*.csv"):
        text = table.read_text("utf-8")
        assert "Cannot read gone.svs: No such file" in text and "report.pdf" in text
        assert not any(word in text for word in ("Smith", "Brien", tmp_path.name))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (r"Cannot read C:\Scans\Jane Doe\a.svs: denied.", "Cannot read a.svs: denied."),
        (r"OSError: '\\nas\Jane Doe\a.svs'", "OSError: 'a.svs'"),
        ("last seen at /mnt/Jane Doe/a.svs; put it back.", "last seen at a.svs; put it back."),
        ("There is no slide at https://host/Doe/a.dzi?key=1; check it.", "There is no slide at a.dzi; check it."),
        ("0.5 µm/px and/or 3 / 4; examiner org/model", "0.5 µm/px and/or 3 / 4; examiner org/model"),
    ],
)
def test_folders_leave_a_sentence(text, left):
    assert without_folders(text, [Path("/other")]) == left


def test_only_a_cell_that_is_a_path_is_shortened():
    cells = ["1/2/2024", "ER+/PR-", "/", "C:\\Doe\\a.pdf", '"/mnt/Doe/a.pdf"']
    assert list(map(name_if_path, cells)) == [*cells[:3], "a.pdf", "a.pdf"]
