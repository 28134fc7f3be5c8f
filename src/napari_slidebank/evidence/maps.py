"""Whose word wins on the map, as one pipeline. Each stage overrules the one before it."""

from typing import NamedTuple

from ..bank.tissue_map import TissueMap
from .build_output import BuildOutput
from .carried import Carried
from .learning import Learning
from .pattern_edits import EditedPatterns
from .reviews import WORDS, Reviews
from .strokes import Strokes
from .tumor_status import TumorStatus


class Maps(NamedTuple):
    model: TissueMap  # the mapper's, once tumor has its status
    learnt: TissueMap  # mapped again from marks and lessons, with what was carried from another section
    reviewed: TissueMap  # without what the user rejected, and without crush and folds
    final: TissueMap  # with the user's strokes
    for_anchors: TissueMap  # with strokes but no rejections, so that a rejected anchor keeps the model's word
    patterns: EditedPatterns


def draw_maps(
    build: BuildOutput,
    tumor: TumorStatus,
    learning: Learning,
    carried: Carried | None,
    reviews: Reviews,
    strokes: Strokes,
) -> Maps:
    model = tumor.draw(build.settled)
    learnt = tumor.draw(learning.map_again) if learning.is_active else model
    if carried:
        learnt = carried.on(learnt, reviews.words("tumor", strokes.teaching.showing("tumor")) > WORDS.index("present"))
    reviewed = learnt
    for signal in dict.fromkeys(review.signal for review in reviews.by_step.values()):
        if signal in learnt.signals:
            reviewed = reviews.without_rejected(reviewed, signal, strokes.teaching.showing(signal))
    patterns = EditedPatterns(build.patterns, learnt, reviews, strokes, learning.taught)
    reviewed = patterns.without_artifacts(reviewed)
    final = strokes.paint.on(reviewed)
    return Maps(model, learnt, reviewed, final, final if reviewed is learnt else strokes.paint.on(learnt), patterns)
