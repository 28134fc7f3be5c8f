"""A view's anchors, and the model's calls on its classes and patterns."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import shapely

from ..bank.grid import Mask
from ..bank.records import Anchor, Extent, Patch
from ..core.errors import SlideBankError
from ..vocabulary.measurements import confirmable
from ..vocabulary.stains import UNLABELED
from .anchors import (
    AnchorReader,
    anchor_at,
    confirmed_anchors,
    in_region,
    map_anchors,
    new_places,
    still_counting,
    with_reviews,
    without_call_on_tumor,
)
from .class_calls import ClassCall, ModelCall, PatternCall, with_class_calls
from .map_view import MapView
from .patch_sentences import PatchSentences

MOST_CONFIRMED = 24  # objects of one table that get an anchor


class TissueView(MapView):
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
