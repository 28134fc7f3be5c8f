"""Carrying a lesson into a bank with other features than it was taught on.

A lesson keeps its examples as small pictures, so that any network can describe them anew.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...bank.arrays import unpack_image
from ...bank.grid import Values
from ...bank.work import Example, Lesson
from ...core.boxes import Pixels
from ...core.errors import SlideBankError, UnreadableRegion
from ...core.head_file import RELEASED_HEAD, HeadFile, LabCard, NetworkCard
from ...core.map_card import SPOT_CARD
from ...slide import Slide
from ...slide.glass import fill_of, on_clear_glass, tint_of
from ...tissue.blocks import read_spots
from ...tissue.heads import Head
from ...tissue.immunostain import OF_IMMUNOSTAIN, ImmunostainMapper
from ...tissue.mapper import Mapper, SpotPredictions
from ...tissue.network import NetworkMapper
from ..build_output import BuildOutput
from ..feature_space import FeatureSpace, Rows, rbf_kernel
from ..learner import slide_distances, vectors_of
from ..learning import examples_from_scores, shares_by_name

PICTURE_PX = NetworkMapper.spot_px + 2 * NetworkMapper.margin_px  # at 1 µm each
MOST_SPOTS = 1500
MOST_PIECES, PIECE_SPOTS = 150, 4  # a spot on its own would lack the surroundings that it has in a build
NETWORK, RELEASED_SPACE = "tissue network", "tissue network 51a10c0c"
RIDGE = 0.1
NO_TISSUE = "This bank has no tissue to apply it to."


def unpack_picture(data: bytes) -> Pixels:
    with suppress(SlideBankError):
        if (pixels := unpack_image(data)).shape[:2] == (PICTURE_PX, PICTURE_PX):
            return pixels
    raise SlideBankError("A picture in that lesson is damaged.")


def spot_pictures(
    build: BuildOutput, slide: Slide, corners: NDArray[np.int64], side: int = 1
) -> Iterator[tuple[int, Pixels]]:
    """Of side x side spots from each corner, with a margin, as a build sees them.

    Each comes with its corner's index, since those that cannot be read are passed over.
    """
    thumbnail, spot_um = unpack_image(build.thumbnail), build.grid.card.spot_um
    tint, fill = tint_of(thumbnail), fill_of(thumbnail)
    across = (PICTURE_PX + (side - 1) * NetworkMapper.spot_px) / spot_um
    for index, (top, left) in enumerate(corners + (side - across) / 2):
        with suppress(UnreadableRegion):
            pixels = read_spots(slide, build.grid, top, left, across, across, spot_um)
            yield index, on_clear_glass(pixels, tint=tint, fill=fill)


def check_features(lesson: Lesson, feature_space: str) -> None:
    """A network's name may be followed by a comma and what it looked at, which must be the same."""
    (taught_on, _, looked_at), (own, _, looks_at) = lesson.feature_space.partition(","), feature_space.partition(",")
    can_be_read = lesson.has_all_pictures or taught_on == RELEASED_SPACE
    can_be_carried = can_be_read and own.startswith(NETWORK) and looked_at == looks_at
    if not (lesson.classifier or lesson.feature_space == feature_space or can_be_carried):
        raise _other_features(lesson, feature_space)


def _other_features(lesson: Lesson, own: str) -> SlideBankError:
    return SlideBankError(
        f"That was taught on other features ({lesson.feature_space}) than this bank's ({own}); "
        "build with the same head and encoder."
    )


def carried_over(lesson: Lesson, build: BuildOutput, slide: Slide, head: Head | None = None) -> Lesson:
    """`head` is the bank's. It is needed only if its network is not a shipped one."""
    check_features(lesson, own := build.provenance.feature_space)
    if lesson.classifier:
        examples = _labelled_by_classifier(lesson, build, slide)
    elif lesson.has_all_pictures:
        examples = _described_anew(lesson, build, _network_of(own, head))
    else:
        examples = _translated(lesson, build, slide)
    return Lesson(signal=lesson.signal, feature_space=own, examples=tuple(examples))


def _network_of(feature_space: str, given: Head | None = None) -> Mapper:
    for head in (given, HeadFile.read(), HeadFile.read(RELEASED_HEAD)):
        card = head.card if isinstance(head, HeadFile) else None
        if isinstance(card, NetworkCard | LabCard) and card.feature_space == feature_space.partition(",")[0]:
            assert isinstance(head, HeadFile)
            classes = card.network_classes if isinstance(card, LabCard) else card.classes
            network = NetworkMapper(classes, head.data, card.novelty_limit)
            return ImmunostainMapper(network) if feature_space.endswith(OF_IMMUNOSTAIN) else network
    raise SlideBankError("That needs this bank's own head; give it to a build, with the lesson to start from.")


def _look(mapper: Mapper, picture: Pixels, side: int = 1) -> SpotPredictions:
    return mapper.look(mapper.prepared(picture), np.ones((side, side), bool))


