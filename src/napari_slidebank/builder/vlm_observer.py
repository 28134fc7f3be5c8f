"""The vision-language observer: it scores squares and describes patches, and its words are grounded as signals."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..bank.records import Finding, Observation, Patch
from ..core.boxes import Box, Pixels
from ..core.errors import UnreadableRegion
from ..core.progress import Notice
from ..evidence.map_reader import ground_probabilities
from ..models.vlm.chat import LanguageModel, Request
from ..models.vlm.presets import warning_about
from ..models.vlm.prompts import LETTERS, prompt
from ..slide import Slide
from ..vocabulary import Ontology
from .observer import PatchImage
from .vlm_descriptions import describe_patches

GRID_PX = 512
REGIONS_AT_ONCE = 16
SCORE_RANGE = 10  # in nats: a square that is this much less likely than a certain one scores 0


class VlmObserver:
    def __init__(self, model: LanguageModel, slide: Slide, ontology: Ontology, mpp: tuple[float, float]) -> None:
        self._model, self._slide, self._ontology, self._mpp = model, slide, ontology, mpp
        self.unparsed_replies = 0

    @property
    def caveats(self) -> Mapping[str, str]:
        caveat = f"Patches were read by {self._model.name}. {warning_about(self._model.name)}"
        return dict.fromkeys(self._ontology.signals, caveat.strip())

    def score_squares(self, regions: Sequence[tuple[Box, str]]) -> list[list[float]]:
        """One look at each region, with the logits of the 16 letters as the scores."""
        scores, unparsed = [[0.0] * 16 for _ in regions], 0
        for first in range(0, len(regions), REGIONS_AT_ONCE):
            self._model.monitor.step("Scoring squares", first, len(regions))
            requests = {}
            for index, (box, signal) in enumerate(regions[first : first + REGIONS_AT_ONCE], first):
                with suppress(UnreadableRegion):  # its patches will say so
                    requests[index] = self._squares_request(box, signal)
            choices = self._model.choose_each(list(requests.values()), LETTERS[:16])
            for index, choice in zip(requests, choices, strict=True):
                if choice.probabilities:
                    scores[index] = [max(1 + math.log(p or 1e-30) / SCORE_RANGE, 0) for p in choice.probabilities]
                else:
                    unparsed += 1
        if unparsed:
            self.unparsed_replies += unparsed
            text = f"{unparsed} of {len(regions)} replies named no square; there, the tissue map alone ranks them."
            self._model.monitor.emit(Notice(text))
        return scores

    def _squares_request(self, box: Box, name: str) -> Request:
        signal, width_um = self._ontology.signals[name], round(box.width * self._mpp[0])
        target = signal.label.lower() or name
        text = prompt("squares", target=target, cue=signal.looks_like or target, width_um=width_um)
        return Request(text, [lettered_grid(self._slide.read(box, (GRID_PX, GRID_PX)))])

    def describe(self, images: Sequence[PatchImage]) -> list[Observation]:
        return describe_patches(self._model, self._ontology, images)

    def ground(self, patches: Sequence[Patch]) -> dict[str, Finding]:
        return ground_probabilities(patches)


def lettered_grid(pixels: Pixels) -> Pixels:
    image = Image.fromarray(pixels)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(image.width // 22)
    for letter, square in zip(LETTERS, Box(0, 0, *image.size).squares(), strict=False):
        pen.rectangle(square.edges, outline="black")
        pen.text((square.x + 4, square.y + 1), letter, "yellow", font, stroke_width=2, stroke_fill="black")
    return np.asarray(image)
