"""The one way from a claim to its verdict, its evidence and its sentence."""

from ..records import CheckedClaim, Evidence, Level, Verdict
from .checking import check, overall, state
from .evidence import cite, places_to_look

__all__ = ["CheckedClaim", "Evidence", "Level", "Verdict", "check", "cite", "overall", "places_to_look", "state"]
