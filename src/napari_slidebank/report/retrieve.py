"""New patches for a report. They are examined by the bank's own examiner and stay in the bank."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..answer.check import Evidence, cite
from ..bank.records import AnchorPlan
from ..builder.extend import add_anchors, bank_observer
from ..builder.observer import Observer
from ..core.boxes import Box
from ..core.progress import Monitor
from ..core.scales import PATCH_UM
from ..evidence.bank import Bank
from ..evidence.looks import best_fields, look_for, look_in
from ..evidence.search.features import spot_features, usable_spots
from ..evidence.search.free_text import SHORTLIST, search_by_model
from ..evidence.search.searching import mapped_signal
from ..evidence.view import EvidenceView
from ..models.text_image import DEFAULT_TEXT_IMAGE
from ..slide import Slide
from ..vocabulary.looks import Look, look_named
from .checklist import FieldSpec
from .records import Report, Retrieval


class _Search(NamedTuple):
    found: Retrieval  # so far with the patches of an earlier report
    plans: list[AnchorPlan]  # for its new patches
    passed_over: list[Box]  # better places, which have a patch already


class Retriever:
    def __init__(self, bank: Bank, slide: Slide, monitor: Monitor, top_k: int, text_image: str | None) -> None:
        self._bank, self._slide, self._monitor, self._top_k, self._text_image = bank, slide, monitor, top_k, text_image
        self.model_used: str | None = None
        # What the same search found for an earlier report is used again, so that the bank does not grow with each.
        self._earlier: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._known: dict[tuple[str, ...], list[Evidence]] = {}
        patches = bank.view.patches
        for report in bank.store.entries("report", Report):
            for found in (found for one in report.trail for found in one.retrievals):
                in_bank = dict.fromkeys(item.id for item in found.patches if item.id in patches)
                self._earlier[found.field, found.query, found.how] |= in_bank
                known = [item for item in found.known if item.id in patches]
                self._known.setdefault((found.field, found.query, found.how), known)

    @cached_property
    def _observer(self) -> Observer:
        """Counting more cells would move the slide's numbers, which writing a report must not."""
        return bank_observer(self._bank, self._slide, self._monitor, counts_cells=False)

    def representatives(self, clusters: int) -> tuple[Evidence, ...]:
        """A described patch for each cluster of the stored features."""
        view = self._bank.view
        if not clusters or not usable_spots(view).any():
            return ()
        known, new = {}, list[Box]()
        for box in spot_features(view).representatives(clusters):
            if there := [p for p in view.patches.values() if p.magnification == 20 and p.box.contains(*box.center)]:
                known[there[0].id] = cite(there[0])
            elif view.holds(box) and not any(map(box.intersection, self._reviewed())):
                new.append(box)
        return (*known.values(), *self._examine([_plan(view, box) for box in new]))

    def retrieve(self, specs: Mapping[str, FieldSpec], queries: Mapping[str, str]) -> list[Retrieval]:
        """The next best patches for each gap. All are examined at once, since every addition makes the view anew."""
        seen = [patch.box for patch in self._bank.view.patches.values() if patch.magnification == 20] + self._reviewed()
        searches = [self._search(name, specs[name], query, seen) for name, query in queries.items()]
        examined = iter(self._examine([plan for search in searches for plan in search.plans]))
        patches, retrievals = sorted(self._bank.view.patches.values(), key=lambda patch: patch.box.width), []
        for found, plans, passed_over in searches:
            there = (next((one for one in patches if one.box.contains(*box.center)), None) for box in passed_over)
            known = list({one.id: cite(one) for one in there if one}.values())[: self._top_k]
            known = known or self._known.pop((found.field, found.query, found.how), [])
            own = (*found.patches, *islice(examined, len(plans)))
            retrievals.append(found.model_copy(update={"patches": own, "known": tuple(known)}))
        return retrievals

    def _search(self, name: str, spec: FieldSpec, query: str, seen: list[Box]) -> _Search:
        """The places that it chooses are added to `seen`."""
        view = self._bank.view
        target = _own_map(view, spec)
        look = _look_of(view, spec, query) if target or not self._text_image else None
        if look:
            how = f"By the map, for {'; '.join(look.at)}."
        else:
            self.model_used = self._text_image or DEFAULT_TEXT_IMAGE
            how = f"By similarity to the query in {self.model_used}."
        earlier = self._earlier[name, query, how]
        reused = [cite(view.patches[patch]) for patch in list(earlier)[: self._top_k]]
        for patch in reused:
            del earlier[patch.id]
        ranked, new, passed_over = filter(view.holds, self._ranked(look, query)), list[Box](), list[Box]()
        while len(reused) + len(new) < self._top_k and (box := next(ranked, None)):
            (passed_over if any(map(box.intersection, seen)) else new).append(box)
        seen += new
        found = Retrieval(field=name, query=query, how=how, patches=reused)
        return _Search(found, [_plan(view, box, target) for box in new], passed_over)

    def _ranked(self, look: Look | None, query: str) -> Iterator[Box]:
        """The 20x patches at the middle of the best fields."""
        view, count = self._bank.view, max(SHORTLIST, 3 * self._top_k)
        if look:
            for field in best_fields(view, look, 3 * count):
                yield view.grid.box_around(field.box.center, PATCH_UM[20])
        elif usable_spots(view).any():
            for hit in search_by_model(self._bank, query, str(self.model_used), self._monitor, count).hits:
                yield hit.box

    def _reviewed(self) -> list[Box]:
        """Where the user has overruled the examiner. A new patch there would bring its finding back."""
        anchors = self._bank.view.anchors.values()
        return [a.box for a in anchors if any(f.by_user and f.status != f.model_status for f in a.findings.values())]

    def _examine(self, plans: Sequence[AnchorPlan]) -> list[Evidence]:
        """The examiner never sees the query."""
        if not plans:
            return []
        anchors = add_anchors(self._bank, self._slide, self._observer, plans, "report", self._monitor)
        return [cite(anchor.patches[0]) for anchor in anchors]


def _plan(view: EvidenceView, box: Box, target: str | None = None) -> AnchorPlan:
    """Without a class to look for, the anchor is named for the tissue that is mapped in it."""
    if not target or target not in view.model_map.classes:
        target = max(view.model_map.classes, key=lambda name: view.model_map.probability(name, box).sum())
    return AnchorPlan(box=view.grid.box_around(box.center, PATCH_UM[10]), targets=(target,), views=((box, 20),))


def _own_map(view: EvidenceView, spec: FieldSpec) -> str | None:
    """The first of a field's signals that is on the map."""
    return next((name for name in spec.shown_by if name in (*view.tissue_map.signals, *view.patterns.names)), None)


def _look_of(view: EvidenceView, spec: FieldSpec, query: str) -> Look | None:
    """That of the field's signals, of the tissue that it lies in, or of what its query names, if there is one."""
    if signal := _own_map(view, spec):
        return look_for(view, signal)
    look: Look | None
    if spec.look_in:
        look = look_in(view, spec.look_in)
    elif own := [look_for(view, name) for name in spec.shown_by]:
        are_tumors = all("tumor" in view.ontology.implied_by(name) for name in spec.shown_by)
        look = look_for(view, "tumor") if are_tumors and own.count(own[0]) < len(own) else own[0]
    else:
        signal = mapped_signal(view, query)
        look = look_for(view, signal) if signal else look_named(query)
    if look and spec.near_edge and "edge" not in look.names:
        return Look(power=look.power, at={f"{kind} at the edge": [*cues, "edge"] for kind, cues in look.at.items()})
    return look
