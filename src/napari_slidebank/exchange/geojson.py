"""A bank's evidence as the GeoJSON that QuPath imports. docs/formats.md describes it."""

import json
import math
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..bank.grid import Mask
from ..bank.records import Anchor, Patch
from ..bank.tissue_map import State
from ..core.boxes import Box
from ..core.files import write_text
from ..evidence.amounts import Amount
from ..evidence.colors import DISSECTION_COLOR, HIGHLIGHT, NOTE_COLOR, REGION_COLOR, RGB, STATUS_COLORS
from ..evidence.edit.remarks import lettered, notes_in, stars_in
from ..evidence.findings import RANK
from ..evidence.view import EvidenceView
from ..measure import Measurement, kept_dissection, measure_all
from ..measure.measuring import shown_part
from ..vocabulary import definitions
from .areas import SPECK_UM, UNJUDGED, Area, by_class, joined, map_areas
from .choices import Names, read_names
from .saving import check_name

Feature = dict[str, Any]
NAMESPACE = uuid.UUID("7d0f6c1e-52a4-4c0b-9d55-0a6f3b1c8e27")
OUTLINED = ("tissue_area", "tumor_bed_area")  # the others' outlines are among the regions
MOST_CONFIDENCE = 0.99  # of a model
CONTENTS = {
    "classes": "The classes that are present or drawn, and what you excluded",
    "unconfirmed": "Suspected tumor, and the other classes that nobody has confirmed",
    "unjudged": "Tissue that could not be judged, such as blur and pen",
    "regions": "Your named regions",
    "rulers": "Your rulers",
    "measurements": "The tissue with all its numbers, the tumor bed, calipers, center lines and hot spots",
    "dissection": "The outline to macrodissect",
    "notes": "Your notes, each as a line to what it points at",
    "stars": "The starred fields",
    "anchors": "The fields that were examined closely, with their findings",
    "patches": "The views inside those fields, with their descriptions",
}


class _Object(NamedTuple):
    shape: shapely.Geometry  # in level-0 pixels
    name: str
    classification: tuple[str, RGB]
    metadata: Mapping[str, object]  # with its `kind` and `id`
    measurements: Mapping[str, float] = {}
    is_detection: bool = False  # then it stays out of QuPath's list of annotations


def bank_features(
    view: EvidenceView,
    only: Names | None = None,
    without: Names = (),
    *,
    detailed: bool = False,
    from_bounds: bool = False,
) -> list[Feature]:
    """Each class is one annotation without specks or, if `detailed`, each piece of the map is one.

    With `from_bounds` the origin is the scanned area's corner, as QuPath has it for MRXS and SCN.
    """
    hidden = read_names(view, without, CONTENTS)
    names = (set(CONTENTS) if only is None else read_names(view, only, CONTENTS)) - hidden

    def is_wanted(area: Area) -> bool:
        return not names.isdisjoint({area.group, area.signal}) and hidden.isdisjoint({area.group, area.signal})

    if detailed:
        objects = [piece for area in map_areas(view, is_wanted) for piece in _pieces(view, area)]
    else:
        objects = [_whole_class(view, parts) for parts in by_class(map_areas(view, is_wanted, speck_um=SPECK_UM))]
    makers = {
        "regions": _regions,
        "rulers": _rulers,
        "measurements": lambda view: _measurements(view, [one for one in measure_all(view) if not one.provisional]),
        "dissection": _dissection,
        "notes": _notes,
        "stars": _stars,
    }
    objects += [one for name, make in makers.items() if name in names for one in make(view)]
    for anchor in view.anchors.values() if names & {"anchors", "patches"} else ():
        if "anchors" in names:  # there are so many that they would bury the classes
            objects.append(_anchor(view, anchor)._replace(is_detection="classes" in names))
        objects += [_patch(view, anchor, patch) for patch in anchor.patches if "patches" in names]
    return _features(view, objects, from_bounds)


def measurement_features(
    view: EvidenceView, measured: Sequence[Measurement], *, from_bounds: bool = False
) -> list[Feature]:
    return _features(view, _measurements(view, measured), from_bounds)


def place_features(view: EvidenceView, places: Sequence[tuple[str, Box, str]], *, from_bounds: bool) -> list[Feature]:
    """Fields that nobody has judged yet, each with its id and its description."""
    kind = "Place to look", HIGHLIGHT
    objects = (
        _Object(shapely.box(*box.edges), text, kind, {"kind": "place", "id": name, "description": text})
        for name, box, text in places
    )
    return _features(view, objects, from_bounds)


def write_geojson(features: Sequence[Feature], path: Path) -> None:
    check_name(path, "An export", (".geojson", ".json"))
    write_text(path, json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False))


