"""Checking a pasted statement against a bank."""

from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...language import parse_statement
from ..check import overall
from .classifiers import make_classifiers
from .inference import make_relate
from .records import Verification
from .scores import score
from .verifiers import check_logic, check_with_notes, describe_polls, poll
from .zoo import DEFAULT_ZOO, Zoo

LONGEST_STATEMENT = 10_000
MOST_CLAIMS = 300


def verify(bank: Bank, statement: str, monitor: Monitor, *, zoo: Zoo = DEFAULT_ZOO) -> Verification:
    """Give each claim a verdict, and keep the result in the bank if that can be written to."""
    view, statement = bank.view, statement.strip()
    check_length(statement, "statement")
    parsed, relate = parse_statement(view.ontology, statement), make_relate(zoo, monitor)
    check_size(len(parsed), "statement")
    claims = [check_with_notes(view, claim, relate) for claim in parsed]
    polls = poll(view, claims, make_classifiers(bank, zoo, monitor))
    result = Verification(
        statement=statement,
        region=bank.region,
        verdict=overall(claims),
        claims=tuple(claims),
        witnesses=describe_polls(view, polls),
        scores=score(check_logic(view, claims, relate), (), polls),
    )
    if bank.writable:
        bank.store.append("verification", result)
    return result


def verifications(bank: Bank) -> list[Verification]:
    """Those kept in the bank, oldest first."""
    return bank.store.entries("verification", Verification)


def check_length(text: str, what: str) -> None:
    if not text.strip():
        raise SlideBankError(f"The {what} is empty.")
    if len(text) > LONGEST_STATEMENT:
        raise SlideBankError(f"The {what} is longer than the limit of {LONGEST_STATEMENT:,} characters.")


def check_size(claims: int, what: str) -> None:
    if claims > MOST_CLAIMS:
        raise SlideBankError(f"The {what} makes more than {MOST_CLAIMS} claims; check it in parts.")
