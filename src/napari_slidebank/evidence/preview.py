"""A quick first look at what some edits do, before the whole slide has been mapped again."""

from collections.abc import Sequence
from dataclasses import replace

from ..bank.log import Work
from ..bank.work import Edit
from ..core.boxes import Box
from .view import EvidenceView


def preview(view: EvidenceView, edits: Sequence[Edit], box: Box) -> EvidenceView:
    """A view that is only for drawing the map. What is learnt shows in a box, and the rest is as it was."""
    after = replace(view.snapshot, work=Work([*view.work.steps, *edits]), learns_only=box)
    # Not `after.maps`: in Python 3.11 that would wait while another thread draws any snapshot's.
    drawn, whole = after.draw_maps().final, EvidenceView(after)
    is_partial = after.learning.is_active
    whole.tissue_map = view.whole.tissue_map.with_part(drawn, view.grid.squares(box)) if is_partial else drawn
    return whole
