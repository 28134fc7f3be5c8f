"""Fitting a lab's own classes: a logistic regression on the shipped network's features, or on an encoder's."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from PIL import Image
from sklearn.linear_model import LogisticRegression

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from ..core.head_file import HeadFile, LabCard, NetworkCard
from ..core.progress import Monitor
from ..models.runtime import Floats
from ..models.threads import in_parallel
from ..tissue.lab import TILE_SPOTS, SpotFeatures
from ..tissue.network import NetworkMapper
from ..vocabulary import load_ontology
from .augment import rescan, restain, turned
from .images import check_held_out, class_folders, class_named, image_files, read_tile, tile_patient

SPOTS = 4000
SCALE_SPREAD = 0.1  # as a log
Tiles = dict[str, dict[str, list[Path]]]  # by class, then by patient


def list_tiles(root: Path, held_out: Collection[str]) -> Tiles:
    """Glass is passed over, since the network finds it."""
    if not root.is_dir():
        raise SlideBankError(f"There is no folder at {root}.")
    ontology, tiles = load_ontology(), defaultdict[str, dict[str, list[Path]]](dict)
    folders = {
        root / folder: name for folder in class_folders(root) if (name := class_named(ontology, folder)) != "glass"
    }
    if len(set(folders.values())) < 2:
        raise SlideBankError(f"{root} needs a folder of tiles for each of at least two classes of tissue.")
    for folder, name in folders.items():
        for file in image_files(folder):
            tiles[name].setdefault(tile_patient(file), []).append(file)
    check_held_out(held_out, (patient for patients in tiles.values() for patient in patients))
    for name, patients in tiles.items():
        tiles[name] = {patient: files for patient, files in patients.items() if patient not in held_out}
        if not tiles[name]:
            raise SlideBankError(f"Every tile of {name} is held out, so there is nothing to fit it on.")
    return dict(sorted(tiles.items()))


def fit_lab_head(
    root: Path, mpp: float, encoder: str | None, spots: int, held_out: Collection[str], monitor: Monitor
) -> HeadFile:
    """The file holds the network too, so that it maps the same when a later release ships another."""
    tiles, shipped = list_tiles(root, held_out), HeadFile.read()
    base = shipped.card
    assert isinstance(base, NetworkCard)
    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).absolute())
    features = SpotFeatures(NetworkMapper(base.classes, shipped.data, base.novelty_limit), encoder)
    by_class = [list(patients.values()) for patients in tiles.values()]

    def draw(index: int) -> Floats:
        """By class, then by patient, so that no large folder or patient drowns the rest."""
        rng, patients = np.random.default_rng(index), by_class[index % len(by_class)]
        files = patients[rng.integers(len(patients))]
        tile = read_tile(files[rng.integers(len(files))], mpp, LabCard.map.spot_um)
        side = TILE_SPOTS * features.spot_px + 2 * features.margin_px
        crop = _random_crop(tile, side * LabCard.map.spot_um / features.spot_px / mpp, side, rng)
        return features(rescan(restain(crop, rng), side, rng), np.ones((TILE_SPOTS, TILE_SPOTS), bool))[1]

    count, drawn = max(spots // TILE_SPOTS**2, len(tiles)), []
    for one in in_parallel(draw, range(count)):
        drawn.append(one)
        monitor.step("Reading the tiles", len(drawn), count)
    card = LabCard(
        encoder=encoder or base.encoder,
        encoder_checksum=features.encoder.checksum if features.encoder else None,
        classes=[*tiles, "glass"],
        network_classes=base.classes,
        fitted_on=sorted(set(base.fitted_on).union(*tiles.values()) - {""}),
        held_out=sorted(held_out),
        **base.model_dump(include={"feature_space", "novelty_limit", "credits", "patterns"}),
    )
    classifier = _fit_classifier(np.concatenate(drawn), np.repeat(np.arange(count) % len(tiles), TILE_SPOTS**2))
    return HeadFile.of(safetensors.numpy.load(shipped.data) | classifier, card)


def _random_crop(tile: Pixels, across: float, side: int, rng: np.random.Generator) -> Pixels:
    """About `across` pixels of a tile, turned and resized. A smaller tile is mirrored outward."""
    size = round(across * np.exp(rng.normal(0, SCALE_SPREAD)))
    padding = [(max(size - length + 1, 0) // 2,) * 2 for length in tile.shape[:2]]
    tile = np.pad(tile, [*padding, (0, 0)], "symmetric")
    top, left = (rng.integers(length - size + 1) for length in tile.shape[:2])
    crop = turned(tile[top : top + size, left : left + size], rng)
    return np.asarray(Image.fromarray(crop).resize((side, side)))


def _fit_classifier(features: Floats, labels: NDArray[np.int_]) -> dict[str, Floats]:
    """On features that are standardized to about unit length. That scaling is folded into the weights."""
    mean, scale = features.mean(axis=0), (features.std(axis=0) + 1e-6) * np.sqrt(features.shape[1])
    model = LogisticRegression(max_iter=500).fit((features - mean) / scale, labels)
    weight, bias = model.coef_ / scale, model.intercept_ - model.coef_ @ (mean / scale)
    if len(bias) == 1:  # of two classes, scikit-learn gives only the second's logit
        weight, bias = np.pad(weight, ((1, 0), (0, 0))), np.pad(bias, (1, 0))
    return {"classifier.weight": weight.astype(np.float32), "classifier.bias": bias.astype(np.float32)}
