"""Search by a text-image model. It is too slow for all the tissue, so the stored features choose what it sees.

What it has computed goes in the bank, or for a read-only one stays in memory while that is open.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...bank.arrays import pack_arrays, unpack_arrays
from ...bank.grid import Values
from ...core.boxes import Box
from ...core.errors import UnreadableRegion
from ...core.progress import Monitor
from ...core.scales import PATCH_PX
from ...models.text_image import load_text_image
from ...slide import Slide
from ...tissue.places import Hit, best_places
from ..bank import Bank
from .features import SpotFeatures, spot_features
from .result import SearchResult, in_view, spread

_unsaved: WeakKeyDictionary[Bank, dict[str, bytes]] = WeakKeyDictionary()
PROMPT = "H&E histology of {}"
CLUSTERS = 32
SHORTLIST = 16
RIDGE = 1.0
BATCH = 4  # small, so that cancelling is quick


def recall(bank: Bank, *key: str) -> dict[str, NDArray[Any]] | None:
    name = _part_name(bank, key)
    data = _unsaved.get(bank, {}).get(name) or bank.store.find(name)
    return unpack_arrays(data) if data else None


def keep(bank: Bank, *key: str, **arrays: NDArray[Any]) -> None:
    part = {_part_name(bank, key): pack_arrays(compress=True, **arrays)}
    if bank.writable:
        bank.store.put(part, evidence=False)
    else:
        _unsaved.setdefault(bank, {}).update(part)


def _part_name(bank: Bank, key: tuple[str, ...]) -> str:
    digest = hashlib.sha256(json.dumps([bank.view.settings.model_dump_json(), *key]).encode()).hexdigest()
    return f"search/{digest[:24]}"


def search_by_model(bank: Bank, text: str, model: str, monitor: Monitor, top_k: int) -> SearchResult:
    phrase = " ".join(text.lower().split())
    key = ("phrase", model, phrase, *([region.geometry or ""] if (region := bank.view.region) else []))
    found = recall(bank, *key)
    if found is None or found["shortlist"] < top_k:
        found = _score(bank, phrase, model, monitor, max(SHORTLIST, top_k))
        keep(bank, *key, **found)
    hits: list[Hit] = []
    for index in np.argsort(-found["scores"], kind="stable"):
        box = Box(*found["boxes"][index].tolist())
        if len(hits) < top_k and bank.view.holds(box) and not any(box.intersection(hit.box) for hit in hits):
            hits.append(Hit(box, round(float(found["scores"][index]), 4)))
    heat = in_view(bank.view, found["heat"].astype(np.float32))
    how = (
        f"Cosine similarity in {model}, which saw {len(found['boxes'])} patches; the heat between them is estimated "
        "from the stored features. Something always ranks first, even when the slide has nothing of the kind."
    )
    return SearchResult(tuple(hits), heat, how, spread(heat))


def _score(bank: Bank, phrase: str, model: str, monitor: Monitor, shortlist: int) -> dict[str, NDArray[Any]]:
    """Score a patch of each kind of tissue, and then the places that are most like the best of those."""
    features = spot_features(bank.view)
    with bank.open_slide() as slide:
        monitor.step("Loading the text-image model")
        text = load_text_image(model).embed_texts([PROMPT.format(phrase)])[0]

        def cosines(boxes: Sequence[Box]) -> dict[Box, float]:
            embedded = _embed(bank, slide, model, boxes, monitor)
            return {box: float(embedding @ text) for box, embedding in embedded.items()}

        scores = cosines(features.representatives(CLUSTERS))
        if not scores:
            raise UnreadableRegion(f"None of the patches to search can be read from {slide.path.name}.")
        likely = best_places(_estimate(features, scores), features.grid, shortlist, avoid=scores)
        scores |= cosines([hit.box for hit in likely])
    return {
        "text": text,
        "shortlist": np.array(shortlist),
        "boxes": np.array(list(scores)),
        "scores": np.array(list(scores.values())),
        "heat": _estimate(features, scores).astype(np.float16),
    }


def _estimate(features: SpotFeatures, scores: dict[Box, float]) -> Values:
    """Ridge regression from the stored features to the scores, for every spot."""
    known, values = np.stack([features.of_box(box) for box in scores]), np.array(list(scores.values()))
    weights = known.T @ np.linalg.solve(known @ known.T + RIDGE * np.eye(len(known)), values - values.mean())
    return features.heat(features.vectors @ weights.astype(np.float32) + np.float32(values.mean()))


def _embed(bank: Bank, slide: Slide, model: str, boxes: Sequence[Box], monitor: Monitor) -> dict[Box, Values]:
    """The embedding of each box that can be read. Each is computed once, whatever the phrase."""
    kept = recall(bank, "patches", model)
    known = dict(zip((Box(*box) for box in kept["boxes"].tolist()), kept["embeddings"], strict=True)) if kept else {}
    new = [box for box in boxes if box not in known]
    for start in range(0, len(new), BATCH):
        monitor.step("Comparing patches with the text", start, len(new))
        images = {}
        for box in new[start : start + BATCH]:
            with suppress(UnreadableRegion):
                images[box] = slide.read(box, (PATCH_PX, PATCH_PX))
        if images:
            known.update(zip(images, load_text_image(model).embed_images(list(images.values())), strict=True))
            keep(bank, "patches", model, boxes=np.array(list(known)), embeddings=np.stack(list(known.values())))
    return {box: known[box] for box in boxes if box in known}
