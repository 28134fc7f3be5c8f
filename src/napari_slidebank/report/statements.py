"""What the user has entered and what a draft and the case context say, set against the slide and each other."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import Field

from ..answer.check import Verdict, check
from ..bank.records import Record, now
from ..bank.work import name_key
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..language import AMOUNTS, RANKS, Claim, compatible, parse_claims
from ..vocabulary import Ontology, canonical_name, definitions
from .checklist import Checklist, FieldSpec, field_name
from .records import Conflict, Report, ReportField, Source, Statement

LONGEST_KEY = 4  # words
LONGEST_VALUE = 2000  # characters


class _SourcedClaim(NamedTuple):
    source: Source
    claim: Claim
    fields: tuple[str, ...]


class FieldEntry(Record):
    """It belongs to the bank, so it serves every checklist and survives a rebuild."""

    name: str
    value: str
    region: str | None = None  # that was reported on
    time: str = Field(default_factory=now)


def fill_field(bank: Bank, name: str, value: str) -> None:
    """Enter a field's value. An empty one clears it. `refresh_report` then shows it."""
    if len(value) > LONGEST_VALUE:
        raise SlideBankError(f"A field's value can be at most {LONGEST_VALUE} characters long.")
    if not bank.writable:
        raise SlideBankError(f"{bank.path.name} is read-only, so it cannot keep what you enter.")
    bank.store.append("field", FieldEntry(name=canonical_name(name), value=value.strip(), region=bank.region))


def is_of(view: EvidenceView, region: str | None) -> bool:
    """Whether what was kept under a region's name, or under none, is of the tissue in view."""
    return name_key(region or "") == name_key(view.region.name if view.region else "")


def entered_values(view: EvidenceView, checklist: Checklist) -> dict[str, str]:
    """What is entered of one region's tissue says nothing of another's, but a clerical fact holds for all."""
    latest = {
        entry.name: entry.value
        for entry in view.store.entries("field", FieldEntry)
        if (spec := checklist.fields.get(entry.name)) and (not spec.on_slide or is_of(view, entry.region))
    }
    return {name: value for name, value in latest.items() if value}


def field_called(checklist: Checklist, typed: str) -> str | None:
    """The field with this name or label, in any case or spelling."""
    key = field_name(typed)
    labelled = (name for name, spec in checklist.fields.items() if key and field_name(spec.label) == key)
    return key if key in checklist.fields else next(labelled, None)


def _key_and_value(line: str) -> tuple[str, str]:
    key, _, value = line.replace("\N{FULLWIDTH COLON}", ":", 1).partition(":")
    return key.strip(), value.strip()


def labelled_values(checklist: Checklist, text: str) -> dict[str, str]:
    """The lines that read "Field: value". Prose may be about another specimen, so it fills no field."""
    pairs = map(_key_and_value, text.splitlines())
    return {name: value for key, value in pairs if value and (name := field_called(checklist, key))}


def stray_labels(checklist: Checklist, text: str) -> list[str]:
    """What looks like "Field: value" and names no field."""
    pairs = map(_key_and_value, text.splitlines())
    return [
        key for key, value in pairs if value and len(key.split()) <= LONGEST_KEY and not field_called(checklist, key)
    ]


