"""The words in which morphology is asked about and described."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from pydantic import BaseModel

from ..core.documents import read_yaml
from .lexicon import Term
from .words import DATA

Kind = Literal["architecture", "stroma", "infiltrate", "structure", "artifact", "tissue"]


class Feature(BaseModel):
    kind: Kind
    says: str
    caveat: str = ""
    not_in: tuple[str, ...] = ()
    left_out: bool = False


class Morphology(BaseModel):
    """Each field is explained in data/morphology.yaml."""

    features: dict[str, Feature]
    terms: dict[str, list[Term]]

    def is_left_out(self, name: str) -> bool:
        return name in self.features and self.features[name].left_out

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, feature in self.features.items() if feature.kind in kinds]

    def says(self, name: str) -> str:
        return self.features[name].says if name in self.features else name.replace("_", " ")

    def not_in(self, name: str) -> tuple[str, ...]:
        return self.features[name].not_in if name in self.features else ()

    def caveat(self, name: str) -> str:
        return self.features[name].caveat if name in self.features else ""


def listed(parts: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


@cache
def morphology() -> Morphology:
    return read_yaml(DATA / "morphology.yaml", Morphology)
