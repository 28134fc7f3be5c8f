"""A checklist in the words of one bank's vocabulary."""

from pathlib import Path
from typing import Any

from ..core.errors import SlideBankError
from ..vocabulary import Concept, Ontology, definitions
from ..vocabulary.words import words_of
from .checklist import Checklist, FieldSpec, advice, checklist_names, load_checklist


def checklist_for(ontology: Ontology, given: Checklist | str | Path) -> Checklist:
    """A slip in the user's own checklist is refused. A shipped one may name signals that an older bank lacks."""
    loaded = given if isinstance(given, Checklist) else load_checklist(given)
    usable = without_lost_signals(loaded, ontology)
    is_own = usable != loaded and loaded not in map(load_checklist, checklist_names())
    return in_terms_of(loaded if is_own else usable, ontology)


def in_terms_of(checklist: Checklist, ontology: Ontology) -> Checklist:
    """Each signal under its name in the vocabulary, and each field that says nothing of itself looked up there."""

    def signal(field: str, typed: str) -> str:
        if name := ontology.signal_named(typed):
            return name
        help_ = advice(typed, ontology.signals) or "; teach it, or add it to the vocabulary"
        raise SlideBankError(f"The checklist's field {field!r} names {typed[:60]!r}, which is not a signal{help_}.")

    fields = {}
    for name, spec in checklist.fields.items():
        changes = {
            key: tuple(dict.fromkeys(signal(name, typed) for typed in getattr(spec, key)))
            for key in ("signals", "look_in")
        }
        if spec.kind != "admin_required" and not (spec.signals or spec.measure or spec.query or spec.look_in):
            changes = _looked_up(ontology, name, spec)
        fields[name] = spec.model_copy(update=changes)
    return checklist.model_copy(update={"fields": fields})


def shipped_name(checklist: Checklist, ontology: Ontology) -> str | None:
    """Of a report's checklist, if it is one of today's shipped ones."""
    return next((name for name in checklist_names() if checklist_for(ontology, name) == checklist), None)


def without_lost_signals(checklist: Checklist, ontology: Ontology) -> Checklist:
    """A stored report outlives a signal that the user has since taken back: that field is open again."""
    lost = {
        name: FieldSpec(label=spec.label, required=spec.required, query=spec.label, needs="Its signal was undone.")
        for name, spec in checklist.fields.items()
        if not all(map(ontology.signal_named, (*spec.signals, *spec.look_in)))
    }
    return checklist.model_copy(update={"fields": checklist.fields | lost})


def _looked_up(ontology: Ontology, name: str, spec: FieldSpec) -> dict[str, Any]:
    """Only an exact name gives a field a value. "Tumor site" is not tumor, and "Length" is not its size."""
    if signal := ontology.signal_named(name) or ontology.signal_named(spec.label):
        return {"signals": (signal,)}
    called = {words_of(name), words_of(spec.label)}

    def is_named(key: str, concept: Concept) -> bool:
        return bool(called & {words_of(key), words_of(concept.label)})

    for key, concept in ontology.concepts.items():
        if concept.measurement and is_named(key, concept):
            return {"measure": concept.measurement}
        if concept.measurement or not (is_named(key, concept) or called & set(map(words_of, concept.terms))):
            continue
        if concept.decline and not spec.kind:
            return {"kind": "admin_required", "needs": spec.needs or concept.decline.help}
        if concept.signals:
            return {"look_in": tuple(ontology.signals[concept.signals[0]].look_in), "kind": "image_related"}
    for key, definition in definitions().items():
        if called & {words_of(key), words_of(definition.label)}:
            return {"measure": key}
    return {"query": spec.label} if spec.kind else {}
