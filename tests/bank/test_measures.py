"""Measurements on maps that are drawn here."""

import numpy as np
import pytest

from napari_slidebank.bank.grid import Grid
from napari_slidebank.bank.tissue_map import State, TissueMap
from napari_slidebank.core.map_card import SPOT_CARD
from napari_slidebank.evidence.findings import find_on_slide
from napari_slidebank.evidence.global_record import measure_map
from napari_slidebank.vocabulary import load_ontology

GRID = Grid(6000, 6000, (0.5, 0.5), SPOT_CARD)  # 120 x 120 cells of 25 µm


def record(*tumors, unfamiliar_rows=0):
    levels, state = np.zeros((2, *GRID.shape), np.uint8), np.full(GRID.shape, State.JUDGED, np.uint8)
    for cells in tumors:
        levels[1][cells] = 250
    levels[0] = 255 - levels[1]
    state[:unfamiliar_rows] = State.UNFAMILIAR
    return measure_map(TissueMap(GRID, ("stroma", "tumor"), state, levels), load_ontology())


def test_the_largest_focus_gives_the_diameter_and_the_axis():
    measured = record(np.s_[10:50, 10:40], np.s_[100:110, 100:110])
    assert measured.tumor_diameter_mm == 1.25
    assert measured.tumor_axis_degrees == 90
    assert measured.tissue_mm2 == 9
    assert measured.composition["tumor"] == pytest.approx(1300 / 120**2, abs=1e-4)


def test_a_stray_spot_is_no_focus():
    measured = record(np.s_[10:13, 10:13])
    assert measured.tumor_diameter_mm is None
    assert find_on_slide("tumor", [], measured, SPOT_CARD).status == "absent"


def test_the_summary_names_a_class_that_has_no_focus():
    levels, state = np.zeros((2, *GRID.shape), np.uint8), np.full(GRID.shape, State.JUDGED, np.uint8)
    levels[1, ::5, ::5] = 155
    levels[0] = 255 - levels[1]
    summary = measure_map(TissueMap(GRID, ("stroma", "necrosis"), state, levels), load_ontology()).summary
    assert summary.endswith("mapped as stroma 96%. Only scattered or unsure: necrosis 4%.")


@pytest.mark.parametrize(("rows", "status"), [(11, "absent"), (13, "unknown")])
def test_absent_needs_nine_tenths_of_the_tissue_judged(rows, status):
    assert find_on_slide("tumor", [], record(unfamiliar_rows=rows), SPOT_CARD).status == status


def test_a_focus_that_no_anchor_confirms_is_unknown():
    assert find_on_slide("tumor", [], record(np.s_[10:50, 10:40]), SPOT_CARD).status == "unknown"
