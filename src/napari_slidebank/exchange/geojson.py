"""A bank's evidence as the GeoJSON that QuPath imports. docs/formats.md describes it."""

import json
import math
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import shapely

from ..bank.grid import Mask
from ..bank.records import Anchor, Patch
from ..bank.tissue_map import EXCLUDED, State
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.files import write_text
from ..evidence.colors import HIGHLIGHT, REGION_COLOR, RGB, STATE_COLORS, STATUS_COLORS, signal_color
from ..evidence.findings import RANK, SlideFinding
from ..evidence.outlines import map_outlines
from ..evidence.painting import squares_of
from ..evidence.view import EvidenceView
from ..measure import Measurement, measure_all
from ..tissue.foci import find_foci

Feature = dict[str, Any]
Sized = tuple[shapely.Geometry, float]  # with its area in mm²
NAMESPACE = uuid.UUID("7d0f6c1e-52a4-4c0b-9d55-0a6f3b1c8e27")
OUTLINED = ("tissue_area", "tumor_bed_area")  # the others' outlines are among the regions
SMALL_REGION_UM = 50


def bank_features(view: EvidenceView, *, from_bounds: bool = False) -> list[Feature]:
    """With `from_bounds` the origin is the scanned area's corner, as QuPath has it for MRXS and SCN."""
    maker = _FeatureMaker(view, from_bounds)
    measured = [one for one in measure_all(view) if not one.provisional]
    features = [*maker.regions(), *maker.patterns(), *maker.drawn(), *maker.measurements(measured)]
    for anchor in view.anchors.values():
        features += [maker.anchor(anchor), *(maker.patch(anchor, patch) for patch in anchor.patches)]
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


