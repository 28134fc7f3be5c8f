"""What is asked of any analyzer, and the list of them."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..core.boxes import Pixels
from ..evidence.amounts import Value
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..slide import Slide
from ..vocabulary import Definition
from ..vocabulary.stains import Stain

Method = Callable[[Scope, Definition], Value]  # of measuring
NO_TYPE = -1  # of an object that does not count


class Analyzer(ABC):
    """A module of this package holds one as `ANALYZER`, and stains.yaml lists that module for its stains."""

    gives: ClassVar[str]  # the name of its table, which measurements refer to
    scored: ClassVar[bool] = False  # it gives scores in place of the types' probabilities
    coarsest_mpp: ClassVar[float] = math.inf  # of a scan that it can work on
    types: ClassVar[tuple[str, ...]]
    tumor_type: ClassVar[str | None] = None
    features: ClassVar[int] = 0  # how many it gives for each object, after the probabilities
    tile_px: ClassVar[int]  # pixels across a tile
    margin_px: ClassVar[int]
    sampled_tiles: ClassVar[int] = 0  # by a build; with 0 it runs only when it is asked to
    brings: ClassVar[tuple["Analyzer", ...]] = ()  # those of the same tiles and margin whose objects it finds too
    methods: ClassVar[Mapping[str, Method]] = {}  # its own, by the `how` of measurements.yaml

    @property
    @abstractmethod
    def version(self) -> str:
        """A table of another version is made again."""

    def wanted(self, view: EvidenceView) -> Mask:
        """The squares of the map to look in."""
        return view.tissue_map.teachable

    @abstractmethod
    def load(self) -> Callable[[Pixels], Values]:
        """From pixels to a row for each object: x, y, its area in µm² and each type's probability. Thread-safe."""

    def load_for(self, slide: Slide) -> Callable[[Pixels], Sequence[Values]]:
        """As `load`, after a look at the whole slide. It gives its own objects, then those of each that it `brings`."""
        find = self.load()
        return lambda pixels: [find(pixels)]

    def classify(self, view: EvidenceView, table: Table) -> NDArray[np.int8]:
        """Each object's place in `types`, or `NO_TYPE`."""
        types = table.probabilities.argmax(axis=1)
        return np.where(view.tissue_map.teachable[table.squares], types, NO_TYPE).astype(np.int8)

    def counts_in(self, view: EvidenceView) -> Mask:
        """The squares whose objects count, and that a density is over."""
        return view.whole.tissue_map.teachable

    def doubt(self, view: EvidenceView, table: Table) -> str:
        """Why the types cannot be trusted in this view, or nothing if they can."""
        return ""

    def note(self, view: EvidenceView, table: Table) -> str:
        """What the user should know beside types that are trusted."""
        return ""


@cache
def analyzers(stain: Stain) -> dict[str, Analyzer]:
    """By the name of the table that each gives."""
    found = [import_module(f"{__package__}.{module}").ANALYZER for module in stain.analyzers]
    return {analyzer.gives: analyzer for analyzer in found}


@cache
def checksum(weights: Path) -> str:
    return hashlib.sha256(weights.read_bytes()).hexdigest()[:12]
