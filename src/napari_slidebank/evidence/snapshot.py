"""A bank at one revision: what the build found, what the user did, and the maps that follow from the two."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..bank.log import Work
from ..bank.records import Anchor, SlideRecord
from ..bank.store import Store
from ..bank.work import Lesson
from ..core.boxes import Box
from ..vocabulary import Ontology
from .build_output import BuildOutput
from .carried import Carried, lay_out
from .learning import Learning
from .maps import Maps, draw_maps
from .reviews import Reviews
from .strokes import Strokes
from .tumor_status import TumorStatus, decide_tumor


@dataclass(frozen=True)
class Snapshot:
    """The views of the whole slide and of its regions share one."""

    store: Store
    revision: int
    slide: SlideRecord
    build: BuildOutput
    work: Work
    anchors: dict[str, Anchor]  # as they are stored
    take_picture: Callable[[str, Box], bytes]
    assumes_tumor: bool = False
    learns_only: Box | None = None  # for a quick look at one part
    trusts_map: bool = False  # as earlier releases did, without operating points

    @classmethod
    def read(cls, store: Store, earlier: BuildOutput | None, take_picture: Callable[[str, Box], bytes]) -> "Snapshot":
        revision, slide = store.revision(), store.record("slide", SlideRecord)
        build = earlier if earlier and earlier.is_current() else BuildOutput(store)
        anchors = {anchor.id: anchor for anchor in store.anchors()}
        return cls(store, revision, slide, build, Work(store.steps()), anchors, take_picture)

    @cached_property
    def ontology(self) -> Ontology:
        return self.build.ontology.with_signals([*self.build.provenance.patterns, *self.work.signals])

    @cached_property
    def lessons(self) -> list[Lesson]:
        """Those that can be applied to this build's features."""
        return [own for lesson in self.work.lessons if (own := self.build.in_own_features(lesson))]

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self.build, self.work, {name: anchor.box for name, anchor in self.anchors.items()})

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes(self.build, self.work, self.reviews, self.lessons)

    @cached_property
    def carried(self) -> Carried | None:
        return lay_out(self.build, self.work.carries) if self.work.carries else None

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
        return draw_maps(self.build, self.tumor, self.learning, self.carried, self.reviews, self.strokes)

    @cached_property
    def is_tumor_as_built(self) -> bool:
        """Whether the stored anchors and global record were read off a map with the same tumor."""
        stored, model = self.build.record, self.maps.model
        had_tumor = "tumor" in stored.extents and stored.extents["tumor"].area_mm2 > 0
        has_tumor = "tumor" in model.classes and bool(model.mask("tumor").any())
        suspicious_mm2 = round(int(model.suspicious.sum()) * model.grid.square_mm2, 4)
        return (had_tumor, stored.suspicious_mm2) == (has_tumor, suspicious_mm2)
