"""Labelled images on disk, and the patients that they are of."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, Field, PositiveFloat

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from ..exchange.tables import read_table
from ..vocabulary import Ontology, canonical_name

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff"}
GLASS_NAMES = {"glass", "empty", "background"}
LEAST_SPOT = 0.8  # a tile may be this much of a spot across
DOT_KINDS = {"tumor": 0, "epithelial": 0, "lymphocyte": 1, "stromal": 2, "other": 2}
Share = Annotated[float, Field(ge=0, le=1)]
Dots = NDArray[np.float64]  # a row for each: x and y in pixels, its kind, and its weight


class Source(BaseModel, extra="forbid"):
    """A set of images in a recipe. The networks share sets, so one rule says which patients all of them leave out."""

    mpp: PositiveFloat
    weight: PositiveFloat = 1  # its tiles or crops are drawn in proportion to this
    credit: str = ""
    patient: re.Pattern[str] | None = re.compile("^[^_]+")  # finds the patient in a file's name
    left_out: Share = 0  # of its patients
    held_out: list[str] = []  # and these

    def patient_of(self, file: Path) -> str:
        return match.group() if self.patient and (match := self.patient.search(file.stem)) else file.stem

    def leaves_out(self, patient: str) -> bool:
        return patient in self.held_out or zlib.crc32(patient.encode()) % 100 < 100 * self.left_out

    def files_in(self, folder: Path, *, left_out: bool = False) -> list[Path]:
        return [file for file in image_files(folder) if self.leaves_out(self.patient_of(file)) == left_out]


def check_held_out(held_out: Iterable[str], patients: Iterable[str]) -> None:
    if unknown := set(held_out).difference(patients):
        raise SlideBankError(f"No patient is called {', '.join(sorted(unknown))}, so it cannot be held out.")


def tile_patient(file: Path) -> str:
    """Of a lab's tile: its name up to the first underscore. Those without one count as one patient, who has no name."""
    return file.name.partition("_")[0] if "_" in file.name else ""


def class_folders(root: Path) -> list[str]:
    return sorted(path.name for path in root.glob("[!.]*") if path.is_dir() and path.name != "__MACOSX")


def class_named(ontology: Ontology, text: str) -> str:
    return "glass" if text.lower() in GLASS_NAMES else ontology.signal_named(text) or canonical_name(text)


def image_files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in IMAGE_SUFFIXES)
    if not files:
        raise SlideBankError(f"{folder} holds no PNG, JPEG or TIFF images.")
    return files


def read_image(path: Path, scale: float = 1, mode: str = "RGB") -> Pixels:
    try:
        with Image.open(path) as image:
            size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
            return np.asarray(image.convert(mode).resize(size, Image.Resampling.BILINEAR))
    except OSError as error:
        raise SlideBankError(f"{path} cannot be read as an image.") from error


def read_tile(path: Path, mpp: float, spot_um: float) -> Pixels:
    pixels = read_image(path)
    if (across := min(pixels.shape[:2]) * mpp) < LEAST_SPOT * spot_um:
        raise SlideBankError(f"{path.name} is {across:.0f} µm across, less than a {spot_um:.0f} µm spot.")
    return pixels


def read_dots(path: Path) -> dict[str, Dots]:
    """By image, from a table or a folder of tables. An image that is not listed has no dots."""
    dots = defaultdict(list)
    for table in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
        for row in read_table(table, ["image", "x", "y", "type"]):
            x, y, weight, kind = row.number("x"), row.number("y"), row.number("weight"), row["type"].lower()
            if x is None or y is None or kind not in DOT_KINDS:
                raise SlideBankError(f"{row.place}: a dot needs its x, its y and one of {', '.join(DOT_KINDS)}.")
            if weight is not None and weight < 0:
                raise SlideBankError(f"{row.place}: a dot's weight cannot be negative.")
            dots[row["image"]].append((x, y, DOT_KINDS[kind], 1 if weight is None else weight))
    return defaultdict(lambda: np.empty((0, 4)), {image: np.array(rows) for image, rows in dots.items()})
