"""The two ways to search: by a phrase, and by a piece of tissue."""

from dataclasses import replace

import numpy as np

from ...bank.records import PRESENT_FROM
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...core.progress import Monitor
from ...language import parse_claims
from ...models.text_image import DEFAULT_TEXT_IMAGE
from ...tissue.places import best_places
from ..bank import Bank
from ..view import EvidenceView
from .features import spot_features
from .free_text import search_by_model
from .result import SearchResult, in_view, spread

TOP_K = 10
MOST_HITS = 200
LONGEST_PHRASE = 500


def search(bank: Bank, text: str, monitor: Monitor, *, model: str | None = None, top_k: int = TOP_K) -> SearchResult:
    """A phrase that names a mapped or taught signal reads its map. Any other goes to the text-image `model`."""
    _check_count(top_k)
    if not any(character.isalnum() for character in text):
        raise SlideBankError("Give a word or phrase to search for.")
    if len(text) > LONGEST_PHRASE:
        raise SlideBankError(f"A phrase to search for can be at most {LONGEST_PHRASE} characters long.")
    if signal := mapped_signal(bank.view, text):
        found = _search_map(bank.view, signal, top_k)
    elif (signal := bank.view.ontology.signal_named(text)) and signal in bank.view.patterns.names:
        found = _search_pattern(bank.view, signal, top_k)
    else:
        found = search_by_model(bank, text, model or DEFAULT_TEXT_IMAGE, monitor, top_k)
    return _of_region(bank.view, found)


def needs_model(view: EvidenceView, text: str) -> bool:
    return not mapped_signal(view, text) and view.ontology.signal_named(text) not in view.patterns.names


def more_like(bank: Bank, box: Box, *, top_k: int = TOP_K) -> SearchResult:
    """Tissue like that in a box, by the stored features alone. The box may lie outside the region that is searched."""
    _check_count(top_k)
    features = spot_features(bank.whole_view)
    example = features.of_box(box)
    if not box.intersection(features.grid.bounds) or not example.any():
        raise SlideBankError("That box holds no examined tissue to compare with.")
    heat = in_view(bank.view, features.heat(features.vectors @ example))
    hits = best_places(heat, features.grid, top_k, avoid=[box])
    how = "Cosine similarity to the chosen tissue, in the survey's stored features."
    return _of_region(bank.view, SearchResult(tuple(hits), heat, how, spread(heat)))


def _of_region(view: EvidenceView, found: SearchResult) -> SearchResult:
    hits = tuple(hit for hit in found.hits if view.holds(hit.box))
    return replace(found, hits=hits, how=f"Within {view.region.name}. {found.how}") if view.region else found


def mapped_signal(view: EvidenceView, text: str) -> str | None:
    """The mapped signal that a phrase names and no more: "areas of fat", but not "fat necrosis" or "no fat"."""
    signal = view.ontology.signal_named(text)
    if signal is None and len(claims := parse_claims(view.ontology, text)) == 1:
        claim = claims[0]
        signal = None if claim.stance == "absent" or claim.qualifier or claim.measurement else claim.signal
    return signal if signal in view.tissue_map.signals else None


def _search_map(view: EvidenceView, signal: str, top_k: int) -> SearchResult:
    # Tumor that is not present is off the map, but its likeliest places can still be looked for.
    off_map = signal == "tumor" and not view.work.edits and view.findings[signal].status != "present"
    tissue_map = view.built_map if off_map else view.tissue_map
    scored = tissue_map.teachable if signal in tissue_map.taught else tissue_map.judged
    heat = in_view(view, np.where(scored, tissue_map.probability(signal), np.float32(np.nan)))
    hits = [hit for hit in best_places(heat, view.grid, top_k) if hit.score > 0]
    sentences = [f"Probability of {view.label(signal).lower()} on the tissue map.", view.findings[signal].caveat]
    if not hits or hits[0].score < PRESENT_FROM:
        sentences.append("No patch is likely to show it.")
    return SearchResult(tuple(hits), heat, " ".join(filter(None, sentences)), (0, 1))


def _search_pattern(view: EvidenceView, signal: str, top_k: int) -> SearchResult:
    patterns = view.patterns
    heat = np.where(patterns.usable, view.grid.to_squares(patterns.scores(signal)), np.float32(np.nan))
    how = f"Probability that a field shows {view.label(signal).lower()}. {view.findings[signal].caveat}".strip()
    if not patterns.shown(signal).any():
        how += " No field is likely to show it."
    return SearchResult(tuple(patterns.best_fields(signal, top_k)), heat, how, (0, 1))


def _check_count(top_k: int) -> None:
    if not 1 <= top_k <= MOST_HITS:
        raise SlideBankError(f"The number of places to find must be from 1 to {MOST_HITS}.")
