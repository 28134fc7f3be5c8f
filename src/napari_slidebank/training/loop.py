"""What every fit of a network shares: the weights that it starts from, and one loop that saves as it goes."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from torch import nn

from ..core.errors import SlideBankError
from ..core.files import replacing
from ..core.progress import Monitor, Notice
from ..models.devices import best_device
from ..models.hub import explain_failure
from ..models.trunk import Trunk

WARM_UP_STEPS, SAVE_EVERY = 100, 100
COOLING_SHARE = 0.4  # of the steps, over which the learning rate falls to nothing
FROZEN_STAGES = 2  # of a trunk; they hold only edges and colors, and take a third of the time to train
TRUNK = "timm/mobilenetv3_large_100.ra_in1k"
# Our names for its layers.
STEM = {"conv_stem": "stem.0", "bn1": "stem.1"}
FIRST_UNITS = {"conv_dw": "filter.0", "bn1": "filter.1", "conv_pw": "narrow.0", "bn2": "narrow.1"}
UNITS = {"conv_pw": "widen.0", "bn1": "widen.1", "conv_dw": "filter.0", "bn2": "filter.1"}
UNITS |= {"conv_pwl": "narrow.0", "bn3": "narrow.1", "se.conv_reduce": "gate.reduce", "se.conv_expand": "gate.expand"}


def pretrained_trunk() -> Trunk:
    """With ImageNet's weights."""
    try:
        published = safetensors.torch.load_file(hf_hub_download(TRUNK, "model.safetensors"))
    except OSError as error:
        raise SlideBankError(explain_failure(TRUNK, error)) from error
    net, renamed = Trunk(), {_our_name(name): values for name, values in published.items()}
    net.load_state_dict({name: renamed[name] for name in net.state_dict()})
    return net


def _our_name(name: str) -> str:
    module, _, tensor = name.rpartition(".")
    if not module.startswith("blocks"):
        return f"{STEM.get(module)}.{tensor}"
    _, stage, block, unit = module.split(".", 3)
    return f"stages.{stage}.{block}.{(FIRST_UNITS if stage == '0' else UNITS).get(unit)}.{tensor}"


def as_batch(crops: Iterable[Sequence[NDArray[Any]]]) -> list[torch.Tensor]:
    """Each part of the crops, stacked on the device."""
    return [torch.tensor(np.stack(part), device=best_device()) for part in zip(*crops, strict=True)]


class SavedFit:
    """A fit's file, which no fit of other data may go on from: it could have seen the patients now held out."""

    def __init__(self, path: Path, data: Iterable[NDArray[Any]]) -> None:
        self.path, self._checksums = path, [zlib.crc32(np.ascontiguousarray(array).data) for array in data]

    def write(self, **parts: object) -> None:
        with replacing(self.path, own=True) as scratch:
            torch.save(parts | {"data": self._checksums}, scratch)

    def read(self) -> dict[str, Any]:
        """Empty where nothing is saved yet."""
        if not self.path.exists():
            return {}
        try:
            saved = dict(torch.load(self.path, map_location="cpu", weights_only=True))
        except Exception as error:  # a damaged file can fail anywhere inside torch
            raise SlideBankError(f"{self.path} is damaged; move it away.") from error
        if saved.get("data") != self._checksums:
            raise SlideBankError(f"{self.path} is from a fit of other data; move it away, or choose another --out.")
        return saved


def train(
    net: nn.Module,
    rates: Sequence[tuple[Iterable[nn.Parameter], float]],
    losses: Callable[[range], Iterator[torch.Tensor]],
    steps: int,
    checkpoint: SavedFit,
    monitor: Monitor,
    *,
    max_norm: float,
) -> None:
    """`rates` gives each group of parameters its peak learning rate. `losses` yields one for each step still to do."""
    net.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW([{"params": list(group)} for group, _ in rates], weight_decay=0.05, fused=True)
    if saved := checkpoint.read():
        net.load_state_dict(saved["net"])
        optimizer.load_state_dict(saved["optimizer"])
        monitor.emit(Notice(f"Resuming after step {saved['step']} of {steps}, from {checkpoint.path.name}."))
    remaining, recent = range(saved.get("step", 0), steps), []
    for step, loss in zip(remaining, losses(remaining), strict=False):
        monitor.step("Fitting the network", step, steps)
        for group, (_, rate) in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (COOLING_SHARE * steps))
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(net.parameters(), max_norm)
        optimizer.step()
        recent.append(loss.detach())  # reading it now would hold up a GPU
        if (done := step + 1) % SAVE_EVERY == 0 or done == steps:
            checkpoint.write(net=net.state_dict(), optimizer=optimizer.state_dict(), step=done)
            monitor.emit(Notice(f"Step {done} of {steps}: loss {torch.stack(recent).mean():.3f}"))
            recent.clear()
    net.eval()
