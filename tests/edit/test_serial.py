"""Carrying between real tissue and its own warped, restained copy, so that every true place is known."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from arrays import array_bank
from measure.drawn import drawn_bank
from shapes import signal, write_shapes
from slides import write_svs
from typer.testing import CliRunner
from warped import GLASS, Warped, as_immunostain, beside, cut_out

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.bank.alignment import Alignment, Match
from napari_slidebank.bank.arrays import pack_image
from napari_slidebank.bank.microarray import CaseMap, Core, Cores, MappedCase
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.serial.aligning import OtherSection, align_banks, tissue_box
from napari_slidebank.studies.asking import ask_study
from napari_slidebank.studies.blocks import carry_study
from napari_slidebank.studies.listing import OLD_CARRY, list_entries
from napari_slidebank.studies.members import Member
from napari_slidebank.studies.table import study_rows
from napari_slidebank.tissue.registration.aligning import _fit_by_shape, _outline_distance, align
from napari_slidebank.tissue.registration.matching import SectionPair
from napari_slidebank.tissue.registration.search import Pose
from napari_slidebank.tissue.registration.section import Section

PINK = 200, 120, 180
LEFT, FOLD, DRAWN = shapely.box(0, 0, 400, 800), shapely.box(480, 300, 600, 420), shapely.box(250, 450, 400, 560)


@pytest.fixture(scope="module")
def _alignments():
    return {}


@pytest.fixture
def aligned_once(_alignments, monkeypatch):
    """Two slides are really aligned only by the first test that asks for it."""

    def remembered(source, target, monitor, points=()):
        if (
            slides := (source.view.slide.fingerprint, target.view.slide.fingerprint, str(list(points)))
        ) not in _alignments:
            _alignments[slides] = align_banks(source, target, monitor, points)
        return _alignments[slides].model_copy(update={"bank": str(source.path)})

    monkeypatch.setattr("napari_slidebank.evidence.serial.carrying.align_banks", remembered)


@pytest.fixture
def pair(serial_sections, aligned_once, tmp_path):
    he, ki67 = (open_bank(shutil.copy(path, tmp_path)) for path in serial_sections.banks)
    return SimpleNamespace(he=he, ki67=ki67, copy=serial_sections.copy, folder=tmp_path)


@pytest.fixture
def in_place(monkeypatch):
    """For drawn banks, which have no picture to align by."""
    corners = [(0, 0), (4000, 0), (0, 4000)]
    area = shapely.box(0, 0, 6000, 6000).wkt
    match = Match(area=area, here=corners, there=corners, mirrored=False, basis="detail", error_um=1)
    alignment = Alignment(fingerprint="drawn", bank="", name="he", stain="H&E", matches=[match])
    monkeypatch.setattr("napari_slidebank.evidence.serial.carrying.align_banks", lambda *_: alignment)


def run(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)


def measured(bank, name):
    return next(one for one in bank.measure() if one["name"] == name)


def tumor_at(bank, points):
    view = Bank(bank.path).view
    return np.array([view.tissue_map.mask("tumor")[view.grid.square_at(point)] for point in points])


def section(pixels, um=2):
    return Section.of(pixels, (0, 0), (um * pixels.shape[1], um * pixels.shape[0]))


def test_tumor_exclusions_and_regions_come_over_as_one_step(pair):
    he, ki67 = pair.he, pair.ki67
    he.set_has_tumor(True)
    he.edit(write_shapes(pair.folder / "fold.geojson", Ignore=[FOLD]))
    he.region("left", write_shapes(pair.folder / "left.geojson", Left=[LEFT]))
    he.margins(60)
    before = ki67.summary(), measured(ki67, "ki67_index")

    done = run("carry", he.path, ki67.path)

    assert done["regions"] == ["tumor center", "inner margin", "outer margin", "left"]
    assert (done["fit"], done["mirrored"]) == ("detail", True) and done["error_um"] < 10
    assert "no counterpart" in done["warnings"][0]  # the control
    assert done["excluded_mm2"] == pytest.approx(FOLD.area / 1e6, rel=0.1)
    assert measured(ki67, "tumor_area")["value"] == pytest.approx(measured(he, "tumor_area")["value"], rel=0.08)
    assert ki67.regions()[-1]["tissue_mm2"] == pytest.approx(he.regions()[-1]["tissue_mm2"], rel=0.15)
    points = np.random.default_rng(0).uniform(200, 600, (500, 2))
    there, here = tumor_at(he, points), tumor_at(ki67, pair.copy.from_original(points))
    assert 0.15 < there.mean() < 0.85 and (there == here).mean() > 0.93
    index = measured(ki67, "ki67_index")
    assert index["value"] > before[1]["value"]  # only the tumor was made brown
    now, then = ([part["value"] for part in one["parts"] if part["kind"] == "count"] for one in (index, before[1]))
    assert now[0] == pytest.approx(then[0], rel=0.1) and now[1] < 0.9 * then[1]  # positive, then counted
    assert "carried from he (H&E), where the model outlined it" in index["sentence"]
    assert ki67.summary()["drawn_mm2"] == 0 and "nobody has corrected" in measured(ki67, "tumor_area")["caveat"]

    assert ki67.undo() == {"undone": True, "step": "what was carried from he"}
    assert (ki67.summary(), measured(ki67, "ki67_index"), ki67.regions()) == (*before, [])


@pytest.mark.parametrize("lacking", ["necrosis", "a torn part"])
def test_margins_on_carried_tumor_are_those_of_the_he(tmp_path, in_place, lacking):
    tissue, middle = shapely.box(200, 200, 3800, 3800), shapely.Point(2000, 2000)
    left = tissue if lacking == "necrosis" else shapely.box(200, 200, 2000, 3800)
    dead = {"necrosis": middle.buffer(600)} if lacking == "necrosis" else {}
    he = open_bank(drawn_bank(tmp_path / "he.slidebank", stroma=left, tumor=middle.buffer(1200) & left, **dead).path)
    other = open_bank(drawn_bank(tmp_path / "other.slidebank", status="unknown", stroma=tissue).path)
    there = [one["tissue_mm2"] for one in he.margins(300)]
    other.carry(he)
    assert [one["tissue_mm2"] for one in other.regions()] == pytest.approx(there, rel=0.15)
    assert signal(other, "necrosis")["status"] != "present"
    he.set_has_tumor(False)
    assert "he has no tumor" in other.carry(he)["warnings"][0]


def test_carrying_again_keeps_the_cores_regions_and_margins_made_here(tmp_path, in_place):
    he, other = (open_bank(array_bank(tmp_path / f"{name}.slidebank", 2, 2).path) for name in ("he", "other"))
    corner = write_shapes(tmp_path / "corner.geojson", Corner=[shapely.box(0, 0, 1000, 1000)])
    he.region("A-1", corner)
    assert {"A-1", "drawn A-1"} < {one["name"] for one in he.cores()}
    he.margins(100)
    assert len(other.carry(he)["regions"]) == 8
    other.cores(reject=["B-2"])
    other.region("drawn A-1", write_shapes(corner, Corner=[shapely.box(0, 0, 1500, 1500)]))
    before = other.margins(200)
    assert "your own drawn A-1, margins, cores" in other.carry(he)["warnings"][-1]
    assert sorted(other.regions(), key=str) == sorted(before, key=str) and len(before) == 7
    other.remove_cores()
    assert other.carry(he)["regions"] == ["A-1", "A-2", "B-1", "B-2"]


@pytest.mark.slow
def test_suspected_tumor_stays_behind_and_drawn_tumor_is_the_users(pair):
    he, ki67 = pair.he, pair.ki67
    assert signal(he, "tumor")["impression"] == "suspected"
    done = ki67.carry(he)
    assert done["tumor_mm2"] == 0 and "only suspected" in done["warnings"][0]
    assert signal(ki67, "tumor")["status"] == "unknown"

    he.edit(write_shapes(pair.folder / "drawn.geojson", Tumor=[DRAWN]))
    assert ki67.carry(he)["tumor_mm2"] == pytest.approx(DRAWN.area / 1e6, rel=0.1)
    assert signal(ki67, "tumor")["status"] == "present" and "the user drew it" in signal(ki67, "tumor")["caveat"]

    there = shapely.transform(DRAWN.buffer(30), pair.copy.from_original)
    ki67.edit(write_shapes(pair.folder / "no.geojson", Not_tumor=[there]))
    assert ki67.summary()["composition"]["tumor"] == 0 and measured(ki67, "ki67_index")["value"] is not None


@pytest.mark.slow
def test_on_another_he_the_carried_tumor_takes_the_models_place(pair):
    other = open_bank(shutil.copy(pair.he.path, pair.folder / "other.slidebank"))
    pair.he.set_has_tumor(True)
    pair.he.edit(write_shapes(pair.folder / "no.geojson", Stroma=[LEFT]))
    cores = [Core(row=0, col=col, center=(x, 400), radius=90) for col, x in enumerate((300, 500))]
    cases = CaseMap(file="map.csv", entries=[MappedCase(row=0, col=1, case="17")], is_list=True)
    Bank(pair.he.path).store.add_step(Cores(cores=cores, case_map=cases, is_joined=True))
    assert other.carry(pair.he.path)["regions"] == ["A-1", "A-2"]
    assert [one.case for one in Bank(other.path).view.regions.values()] == [None, "17"]
    assert measured(other, "tumor_area")["value"] == pytest.approx(measured(pair.he, "tumor_area")["value"], rel=0.03)
    assert (other.summary()["suspicious_mm2"], signal(other, "tumor")["status"]) == (0, "present")
    assert pair.he.carry(other)["tumor_mm2"] == 0  # it does not come back
    other.set_has_tumor(False)
    assert other.summary()["composition"]["tumor"] == 0


@pytest.mark.slow
def test_points_correct_an_alignment_and_are_kept(pair):
    starts = np.array([[250.0, 250], [600, 350], [350, 600]])
    ends = pair.copy.from_original(starts)

    def typed(ends):
        return [f"--points={a:.0f},{b:.0f}={x:.0f},{y:.0f}" for (a, b), (x, y) in zip(starts, ends, strict=True)]

    assert run("carry", pair.he.path, pair.ki67.path, *typed(ends + 12))["fit"] == "detail"
    assert run("carry", pair.he.path, pair.ki67.path, *typed(np.roll(ends, 1, axis=0)))["fit"] == "points"
    assert pair.ki67.carry(pair.he)["fit"] == "points"
    good = list(zip(starts, ends, strict=True))
    for points, cause in [
        (good[:2], "at least three"),
        ([*good[:2], good[0]], "coincide"),
        ([*good[:2], (starts[2], (9000, 5))], "lies off ki67"),
        ([*good[:2], (starts[2], ends[0] + 3 * (ends[2] - ends[0]) * (0.2, 0.2))], "stretch|line"),
        ([1, 2, 3], "Each pair"),
    ]:
        with pytest.raises(SlideBankError, match=cause):
            pair.ki67.carry(pair.he, points=points)
    with pytest.raises(SlideBankError, match="the same"):
        pair.he.carry(pair.he)


def test_the_other_section_is_shown_as_it_lies_on_this_one(pair):
    pair.ki67.carry(pair.he)
    bank = Bank(pair.ki67.path)
    shown = OtherSection(bank, bank.view.work.carries[0].alignment).read(Box(350, 350, 200, 160), 1)
    assert np.corrcoef(shown.ravel(), pair.copy.pixels[350:510, 350:550].ravel())[0, 1] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["disc", "needle", "lobed"])
def test_other_tissue_of_the_same_outline_is_refused(crop, shape):
    first, second = (cut_out(crop(name)[::2, ::2], shape) for name in ("pdac-adrenal-invasion-he", "pleomorphism-he"))
    assert align(section(first), section(Warped(second, 70).pixels), Monitor()) == []


@pytest.mark.slow
def test_a_refusal_changes_nothing(pair, crop):
    stranger = build_bank(write_svs(pair.folder / "other.svs", cut_out(crop("celiac-disease-he")[:500, :500]), 1))
    with pytest.raises(SlideBankError, match="he and other do not fit"):
        stranger.carry(pair.he)
    assert not stranger.undo()["undone"]


@pytest.mark.slow
def test_pieces_that_turned_apart_are_aligned_apart(crop):
    pieces = [cut_out(crop(name)[::2, ::2], "lobed") for name in ("pdac-adrenal-invasion-he", "celiac-disease-he")]
    turned = [Warped(pieces[0], 20), Warped(pieces[1], 140)]
    here = section(as_immunostain(beside(turned[0].pixels, turned[1].pixels)))
    fits = align(here, section(beside(*pieces)), Monitor())
    assert len(fits) == 2
    for copy, here_x, there_x in zip(turned, (0, turned[0].pixels.shape[1] + 100), (0, 500), strict=True):
        points = copy.from_original(original := np.array([[150.0, 150], [260, 230]]))
        points = 2 * np.add(points, (here_x, 0))
        fit = next(fit for fit in fits if here.pieces_at(points)[0] in fit.pieces)
        assert np.abs(fit.warp(points) - 2 * np.add(original, (there_x, 0))).max() < 10


def test_points_alone_give_no_error(tmp_path):
    shapes = {"stroma": shapely.box(0, 0, 2000, 2000), "tumor": shapely.box(500, 500, 1500, 1500)}
    he, other = (drawn_bank(tmp_path / f"{name}.slidebank", (2000, 2000), **shapes) for name in ("he", "other"))
    for bank in (he, other):
        bank.store.put({"thumbnail": pack_image(np.full((100, 100, 3), PINK, np.uint8))})
    done = run("carry", he.path, other.path, *(f"--points={one}={one}" for one in ("99,99", "1500,99", "99,1500")))
    assert (done["fit"], done["error_um"]) == ("points", None) and "fit is unknown" in done["sentence"]
    assert "fit is unknown" in measured(open_bank(other.path), "tumor_area")["caveat"]


def test_a_very_pale_counterstain_is_tissue(crop):
    pixels = cut_out(crop("celiac-disease-he")[::2, ::2], "lobed")
    pale = section((GLASS - (GLASS - pixels.astype(float)) / 10).round().astype(np.uint8))
    assert len(pale.sizes) == 1 and pale.side == pytest.approx(section(pixels).side, rel=0.05)


def test_an_error_rests_on_edges_of_tissue_and_not_on_a_pictures_border():
    filled = section(np.full((300, 300, 3), PINK, np.uint8))
    assert _outline_distance(filled, filled, lambda points: points, 1) is None
    disc = section(cut_out(np.full((300, 300, 3), PINK, np.uint8)))
    assert _outline_distance(disc, disc, lambda points: points + 20, 1) == pytest.approx(26, abs=3)


def test_pieces_in_the_same_places_need_less_likeness_inside_but_some(crop, monkeypatch):
    pixels = np.full((400, 400, 3), GLASS, np.uint8)
    for window in np.s_[20:380, 30:80], np.s_[40:130, 150:370], np.s_[260:330, 200:270]:
        pixels[window] = crop("celiac-disease-he")[window].clip(max=200)
    several, one = section(pixels), section(cut_out(pixels.clip(max=200), "lobed"))
    found = [Pose(np.eye(2, 3), 0.75), Pose(np.eye(2, 3), 0.4)]
    for correlation, tissue, fits in (0.09, several, True), (0.09, one, False), (0.05, several, False):
        monkeypatch.setattr(SectionPair, "correlation", lambda *_, given=correlation: given)
        assert bool(_fit_by_shape(tissue, tissue, found)) == fits


def test_an_array_that_fits_as_well_a_row_further_is_refused_but_a_second_level_is_not(crop):
    core = np.pad(cut_out(crop("celiac-disease-he")[:80, :80].clip(max=200)), [(10,), (10,), (0,)], "edge")
    found = [Pose(np.array([[1.0, 0, shift], [0, 1, 0]]), score) for shift, score in ((0, 0.4), (200, 0.39), (9, 0.1))]
    array = section(np.tile(core, (4, 4, 1)))
    assert _fit_by_shape(array, array, found) is None
    assert _fit_by_shape(section(core), section(np.tile(core, (1, 2, 1))), found)


def test_a_bank_of_a_region_is_aligned_by_its_whole_piece(tmp_path):
    bank = drawn_bank(tmp_path / "a.slidebank", stroma=shapely.box(1000, 1000, 1500, 1500))
    thumbnail = np.full((200, 300, 3), GLASS, np.uint8)
    thumbnail[25:150, 25:150] = thumbnail[25:150, 200:280] = 150  # its piece, and a control
    settings = bank.view.settings.model_copy(update={"region": shapely.box(1000, 1000, 1500, 1500).wkt})
    bank.store.put({"settings": settings, "thumbnail": pack_image(thumbnail)})
    assert tissue_box(Bank(bank.path).view).edges == pytest.approx((300, 300, 3200, 3200), abs=100)


def test_blank_glass_fits_nothing(crop):
    blank = section(np.full((300, 300, 3), GLASS, np.uint8))
    assert align(blank, section(crop("celiac-disease-he")), Monitor()) == []


def test_a_study_pairs_slides_by_case_and_block(serial_sections, aligned_once, tmp_path):
    he, ki67 = (path.with_suffix(".svs") for path in serial_sections.banks)
    for path in serial_sections.banks:
        shutil.copy(path, tmp_path)
    pair = [Member(path, bank=f"{path.stem}.slidebank") for path in (he, ki67)]

    def entries(*cells):
        members = [replace(one, columns={"Case": a, "Block ID": b}) for one, (a, b) in zip(pair, cells, strict=True)]
        return list_entries(tmp_path, members, Monitor())

    for apart in ((("1", "A1"), ("2", "A1")), (("1", "NA"), ("1", "NA"))):
        with pytest.raises(SlideBankError, match="No H&E shares a block"):
            carry_study(entries(*apart), Monitor())
    paired = entries(("1", "A1"), ("1", "a 1"))
    open_bank(tmp_path / "he.slidebank").set_has_tumor(True)
    assert [one.status for one in carry_study(paired, Monitor())] == ["built"]
    assert signal(open_bank(tmp_path / "ki67.slidebank"), "tumor")["status"] == "present"
    assert carry_study(paired, Monitor()) == []

    assert not any(one.has_old_carry for one in entries(("1", "A1"), ("1", "A1")))
    open_bank(tmp_path / "he.slidebank").margins(50)
    paired = entries(("1", "A1"), ("1", "A1"))
    assert [row["reason"] for row in study_rows(paired).rows] == [None, OLD_CARRY]
    for question in ("What is the Ki-67 index?", "Compare the Ki-67 index by block ID"):
        assert "out of date on ki67.svs" in ask_study(paired, question, Monitor()).details[0]


@pytest.mark.slow
def test_a_batch_carries_within_each_block(serial_sections, tmp_path):
    he, ki67 = (path.with_suffix(".svs") for path in serial_sections.banks)
    (tmp_path / "list.csv").write_text(f"slide,stain,tumor,block\n{he},H&E,yes,7\n{ki67},Ki-67,,7\n")
    run("batch", tmp_path / "list.csv", "--out", tmp_path / "out", "--workers", 1)
    assert "carried from he" in measured(open_bank(tmp_path / "out/ki67.slidebank"), "ki67_index")["sentence"]
    open_bank(tmp_path / "out/he.slidebank").margins(50)
    run("study", tmp_path / "out", "--carry")
    assert len(open_bank(tmp_path / "out/ki67.slidebank").regions()) == 3
