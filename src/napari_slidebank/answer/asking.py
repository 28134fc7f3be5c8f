"""Answering one question from a bank."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ..bank.work import Region
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..language import Claim, Question, suggestions
from ..language.forms import offers_choice
from ..language.markers import OF_STAINS
from ..measure import finding_of, keep_dissection
from ..vocabulary import definitions
from .brief import sentences, shortened
from .check import places_to_look, state
from .consensus import WEIGHTS, as_evidence, put_to_vote
from .counting import with_candidates_found
from .description import describe, describe_focus, with_patterns
from .explanation import explain
from .grading import answer_on_grade
from .judge import Item, Judge
from .looking import look_evidence, with_look
from .measured_judge import MeasuredJudge
from .open_answer import ASKS_MORE, UNKNOWN_TOPIC, answer_dissection, asks_more, decline_category
from .places import answer_by_place
from .posing import annotate_answer, pose
from .records import Answer, CheckedClaim, Level
from .retrieve import best_available, retrieve, whole_slide
from .staining import answer_on_staining

OWN_FINDING = "Look at the fields offered and enter your own finding, teach the signal, or use a vision-language model."
TUMOR_WORD = "Look at the fields offered and say whether this slide has tumor."
OUTVOTED = "That is disputed: the closer views do not bear out the map."
UNREADABLE = "No reply of the model could be read.", "Try another model."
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
    """Answer, and keep the exchange in the bank if that can be written to. `here` is what is on the screen."""
    get_judge, previous = partial(make_judge, monitor=monitor), last_answer(bank)

    def answer_now() -> Answer:
        return answer_question(bank.view, get_judge, question, options, previous=previous, here=here, force=force)

    answer = with_candidates_found(bank, answer_now, monitor)
    if bank.writable:
        bank.store.append("answer", answer)
        if answer.least_share and not answer.declined:
            keep_dissection(bank.within(answer.asked_of), answer.least_share)
    return answer


def last_answer(bank: Bank) -> Answer | None:
    return next(iter(bank.store.entries("answer", Answer, last=1)), None)


def refusal(question: str, reason: str) -> Answer:
    return Answer(question=question.strip()).as_declined(reason)


def make_judge(view: EvidenceView, monitor: Monitor) -> Judge:
    """The judge of the examiner that built the bank."""
    if not (name := view.settings.vlm):
        return MeasuredJudge(view)
    from ..models.vlm.loading import language_model
    from .vlm_judge import VlmJudge

    return VlmJudge(view, language_model(name, view.settings.vlm_url, monitor, named_by_bank=True))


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
    is_described = question.topic == "describe" and not question.staining
    if (is_on_type or is_described) and answer.examiner == MeasuredJudge.name and question.is_plain:
        answer = with_patterns(view, question, answer)
    answer = answer.updated(for_a_model=answer.declined and is_for_a_model(view, question, answer))
    return annotate_answer(view, question, typed, answer)


def is_for_a_model(view: EvidenceView, question: Question, own: Answer, force: bool = False) -> bool:
    """Whether a vision-language model could be asked after the bank's `own` answer: not what is measured or settled."""
    if question.is_measured or question.place.across or question.topic == "why":
        return False
    return (force or question.is_plain) and (own.declined or not _is_for_the_user(view, question, force=True))


def _is_for_the_user(view: EvidenceView, question: Question, force: bool) -> bool:
    """A model's look at an image overrules no word of the user's, and does not decide whether there is tumor."""
    if not question.concept:
        return False
    settling, tumor = view.ontology.own_signals(question.concept), view.findings["tumor"]
    is_denied = "tumor" in question.concept.signals and tumor.by_user and tumor.status == "absent"
    return is_denied or any(view.findings[name].by_user for name in settling) or (settling == ["tumor"] and not force)


def answer_on_morphology(view: EvidenceView, question: Question, previous: Answer | None) -> Answer | None:
    """A description, or the grounds of an answer. A bank's vision-language model describes for itself."""
    if question.staining and not (view.settings.vlm and question.staining[0] in ("describe", "other")):
        return answer_on_staining(view, question)
    if not question.topic or question.options or not question.is_plain:
        return None
    if question.topic == "focus":
        return describe_focus(view, question)
    if question.topic in ("why", "why_of"):
        return explain(view, question, previous)
    # "Is it adenocarcinoma?" is left to the examiner, who declines unless that has been assessed.
    is_diagnosis = question.topic == "type" and question.is_closed and not offers_choice(question.text)
    return None if view.settings.vlm or is_diagnosis else describe(view, question)


