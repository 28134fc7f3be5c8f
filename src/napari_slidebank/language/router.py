"""From a question to the concepts that it is about."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..vocabulary.lexicon import Match, Meaning, question_words
from ..vocabulary.morphology import morphology
from ..vocabulary.ontology import FINDING_PRIORITY, Ontology
from ..vocabulary.words import Token, tokenize, word_lists, words_of
from .forms import asked_part
from .units import all_units

HINT_SCORE = 0.5
BACKDROP_SCORE = 2.5


def route(ontology: Ontology, question: str, options: Iterable[str] = (), n: int = 3) -> list[str]:
    """The question's concepts by priority, then by who is named first; after them, those that most options name."""
    scores = _scores(ontology, asked_part(question))
    scores |= {name: HINT_SCORE for name in _scores(ontology, question) if name not in scores}
    ranked = sorted(scores, key=lambda name: -scores[name])
    votes = Counter(name for option in set(options) for name in _scores(ontology, option))
    offered = sorted(votes, key=lambda name: (-votes[name], ontology.concepts[name].decline is not None, name))
    return list(dict.fromkeys(ranked + offered))[:n]


def _scores(ontology: Ontology, text: str) -> dict[str, float]:
    """Scores in the order in which the text names the concepts."""
    scores: dict[str, float] = {}
    asked = in_setting = False
    # "Are there nerves?" is about nerves alone, and "Is there tumor in a nerve?" about perineural invasion.
    structures = {unit.words: [Meaning("signal", unit.name)] for unit in all_units(ontology, text) if unit.site}
    for match in ontology.concept_lexicon.scan(words := words_of(text)):
        for kind, name in structures.get(" ".join(words[match.start : match.end]), match.meanings):
            if kind == "setting":
                in_setting = asked
                continue
            owner = name if kind in ("concept", "hint") else _owner(ontology, name)
            if owner is None:
                continue
            concept = ontology.concepts[owner]
            score = HINT_SCORE if kind == "hint" else concept.priority
            # "Necrosis in this high-grade tumor" asks about necrosis, but "DCIS in the margin" about the margin.
            if in_setting and not any(ontology.signals[signal].sites for signal in concept.signals):
                score = min(score, BACKDROP_SCORE)
            asked |= score >= FINDING_PRIORITY and not concept.measurement
            scores[owner] = max(score, scores.get(owner, 0))
    findings = [ontology.concepts[name] for name, score in scores.items() if score == FINDING_PRIORITY]
    for name in scores:
        # A measurement does not lead when it is asked of something that it does not measure.
        concept = ontology.concepts[name]
        measured = {*concept.signals, *(morphology().features if concept.measurement == "composition" else ())}
        if concept.measurement and any(measured.isdisjoint(finding.signals) for finding in findings):
            scores[name] = min(scores[name], FINDING_PRIORITY - 0.5)
    return scores


def _owner(ontology: Ontology, signal: str) -> str | None:
    """The narrowest concept that lists the signal."""
    listing = {name: concept for name, concept in ontology.concepts.items() if signal in concept.signals}
    return min(listing, key=lambda name: (bool(listing[name].measurement), len(listing[name].signals)), default=None)


def without_asking(ontology: Ontology, question: str, *, is_closed: bool = False) -> str:
    """The question with blanks for the words that only ask, and for the organ that it says the slide is from."""
    tokens, letters = tokenize(question), list(question)
    kinds = ("asking",) if is_closed else ("asking", "framing")
    starts = _starts(tokens, question_words(*kinds).scan([token.word for token in tokens]))
    judges = is_closed and not re.search(r"[:,.\"“]|statement", question.strip(" ."), re.IGNORECASE)
    kept = word_lists().questions["judging"] if judges else []
    for unit in all_units(ontology, question):
        if unit.kind == "unknown" and unit.start in starts and unit.words not in kept:
            letters[unit.start : unit.end] = " " * (unit.end - unit.start)
    return "".join(letters)


def unrouted_words(ontology: Ontology, question: str) -> list[str]:
    """The words of a question that neither name a concept nor merely ask."""
    question = without_asking(ontology, asked_part(question))
    tokens = tokenize(question)
    matches = ontology.concept_lexicon.scan([token.word for token in tokens])
    routed = _starts(tokens, (match for match in matches if any(kind != "hint" for kind, _ in match.meanings)))
    aspects = word_lists().questions["aspects"]
    units = (unit for unit in all_units(ontology, question) if unit.kind == "unknown" or unit.words in aspects)
    return [unit.words for unit in units if unit.start not in routed]


def _starts(tokens: Sequence[Token], matches: Iterable[Match]) -> set[int]:
    return {token.start for match in matches for token in tokens[match.start : match.end]}
