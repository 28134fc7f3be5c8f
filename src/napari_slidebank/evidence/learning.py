"""What a slide learns from: the user's marks on it, and lessons from other slides.

An example is a labelled square, or a spot where a build has no fine features.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..bank.grid import Values
from ..bank.records import Status
from ..bank.spots import Features
from ..bank.tissue_map import TissueMap
from ..bank.work import Example, Lesson
from ..core.boxes import Box
from ..tissue.foci import find_foci
from ..tissue.tumor import settled
from .build_output import BuildOutput
from .learner import UNLIKE_FROM, Learner, slide_distances
from .painting import Paint, Strokes

T = TypeVar("T")
MOST_EXAMPLES = 480
STROKE_WEIGHT = 8  # a larger stroke counts as no more
WEIGHT_UM = 10  # with fine features, a stroke weighs as the root of its area in this unit
DISC = 0.75  # of a spot: what a point covers, which otherwise counts as one
LEAST_COVER = 0.5  # of what the stroke covers of its best part
STILL_SUSPICIOUS = 0.5  # of its probability before learning
KEPT_MAPS = 2  # so that undo, and a step that teaches nothing, need not learn again


def examples_of(paint: Paint, features: Features, tissue_map: TissueMap) -> list[tuple[int, int, Example]]:
    """Each with its spot's row among the features, and its part of that spot.

    Under pen and blur the features say nothing of the tissue.
    """
    found, side, step = [], features.grid.card.spot_squares, features.part_squares
    for plane in (paint.classes, *paint.overlays.values()):
        rows, cols = np.divmod(np.flatnonzero(plane != 0), plane.shape[1])
        spots = features.row_of_spot[rows // side, cols // side]
        parts = spots * features.fine.shape[1] + rows % side // step * side + cols % side // step
        numbers = plane[rows, cols] * tissue_map.teachable[rows, cols] * (spots >= 0)
        for number, (own,) in ndimage.value_indices(numbers, ignore_value=0).items() if numbers.any() else ():
            if not (stroke := paint.strokes[number]).signal:
                continue
            weight, most = _weight_and_count(len(own), features)
            covered, cover = np.unique(own_parts := parts[own], return_counts=True)
            chosen = _spread(covered[cover >= LEAST_COVER * cover.max()].tolist(), most)
            for part in chosen:
                under, (spot, within) = own[own_parts == part], divmod(part, features.fine.shape[1])
                mapped = tissue_map.levels[:, rows[under], cols[under]].mean(axis=1) / 255
                example = Example(
                    signal=stroke.signal,
                    shown=stroke.tool != "deny",
                    overlay=plane is not paint.classes,
                    weight=min(weight / len(chosen), 1),
                    features=features.vectors[spot].tobytes(),
                    fine=features.fine[spot, within].tobytes(),
                    mapped=shares_by_name(tissue_map.classes, mapped),
                )
                found.append((spot, within, example))
    return found


def _weight_and_count(squares: int, features: Features) -> tuple[float, int]:
    """A stroke's weight, and the most examples that it gives."""
    card = features.grid.card
    if not features.is_fine:
        return min(squares / card.spot_squares**2 / DISC, STROKE_WEIGHT), 4 * STROKE_WEIGHT
    weight = min(math.sqrt(squares) * card.square_um / WEIGHT_UM, STROKE_WEIGHT)
    return weight, math.ceil(3 * weight)


def shares_by_name(classes: Sequence[str], shares: NDArray[np.floating]) -> dict[str, float]:
    return {name: round(share, 3) for name, share in zip(classes, shares.tolist(), strict=True) if share}


