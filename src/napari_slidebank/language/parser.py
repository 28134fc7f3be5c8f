"""The claim parser: prose in, claims out."""

import re
from collections.abc import Iterable

from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.words import word_lists, words_of
from .amounts import measure, pool_lists, read_comparison, read_makeup
from .claim import Claim
from .drafts import Draft, read_phrase, read_site
from .requests import find_request
from .scope import Group, Phrase, phrases
from .units import HEADS, Unit, as_typed, sentences


def parse_sentences(ontology: Ontology, text: str) -> list[tuple[str, list[Claim]]]:
    """Each sentence as typed, with its claims and those of the reason that it gives."""
    parsed = []
    for units, drafts in read_sentences(ontology, text):
        typed, end = as_typed(text, units), units[-1].end
        typed += ")" if typed.count("(") > typed.count(")") else ""
        typed += "?" if text[end : end + 1] == "?" else "."
        claims = [draft.claim for draft in drafts]
        is_heading = all(unit.kind in ("filler", "the", "of", "and", "comma") or unit.words == ":" for unit in units)
        if not claims and not is_heading:
            claims = [Claim(text=typed)]  # "This is not so."
        if typed.endswith("?"):
            claims = [claim.model_copy(update={"stance": "uncertain"}) for claim in claims]
        parsed.append((typed, list(dict.fromkeys(claims + _reasons(ontology, claims)))))
    return parsed


def _reasons(ontology: Ontology, claims: Iterable[Claim]) -> list[Claim]:
    reasons = dict.fromkeys(claim.because for claim in claims)
    return [claim for reason in reasons for claim in parse_claims(ontology, reason)]


def parse_statement(ontology: Ontology, text: str) -> list[Claim]:
    """The claims to check. A text that makes none is one uncovered claim."""
    claims = [claim for _, claims in parse_sentences(ontology, text) for claim in claims]
    return list(dict.fromkeys(claims)) or [Claim(text=" ".join(text.split()))]


def parse_claims(ontology: Ontology, text: str) -> list[Claim]:
    """Every claim in the text, in order. Content that the vocabulary lacks comes back as an uncovered claim."""
    return list(dict.fromkeys(draft.claim for draft in read(ontology, text)))


def parse_description(ontology: Ontology, text: str) -> list[Claim]:
    """The claims in a model's output. Findings that it gives as reasons count; a cut-off last clause is uncertain."""
    text = re.sub(r"<think>.*?(</think>|(?=<answer>)|\Z)", " ", text, flags=re.DOTALL | re.IGNORECASE)
    text = re.split(r"</think>", text, flags=re.IGNORECASE)[-1]
    text = re.sub(r"</answer>", ".", text, flags=re.IGNORECASE)
    text = re.sub(r"<answer>", " ", text, flags=re.IGNORECASE).rstrip(" \t*\"'")
    drafts = read(ontology, text)
    cut = _cut_off_from(ontology, text)
    for draft in drafts:
        if draft.unit.start >= cut:
            draft.change(stance="uncertain")
    claims = [draft.claim for draft in drafts]
    return list(dict.fromkeys(claims + _reasons(ontology, (one for one in claims if one.stance != "uncertain"))))


def _cut_off_from(ontology: Ontology, text: str) -> int:
    """Where the unfinished last clause starts; the length of the text if there is none."""
    found = sentences(ontology, text)
    if not found or re.search(r"(?<!\.)[.!?;]\)?\s*\Z|\n\Z", text):
        return len(text)
    parts = phrases(found[-1])
    if not parts or found[-1][-1].kind in ("present", "absent", "unsure"):
        return len(text)
    # The missing words could have denied a whole list: "necrosis and calcification are not".
    index = len(parts) - 1
    while index and parts[index].link in ("comma", "and", "or") and parts[index - 1].is_bare:
        index -= 1
    return parts[index].units[0].start


def read(ontology: Ontology, text: str) -> list[Draft]:
    return [draft for _, drafts in read_sentences(ontology, text) for draft in drafts]


def read_sentences(ontology: Ontology, text: str) -> list[tuple[list[Unit], list[Draft]]]:
    found: list[tuple[list[Unit], list[Draft]]] = []
    for sentence in sentences(ontology, text):
        _resolve(ontology, sentence, found[-1][1] if found else [])
        found.append((sentence, _read_sentence(ontology, text, sentence)))
    _place_beyond(text, found)
    return found


