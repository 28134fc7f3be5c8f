"""The numbers of many regions at once. Each is read in its own window of the slide's map, so 200 cores take seconds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..analyzers.mitoses import NOT_SCANNED
from ..analyzers.objects import Objects
from ..bank.records import Impression, Status
from ..bank.work import INVASIVE, Region, name_key
from ..core.progress import Monitor
from ..evidence.amounts import NotApplicable, Unmeasurable, Value, number
from ..evidence.scope import Scope, cached
from ..evidence.tumor_status import RANKED
from ..evidence.view import EvidenceView
from ..tissue.foci import find_foci
from ..vocabulary import Definition, definitions
from ..vocabulary.measurements import measurements_file
from .measuring import UNDECIDED, check_stain, measure, value_of
from .records import Measurement, attempt

WHOLE_SLIDE = "Whole slide"


class InRegion:
    """Gives the values that the region's own view would, without their sentences and places."""

    def __init__(self, view: EvidenceView, region: Region | None) -> None:
        self.view, self.region = view.whole, region
        self.shape = shapely.from_wkt(region.geometry) if region else shapely.box(*view.grid.bounds.edges)
        window, inside = view.grid.under(self.shape) if region else (None, np.ones(view.grid.shape, bool))
        self.scope = Scope(self.view, window=window, part=inside)

    @cached_property
    def is_reviewed(self) -> bool:
        """The user has said something of this tissue that they have not said of the whole slide."""
        reviews = self.view.snapshot.reviews
        local = (one for one in reviews.by_step.values() if one.anchor or one.within)
        return any(reviews.shape(one).intersection(self.shape).area for one in local)

    @cached_property
    def _mapped_as(self) -> Status:
        tumor, cut = self.view.snapshot.tumor, self.scope.cut
        held = (one for one in RANKED if one in tumor.squares and cut(tumor.squares[one])[cut(tumor.tissue)].any())
        return next(held, "unknown")

    @cached_property
    def tumor(self) -> tuple[Status, Impression | None]:
        scope, model = self.scope, self.view.model_map
        had_tumor = "tumor" in model.signals and scope.cut(find_foci(model, "tumor")).any()
        if self.is_reviewed or not self.region or (had_tumor and not scope.foci().any()):
            found = self.view.within(self.region).findings["tumor"]
            return found.status, found.impression
        if "tumor" in scope.map.signals:
            is_drawn = (scope.map.drawn("tumor", scope.window) & scope.inside).any()
            if is_drawn or ((self._mapped_as == "present" or not self.view.tumor_call) and scope.foci().any()):
                return "present", None
        if self._mapped_as == "absent":
            return "absent", None
        if not self.view.tumor_call:
            return "unknown", None
        return "unknown", "suspected" if scope.cut(scope.map.suspicious).any() else "none_seen"

    def measure(self, name: str) -> Measurement:
        definition = definitions()[name]
        has_length = definition.how == "along_cores" and not (self.region and self.region.is_core)
        if has_length or (definition.how == "mitoses" and self._has_mitoses):  # these need the region's own view
            return measure(self.view.within(self.region), name)
        return self._measured(name, definition)

    @property
    def _has_mitoses(self) -> bool:
        table = self.view.table("mitoses")
        return bool(self.view.work.calls("mitoses") or (table and self.scope.cut(table.counted_squares).any()))

    def column(self, name: str) -> Measurement:
        """One of `region_columns`."""
        return self._measured(name, region_columns(self.view)[name])

    def cells(self, column: str) -> NDArray[np.intp]:
        """The rows of the table of cells that a column counts here."""
        definition, objects = region_columns(self.view)[column], Objects.of(self.view, "cells")
        inside = self.scope.on_slide(self.scope.inside)[objects.table.squares]
        return np.flatnonzero(inside & np.isin(objects.types, objects.index(definition.type)))

    def _measured(self, name: str, definition: Definition) -> Measurement:
        found = Measurement.plain(name, definition, attempt(lambda: self._value(definition)), self.region)
        return found.model_copy(update={"provisional": definition.needs_tumor and self.tumor[1] == "suspected"})

    def _value(self, definition: Definition) -> Value:
        check_stain(self.view, definition)
        if definition.how == "mitoses":
            raise Unmeasurable(NOT_SCANNED)
        if definition.how == "along_cores":
            raise NotApplicable("This is no needle core.")
        if definition.needs_tumor:
            self._check_tumor()
            if self.tumor[0] == "absent" and definition.how == "area" and not definition.over:
                return Value(0)
        return value_of(self.scope, definition)

    def _check_tumor(self) -> None:
        """On a slide with known tumor, a region without any on the map measures 0."""
        status, impression = self.tumor
        is_known = self._mapped_as == "present" or (not impression and self.view.findings["tumor"].status == "present")
        if status == "unknown" and (impression == "suspected" or not is_known):
            raise (Unmeasurable if self.view.settings.stain.is_he else NotApplicable)(UNDECIDED)


class RegionRow(NamedTuple):
    measured: InRegion
    numbers: dict[str, Measurement]

    @property
    def name(self) -> str:
        return self.measured.region.name if self.measured.region else WHOLE_SLIDE

    @property
    def case(self) -> str | None:
        return self.measured.region.case if self.measured.region else None


def headings(view: EvidenceView) -> dict[str, str]:
    """Of the table's columns for this slide's stain, by their names."""
    return measurements_file().by_region["he" if view.settings.stain.is_he else "immunostain"]


def region_columns(view: EvidenceView) -> dict[str, Definition]:
    return {name: measurements_file().only_by_region.get(name) or definitions()[name] for name in headings(view)}


def short_text(found: Measurement) -> str:
    """Without its unit. A count or a density with an interval is estimated from a sample."""
    if found.value is None:
        return "-"
    is_estimate = found.interval is not None and found.unit in ("", "per mm²")
    return ("~" if is_estimate else "") + number(found.value, found.unit, is_estimate)


def region_table(view: EvidenceView, monitor: Monitor) -> list[RegionRow]:
    """A row for each region, then the invasive margin if there are margins, and the whole slide."""

    def make() -> list[RegionRow]:
        regions: list[Region | None] = [*view.regions.values()]
        if name_key(INVASIVE) in view.work.region_names.keys() - view.regions.keys():
            regions.insert(len(view.work.compartments) or len(regions), view.region_called(INVASIVE))
        rows = list[RegionRow]()
        for region in [*regions, None]:
            monitor.step("Measuring the regions", len(rows), len(regions) + 1)
            measured = InRegion(view, region)
            rows.append(RegionRow(measured, {name: measured.column(name) for name in region_columns(view)}))
        return rows

    return cached(view.whole, "region table", make)
