"""A question about many slides: which of them it is about, and what each is asked."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..core.errors import SlideBankError

CORE = "core"  # the column that names a microarray's cores, in a study that has one
UNIT = r"(?P<unit>slide|section|sample|bank|case|patient)s?"
WHICH = r"(?:which|what|how many|list|show(?: me)?|find|(?:do|does|are there|is there) any|are there)"
VERB = r"(?:(?P<has>ha(?:ve|s)|shows?|showed|contains?|with)|is there|are there|is|are|(?=without|lack))"
OVER_MANY = re.compile(
    rf"\W*(?:(?:in|on) )?{WHICH}?\s*(?:of )?(?:all )?(?:the |my |these )?{UNIT}(?: that| where)? ?{VERB}?\s*",
    re.IGNORECASE,
)
OVER_ONE = re.compile(r"\W*do(?:es)? (?:it |they )?(?:have|show|contain) ", re.IGNORECASE)


class StudyQuestion(NamedTuple):
    text: str  # as it is put to one slide
    chosen: dict[str, str]  # it is about the slides with these values in their columns
    by_case: bool


def parse_study_question(typed: str, columns: Mapping[str, Collection[str]], case_column: str | None) -> StudyQuestion:
    """`columns` are those of the slide list, with their values: "case 12" and "in arm B" choose slides."""
    text, chosen = " " + " ".join(typed.split()), {}
    for name, values in columns.items():
        called = f"{re.escape(name)}|case|patient" if name == case_column else re.escape(name)
        pattern = rf"\s(?P<in>in )?(?:(?:of|for|from) )?(?:{called}) #?(?P<value>[^\s?,]*[^\s?,.])"
        if not (match := re.search(pattern, text, re.IGNORECASE)):
            continue
        value, same = match["value"], _same_values(values, match["value"])
        looks_like_a_value = any(map(str.isdigit, value)) and "%" not in value and (name == case_column or match["in"])
        if len(same) == 1:
            text, chosen[name] = text.replace(match[0], "", 1), same[0]
        elif same or looks_like_a_value:
            raise SlideBankError(f"The study has {'more than one' if same else 'no'} {name} {value}.")
    if CORE in columns:  # "Which cores" are then rows, and not the pieces of a biopsy
        text = re.sub(rf"^(\W*{WHICH} (?:of the )?)cores?\b", r"\1slides", text, flags=re.IGNORECASE)
    text, by_case = text.strip(), case_column in chosen
    if not (frame := OVER_MANY.match(text) or OVER_ONE.match(text)):
        return StudyQuestion(text, chosen, by_case)
    parts = frame.groupdict()
    rest = re.sub(r"^(?:without|lack)\b", "no", text[frame.end() :].rstrip("?. "), flags=re.IGNORECASE)
    is_had = parts.get("has") or not parts or "there" in frame[0].lower() or rest.startswith("no ")
    opening = "Is there" if is_had else "Is" if rest.startswith("the ") else "Is it"
    return StudyQuestion(f"{opening} {rest}?", chosen, by_case or parts.get("unit", "").lower() in ("case", "patient"))


def _same_values(values: Collection[str], typed: str) -> list[str]:
    """Leading zeros count only where they tell two values apart."""
    exact = [one for one in values if one.casefold() == typed.casefold()]
    return exact or [one for one in values if one and one.lstrip("0").casefold() == typed.lstrip("0").casefold()]
