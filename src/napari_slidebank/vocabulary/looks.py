"""Guided looks as data: the kinds of place to look at for a finding, and at what power."""

import re
from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from ..core.documents import read_yaml
from .lexicon import Lexicon, lexicon_of
from .words import DATA, Entry, words_of

SURVEY = "survey"
FIELD_UM_AT_1X = 5120  # so that a field is 512 px across at its power
# What a cue may name besides a mapped signal. evidence/cues.py draws them.
LANDMARKS = (
    "tissue",
    "epithelium",
    "atypia",
    "unfamiliar",
    "edge",
    "surface",
    "ink",
    "cleft",
    "dark",
    "pale",
    "pink",
    "large_nuclei",
)
_CUE = re.compile(r"(?:(no|most|near|around|amid) )?(\w+(?: or \w+)*)")


class Cue(NamedTuple):
    relation: str | None
    names: tuple[str, ...]  # any one of them will do


def read_cue(text: str) -> Cue:
    if not (match := _CUE.fullmatch(text)):
        raise ValueError(f"the cue {text[:60]!r} must be a name or 'a or b', after any of no, most, near, around, amid")
    return Cue(match[1], tuple(match[2].split(" or ")))


def _checked(text: str) -> str:
    read_cue(text)
    return text


class Look(Entry):
    power: int = Field(default=20, ge=5, le=40)
    varied: bool = False  # fields that look like an earlier one come later
    at: dict[str, Annotated[list[Annotated[str, AfterValidator(_checked)]], Field(min_length=1)]] = Field(min_length=1)

    @property
    def field_um(self) -> float:
        return FIELD_UM_AT_1X / self.power

    @property
    def names(self) -> set[str]:
        return {name for cues in self.at.values() for cue in cues for name in read_cue(cue).names}


class ShippedLook(Look):
    signals: list[str] = []
    words: list[str] = []
    endings: list[str] = []
    topics: list[str] = []


class _File(BaseModel):
    looks: dict[str, ShippedLook]


@cache
def looks() -> dict[str, ShippedLook]:
    return read_yaml(DATA / "looks.yaml", _File).looks


@cache
def look_words(key: Literal["words", "topics"] = "words") -> Lexicon:
    """A match's kind is the name of its look."""
    return lexicon_of({name: getattr(look, key) for name, look in looks().items()})


def look_endings() -> tuple[str, ...]:
    return tuple(ending for look in looks().values() for ending in look.endings)


def look_named(text: str) -> Look | None:
    """For what is known only by its words, such as "amyloid", "cholecystitis" or "Is the surface intact?"."""
    words, names = words_of(text), look_words().kinds_in(text)
    names += [name for name, look in looks().items() if any(word.endswith(tuple(look.endings)) for word in words)]
    names += look_words("topics").kinds_in(text)
    return looks()[names[0]] if names else None