def _features(view: EvidenceView, objects: Iterable[_Object], from_bounds: bool) -> list[Feature]:
    """QuPath gives up on a whole file for one null, one class without a color or one invalid polygon."""
    origin, features = view.slide.offset if from_bounds else (0, 0), []
    for shape, name, (class_name, color), metadata, measurements, is_detection in objects:
        moved = shapely.transform(shape, lambda points: (points - origin).round(2))
        geometry = shapely.geometry.mapping(shapely.make_valid(moved, method="structure", keep_collapsed=False))
        properties = {
            "objectType": "detection" if is_detection else "annotation",
            "name": name,
            "classification": {"name": class_name, "color": list(color)},
            "measurements": dict(measurements),
            "metadata": {key: str(value) for key, value in metadata.items() if value not in (None, "")},
        }
        key = uuid.uuid5(NAMESPACE, f"{view.slide.fingerprint}/{metadata['id']}")
        features.append({"type": "Feature", "id": str(key), "geometry": geometry, "properties": properties})
    return features


def _whole_class(view: EvidenceView, parts: Sequence[Area]) -> _Object:
    """What the model mapped of a class and what the user drew of it, as one."""
    area = min(parts, key=lambda one: one.drawn)
    mm2 = {one.drawn: int(one.squares(view).sum()) * view.grid.square_mm2 for one in parts}
    numbers = {"Area mm^2": round(sum(mm2.values()), 5), **_confidence(view, parts)}
    metadata = {"kind": "region", "id": area.name, **_details(view, area)}
    if len(parts) > 1:
        numbers["Drawn area mm^2"], metadata["source"] = round(mm2[True], 5), "model and user"
    metadata["smoothed"] = None if area.drawn else area.signal  # by which an import knows it again
    return _Object(joined(parts), area.name, (area.name, area.color(view)), metadata, numbers)


def _pieces(view: EvidenceView, area: Area) -> Iterator[_Object]:
    if area.drawn:  # a stroke may hold glass, which is no part of its area
        squares = area.squares(view)
        sized = [(shape, _mm2_in(view, shape, squares)) for shape in area.shapes]
    else:  # the specks are gathered into one, since a feature for each would swell the file
        mm2_per_px = math.prod(view.grid.mpp) / 1e6
        least = (SPECK_UM / 1000) ** 2 / mm2_per_px
        specks = shapely.MultiPolygon([shape for shape in area.shapes if shape.area < least])
        shapes = [*(shape for shape in area.shapes if shape.area >= least), specks]
        sized = [(shape, shape.area * mm2_per_px) for shape in shapes if shape.area]
    kind, details, confidence = (area.name, area.color(view)), _details(view, area), _confidence(view, [area])
    for number, (shape, mm2) in enumerate(sized, 1):
        name = f"{area.name} {number}{' (drawn)' if area.drawn and area.signal else ''}"
        metadata = {"kind": "region", "id": name, **details}
        yield _Object(shape, name, kind, metadata, {"Area mm^2": round(mm2, 5), **confidence})


def _details(view: EvidenceView, area: Area) -> dict[str, object]:
    """The user's word on a status does not make the model's outlines theirs."""
    if area.kind == State.LEFT_OUT:
        return {"source": "user", "description": "Excluded by the user."}
    if isinstance(area.kind, State) and area.kind in UNJUDGED:
        return {"status": "unknown", "description": f"Not judged: {UNJUDGED[area.kind]}."}
    finding = view.findings[area.signal or ""]
    if area.kind == State.SUSPICIOUS:
        return {"signal": "tumor", "status": "unknown", "description": finding.reason, "source": "model"}
    return {
        "signal": finding.signal,
        "status": finding.status,
        "impression": finding.impression,
        "description": f"{finding.reason} {finding.caveat}".strip(),
        "source": "user" if area.drawn else "model",
        "status_source": "user" if finding.by_user else "model",
        "note": finding.note,
    }


def _confidence(view: EvidenceView, parts: Sequence[Area]) -> dict[str, float]:
    """The mean over a class's squares. Only those that the user drew reach 1."""
    if isinstance(signal := parts[0].kind, State):
        return {}
    scores, sizes = [], []
    for area in parts:
        squares = area.squares(view)
        if area.drawn:
            scores.append(1.0)
        elif area.is_pattern:
            scores.append(min(view.patterns.scores(signal)[view.patterns.shown(signal)].mean(), MOST_CONFIDENCE))
        else:
            scores.append(min(view.tissue_map.probability(signal)[squares].mean(), MOST_CONFIDENCE))
        sizes.append(max(int(squares.sum()), 1))
    return {"Confidence": round(float(np.average(scores, weights=sizes)), 3)}


def _mm2_in(view: EvidenceView, shape: shapely.Geometry, mask: Mask) -> float:
    around, inside = view.grid.at_least_one(shape)
    return int((mask[around] & inside).sum()) * view.grid.square_mm2


def _by_user(kind: str, name: str, description: str = "") -> dict[str, object]:
    return {"kind": kind, "id": name, "source": "user", "description": description}


def _regions(view: EvidenceView) -> Iterator[_Object]:
    """Of a region, only itself."""
    for region in [view.region] if view.region else view.regions.values():
        if shape := shapely.from_wkt(region.geometry):
            tissue = {"Tissue mm^2": round(_mm2_in(view, shape, view.tissue_map.tissue), 4)}
            metadata = _by_user("named region", f"region {region.name}")
            yield _Object(shape, region.name, ("Region*", REGION_COLOR), metadata, tissue)


