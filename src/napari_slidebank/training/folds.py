"""The tissue network's fits: one for each fold of a cross-validation, and the final one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray

from ..core.boxes import Pixels
from ..core.progress import Monitor, Notice
from ..models.runtime import Floats
from ..models.tissue_net import TissueNet
from ..models.trunk import folded, weights_of
from .labels import CLASSES, FIELDS, PATTERNS, Tiles
from .loop import FROZEN_STAGES, SavedFit, pretrained_trunk, train
from .losses import field_logits, loss_of
from .recipe import Recipe
from .sampling import Blends, chances

RAMP = 1 / 3  # the terms that trust a new network's own map come in over this share of the steps
PAIRED_FROM = 0.55  # of the steps; until then each tile has one view, so that the fit sees twice as many
BLENDED = 0.18  # of the tiles
RARE = -3.0  # the logit that each pattern starts from
FINAL = "final"
CHUNK = 16  # tiles that are mapped at once


def fit_network(
    recipe: Recipe,
    tiles: Tiles,
    fitted: NDArray[np.bool_],
    start: dict[str, torch.Tensor] | None,
    checkpoint: SavedFit,
    monitor: Monitor,
) -> TissueNet:
    """On the tiles marked as `fitted`: a fold from ImageNet's weights, or the final network from a fold's."""
    torch.manual_seed(0)
    net, steps = TissueNet(len(CLASSES), len(PATTERNS)), recipe.steps if start else recipe.fold_steps
    rare = {"patterns.bias": torch.full([len(PATTERNS)], RARE)}
    net.load_state_dict(start or net.state_dict() | pretrained_trunk().state_dict() | rare)
    for frozen in (net.stem, *net.stages[:FROZEN_STAGES]):
        frozen.requires_grad_(False).eval()
    weights = {FIELDS: recipe.fields.weight} | {images.name: images.weight for images in recipe.sets}
    odds = chances(tiles, fitted, weights)
    blends = Blends(tiles, odds)

    def losses(remaining: range) -> Iterator[torch.Tensor]:
        for step in remaining:
            torch.manual_seed(step)
            rng, paired = np.random.default_rng([steps, step]), step >= PAIRED_FROM * steps
            rows = rng.choice(len(odds), recipe.batch * (1 if paired else 2), p=odds)
            batch = [blends.draw(rng) if blends and rng.random() < BLENDED else tiles.at(row) for row in rows]
            if blends:
                batch[:4] = blends.expanse(rng, len(batch[:4]))
            trust = 1 if start else min(step / (RAMP * steps), 1)
            yield loss_of(net, Tiles.of(batch * 2 if paired else batch), trust, paired=paired)

    train(net, [(net.parameters(), recipe.learning_rate)], losses, steps, checkpoint, monitor, max_norm=3)
    return net


class Fitted(NamedTuple):
    weights: dict[str, NDArray[np.float16]]
    probabilities: Floats  # for each tile that was left out, the mean over its field
    pattern_logits: Floats


def fitted_tiles(recipe: Recipe, tiles: Tiles, fold: str) -> NDArray[np.bool_]:
    cases = [case for case in np.unique(tiles.case) if recipe.is_fitted(case)]
    return np.isin(tiles.case, cases) & ~np.isin(tiles.organ, recipe.folds.get(fold, []))


@torch.no_grad()
def predict(net: torch.nn.Module, pixels: Pixels) -> tuple[torch.Tensor, torch.Tensor]:
    """Each tile's mean probabilities and its patterns' logits, over its field."""
    device, probabilities, logits = next(net.parameters()).device, [], []
    for tiles in torch.from_numpy(pixels).split(CHUNK):
        output = net(tiles.to(device))
        classes, patterns = output.classes[..., 2:-2, 2:-2], output.patterns[..., 1:-1, 1:-1]  # less the 16 µm rim
        probabilities.append(classes.softmax(dim=1).mean(dim=(2, 3)))
        logits.append(field_logits(patterns, torch.ones_like(patterns)))
    return torch.cat(probabilities).cpu(), torch.cat(logits).cpu()


def fit_folds(recipe: Recipe, tiles: Tiles, folder: Path, monitor: Monitor) -> dict[str, Fitted]:
    """A fit that is finished is read from `folder`. The final one goes on from the first fold's network."""
    folder.mkdir(exist_ok=True)
    fits, first_net = {}, None
    for fold in (*recipe.folds, FINAL):
        fitted = fitted_tiles(recipe, tiles, fold)
        data = fitted, tiles.case, tiles.allowed, tiles.shares, tiles.patterns
        finished, checkpoint = (SavedFit(folder / f"{fold}.{kind}", data) for kind in ("fitted", "checkpoint"))
        if not finished.path.exists():
            monitor.emit(Notice(f"Fit {fold}: {fitted.sum()} tiles."))
            net = fit_network(recipe, tiles, fitted, first_net if fold == FINAL else None, checkpoint, monitor)
            finished.write(net=net.state_dict(), predictions=predict(net, tiles.pixels[~fitted]))
            checkpoint.path.unlink()
        saved, net = finished.read(), TissueNet(len(CLASSES), len(PATTERNS))
        net.load_state_dict(saved["net"])
        weights = safetensors.numpy.load(weights_of(folded(net)))
        fits[fold] = Fitted(weights, *(one.numpy() for one in saved["predictions"]))
        first_net = first_net or saved["net"]
    return fits
