"""A CLIP or SigLIP model, which puts pictures and phrases in one space. Importing this loads no torch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .devices import best_device, exclusive, loaded_once
from .hub import load_pretrained
from .runtime import Floats

DEFAULT_TEXT_IMAGE = "google/siglip-base-patch16-224"
BATCH = 16


class TextImageModel:
    """Embeddings have unit length, so a dot product is the cosine similarity."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoProcessor

        model = load_pretrained(AutoModel, name)
        if not hasattr(model, "get_text_features") or not hasattr(model, "get_image_features"):
            raise SlideBankError(f"{name} does not embed both text and images; name a CLIP or SigLIP model.")
        self._device = best_device()
        self._model = model.to(self._device).float().eval().requires_grad_(False)
        self._processor = load_pretrained(AutoProcessor, name)

    def embed_images(self, images: Sequence[Pixels]) -> Floats:
        rows = []
        for start in range(0, len(images), BATCH):
            pictures = [Image.fromarray(image) for image in images[start : start + BATCH]]
            rows.append(self._embed(self._model.get_image_features, images=pictures))
        return np.concatenate(rows)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        # SigLIP reads its last token, so it needs the padding that it was trained with.
        length = self._model.config.text_config.max_position_embeddings
        padding = {"padding": "max_length", "max_length": length, "truncation": True}
        return self._embed(self._model.get_text_features, text=list(texts), **padding)

    def _embed(self, tower: Callable[..., Any], **given: object) -> Floats:
        inputs = self._processor(**given, return_tensors="pt")
        with exclusive(self._device):
            embeddings = tower(**inputs.to(self._device)).pooler_output.cpu().numpy()
        return np.asarray(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True), np.float32)


@loaded_once
def load_text_image(name: str = DEFAULT_TEXT_IMAGE) -> TextImageModel:
    return TextImageModel(name)
