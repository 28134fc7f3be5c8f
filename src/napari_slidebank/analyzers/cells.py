"""The cell counter."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..bank.work import Call
from ..core.boxes import Pixels
from ..core.head_file import SHIPPED_CELLS
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..models.nuclei import MARGIN_PX, TILE_PX, find_nuclei, load_cell_net
from ..models.shapes import CELL_FEATURES
from ..tissue.foci import tumor_beds
from . import nuclear_size
from .analyzer import NO_TYPE, Analyzer, checksum
from .objects import Objects, mapped
from .positivity import SAME_UM
from .retyping import taught_types

TYPES = ("epithelial", "lymphocyte", "other")
EPITHELIAL, LYMPHOCYTE, OTHER = range(3)
LEAST_TO_CHECK = 100  # nuclei
MOST_UNSEEN, MOST_BARREN = 0.25, 0.75  # shares of nuclei whose types the map may contradict
UNSEEN = "Cell types cannot be trusted on this slide: many nuclei look like lymphocytes where the map shows none."
BARREN = "Cell types cannot be trusted on this slide: most of the tumor has no nucleus that looks like a carcinoma's."
COUNT_AGAIN = "An earlier release counted these cells; count them again for your clicks to teach the others."


def called_rows(view: EvidenceView, table: Table) -> dict[int, Call]:
    """The user's latest word on each nucleus. Another network may have found it a little to one side."""
    calls = (step for step in view.work.steps if isinstance(step, Call) and step.table == "cells")
    rows = ((table.row_at(call.point, SAME_UM), call) for call in calls if call.type in (*TYPES, None))
    return {row: call for row, call in rows if row is not None}


def may_be_tumor(view: EvidenceView, table: Table) -> Mask:
    """Only a tumor bed holds tumor cells."""
    tissue_map, squares = view.whole.tissue_map, table.squares
    classes = np.array([*tissue_map.classes, ""])
    under = classes == "tumor", classes == "normal_epithelium"
    on_tumor, on_benign = (kind[tissue_map.winners[squares]] for kind in under)
    relabelled = False if tissue_map.painted is None else tissue_map.painted[squares]
    return np.asarray(on_tumor | ((tumor_beds(tissue_map)[squares] > 0) & ~on_benign & np.logical_not(relabelled)))


def nuclear_types(view: EvidenceView, table: Table) -> NDArray[np.int8]:
    """As the network and the user have them, before the map says which epithelium is tumor."""

    def find() -> NDArray[np.int8]:
        calls, types = called_rows(view, table), table.probabilities.argmax(axis=1)
        examples = {row: call.type for row, call in calls.items() if call.teaches and call.type}
        if examples and table.features.size:
            allowed = np.array(list(examples.values()))[:, None] == np.array(TYPES)
            # Benign epithelium is shown as `other`, so that word does not deny that a nucleus is epithelial.
            allowed[:, EPITHELIAL] |= allowed[:, OTHER] & ~may_be_tumor(view, table)[list(examples)]
            types = taught_types(table.probabilities, table.features, list(examples), allowed)
        for row, call in calls.items():
            types[row] = TYPES.index(call.type) if call.type else NO_TYPE
        return np.asarray(types, np.int8)

    return cached(view.whole, "nuclear types", find)


class CellCounter(Analyzer):
    gives = "cells"
    types = TYPES
    tumor_type = "epithelial"
    features = CELL_FEATURES
    tile_px, margin_px = TILE_PX, MARGIN_PX
    sampled_tiles = 96
    methods: ClassVar = nuclear_size.METHODS

    @cached_property
    def version(self) -> str:
        return f"2, weights {checksum(SHIPPED_CELLS)}"

    def load(self) -> Callable[[Pixels], Values]:
        return partial(find_nuclei, load_cell_net(SHIPPED_CELLS))

    def classify(self, view: EvidenceView, table: Table) -> NDArray[np.int8]:
        types, may_be = nuclear_types(view, table), may_be_tumor(view, table)
        may_be[list(called_rows(view, table))] = mapped(view.tissue_map, "tumor").any()  # the user's word, in any place
        types = np.where((types == EPITHELIAL) & ~may_be, OTHER, types)
        return np.where(view.tissue_map.teachable[table.squares], types, NO_TYPE).astype(np.int8)

    def doubt(self, view: EvidenceView, table: Table) -> str:
        """Only where the map contradicts the types, place by place.

        No share of tumor cells is expected, so a tumor that is poor in tumor cells passes as a rich one does.
        A region is judged with its slide.
        """
        if view.region:
            return Objects.of(view.whole, self.gives).doubt
        types, squares, tissue_map = nuclear_types(view, table), table.squares, view.tissue_map
        on_tissue, on_tumor = tissue_map.teachable[squares], mapped(tissue_map, "tumor")[squares]

        def is_over(share: float, contradicted: Mask, among: Mask) -> bool:
            return bool(among.sum() >= LEAST_TO_CHECK and contradicted[among].mean() > share)

        # The built map counts too, since a stroke of stroma or tumor does not deny the lymphocytes in it.
        inflamed = mapped(tissue_map, "lymphocytes") | mapped(view.built_map, "lymphocytes")
        by_network = table.probabilities.argmax(axis=1) == LYMPHOCYTE  # the user's own word is not doubted
        unseen = by_network & (types == LYMPHOCYTE) & ~view.grid.near(inflamed, 16)[squares]
        suspected = on_tumor | tissue_map.suspicious[squares]  # apart, or benign tissue would hide a small tumor
        if is_over(MOST_UNSEEN, unseen, on_tissue) or is_over(MOST_UNSEEN, unseen, suspected):
            return UNSEEN
        is_epithelial, epithelial = types == EPITHELIAL, np.zeros_like(inflamed)
        epithelial[squares[0][is_epithelial], squares[1][is_epithelial]] = True
        barren = ~view.grid.near(epithelial, 16)[squares]
        return BARREN if is_over(MOST_BARREN, barren, on_tumor) else ""

    def note(self, view: EvidenceView, table: Table) -> str:
        notes, calls = [], called_rows(view, table).values()
        if view.findings["tumor"].status == "unknown":
            notes.append("Whether there is tumor is unknown, so no cell is typed as tumor.")
        if calls:
            notes.append(f"You retyped {len(calls)} by hand.")
        if any(call.teaches for call in calls):
            others = nuclear_types(view, table) != table.probabilities.argmax(axis=1)
            others[list(called_rows(view, table))] = False
            notes.append(f"That retyped {others.sum():,} more." if table.features.size else COUNT_AGAIN)
        return " ".join(notes)


ANALYZER = CellCounter()
