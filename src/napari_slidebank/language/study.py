"""A question about many slides: the columns and groups that it names, and what each slide is asked."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.errors import SlideBankError
from ..vocabulary.lexicon import lexicon_of, wordings
from ..vocabulary.measurements import definitions
from ..vocabulary.ontology import Ontology
from ..vocabulary.words import tokenize, word_lists, words_of

CORE = "core"  # the column that names a microarray's cores, in a study that has one
UNIT = r"(?P<unit>slide|section|sample|bank|case|patient)s?"
WHICH = r"(?:which|what|how many|list|show(?: me)?|find|(?:do|does|are there|is there) any|are there)"
VERB = r"(?:(?P<has>ha(?:ve|s)|shows?|showed|contains?|with)|is there|are there|is|are|(?=without|lack))"
OVER_MANY = re.compile(
    rf"\W*(?:(?:in|on) )?{WHICH}?\s*(?:of )?(?:all )?(?:the |my |these )?{UNIT}(?: that| where)? ?{VERB}?\s*",
    re.IGNORECASE,
)
OVER_ONE = re.compile(r"\W*do(?:es)? (?:it |they )?(?:have|show|contain) ", re.IGNORECASE)
UP, DOWN = {"higher", "more", "larger", "oftener"}, {"lower", "less", "smaller", "rarer"}
COMPARING = UP | DOWN | {"differs", "same", "compare"}
Columns = Mapping[str, Sequence[str]]  # each with its groups


class StudyQuestion(NamedTuple):
    text: str  # as it is put to one slide
    chosen: dict[str, str]  # it is about the slides with these values in their columns
    by_case: bool


def parse_study_question(typed: str, columns: Mapping[str, Collection[str]], case_column: str | None) -> StudyQuestion:
    """`columns` are those of the slide list, with their values: "case 12" and "in arm B" choose slides."""
    text, chosen = " " + " ".join(typed.split()), {}
    for name, values in columns.items():
        called = f"{re.escape(name)}|case|patient" if name == case_column else re.escape(name)
        pattern = rf"\s(?P<in>in )?(?:(?:of|for|from) )?(?:{called}) #?(?P<value>[^\s?,]*[^\s?,.])"
        if not (match := re.search(pattern, text, re.IGNORECASE)):
            continue
        value, same = match["value"], _same_values(values, match["value"])
        looks_like_a_value = any(map(str.isdigit, value)) and "%" not in value and (name == case_column or match["in"])
        if len(same) == 1:
            text, chosen[name] = text.replace(match[0], "", 1), same[0]
        elif same or looks_like_a_value:
            raise SlideBankError(f"The study has {'more than one' if same else 'no'} {name} {value}.")
    if CORE in columns:  # "Which cores" are then rows, and not the pieces of a biopsy
        text = re.sub(rf"^(\W*{WHICH} (?:of the )?)cores?\b", r"\1slides", text, flags=re.IGNORECASE)
    text, by_case = text.strip(), case_column in chosen
    if not (frame := OVER_MANY.match(text) or OVER_ONE.match(text)):
        return StudyQuestion(text, chosen, by_case)
    parts = frame.groupdict()
    rest = re.sub(r"^(?:without|lack)\b", "no", text[frame.end() :].rstrip("?. "), flags=re.IGNORECASE)
    is_had = parts.get("has") or not parts or "there" in frame[0].lower() or rest.startswith("no ")
    opening = "Is there" if is_had else "Is" if rest.startswith("the ") else "Is it"
    return StudyQuestion(f"{opening} {rest}?", chosen, by_case or parts.get("unit", "").lower() in ("case", "patient"))


def _same_values(values: Collection[str], typed: str) -> list[str]:
    """Leading zeros count only where they tell two values apart."""
    exact = [one for one in values if one.casefold() == typed.casefold()]
    return exact or [one for one in values if one and one.lstrip("0").casefold() == typed.lstrip("0").casefold()]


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
    lexicon = lexicon_of(word_lists().comparisons)
    while index < len(words):
        match = lexicon.at(words, index)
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
