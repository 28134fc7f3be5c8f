"""The nuclei of an immunostain, each with its DAB."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..core.boxes import Pixels
from ..core.head_file import SHIPPED_CELLS
from ..evidence.view import EvidenceView
from ..models.nuclei import CELL_MPP, find_nuclei, load_cell_net
from ..models.runtime import Run
from ..slide.stains import as_he, counterstain_depth, is_dirt, surroundings, transmittance, without_pigment
from . import positivity
from .analyzer import Analyzer, checksum
from .indices import METHODS

PEAK_FROM = 0.25  # lower than on H&E, since negative nuclei are pale
NUCLEUS_UM = 1.2  # the width of the Gaussian under which a nucleus's stains are read
BACKGROUND, CYTOPLASM = 0.05, 0.3  # quantiles of the surroundings; low, since positive nuclei may fill most of them
MOTTLING = 3  # brown cytoplasm has spots up to this many times as dense as that quantile
RING_UM, RIM_UM = (2, 3.5, 5), (1.5, 2.5)  # from a nucleus's edge
DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)
CROSSTALK, HUE_SPREAD = 0.4, 0.2  # DAB over hematoxylin: the most that a counterstain reads as; how its nuclei differ


class ImmunostainCounter(Analyzer):
    gives, scored = "cells", True
    types = ("positive", "negative")
    tile_px, margin_px = 192, 16
    sampled_tiles = 2400  # so that up to 50 mm² is counted whole, as a hot spot needs
    methods: ClassVar = METHODS

    @property
    def version(self) -> str:
        return f"4, weights {checksum(SHIPPED_CELLS)}"

    def load(self) -> Callable[[Pixels], Values]:
        return partial(_stained_nuclei, load_cell_net(SHIPPED_CELLS))

    def classify(self, view: EvidenceView, table: Table) -> NDArray[np.int8]:
        return positivity.classify(view, table)

    def counts_in(self, view: EvidenceView) -> Mask:
        return positivity.counted_tissue(view)[0]

    def doubt(self, view: EvidenceView, table: Table) -> str:
        return positivity.doubt_of(table, positivity.in_view(view, table, positivity.classify(view, table)))

    def note(self, view: EvidenceView, table: Table) -> str:
        return positivity.describe_counting(view, table)


def _stained_nuclei(net: Run, pixels: Pixels) -> Values:
    """Each nucleus has three scores: its DAB against white, its DAB above its surroundings, and its spill.

    The spill is the share of its DAB that is also just outside it, an even background aside.
    """
    hematoxylin, dab = without_pigment(light := transmittance(pixels), CELL_MPP)
    background = surroundings(dab, CELL_MPP, BACKGROUND)
    outside_nuclei = hematoxylin < surroundings(hematoxylin, CELL_MPP, 0.5) + 0.02
    cytoplasm = np.maximum(surroundings(dab, CELL_MPP, CYTOPLASM, outside_nuclei), background)
    nuclear_dab = np.maximum(dab - background - MOTTLING * (cytoplasm - background), 0)
    depth = counterstain_depth(hematoxylin, dab - background)
    nuclei = find_nuclei(net, as_he(hematoxylin, nuclear_dab, depth), PEAK_FROM)

    x, y = nuclei[:, :2].astype(int).T
    blue, brown, nuclear = (
        ndimage.gaussian_filter(stain, NUCLEUS_UM / CELL_MPP)[y, x] for stain in (hematoxylin, dab, nuclear_dab)
    )
    above = brown - _around(dab, nuclei, RING_UM, CYTOPLASM)
    scores = np.column_stack([brown, np.where(_is_browner(above, blue), above, 0)])
    spill = _around(dab - background, nuclei, RIM_UM, 0.5) / np.maximum(brown - background[y, x], 1e-3)
    is_mottling = (scores[:, 1] > 0) & (nuclear < above / 2) & (blue < depth / 2)
    is_ink = (scores[:, 1] >= positivity.LOWEST_THRESHOLD) & is_dirt(light, CELL_MPP)[y, x]
    rows = np.column_stack([nuclei[:, :3], (scores / positivity.DENSEST_DAB).clip(0, 1), spill.clip(0, 1)])
    return np.asarray(rows[~(is_mottling | is_ink)])


def _is_browner(dab: Values, hematoxylin: Values) -> Mask:
    """Than the negative nuclei, since a purple counterstain reads partly as DAB."""
    ratios = np.maximum(dab, 0) / np.maximum(hematoxylin, 1e-3)
    negative = ratios[ratios < CROSSTALK]
    return np.asarray(ratios > (np.median(negative) if negative.size else 0) + HUE_SPREAD)


def _around(dab: Values, nuclei: Values, ring_um: tuple[float, ...], quantile: float) -> Values:
    """A quantile of the DAB in a ring around each nucleus."""
    radii = np.sqrt(nuclei[:, 2:3] / np.pi) + ring_um
    ring = (radii[..., None] / CELL_MPP * DIRECTIONS).reshape(len(nuclei), len(ring_um) * len(DIRECTIONS))
    found = ndimage.map_coordinates(
        dab, [nuclei[:, 1:2] + ring.imag, nuclei[:, :1] + ring.real], order=0, mode="mirror"
    )
    return np.asarray(np.quantile(found, quantile, axis=1), np.float32)


ANALYZER = ImmunostainCounter()
