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


def _evidence(summary: Sequence[Sentence]) -> Opinion:
    """Does the tissue bear it out?"""
    if wrong := [sentence.text for sentence in summary if _is_contradicted(sentence)]:
        comment = f"The slide contradicts {quoted(wrong)}"
        return Opinion(reviewer="evidence", endorses=False, comment=comment, strike=wrong)
    verdicts = [claim.verdict for sentence in summary for claim in sentence.claims]
    count = verdicts.count("supported")
    comment = f"The slide supports {count} of its {len(verdicts)} claims."
    return Opinion(reviewer="evidence", endorses=2 * count >= max(len(verdicts), 1), comment=comment)


def _consistency(summary: Sequence[Sentence], context: ReviewContext) -> Opinion:
    """Can it all be true at once, and of pathology in general? Of two claims that clash, a supported one stays."""
    owned = [(sentence.text, claim) for sentence in summary for claim in sentence.claims]
    matrix = context.matrix([claim for _, claim in owned])
    pairs = [(owned[i], owned[j]) for i, j in combinations(range(len(owned)), 2) if matrix[i][j] <= CLASH]
    clashing = [text for pair in pairs for text, claim in pair if claim.verdict != "supported"]
    texts = {sentence.text for sentence in summary}
    untrue = {fact.sentence: fact.reason for fact in context.facts if fact.score <= CLASH and fact.sentence in texts}
    comments = [f"It contradicts itself in {quoted(clashing)}"] if clashing else []
    comments += [f"“{sentence}” {reason}" for sentence, reason in untrue.items()]
    comment = " ".join(comments) or "It agrees with itself and with the knowledge base."
    strike = tuple(dict.fromkeys([*clashing, *untrue]))
    return Opinion(reviewer="consistency", endorses=not comments, comment=comment, strike=strike)


def _relevance(summary: Sequence[Sentence], context: ReviewContext) -> Opinion:
    """Is the question answered, by something that was checked?"""
    sound = [sentence for sentence in summary if not _is_contradicted(sentence)]
    if _is_checked(sound, context):
        return Opinion(reviewer="relevance", endorses=True, comment="A supported claim answers the question.")
    answers = any(context.answers(claim) for sentence in sound for claim in sentence.claims)
    comment = "Nothing has verified its answer to the question." if answers else "No sound claim answers the question."
    return Opinion(reviewer="relevance", endorses=False, comment=comment)


def _is_contradicted(sentence: Sentence) -> bool:
    return any(claim.verdict == "contradicted" for claim in sentence.claims)


def quoted(texts: Iterable[str]) -> str:
    return " and ".join(f"“{text}”" for text in dict.fromkeys(texts))


class Outcome(NamedTuple):
    lead: Candidate | None  # None where no candidate's answer is left standing
    summary: list[Sentence]
    rounds: list[Round]


def rank(candidates: Sequence[Candidate], context: ReviewContext) -> list[Candidate]:
    """Those that speak to the question by their total score, then the rest. Ties never go by position."""
    by_score = sorted(candidates, key=lambda one: (-one.scores.get("total", 0), one.text, one.source))
    return sorted(by_score, key=lambda one: not any(map(context.answers, one.claims)))


def deliberate(ranked: Sequence[Candidate], context: ReviewContext) -> Outcome:
    """What any reviewer strikes stays out, even when the other two endorse the summary."""
    struck: set[str] = set()
    rounds: list[Round] = []
    outcome = _summarize(ranked, struck, context)
    while outcome.lead and len(rounds) < MOST_ROUNDS:
        said, text = outcome.summary, " ".join(sentence.text for sentence in outcome.summary)
        opinions = _evidence(said), _consistency(said, context), _relevance(said, context)
        rounds.append(Round(lead=outcome.lead.source, summary=text, opinions=opinions))
        strikes = {sentence for opinion in rounds[-1].opinions for sentence in opinion.strike}
        struck |= strikes
        kept = [sentence for sentence in outcome.summary if sentence.text not in struck]
        if (rounds[-1].endorsed or not strikes) and _answers(kept, outcome.lead, context):
            return Outcome(outcome.lead, kept, rounds)
        outcome = _summarize(ranked, struck, context)
    # A last revision has had no review, so nothing of it is given out.
    return Outcome(None, [], rounds)


def _answers(sentences: Sequence[Sentence], source: Candidate, context: ReviewContext) -> bool:
    return any(context.answers(claim) for one in sentences if one.source == source.source for claim in one.claims)


def _summarize(ranked: Sequence[Candidate], struck: set[str], context: ReviewContext) -> Outcome:
    standing = [(one, [sentence for sentence in one.sentences if sentence.text not in struck]) for one in ranked]
    leads = [(one, sentences) for one, sentences in standing if _answers(sentences, one, context)]
    if not leads:
        return Outcome(None, [], [])
    # An answer that the slide bears out leads before one that it cannot check, whatever their scores.
    lead, own = min(leads, key=lambda pair: not _is_checked(pair[1], context))
    summary = list(own)
    for other, sentences in standing:
        for sentence in sentences:
            if other is not lead and _adds_to(summary, sentence, context):
                summary.append(sentence)
    return Outcome(lead, summary, [])


def _is_checked(sentences: Sequence[Sentence], context: ReviewContext) -> bool:
    return any(context.answers(claim) and claim.verdict == "supported" for one in sentences for claim in one.claims)


def _adds_to(summary: Sequence[Sentence], sentence: Sentence, context: ReviewContext) -> bool:
    """It must be new, supported, and compatible with all that is there."""
    said = [claim for one in summary for claim in one.claims]
    if {claim.gist for claim in sentence.claims} <= {claim.gist for claim in said}:
        return False
    if any(claim.verdict != "supported" for claim in sentence.claims):
        return False
    return all(min(row) > CLASH for row in context.matrix([*said, *sentence.claims])[len(said) :])
