"""A checked claim, as a line that leads to its tissue."""

from functools import partial

from ...answer.panel import CheckedClaim
from ...evidence.colors import STATUS_COLORS
from ..controls import hex_color
from ..outline import Action, Line
from ..selection import select_evidence
from ..workspace import Workspace
from .trace import pictures_of

VERDICT_COLORS = {
    "supported": "#009e73",
    "contradicted": "#d55e00",
    "unverifiable": hex_color(STATUS_COLORS["unknown"]),
}


def claim_line(workspace: Workspace, claim: CheckedClaim) -> Line:
    signals = [claim.signal] if claim.signal else []
    selection = select_evidence(f"{claim.reading}: {claim.verdict}", claim.evidence, signals, claim.caliper)
    link = "where to look" if claim.verdict == "unverifiable" else "show"
    links: dict[str, Action] = {link: partial(workspace.selected.emit, selection)} if claim.evidence else {}
    reading = f"{claim.reading.rstrip('.')}. "
    text = f"Read as “{reading[:-2]}”. " + claim.reason.removeprefix(reading)
    pictures = pictures_of(workspace, selection)
    return Line(text, claim.verdict.capitalize(), links, color=VERDICT_COLORS[claim.verdict], pictures=pictures)
