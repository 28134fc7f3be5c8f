"""One claim against the bank."""

from collections.abc import Iterable, Sequence
from itertools import chain

from ...evidence.findings import SlideFinding
from ...evidence.grading import ON_WORKSHEET, confirmed_scheme, confirmed_scores
from ...evidence.view import EvidenceView
from ...language.claim import Alternative, Claim, follows_from_absence
from ...language.grades import are_totals, named_levels
from ...measure import Measurement, finding_of
from ...measure.worksheet import settled_scheme, worksheet
from ...vocabulary import definitions
from ...vocabulary.grades import scheme_in, schemes
from ...vocabulary.measurements import measurements_file
from ...vocabulary.words import words_of
from ..records import CheckedClaim, Verdict
from .amounts import holds, measurements_of
from .evidence import evidence_of, places_to_look
from .wording import BEYOND_SECTION, HEDGED, NOT_UNDERSTOOD, TOO_CLOSE, details_of, only_in_part, reading, state_finding

CLOSE_CALL = 0.2  # to a probability of one half
IMPRESSIONS = {"suspected": 0.7, "none_seen": 0.1}  # as probabilities, which only order forced options


def check(view: EvidenceView, claim: Claim) -> CheckedClaim:
    concept, finding = view.ontology.concepts.get(claim.concept or ""), _deciding_finding(view, claim)
    measured, likely = measurements_of(view, claim) if claim.measurement else [], None
    sentences = [one.sentence for one in measured] or [state_finding(view, finding) if finding else NOT_UNDERSTOOD]
    is_nothing = bool(finding and finding.status == "absent")
    if concept and concept.decline:
        sentences = [concept.decline.reason]
    elif measured and all(one.value is not None and not one.provisional for one in measured):
        likely, remark = holds(view, claim, measured)
        sentences.append(remark)
    elif finding and finding.reason == ON_WORKSHEET and not measured:
        likely = on_worksheet(view, claim, finding)
    elif finding and is_nothing and claim.measurement in (None, "tumor_diameter"):  # no tumor is no small tumor
        likely, sentences = 0.01 if measured else finding.probability, [state_finding(view, finding)]
    elif finding and not measured:
        likely = finding.probability
        sentences.append(proposed_grade(view, claim) if finding.status == "unknown" else "")
    if likely is not None and claim.qualifier and not (is_nothing and follows_from_absence(view.ontology, claim)):
        likely, sentences = None, [*sentences, only_in_part(claim)]
    # What this section shows is in the specimen too. What it lacks, and any amount, may differ there.
    if claim.beyond and (claim.beyond == "elsewhere" or measured or is_nothing or not finding):
        likely, sentences = None, [BEYOND_SECTION, *(sentences[:1] if finding or measured else [])]
    if claim.stance == "uncertain":
        likely, sentences = None, [HEDGED, *sentences]
    is_close = bool(measured) and likely is not None and abs(likely - 0.5) < CLOSE_CALL
    likely = 1 - likely if likely is not None and claim.stance == "absent" else likely
    reason = " ".join(dict.fromkeys(filter(None, [*sentences, TOO_CLOSE if is_close else ""])))
    if (finding and finding.status != "unknown") or any(one.value is not None for one in measured):
        evidence = evidence_of(view, finding, measured, reason)
    else:
        evidence = places_to_look(view, [claim.signal] if claim.signal else [])
    calipers = (shown.ends for one in measured[:1] for shown in one.evidence if shown.kind == "caliper")
    return CheckedClaim(
        **claim.model_dump(include=set(Claim.model_fields)),
        reading=reading(view.ontology, claim),
        verdict="unverifiable" if likely is None or is_close else "supported" if likely >= 0.5 else "contradicted",
        reason=reason,
        details=details_of(view, finding, measured),
        evidence=tuple(evidence),
        caliper=next(calipers, None),
        probability=likely,
        finding=finding and finding.signal,
        measurements=_measurement_names(view, finding, measured),
        provisional=any(one.provisional for one in measured),
    )


def guess(view: EvidenceView, claim: Claim) -> float | None:
    """For a forced answer: how likely a claim is by provisional figures, or by the model's impressions."""
    measured, likely = measurements_of(view, claim) if claim.measurement else [], None
    needed = view.ontology.implied_by(claim.signal) if claim.signal else ()
    impressions = {name: _impression(view, name) for name in needed if view.findings[name].impression}
    if measured and all(one.value is not None for one in measured):
        likely = holds(view, claim, measured)[0]
    elif impressions and not measured:
        likely = impressions.get(claim.signal or "") or min(impressions.values()) / 2
    elif claim.signal == "tumor" and view.findings["tumor"].impression == "none_seen":
        likely = IMPRESSIONS["none_seen" if claim.low else "suspected"]  # as if the amount were 0
    return 1 - likely if likely is not None and claim.stance == "absent" else likely


