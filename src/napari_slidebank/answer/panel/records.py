"""Verifications and panel answers, as they are returned, printed as JSON and kept in the bank."""

from typing import Literal

from pydantic import Field

from ...bank.records import Record, now
from ..check import CheckedClaim, Verdict
from ..records import Answer

Task = Literal["morphology", "diagnosis", "treatment", "report"]


class Verification(Record):
    statement: str
    region: str | None = None  # that it was checked within
    verdict: Verdict
    claims: tuple[CheckedClaim, ...]
    witnesses: str = ""
    scores: dict[str, float]  # a score that does not exist is left out
    time: str = Field(default_factory=now)


class Sentence(Record):
    """What the summary takes from a candidate, or strikes, as a whole."""

    text: str
    source: str
    claims: tuple[CheckedClaim, ...]


class LogicLog(Record):
    compatibility: tuple[tuple[float, ...], ...]  # G, over the claims in order
    validity: tuple[float, ...]  # V


class Passage(Record):
    source: str
    text: str
    similarity: float = 0


class FactCheck(Record):
    claim: str
    sentence: str
    score: float  # f
    reason: str
    passages: tuple[Passage, ...] = ()


class Classifier(Record):
    name: str
    kind: Literal["built", "taught", "patches", "cells"]  # where its map is, if it has one
    calls: dict[str, bool]  # whether it finds each signal that it covers
    patches: dict[str, dict[str, float]] = {}  # probabilities, by signal and patch id


class Poll(Record):
    """What the classifiers say of one claim."""

    claim: str
    signal: str
    claimed: bool
    calls: dict[str, bool]  # by classifier


class Candidate(Record):
    source: str
    text: str
    option: str | None = None
    sentences: tuple[Sentence, ...] = ()
    scores: dict[str, float] = {}
    logic: LogicLog = LogicLog(compatibility=(), validity=())
    facts: tuple[FactCheck, ...] = ()
    polls: tuple[Poll, ...] = ()

    @property
    def claims(self) -> list[CheckedClaim]:
        return [claim for sentence in self.sentences for claim in sentence.claims]


class Opinion(Record):
    reviewer: str
    endorses: bool
    comment: str
    strike: tuple[str, ...] = ()  # the sentences that it wants out


class Round(Record):
    lead: str  # the source of the candidate that the summary starts from
    summary: str
    opinions: tuple[Opinion, ...]

    @property
    def endorsed(self) -> bool:
        return 2 * sum(opinion.endorses for opinion in self.opinions) > len(self.opinions)


class PanelAnswer(Answer):
    """`scores` stays by option, as in any answer; the agents' scores are on each candidate."""

    examiner: str = "panel"
    expert: Task | None = None  # None for a question that was turned away
    abstentions: dict[str, str] = {}  # why a model gave no candidate
    candidates: tuple[Candidate, ...] = ()  # best first
    classifiers: tuple[Classifier, ...] = ()
    rounds: tuple[Round, ...] = ()
    chosen: str | None = None  # the source of the candidate that leads the summary
    endorsed: bool = False
    disputed: bool = False  # the witnesses disagree on one of its claims
    witnesses: str = ""  # who bears the answer out, and who does not
    mapped_signals: tuple[str, ...] = ()  # what the interpretation map shows
