"""What a question that is mistyped or unfinished may mean."""

import difflib
import re

from ..vocabulary.lexicon import wordings
from ..vocabulary.measurements import Definition, measurements_file
from ..vocabulary.morphology import morphology
from ..vocabulary.ontology import Ontology
from ..vocabulary.stains import Stain
from ..vocabulary.words import word_lists, words_of
from .router import unrouted_words

LEAST_LETTERS = 7  # of a word of the vocabulary; shorter ones are too often one letter from another real word


def correct_spelling(ontology: Ontology, question: str) -> str:
    """Each unknown word that is one slip from exactly one known word, as that word."""
    real = {*word_lists().questions["real"], *words_of(measurements_file().ordinary)}
    unknown = {word for word in unrouted_words(ontology, question) if len(word) > 2} - real
    if not unknown:
        return question
    lists = [one.terms for one in ontology.signals.values()] + [one.terms for one in ontology.concepts.values()]
    lists += [morphology().terms[kind] for kind in ("describe", "growth")]
    terms = [term for own in (*lists, *measurements_file().terms.values()) for term in own]
    vocabulary = {word for term in terms for wording in wordings(term) for word in wording}
    known = {word for word in vocabulary if len(word) >= LEAST_LETTERS} | set(word_lists().questions["spelled"])

    def correct(match: re.Match[str]) -> str:
        (word, *others), typed = words_of(match[0]) or ("",), match[0].lower()
        if others or word not in unknown or word in vocabulary:
            return match[0]
        near = {one for one in known if _is_one_edit_apart(word, one) or _is_one_edit_apart(typed, one)}
        return near.pop() if len(near) == 1 else match[0]

    return re.sub(r"[A-Za-z]{3,}", correct, question)


def _is_one_edit_apart(typed: str, word: str) -> bool:
    """One letter missing, extra or wrong, or two swapped."""
    if abs(len(typed) - len(word)) > 1:
        return False
    while typed and typed[:1] == word[:1]:
        typed, word = typed[1:], word[1:]
    return typed[1:] in (word, word[1:]) or typed == word[1:] or typed[1::-1] + typed[2:] == word


def suggestions(typed: str, count: int = 3, stain: Stain | None = None) -> list[str]:
    """Questions that can be answered, by the words that they share with it, of which the last may be unfinished."""
    file = measurements_file()

    def fits(one: Definition) -> bool:
        return not stain or stain in one.stains or not (one.table or one.needs_tumor)

    plain = {word for term in file.terms["plain"] for wording in wordings(term) for word in wording}
    words = [word for word in words_of(typed) if word not in plain and len(word) > 1]
    examples = {one.example: one.label for one in file.measurements.values() if one.example and fits(one)}
    examples |= {
        one.example: "" for one in file.requests if one.example and fits(file.measurements[one.measurements[0]])
    }
    examples |= dict.fromkeys(word_lists().questions["examples"] if not stain or stain.is_he else (), "")

    def shared(example: str) -> int:
        own = words_of(f"{example} {examples[example]}")
        begun = [word for word in words if any(one.startswith(word) for one in own)]
        return sum(word in begun or bool(difflib.get_close_matches(word, own, 1, 0.8)) for word in words)

    scores = {example: shared(example) for example in examples}
    best = max(scores.values())
    return [example for example, score in scores.items() if score == best > 0][:count]
