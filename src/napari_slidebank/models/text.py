"""Sentence embeddings and natural-language inference."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from ..core.errors import SlideBankError
from .devices import best_device, exclusive, loaded_once
from .hub import load_pretrained
from .runtime import Floats

BATCH = 16
MOST_TOKENS = 256


def _in_batches(tokenizer: Any, device: torch.device, *columns: Sequence[str]) -> Iterator[Any]:
    """The tokens of texts, or of pairs of them."""
    for start in range(0, len(columns[0]), BATCH):
        texts = (list(column[start : start + BATCH]) for column in columns)
        yield tokenizer(*texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt").to(device)


class Embedder:
    def __init__(self, name: str) -> None:
        self._tokenizer = load_pretrained(AutoTokenizer, name)
        self._model = load_pretrained(AutoModel, name).to(best_device()).eval()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Floats:
        """A row of unit length for each text: the mean over its tokens, as sentence-transformers pools them."""
        with exclusive(self._model.device.type):
            batches = _in_batches(self._tokenizer, self._model.device, texts)
            sums = [(self._model(**one).last_hidden_state * one["attention_mask"][..., None]).sum(1) for one in batches]
            return torch.nn.functional.normalize(torch.cat(sums)).float().cpu().numpy()


class Inference:
    def __init__(self, name: str) -> None:
        self._tokenizer = load_pretrained(AutoTokenizer, name)
        self._model = load_pretrained(AutoModelForSequenceClassification, name).to(best_device()).eval()
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise SlideBankError(f"{name} is not an inference model: its labels lack entailment and contradiction.")
        self._columns = [labels["entailment"], labels["contradiction"]]

    @torch.inference_mode()
    def relate(self, premises: Sequence[str], hypotheses: Sequence[str]) -> Floats:
        """For each pair, the probabilities of entailment and of contradiction."""
        with exclusive(self._model.device.type):
            batches = _in_batches(self._tokenizer, self._model.device, premises, hypotheses)
            logits = torch.cat([self._model(**inputs).logits for inputs in batches])
            return logits.softmax(dim=1)[:, self._columns].float().cpu().numpy()


load_embedder = loaded_once(Embedder)
load_inference = loaded_once(Inference)
