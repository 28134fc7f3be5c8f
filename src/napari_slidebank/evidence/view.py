"""The evidence as the user has left it. Answers, reports and exports read nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import shapely

from ..bank.grid import Values
from ..bank.log import Work
from ..bank.migrations import RETIRED_HEADS
from ..bank.tables import Table
from ..bank.work import INNER, INVASIVE, OUTER, Edit, Region, name_key
from ..core.boxes import Box
from ..tissue.front import front_distances
from .compartments import compartment
from .findings import SlideFinding
from .slide_findings import slide_findings
from .tissue_view import TissueView

OUTDATED = (
    "This bank was made with an earlier tissue model, which often takes benign tissue for tumor. "
    "Build it again; your reviews are kept."
)
UNUSABLE_LESSON = "A lesson from other slides is kept but not applied, since it was learnt on another model's features."
UNLIKE = "This slide is unlike those taught on, so check what their lesson has changed."

DERIVED_VIEWS = "unreviewed", "if_tumor", "_before_looks"
# What a view and its snapshot have worked out from `Snapshot.inputs` alone.
REUSED = (
    *("ontology", "lessons", "reviews", "strokes", "carried", "tumor", "learning", "maps", "is_tumor_as_built"),
    *("record", "changes", "patterns", "class_calls", "pattern_calls", "extents", "marks", "front_distances"),
    *("standing_by_step", "sentences", "_stored_anchors", "_map_and_stored_anchors", "_described_anchors"),
    *("tumor_status", "_models_findings"),
)


class EvidenceView(TissueView):
    @cached_property
    def findings(self) -> Mapping[str, SlideFinding]:
        """Every signal of the ontology, for all this tissue."""
        return slide_findings(self, lambda: self._models_findings)

    @cached_property
    def _models_findings(self) -> Mapping[str, SlideFinding]:
        return self.unreviewed.findings

    def reuse(self, earlier: "EvidenceView") -> None:
        """Most steps, such as a note, a region or a call on a cell, leave the maps and the anchors as they were."""
        if self.snapshot.inputs == earlier.snapshot.inputs:
            for new, old in ((vars(self.snapshot), vars(earlier.snapshot)), (vars(self), vars(earlier))):
                new.update({name: old[name] for name in REUSED if name in old})

    @property
    def warnings(self) -> tuple[str, ...]:
        applies = {
            OUTDATED: self.settings.head in RETIRED_HEADS,
            **dict.fromkeys(self.provenance.warnings, True),
            UNLIKE: self.learning.is_unlike_lesson,
            UNUSABLE_LESSON: len(self.snapshot.lessons) < len(self.work.lessons),
        }
        return tuple(warning for warning in applies if applies[warning])

    @cached_property
    def can_redo(self) -> bool:
        return bool(self.store.stored_steps(undone=True))

    @cached_property
    def cache(self) -> dict[object, Any]:
        """For what is worked out from this view, such as measurements."""
        return {}

    def table(self, name: str) -> Table | None:
        """What an analyzer has found so far, on the whole slide."""
        if ("table", name) not in (cache := self.whole.cache):
            cache["table", name] = self.build.tables.read(name)
        return cache["table", name]  # type: ignore[no-any-return]

    @cached_property
    def front_distances(self) -> Values:
        """Of the whole slide."""
        return self.whole.front_distances if self.region else front_distances(self.tissue_map)

    @property
    def regions(self) -> dict[str, Region]:
        """The slide's named regions by their keys, the tumor's compartments first."""
        return {name_key(name): self._compartment(name) for name in self.work.compartments} | self.work.regions

    def region_called(self, name: str) -> Region | None:
        """One of `regions`, or the invasive margin."""
        key = name_key(name)
        if key in self.work.regions or key not in self.work.region_names:
            return self.work.regions.get(key)
        return self._compartment(self.work.region_names[key])

    def _compartment(self, name: str) -> Region:
        cache, widths = self.whole.cache, self.work.compartments
        if ("compartment", name) not in cache:
            if name != INVASIVE or widths.keys() >= {INNER, OUTER}:
                region = compartment(self.grid, self.front_distances, name, widths.get(name) or widths[INNER])
            else:  # the user has drawn these margins
                parts = [shapely.from_wkt(self.regions[name_key(one)].geometry) for one in (INNER, OUTER)]
                region = Region(name=name, geometry=shapely.union_all(parts).wkt)
            cache["compartment", name] = region
        return cache["compartment", name]  # type: ignore[no-any-return]

    def within(self, region: Region | None) -> "EvidenceView":
        cache = self.whole.cache
        if region and region not in cache:
            cache[region] = EvidenceView(self.snapshot, self.whole, region)
        return cache[region] if region else self.whole

    def forget_regions(self) -> None:
        """Each region's view holds maps as large as the slide's."""
        for whole in filter(None, (self, *map(vars(self).get, DERIVED_VIEWS))):
            for region in [key for key in whole.cache if isinstance(key, Region)]:
                whole.cache.pop(region).forget()

    def forget(self) -> None:
        """What is cached refers back to the view, so its large maps would wait for the garbage collector."""
        derived = [vars(self).pop(name, None) for name in DERIVED_VIEWS]
        for one in (*derived, *list(vars(self).pop("cache", {}).values())):
            if isinstance(one, EvidenceView):
                one.forget()

    @cached_property
    def unreviewed(self) -> "EvidenceView":
        """Without any of the user's work."""
        return self.whole.unreviewed.within(self.region) if self.region else self._with(work=Work([]))

    @property
    def before_looks(self) -> "EvidenceView":
        """Without the user's calls on the fields of guided looks, where those have changed the map."""
        return (self.whole._before_looks or self.whole).within(self.region)

    @cached_property
    def _before_looks(self) -> "EvidenceView | None":
        looked = {name for name, anchor in self.snapshot.anchors.items() if anchor.origin == "look"}
        mapped = (*self.tissue_map.signals, *self.patterns.names)
        calls = {index for index, one in self.work.reviews.items() if one.anchor in looked and one.signal in mapped}
        others = [step for index, step in enumerate(self.work.steps) if index not in calls]
        return self._with(work=Work(others)) if calls else None

    @cached_property
    def if_tumor(self) -> "EvidenceView":
        """What this view would be if the user said that the slide has tumor."""
        return self.whole.if_tumor.within(self.region) if self.region else self._with(assumes_tumor=True)

    @property
    def as_released(self) -> "EvidenceView":
        """With the statuses that earlier releases gave, and so that their sign-offs vouch for."""
        return self._with(trusts_map=True)

    def as_signed(self, checksum: str | None) -> "EvidenceView":
        """Without the anchors that reports have added since that sign-off."""
        stored = self.snapshot.anchors
        kept = {name: one for name, one in stored.items() if not checksum or one.after_sign_off != checksum}
        return self._with(anchors=kept) if len(kept) < len(stored) else self

    def _with(self, **changes: Any) -> "EvidenceView":
        return EvidenceView(replace(self.snapshot, **changes))


def preview(view: EvidenceView, edits: Sequence[Edit], box: Box) -> EvidenceView:
    """A view that is only for drawing the map. What is learnt shows in a box, and the rest is as it was."""
    after = replace(view.snapshot, work=Work([*view.work.steps, *edits]), learns_only=box)
    # Not `after.maps`: in Python 3.11 that would wait while another thread draws any snapshot's.
    drawn, whole = after.draw_maps().final, EvidenceView(after)
    is_partial = after.learning.is_active
    whole.tissue_map = view.whole.tissue_map.with_part(drawn, view.grid.squares(box)) if is_partial else drawn
    return whole
