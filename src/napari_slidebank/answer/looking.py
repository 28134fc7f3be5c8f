"""Where an answer would be a dead end, it is a guided look."""

import re
from typing import NamedTuple

from ..evidence.looks import DOZEN, LookField, best_fields, count_to_go_on, guided_look, look_for, look_in
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..language import Question
from ..language.options import names_pathology
from ..language.subjects import asked_claims, refusal_of, unlisted_finding
from ..language.units import all_units
from ..measure import finding_of
from ..vocabulary.looks import SURVEY, Look, look_named, looks
from .brief import sentences
from .check import Evidence, cite
from .check.evidence import PLACE
from .check.wording import NOT_UNDERSTOOD, details_of, state_finding
from .open_answer import UNKNOWN_TOPIC
from .records import Answer

RANKED = "The fields are ranked from the map, and may not show it."
CALLS = "A field that you call Yes makes it present. No in all of them is “not seen”, and never absent."
IS_THERE = re.compile(r"(is there|are there|any|do you see)\b", re.IGNORECASE)
NAMES_IT = re.compile(r"(is|could|might) (this|it)( be)? (an? |.* or )", re.IGNORECASE)
IS_IT = re.compile(r"(is|are|does|do) (this|these|the|there)\b|any\b", re.IGNORECASE)


class Asked(NamedTuple):
    """A finding that the user's call on a field would settle."""

    signal: str
    label: str


def with_look(view: EvidenceView, question: Question, answer: Answer) -> Answer:
    """A declined answer with the fields in which the user can judge it, if a section could show it at all."""
    if answer.provisional or not (subject := _subject(view, question, answer)):
        return answer
    if isinstance(subject, Asked):
        return _with_look_to_call(view, question, answer, subject)
    fields = cached(view, ("fields", subject.model_dump_json()), lambda: best_fields(view, subject, DOZEN))
    said = [one for one in sentences(answer.reason or "") if not one.startswith((NOT_UNDERSTOOD, UNKNOWN_TOPIC))]
    # The lead says what stands in the way, and not what is known of a part of the question.
    obstacles = (one for one in said if question.refusal or one.endswith(": not assessed."))
    advice = question.refusal.help if question.refusal else ""
    return _offering(answer, fields, next(obstacles, "That is not assessed."), [*said, advice, RANKED])


def _with_look_to_call(view: EvidenceView, question: Question, answer: Answer, asked: Asked) -> Answer:
    signal, label = asked
    if not (offered := guided_look(view, signal, count_to_go_on(view, signal))):
        return answer
    found = finding_of(view, signal) if signal in view.findings else None
    lead, *rest = sentences(state_finding(view, found) if found else f"{label}: not assessed.")
    lead = lead.rstrip(".")
    if found and found.impression == "none_seen" and not found.by_user and _is_mostly_missed(view, signal):
        lead = f"{label}: the model misses this too often to say"
    elif found and (found.impression == "none_seen" or found.reason.startswith("Not seen")):
        lead += ", which does not rule it out"
    answer = answer.updated(look=signal, suggestions=(), reason=answer.reason if found else lead)
    rest += [details_of(view, found, ()), RANKED, CALLS if signal != "tumor" else ""]
    fields = [one for one in offered if not one.call] or offered
    return _offering(answer, fields[:DOZEN], "; ".join([*_others_asked(view, question, signal), lead]), rest)


def _is_mostly_missed(view: EvidenceView, signal: str) -> bool:
    """Whether, by its card, the model pointed to a pattern in under half of the scans that showed it."""
    point = view.grid.card.pattern_points.get(signal) if signal in view.pattern_calls else None
    return bool(point and point.first_if_suspected.right < point.first_field.cases / 2)


def _offering(answer: Answer, fields: list[LookField], lead: str, details: list[str]) -> Answer:
    if not fields:
        return answer
    these = f"these {len(fields)} fields" if len(fields) > 1 else "this field"
    kinds = " and for ".join(list(dict.fromkeys(one.kind for one in fields))[:2])
    return answer.updated(
        answer=f"Cannot tell. {lead.rstrip('.')}; look at {these} at {fields[0].power}x, chosen for {kinds}.",
        details=" ".join(one for one in sentences(*details) if one != lead),
        evidence=_cited(fields, answer.look),
    )


