"""Lengths, areas and shares, with their ranges and bounds."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from ..vocabulary.lexicon import Lexicon, lexicon_of
from ..vocabulary.words import word_lists

Dimension = Literal["length", "area", "share", "number"]


class Quantity(NamedTuple):
    """In mm, mm² or a fraction of 1. None is an open end."""

    dimension: Dimension
    low: float | None
    high: float | None


class _Amount(NamedTuple):
    value: float
    dimension: Dimension | None
    scale: float
    end: int


@cache
def _bounds() -> Lexicon:
    return lexicon_of(word_lists().bounds)


@cache
def _fractions() -> Lexicon:
    return lexicon_of({term: [term] for term in word_lists().fractions})


def quantity_at(words: Sequence[str], start: int, *, bare: bool = False) -> tuple[Quantity, int] | None:
    """The quantity that starts at this word, and where it ends. With `bare`, a number needs no unit."""
    if tuple(words[start + 1 : start + 2]) == (":",) and words[start] in ("%", *word_lists().millimeters):
        # "Size (mm): 16"
        moved = quantity_at([*words[start + 2 : start + 3], words[start]], 0)
        is_whole = not {"x", "to", *word_lists().millimeters} & set(words[start + 3 : start + 4])
        return (moved[0], start + 3) if moved and is_whole else None
    bound, index = _bound_at(words, start, ("above", "below", "between"))
    index = _bound_at(words, index, ("about",))[1]
    if not (first := _amount_at(words, index)):
        return None
    amounts, is_range = [first], False
    links = ("to", "by", "and") if bound == "between" else ("to", "by")
    while True:
        link, after_link = _bound_at(words, amounts[-1].end, links)
        if not link or not (following := _amount_at(words, after_link)):
            break
        amounts.append(following)
        is_range = link != "by"
    last = next((amount for amount in reversed(amounts) if amount.dimension), None)
    if last is None and not bare:
        return None
    last = last or first
    values = [round(amount.value * (amount if amount.dimension else last).scale, 9) for amount in amounts]
    low, high = min(values) if is_range else max(values), max(values)
    after, end = _bound_at(words, amounts[-1].end, ("or_more", "or_less"))
    no_top, no_bottom = bound == "above" or after == "or_more", bound == "below" or after == "or_less"
    if not last.dimension and "than" in words[start:index] and not {"no", "not", "equal"} & set(words[start:index]):
        low, high = low + 0.5, high - 0.5  # "more than 1" of what is counted is 2 or more
    return Quantity(last.dimension or "number", None if no_bottom else low, None if no_top else high), end


def _bound_at(words: Sequence[str], start: int, kinds: tuple[str, ...]) -> tuple[str | None, int]:
    match = _bounds().at(words, start)
    return (match.kind, match.end) if match and match.kind in kinds else (None, start)


def _amount_at(words: Sequence[str], start: int) -> _Amount | None:
    if fraction := _fractions().at(words, start):
        return _Amount(word_lists().fractions[fraction.kind], "share", 1, fraction.end)
    value = _number(words[start]) if start < len(words) else None
    if value is None:
        return None
    unit, after = (*words[start + 1 : start + 3], "", "")[:2]
    scales = word_lists().millimeters
    if unit == "%":
        return _Amount(value, "share", 0.01, start + 2)
    if (unit, after) == ("per", "cent"):
        return _Amount(value, "share", 0.01, start + 3)
    if unit == "square" and after in scales:
        return _Amount(value, "area", scales[after] ** 2, start + 3)
    if unit in scales and after in ("2", "square"):
        return _Amount(value, "area", scales[unit] ** 2, start + 3)
    if unit in scales:
        return _Amount(value, "length", scales[unit], start + 2)
    return _Amount(value, None, 1, start + 1)


def _number(word: str) -> float | None:
    if not re.fullmatch(r"\d+(,\d{3})+\.\d+|\d*[.,]?\d+", word):
        return word_lists().numbers.get(word)
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", word) or "." in word
    return min(float(word.replace(",", "" if thousands else ".")), 1e12)
