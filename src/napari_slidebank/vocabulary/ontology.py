"""Signals, concepts and the ontology that maps one to the other."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from .lexicon import Entries, Lexicon, Meaning, Term, compiled, entries_of
from .looks import Look
from .migrations import CurrentName
from .words import Entry, Refusal, signal_key, word_lists, words_of

TUMOR, NORMAL = "tumor", "normal_tissue"
FINDING_PRIORITY = 5
_NO_BRACKETS = str.maketrans("()[]|", "     ")  # a label is matched as plain words


class Signal(Entry):
    """A local finding. docs/ontology.md explains each field."""

    label: str = ""
    terms: list[Term] = []
    opposites: list[Term] = []
    sites: list[Term] = []
    looks_like: str = ""
    kind_of: str | None = None
    in_tumor: bool = False
    excludes: list[str] = []
    look_in: list[str] = []
    look: Look | None = None


class Concept(Entry):
    """What a question is about. docs/ontology.md explains each field."""

    label: str = ""
    terms: list[Term] = []
    hints: list[Term] = []
    priority: int = Field(default=FINDING_PRIORITY, ge=1, le=9)
    signals: list[str] = []
    measurement: Annotated[Literal["tumor_diameter", "tissue_area", "composition"] | None, CurrentName] = None
    task: Literal["morphology", "diagnosis", "treatment", "report"] = "morphology"
    decline: Refusal | None = None


class Ontology(Entry):
    """Banks keep it as JSON, so every field in it has a default and unknown fields are ignored."""

    signals: dict[str, Signal] = {}
    concepts: dict[str, Concept] = {}

    def label_of(self, signal: str) -> str:
        """Also of one that it does not have."""
        return (self.signals.get(signal) or self.with_signals([signal]).signals[signal]).label

    def signal_named(self, text: str) -> str | None:
        """The signal that has this name, label or term."""
        if text in self.signals:
            return text
        meanings = self.signal_lexicon.exactly(words_of(text.strip()))
        return next((meaning.name for meaning in meanings if meaning.kind == "signal"), None)

    def key_for(self, text: str) -> str:
        """The signal that a user means by some words, or the name that a new one gets."""
        return self.signal_named(text) or self.signal_named(key := signal_key(text)) or key

    def with_signals(self, keys: Iterable[str]) -> "Ontology":
        """This ontology plus a signal and a concept for each name from `key_for` that it lacks."""
        signals, concepts = dict(self.signals), dict(self.concepts)
        for key in keys:
            if key not in signals:
                label = key.replace("_", " ")
                signals[key] = Signal(label=label.capitalize(), terms=[label], looks_like=label, look_in=[key])
                concept = Concept(label=label.capitalize(), terms=[label], signals=[key])
                concepts[f"{key}_finding" if key in concepts else key] = concept
        return Ontology(signals=signals, concepts=concepts) if len(signals) > len(self.signals) else self

    def lineage(self, name: str) -> list[str]:
        """The signal, then everything that it is a kind of."""
        names = [name]
        while (signal := self.signals.get(names[-1])) and signal.kind_of and signal.kind_of not in names:
            names.append(signal.kind_of)
        return names

    def is_tumor(self, name: str | None) -> bool:
        """Whether it is tumor, or a kind of it."""
        return TUMOR in self.lineage(name or "")

    def needs_tumor(self, name: str | None) -> bool:
        return TUMOR in self.implied_by(name or "")

    def own_signals(self, concept: Concept) -> list[str]:
        """Those that settle a concept. One that a narrower concept lists, as tumor is for its type, only informs."""
        narrower = [other for other in self.concepts.values() if len(other.signals) < len(concept.signals)]
        shared = {name for other in narrower for name in other.signals}
        return [name for name in concept.signals if name not in shared] or concept.signals

    def implied_by(self, name: str) -> set[str]:
        """The signals that must be present where this one is, itself included."""
        names = set(self.lineage(name))
        in_tumor = any(self.signals[kind].in_tumor for kind in names if kind in self.signals)
        return names | {TUMOR} if in_tumor else names

    @cached_property
    def signal_lexicon(self) -> Lexicon:
        return compiled(self._signal_entries())

    @cached_property
    def concept_lexicon(self) -> Lexicon:
        """The words that route a question."""
        terms = ((Meaning("concept", name), (name, *concept.terms)) for name, concept in self.concepts.items())
        hints = ((Meaning("hint", name), tuple(concept.hints)) for name, concept in self.concepts.items())
        setting = Meaning("setting"), tuple(word_lists().questions["setting"])
        return compiled((*self._signal_entries(), *terms, *hints, setting))

    @cached_property
    def claim_lexicon(self) -> Lexicon:
        """The words that claims are made of."""
        sites = ((Meaning("site", name), tuple(signal.sites)) for name, signal in self.signals.items())
        declined = ((Meaning("concept", name), tuple(one.terms)) for name, one in self.concepts.items() if one.decline)
        return compiled((*self._signal_entries(), *sites, *declined, *entries_of(word_lists().cues)))

    def _signal_entries(self) -> Entries:
        """Names come first, then the terms of the latest signals, so that a user's wording wins."""
        signals = list(reversed(self.signals.items()))
        names = ((Meaning("signal", name), (name,)) for name, _ in signals)
        terms = ((Meaning("signal", name), (one.label.translate(_NO_BRACKETS), *one.terms)) for name, one in signals)
        opposites = ((Meaning("opposite", name), tuple(one.opposites)) for name, one in signals)
        return (*names, *terms, *opposites)
