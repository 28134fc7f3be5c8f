"""A bank's evidence as the GeoJSON that QuPath imports. docs/formats.md describes it."""

import json
import math
import uuid
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import shapely

from ..bank.grid import Mask
from ..bank.records import Anchor, Patch
from ..bank.tissue_map import State
from ..bank.work import Note, Star
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.files import write_text
from ..evidence.amounts import Amount
from ..evidence.colors import DISSECTION_COLOR, HIGHLIGHT, NOTE_COLOR, REGION_COLOR, RGB, STATUS_COLORS
from ..evidence.edit.notes import notes_in
from ..evidence.edit.stars import lettered, stars_in
from ..evidence.findings import RANK
from ..evidence.view import EvidenceView
from ..measure import Measurement, kept_dissection, measure_all
from ..measure.measuring import shown_part
from ..vocabulary import definitions
from .areas import UNJUDGED, Area, map_areas
from .choices import Names, read_names

Feature = dict[str, Any]
Sized = tuple[shapely.Geometry, float]  # with its area in mm²
NAMESPACE = uuid.UUID("7d0f6c1e-52a4-4c0b-9d55-0a6f3b1c8e27")
OUTLINED = ("tissue_area", "tumor_bed_area")  # the others' outlines are among the regions
SPECK_UM = 50  # the side of a square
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
    hidden, maker = read_names(view, without, CONTENTS), _FeatureMaker(view, from_bounds)
    names = (set(CONTENTS) if only is None else read_names(view, only, CONTENTS)) - hidden

    def is_wanted(area: Area) -> bool:
        return not names.isdisjoint({area.group, area.signal}) and hidden.isdisjoint({area.group, area.signal})

    areas = map_areas(view, is_wanted, speck_um=0 if detailed else SPECK_UM)
    features = [feature for area in areas for feature in maker.area(area, detailed)]
    if "regions" in names:
        features += maker.named_regions()
    if "rulers" in names:
        features += maker.rulers()
    if "measurements" in names:
        features += maker.measurements([one for one in measure_all(view) if not one.provisional])
    if "dissection" in names and (kept := kept_dissection(view)):
        features += maker.measurements([kept], ("Macrodissection", DISSECTION_COLOR))
    if "notes" in names:
        features += map(maker.note, notes_in(view))
    if "stars" in names:
        features += starmap(maker.star, lettered(stars_in(view)).items())
    for anchor in view.anchors.values() if names & {"anchors", "patches"} else ():
        features += [maker.anchor(anchor)] if "anchors" in names else []
        features += [maker.patch(anchor, patch) for patch in anchor.patches if "patches" in names]
    return features


def measurement_features(
    view: EvidenceView, measured: Sequence[Measurement], *, from_bounds: bool = False
) -> list[Feature]:
    return list(_FeatureMaker(view, from_bounds).measurements(measured))


def place_features(view: EvidenceView, places: Sequence[tuple[str, Box, str]], *, from_bounds: bool) -> list[Feature]:
    """Fields that nobody has judged yet, each with its id and its description."""
    return [_FeatureMaker(view, from_bounds).place(*one) for one in places]


def write_geojson(features: Sequence[Feature], path: Path) -> None:
    if path.suffix.lower() not in (".geojson", ".json"):
        raise SlideBankError(f"An export's name must end in .geojson or .json, which {path.name} does not.")
    write_text(path, json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False))


