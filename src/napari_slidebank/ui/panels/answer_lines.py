"""Answers, checked claims and the evidence behind them, as lines to unfold and click."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from ...answer.check import Evidence
from ...answer.panel import CheckedClaim, LogNode, PanelAnswer, log_tree
from ...answer.records import Answer, Clause
from ...core.boxes import Pixels
from ...evidence.colors import STATUS_COLORS
from ...evidence.view import EvidenceView
from ..controls import Action, hex_color
from ..outline import Line, Picture
from ..selection import Place, Selection, select_evidence
from ..workspace import Workspace

BRANCHES = {"global": "Whole slide", "anchor": "Anchors", "patch": "Patches"}
MOST_PICTURES = 7
VERDICT_COLORS = {
    "supported": "#009e73",
    "contradicted": "#d55e00",
    "unverifiable": hex_color(STATUS_COLORS["unknown"]),
}


def select_answer(answer: Answer) -> Selection:
    title = answer.question
    if answer.declined:
        title = "Places to look" if answer.evidence else ""
    signals = dict.fromkeys(filter(None, [answer.look, *answer.signals]))
    return select_evidence(title, answer.evidence, signals, answer.caliper)


def select_clause(answer: Answer, clause: Clause) -> Selection:
    """Accept and Reject then apply to what the clause names."""
    cited = [one for one in answer.evidence if one.id == clause.patch]
    return replace(select_evidence(clause.text, cited), signals=(clause.signal,) if clause.signal else ())


def pictures_of(workspace: Workspace, selection: Selection) -> list[Picture]:
    def read(place: Place) -> Pixels | None:
        return place.thumbnail(workspace.view, workspace.slide) if workspace.view else None

    return [
        Picture(cache(partial(read, place)), partial(workspace.selected.emit, replace(selection, start=i, jump=True)))
        for i, place in enumerate(selection.places[:MOST_PICTURES])
    ]


def claim_line(workspace: Workspace, claim: CheckedClaim) -> Line:
    signals = [claim.signal] if claim.signal else []
    selection = select_evidence(f"{claim.reading}: {claim.verdict}", claim.evidence, signals, claim.caliper)
    link = "where to look" if claim.verdict == "unverifiable" else "show"
    links: dict[str, Action] = {link: partial(workspace.selected.emit, selection)} if claim.evidence else {}
    reading = f"{claim.reading.rstrip('.')}. "
    text = f"Read as “{reading[:-2]}”. " + claim.reason.removeprefix(reading)
    pictures = pictures_of(workspace, selection)
    return Line(text, claim.verdict.capitalize(), links, color=VERDICT_COLORS[claim.verdict], pictures=pictures)


def answer_details(workspace: Workspace, view: EvidenceView, answer: Answer) -> list[Line]:
    """Its method and error rates, and how it was reached."""
    lines = [Line(answer.details)] if answer.details else []
    if isinstance(answer, PanelAnswer):
        lines.append(Line("", "How the panel decided", children=_log_lines(workspace, log_tree(answer))))
    return lines + _trace_lines(workspace, view, answer)


def _log_lines(workspace: Workspace, nodes: Sequence[LogNode]) -> list[Line]:
    lines = []
    for node in nodes:
        links: dict[str, Action] = {}
        if node.evidence:
            links["show"] = partial(workspace.selected.emit, select_evidence(node.label, [node.evidence]))
        lines.append(Line(node.value, node.label, links, _log_lines(workspace, node.children)))
    return lines


def _evidence_lines(workspace: Workspace, selection: Selection, evidence: Sequence[Evidence]) -> list[Line]:
    lines = []
    for item in evidence:
        shown = selection.starting_at(item.id)
        if item.level == "global":
            shown = select_evidence(selection.title, [item], selection.signals, selection.caliper)
        vote = f"Counted for {item.vote} ({item.probabilities.get(item.vote, 0):.0%}). " if item.vote else ""
        link = "show" if item.level == "global" else f"x {item.box.x}, y {item.box.y}"
        text = f"{vote}{item.description} {item.note}".strip()
        lines.append(Line(text, links={link: partial(workspace.selected.emit, shown)}))
    return lines


def _trace_lines(workspace: Workspace, view: EvidenceView, answer: Answer) -> list[Line]:
    """Concepts, their signals, and each branch with its vote and its items."""
    concepts = []
    for name in answer.concepts:
        concept = view.ontology.concepts.get(name)
        signals = [signal for signal in (concept.signals if concept else ()) if signal in answer.signals]
        lines = [_signal_line(workspace, view, answer, signal) for signal in signals]
        concepts.append(Line("", name.replace("_", " "), children=lines, unfolded=len(lines) <= 3))
    measured = [claim.reading.partition(":")[0] for claim in answer.claims if claim.measurements and not claim.signal]
    about = ", ".join(measured or [concept.heading for concept in concepts])
    lines = [Line(about, "Understood as", children=[] if measured else concepts)] if about else []
    for level, heading in BRANCHES.items():
        if items := [item for item in answer.evidence if item.level == level]:
            votes = _shares(answer.branches.get(items[0].level, {}))
            text = ": ".join(filter(None, ["" if level == "global" else f"({len(items)})", votes]))
            lines.append(Line(text, heading, children=_evidence_lines(workspace, select_answer(answer), items)))
    if answer.scores:
        lines.append(Line(f"{_shares(answer.scores)}, by the {answer.examiner} examiner", "Together"))
    return lines


def _signal_line(workspace: Workspace, view: EvidenceView, answer: Answer, signal: str) -> Line:
    status, now, show = answer.signals[signal], view.findings.get(signal), partial(workspace.show_signal, signal)
    shown = now.shown_status.lower() if now and now.status == status else status
    return Line("", links={f"{view.label(signal)}: {shown}": show}, color=hex_color(STATUS_COLORS[status]))


def _shares(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{option} {score:.0%}" for option, score in sorted(scores.items(), key=lambda item: -item[1]))
