"""Areas and lengths of drawn shapes."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from measure.drawn import drawn_bank, value
from shapely import affinity

from napari_slidebank import SlideBankError
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.evidence.edit.regions import name_region
from napari_slidebank.measure import measure, measure_all

BLOCK = shapely.box(400, 400, 5600, 3600)
some = settings(max_examples=12, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("drawn") / "drawn.slidebank"


def disc(x, y, radius):
    return shapely.Point(x, y).buffer(radius, 32)


def test_a_disc_with_a_dead_center(file):
    bank = drawn_bank(file, stroma=BLOCK, tumor=disc(2000, 1800, 1000), necrosis=disc(2000, 1800, 500))
    expected = {
        "tissue_area": 5.2 * 3.2,
        "tissue_pieces": 1,
        "tumor_area": 0.75 * math.pi,
        "tumor_share": 75 * math.pi / (5.2 * 3.2),
        "tumor_bed_area": math.pi,
        "necrosis_share_of_bed": 25,
        "stroma_share_of_bed": 0,
        "tumor_foci": 1,
        "tumor_diameter": 2,
    }
    assert {name: value(bank, name) for name in expected} == pytest.approx(expected, rel=0.02, abs=0.02)
    assert value(bank, "tumor_to_edge") == pytest.approx(0.4, abs=0.017)
    assert measure(bank.view, "tumor_diameter").evidence[0].shape.length == pytest.approx(2000, rel=0.02)
    assert bank.view.record.tumor_diameter_mm == pytest.approx(value(bank, "tumor_diameter"), abs=0.006)
    assert "long and thin" in measure(bank.view, "core_length").reason


def test_necrosis_beside_the_tumor_or_in_a_piece_of_its_own_is_dead_tumor(file):
    living, rim, apart = (
        shapely.box(left, 800, right, 2400) for left, right in ((800, 1600), (1600, 2400), (3200, 4800))
    )
    bank = drawn_bank(file, tumor=living, necrosis=rim.union(apart))
    found = measure(bank.view, "necrosis_share_of_bed")
    assert (found.value, found.interval, [part.value for part in found.parts]) == (75, (0, 75), [50, 100])
    assert value(name_region(bank, "dead", apart), "necrosis_share_of_bed") is None
    edit(bank, [Annotation(apart, "exclude")])
    assert value(bank, "necrosis_share_of_bed") == 50
    bank.set_has_tumor(False)
    assert value(bank, "necrosis_share_of_bed") is None


def test_fat_fills_a_hole_but_not_the_glass_around_the_tissue(file):
    piece = shapely.box(1600, 1600, 3200, 3200)
    bank = drawn_bank(file, stroma=piece.difference(disc(2400, 2400, 400)))
    with pytest.raises(SlideBankError, match="no examined tissue"):
        edit(bank, [Annotation(disc(5000, 1000, 500), "adipose")])
    edit(bank, [Annotation(BLOCK, "adipose")])
    assert value(bank, "tissue_area") == pytest.approx(piece.area / 1e6)


def test_nests_share_a_bed_unless_they_are_far_apart_or_on_two_pieces(file):
    stripes = shapely.union_all([shapely.box(x, 800, x + 192, 2800) for x in range(800, 2800, 384)])
    others = shapely.union_all([disc(4200, 1000, 300), disc(4200, 2700, 200), disc(4900, 2700, 150)])
    bank = drawn_bank(file, stroma=BLOCK.difference(shapely.box(4500, 0, 4650, 4000)), tumor=stripes.union(others))
    foci = measure(bank.view, "tumor_foci")
    assert (foci.value, value(bank, "tissue_pieces")) == (4, 2)
    assert [part.value for part in foci.parts] == pytest.approx([math.hypot(2.112, 2), 0.6, 0.4, 0.3], abs=0.03)
    assert [shown.label for shown in foci.evidence] == ["1", "2", "3", "4"]
    left = name_region(bank, "stripes", shapely.box(0, 0, 3300, 4000))
    assert value(left, "stroma_share_of_bed") == pytest.approx(100 * 5 / 11, abs=1.5)


def test_a_hole_and_the_end_of_the_scan_are_no_edge(file):
    tissue = shapely.box(-50, -50, 3000, 4100).difference(disc(1000, 2000, 200))
    assert value(drawn_bank(file, stroma=tissue, tumor=disc(400, 2000, 300)), "tumor_to_edge") == pytest.approx(
        2.3, abs=0.02
    )
    full = drawn_bank(file, stroma=shapely.box(0, 0, 6000, 4000), tumor=disc(400, 2000, 300))
    assert "no edge" in measure(full.view, "tumor_to_edge").reason


@pytest.mark.slow
@some
@given(st.floats(3000, 6500), st.floats(400, 900), st.floats(0, 180), st.floats(0.2, 0.8))
def test_a_core_has_its_length_at_any_angle(file, length, width, angle, share):
    core, tumor = (
        affinity.rotate(
            shapely.box(4000 - length / 2, 4000 - width / 2, 4000 - length / 2 + reach, 4000 + width / 2),
            angle,
            (4000, 4000),
        )
        for reach in (length, share * length)
    )
    bank = drawn_bank(file, (8000, 8000), stroma=core, tumor=tumor)
    assert value(bank, "core_length") == pytest.approx(length / 1000, rel=0.03)
    assert value(bank, "tumor_length_in_core") == pytest.approx(share * length / 1000, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("excluded", "length", "tumor"),
    [
        (shapely.box(3800, 0, 6000, 4000), 3, 2),
        (shapely.box(1600, 0, 1920, 4000), 3.68, 1.68),
        (shapely.box(0, 0, 6000, 1400), 4, 2),  # along it
    ],
)
def test_what_is_excluded_adds_nothing_to_a_cores_length(file, excluded, length, tumor):
    bank = drawn_bank(file, stroma=shapely.box(800, 1000, 4800, 1600), tumor=shapely.box(800, 1000, 2800, 1600))
    edit(bank, [Annotation(excluded, "exclude")])
    assert [value(bank, "core_length"), value(bank, "tumor_length_in_core")] == pytest.approx([length, tumor], abs=0.05)


def test_a_row_of_fragments_that_touch_is_no_core(file):
    fragments = [shapely.box(left, 1000, left + 300, 2300) for left in range(500, 5500, 700)]
    bank = drawn_bank(file, stroma=shapely.union_all([shapely.box(500, 1500, 5700, 1700), *fragments]))
    assert "long and thin" in measure(bank.view, "core_length").reason


def test_a_bent_core_is_measured_along_its_bend_and_a_gap_is_left_out(file):
    turns = np.linspace(0, math.pi, 60)
    arc = np.column_stack([3000 + 2000 * np.cos(turns), 3000 - 2000 * np.sin(turns)])
    bent, *ends = (shapely.LineString(part).buffer(300, cap_style="flat") for part in (arc, arc[:11], arc[-21:]))
    bank = drawn_bank(file, stroma=bent.union(shapely.box(500, 3300, 4500, 3800)), tumor=shapely.union_all(ends))
    assert [part.value for part in measure(bank.view, "core_length").parts] == pytest.approx([2 * math.pi, 4], rel=0.03)
    tumor = [part.value for part in measure(bank.view, "tumor_length_in_core").parts]
    assert tumor == pytest.approx([2 * math.pi * 30 / 59, 0], rel=0.04)


@pytest.mark.slow
@some
@given(
    st.lists(st.tuples(st.integers(900, 5000), st.integers(900, 3000), st.integers(100, 480)), min_size=1, max_size=6),
    st.integers(600, 5400),
    st.integers(600, 5400),
)
def test_any_two_halves_add_up(file, discs, top, bottom):
    bank = drawn_bank(file, stroma=BLOCK, tumor=shapely.union_all([disc(*one) for one in discs]))
    left = shapely.Polygon([(0, 0), (top, 0), (bottom, 4000), (0, 4000)])
    halves = [
        name_region(bank, name, shape)
        for name, shape in (("a", left), ("b", shapely.box(0, 0, 6000, 4000).difference(left)))
    ]
    for name in ("tissue_area", "tumor_area", "tumor_bed_area"):
        assert sum(value(half, name) for half in halves) == pytest.approx(value(bank, name), abs=3e-4)
    assert value(bank, "tumor_area") <= value(bank, "tumor_bed_area") <= value(bank, "tissue_area")
    assert (
        max(value(half, "tumor_diameter") or 0 for half in halves)
        <= 1.02 * shapely.minimum_bounding_radius(shapely.union_all([disc(*one) for one in discs])) / 500 + 0.03
    )


def test_they_follow_an_edit_and_say_whose_map_they_rest_on(file):
    bank = drawn_bank(file, stroma=BLOCK, tumor=disc(2000, 1800, 500))
    assert "nobody has corrected" in measure(bank.view, "tumor_area").caveat
    edit(bank, [Annotation(disc(4500, 1800, 700), "tumor"), Annotation(shapely.box(0, 0, 1040, 4000), "exclude")])
    assert [value(bank, name) for name in ("tumor_foci", "tumor_diameter", "tissue_area")] == pytest.approx(
        [2, 1.4, 4.56 * 3.2], rel=0.02
    )
    assert "The user drew" in measure(bank.view, "tumor_area").caveat


@pytest.mark.slow
def test_the_caveat_follows_how_much_of_a_number_is_the_users(file):
    left, right = shapely.box(800, 800, 1600, 1600), shapely.box(3200, 800, 5600, 1600)
    bank = drawn_bank(file, stroma=BLOCK, tumor=left.union(right))
    edit(bank, [Annotation(shapely.box(1000, 1000, 1020, 1020), "tumor")])
    assert "It rests on tissue that the model mapped" in measure(bank.view, "tumor_area").caveat
    edit(bank, [Annotation(left, "tumor")])
    assert "It rests 75% on tissue that the model mapped" in measure(bank.view, "tumor_diameter").caveat
    mine, models = (name_region(bank, name, one.buffer(200)).view for name, one in (("a", left), ("b", right)))
    assert "nobody has corrected" not in measure(mine, "tumor_area").caveat
    assert measure(models, "tumor_area").caveat == "It rests on tissue that the model mapped and nobody has corrected."
    edit(bank, [Annotation(right.difference(shapely.box(4000, 0, 4320, 4000)), "tumor")])
    edit(bank, [Annotation(shapely.box(4000, 800, 4320, 1600), "stroma")])
    assert "nobody has corrected" not in measure(bank.view, "tumor_area").caveat


def test_what_cannot_be_had_is_null_with_a_reason(file):
    shapes = {"stroma": BLOCK, "tumor": disc(2000, 1800, 500)}
    unknown = measure_all(drawn_bank(file, status="unknown", **shapes).view)
    assert [one.name for one in unknown if one.value is not None and not one.provisional] == [
        "tissue_area",
        "tissue_pieces",
        "piece_diameter",
    ]
    assert all((one.value is None) == bool(one.reason) for one in unknown)
    absent = drawn_bank(file, status="absent", **shapes)
    names = ("tumor_area", "tumor_foci", "tumor_diameter", "stroma_share_of_bed", "tumor_to_edge")
    assert [value(absent, name) for name in names] == [0, 0, None, None, None]
