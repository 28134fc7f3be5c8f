"""What the tissue map and the cells say of a patch, and the findings that follow for an anchor.

It needs no model, so the view can read anchors again.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..bank.grid import Mask, Values
from ..bank.migrations import THRESHOLD_SIGNALS, with_stored_thresholds
from ..bank.records import ABSENT_UNDER, PRESENT_FROM, Anchor, Finding, Nuclei, Observation, Patch, Status
from ..bank.tables import Table
from ..bank.tissue_map import EXCLUDED, State, TissueMap
from ..core.boxes import Box
from ..tissue.foci import find_foci
from ..vocabulary import Ontology

LEAST_CONFIDENCE, MOST_CONFIDENT = 0.4, 0.99
LEAST_SUSPICIOUS = 0.04  # of a patch


def nuclei_in(table: Table, box: Box) -> Nuclei:
    areas = table.areas[table.rows_in(box)]
    sizes, mpp = areas if len(areas) else np.zeros(1), table.tiling.grid.mpp
    return Nuclei(
        count=len(areas),
        per_mm2=round(len(areas) / (box.width * box.height * mpp[0] * mpp[1] / 1e6)),
        median_area_um2=round(float(np.median(sizes)), 1),
        large_area_um2=round(float(np.quantile(sizes, 0.9)), 1),
        area_variation=round(float(sizes.std() / max(sizes.mean(), 1e-6)), 2),
    )


def describe_nuclei(nuclei: Nuclei) -> str:
    if nuclei.count < 3:
        return "Hardly any nuclei."
    return (
        f"{nuclei.count} nuclei ({nuclei.per_mm2:.0f} per mm²), median area {nuclei.median_area_um2:.0f} µm², "
        f"varying by {nuclei.area_variation:.0%}."
    )


def ground_probabilities(
    patches: Sequence[Patch], confirms: Callable[[Sequence[Patch], str], bool] = lambda showing, signal: True
) -> dict[str, Finding]:
    """Present where patches show it and `confirms` accepts those, absent where all say no, and otherwise unknown."""
    findings = {}
    for signal in sorted({name for patch in patches for name in patch.probabilities}):
        ranked = sorted(
            (patch for patch in patches if signal in patch.probabilities),
            key=lambda patch: (-patch.probabilities[signal], -patch.magnification),
        )
        showing = [patch for patch in ranked if patch.probabilities[signal] >= PRESENT_FROM]
        best = ranked[0].probabilities[signal]
        status: Status
        if showing and confirms(showing, signal):
            status, confidence, cited = "present", best, showing
        elif best < ABSENT_UNDER:
            status, confidence, cited = "absent", 1 - best, ranked[::-1]
        else:
            status, confidence, cited = "unknown", best, [p for p in ranked if p.probabilities[signal] >= ABSENT_UNDER]
        ids = tuple(patch.id for patch in cited)
        findings[signal] = Finding(signal=signal, status=status, confidence=round(confidence, 3), patches=ids)
    return findings


def patch_probability(squares: Values) -> float:
    """That a patch shows a signal: the mean over the half of its tissue that shows it best."""
    best = np.sort(squares, axis=None)[squares.size // 2 :]
    return round(min(float(0.9 * best.mean() + 0.1 * squares.mean()), MOST_CONFIDENT), 3)


def flag_unsure(seen: Observation) -> Observation:
    unsure = seen.quality == "ok" and seen.confidence < LEAST_CONFIDENCE
    return seen.model_copy(update={"quality": "unsure"}) if unsure else seen


def with_nuclei(seen: Observation, nuclei: Nuclei) -> Observation:
    description = f"{seen.description} {describe_nuclei(nuclei)}"
    return seen.model_copy(update={"description": description, "nuclei": nuclei})


class MapReader:
    def __init__(self, tissue_map: TissueMap, ontology: Ontology, signals: Sequence[str] = ()) -> None:
        self.map, self.ontology, self.signals = tissue_map, ontology, tuple(signals) or tissue_map.signals

    def in_focus(self, signal: str, box: Box) -> Mask:
        return find_foci(self.map, signal)[self.map.grid.squares(box)] > 0

    def read(self, box: Box) -> Observation:
        squares = self.map.grid.squares(box)
        states, suspicious = self.map.state[squares], self.map.suspicious[squares]
        only_taught = set(self.signals) <= set(self.map.taught)
        usable = self.map.teachable[squares] if only_taught else self.map.judged[squares] | suspicious
        unusable, drawn = np.bincount(states[~usable], minlength=len(State)), self._drawn_in(box)
        if unusable[worst := max(EXCLUDED, key=lambda state: unusable[state])] > usable.sum() and not drawn:
            return Observation(description=f"Mostly {EXCLUDED[worst]}.", confidence=0, quality=worst.name.lower())
        if usable.mean() < 0.15 and not drawn:
            return Observation(description="Too little tissue to judge.", confidence=0, quality="glass")
        doubt = float(suspicious[usable].mean()) if "tumor" in self.signals else 0
        seen = self._observe({signal: self.map.probability(signal, squares)[usable] for signal in self.signals}, doubt)
        if not drawn:
            return seen
        labels = " and ".join(self.ontology.signals[signal].label.lower() for signal in drawn)
        return Observation(
            description=f"{seen.description} The user drew {labels} here.",
            confidence=MOST_CONFIDENT,
            probabilities=seen.probabilities | dict.fromkeys(drawn, MOST_CONFIDENT),
        )

    def _observe(self, squares: Mapping[str, Values], suspicious: float) -> Observation:
        """From each signal's probability in the patch's judged squares, and the share of those that are suspicious."""
        probabilities = {signal: patch_probability(values) for signal, values in squares.items()}
        shares = {self.ontology.signals[name].label.lower(): float((p > 0.5).mean()) for name, p in squares.items()}
        ranked = sorted(shares, key=lambda label: -shares[label])
        parts = [f"{label} {shares[label]:.0%}" for label in ranked if shares[label] >= 0.1]
        if suspicious >= LEAST_SUSPICIOUS:
            probabilities["tumor"] = 0.5
            parts.insert(0, f"suspicious {suspicious:.0%}")
        description = f"Mapped as {', '.join(parts)}." if parts else "No one kind of tissue stands out."
        return Observation(description=description, confidence=max(probabilities.values()), probabilities=probabilities)

    def ground(self, patches: Sequence[Patch]) -> dict[str, Finding]:
        findings = ground_probabilities(patches, self._confirms)
        drawn_in = {patch.id: self._drawn_in(patch.box) for patch in patches}
        for signal in findings:
            if drawn := tuple(patch for patch, signals in drawn_in.items() if signal in signals):
                others = findings[signal].patches if findings[signal].status == "present" else ()
                shown = tuple(dict.fromkeys(drawn + others))
                findings[signal] = Finding(signal=signal, status="present", confidence=1, patches=shown, by_user=True)
        return findings

    def _confirms(self, showing: Sequence[Patch], signal: str) -> bool:
        """A mapped signal counts at 20x and inside a focus, not in a stray spot."""
        if signal in THRESHOLD_SIGNALS:
            return len(showing) >= 2
        return any(self.in_focus(signal, patch.box).any() for patch in showing if patch.magnification == 20)

    def _drawn_in(self, box: Box) -> list[str]:
        if not self.map.taught and (self.map.painted is None or not self.map.painted[self.map.grid.squares(box)].any()):
            return []
        return [signal for signal in self.signals if self.map.drawn(signal, box).any()]

    def read_again(self, anchor: Anchor) -> Anchor:
        """An anchor as this map shows it. Its nuclei and what was wrong with its pixels stay."""

        def again(patch: Patch) -> Patch:
            if patch.quality not in ("ok", "unsure", "unfamiliar") and not self._drawn_in(patch.box):
                return patch
            seen = self.read(patch.box)
            seen = flag_unsure(with_nuclei(seen, patch.nuclei) if patch.nuclei else seen)
            return patch.model_copy(update=dict(with_stored_thresholds(seen, patch)))

        patches = tuple(map(again, anchor.patches))
        findings = self.ground([patch for patch in patches if patch.usable])
        for signal, found in findings.items():
            if found.by_user:
                findings[signal] = found.in_place_of(anchor.finding(signal))
        return anchor.model_copy(update={"patches": patches, "findings": findings})
