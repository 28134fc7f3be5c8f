"""A question that compares groups of a study: "Is tumor cell share higher in arm A than in B?"."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from types import MappingProxyType
from typing import Literal, NamedTuple

from ..core.errors import SlideBankError
from ..vocabulary.measurements import definitions
from ..vocabulary.ontology import Ontology
from ..vocabulary.stains import Stain, marker_pattern
from ..vocabulary.words import words_of
from .forms import bare
from .question import Context, parse_question
from .study import COMPARING, DOWN, UP, Columns, Term, read_terms

Asks = Literal["higher", "lower", "differs", "same"]
Markers = Mapping[str, Stain]  # the study's immunostains, each with its kind
HOW_OFTEN = {"oftener", "rarer", "often"}
IMPLIED = {  # by the word that compares
    "larger": "How large is the {}?",
    "smaller": "How large is the {}?",
    "strength": "What is the {} intensity?",
    "density": "What is the {} density?",
}
WORDINGS = ("What is the {}?", "How much {} is there?", "How many {} are there?", "How {} is it?")


class GroupQuestion(NamedTuple):
    column: str
    groups: tuple[str, ...]  # those that it names; one that is asked to be higher or lower comes first
    chosen: dict[str, str]  # it is about the slides with these values in other columns
    asks: Asks | None  # None where yes or no does not answer it
    measurement: str | None
    signal: str | None  # whose presence is compared, where no measurement is
    subject: str  # the words for those


def parse_comparison(
    ontology: Ontology, typed: str, columns: Columns, markers: Markers = MappingProxyType({})
) -> GroupQuestion | None:
    """None if it compares no groups."""
    terms = read_terms(ontology, text := bare(typed), columns)
    if not (column := _compared_column(terms, columns)):
        return None
    for term in terms:  # in "arm A than B", B is an arm, though a block may be called so too
        term.groups = {column: term.groups[column]} if column in term.groups else term.groups if term.is_sure else {}
    kinds = {kind for term in terms if not term.groups for kind in term.kinds}
    groups, is_whole = _named(terms, column), _is_whole(terms, column)
    is_cued, stray = bool(kinds & {*COMPARING, "most", "than"}), _stray_name(terms, column)
    # "Which slides in arm B have more than 30% tumor?" and "Is there more stroma than tumor in arm B?" ask each slide.
    is_of_each = "listing" in kinds or (stray and "than" in stray.kinds) or ("open" in kinds and not kinds & COMPARING)
    if (not is_cued and "listing" in kinds) or (len(groups) < 2 and not is_whole and (is_of_each or not is_cued)):
        return None
    subject = _subject(text, terms, column)
    measurement, signal = _read_subject(ontology, subject, kinds, markers)
    if not (is_cued or measurement):
        return None
    if stray and "than" not in stray.kinds:
        has = ", ".join(columns[column])
        raise SlideBankError(f"The study has no {column} {text[stray.start : stray.end]}; it has {has}.")
    others = {name: own for name in columns if name != column and (own := _named(terms, name))}
    if several := next((name for name, own in others.items() if len(own) > 1), None):
        raise SlideBankError(f"Compare by {column} or by {several}, one at a time.")
    groups, asks = _direction(terms, column, len(columns[column]), kinds)
    # "More fibrosis" is no question on how many cases have any.
    if "open" in kinds or (signal and asks in ("higher", "lower") and not kinds & HOW_OFTEN):
        asks = None
    chosen = {name: own[0] for name, own in others.items()}
    return GroupQuestion(column, groups, chosen, asks, measurement, signal, subject)


def _named(terms: Sequence[Term], column: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.groups[column] for term in terms if column in term.groups))


def _compared_column(terms: Sequence[Term], columns: Columns) -> str | None:
    def merit(name: str) -> tuple[bool, bool, bool, bool, bool]:
        own = [term for term in terms if name in term.groups]
        is_named = any(term.is_sure or (len(term.words[0]) == 1 and term.words[0].isalpha()) for term in own)
        is_headed = any(name in term.columns and not term.is_subject for term in terms)
        is_sure = any(term.is_sure for term in own)
        return len(_named(terms, name)) > 1, _is_whole(terms, name), is_named, is_named and is_headed, is_sure

    ranked = sorted(columns, key=merit, reverse=True)
    if not ranked or not any(merit(ranked[0])):
        return None
    if len(ranked) > 1 and merit(ranked[0]) == merit(ranked[1]) and any(one.kinds & COMPARING for one in terms):
        if merit(ranked[0])[0]:
            raise SlideBankError(f"That could compare by {ranked[0]} or by {ranked[1]}; name one column.")
        return None
    return ranked[0]


def _is_whole(terms: Sequence[Term], column: str) -> bool:
    """As in "by arm", "which arm" and "do the arms differ", but not "in arm A"."""
    own = [term for term in terms if "article" not in term.kinds]
    return any(
        before.words == ("by",) if term.is_subject else "by" in before.kinds or bool(after.kinds & {"differs", "same"})
        for before, term, after in zip(own, own[1:], own[2:], strict=False)
        if column in term.columns and not (before.groups or term.groups or after.groups)
    )


def _stray_name(terms: Sequence[Term], column: str) -> Term | None:
    """A word where a group's name belongs, which must not be taken for another. A "than" that leads to no name."""
    for index, term in enumerate(terms):
        is_heading = column in term.columns and not (term.groups or terms[index - 1].groups or term.is_subject)
        if is_heading and not _is_whole(terms, column) and not (name := terms[index + 1]).kinds | name.groups.keys():
            return name
        if "than" in term.kinds:
            rest = (one for one in terms[index + 1 :] if one.groups or column not in one.columns)
            name = next(one for one in rest if one.groups or not one.kinds & {"before", "group"})
            if not (name.groups or name.kinds - {"noun", "often"}):
                return term if name.is_subject or name.words[0][0].isdigit() else name
    return None


