"""What a build found. The user's work does not change it, so it is read once and shared by every later view."""

from dataclasses import replace
from functools import cached_property

import shapely

from ..bank.arrays import DAMAGED
from ..bank.grid import Grid, Mask
from ..bank.records import GlobalRecord, Plan, Provenance, Settings, SlideRecord, Status
from ..bank.spots import Features, PatternMap
from ..bank.store import Store
from ..bank.tables import Tables
from ..bank.tissue_map import TissueMap
from ..core.errors import SlideBankError
from ..core.map_card import MapCard
from ..tissue.ranking import with_ranking
from ..tissue.tumor import settled
from ..vocabulary import Ontology
from ..vocabulary.loading import with_shipped
from .feature_space import FeatureSpace

SQUAMOUS, EPITHELIUM = "squamous_epithelium", "normal_epithelium"


class BuildOutput:
    def __init__(self, store: Store) -> None:
        self.store, self._settled = store, dict[Status, TissueMap]()
        self.learnt: dict[object, TissueMap] = {}  # the latest few maps, by what they were learnt from
        self.settings, self.provenance = store.record("settings", Settings), store.record("provenance", Provenance)
        self.ontology = with_shipped(store.record("ontology", Ontology), is_extended=bool(self.settings.ontology))
        slide, card = store.record("slide", SlideRecord), store.record("card", MapCard)
        self.grid = Grid(slide.width, slide.height, self.settings.mpp, card)
        self.tables = Tables(store, self.grid, self.settings)
        self.examined: shapely.Geometry | None = shapely.from_wkt(self.settings.region)
        # These are read now, or a later rebuild would give this build another's.
        built = TissueMap.from_bytes(store.get("map"), self.grid)
        if not set(built.classes) <= self.ontology.signals.keys():
            raise SlideBankError(DAMAGED)
        self.map, self.patterns = with_ranking(built), PatternMap.read(store, self.grid, self.provenance.patterns)

    def is_current(self) -> bool:
        """False once the bank has been built again."""
        now = self.store.record("settings", Settings), self.store.record("provenance", Provenance)
        return now == (self.settings, self.provenance)

    @cached_property
    def examined_squares(self) -> Mask:
        return self.grid.on_slide() & (self.grid.covered_by(self.examined) if self.examined else True)

    @cached_property
    def thumbnail(self) -> bytes:
        return self.store.get("thumbnail")

    @cached_property
    def record(self) -> GlobalRecord:
        return self.store.record("global", GlobalRecord)

    @cached_property
    def anchor_ids(self) -> set[str]:
        """Of this build's own anchors. A bank also keeps those that were reviewed in earlier builds."""
        return {planned.anchor_id("build") for planned in self.store.record("plan", Plan).anchors}

    def settled(self, status: Status) -> TissueMap:
        if status not in self._settled:
            self._settled[status] = settled(self.if_benign if status == "absent" else self.map, status)
        return self._settled[status]

    @cached_property
    def if_benign(self) -> TissueMap:
        """Suspected tumor that is squamous is epithelium if it is not tumor. Fields of glands hold too much stroma."""
        built, patterns = self.map, self.patterns
        if not built.tumor or SQUAMOUS not in patterns.names or EPITHELIUM not in built.classes:
            return built
        squamous = self.grid.to_squares(patterns.scores(SQUAMOUS) >= patterns.shown_from(SQUAMOUS))
        if not squamous.any() or not (squares := squamous & self.settled("unknown").suspicious).any():
            return built
        levels, tumor = built.levels.copy(), built.classes.index("tumor")
        levels[built.classes.index(EPITHELIUM), squares] += levels[tumor, squares]
        levels[tumor, squares] = 0
        return replace(built, levels=levels)

    @cached_property
    def features(self) -> Features:
        return Features.read(self.store, self.grid, from_encoder=bool(self.settings.encoder))

    @cached_property
    def space(self) -> FeatureSpace | None:
        """None where there is no tissue to learn on."""
        usable = len(self.features.spots) and self.features.means(self.map.teachable).any()
        return FeatureSpace(self.features, self.map.teachable) if usable else None