def _rulers(view: EvidenceView) -> Iterator[_Object]:
    """Of a region, those that reach it."""
    for ruler in view.work.rulers.values():
        line, length = shapely.LineString(ruler.points), {"Length mm": round(view.grid.length_mm(ruler.points), 3)}
        if not view.region or line.intersects(shapely.from_wkt(view.region.geometry)):
            yield _Object(line, ruler.name, ("Ruler", REGION_COLOR), _by_user("ruler", f"ruler {ruler.name}"), length)


def _notes(view: EvidenceView) -> Iterator[_Object]:
    for note in notes_in(view):
        line, name = shapely.LineString([note.tail, note.tip]), note.text or f"Note {note.number}"
        yield _Object(line, name, ("Note", NOTE_COLOR), _by_user("note", f"note {note.number}", note.text))


def _stars(view: EvidenceView) -> Iterator[_Object]:
    for letter, star in lettered(stars_in(view)).items():
        box, name = shapely.box(*star.box.edges), f"{letter}: {star.caption}" if star.caption else letter
        yield _Object(box, name, ("Starred field", NOTE_COLOR), _by_user("star", f"star {star.number}", star.caption))


def _dissection(view: EvidenceView) -> Iterator[_Object]:
    for one in _measurements(view, [kept]) if (kept := kept_dissection(view)) else ():
        yield one._replace(classification=("Macrodissection", DISSECTION_COLOR))


def _measurements(view: EvidenceView, measured: Sequence[Measurement]) -> Iterator[_Object]:
    """The places that show them, each with its own value. The tissue's outline carries every number."""
    for one in measured:
        is_outline = all(shown.kind in ("outline", "field") for shown in one.evidence)
        if is_outline and len(measured) > 1 and one.name not in OUTLINED:
            continue
        for index, shown in enumerate(one.evidence, 1):
            shape = shown.shape if shown.shape.area else shown.shape.buffer(1, cap_style="square", join_style="mitre")
            shape = shape.buffer(0).intersection(shapely.box(*view.slide.box.edges))
            name, numbers = f"{one.label}: {one.text}", list[tuple[str, Amount]]([(one.label, one)])
            if part := shown_part(view, one, shown):
                label = f"{definitions()[one.name].part_label or one.label}, {part.name.lower()}"
                name, numbers = f"{label}: {part.text}", [(one.label, part)]
            elif one.name == "tissue_area":
                numbers = [(other.label, other) for other in measured]
            elif one.name == "macrodissection":
                numbers += [(part.name, part) for part in one.parts]
            values = {f"{key}, {own.unit}".rstrip(", "): own.value for key, own in numbers if own.value is not None}
            metadata = {"kind": "measurement", "id": f"{one.name} {index}", "description": one.sentence}
            yield _Object(shape, name, ("Measurement", HIGHLIGHT), metadata, values)


def _anchor(view: EvidenceView, anchor: Anchor) -> _Object:
    lead = anchor.lead
    metadata: dict[str, object] = {"kind": "anchor", "id": anchor.id, "origin": anchor.origin}
    metadata |= {"signal": lead.signal, "status": lead.status, "impression": lead.impression}
    metadata |= {"description": anchor.description, "source": "user" if lead.by_user else "model"}
    measurements = {"Confidence": lead.confidence}
    for finding in sorted(anchor.findings.values(), key=lambda found: (RANK[found.status], found.signal)):
        whose = f" (by the user; the model said {finding.model_status})" if finding.by_user else ""
        metadata |= {f"signal:{finding.signal}": finding.status + whose, f"note:{finding.signal}": finding.note}
        measurements[f"{view.label(finding.signal)} confidence"] = finding.confidence
    name = f"{view.label(lead.signal)}: {lead.shown_status.lower()}"
    kind = f"Anchor ({lead.status})", STATUS_COLORS[lead.status]
    return _Object(shapely.Polygon(anchor.outline), name, kind, metadata, measurements)


def _patch(view: EvidenceView, anchor: Anchor, patch: Patch) -> _Object:
    lead, status = anchor.lead, anchor.status_of(patch)
    metadata = {"kind": "patch", "id": patch.id, "anchor": anchor.id, "signal": lead.signal, "status": status}
    metadata |= {"description": patch.description, "quality": patch.quality}
    metadata["source"] = "user" if lead.by_user else "model"
    measurements = {"Confidence": patch.confidence, "Magnification": patch.magnification}
    measurements |= {f"{view.label(name)} probability": value for name, value in patch.probabilities.items()}
    measurements |= {f"Nuclei: {name}": value for name, value in patch.nuclei or ()}
    name = f"{view.label(lead.signal)}: {status}, {patch.magnification}x"
    kind = f"Patch ({status if patch.usable else 'excluded'})", STATUS_COLORS[status]
    return _Object(shapely.box(*patch.box.edges), name, kind, metadata, measurements, is_detection=True)
