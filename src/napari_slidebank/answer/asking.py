"""Answering one question from a bank."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..analyzers.running import analyze_unasked
from ..bank.work import Region
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..language import Claim, Question, offers_choice, suggestions
from ..measure import finding_of, keep_dissection
from ..models.vlm.loading import language_model
from ..vocabulary import definitions
from ..vocabulary.measurements import confirmable
from .brief import sentences, shortened
from .check import CheckedClaim, Evidence, Level, places_to_look, state
from .consensus import WEIGHTS, reach_consensus
from .description import describe, with_patterns
from .explanation import explain
from .grading import answer_on_grade
from .judge import Item, Judge, Weighing
from .looking import look_evidence, with_look
from .measured_judge import MeasuredJudge
from .open_answer import ASKS_MORE, UNKNOWN_TOPIC, answer_dissection, asks_more, decline_category, own_signals
from .places import answer_by_piece, answer_by_region
from .posing import annotate_answer, pose
from .records import Answer
from .retrieve import best_available, retrieve, whole_slide
from .vlm_judge import VlmJudge

OWN_FINDING = "Look at the fields offered and enter your own finding, teach the signal, or use a vision-language model."
TUMOR_WORD = "Look at the fields offered and say whether this slide has tumor."
OUTVOTED = "That is disputed: the closer views do not bear out the map."
UNREADABLE = "No reply of the model could be read.", "Try another model."
OF_STAINS = ("receptor_status", "immunostains")  # concepts
GetJudge = Callable[[EvidenceView], Judge]


@dataclass(frozen=True)
class Method:
    """The parts of the method that the paper's ablations vary."""

    concepts: int = 3
    branches: Collection[Level] = tuple(WEIGHTS)
    retrieve: Callable[[EvidenceView, Iterable[str]], list[Item]] = retrieve


def ask(
    bank: Bank,
    question: str,
    options: Sequence[str],
    monitor: Monitor,
    *,
    force: bool = False,
    here: Region | None = None,
) -> Answer:
    """Answer, and keep the exchange in the bank if that can be written to.

    `here` is what the user has on the screen.
    """
    get_judge = partial(make_judge, monitor=monitor)
    put = partial(answer_question, typed=question, options=options, previous=last_answer(bank), here=here, force=force)
    answer = put(view := bank.view, get_judge)
    if counted := [one for name in answer.measurements if (one := definitions()[name]).table in confirmable()]:
        obstacle = analyze_unasked(bank.within(answer.asked_of), counted, monitor)
        if obstacle and answer.declined and len(answer.measurements) == 1:
            answer = answer.model_copy(update={"answer": f"Cannot tell. {obstacle}", "reason": obstacle})
        elif obstacle:
            answer = answer.model_copy(update={"details": f"{obstacle} {answer.details}".strip()})
        elif bank.view is not view:
            answer = put(bank.view, get_judge)
    if bank.writable:
        bank.store.append("answer", answer)
        if answer.least_share and not answer.declined:
            keep_dissection(bank.within(answer.asked_of), answer.least_share)
    return answer


def last_answer(bank: Bank) -> Answer | None:
    return next(iter(bank.store.entries("answer", Answer, last=1)), None)


def refusal(question: str, reason: str) -> Answer:
    return Answer(question=question.strip(), answer=f"Cannot tell. {reason}", declined=True, reason=reason)


def answer_question(
    view: EvidenceView,
    get_judge: GetJudge,
    typed: str,
    options: Sequence[str] = (),
    *,
    previous: Answer | None = None,
    here: Region | None = None,
    force: bool = False,
    method: Method = Method(),
) -> Answer:
    """`get_judge` is called only if the question needs the examiner, whose model may be slow to load."""
    view, question = pose(view, typed, options, previous, here, method.concepts)
    answer = answer_on_morphology(view, question, previous) or answer_posed(view, get_judge, question, force, method)
    is_on_type = answer.declined and (question.topic in ("growth", "type") or question.concepts[:1] == ("tumor_type",))
    is_on_type &= answer.look != "invasive_carcinoma"  # which no pattern bears on
    if (is_on_type or question.topic == "describe") and answer.examiner == MeasuredJudge.name and _is_plain(question):
        answer = with_patterns(view, question, answer)
    if answer.declined and is_for_a_model(view, question, answer):
        answer = answer.model_copy(update={"for_a_model": True})
    return annotate_answer(view, question, typed, answer)


