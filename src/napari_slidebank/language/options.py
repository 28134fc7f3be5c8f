"""What choosing an option asserts, given its question, and whether a claim answers the question."""

import re
from collections.abc import Callable, Sequence
from typing import get_args

from ..vocabulary.lexicon import lexicon_of, question_words
from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.words import tokenize, word_lists, words_of
from .claim import AMOUNTS, RANKS, Alternative, Claim, Stance, denial
from .forms import asked_part, bare, is_yes_no
from .parser import parse_claims
from .question import Question
from .requests import with_value
from .router import route, unrouted_words
from .subjects import asked_claims, requested, unused_words
from .units import HEADS, MENTIONS, all_units, ranks, topic_words

_LETTER = re.compile(r"\s*(?:\(?[a-h]\)|\[[a-h]\]|[a-h][.:](?=\s))\s*(?=\S)", re.IGNORECASE)


def is_reply(ontology: Ontology, text: str) -> bool:
    """Whether an answer, such as 'Yes, plenty' or '2 mm', means something only together with its question."""
    return bool(_reply(ontology, text)[0]) or not any(unit.kind in HEADS for unit in all_units(ontology, text))


def refers_to_others(ontology: Ontology, option: str) -> str | None:
    """'all' for 'all of the above', and 'none' for 'none of these'."""
    kind = _reply(ontology, _without_letter(option))[0]
    return kind if kind in ("all", "none") else None


def read_option(ontology: Ontology, question: str, option: str, options: Sequence[str] = ()) -> list[Claim]:
    """The claims that must hold for the option to be right. [] for one that asserts nothing by itself.

    With `options`, "most abundant" means among those.
    """
    question, option = asked_part(question), _without_letter(option)
    reply, rest = _reply(ontology, option)
    if reply in ("abstain", "all", "none") or not words_of(option):
        return []
    concept, measured = next(iter(route(ontology, bare(question), n=1)), None), requested(question)
    if measured and not measured.is_stated and (stated := with_value(measured.claims[0], _with_unit(question, option))):
        return [stated.model_copy(update={"text": option})]
    if measured and not measured.is_stated and not measured.claims[0].signal:
        return [Claim(text=option)]
    if concept and ontology.concepts[concept].decline and not measured:
        return [Claim(text=option, concept=concept, stance="absent" if reply in ("no", "absent") else "present")]
    asked = asked_claims(ontology, question)
    if reply:
        claims = _replied(question, asked or [Claim(text=option, qualifier=bare(question))], reply)
        claims += [claim for claim in parse_claims(ontology, rest) if claim.covered]
    elif completed := _completed(ontology, question, option, concept):
        claims = completed
    elif any(unit.kind in HEADS for unit in all_units(ontology, _with_unit(question, option))):
        claims = _named(ontology, question, parse_claims(ontology, option), concept, options)
    else:
        claims = _amount(ontology, question, _with_unit(question, option), asked, concept)
    return list(dict.fromkeys(claim.model_copy(update={"text": option}) for claim in claims or [Claim(text=option)]))


def _without_letter(option: str) -> str:
    prefix = _LETTER.match(option)
    return option[prefix.end() if prefix else 0 :].strip()


def _reply(ontology: Ontology, option: str) -> tuple[str | None, str]:
    """The kind of short reply that the option opens with, and what follows it."""
    tokens = tokenize(option)
    match = lexicon_of(word_lists().replies).at([token.word for token in tokens], 0)
    if not match:
        return None, option
    kind, rest = match.kind, option[tokens[match.end - 1].end :]
    has_content = any(unit.kind in (*HEADS, "quantity") for unit in all_units(ontology, rest))
    stands_apart = tokens[0].word == "yes" or re.match(r"\s*[,.;:(–—]|\s+-", rest)
    return (kind, rest) if stands_apart or not has_content or kind == "abstain" else (None, option)


def _replied(question: str, asked: list[Claim], reply: str) -> list[Claim]:
    if reply in get_args(Stance):
        named = [claim for claim in asked if claim.covered] or asked
        return [claim.model_copy(update={"stance": reply}) for claim in named]
    # "Tumor or necrosis?" needs one of them, but "free of tumor or necrosis?" is a denial of both.
    is_choice = len({claim.text for claim in asked}) == len(asked) > 1 and "or" in words_of(bare(question))
    if is_choice and any(claim.stance == "present" for claim in asked):
        return [Alternative(**claim.model_dump()) if reply == "yes" else claim.negated() for claim in asked]
    return asked if reply == "yes" else denial(asked)


def _completed(ontology: Ontology, question: str, option: str, concept: str | None) -> list[Claim]:
    """'High' is read with the question's 'cellularity', and 'II' with its 'grade'."""
    lexicon, said = ontology.signal_lexicon, words_of(option.rstrip("."))
    if concept is None or (lexicon.exactly(said) and "nuclear" not in words_of(question)):
        return []
    words = words_of(question)
    topics = [words[start : start + size] for size in (3, 2, 1) for start in range(len(words) - size + 1)]
    for topic in [*topics, *map(words_of, word_lists().questions["understood"])]:
        for kind, name in lexicon.exactly((*said, *topic)) + lexicon.exactly((*topic, *said)):
            if name in ontology.concepts[concept].signals:
                return [Claim(text=option, signal=name, stance="present" if kind == "signal" else "absent")]
    return []


