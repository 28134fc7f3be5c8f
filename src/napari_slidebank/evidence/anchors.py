"""Anchors as a view shows them: under the user's edits and reviews, and within a region."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import numpy as np
import shapely
from scipy import ndimage

from ..bank.grid import Grid, Mask, Values
from ..bank.records import Anchor, Finding, Origin, Patch, Point, Status, patch_id
from ..bank.tissue_map import TissueMap
from ..bank.work import Review
from ..core.boxes import Box
from ..core.scales import ANCHOR_UM, PATCH_UM
from ..tissue.foci import find_foci
from ..tissue.places import best_places
from ..vocabulary import Ontology
from ..vocabulary.measurements import Confirmable, confirmable
from .map_reader import LEAST_SUSPICIOUS, MapReader, flag_unsure
from .snapshot import Snapshot

CONFIRMED_UM = 64  # across the anchor of one confirmed object
ENOUGH = 3  # anchors that show a signal
LEAST_HEAT = 0.3  # a patch's mean probability


class AnchorReader:
    """An anchor of a taught signal speaks of that alone, and any other of the classes."""

    def __init__(self, tissue_map: TissueMap, ontology: Ontology) -> None:
        self.map, self._ontology = tissue_map, ontology
        self._of_classes = MapReader(tissue_map, ontology, tissue_map.classes)

    def of(self, target: str) -> MapReader:
        return MapReader(self.map, self._ontology, [target]) if target in self.map.taught else self._of_classes

    def read_again(self, anchor: Anchor) -> Anchor:
        return self.of(anchor.targets[0]).read_again(anchor)

    def overrule(self, anchor: Anchor, signals: Collection[str]) -> Anchor:
        """A vision-language model's anchor, with the map's word on some signals in place of its own."""
        mapped = self.read_again(anchor)

        def joined(patch: Patch, seen: Patch) -> Patch:
            kept = {name: value for name, value in patch.probabilities.items() if name not in signals}
            kept |= {name: value for name, value in seen.probabilities.items() if name in signals}
            return patch.model_copy(update={"probabilities": kept})

        findings = {name: found for name, found in anchor.findings.items() if name not in signals}
        findings |= {name: found for name, found in mapped.findings.items() if name in signals}
        patches = tuple(map(joined, anchor.patches, mapped.patches))
        return anchor.model_copy(update={"patches": patches, "findings": findings})


def changed_signals(before: TissueMap, after: TissueMap) -> dict[str, Mask]:
    """Where each signal has come or gone."""
    if after is before:
        return {}
    changes = {name: after.mask(name) ^ (name in before.signals and before.mask(name)) for name in after.signals}
    if "tumor" in changes:
        changes["tumor"] |= before.suspicious ^ after.suspicious
    return {name: squares for name, squares in changes.items() if squares.any()}


def limited(anchor: Anchor, keeps: Callable[[Box], bool]) -> Anchor | None:
    """Only some of an anchor's patches, and the findings that rest on them. None if there are none."""
    patches = tuple(patch for patch in anchor.patches if keeps(patch.box))
    if len(patches) == len(anchor.patches):
        return anchor
    ids = {patch.id for patch in patches}
    findings = {
        name: found.model_copy(update={"patches": shown})
        for name, found in anchor.findings.items()
        if (shown := tuple(patch for patch in found.patches if patch in ids))
    }
    return anchor.model_copy(update={"patches": patches, "findings": findings}) if patches else None


def map_anchors(
    anchor_reader: AnchorReader, shown: TissueMap, signals: Iterable[str], existing: Collection[Anchor]
) -> Iterator[Anchor]:
    """Anchors on what the user drew, and on foci where too few of the `existing` ones lie.

    They are read off the map and never stored unless reviewed, so they come and go with undo and redo.
    """
    grid = shown.grid
    for signal in signals:
        suspected = shown.suspicious if signal == "tumor" else np.zeros_like(shown.suspicious)
        statuses = ("present", "unknown") if suspected.any() else ("present",)
        showing = [one for one in existing if signal in one.findings and one.findings[signal].status in statuses]
        close = [(one, patch.box) for one in showing for patch in one.patches if patch.magnification == 20]
        taken, confirmed = [box for _, box in close], [box for one, box in close if one.shows(signal)]
        boxes = [box for box in _on_drawn(shown, signal) if not any(other.contains(*box.center) for other in confirmed)]
        wanted = ENOUGH - len(showing) - len(boxes) if signal == "tumor" or not (showing or boxes) else 0
        if wanted > 0 and (foci := (find_foci(shown, signal) > 0) | suspected).any():
            around = [grid.box_around(box.center, ANCHOR_UM) for box in (*taken, *boxes)]
            least = LEAST_SUSPICIOUS if suspected.any() else LEAST_HEAT
            hits = best_places(_heat(shown, signal, foci), grid, wanted, around, apart_um=ANCHOR_UM)
            boxes += [hit.box for hit in hits if hit.score > least]
        yield from (anchor_at(box, signal, anchor_reader.of(signal)) for box in boxes)


