"""A claim against the scores that the user has confirmed, which say more than a signal's status does."""

from ...evidence.findings import SlideFinding
from ...evidence.grading import confirmed_scheme, confirmed_scores
from ...evidence.view import EvidenceView
from ...language import Claim
from ...language.grades import are_totals, named_levels
from ...measure.worksheet import settled_scheme, worksheet
from ...vocabulary.grades import scheme_in, schemes
from ...vocabulary.lexicon import compiled
from ...vocabulary.words import words_of


def on_worksheet(view: EvidenceView, claim: Claim, finding: SlideFinding) -> float | None:
    """How likely the signal is, as the claim words it: "mild" and "moderate" both deny marked pleomorphism."""
    name, words = confirmed_scheme(view) or "", words_of(claim.text)
    scheme, scores = schemes()[name], confirmed_scores(view, name)
    if scheme_in(claim.text) not in (None, name):
        return None
    matches = compiled(view.ontology.signal_entries()).scan(words)
    if not (match := next((one for one in matches if one.meanings[0].name == finding.signal), None)):
        return finding.probability
    said, part = (
        words[match.start : match.end],
        next((key for key, one in scheme.parts.items() if one.signal == finding.signal), None),
    )
    value = (
        scores[part]
        if part
        else sum(scores.values())
        if "score" in said and are_totals(scheme, [said])
        else scheme.grade(scores)
    )
    if not (named := named_levels(said, scheme.parts[part].scores if part else scheme.grades)):
        return (
            None if bool(part) == (finding.status == "absent") else finding.probability
        )  # "pleomorphic", "anaplastic"
    return float((value in named) == (match.meanings[0].kind == "signal"))


def proposed_grade(view: EvidenceView, claim: Claim) -> str:
    """What the worksheet has so far, for a claim about a grade that nobody has confirmed."""
    name = scheme_in(claim.text) or settled_scheme(view)
    is_grade = name and any(grade.signal == claim.signal for grade in schemes()[name].grades)
    return worksheet(view, name).sentence if name and is_grade else ""
