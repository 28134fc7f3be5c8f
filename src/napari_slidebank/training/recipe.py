"""What the tissue network is fitted on. recipe.yaml is the shipped one."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, PositiveFloat, PositiveInt

from ..core.documents import read_yaml
from ..core.errors import SlideBankError
from .images import Share, Source
from .labels import NAMES

SHIPPED_RECIPE = Path(__file__).with_name("recipe.yaml")


def _known(name: str) -> str:
    if name not in NAMES:
        raise ValueError(f"{name} is not one of {', '.join(NAMES)}")
    return name


Label = list[Annotated[str, AfterValidator(_known)]]


class Group(BaseModel, extra="forbid"):
    """Images that are labelled alike."""

    files: str  # a glob in the set's folder
    label: Label = []  # of the whole image, or of what a mask, its dots or `densest` pick out
    elsewhere: Label = []
    masks: tuple[str, str] | None = None  # a part of an image's path, and what stands there in its mask's
    reach_um: float = 0  # a mask of dots on some of the cells speaks for the tissue this near them
    densest: Share | None = None  # of the image, by hematoxylin
    dots: str | None = None  # a table of image, x, y and type, with a row for every cell


class ImageSet(Source):
    name: str
    folder: str  # OWNER/NAME of a GitHub repository where it has a commit
    commit: str | None = None
    organ: str
    most: PositiveInt = 250  # images and tiles of each group
    balance: bool = False  # camera images need their white set
    patient: re.Pattern[str] | None = None  # a set that does not name its patients is one case
    groups: list[Group]

    def case_of(self, file: Path) -> str:
        return f"{self.name}-{self.patient_of(file)}" if self.patient else self.name


class Fields(BaseModel, extra="forbid"):
    """The labelled fields of whole scans."""

    labels: str = "labels"
    pictures: str = "fields"
    credit: str
    weight: PositiveFloat


class Recipe(BaseModel, extra="forbid"):
    fold_steps: PositiveInt
    steps: PositiveInt  # of the final fit, after those of the first fold
    batch: Annotated[int, Field(gt=0, multiple_of=2)]  # tiles, each in two views
    learning_rate: PositiveFloat
    caveats: dict[str, str] = {}
    tested_organs: list[str] = []
    folds: Annotated[dict[str, list[str]], Field(min_length=2)]  # the organs that each leaves out
    left_out: list[str] = []  # cases that every fit leaves out
    fields: Fields
    sets: list[ImageSet] = []

    def is_fitted(self, case: str) -> bool:
        for images in self.sets:
            if (patient := case.removeprefix(f"{images.name}-")) != case and images.leaves_out(patient):
                return False
        return case not in self.left_out

    def fold_of(self, organ: str) -> str:
        for name, organs in self.folds.items():
            if organ in organs:
                return name
        raise SlideBankError(f"No fold of the recipe leaves out the organ {organ}; add it to one.")

    def check_data(self, root: Path) -> None:
        hints = {self.fields.labels: "; it is in the project's repository", self.fields.pictures: "; run labels/cut.py"}
        for images in self.sets:
            hint = f"; clone https://github.com/{images.folder} there, at commit {images.commit}"
            hints[images.folder] = hint if images.commit else ""
        for name, hint in hints.items():
            if not (root / name).exists():
                raise SlideBankError(f"The recipe needs {root / name}{hint}.")


def read_recipe(path: Path | None = None) -> Recipe:
    return read_yaml(path or SHIPPED_RECIPE, Recipe)
