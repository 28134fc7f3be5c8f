"""A model's descriptions of patches, and the signals that they speak of."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..bank.arrays import pack_image, unpack_image
from ..bank.records import Observation
from ..core.progress import Notice
from ..language import Claim, parse_description
from ..models.vlm.chat import LanguageModel, Request
from ..models.vlm.prompts import prompt
from ..models.vlm.replies import Choice
from ..vocabulary import Ontology
from .observer import PatchImage

QUESTION = re.compile(r"[^.?!\n]*\?")  # a model may echo those of the prompt
DIRECTION = {"present": 1, "uncertain": 0, "absent": -1}
DESCRIPTION_TOKENS, TOKENS_PER_SIGNAL = 120, 12
YES_NO = ("Yes", "No")
HARD_YES = 0.7  # the confidence of a "Yes" that comes without a probability


def describe_patches(
    model: LanguageModel,
    ontology: Ontology,
    images: Sequence[PatchImage],
    asked: Sequence[str] = (),
    stain: str = "H&E",
) -> list[Observation]:
    """The prompt names the signals that are `asked` about."""
    # The pixels that the bank will store, so that questions can reuse the model's work on them.
    stored = [unpack_image(pack_image(image.pixels)) for image in images]
    common = {"stain": stain, "asked": [ontology.label_of(signal).lower() for signal in asked]}

    def about(index: int, name: str, description: str = "") -> Request:
        text = prompt(name, magnification=images[index].magnification, description=description, **common)
        return Request(text, [stored[index]])

    tokens = DESCRIPTION_TOKENS + TOKENS_PER_SIGNAL * len(asked)
    texts = model.write_each([about(index, "describe") for index in range(len(images))], tokens)
    described = [index for index, text in enumerate(texts) if any(map(str.isalpha, text))]
    requests = [about(i, name, texts[i]) for i in described for name in ("quality", "confidence")]
    checks = iter(model.choose_each(requests, YES_NO))
    observed = {index: _observation(ontology, texts[index], next(checks), next(checks)) for index in described}
    silent = Observation(description="The model gave no description.", confidence=0, quality="unparsed")
    observations = [observed.get(index, silent) for index in range(len(images))]
    if unparsed := sum(observation.quality == "unparsed" for observation in observations):
        model.monitor.emit(Notice(f"Replies on {unparsed} of {len(images)} patches could not be read."))
    return observations


def _observation(ontology: Ontology, description: str, is_clear: Choice, is_right: Choice) -> Observation:
    if not (is_clear.probabilities and is_right.probabilities):
        return Observation(description=description, confidence=0, quality="unparsed")
    confidence = round(is_right.probabilities[0] * (HARD_YES if is_right.hard else 1), 3)
    if is_clear.probabilities[0] < 0.5:
        return Observation(description=description, confidence=confidence, quality="blur")
    probabilities = signal_probabilities(ontology, description, confidence)
    return Observation(description=description, confidence=confidence, probabilities=probabilities)


def signal_probabilities(ontology: Ontology, description: str, confidence: float) -> dict[str, float]:
    """A hedge or a contradiction gives one half. A signal that is not mentioned is left out."""
    said: defaultdict[str, set[int]] = defaultdict(set)
    for claim in parse_description(ontology, QUESTION.sub("", description)):
        if claim.signal:
            direction = _direction(claim)
            # Adenocarcinoma is tumor, but "no adenocarcinoma" says nothing of other tumor.
            for signal in ontology.lineage(claim.signal) if direction > 0 else [claim.signal]:
                said[signal].add(direction)
    return {signal: round(0.5 + sum(directions) * min(confidence, 0.98) / 2, 3) for signal, directions in said.items()}


def _direction(claim: Claim) -> int:
    """Neither "no extensive necrosis" nor "under 5% necrosis" says whether there is any."""
    if claim.stance == "absent" and (claim.qualifier or claim.measurement):
        return 0
    if claim.allows_zero:
        return -1 if claim.high == 0 else 0
    return DIRECTION[claim.stance]
