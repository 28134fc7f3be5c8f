"""From the anchors' findings and the map to one finding for the whole slide, or to the model's impression."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..bank.records import IMPRESSIONS, JUDGED_FOR_ABSENT, Anchor, Extent, GlobalRecord, Impression, Patch, Status
from ..bank.work import Review
from ..core.map_card import MapCard
from .global_record import mapped_in, percent, square_mm

NOT_ASSESSED = "Not assessed."
RANK = {"present": 0, "unknown": 1, "absent": 2}
UNCONFIRMED = "Nobody has confirmed it."


@dataclass(frozen=True)
class SlideFinding:
    signal: str
    status: Status
    confidence: float
    reason: str
    anchors: tuple[Anchor, ...] = ()  # those that bear on the status, best first
    evidence: tuple[Patch, ...] = ()  # best first
    caveat: str = ""
    by_user: bool = False
    model_status: Status | None = None
    model_confidence: float | None = None
    note: str = ""
    calibrated: bool = False  # otherwise the confidence is a score that only ranks, and is not shown
    impression: Impression | None = None  # only where the status is unknown
    extent: Extent | None = None  # on the map, whatever its status
    suspected_mm2: float = 0  # of that extent, what nobody has confirmed, though the signal is present

    @property
    def shown_status(self) -> str:
        return IMPRESSIONS.get(self.impression or "", self.status)

    @property
    def probability(self) -> float | None:
        """That the signal is present, or None where that is unknown."""
        return {"present": self.confidence, "absent": 1 - self.confidence}.get(self.status)

    @property
    def shown_confidence(self) -> str:
        return f"{min(self.confidence, 0.99):.0%}" if self.calibrated else ""

    @property
    def assessed(self) -> bool:
        return self.reason != NOT_ASSESSED or bool(self.note)

    def to_json(self) -> dict[str, Any]:
        records = "anchors", "evidence", "extent"
        plain = {name: value for name, value in vars(self).items() if name not in records}
        evidence = [
            {"box": list(patch.box), **patch.model_dump(include={"id", "magnification", "description", "nuclei"})}
            | {"probability": patch.probabilities.get(self.signal)}
            for patch in self.evidence
        ]
        has_area = self.extent and (self.status == "present" or (self.impression and self.signal != "tumor"))
        area = {name: getattr(self.extent, name) if has_area else None for name in ("area_mm2", "share")}
        return plain | area | {"evidence": evidence}


def in_reading_order(findings: Iterable[SlideFinding]) -> list[SlideFinding]:
    """Tumor first, whatever was found, the suspected by their area, and last what was not assessed."""
    order = ["present", "suspected", "absent", "none_seen", "unknown"]
    by_area = sorted(findings, key=lambda f: -f.extent.area_mm2 if f.extent and f.impression == "suspected" else 0)
    return sorted(by_area, key=lambda f: (f.signal != "tumor", order.index(f.impression or f.status), not f.assessed))


def review_slide(finding: SlideFinding, review: Review) -> SlideFinding:
    finding = replace(finding, note=review.note or finding.note)
    if not review.status:
        return finding
    if review.status != finding.status:
        own = tuple(anchor for anchor in finding.anchors if anchor.findings[finding.signal].status == review.status)
        finding = replace(finding, anchors=own, evidence=supporting_patches(finding.signal, own))
    if review.status == "unknown" and finding.impression and finding.signal == "tumor":  # which stays on the map
        return replace(finding, by_user=True)
    confidence = float(review.status != "unknown")
    finding = replace(finding, status=review.status, confidence=confidence, calibrated=False, impression=None)
    return replace(finding, reason="Entered by the user.", by_user=True)


def supporting_patches(signal: str, anchors: Sequence[Anchor]) -> tuple[Patch, ...]:
    patches = {patch.id: patch for anchor in anchors for patch in anchor.patches}
    return tuple(patches[name] for anchor in anchors for name in anchor.findings[signal].patches)


def find_by_parts(signal: str, parts: Sequence[SlideFinding]) -> SlideFinding:
    if not parts or any(part.status != "absent" for part in parts):
        return SlideFinding(signal, "unknown", 0, NOT_ASSESSED)
    reason = f"There is no {' and no '.join(part.signal for part in parts)}."
    return SlideFinding(signal, "absent", min(part.confidence for part in parts), reason)


def best_first(signal: str, anchors: Iterable[Anchor]) -> list[Anchor]:
    """Those that have assessed a signal. Among equals, one that was chosen to show it leads."""

    def order(anchor: Anchor) -> tuple[int, float, bool, str]:
        found = anchor.findings[signal]
        return RANK[found.status], -found.confidence, signal not in anchor.targets, anchor.id

    return sorted((anchor for anchor in anchors if signal in anchor.findings), key=order)


def find_on_slide(signal: str, anchors: Sequence[Anchor], record: GlobalRecord, card: MapCard) -> SlideFinding:
    assessed = best_first(signal, anchors)
    present, unsure, absent = (
        tuple(anchor for anchor in assessed if anchor.findings[signal].status == status) for status in RANK
    )
    extent = record.extents.get(signal)

    def found(status: Status, confidence: float, reason: str, cited: tuple[Anchor, ...] = ()) -> SlideFinding:
        by_user = status != "unknown" and bool(cited) and cited[0].findings[signal].by_user
        evidence = supporting_patches(signal, cited)
        return SlideFinding(signal, status, round(confidence, 3), reason, cited, evidence, by_user=by_user)

    if present:
        # Anchors are put where the map shows a signal, so their number is no second opinion on it.
        seen_in = f"Seen in {len(present)} of {len(assessed)} anchor{'s' if len(assessed) > 1 else ''}."
        reason = mapped_in(extent) if extent and extent.foci else seen_in
        return found("present", present[0].findings[signal].confidence, reason, present)
    if extent is None:
        if absent:
            seen = len(supporting_patches(signal, absent))
            reason = f"Not seen in {seen} patches; the rest was not examined for it."
            return found("unknown", 0, reason, unsure + absent)
        return found("unknown", 0, "Looked for, without a clear result." if unsure else NOT_ASSESSED, unsure)
    lookalike = record.extents.get(card.lookalikes.get(signal, ""))
    if extent.foci:
        return found("unknown", 0, "The map suggests it, but no patch shows it clearly.", unsure)
    if record.judged_fraction < JUDGED_FOR_ABSENT:
        reason = f"No focus found, but only {record.judged_fraction:.0%} of the tissue could be judged."
        return found("unknown", 0, reason, unsure)
    if extent.share > card.stray_share:
        reason = f"Mapped in {percent(extent.share)} of the tissue, but only in scattered spots."
        return found("unknown", 0, reason, unsure)
    if lookalike and lookalike.foci:
        return found("unknown", 0, f"Not found as such, but there is {card.lookalikes[signal]}, which it can resemble.")
    reason = f"No focus of 0.2 mm or more in the {record.judged_fraction:.0%} of the tissue that could be judged."
    return found("absent", min(max(record.judged_fraction * (1 - extent.peak / 2), 0.51), 0.99), reason, absent)


def suspected(record: GlobalRecord, area_mm2: float, *, is_pattern: bool = False) -> tuple[Impression, str]:
    if not area_mm2:
        where = "faintly, in a few fields" if is_pattern else "within other tissue"
        return "suspected", f"It is suspected {where}. {UNCONFIRMED}"
    share = percent(area_mm2 / record.tissue_mm2)
    return "suspected", f"{square_mm(area_mm2).capitalize()} is suspected, {share} of the tissue. {UNCONFIRMED}"


def no_field_resembles(record: GlobalRecord, name: str) -> str:
    return f"No field resembles {name} in the {record.judged_fraction:.0%} of the tissue that could be judged."


def none_seen(record: GlobalRecord, name: str, reason: str) -> tuple[Impression | None, str]:
    if not record.judged_fraction:
        return None, "No tissue here could be judged."
    return "none_seen", f"{reason} The model can miss {name}, so that does not rule it out."
