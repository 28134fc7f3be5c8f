"""The scores that the user has confirmed on a grading worksheet, and the findings that follow from them."""

from collections.abc import Mapping
from typing import NamedTuple

from ..bank.work import Grading
from ..vocabulary.grades import SCORES, schemes
from .findings import SlideFinding
from .map_view import MapView

ON_WORKSHEET = "Confirmed by the user on the worksheet."


class Confirmed(NamedTuple):
    score: int
    proposed: int | None  # at that time
    step: int  # its place in the log


def graded_tissue(view: MapView) -> str | None:
    """The WKT of the region in view, or else of the one that the build examined. None is the whole slide."""
    return view.region_wkt or view.settings.region


def confirmed_parts(view: MapView, scheme: str) -> dict[str, Confirmed]:
    """A tumor's grade is not that of each of its regions, so a score holds only for the tissue that it was given to."""
    within, parts = graded_tissue(view), dict[str, Confirmed | None]()
    for index, step in view.work.of_kind(Grading).items():
        if (step.scheme, step.within) == (scheme, within):
            for name, score in step.scores.items():
                parts[name] = Confirmed(score, step.proposed.get(name), index) if score else None
    return {name: found for name in schemes()[scheme].parts if (found := parts.get(name))}


def confirmed_scores(view: MapView, scheme: str) -> dict[str, int]:
    return {name: one.score for name, one in confirmed_parts(view, scheme).items()}


def confirmed_scheme(view: MapView) -> str | None:
    """The one in which a score of this tissue was last confirmed. A finished worksheet comes first."""
    ranks = {
        name: (len(parts) == len(scheme.parts), max(one.step for one in parts.values()))
        for name, scheme in schemes().items()
        if (parts := confirmed_parts(view, name))
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def graded_findings(view: MapView, findings: Mapping[str, SlideFinding]) -> dict[str, SlideFinding]:
    """A later review overrules the worksheet, but a No in one field does not. Without tumor, nothing is graded."""
    if not (name := confirmed_scheme(view)) or findings["tumor"].status == "absent":
        return {}
    scheme, parts, scores = schemes()[name], confirmed_parts(view, name), confirmed_scores(view, name)
    calls = {
        signal: (one.score == SCORES[-1], one.step, f"{scheme.parts[part].label} scores {one.score} of {SCORES[-1]}.")
        for part, one in parts.items()
        if (signal := scheme.parts[part].signal)
    }
    if grade := scheme.grade(scores):
        last, said = max(one.step for one in parts.values()), f"{scheme.describe(scores)}."
        calls |= {one.signal: (number == grade, last, said) for number, one in enumerate(scheme.grades, 1)}
    standing = view.standing_by_step.items()
    reviewed = {
        one.signal: index for index, one in standing if one.status == "present" or (one.status and not one.anchor)
    }
    graded = {}
    for signal, (is_present, step, said) in calls.items():
        if signal in findings and reviewed.get(signal, -1) < step:
            note = f"{said} {findings[signal].note}".strip()
            graded[signal] = SlideFinding(
                signal, "present" if is_present else "absent", 1, ON_WORKSHEET, by_user=True, note=note
            )
    return graded
