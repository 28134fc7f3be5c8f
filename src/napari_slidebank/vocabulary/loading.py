"""The shipped vocabulary, merged with a user's file."""

from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from .looks import LANDMARKS
from .ontology import Concept, Ontology, Signal
from .words import DATA, canonical_name

E = TypeVar("E", Signal, Concept)


class _File(BaseModel):
    signals: dict[str, Signal | None] = {}
    concepts: dict[str, Concept | None] = {}


def load_ontology(extra: Path | None = None) -> Ontology:
    """The shipped vocabulary. In `extra`, lists add to a known entry's lists and other values replace its own."""
    return _extended(_shipped(), extra) if extra else _shipped()


def with_shipped(stored: Ontology, *, is_extended: bool) -> Ontology:
    """A bank's vocabulary with the words that were shipped since. The entries of a user's file stay as they are."""
    first, last = (_shipped(), stored) if is_extended else (stored, _shipped())
    own = {name: one for name, one in stored.signals.items() if name not in _shipped().signals}
    signals = _shipped().signals | last.signals | own  # a user's come last, so that their wording wins
    return Ontology(signals=signals, concepts=_shipped().concepts | first.concepts | last.concepts)


@cache
def _shipped() -> Ontology:
    signals = read_yaml(DATA / "signals.yaml", Ontology).signals
    concepts = read_yaml(DATA / "concepts.yaml", Ontology).concepts
    return Ontology(signals=signals, concepts=_with_own_concepts(concepts, signals))


def _extended(base: Ontology, path: Path) -> Ontology:
    file = read_yaml(path, _File)
    try:
        added_signals = {name: signal or Signal() for name, signal in _by_name(file.signals).items()}
        named = Ontology(signals=_merged(base.signals, added_signals), concepts=base.concepts)
        signals = _merged(base.signals, {name: _linked(named, name, signal) for name, signal in added_signals.items()})
        added_concepts = {name: concept or Concept() for name, concept in _by_name(file.concepts).items()}
        concepts = _merged(base.concepts, {name: _linked(named, name, entry) for name, entry in added_concepts.items()})
        ontology = Ontology(signals=signals, concepts=_with_own_concepts(concepts, signals))
        for name, signal in signals.items():
            if signal.kind_of and name in ontology.lineage(signal.kind_of):
                raise SlideBankError(f"'{name}' is a kind of itself through 'kind_of'.")
    except SlideBankError as error:
        raise SlideBankError(f"{path.name}: {error}") from error
    return ontology


def _by_name(entries: dict[str, E | None]) -> dict[str, E | None]:
    named: dict[str, E | None] = {}
    for typed, entry in entries.items():
        if canonical_name(typed) in named:
            raise SlideBankError(f"{typed!r} appears twice, in different spellings.")
        named[canonical_name(typed)] = entry
    return named


def _merged(known: dict[str, E], added: dict[str, E]) -> dict[str, E]:
    merged = dict(known)
    for name, entry in added.items():
        plain = name.replace("_", " ")
        old = known.get(name) or type(entry)(label=plain.capitalize(), terms=[plain])
        changes = {field: getattr(entry, field) for field in entry.model_fields_set}
        for field, value in changes.items():
            if isinstance(value, list):
                changes[field] = list(dict.fromkeys(getattr(old, field) + value))
        if isinstance(old, Signal) and not old.looks_like:
            changes.setdefault("looks_like", plain)
        merged[name] = old.model_copy(update=changes)
    return merged


def _linked(ontology: Ontology, owner: str, entry: E) -> E:
    """The entry with each reference to a signal, however it is spelled, replaced by that signal's name."""

    def name_of(typed: str) -> str:
        if name := ontology.signal_named(typed):
            return name
        raise SlideBankError(f"'{owner}' refers to {typed!r}, which is not a signal; add it under 'signals'.")

    changes: dict[str, object] = {}
    for field in sorted(entry.model_fields_set & {"kind_of", "excludes", "look_in", "signals"}):
        value = getattr(entry, field)
        changes[field] = name_of(value) if isinstance(value, str) else [name_of(typed) for typed in value]
    if isinstance(entry, Signal) and entry.look and (unknown := entry.look.names - {*ontology.signals, *LANDMARKS}):
        raise SlideBankError(f"The look of '{owner}' names {min(unknown)!r}, which is neither a signal nor a landmark.")
    return entry.model_copy(update=changes)


def _with_own_concepts(concepts: dict[str, Concept], signals: dict[str, Signal]) -> dict[str, Concept]:
    """Give each signal that no concept lists a concept, so that questions reach it."""
    listed = {name for concept in concepts.values() for name in concept.signals}
    own = {name: Concept(label=one.label, signals=[name]) for name, one in signals.items() if name not in listed}
    return _merged(concepts, own)
