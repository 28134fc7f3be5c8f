"""What the tissue network's fit minimizes: its distance from the labels, and from its own map of another view.

Maps are tiles x channels x rows x columns in the tile's own frame; weights have 1 channel.
"""

import numpy as np
import torch
from torch.nn import functional

from ..models.tissue_net import TissueNet
from .labels import CLASSES, FIELD, OTHER, SIDE, TUMOR, Tiles
from .views import view_of

TARGET_WEIGHT, PATTERN_WEIGHT = 0.4, 0.3
DOUBT = 0.01  # that a label is wrong, which bounds what a wrong one can cost
SHARPENING = 0.6  # the temperature of a target
ROUNDING = 0.02  # shares are given in tenths, so small differences mean nothing
MOST_SHIFT = 3.0  # of a logit, toward a field's shares


def allowed_classes(bits: torch.Tensor) -> torch.Tensor:
    """Where there is no label, every class is allowed."""
    shifts = torch.arange(len(CLASSES), device=bits.device).view(1, -1, 1, 1)
    return ((bits[:, None] >> shifts) & 1).bool() | (bits[:, None] == 0)


def mean_over(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (values * weights).sum(dim=(2, 3)) / weights.sum(dim=(2, 3)).clamp(min=1)


def _cost(probability: torch.Tensor) -> torch.Tensor:
    return -(probability * (1 - DOUBT) + DOUBT / len(CLASSES)).log()


def partial_label_loss(probabilities: torch.Tensor, allowed: torch.Tensor, seen: torch.Tensor) -> torch.Tensor:
    """A label that allows several classes costs the log of their summed probability."""
    return mean_over(_cost((probabilities * allowed).sum(dim=1, keepdim=True)), seen).mean()


def share_loss(probabilities: torch.Tensor, shares: torch.Tensor, field: torch.Tensor) -> torch.Tensor:
    """The cross-entropy of a field's mean probabilities. A benign neoplasm may be drawn as tumor or as other."""
    found = mean_over(probabilities, field)
    found = torch.cat([found, (found[:, TUMOR] + found[:, OTHER])[:, None]], 1)
    return (shares * _cost(found)).sum(dim=1).mean()


def target_from(logits: torch.Tensor, allowed: torch.Tensor, shares: torch.Tensor, field: torch.Tensor) -> torch.Tensor:
    """A sharper map that obeys the labels, with each class shifted toward its share by Sinkhorn's iteration.

    Shares alone would be met as well by a map that gives every pixel the field's mixture.
    """
    logits = logits / SHARPENING - 30 * ~allowed
    known, shift = shares.any(dim=1, keepdim=True), torch.zeros_like(shares[:, :-1])
    for _ in range(6):
        found = mean_over((logits + shift[..., None, None]).softmax(dim=1), field)
        as_tumor = found[:, TUMOR] / (found[:, TUMOR] + found[:, OTHER] + 1e-6)
        wanted = shares[:, :-1].clone()
        wanted[:, TUMOR] += shares[:, -1] * as_tumor
        wanted[:, OTHER] += shares[:, -1] * (1 - as_tumor)
        shift = (shift + 1.5 * known * ((wanted + ROUNDING) / (found + ROUNDING)).log()).clamp(-MOST_SHIFT, MOST_SHIFT)
    return (logits + shift[..., None, None]).softmax(dim=1)


def target_loss(logs: torch.Tensor, target: torch.Tensor, seen: torch.Tensor) -> torch.Tensor:
    return mean_over(-(target * logs).sum(dim=1, keepdim=True), seen).mean()


def disagreement(logs: torch.Tensor, other_logs: torch.Tensor, seen_by_both: torch.Tensor) -> torch.Tensor:
    """Half the symmetric Kullback-Leibler divergence between two views."""
    divergence = ((logs.exp() - other_logs.exp()) * (logs - other_logs)).sum(dim=1, keepdim=True)
    return mean_over(divergence, seen_by_both).mean() / 2


def pattern_loss(logits: torch.Tensor, patterns: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    costs = functional.binary_cross_entropy_with_logits(logits, patterns.float(), reduction="none")
    return (costs.sum(dim=1) * known).mean()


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
    view, allowed = view_of(pixels), allowed_classes(bits)
    class_logits, pattern_logits = in_mosaics(net, view.pixels)
    logs, seen = view.on_tile(class_logits, SIDE).log_softmax(dim=1), view.on_tile(view.own, SIDE, "zeros")
    field = torch.zeros_like(seen[:1])
    field[FIELD] = 1
    other, other_seen = (one.roll(len(pixels) // 2 if paired else 0, dims=0) for one in (logs, seen))
    guide = (logs * seen + other * other_seen).detach() / (seen + other_seen).clamp(min=1e-3)
    target = target_from(guide, allowed, shares, field * torch.maximum(seen, other_seen))
    found = field_logits(view.on_tile(pattern_logits, SIDE // 4), functional.avg_pool2d(seen * field, 4))
    return (
        partial_label_loss(logs.exp(), allowed, seen)
        + share_loss(logs.exp(), shares, seen * field)
        + PATTERN_WEIGHT * pattern_loss(found, patterns, shares.any(dim=1))
        + trust * TARGET_WEIGHT * target_loss(logs, target, seen)
        + trust * disagreement(logs, other, seen * other_seen)
    )
