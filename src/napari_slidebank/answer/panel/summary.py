"""The summarizing agent, and the three reasoning agents that each check one thing about its summary."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ...language import Claim
from .records import Candidate, FactCheck, Opinion, Round, Sentence

CLASH = 0.2  # of a compatibility or a factual score
MOST_ROUNDS = 3


@dataclass(frozen=True)
class ReviewContext:
    """What the reviewers know besides the summary."""

    answers: Callable[[Claim], bool]  # whether a claim speaks to the question
    matrix: Callable[[Sequence[Claim]], list[list[float]]]
    facts: Sequence[FactCheck]


def review(summary: Sequence[Sentence], brief: ReviewContext) -> tuple[Opinion, ...]:
    return _evidence(summary), _consistency(summary, brief), _relevance(summary, brief)


def _evidence(summary: Sequence[Sentence]) -> Opinion:
    """Does the tissue bear it out?"""
    if wrong := [sentence.text for sentence in summary if is_contradicted(sentence)]:
        return Opinion(
            reviewer="evidence", endorses=False, comment=f"The slide contradicts {quoted(wrong)}", strike=wrong
        )
    verdicts = [claim.verdict for sentence in summary for claim in sentence.claims]
    count = verdicts.count("supported")
    comment = f"The slide supports {count} of its {len(verdicts)} claims."
    return Opinion(reviewer="evidence", endorses=2 * count >= max(len(verdicts), 1), comment=comment)


def _consistency(summary: Sequence[Sentence], brief: ReviewContext) -> Opinion:
    """Can it all be true at once, and of pathology in general? Of two claims that clash, a supported one stays."""
    owned = [(sentence.text, claim) for sentence in summary for claim in sentence.claims]
    matrix = brief.matrix([claim for _, claim in owned])
    clashing = [
        owned[index][0]
        for pair in combinations(range(len(owned)), 2)
        if matrix[pair[0]][pair[1]] <= CLASH
        for index in pair
        if owned[index][1].verdict != "supported"
    ]
    texts = {sentence.text for sentence in summary}
    untrue = {fact.sentence: fact.reason for fact in brief.facts if fact.score <= CLASH and fact.sentence in texts}
    comments = [f"It contradicts itself in {quoted(clashing)}"] if clashing else []
    comments += [f"“{sentence}” {reason}" for sentence, reason in untrue.items()]
    return Opinion(
        reviewer="consistency",
        endorses=not comments,
        comment=" ".join(comments) or "It agrees with itself and with the knowledge base.",
        strike=tuple(dict.fromkeys([*clashing, *untrue])),
    )


def _relevance(summary: Sequence[Sentence], brief: ReviewContext) -> Opinion:
    """Is the question answered, by something that was checked?"""
    answering = [
        c for sentence in summary if not is_contradicted(sentence) for c in sentence.claims if brief.answers(c)
    ]
    if any(claim.verdict == "supported" for claim in answering):
        return Opinion(reviewer="relevance", endorses=True, comment="A supported claim answers the question.")
    comment = (
        "Nothing has verified its answer to the question." if answering else "No sound claim answers the question."
    )
    return Opinion(reviewer="relevance", endorses=False, comment=comment)


def is_contradicted(sentence: Sentence) -> bool:
    return any(claim.verdict == "contradicted" for claim in sentence.claims)


def quoted(texts: Iterable[str]) -> str:
    return " and ".join(f"“{text}”" for text in dict.fromkeys(texts))


class Outcome(NamedTuple):
    lead: Candidate | None  # None where no candidate's answer is left standing
    summary: list[Sentence]
    rounds: list[Round]


def rank(candidates: Sequence[Candidate], brief: ReviewContext) -> list[Candidate]:
    """Those that speak to the question by their total score, then the rest. Ties never go by position."""
    return sorted(
        candidates,
        key=lambda one: (not any(map(brief.answers, one.claims)), -one.scores.get("total", 0), one.text, one.source),
    )


def deliberate(ranked: Sequence[Candidate], brief: ReviewContext) -> Outcome:
    """What any reviewer strikes stays out, even when the other two endorse the summary."""
    struck: set[str] = set()
    rounds: list[Round] = []
    outcome = _summarize(ranked, struck, brief)
    while outcome.lead and len(rounds) < MOST_ROUNDS:
        text = " ".join(sentence.text for sentence in outcome.summary)
        rounds.append(Round(lead=outcome.lead.source, summary=text, opinions=review(outcome.summary, brief)))
        strikes = {sentence for opinion in rounds[-1].opinions for sentence in opinion.strike}
        struck |= strikes
        kept = [sentence for sentence in outcome.summary if sentence.text not in struck]
        if (rounds[-1].endorsed or not strikes) and _answers(kept, outcome.lead, brief):
            return Outcome(outcome.lead, kept, rounds)
        outcome = _summarize(ranked, struck, brief)
    # A last revision has had no review, so nothing of it is given out.
    return Outcome(None, [], rounds)


def _answers(sentences: Sequence[Sentence], source: Candidate, brief: ReviewContext) -> bool:
    return any(brief.answers(claim) for one in sentences if one.source == source.source for claim in one.claims)


def _summarize(ranked: Sequence[Candidate], struck: set[str], brief: ReviewContext) -> Outcome:
    standing = [(one, [sentence for sentence in one.sentences if sentence.text not in struck]) for one in ranked]
    leads = [(one, sentences) for one, sentences in standing if _answers(sentences, one, brief)]
    if not leads:
        return Outcome(None, [], [])
    # An answer that the slide bears out leads before one that it cannot check, whatever their scores.
    lead, own = min(leads, key=lambda pair: not _is_checked(pair[1], brief))
    summary = list(own)
    for other, sentences in standing:
        for sentence in sentences:
            if other is not lead and _adds_to(summary, sentence, brief):
                summary.append(sentence)
    return Outcome(lead, summary, [])


def _is_checked(sentences: Sequence[Sentence], brief: ReviewContext) -> bool:
    return any(brief.answers(claim) and claim.verdict == "supported" for one in sentences for claim in one.claims)


def _adds_to(summary: Sequence[Sentence], sentence: Sentence, brief: ReviewContext) -> bool:
    """It must be new, supported, and compatible with all that is there."""
    said = [claim for one in summary for claim in one.claims]
    if {claim.gist for claim in sentence.claims} <= {claim.gist for claim in said}:
        return False
    if any(claim.verdict != "supported" for claim in sentence.claims):
        return False
    return all(min(row) > CLASH for row in brief.matrix([*said, *sentence.claims])[len(said) :])
