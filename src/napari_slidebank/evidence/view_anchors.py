"""Stored anchors as a view shows them: under the user's edits and reviews, and within a region."""

from collections.abc import Iterable, Mapping

import shapely

from ..bank.grid import Mask
from ..bank.records import Anchor, Status
from ..bank.work import Review
from ..core.boxes import Box
from ..vocabulary.measurements import confirmable
from .anchors import AnchorReader, limited
from .class_calls import ClassCall
from .findings import review_anchor
from .snapshot import Snapshot


def still_counting(snapshot: Snapshot, changes: Mapping[str, Mask]) -> list[Anchor]:
    """Each is read again where the map is no longer the one that it was read on."""
    build, taught = snapshot.build, set(snapshot.work.taught)
    reviewed = {review.anchor for review in snapshot.work.reviews.values()}
    confirmed_signals = {kind.signal for kind in confirmable().values()}
    reader = AnchorReader(snapshot.maps.for_anchors, snapshot.ontology)

    def is_examined(box: Box) -> bool:
        return build.examined is None or bool(build.examined.intersects(shapely.box(*box.edges)))

    anchors = []
    for stored in snapshot.anchors.values():
        target = stored.targets[0]
        if stored.origin == "map" and (stored.id not in reviewed or target in confirmed_signals):
            continue  # it is read off the map, or off the user's call on an object, anew
        if stored.origin == "look":  # it holds only the user's call
            anchors += [stored] if stored.id in reviewed and is_examined(stored.box) else []
            continue
        if target not in snapshot.ontology.signals or not (anchor := limited(stored, is_examined)):
            continue
        changed = {name for name, change in changes.items() if change[build.grid.squares(anchor.box)].any()}
        if build.settings.vlm and anchor.origin != "map":
            anchors.append(reader.overrule(anchor, changed | taught) if changed or taught else anchor)
            continue
        is_of_this_map = anchor.id in build.anchor_ids and snapshot.is_tumor_as_built
        is_stale = not is_of_this_map or changed & set(reader.of(target).signals)
        anchors.append(reader.read_again(anchor) if is_stale else anchor)
    return anchors


def in_region(anchors: Iterable[Anchor], shape: shapely.Geometry, reader: AnchorReader) -> list[Anchor]:
    """A patch belongs to the region that its middle lies in."""
    inside = []
    for anchor in anchors:
        if part := limited(anchor, lambda box: bool(shape.contains(shapely.Point(box.center)))):
            is_whole = shape.covers(shapely.box(*anchor.box.edges))
            inside.append(part if is_whole else reader.overrule(part, reader.map.signals))
    return inside


def without_call_on_tumor(anchor: Anchor, slides_status: Status) -> Anchor:
    """A model that may not call tumor on the slide may not in an anchor either. Its probability stays, to rank by."""
    found = anchor.finding("tumor")
    changes: dict[str, object] = {"status": "unknown"}
    if found.by_user:
        changes = {"model_status": "unknown"}
    elif slides_status == "present" or found.status == slides_status == "absent" or not found.patches:
        return anchor
    elif found.status == "absent":
        changes |= {"confidence": round(1 - found.confidence, 3), "patches": found.patches[::-1]}
        changes["impression"] = "none_seen"
    elif slides_status == "unknown":
        changes["impression"] = "suspected"
    return anchor.model_copy(update={"findings": anchor.findings | {"tumor": found.model_copy(update=changes)}})


def with_class_calls(anchor: Anchor, calls: Mapping[str, ClassCall]) -> Anchor:
    """A patch on which no one class stands out counts here too, since it may be the best that a class has."""
    assessed = {*anchor.findings, *(name for patch in anchor.patches for name in patch.probabilities)}
    earned = {name: call.in_anchor(anchor) for name, call in calls.items() if name in assessed}
    return anchor.model_copy(update={"findings": anchor.findings | earned})


def with_reviews(anchors: Iterable[Anchor], reviews: Iterable[Review]) -> dict[str, Anchor]:
    reviewed = {anchor.id: anchor for anchor in anchors}
    for review in reviews:
        if review.anchor in reviewed:
            reviewed[review.anchor] = review_anchor(reviewed[review.anchor], review)
    return reviewed
