"""The user's strokes that stand, replayed in the order of the log."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..bank.grid import Mask
from ..bank.log import Work
from ..bank.work import Edit, Lesson, Stroke
from .build_output import BuildOutput
from .painting import Paint
from .reviews import Reviews


class Strokes:
    def __init__(self, build: BuildOutput, work: Work, reviews: Reviews, lessons: Sequence[Lesson]) -> None:
        self._build, self._work, self._reviews = build, work, reviews
        self.taught, strokes = work.taught, [stroke for edit in work.edits.values() for stroke in edit.strokes]
        patterns = set(build.provenance.patterns) - {stroke.signal for stroke in strokes if stroke.tool == "paint"}
        names = [stroke.signal for stroke in strokes if stroke.tool == "overlay" or stroke.signal in patterns]
        names += [example.signal for lesson in lessons for example in lesson.examples if example.overlay]
        self.overlays = [name for name in dict.fromkeys(names) if name not in build.map.classes]

    @cached_property
    def all(self) -> Paint:
        return self._replay(self._work.edits)

    @cached_property
    def paint(self) -> Paint:
        """Those that change the map where they lie."""
        return self._only({index: edit for index, edit in self._work.edits.items() if edit.paints})

    @cached_property
    def teaching(self) -> Paint:
        """Those that are learnt from."""
        last = self._work.learnt_until
        return self._only({index: edit for index, edit in self._work.edits.items() if edit.teaches or index <= last})

    @property
    def marked(self) -> list[tuple[Stroke, Mask]]:
        """All that the user has drawn, by tool and signal."""
        return self.all.kinds

    def _only(self, edits: Mapping[int, Edit]) -> Paint:
        return self.all if len(edits) == len(self._work.edits) else self._replay(edits)

    def _replay(self, edits: Mapping[int, Edit]) -> Paint:
        grid, reviews = self._build.grid, self._reviews.by_step
        examined = grid.on_slide()
        if self._build.examined:
            examined &= grid.covered_by(self._build.examined)
        paint = Paint(self._build.map, examined, self.overlays)
        for index in sorted({*edits, *reviews} if edits else ()):
            if index in edits:
                for stroke in edits[index].strokes:
                    paint.add(stroke, index)
            elif (review := reviews[index]).status != "present" and paint.has_strokes_of(review.signal):
                paint.take_off(review.signal, self._reviews.scope(review), self._reviews.shape(review))
        return paint
