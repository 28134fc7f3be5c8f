"""The stains that a bank can be of."""

import re
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, PlainSerializer

from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from .words import DATA, Entry, Unanswerable

UNLABELED = "unlabeled_tissue"  # the one class of an immunostain's map


class Stain(Entry):
    """An entry of stains.yaml. docs/measurements.md explains each field."""

    name: str
    label: str
    in_a_sentence: str
    spellings: tuple[str, ...] = ()
    takes_marker: bool = False
    markers: tuple[str, ...] = ()
    mapper: Literal["he", "immunostain"]
    compartment: Literal["nucleus", "cytoplasm", "membrane"] = "nucleus"  # where an immunostain is read
    analyzers: tuple[str, ...]

    @property
    def is_he(self) -> bool:
        """Only then does the map have kinds of tissue, and the bank findings."""
        return self.mapper == "he"

    @property
    def is_nuclear(self) -> bool:
        return self.compartment == "nucleus"

    @property
    def counted(self) -> str:
        return "nuclei" if self.is_nuclear else "cells"


class Categories(BaseModel):
    """How a question for a clinical score is known, and what it is told."""

    reason: str
    ingredients: list[str]
    scores: list[str]
    markers: list[str]
    verdicts: list[str]
    measured: list[str]


Spot = Literal["most", "least", "strongest"]


class Aspect(Entry):
    """Of an immunostain's result. stains.yaml explains each field."""

    terms: list[str] = []
    says: str
    spots: list[Spot] = []
    note: str = ""
    gives_way: bool = False


class _File(BaseModel):
    aspects: dict[str, Aspect]
    compartments: dict[str, list[str]]
    beside_aspects: dict[Literal["words", "kinds"], list[str]]
    refusals: list[Unanswerable]
    stains: list[Stain]
    same_markers: list[list[str]]
    immune_markers: list[str]
    markers_of_cells: dict[str, list[str]]
    categories: Categories


@cache
def stains_file() -> _File:
    return read_yaml(DATA / "stains.yaml", _File)


@cache
def stains() -> dict[str, Stain]:
    return {stain.name: stain for stain in stains_file().stains}


def categories() -> Categories:
    return stains_file().categories


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold().replace("β", "beta").replace("\N{GREEK SMALL LETTER ALPHA}", "alpha"))


def _names_of(marker: str) -> list[str]:
    key = _key(marker)
    return next((names for names in stains_file().same_markers if key in names), [key])


def marker_key(marker: str | None) -> str:
    """The same for all its names and spellings."""
    return _names_of(marker or "")[0]


def marker_pattern(marker: str) -> str:
    """For a marker under any of its names, however it is hyphenated: "PD-L1" and "pdl1", "pan-CK" and "keratin"."""
    spelled = [r"[-\u2011/ ]?".join(name) for name in sorted(_names_of(marker), key=len, reverse=True) if name]
    return rf"(?<!\w)(?:{'|'.join([*spelled, re.escape(marker)])})(?!\w)"


def cells_not_marked(marker: str | None) -> list[str]:
    """Terms for the kinds of cell that this marker's positive cells cannot be taken for."""
    return [term for term, markers in stains_file().markers_of_cells.items() if marker_key(marker) not in markers]


def default_stain() -> Stain:
    return stains()["he"]


def read_stain(typed: str) -> tuple[Stain, str | None]:
    """The stain and any marker, from "H&E", "Ki-67", "ER" or "nuclear:SOX2"."""
    name, _, marker = typed.partition(":")
    key = _key(name)
    for stain in stains().values():
        if key in (stain.name, *stain.spellings):
            return stain, marker.strip() or None
    if len(kinds := stains_of(name)) == 1:
        return kinds[0], name.strip()
    if kinds:
        raise SlideBankError(f"{name.strip()} is read in more than one place; {_choose(kinds, name.strip())}.")
    *others, last = stains()
    kinds = [stain for stain in stains().values() if stain.takes_marker]
    raise SlideBankError(
        f"The stain {typed[:40]!r} is none of {', '.join(others)} and {last}. "
        f"If it is a marker, {_choose(kinds, name.strip()[:40])}."
    )


def stains_of(marker: str) -> list[Stain]:
    """The kinds of stain that a well-known marker is read as."""
    return [stain for stain in stains().values() if set(_names_of(marker)) & set(stain.markers)]


def is_of_immune_cells(marker: str) -> bool:
    return _key(marker) in stains_file().immune_markers


def _choose(kinds: list[Stain], marker: str) -> str:
    return "give it as " + " or ".join(f"{stain.name}:{marker}" for stain in kinds)


# A file holds only the name.
StoredStain = Annotated[
    Stain,
    BeforeValidator(lambda name: stains().get(name, name) if isinstance(name, str) else name),
    PlainSerializer(lambda stain: stain.name),
]