def is_for_a_model(view: EvidenceView, question: Question, own: Answer, force: bool = False) -> bool:
    """Whether a vision-language model could be asked: not what is measured, settled, or beyond the section.

    `own` is the bank's answer.
    """
    concept = view.ontology.concepts[question.concepts[0]] if question.concepts else None
    if question.request or (concept and concept.measurement) or question.place.across or question.topic == "why":
        return False
    return (force or _is_plain(question)) and (own.declined or not _is_for_the_user(view, question, force=True))


def _is_plain(question: Question) -> bool:
    return not (question.refusal or question.asks_category or question.place.obstacle or question.place.across)


def answer_on_morphology(view: EvidenceView, question: Question, previous: Answer | None) -> Answer | None:
    """A description, or the grounds of an answer. A bank's vision-language model describes for itself."""
    if not question.topic or question.options or not _is_plain(question):
        return None
    if question.topic in ("why", "why_of"):
        return explain(view, question, previous)
    # "Is it adenocarcinoma?" is left to the examiner, who declines unless that has been assessed.
    is_diagnosis = question.topic == "type" and question.is_closed and not offers_choice(question.text)
    return None if view.settings.vlm or is_diagnosis else describe(view, question)


def answer_posed(
    view: EvidenceView, get_judge: GetJudge, question: Question, force: bool, method: Method = Method()
) -> Answer:
    return shortened(_answer_in_full(view, get_judge, question, force, method))


def _answer_in_full(view: EvidenceView, get_judge: GetJudge, question: Question, force: bool, method: Method) -> Answer:
    concepts = [view.ontology.concepts[name] for name in question.concepts]
    signals = list(dict.fromkeys(name for concept in concepts for name in concept.signals))
    own = concepts[0].signals if concepts and not question.request else []
    common: dict[str, Any] = {
        "question": question.text,
        "options": question.options,
        "concepts": question.concepts,
        "signals": {name: finding_of(view, name).status for name in signals},
    }
    if question.asks_category and not question.place.obstacle:  # not even when forced
        return decline_category(view, common)
    refused = _refuse(view, question, own, common)
    if refused and not force:
        return with_look(view, question, refused)
    if question.place.across and not question.options:
        return _by_piece(view, question, common)
    if question.request and question.request.request.dissects and not question.options:
        return answer_dissection(view, question, common)

    is_measured = bool(question.request or (concepts and concepts[0].measurement))
    judge = MeasuredJudge(view) if is_measured or _is_for_the_user(view, question, force) else get_judge(view)
    common["examiner"] = judge.name
    if isinstance(judge, MeasuredJudge) and not refused and (graded := answer_on_grade(view, question, force, common)):
        return graded
    reason = refused.reason if refused else judge.objection(question)
    if reason and not force:
        claims = judge.claims(question, *question.choices)
        return with_look(view, question, _decline_on_objection(view, question, reason, claims, own, common))
    items = [whole_slide(view)]
    if not is_measured:
        found = method.retrieve(view, signals if question.choices else own)
        items += best_available(view, signals) if reason and not found else found
    if question.choices:
        return _vote(view, judge, question, items, method, force, common | {"reason": reason})
    if (text := judge.compose(question, items)) is None:
        return _decline(view, *UNREADABLE, signals, common | {"unparsed_replies": 1})
    claims, evidence = judge.claims(question), tuple(as_evidence(view, item) for item in items)
    if question.request and claims[0].measurement and claims[0].evidence:
        evidence = claims[0].evidence[:1]
    if question.request and (signal := question.request.request.look):
        evidence, common["look"] = (*evidence, *look_evidence(view, signal)), signal
    return Answer(answer=text, reason=reason, evidence=evidence, **common, **_claim_fields(view, claims))


