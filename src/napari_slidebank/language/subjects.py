"""What a question asks about."""

import re
from collections.abc import Sequence

from ..vocabulary.lexicon import lexicon_of
from ..vocabulary.looks import look_endings, look_words
from ..vocabulary.ontology import FINDING_PRIORITY, TUMOR, Concept, Ontology
from ..vocabulary.words import Refusal, tokenize, word_lists, words_of
from .amounts import counts_cells
from .claim import Claim
from .drafts import Draft
from .forms import asked_part, bare, is_yes_no
from .parser import read
from .requests import ParsedRequest, find_request
from .router import route, unrouted_words, without_asking
from .units import all_units

COMPLEMENT = re.compile(r"\b(not|non|free (of|from)|other than|without)\b|n['’]t\b|[- ]free\b", re.IGNORECASE)


def requested(question: str) -> ParsedRequest | None:
    """The measurements that it asks for. "TILs?" asks for the number, and "Are there TILs?" only for yes or no."""
    if (refusal := refusal_of(question)) and refusal.is_elsewhere:
        return None
    asked = find_request(bare(question), is_question=True)
    if not asked and (asked := find_request(question, is_question=True)):  # its number is only background
        asked = asked._replace(claims=[claim.model_copy(update={"low": None, "high": None}) for claim in asked.claims])
    is_closed = is_yes_no(question) and {"is", "are", "any", "do", "was", "were"} & set(words_of(bare(question))[:1])
    return asked if asked and (asked.has_number or asked.request.is_open or not is_closed) else None


def refusal_of(question: str) -> Refusal | None:
    """What no map of one section can answer."""
    refusals = word_lists().refusals
    names = lexicon_of({name: one.terms for name, one in refusals.items()}).kinds_in(asked_part(question))
    return refusals[names[0]] if names else None


def in_known_words(question: str) -> str:
    """An open question gets the nearest thing that the map has. A yes would vouch for the words as typed."""
    tokens = tokenize(question)
    found = next(lexicon_of(word_lists().read_as).scan([token.word for token in tokens]), None)
    if not found or is_yes_no(question):
        return question
    return f"{question[: tokens[found.start].start]}{found.kind}{question[tokens[found.end - 1].end :]}"


def as_typed_in(question: str, unused: str) -> str:
    """Some words as the question spells them, and in its order."""
    tokens, phrases = tokenize(question), [one for one in unused.split(", ") if one]
    words, places, others = tuple(token.word for token in tokens), set[int](), []
    for phrase in phrases:
        own = words_of(phrase)
        start = next((index for index in range(len(words)) if words[index : index + len(own)] == own), None)
        if start is None:
            others.append(phrase)
        else:
            places.update(range(start, start + len(own)))
    starts, ends = sorted(places - {one + 1 for one in places}), sorted(places - {one - 1 for one in places})
    typed = (question[tokens[start].start : tokens[end].end] for start, end in zip(starts, ends, strict=True))
    return ", ".join([*typed, *others])


def asked_claims(ontology: Ontology, question: str) -> list[Claim]:
    """The question read as a statement, without what it takes for granted."""
    if (asked := requested(question)) and asked.is_stated:
        return asked.claims
    last = re.sub(r"\s+or not\b", "", bare(question))
    drafts = read(ontology, without_asking(ontology, last, is_closed=is_yes_no(question)))
    # "What is the margin status?" names a site without saying anything about it.
    sites = [unit for unit in all_units(ontology, last) if unit.kind == "site"]
    if sites and not (drafts and is_yes_no(question)):
        return [Claim(text=last, signal=sites[0].name)]
    asked_about = [one for one in drafts if not one.backdrop or one.claim.qualifier]
    # "Is there tumor without necrosis?" is not settled by the lack of necrosis alone.
    is_enough = any(one.claim.stance != "absent" for one in asked_about) or (asked_about and not is_yes_no(question))
    if {"unlikely", "doubtful"} & set(words_of(last)):  # unlike "possible", these do not ask whether it is there
        return [draft.claim for draft in drafts]
    return [_as_asked(draft) for draft in (asked_about if is_enough else drafts)]


def _as_asked(draft: Draft) -> Claim:
    if draft.compound:
        return Claim(text=draft.claim.text, qualifier=draft.claim.qualifier)
    is_hedged = draft.claim.stance == "uncertain"
    stance = "absent" if draft.unit.kind == "opposite" else "present"
    return draft.claim.model_copy(update={"stance": stance}) if is_hedged else draft.claim


def is_tumor_type(ontology: Ontology, signal: str) -> bool:
    """'The adenocarcinoma' is the tumor by another name, whereas 'the DCIS' may be a part of it."""
    return TUMOR in ontology.lineage(signal)[1:] and signal in ontology.concepts["tumor_type"].signals


