"""The place whose label would help most."""

from collections.abc import Sequence

import numpy as np

from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...core.scales import FIELD_UM
from ..feature_space import rbf_kernel
from ..learner import Learner
from ..view import EvidenceView

CANDIDATES = 1500
LEAST_DOUBT = 0.15  # a sure model can be wrong throughout, so tissue that is like no example always has some


def next_doubt(view: EvidenceView, seen: Sequence[Box] = ()) -> Box:
    """The field that stands for the most tissue that is unsure, and like no example or place already `seen`.

    This is uncertainty weighted by density. Doubt about tumor counts most.
    """
    shown, space = view.tissue_map, view.build.space
    if not space or not shown.teachable.any():
        raise SlideBankError("There is no examined tissue to label.")
    features, learning = space.features, view.learning
    examples = [*learning.lesson_examples, *learning.own_examples(of_all_edits=True)]
    unlabelled = shown.teachable & (view.strokes.paint.classes == 0)
    sureness = np.where(shown.judged, shown.levels.max(axis=0), 0) / np.float32(255)
    doubt = (1 - sureness) / 2
    if "tumor" in shown.classes:
        is_withheld = view.tumor_status != "present" and "tumor" in view.built_map.classes
        tumor = (view.built_map if is_withheld else shown).probability("tumor")
        doubt = np.maximum(doubt, 1 - np.abs(2 * tumor - 1))
    covered, room = space.nearness(Learner(space, examples).spot_places), features.means(unlabelled)
    for box in seen:
        if (spots := features.means(view.grid.in_box(box).mask(view.grid.shape)) > 0.2).any():
            covered = np.maximum(covered, space.nearness(space.places[spots]))
            room[spots] = 0
    need = features.means((LEAST_DOUBT + doubt) * unlabelled) * (1 - covered)
    sample = np.flatnonzero(need)[:: max(np.count_nonzero(need) // CANDIDATES, 1)]
    gain = np.concatenate([rbf_kernel(batch, space.places[sample]) ** 2 @ need[sample] for batch in space.batches])
    radius = FIELD_UM / view.grid.card.spot_um / 4
    everywhere = np.ones_like(need)
    fields = features.smoothed(gain * (1 - covered) * room, everywhere, radius)[tuple(features.spots.T)] * room
    if not fields.any():
        raise SlideBankError("There is no tissue left that you have not labelled or seen.")
    return view.grid.box_around(view.grid.spot_box(*features.spots[fields.argmax()].tolist()).center, FIELD_UM)
