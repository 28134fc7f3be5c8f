"""The ablations of WSI-Agents: the panel's choice with each of its agents left out."""

from collections.abc import Sequence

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
from .cases import Case
from .results import Choice

UNCHECKED: dict[str, dict[str, object]] = {
    "logic": {"logic": LogicLog(compatibility=(), validity=())},
    "fact": {"facts": ()},
    "consensus": {"polls": ()},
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