def examples_from_scores(
    signal: str, rows: NDArray[np.intp], scores: Values, features: Features, tissue_map: TissueMap
) -> list[Example]:
    """Some spots, by their rows among the features, as a classifier has labelled them."""
    parts = features.any_parts(rows)
    mapped = np.column_stack([features.part_means(plane, rows, parts) / 255 for plane in tissue_map.levels])
    return [
        Example(
            signal=signal,
            shown=shown,
            overlay=signal not in tissue_map.classes,
            weight=1,
            features=features.vectors[rows[index]].tobytes(),
            fine=features.fine[rows[index], parts[index]].tobytes(),
            mapped=shares_by_name(tissue_map.classes, mapped[index]),
        )
        for shown in (True, False)
        for index in _spread(np.flatnonzero((scores > 0) == shown).tolist(), MOST_EXAMPLES // 2)
    ]


def thinned(examples: Sequence[Example]) -> list[Example]:
    """At most about `MOST_EXAMPLES`, which bounds a fit's time and a lesson's size. The rarest labels keep all."""
    by_label = defaultdict(list)
    for example in examples:
        by_label[example.signal, example.shown].append(example)
    kept: list[Example] = []
    for done, group in enumerate(sorted(by_label.values(), key=len)):
        chosen = _spread(group, max((MOST_EXAMPLES - len(kept)) // (len(by_label) - done), STROKE_WEIGHT))
        gain = len(group) / len(chosen)
        kept += [one.model_copy(update={"weight": min(one.weight * gain, 1)}) for one in chosen]
    return kept


def _spread(items: Sequence[T], most: int) -> list[T]:
    return [items[index] for index in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def in_own_features(lesson: Lesson, build: BuildOutput) -> Lesson | None:
    """The lesson as examples in a build's features, or None if it cannot be had."""
    if lesson.feature_space != build.provenance.feature_space:
        return build.store.find_record(lesson.carried_name, Lesson)
    if not (lesson.classifier and lesson.signal):
        return lesson
    if len(lesson.classifier.weights) != build.features.vectors.shape[1]:
        return None
    rows = np.flatnonzero(build.features.means(build.map.teachable) > 0.5)
    scores = lesson.classifier.scores(build.features.vectors[rows])
    examples = examples_from_scores(lesson.signal, rows, scores, build.features, build.map)
    return Lesson(signal=lesson.signal, feature_space=lesson.feature_space, examples=tuple(examples))


class Learning:
    def __init__(
        self, build: BuildOutput, strokes: Strokes, lessons: Sequence[Lesson], tumor: Status, only: Box | None = None
    ) -> None:
        """With `only`, the rest of the slide is not mapped again, which gives a quick first look."""
        self._build, self._strokes, self.lessons, self._tumor, self._only = build, strokes, lessons, tumor, only

    @property
    def is_active(self) -> bool:
        return bool(self.lessons or self._strokes.teaching.kinds)

    @property
    def taught(self) -> set[str]:
        """The signals that were taught by name here, or saved by name on another slide."""
        return {*self._strokes.taught, *(lesson.signal for lesson in self.lessons if lesson.signal)}

    def own_examples(self, *, of_all_edits: bool = False) -> list[Example]:
        return thinned([example for _, _, example in self.placed_examples(of_all_edits=of_all_edits)])

    def placed_examples(self, *, of_all_edits: bool) -> list[tuple[int, int, Example]]:
        paint = self._strokes.all if of_all_edits else self._strokes.teaching
        if not paint.kinds or not self._build.space:
            return []
        return examples_of(paint, self._build.features, self._prior(self._tumor))

    @cached_property
    def lesson_examples(self) -> list[Example]:
        examples = [one for lesson in self.lessons for one in lesson.examples]
        if not examples:
            return []
        widths = 2 * self._build.features.vectors.shape[1], self._build.features.fine.shape[2]
        fitting = (one for one in examples if (len(one.features), len(one.fine)) == widths)
        return [one.model_copy(update={"overlay": one.signal in self._strokes.overlays}) for one in fitting]

    @cached_property
    def lesson_distance(self) -> float | None:
        """How unlike this slide is to those that its lesson was taught on, if it has one."""
        space = self._build.space if self.lesson_examples else None
        return round(min(slide_distances(space, self.lesson_examples).values()), 2) if space else None

    @property
    def is_unlike_lesson(self) -> bool:
        return (self.lesson_distance or 0) > UNLIKE_FROM

    def map_again(self, tumor: Status) -> TissueMap:
        """Learning moves what is suspected too, but only the user's word makes that tumor."""
        examples, kept = [*self.lesson_examples, *self.own_examples()], self._build.learnt
        if not examples or not self._build.space:
            return self._build.settled(tumor)
        if self._only:
            return self._learn(Learner(self._build.space, examples, self._only), tumor)
        key = tumor, *(one.model_dump_json() for one in examples)
        kept[key] = learnt = kept.pop(key, None) or self._learn(Learner(self._build.space, examples), tumor)
        for oldest in list(kept)[:-KEPT_MAPS]:
            kept.pop(oldest, None)
        return learnt

    def _learn(self, learner: Learner, tumor: Status) -> TissueMap:
        learnt = learner.map_again(prior := self._prior(tumor))
        if tumor == "present" or not learnt.tumor:
            return learnt
        is_still_likely = learnt.probability("tumor") > STILL_SUSPICIOUS * prior.probability("tumor")
        suspicious = (find_foci(learnt, "tumor") > 0) | (self._build.settled("unknown").suspicious & is_still_likely)
        call = learnt.tumor.call.model_copy(update={"status": "unknown"})
        return settled(replace(learnt, tumor=replace(learnt.tumor, call=call, suspicious=suspicious)), tumor)

    def _prior(self, tumor: Status) -> TissueMap:
        if tumor == "absent":
            return self._build.if_benign
        return self._build.settled(tumor) if tumor == "present" else self._build.map
