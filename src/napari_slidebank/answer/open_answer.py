"""A short answer to an open question: what the bank itself claims of the things that it asks about."""

from collections.abc import Sequence
from typing import NamedTuple

from ..evidence.amounts import quantity
from ..evidence.view import EvidenceView
from ..language import AMOUNTS, Claim, Question
from ..language.forms import alternatives
from ..measure import Measurement, finding_of, measure
from ..measure.dissection import area_with
from ..measure.measuring import LEAST_TUMOR_CELLS, PROVISIONAL
from ..vocabulary import Concept
from ..vocabulary.measurements import Request
from ..vocabulary.stains import categories
from .brief import sentences
from .check import CheckedClaim, Evidence, state
from .check.amounts import shares_found, unconfirmed_rival
from .records import Answer

UNKNOWN_TOPIC = "The question names nothing that this bank knows about"
ASKS_MORE = "That asks for more than this bank has measured"


def unknown_topic(question: Question) -> str:
    return f"{UNKNOWN_TOPIC}: “{question.unused}”." if question.unused else f"{UNKNOWN_TOPIC}."


def asks_more(question: Question) -> str:
    return f"{ASKS_MORE}: “{question.unused}”."


class OpenAnswer(NamedTuple):
    answered: bool
    claims: list[CheckedClaim]  # the answer, or what stands in its way
    lead: str = ""
    close: str = ""

    @property
    def text(self) -> str:
        """A caveat that several claims share is said once."""
        return " ".join(sentences(self.lead, *(claim.reason for claim in self.claims), self.close))


def answer_open_question(view: EvidenceView, question: Question) -> OpenAnswer:
    if question.request:
        return _requested(view, question.request.request, question.amounts)
    if chosen := _chosen_by_user(view, question):
        return chosen
    if not (concept := question.concept):
        return OpenAnswer(False, [], unknown_topic(question))
    name, named = question.concepts[0], question.signals
    if name == "overview" and named:
        return _findings(view, question, concept, named, asks_more="")
    if name in ("overview", "tissue_types") or concept.measurement:
        return _amounts(view, question)
    own = view.ontology.own_signals(concept)
    main = [signal for signal in own if signal in named] or own
    answer = _findings(view, question, concept, main, asks_more(question) if question.unused else "")
    found = [claim for claim in answer.claims if claim.signal in named and claim.stance == "present"]
    places = "; ".join(f"x={item.box.x} y={item.box.y}" for claim in found for item in claim.evidence[:3])
    is_wanted = answer.answered and places and question.asks_where
    return answer._replace(close=f"It is best seen at {places}.") if is_wanted else answer


def _chosen_by_user(view: EvidenceView, question: Question) -> OpenAnswer | None:
    """Of "Is this herpes or CMV?", where the user has found one of them."""
    offered = {words: view.ontology.signal_named(words) for words in alternatives(question.text)}
    claims = sorted(
        (_stated(view, name) for name in offered.values() if name), key=lambda one: not _is_found(view, one)
    )
    if not claims or not _is_found(view, claims[0]):
        return None
    others = [f"{words[0].upper()}{words[1:]}: not assessed." for words, name in offered.items() if not name]
    return OpenAnswer(True, claims, close=" ".join(others))


def _is_found(view: EvidenceView, claim: CheckedClaim) -> bool:
    """A tissue on the map does not say which one "this" is."""
    finding = view.findings[claim.signal or "tumor"]
    return finding.by_user and finding.status == "present" and claim.signal not in view.tissue_map.signals


def _requested(view: EvidenceView, request: Request, amounts: Sequence[Claim]) -> OpenAnswer:
    is_count = bool(request.part) and not amounts[0].unit  # the sentence of the total gives it too
    first, *rest = (state(view, one.model_copy(update={"part": None}) if is_count else one) for one in amounts)
    has_tumor = view.findings["tumor"].status == "present"  # or a tissue's share of the tumor is not asked for
    claims = [first, *(claim for claim in rest if not request.signal or (has_tumor and _is_given(claim)))]
    if request.part and (status := view.findings["tumor"].status) != "present":  # each such part lies in tumor
        return OpenAnswer(is_count and status == "absent", [_stated(view, "tumor"), *claims])
    return OpenAnswer(_is_given(first), claims, close=request.note)


def _is_given(claim: CheckedClaim) -> bool:
    """A provisional figure has a value, though it supports nothing."""
    return claim.verdict == "supported" or claim.low is not None


def _is_unseen_pattern(view: EvidenceView, claim: CheckedClaim) -> bool:
    """Its "0%" would read as absent, which the model has not earned."""
    is_share = claim.signal in view.pattern_calls and claim.measurement in AMOUNTS
    return is_share and claim.provisional and (claim.low or 0) < 0.01


def _stated(view: EvidenceView, signal: str, measurement: str | None = None) -> CheckedClaim:
    return state(view, Claim(signal=signal, measurement=measurement))


