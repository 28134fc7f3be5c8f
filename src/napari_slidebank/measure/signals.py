"""The findings with what measurements say of them, so that a signal and its number agree."""

from collections.abc import Callable
from dataclasses import replace

from ..bank.records import Patch
from ..evidence.findings import SlideFinding
from ..evidence.view import EvidenceView
from ..tissue.foci import tumor_beds
from ..vocabulary.measurements import measurements_file
from .measuring import measure
from .records import Measurement

COUNTED_SCORE = 0.75  # as for the other findings that rest on the cell network; it only ranks


def all_findings(view: EvidenceView) -> list[SlideFinding]:
    return [finding_of(view, signal) for signal in view.findings]


def finding_of(
    view: EvidenceView, signal: str, measure: Callable[[EvidenceView, str], Measurement] = measure
) -> SlideFinding:
    """The user's word stands, and so does what was seen."""
    found, paired = view.findings[signal], measurements_file().signals.get(signal)
    if not paired or found.by_user or found.status == "present":
        return found
    if (measured := measure(view, paired.measurement)).value is None:
        return found
    least = measured.interval[0] if measured.interval else measured.value
    if paired.present_from is not None and least >= paired.present_from and not measured.provisional:
        patches = _patches_in_bed(view, signal)
        return replace(found, status="present", confidence=COUNTED_SCORE, reason=measured.sentence, evidence=patches)
    if found.status == "absent" and not least:
        return found
    seen = found.reason if found.assessed else "Not settled by its measurement."
    return replace(found, status="unknown", confidence=0, reason=f"{seen} {measured.sentence}")


def _patches_in_bed(view: EvidenceView, signal: str) -> tuple[Patch, ...]:
    """First those that show most of what the signal is a kind of."""
    beds, kind = tumor_beds(view.tissue_map), view.ontology.signals[signal].kind_of or signal
    inside = [one for one in view.patches.values() if one.usable and beds[view.grid.squares(one.box)].any()]
    return tuple(sorted(inside, key=lambda patch: -patch.probabilities.get(kind, 0)))
