"""The tissue network, loaded and ready to map."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from scipy.special import softmax

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .devices import best_device, loaded_once
from .embedding import Embedding
from .novelty import Novelty
from .runtime import Floats, Run, load_run, with_onnx

DAMAGED = "The head's weights are damaged or cut off."
MOST_LOGIT = 30
SPOT_PX, MARGIN_PX = 64, 32
PIECE_SPOTS = 6  # on a processor, so that the activations stay in its cache, and glass is passed over


def part_of(head: bytes, name: str) -> dict[str, Floats]:
    weights = safetensors.numpy.load(head).items()
    return {key.removeprefix(f"{name}."): one.astype(np.float32) for key, one in weights if key.startswith(f"{name}.")}


class Seen(NamedTuple):
    """Each is rows x columns x channels. The network of head format 2 gives no channels of the last two."""

    probabilities: Floats  # by square
    features: Floats  # by spot
    patterns: Floats  # by spot: the log of the mean odds of its squares
    fine: Floats  # by square


def look(run: Run, pixels: Pixels, margin_px: int, spot_px: int) -> Seen:
    """The network's output for an image of whole spots, without its margin."""

    def inner(output: Floats) -> Floats:
        rim = margin_px * output.shape[2] // len(pixels)
        return output[0, :, rim : output.shape[2] - rim, rim : output.shape[3] - rim]

    def by_spot(planes: Floats) -> Floats:
        rows, cols = ((side - 2 * margin_px) // spot_px for side in pixels.shape[:2])
        side = planes.shape[1] // rows
        sums = planes.reshape(len(planes), rows, side, cols * side).sum(axis=2)
        return np.asarray(sums.reshape(len(planes), rows, cols, side) @ np.full(side, side**-2, np.float32))

    outputs = [inner(output) for output in run(pixels[None])]
    if len(outputs) == 2:
        outputs = [outputs[0], outputs[1][:0], outputs[1], outputs[0][:0]]
    logits, patterns, features, fine = outputs
    odds = by_spot(np.exp(patterns.clip(-MOST_LOGIT, MOST_LOGIT)))
    return Seen(*(one.transpose(1, 2, 0) for one in (softmax(logits, axis=0), by_spot(features), np.log(odds), fine)))


@dataclass(frozen=True)
class Network:
    run: Run
    device: str
    novelty: Novelty
    embedding: Embedding | None
    is_coarse: bool  # the network of head format 2


@loaded_once
def load_network(head: bytes, classes: int) -> Network:
    try:
        net, novelty = part_of(head, "net"), Novelty(**part_of(head, "novelty"))
        if len(net["classify.bias"]) != classes:
            raise ValueError("its card lists other classes")
        if "patterns.bias" not in net:  # only its graph is kept, so no GPU runs it
            return Network(with_onnx("coarse", net), "cpu", novelty, None, is_coarse=True)
        embedding = Embedding(**part) if (part := part_of(head, "embedding")) else None
        run = load_run("tissue", net, PIECE_SPOTS * SPOT_PX + 2 * MARGIN_PX)
        return Network(run, best_device(), novelty, embedding, is_coarse=False)
    except (ImportError, SlideBankError):
        raise
    except Exception as error:  # safetensors, torch and ONNX Runtime each raise their own kinds
        raise SlideBankError(DAMAGED) from error
