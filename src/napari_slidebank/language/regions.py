"""The other ways in which users write the name of a region."""

import re
from collections.abc import Sequence
from functools import cache

from ..core.grid_names import core_name, read_core
from ..vocabulary.words import word_lists

ANY_TUMOR = r"(?:tumou?r(?:'s|al)?|cancer|carcinoma)"
IN = r"(?:in|within|inside|of|for|on|from)"
PLACING = r"(?:in|within|inside|at|along|of|for|from|than|and|or|vs\.?|versus|with|to|between|outside)"
LISTED = 12


@cache
def _spellings() -> dict[str, str]:
    """A regular expression for each compartment, from the terms of language.yaml."""

    def spelled(term: str) -> str:
        slots = re.findall(r"\[([^]]+)]|\(([^)]+)\)|(\S+)", term)
        words = "".join(rf"(?:(?:{maybe})[\s-]*\b)?" if maybe else rf"(?:{a or b})\b[\s-]*" for maybe, a, b in slots)
        return re.sub(r"\btumor\b", lambda _: ANY_TUMOR, words.removesuffix(r"[\s-]*"))

    return {
        name: "|".join(map(spelled, sorted(terms, key=len, reverse=True)))
        for name, terms in word_lists().compartments.items()
    }


def _compartment_called(typed: str) -> str | None:
    typed = " ".join(typed.replace("_", " ").split())
    return next((name for name, spelled in _spellings().items() if re.fullmatch(spelled, typed, re.IGNORECASE)), None)


def region_meant(typed: str) -> str:
    """ "Centre" is the tumor center, and "a1" the core A-1."""
    return _compartment_called(typed) or (core_name(place) if (place := read_core(typed)) else typed)


def with_compartments(text: str, regions: Sequence[str]) -> tuple[str, str]:
    """The text with each compartment that it asks about as "in NAME", and the first of those that the bank lacks."""
    own, missing = {name.casefold() for name in regions}, list[str]()

    def rename(found: re.Match[str]) -> str:
        name = _compartment_called(found["name"])
        is_of_another = re.match(r"\s*(?:of\b|\d)", text[found.end() :])  # "the center of the slide", "tumor core 2"
        if not name or is_of_another or found["name"].casefold() in own - {name}:
            return found[0]
        if name not in own:
            missing.extend([name] if len(found["name"]) > 2 else [])  # "on CT" is no near miss
            return found[0]
        word = found["word"].lower()
        if word in ("at", "along"):
            return f"in {name}"
        return f"{word} {name}" if re.fullmatch(f"{IN}|outside", word) else f"{word} in {name}"

    names = "|".join(_spellings().values())
    if not re.search(names, text, re.I):  # which spares compiling the next two patterns
        return text, ""
    placed = rf"\b(?P<word>{PLACING})\s+(?:the\s+)?(?P<name>{names})(?: region| compartment| zone)?"
    renamed = re.sub(placed, rename, text, flags=re.I)
    # As in "invasive margin CD8 density".
    lead = re.match(rf"\W*((?:what is |what's )?(?:the )?)({names})[:,]? (?!is\b|of\b)(\w.*?)[?. ]*$", text, re.I)
    if renamed == text and lead:
        name = _compartment_called(lead[2])
        if name in own and lead[2].casefold() not in own - {name}:
            renamed = f"{lead[1]}{lead[3]} in {name}?"
    return renamed, next(iter(missing), "")


def no_region(typed: str, regions: Sequence[str]) -> str:
    """Why a name finds none, and what would help."""
    if name := _compartment_called(typed):
        return (
            f"This bank has no {name} yet; confirm the tumor, then add margins under Measure > Regions "
            "(`slidebank region BANK --margin 500`)."
        )
    offer = f"it has {listed(regions)}" if regions else "name one first"
    return f"This bank has no region called {typed}; {offer}."


def listed(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(names[:LISTED]) + (f" and {len(names) - LISTED} more" if len(names) > LISTED else "")


def with_cores(text: str, regions: Sequence[str]) -> tuple[str, str]:
    """The text with each core of a microarray as its name, and the first of those that the bank lacks."""
    names, missing = {name.upper(): name for name in regions if read_core(name)}, list[str]()

    def rename(found: re.Match[str]) -> str:
        place, is_sure = read_core(found["name"]), bool(found["core"])
        # "In a 1 mm field", "is it G2" and "positive for D2-40" name no core.
        if not place or not (is_sure or (found["word"] and not found["name"].startswith("a "))):
            return found[0]
        if core_name(place) not in names:
            missing.extend([core_name(place)] if is_sure else [])
            return found[0]
        return f"{found['word'] or ''}{names[core_name(place)]}"

    name = r"(?P<name>[a-z]{1,2}[ -]?\d{1,3})\b(?![.,-]\d|\s*(?:%|[cmuµ]m))"
    pattern = rf"\b(?P<word>{PLACING}\s+)?(?P<core>(?:the\s+)?(?:tma\s+)?core\s+)?{name}"
    return re.sub(pattern, rename, text, flags=re.I) if names else text, next(iter(missing), "")
