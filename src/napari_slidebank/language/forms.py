"""The form of a question: which part asks, whether 'yes' answers it, and whether it wants a description."""

import re
from functools import lru_cache
from typing import Literal

from ..vocabulary.lexicon import lexicon_of, question_words
from ..vocabulary.morphology import morphology
from ..vocabulary.words import tokenize, word_lists, words_of

_TAG = re.compile(
    r"""[,.;:]\s*(?:right|correct|true|yes|no|is\sthat\s\w+|(?:is|are|was|does|do)(?:n['’]t)?\s(?:it|there|they)(?:\snot)?)\s*\?\s*$
      | \W*\b(?:true\s?(?:or|/)\s?false|yes\s?(?:or|/)\s?no)\b\W*
      | ^\s*(?:is|are|was|were|does|do|did|can)n?['’]t\b | ^\s*(?:is|are)\s+(?:there|this|it)\s+not\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FORMS = ("closed", "open", "whether", "choice")
_EITHER = re.compile(r"is (?:it|this|that)(?: an?)?(?: \w+){1,2} or (?!not\b)", re.IGNORECASE)
Topic = Literal["describe", "tumor", "stroma", "infiltrate", "artifact", "focus", "growth", "type", "why", "why_of"]
SUBJECTS: tuple[Topic, ...] = ("artifact", "infiltrate", "stroma", "tumor")  # "the tumor's stroma" is about stroma


@lru_cache  # one question is read many times over
def asked_part(question: str) -> str:
    """The question without the case's background before it, or instructions after it."""
    lists = word_lists().questions
    asked, mark, closing = question.strip().rpartition("?")
    question = asked + mark if mark and set(words_of(closing)[:1]) <= set(lists["instructing"]) else question.strip()
    last = re.split(r"(?<=\w\w[.!])\s+(?=[A-Z].*\?|(?:is|are|do|does|what|how|which|any)\b.*\?)", question)[-1]
    # In "It is necrotic. True or false?" the first sentence is what is asked.
    question = last if words_of(_TAG.sub("", f". {last}").strip(" .?")) else question
    question = re.sub(r"^[^:?]{0,20}\bquestion\s?:\s*(?=\w)", "", question, flags=re.IGNORECASE)
    opening, comma, rest = question.partition(",")
    return rest.strip() if comma and set(words_of(opening)[:1]) & set(lists["background"]) else question


@lru_cache
def bare(question: str) -> str:
    """The question without 'can you tell me whether', 'true or false', 'isn't there' or a closing 'right?'."""
    question = _TAG.sub(" ", asked_part(question))
    tokens = tokenize(question)
    for match in question_words(*_FORMS).scan([token.word for token in tokens]):
        if match.kind == "whether":
            return question[tokens[match.end - 1].end :].strip()
    return question.strip()


def is_yes_no(question: str) -> bool:
    """Whether 'yes' answers it. 'Can you predict the grade?' is a request, and 'is it X or Y?' a choice."""
    words = words_of(bare(question))
    kinds = [(match.start, match.kind) for match in question_words(*_FORMS).scan(words)]
    starts = {0} | {index + 1 for index, word in enumerate(words) if word in (",", ":", ".")}
    if any(kind in ("open", "choice") for _, kind in kinds) or _EITHER.match(bare(question)):
        return False
    if any(kind == "closed" and start in starts for start, kind in kinds) or bare(question) != asked_part(question):
        return True
    # "Necrosis?" and "Tumor present?", but not "Tumor size?"
    return words[-1:] == ("?",) and set(words_of(" ".join(word_lists().questions["nouns"]))).isdisjoint(words)


def topic_of(text: str) -> Topic | None:
    """`why` is of the last answer, and `why_of` names what it is of."""
    words = [word for word in words_of(text) if word[0].isalnum() or word == "%"]
    lists = morphology().terms | {"asking": word_lists().questions["asking"]}  # a word may be in terms of several
    found = {kind: own for kind, terms in lists.items() if (own := list(lexicon_of({kind: terms}).scan(words)))}
    known = {index for matches in found.values() for match in matches for index in range(match.start, match.end)}
    is_known, subject = len(known) == len(words), next((one for one in SUBJECTS if one in found), None)
    if is_known and "focus" in found and subject in (None, "artifact"):
        return "focus"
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


def alternatives(text: str) -> list[str]:
    """Of "Is this herpes or CMV?"."""
    found = re.fullmatch(r"is (?:it|this|that) (.+ or .+?)\W*", bare(text), re.IGNORECASE)
    return [re.sub(r"^an? ", "", one) for one in re.split(r",? or |, ", found[1])] if found else []


def offers_choice(text: str) -> bool:
    return not {"or", "vs", "versus"}.isdisjoint(words_of(text))
