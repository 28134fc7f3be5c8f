"""What a text in the question box is for: to be answered, to be checked, or to be searched for."""

import re
from collections.abc import Collection
from typing import Literal

from ..vocabulary.lexicon import question_words
from ..vocabulary.ontology import Ontology
from ..vocabulary.words import words_of
from .markers import HOT_SPOT
from .router import route
from .subjects import requested

Intent = Literal["question", "statement", "search", "more_like"]
_FLAGS = re.IGNORECASE | re.DOTALL
MORE_LIKE = re.compile(r"(?:(?:show|find)(?: me)? )?(?:\w+ like (?:this|that)(?: \w+)?|similar(?: \w+)?)\W*", _FLAGS)
SEARCH = re.compile(r"(search|find|look(?= for))\b(?: for| me|:)?\s*(.*?)[\s.?!]*", _FLAGS)
CHECK = re.compile(r"(?:check|verify)\b(?! (?:if|whether|for)\b)(?: that\b| this:|:)?\s*(.*)", _FLAGS)


def read_intent(ontology: Ontology, typed: str, mapped: Collection[str]) -> tuple[Intent, str]:
    """The intent, and the text without the words that only announce it. `mapped` are the signals that have a map."""
    text = typed.strip()
    if MORE_LIKE.fullmatch(text):
        return "more_like", text
    if found := SEARCH.fullmatch(text):
        verb, phrase = found.groups()
        # The bank knows better where to look for a finding than a text-image model does.
        is_known = requested(phrase) or requested(text) or route(ontology, phrase, (), 1) or HOT_SPOT.search(phrase)
        if verb.lower() == "search" or not is_known or ontology.signal_named(phrase) in mapped:
            return "search", phrase
        return "question", text
    if found := CHECK.fullmatch(text):
        return "statement", found[1]
    return ("statement" if _states(text) else "question"), text


def _states(text: str) -> bool:
    """A few words without a verb, such as 'tumor area', ask."""
    words = words_of(text)
    matches = question_words("closed", "open", "whether", "commands", "stating").scan(words)
    kinds = [(match.start, {meaning.kind for meaning in match.meanings}) for match in matches]
    starts = {0} | {index + 1 for index, word in enumerate(words) if word in (".", ":")}
    if "?" in text or any("whether" in own or (start in starts and own != {"stating"}) for start, own in kinds):
        return False
    return any("stating" in own for _, own in kinds) or (text.endswith(".") and len(text.split()) > 2)
