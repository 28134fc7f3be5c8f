"""Claims and findings in words."""

from collections.abc import Sequence

from ...core.map_card import OperatingPoint, Tally
from ...evidence.findings import UNCONFIRMED, SlideFinding
from ...evidence.grading import ON_WORKSHEET
from ...evidence.view import EvidenceView
from ...language import RANKS, Claim
from ...measure import Measurement
from ...vocabulary import Ontology, definitions

NOT_UNDERSTOOD = "This is not something that the bank has assessed."
BEYOND_SECTION = "That is not about this section alone."
HEDGED = "A hedge can be neither confirmed nor refuted."
UNSETTLED, MAY_BE_LARGER = "That does not settle", "It may be larger."
TOO_CLOSE = "That is too close to call."


def only_in_part(claim: Claim) -> str:
    return f"{UNSETTLED} “{(claim.qualifier or claim.text).strip(' .?')}”."


def state_finding(view: EvidenceView, finding: SlideFinding) -> str:
    """A finding as a sentence or two, with whose it is and what limits it."""
    label, status = view.label(finding.signal), finding.shown_status.lower()
    note = f"{finding.note}." if finding.note[-1:].isalnum() else finding.note
    if finding.reason == ON_WORKSHEET:
        return f"By the user's worksheet: {note}"
    if finding.by_user and finding.caveat:
        return f"{label}: {status}, with the user's edits. {finding.caveat} {note}".strip()
    if finding.by_user:
        return f"{label}: {status}, by the user's review. {note}".strip()
    if finding.status == "unknown" and finding.impression != "none_seen":
        return f"{label}: {finding.reason[0].lower()}{finding.reason[1:]}"
    return f"{label}: {status}. {finding.reason} {finding.caveat}".strip()


def details_of(view: EvidenceView, finding: SlideFinding | None, measured: Sequence[Measurement]) -> str:
    """How a claim was checked, and how often that goes wrong."""
    texts = [text for one in measured if one.value is not None for text in (one.method, one.caveat)]
    if finding:
        texts += [finding.caveat, UNCONFIRMED if finding.impression == "suspected" else "", _error_rate(view, finding)]
    return " ".join(dict.fromkeys(filter(None, texts)))


def _error_rate(view: EvidenceView, finding: SlideFinding) -> str:
    """From the model's card."""
    if finding.by_user or finding.signal not in view.calls:
        return ""
    point = (view.grid.card.pattern_points | view.grid.card.points).get(finding.signal, OperatingPoint())
    tally, what = {
        "present": (point.present_slides, "this call was right in"),
        "absent": (point.absent_slides, "this call was right in"),
        "suspected": (point.first_if_suspected, "the best field showed what was suspected in"),
    }.get(finding.impression or finding.status, (Tally(), ""))
    said = f"On cases that the model was not fitted on, {what} {tally.right:.0f} of {tally.cases}."
    return said if tally.cases else ""


def reading(ontology: Ontology, claim: Claim) -> str:
    """The claim as it was understood, so that a reader can catch a misreading."""
    if claim.concept in ontology.concepts:
        return f"{ontology.concepts[claim.concept].label}: {claim.text}"
    if not claim.covered:
        return claim.text
    named = definitions().get(claim.measurement or "")
    label = named.label if named and not claim.signal else ontology.signals[claim.signal or "tumor"].label
    label += "".join(f" ({words})" for words in (claim.qualifier, claim.part) if words and words != "any")
    if not claim.measurement:
        return f"{label}: {claim.stance}"
    lead = {"present": "", "absent": "not ", "uncertain": "perhaps "}[claim.stance]
    others = [ontology.signals[name].label.lower() for name in claim.others]
    if claim.measurement in RANKS:
        most, more = ("most", "more") if claim.measurement == "dominant" else ("least", "less")
        return f"{label}: {lead}" + (f"{more} than {', '.join(others)}" if others else f"the {most} abundant tissue")
    unit = claim.unit
    stated = (f"{end * (100 if unit == '%' else 1):g}" for end in (claim.low, claim.high) if end is not None)
    if not (ends := " to ".join(dict.fromkeys(stated))):
        return label
    bound = "up to " if claim.low is None else "over " if claim.high is None else ""
    return f"{' plus '.join([label, *others])}: {lead}{bound}{ends} {unit}".replace(" %", "%").strip()