def _refuse(view: EvidenceView, question: Question, own: Sequence[str], common: dict[str, Any]) -> Answer | None:
    """The answer to what cannot be answered as it is put, whoever the examiner is."""
    if question.place.obstacle:
        return _decline(view, question.place.obstacle, "", (), common)
    if question.place.across and question.options:
        return _decline(view, "Options are not weighed piece by piece.", "Ask it without options.", (), common)
    if question.request and question.unused:
        return _decline(view, asks_more(question), "", (), common | {"suggestions": suggestions(question.text)})
    refused, status = question.refusal, view.findings["tumor"].status
    if not refused or (refused.needs_tumor and status == "absent"):
        return None
    if not view.settings.stain.is_he and set(question.concepts[:1]) & set(OF_STAINS):
        reason = f"That is not measured on this slide, whose stain is {view.settings.stain_name}."
        return _decline(view, reason, "Ask for its positive share or its H-score.", (), common)
    known = state(view, Claim(signal="tumor")).reason if own == ["tumor"] and not refused.is_elsewhere else ""
    if refused.needs_tumor and status == "unknown":
        common = common | {"settled_by_tumor_word": True}
        return _decline(view, refused.reason, f"{known} {TUMOR_WORD}", ["tumor"], common)
    advice = f"{known} {refused.help}".strip()
    return _decline(view, refused.reason, advice, () if refused.is_elsewhere else own, common)


def _is_for_the_user(view: EvidenceView, question: Question, force: bool) -> bool:
    """A model's look at an image overrules no word of the user's, and does not decide whether there is tumor."""
    if not question.concepts:
        return False
    concept, tumor = view.ontology.concepts[question.concepts[0]], view.findings["tumor"]
    settling = own_signals(view.ontology, concept)
    return (
        any(view.findings[name].by_user for name in settling)
        or ("tumor" in concept.signals and tumor.by_user and tumor.status == "absent")
        or (settling == ["tumor"] and not force)
    )


def _decline_on_objection(
    view: EvidenceView,
    question: Question,
    reason: str,
    claims: Sequence[CheckedClaim],
    own: Sequence[str],
    common: dict[str, Any],
) -> Answer:
    """Decline for the examiner's reason, and say what would help."""
    resting = _claim_fields(view, claims)
    common = common | {name: resting[name] for name in ("measurements", "provisional", "settled_by_tumor_word")}
    if reason.startswith((ASKS_MORE, UNKNOWN_TOPIC)):
        common["suggestions"] = suggestions(question.text)
    if common["settled_by_tumor_word"]:
        return _decline(view, reason, TUMOR_WORD, ["tumor"], common)
    advice = (
        "" if question.request else OWN_FINDING if question.concepts else "Ask about a tissue, a finding or a size."
    )
    return _decline(view, reason, advice, own, common)


def _by_piece(view: EvidenceView, question: Question, common: dict[str, Any]) -> Answer:
    found = (answer_by_region if question.place.among else answer_by_piece)(view, question)
    common = common | _claim_fields(view, found.claims) | {"caliper": None}
    if not found.answered:
        advice, signals = (TUMOR_WORD, ["tumor"]) if common["settled_by_tumor_word"] else ("", [])
        return _decline(view, found.lead, advice, signals, common)
    evidence = {item.id: item for claim in found.claims for item in claim.evidence}
    return Answer(answer=found.lead, evidence=tuple(evidence.values()), **common)


