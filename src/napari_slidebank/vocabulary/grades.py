"""The grading schemes: their parts, the scores that measurements propose, and the grade that follows from scores."""

from collections.abc import Mapping
from functools import cache

from pydantic import BaseModel

from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from .lexicon import lexicon_of
from .words import DATA, Entry, words_of

SCORES = (1, 2, 3)


class Level(Entry):
    """A score of a part, or a grade. They are numbered from 1."""

    label: str
    words: list[str] = []


class Grade(Level):
    totals: list[int]
    signal: str


class Rule(Entry):
    measurement: str
    cutoffs: tuple[float, float]  # between scores 1 and 2, and 2 and 3; both belong to score 2
    says: str

    def score(self, value: float) -> int:
        first, second = self.cutoffs
        sign = 1 if first < second else -1
        return 1 + (sign * value >= sign * first) + (sign * value > sign * second)


class SchemePart(Entry):
    label: str
    names: list[str]
    short_names: list[str] = []  # enough to confirm it, but not to ask for it
    signal: str | None = None  # that its highest score makes present
    scores: tuple[Level, Level, Level]
    measured_by: list[Rule]  # the highest of their scores is proposed
    caveat: str = ""


class Scheme(Entry):
    label: str
    example: str  # of a question
    meant_for: str
    source: str
    names: list[str]
    parts: dict[str, SchemePart]
    grades: list[Grade]

    def grade(self, scores: Mapping[str, int | None]) -> int | None:
        """None unless every part has a score."""
        if not all(scores.get(name) for name in self.parts):
            return None
        total = sum(scores[name] or 0 for name in self.parts)
        return next(number for number, grade in enumerate(self.grades, 1) if total in grade.totals)

    def describe(self, scores: Mapping[str, int | None]) -> str:
        """The grade with the scores behind it, or nothing."""
        if not (grade := self.grade(scores)):
            return ""
        listed = ", ".join(f"{part.label.lower()} {scores[name]}" for name, part in self.parts.items())
        total = f"{sum(scores[name] or 0 for name in self.parts)} of {SCORES[-1] * len(self.parts)}"
        behind = f" ({total}: {listed})" if len(self.parts) > 1 else ""
        return f"{self.label} {grade}, {self.grades[grade - 1].label}{behind}"

    def part_named(self, typed: str) -> str:
        names = {name: [name, *part.names, *part.short_names] for name, part in self.parts.items()}
        words = [word for word in words_of(typed) if word != "score"]
        if meanings := lexicon_of(names).exactly(words):
            return meanings[0].kind
        raise SlideBankError(f"{self.label} has no part called {typed[:40]!r}; it has {', '.join(self.parts)}.")


class _File(BaseModel):
    schemes: dict[str, Scheme]
    words: dict[str, list[str]]


@cache
def grades_file() -> _File:
    return read_yaml(DATA / "grades.yaml", _File)


def schemes() -> dict[str, Scheme]:
    return grades_file().schemes


def scheme_in(text: str) -> str | None:
    """The first that a text names, by its own name or its organ's."""
    return next(iter(lexicon_of({name: scheme.names for name, scheme in schemes().items()}).kinds_in(text)), None)


def scheme_named(typed: str) -> str:
    if name := scheme_in(typed):
        return name
    known = " and ".join(f"{name} ({scheme.meant_for})" for name, scheme in schemes().items())
    raise SlideBankError(f"There is no worksheet for {typed[:40]!r}; there are {known}.")
