"""One fit of the tissue network, to the labels and to its own map of another view of the same tile."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ..core.progress import Monitor
from ..models.devices import best_device
from ..models.tissue_net import TissueNet
from . import losses
from .blends import Blends
from .labels import CLASSES, PATTERNS
from .loop import FROZEN_STAGES, train
from .pretrained import pretrained_trunk
from .recipe import Recipe
from .tiles import FIELD, FIELDS, SIDE, Tiles, chances
from .views import view_of

TARGET_WEIGHT, PATTERN_WEIGHT = 0.4, 0.3
RAMP = 1 / 3  # the terms that trust a new network's own map come in over this share of the steps
PAIRED_FROM = 0.55  # of the steps; until then each tile has one view, so that the fit sees twice as many
BLENDED = 0.18  # of the tiles
RARE = -3.0  # the logit that each pattern starts from


def in_mosaics(net: TissueNet, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The logits of classes and patterns. Views go four to an image, so the network learns to ignore far tissue.

    The first four stay together, since they may be an expanse of one tissue.
    """
    order, side = torch.cat([torch.arange(4), 4 + torch.randperm(len(pixels) - 4)]).to(pixels.device), pixels.shape[1]
    output = net(pixels[order].view(-1, 2, 2, side, side, 3).transpose(2, 3).reshape(-1, 2 * side, 2 * side, 3))
    classes, patterns = (
        one.unflatten(3, (2, -1)).unflatten(2, (2, -1)).permute(0, 2, 4, 1, 3, 5).flatten(0, 2)[order.argsort()]
        for one in (output.classes, output.patterns)
    )
    return classes, patterns


def field_logits(logits: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Of a field's patterns: the log of the mean odds, so that one small nerve or vessel is enough."""
    weights = weights + 1e-6
    return (logits + (weights / weights.sum(dim=(2, 3), keepdim=True)).log()).logsumexp(dim=(2, 3))


def loss_of(net: TissueNet, batch: Tiles, trust: float, *, paired: bool) -> torch.Tensor:
    """Over a view of each tile; if `paired`, the second half repeats the first. `trust` weighs the network's map."""
    device = next(net.parameters()).device
    columns = batch.pixels, batch.allowed.astype(np.int16), batch.shares, batch.patterns
    pixels, bits, shares, patterns = (torch.tensor(column, device=device) for column in columns)
    view, allowed = view_of(pixels), losses.allowed_classes(bits)
    class_logits, pattern_logits = in_mosaics(net, view.pixels)
    logs, seen = view.on_tile(class_logits, SIDE).log_softmax(dim=1), view.on_tile(view.own, SIDE, "zeros")
    field = torch.zeros_like(seen[:1])
    field[FIELD] = 1
    other, other_seen = (one.roll(len(pixels) // 2 if paired else 0, dims=0) for one in (logs, seen))
    guide = (logs * seen + other * other_seen).detach() / (seen + other_seen).clamp(min=1e-3)
    target = losses.target_from(guide, allowed, shares, field * torch.maximum(seen, other_seen))
    found = field_logits(view.on_tile(pattern_logits, SIDE // 4), functional.avg_pool2d(seen * field, 4))
    return (
        losses.partial_label_loss(logs.exp(), allowed, seen)
        + losses.share_loss(logs.exp(), shares, seen * field)
        + PATTERN_WEIGHT * losses.pattern_loss(found, patterns, shares.any(dim=1))
        + trust * TARGET_WEIGHT * losses.target_loss(logs, target, seen)
        + trust * losses.disagreement(logs, other, seen * other_seen)
    )


def fit_network(
    recipe: Recipe,
    tiles: Tiles,
    fitted: NDArray[np.bool_],
    start: dict[str, torch.Tensor] | None,
    checkpoint: Path,
    monitor: Monitor,
) -> TissueNet:
    """On the tiles marked as `fitted`: a fold from ImageNet's weights, or the final network from a fold's."""
    torch.manual_seed(0)
    net, steps = TissueNet(len(CLASSES), len(PATTERNS)), recipe.steps if start else recipe.fold_steps
    rare = {"patterns.bias": torch.full([len(PATTERNS)], RARE)}
    net.load_state_dict(start or net.state_dict() | pretrained_trunk().state_dict() | rare)
    net.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    for frozen in (net.stem, *net.stages[:FROZEN_STAGES]):
        frozen.requires_grad_(False).eval()
    weights = {FIELDS: recipe.fields.weight} | {images.name: images.weight for images in recipe.sets}
    odds = chances(tiles, fitted, weights)
    blends = Blends(tiles, odds)

    def step_losses(remaining: range) -> Iterator[torch.Tensor]:
        for step in remaining:
            torch.manual_seed(step)
            rng, paired = np.random.default_rng([steps, step]), step >= PAIRED_FROM * steps
            rows = rng.choice(len(odds), recipe.batch * (1 if paired else 2), p=odds)
            batch = [blends.draw(rng) if blends and rng.random() < BLENDED else tiles.at(row) for row in rows]
            if blends:
                batch[:4] = blends.expanse(rng, len(batch[:4]))
            trust = 1 if start else min(step / (RAMP * steps), 1)
            yield loss_of(net, Tiles.of(batch * 2 if paired else batch), trust, paired=paired)

    train(net, [(net.parameters(), recipe.learning_rate)], step_losses, steps, checkpoint, monitor, max_norm=3)
    return net.eval()
