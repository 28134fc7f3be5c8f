"""The model may call a pattern, or a class other than tumor, `present` or `absent` only at its operating point."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..bank.grid import Values
from ..bank.records import Anchor, Extent, Finding, Observation, Patch
from ..bank.tissue_map import EXCLUDED, TissueMap
from ..core.boxes import Box
from ..core.map_card import SCORED_UM, OperatingPoint
from ..core.scales import ANCHOR_UM, PATCH_UM
from ..tissue.field_scores import WORTH_A_LOOK, FieldScores
from .anchors import ENOUGH, unread_anchor
from .patterns import Patterns

LEAST_CONFIDENCE, MOST_CONFIDENCE = 0.75, 0.99  # of `present`, which the field score ranks between the two


class ModelCall(ABC):
    """One signal in the tissue of a view. If the user has `confirmed` it, the model says where it is."""

    def __init__(self, signal: str, point: OperatingPoint, *, confirmed: bool) -> None:
        self.signal, self._point, self.confirmed = signal, point, confirmed
        self._present_from = point.suspected_from if confirmed else point.present_from or np.inf

    @property
    @abstractmethod
    def best(self) -> float:
        """The highest field score."""

    @abstractmethod
    def score(self, patch: Patch) -> float: ...

    @abstractmethod
    def _doubt(self, box: Box | None = None) -> float:
        """The highest score that a field could have, in all the tissue or in a box."""

    @property
    def is_present(self) -> bool:
        return self.best >= self._present_from

    @property
    def is_suspected(self) -> bool:
        return self.best >= self._point.suspected_from

    @property
    def is_absent(self) -> bool:
        return self._point.absent_under is not None and self._doubt() < self._point.absent_under

    def in_anchor(self, anchor: Anchor) -> Finding:
        """The anchor's finding, from what its patches show and the scores of their fields."""
        found = anchor.finding(self.signal)
        if found.by_user:
            is_earned = self._point.absent_under if found.model_status == "absent" else self._point.present_from
            return found if is_earned else found.model_copy(update={"model_status": "unknown"})
        absent_under = self._point.absent_under
        if found.status == "absent" and absent_under and self._doubt(anchor.box) < absent_under:
            return found
        scores = {patch.id: self.score(patch) for patch in anchor.patches}
        ranked = sorted(anchor.patches, key=lambda patch: (-scores[patch.id], -patch.magnification))
        best, seen = scores[ranked[0].id], found.patches if found.status == "present" else ()
        if best >= self._present_from or (seen and self.confirmed):
            least, confidence = self._present_from, LEAST_CONFIDENCE + (MOST_CONFIDENCE - LEAST_CONFIDENCE) * best
            changes: dict[str, object] = {"status": "present", "confidence": round(confidence, 4)}
        else:
            least, impression = WORTH_A_LOOK, "suspected" if seen or best >= self._point.suspected_from else "none_seen"
            changes = {"status": "unknown", "confidence": round(best, 4), "impression": impression}
        cited = tuple(patch.id for patch in ranked if scores[patch.id] >= least or patch.id in seen)
        return found.model_copy(update=changes | {"patches": cited})


class ClassCall(ModelCall):
    def __init__(self, signal: str, built: TissueMap, shown: TissueMap, *, confirmed: bool = False) -> None:
        super().__init__(signal, built.grid.card.points.get(signal) or OperatingPoint(), confirmed=confirmed)
        self._built, self._shown, self.scores = built, shown, FieldScores.of(signal, built, shown)

    @property
    def best(self) -> float:
        return self.scores.best

    def _doubt(self, box: Box | None = None) -> float:
        return self._doubts.within(box) if box else self._doubts.best

    @cached_property
    def _doubts(self) -> FieldScores:
        """The mapper's own scores. A field that is half unjudged could hide the class, so it reaches the threshold."""
        hidden = np.uint8(min(np.ceil(2 * 255 * (self._point.absent_under or 0)), 255))
        levels = np.where(self._built.in_states(*EXCLUDED), hidden, self._built.judged_levels(self.signal))
        return FieldScores(self._built.grid, levels * self._shown.tissue)

    def score(self, patch: Patch) -> float:
        """Of the best field on a patch. One that only borders on the class does not take its neighbor's score."""
        close = self._built.grid.box_around(patch.box.center, PATCH_UM[20])
        return min(self.scores.within(close), 2 * patch.probabilities.get(self.signal, 0))

    def is_shown_in(self, anchors: Sequence[Anchor]) -> bool:
        """Whether a patch bears out what the best field suggests, or that field was looked at and is flawed."""
        if not self.is_suspected:
            return True
        enough = self._present_from if self.is_present else self._point.suspected_from
        center, patches = self.scores.best_patch().center, (patch for anchor in anchors for patch in anchor.patches)
        return any(self.score(one) >= enough if one.probabilities else one.box.contains(*center) for one in patches)


