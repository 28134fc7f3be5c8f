"""Finding places on a slide, by a phrase or by an example. A hit is a place to look, never a finding."""

from ...tissue.places import Hit
from .result import SearchResult
from .searching import more_like, needs_model, search

__all__ = ["Hit", "SearchResult", "more_like", "needs_model", "search"]
