"""A transformers image-text-to-text model in this process."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from ...core.errors import SlideBankError
from ..devices import best_device, exclusive
from ..hub import load_pretrained
from .chat import THINKING_TOKENS, Checkpoint, Request
from .replies import Choice, has_thinking
from .reuse import ARCHITECTURES, Batch, KeptStates, State, encode_images

BATCH = {"cpu": 4, "mps": 8, "cuda": 16}
LEAST_MASS = 1e-3  # with less on all labels together, the model is not answering the question
ANSWER_START = "Answer:"  # put in the model's mouth, so that the next token is the label
_TEXT = "\0"  # marks the text's place in a chat template


class LocalBackend:
    def __init__(self, name: str, trust_remote_code: bool = False) -> None:
        device = self._device = best_device()
        self._name = name
        dtype = torch.float32 if device == "cpu" else "auto"
        self._processor = load_pretrained(AutoProcessor, name, trust_remote_code=trust_remote_code)
        if not hasattr(self._processor, "image_processor") or not getattr(self._processor, "chat_template", None):
            raise SlideBankError(f"{name} is not a vision-language chat model.")
        self._model = load_pretrained(
            AutoModelForImageTextToText, name, trust_remote_code=trust_remote_code, dtype=dtype
        )
        if getattr(self._processor.image_processor, "do_image_splitting", False):
            self._processor.image_processor.do_image_splitting = False  # it would enlarge a patch into 17 views
        self._tokenizer = self._processor.tokenizer
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        stops = self._model.generation_config.eos_token_id
        self._stops = {self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])}
        self._batch_size, self._thinks = BATCH[device.partition(":")[0]], False
        self._kept, self._lock = KeptStates(), threading.Lock()
        self.reuses_images = self._model.config.model_type in ARCHITECTURES
        with self._running():
            self._model.to(device).eval()

    def write(self, requests: Sequence[Request], max_tokens: int, checkpoint: Checkpoint) -> list[str]:
        most = max_tokens + THINKING_TOKENS * self._thinks
        written: dict[int, list[int]] = {}
        with self._running():
            if self._can_reuse(requests):
                for indices, batch, logits in self._resume(requests, "", checkpoint):
                    written |= dict(zip(indices, batch.write(logits, most, self._stops, checkpoint), strict=True))
            else:
                written = dict(enumerate(tokens for tokens, _ in self._generate(requests, "", most, checkpoint)))
        replies = [self._decoded(written[index]) for index in range(len(requests))]
        ran_out = any(has_thinking(replies[i]) and self._stops.isdisjoint(tokens) for i, tokens in written.items())
        if ran_out and not self._thinks:
            self._thinks = True
            return self.write(requests, max_tokens, checkpoint)
        return replies

    def _decoded(self, tokens: list[int]) -> str:
        """Without special tokens, but for those that mark reasoning."""
        special = {i for i, token in self._tokenizer.added_tokens_decoder.items() if token.special}
        shown = [i for i in tokens if i not in special or has_thinking(self._tokenizer.decode([i]))]
        return str(self._tokenizer.decode(shown))

    def choose(self, requests: Sequence[Request], labels: Sequence[str], checkpoint: Checkpoint) -> list[Choice]:
        with self._running():
            if self._can_reuse(requests):
                batches = self._resume(requests, ANSWER_START, checkpoint)
                rows = {i: row for indices, _, logits in batches for i, row in zip(indices, logits, strict=True)}
            else:
                rows = dict(enumerate(row for _, row in self._generate(requests, ANSWER_START, 1, checkpoint)))
            spellings = [self._spellings(label) for label in labels]
            return [self._choice(rows[index].softmax(dim=-1), spellings) for index in range(len(requests))]

    def _choice(self, probabilities: torch.Tensor, spellings: Sequence[list[int]]) -> Choice:
        masses = [float(probabilities[tokens].sum()) for tokens in spellings]
        readable = sum(masses) >= LEAST_MASS
        reply = self._tokenizer.decode([int(probabilities.argmax())]).strip()
        return Choice(tuple(mass / sum(masses) for mass in masses) if readable else None, reply=reply)

    def _spellings(self, label: str) -> list[int]:
        texts = [space + form for space in ("", " ") for form in (label, label.lower() if label[1:] else label)]
        return list({ids[0] for ids in self._tokenizer(texts, add_special_tokens=False).input_ids if len(ids) == 1})

    def _can_reuse(self, requests: Sequence[Request]) -> bool:
        return self.reuses_images and all(len(request.images) for request in requests)

    def _resume(
        self, requests: Sequence[Request], start: str, checkpoint: Checkpoint
    ) -> Iterator[tuple[list[int], Batch, torch.Tensor]]:
        """Batches that have read their prompts, each from where it departs from the last one on the same images."""
        for first in range(0, len(requests), self._batch_size):
            by_length: defaultdict[int, list[tuple[int, bytes, State, list[int]]]] = defaultdict(list)
            for index, request in enumerate(requests[first : first + self._batch_size], first):
                checkpoint()
                before, after = self._template(request, start)
                key = request.images_key
                state = self._kept.get(key) or encode_images(self._model, self._inputs([before], [request]))
                self._kept.put(key, state)
                text = self._tokenizer(request.text + after, add_special_tokens=False).input_ids
                state = state.shared_with(text)
                rest = text[len(state.text) :]
                by_length[len(rest)].append((index, key, state, rest))
            for group in by_length.values():
                indices, keys, states, rests = zip(*group, strict=True)
                batch = Batch(self._model, states)
                logits = batch.read(torch.tensor(rests))
                for key, state in zip(keys, batch.states(), strict=True):
                    self._kept.put(key, state)
                yield list(indices), batch, logits

    def _generate(
        self, requests: Sequence[Request], start: str, most: int, checkpoint: Checkpoint
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Plain calls: each request's new tokens, and the logits of the first."""

        def never_done(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            checkpoint()
            return torch.zeros(len(tokens), dtype=torch.bool, device=tokens.device)

        for first in range(0, len(requests), self._batch_size):
            batch = requests[first : first + self._batch_size]
            inputs = self._inputs([request.text.join(self._template(request, start)) for request in batch], batch)
            output = self._model.generate(
                **inputs,
                max_new_tokens=most,
                do_sample=False,
                stopping_criteria=[never_done],
                output_logits=True,
                return_dict_in_generate=True,
            )
            tokens = output.sequences[:, -len(output.logits) :].tolist()
            yield from zip(tokens, output.logits[0].float().cpu(), strict=True)

    def _template(self, request: Request, start: str) -> tuple[str, str]:
        """The model's chat template before and after the request's text."""
        content = [*({"type": "image"} for _ in request.images), {"type": "text", "text": _TEXT}]
        chat = self._processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        before, after = chat.split(_TEXT)
        if after.rstrip().endswith("<think>"):
            after += "\n</think>\n\n"
        return before, after + (f" {start}" if start and not after[-1:].isspace() else start)

    def _inputs(self, texts: list[str], requests: Sequence[Request]) -> Any:
        images = [[Image.fromarray(pixels) for pixels in request.images] for request in requests]
        has_start = bool(self._tokenizer.bos_token) and texts[0].startswith(self._tokenizer.bos_token)
        inputs = self._processor(
            text=texts,
            images=images if any(images) else None,
            padding=True,
            add_special_tokens=not has_start,
            return_tensors="pt",
        )
        return inputs.to(self._model.device, self._model.dtype)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with self._lock, exclusive(self._device), torch.no_grad():
                yield
        except torch.OutOfMemoryError as error:
            raise SlideBankError(f"{self._name} does not fit in memory; use a smaller model or a server.") from error
        except (RuntimeError, ValueError, IndexError) as error:
            raise SlideBankError(f"{self._name} failed: {' '.join(str(error).split())[:200]}") from error
