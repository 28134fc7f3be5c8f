"""Text to a typed question, by `parse_question`, or to typed claims, by `parse_claims`."""

from .claim import AMOUNTS, RANKS, Alternative, Claim, claim_on, compatible, denial, entails, follows_from_absence
from .comparisons import GroupQuestion, marker_in, parse_comparison
from .forms import is_yes_no, offers_choice
from .options import answers_question, is_reply, names_pathology, read_option, refers_to_others
from .parser import parse_claims, parse_description, parse_sentences, parse_statement
from .question import Context, Question, parse_question
from .router import route
from .spelling import suggestions
from .study import parse_study_question
from .units import is_general, named_signals, topic_words

__all__ = [
    "AMOUNTS",
    "RANKS",
    "Alternative",
    "Claim",
    "Context",
    "GroupQuestion",
    "Question",
    "answers_question",
    "claim_on",
    "compatible",
    "denial",
    "entails",
    "follows_from_absence",
    "is_general",
    "is_reply",
    "is_yes_no",
    "marker_in",
    "named_signals",
    "names_pathology",
    "offers_choice",
    "parse_claims",
    "parse_comparison",
    "parse_description",
    "parse_question",
    "parse_sentences",
    "parse_statement",
    "parse_study_question",
    "read_option",
    "refers_to_others",
    "route",
    "suggestions",
    "topic_words",
]
