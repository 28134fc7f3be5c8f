"""The shipped word lists that belong to English rather than to any one signal."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ..core.documents import read_yaml

DATA = Path(__file__).parent / "data"


class Refusal(BaseModel):
    model_config = ConfigDict(frozen=True)

    reason: str
    help: str = ""
    is_elsewhere: bool = False  # the question is about other tissue than this section
    needs_tumor: bool = False  # it is refused only where there may be tumor


class Unanswerable(Refusal):
    """A kind of question that is refused whatever its concept."""

    terms: list[str]


class WordLists(BaseModel):
    """Each field is explained in data/language.yaml."""

    spellings: dict[str, str]
    same_words: dict[str, str]
    abbreviations: list[str]
    skipped_in_terms: list[str]
    cues: dict[str, list[str]]
    millimeters: dict[str, float]
    fractions: dict[str, float]
    numbers: dict[str, float]
    bounds: dict[str, list[str]]
    scopes: dict[str, list[str]]
    compartments: dict[str, list[str]]
    replies: dict[str, list[str]]
    questions: dict[str, list[str]]
    comparisons: dict[str, list[str]]
    group_names: dict[str, list[str]]
    refusals: dict[str, Unanswerable]


@cache
def word_lists() -> WordLists:
    return read_yaml(DATA / "language.yaml", WordLists)
