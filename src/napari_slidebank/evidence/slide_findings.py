"""A view's findings: the model's, as the user's edits and reviews have changed them, and what says so."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..bank.records import Finding, Impression
from ..tissue.foci import find_foci
from ..tissue.tumor import models_status
from ..vocabulary.measurements import confirmable
from ..vocabulary.morphology import morphology
from ..vocabulary.stains import UNLABELED
from .carried import whose_outline
from .findings import (
    NOT_ASSESSED,
    SlideFinding,
    best_first,
    find_by_parts,
    find_on_slide,
    no_field_resembles,
    none_seen,
    review_slide,
    supporting_patches,
    suspected,
)
from .global_record import square_mm
from .grading import graded_findings
from .tissue_view import TissueView
from .tumor_finding import find_tumor

TAUGHT, LEARNT = "Taught by the user from a few marks.", "Mapped again from the user's edits."
FROM_OTHER_SLIDES = "Mapped with what was taught on other slides."
ONLY_DRAWN = "Only what the user drew is known; the rest was not examined for it."
MOST_UNCONFIRMED = 0.1  # of a signal's area, for that to be more than provisional


def slide_findings(view: TissueView, unreviewed: Callable[[], Mapping[str, SlideFinding]]) -> dict[str, SlideFinding]:
    """`unreviewed` gives the findings without the user's work, to set beside theirs."""
    anchors, card = list(view.anchors.values()), view.grid.card
    record = view.record.model_copy(update={"extents": view.extents})
    findings = {name: find_on_slide(name, anchors, record, card) for name in view.ontology.signals}
    findings |= {name: _only_if_earned(view, findings[name]) for name in view.calls}
    if call := view.tumor_call:
        findings["tumor"] = find_tumor(view, call)
    elif view.settings.vlm and not findings["tumor"].by_user:
        findings["tumor"] = SlideFinding("tumor", "unknown", 0, NOT_ASSESSED)
    if view.work.has_more_than_remarks:
        findings |= {name: _absent_only_if_assessed(view, findings[name], findings) for name in view.tissue_map.signals}
    findings |= {name: _new_places_first(view, findings[name]) for name in view.marks}
    for table, kind in confirmable().items():
        if kind.signal in findings:
            findings[kind.signal] = _with_candidates(view, table, findings[kind.signal])
    if UNLABELED in findings:
        findings[UNLABELED] = SlideFinding(UNLABELED, "unknown", 0, NOT_ASSESSED)
    for review in view.standing_reviews:
        if review.anchor is None:
            findings[review.signal] = review_slide(findings[review.signal], review)
    findings |= graded_findings(view, findings)
    findings |= {name: _with_suspected_rest(view, findings[name]) for name in view.calls}
    findings |= {name: _not_seen(view, findings[name]) for name in {review.signal for review in view.reviews}}
    for name, parts in card.mapped_as.items():
        if name in findings and findings[name].reason == NOT_ASSESSED:
            by_parts = find_by_parts(name, [findings[part] for part in parts if part in findings])
            findings[name] = replace(by_parts, note=findings[name].note)
    edited = {name: said for name in view.tissue_map.signals if view.work.edits and (said := _edits_to(view, name))}
    for name in {review.signal for review in view.reviews if review.status} | edited.keys():
        model = SlideFinding(name, "unknown", 0, "")
        if name != "tumor" or models_status(view.built_map) != "unknown":
            model = unreviewed().get(name, model)
        by_user = findings[name].by_user or (name != "tumor" and findings[name].status != model.status)
        found = replace(findings[name], model_status=model.status, model_confidence=model.confidence)
        findings[name] = replace(found, by_user=by_user)
    return {
        name: replace(found, caveat=_caveat(view, found, edited.get(name, "")), extent=view.extents.get(name))
        for name, found in findings.items()
    }


def _only_if_earned(view: TissueView, found: SlideFinding) -> SlideFinding:
    """The anchors are `present` only where that is earned. Any other call that is not becomes an impression."""
    name, record = found.signal, view.record
    call, extent, label = view.calls[name], view.extents[name], view.label(name).lower()
    if found.status == "present" or (found.status == "absent" and (call.is_absent or _is_painted_over(view, name))):
        return found
    is_suspected = extent.foci or call.is_suspected
    if is_suspected:
        impression: Impression | None
        impression, reason = suspected(record, extent.area_mm2, is_pattern=name in view.pattern_calls)
    else:
        impression, reason = none_seen(record, label, no_field_resembles(record, label))

    def is_open(own: Finding) -> bool:
        is_cleared = own.by_user or (is_suspected and own.impression == "none_seen")
        return own.status == "unknown" and bool(own.patches) and not is_cleared

    cited = tuple(one for one in best_first(name, view.anchors.values()) if is_open(one.findings[name]))
    # Without a suspicion they are only places to look, and so are those that fall far short of the best.
    likely = [one for one in cited if one.finding(name).confidence >= cited[0].finding(name).confidence / 2]
    evidence = supporting_patches(name, likely) if is_suspected else ()
    return SlideFinding(name, "unknown", 0, reason, cited, evidence, impression=impression)