def _vote(
    view: EvidenceView,
    judge: Judge,
    question: Question,
    items: Sequence[Item],
    method: Method,
    force: bool,
    common: dict[str, Any],
) -> Answer:
    in_branches = [item for item in items if item.level in method.branches]
    weighed = weigh_items(judge, question, in_branches) or weigh_items(judge, question, items[:1])
    common = common | {"unparsed_replies": sum(weighing.is_unparsed for _, weighing in weighed)}
    counted = [(item, weighing.probabilities) for item, weighing in weighed if weighing.probabilities]
    if not counted:
        return _decline(view, *UNREADABLE, common["signals"], common)
    consensus = reach_consensus(question.choices, counted)
    claims = judge.claims(question, consensus.option)
    common |= _claim_fields(view, claims)
    if question.is_closed and not force and any(one.measurement and one.verdict == "unverifiable" for one in claims):
        return _decline(view, " ".join(claim.reason for claim in claims), "", (), common)
    if not common["reason"] and any(one.verdict != "supported" and not one.measurement for one in claims):
        common["reason"] = OUTVOTED  # a vote can put an earned status in doubt, but it earns none
        if not force:
            shown = [signal for item, _ in counted for signal in item.signals]
            votes = {"scores": consensus.scores, "branches": consensus.branches}
            return _decline(view, OUTVOTED, "", dict.fromkeys(shown), common | votes)
    text = consensus.option if question.options else consensus.option.capitalize()
    if reason := common["reason"]:
        text += f" (forced; {reason[0].lower()}{sentences(reason)[0][1:].rstrip('.')})"
    else:
        text = f"{text.rstrip('.')}. {judge.explain(question, consensus.option)}"
    evidence = [as_evidence(view, item, weighing, consensus.votes.get(item.id)) for item, weighing in weighed]
    if len(items) == 1:  # no anchor shows a finding that rests on a count
        evidence += [item for one in claims if not one.measurement for item in one.evidence if item.level == "patch"]
    return Answer(
        answer=text,
        option=consensus.option if question.options else None,
        scores=consensus.scores,
        branches=consensus.branches,
        evidence=tuple(evidence),
        **common,
    )


def _claim_fields(view: EvidenceView, claims: Sequence[CheckedClaim]) -> dict[str, Any]:
    return {
        "claims": tuple(claims),
        "measurements": tuple(dict.fromkeys(name for claim in claims for name in claim.measurements)),
        "caliper": next((claim.caliper for claim in claims if claim.caliper), None),
        "provisional": any(claim.provisional for claim in claims),
        "settled_by_tumor_word": view.findings["tumor"].status == "unknown" and any(map(_depends_on_tumor, claims)),
    }


def _depends_on_tumor(claim: CheckedClaim) -> bool:
    needs_tumor = claim.finding == "tumor" or any(definitions()[name].needs_tumor for name in claim.measurements)
    return needs_tumor and claim.verdict == "unverifiable"


def weigh_items(judge: Judge, question: Question, items: Sequence[Item]) -> list[tuple[Item, Weighing]]:
    """Those that abstain are left out, unless they have something to say for it."""
    pairs = zip(items, judge.weigh(question, items), strict=True)
    return [(item, weighing) for item, weighing in pairs if weighing.probabilities or weighing.note]


def as_evidence(view: EvidenceView, item: Item, weighing: Weighing | None = None, vote: str | None = None) -> Evidence:
    return Evidence(
        level=item.level,
        id=item.id,
        box=item.box,
        anchor=item.anchor,
        signals=tuple(item.signals),
        description=view.record.summary if item.level == "global" else item.description,
        probabilities=dict(weighing.probabilities or {}) if weighing else {},
        vote=vote,
        note=weighing.note if weighing else "",
    )


def _decline(view: EvidenceView, reason: str, advice: str, signals: Iterable[str], common: dict[str, Any]) -> Answer:
    evidence = tuple(places_to_look(view, signals))
    if similar := common.get("suggestions"):
        advice = f"Did you mean: {' or '.join(f'“{one}”' for one in similar)}"
    if not evidence:
        advice = advice.replace("Look at the fields offered and enter", "Enter")
        advice = advice.replace("Look at the fields offered and say", "Say")
    text = f"Cannot tell. {reason} {advice}".strip()
    return Answer(**common | {"answer": text, "declined": True, "reason": reason, "evidence": evidence})


def make_judge(view: EvidenceView, monitor: Monitor) -> Judge:
    """The judge of the examiner that built the bank."""
    if not (name := view.settings.vlm):
        return MeasuredJudge(view)
    return VlmJudge(view, language_model(name, view.settings.vlm_url, monitor, named_by_bank=True))
