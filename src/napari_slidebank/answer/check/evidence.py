"""The places that bear on a claim."""

from collections.abc import Iterable, Sequence

import shapely

from ...bank.records import Patch
from ...evidence.findings import SlideFinding
from ...evidence.view import EvidenceView
from ...measure import Measurement, measure
from ..records import Evidence

MOST_PATCHES, ANCHORS_PER_SIGNAL = 6, 3
PLACE = "A place to look, not a finding."


def cite(patch: Patch, signals: Iterable[str] = (), note: str = "") -> Evidence:
    return Evidence(
        level="patch",
        id=patch.id,
        box=patch.box,
        anchor=patch.id.rpartition("/")[0],
        signals=tuple(signals),
        description=patch.description,
        note=note,
    )


def whole(view: EvidenceView, description: str, signals: Iterable[str] = ()) -> Evidence:
    return Evidence(level="global", id="slide", box=view.slide.box, signals=tuple(signals), description=description)


def places_to_look(view: EvidenceView, signals: Iterable[str]) -> list[Evidence]:
    """Patches worth a pathologist's look for signals that the bank cannot settle."""
    hosts = dict.fromkeys(host for signal in signals for host in (signal, *view.ontology.signals[signal].look_in))
    places = {
        patch: cite(view.patches[patch], [host], PLACE)
        for host in hosts
        if view.findings[host].status != "absent"
        for anchor in view.findings[host].anchors[:ANCHORS_PER_SIGNAL]
        for patch in anchor.findings[host].patches
    }
    return list(places.values())[:MOST_PATCHES]


def evidence_of(
    view: EvidenceView, finding: SlideFinding | None, measured: Sequence[Measurement], sentence: str
) -> list[Evidence]:
    """An absence or an amount rests on the whole map. A size cites the focus that it measured."""
    signals, patches = [finding.signal] if finding else [], finding.evidence if finding else ()
    first = whole(view, sentence, signals)
    if measured and len(shown := measured[0].evidence) == 1 and shown[0].kind != "outline":
        box = shown[0].box
        if measured[0].name == "tumor_diameter":
            focus = measure(view, "tumor_foci").evidence[int(shown[0].label) - 1]
            box, shape = focus.box, focus.shape
            patches = tuple(patch for patch in patches if shape.intersects(shapely.box(*patch.box.edges)))
        first = first.model_copy(update={"box": box})
    note = "Looked at, and not found." if finding and finding.status == "absent" else ""
    cited = [cite(patch, signals, note) for patch in patches[:MOST_PATCHES]]
    return [first, *cited] if measured or note or not cited else cited
