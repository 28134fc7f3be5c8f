"""Candidates, the user's calls and the count: on drawn candidates, and with the real detector."""

import shutil

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank
from PIL import Image

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.analyzers.candidates import call_candidates
from napari_slidebank.analyzers.mitoses import figures
from napari_slidebank.answer.check import check
from napari_slidebank.bank.tables import TableCard, Tiling, inputs_of, pack_part
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.language import parse_claims
from napari_slidebank.measure import measure

CLUSTER = [(4000 + 150 * index, 2000 + 100 * (index % 3)) for index in range(6)]


def scan(bank, from_column=0):
    assert measure(bank.view, "mitotic_count").value is None
    found = np.array([(*point, 0, 0.9) for point in [*CLUSTER, (600, 600)]] + [(4100, 2400, 0, 0.1)])
    card = TableCard(analyzer="", version="", inputs=inputs_of(bank.view.settings), types=("candidate",), scored=True)
    tiles = np.argwhere(Tiling(bank.view.grid).count(bank.view.tissue_map.tissue))
    tiles = tiles[tiles[:, 1] >= from_column]
    bank.store.put({"tables/mitoses/card": card, "tables/mitoses/found/all": pack_part(tiles, found)})
    return bank


@pytest.fixture(scope="module")
def unreviewed(tmp_path_factory):
    path = tmp_path_factory.mktemp("mitoses") / "drawn.slidebank"
    return scan(drawn_bank(path, tumor=shapely.box(384, 384, 5632, 3584))).path


@pytest.fixture
def scanned(unreviewed, tmp_path):
    return Bank(shutil.copy(unreviewed, tmp_path))


def verdict(bank, text):
    return check(bank.view, *parse_claims(bank.view.ontology, text)).verdict


def test_candidates_are_no_finding_until_they_are_confirmed(scanned):
    count = measure(scanned.view, "mitotic_count")
    assert (count.value, count.provisional) == (pytest.approx(3, rel=0.02), True)
    assert count.evidence[0].shape.area == pytest.approx(2e6, rel=0.05)
    assert [figure.in_hot_spot for figure in figures(scanned.view)][:7] == [True] * 6 + [False]
    assert "candidates" in open_bank(scanned.path).ask("What is the mitotic count?")["answer"]
    assert verdict(scanned, "There are 3 mitoses per mm2.") == verdict(scanned, "Mitoses are seen.") == "unverifiable"

    call_candidates(scanned, "mitoses", [(x + 2, y) for x, y in CLUSTER[:3]], CLUSTER[3:])
    call_candidates(scanned, "mitoses", [(4300, 1900)])  # one that was missed
    count = measure(scanned.view, "mitotic_count")
    assert (count.value, count.interval, count.provisional) == (pytest.approx(2, rel=0.02), None, False)
    assert verdict(scanned, "There are 2 mitoses per mm2.") == verdict(scanned, "Mitoses are seen.") == "supported"
    assert len(scanned.view.findings[scanned.signal_name("mitoses")].evidence) == 4
    open_bank(scanned.path).undo()
    assert measure(scanned.view, "mitotic_count").parts[0].value == pytest.approx(3, rel=0.02)


def per_2_mm2(bank):
    count = measure(bank.view, "mitotic_count")
    return round(count.parts[0].value), "provisional" if count.provisional else "firm"


def test_a_count_is_firm_only_when_its_last_candidate_is_reviewed(scanned):
    call_candidates(scanned, "mitoses", reject=CLUSTER[:1])
    assert per_2_mm2(scanned) == (5, "provisional")
    call_candidates(scanned, "mitoses", confirm=CLUSTER[1:3], reject=CLUSTER[3:5])
    assert per_2_mm2(scanned) == (3, "provisional")
    assert measure(scanned.view, "mitotic_count").interval == pytest.approx((1, 1.5), rel=0.02)
    assert verdict(scanned, "There is 1 mitosis per mm2.") == "unverifiable"
    call_candidates(scanned, "mitoses", reject=CLUSTER[5:])
    assert per_2_mm2(scanned) == (2, "firm")


def test_a_count_in_a_part_of_the_bed_is_firm_only_for_a_region_that_was_scanned(tmp_path):
    bank = scan(drawn_bank(tmp_path / "a.slidebank", tumor=shapely.box(384, 384, 5632, 3584)), from_column=20)
    call_candidates(bank, "mitoses", confirm=CLUSTER)
    assert per_2_mm2(bank) == (6, "provisional") and "may lie elsewhere" in measure(bank.view, "mitotic_count").sentence
    assert per_2_mm2(name_region(bank, "right", shapely.box(3000, 0, 6000, 4000))) == (6, "firm")


