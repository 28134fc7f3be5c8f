"""Questions with known answers, as WSI-VQA's JSON and SlideBench's CSV hold them."""

import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

from pydantic import BaseModel

from ...answer.posing import check_question
from ...core.documents import read_yaml
from ...core.errors import SlideBankError
from ...core.files import read_text
from ...exchange.questions import LIMIT_MB, read_questions
from ...exchange.tables import column_key, read_table
from ...language import route
from ...vocabulary import Ontology

OPTION_COLUMNS = ascii_lowercase[:8]


@dataclass(frozen=True)
class Case:
    slide: str  # its name, or the start of it
    question: str
    options: tuple[str, ...]  # none for an open question
    answer: str  # exactly one of the options, wherever the file means one
    topic: str
    rephrased: str = ""


def read_cases(path: Path, ontology: Ontology) -> list[Case]:
    """A question without a topic gets the concept that it is routed to."""
    is_json = path.suffix.lower() == ".json" or read_text(path, LIMIT_MB).lstrip().startswith(("[", "{"))
    cases = []
    for place, question, options, fields in _from_json(path) if is_json else _from_table(path):
        slide, answer = fields.get("slide", fields.get("id")), fields.get("answer")
        if not (slide and answer):
            raise SlideBankError(f"{place} has no {'answer' if slide else 'slide'}.")
        try:
            check_question(question, options)
        except SlideBankError as error:
            raise SlideBankError(f"{place}: {error}") from error
        topic = fields.get("task") or fields.get("topic") or next(iter(route(ontology, question, options, 1)), "other")
        cases.append(Case(slide, question, options, answer, topic, fields.get("rephrased", "")))
    if not cases:
        raise SlideBankError(f"{path.name} holds no questions.")
    return cases


Entry = tuple[str, str, tuple[str, ...], dict[str, str]]  # its place in the file, question, options and other fields


def _from_json(path: Path) -> Iterator[Entry]:
    questions, entries = read_questions(path), json.loads(read_text(path, LIMIT_MB))
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise SlideBankError(f"{path.name} must be a list of objects with Id, Question, Answer and any Choice.")
    for number, (question, entry) in enumerate(zip(questions, entries, strict=True), 1):
        fields = {column_key(key): _tidy(value) for key, value in entry.items() if isinstance(value, str | int | float)}
        answer, lettered = fields.get("answer", ""), dict(zip(ascii_lowercase, question.options, strict=False))
        fields["answer"] = _by_text(answer, question.options) or _by_letter(answer, lettered) or answer
        yield f"Question {number} in {path.name}", question.text, question.options, fields


def _from_table(path: Path) -> Iterator[Entry]:
    for row in read_table(path, ["slide", "question", "answer"]):
        fields = {column: _tidy(cell) for column, cell in row.cells.items()}
        lettered = {letter: fields[letter] for letter in OPTION_COLUMNS if fields.get(letter)}
        answer, options = fields["answer"], tuple(dict.fromkeys(lettered.values()))
        fields["answer"] = _by_letter(answer, lettered) or _by_text(answer, options) or answer
        yield row.place, fields["question"], options, fields


def _by_text(answer: str, options: Sequence[str]) -> str | None:
    return answer if answer in options else next((one for one in options if plain(one) == plain(answer)), None)


def _by_letter(answer: str, lettered: Mapping[str, str]) -> str | None:
    """From 'B', '(b)' or 'B. and its text'."""
    for letter, option in lettered.items():
        if plain(answer).strip("()") == letter or plain(answer) in (plain(f"{letter}{m} {option}") for m in ".):"):
            return option
    return None


def plain(text: str) -> str:
    return text.casefold().rstrip(". ")


def _tidy(value: object) -> str:
    return " ".join(str(value).split())


class Rephrasing(BaseModel):
    rewrites: dict[str, list[str]]
    frames: list[str]


def rephrased(cases: Sequence[Case]) -> list[Case]:
    """Each in the file's own other wording or else by rule, with its options shuffled. The same at each run."""
    rules, result = read_yaml(Path(__file__).with_name("rephrasing.yaml"), Rephrasing), []
    for case in cases:
        chance, text = random.Random(f"{case.slide}{case.question}"), case.question
        for pattern, replacements in rules.rewrites.items():
            text = re.sub(pattern, chance.choice(replacements), text, count=1, flags=re.IGNORECASE)
        opening = text[0].lower() if text[1:2].islower() else text[0]
        text = case.rephrased or chance.choice(rules.frames).format(opening + text[1:])
        result.append(replace(case, question=text, options=tuple(chance.sample(case.options, len(case.options)))))
    return result
