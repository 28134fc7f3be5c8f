"""What a slide learns from: the user's marks on it, and lessons from other slides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ..bank.records import Status
from ..bank.tissue_map import TissueMap
from ..bank.work import Example, Lesson
from ..core.boxes import Box
from ..tissue.foci import find_foci
from ..tissue.tumor import settled
from .build_output import BuildOutput
from .examples import examples_of, thinned
from .learner import UNLIKE_FROM, Learner, slide_distances
from .strokes import Strokes

STILL_SUSPICIOUS = 0.5  # of its probability before learning
KEPT_MAPS = 2  # so that undo, and a step that teaches nothing, need not learn again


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
        return self._build.settled(tumor) if tumor == "present" else self._build.map
