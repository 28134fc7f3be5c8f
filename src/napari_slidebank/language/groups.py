"""Finding a study's columns and groups in a question. A group may be called "A", "high" or "tumor"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..vocabulary.lexicon import Lexicon, entries_of, wordings
from ..vocabulary.measurements import definitions
from ..vocabulary.ontology import Ontology
from ..vocabulary.word_lists import word_lists
from ..vocabulary.words import tokenize, words_of

UP, DOWN = {"higher", "more", "larger", "oftener"}, {"lower", "less", "smaller", "rarer"}
COMPARING = UP | DOWN | {"differs", "same", "compare"}
Columns = Mapping[str, Sequence[str]]  # each with its groups


@dataclass
class Term:
    words: tuple[str, ...]
    start: int  # in the text
    end: int
    kinds: set[str] = field(default_factory=set)  # the lists of `comparisons` in language.yaml that hold it
    columns: set[str] = field(default_factory=set)  # that it heads
    groups: dict[str, str] = field(default_factory=dict)  # that it may name, by their column
    is_sure: bool = False  # that it names a group: it stands by its heading, or can mean nothing else
    is_subject: bool = False  # it is a word for something on a slide


@cache
def _lexicon() -> Lexicon:
    return Lexicon(entries_of(word_lists().comparisons))


def _spellings(column: str, group: str) -> Iterator[tuple[str, ...]]:
    """Under the heading "responder", no is also "non-responders"."""
    yield (own := ("negative",) if group == "-" else words_of(group))
    yield from (one for term in word_lists().compartments.get(group, ()) for one in wordings(term))
    for kind, names in word_lists().group_names.items():
        if own in map(words_of, names):
            yield from map(words_of, names)
            prefixes = {"yes": [""], "no": ["non", "no", "not", "without"]}.get(kind, [])
            yield from (words_of(f"{prefix} {column}") for prefix in prefixes)


def read_terms(ontology: Ontology, text: str, columns: Columns) -> list[Term]:
    """At each place the longest of a heading, a group's name and a listed term. An edge stands at either end."""
    tokens, index, terms = tokenize(text), 0, [Term((), 0, 0, {"before", "edge"})]
    words, measured = words_of(text), set(words_of(" ".join(one.label for one in definitions().values())))
    names = [(words_of(name), name, "") for name in columns]
    names += [(own, name, one) for name, groups in columns.items() for one in groups for own in _spellings(name, one)]
    while index < len(words):
        match = _lexicon().at(words, index)
        found = [one for one in names if one[0] and words[index : index + len(one[0])] == one[0]]
        end = max([match.end if match else index + 1, *(index + len(own) for own, *_ in found)])
        term = Term(words[index:end], tokens[index].start, tokens[end - 1].end)
        term.kinds = {meaning.kind for meaning in match.meanings} if match and match.end == end else set()
        term.columns = {name for own, name, group in found if own == term.words and not group}
        term.groups = {name: group for own, name, group in reversed(found) if own == term.words and group}
        term.is_subject = measured >= set(term.words) or bool(ontology.signal_named(" ".join(term.words)))
        terms, index = [*terms, term], end
    terms.append(Term((), len(text), len(text), {"after", "edge"}))
    for before, term, after in zip(terms, terms[1:], terms[2:], strict=False):
        _settle(text, before, term, after)
    return terms


def _settle(text: str, before: Term, term: Term, after: Term) -> None:
    """A word that can mean something else names a group only where a name can stand."""
    if headed := {name: group for name, group in term.groups.items() if name in before.columns | after.columns}:
        term.groups, term.is_sure = headed, True
        return
    # "Arm C" is no block, and "by responder" is both of its groups.
    if (before.columns and not (before.is_subject or before.groups)) or (term.columns and before.words == ("by",)):
        term.groups = {}
    is_word = len(term.words) > 1 or (term.words[0].isalpha() and len(term.words[0]) > 1)
    is_region = "region" in term.groups and len(term.words) > 1
    term.is_sure = bool(term.groups) and is_word and not term.kinds and (is_region or not term.is_subject)
    is_article = text[term.start : term.end] == "a" or (term.words == ("a",) and "edge" in before.kinds)
    opens = before.kinds & {"before", "than", "group", "compare"} or before.groups
    closes = after.kinds & {"after", "than", "group", "noun", *(() if is_article else COMPARING)} or after.groups
    if not (term.is_sure or (opens and closes) or (not is_word and not is_article and term.words[0].isalpha())):
        term.groups = {}
