"""A report's caveats: each said once, to its reader, under a letter that the rows it applies to bear."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase

from pydantic import BaseModel

from ..core.documents import read_yaml


class _Rewording(BaseModel):
    said: str
    to: str


class Wording(BaseModel):
    """Each key is explained in wording.yaml."""

    research: str
    by_user: str
    impression: str
    none_seen: str
    candidates: str
    range: str
    sampled: str
    interval: str
    throughout: str
    true_size: str
    general: list[str]
    reworded: list[_Rewording]


@cache
def wording() -> Wording:
    return read_yaml(Path(__file__).with_name("wording.yaml"), Wording)


def for_reader(texts: Iterable[str]) -> list[str]:
    """Their sentences, without repeats. The product speaks to its user, but a report goes to somebody else."""
    sentences = (one for text in texts for one in re.split(r"(?<=\.) (?=[A-Z\d])", text))
    return list(dict.fromkeys(filter(None, map(_reworded, sentences))))


def _reworded(sentence: str) -> str:
    for rule in wording().reworded:
        sentence = re.sub(rule.said, rule.to, sentence)
    return sentence.strip()


def letter_caveats(by_row: Sequence[Iterable[str]]) -> tuple[list[str], dict[str, str]]:
    """The letters of each row, and each letter's text. Sentences that apply to the same rows share a letter."""
    rows_of = defaultdict(list)
    for row, texts in enumerate(by_row):
        for sentence in for_reader(texts):
            rows_of[sentence].append(row)
    groups = defaultdict(list)
    for sentence, rows in rows_of.items():
        groups[() if sentence in wording().general else tuple(rows)].append(sentence)
    letters = dict(zip(filter(None, groups), _letters(), strict=False)) | ({(): ""} if () in groups else {})
    marks = [",".join(letter for rows, letter in letters.items() if row in rows) for row in range(len(by_row))]
    return marks, {letter: " ".join(groups[rows]) for rows, letter in letters.items()}


def _letters() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(ascii_lowercase, repeat=length))
