"""One field of a checklist: the bank's own claims, where they meet the checklist's constraints."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..answer.check import CheckedClaim, Evidence, state
from ..answer.check.amounts import measurements_of, shares_found
from ..evidence.amounts import quantity
from ..evidence.findings import SlideFinding
from ..evidence.grading import ON_WORKSHEET, confirmed_scheme, confirmed_scores
from ..evidence.slide_findings import ONLY_DRAWN
from ..evidence.view import EvidenceView
from ..language import Claim, claim_on
from ..measure import Measurement, extent, finding_of, kept_dissection
from ..measure.dissection import area_with
from ..measure.measuring import LEAST_TUMOR_CELLS
from ..vocabulary import definitions
from ..vocabulary.grades import schemes
from ..vocabulary.measurements import EXAMINED, SECTION
from .checklist import DISSECTION, Checklist, FieldSpec
from .records import ReportField

CITED_PATCHES = 3
NOT_ON_A_SLIDE = "A slide cannot show this."
UNCLASSIFIED = "The checklist does not say how a slide could show this; give it a kind, signals or a query."
UNSETTLED = "Its figure is provisional until you have decided on tumor, or finished the review."
Facts = dict[str, Any]


def read_field(view: EvidenceView, checklist: Checklist, name: str) -> ReportField:
    spec = checklist.fields[name]
    if not spec.on_slide:
        facts: Facts = {"reason": NOT_ON_A_SLIDE if spec.kind else UNCLASSIFIED}
    elif spec.measure == "composition":
        facts = _composition(view, spec)
    elif spec.measure == DISSECTION:
        facts = _dissection(view)
    else:
        facts = (_measured if spec.measure else _observed)(view, spec, checklist.min_confidence)
    if "value" in facts:
        facts["value"] = facts["value"].replace(SECTION, where_of(view))  # a checklist is worded for a whole section
        facts |= {"status": "supported", "source": "user" if facts.get("by_user") else "slide"}
    elif lacks_tumor(view, spec) and spec.signals != ("tumor",):
        facts["reason"] = f"No tumor was found {where_of(view)}, so there was none to assess."
    else:
        facts["reason"] = f"{facts['reason']} {spec.needs}".strip()
    kind = "image_related" if spec.on_slide else "admin_required"
    return ReportField(name=name, label=spec.label, kind=kind, required=spec.required, **facts)


def where_of(view: EvidenceView) -> str:
    return "in this region" if view.region else EXAMINED if view.build.examined else SECTION


def lacks_tumor(view: EvidenceView, spec: FieldSpec) -> bool:
    """Whether the field is about a tumor that is not there."""
    about = spec.shown_by or spec.look_in[:1]
    needs_tumor = bool(about) and all("tumor" in view.ontology.implied_by(signal) for signal in about)
    return needs_tumor and view.findings["tumor"].status == "absent"


def _facts(value: str, claims: Sequence[CheckedClaim], caveats: Iterable[str], patches: int) -> Facts:
    caveat, reason = " ".join(dict.fromkeys(filter(None, caveats))), " ".join(claim.reason for claim in claims)
    items = [item for claim in claims for item in claim.evidence[: patches if claim.stance == "present" else 1]]
    return {
        "value": value,
        "reason": " ".join(reason.replace(caveat, "").split()),
        "caveat": caveat,
        "evidence": tuple({item.id: item for item in items}.values()),
        "caliper": claims[0].caliper,
        "measurement": next(iter(claims[0].measurements), None),
    }


def _unmet_constraint(finding: SlideFinding, spec: FieldSpec, min_confidence: float) -> str | None:
    """Why a finding falls short of the checklist's constraints, which do not bind the user."""
    if finding.status == "unknown":
        return finding.reason
    if finding.by_user:
        return None
    if finding.confidence < min_confidence:
        return f"Seems {finding.status}, with a score of {finding.confidence:.2f}; {min_confidence:.2f} is required."
    if finding.status == "present" and len(finding.evidence) < spec.min_patches:
        return f"Seen in only {len(finding.evidence)} of the {spec.min_patches} patches that are required."
    return None