def _impression(view: EvidenceView, signal: str) -> float:
    """Among classes with the same impression, the one with the best field is the likeliest."""
    call = view.calls.get(signal)
    return IMPRESSIONS[view.findings[signal].impression or ""] + (call.best / 5 if call else 0)


def state(view: EvidenceView, subject: Claim) -> CheckedClaim:
    """What the bank itself claims of a signal or a measurement. That is unverifiable where it does not know."""
    finding = finding_of(view, subject.signal) if subject.signal else None
    measured = measurements_of(view, subject) if subject.measurement else []
    changes: dict[str, object] = {}
    if measured and measured[0].value is not None:
        changes = dict.fromkeys(("low", "high"), measured[0].value / (100 if measured[0].unit == "%" else 1))
    elif finding and finding.status == "absent":
        changes = {"stance": "absent", "measurement": None}
    checked = check(view, subject.model_copy(update=changes))
    changes = {"measurements": _measurement_names(view, finding, measured)}
    if finding and not measured and finding.status == "unknown":  # and not what follows from another's absence
        changes |= {"verdict": "unverifiable", "reason": state_finding(view, finding)}
    return checked.model_copy(update=changes | {"text": changes.get("reason", checked.reason)})


def settle(view: EvidenceView, claims: Sequence[Claim]) -> list[Claim]:
    """The claims, with only the likeliest of any alternatives among them."""

    def likelihood(claim: Claim) -> float:
        probability = check(view, claim).probability
        return 0.5 if probability is None else probability

    alternatives = sorted((claim for claim in claims if isinstance(claim, Alternative)), key=likelihood)
    best = [Claim(**claim.model_dump()) for claim in alternatives[-1:]]
    return best + [claim for claim in claims if not isinstance(claim, Alternative)]


def overall(claims: Iterable[CheckedClaim]) -> Verdict:
    verdicts = {claim.verdict for claim in claims}
    if "contradicted" in verdicts:
        return "contradicted"
    return "supported" if verdicts == {"supported"} else "unverifiable"


def _measurement_names(
    view: EvidenceView, finding: SlideFinding | None, measured: Sequence[Measurement]
) -> tuple[str, ...]:
    """Of the listed measurements that a claim rests on, itself or through its finding."""
    if finding and not measured and finding is not view.findings[finding.signal]:
        return (measurements_file().signals[finding.signal].measurement,)
    return tuple(one.name for one in measured if one.name in definitions())


def _deciding_finding(view: EvidenceView, claim: Claim) -> SlideFinding | None:
    """The signal's own finding. Failing that, a kind of it that is present, or the absence of what it needs.

    No tumor speaks against any kind of tumor, but never for a claim about what was not assessed.
    """
    own, ontology = finding_of(view, claim.signal) if claim.signal else None, view.ontology
    if not own or own.status != "unknown" or own.by_user or claim.measurement:
        return own
    narrower = (finding_of(view, name) for name in view.findings if own.signal in ontology.lineage(name))
    # A model that names a type of tumor has not earned the call that there is one.
    kinds = (one for one in narrower if one.status == "present" and (one.by_user or own.signal != "tumor"))
    needed = (finding_of(view, name) for name in sorted(ontology.implied_by(own.signal)) if claim.stance == "present")
    return next(chain(kinds, (finding for finding in needed if finding.status == "absent")), own)


def on_worksheet(view: EvidenceView, claim: Claim, finding: SlideFinding) -> float | None:
    """How likely the signal is, as the claim words it: "mild" and "moderate" both deny marked pleomorphism."""
    name, words = confirmed_scheme(view) or "", words_of(claim.text)
    scheme, scores = schemes()[name], confirmed_scores(view, name)
    if scheme_in(claim.text) not in (None, name):
        return None
    matches = view.ontology.signal_lexicon.scan(words)
    if not (match := next((one for one in matches if one.meanings[0].name == finding.signal), None)):
        return finding.probability
    said, value = words[match.start : match.end], scheme.grade(scores)
    if part := next((key for key, one in scheme.parts.items() if one.signal == finding.signal), None):
        value = scores[part]
    elif "score" in said and are_totals(scheme, [said]):
        value = sum(scores.values())
    if named := named_levels(said, scheme.parts[part].scores if part else scheme.grades):
        return float((value in named) == (match.kind == "signal"))
    return None if bool(part) == (finding.status == "absent") else finding.probability  # "pleomorphic", "anaplastic"


def proposed_grade(view: EvidenceView, claim: Claim) -> str:
    """What the worksheet has so far, for a claim about a grade that nobody has confirmed."""
    name = scheme_in(claim.text) or settled_scheme(view)
    is_grade = name and any(grade.signal == claim.signal for grade in schemes()[name].grades)
    return worksheet(view, name).sentence if name and is_grade else ""