def _others_asked(view: EvidenceView, question: Question, signal: str) -> list[str]:
    """The rest of "Is there tumor or necrosis?", since a look is for one finding."""
    claims = asked_claims(view.ontology, question.text) if question.is_closed else []
    named = dict.fromkeys(one.signal for one in claims if one.signal and not (one.qualifier or one.measurement))
    others = (finding_of(view, name) for name in named if name != signal and signal in named)
    return [sentences(state_finding(view, found))[0].rstrip(".") for found in others]


def look_evidence(view: EvidenceView, signal: str) -> tuple[Evidence, ...]:
    return _cited(guided_look(view, signal), signal)


def _subject(view: EvidenceView, question: Question, answer: Answer) -> Asked | Look | None:
    """A look alone where the question is about no one finding, or asks more than whether it is there."""
    ontology, concept, refusal = view.ontology, question.concept, refusal_of(question.text)
    if question.place.obstacle or question.place.across or (refusal and refusal.is_elsewhere):
        return None
    if not refusal and (words := unlisted_finding(ontology, question.text)):
        return _if_open(view, Asked(ontology.key_for(words), words[0].upper() + words[1:]))
    if answer.settled_by_tumor_word and set(question.signals) <= {"tumor"}:
        return Asked("tumor", "Tumor")
    if question.request or (concept and concept.decline) or not view.settings.stain.is_he:
        return None
    if question.concepts[:1] == ("overview",) and question.unused and not question.signals:
        return look_named(question.text)  # "Show me the …" asks about none of the overview's signals
    own = ontology.own_signals(concept) if concept else []
    if concept and concept.measurement and question.unused and set(question.signals) <= set(view.tissue_map.signals):
        return None  # the nearest measurements help more
    named = [name for name in question.signals if name != "tumor" or own == ["tumor"]] or own[: len(own) == 1]
    unknown = sorted((name for name in named if finding_of(view, name).status == "unknown"), key=lambda n: n not in own)
    topic, claims = look_named(question.text), asked_claims(ontology, question.text)
    asks_more = question.unused or any(one.qualifier or not one.covered for one in claims)
    tissue = next((name for name in question.signals if name in view.built_map.classes and name != "tumor"), None)
    is_of_tumor = "tumor" in question.signals or any(
        one.kind == "reaches" for one in all_units(ontology, question.text)
    )
    has_tumor = view.findings["tumor"].status == "present"
    if tissue and is_of_tumor and asks_more and (has_tumor or view.findings["tumor"].impression == "suspected"):
        return look_in(view, ["tumor", tissue])  # "Does tumor reach the fat?"
    # "Are the glands crowded?" is not answered by how much of the tissue is glands.
    if topic and asks_more and unknown and all(view.findings[name].impression for name in unknown):
        return topic
    if unknown and not refusal:
        return Asked(unknown[0], view.label(unknown[0]))
    words = question.unused.replace(",", "")
    if not concept and IS_THERE.match(question.text) and 0 < len(words.split()) <= 3:
        return _if_open(view, Asked(ontology.key_for(words), words.capitalize()))
    if topic and not unknown:
        return topic
    if signals := named or (concept.signals if concept else []):
        return look_for(view, signals[0])
    if has_tumor and NAMES_IT.match(question.text):
        return look_for(view, "tumor")
    return looks()[SURVEY] if IS_IT.match(question.text) or names_pathology(ontology, question) else None


def _if_open(view: EvidenceView, asked: Asked) -> Asked | Look:
    is_settled = asked.signal in view.findings and finding_of(view, asked.signal).status != "unknown"
    return look_for(view, asked.signal) if is_settled else asked


def _cited(fields: list[LookField], signal: str | None) -> tuple[Evidence, ...]:
    return tuple(cite(one.patch, [signal] if signal else [], PLACE) for one in fields)
