"""The rows of a report: findings, grades and numbers, each with its caveats. What is unknown is never a value."""

from collections.abc import Iterator
from dataclasses import dataclass

import shapely

from ..answer.check.amounts import measurements_of
from ..evidence.amounts import quantity
from ..evidence.findings import SlideFinding
from ..evidence.global_record import percent
from ..evidence.grading import ON_WORKSHEET, confirmed_parts
from ..evidence.looks import calls_on
from ..evidence.slide_findings import ONLY_DRAWN
from ..evidence.view import EvidenceView
from ..measure import Measurement, extent, finding_of, measure
from ..measure.measuring import PROVISIONAL
from ..measure.worksheet import worksheet
from ..vocabulary import definitions
from ..vocabulary.grades import schemes
from ..vocabulary.measurements import SECTION
from .caveats import for_reader, wording
from .checklist import DISSECTION, FieldSpec
from .fields import subject_of, where_of
from .records import ENTERED, Report, ReportField


@dataclass
class Row:
    label: str
    value: str
    detail: str = ""
    provisional: bool = False
    by_user: bool = False
    caveats: tuple[str, ...] = ()
    marks: str = ""  # the letters of those
    field: ReportField | None = None
    signals: tuple[str, ...] = ()  # that it states, or suspects
    measurement: Measurement | None = None

    @property
    def for_author(self) -> str:
        """The value, as the terminal and the window give it."""
        return f"{self.value}{', provisional' if self.provisional else ''}{' (yours)' if self.by_user else ''}"


def stated_row(field: ReportField) -> Row:
    return Row(field.label, field.value or "", by_user=field.by_user, caveats=(field.caveat,), field=field)


def finding_rows(view: EvidenceView, report: Report) -> Iterator[Row]:
    """The user's own classes, the checklist's fields that were assessed, the grades, and what else the user found."""
    specs = report.checklist.fields
    listed = {signal for spec in specs.values() if not spec.measure for signal in spec.signals}
    own = [row for name in view.tissue_map.signals if name not in listed and (row := _own_class_row(view, name))]
    listed |= {row.signals[0] for row in own}
    yield from own
    for field in report.fields:
        spec = specs[field.name]
        if not spec.on_slide or spec.measure:
            continue
        findings = [finding_of(view, signal) for signal in spec.signals]
        if not field.supported:
            if any(one.assessed for one in findings):
                yield _open_row(view, field, spec, findings)
        elif field.reason in ENTERED.values() or not any(one.reason == ON_WORKSHEET for one in findings):
            row = stated_row(field)
            row.signals = tuple(one.signal for one in findings if one.status == "present" and field.evidence)
            row.detail = " ".join(dict.fromkeys(one.note for one in findings if one.note))
            yield row
    yield from _grade_rows(view)
    for name in dict.fromkeys(review.signal for review in view.standing_reviews):
        found = view.findings[name]
        if name not in listed and found.reason != ON_WORKSHEET and found.by_user and found.status != "unknown":
            is_present = found.status == "present"
            value, signals = ("Present", (name,)) if is_present else (FieldSpec().absent, ())
            yield Row(view.label(name), value, found.note, by_user=True, caveats=(found.caveat,), signals=signals)


def _own_class_row(view: EvidenceView, name: str) -> Row | None:
    """On an immunostain, a class that is only drawn just says where to count."""
    found = view.findings[name]
    is_only_drawn = ONLY_DRAWN in found.caveat
    if name in view.built_map.classes or found.status != "present" or (is_only_drawn and not view.settings.stain.is_he):
        return None
    share = extent(view, name, "%")
    value = f"{share.value_text} of the tissue" if share.value and not is_only_drawn else "Present"
    return Row(view.label(name), value, found.note, share.provisional, found.by_user, (found.caveat,), signals=(name,))


def _open_row(view: EvidenceView, field: ReportField, spec: FieldSpec, findings: list[SlideFinding]) -> Row:
    row = Row(field.label, "Unknown", field=field, caveats=tuple(one.caveat for one in findings if one.assessed))
    not_seen_in = _fields_without(view, findings[0].signal) if len(findings) == 1 else 0
    if suspected := [one for one in findings if one.impression == "suspected"]:
        row.value = "; ".join(_suspicion(view, one, is_named=len(findings) > 1) for one in suspected)
        row.caveats, row.signals = (wording().impression, *row.caveats), tuple(one.signal for one in suspected)
    elif all(one.impression == "none_seen" or one.status == "absent" for one in findings):
        row.value, row.caveats = "None seen", (wording().none_seen, *row.caveats)
    elif not not_seen_in:
        row.caveats = (field.reason.removesuffix(spec.needs), *row.caveats)
    if not_seen_in:
        row.detail = f"Not seen by the user in {not_seen_in} field{'s' if not_seen_in > 1 else ''}."
    row.detail = " ".join([row.detail, *dict.fromkeys(one.note for one in findings if one.note)]).strip()
    return row


def _fields_without(view: EvidenceView, signal: str) -> int:
    return sum(status == "absent" and name in view.anchors for name, status in calls_on(view, signal).items())


def _suspicion(view: EvidenceView, found: SlideFinding, is_named: bool) -> str:
    mm2 = view.record.suspicious_mm2 if found.signal == "tumor" else found.extent and found.extent.area_mm2
    share = f" in {percent(mm2 / view.record.tissue_mm2)} of the tissue" if mm2 else ""
    return f"{view.label(found.signal)} suspected{share}" if is_named else f"Suspected{share}"