def amounts_asked(ontology: Ontology, text: str, concepts: Sequence[str], signals: Sequence[str]) -> list[Claim]:
    """Where no listed measurement is `requested`, the concept's own: the share of any signal, or a user's wording."""
    kind = ontology.concepts[concepts[0]].measurement if concepts else None
    if kind == "tissue_area":
        return [Claim(measurement=kind)]
    if kind == "tumor_diameter":
        types = [Claim(signal=name) for name in signals if is_tumor_type(ontology, name)]
        return [Claim(signal=TUMOR, measurement=kind), *types]
    if kind or concepts[:1] == ("tissue_types",):
        amount = "area" if "area" in text.lower() and not COMPLEMENT.search(text) else "share"
        return [Claim(signal=name, measurement=amount) for name in signals]
    return []


def unused_words(ontology: Ontology, question: str) -> str:
    """The words with which a question asks more than whether something is there, and how much of it."""
    question = asked_part(question)
    units = all_units(ontology, question)
    words = [word for word in unrouted_words(ontology, question) if not word.endswith(("ly", "ed"))]
    words += [unit.words for unit in units if unit.kind in ("site", "near", "reaches")]
    concepts = [ontology.concepts[name] for name in route(ontology, question, n=len(ontology.concepts))]
    if any(concept.measurement for concept in concepts):
        words = _unmeasured_words(ontology, question, concepts, words)
    else:  # "Where are the lymphocytes in the fat?" asks more than where each of them is
        qualifiers = [claim.qualifier or "" for claim in asked_claims(ontology, question) if claim.signal]
        words += [one for one in qualifiers if any(unit.kind == "signal" for unit in all_units(ontology, one))]
    return ", ".join(dict.fromkeys(filter(None, words)))


def _unmeasured_words(ontology: Ontology, question: str, concepts: list[Concept], unknown: list[str]) -> list[str]:
    """The unknown words of a question about a size or a share, and the known ones that make it about another thing."""
    units, words = all_units(ontology, question), list(unknown)
    named = [unit for unit in units if unit.kind in ("signal", "opposite")]
    signals = {unit.name for unit in named}
    if len(signals) > 1 and not any(unit.kind in ("and", "or") or unit.words in ("ratio", "to") for unit in units):
        words.append(question[named[0].start : named[-1].end])
    if counts_cells(units):
        words.append("of the cells")
    if next(concept.measurement for concept in concepts if concept.measurement) == "tumor_diameter":
        parts = ("cell", "area", *word_lists().questions["parts"])
        words += [unit.words for unit in named if unit.name != TUMOR and not is_tumor_type(ontology, unit.name)]
        words += [unit.words for unit in units if unit.words in parts or unit.name == "rarest"]
        if not named and {"lesion", "mass", "focus"}.isdisjoint(words_of(question)):
            words += [unit.words for unit in units if unit.name == "thing"]
    if words:
        words += [question[unit.start : unit.end] for unit in units if unit.quantity]
    findings = [one for one in concepts if one.priority >= FINDING_PRIORITY and not one.measurement]
    return words + [one.label.lower() for one in findings if signals.isdisjoint(one.signals)]


def unlisted_finding(ontology: Ontology, question: str) -> str | None:
    """The words for a finding that has a guided look and no signal of its own, such as "amyloid"."""
    tokens = tokenize(text := asked_part(question))
    words = [token.word for token in tokens]
    known = [
        match
        for match in ontology.concept_lexicon.scan(words)
        if any(kind != "concept" or ontology.concepts[name].decline for kind, name in match.meanings if kind != "hint")
    ]
    spans = [(match.start, match.end) for match in look_words().scan(words)]
    spans += [(index, index + 1) for index, word in enumerate(words) if word.endswith(look_endings()) and len(word) > 5]
    for start, end in spans:
        if not any(match.start <= start and end <= match.end for match in known):
            # "Goblet cell depletion" is another finding than goblet cells.
            more = [unit for unit in all_units(ontology, text) if unit.kind in ("unknown", "signal")]
            goes_on = [any(unit.start <= token.start < unit.end for unit in more) for token in tokens] + [False]
            while goes_on[end] or (words[end : end + 1] == ["cell"] and goes_on[end + 1]):  # "acinar cell carcinoma"
                end += 1
            rest = f"{text[: tokens[start].start]} {text[tokens[end - 1].end :]}"
            is_refused = any(ontology.concepts[name].decline for name in route(ontology, rest, n=1))
            return None if is_refused else text[tokens[start].start : tokens[end - 1].end]
    return None
