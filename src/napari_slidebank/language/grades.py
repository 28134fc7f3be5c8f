"""Which grade or which part of one a question asks for, and which grades or scores a text names."""

from collections.abc import Sequence
from typing import NamedTuple

from ..vocabulary.grades import Level, Scheme, grades_file, scheme_in, schemes
from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.measurements import measurements_file
from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.words import words_of
from .forms import asked_part
from .question import Question
from .router import unrouted_words
from .subjects import is_tumor_type

NUMBERS = {"i": 1, "one": 1, "two": 2, "three": 3, "iv": 4} | {str(number): number for number in range(10)}
ASIDES = ("lymphocytes", "mitotic_figures", "nuclear_enlargement", "glands")  # signals that such a question may name
UNGRADED = ("sarcoma", "lymphoma", "melanoma", "neuroendocrine_tumor")  # by these schemes


class GradeQuestion(NamedTuple):
    scheme: str | None  # that it names
    parts: dict[str, str]  # by scheme, the part that it asks for; none if it asks for the grade
    asks_score: bool
    asks_more: bool  # such as the grade of something else


def _has(kind: str, words: Sequence[str]) -> bool:
    return any(lexicon_of({kind: grades_file().words[kind]}).scan(words))


def read_grade_question(ontology: Ontology, question: Question) -> GradeQuestion | None:
    """None unless it asks for the tumor's grade, or one of its parts."""
    text = asked_part(question.text)
    words, scheme = words_of(text), scheme_in(" ".join([question.text, *question.options]))
    names = {f"{key} {name}": part.names for key, one in schemes().items() for name, part in one.parts.items()}
    matches = list(lexicon_of(names).scan(words))
    named = list(dict.fromkeys(meaning.kind.partition(" ")[::2] for match in matches for meaning in match.meanings))
    rest = [word for index, word in enumerate(words) if not any(one.start <= index < one.end for one in matches)]
    names_scheme = not named and bool(scheme_in(text)) and question.concepts[:1] == ("tumor_grade",)
    asks_grade, asks_score = _has("grade", rest) or names_scheme, _has("score", words)
    # "Are there glands?" asks for a pattern, and "Is there tubular carcinoma?" for a type.
    is_specific = any(one.end > one.start + 1 or words[one.start].startswith(("pleo", "anis")) for one in matches)
    is_measured = bool(question.request) and question.amounts[0].measurement != "mitotic_count"
    if not (asks_grade or (named and (asks_score or is_specific or is_measured))):
        return None
    parts, asks_more = dict(named), _names_more(ontology, question, text)
    if asks_grade or len(parts) < len(named):  # several parts of one scheme are its worksheet
        several = next((key for key in parts if sum(key == other for other, _ in named) > 1), None)
        return GradeQuestion(scheme or several, {}, asks_score, asks_more)
    return GradeQuestion(scheme, parts, asks_score or "grade" in words, asks_more)


def _names_more(ontology: Ontology, question: Question, text: str) -> bool:
    own = {part.signal for scheme in schemes().values() for part in scheme.parts.values()}
    own |= {grade.signal for scheme in schemes().values() for grade in scheme.grades}
    for signal in set(question.signals) - {TUMOR, *ASIDES, *own}:
        if signal in UNGRADED or not is_tumor_type(ontology, signal):
            return True
    terms = [measurements_file().ordinary, *NUMBERS, *(term for own in grades_file().words.values() for term in own)]
    for scheme in schemes().values():
        levels = [*scheme.grades, *(score for part in scheme.parts.values() for score in part.scores)]
        terms += [*scheme.names, *(word for level in levels for word in level.words)]
        terms += [name for part in scheme.parts.values() for name in part.names]
    known = set(words_of(" ".join(terms)))
    is_other = bool(question.concept and question.concept.priority > ontology.concepts["tumor_grade"].priority)
    return is_other or not set(words_of(" ".join(unrouted_words(ontology, text)))) <= known


def named_levels(words: Sequence[str], levels: Sequence[Level], *, by_number: bool = True) -> set[int]:
    """Such as 2 and 3 for "moderate to poor" or "2-3". None of a text that denies or compares."""
    if _has("hedge", words):
        return set()
    if by_number and (numbers := _numbers(words)):
        return numbers
    lexicon = lexicon_of({str(number): level.words for number, level in enumerate(levels, 1)})
    return {int(meaning.kind) for match in lexicon.scan(words) for meaning in match.meanings}


def _numbers(words: Sequence[str]) -> set[int]:
    """Without the 9 of "7 of 9", or the pronoun "I"."""
    found: list[int] = []
    for before, word in zip(("", *words), words, strict=False):
        if word in NUMBERS and before != "of" and (word != "i" or before in ("", "grade", "g", "score")):
            found += range(found[-1], NUMBERS[word] + 1) if before == "to" and found else [NUMBERS[word]]
    return set(found)


def are_totals(scheme: Scheme, texts: Sequence[Sequence[str]]) -> bool:
    """Whether the numbers that some texts give for a "score" are sums of the parts, and not grades."""
    numbers = {number for words in texts for number in _numbers(words)}
    if not numbers or len(scheme.parts) == 1:
        return False
    return max(numbers) > 4 or (min(numbers) >= len(scheme.parts) and not any("grade" in words for words in texts))
