"""The panel, in the paper's order: allocate the task, verify each candidate, summarize."""

from collections.abc import Iterable, Sequence
from functools import partial

from ...bank.work import Region
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from ...language import Claim, Question, claim_on
from ...language.options import answers_question
from ..asking import answer_on_morphology, answer_posed, last_answer
from ..check import CheckedClaim, Evidence, state
from ..measured_judge import MeasuredJudge
from ..posing import annotate_answer, pose
from ..records import Answer
from .classifiers import make_classifiers
from .experts import MEASURED, Draft, ask_models, assign, measured_draft, read_draft
from .inference import Relate, make_relate
from .knowledge import KnowledgeBase
from .records import Candidate, Classifier, PanelAnswer, Sentence
from .scores import score
from .statement import check_length, check_size
from .summary import ReviewContext, deliberate, quoted, rank
from .verifiers import check_facts, check_logic, check_with_notes, compatibility_matrix, describe_polls, poll
from .zoo import DEFAULT_ZOO, Zoo

MOST_CANDIDATES = 10
FOR_TREATMENT = ("tumor", "lymphovascular_invasion", "perineural_invasion", "margin_involvement", "nodal_metastasis")


def ask_panel(
    bank: Bank,
    question: str,
    options: Sequence[str],
    monitor: Monitor,
    *,
    candidates: Sequence[str] = (),
    zoo: Zoo = DEFAULT_ZOO,
    force: bool = False,
    here: Region | None = None,
) -> PanelAnswer:
    """Answer with the panel, and keep the exchange in the bank's conversation if that can be written to.

    `candidates` are pasted answers, which compete with those of the measured examiner and the zoo's models.
    """
    pasted = {f"pasted {number}": text.strip() for number, text in enumerate(filter(str.strip, candidates), 1)}
    if len(pasted) > MOST_CANDIDATES:
        raise SlideBankError(f"Give at most {MOST_CANDIDATES} candidate answers.")
    for text in pasted.values():
        check_length(text, "candidate answer")
    view, posed = pose(bank.view, question, options, previous := last_answer(bank), here)
    offered = [option for option in options if option.strip()]
    # Patterns and grounds are impressions, which make no claim that the panel could check.
    if not pasted and posed.topic != "describe" and (own := answer_on_morphology(view, posed, previous)):
        answer = _as_the_panels(own)
    else:
        knowledge = KnowledgeBase(zoo, monitor)
        answer = run_panel(bank.within(view.region), posed, offered, pasted, knowledge, monitor, force)
    answer = annotate_answer(view, posed, question, answer)
    if bank.writable:
        bank.store.append("answer", answer)
    return answer


def conversation(bank: Bank) -> list[Answer]:
    """Every answer in the bank, oldest first. Those of the panel come back as `PanelAnswer`."""
    return [
        answer if answer.examiner == "panel" else Answer.model_validate(answer.model_dump())
        for answer in bank.store.entries("answer", PanelAnswer)
    ]


def run_panel(
    bank: Bank,
    question: Question,
    options: list[str],
    texts: dict[str, str],
    knowledge: KnowledgeBase,
    monitor: Monitor,
    force: bool,
) -> PanelAnswer:
    view, zoo = bank.view, knowledge.zoo
    measured = answer_posed(view, MeasuredJudge, question, force)
    if question.place.across or (question.place.obstacle and not force):  # no candidate can be checked piece by piece
        return _as_the_panels(measured)
    monitor.step("Assigning the question")
    task, is_on_treatment = assign(view.ontology, question, knowledge), question.concepts[:1] == ("treatment",)
    answer = PanelAnswer(**measured.model_dump(include={"question", "options", "concepts", "signals"}), expert=task)
    if task is None and not force:
        return answer.as_declined("The question is not about the slide.", "Ask about its tissue, findings or sizes.")
    if question.refusal and not is_on_treatment and measured.declined:
        return _as_the_panels(measured, answer)

    texts = texts | ask_models(view, measured, task or "morphology", zoo, monitor)
    drafts = [read_draft(view, question.text, options, source, text) for source, text in texts.items() if text]
    abstentions = {source: "It gave no answer." for source, text in texts.items() if not text}
    if measured.reason or measured.provisional:
        abstentions[MEASURED] = measured.reason or measured.answer
    else:
        drafts.append(measured_draft(measured))
    answer = answer.updated(abstentions=abstentions)
    if is_on_treatment and not drafts and not force:
        return _without_treatment_model(view, answer)

    relate, classifiers, candidates = make_relate(zoo, monitor), make_classifiers(bank, zoo, monitor), []
    for done, draft in enumerate(drafts):
        monitor.step("Verifying the candidates", done, len(drafts))
        candidates.append(_verified(view, draft, knowledge, relate, classifiers))

    monitor.step("Reviewing the summary")
    context = review_context(view, question, candidates, relate)
    lead, summary, rounds = deliberate(ranked := rank(candidates, context), context)
    answer = answer.updated(candidates=ranked, classifiers=classifiers, rounds=rounds)
    if lead is None or (measured.reason and not measured.declined and measured.options and not lead.option):
        # The measured examiner's own word stands: its refusal, its answer, or the choice that was forced on it.
        note = " The reasoning agents endorsed no summary." if ranked else ""
        return _as_the_panels(measured, answer).updated(answer=measured.answer + note)
    return _summarized(view, measured, lead, summary, answer)


