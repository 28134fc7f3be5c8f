"""The labelled data that several benchmarks read."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from napari_slidebank.training.labelled_fields import read_scans
from napari_slidebank.training.recipe import read_recipe

LABELS = Path(__file__).parents[1] / "labels"
LEAST_TUMOR = 0.05  # of an image that counts as a cancer
LUNG_TUMOR, LUNG_BACKGROUND = 0, 3  # in its masks


class LungField(NamedTuple):
    """Of WSSS4LUAD, at 1 µm/px. No network was fitted on it."""

    file: Path
    tumor: np.ndarray
    other: np.ndarray  # tissue that is not tumor

    @property
    def is_cancer(self):
        return self.tumor.mean() >= LEAST_TUMOR


def lung_fields(data):
    fields = []
    for file in sorted((data / "regions/lung/images").iterdir()):
        mask = np.asarray(Image.open(data / f"regions/lung/masks/{file.stem}.png"))
        fields.append(LungField(file, mask == LUNG_TUMOR, ~np.isin(mask, [LUNG_TUMOR, LUNG_BACKGROUND])))
    return fields


def fold_heads(folder):
    """By case in lower case, the head in `folder` whose fit left its organ out."""
    recipe, scans = read_recipe(), read_scans(LABELS).values()
    return {row["case"].casefold(): folder / f"{recipe.fold_of(row['organ'])}.safetensors" for row in scans}
