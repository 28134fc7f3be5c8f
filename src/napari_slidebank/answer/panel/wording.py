"""The panel's outcome as an answer, which says what was not verified and what was not endorsed."""

from collections.abc import Iterable
from typing import Any

from ...evidence.view import EvidenceView
from ...language import Claim, claim_on
from ..check import CheckedClaim, Evidence, state
from ..records import Answer
from .consensus import describe_polls, is_disputed
from .experts import MEASURED
from .records import PanelAnswer
from .reviewers import quoted
from .summary import Outcome

FOR_TREATMENT = ("tumor", "lymphovascular_invasion", "perineural_invasion", "margin_involvement", "nodal_metastasis")


def declined(reason: str, advice: str, fields: dict[str, Any]) -> PanelAnswer:
    return PanelAnswer(answer=f"Cannot tell. {reason} {advice}", declined=True, reason=reason, **fields)


def without_treatment_model(view: EvidenceView, fields: dict[str, Any]) -> PanelAnswer:
    bearing = [name for name in view.findings if "tumor" in view.ontology.implied_by(name) or name == "necrosis"]
    subjects = [Claim(signal=name) for name in bearing if view.findings[name].status != "unknown"]
    if view.record.tumor_diameter_mm:
        subjects.append(claim_on("tumor_diameter"))
    checked = [state(view, one) for one in subjects]
    stated = [claim.reason for claim in checked]
    if unknown := [view.label(name).lower() for name in FOR_TREATMENT if view.findings[name].status == "unknown"]:
        stated.append(f"Not known: {', '.join(unknown)}.")
    return declined(
        "No model in the zoo gives treatment advice.",
        f"These findings bear on it. {' '.join(stated)}",
        fields | {"claims": checked, "evidence": _evidence(checked)},
    )


def summarized(view: EvidenceView, measured: Answer, outcome: Outcome, fields: dict[str, Any]) -> PanelAnswer:
    lead, summary, rounds = outcome
    fields = fields | {"rounds": rounds}
    if lead is None or (measured.reason and not measured.declined and measured.options and not lead.option):
        # The measured examiner's own word stands: its refusal, its answer, or the choice that was forced on it.
        note = " The reasoning agents endorsed no summary." if fields["candidates"] else ""
        return PanelAnswer(
            **measured.model_dump(exclude={"examiner", "answer", *fields}), answer=measured.answer + note, **fields
        )
    claims = [claim for sentence in summary for claim in sentence.claims]
    text = " ".join(sentence.text for sentence in summary)
    objections = " ".join(
        opinion.comment for opinion in rounds[-1].opinions if not opinion.endorses and not opinion.strike
    )
    if not rounds[-1].endorsed:
        text = f"Not endorsed by the reasoning agents. {objections} The best candidate ({lead.source}) says: “{text}”"
    elif unverified := [claim.text.rstrip(".") for claim in claims if claim.verdict == "unverifiable"]:
        text += f" Not verified on the slide: {quoted(unverified)}."
    polls = [poll for one in fields["candidates"] for poll in one.polls if poll.claim in {c.reading for c in claims}]
    witnesses, disputed = describe_polls(view, polls), is_disputed(polls)
    # The measured examiner's trace holds its votes, which belong to the answer only where it says the same.
    agrees = not measured.reason and not measured.provisional and rounds[-1].endorsed and lead.option == measured.option
    covered = {signal for classifier in fields["classifiers"] for signal in classifier.calls}
    covered |= set(view.built_map.classes)
    mapped = (next((s for s in view.ontology.lineage(c.signal) if s in covered), None) for c in claims if c.signal)
    return PanelAnswer(
        answer=f"{text} {witnesses}".strip(),
        details=measured.details if lead.source == MEASURED else "",
        option=lead.option,
        scores=measured.scores if agrees else {},
        branches=measured.branches if agrees else {},
        evidence=_evidence(claims, measured.evidence if agrees else ()),
        caliper=next((claim.caliper for claim in claims if claim.caliper), None),
        chosen=lead.source,
        endorsed=rounds[-1].endorsed,
        disputed=disputed,
        witnesses=witnesses,
        measurements=tuple(dict.fromkeys(name for claim in claims for name in claim.measurements)),
        claims=claims,
        mapped_signals=tuple(dict.fromkeys(filter(None, mapped))),
        **fields,
    )


def _evidence(claims: Iterable[CheckedClaim], first: Iterable[Evidence] = ()) -> tuple[Evidence, ...]:
    items: dict[str, Evidence] = {}
    for item in [*first, *(item for claim in claims for item in claim.evidence)]:
        items.setdefault(item.id, item)
    return tuple(items.values())