def _described_anew(lesson: Lesson, build: BuildOutput, mapper: Mapper) -> list[Example]:
    """The bank's network looks at each picture."""
    seen = {name: _look(mapper, unpack_picture(data)) for name, data in lesson.pictures.items()}
    tissue = [name != "glass" for name in mapper.classes]
    classes, examples = [name for name in mapper.classes if name != "glass"], []
    for one in lesson.examples:
        assert one.picture
        spot, side = seen[one.picture.name], mapper.card.spot_squares
        square = 0, int(one.picture.y * side), int(one.picture.x * side)
        changes: dict[str, object] = {"features": spot.features.astype(np.float16).tobytes()}
        changes["fine"] = spot.fine[square].tobytes() if spot.fine is not None and build.features.is_fine else b""
        if classes == list(build.map.classes):
            shares = spot.probabilities[square][tissue] + 1e-4
            changes["mapped"] = shares_by_name(classes, shares / shares.sum())
        examples.append(one.model_copy(update=changes))
    return examples


def _some_spots(build: BuildOutput) -> Rows:
    if not len(usable := np.flatnonzero(build.features.means(build.map.teachable) > 0.5)):
        raise SlideBankError(NO_TISSUE)
    return usable[:: len(usable) // MOST_SPOTS + 1]


def _seen_by(mapper: Mapper, build: BuildOutput, slide: Slide) -> tuple[Rows, Values]:
    """Some of the slide's spots, and their features in another network."""
    corners = np.unique(build.features.spots[_some_spots(build)] // PIECE_SPOTS, axis=0) * PIECE_SPOTS
    corners, rows, features = corners[:: len(corners) // MOST_PIECES + 1], [], []
    row_of_spot = np.pad(build.features.row_of_spot, (0, PIECE_SPOTS), constant_values=-1)
    for index, picture in spot_pictures(build, slide, corners, PIECE_SPOTS):
        its_rows = row_of_spot[tuple(slice(start, start + PIECE_SPOTS) for start in corners[index])].ravel()
        rows.append(its_rows[its_rows >= 0])
        features.append(_look(mapper, picture, PIECE_SPOTS).features[its_rows >= 0])
    if not rows:
        raise SlideBankError(NO_TISSUE)
    return np.concatenate(rows), np.concatenate(features)


def _translated(lesson: Lesson, build: BuildOutput, slide: Slide) -> list[Example]:
    """The released network looks at some of this slide, and a regression leads from its features to the bank's.

    Such examples are whole spots, so each gets a spot's mean of the fine features.
    """
    (rows, earlier), own = _seen_by(_network_of(lesson.feature_space), build, slide), build.features
    if any(len(one.features) != 2 * earlier.shape[1] for one in lesson.examples):
        raise _other_features(lesson, build.provenance.feature_space)
    sample = replace(own, spots=own.spots[rows], vectors=earlier.astype(np.float16), fine=own.fine[rows])
    space, taught = FeatureSpace(sample, build.map.teachable), vectors_of(lesson.examples, earlier.shape[1])
    wanted = np.column_stack([own.vectors[rows], sample.fine.mean(axis=1, dtype=np.float32)])
    alike = rbf_kernel(space.places, space.places) + RIDGE * np.eye(len(rows))
    coefficients = np.linalg.solve(alike, wanted - (mean := wanted.mean(axis=0)))
    translated = mean + rbf_kernel(space.place(taught), space.places) @ coefficients
    vectors, fine = np.hsplit(translated, own.vectors.shape[1:])
    vectors, fine = vectors.astype(np.float16), fine.round().clip(-127, 127).astype(np.int8)
    far = slide_distances(space, lesson.examples)  # the regression keeps nothing that this slide lacks
    return [
        one.model_copy(update={"features": vector.tobytes(), "fine": its_fine.tobytes(), "distance": far[one.slide]})
        for one, vector, its_fine in zip(lesson.examples, vectors, fine, strict=True)
    ]


def _labelled_by_classifier(lesson: Lesson, build: BuildOutput, slide: Slide) -> list[Example]:
    """A spot head's classifier labels some of the slide with its own encoder, and those spots become examples."""
    from ...models.spot_head import encoder_of, square_features

    grid, refusal = build.grid, _other_features(lesson, build.provenance.feature_space)
    if not (lesson.classifier and lesson.signal and (encoder := encoder_of(lesson.feature_space))):
        raise refusal
    pixels, rows = [], []
    for row in _some_spots(build):
        center = grid.spot_box(*build.features.spots[row].tolist()).center
        with suppress(UnreadableRegion):
            pixels.append(slide.read(grid.box_around(center, SPOT_CARD.spot_um), (encoder.side, encoder.side)))
            rows.append(row)
    if not pixels:
        raise SlideBankError(NO_TISSUE)
    features = square_features(encoder, np.array(pixels)).mean(axis=(1, 2))
    if features.shape[1] != len(lesson.classifier.weights):
        raise refusal
    scores = lesson.classifier.scores(features)
    return examples_from_scores(lesson.signal, np.array(rows), scores, build.features, build.map)