def answer_posed(
    view: EvidenceView, get_judge: GetJudge, question: Question, force: bool, method: Method = Method()
) -> Answer:
    """From the first of these that fits: a refusal, a comparison of places, the worksheet, or the examiner."""
    signals = (name for concept in question.concepts for name in view.ontology.concepts[concept].signals)
    statuses = {name: finding_of(view, name).status for name in signals}
    blank = Answer(question=question.text, options=question.options, concepts=question.concepts, signals=statuses)
    if question.asks_category and not question.place.obstacle:  # not even when forced
        answer = decline_category(view, blank)
    elif (refused := _refuse(view, question, blank)) and not force:
        answer = with_look(view, question, refused)
    elif question.place.across and not question.options:
        answer = _compare_places(view, question, blank)
    elif question.request and question.request.request.dissects and not question.options:
        answer = answer_dissection(view, question, blank)
    else:
        is_settled = question.is_measured or _is_for_the_user(view, question, force)
        judge = MeasuredJudge(view) if is_settled else get_judge(view)
        blank = blank.updated(examiner=judge.name, reason=refused and refused.reason)
        may_grade = judge.name == MeasuredJudge.name and not refused
        graded = answer_on_grade(view, question, force, blank) if may_grade else None
        answer = graded or _examine(view, judge, question, blank, force, method)
    return shortened(answer)


def _asked_signals(question: Question) -> list[str]:
    return question.concept.signals if question.concept and not question.request else []


def _refuse(view: EvidenceView, question: Question, blank: Answer) -> Answer | None:
    """The answer to what cannot be answered as it is put, whoever the examiner is."""
    if question.place.obstacle:
        return blank.as_declined(question.place.obstacle)
    if question.place.across and question.options:
        return blank.as_declined("Options are not weighed piece by piece.", "Ask it without options.")
    if question.request and question.unused:
        return _decline(view, _with_suggestions(view, blank), asks_more(question))
    refused, status, own = question.refusal, view.findings["tumor"].status, _asked_signals(question)
    if not refused or (refused.needs_tumor and status == "absent"):
        return None
    if refused.is_elsewhere:
        return blank.as_declined(refused.reason, refused.help)
    if not view.settings.stain.is_he and set(question.concepts[:1]) & set(OF_STAINS):
        reason = f"That is not measured on this slide, whose stain is {view.settings.stain_name}."
        return blank.as_declined(reason, "Ask for its positive share or its H-score.")
    known = state(view, Claim(signal="tumor")).reason if own == ["tumor"] else ""
    if refused.needs_tumor and status == "unknown":
        answer = blank.updated(settled_by_tumor_word=True)
        return _decline(view, answer, refused.reason, f"{known} {TUMOR_WORD}", ["tumor"])
    return _decline(view, blank, refused.reason, f"{known} {refused.help}".strip(), own)


def _compare_places(view: EvidenceView, question: Question, blank: Answer) -> Answer:
    found = answer_by_place(view, question)
    answer = _resting_on(view, blank, found.claims).updated(caliper=None)
    if found.answered:
        evidence = {item.id: item for claim in found.claims for item in claim.evidence}
        return answer.updated(answer=found.lead, evidence=evidence.values())
    if answer.settled_by_tumor_word:
        return _decline(view, answer, found.lead, TUMOR_WORD, ["tumor"])
    return answer.as_declined(found.lead)


def _examine(
    view: EvidenceView, judge: Judge, question: Question, blank: Answer, force: bool, method: Method
) -> Answer:
    """Retrieve the evidence, and have the judge weigh the choices on it or write an open answer."""
    answer = blank.updated(reason=blank.reason or judge.objection(question))
    if answer.reason and not force:
        resting = _resting_on(view, blank, judge.claims(question, *question.choices)).updated(claims=(), caliper=None)
        return with_look(view, question, _decline_on_objection(view, question, resting, answer.reason))
    items = [whole_slide(view)]
    if not question.is_measured:
        found = method.retrieve(view, answer.signals if question.choices else _asked_signals(question))
        items += best_available(view, answer.signals) if answer.reason and not found else found
    if question.choices:
        return _vote(view, judge, question, items, method, force, answer)
    if (text := judge.compose(question, items)) is None:
        return _decline(view, answer.updated(unparsed_replies=1), *UNREADABLE, answer.signals)
    claims, evidence = judge.claims(question), tuple(as_evidence(view, item) for item in items)
    if question.request and claims[0].measurement and claims[0].evidence:
        evidence = claims[0].evidence[:1]
    if look := question.request and question.request.request.look:
        evidence += look_evidence(view, look)
    return _resting_on(view, answer, claims).updated(answer=text, evidence=evidence, look=look)


