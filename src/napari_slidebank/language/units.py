"""Text to sentences of units: signals, cue words, quantities and words that nothing knows."""

from dataclasses import dataclass
from itertools import takewhile

from ..vocabulary.lexicon import Lexicon, Meaning
from ..vocabulary.ontology import Ontology
from ..vocabulary.words import tokenize, word_lists
from .quantities import Quantity, quantity_at

MENTIONS = ("signal", "opposite", "site", "concept")
HEADS = (*MENTIONS, "unknown")
# Lists of cues that act as another kind. Such a unit keeps the list's name as its `name`.
_ACTS_AS = {
    **dict.fromkeys(("aside", "than", "normal", "other"), "unknown"),
    **dict.fromkeys(("thing", "it"), "filler"),
    "composed": "shows",
    "except": "but",
    **dict.fromkeys(("more", "less", "exceeds", "slight"), "degree"),
    **dict.fromkeys(("dominant", "mostly", "majority", "rarest", "whole"), "dominant"),
}
WRAPPED_FROM = 45  # characters; a shorter line is an item of a list
_LEADS_ON = ("maybe", "and", "or", "comma", "with", "in", "of", "is", "the")


@dataclass(eq=False)
class Unit:
    """`kind` is one of HEADS, 'quantity', or a list under `cues` in language.yaml. Offsets are characters."""

    kind: str
    start: int
    end: int
    name: str = ""
    words: str = ""
    quantity: Quantity | None = None
    site: str = ""  # the signal that these words are a site of, where they are a signal too


def sentences(ontology: Ontology, text: str) -> list[list[Unit]]:
    found: list[list[Unit]] = [[]]
    for unit in _units(ontology.claim_lexicon, text):
        last = found[-1][-1] if found[-1] else None
        if unit.kind == "newline" and _is_listing(found[-1], text[unit.end : unit.end + 200]):
            unit.kind = "comma" if last and last.kind in HEADS else "filler"
        elif unit.kind == "newline" and last and _wrapped(found[-1], text[unit.end : unit.end + 200]):
            continue
        if unit.kind in ("stop", "newline"):
            found.append([])
        else:
            found[-1].append(unit)
    for sentence in found:
        _settle_sites(ontology, sentence)
    return [sentence for sentence in found if sentence]


def _settle_sites(ontology: Ontology, sentence: list[Unit]) -> None:
    """A nerve, a vessel or ink is a finding of its own, unless the sentence is about tumor that may reach it."""
    if not (either := [unit for unit in sentence if unit.site]):
        return
    named = (unit.name for unit in sentence if unit.kind in ("signal", "opposite"))
    spreading, links = word_lists().questions["spreading"], ("reaches", "site", "near", "from")
    is_about_spread = any(map(ontology.needs_tumor, named))
    is_about_spread |= any(unit.kind in links or unit.words in spreading for unit in sentence)
    for unit in either if is_about_spread else ():
        unit.kind, unit.name = "site", unit.site


def as_typed(text: str, units: list[Unit]) -> str:
    """From the first of them to the last, on one line."""
    return " ".join(text[units[0].start : units[-1].end].split())


def all_units(ontology: Ontology, text: str) -> list[Unit]:
    return [unit for sentence in sentences(ontology, text) for unit in sentence]


def _is_listing(sentence: list[Unit], rest: str) -> bool:
    """Whether the next line is an item under a heading such as 'Negative for:'."""
    heading = list(takewhile(lambda unit: unit.words != ":", sentence))
    line = rest.split("\n")[0]
    kinds = {unit.kind for unit in heading}
    is_heading = len(heading) < len(sentence) and kinds & {"no", "absent", "maybe", "unsure"} and not kinds & set(HEADS)
    return bool(is_heading and line.strip() and ":" not in line)


def _wrapped(sentence: list[Unit], rest: str) -> bool:
    """Whether a line break falls inside a sentence."""
    line, last = rest.lstrip(" \t").split("\n")[0], sentence[-1]
    if last.words == ":":
        return ":" not in line
    if ":" in line or not line[:1].isalnum():
        return False
    if not any(unit.words == ":" for unit in sentence):
        follows_link = len(sentence) > 1 and sentence[-2].kind in ("is", "shows", "with", "and")
        is_cut = last.kind in ("no", "not") and follows_link
        if is_cut or (line[0].islower() and last.end - sentence[0].start >= WRAPPED_FROM):
            return True
    if last.kind in ("no", "degree", "shows"):  # these may as well end an item of a list
        return line[0].islower() or (line[0].isdigit() and last.kind == "shows")
    return last.kind in _LEADS_ON


def _units(lexicon: Lexicon, text: str) -> list[Unit]:
    tokens = tokenize(text)
    words = [token.word for token in tokens]
    units, index = [], 0
    while index < len(words):
        match, measured = lexicon.at(words, index), quantity_at(words, index)
        quantity, meaning, end = None, Meaning("newline" if words[index] == "\n" else "unknown"), index + 1
        if measured and (not match or measured[1] >= match.end):
            (quantity, end), meaning = measured, Meaning("quantity")
        elif match:
            meaning, end = match.meanings[0], match.end
        if meaning.kind == "non":
            meaning, end = Meaning("unknown"), min(end + 1, len(words))
        if meaning.kind in _ACTS_AS:
            meaning = Meaning(_ACTS_AS[meaning.kind], meaning.kind)
        said = " ".join(words[index:end])
        units.append(Unit(meaning.kind, tokens[index].start, tokens[end - 1].end, meaning.name, said, quantity))
        if match and meaning.kind == "signal":
            units[-1].site = next((name for kind, name in match.meanings if kind == "site"), "")
        index = end
    for before, unit, after in zip([None, *units], units, units[1:], strict=False):
        # "Clear margins" and "tumor-free fat" deny something; "clear cytoplasm" and "free tumor cells" do not.
        is_adjective = unit.words in ("clear", "clean", "free") and after.kind in ("signal", "unknown", "filler")
        if is_adjective and not (before and (before.kind in MENTIONS or (before.kind, after.kind) == ("is", "filler"))):
            unit.kind = "unknown"
    return units


def topic_words(ontology: Ontology, text: str, *, firm: bool = False) -> set[str]:
    """The things that a text speaks of, synonyms merged. With `firm`, only in sentences that do not hedge."""
    return {
        unit.words if unit.kind == "unknown" else unit.name
        for sentence in sentences(ontology, text)
        if not (firm and any(unit.kind in ("maybe", "unsure") for unit in sentence))
        for unit in sentence
        if unit.kind in HEADS
    }


def named_signals(ontology: Ontology, text: str) -> list[str]:
    """The signals that a text names, in order, whatever it says of them."""
    return list(dict.fromkeys(unit.name for unit in all_units(ontology, text) if unit.kind in ("signal", "opposite")))


def ranks(ontology: Ontology, text: str) -> str | None:
    """'dominant' where a text speaks of the most or of more, and 'rarest' for the least or less."""
    names = {unit.name for unit in all_units(ontology, text)}
    if names & {"rarest", "less"}:
        return "rarest"
    return "dominant" if names & {"dominant", "mostly", "majority", "more"} else None


def is_general(ontology: Ontology, sentence: str) -> bool:
    """Whether it says what a thing is in general: 'Sarcoma arises from fat', but not 'The tumor arises from fat'."""
    units = all_units(ontology, sentence)
    opening = next((unit for unit in units if unit.words not in ("a", "an")), None)
    is_generic = opening is not None and opening.kind in HEADS and not any(unit.kind == "present" for unit in units)
    return is_generic and len(topic_words(ontology, sentence, firm=True)) > 1