def _observed(view: EvidenceView, spec: FieldSpec, min_confidence: float) -> Facts:
    findings = [finding_of(view, signal) for signal in spec.signals]
    if not findings:
        return {"reason": "No signal answers this."}
    doubts = [_unmet_constraint(finding, spec, min_confidence) for finding in findings]
    sure = [finding for finding, doubt in zip(findings, doubts, strict=True) if not doubt]
    present = [finding for finding in sure if finding.status == "present"]
    ruled_out = _excluded_by(view, [finding for finding in present if finding.by_user])
    present = [finding for finding in present if finding.by_user or finding.signal not in ruled_out]
    if clashing := [finding for finding in present if finding.signal in _excluded_by(view, present)]:
        return {"reason": f"The evidence disagrees: {' against '.join(view.label(f.signal) for f in clashing)}."}
    if not present and len(sure) < len(findings):
        return {"reason": max((doubt for doubt in doubts if doubt), key=len)}
    stated = present or sure
    named = "; ".join(view.label(finding.signal) for finding in present) if len(findings) > 1 else "Present"
    if spec.scheme and any(finding.reason == ON_WORKSHEET for finding in present):
        if confirmed_scheme(view) != spec.scheme:
            return {"reason": "The worksheet that you confirmed last is of another scheme."}
        scheme = schemes()[spec.scheme]
        named = scheme.describe(confirmed_scores(view, spec.scheme)).replace(scheme.label, "Grade")
    return _facts(
        spec.worded(named) if present else spec.absent,
        [state(view, Claim(signal=finding.signal)) for finding in stated],
        (finding.caveat for finding in stated),
        max(CITED_PATCHES, spec.min_patches),
    ) | {"by_user": any(finding.by_user for finding in stated)}


def _excluded_by(view: EvidenceView, findings: Iterable[SlideFinding]) -> set[str]:
    return {other for finding in findings for other in view.ontology.signals[finding.signal].excludes}


def subject_of(spec: FieldSpec) -> Claim:
    """What a field with a measure states."""
    assert spec.measure
    return Claim(signal=spec.signals[0], measurement="share") if spec.signals else claim_on(spec.measure)


def dissection_of(view: EvidenceView) -> Measurement:
    """The outline that the bank keeps, or else the one for the usual share. Suspected specks get none."""
    if kept := kept_dissection(view):
        return kept
    if view.findings["tumor"].impression == "suspected" and view.record.suspects_more_than_specks:
        return area_with(view.if_tumor, LEAST_TUMOR_CELLS).model_copy(update={"provisional": True})
    return area_with(view, LEAST_TUMOR_CELLS)


def _dissection(view: EvidenceView) -> Facts:
    found = dissection_of(view)
    if found.value is None or found.provisional:
        return {"reason": found.reason or UNSETTLED}
    return {
        "value": f"{found.text}, with {found.parts[0].text} tumor cells",
        "reason": found.method,
        "caveat": found.caveat,
        "evidence": (Evidence(level="global", id=DISSECTION, box=found.evidence[0].box, description=found.sentence),),
    }


def _measured(view: EvidenceView, spec: FieldSpec, min_confidence: float) -> Facts:
    subject = subject_of(spec)
    claim, finding = state(view, subject), view.findings.get(subject.signal or "")
    if any(found.provisional for found in measurements_of(view, subject)):
        return {"reason": claim.reason if subject.signal in view.calls else UNSETTLED}
    if claim.verdict != "supported" or (lacks_tumor(view, spec) and spec.measure != "share"):
        return {"reason": claim.reason}
    if finding and (doubt := _unmet_constraint(finding, spec, min_confidence)):
        return {"reason": doubt}
    if finding and finding.status == "absent":
        return _facts(spec.absent, [claim], [finding.caveat], 1) | {"by_user": finding.by_user}
    (found,) = measurements_of(view, subject)
    if ONLY_DRAWN in found.caveat and found.name in definitions() and not definitions()[found.name].table:
        return {"reason": ONLY_DRAWN}  # a place to count cells in has no size to report
    return _facts(spec.worded(found.text), [claim], [found.caveat], 2)


def _composition(view: EvidenceView, spec: FieldSpec) -> Facts:
    shares = {name: found for name in shares_found(view) if (found := extent(view, name, "%")).value}
    suspected = [name for name in view.class_calls if view.findings[name].impression == "suspected"]
    unsure = {name: found for name in suspected if (found := extent(view, name, "%")).value}
    listed = [f"{view.label(name).lower()} {found.value_text}" for name, found in shares.items()]
    for name in sorted(unsure, key=lambda name: -(unsure[name].value or 0)):
        listed.append(f"suspected {view.label(name).lower()} {unsure[name].value_text}")
    if not shares:
        return {"reason": f"No kind of tissue is sure {where_of(view)}{': ' if listed else ''}{'; '.join(listed)}."}
    if all(ONLY_DRAWN in view.findings[name].caveat for name in shares):
        return {"reason": ONLY_DRAWN}
    if (rest := 100 - sum(found.value or 0 for found in (shares | unsure).values())) >= 0.5:
        listed.append(f"not classified {quantity(rest, '%')}")
    claims = [state(view, Claim(signal=name, measurement="share")) for name in shares]
    facts = _facts(spec.worded("; ".join(listed)), claims, (view.findings[name].caveat for name in shares), 1)
    reason = f"Measured on the tissue map, where {view.record.judged_fraction:.0%} of the tissue could be judged."
    return facts | {"reason": reason, "measurement": None}
