"""Questions to an immunostain. The word lists know a stain such as Ki-67 by name, and any other as "marker"."""

import re

from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.measurements import definitions, measurements_file
from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.stains import Stain, categories, cells_not_marked, marker_pattern, stains_file, stains_of
from ..vocabulary.words import Refusal, tokenize, words_of
from .forms import is_yes_no
from .requests import is_ordinary
from .subjects import requested
from .units import all_units

OF_STAINS = ("receptor_status", "immunostains")  # concepts

OF_THE_STAIN = re.compile(
    r"\b(posit|index|hot ?spot|stain|express|membran|intens|complete|strong|weak|brown)", re.IGNORECASE
)
ITS_CELLS = r"(?:\+|[- ]positive)? (?:(?:cytotoxic )?[TB][- ]?(?:cell|lymphocyte)|macrophage)s?\b"
HOW_MANY_CELLS = re.compile(r"(share|percent|proportion|fraction|%|how many).*\b(cells|nuclei)", re.IGNORECASE)
OF_ITS_RESULT = re.compile(r"stain|marker|ki 67|negativ|immuno|label|control|dab", re.IGNORECASE)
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


def refusal_on(stain: Stain, text: str) -> Refusal | None:
    """What no immunostain can answer."""
    refusals = [] if stain.is_he else stains_file().refusals
    return next((one for one in refusals if lexicon_of({"terms": one.terms}).kinds_in(text)), None)


def aspects_asked(ontology: Ontology, text: str, stain: Stain) -> tuple[str, ...]:
    """What a question wants of an immunostain's result, unless one measurement answers it. See stains.yaml."""
    if stain.is_he or _markers_in(text):  # its own is called "marker" by now
        return ()
    file, words, request = stains_file(), words_of(text), requested(text)
    own = {name: one.terms for name, one in file.aspects.items()} | file.compartments
    matches = list(lexicon_of(own | {"plain": file.beside_aspects["words"]} | _terms_beside_aspects()).scan(words))
    found = {match.kind for match in matches}
    asked = tuple(name for name in file.aspects if name in found)
    said = " ".join(unit.words for unit in all_units(ontology, text) if unit.kind != "signal")
    is_of_stain = OF_THE_STAIN.search(said) or OF_ITS_RESULT.search(said)
    if is_of_stain and found & file.compartments.keys() - {stain.compartment}:
        return ("other",)
    is_whole = bool(request and not request.unused)
    is_measured = request and is_whole and stain in definitions()[request.request.measurements[0]].stains
    if is_measured and all(file.aspects[name].gives_way for name in asked):
        return ()
    known = {index for match in matches for index in range(match.start, match.end)}
    is_known = all(index in known or (asked and is_ordinary(word)) for index, word in enumerate(words))
    # "Is the tumor diffuse?" is about its growth.
    if is_known and (is_of_stain or TUMOR not in words or asked == ("count",)) and (asked or not is_whole):
        return asked or (("count",) if is_of_stain else ())
    is_other = (is_of_stain or "count" in asked) and not is_whole
    return ("other",) if is_other and not _names_a_place_of_spread(ontology, text) else ()


def _terms_beside_aspects() -> dict[str, list[str]]:
    kinds = stains_file().beside_aspects["kinds"]
    return {f"of {kind}": terms for kind, terms in measurements_file().terms.items() if set(kind.split()) <= set(kinds)}


def _names_a_place_of_spread(ontology: Ontology, text: str) -> bool:
    """Or anything else that is positive or negative in another sense: a margin, a node, a mutation."""
    units = all_units(ontology, text)
    return any(unit.kind == "site" or (unit.kind == "concept" and unit.name not in OF_STAINS) for unit in units)


def asks_category(ontology: Ontology, text: str, stain: Stain, marker: str | None, options: tuple[str, ...]) -> bool:
    """Whether it asks for a clinical score or status, such as HER2 2+."""
    named, whole = " ".join(_markers_in(text)), " ".join([text, *options])
    is_of_another_stain = marker and named and not re.search(marker_pattern(marker), named, re.IGNORECASE)
    if not stain.takes_marker or is_of_another_stain:
        return False
    lists, meant = categories(), with_stain(text, stain, marker)
    lexicon = lexicon_of({"score": lists.scores, "verdict": lists.verdicts, "measured": lists.measured})
    found = lexicon.kinds_in(" , ".join([text, meant, *options]))
    if "score" in found or "measured" in found or HOW_MANY_CELLS.search(text):
        return "score" in found
    # "Is the cellularity high?" and "Are the margins negative?" are not about the stain.
    named_units = (unit for unit in all_units(ontology, text) if unit.kind in ("signal", "site"))
    findings = (unit for unit in named_units if not ontology.is_tumor(unit.name))
    if any(findings) or (requested(meant) and not (OF_THE_STAIN.search(text) or "marker" in meant)):
        return False
    is_scored = any(re.search(marker_pattern(one), f"{marker} {text}", re.IGNORECASE) for one in lists.markers)
    is_call = (is_yes_no(text) or options) and re.search(r"\b(posit|negat)", whole, re.IGNORECASE)
    return is_scored and bool(found or is_call or GRADE.search(whole))