def _named(
    ontology: Ontology, question: str, claims: list[Claim], concept: str | None, options: Sequence[str]
) -> list[Claim]:
    """An option that names findings, of which the question may want the most, the least, or the one that is not so."""
    if is_yes_no(question) and "or" not in words_of(question):
        return claims
    posed = all_units(ontology, question)
    rank = ranks(ontology, question)
    is_plain = not any(unit.kind in ("present", "shows", "no", "not", "absent") for unit in posed)
    if (rank or (concept == "tissue_types" and is_plain)) and not any(claim.measurement for claim in claims):
        claims = _ranked(ontology, claims, rank or "dominant", options)
    denials = question_words("denies").kinds_in(question)
    if (sum(unit.kind in ("no", "not", "absent") for unit in posed) + len(denials)) % 2:
        return denial(claims)
    of_tumor = any(not claim.signal or ontology.needs_tumor(claim.signal) for claim in claims)
    if concept == "tumor_type" and not of_tumor:
        # As a diagnosis, "normal mucosa" says that there is nothing worse.
        return [*claims, Claim(signal=TUMOR, stance="absent")]
    return claims


def _ranked(ontology: Ontology, claims: list[Claim], measurement: str, options: Sequence[str]) -> list[Claim]:
    if len(claims) != 1 or claims[0].stance != "present":
        return [claim.model_copy(update={"qualifier": claim.qualifier or "ranked"}) for claim in claims]
    rivals = [claim for option in options for claim in parse_claims(ontology, _without_letter(option))]
    others = sorted({claim.signal for claim in rivals if claim.signal and claim.signal != claims[0].signal})
    ranked = claims[0].model_copy(update={"measurement": measurement, "others": tuple(others)})
    return [ranked] if ranked.signal else claims


def _with_unit(question: str, option: str) -> str:
    """A bare number takes the unit that its question names."""
    if not re.fullmatch(r"[\d\s.,<>=≤≥~–-]*(?:to )?[\d.,]*\d\.?", option):
        return option
    words, option = words_of(question), option.rstrip(".")
    if unit := next((word for word in words if word in word_lists().millimeters), None):
        return f"{option} {unit}2" if {"2", "square"} & set(words) else f"{option} {unit}"
    if {"fraction", "proportion"} & set(words) and re.fullmatch(r"[01](\.\d+)?", option):
        return f"{100 * float(option):g}%"
    return f"{option}%" if {"%", "percentage"} & set(words) else option


def _amount(ontology: Ontology, question: str, option: str, asked: list[Claim], concept: str | None) -> list[Claim]:
    """A bare amount or degree, attached to the question's subject."""
    subject = next((claim for claim in reversed(asked) if claim.signal), None)
    unused = unused_words(ontology, question)
    if subject is None:
        measured = ontology.concepts[concept].measurement if concept else None
        return [claim for claim in parse_claims(ontology, option) if claim.measurement == measured and not unused]
    is_denied = subject.stance == "absent"
    claims = parse_claims(ontology, f"{option} is not {subject.signal}" if is_denied else f"{subject.signal}: {option}")
    claims = [claim for claim in claims if claim.measurement] or claims
    return [claim.model_copy(update={"qualifier": unused}) for claim in claims] if unused else claims


def names_pathology(ontology: Ontology, question: Question) -> bool:
    """Whether the vocabulary shows a question to be about the slide. 'What is the size of Texas?' is not."""
    return (
        any(unit.kind in MENTIONS for text in (question.text, *question.options) for unit in all_units(ontology, text))
        or any(question_words("slide").kinds_in(question.text))
        or bool(route(ontology, question.text) and not unrouted_words(ontology, question.text))
    )


def answers_question(ontology: Ontology, question: Question) -> Callable[[Claim], bool]:
    """A test of whether a claim speaks to the question, rightly or wrongly."""
    offered = question.options or (("yes", "no") if is_yes_no(question.text) else ())
    posed = [claim for option in offered for claim in read_option(ontology, question.text, option)]
    first = next(iter(question.concepts), None)
    concept, words = question.concept, topic_words(ontology, question.text)
    named = {claim.signal for claim in parse_claims(ontology, question.text)} - {None}

    def answers(claim: Claim) -> bool:
        if claim.concept or (concept and concept.decline):
            return claim.concept == first or (first == "treatment" and not claim.covered)
        if not claim.covered:
            own = topic_words(ontology, claim.qualifier or "")
            return claim.qualifier is None or bool(own & words - set(ontology.signals)) or first == "tumor_type"
        if any(other.covered for other in posed):
            return any(_settles(ontology, claim, other) for other in posed)
        if concept is None or posed:
            return False
        if concept.measurement:
            kinds = (*AMOUNTS, *RANKS) if concept.measurement == "composition" else (concept.measurement,)
            is_about = not named or claim.signal in named
            return is_about and (claim.measurement in kinds or (claim.stance == "absent" and not claim.qualifier))
        lineage = ontology.lineage(claim.signal or "")
        if first == "tumor_type" and lineage == [TUMOR]:
            return claim.stance == "absent" or bool(claim.qualifier)
        asked = (set(concept.signals) & named) - {TUMOR} or set(concept.signals)
        return first == "overview" or not asked.isdisjoint(lineage)

    return answers


def _settles(ontology: Ontology, claim: Claim, posed: Claim) -> bool:
    """'Adenocarcinoma' speaks to 'is there tumor?' and 'no tumor' to 'is it adenocarcinoma?', but not the reverse."""
    if posed.measurement and claim.measurement == posed.measurement:
        return claim.signal == posed.signal or claim.measurement in ("dominant", "rarest")
    if not (claim.signal and posed.signal):
        return False
    if claim.stance == "absent" and not claim.measurement:
        return claim.signal in ontology.implied_by(posed.signal) and claim.qualifier in (None, posed.qualifier)
    if posed.measurement or (posed.qualifier and not claim.qualifier):
        return False
    return posed.signal in ontology.implied_by(claim.signal) or posed.signal in ontology.signals[claim.signal].excludes
