"""Studies: arithmetic on drawn banks, in which one pixel is one micron, and the commands on real ones."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import shapely
from arrays import array_bank
from measure.drawn import drawn_bank, scatter, with_cells
from measure.test_whole_cell_stains import SIDE, built, cells
from shapes import middle_of, write_shapes
from slides import tissue, write_svs

from napari_slidebank import SlideBankError, build_bank, open_bank, study
from napari_slidebank.answer.records import Answer
from napari_slidebank.bank.files import find_bank
from napari_slidebank.bank.store import DIGEST
from napari_slidebank.bank.work import COMPARTMENTS, Region
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import add_margins
from napari_slidebank.slide import open_slide
from napari_slidebank.studies import digest, kept
from napari_slidebank.studies.asking import ask_study
from napari_slidebank.studies.listing import list_study
from napari_slidebank.studies.members import Member
from napari_slidebank.studies.roster import enroll, read_roster, write_roster
from napari_slidebank.studies.similar import more_like_in_study
from napari_slidebank.studies.working import analyze_study, teach_study
from napari_slidebank.vocabulary import definitions

MM = 1024
SQUARE_MM2 = 1.024**2


def strip(start, end):
    return shapely.box(MM * start + 128, 128, MM * end + 128, MM + 128)


SLIDES = {
    "a": ("007", "=A1", {"stroma": strip(0, 4), "tumor": strip(0, 1)}),
    "b": ("007", "A2", {"stroma": strip(0, 2), "tumor": strip(0, 1.5), "necrosis": strip(1.5, 2)}),
    "c": ("12", "1", {"stroma": strip(0, 2), "status": "absent"}),
    "d": ("12", "2", {"stroma": strip(0, 2), "tumor": strip(0, 0.5), "status": "unknown"}),
}


@pytest.fixture(scope="module")
def drawn_banks(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("drawn"), np.random.default_rng(0)
    for name, (_, _, shapes) in SLIDES.items():
        bank = drawn_bank(folder / f"{name}.slidebank", (4400, 1280), **shapes)
        bank.set_has_tumor({"c": False, "d": None}.get(name, True))
        others = [scatter(shapes["stroma"], 500, "other", random)]
        nuclei = np.vstack([*others, scatter(shapes.get("tumor", strip(0, 1)), 500, "epithelial", random)])
        kept.keep_digest(with_cells(bank, nuclei))
    return folder


@pytest.fixture
def folder(drawn_banks, tmp_path):
    """Case 007 has 1 of 4 and 1.5 of 2 squares of tumor. Case 12 has none in one slide, and one is in doubt."""
    folder = shutil.copytree(drawn_banks, tmp_path / "study")
    members = [
        Member(folder / f"{name}.svs", columns={"Case": case, "Block": block}, bank=f"{name}.slidebank")
        for name, (case, block, _) in SLIDES.items()
    ]
    write_roster(folder, members)
    return folder


def asked(folder, question):
    answer = ask_study(list_study(folder, Monitor()), question, Monitor())
    return {reply.name: reply.outcome for reply in answer.replies}


def test_cases_add_up(folder):
    a, b, *_ = study(folder)
    known, doubtful = study(folder, by="case")
    assert (known["Case"], known["Block"]) == ("007", "=A1; A2")
    assert known["tumor_area"] == pytest.approx(2.5 * SQUARE_MM2, rel=0.01)
    assert known["tumor_share"] == pytest.approx(100 * 2.5 / 6, rel=0.01)
    assert known["tumor_diameter"] == b["tumor_diameter"] > a["tumor_diameter"]
    assert known["tumor_cell_count"] == a["tumor_cell_count"] + b["tumor_cell_count"]
    assert known["tumor_cell_share"] == pytest.approx(100 * 2.5 / 8.5, abs=0.5)
    assert (doubtful["tumor_area"], doubtful["tumor_status"]) == (None, "unknown")
    assert "d.svs" in doubtful["notes"]
    with pytest.raises(SlideBankError, match="no column called arm"):
        study(folder, by="arm")


def test_a_provisional_figure_stays_out(folder):
    measured = {one["name"]: one for one in open_bank(folder / "d.slidebank").measure()}
    provisional = [name for name, one in measured.items() if one["provisional"]]
    assert measured["tumor_area"]["value"] and "tumor_area" in provisional
    for row in (study(folder)[3], study(folder, by="case")[1]):
        assert (row["tumor_status"], row["tumor_impression"]) == ("unknown", "suspected")
        assert {row[name + end] for name in provisional for end in ("", "_low", "_high")} == {None}
        assert "Nobody has decided" in row["notes"]
    replies = ask_study(list_study(folder, Monitor()), "How large is the tumor?", Monitor()).replies
    undecided = next(one for one in replies if one.name == "d.svs")
    assert undecided.outcome == "unknown" and "mm" not in undecided.text


def test_a_row_for_each_region(folder, tmp_path):
    open_bank(folder / "a.slidebank").region("left", write_shapes(tmp_path / "left.geojson", Any=[strip(0, 2)]))
    left, without, *_ = study(folder, by="region")
    assert (left["region"], left["tumor_share"]) == ("left", pytest.approx(50, abs=1))
    assert without["tumor_share"] is None and "It has no named region." in without["reason"]


def test_the_users_cells_stay_text(folder, tmp_path):
    rows = study(folder, tmp_path / "table.xlsx")
    headings, first, *_ = openpyxl.load_workbook(tmp_path / "table.xlsx")["Study"].rows
    cells = {heading.value: (cell.value, cell.data_type) for heading, cell in zip(headings, first, strict=True)}
    assert (cells["Case"], cells["Block"]) == (("007", "s"), ("=A1", "s"))
    assert cells["tumor_area"] == (rows[0]["tumor_area"], "n")
    study(folder, tmp_path / "table.csv")
    first = next(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert (first["Case"], first["Block"], first["tumor_area_unit"]) == ("007", "'=A1", "mm²")


def test_a_workbook_starts_with_the_results(folder, tmp_path):
    rows = study(folder, tmp_path / "table.xlsx", by="case")
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "table.xlsx")}
    assert [name for name in sheets if name != "Intervals"] == ["Results", "Units and methods", "Notes", "Study"]
    results = {heading: cells for heading, *cells in zip(*sheets["Results"], strict=True)}
    assert list(results)[:3] == ["Case", "Block", "Slides"] and results["Block"][0] == "=A1; A2"
    assert results["Tumor cell share (%)"] == [rows[0]["tumor_cell_share"], None]
    assert results["Tumor"] == ["present", "suspected"] and not any("_" in name or "Ki-67" in name for name in results)
    assert all(set(cells) != {None} for cells in results.values())
    methods = {label: rest for label, *rest in sheets["Units and methods"]}
    assert methods["Tumor area"][::2] == ["mm²", "Summed."] and "Weighted" in methods["Tumor cell share"][2]
    assert any(row == "12" and "Tumor area" in about and "Nobody has" in note for row, about, note in sheets["Notes"])
    assert list(sheets["Study"][0]) == list(rows[0])


def test_cores_are_rows_that_add_up_by_their_own_case(folder):
    cores = {"A-1": (strip(0, 1), "p", "x"), "A-2": (strip(1, 2), "p", "x"), "A-3": (strip(2, 3), "12", "y")}
    for name, (shape, case, grade) in (cores | {"A-4": (strip(3, 4), None, "")}).items():
        core = Region(
            name=name, geometry=shape.wkt, is_core=True, case=case, columns=(("Grade", grade), ("Region", grade))
        )
        Bank(folder / "a.slidebank").store.add_step(core)
    assert [(row["core"], row["Case"], row["Grade"]) for row in study(folder)[2:5]] == [
        ("A-3", "12", "y"),
        ("A-4", "", ""),
        (None, "007", ""),
    ]
    assert [row["Case"] for row in study(folder, by="region")[:2]] == ["p", "p"]
    cases = {row["Case"]: row for row in study(folder, by="case")}
    areas = {name: round(row["tissue_area"] / SQUARE_MM2, 1) for name, row in cases.items()}
    assert areas == {"p": 2, "12": 5, "": 1, "007": 2}
    assert cases["p"]["tumor_share"] == pytest.approx(50, abs=1)
    assert asked(folder, "Does case p have a tumor area over 0.5 mm2?") == {"p": "yes"}
    assert study(folder, by="core region")[0]["tissue_area"] == cases["p"]["tissue_area"]
    assert asked(folder, "Does core a-1 have a tumor area over 0.5 mm2?") == {"a.svs A-1": "yes"}
    outcomes = asked(folder, "Which cores have more than 50% tumor?")
    assert (outcomes["a.svs A-1"], outcomes["a.svs A-3"]) == ("yes", "no")
    assert asked(folder, "Is there tumor in A-1?")["a.svs A-3"] == "unknown"
    x, y = study(folder, ask="Compare tissue area by grade")["comparison"]["groups"]
    assert (x["n"], x["median"]) == (1, cases["p"]["tissue_area"])
    assert [(one["name"], one["region"]) for one in y["points"][0]["slides"]] == [("a.svs A-3", "A-3")]


def test_the_cores_of_a_large_array_keep_the_signals_that_are_known(tmp_path, monkeypatch):
    bank = array_bank(tmp_path / "array.slidebank", 2, 2)
    open_bank(bank.path).cores()
    bank.review("granuloma", "absent")
    edit(bank, [Annotation(shapely.box(1050, 900, 1250, 1100), "Necrosis")])
    in_own_views = digest.digest_of(bank).regions
    monkeypatch.setattr(digest, "MOST_VIEWS", 3)
    cores = digest.digest_of(bank).regions
    assert cores["A-1"].signals.items() >= {"tumor": "present", "necrosis": "present", "granuloma": "absent"}.items()
    assert "necrosis" not in cores["A-2"].signals
    assert all(cores[name].signals.items() <= own.signals.items() for name, own in in_own_views.items())


def test_margins_are_rows_by_region_and_add_nothing_to_a_case(folder):
    before = study(folder, by="case")[0]
    for name in "ab":
        add_margins(Bank(folder / f"{name}.slidebank"), 200)
    after, regions = study(folder, by="case")[0], study(folder, by="region")
    assert [after[name] for name in definitions()] == [before[name] for name in definitions()]
    assert [row["region"] for row in regions[:4]] == [*COMPARTMENTS, COMPARTMENTS[0]]
    center, inner, outer, without = study(folder, by="case,region")
    assert (inner["Case"], inner["region"], without["tissue_area"]) == ("007", "inner margin", None)
    assert inner["tissue_area"] == pytest.approx(regions[1]["tissue_area"] + regions[4]["tissue_area"])
    found = study(folder, ask="Is the tissue area larger in the invasive front than in the centre?")["comparison"]
    medians = [inner["tissue_area"] + outer["tissue_area"], center["tissue_area"]]
    assert found["paired"] and [one["median"] for one in found["groups"]] == pytest.approx(medians, abs=0.001)
    reply, _ = study(folder, ask="Which cases have a tissue area over 2 mm2 in the inner margin?")["replies"][::-1]
    assert (reply["name"], reply["outcome"]) == ("007", "no")


@pytest.mark.slow
def test_margins_of_different_widths_are_not_added_up(folder, tmp_path):
    for name, width in (("a", 200), ("b", 300)):
        add_margins(Bank(folder / f"{name}.slidebank"), width)
    assert [row["margin_um"] for row in study(folder, tmp_path / "table.xlsx", by="region")[::3]] == [200, 300, None]
    assert "300 µm" in list(openpyxl.load_workbook(tmp_path / "table.xlsx")["Results"].values)[4]
    inner = study(folder, by="case,region")[1]
    assert inner["tissue_area"] is inner["tumor_share"] is None and "different widths (200, 300 µm)" in inner["notes"]
    for question in ("Compare tissue area by region", "Compare tissue area in the invasive margin by block"):
        assert "different widths (200, 300 µm)" in study(folder, ask=question)["details"][0]


def test_a_region_without_tissue_leaves_no_gap(folder):
    for name, shape in (("a", strip(0, 2)), ("b", strip(3, 4))):
        Bank(folder / f"{name}.slidebank").store.add_step(Region(name="part", geometry=shape.wkt))
    assert study(folder, by="case,region")[0]["tumor_share"] == pytest.approx(50, abs=1)


@pytest.mark.slow
def test_stained_cells_add_up_by_case_and_marker(tmp_path):
    """Case 1 has a large slide with a third of its cells positive, a small one with all, and another marker."""
    slides = {"a": ("CD8", [0, 0, 0.7], SIDE), "b": ("cd-8", [0.7], SIDE // 2), "c": ("keratin", [0, 0.7], SIDE // 2)}
    for name, (stain, levels, rows) in slides.items():
        (own := tmp_path / name).mkdir()
        bank = built(cells(levels, 1 if name != "c" else None)[0][:rows], own, stain)
        shutil.copy(bank.path, tmp_path / f"{name}.slidebank")
    write_roster(
        tmp_path, [Member(Path(f"{one}.png"), columns={"case": "1"}, bank=f"{one}.slidebank") for one in slides]
    )
    (a, b, c), (case,) = study(tmp_path), study(tmp_path, by="case")
    assert case["positive_share:CD8"] == pytest.approx(100 * (48 + 72) / (144 + 72), abs=3)
    for name in ("positive_density", "positive_area"):
        pooled = np.average([a[name], b[name]], weights=[a["tissue_area"], b["tissue_area"]])
        assert (case[name], case[f"{name}:CD8"], case[f"{name}:keratin"]) == (
            None,
            pytest.approx(pooled, rel=0.02),
            c[name],
        )
    assert case["tissue_area"] is None and "different markers" in case["notes"]
    (reply,) = study(tmp_path, ask="Which cases have a CD8 H-score over 100?")["replies"]
    assert reply["outcome"] == "yes" and reply["text"].startswith(f"CD8 H-score: {case['h_score:CD8']:.0f}")


def test_a_kept_digest_is_never_stale(folder, monkeypatch):
    read, digest_of = [], kept.digest_of
    monkeypatch.setattr(kept, "digest_of", lambda bank: read.append(bank.path) or digest_of(bank))
    bank = Bank(folder / "d.slidebank")

    def after(change):
        kept.keep_digest(bank)
        stored = bank.store.get(DIGEST)
        change()
        is_removed = bank.store.find(DIGEST) is None
        bank.store.put({DIGEST: stored}, evidence=False)  # as an earlier release would leave it
        read.clear()
        assert kept.read_digest(bank.path) == digest_of(Bank(bank.path))
        return "removed" if is_removed else "void" if read else "used"

    assert after(lambda: open_bank(bank.path).ask("How large is the tumor?")) == "used"
    assert after(lambda: bank.set_has_tumor(True)) == after(bank.store.undo) == "removed"
    assert after(open_bank(bank.path).sign_off) == "void"
    assert after(lambda: monkeypatch.setattr(kept, "installed", lambda: "another release")) == "void"
    kept.keep_digest(bank)
    bank.store.put({"map": b"cut"}, evidence=False)
    with pytest.raises(SlideBankError, match="damaged"):
        kept.read_digest(bank.path)


def test_other_libraries_or_an_upgrade_while_running_void_a_digest(monkeypatch):
    def checksum(started):
        monkeypatch.setattr(kept.psutil.Process, "create_time", lambda _: started)
        return kept.installed.__wrapped__()

    usual = checksum(1e12)
    assert checksum(2e12) == usual and len({usual, checksum(1), checksum(2)}) == 3
    monkeypatch.setattr(kept, "version", lambda _: "0")
    assert checksum(1e12) != usual


def test_a_question_counts_the_unknown_apart(folder):
    assert asked(folder, "Which slides have more than 30% tumor cells?") == {
        "b.svs": "yes",
        "d.svs": "unknown",
        "a.svs": "no",
        "c.svs": "no",
    }
    assert asked(folder, "Which cases have a tumor area over 2 mm2?") == {"007": "yes", "12": "unknown"}
    assert asked(folder, "Does case 12 have tumor?") == {"12": "unknown"}
    with pytest.raises(SlideBankError, match="no Case 99"):
        asked(folder, "Does case 99 have necrosis?")
    assert not Bank(folder / "a.slidebank").store.entries("answer", Answer)


def test_a_sign_off_lapses_with_its_evidence(folder, tmp_path):
    bank = open_bank(folder / "a.slidebank")
    bank.sign_off("me")
    bank.ask("How large is the tumor?")
    assert study(folder)[0]["signed_off"]
    bank.edit(write_shapes(tmp_path / "more.geojson", Tumor=[strip(2, 3)]))
    row, entries = study(folder)[0], list_study(folder, Monitor())
    assert (row["state"], row["signed_off"], row["edited"]) == ("changed", False, "review: 1; edit: 1")
    assert [one.slide.name for one in sorted(entries, key=lambda one: -one.urgency)][:2] == ["d.svs", "a.svs"]


def test_only_changed_banks_are_read_again_and_a_bad_one_is_one_row(folder, monkeypatch):
    study(folder)
    read, digest_of = [], kept.digest_of
    monkeypatch.setattr(kept, "digest_of", lambda bank: read.append(bank.path.name) or digest_of(bank))
    open_bank(folder / "d.slidebank").set_has_tumor(True)
    (folder / "a.slidebank").write_bytes((folder / "a.slidebank").read_bytes()[:5000])
    (folder / "b.slidebank").unlink()
    damaged, gone, without_slide, changed = study(folder)
    assert read == ["d.slidebank"]
    assert (damaged["state"], damaged["tumor_area"]) == ("damaged", None) and "damaged" in damaged["reason"]
    assert "is gone" in gone["reason"] and "not found" in without_slide["reason"]
    assert without_slide["tumor_area"] == 0 < changed["tumor_area"]


def test_a_bank_that_was_locked_for_a_moment_is_read_again(folder, monkeypatch):
    def locked(path):
        raise SlideBankError(f"{path.name} is locked by another program.")

    with monkeypatch.context() as patch:
        patch.setattr("napari_slidebank.studies.listing.read_digest", locked)
        assert {row["state"] for row in study(folder)} == {"damaged"}
    assert {row["state"] for row in study(folder)} == {"built"}


def test_a_name_that_is_not_utf8_is_kept(tmp_path):
    write_roster(tmp_path, [Member(slide := tmp_path / os.fsdecode(b"caf\xe9.svs"))])
    assert [one.slide for one in read_roster(tmp_path)] == [slide]
    assert study(tmp_path, tmp_path / "table.xlsx")[0]["state"] == "waiting"


@pytest.fixture
def real(sample, tmp_path):
    """Three banks of the skin sample."""
    (folder := tmp_path / "real").mkdir()
    for name in ("teacher", "pupil", "signed"):
        shutil.copy(sample.with_suffix(".slidebank"), folder / f"{name}.slidebank")
    open_bank(folder / "signed.slidebank").sign_off()
    return folder


@pytest.mark.slow
def test_a_lesson_reaches_all_but_the_signed_off_on_a_real_worker(real, tmp_path):
    spot = middle_of(Bank(real / "teacher.slidebank"), "stroma")
    open_bank(real / "teacher.slidebank").edit(write_shapes(tmp_path / "marks.geojson", Necrosis=[spot]))
    before = (real / "signed.slidebank").read_bytes()
    assert [Path(one.member.bank).stem for one in teach_study(list_study(real, Monitor()), Monitor())] == ["pupil"]
    assert Bank(real / "pupil.slidebank").view.tissue_map.mask("necrosis").any()
    pupil, signed, teacher = study(real)
    assert (pupil["edited"], teacher["edited"], signed["signed_off"]) == ("lesson: 1", "edit: 1", True)
    assert (real / "signed.slidebank").read_bytes() == before


@pytest.mark.slow
def test_an_analyzer_reaches_all_but_the_signed_off(real):
    (real / "teacher.slidebank").unlink()
    before = (real / "signed.slidebank").read_bytes()
    assert [one.error for one in analyze_study(list_study(real, Monitor()), "mitoses", Monitor(), workers=1)] == [None]
    pupil, signed = study(real)
    assert signed["signed_off"] and pupil["mitotic_candidates"] is not None and pupil["mitotic_count"] is None
    assert (real / "signed.slidebank").read_bytes() == before


def test_more_like_this_searches_every_bank(real):
    source = Bank(real / "teacher.slidebank")
    box = next(iter(source.view.patches.values())).box
    found = more_like_in_study(list_study(real, Monitor()), source, box, Monitor())
    assert {one.bank.stem for one in found} == {"teacher", "pupil", "signed"}
    assert not any(one.box.intersection(box) for one in found if one.bank == source.path and one.score > 0.99)


def test_a_slide_finds_its_bank_in_a_study(tmp_path):
    (tmp_path / "scans").mkdir()
    slide = write_svs(tmp_path / "scans/a.svs", tissue(900, 700, 5, grain=6), 0.5)
    enroll(folder := tmp_path / "far/away/banks", slide.parent, Monitor())
    bank = build_bank(slide, folder / "a.slidebank")
    with open_slide(slide) as opened:
        assert find_bank(opened) == bank.path
