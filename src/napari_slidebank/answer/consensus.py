"""The level-weighted vote of SlideBank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..evidence.view import EvidenceView
from ..language import Question
from .judge import ABSTAINS, Item, Judge, Weighing
from .records import Answer, Evidence, Level

WEIGHTS: dict[Level, float] = {"global": 0.2, "anchor": 0.4, "patch": 0.4}
KEPT_PER_BRANCH = 5


@dataclass(frozen=True)
class Consensus:
    option: str
    scores: dict[str, float]
    branches: dict[Level, dict[str, float]]
    votes: dict[str, str]  # by id, for the items that were counted


def reach_consensus(options: Sequence[str], weighed: Sequence[tuple[Item, Mapping[str, float]]]) -> Consensus:
    """Ties go to the mean probability, then to the option's text, and never to its position."""
    mean = {option: fmean(probabilities[option] for _, probabilities in weighed) for option in options}

    def best(values: Mapping[str, float]) -> str:
        return min(options, key=lambda option: (-round(values[option], 9), -round(mean[option], 9), option))

    branches: dict[Level, dict[str, float]] = {}
    votes: dict[str, str] = {}
    for level in WEIGHTS:
        ranked = sorted((pair for pair in weighed if pair[0].level == level), key=lambda pair: -max(pair[1].values()))
        choices = {item.id: best(probabilities) for item, probabilities in ranked[:KEPT_PER_BRANCH]}
        votes |= choices
        if choices and level == "global":
            branches[level] = dict(ranked[0][1])
        elif choices:
            branches[level] = {option: fmean(choice == option for choice in choices.values()) for option in options}
    total = sum(WEIGHTS[level] for level in branches)
    scores = {option: sum(WEIGHTS[level] * v[option] for level, v in branches.items()) / total for option in options}
    return Consensus(best(scores), scores, branches, votes)


def put_to_vote(
    view: EvidenceView, judge: Judge, question: Question, items: Sequence[Item], answer: Answer
) -> tuple[str | None, Answer]:
    """The choice that wins, and the answer with it and its trace. There is none where no item could be counted."""
    weighed = list(zip(items, judge.weigh(question, items), strict=True))
    answer = answer.updated(unparsed_replies=answer.unparsed_replies + sum(one.is_unparsed for _, one in weighed))
    if not (counted := [(item, one.probabilities) for item, one in weighed if one.probabilities]):
        return None, answer
    won = reach_consensus(question.choices, counted)
    # Those that abstain are left out, unless they have something to say for it.
    trace = [
        as_evidence(view, item, one, won.votes.get(item.id)) for item, one in weighed if one.probabilities or one.note
    ]
    return won.option, answer.choosing(won.option).updated(scores=won.scores, branches=won.branches, evidence=trace)


def as_evidence(view: EvidenceView, item: Item, weighing: Weighing = ABSTAINS, vote: str | None = None) -> Evidence:
    return Evidence(
        level=item.level,
        id=item.id,
        box=item.box,
        anchor=item.anchor,
        signals=tuple(item.signals),
        description=view.record.summary if item.level == "global" else item.description,
        probabilities=dict(weighing.probabilities or {}),
        vote=vote,
        note=weighing.note,
    )