def _details(finding: SlideFinding) -> dict[str, object]:
    """The user's word on a status does not make the model's outlines theirs."""
    return {
        "signal": finding.signal,
        "status": finding.status,
        "impression": finding.impression,
        "description": f"{finding.reason} {finding.caveat}".strip(),
        "source": "model",
        "status_source": "user" if finding.by_user else "model",
        "note": finding.note,
    }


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
                "objectType": "annotation",
                "name": name,
                "classification": {"name": classification[0], "color": list(classification[1])},
                "measurements": dict(measurements),
                "metadata": {key: str(value) for key, value in metadata.items() if value not in (None, "")},
            },
        }

    def place(self, name: str, box: Box, description: str) -> Feature:
        metadata = {"kind": "place", "id": name, "description": description}
        return self._feature(shapely.box(*box.edges), description, ("Place to look", HIGHLIGHT), {}, metadata)

    def regions(self) -> Iterator[Feature]:
        view, tissue_map = self._view, self._view.tissue_map
        shapes = defaultdict(list)
        for one in sorted(map_outlines(view), key=lambda one: -one.shape.area):
            if not one.is_core:
                shapes[one.kind, one.drawn].append(one.shape)
        for signal in tissue_map.signals:
            finding, label = view.findings[signal], view.label(signal)
            is_present = finding.status == "present"
            is_suspected = finding.impression == "suspected" and signal != "tumor"  # whose squares are set aside
            mask = tissue_map.mask(signal) if is_present or is_suspected else find_foci(tissue_map, signal) > 0
            name = label if is_present else f"Unconfirmed {label.lower()}"
            details = _details(finding)
            drawn, classification = mask & tissue_map.drawn(signal), (name, signal_color(signal))
            if (mapped := mask & ~drawn).any() and not (is_present and signal in view.pattern_calls):
                shown = [one for one in shapes[signal, False] if is_present or self._squares_in(one, mapped)]
                confidence = {"Confidence": round(min(float(tissue_map.probability(signal)[mapped].mean()), 0.99), 3)}
                yield from self._regions(self._mapped(shown), classification, details, confidence)
            own = self._drawn(shapes[signal, True], drawn)
            yield from self._regions(own, classification, details | {"source": "user"}, {"Confidence": 1}, " (drawn)")
        details = {"signal": "tumor", "status": "unknown", "description": view.findings["tumor"].reason}
        details["source"] = "model"
        classification = "Suspicious", STATE_COLORS[State.SUSPICIOUS]
        yield from self._regions(self._mapped(shapes[State.SUSPICIOUS, False]), classification, details, {})
        for state, reason in (EXCLUDED | {State.REJECTED: "rejected by the user"}).items():
            details = {"status": "unknown", "description": f"Not judged: {reason}."}
            classification = f"Unknown: {state.name.lower()}", STATE_COLORS[state]
            yield from self._regions(self._mapped(shapes[state, False]), classification, details, {})
        details = {"source": "user", "description": "Excluded by the user."}
        left_out = self._drawn(shapes[State.LEFT_OUT, True], tissue_map.state == State.LEFT_OUT)
        yield from self._regions(left_out, ("Excluded", STATE_COLORS[State.LEFT_OUT]), details, {})

    def patterns(self) -> Iterator[Feature]:
        """Those that are present. What the user has drawn of them is among the regions."""
        view, tissue_map = self._view, self._view.tissue_map
        for name in (name for name in view.pattern_calls if view.findings[name].status == "present"):
            mask = view.patterns.mask(name)
            if (mapped := mask & ~tissue_map.drawn(name) if name in tissue_map.taught else mask).any():
                score = float(view.patterns.scores(name)[view.patterns.shown(name)].mean())
                yield from self._regions(
                    self._mapped(view.grid.outline(mapped)),
                    (view.label(name), signal_color(name)),
                    _details(view.findings[name]),
                    {"Confidence": round(min(score, 0.99), 3)},
                )

    def _mapped(self, shapes: Sequence[shapely.Polygon]) -> list[Sized]:
        """The small ones are gathered into one, since a feature for each would swell the file."""
        mm2_per_px = math.prod(self._view.grid.mpp) / 1e6
        least = (SMALL_REGION_UM / 1000) ** 2 / mm2_per_px
        small = shapely.MultiPolygon([shape for shape in shapes if shape.area < least])
        gathered = [*(shape for shape in shapes if shape.area >= least), small]
        return [(shape, shape.area * mm2_per_px) for shape in gathered if shape.area]

    def _drawn(self, shapes: Sequence[shapely.Polygon], measured: Mask) -> list[Sized]:
        """A stroke may hold glass, which is no part of its area."""
        sized = [(shape, self._squares_in(shape, measured) * self._view.grid.square_mm2) for shape in shapes]
        return sized if measured.any() else []

    def _squares_in(self, shape: shapely.Polygon, mask: Mask) -> int:
        around, inside = squares_of(self._view.grid, shape)
        return int((mask[around] & inside).sum())

    def drawn(self) -> Iterator[Feature]:
        """The named regions and the rulers; of a region, itself and the rulers that reach it."""
        view = self._view
        for region in [view.region] if view.region else view.regions.values():
            if (shape := shapely.from_wkt(region.geometry)).is_empty:
                continue
            metadata = {"kind": "named region", "id": f"region {region.name}", "source": "user"}
            tissue = {"Tissue mm^2": round(self._squares_in(shape, view.tissue_map.tissue) * view.grid.square_mm2, 4)}
            yield self._feature(shape, region.name, ("Region*", REGION_COLOR), tissue, metadata)
        for ruler in view.work.rulers.values():
            line = shapely.LineString(ruler.points)
            metadata = {"kind": "ruler", "id": f"ruler {ruler.name}", "source": "user"}
            if not view.region or line.intersects(shapely.from_wkt(view.region.geometry)):
                length = {"Length mm": round(view.grid.length_mm(ruler.points), 3)}
                yield self._feature(line, ruler.name, ("Ruler", REGION_COLOR), length, metadata)

    def measurements(self, measured: Sequence[Measurement]) -> Iterator[Feature]:
        """The places that show them. The tissue's outline carries every number."""

        def numbers(*chosen: Measurement) -> dict[str, float]:
            return {f"{one.label}, {one.unit}".rstrip(", "): one.value for one in chosen if one.value is not None}

        for one in measured:
            is_outline = all(shown.kind in ("outline", "field") for shown in one.evidence)
            is_drawn = len(measured) == 1 or one.name in OUTLINED or not is_outline
            for index, shown in enumerate(one.evidence if is_drawn else (), 1):
                metadata = {"kind": "measurement", "id": f"{one.name} {index}", "description": one.sentence}
                shape = (
                    shown.shape if shown.shape.area else shown.shape.buffer(1, cap_style="square", join_style="mitre")
                )
                shape = shape.buffer(0).intersection(shapely.box(*self._view.slide.box.edges))
                own = numbers(*measured) if one.name == "tissue_area" else numbers(one)
                yield self._feature(shape, f"{one.label}: {one.text}", ("Measurement", HIGHLIGHT), own, metadata)

    def _regions(
        self,
        sized: Sequence[Sized],
        classification: tuple[str, RGB],
        details: Mapping[str, object],
        measurements: Mapping[str, float],
        remark: str = "",
    ) -> Iterator[Feature]:
        for number, (polygon, mm2) in enumerate(sized, 1):
            name = f"{classification[0]} {number}{remark}"
            area = {"Area mm^2": round(mm2, 5), **measurements}
            yield self._feature(polygon, name, classification, area, {"kind": "region", "id": name, **details})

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