def _with_suspected_rest(view: TissueView, found: SlideFinding) -> SlideFinding:
    """A Yes in a field, or a stroke, makes a signal present. It does not vouch for all that the model has mapped."""
    name, call = found.signal, view.calls[found.signal]
    if found.status != "present" or not found.by_user or call.is_present or call.confirmed:
        return found
    mapped = view.patterns.mask(name) if name in view.pattern_calls else view.tissue_map.mask(name)
    rest = mapped & ~view.strokes.paint.showing(name)
    fields = [anchor for anchor in found.anchors if not view.is_drawn_in(anchor, name)]
    for anchor in fields:
        rest[view.grid.squares(anchor.box)] = False
    if np.count_nonzero(rest) <= MOST_UNCONFIRMED * np.count_nonzero(mapped):
        return found
    suspected_mm2 = round(int(np.count_nonzero(rest)) * view.grid.square_mm2, 4)
    seen = f"Confirmed in {len(fields)} field{'s' if len(fields) > 1 else ''}."
    return replace(found, reason=seen if fields else "Drawn by the user.", suspected_mm2=suspected_mm2)


def _new_places_first(view: TissueView, found: SlideFinding) -> SlideFinding:
    """The user knows their own marks, and needs to see what was learnt from them."""
    if found.status != "present":
        return found
    marks = view.marks[found.signal]
    anchors = sorted(found.anchors, key=lambda anchor: bool(marks[view.grid.squares(anchor.box)].any()))
    return replace(found, anchors=tuple(anchors), evidence=supporting_patches(found.signal, anchors))


def _not_seen(view: TissueView, found: SlideFinding) -> SlideFinding:
    """The user's No in the fields of a guided look. It is no `absent`, since they are a sample."""
    looked = (anchor for anchor in view.anchors.values() if anchor.origin == "look")
    count = sum(anchor.finding(found.signal).status == "absent" for anchor in looked)
    if not count or found.status != "unknown" or found.by_user:
        return found
    said = f"Not seen by the user in {count} field{'s' if count > 1 else ''}."
    if found.impression:
        return replace(found, reason=f"{said} Elsewhere: {found.reason[0].lower()}{found.reason[1:]}")
    return replace(found, reason=f"{said} The rest was not examined for it.")


def _is_painted_over(view: TissueView, signal: str) -> bool:
    """Whether the user has given another class to every focus of it in this tissue."""
    if signal in view.pattern_calls:
        return False
    painted, had = view.tissue_map.painted, (find_foci(view.model_map, signal) > 0) & view.tissue_map.tissue
    return painted is not None and bool(had.any() and painted[had].all())


def _with_candidates(view: TissueView, table: str, found: SlideFinding) -> SlideFinding:
    if count := len(view.confirmed[table]):
        return replace(found, reason=f"{count} confirmed.", note=f"{count} confirmed.")
    if view.build.tables.card(table) and found.status == "unknown":
        return replace(found, reason="Candidates were looked for, and none is confirmed.")
    return found


def _absent_only_if_assessed(view: TissueView, found: SlideFinding, findings: dict[str, SlideFinding]) -> SlideFinding:
    """`absent` needs a look at all the tissue, by something that knows the signal."""
    name = found.signal
    is_none = found.status == "absent" or (found.impression == "none_seen" and name != "tumor")
    if name in view.pattern_calls or not is_none:
        return found
    kinds = (kind for kind in view.tissue_map.signals if name in view.ontology.lineage(kind)[1:])
    if kind := next((kind for kind in kinds if findings[kind].status == "present"), None):
        return SlideFinding(name, "unknown", 0, f"Not mapped as such, but there is {view.label(kind).lower()}.")
    if name not in view.maps.learnt.signals:
        return SlideFinding(name, "unknown", 0, ONLY_DRAWN)
    if name not in view.built_map.classes and view.learning.is_unlike_lesson:
        return SlideFinding(name, "unknown", 0, "None was found, but this slide is unlike those taught on.")
    return found


def _edits_to(view: TissueView, signal: str) -> str:
    now, before = view.tissue_map, view.maps.reviewed
    was = before.mask_if_mapped(signal) | (signal == "tumor" and before.suspicious)
    gone = view.cut(was & ~now.mask(signal) & ~now.suspicious)
    areas = {"drew": int((now.drawn(signal) & view.strokes.paint.showing(signal)).sum()), "took away": int(gone.sum())}
    done = [f"{verb} {square_mm(squares * view.grid.square_mm2)}" for verb, squares in areas.items() if squares]
    return f"The user {' and '.join(done)}." if done else ""


def _caveat(view: TissueView, found: SlideFinding, edits: str) -> str:
    rest = f"Another {square_mm(found.suspected_mm2)} is only suspected, so its area is provisional."
    return " ".join(filter(None, [*_origins(view, found, edits), rest if found.suspected_mm2 else ""]))


def _origins(view: TissueView, found: SlideFinding, edits: str) -> list[str]:
    """What its map rests on."""
    name, model, learnt = found.signal, view.maps.model, view.maps.learnt
    if name == "tumor" and (carried := whose_outline(view.work.carries)):
        return [carried, edits]
    if name in view.work.taught:
        return [TAUGHT, edits]
    own = "" if found.by_user else view.provenance.caveats.get(name, "")
    if name in view.pattern_calls:
        return [edits, own or ("" if found.by_user else morphology().caveat(name))]
    if name not in view.tissue_map.signals or not view.work.edits:
        return [own]
    if name not in learnt.signals:
        return [edits, ONLY_DRAWN if found.status == "present" else ""]
    is_relearnt = name not in model.signals or (learnt.mask(name) ^ model.mask(name)).any()
    how = LEARNT if view.strokes.marked else FROM_OTHER_SLIDES
    return [edits, how if is_relearnt else "", own]
