"""Questions to an immunostain. The word lists know a stain such as Ki-67 by name, and any other as "marker"."""

import re

from ..vocabulary.lexicon import compiled, entries_of
from ..vocabulary.stains import Stain, categories, marker_pattern, stains_of
from ..vocabulary.words import words_of
from .forms import is_yes_no
from .subjects import requested

OF_THE_STAIN = re.compile(
    r"\b(posit|index|hot ?spot|stain|express|membran|intens|complete|strong|weak|brown)", re.IGNORECASE
)
ITS_CELLS = r"(?:\+|[- ]positive)? (?:(?:cytotoxic )?[TB][- ]?(?:cell|lymphocyte)|macrophage)s?\b"
HOW_MANY_CELLS = re.compile(r"(share|percent|proportion|fraction|%|how many).*\b(cells|nuclei)", re.IGNORECASE)
GRADE = re.compile(r"\b[123] ?\+")


def with_stain(text: str, stain: Stain, marker: str | None) -> str:
    """With the slide's stain under the lists' name for it, also where it is only meant: "What share is positive?"."""
    if stain.is_he:
        return text
    name = "marker" if stain.takes_marker else stain.label
    for own in filter(None, [stain.label, _marker_of(text, stain, marker)]):
        text = re.sub(marker_pattern(own) + ITS_CELLS, f"{name} positive cells", text, flags=re.IGNORECASE)
        text = re.sub(marker_pattern(own), name, text, flags=re.IGNORECASE)
    if stain.takes_marker and HOW_MANY_CELLS.search(text):
        text = GRADE.sub("intensity", text)
    if OF_THE_STAIN.search(text) or name in text:  # the hot spot of the density, and not that of the share
        text = re.sub(r"\b(densest|most dense(ly)?)\b", "density hot spot", text, flags=re.IGNORECASE)
    if (plain := requested(text)) and not plain.unused:
        return text
    meant = OF_THE_STAIN.search(text) and requested(f"{name} {text}")
    return f"{name} {text}" if meant and not (plain and meant.unused) else text


def _marker_of(text: str, stain: Stain, marker: str | None) -> str | None:
    """Where the build was not told the marker, the one that the question names is taken for it, if it can be."""
    if marker or not stain.takes_marker or stain.is_nuclear:
        return marker
    return next((word for word in _markers_in(text) if not all(one.is_nuclear for one in stains_of(word))), None)


def _markers_in(text: str) -> list[str]:
    return [word for pattern in (r"\w+[-/]\w+", r"\w+") for word in re.findall(pattern, text) if stains_of(word)]


def asks_category(text: str, stain: Stain, marker: str | None, options: tuple[str, ...]) -> bool:
    """Whether it asks for a clinical score or status, such as HER2 2+."""
    if not stain.takes_marker:
        return False
    if (
        marker
        and (named := _markers_in(text))
        and not re.search(marker_pattern(marker), " ".join(named), re.IGNORECASE)
    ):
        return False  # it is about another slide's stain
    lists = categories()
    lexicon = compiled(entries_of({"score": lists.scores, "verdict": lists.verdicts, "measured": lists.measured}))
    found = {match.meanings[0].kind for match in lexicon.scan(words_of(" , ".join([text, *options])))}
    if "score" in found or "measured" in found or HOW_MANY_CELLS.search(text):
        return "score" in found
    is_named = any(re.search(marker_pattern(one), f"{marker} {text}", re.IGNORECASE) for one in lists.markers)
    is_call = (is_yes_no(text) or options) and re.search(r"\b(posit|negat)", " ".join([text, *options]), re.IGNORECASE)
    return is_named and bool(found or is_call or GRADE.search(" ".join([text, *options])))
