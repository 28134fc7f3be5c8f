"""What a sentence means only in its context: pronouns, 'normal', alternatives, and talk of other things."""

from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.words import word_lists, words_of
from .drafts import Draft
from .scope import Phrase
from .units import HEADS, Unit


def resolve(ontology: Ontology, sentence: list[Unit], before: list[Draft]) -> None:
    """Give an opening 'it' the finding of the sentence before, and read a bare 'normal' as free of tumor."""
    heads = [unit for unit in sentence if unit.kind in HEADS]
    if all(unit.name in ("normal", TUMOR) for unit in heads):
        for unit in heads:
            if unit.name == "normal":
                unit.kind, unit.name = "opposite", TUMOR
    pronoun, kinds = sentence[0], {unit.kind for unit in sentence}
    affirmed = [draft.claim.signal for draft in before if draft.claim.stance == "present"]
    if pronoun.name != "it" or not before or kinds & {"maybe", "unsure"}:
        return
    named = {TUMOR if ontology.needs_tumor(signal) else signal for signal in affirmed}
    # In "it also shows fat", it is the slide.
    is_slide = bool(heads) and "shows" in kinds and (named != {TUMOR} or any(u.words == "also" for u in sentence))
    if is_slide:
        return
    if len(named) == 1 and (signal := named.pop()):
        pronoun.kind, pronoun.name = "signal", signal
    elif not heads:
        pronoun.kind = "unknown"


def doubt_alternatives(read: list[tuple[Phrase, list[Draft]]]) -> None:
    """'Tumor or necrosis' affirms neither."""
    is_open, after = False, [None, *(phrase for phrase, _ in read[::-1])]
    for (phrase, drafts), following in zip(read[::-1], after, strict=False):
        link = following.link if following else ""
        is_open = link == "or" or (is_open and link == "comma" and bool(following and following.is_bare))
        if is_open or phrase.link == "or":
            for draft in drafts:
                if not draft.group.cues and not draft.claim.concept:
                    draft.change(stance="uncertain")


def set_aside(ontology: Ontology, read: list[tuple[Phrase, list[Draft]]]) -> None:
    """History, plans and other specimens say nothing about this slide. They reach over a list, up to a 'but'."""
    asides = {"aside", *(name for name, one in ontology.concepts.items() if one.decline and one.task == "report")}
    marked = [index for index, (phrase, _) in enumerate(read) if any(unit.name in asides for unit in phrase.units)]
    for index in marked:
        first, last = index, index
        while first and read[first - 1][0].is_bare and read[first][0].link != "but":
            first -= 1
        while last + 1 < len(read) and read[last + 1][0].link != "but":
            last += 1
        for _, drafts in read[first : last + 1]:
            for draft in drafts:
                if not draft.claim.concept:
                    draft.claim = type(draft.claim)(text=draft.claim.text, beyond="elsewhere")


def place_beyond(text: str, sentences: list[tuple[list[Unit], list[Draft]]]) -> None:
    """Mark what is said of the specimen. A heading such as "Gross description" holds until the microscopy begins."""
    lexicon, under_heading, is_gross = lexicon_of(word_lists().scopes), False, False
    for units, drafts in sentences:
        typed = text[units[0].start : units[-1].end]
        kinds = lexicon.kinds_in(typed)
        under_heading = "heading" in kinds or (under_heading and "microscopy" not in kinds)
        is_gross = "gross" in kinds or (is_gross and "microscopy" not in kinds)
        for draft in drafts:
            if "every_piece" in kinds and draft.claim.signal:
                draft.qualify("in each piece")
            if draft.claim.beyond or "section" in kinds:
                continue
            if under_heading or "gross" in kinds:
                draft.change(beyond="elsewhere")
            elif "specimen" in kinds or (draft.claim.measurement and (is_gross or "sized" in kinds)):
                draft.change(beyond="specimen")
            elif draft.claim.measurement == "tumor_diameter" and "focus" in kinds and "largest" not in kinds:
                if {"all", "both"} & set(words_of(typed)):
                    draft.qualify("of each focus")
                draft.change(part=draft.claim.part or "any")