def _read_sentence(ontology: Ontology, text: str, sentence: list[Unit]) -> list[Draft]:
    clause = as_typed(text, sentence)
    asked = find_request(clause)
    # A bare size or share of tumor has more ways to be meant than its terms show.
    if asked and not asked.unused and asked.is_stated and (asked.claims[0].part or not asked.claims[0].signal):
        return [Draft(asked.claims[0], sentence[0], Group(sentence))]
    statement, because = _split_reason(text, sentence)
    drafts: list[Draft] = []
    parts = phrases(_with_site_joined(statement))
    by_phrase = []
    for phrase, clause in zip(parts, _clauses(text, parts), strict=True):
        own = read_site(ontology, text, phrase, clause) or read_comparison(phrase, clause)
        if own is None:
            own = measure(ontology, text, phrase, clause, read_phrase(ontology, text, phrase, clause), drafts[-8:])
        own = _without_loose_words(own)
        if phrase.of("reaches") and own and own[0].claim.signal == TUMOR and own[0].claim.qualifier:
            # "The tumor invades the wall" says that there is tumor, and one thing more.
            plain = Draft(Claim(text=clause, signal=TUMOR), own[0].unit, own[0].group, backdrop=True)
            own = [plain, own[0]] if own[0].claim.stance == "present" else own[:1]
        by_phrase.append((phrase, own))
        drafts += own
    pool_lists(by_phrase)
    _doubt_alternatives(by_phrase)
    _set_aside(ontology, by_phrase)
    _allow_exceptions(statement, drafts)
    drafts += read_makeup(text, statement, drafts)
    has_tumor = any(draft.claim.stance != "absent" and ontology.needs_tumor(draft.claim.signal) for draft in drafts)
    for draft in drafts:
        is_benign = draft.unit.kind == "opposite" and draft.claim.signal == TUMOR
        if draft.claim.stance == "absent" and (draft.compound or (is_benign and has_tumor)):
            # Neither "no tumor budding" nor "carcinoma beside benign tissue" denies tumor.
            draft.change(signal=None)
        draft.change(because=because)
    return drafts


def _without_loose_words(drafts: list[Draft]) -> list[Draft]:
    """In 'the tumor is 3 mm thick', the word that nothing knows limits the claim on tumor, and is no claim itself."""
    loose = [one for one in drafts if not one.claim.covered and one.claim.qualifier and not one.group.place]
    named = [one for one in drafts if one.claim.signal]
    if not named:  # one phrase that is not understood is one claim
        return [one for one in drafts if one.claim.covered or one is drafts[0]]
    if len(named) != 1 or any(one.claim.stance != "present" for one in (*loose, *named)):
        return drafts
    for draft in loose:
        named[0].qualify(draft.claim.qualifier or "")
        named[0].backdrop = False
    return [one for one in drafts if one not in loose]


def _split_reason(text: str, sentence: list[Unit]) -> tuple[list[Unit], str]:
    """The statement, and the reason given for it before or after."""
    start = next((index for index, unit in enumerate(sentence) if unit.kind == "because"), None)
    if start is None:
        return sentence, ""
    leads = not any(unit.kind in HEADS for unit in sentence[:start])
    closing = "comma" if leads else "but"
    stops = [index for index, unit in enumerate(sentence) if index > start and unit.kind == closing]
    if leads and not stops:
        return sentence[start + 1 :], ""
    end = stops[-1 if leads else 0] if stops else len(sentence)
    return sentence[:start] + sentence[end:], text[sentence[start].end : sentence[end - 1].end].strip(" ,:")


def _with_site_joined(sentence: list[Unit]) -> list[Unit]:
    """In 'lymph node with carcinoma', 'with' ties the two together instead of starting a phrase."""
    joined = list(sentence)
    for index, unit in enumerate(sentence[1:], start=1):
        if unit.kind == "with" and sentence[index - 1].kind == "site":
            joined[index] = Unit("shows", unit.start, unit.end)
    return joined


def _clauses(text: str, parts: list[Phrase]) -> list[str]:
    """The text that each phrase stands in. The items of a list that share a cue share their clause."""
    runs: list[list[Phrase]] = []
    for phrase in parts:
        if runs and _share_a_cue(runs[-1][-1], phrase):
            runs[-1].append(phrase)
        else:
            runs.append([phrase])
    return [as_typed(text, run[0].units + run[-1].units) for run in runs for _ in run]


def _share_a_cue(first: Phrase, second: Phrase) -> bool:
    if first.onward:
        return second.onward is first.onward
    return first.is_bare and any(group.cues for group in first.topics)


def _resolve(ontology: Ontology, sentence: list[Unit], before: list[Draft]) -> None:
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


def _doubt_alternatives(read: list[tuple[Phrase, list[Draft]]]) -> None:
    """'Tumor or necrosis' affirms neither."""
    is_open, after = False, [None, *(phrase for phrase, _ in read[::-1])]
    for (phrase, drafts), following in zip(read[::-1], after, strict=False):
        link = following.link if following else ""
        is_open = link == "or" or (is_open and link == "comma" and bool(following and following.is_bare))
        if is_open or phrase.link == "or":
            for draft in drafts:
                if not draft.group.cues and not draft.claim.concept:
                    draft.change(stance="uncertain")


def _allow_exceptions(sentence: list[Unit], drafts: list[Draft]) -> None:
    """'No tumor except at the tip' does not deny all tumor, and 'anything other than tumor' is not about tumor."""
    for exception in (unit for unit in sentence if unit.name == "except"):
        # One that opens the sentence is an exception to all that follows.
        limited = [draft for draft in drafts if draft.unit.start < exception.start or exception is sentence[0]]
        for draft in limited or drafts:
            if not limited:
                draft.change(signal=None, measurement=None)
            elif draft.claim.stance == "absent":
                draft.qualify(exception.words)


def _set_aside(ontology: Ontology, read: list[tuple[Phrase, list[Draft]]]) -> None:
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


def _place_beyond(text: str, sentences: list[tuple[list[Unit], list[Draft]]]) -> None:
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
