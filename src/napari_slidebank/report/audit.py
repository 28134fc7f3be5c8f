"""Which fields are missing, whether a slide could show each, and what to search for."""

import re
from typing import NamedTuple

from ..evidence.view import EvidenceView
from ..models.vlm.chat import LanguageModel
from ..vocabulary import definitions
from .checklist import FieldSpec, Kind
from .fields import lacks_tumor
from .prose import prompt
from .records import Report, ReportField
from .revise import revise_fields
from .statements import field_called

TOKENS_PER_FIELD = 40
MOST_DESCRIPTIONS = 12
LONGEST_QUERY = 200
_LINE = re.compile(r"^(?:\W*\d+[.)])?(.+?)\|\W*(image|admin)[^|]*\|?([^|]*)", re.IGNORECASE)


class Audit(NamedTuple):
    report: Report  # with the kinds that the language model has settled
    queries: dict[str, str]  # by field
    notes: list[str]


def audit(view: EvidenceView, report: Report, writer: LanguageModel | None) -> Audit:
    """Rules find the gaps. A language model words their queries, and classes the fields that the checklist does not."""
    if report.passes:
        return Audit(report, {}, [])
    specs = dict(report.checklist.fields)
    missing = [field for field in report.fields if not field.supported]
    opinions = _ask(writer, report, missing) if writer else {}
    notes = []
    if writer and len(opinions) < len(missing):
        notes.append(f"The model gave no readable audit of {len(missing) - len(opinions)} of {len(missing)} fields.")
    for name, (kind, query) in opinions.items():
        spec = specs[name]
        if not spec.kind and not spec.on_slide:
            query = (query or spec.label) if kind == "image_related" else ""
            specs[name] = spec.model_copy(update={"kind": kind, "query": query})
            notes.append(f"The model classed “{spec.label}” as {kind}.")
        elif kind != report.field(name).kind:
            notes.append(f"The model would class “{spec.label}” as {kind}; the checklist stands.")
    if specs != report.checklist.fields:
        checklist = report.checklist.model_copy(update={"fields": specs})
        report = revise_fields(view, report.model_copy(update={"checklist": checklist}))

    # One look gives the user places to check. More are taken only where the examiner could settle the field.
    looked = {found.field: bool(found.patches) for one in report.trail for found in one.retrievals}
    sought = [
        field.name
        for field in missing
        if _is_searchable(view, specs[field.name])
        and (field.name not in looked or (looked[field.name] and could_settle(view, specs[field.name])))
    ]
    sought.sort(key=lambda name: not could_settle(view, specs[name]))  # these get the best of a small tumor
    worded = {name: query for name, (kind, query) in opinions.items() if kind == "image_related"}
    return Audit(report, {name: worded.get(name) or _morphology_query(view, specs[name]) for name in sought}, notes)


def _morphology_query(view: EvidenceView, spec: FieldSpec) -> str:
    looks = [view.ontology.signals[signal].looks_like for signal in spec.shown_by or spec.look_in]
    return spec.query or "; ".join(filter(None, looks[:3])) or spec.label


def _is_searchable(view: EvidenceView, spec: FieldSpec) -> bool:
    if spec.measure in definitions():  # no further patch gives a number
        return False
    return bool(spec.shown_by or spec.look_in or spec.query) and not lacks_tumor(view, spec)


def could_settle(view: EvidenceView, spec: FieldSpec) -> bool:
    """Whether the bank's examiner can say anything of the field. If not, patches are only places for the user."""
    still_open = [signal for signal in spec.shown_by if not view.findings[signal].by_user]
    assessed = {signal for anchor in view.anchors.values() for signal in anchor.findings}
    assessed = (assessed | set(view.built_map.classes)) - set(view.work.taught)
    # No further patch settles these.
    unearned = (name for name, call in view.class_calls.items() if not call.is_present)
    assessed -= {"tumor", *view.pattern_calls, *unearned}
    return _is_searchable(view, spec) and any(view.settings.vlm or signal in assessed for signal in still_open)


def _ask(writer: LanguageModel, report: Report, missing: list[ReportField]) -> dict[str, tuple[Kind, str]]:
    text = prompt(
        "audit",
        stated=[field for field in report.fields if field.supported],
        descriptions=list(dict.fromkeys(item.description for item in report.examined))[-MOST_DESCRIPTIONS:],
        missing=missing,
    )
    opinions: dict[str, tuple[Kind, str]] = {}
    for line in writer.write(text, max_tokens=TOKENS_PER_FIELD * len(missing)).splitlines():
        match = _LINE.match(line)
        if match and (name := field_called(report.checklist, match[1])) and not report.field(name).supported:
            kind: Kind = "image_related" if match[2].lower() == "image" else "admin_required"
            opinions.setdefault(name, (kind, match[3].strip(" \t*`\"'-")[:LONGEST_QUERY]))
    return opinions
