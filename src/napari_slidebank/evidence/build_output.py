"""What a build found. The user's work does not change it, so it is read once and shared by every later view."""

from functools import cached_property

import numpy as np
import shapely

from ..bank.features import Features
from ..bank.grid import Grid, Mask
from ..bank.pattern_map import PatternMap
from ..bank.records import GlobalRecord, Plan, Provenance, Settings, SlideRecord, Status
from ..bank.store import Store
from ..bank.tables import Tables
from ..bank.tissue_map import TissueMap
from ..bank.work import Lesson
from ..core.map_card import MapCard
from ..tissue.ranking import with_ranking
from ..tissue.tumor import settled
from ..vocabulary import Ontology
from ..vocabulary.loading import with_shipped
from .examples import examples_from_scores
from .feature_space import FeatureSpace


class BuildOutput:
    def __init__(self, store: Store) -> None:
        self._store, self._settled = store, dict[Status, TissueMap]()
        self.learnt: dict[object, TissueMap] = {}  # the latest few maps, by what they were learnt from
        self.carried: dict[object, tuple[Mask, ...]] = {}  # the squares of what was last carried here
        self.settings, self.provenance = store.record("settings", Settings), store.record("provenance", Provenance)
        self.ontology = with_shipped(store.record("ontology", Ontology), is_extended=bool(self.settings.ontology))
        slide, card = store.record("slide", SlideRecord), store.record("card", MapCard)
        self.grid = Grid(slide.width, slide.height, self.settings.mpp, card)
        self.tables = Tables(store, self.grid, self.settings)
        self.examined: shapely.Geometry | None = shapely.from_wkt(self.settings.region)

    def is_current(self) -> bool:
        """False once the bank has been built again."""
        now = self._store.record("settings", Settings), self._store.record("provenance", Provenance)
        return now == (self.settings, self.provenance)

    @cached_property
    def map(self) -> TissueMap:
        return with_ranking(TissueMap.from_bytes(self._store.get("map"), self.grid))

    @cached_property
    def patterns(self) -> PatternMap:
        return PatternMap.read(self._store, self.grid, self.provenance.patterns)

    @cached_property
    def thumbnail(self) -> bytes:
        return self._store.get("thumbnail")

    @cached_property
    def record(self) -> GlobalRecord:
        return self._store.record("global", GlobalRecord)

    @cached_property
    def anchor_ids(self) -> set[str]:
        """Of this build's own anchors. A bank also keeps those that were reviewed in earlier builds."""
        return {planned.anchor_id("build") for planned in self._store.record("plan", Plan).anchors}

    def in_own_features(self, lesson: Lesson) -> Lesson | None:
        """The lesson as examples in this build's features, or None if it cannot be had."""
        if lesson.feature_space != self.provenance.feature_space:
            name = lesson.carried_name
            return self._store.record(name, Lesson) if self._store.names(name) else None
        if not (lesson.classifier and lesson.signal):
            return lesson
        if len(lesson.classifier.weights) != self.features.vectors.shape[1]:
            return None
        rows = np.flatnonzero(self.features.means(self.map.teachable) > 0.5)
        scores = lesson.classifier.scores(self.features.vectors[rows])
        examples = examples_from_scores(lesson.signal, rows, scores, self.features, self.map)
        return Lesson(signal=lesson.signal, feature_space=lesson.feature_space, examples=tuple(examples))

    def settled(self, status: Status) -> TissueMap:
        if status not in self._settled:
            self._settled[status] = settled(self.map, status)
        return self._settled[status]

    @cached_property
    def features(self) -> Features:
        return Features.read(self._store, self.grid, from_encoder=bool(self.settings.encoder))

    @cached_property
    def space(self) -> FeatureSpace | None:
        """None where there is no tissue to learn on."""
        usable = len(self.features.spots) and self.features.means(self.map.teachable).any()
        return FeatureSpace(self.features, self.map.teachable) if usable else None
