"""The map and the reviews of the whole slide or of one region, as the user has left them."""

from bisect import bisect
from collections import Counter
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Mask
from ..bank.records import GlobalRecord, Point, Status, TumorCall
from ..bank.tissue_map import TissueMap
from ..bank.work import Region, Review
from ..core.boxes import Box
from ..tissue.beds import by_size
from ..tissue.foci import tumor_beds
from ..vocabulary.measurements import EXAMINED, SECTION, confirmable
from .anchors import changed_signals
from .global_record import measure_map
from .learning import Learning
from .painting import Strokes
from .patterns import Patterns
from .reviews import WORDS, standing_calls
from .snapshot import Maps, Snapshot


class MapView:
    """A region's map is the whole slide's, cut, so that the parts of a slide add up to the whole."""

    def __init__(self, snapshot: Snapshot, whole: Self | None = None, region: Region | None = None) -> None:
        self.snapshot, self.region, self._whole = snapshot, region, whole
        self.store, self.revision, self.slide = snapshot.store, snapshot.revision, snapshot.slide
        self.build, self.work, self.ontology = snapshot.build, snapshot.work, snapshot.ontology
        self.settings, self.provenance, self.grid = self.build.settings, self.build.provenance, self.build.grid
        self.reviews = list(self.work.reviews.values())
        self.region_wkt = region.geometry if region else None
        self.shape: shapely.Geometry | None = shapely.from_wkt(self.region_wkt)
        self.inside: Mask | None = self.grid.covered_by(self.shape) if region else None

    @property
    def whole(self) -> Self:
        return self._whole or self

    def holds(self, box: Box) -> bool:
        """A place belongs to the region that its middle lies in."""
        return self.shape is None or bool(shapely.contains_xy(self.shape, *box.center))

    def cut(self, squares: Mask) -> Mask:
        """Those in view."""
        return squares if self.inside is None else squares & self.inside

    @property
    def maps(self) -> Maps:
        """Of the whole slide, as are `strokes` and `learning`."""
        return self.snapshot.maps

    @property
    def strokes(self) -> Strokes:
        return self.snapshot.strokes

    @property
    def learning(self) -> Learning:
        return self.snapshot.learning

    @property
    def built_map(self) -> TissueMap:
        """The map as the mapper drew it."""
        return self.build.map

    @property
    def model_map(self) -> TissueMap:
        """That map once tumor has its status, before edits and other reviews. New anchors are read on it."""
        return self.maps.model

    @cached_property
    def tissue_map(self) -> TissueMap:
        whole = self.maps.final
        if self.inside is None:
            return whole
        part = whole.only(self.inside)
        part.parts["beds"] = by_size(tumor_beds(whole) * self.inside, part.tissue)
        return part

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.maps.patterns, self.tissue_map)

    @cached_property
    def record(self) -> GlobalRecord:
        """Tumor that is not present has no size and no share."""
        if not self.region and self.tissue_map is self.model_map and self.snapshot.is_tumor_as_built:
            record = self.build.record
        else:
            edited = (name for name in self.tissue_map.taught if name in self.build.patterns.names)
            patterns = {name: self.patterns.mask(name) for name in edited if name not in self.maps.patterns.taught}
            record = measure_map(self.tissue_map, self.ontology, patterns)
        if self.region or not self.build.examined:
            return record
        summary = record.summary.replace(SECTION, "there")
        return record.model_copy(update={"summary": f"{EXAMINED.capitalize()}: {summary}"})

    @cached_property
    def changes(self) -> dict[str, Mask]:
        """Where edits and teaching have made each signal come or go, on the whole slide."""
        return self.whole.changes if self.region else changed_signals(self.model_map, self.maps.for_anchors)

    @property
    def tumor_call(self) -> TumorCall | None:
        """None if the mapper has no class for tumor."""
        return self.built_map.tumor.call if self.built_map.tumor else None

    @cached_property
    def tumor_status(self) -> Status:
        """The one that this tissue is mapped under."""
        return self.snapshot.tumor.within(self.inside)

    @property
    def tumor_reviews(self) -> list[Review]:
        """What the user has said of tumor in all this tissue, and still stands."""
        return [one for one in self.standing_reviews if one.signal == "tumor" and one.status and not one.anchor]

    @property
    def tumor_word(self) -> Status | None:
        return said[-1].status if (said := self.tumor_reviews) else None

    def has_said_of_tumor(self, word: Status) -> bool:
        """Of each part of this tissue, and not only of one."""
        words = self.snapshot.reviews.words("tumor", self.strokes.teaching.showing("tumor"))
        return self.tumor_word == word and bool((words[self.cut(self.built_map.tissue)] == WORDS.index(word)).all())

    @cached_property
    def standing_by_step(self) -> dict[int, Review]:
        """The reviews that speak of this tissue. One that a later step has overruled keeps only its note."""
        edits, standing = list(self.work.edits), {}
        verdicts: dict[object, tuple[bool, bool]] = {}  # a review that is repeated between two edits is judged once
        for index, review in self.work.reviews.items():
            earlier_edits = bisect(edits, index)
            if (key := (review.signal, review.anchor, review.within, review.status, earlier_edits)) not in verdicts:
                speaks, is_edited = self._speaks_of_this(review), earlier_edits < len(edits)
                verdicts[key] = speaks, speaks and self._is_overruled(index, review, is_edited)
            speaks, is_overruled = verdicts[key]
            if speaks:
                standing[index] = review.without_status() if is_overruled else review
        return standing

    @cached_property
    def standing_reviews(self) -> list[Review]:
        return list(self.standing_by_step.values())

    @cached_property
    def _disputed_words(self) -> dict[str, NDArray[np.uint8]]:
        """The latest word in each square, for the signals that have been given more than one status."""
        given = Counter(signal for signal, _ in {(one.signal, one.status) for one in self.reviews if one.status})
        untaught = np.zeros(self.grid.shape, bool)
        return {signal: self.snapshot.reviews.words(signal, untaught) for signal in given if given[signal] > 1}

    def _is_reviewed_against(self, review: Review) -> bool:
        """`present` stands while it holds anywhere in this tissue, and another status only while it holds in all."""
        if review.anchor or not review.status or review.signal not in self._disputed_words:
            return False
        here = self.cut(self.built_map.tissue & self.snapshot.reviews.mask(review))
        holds = self._disputed_words[review.signal][here] == WORDS.index(review.status)
        return bool(here.any() and not (holds.any() if review.status == "present" else holds.all()))

    def _speaks_of_this(self, review: Review) -> bool:
        """What the user found in an anchor on a region's edge counts only if the anchor's middle is inside."""
        if not review.anchor:
            return self.snapshot.reviews.holds(review, self.inside)
        anchor = self.snapshot.anchors.get(review.anchor)
        return anchor is not None and (review.status != "present" or self.holds(anchor.box))

    def _is_overruled(self, index: int, review: Review, is_edited_since: bool) -> bool:
        if self._is_reviewed_against(review):
            return True
        signal, maps, reviews = review.signal, self.maps, self.snapshot.reviews
        for table, kind in confirmable().items():
            if (signal, review.status) == (kind.signal, "absent"):  # an object that stands there was confirmed later
                squares = reviews.mask(review)
                return any(squares[self.grid.square_at(point)] for point in self.confirmed[table])
        if not review.status or not is_edited_since or signal not in self.tissue_map.signals:
            return False
        window, inside = scope = reviews.scope(review)
        if review.status != "present":
            return bool(self.tissue_map.drawn(signal, window)[inside].any())
        was_there = signal in maps.learnt.signals and maps.learnt.mask(signal, window)[inside].any()
        is_gone = was_there and not maps.final.mask(signal, window)[inside].any()
        return bool(is_gone and self.strokes.paint.is_later(index, scope))

    @cached_property
    def denied(self) -> dict[str, dict[int, Mask]]:
        """For each table of candidates, the reviews that say there are none."""
        return {table: self.snapshot.reviews.denials(kind.signal) for table, kind in confirmable().items()}

    @cached_property
    def confirmed(self) -> dict[str, list[Point]]:
        """For each table of candidates, those in this tissue that the user has confirmed."""
        tissue, confirmed = self.tissue_map.tissue, {}
        for table, denied in self.denied.items():
            calls = standing_calls(self.work, table, denied, self.grid)
            confirmed[table] = [point for point in calls if calls[point] and tissue[self.grid.square_at(point)]]
        return confirmed
