"""A pattern as a signal: anchors on its best fields, which speak of that pattern alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..bank.grid import Values
from ..bank.records import Anchor, Extent, Observation, Patch
from ..core.boxes import Box
from ..core.scales import ANCHOR_UM, PATCH_UM
from ..tissue.field_scores import WORTH_A_LOOK
from .anchors import ENOUGH, unread_anchor
from .class_calls import Call
from .patterns import Patterns


class PatternCall(Call):
    def __init__(self, signal: str, patterns: Patterns, *, confirmed: bool = False) -> None:
        super().__init__(signal, patterns.built.point(signal), confirmed=confirmed)
        self._patterns, self._grid = patterns, patterns.built.grid
        # A slide has many more fields than the operating point was measured on, so one alone is only a suspicion.
        if self._point.present_from and not confirmed:
            scores = [score for _, score in patterns.best_fields(signal, 2)]
            self._present_from = self._present_from if len(scores) == 2 and scores[1] >= self._present_from else np.inf

    @cached_property
    def _fields(self) -> list[tuple[Box, float]]:
        return list(self._patterns.best_fields(self.signal, ENOUGH, apart_um=ANCHOR_UM))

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
        return self._patterns.built.at(self._doubts, box) if box else float(self._doubts.max())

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
        score = built.at(built.scores(self.signal), close.box), self._patterns.score_at(self.signal, close.box)
        shown, name = round(min(max(score), 0.9999), 4), self.signal.replace("_", " ")
        seen = Observation(
            description=f"Its field scores {shown:.2f} for {name}.",
            confidence=shown,
            probabilities={self.signal: shown},
        )
        patches = tuple(patch.model_copy(update=dict(seen)) for patch in anchor.patches)
        anchor = anchor.model_copy(update={"patches": patches, "findings": {}})
        return anchor.model_copy(update={"findings": {self.signal: self.in_anchor(anchor)}})