def with_class_calls(anchor: Anchor, calls: Mapping[str, ClassCall]) -> Anchor:
    """A patch on which no one class stands out counts here too, since it may be the best that a class has."""
    assessed = {*anchor.findings, *(name for patch in anchor.patches for name in patch.probabilities)}
    return anchor.with_findings({name: call.in_anchor(anchor) for name, call in calls.items() if name in assessed})


class PatternCall(ModelCall):
    """Its anchors lie on its best fields, and speak of that pattern alone."""

    def __init__(self, signal: str, patterns: Patterns, *, confirmed: bool = False) -> None:
        super().__init__(signal, patterns.built.point(signal), confirmed=confirmed)
        self._patterns, self._grid, scores = patterns, patterns.built.grid, patterns.center_scores(signal)
        self._fields = patterns.best_of(scores, ENOUGH, ANCHOR_UM)
        # A slide has many more fields than the operating point was measured on, so one alone is only a suspicion.
        from_best = np.argwhere(scores >= self._present_from) - np.unravel_index(scores.argmax(), scores.shape)
        if not confirmed and np.abs(from_best).max(initial=0) <= SCORED_UM / self._grid.card.spot_um:
            self._present_from = np.inf

    @property
    def best(self) -> float:
        return self._fields[0][1] if self._fields else 0

    def score(self, patch: Patch) -> float:
        return patch.probabilities.get(self.signal, 0)

    @cached_property
    def _doubts(self) -> Values:
        """The network's own scores. A field that is half unjudged could hide the pattern."""
        patterns = self._patterns
        hidden = ndimage.uniform_filter(patterns.unjudged, 3, mode="constant") >= 0.5
        return np.asarray(np.maximum(patterns.built.scores(self.signal) * (patterns.filled() > 0), hidden))

    def _doubt(self, box: Box | None = None) -> float:
        return float(self._doubts[self._patterns.built.spot_of(box)] if box else self._doubts.max())

    def extent(self, tissue_mm2: float) -> Extent:
        area = self._patterns.area_mm2(self.signal)
        foci = ndimage.label(self._patterns.shown(self.signal))[1] if area else 0
        return Extent(area_mm2=round(area, 4), share=round(area / (tissue_mm2 or 1), 4), foci=foci, peak=self.best)

    def anchors(self) -> Iterator[Anchor]:
        """On each suspected field, or else on the best one if it is worth a look."""
        for rank, (box, score) in enumerate(self._fields):
            if score >= self._point.suspected_from or (not rank and score >= WORTH_A_LOOK):
                yield self.anchor_on(box)

    def anchor_on(self, field: Box) -> Anchor:
        return self.read(unread_anchor(self._grid, self._grid.box_around(field.center, PATCH_UM[20]), self.signal))

    def read(self, anchor: Anchor) -> Anchor:
        """With the model's word, which stays there when the user rejects it."""
        built, (close, *_) = self._patterns.built, anchor.patches
        score = (
            float(built.scores(self.signal)[built.spot_of(close.box)]),
            self._patterns.score_at(self.signal, close.box),
        )
        shown, name = round(min(max(score), 0.9999), 4), self.signal.replace("_", " ")
        description = f"Its field scores {shown:.2f} for {name}."
        seen = Observation(description=description, confidence=shown, probabilities={self.signal: shown})
        patches = tuple(patch.model_copy(update=dict(seen)) for patch in anchor.patches)
        anchor = anchor.model_copy(update={"patches": patches, "findings": {}})
        return anchor.model_copy(update={"findings": {self.signal: self.in_anchor(anchor)}})
