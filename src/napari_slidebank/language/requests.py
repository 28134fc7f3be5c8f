"""Finding the measurements that a text asks for or states: by the kinds of term that it holds, in any order.

Any other word beside those means that something else is asked: "the size of the tumor's capsule" is not the tumor's.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ..vocabulary.lexicon import Lexicon, lexicon_of, wordings
from ..vocabulary.loading import load_ontology
from ..vocabulary.measurements import Definition, NumberedPart, Request, definitions, measurements_file
from ..vocabulary.words import words_of
from .claim import Claim, claim_on
from .quantities import Quantity, quantity_at

DIMENSIONS = {"mm": "length", "mm²": "area", "%": "share"}
IMPLIED = {"length": "size", "area": "area", "share": "share", "number": "count"}
ORDINALS = {"next": 2, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
NUMBERED = {"focus": {"focus"}, "ordinal": set(), "piece": {"tissue"}, "fragment": {"tissue"}}  # with their kinds
# These only say how, where or why to look, so a request need not take them up.
SPARE = {"tissue", "piece", "core", "where", "which", "much", "size", "length", "count", "content"}
SPARE |= {"ngs", "enough", "macrodissect"}
JOINING = {"plain", "of", "stop", "purpose"}
OTHER_KINDS = ("signal", "opposite", "site", "concept", "no", "not", "non", "absent", "or", "than", "near")
ENDINGS = ("(?:ed|ing|ly|est|er)$", r"(?<=(\w))\1(?:ed|ing)$")  # of an ordinary word
SUBJECTS = {"tumor", "cell", "lymph", "tissue", "core", "bed", "focus", "stroma", "necrosis", "mitosis"}


class ParsedRequest(NamedTuple):
    claims: list[Claim]  # with any value that the text states
    request: Request
    has_number: bool
    unused: str  # the words that the measurements do not answer to

    @property
    def is_stated(self) -> bool:
        return self.claims[0].low is not None or self.claims[0].high is not None


@cache
def _terms() -> Lexicon:
    return lexicon_of(measurements_file().terms)


@cache
def _requests() -> dict[frozenset[str], Request]:
    own = [  # no signal stands for an immunostain's result, so "Is it positive?" asks for the number
        Request(words=one.words, measurements=[name], is_open=not one.is_for_he) for name, one in definitions().items()
    ]
    every = [*own, *measurements_file().requests]
    return {frozenset(kinds): one for one in every for term in one.words for kinds in wordings(term)}


@cache
def _ordinary() -> set[str]:
    return set(words_of(measurements_file().ordinary))


def is_ordinary(word: str) -> bool:
    """Whether it names nothing in a section."""
    return not _ordinary().isdisjoint({word, *(re.sub(ending, put, word) for ending in ENDINGS for put in ("", "e"))})


class _Term(NamedTuple):
    kinds: set[str]
    part: NumberedPart | str | None = None  # or "each", or "smallest"
    quantity: Quantity | None = None
    is_aside: bool = False  # it says what the number is wanted for
    words: str = ""


def _term_at(words: Sequence[str], index: int) -> tuple[_Term, int]:
    match, stated = _terms().at(words, index), quantity_at(words, index, bare=True)
    word, following = words[index], "".join(words[index + 1 : index + 2])
    if word in NUMBERED and following.isdecimal() and len(following) < 3 and not quantity_at(words, index + 1):
        part = NumberedPart("piece" if word in ("piece", "fragment") else "focus", int(following))
        return _Term(set(NUMBERED[word]), part), index + 2
    if word in ("core", "region") and following.isdecimal() and not quantity_at(words, index + 1):
        return _Term({"other"}), index + 2
    if stated and (not match or stated[1] > match.end):
        return _Term(set(), None, stated[0]), stated[1]
    if word in ORDINALS:
        return _Term(set(), NumberedPart("focus", ORDINALS[word])), index + 1
    if match:
        kinds = set(match.kind.split())
        return _Term(kinds - {"each", "smallest"}, next(iter(kinds & {"each", "smallest"}), None)), match.end
    if (other := load_ontology().claim_lexicon.at(words, index)) and other.kind in OTHER_KINDS:
        return _Term({"other"}), index + 1
    return _Term({"plain", "unsure"} if is_ordinary(word) else {"unknown"}), index + 1


def _read(text: str, is_question: bool) -> list[_Term] | None:
    """None if a word may change what is measured. A question may hold unknown words where they bear on no term."""
    text = re.sub(r"/\s?(?=mm|sq|10|2)", " per ", text)
    text = re.sub(r"(?<=\w)/(?=[a-z])", " to ", text).replace("#", " number ")
    words = words_of(re.sub(r"\b(\d)(?:st|nd|rd|th)\b", r"ordinal \1", text))
    terms, index = [], 0
    while index < len(words):
        term, end = _term_at(words, index)
        terms.append(term._replace(words=" ".join(words[index:end])))
        index = end
    is_free, is_aside = True, False
    for index, (term, following) in enumerate(zip(terms, [*terms[1:], _Term({"stop"})], strict=False)):
        stands_apart = following.kinds <= (JOINING - {"of"}) | {"unknown", "unsure"}
        is_harmless = is_question and (is_aside or (is_free and stands_apart))
        is_unknown = "unknown" in term.kinds
        if "other" in term.kinds or ("unsure" in term.kinds and not is_question) or (is_unknown and not is_harmless):
            return None
        is_aside = "purpose" in term.kinds or (is_aside and not term.kinds & {"stop", "of"})
        is_free = "stop" in term.kinds or (is_free and term.kinds <= {"plain", "unknown", "unsure"})
        terms[index] = term._replace(kinds={"unsure"} if is_unknown else term.kinds - JOINING, is_aside=is_aside)
    return terms


def find_request(text: str, *, is_question: bool = False) -> ParsedRequest | None:
    """Where a question's number is more than a plain bound, it is left out, and the measurement is the answer."""
    if not (terms := _read(text, is_question)):
        return None
    quantities, parts = [term.quantity for term in terms if term.quantity], {term.part for term in terms if term.part}
    is_vague = "each" in parts or any(term.kinds & {"unsure", "cutoff"} for term in terms)
    is_plain = len(quantities) == 1 and not is_vague
    if len(parts) > 1 or (quantities and not is_plain and not is_question):
        return None
    groupings = [_clauses(terms), _clauses([term for term in terms if not term.is_aside])]
    if any(term.kinds & {"edge", "bed"} for term in terms):  # "between the tumor and the edge" is one clause
        groupings.append([set().union(*groupings[0])])
    found = [one for clauses in groupings if (one := _matched(text, terms, clauses, is_plain))]
    return min(found, key=lambda one: bool(one.unused), default=None)


