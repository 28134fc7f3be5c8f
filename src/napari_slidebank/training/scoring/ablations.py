"""The ablations of the papers: each branch, retrieval, and each agent of the panel left out."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...answer.asking import Method
from ...answer.branches import is_left_to_the_network
from ...answer.consensus import WEIGHTS
from ...answer.judge import Item
from ...answer.panel.experts import MEASURED
from ...answer.panel.inference import make_relate
from ...answer.panel.knowledge import KnowledgeBase
from ...answer.panel.panel import review_context, run_panel
from ...answer.panel.records import Candidate, LogicLog
from ...answer.panel.scores import score
from ...answer.panel.summary import deliberate, rank
from ...answer.posing import pose
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from .cases import Case

RANDOM_PATCHES = 32
UNCHECKED: dict[str, dict[str, object]] = {
    "logic": {"logic": LogicLog(compatibility=(), validity=())},
    "fact": {"facts": ()},
    "consensus": {"polls": ()},
}


class Choice(NamedTuple):
    option: str | None  # when forced
    declined: bool  # when not


def random_patches(view: EvidenceView, signals: Iterable[str]) -> list[Item]:
    """In place of retrieval: usable patches drawn evenly from the bank, the same ones at each run."""
    wanted = list(signals)
    usable = [(anchor, patch) for anchor in view.anchors.values() for patch in anchor.patches if patch.usable]
    drawn = random.Random(f"{view.slide.fingerprint}{wanted}").sample(usable, min(RANDOM_PATCHES, len(usable)))
    items = []
    for anchor, patch in drawn:
        readable = (name for name in wanted if name in patch.probabilities or is_left_to_the_network(view, name))
        shown = {name: patch.probabilities.get(name, 0) for name in readable}
        items.append(Item("patch", patch.id, patch.box, patch.description, shown, anchor.id))
    return items


ABLATIONS = {
    **{f"{level}_only": Method(branches=(level,)) for level in WEIGHTS},
    **{f"without_{level}": Method(branches=tuple(one for one in WEIGHTS if one != level)) for level in WEIGHTS},
    f"random_{RANDOM_PATCHES}_patches": Method(retrieve=random_patches),
    **{f"concepts_{count}": Method(concepts=count) for count in range(1, 7)},
}


def panel_choices(
    bank: Bank, case: Case, alone: Choice, experts: dict[str, str], knowledge: KnowledgeBase, monitor: Monitor
) -> dict[str, Choice]:
    """`alone` is the examiner's choice, which stands where no candidate does. `experts` are the other candidates.

    They are verified once, and each ablation sums them up again. A choice that is not endorsed counts as declined.
    """
    view, question = pose(bank.view, case.question, case.options)
    answer = run_panel(bank.within(view.region), question, list(case.options), experts, knowledge, monitor, force=True)
    everyone, relate = answer.candidates, make_relate(knowledge.zoo, monitor)

    def summed_up(candidates: Sequence[Candidate], most: int | None = None, is_reviewed: bool = True) -> Choice:
        brief = review_context(view, question, candidates, relate)
        ranked = rank(candidates, brief)[:most]
        if not is_reviewed:
            return Choice(ranked[0].option, False) if ranked and ranked[0].option else alone
        lead, _, rounds = deliberate(ranked, brief)
        return Choice(lead.option, not rounds[-1].endorsed) if lead and lead.option else alone

    full = summed_up(everyone)
    without = {
        "expert": summed_up([one for one in everyone if one.source == MEASURED]),
        **{agent: summed_up([_rescored(one, blank) for one in everyone]) for agent, blank in UNCHECKED.items()},
        "summarizing": summed_up(everyone, most=1),
        "reasoning": summed_up(everyone, is_reviewed=False),
    }
    choices = {"panel": full} | {f"panel_without_{agent}": one for agent, one in without.items()}
    if answer.expert is None:  # the task agent would turn the question away
        choices = {name: one._replace(declined=True) for name, one in choices.items()}
    return choices | {"panel_without_task": full}


def _rescored(candidate: Candidate, blank: dict[str, object]) -> Candidate:
    one = candidate.model_copy(update=blank)
    return one.model_copy(update={"scores": score(one.logic, one.facts, one.polls)})
