"""Questions to an immunostain. The word lists know a stain such as Ki-67 by name, and any other as "marker"."""

import re

from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.stains import Stain, categories, cells_not_marked, marker_pattern, stains_of
from ..vocabulary.words import tokenize
from .forms import is_yes_no
from .subjects import requested

OF_THE_STAIN = re.compile(
    r"\b(posit|index|hot ?spot|stain|express|membran|intens|complete|strong|weak|brown)", re.IGNORECASE
)
ITS_CELLS = r"(?:\+|[- ]positive)? (?:(?:cytotoxic )?[TB][- ]?(?:cell|lymphocyte)|macrophage)s?\b"
HOW_MANY_CELLS = re.compile(r"(share|percent|proportion|fraction|%|how many).*\b(cells|nuclei)", re.IGNORECASE)
HOT_SPOT = re.compile(r"\bhot[- ]?spot", re.IGNORECASE)
GRADE = re.compile(r"\b[123] ?\+")


def with_stain(text: str, stain: Stain, marker: str | None) -> str:
    """With the slide's stain under the lists' name for it, also where it is only meant: "What share is positive?"."""
    if stain.is_he:  # whose hot spot is that of all cells, unless the question names some
        meant = HOT_SPOT.sub(r"cell density \g<0>", text)
        return meant if meant != text and _is_whole_request(meant) and not requested(text) else text
    name = "marker" if stain.takes_marker else stain.label
    marker = marker_of(text, stain, marker)
    for own in filter(None, [stain.label, marker]):
        if not untyped_cells(text, marker):
            text = re.sub(marker_pattern(own) + ITS_CELLS, f"{name} positive cells", text, flags=re.IGNORECASE)
        text = re.sub(marker_pattern(own), name, text, flags=re.IGNORECASE)
    if stain.takes_marker and HOW_MANY_CELLS.search(text):
        text = GRADE.sub("intensity", text)
    if OF_THE_STAIN.search(text) or name in text:  # the hot spot of the density, and not that of the share
        text = re.sub(r"\b(densest|most dense(ly)?)\b", "density hot spot", text, flags=re.IGNORECASE)
    if not OF_THE_STAIN.search(text) or _is_whole_request(text):
        return text
    asked = requested(meant := f"{name} {text}")
    return meant if asked and not (asked.unused and requested(text)) else text


def _is_whole_request(text: str) -> bool:
    return bool((asked := requested(text)) and not asked.unused)


def untyped_cells(text: str, marker: str | None) -> str:
    """The kind of cell that a text names and the marker does not pick out, as in "HER2+ lymphocytes"."""
    tokens, lexicon = tokenize(text), lexicon_of({"cells": cells_not_marked(marker)})
    match = next(lexicon.scan([token.word for token in tokens]), None)
    return text[tokens[match.start].start : tokens[match.end - 1].end] if match else ""


def marker_of(text: str, stain: Stain, marker: str | None) -> str | None:
    """Where the build was not told the marker, the one that the question names is taken for it, if it can be."""
    if marker or not stain.takes_marker or stain.is_nuclear:
        return marker
    return next((word for word in _markers_in(text) if not all(one.is_nuclear for one in stains_of(word))), None)


def _markers_in(text: str) -> list[str]:
    return [word for pattern in (r"\w+[-/]\w+", r"\w+") for word in re.findall(pattern, text) if stains_of(word)]


def asks_category(text: str, stain: Stain, marker: str | None, options: tuple[str, ...]) -> bool:
    """Whether it asks for a clinical score or status, such as HER2 2+."""
    named, whole = " ".join(_markers_in(text)), " ".join([text, *options])
    is_of_another_stain = marker and named and not re.search(marker_pattern(marker), named, re.IGNORECASE)
    if not stain.takes_marker or is_of_another_stain:
        return False
    lists = categories()
    lexicon = lexicon_of({"score": lists.scores, "verdict": lists.verdicts, "measured": lists.measured})
    found = lexicon.kinds_in(" , ".join([text, *options]))
    if "score" in found or "measured" in found or HOW_MANY_CELLS.search(text):
        return "score" in found
    is_scored = any(re.search(marker_pattern(one), f"{marker} {text}", re.IGNORECASE) for one in lists.markers)
    is_call = (is_yes_no(text) or options) and re.search(r"\b(posit|negat)", whole, re.IGNORECASE)
    return is_scored and bool(found or is_call or GRADE.search(whole))
