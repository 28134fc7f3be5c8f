"""The one way from a claim to its verdict, its evidence and its sentence."""

from ..records import CheckedClaim, Evidence, Level, Verdict
from .checking import check, guess, overall, settle, state
from .evidence import cite, places_to_look

__all__ = [
    "CheckedClaim",
    "Evidence",
    "Level",
    "Verdict",
    "check",
    "cite",
    "guess",
    "overall",
    "places_to_look",
    "settle",
    "state",
]
