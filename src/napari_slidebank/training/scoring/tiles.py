"""Scoring an examiner on labelled tiles: a folder for each class, and one forced choice for each tile."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from ...answer.posing import MOST_OPTIONS
from ...answer.vlm_judge import weighing_from_choice
from ...bank.records import Record
from ...builder.options import BuildOptions
from ...core.errors import SlideBankError
from ...core.progress import Monitor, Notice
from ...models.vlm.chat import Request
from ...models.vlm.loading import language_model
from ...models.vlm.presets import warning_about
from ...models.vlm.prompts import LETTERS, prompt
from ...tissue.heads import Head, load_mapper, read_head
from ...tissue.images import class_shares
from ...vocabulary import load_ontology
from ..images import class_folders, class_named, image_files, read_image, read_tile, tile_patient
from .shares import Share, table

BATCH = 16
UNPARSED = "(unparsed)"
Labels = Mapping[str, Sequence[str]]  # by folder, the kinds of tissue that it may hold
Classify = Callable[[Sequence[Path]], list[str]]  # the folder chosen for each tile


class TileResults(Record):
    examiner: str
    caveat: str
    tiles: int
    accuracy: Share
    balanced_accuracy: float
    commonest_answer: float
    unparsed_replies: int  # these count as wrong
    recall: dict[str, Share]
    confusion: dict[str, dict[str, int]]  # by true class, then by chosen class
    left_out: list[str]

    def describe(self) -> str:
        rows = [
            (name, sum(chosen.values()), self.recall[name], ", ".join(f"{one} {n}" for one, n in chosen.items()))
            for name, chosen in self.confusion.items()
        ]
        return (
            f"{self.examiner}: {self.tiles} tiles. {self.caveat}".strip()
            + f"\n\n{table(('Class', 'N', 'Recall', 'Chosen'), rows)}\n\n"
            f"Accuracy {self.accuracy}, balanced {self.balanced_accuracy:.0%}; "
            f"always choosing the commonest class gives {self.commonest_answer:.0%}."
            + (f"\nLeft out: {', '.join(self.left_out)}." if self.left_out else "")
        )


def evaluate_tiles(
    root: Path,
    options: BuildOptions,
    mpp: float | None,
    monitor: Monitor,
    *,
    tissues_of: Labels,
    patients: Sequence[str] = (),
    per_class: int | None = None,
) -> TileResults:
    """`tissues_of` is for folders whose names do not say; none leaves one out. `patients` start the files' names."""

    def chosen_files(folder: str) -> list[Path]:
        files = [file for file in image_files(root / folder) if file.name.startswith(tuple(patients) or "")]
        return sorted(random.Random(0).sample(files, min(per_class or len(files), len(files))))

    ontology, folders = load_ontology(options.ontology), class_folders(root)
    if unknown := set(tissues_of) - set(folders):
        raise SlideBankError(f"{root} has no folder called {min(unknown)}.")
    labels = {name: [class_named(ontology, text) for text in tissues_of.get(name, [name])] for name in folders}
    head = None if options.vlm else read_head(options.head, trust_code=options.trust_remote_code)
    for name, tissues in labels.items():
        if head and not set(tissues) <= set(head.card.classes):
            known = ", ".join(head.card.classes)
            monitor.emit(Notice(f"Left out {name}; say which of {known} it holds with --label {name}=CLASS."))
            labels[name] = []
    files = {name: chosen for name in folders if labels[name] and (chosen := chosen_files(name))}
    if not 2 <= len(files) <= MOST_OPTIONS:
        raise SlideBankError(
            f"{root} needs a folder of tiles for each of 2 to {MOST_OPTIONS} classes that can be scored."
        )
    labels = {name: labels[name] for name in files}
    if len({frozenset(tissues) for tissues in labels.values()}) < len(labels):
        raise SlideBankError(
            "Two folders stand for the same tissue; merge them, or leave one out with --label FOLDER=."
        )
    examiner, classify = ("measured", _by_head(head, labels, mpp)) if head else _by_vlm(options, labels, monitor)

    tiles = [(name, file) for name, paths in files.items() for file in paths]
    chosen_for: dict[str, list[str]] = {name: [] for name in files}
    for first in range(0, len(tiles), BATCH):
        monitor.step("Classifying tiles", first, len(tiles))
        names, paths = zip(*tiles[first : first + BATCH], strict=True)
        for name, choice in zip(names, classify(paths), strict=True):
            chosen_for[name].append(choice)
    recall = {name: Share.of([choice == name for choice in choices]) for name, choices in chosen_for.items()}
    seen = sum(tile_patient(file) in head.card.fitted_on for _, file in tiles) if head else 0
    flattered = f"The head was fitted on the patients of {seen} of them, so these figures flatter it."
    return TileResults(
        examiner=examiner,
        caveat=flattered if seen else warning_about(examiner),
        tiles=len(tiles),
        accuracy=Share.of([choice == name for name, choices in chosen_for.items() for choice in choices]),
        balanced_accuracy=round(fmean(share.value for share in recall.values()), 4),
        commonest_answer=round(max(map(len, files.values())) / len(tiles), 4),
        unparsed_replies=sum(choices.count(UNPARSED) for choices in chosen_for.values()),
        recall=recall,
        confusion={name: dict(Counter(choices).most_common()) for name, choices in chosen_for.items()},
        left_out=[name for name in folders if name not in files],
    )


def _by_head(head: Head, labels: Labels, mpp: float | None) -> Classify:
    """The survey's look at each whole spot of a tile, averaged."""
    if mpp is None:
        raise SlideBankError("Give the tiles' microns per pixel with --mpp.")
    mapper = load_mapper(head)

    def classify(path: Path) -> str:
        pixels = read_tile(path, mpp, mapper.card.spot_um)
        means = dict(zip(mapper.classes, class_shares(mapper, pixels, mpp), strict=True))
        return max(labels, key=lambda name: sum(means[tissue] for tissue in labels[name]))

    return lambda paths: [classify(path) for path in paths]


def _by_vlm(options: BuildOptions, labels: Labels, monitor: Monitor) -> tuple[str, Classify]:
    model = language_model(options.vlm or "", options.vlm_url, monitor, trust_remote_code=options.trust_remote_code)
    folder_of = {" or ".join(tissues).replace("_", " "): name for name, tissues in labels.items()}
    texts = sorted(folder_of)
    text = prompt("tile", options=list(zip(LETTERS, texts, strict=False)))

    def classify(paths: Sequence[Path]) -> list[str]:
        choices = model.choose_each([Request(text, [read_image(path)]) for path in paths], LETTERS[: len(texts)])
        weighed = (weighing_from_choice(texts, choice).probabilities for choice in choices)
        return [folder_of[max(p, key=p.__getitem__)] if p else UNPARSED for p in weighed]

    return model.name, classify
