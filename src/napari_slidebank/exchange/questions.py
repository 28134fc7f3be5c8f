"""Lists of questions: JSON, a table with a header, or text with a question on each line and any options under it."""

import csv
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import SlideBankError
from .tables import Row, column_key, read_list, read_table

LIMIT_MB = 20
OPTION_KEYS = ("options", "choice", "choices")
_LIST_MARKER = re.compile(r"^(\d{1,4}[.)]|[-*•])\s+")
_LETTERED = re.compile(r"(?:\(?([a-h])\)|([a-h])[.:])\s+(.+)", re.IGNORECASE)
_OPTION_COLUMN = re.compile(r"(?:(?:option|choice|answer)_?)?([a-h])|(?:option|choice)_?(\d{1,3})")
_HEADERS = ("question", "questions")
_STARTS_AS_JSON = re.compile(r'\s*(\{|\[\s*[\[\]{"])')


class Question(NamedTuple):
    text: str
    options: tuple[str, ...] = ()
    error: str = ""  # why it cannot be asked, with its place in the file


def read_questions(path: str | Path) -> list[Question]:
    path = Path(path)
    text = read_list(path, LIMIT_MB)
    if path.suffix.lower() == ".json" or _STARTS_AS_JSON.match(text):
        entries = enumerate(_json_entries(path, text), 1)
        questions = [_question(entry, f"Question {number} in {path.name}") for number, entry in entries]
    elif _has_columns(text):
        rows = read_table(path, ["question"], {"questions": "question"})
        questions = [_question(_entry(row), row.place) for row in rows]
    else:
        questions = _from_lines(path, text)
    if all(question.error for question in questions):
        raise SlideBankError(questions[0].error if questions else f"{path.name} holds no questions.")
    return questions


def _has_columns(text: str) -> bool:
    rows = ([column_key(cell) for cell in re.split(r"[,;\t]", line)] for line in text.splitlines()[:50])
    return any(len(list(filter(None, cells))) > 1 and set(cells) & set(_HEADERS) for cells in rows)


def _entry(row: Row) -> dict[str, Any]:
    listed = [option for key in OPTION_KEYS for option in re.split(r"[;|\n]", row[key])]
    return {"question": row["question"], "options": listed + _lettered(dict(row.cells))}


def _lettered(fields: dict[str, Any]) -> list[Any]:
    """The fields that are named as options, by their letters or numbers, in whatever order they were saved."""
    places = {
        name: (found[1] or "", int(found[2] or 0))
        for name in fields
        if (found := _OPTION_COLUMN.fullmatch(column_key(name)))
    }
    return [fields[name] for name in sorted(places, key=places.__getitem__)]


def _from_lines(path: Path, text: str) -> list[Question]:
    """Lettered lines are the options of the question above them, unless they are questions themselves."""
    entries: dict[int, dict[str, Any]] = {}
    for number, typed in enumerate(text.splitlines(), 1):
        line = _tidy(typed).strip(",;")
        if path.suffix.lower() in (".csv", ".tsv") and line.startswith('"') and line.endswith('"'):
            line = " ".join(next(csv.reader([line])))
        line = _LIST_MARKER.sub("", line)
        if column_key(line) in _HEADERS and not any("?" in entry["question"] for entry in entries.values()):
            entries.clear()  # a title above the header
        elif (option := _LETTERED.fullmatch(line)) and entries and not line.endswith("?"):
            entries[max(entries)]["options"].append(((option[1] or option[2]).lower(), option[3]))
        elif line and not line.startswith("# "):
            entries[number] = {"question": option[3] if option else line, "options": []}
    for entry in entries.values():
        entry["options"] = [option for _, option in sorted(entry["options"], key=lambda lettered: lettered[0])]
    return [_question(entry, f"{path.name}, line {number}") for number, entry in entries.items()]


def _json_entries(path: Path, text: str) -> list[Any]:
    try:
        content = json.loads(text)
    except ValueError as error:
        raise SlideBankError(f"{path.name} is not valid JSON ({error}).") from error
    except RecursionError as error:
        raise SlideBankError(f"{path.name} is nested far deeper than a list of questions.") from error
    if isinstance(content, dict):
        content = _by_plain_key(content).get("questions", [content])
    if not isinstance(content, list):
        raise SlideBankError(f"{path.name} must hold a list of questions.")
    return content


def _question(entry: Any, place: str) -> Question:
    fields = _by_plain_key(entry) if isinstance(entry, dict) else {"question": entry}
    text = fields.get("question")
    if not isinstance(text, str) or not text.strip():
        return Question("", error=f"{place} has no text under 'question'.")
    options: Any = next((fields[key] for key in OPTION_KEYS if fields.get(key)), _lettered(fields))
    if isinstance(options, dict):  # keyed by letter or number
        options = [options[key] for key in sorted(options, key=lambda key: key.strip().lower().zfill(20))]
    if not isinstance(options, list) or any(isinstance(option, list | dict) for option in options):
        return Question(_tidy(text), error=f"{place} must have its options as a list of texts.")
    texts = (_tidy(str(option)) for option in options if option is not None)
    distinct = tuple(dict.fromkeys(filter(None, texts)))
    if len(distinct) == 1:
        return Question(_tidy(text), error=f"{place} has only one option; give none, or at least two different ones.")
    return Question(_tidy(text), distinct)


def _by_plain_key(entry: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in entry.items()}


def _tidy(text: str) -> str:
    return " ".join(text.split())