def _as_the_panels(measured: Answer, so_far: PanelAnswer | None = None) -> PanelAnswer:
    """The measured examiner's answer, with the panel's log so far."""
    return PanelAnswer(**dict(so_far or ()) | measured.model_dump(exclude={"examiner"}))


def _verified(
    view: EvidenceView, draft: Draft, knowledge: KnowledgeBase, relate: Relate, classifiers: list[Classifier]
) -> Candidate:
    """By the logic, fact and consensus agents."""
    check_size(sum(len(claims) for _, claims in draft.sentences), "candidate answer")
    sentences = [
        Sentence(text=text, source=draft.source, claims=[check_with_notes(view, claim, relate) for claim in claims])
        for text, claims in draft.sentences
    ]
    candidate = Candidate(source=draft.source, text=draft.text, option=draft.option, sentences=sentences)
    logic = check_logic(view, candidate.claims, relate)
    facts = tuple(check_facts(view.ontology, sentences, knowledge, relate))
    polls = tuple(poll(view, candidate.claims, [one for one in classifiers if one.name != draft.source]))
    scores = score(logic, facts, polls)
    return candidate.model_copy(update={"logic": logic, "facts": facts, "polls": polls, "scores": scores})


def review_context(
    view: EvidenceView, question: Question, candidates: Sequence[Candidate], relate: Relate
) -> ReviewContext:
    own = {claim.gist for one in candidates if one.source == MEASURED for claim in one.claims}
    on_topic = answers_question(view.ontology, question)
    return ReviewContext(
        answers=lambda claim: claim.gist in own or on_topic(claim),
        matrix=partial(compatibility_matrix, view.ontology, relate=relate),
        facts=[fact for one in candidates for fact in one.facts],
    )


def _without_treatment_model(view: EvidenceView, answer: PanelAnswer) -> PanelAnswer:
    bearing = [name for name in view.findings if view.ontology.needs_tumor(name) or name == "necrosis"]
    subjects = [Claim(signal=name) for name in bearing if view.findings[name].status != "unknown"]
    if view.record.tumor_diameter_mm:
        subjects.append(claim_on("tumor_diameter"))
    checked = [state(view, one) for one in subjects]
    stated = [claim.reason for claim in checked]
    if unknown := [view.label(name).lower() for name in FOR_TREATMENT if view.findings[name].status == "unknown"]:
        stated.append(f"Not known: {', '.join(unknown)}.")
    reason, findings = "No model in the zoo gives treatment advice.", f"These findings bear on it. {' '.join(stated)}"
    return answer.updated(claims=checked, evidence=_evidence(checked)).as_declined(reason, findings)


def _summarized(
    view: EvidenceView, measured: Answer, lead: Candidate, summary: list[Sentence], answer: PanelAnswer
) -> PanelAnswer:
    """It says what was not verified, and what was not endorsed."""
    claims = [claim for sentence in summary for claim in sentence.claims]
    text, last = " ".join(sentence.text for sentence in summary), answer.rounds[-1]
    if not last.endorsed:
        objections = " ".join(one.comment for one in last.opinions if not one.endorses and not one.strike)
        text = f"Not endorsed by the reasoning agents. {objections} The best candidate ({lead.source}) says: “{text}”"
    elif unverified := [claim.text.rstrip(".") for claim in claims if claim.verdict == "unverifiable"]:
        text += f" Not verified on the slide: {quoted(unverified)}."
    polls = [poll for one in answer.candidates for poll in one.polls if poll.claim in {c.reading for c in claims}]
    witnesses = describe_polls(view, polls)
    # The measured examiner's trace holds its votes, which belong to the answer only where it says the same.
    agrees = not measured.reason and not measured.provisional and last.endorsed and lead.option == measured.option
    covered = {signal for classifier in answer.classifiers for signal in classifier.calls}
    covered |= set(view.built_map.classes)
    mapped = (next((s for s in view.ontology.lineage(c.signal) if s in covered), None) for c in claims if c.signal)
    return answer.updated(
        answer=f"{text} {witnesses}".strip(),
        details=measured.details if lead.source == MEASURED else "",
        option=lead.option,
        scores=measured.scores if agrees else {},
        branches=measured.branches if agrees else {},
        evidence=_evidence(claims, measured.evidence if agrees else ()),
        caliper=next((claim.caliper for claim in claims if claim.caliper), None),
        chosen=lead.source,
        endorsed=last.endorsed,
        disputed=any(len(set(poll.calls.values())) > 1 for poll in polls),
        witnesses=witnesses,
        measurements=tuple(dict.fromkeys(name for claim in claims for name in claim.measurements)),
        claims=claims,
        mapped_signals=tuple(dict.fromkeys(filter(None, mapped))),
    )


def _evidence(claims: Iterable[CheckedClaim], first: Iterable[Evidence] = ()) -> tuple[Evidence, ...]:
    items: dict[str, Evidence] = {}
    for item in [*first, *(item for claim in claims for item in claim.evidence)]:
        items.setdefault(item.id, item)
    return tuple(items.values())
