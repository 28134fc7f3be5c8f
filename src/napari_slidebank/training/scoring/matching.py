"""How right an answer is, against a question's known answer."""

import re
from collections.abc import Sequence
from statistics import fmean

from ...language import Claim, compatible, parse_claims, read_option
from ...vocabulary import Ontology
from ...vocabulary.words import words_of
from .cases import Case, plain

TOLERANCE = 0.2  # of a stated value
_CITATION = re.compile(r"\(The model cited nothing.*|\[x=\d+ y=\d+\]|\[whole slide\]")


def score(ontology: Ontology, case: Case, said: str | None) -> float:
    """1 or 0 for a chosen option. For an open answer, the share of the reference's claims that it matches."""
    if said is None:
        return 0
    if plain(said) == plain(case.answer) or case.options:
        return float(plain(said) == plain(case.answer))
    said = _CITATION.sub("", said)
    first = re.split(r"(?<=\.)\s| \(forced; ", said)[0]  # only it is read as a reply to the question: "Yes."
    made = read_option(ontology, case.question, first) + parse_claims(ontology, said)
    wanted = read_option(ontology, case.question, case.answer) or [Claim(text=case.answer)]
    return fmean(
        _is_matched(ontology, claim, made) if claim.signal or claim.measurement else _is_quoted(claim.text, said)
        for claim in wanted
    )


def _is_quoted(text: str, said: str) -> bool:
    """What the vocabulary does not cover has to appear in the same words, and not right after a denial."""
    wanted, words = words_of(text.rstrip(". ")), ("", *words_of(said))
    starts = (start for start in range(1, len(words)) if words[start : start + len(wanted)] == wanted)
    return any(words[start - 1] not in ("no", "not", "non") for start in starts)


def _is_matched(ontology: Ontology, wanted: Claim, made: Sequence[Claim]) -> bool:
    """Saying both a thing and its opposite earns nothing."""
    if wanted.measurement == "dominant":
        shares = {claim.signal: claim.low for claim in made if claim.measurement == "share" and claim.low}
        if len(shares) > 1:
            return (max(shares, key=shares.__getitem__) == wanted.signal) == (wanted.stance == "present")
    if not wanted.measurement and any(compatible(ontology, wanted, claim) is False for claim in made):
        return False
    return any(_implies(ontology, claim, wanted) for claim in made)


def _implies(ontology: Ontology, claim: Claim, wanted: Claim) -> bool:
    if claim.stance != wanted.stance or wanted.qualifier not in (None, claim.qualifier):
        return False
    if wanted.measurement:
        same = claim.measurement == wanted.measurement
        return same and (claim.signal or "tumor") == (wanted.signal or "tumor") and _is_within(claim, wanted)
    if not (claim.signal and wanted.signal):
        return False
    if wanted.stance == "absent":
        whole = not claim.measurement and claim.qualifier == wanted.qualifier
        return whole and claim.signal in ontology.implied_by(wanted.signal)
    return not claim.allows_zero and wanted.signal in ontology.lineage(claim.signal)


def _is_within(claim: Claim, wanted: Claim) -> bool:
    slack = TOLERANCE if wanted.low == wanted.high else 0
    above = (claim.low or 0) >= (wanted.low or 0) * (1 - slack)
    return above and (wanted.high is None or (claim.high is not None and claim.high <= wanted.high * (1 + slack)))
