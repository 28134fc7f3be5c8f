"""Checking a statement, and what `ask --panel` shares with it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import SlideBankError
from .app import AsJson, BankPath, InRegion, app, progress_monitor, show

if TYPE_CHECKING:
    from ..answer.panel import CheckedClaim, PanelAnswer, Verification, Zoo

ZooPath = Annotated[Path | None, typer.Option("--zoo", help="A YAML file of models and knowledge to use.")]
ShowLog = Annotated[bool, typer.Option("--log", help="Print every score and log.")]


@app.command()
def verify(
    bank: BankPath,
    statement: Annotated[
        str, typer.Argument(metavar="STATEMENT", help="A sentence or paragraph; - reads it from input.")
    ],
    region: InRegion = None,
    zoo: ZooPath = None,
    log: ShowLog = False,
    as_json: AsJson = False,
) -> None:
    """Check each claim of a statement against the slide."""
    from ..answer.panel import verify as verify_statement
    from ..evidence.bank import Bank

    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig") if statement == "-" else statement
    except UnicodeDecodeError as error:
        raise SlideBankError("The statement is not UTF-8 text; save it as UTF-8.") from error
    with progress_monitor() as monitor:
        result = verify_statement(Bank(bank).within(region), text, monitor, zoo=load_zoo(zoo))
    lines = log_lines(result) if log else [line for claim in result.claims for line in _claim_lines(claim)]
    where = f" within {result.region}" if result.region else ""
    show(result, as_json, "\n".join([f"The statement is {result.verdict}{where}. {result.witnesses}".strip(), *lines]))


def load_zoo(path: Path | None, knowledge: Path | None = None) -> "Zoo":
    from ..answer.panel import Zoo, read_zoo

    zoo = read_zoo(path) if path else Zoo()
    return zoo.model_copy(update={"knowledge": knowledge or zoo.knowledge})


def log_lines(result: "PanelAnswer | Verification") -> list[str]:
    from ..answer.panel import log_tree

    return [line for node in log_tree(result) for line in node.lines()]


def _claim_lines(claim: "CheckedClaim") -> list[str]:
    places = [f"x={item.box.x} y={item.box.y}" for item in claim.evidence if item.level == "patch"][:3]
    lead = "look at" if claim.verdict == "unverifiable" else "see"
    details = [claim.reason, f"{lead} {'; '.join(places)}"] if places else [claim.reason]
    return [f"{claim.verdict:<13} {claim.reading}", *(f"{'':<13} {detail}" for detail in details)]
