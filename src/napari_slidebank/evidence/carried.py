"""What was carried from other sections of the block, laid on the map. The user's work on this slide goes over it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..bank.grid import Grid, Mask
from ..bank.tissue_map import State, TissueMap
from ..bank.work import Carry
from .global_record import percent

TUMOR_LEVEL = 250  # so that tissue which is then called not tumor has a class to go back to


class Carried(NamedTuple):
    tumor: Mask
    drawn: Mask  # the part of that which the user drew there
    decided: Mask  # where the other section says what is tumor and what is not
    excluded: Mask
    necrosis: Mask

    @property
    def has_tumor(self) -> Mask:
        """Where tumor is present by the other section's word. What the user drew needs no such word."""
        return np.asarray(self.decided | (self.tumor & ~self.drawn))

    def on(self, below: TissueMap, denied: Mask) -> TissueMap:
        """`denied` is where the user has said that this slide has no tumor."""
        tumor = self.tumor & below.teachable & ~denied
        if tumor.any() or ("tumor" in below.classes and self.decided.any()):
            below = below.with_classes(["tumor"])
            own = below.levels[below.classes.index("tumor")]
            is_only_tumor = (own > TUMOR_LEVEL) & self.decided & ~tumor & below.judged
            below = below.with_class("tumor", np.where(tumor, np.uint8(TUMOR_LEVEL), own * ~self.decided))
            below = below.with_state(State.JUDGED, tumor).with_state(State.REJECTED, is_only_tumor)
            unseen = ~self.decided if self.decided.any() else None
            below = replace(below, painted=self.drawn & tumor, dead=self.necrosis, unseen=unseen)
        return below.with_state(State.LEFT_OUT, self.excluded & below.tissue)


def lay_out(grid: Grid, carries: tuple[Carry, ...]) -> Carried:
    """A later one overrules an earlier wherever it has decided."""
    laid = Carried(*(np.zeros(grid.shape, bool) for _ in Carried._fields))
    for carry in carries:
        if carry.decided:
            for plane in (laid.tumor, laid.drawn, laid.necrosis):
                grid.under_stored(carry.decided).fill(plane, False)
        for name, plane in laid._asdict().items():
            if geometry := getattr(carry, name):
                grid.under_stored(geometry).fill(plane, True)
    return laid


def whose_outline(carries: tuple[Carry, ...]) -> str:
    """The caveat for tumor and all that is counted in it."""
    sentences = []
    for carry in (one for one in carries if one.tumor):
        share, aligned = carry.drawn_share, carry.alignment
        whose = f"the user drew {percent(share)} of it and the model outlined the rest"
        whose = "the model outlined it" if not share else "the user drew it" if share >= 0.995 else whose
        sentences.append(f"The tumor was carried from {aligned.label}, where {whose}; {aligned.closeness}.")
    return " ".join(sentences)