def _clauses(terms: Sequence[_Term]) -> list[set[str]]:
    """The kinds of term on each side of an "and"."""
    clauses = [set[str]()]
    for term in terms:
        if "and" in term.kinds:
            clauses.append(set())
        clauses[-1] |= term.kinds - {"and", "unsure", "cutoff"}
    return [kinds for kinds in clauses if kinds]


def _implicit_kinds(definition: Definition) -> set[str]:
    """The kinds of term that a measurement answers to, whether or not its wordings have them."""
    implicit = {
        "area": definition.unit != "mm",
        "mean": definition.unit in ("%", "per mm²"),
        "largest": definition.hot_spot or definition.gives_largest,
    }
    return SPARE | {kind for kind, applies in implicit.items() if applies}


def _request_for(kinds: set[str], implied: set[str]) -> tuple[Request, set[str]] | None:
    """The one that leaves fewest of the kinds unused and takes up most, with those that it leaves."""
    if {"tissue", "largest"} <= kinds <= {"tissue", "largest", "which", "area", "much", "share"}:
        return None  # it asks for a kind of tissue
    if exact := _requests().get(frozenset(kinds | implied)) or _requests().get(frozenset(kinds)):
        return exact, set()
    fitting, available = [], kinds | implied
    for words in filter(available.issuperset, _requests()):
        request = _requests()[words]
        definition = definitions()[request.measurements[0]]
        unused = kinds - words - _implicit_kinds(definition)
        # "The area of stroma in the tissue" is no near miss of the tissue's area.
        if not unused or definition.needs_tumor or definition.table:
            fitting.append(((len(unused), -len(words)), request, unused))
    least = min((misfit for misfit, *_ in fitting), default=None)
    best = {request.measurements[0]: (request, unused) for misfit, request, unused in fitting if misfit == least}
    return next(iter(best.values())) if len(best) == 1 or (least and least[0]) else None


def _matched(text: str, terms: Sequence[_Term], clauses: list[set[str]], is_stated: bool) -> ParsedRequest | None:
    """In "tumor area and diameter", the second clause takes its subject from the first."""
    quantity = next((term.quantity for term in terms if term.quantity), None)
    named = next((term.part for term in terms if term.part), None)
    part = str(named) if named else None
    shared, implied = SUBJECTS & set().union(*clauses), {IMPLIED[quantity.dimension]} if quantity else set()
    requests, unused = list[Request](), set[str]()
    for kinds in clauses:
        if not (found := [one for own in (kinds, kinds | shared) if (one := _request_for(own, implied))]):
            return None
        request, left = min(found, key=lambda one: len(one[1]))
        requests, unused = [*requests, request], unused | left
    if not requests or (quantity and len(requests) > 1):
        return None
    claims = []
    for request in requests:
        if request.signal:
            claims.append(Claim(text=text, measurement="share", signal=request.signal, part=part))
        claims += [claim_on(name, text, request.part or part) for name in request.measurements]
    # Of a single focus, only the diameter is measured.
    is_focus = named.kind == "focus" if isinstance(named, NumberedPart) else named == "smallest"
    is_lost = is_focus and "tumor_diameter" not in requests[0].measurements
    words = [term.words for term in terms if term.kinds & unused or (term.part and is_lost)]
    if quantity and is_stated:
        fitting = [claim for claim in claims if DIMENSIONS.get(claim.unit, "number") == quantity.dimension]
        claims = [claim.model_copy(update={"low": quantity.low, "high": quantity.high}) for claim in fitting[:1]]
    return ParsedRequest(list(dict.fromkeys(claims)), requests[0], bool(quantity), " ".join(words)) if claims else None


def with_value(subject: Claim, option: str) -> Claim | None:
    """What an option such as "10-20%" or "3" says of a measurement. A bare number is in the measurement's unit."""
    words, unit = tuple(word for word in words_of(option) if word != "."), subject.unit
    if not (stated := quantity_at(words, 0, bare=True)) or stated[1] < len(words):
        return None
    if stated[0].dimension == "number" and unit in DIMENSIONS:
        stated = quantity_at((*words, *words_of(unit)), 0)
    if not stated or stated[0].dimension != DIMENSIONS.get(unit, "number"):
        return None
    return subject.model_copy(update={"low": stated[0].low, "high": stated[0].high})
