"""Checked claims and answers, as they are returned, printed as JSON and kept in the bank."""

from typing import Any, Literal, Self

from pydantic import Field

from ..bank.records import Point, Record, Status, now
from ..bank.work import Region
from ..core.boxes import Box
from ..language import Claim

Level = Literal["global", "anchor", "patch"]
Verdict = Literal["supported", "contradicted", "unverifiable"]


class Evidence(Record):
    level: Level
    id: str
    box: Box
    anchor: str | None = None
    signals: tuple[str, ...] = ()
    description: str = ""
    probabilities: dict[str, float] = {}  # by option
    vote: str | None = None
    note: str = ""


class CheckedClaim(Claim):
    """`text` is the clause as typed, which the items of a list share; `reading` is what it was taken to mean."""

    reading: str
    verdict: Verdict
    reason: str
    details: str = ""  # its method, caveats and error rates, some of which `reason` gives too
    evidence: tuple[Evidence, ...] = ()  # of an unverifiable claim: only places to look
    caliper: tuple[Point, Point] | None = None
    probability: float | None = None  # that it holds, for weighing options; None where nothing has assessed it
    finding: str | None = None  # the signal whose finding decided it
    measurements: tuple[str, ...] = ()  # the names of those that did
    provisional: bool = False  # its figure rests on what nobody has confirmed


class Clause(Record):
    """Some words of a description, and the patch that shows them."""

    text: str  # as they stand in the answer
    signal: str | None
    basis: str  # the figure behind them
    patch: str
    box: Box


class Answer(Record):
    question: str
    read_as: str | None = None  # the question as it was answered, where that is not as it was typed
    options: tuple[str, ...] = ()
    region: str | None = None  # the name of the one that it was asked of
    within: str | None = None  # that region as WKT, where the bank does not hold it: the screen, or a piece
    answer: str = ""  # one or two sentences
    details: str = ""  # the method, caveats and error rates, which unfold below it
    option: str | None = None
    declined: bool = False
    reason: str | None = None  # why it declined, or would have without `force`
    provisional: bool = False  # its figure rests on what nobody has confirmed
    settled_by_tumor_word: bool = False  # it is declined or provisional for want of knowing whether there is tumor
    scheme: str | None = None  # of the grading worksheet that it was read from
    concepts: tuple[str, ...] = ()
    measurements: tuple[str, ...] = ()  # the names of those that it used
    claims: tuple[CheckedClaim, ...] = ()  # that the answer makes, or that stand in its way
    clauses: tuple[Clause, ...] = ()  # of a description
    explains: str | None = None  # the signal whose features an answer to "Why?" gives
    suggestions: tuple[str, ...] = ()  # questions like a declined one that can be answered
    signals: dict[str, Status] = {}
    scores: dict[str, float] = {}
    branches: dict[Level, dict[str, float]] = {}
    evidence: tuple[Evidence, ...] = ()  # of a declined answer: only places to look
    look: str | None = None  # the signal that the user can call in those places, which are its guided look
    least_share: float | None = None  # of tumor cells, in percent, where it outlines an area to macrodissect
    caliper: tuple[Point, Point] | None = None
    for_a_model: bool = False  # it is declined, and a vision-language model could be asked
    examiner: str = "measured"
    unparsed_replies: int = 0  # of the model, each of which cost one item
    time: str = Field(default_factory=now)

    def updated(self, **fields: Any) -> Self:
        return type(self)(**dict(self) | fields)

    def as_declined(self, reason: str, advice: str = "") -> Self:
        return self.updated(answer=f"Cannot tell. {reason} {advice}".strip(), declined=True, reason=reason, option=None)

    def choosing(self, choice: str) -> Self:
        """With one of its options, or yes or no, as its text so far."""
        text = (choice if self.options else choice.capitalize()).rstrip(".")
        return self.updated(answer=f"{text}.", option=choice if self.options else None)

    @property
    def asked_of(self) -> str | Region | None:
        return Region(name=self.region or "", geometry=self.within) if self.within else self.region
