"""New patches for a report. They are examined by the bank's own examiner and stay in the bank."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..answer.check import Evidence, cite
from ..bank.records import AnchorPlan
from ..builder.extend import add_anchors, bank_observer
from ..builder.observer import Observer
from ..core.boxes import Box
from ..core.progress import Monitor
from ..core.scales import PATCH_UM
from ..evidence.bank import Bank
from ..evidence.looks import best_fields
from ..evidence.search.features import spot_features, usable_spots
from ..evidence.search.free_text import SHORTLIST, search_by_model
from ..models.text_image import DEFAULT_TEXT_IMAGE
from ..slide import Slide
from ..vocabulary.looks import Look
from .checklist import FieldSpec
from .queries import look_of, own_map
from .records import Report, Retrieval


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
        return (*known.values(), *self._examine(new))

    def retrieve(self, name: str, spec: FieldSpec, query: str) -> Retrieval:
        """The next best patches for a gap, apart from all that have been seen."""
        view = self._bank.view
        target = own_map(view, spec)
        look = look_of(view, spec, query) if target or not self._text_image else None
        if look:
            how = f"By the map, for {'; '.join(look.at)}."
        else:
            self.model_used = self._text_image or DEFAULT_TEXT_IMAGE
            how = f"By similarity to the query in {self.model_used}."
        earlier = self._earlier[name, query, how]
        reused = list(earlier)[: self._top_k]
        for patch in reused:
            del earlier[patch]
        boxes, known = self._choose(self._ranked(look, query), self._top_k - len(reused))
        known = known or self._known.pop((name, query, how), [])
        patches = [cite(view.patches[patch]) for patch in reused] + self._examine(boxes, target)
        return Retrieval(field=name, query=query, how=how, patches=tuple(patches), known=tuple(known))

    def _ranked(self, look: Look | None, query: str) -> Iterator[Box]:
        """The 20x patches at the middle of the best fields."""
        view, count = self._bank.view, max(SHORTLIST, 3 * self._top_k)
        if look:
            yield from (
                view.grid.box_around(one.box.center, PATCH_UM[20]) for one in best_fields(view, look, 3 * count)
            )
        elif usable_spots(view).any():
            yield from (
                hit.box for hit in search_by_model(self._bank, query, str(self.model_used), self._monitor, count).hits
            )

    def _choose(self, ranked: Iterator[Box], wanted: int) -> tuple[list[Box], list[Evidence]]:
        """The best that nobody has seen, and the bank's own patches on any better ones."""
        patches = sorted(self._bank.view.patches.values(), key=lambda patch: patch.box.width)
        seen = [patch.box for patch in patches if patch.magnification == 20] + self._reviewed()
        new, known = list[Box](), dict[str, Evidence]()
        while len(new) < wanted and (box := next(ranked, None)):
            if not self._bank.view.holds(box):
                continue
            if not any(map(box.intersection, seen)):
                new.append(box)
            elif there := next((one for one in patches if one.box.contains(*box.center)), None):
                known[there.id] = cite(there)
        return new, list(known.values())[: self._top_k]

    def _reviewed(self) -> list[Box]:
        """Where the user has overruled the examiner. A new patch there would bring its finding back."""
        anchors = self._bank.view.anchors.values()
        return [a.box for a in anchors if any(f.by_user and f.status != f.model_status for f in a.findings.values())]

    def _examine(self, boxes: Sequence[Box], target: str | None = None) -> list[Evidence]:
        """The examiner never sees the query, and an anchor is named for the tissue that is mapped in it."""
        if not boxes:
            return []
        view = self._bank.view

        def plan(box: Box) -> AnchorPlan:
            mapped = max(view.model_map.classes, key=lambda name: view.model_map.probability(name, box).sum())
            chosen = target if target and target in view.model_map.classes else mapped
            return AnchorPlan(box=view.grid.box_around(box.center, PATCH_UM[10]), targets=(chosen,), views=((box, 20),))

        plans = [plan(box) for box in boxes]
        anchors = add_anchors(self._bank, self._slide, self._observer, plans, "report", self._monitor)
        return [cite(anchor.patches[0]) for anchor in anchors]
