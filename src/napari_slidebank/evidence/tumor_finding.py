"""Tumor's finding for all the tissue in a view: the user's word, or else the model's impression."""

from dataclasses import replace

from ..bank.records import ABSENT_UNDER, JUDGED_FOR_ABSENT, Anchor, Impression, Status, TumorCall
from ..tissue.foci import find_foci
from ..tissue.ranking import FIELDS
from ..tissue.tumor import MOST_NECROSIS, models_status
from .findings import UNCONFIRMED, SlideFinding, no_field_resembles, none_seen, supporting_patches, suspected
from .global_record import mapped_in
from .tissue_view import TissueView


def find_tumor(view: TissueView, call: TumorCall) -> SlideFinding:
    status, extent = view.tumor_status, view.record.extents["tumor"]
    is_drawn = bool(view.tissue_map.drawn("tumor").any())
    anchors = ranked_anchors(view, call)
    confirmed = [anchor for anchor in anchors if anchor.shows("tumor")]
    is_confirmed = is_drawn or any(anchor.findings["tumor"].by_user for anchor in confirmed)
    if is_confirmed or view.tumor_word == "present" or (status == "present" and extent.foci):
        found = _cited("present", mapped_in(extent), confirmed or _to_inspect(anchors))
    elif status == "absent" and (view.tumor_word or view.record.judged_fraction >= JUDGED_FOR_ABSENT):
        found = _cited("absent", _none_seen(view), [one for one in anchors if one.findings["tumor"].status == status])
    elif status == "present" and _is_all_relabelled(view):
        return SlideFinding("tumor", "absent", 1, "No focus of it is left.", by_user=True)
    else:
        impression, reason = _impression(view)
        return replace(_cited("unknown", reason, _to_inspect(anchors)), impression=impression)
    if is_confirmed or found.status != models_status(view.built_map):
        # The user's word on a slide does not say in which region the tumor lies; the map does.
        by_user = is_confirmed or not view.region
        return replace(found, by_user=by_user, confidence=1 if by_user else extent.peak)
    confidence = call.probability if found.status == "present" else 1 - call.probability
    return replace(found, confidence=round(confidence, 3), calibrated=not view.region)


def _is_all_relabelled(view: TissueView) -> bool:
    """Whether the user has taken off the map all the tumor that it showed in this tissue."""
    had = view.cut(find_foci(view.model_map, "tumor") > 0)
    is_gone = had.any() and not view.maps.for_anchors.mask("tumor")[had].any()
    return bool(is_gone and view.record.judged_fraction >= JUDGED_FOR_ABSENT)


def ranked_anchors(view: TissueView, call: TumorCall) -> list[Anchor]:
    """Those that the user has confirmed, then the mapper's fields, the most suspicious first, then other tumor."""

    def order(anchor: Anchor) -> tuple[bool, bool, int, float]:
        found = anchor.findings["tumor"]
        is_confirmed = found.by_user and found.status == "present"
        return not is_confirmed, "tumor" not in anchor.targets, field_rank(call, anchor), -found.confidence

    return sorted((anchor for anchor in view.anchors.values() if "tumor" in anchor.findings), key=order)


def fields_to_decide(view: TissueView) -> list[Anchor]:
    """The anchors on the mapper's ranked fields, in an order that the user's calls do not change."""
    if not (call := view.tumor_call):
        return []
    stored = [anchor for anchor in view.anchors.values() if anchor.origin == "build" and "tumor" in anchor.targets]
    return sorted(stored, key=lambda anchor: (field_rank(call, anchor), anchor.id))[:FIELDS]


def field_rank(call: TumorCall, anchor: Anchor) -> int:
    held = (index for index, field in enumerate(call.fields) if anchor.box.contains(*field.center))
    return next(held, len(call.fields))


def _to_inspect(anchors: list[Anchor]) -> list[Anchor]:
    return [anchor for anchor in anchors if bears_on_tumor(anchor) and not anchor.findings["tumor"].by_user]


def bears_on_tumor(anchor: Anchor) -> bool:
    found = anchor.findings["tumor"]
    return "tumor" in anchor.targets or found.by_user or (found.status != "absent" and found.confidence >= ABSENT_UNDER)


def _cited(status: Status, reason: str, anchors: list[Anchor]) -> SlideFinding:
    return SlideFinding("tumor", status, 0, reason, tuple(anchors), supporting_patches("tumor", anchors))


def _impression(view: TissueView) -> tuple[Impression | None, str]:
    record = view.record
    if record.suspicious_mm2:
        return suspected(record, record.suspicious_mm2)
    if view.settings.vlm and (seen := sum(map(_shows_tumor, view.anchors.values()))):
        return "suspected", f"It is suspected in {seen} of {len(view.anchors)} anchors. {UNCONFIRMED}"
    return none_seen(record, "tumor", _none_seen(view))


def _shows_tumor(anchor: Anchor) -> bool:
    found = anchor.finding("tumor")
    return not found.by_user and found.status == "unknown" and found.confidence > 0.5


def _none_seen(view: TissueView) -> str:
    record = view.record
    reason = no_field_resembles(record, "tumor")
    if (dead := record.composition["necrosis"]) > MOST_NECROSIS:
        reason += f" Necrosis, which may be dead tumor, is mapped in {dead:.0%}."
    return reason