def _direction(terms: Sequence[Term], column: str, of: int, kinds: set[str]) -> tuple[tuple[str, ...], Asks | None]:
    """The group after "than" or "compared with", or the first in "from pre to post", is the yardstick."""
    groups, is_against, against = _named(terms, column), False, set[str]()
    is_course = any(a.words == ("to",) and column in {*b.groups, *b.columns} for a, b in pairwise(terms))
    for term in terms:
        if column in term.groups and is_against:
            against.add(term.groups[column])
        is_between = not term.groups and bool(term.kinds & {"before", "group", "noun"} or term.columns)
        is_against = "than" in term.kinds or (is_course and term.words == ("from",)) or (is_against and is_between)
    if kinds & {"not", "most"}:
        return groups, None
    if not kinds & (UP | DOWN):
        return groups, "differs" if "differs" in kinds else "same" if "same" in kinds else None
    is_clear = (len(groups), len(against)) == (2, 1) or (len(groups) == 1 and of == 2)
    if not is_clear or (kinds & UP and kinds & DOWN):
        return groups, None
    # Where only the other is named, as in "higher than in controls", that one is asked to be lower.
    is_up = bool(kinds & UP) != (len(groups) == len(against))
    return tuple(sorted(groups, key=against.__contains__)), "higher" if is_up else "lower"


def _subject(text: str, terms: Sequence[Term], column: str) -> str:
    """What is left without the groups and the comparing, but with the small words inside it."""
    runs, is_joined = list[list[int]](), False
    for before, term, after in zip(terms, terms[1:], terms[2:], strict=False):
        is_compared = column in term.columns and (before.words == ("by",) or not term.is_subject)
        is_heading = is_compared or term.columns & {*before.groups, *after.groups}
        is_noun = "noun" in term.kinds and before.groups and after.kinds & {"after", "than"}  # "in treated tumors"
        if term.groups or is_heading or is_noun or term.kinds - {"noun"}:
            is_joined = is_joined and "inner" in term.kinds and not term.groups
        elif is_joined:
            runs[-1][1] = term.end
        else:
            runs, is_joined = [*runs, [term.start, term.end]], True
    return " ".join(text[start:end] for start, end in runs)


def marker_in(text: str, markers: Markers) -> str | None:
    longest_first = sorted(markers, key=len, reverse=True)
    return next((one for one in longest_first if re.search(marker_pattern(one), text, re.IGNORECASE)), None)


def _read_subject(ontology: Ontology, subject: str, kinds: set[str], markers: Markers) -> tuple[str | None, str | None]:
    """By the parser of questions to one slide. A study's table has no hot spots, pieces or other parts."""
    words, signal = words_of(subject), ontology.signal_named(subject)
    if not words or (signal and kinds & HOW_OFTEN):
        return None, signal
    for name, one in definitions().items():
        if words in (words_of(name), words_of(one.label)):
            return name, None
    named = marker_in(subject, markers)
    contexts = [Context(stain=markers[one], marker=one) for one in ([named] if named else markers)]
    wordings = [*(wording for kind, wording in IMPLIED.items() if kind in kinds), *WORDINGS]
    for context, wording in product(contexts if named else [Context(), *contexts], wordings):
        question = parse_question(ontology, wording.format(subject), context=context)
        if (asked := question.request) and not (asked.unused or asked.has_number or any(question.place)):
            name = asked.request.measurements[0]
            is_part = any(one.part for one in asked.claims) or ("hot" in words and name != "mitotic_count")
            return None if is_part or question.asks_category else name, None
    return None, signal
