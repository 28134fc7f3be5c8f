"""A bank at one revision: what the build found, what the user did, and the maps that follow from the two."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..bank.log import Work
from ..bank.records import Anchor, SlideRecord
from ..bank.store import Store
from ..bank.tissue_map import TissueMap
from ..bank.work import Call, Carry, Edit, Lesson
from ..core.boxes import Box
from ..vocabulary import Ontology
from ..vocabulary.measurements import confirmable
from .build_output import BuildOutput
from .carried import Carried, lay_out
from .learning import Learning, in_own_features
from .painting import Strokes
from .patterns import EditedPatterns
from .reviews import Reviews
from .tumor_status import TumorStatus, decide_tumor

TakePicture = Callable[[str, Box], bytes]


class Maps(NamedTuple):
    """Whose word wins on the map. Each overrules the one before it."""

    model: TissueMap  # the mapper's, once tumor has its status
    learnt: TissueMap  # mapped again from marks and lessons, with what was carried from another section
    reviewed: TissueMap  # without what the user rejected, and without crush and folds
    final: TissueMap  # with the user's strokes
    for_anchors: TissueMap  # with strokes but no rejections, so that a rejected anchor keeps the model's word
    patterns: EditedPatterns


@dataclass(frozen=True)
class Snapshot:
    """The views of the whole slide and of its regions share one."""

    store: Store
    revision: int
    slide: SlideRecord
    build: BuildOutput
    work: Work
    anchors: dict[str, Anchor]  # as they are stored
    take_picture: TakePicture
    later_parts: object  # it changes when cells are counted, or a lesson is carried into this build's features
    assumes_tumor: bool = False
    learns_only: Box | None = None  # for a quick look at one part
    trusts_map: bool = False  # as earlier releases did, without operating points

    @classmethod
    def read(cls, store: Store, revision: int, earlier: BuildOutput | None, take_picture: TakePicture) -> "Snapshot":
        build = earlier if earlier and earlier.is_current() else BuildOutput(store)
        slide, anchors = store.record("slide", SlideRecord), {anchor.id: anchor for anchor in store.anchors()}
        later_parts = build.tables.state("cells"), store.names("carried/")
        return cls(store, revision, slide, build, Work(store.steps()), anchors, take_picture, later_parts)

    @property
    def inputs(self) -> object:
        """All that the maps and the anchors follow from. Calls count only where they can overrule a review."""
        work, signals = self.work, {kind.signal for kind in confirmable().values()}
        is_denied = any(one.signal in signals and one.status == "absent" for one in work.reviews.values())
        steps = work.of_kind(Edit), work.reviews, work.of_kind(Carry), work.of_kind(Call) if is_denied else None
        return self.build, self.anchors, self.later_parts, work.has_more_than_remarks, steps

    @cached_property
    def ontology(self) -> Ontology:
        return self.build.ontology.with_signals([*self.build.provenance.patterns, *self.work.signals])

    @cached_property
    def lessons(self) -> list[Lesson]:
        """Those that can be applied to this build's features."""
        return [own for lesson in self.work.lessons if (own := in_own_features(lesson, self.build))]

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self.build, self.work, self.anchors)

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes(self.build, self.work, self.reviews, self.lessons)

    @cached_property
    def carried(self) -> Carried | None:
        return lay_out(self.build.grid, self.work.carries) if self.work.carries else None

    @cached_property
    def tumor(self) -> TumorStatus:
        taught = self.strokes.teaching.showing("tumor")
        carried = self.carried.has_tumor if self.carried else None
        return decide_tumor(
            self.build.map, self.reviews, taught, carried, has_lesson=bool(self.lessons), assumed=self.assumes_tumor
        )

    @cached_property
    def learning(self) -> Learning:
        return Learning(self.build, self.strokes, self.lessons, self.tumor.within(), self.learns_only)

    @cached_property
    def maps(self) -> Maps:
        return self.draw_maps()

    def draw_maps(self) -> Maps:
        reviews, strokes, teaching = self.reviews, self.strokes, self.strokes.teaching
        model = self.tumor.draw(self.build.settled)
        learnt = self.tumor.draw(self.learning.map_again) if self.learning.is_active else model
        if self.carried:
            learnt = self.carried.on(learnt, reviews.denied("tumor", teaching.showing("tumor")))
        reviewed = learnt
        for signal in (signal for signal in reviews.of_signal if signal in learnt.signals):
            reviewed = reviews.without_rejected(reviewed, signal, teaching.showing(signal))
        patterns = EditedPatterns(self.build.patterns, learnt, reviews, strokes, self.learning.taught)
        reviewed = patterns.without_artifacts(reviewed)
        final = strokes.paint.on(reviewed)
        return Maps(model, learnt, reviewed, final, final if reviewed is learnt else strokes.paint.on(learnt), patterns)

    @cached_property
    def is_tumor_as_built(self) -> bool:
        """Whether the stored anchors and global record were read off a map with the same tumor."""
        stored, model = self.build.record, self.maps.model
        had_tumor = "tumor" in stored.extents and stored.extents["tumor"].area_mm2 > 0
        suspicious_mm2 = round(int(model.suspicious.sum()) * model.grid.square_mm2, 4)
        return (had_tumor, stored.suspicious_mm2) == (bool(model.mask_if_mapped("tumor").any()), suspicious_mm2)
