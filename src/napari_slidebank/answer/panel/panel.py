"""The panel, in the paper's order: allocate the task, verify each candidate, summarize."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...bank.work import Region
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from ...language import Claim, Question, answers_question, claim_on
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
from .summary import Outcome, ReviewContext, deliberate, quoted, rank
from .verifiers import (
    check_facts,
    check_logic,
    check_with_notes,
    compatibility_matrix,
    describe_polls,
    is_disputed,
    poll,
)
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
        answer = PanelAnswer(**own.model_dump(exclude={"examiner"}))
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
    common: dict[str, Any] = measured.model_dump(include={"question", "options", "concepts", "signals"})
    if question.place.across or (question.place.obstacle and not force):  # no candidate can be checked piece by piece
        return PanelAnswer(**measured.model_dump(exclude={"examiner"}))
    monitor.step("Assigning the question")
    common["expert"] = task = assign(view.ontology, question, knowledge)
    if task is None and not force:
        return declined("The question is not about the slide.", "Ask about its tissue, findings or sizes.", common)
    concept = next(iter(measured.concepts), "")
    if question.refusal and concept != "treatment" and measured.declined:
        return PanelAnswer(**measured.model_dump(exclude={"examiner", *common}), **common)

    texts = texts | ask_models(view, measured, task or "morphology", zoo, monitor)
    drafts = [read_draft(view, question.text, options, source, text) for source, text in texts.items() if text]
    common["abstentions"] = {source: "It gave no answer." for source, text in texts.items() if not text}
    if measured.reason or measured.provisional:
        common["abstentions"][MEASURED] = measured.reason or measured.answer
    else:
        drafts.append(measured_draft(measured))
    if concept == "treatment" and not drafts and not force:
        return without_treatment_model(view, common)

    verifiers = Verifiers(view, knowledge, make_relate(zoo, monitor), make_classifiers(bank, zoo, monitor))
    checked = []
    for done, draft in enumerate(drafts):
        monitor.step("Verifying the candidates", done, len(drafts))
        checked.append(verifiers.check(draft))

    monitor.step("Reviewing the summary")
    brief = review_context(view, question, checked, verifiers.relate)
    ranked = rank(checked, brief)
    common |= {"candidates": ranked, "classifiers": verifiers.classifiers}
    return summarized(view, measured, deliberate(ranked, brief), common)


@dataclass(frozen=True)
class Verifiers:
    """The logic, fact and consensus agents, with what they need."""

    view: EvidenceView
    knowledge: KnowledgeBase
    relate: Relate
    classifiers: list[Classifier]

    def check(self, draft: Draft) -> Candidate:
        check_size(sum(len(claims) for _, claims in draft.sentences), "candidate answer")
        sentences = [
            Sentence(
                text=text, source=draft.source, claims=[check_with_notes(self.view, c, self.relate) for c in claims]
            )
            for text, claims in draft.sentences
        ]
        claims = [claim for sentence in sentences for claim in sentence.claims]
        logic = check_logic(self.view, claims, self.relate)
        facts = check_facts(self.view.ontology, sentences, self.knowledge, self.relate)
        polls = poll(self.view, claims, [one for one in self.classifiers if one.name != draft.source])
        return Candidate(
            source=draft.source,
            text=draft.text,
            option=draft.option,
            sentences=sentences,
            scores=score(logic, facts, polls),
            logic=logic,
            facts=facts,
            polls=polls,
        )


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
