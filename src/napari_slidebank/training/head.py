"""From a recipe to a finished head: the network, what is familiar to it, and what its cross-validation earns it."""

import hashlib
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from ..core.head_file import HeadFile, NetworkCard
from ..core.progress import Monitor
from ..models.embedding import Embedding
from ..models.network import look
from ..models.novelty import Novelty
from ..models.runtime import Floats, load_run
from ..tissue.network import NetworkMapper
from .calibrating import calibrate, sections_of, sides
from .folds import FINAL, Fitted, fit_folds, fitted_tiles
from .image_sets import set_tiles
from .labelled_fields import field_tiles
from .labels import CLASSES, OTHER, PATTERNS, TUMOR, Tiles
from .loop import TRUNK
from .operating_points import LEAST_FIELDS, Predictions, class_points, pattern_points
from .recipe import Recipe

EMBEDDED_BYTES, FIRST_SPREAD = 24, 40  # for each square; the standard deviation of the first
FAMILIAR_TILES, PROTOTYPES = 1200, 64
FAMILIAR_SHARE, NOVELTY_MARGIN = 0.999, 1.1  # tissue of another organ must stay familiar; only what is no tissue not


def read_tiles(recipe: Recipe, root: Path, monitor: Monitor) -> Tiles:
    recipe.check_data(root)
    monitor.step("Reading the labelled tiles")
    fields = field_tiles(root / recipe.fields.labels, root / recipe.fields.pictures)
    return Tiles.of(chain(fields, *(set_tiles(images, root) for images in recipe.sets)))


def fit_network_head(recipe: Recipe, tiles: Tiles, folder: Path, monitor: Monitor) -> HeadFile:
    """`folder` gets a head for each fold too, whose thresholds are chosen on the other folds."""
    folds = np.array([recipe.fold_of(organ) for organ in tiles.organ])
    unscored = np.zeros((len(folds), len(CLASSES)))
    for fold in recipe.folds:  # now, and not after hours of fitting
        if min(len({one.case for one in side}) for side in sides(sections_of(tiles, unscored, folds != fold))) < 2:
            raise SlideBankError(
                f"For thresholds, the organs outside fold {fold} need two cancers, "
                f"and two benign cases with {LEAST_FIELDS} labelled fields each."
            )
    fits = fit_folds(recipe, tiles, folder, monitor)
    table = out_of_fold(recipe, tiles, folds, fits)
    for fold in recipe.folds:
        monitor.step(f"Finishing the head of fold {fold}")
        (folder / f"{fold}.safetensors").write_bytes(_head(recipe, tiles, fold, fits[fold], table).data)
    return _head(recipe, tiles, FINAL, fits[FINAL], table)


def out_of_fold(recipe: Recipe, tiles: Tiles, folds: NDArray[np.str_], fits: dict[str, Fitted]) -> Predictions:
    probabilities, logits = np.zeros((len(folds), len(CLASSES))), np.zeros((len(folds), len(PATTERNS)))
    for fold in recipe.folds:
        own = folds == fold
        among = own[~fitted_tiles(recipe, tiles, fold)]
        probabilities[own], logits[own] = fits[fold].probabilities[among], fits[fold].pattern_logits[among]
    shares = np.where(tiles.shares.any(axis=1, keepdims=True), tiles.shares[:, :-1], np.nan)
    for index in (TUMOR, OTHER):  # a benign neoplasm may be drawn as either
        shares[tiles.shares[:, -1] > 0, index] = np.nan
    return Predictions(tiles.scan, tiles.case, folds, shares, probabilities, tiles.patterns, logits)


def _head(recipe: Recipe, tiles: Tiles, fold: str, fit: Fitted, table: Predictions) -> HeadFile:
    fitted, others = fitted_tiles(recipe, tiles, fold), table.fold != fold
    sample = np.random.default_rng(0).permutation(np.flatnonzero(fitted))[:FAMILIAR_TILES]
    parts, limit = _fit_features(fit, tiles.pixels[sample])
    weights = {f"{part}.{name}": one.astype(np.float16, "C") for part in parts for name, one in parts[part].items()}
    labelled = Predictions(*(column[others & tiles.shares.any(axis=1)] for column in table))
    card = NetworkCard(
        encoder=TRUNK,
        classes=list(CLASSES),
        patterns=list(PATTERNS),
        feature_space=f"tissue network {hashlib.sha256(safetensors.numpy.save(weights)).hexdigest()[:8]}",
        novelty_limit=limit,
        calibration=calibrate(sections_of(tiles, table.probabilities, others)),
        points=class_points(labelled, CLASSES),
        pattern_points=pattern_points(labelled, PATTERNS),
        fitted_on=sorted(set(tiles.case[fitted].tolist())),
        held_out=sorted(set(tiles.case[~fitted].tolist())),
        **recipe.model_dump(include={"tested_organs", "caveats"}),
        credits=[one for one in dict.fromkeys([recipe.fields.credit, *(one.credit for one in recipe.sets)]) if one],
    )
    return HeadFile.of(weights, card)


def _fit_features(fit: Fitted, pixels: Pixels) -> tuple[dict[str, dict[str, NDArray[np.floating]]], float]:
    """The head's parts, and the limit of novelty. That comes from spots set aside, since fitted ones lie too near."""
    run, spots, squares = load_run("tissue", fit.weights), [], []
    for tile in pixels:
        seen = look(run, tile, NetworkMapper.margin_px, NetworkMapper.spot_px)
        spots.append(seen.features.reshape(-1, seen.features.shape[-1]))
        squares.append(seen.fine[::4, ::4].reshape(-1, seen.fine.shape[-1]))
    fitted, aside = np.split(features := np.concatenate(spots), [len(features) * 9 // 10])
    novelty, embedding = _fit_novelty(fitted), _fit_embedding(np.concatenate(squares))
    limit = round(NOVELTY_MARGIN * float(np.quantile(novelty.distances(aside), FAMILIAR_SHARE)), 2)
    return {"net": dict(fit.weights), "novelty": novelty._asdict(), "embedding": embedding._asdict()}, limit


def _fit_novelty(features: Floats) -> Novelty:
    variances, axes = np.linalg.eigh(np.cov(features.T))
    whitening = (axes / np.sqrt(variances + 0.01 * variances.mean())).astype(np.float32)
    clusters = KMeans(PROTOTYPES, n_init=1, max_iter=30, random_state=0).fit(features @ whitening)
    return Novelty(whitening, clusters.cluster_centers_)


def _fit_embedding(fine: Floats) -> Embedding:
    """The main directions of the standardized features."""
    mean, scale = fine.mean(axis=0), fine.std(axis=0) + 1e-6
    variances, axes = np.linalg.eigh(np.cov(((fine - mean) / scale).T))
    weight = axes[:, ::-1][:, :EMBEDDED_BYTES] / scale[:, None] * FIRST_SPREAD / np.sqrt(variances[-1])
    return Embedding(weight.astype(np.float32), (-mean @ weight).astype(np.float32))
