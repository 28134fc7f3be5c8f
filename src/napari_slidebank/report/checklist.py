"""What a report must hold. docs/reports.md explains each key."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from ..bank.records import Record
from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from ..vocabulary import canonical_name, definitions
from ..vocabulary.grades import scheme_in, schemes
from ..vocabulary.migrations import CurrentName

SHIPPED = Path(__file__).parent / "checklists"
MOST_FIELDS = 200
DISSECTION = "macrodissection"
SLOT = re.compile(r"\{([^{}]*)\}")

Kind = Literal["image_related", "admin_required"]


def _known_measure(name: str) -> str:
    if name not in (known := ("composition", "share", DISSECTION, *definitions())):
        raise ValueError(f"{name[:60]!r} is not a measure{advice(name, known)}")
    return name


def _known_scheme(typed: str) -> str:
    if not (name := scheme_in(typed)):
        raise ValueError(f"{typed[:60]!r} is not a grading scheme; there are {' and '.join(schemes())}")
    return name


Measure = Annotated[str, AfterValidator(_known_measure), CurrentName]


def fill_slots(text: str, values: Mapping[str, str]) -> str:
    """Replace each {name}. This is all that a template can do."""
    return SLOT.sub(lambda slot: values[field_name(slot[1])], text)


def field_name(typed: str) -> str:
    return canonical_name(typed) if re.search(r"[^\W_]", typed) else ""


def _check_slots(text: str, names: Collection[str]) -> str:
    if re.search("[{}]", SLOT.sub("", text)):
        raise ValueError("a curly bracket is unclosed or doubled; a slot is written as {name}")
    for typed in SLOT.findall(text):
        if field_name(typed) not in names:
            raise ValueError(f"{{{typed[:60]}}} is not a slot here{advice(typed, names)}")
    return text


def advice(typed: str, names: Collection[str]) -> str:
    close = difflib.get_close_matches(typed.lower(), names, n=1) or (list(names) if len(names) == 1 else [])
    return f"; use {close[0]!r} if that is meant" if close else ""


def _split_at(separator: str) -> BeforeValidator:
    """A list may be typed as plain text."""

    def split(typed: Any) -> Any:
        return list(filter(None, map(str.strip, re.split(separator, typed)))) if isinstance(typed, str) else typed

    return BeforeValidator(split)


Wording = Annotated[str, AfterValidator(lambda text: _check_slots(text, ["value"]))]
Signals = Annotated[tuple[str, ...], _split_at("[,;]")]
Keyword = BeforeValidator(lambda typed: field_name(typed) if isinstance(typed, str) else typed)


class FieldSpec(Record):
    label: str = ""
    kind: Annotated[Kind | None, Keyword] = None
    required: bool = True
    signals: Signals = ()
    measure: Annotated[Measure | None, Keyword] = None
    scheme: Annotated[str, AfterValidator(_known_scheme)] | None = None  # whose confirmed worksheet fills it
    wording: Wording = "{value}"
    absent: str = "Not identified"
    min_patches: int = Field(default=1, ge=1, le=20)
    query: str = ""
    look_in: Signals = ()
    near_edge: bool = False
    needs: str = ""

    @property
    def on_slide(self) -> bool:
        return self.kind == "image_related" or any((self.signals, self.measure, self.query, self.look_in))

    @property
    def shown_by(self) -> tuple[str, ...]:
        """The signals that its value rests on."""
        named = definitions().get(self.measure or "")
        return ("tumor",) if named and named.needs_tumor else self.signals

    def worded(self, value: str) -> str:
        return fill_slots(self.wording, {"value": value})

    @model_validator(mode="before")
    @classmethod
    def _blank(cls, typed: Any) -> Any:
        return {} if typed is None else typed

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kind == "admin_required" and self.on_slide:
            raise ValueError("an admin_required field cannot have signals, a measure, a query or look_in")
        if self.measure == "share" and len(self.signals) != 1:
            raise ValueError("the measure 'share' needs exactly one signal, such as signals: [tumor]")
        if self.measure not in (None, "share") and self.signals:
            raise ValueError(f"the measure {self.measure!r} takes no signals")
        if self.scheme and not self.signals:
            raise ValueError("a scheme needs the grades' signals: [low_grade, intermediate_grade, high_grade]")
        return self


class Checklist(Record):
    title: str = "Slide report"
    language: str = "English"
    missing: str = "not determined"
    min_confidence: float = Field(default=0.6, ge=0.5, le=1)
    constraints: Annotated[tuple[str, ...], _split_at("\n")] = ()
    fields: dict[str, FieldSpec] = Field(min_length=1, max_length=MOST_FIELDS)
    template: str = ""

    @field_validator("fields")
    @classmethod
    def _named(cls, fields: dict[str, FieldSpec]) -> dict[str, FieldSpec]:
        named = {}
        for typed, spec in fields.items():
            name = field_name(typed)
            if not name or name in named:
                raise ValueError(f"the field {typed[:60]!r} needs a name of its own, with a letter or digit")
            named[name] = spec.model_copy(update={"label": spec.label or name.replace("_", " ").capitalize()})
        return named

    @field_validator("template")
    @classmethod
    def _known_slots(cls, template: str, info: ValidationInfo) -> str:
        return _check_slots(template, info.data["fields"]) if "fields" in info.data else template


def checklist_names() -> list[str]:
    """The shipped checklists, the generic one first."""
    return sorted((path.stem for path in SHIPPED.glob("*.yaml")), key=lambda name: (name != "generic", name))


def load_checklist(name_or_file: str | Path = "generic") -> Checklist:
    """A shipped checklist by its name, or a YAML file."""
    name, path = str(name_or_file).strip().lower(), Path(name_or_file)
    if name in checklist_names():
        path = SHIPPED / f"{name}.yaml"
    elif not os.path.lexists(path):
        raise SlideBankError(f"{name_or_file} is neither a file nor one of: {', '.join(checklist_names())}.")
    return read_yaml(path, Checklist)