def new_places(
    anchor_reader: AnchorReader, shown: TissueMap, signal: str, marks: Mask, existing: Iterable[Anchor]
) -> Iterator[Anchor]:
    """Where a learnt signal is mapped away from the user's marks, since those tell them nothing new."""
    grid, near = shown.grid, shown.grid.near(marks, PATCH_UM[20])
    heat = _heat(shown, signal, (find_foci(shown, signal) > 0) & ~near)
    showing = [one.box for one in existing if one.shows(signal)]
    wanted = ENOUGH - sum(not marks[grid.squares(box)].any() for box in showing)
    hits = best_places(heat, grid, wanted, showing, apart_um=ANCHOR_UM) if wanted > 0 else []
    yield from (anchor_at(hit.box, signal, anchor_reader.of(signal)) for hit in hits if hit.score > LEAST_HEAT)


def _heat(shown: TissueMap, signal: str, where: Mask) -> Values:
    return np.where(shown.tissue, shown.probability(signal) * where, np.float32(np.nan))


def confirmed_anchors(grid: Grid, kind: Confirmable, points: Iterable[Point]) -> Iterator[Anchor]:
    """For the objects that the user has confirmed."""
    signal, description = kind.signal, f"A confirmed {kind.noun}."
    for point in points:
        box = grid.box_around(point, CONFIRMED_UM)
        name = f"map-{signal}-{box.x}-{box.y}"
        patch = Patch(id=patch_id(name, box, 40), box=box, magnification=40, description=description, confidence=1)
        found = Finding(signal=signal, status="present", confidence=1, patches=(patch.id,), by_user=True)
        yield plain_anchor(name, box, "map", signal, [patch]).with_findings({signal: found})


def plain_anchor(name: str, box: Box, origin: Origin, signal: str, patches: Iterable[Patch]) -> Anchor:
    """One without findings, whose outline is its box."""
    place = {"id": name, "box": box, "outline": corners(box)}
    return Anchor(**place, origin=origin, targets=(signal,), patches=tuple(patches), findings={})


def corners(box: Box) -> tuple[Point, ...]:
    return (box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)


def _on_drawn(tissue_map: TissueMap, signal: str) -> list[Box]:
    """A patch in the heart of each of the largest pieces."""
    if not (drawn := tissue_map.drawn(signal)).any():
        return []
    grid, (pieces, _) = tissue_map.grid, ndimage.label(drawn)
    spans, boxes = ndimage.find_objects(pieces), []
    for index in np.argsort(-np.bincount(pieces[drawn])[1:], kind="stable")[:ENOUGH]:
        rows, cols = spans[index]
        depth = ndimage.distance_transform_cdt(np.pad(pieces[rows, cols] == index + 1, 1))
        row, col = divmod(int(depth.argmax()), depth.shape[1])
        center = (cols.start + col - 0.5) * grid.square_px[0], (rows.start + row - 0.5) * grid.square_px[1]
        boxes.append(grid.box_around(center, PATCH_UM[20]))
    return boxes


def unread_anchor(grid: Grid, close: Box, signal: str) -> Anchor:
    """A 20x patch, and the 10x patch around it."""
    box, name = grid.box_around(close.center, PATCH_UM[10]), f"map-{signal}-{close.x}-{close.y}"
    patches = tuple(
        Patch(id=patch_id(name, seen, power), box=seen, magnification=power, description="", confidence=0)
        for seen, power in ((close, 20), (box, 10))
    )
    return plain_anchor(name, box, "map", signal, patches)


def anchor_at(close: Box, signal: str, reader: MapReader) -> Anchor:
    anchor = unread_anchor(reader.map.grid, close, signal)
    patches = tuple(patch.model_copy(update=dict(flag_unsure(reader.read(patch.box)))) for patch in anchor.patches)
    findings = reader.ground([patch for patch in patches if patch.usable])
    return anchor.model_copy(update={"patches": patches, "findings": findings})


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
    return anchor.with_findings({"tumor": found.model_copy(update=changes)})


def with_reviews(anchors: Iterable[Anchor], reviews: Iterable[Review]) -> dict[str, Anchor]:
    reviewed = {anchor.id: anchor for anchor in anchors}
    for review in reviews:
        if review.anchor in reviewed:
            reviewed[review.anchor] = _with_review(reviewed[review.anchor], review)
    return reviewed


def _with_review(anchor: Anchor, review: Review) -> Anchor:
    old = anchor.finding(review.signal)
    changes: dict[str, object] = {"note": review.note or old.note}
    if review.status:
        changes |= {"status": review.status, "confidence": float(review.status != "unknown"), "by_user": True}
        if review.status != old.status or not old.patches:
            changes["patches"] = tuple(patch.id for patch in anchor.patches)
    new = old.model_copy(update=changes)
    return anchor.with_findings({review.signal: new.in_place_of(old) if review.status and not old.by_user else new})
