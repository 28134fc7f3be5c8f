"""Whole-word, longest-first matching of terms."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from .words import word_lists, words_of

MAX_WORDINGS = 2000  # of one term

_SLOT = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]|([^()\[\]]+)")


class Meaning(NamedTuple):
    kind: str
    name: str = ""


class Match(NamedTuple):
    start: int
    end: int
    meanings: list[Meaning]

    @property
    def kind(self) -> str:
        return self.meanings[0].kind


@lru_cache(maxsize=8192)
def wordings(term: str) -> list[tuple[str, ...]]:
    """Every word sequence of a term, where `(a|b)` is a choice and `[a|b]` an optional one."""
    slots = [
        [words_of(choice.strip()) for choice in (required or optional or plain).split("|")] + ([()] if optional else [])
        for required, optional, plain in _SLOT.findall(term)
    ]
    return [sum(choice, ()) for choice in itertools.product(*slots)]


def _checked(term: str) -> str:
    if _SLOT.sub("", term):
        raise ValueError(f"the brackets in the term {term!r} are unclosed or nested")
    counts = (len("".join(slot).split("|")) + bool(slot[1]) for slot in _SLOT.findall(term))
    if math.prod(counts) > MAX_WORDINGS:
        raise ValueError(f"the term {term[:60]!r} has more wordings than the limit of {MAX_WORDINGS}")
    return term


Term = Annotated[str, AfterValidator(_checked)]
Entries = tuple[tuple[Meaning, tuple[str, ...]], ...]


class Lexicon:
    """Terms and their meanings. Where a wording has several meanings, they keep the order of the entries."""

    def __init__(self, entries: Entries) -> None:
        self._meanings: dict[tuple[str, ...], list[Meaning]] = {}
        for meaning, terms in entries:
            for term in terms:
                for wording in wordings(term):
                    self._meanings.setdefault(wording, []).append(meaning)
        self._openings = {wording[:end] for wording in self._meanings for end in range(1, len(wording) + 1)}
        self._skipped = set(words_of(" ".join(word_lists().skipped_in_terms)))

    def exactly(self, words: Sequence[str]) -> list[Meaning]:
        return self._meanings.get(tuple(words), []) if words else []

    def at(self, words: Sequence[str], start: int) -> Match | None:
        """The longest term that starts here. 'Cellularity is high' matches the term 'cellularity high'."""
        best = None
        read: tuple[str, ...] = ()
        for index in range(start, len(words)):
            if (*read, words[index]) in self._openings:
                read = (*read, words[index])
                if read in self._meanings:
                    best = Match(start, index + 1, self._meanings[read])
            elif not read or words[index] not in self._skipped or index - start > len(read) + 2:
                break
        return best

    def scan(self, words: Sequence[str]) -> Iterator[Match]:
        start = 0
        while start < len(words):
            match = self.at(words, start)
            start = match.end if match else start + 1
            if match:
                yield match

    def kinds_in(self, text: str) -> list[str]:
        return [match.kind for match in self.scan(words_of(text))]


compiled = lru_cache(maxsize=128)(Lexicon)  # by content, so that banks with equal vocabularies share one lexicon


def entries_of(lists: Mapping[str, Iterable[str]]) -> Entries:
    return tuple((Meaning(kind), tuple(terms)) for kind, terms in lists.items())


def lexicon_of(lists: Mapping[str, Iterable[str]]) -> Lexicon:
    """A match's kind is the name of its list."""
    return compiled(entries_of(lists))


@cache
def question_words(*kinds: str) -> Lexicon:
    """Of the named lists under `questions` in language.yaml."""
    return lexicon_of({kind: word_lists().questions[kind] for kind in kinds})
