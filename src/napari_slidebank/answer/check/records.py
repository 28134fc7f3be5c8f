"""A checked claim, as it is returned, printed as JSON and kept in the bank."""

from typing import Literal

from ...bank.records import Point, Record
from ...core.boxes import Box
from ...language import Claim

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