class _FeatureMaker:
    def __init__(self, view: EvidenceView, from_bounds: bool) -> None:
        self._view, self._origin = view, view.slide.offset if from_bounds else (0, 0)

    def _feature(
        self,
        geometry: shapely.Geometry,
        name: str,
        classification: tuple[str, RGB],
        measurements: Mapping[str, float],
        metadata: Mapping[str, object],
    ) -> Feature:
        """QuPath gives up on a whole file for one null, one class without a color or one invalid polygon."""
        moved = shapely.transform(geometry, lambda points: (points - self._origin).round(2))
        valid = shapely.make_valid(moved, method="structure", keep_collapsed=False)
        return {
            "type": "Feature",
            "id": str(uuid.uuid5(NAMESPACE, f"{self._view.slide.fingerprint}/{metadata['id']}")),
            "geometry": shapely.geometry.mapping(valid),
            "properties": {
                # As detections, the many patches stay out of QuPath's list of annotations.
                "objectType": "detection" if metadata["kind"] == "patch" else "annotation",
                "name": name,
                "classification": {"name": classification[0], "color": list(classification[1])},
                "measurements": dict(measurements),
                "metadata": {key: str(value) for key, value in metadata.items() if value not in (None, "")},
            },
        }

    def place(self, name: str, box: Box, description: str) -> Feature:
        metadata = {"kind": "place", "id": name, "description": description}
        return self._feature(shapely.box(*box.edges), description, ("Place to look", HIGHLIGHT), {}, metadata)

    def area(self, area: Area, detailed: bool) -> Iterator[Feature]:
        view, squares = self._view, area.squares(self._view)
        details, numbers = self._details(area), {}
        if isinstance(area.kind, str):
            numbers["Confidence"] = (
                1 if area.drawn else round(min(self._score(area.kind, area.is_pattern, squares), 0.99), 3)
            )
        if not detailed:  # strokes may share an edge, which the parts of one polygon must not
            whole = shapely.union_all(area.shapes) if area.drawn else shapely.MultiPolygon(area.shapes)
            sized = [(whole, int(squares.sum()) * view.grid.square_mm2)]
        elif area.drawn:  # a stroke may hold glass, which is no part of its area
            sized = [(shape, self._squares_in(shape, squares) * view.grid.square_mm2) for shape in area.shapes]
        else:
            sized = self._pieces(area.shapes)
        for number, (shape, mm2) in enumerate(sized, 1):
            name = f"{area.name} {number}" if detailed else area.name
            name += " (drawn)" if area.drawn and area.signal else ""
            metadata = {"kind": "region", "id": name, **details}
            kind = area.name, area.color(view)
            yield self._feature(shape, name, kind, {"Area mm^2": round(mm2, 5), **numbers}, metadata)

    def _details(self, area: Area) -> dict[str, object]:
        """The user's word on a status does not make the model's outlines theirs."""
        if area.kind == State.LEFT_OUT:
            return {"source": "user", "description": "Excluded by the user."}
        if isinstance(area.kind, State) and area.kind in UNJUDGED:
            return {"status": "unknown", "description": f"Not judged: {UNJUDGED[area.kind]}."}
        finding = self._view.findings[area.signal or ""]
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

    def _score(self, signal: str, is_pattern: bool, squares: Mask) -> float:
        if is_pattern:
            return float(self._view.patterns.scores(signal)[self._view.patterns.shown(signal)].mean())
        return float(self._view.tissue_map.probability(signal)[squares].mean())

    def _pieces(self, shapes: Sequence[shapely.Polygon]) -> list[Sized]:
        """The specks are gathered into one, since a feature for each would swell the file."""
        mm2_per_px = math.prod(self._view.grid.mpp) / 1e6
        least = (SPECK_UM / 1000) ** 2 / mm2_per_px
        small = shapely.MultiPolygon([shape for shape in shapes if shape.area < least])
        gathered = [*(shape for shape in shapes if shape.area >= least), small]
        return [(shape, shape.area * mm2_per_px) for shape in gathered if shape.area]

    def _squares_in(self, shape: shapely.Polygon, mask: Mask) -> int:
        around, inside = self._view.grid.at_least_one(shape)
        return int((mask[around] & inside).sum())

    def named_regions(self) -> Iterator[Feature]:
        """Of a region, only itself."""
        view = self._view
        for region in [view.region] if view.region else view.regions.values():
            if (shape := shapely.from_wkt(region.geometry)).is_empty:
                continue
            metadata = {"kind": "named region", "id": f"region {region.name}", "source": "user"}
            tissue = {"Tissue mm^2": round(self._squares_in(shape, view.tissue_map.tissue) * view.grid.square_mm2, 4)}
            yield self._feature(shape, region.name, ("Region*", REGION_COLOR), tissue, metadata)

    def rulers(self) -> Iterator[Feature]:
        """Of a region, those that reach it."""
        view = self._view
        for ruler in view.work.rulers.values():
            line = shapely.LineString(ruler.points)
            metadata = {"kind": "ruler", "id": f"ruler {ruler.name}", "source": "user"}
            if not view.region or line.intersects(shapely.from_wkt(view.region.geometry)):
                length = {"Length mm": round(view.grid.length_mm(ruler.points), 3)}
                yield self._feature(line, ruler.name, ("Ruler", REGION_COLOR), length, metadata)

    def note(self, note: Note) -> Feature:
        metadata = {"kind": "note", "id": f"note {note.number}", "source": "user", "description": note.text}
        line, name = shapely.LineString([note.tail, note.tip]), note.text or f"Note {note.number}"
        return self._feature(line, name, ("Note", NOTE_COLOR), {}, metadata)

    def star(self, letter: str, star: Star) -> Feature:
        metadata = {"kind": "star", "id": f"star {star.number}", "source": "user", "description": star.caption}
        name = f"{letter}: {star.caption}" if star.caption else letter
        return self._feature(shapely.box(*star.box.edges), name, ("Starred field", NOTE_COLOR), {}, metadata)

    def measurements(
        self, measured: Sequence[Measurement], classification: tuple[str, RGB] = ("Measurement", HIGHLIGHT)
    ) -> Iterator[Feature]:
        """The places that show them, each with its own value. The tissue's outline carries every number."""
        for one in measured:
            is_outline = all(shown.kind in ("outline", "field") for shown in one.evidence)
            is_drawn = len(measured) == 1 or one.name in OUTLINED or not is_outline
            for index, shown in enumerate(one.evidence if is_drawn else (), 1):
                metadata = {"kind": "measurement", "id": f"{one.name} {index}", "description": one.sentence}
                shape = (
                    shown.shape if shown.shape.area else shown.shape.buffer(1, cap_style="square", join_style="mitre")
                )
                shape = shape.buffer(0).intersection(shapely.box(*self._view.slide.box.edges))
                name, numbers = f"{one.label}: {one.text}", list[tuple[str, Amount]]([(one.label, one)])
                if part := shown_part(self._view, one, shown):
                    label = f"{definitions()[one.name].part_label or one.label}, {part.name.lower()}"
                    name, numbers = f"{label}: {part.text}", [(one.label, part)]
                elif one.name == "tissue_area":
                    numbers = [(other.label, other) for other in measured]
                elif one.name == "macrodissection":
                    numbers += [(part.name, part) for part in one.parts]
                values = {f"{key}, {own.unit}".rstrip(", "): own.value for key, own in numbers if own.value is not None}
                yield self._feature(shape, name, classification, values, metadata)

    def anchor(self, anchor: Anchor) -> Feature:
        view, lead = self._view, anchor.lead
        metadata: dict[str, object] = {"kind": "anchor", "id": anchor.id, "origin": anchor.origin}
        metadata |= {"signal": lead.signal, "status": lead.status, "impression": lead.impression}
        metadata["description"] = anchor.description
        metadata["source"] = "user" if lead.by_user else "model"
        measurements = {"Confidence": lead.confidence}
        for finding in sorted(anchor.findings.values(), key=lambda found: (RANK[found.status], found.signal)):
            whose = f" (by the user; the model said {finding.model_status})" if finding.by_user else ""
            metadata[f"signal:{finding.signal}"] = finding.status + whose
            metadata[f"note:{finding.signal}"] = finding.note
            measurements[f"{view.label(finding.signal)} confidence"] = finding.confidence
        name = f"{view.label(lead.signal)}: {lead.shown_status.lower()}"
        classification = f"Anchor ({lead.status})", STATUS_COLORS[lead.status]
        return self._feature(shapely.Polygon(anchor.outline), name, classification, measurements, metadata)

    def patch(self, anchor: Anchor, patch: Patch) -> Feature:
        view, lead, status = self._view, anchor.lead, anchor.status_of(patch)
        metadata = {"kind": "patch", "id": patch.id, "anchor": anchor.id, "signal": lead.signal, "status": status}
        metadata |= {"description": patch.description, "quality": patch.quality}
        metadata["source"] = "user" if lead.by_user else "model"
        measurements = {"Confidence": patch.confidence, "Magnification": patch.magnification}
        measurements |= {f"{view.label(name)} probability": value for name, value in patch.probabilities.items()}
        if patch.nuclei:
            measurements |= {f"Nuclei: {name}": value for name, value in patch.nuclei}
        name = f"{view.label(lead.signal)}: {status}, {patch.magnification}x"
        classification = f"Patch ({status if patch.usable else 'excluded'})", STATUS_COLORS[status]
        return self._feature(shapely.box(*patch.box.edges), name, classification, measurements, metadata)
