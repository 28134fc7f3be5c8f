"""Text to a typed question, by `parse_question`, or to typed claims, by `parse_claims`."""

from .claim import AMOUNTS, RANKS, Claim, claim_on, compatible
from .comparisons import GroupQuestion, marker_in, parse_comparison
from .options import read_option
from .parser import parse_claims, parse_description, parse_statement
from .question import Context, Question, parse_question
from .router import route
from .spelling import suggestions
from .study import parse_study_question

__all__ = [
    "AMOUNTS",
    "RANKS",
    "Claim",
    "Context",
    "GroupQuestion",
    "Question",
    "claim_on",
    "compatible",
    "marker_in",
    "parse_claims",
    "parse_comparison",
    "parse_description",
    "parse_question",
    "parse_statement",
    "parse_study_question",
    "read_option",
    "route",
    "suggestions",
]
