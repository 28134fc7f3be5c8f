"""Text to comparable words (lower case, American, singular), and the lists of plain English."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from ..core.documents import read_yaml
from ..core.errors import SlideBankError

DATA = Path(__file__).parent / "data"
_TOKEN = re.compile(
    r"""(?P<bullet>^[ \t]*(?:\d{1,2}[.)]|[-*•–])[ \t]+)
      | (?P<dotted>\b(?:[a-z]\.){2,})
      | (?P<fraction>(?:\d+[ ]?)?[¼-¾⅐-⅞])
      | (?P<number>\d+(?:,\d{3})+\.\d+ | \d+(?:[.,]\d+)? | (?<![\w.])\.\d+)
      | (?P<word>[^\W\d_²]+(?:['’][a-z]+)?)
      | (?P<to>(?<=[\d%])[ ]?[-–—][ ]?(?=\d) | (?<=[\dui][mi])[ ]?[-–][ ]?(?=\d+(?:[.,]\d+)?[ ]?[cm]m))
      | (?P<of>(?<=[\di])/(?=\d|ii))
      | (?P<or>(?<=[a-z]{3})(?<!and)[ ]?/[ ]?(?=[a-z]{3}))
      | (?P<query>(?<![^\s(:,])\?(?=[a-z]))
      | (?P<negative>(?<=\w)[-\u2212](?=[,;./)?]|[ ]*$|[ ](?!and|or|to)) | \([-\u2212]\))
      | (?P<positive>\(\+\) | \+)
      | (?P<dash>[ ][-–—]+[ ] | —)
      | (?P<mark>[<>]=? | [.,;:!?%≤≥=×²&\n])""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_PLAIN_WORDS = re.compile("[a-z ]*")
_SIGN = re.compile(
    r"(?P<positive>(?<=[\w+(])\+|[ ]\+$) | (?P<negative>(?<=[\w(])[-–\u2212](?![\w-])|[ ][-–\u2212]$)"
    r"| (?P<under>[<≤]) | (?P<over>[>≥])",
    re.VERBOSE,
)
# What word processors and PDFs put for a space, a hyphen or a line's end. One for one, so that offsets hold.
_PLAIN = str.maketrans("\u00a0\u2009\u202f\u2010\u2011\r\u2028", "   -- \n")


class Entry(BaseModel):
    """Of a vocabulary file. `read_yaml` refuses any key that is no field."""

    model_config = ConfigDict(frozen=True)


class Refusal(Entry):
    reason: str
    help: str = ""
    is_elsewhere: bool = False  # the answer is in other tissue or another tool, so no field or measurement is offered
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
    read_as: dict[str, list[str]]
    refusals: dict[str, Unanswerable]


@cache
def word_lists() -> WordLists:
    return read_yaml(DATA / "language.yaml", WordLists)


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Words, numbers and punctuation. Hyphens, slashes and underscores only separate words."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text.translate(_PLAIN)):
        kind, typed = match.lastgroup, match.group()
        if kind == "bullet" or (typed == "." and tokens and tokens[-1].word in word_lists().abbreviations):
            continue
        if kind == "fraction":
            word = f"{float(typed[:-1] or 0) + unicodedata.numeric(typed[-1]):.3f}"
        elif kind in ("word", "dotted", "mark"):
            word = _normal(typed.replace(".", "") or typed)
        else:
            word = {"number": typed, "dash": ":"}.get(str(kind), str(kind))
        tokens.append(Token(word, *match.span()))
    return tokens


@lru_cache(maxsize=8192)
def words_of(text: str) -> tuple[str, ...]:
    if _PLAIN_WORDS.fullmatch(text):  # most terms are, and every start reads thousands of them
        return tuple(map(_normal, text.split()))
    return tuple(token.word for token in tokenize(text))


def canonical_name(text: str) -> str:
    """The lower_snake, American form of a name: 'Tumour budding' is `tumor_budding`."""
    name = "_".join(_american(word) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text)))
    if not name:
        raise SlideBankError(f"The name {text!r} needs at least one letter or digit.")
    return name


def signal_key(text: str) -> str:
    """As `canonical_name`, but signs count as words, so that 'p53+' and 'p53-' are two signals."""
    spelled = _SIGN.sub(lambda sign: f" {sign.lastgroup} ", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    canonical_name(text)  # a sign alone is no name
    return canonical_name(spelled)


def _american(word: str) -> str:
    word = word.lower()
    for british, american in word_lists().spellings.items():
        word = word.replace(british, american)
    return word


@lru_cache(maxsize=8192)
def _normal(typed: str) -> str:
    word = _american(unicodedata.normalize("NFKC", typed)).replace("’", "'").removesuffix("'s")
    if word in word_lists().same_words:
        return word_lists().same_words[word]
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|s$", "", re.sub(r"ies$", "y", word))
