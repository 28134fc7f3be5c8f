"""What an answer asks of any examiner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..core.boxes import Box
from ..language import Question
from .check import CheckedClaim, Level


@dataclass(frozen=True)
class Item:
    """One piece of evidence that is weighed alone."""

    level: Level
    id: str
    box: Box
    description: str  # empty for the whole slide
    signals: Mapping[str, float]  # what it was retrieved for, with the probability that it shows it
    anchor: str | None = None


@dataclass(frozen=True)
class Weighing:
    probabilities: Mapping[str, float] | None  # by option; None abstains
    note: str = ""  # anything about it that the trace should say
    is_unparsed: bool = False  # a model's reply could not be read


ABSTAINS = Weighing(None)


class Judge(Protocol):
    @property
    def name(self) -> str:
        """As answers give their examiner."""

    def objection(self, question: Question) -> str | None:
        """Why the evidence cannot answer this, if it cannot."""

    def weigh(self, question: Question, items: Sequence[Item]) -> list[Weighing]:
        """One weighing for each item."""

    def explain(self, question: Question, chosen: str) -> str:
        """What follows the chosen option in the answer."""

    def compose(self, question: Question, items: Sequence[Item]) -> str | None:
        """A short answer to an open question, or None if a model gave none."""

    def claims(self, question: Question, *options: str) -> list[CheckedClaim]:
        """Those that it checked for the options, or without any for its open answer."""
