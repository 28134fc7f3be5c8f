"""A test of a model's set-up. It shows the model plain colors, and no tissue."""

import time
from typing import Any

import numpy as np

from ...core.progress import Monitor
from ...core.scales import PATCH_PX
from .chat import Request
from .loading import language_model
from .presets import warning_about
from .prompts import LETTERS, prompt

COLORS = {"Red": (220, 0, 0), "Blue": (0, 0, 220)}


def try_model(name: str, url: str | None, monitor: Monitor, *, trust_remote_code: bool = False) -> dict[str, Any]:
    """One that cannot be loaded or reached, or that refuses images, raises with the cause."""
    model, letters = language_model(name, url, monitor, trust_remote_code=trust_remote_code), LETTERS[: len(COLORS)]
    text = prompt("trial", options=zip(letters, COLORS, strict=True))
    requests = [Request(text, [np.full((PATCH_PX, PATCH_PX, 3), color, np.uint8)]) for color in COLORS.values()]
    monitor.step("Asking the model")
    started = time.perf_counter()
    choices = model.choose_each(requests, letters)
    seconds = round((time.perf_counter() - started) / len(requests), 2)
    sees = all(one.probabilities and one.probabilities[index] > 0.5 for index, one in enumerate(choices))
    is_read, is_hard = all(one.probabilities for one in choices), any(one.hard for one in choices)
    if sees:
        verdict = "It works: it told a red image from a blue one."
    elif is_read:
        verdict = "It did not tell red from blue, so it may not see images."
    else:
        verdict = "Its replies named no option, so try another model."
    votes = "It gives no probabilities, so each vote will be all or nothing." if is_hard else ""
    sentences = f"{model.name} replied in {seconds:g} s an image.", verdict, votes, warning_about(model.name)
    return {
        "model": model.name,
        "sees_images": sees,
        "gives_probabilities": is_read and not is_hard,
        "seconds": seconds,
        "summary": " ".join(filter(None, sentences)),
    }