def weigh_statements(
    view: EvidenceView, report: Report, on_slide: Mapping[str, ReportField], entered: Mapping[str, str]
) -> tuple[tuple[Statement, ...], tuple[Conflict, ...]]:
    """Every claim with its verdict, and every conflict with the side that wins it."""
    checklist, ontology = report.checklist, view.ontology
    standing = [
        _SourcedClaim("user", claim, (name,))
        for name, value in entered.items()
        for claim in parse_claims(ontology, f"{checklist.fields[name].label}: {value}")
        if name in _fields_about(ontology, checklist.fields, claim)
    ]
    texts: dict[Source, str] = {"context": report.context, "draft": report.draft}
    said = [
        _SourcedClaim(source, claim, _fields_about(ontology, checklist.fields, claim))
        for source, text in texts.items()
        for claim in parse_claims(ontology, _about_the_slide(checklist, text))
    ]
    values: dict[Source, Mapping[str, str]] = {
        "user": entered,
        "slide": {name: field.value for name, field in on_slide.items() if field.value},
        **{source: labelled_values(checklist, text) for source, text in texts.items()},
    }
    conflicts = [
        conflict
        for name, field in on_slide.items()
        for conflict in _value_conflicts(view, name, field.label, values, standing + said)
    ]
    statements = []
    for one in said:
        source, claim, fields = one
        checked = check(view, claim)
        verdict, reason = checked.verdict, checked.reason
        statements.append(Statement(source=source, text=claim.text, verdict=verdict, reason=reason, fields=fields))
        rivals = (s for s in standing if s.source != source and compatible(ontology, s.claim, claim) is False)
        if (rival := next(rivals, None)) and (rival.source == "user" or verdict == "unverifiable"):
            winner, kept = rival.source, rival.claim.text
        elif verdict == "contradicted":
            # The user's word that something is there does not make its measured size theirs.
            finding = view.findings.get(checked.finding or "")
            is_users = finding and finding.by_user and (not claim.measurement or finding.status == "absent")
            winner, kept = "user" if is_users else "slide", reason
        else:
            standing += [one] if source == "context" else []
            continue
        conflicts.append(
            Conflict(kept_source=winner, kept=kept, overruled_source=source, overruled=claim.text, fields=fields)
        )
    return tuple(dict.fromkeys(statements)), tuple(dict.fromkeys(conflicts))


def _about_the_slide(checklist: Checklist, text: str) -> str:
    """Without the lines of clerical fields: "History: carcinoma" says nothing of this section."""
    names = ((line, field_called(checklist, _key_and_value(line)[0])) for line in text.splitlines())
    return "\n".join(line for line, name in names if name is None or checklist.fields[name].on_slide)


def _value_conflicts(
    view: EvidenceView, name: str, label: str, values: Mapping[Source, Mapping[str, str]], said: list[_SourcedClaim]
) -> list[Conflict]:
    """Values for one field that differ in their words, where their claims cannot settle whether they agree."""

    def verdicts(value: str) -> set[Verdict]:
        return {check(view, claim).verdict for claim in parse_claims(view.ontology, f"{label}: {value}")}

    given = [(source, of_source[name]) for source, of_source in values.items() if name in of_source]
    understood = {one.source for one in said if name in one.fields}
    conflicts = []
    for source, value in given[1:]:
        kept_source, kept = given[0]
        if source == "slide":
            settled = verdicts(kept) == {"supported"}
        elif kept_source == "slide":
            settled = verdicts(value) == {"supported"} or "contradicted" in verdicts(value)
        else:
            settled = {source, kept_source} <= understood
        if not settled and kept.casefold().rstrip(".") != value.casefold().rstrip("."):
            conflicts.append(
                Conflict(kept_source=kept_source, kept=kept, overruled_source=source, overruled=value, fields=(name,))
            )
    return conflicts


def _fields_about(ontology: Ontology, specs: Mapping[str, FieldSpec], claim: Claim) -> tuple[str, ...]:
    def is_about(spec: FieldSpec) -> bool:
        if claim.beyond == "elsewhere":
            return False
        if spec.measure in definitions():
            return claim.measurement_name == spec.measure
        if claim.measurement in (*AMOUNTS, *RANKS):
            return spec.measure == "composition" or (spec.measure == "share" and claim.signal in spec.signals)
        if claim.measurement or spec.measure or claim.signal is None:
            return False
        kinds = ontology.lineage(claim.signal) if claim.stance == "present" else [claim.signal]
        return bool(set(kinds) & set(spec.signals))

    return tuple(name for name, spec in specs.items() if is_about(spec))
