"""The map, the reviews and the anchors of the whole slide or of one region, as the user has left them."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.grid import Mask
from ..bank.records import Anchor, Extent, GlobalRecord, Patch, Point, Status, TumorCall
from ..bank.tissue_map import TissueMap
from ..bank.work import Region, Review
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..tissue.beds import by_size
from ..tissue.foci import tumor_beds
from ..vocabulary.measurements import confirmable
from ..vocabulary.stains import UNLABELED
from .anchors import (
    AnchorReader,
    anchor_at,
    changed_signals,
    confirmed_anchors,
    in_region,
    map_anchors,
    new_places,
    still_counting,
    with_reviews,
    without_call_on_tumor,
)
from .candidates import standing_calls
from .class_calls import ClassCall, ModelCall, PatternCall, with_class_calls
from .global_record import measure_map
from .learning import Learning
from .painting import Strokes
from .patch_sentences import PatchSentences
from .patterns import Patterns
from .reviews import WORDS
from .snapshot import Maps, Snapshot

MOST_CONFIRMED = 24  # objects of one table that get an anchor


class TissueView:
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
            return self.build.record
        return measure_map(self.tissue_map, self.ontology)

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

    @cached_property
    def class_calls(self) -> dict[str, ClassCall]:
        """For each of the mapper's classes that is left to the model: not tumor, and none that the user has taught."""
        if self.snapshot.trusts_map:
            return {}
        taught = {stroke.signal for stroke, _ in self.strokes.teaching.kinds if stroke.tool != "deny"}
        taught |= {example.signal for lesson in self.snapshot.lessons for example in lesson.examples if example.shown}
        return {
            name: ClassCall(name, self.built_map, self.tissue_map, confirmed=name in self._said_present)
            for name in self.built_map.classes
            if name not in ("tumor", UNLABELED, *taught)
        }

    @cached_property
    def pattern_calls(self) -> dict[str, PatternCall]:
        """For each pattern but those that are a class too, were taught, or were assessed by a vision-language model."""
        described = (one for one in self.snapshot.anchors.values() if self.settings.vlm and one.origin != "map")
        assessed = {name for anchor in described for name in anchor.findings}
        return {
            name: PatternCall(name, self.patterns, confirmed=name in self._said_present)
            for name in self.patterns.names
            if name not in (*self.tissue_map.classes, *self.maps.patterns.taught, *assessed)
        }

    @property
    def calls(self) -> dict[str, ModelCall]:
        return {**self.class_calls, **self.pattern_calls}

    @cached_property
    def _said_present(self) -> set[str]:
        said = [*self.standing_reviews, *(one for one in self.whole.standing_reviews if not one.within)]
        return {one.signal for one in said if one.status == "present" and not one.anchor}

    @cached_property
    def extents(self) -> dict[str, Extent]:
        """Those of the global record, and of the patterns."""
        patterns = {name: call.extent(self.record.tissue_mm2) for name, call in self.pattern_calls.items()}
        return self.record.extents | patterns

    @cached_property
    def marks(self) -> dict[str, Mask]:
        """For each signal that is mapped from the user's marks on this slide, where those show it."""
        teaching, own = self.strokes.teaching, set(self.maps.learnt.signals) - {*self.built_map.classes}
        names = (own - set(self.pattern_calls)) | set(self.work.taught)
        return {name: teaching.showing(name) for name in sorted(names) if name in teaching.signals}

    @cached_property
    def _stored_anchors(self) -> list[Anchor]:
        return still_counting(self.snapshot, self.changes)

    @cached_property
    def anchors(self) -> dict[str, Anchor]:
        return self._described_anchors | {one.id: self._described(one) for one in self._called_anchors()}

    def placed_anchors(self) -> list[Anchor]:
        """The same before their statuses and sentences, which take far longer than their places."""
        return [*self._map_and_stored_anchors.values(), *self._called_anchors()]

    def _called_anchors(self) -> Iterator[Anchor]:
        for table, kind in confirmable().items():
            if points := self.confirmed[table][:MOST_CONFIRMED]:
                yield from with_reviews(confirmed_anchors(self.grid, kind, points), self.standing_reviews).values()

    @cached_property
    def _described_anchors(self) -> dict[str, Anchor]:
        return {name: self._described(anchor) for name, anchor in self._map_and_stored_anchors.items()}

    def _described(self, anchor: Anchor) -> Anchor:
        anchor = without_call_on_tumor(anchor, self.tumor_status)
        is_cut = self.shape is not None and not self.shape.covers(shapely.box(*anchor.box.edges))
        if self.settings.vlm and anchor.origin != "map" and not is_cut:  # its findings and words are that model's
            return anchor
        return self.sentences.added_to(with_class_calls(anchor, self.class_calls))

    @cached_property
    def _map_and_stored_anchors(self) -> dict[str, Anchor]:
        """The stored ones that still count, and others where the user's work or a region's edge leaves too few."""
        shown = self.maps.for_anchors
        reader = AnchorReader(shown if self.inside is None else shown.only(self.inside), self.ontology)
        stored = self.whole._stored_anchors
        if self.shape:
            stored = in_region(stored, self.shape, reader)
            findings = (found for anchor in self.whole.anchors.values() for found in anchor.findings.values())
            wanted = {"tumor", *(found.signal for found in findings if found.status == "present")}
        else:
            wanted = {*self.changes} if self.snapshot.is_tumor_as_built else {*self.changes, "tumor"}
        paint, own = self.strokes.paint, with_reviews(map(self._with_pattern, stored), self.standing_reviews)
        signals = [name for name in self.tissue_map.signals if name in wanted or name in paint.signals]
        added = {anchor.id: anchor for anchor in map_anchors(reader, self.tissue_map, signals, own.values())}
        added |= {one.id: one for one in self._on_best_fields(reader, [*own.values(), *added.values()])}
        for name, marks in self.marks.items():
            added |= {one.id: one for one in new_places(reader, self.tissue_map, name, marks, (own | added).values())}
        return {one.id: one for one in self._on_patterns(len(own) + len(added))} | added | own

    @cached_property
    def sentences(self) -> PatchSentences:
        cells = self.build.tables.read("cells") if self.patterns.names else None
        return PatchSentences(self.whole.patterns, self.maps.for_anchors, cells)

    def _on_patterns(self, others: int) -> list[Anchor]:
        """The best of each first, since `max_anchors` may leave room for few."""
        ranked = [pair for call in self.pattern_calls.values() for pair in enumerate(call.anchors())]
        ranked.sort(key=lambda pair: (pair[0], -pair[1].lead.confidence))
        most = None if self.region else self.settings.max_anchors
        return [anchor for _, anchor in ranked[: most and max(most - others, 0)]]

    def _with_pattern(self, stored: Anchor) -> Anchor:
        """One that was stored for its review is read again."""
        call = self.pattern_calls.get(stored.targets[0]) if stored.origin == "map" else None
        return call.read(stored) if call and not self.is_drawn_in(stored, call.signal) else stored

    def is_drawn_in(self, anchor: Anchor, signal: str) -> bool:
        return signal in self.tissue_map.signals and bool(self.tissue_map.drawn(signal, anchor.box).any())

    def anchors_shown(self, signal: str | None = None) -> list[Anchor]:
        """For a picture of the slide. The patterns have so many that only those of one `signal` are drawn."""
        hidden = set(self.pattern_calls) - {signal}
        return [one for one in self.anchors.values() if one.origin != "map" or one.targets[0] not in hidden]

    def _on_best_fields(self, reader: AnchorReader, existing: Sequence[Anchor]) -> Iterator[Anchor]:
        """For the classes whose own anchors lie outside the region, or are undone by the user's work."""
        sampled = {name for anchor in self.whole._stored_anchors for name in anchor.targets}
        for name, call in self.class_calls.items() if not self.settings.vlm else ():
            may_lack = self.region or (self.work.has_more_than_remarks and name in sampled)
            if may_lack and not call.is_shown_in(existing):
                yield anchor_at(call.scores.best_patch(), name, reader.of(name))

    @cached_property
    def patches(self) -> dict[str, Patch]:
        return {patch.id: patch for anchor in self.anchors.values() for patch in anchor.patches}

    def image(self, item: str) -> bytes:
        """The JPEG of an anchor or a patch. One that is read off the map may need the slide."""
        if (stored := self.store.image(item)) is not None:
            return stored
        if not (place := self.patches.get(item) or self.anchors.get(item)):
            raise SlideBankError(f"{self.store.path.name} no longer holds the image of {item}.")
        return self.snapshot.take_picture(item, place.box)

    def label(self, signal: str) -> str:
        """An answer may name a signal that has since been undone."""
        return self.ontology.label_of(signal)
