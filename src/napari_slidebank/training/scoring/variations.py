"""Other ways to ask: the paper's ablations, and questions in other words."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from ...answer.asking import Method
from ...answer.branches import is_left_to_the_network
from ...answer.consensus import WEIGHTS
from ...answer.judge import Item
from ...core.documents import read_yaml
from ...evidence.view import EvidenceView
from .cases import Case

RANDOM_PATCHES = 32


def random_patches(view: EvidenceView, signals: Iterable[str]) -> list[Item]:
    """In place of retrieval: usable patches drawn evenly from the bank, the same ones at each run."""
    wanted = list(signals)
    usable = [(anchor, patch) for anchor in view.anchors.values() for patch in anchor.patches if patch.usable]
    drawn = random.Random(f"{view.slide.fingerprint}{wanted}").sample(usable, min(RANDOM_PATCHES, len(usable)))
    items = []
    for anchor, patch in drawn:
        readable = (name for name in wanted if name in patch.probabilities or is_left_to_the_network(view, name))
        shown = {name: patch.probabilities.get(name, 0) for name in readable}
        items.append(Item("patch", patch.id, patch.box, patch.description, shown, anchor.id))
    return items


ABLATIONS = {
    **{f"{level}_only": Method(branches=(level,)) for level in WEIGHTS},
    **{f"without_{level}": Method(branches=tuple(set(WEIGHTS) - {level})) for level in WEIGHTS},
    f"random_{RANDOM_PATCHES}_patches": Method(retrieve=random_patches),
    **{f"concepts_{count}": Method(concepts=count) for count in range(1, 7)},
}


class Rephrasing(BaseModel):
    rewrites: dict[str, list[str]]
    frames: list[str]


@cache
def _rephrasing() -> Rephrasing:
    return read_yaml(Path(__file__).with_name("rephrasing.yaml"), Rephrasing)


def rephrased(cases: Sequence[Case]) -> list[Case]:
    """Each in the file's own other wording or else by rule, with its options shuffled. The same at each run."""
    result = []
    for case in cases:
        chance, text = random.Random(f"{case.slide}{case.question}"), case.question
        for pattern, replacements in _rephrasing().rewrites.items():
            text = re.sub(pattern, chance.choice(replacements), text, count=1, flags=re.IGNORECASE)
        opening = text[0].lower() if text[1:2].islower() else text[0]
        text = case.rephrased or chance.choice(_rephrasing().frames).format(opening + text[1:])
        result.append(replace(case, question=text, options=tuple(chance.sample(case.options, len(case.options)))))
    return result