def _grade_rows(view: EvidenceView) -> Iterator[Row]:
    """Of each scheme in which the user has scored a part."""
    for name, scheme in schemes().items():
        if not confirmed_parts(view, name) or view.findings["tumor"].status == "absent":
            continue
        sheet = worksheet(view, name)
        scores = [
            f"{one.label.lower()} {one.score or 'not scored'}{' (proposed)' if one.score and not one.by_user else ''}"
            for one in sheet.parts
        ]
        yield Row(
            scheme.label,
            f"{sheet.grade}, {scheme.grades[sheet.grade - 1].label}" if sheet.grade else "Incomplete",
            f"Scores: {', '.join(scores)}.",
            provisional=bool(sheet.grade) and sheet.provisional,
            by_user=not sheet.provisional,
            caveats=tuple(f"{part.label}: {part.warning}" for part in sheet.parts if part.warning),
        )


def number_rows(view: EvidenceView, report: Report) -> Iterator[Row]:
    """The checklist's, those that only this slide's stain gives, and the user's rulers."""
    specs, tumor = report.checklist.fields, view.findings["tumor"]
    for field in report.fields:
        spec = specs[field.name]
        if not spec.measure or (spec.measure == DISSECTION and not field.by_user):
            continue
        found = None if spec.measure in ("composition", DISSECTION) else measurements_of(view, subject_of(spec))[0]
        if field.supported and not (found and field.measurement):
            row = stated_row(field)
            row.caveats += (wording().impression,) if "suspected" in row.value and not row.by_user else ()
            yield row
        elif found and found.value is not None and (field.supported or _is_worth_giving(view, found)):
            value = field.value or spec.worded(found.text).removesuffix(f" {SECTION}")
            yield _measured_row(field.label, value.removesuffix(f" {where_of(view)}"), found, field)
        elif found and found.value is None and found.applies and field.required and tumor.status == "present":
            yield Row(field.label, "Not measured", caveats=(found.reason or "",), field=field)
    asked = {spec.measure for spec in specs.values()}
    for name in (one.name for one in report.measurements if one.name not in asked):
        if name in definitions() and not any(stain.is_he for stain in definitions()[name].stains):
            yield _stain_row(measure(view, name))
    region = view.region and shapely.from_wkt(view.region.geometry)
    for ruler in view.work.rulers.values():
        if not region or region.intersects(shapely.LineString(ruler.points)):
            yield Row(ruler.name, quantity(view.grid.length_mm(ruler.points), "mm"), by_user=True)


def _stain_row(found: Measurement) -> Row:
    """With its figures under it, and how this slide was counted as caveats. Its definition is left to the web page."""
    definition = definitions()[found.name]
    notes = for_reader([found.method.removeprefix(f"{definition.definition} {definition.source}".strip()).strip()])
    figures = [note for note in notes if note[0].isdigit()]
    parts = [f"{part.name}: {part.text}." for part in found.parts if part.unit and not part.number]
    row = Row(found.label, found.text, " ".join(figures + parts), found.provisional, measurement=found)
    row.caveats = (*(note for note in notes if note not in figures), found.caveat)
    row.caveats += (wording().interval,) if found.interval_text else ()
    return row


def _is_worth_giving(view: EvidenceView, found: Measurement) -> bool:
    """Of the figures that fill no field."""
    if PROVISIONAL in found.caveat:
        return view.record.suspects_more_than_specks
    if found.at_least:  # the region's border cuts it
        return ONLY_DRAWN not in found.caveat
    return found.provisional and (bool(found.value) or found.name in definitions())


def _measured_row(label: str, value: str, found: Measurement, field: ReportField | None = None) -> Row:
    caveats, definition = [found.caveat], definitions().get(found.name)
    if found.provisional and (not definition or "(candidates)" in found.label):
        caveats.append(wording().candidates if definition else wording().impression)
    if found.interval:
        caveats.append(wording().sampled if definition and definition.table else wording().range)
    detail = "Of the largest focus." if found.name == "tumor_diameter" and "largest" not in label.lower() else ""
    return Row(label, value, detail, found.provisional, caveats=tuple(caveats), field=field, measurement=found)


def dissection_rows(view: EvidenceView, found: Measurement) -> Iterator[Row]:
    """What lies inside the outline, or why there is none."""
    if found.value is None:
        yield Row(found.label, "None outlined", caveats=(found.reason or "",))
        return
    caveats = (PROVISIONAL if found.provisional else "", found.caveat)
    where = f", in {found.region}" if found.region else ""
    detail = f"The largest single {found.label[0].lower()}{found.label[1:]} throughout{where}. {wording().throughout}"
    yield Row("Area", found.text, detail, provisional=found.provisional, caveats=caveats, measurement=found)
    is_estimate = "Estimated" in found.method
    for part in found.parts:
        value = quantity(part.value or 0, part.unit, is_estimate)
        counted = (*caveats, wording().sampled if is_estimate else "")
        yield Row(part.name, value, provisional=found.provisional, caveats=counted, measurement=found)
    necrosis, tissue_map = view.findings["necrosis"], view.whole.tissue_map
    if "necrosis" in tissue_map.classes:
        inside = view.grid.covered_by(shapely.union_all([one.shape for one in found.evidence])) & tissue_map.tissue
        share = float(tissue_map.mask("necrosis")[inside].mean())
        doubt = {"suspected": wording().impression, "none_seen": wording().none_seen, None: ""}[necrosis.impression]
        value = quantity(100 * share, "%") if share or necrosis.status == "absent" else "None seen"
        is_open = bool(share) and necrosis.status == "unknown"
        yield Row("Necrosis", value, provisional=is_open, caveats=(doubt, necrosis.caveat))
