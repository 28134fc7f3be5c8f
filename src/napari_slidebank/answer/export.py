"""The GeoJSON features behind one answer."""

from collections.abc import Iterator

from ..core.errors import SlideBankError
from ..evidence.view import EvidenceView
from ..exchange.geojson import Feature, bank_features, measurement_features, place_features
from ..measure import Measurement, measure
from .open_answer import area_to_dissect
from .records import Answer

SHOWN_BY_MAP = {"tissue_area", "tumor_area", "tumor_share", "tumor_diameter"}


def measurement_shown(view: EvidenceView, answer: Answer) -> Measurement | None:
    """As it stands now, if its drawing shows the answer better than the anchors and the map do."""
    if answer.least_share:
        return area_to_dissect(_as_asked(view, answer), answer.least_share)
    parts = [claim.part for claim in answer.claims]
    if len(set(parts) - {None}) > 1:  # pieces were compared
        parts = ["each"]
    is_on_the_map = set(answer.measurements) <= SHOWN_BY_MAP and not any(parts)
    if is_on_the_map or not answer.measurements or _is_of_worksheet(answer):
        return None
    return measure(_as_asked(view, answer), answer.measurements[0], next((one for one in parts if one != "any"), None))


def _is_of_worksheet(answer: Answer) -> bool:
    return len(answer.measurements) > 1 and not answer.claims


def _as_asked(view: EvidenceView, answer: Answer) -> EvidenceView:
    region = view.region_called(place) if isinstance(place := answer.asked_of, str) else place
    if place and not region:
        raise SlideBankError(f"That answer was about {place}, and this bank no longer has such a region.")
    return view.whole.within(region) if region else view


def answer_features(view: EvidenceView, answer: Answer, *, from_bounds: bool = False) -> list[Feature]:
    """Its anchors and patches; for a whole-slide measurement, the regions that were measured."""
    view = _as_asked(view, answer)
    if (found := measurement_shown(view, answer)) or _is_of_worksheet(answer):
        shown = [found] if found else [measure(view, name) for name in answer.measurements]
        features = [feature for one in shown for feature in measurement_features(view, [one], from_bounds=from_bounds)]
    else:
        features = list(_cited_features(view, answer, from_bounds))
    for feature in features:
        feature["properties"]["metadata"] |= {"question": answer.question, "answer": answer.answer}
    return features


def _cited_features(view: EvidenceView, answer: Answer, from_bounds: bool) -> Iterator[Feature]:
    cited = {evidence.id: evidence for evidence in answer.evidence}
    is_of_map = set(cited) == {"slide"}
    only = ("classes", "unconfirmed", "unjudged") if is_of_map else ("anchors", "patches")
    offered = [one for one in cited.values() if one.id.startswith(("look-", "vlm-")) and one.id not in view.patches]
    places = place_features(view, [(one.id, one.box, one.description) for one in offered], from_bounds=from_bounds)
    for feature in bank_features(view, only, from_bounds=from_bounds) + places:
        metadata = feature["properties"]["metadata"]
        is_measured = metadata["kind"] == "region" and (not answer.caliper or metadata.get("signal") == "tumor")
        if (evidence := cited.get(metadata["id"])) and evidence.vote:
            metadata["vote"] = evidence.vote
        if evidence or (is_of_map and is_measured):
            yield feature