@pytest.mark.slow
def test_the_hot_spot_moves_to_where_most_figures_are_confirmed(scanned):
    call_candidates(scanned, "mitoses", confirm=[(700, 800), (900, 800), (800, 1000)])
    assert per_2_mm2(scanned) == (6, "provisional")
    assert "outside this hot spot: 3" in measure(scanned.view, "mitotic_count").sentence
    call_candidates(scanned, "mitoses", confirm=CLUSTER[:1], reject=CLUSTER[1:])
    assert per_2_mm2(scanned) == (4, "provisional")  # the new place has a candidate of its own
    call_candidates(scanned, "mitoses", reject=[(600, 600)])
    assert per_2_mm2(scanned) == (3, "firm")
    assert measure(scanned.view, "mitotic_count").evidence[0].shape.contains(shapely.Point(800, 900))


@pytest.mark.slow
def test_figures_in_tumor_that_the_map_missed_count_unless_the_user_calls_it_other_tissue(tmp_path):
    bed, missed = shapely.box(3500, 1300, 5600, 3000), shapely.box(400, 400, 1400, 1400)
    bank = scan(drawn_bank(tmp_path / "a.slidebank", stroma=shapely.box(384, 384, 5632, 3584), tumor=bed))
    call_candidates(bank, "mitoses", confirm=[(600, 600), (900, 800)], reject=CLUSTER)
    assert per_2_mm2(bank) == (2, "firm")
    edit(bank, [Annotation(missed, "normal_epithelium")])
    assert per_2_mm2(bank) == (0, "firm")


def test_the_later_of_a_review_of_absent_and_a_call_stands(scanned):
    def status():
        return scanned.view.findings["mitotic_figures"].status

    call_candidates(scanned, "mitoses", confirm=CLUSTER[:3])
    scanned.review("mitoses", "absent")
    assert (per_2_mm2(scanned), status()) == ((0, "firm"), "absent")
    assert {figure.status for figure in figures(scanned.view)} == {"rejected"}
    call_candidates(scanned, "mitoses", confirm=CLUSTER[:1])
    assert (per_2_mm2(scanned), status()) == ((1, "firm"), "present")
    for _ in range(2):
        open_bank(scanned.path).undo()
    assert (per_2_mm2(scanned), status()) == ((6, "provisional"), "present")


@pytest.mark.slow
def test_a_review_of_absent_in_an_anchor_or_a_region_takes_only_its_figures(scanned):
    call_candidates(scanned, "mitoses", confirm=CLUSTER)
    anchor = next(one for one in scanned.view.anchors.values() if one.box.contains(*CLUSTER[5]))
    assert open_bank(scanned.path).review("mitoses", "absent", anchor=anchor.id)["status"] == "present"
    assert per_2_mm2(scanned) == (5, "firm")
    name_region(scanned, "left", shapely.box(0, 0, 4200, 4000)).review("mitoses", "absent")
    assert per_2_mm2(scanned) == (3, "firm")


@pytest.mark.parametrize(
    ("reject", "error"), [((10, 10), "no tissue"), ((2000, 2000), "no candidate"), (CLUSTER[0], "both confirmed")]
)
def test_a_call_that_fails_keeps_none_of_its_points(scanned, reject, error):
    with pytest.raises(SlideBankError, match=error):
        call_candidates(scanned, "mitoses", CLUSTER[:2], [CLUSTER[2], reject])
    assert not scanned.view.work.calls("mitoses")


def test_two_points_on_one_missed_figure_add_it_once(scanned):
    call_candidates(scanned, "mitoses", [(4300, 1900), (4303, 1900)])
    assert len(scanned.view.confirmed["mitoses"]) == 1


def test_the_detector_finds_figures_where_they_lie(test_data, tmp_path):
    """It was fitted on these, so this tests the way through a slide and not its accuracy."""
    field = Image.open(min((test_data / "regions/breast/images").iterdir())).convert("RGB")
    places = [(150 + 250 * col, 200 + 310 * row) for row in range(3) for col in range(5)]
    for (x, y), file in zip(places, sorted((test_data / "cells/mitoses").glob("*.jpg"))[::50], strict=False):
        field.paste(Image.open(file), (x - 64, y - 64))
    field.save(tmp_path / "field.png")
    found = build_bank(tmp_path / "field.png", mpp=0.25, max_anchors=1).mitoses()
    assert [one["score"] for one in found] == sorted((one["score"] for one in found), reverse=True)
    best = shapely.MultiPoint([(one["x"], one["y"]) for one in found[:20]])
    assert sum(best.distance(shapely.Point(place)) < 24 for place in places) >= 11
    with pytest.raises(SlideBankError, match="too coarse"):
        build_bank(tmp_path / "field.png", tmp_path / "coarse.slidebank", mpp=1, max_anchors=1).mitoses()
