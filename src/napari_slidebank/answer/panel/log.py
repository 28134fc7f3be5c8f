"""A result's scores and logs as a tree of plain text, for the dock and the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..check import CheckedClaim, Evidence
from .records import Candidate, FactCheck, PanelAnswer, Poll, Round, Verification


@dataclass(frozen=True)
class LogNode:
    """Labels and values hold text from users and models: show them as plain text."""

    label: str
    value: str = ""
    children: Sequence["LogNode"] = ()
    evidence: Evidence | None = None  # where a click should go

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield "  " * depth + ": ".join(filter(None, [self.label, " ".join(self.value.split())]))
        for child in self.children:
            yield from child.lines(depth + 1)


def log_tree(result: PanelAnswer | Verification) -> list[LogNode]:
    """The top-level nodes, in the order in which the agents worked."""
    if isinstance(result, Verification):
        return [*map(_claim, result.claims), LogNode("Scores", _scores(result.scores, *result.scores))]
    nodes = [LogNode("Task agent", f"{result.expert} expert" if result.expert else "not about the slide")]
    nodes += [LogNode(f"No candidate from {source}", reason) for source, reason in result.abstentions.items()]
    nodes += map(_candidate, result.candidates)
    nodes += [_round(number, one) for number, one in enumerate(result.rounds, 1)]
    if result.claims:
        nodes.append(LogNode("Claims of the answer", "", [_claim(claim) for claim in result.claims]))
    return nodes


def _scores(scores: dict[str, float], *names: str) -> str:
    shown = [f"{name.replace('phi', 'φ')} {scores[name]:.2f}" for name in names if name in scores]
    return ", ".join(shown) or "no score"


def _place(item: Evidence) -> LogNode:
    label = "Whole slide" if item.level == "global" else f"x={item.box.x} y={item.box.y}"
    return LogNode(label, f"{item.note} {item.description}".strip(), evidence=item)


def _fact(fact: FactCheck) -> LogNode:
    passages = [LogNode(f"{passage.source} ({passage.similarity:.2f})", passage.text) for passage in fact.passages]
    return LogNode(fact.claim, f"{fact.score:.2f}. {fact.reason}", passages)


def _poll(poll: Poll) -> LogNode:
    calls = [LogNode(name, "agrees" if call == poll.claimed else "disagrees") for name, call in poll.calls.items()]
    return LogNode(poll.claim, f"polled on {poll.signal}", calls)


def _claim(claim: CheckedClaim) -> LogNode:
    children = (LogNode("Text", claim.text), LogNode("Why", claim.reason), *map(_place, claim.evidence))
    return LogNode(claim.reading, claim.verdict, children, next(iter(claim.evidence), None))


def _candidate(candidate: Candidate) -> LogNode:
    claims, scores = candidate.claims, candidate.scores
    logic = [
        LogNode(claim.reading, f"validity {validity:g}; compatibility {' '.join(f'{value:g}' for value in row)}")
        for claim, validity, row in zip(claims, candidate.logic.validity, candidate.logic.compatibility, strict=True)
    ]
    children = [
        LogNode("Text", candidate.text),
        LogNode("Claims", "", [_claim(claim) for claim in claims]),
        LogNode("Logic agent", _scores(scores, "phi_g", "phi_e", "phi_l"), logic),
        LogNode("Fact agent", _scores(scores, "phi_k"), [_fact(fact) for fact in candidate.facts]),
        LogNode("Consensus agent", _scores(scores, "phi_a", "phi_b", "phi_c"), list(map(_poll, candidate.polls))),
    ]
    return LogNode(f"Candidate from {candidate.source}", _scores(scores, "total"), children)


def _round(number: int, one: Round) -> LogNode:
    opinions = [
        LogNode(f"{o.reviewer.capitalize()} {'endorses' if o.endorses else 'objects'}", o.comment) for o in one.opinions
    ]
    summary = LogNode(f"Summary, led by {one.lead}", one.summary)
    return LogNode(f"Round {number}", "endorsed" if one.endorsed else "not endorsed", [summary, *opinions])
