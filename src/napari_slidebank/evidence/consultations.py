"""What vision-language models said when they were asked. It stands beside a signal's finding, and never changes it."""

from collections import defaultdict

from pydantic import Field

from ..bank.records import ABSENT_UNDER, PRESENT_FROM, Impression, Patch, Record, now
from .view import EvidenceView

KIND = "consultation"


class Consultation(Record):
    """One model's descriptions of the fields for one question."""

    model: str
    asked: tuple[str, ...]  # the signals that its prompt named
    patches: tuple[Patch, ...]
    time: str = Field(default_factory=now)


class ModelFinding(Record):
    """No such model has earned a status, so it has only an impression."""

    model: str
    impression: Impression | None
    reason: str
    evidence: tuple[Patch, ...]  # those in which it saw the signal


def model_findings(view: EvidenceView) -> dict[str, list[ModelFinding]]:
    """By signal, one for each model that spoke of it in this tissue. Its latest word on a field stands."""
    said: defaultdict[tuple[str, str], dict[str, Patch]] = defaultdict(dict)
    for one in view.store.entries(KIND, Consultation):
        for patch in (patch for patch in one.patches if view.holds(patch.box)):
            for signal in (*one.asked, *patch.probabilities):
                said[signal, one.model][patch.id] = patch
    findings = defaultdict(list)
    for (signal, model), patches in said.items():
        findings[signal].append(_finding(model, signal, list(patches.values())))
    return dict(findings)


def _finding(model: str, signal: str, patches: list[Patch]) -> ModelFinding:
    seen = tuple(patch for patch in patches if patch.probabilities.get(signal, 0) >= PRESENT_FROM)
    denied = sum(patch.probabilities.get(signal, 1) < ABSENT_UNDER for patch in patches)
    of = f"of {len(patches)} field{'s' if len(patches) > 1 else ''}"
    impression: Impression | None
    if seen:
        impression, reason = "suspected", f"{model} saw it in {len(seen)} {of}."
    elif denied:
        impression, reason = "none_seen", f"{model} denied it in {denied} {of}, which does not rule it out."
    else:
        impression, reason = None, f"{model} looked for it, without a clear result."
    return ModelFinding(model=model, impression=impression, reason=reason, evidence=seen)