def _amounts(view: EvidenceView, question: Question) -> OpenAnswer:
    named, rank = question.signals, question.rank
    if question.unused:
        # Of what is not there, nothing more can be asked.
        if named and not question.is_complement and finding_of(view, named[-1]).status == "absent":
            return OpenAnswer(True, [_stated(view, named[-1])])
        return OpenAnswer(False, [], asks_more(question))
    claims = [state(view, claim) for claim in question.amounts]
    is_size = any(claim.measurement not in AMOUNTS for claim in question.amounts)
    shares = {signal: share for signal, share in shares_found(view).items() if signal in named or not named}
    if rank and shares and not is_size and (not named or len(shares) == len(named) > 1):
        first = list(shares)[0 if rank == "dominant" else -1]
        if not named and unconfirmed_rival(view, first, rank):
            return OpenAnswer(True, [], view.record.summary)
        extreme, among = "most" if rank == "dominant" else "least", "of these" if named else "tissue"
        lead = f"The {extreme} abundant {among} is {view.label(first).lower()}."
        return OpenAnswer(True, [_stated(view, signal, "share") for signal in named or [first]], lead)
    if not claims:
        entered = [_stated(view, name) for name, finding in view.findings.items() if finding.by_user]
        return OpenAnswer(True, entered, view.record.summary)
    if len(claims) == 1 and named and _is_unseen_pattern(view, claims[0]):
        return OpenAnswer(False, [_stated(view, claims[0].signal or "")])
    if len(named) == 1 and question.is_complement and not is_size and _is_given(claims[0]):
        rest = quantity(100 * (1 - (claims[0].low or 0)), "%")
        opening = f"If this is {view.label(named[0]).lower()}, not" if claims[0].provisional else "Not"
        return OpenAnswer(True, claims, f"{opening} {view.label(named[0]).lower()}: {rest} of the tissue.")
    return OpenAnswer(any(map(_is_given, claims)), claims)


def _findings(
    view: EvidenceView, question: Question, concept: Concept, main: Sequence[str], asks_more: str
) -> OpenAnswer:
    """`main` are the signals that settle the question. `asks_more` names what nothing assesses of them."""
    named = question.signals
    findings = {name: finding_of(view, name) for name in (*concept.signals, *main)}
    shown = [name for name in concept.signals if findings[name].status != "unknown"]
    stated = [_stated(view, name) for name in shown if name in main or tuple(main) != named]
    statuses = [findings[name].status for name in main]
    if "present" in statuses and asks_more:
        return OpenAnswer(False, stated, asks_more)
    if "present" in statuses or statuses[:1] == ["absent"]:
        return OpenAnswer(True, stated + [_stated(view, name) for name in named if name not in ("tumor", *shown)])
    telling = [_stated(view, name) for name in main if name in named or findings[name].assessed or len(main) == 1]
    return OpenAnswer(False, telling[:1] + stated, "" if telling else f"{concept.label}: not assessed.")


def area_to_dissect(view: EvidenceView, least_share: float) -> Measurement:
    """While tumor is only suspected, the area that it would be."""
    return area_with(view.if_tumor if view.findings["tumor"].impression == "suspected" else view, least_share)


def answer_dissection(view: EvidenceView, question: Question, blank: Answer) -> Answer:
    """To "Where should I macrodissect?"."""
    least = min(round(100 * (question.amounts[0].low or 0)), 99) or LEAST_TUMOR_CELLS
    found, is_undecided = area_to_dissect(view, least), view.findings["tumor"].status == "unknown"
    answer = blank.updated(measurements=["tumor_cell_share"], least_share=least, settled_by_tumor_word=is_undecided)
    if found.value is None:
        return answer.as_declined(found.reason or "")
    lead = "If this is tumor, macrodissect" if is_undecided else "Macrodissect"
    text = f"{lead} the outlined {found.text}, where {found.parts[0].text} of the cells are tumor cells."
    details = sentences(found.sentence, found.method, PROVISIONAL if is_undecided else "")
    outline = Evidence(level="global", id="macrodissection", box=found.evidence[0].box, description=found.sentence)
    return answer.updated(answer=text, details=" ".join(details), evidence=[outline], provisional=is_undecided)


def decline_category(view: EvidenceView, blank: Answer) -> Answer:
    """In place of a clinical score, its ingredients, each of which leads to its cells."""
    lists, where = categories(), "No tumor was counted here, so over all cells"
    found = {name: one for name in lists.ingredients if (one := measure(view, name)).value is not None}
    if not found:
        return blank.as_declined(lists.reason, measure(view, lists.ingredients[0]).sentence)
    if "tumor_positive_share" in found:
        found, where = {name: one for name, one in found.items() if name != "positive_share"}, "In the tumor"
    claims = [state(view, Claim(measurement=name)) for name in found]
    said = "; ".join(f"{one.label} {one.value_text}" for one in found.values())
    answer = blank.updated(claims=claims, measurements=list(found), evidence=claims[0].evidence)
    return answer.as_declined(lists.reason, f"{where}: {said}.")
