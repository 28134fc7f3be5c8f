"""A report's fields from the evidence as it is now. The user outranks the slide, and the slide the case context."""

from pathlib import PureWindowsPath

from ..answer.check import Evidence, cite, places_to_look
from ..answer.check.evidence import PLACE
from ..answer.description import describe
from ..answer.records import Answer
from ..evidence.bank import Bank
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..language import parse_question
from ..measure import kept_dissection, measure_all
from .checklist import DISSECTION, fill_slots
from .fields import dissection_of, lacks_tumor, read_field
from .records import ENTERED, Dropped, Report, ReportField, Source
from .statements import entered_values, is_of, labelled_values, weigh_statements
from .vocabulary import in_terms_of, without_lost_signals

STORED_PLACES = 3
UNSEEABLE = ("glass", "pen", "blur", "unreadable")  # what only the examiner was unsure of is still worth a look


def latest_report(bank: Bank) -> Report | None:
    """The last report on the tissue in view, brought up to date."""
    view = bank.view
    kept = [one for one in bank.store.entries("report", Report) if is_of(view, one.region)]
    return refresh_report(view, kept[-1]) if kept else None


def revise_fields(view: EvidenceView, report: Report) -> Report:
    """The fields and the statements alone, which is all that a round of the loop needs."""
    checklist = in_terms_of(without_lost_signals(report.checklist, view.ontology), view.ontology)
    report = report.model_copy(update={"checklist": checklist, "region": view.region and view.region.name})
    on_slide = {name: read_field(view, checklist, name) for name in checklist.fields}
    entered, from_context = entered_values(view, checklist), labelled_values(checklist, report.context)
    statements, conflicts = weigh_statements(view, report, on_slide, entered)
    overruled = {name for conflict in conflicts if conflict.overruled_source == "context" for name in conflict.fields}
    fields = []
    for name, field in on_slide.items():
        if not field.supported:
            field = field.model_copy(update={"places": _places(view, report, name)})
        if name in entered:
            field = _given(field, entered[name], "user")
        elif name in from_context and not field.supported and name not in overruled:
            field = _given(field, from_context[name], "context")
        fields.append(field)
    return report.model_copy(update={"fields": tuple(fields), "statements": statements, "conflicts": conflicts})


def refresh_report(view: EvidenceView, report: Report) -> Report:
    """Take in what was entered, reviewed, taught or examined since. It loads no model and writes nothing."""
    report = revise_fields(view, report)
    checklist, values = report.checklist, {field.name: field.value for field in report.fields}
    stale = [one for one in report.prose if any(values.get(name) != value for name, value in one.cites.items())]
    dropped = [Dropped(text=one.text, reason="A field that it cites has changed.") for one in stale]
    summary = fill_slots(checklist.template, {name: value or checklist.missing for name, value in values.items()})
    summary = summary or " ".join(f"{field.label}: {field.value}." for field in report.fields if field.supported)
    wants_outline = any(spec.measure == DISSECTION for spec in checklist.fields.values())
    measured = [one for one in measure_all(view) if one.value is not None]
    changes = {
        "measurements": tuple(one.model_copy(update={"evidence": (), "parts": ()}) for one in measured),
        "dissection": dissection_of(view) if wants_outline else kept_dissection(view),
        "summary": summary.strip(),
        "description": described.answer if (described := description_of(view)) else "",
        "prose": tuple(one for one in report.prose if one not in stale),
        "dropped": (*report.dropped, *dropped),
        "provenance": _provenance(view, report),
    }
    return report.model_copy(update=changes)


def description_of(view: EvidenceView) -> Answer | None:
    """None where the bank maps no patterns, as on an immunostain."""
    return cached(view, "description", lambda: describe(view, parse_question(view.ontology, "Describe the tissue")))


def _given(field: ReportField, value: str, source: Source) -> ReportField:
    """The slide's evidence is for the slide's value, so it is no longer cited, though it can still be looked at."""
    places = field.places or tuple(item for item in field.evidence if item.level == "patch")
    stated = {"status": "supported", "value": value, "source": source, "by_user": True, "reason": ENTERED[source]}
    cleared = {"caveat": "", "evidence": (), "caliper": None, "measurement": None}
    return field.model_copy(update={**stated, **cleared, "places": places})


def _places(view: EvidenceView, report: Report, name: str) -> tuple[Evidence, ...]:
    """The patches retrieved for a field, or else the likeliest of those that the bank already had."""
    spec = report.checklist.fields[name]
    if lacks_tumor(view, spec):
        return ()
    retrievals = [found for one in report.trail for found in one.retrievals if found.field == name]
    retrieved = [view.patches.get(item.id) for found in retrievals for item in (*found.known, *found.patches)]
    ids = [patch.id for patch in retrieved if patch and patch.quality not in UNSEEABLE]
    ids = ids or [item.id for item in places_to_look(view, spec.look_in or spec.shown_by)][:STORED_PLACES]
    return tuple(cite(view.patches[patch], note=PLACE) for patch in dict.fromkeys(ids))


def _provenance(view: EvidenceView, report: Report) -> dict[str, str]:
    made, settings = view.provenance, view.settings
    facts = {
        "slide": PureWindowsPath(view.slide.path).name,  # it splits at either kind of slash
        "fingerprint": view.slide.fingerprint,
        "scale": f"{view.slide.width} × {view.slide.height} px at {settings.mpp[0]:.3g} µm/px",
        "region": "Examined only inside a drawn region" if settings.region else None,
        "examiner": settings.vlm or "measured",
        "tissue_model": f"{made.feature_space}; head {settings.head}",
        "search_model": report.text_image_model,
        "language_model": report.language_model,
        "bank": f"Built {made.built} by napari-slidebank {made.version}",
        "evidence": f"{len(view.anchors)} anchors, {len(view.reviews)} reviews, "
        f"{len(view.work.edits)} edits, {len(view.work.taught)} taught signals",
        "written": report.time,
    }
    return {name: value for name, value in facts.items() if value}
