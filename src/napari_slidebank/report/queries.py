"""From a gap in the report to a morphology query, and to the guided look that may fill it."""

from ..evidence.looks import look_for, look_in
from ..evidence.search.searching import mapped_signal
from ..evidence.view import EvidenceView
from ..vocabulary import definitions
from ..vocabulary.looks import Look, look_named
from .checklist import FieldSpec
from .fields import lacks_tumor


def morphology_query(view: EvidenceView, spec: FieldSpec) -> str:
    looks = [view.ontology.signals[signal].looks_like for signal in spec.shown_by or spec.look_in]
    return spec.query or "; ".join(filter(None, looks[:3])) or spec.label


def is_searchable(view: EvidenceView, spec: FieldSpec) -> bool:
    if spec.measure in definitions():  # no further patch gives a number
        return False
    return bool(spec.shown_by or spec.look_in or spec.query) and not lacks_tumor(view, spec)


def could_settle(view: EvidenceView, spec: FieldSpec) -> bool:
    """Whether the bank's examiner can say anything of the field. If not, patches are only places for the user."""
    still_open = [signal for signal in spec.shown_by if not view.findings[signal].by_user]
    assessed = {signal for anchor in view.anchors.values() for signal in anchor.findings}
    assessed = (assessed | set(view.built_map.classes)) - set(view.work.taught)
    # No further patch settles these.
    assessed -= {
        "tumor",
        *view.pattern_calls,
        *(name for name, call in view.class_calls.items() if not call.is_present),
    }
    return is_searchable(view, spec) and any(view.settings.vlm or signal in assessed for signal in still_open)


def own_map(view: EvidenceView, spec: FieldSpec) -> str | None:
    """The first of a field's signals that is on the map."""
    return next((name for name in spec.shown_by if name in (*view.tissue_map.signals, *view.patterns.names)), None)


def look_of(view: EvidenceView, spec: FieldSpec, query: str) -> Look | None:
    """That of the field's signals, of the tissue that it lies in, or of what its query names, if there is one."""
    if signal := own_map(view, spec):
        return look_for(view, signal)
    if spec.look_in:
        look = look_in(view, spec.look_in)
    elif own := [look_for(view, name) for name in spec.shown_by]:
        are_tumors = all("tumor" in view.ontology.implied_by(name) for name in spec.shown_by)
        look = look_for(view, "tumor") if are_tumors and own.count(own[0]) < len(own) else own[0]
    else:
        signal = mapped_signal(view, query)
        if not (found := look_for(view, signal) if signal else look_named(query)):
            return None
        look = found
    if spec.near_edge and "edge" not in look.names:
        return Look(power=look.power, at={f"{kind} at the edge": [*cues, "edge"] for kind, cues in look.at.items()})
    return look
