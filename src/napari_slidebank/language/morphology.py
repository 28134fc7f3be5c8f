"""Whether a question asks to have the tissue described, or an answer explained."""

from functools import cache
from typing import Literal

from ..vocabulary.lexicon import Lexicon, entries_of, question_words
from ..vocabulary.morphology import morphology
from ..vocabulary.words import words_of

Topic = Literal["describe", "tumor", "stroma", "infiltrate", "artifact", "growth", "type", "why", "why_of"]
SUBJECTS: tuple[Topic, ...] = ("artifact", "infiltrate", "stroma", "tumor")  # "the tumor's stroma" is about stroma


@cache
def _lexicons() -> dict[str, Lexicon]:
    """One for each kind, since a word may be in terms of several."""
    own = {kind: Lexicon(entries_of({kind: terms})) for kind, terms in morphology().terms.items()}
    return own | {"asking": question_words("asking")}


def topic_of(text: str) -> Topic | None:
    """`why` is of the last answer, and `why_of` names what it is of."""
    words = [word for word in words_of(text) if word[0].isalnum() or word == "%"]
    found = {kind: matches for kind, lexicon in _lexicons().items() if (matches := list(lexicon.scan(words)))}
    known = {index for matches in found.values() for match in matches for index in range(match.start, match.end)}
    is_known, subject = len(known) == len(words), next((one for one in SUBJECTS if one in found), None)
    asks_description = bool({"describe", "growth"} & found.keys())
    if "why" in found and (words[0] == "why" or not asks_description):
        opens = set(words[: found["why"][0].start]) <= set(words_of(" ".join(morphology().terms["plain"])))
        return ("why" if is_known and not subject and not asks_description else "why_of") if opens else None
    # "Is there squamous metaplasia or adenocarcinoma?" asks for findings.
    if {"squamous", "adeno"} <= found.keys() and (is_known or not {"there", "any"} & set(words[:2])):
        return "type"
    is_of_tumor = subject in (None, "tumor")
    if is_known and is_of_tumor and "growth" not in found and {"squamous", "adeno", "lineage"} & found.keys():
        return "type"
    # "Does it look like tumor?" asks for yes or no.
    is_closed = words[:1] in (["is"], ["are"], ["do"], ["any"]) and not offers_choice(text)
    if not (is_known and asks_description) or (is_closed and subject not in ("artifact", "infiltrate")):
        return None
    return "growth" if is_of_tumor and "growth" in found else subject or "describe"


def offers_choice(text: str) -> bool:
    return not {"or", "vs", "versus"}.isdisjoint(words_of(text))