def _decline_on_objection(view: EvidenceView, question: Question, answer: Answer, reason: str) -> Answer:
    """Decline for the examiner's reason, and say what would help."""
    if reason.startswith((ASKS_MORE, UNKNOWN_TOPIC)):
        answer = _with_suggestions(view, answer)
    if answer.settled_by_tumor_word:
        return _decline(view, answer, reason, TUMOR_WORD, ["tumor"])
    advice = OWN_FINDING if question.concepts else "Ask about a tissue, a finding or a size."
    return _decline(view, answer, reason, "" if question.request else advice, _asked_signals(question))


def _with_suggestions(view: EvidenceView, answer: Answer) -> Answer:
    return answer.updated(suggestions=suggestions(answer.question, stain=view.settings.stain))


def _vote(
    view: EvidenceView, judge: Judge, question: Question, items: list[Item], method: Method, force: bool, blank: Answer
) -> Answer:
    choice, answer = put_to_vote(view, judge, question, [one for one in items if one.level in method.branches], blank)
    if choice is None and "global" not in method.branches:
        choice, answer = put_to_vote(view, judge, question, items[:1], answer)
    if choice is None:
        return _decline(view, answer, *UNREADABLE, answer.signals)
    claims = judge.claims(question, choice)
    if question.is_closed and not force and any(one.measurement and one.verdict == "unverifiable" for one in claims):
        return _resting_on(view, blank, claims).as_declined(" ".join(claim.reason for claim in claims))
    answer = _resting_on(view, answer, claims)
    if not answer.reason and any(one.verdict != "supported" and not one.measurement for one in claims):
        if not force:  # a vote can put an earned status in doubt, but it earns none
            shown = [signal for item in answer.evidence if item.probabilities for signal in item.signals]
            return _decline(view, answer, OUTVOTED, "", shown)
        answer = answer.updated(reason=OUTVOTED)
    if len(items) == 1:  # no anchor shows a finding that rests on a count
        counted = [item for one in claims if not one.measurement for item in one.evidence if item.level == "patch"]
        answer = answer.updated(evidence=[*answer.evidence, *counted])
    if answer.reason:
        why = sentences(answer.reason)[0].rstrip(".")
        return answer.updated(answer=f"{answer.answer[:-1]} (forced; {why[0].lower()}{why[1:]})")
    return answer.updated(answer=f"{answer.answer} {judge.explain(question, choice)}")


def _resting_on(view: EvidenceView, answer: Answer, claims: Sequence[CheckedClaim]) -> Answer:
    unsettled = [claim for claim in claims if claim.verdict == "unverifiable"]
    needs_tumor = any(one.finding == "tumor" for one in unsettled)
    needs_tumor |= any(definitions()[name].needs_tumor for one in unsettled for name in one.measurements)
    return answer.updated(
        claims=claims,
        measurements=tuple(dict.fromkeys(name for claim in claims for name in claim.measurements)),
        caliper=next((claim.caliper for claim in claims if claim.caliper), None),
        provisional=any(claim.provisional for claim in claims),
        settled_by_tumor_word=needs_tumor and view.findings["tumor"].status == "unknown",
    )


def _decline(view: EvidenceView, answer: Answer, reason: str, advice: str = "", signals: Iterable[str] = ()) -> Answer:
    """With places to look for the signals, and the answer's suggestions in place of the advice."""
    if answer.suggestions:
        advice = f"Did you mean: {' or '.join(f'“{one}”' for one in answer.suggestions)}"
    if not (evidence := places_to_look(view, signals)):
        advice = advice.replace("Look at the fields offered and enter", "Enter")
        advice = advice.replace("Look at the fields offered and say", "Say")
    return answer.as_declined(reason, advice).updated(evidence=evidence)
