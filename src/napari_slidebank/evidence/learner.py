"""Mapping a slide again from labelled examples.

It is Gaussian process classification whose prior mean is the model's own map.
So tissue that looks like an example follows it, and tissue that looks like none stays as the model had it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from threadpoolctl import threadpool_limits

from ..bank.grid import Mask, Values
from ..bank.tissue_map import DRAWN, Levels, State, TissueMap
from ..bank.work import Example
from ..core.boxes import Box
from ..models.threads import in_parallel
from ..vocabulary.stains import UNLABELED
from .feature_space import SAMPLED, FeatureSpace, Rows, rbf_kernel

STRENGTH = 6.0  # how far an example can move log odds, as a standard deviation
DOUBT = 0.01  # added to the model's probabilities, so that it can be overruled
OVERLAY_ODDS = -2.0  # of a taught signal in tissue that is like no example
ALIKE_FROM = 0.5  # of two spots or squares
UNLIKE_FROM = 1.35  # of two slides
SURE_FROM, STAND_INS = 0.8, 24
# The likeness to a mark from which the model's word counts no more. Two squares at random have about 0.17.
NEAR_REACH, FAR_REACH, FARTHEST_REACH = 0.7, 0.3, 0.2
INERTIA, ENOUGH = 0.5, 8  # the weight of a sure place, and that of the examples of its class by which it is gone
UNSURE = 0.5  # of both, for a place that is not sure
UNLABELED_ODDS = 4  # against each class, so that tissue which is like no mark, such as fat, gets none
JOB_SPOTS = 256


class LabelledPoints(NamedTuple):
    """A row for each labelled place."""

    places: Values
    logits: Values  # before learning
    allowed: Mask  # the classes that it may be
    weights: Values

    def with_stand_ins(self, places: Values, logits: Values, weights: Values) -> "LabelledPoints":
        """Marks would spread over tissue that has none, so a few places of each class are to stay as they are."""
        by_class = (np.flatnonzero((logits.argmax(axis=1) == one) & (weights > 0)) for one in range(logits.shape[1]))
        chosen = np.concatenate([rows[:: len(rows) // STAND_INS + 1] for rows in by_class])
        added = places[chosen], logits[chosen], np.zeros(logits[chosen].shape, bool), weights[chosen]
        return LabelledPoints(*(np.concatenate(pair) for pair in zip(self, added, strict=True)))


def fit_shifts(alike: Values, logits: Values, allowed: Mask, weights: Values) -> Values:
    """The likeliest shifts of the examples' logits, as coefficients of their likeness.

    Each may be any of its allowed classes. One that allows none is to keep the probabilities that it has.
    """
    from scipy import linalg, optimize  # slow to import, and most commands learn nothing

    kept = softmax(logits, axis=1) * ~allowed.any(axis=1, keepdims=True)
    root = STRENGTH * linalg.cholesky(alike.astype(float) + 0.02 * np.eye(len(alike)), lower=True)

    def cost(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        whitened = flat.reshape(logits.shape)
        probabilities = softmax(logits + root @ whitened, axis=1) + 1e-12
        fitting = (probabilities * allowed).sum(axis=1, keepdims=True) + kept.sum(axis=1, keepdims=True)
        slope = weights[:, None] * (probabilities * (1 - allowed / fitting) - kept)
        fit = np.log(fitting[:, 0]) + (kept * np.log(probabilities)).sum(axis=1)
        return flat @ flat / 2 - weights @ fit, (root.T @ slope + whitened).ravel()

    with threadpool_limits(1):  # so many small products are slower on several threads
        best = optimize.minimize(cost, np.zeros(logits.size), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return np.asarray(STRENGTH**2 * linalg.solve_triangular(root.T, best.reshape(logits.shape)), np.float32)


def _shifted_levels(levels: Levels, shifts: Values) -> Values:
    before = levels + np.float32(255 * DOUBT)
    odds = before * np.exp(shifts.clip(-30, 30))
    odds *= before.sum(axis=0) / odds.sum(axis=0)
    return np.asarray((odds + np.float32(0.5 - 255 * DOUBT)).clip(0, 255))


def _overlay_levels(_: Levels, shifts: Values) -> Values:
    return np.asarray((DRAWN - 1) * expit(OVERLAY_ODDS + shifts[:1] - shifts[1:]))


def vectors_of(examples: Sequence[Example], width: int) -> NDArray[np.float16]:
    return np.frombuffer(b"".join(one.features for one in examples), np.float16).reshape(len(examples), width)


def slide_distances(space: FeatureSpace, examples: Sequence[Example]) -> dict[str, float]:
    """From this slide to each of those that the examples are from. Its own are at about 1."""
    vectors = vectors_of(examples, space.features.vectors.shape[1])
    slides, known = np.array([one.slide for one in examples]), {one.slide: one.distance for one in examples}
    return {slide: known[slide] or space.novelty_score(vectors[slides == slide]) for slide in known}


@dataclass(frozen=True)
class Learner:
    space: FeatureSpace
    examples: Sequence[Example]
    only: Box | None = None  # the part of the slide that is mapped again

    @cached_property
    def spot_places(self) -> Values:
        return self.space.place(vectors_of(self.examples, self.space.features.vectors.shape[1]))

    @cached_property
    def _places(self) -> Values:
        fine = np.array([np.frombuffer(one.fine, np.int8) for one in self.examples])
        return self.space.joined(self.spot_places, fine)

    @cached_property
    def _rows(self) -> Rows:
        """Of the spots to map."""
        features, wanted = self.space.features, self.space.tissue > 0
        if self.only:
            for spots, span in zip(features.spots.T, features.grid.squares(self.only), strict=True):
                side = features.grid.card.spot_squares
                wanted = wanted & (spots >= span.start // side) & (spots * side < span.stop)
        return np.flatnonzero(wanted)

    def _redraw(self, planes: Levels, known: LabelledPoints, draw: Callable[[Levels, Values], Values]) -> Levels:
        """`draw` gets classes x squares of the planes, and of what the labelled places add to the logits."""
        coefficients = fit_shifts(rbf_kernel(known.places, known.places), known.logits, known.allowed, known.weights)
        features, drawn = self.space.features, planes.copy()
        shifts_of, side = self.space.weighted_likeness(known.places, coefficients), features.grid.card.spot_squares
        by_spot = drawn.reshape(len(drawn), -1, side, drawn.shape[2] // side, side)

        def redraw_spots(rows: Rows) -> None:
            spots = np.s_[:, features.spots[rows, 0], :, features.spots[rows, 1]]
            before = by_spot[spots].swapaxes(0, 1).reshape(len(drawn), -1)
            usable = features.of_squares(self.space.squares, rows).ravel()
            after = np.where(usable, draw(before, shifts_of(rows)).astype(np.uint8), before)
            by_spot[spots] = after.reshape(len(drawn), len(rows), side, side).swapaxes(0, 1)

        jobs = (self._rows[start : start + JOB_SPOTS] for start in range(0, len(self._rows), JOB_SPOTS))
        list(in_parallel(redraw_spots, jobs))
        return drawn

    def _known(self, rows: Sequence[int], logits: Values, allowed: Mask) -> LabelledPoints:
        weights = np.array([self.examples[row].weight for row in rows], np.float32)
        return LabelledPoints(self._places[rows], logits, allowed, weights)

    @cached_property
    def _sample(self) -> tuple[Rows, Rows, Values]:
        """Of all the tissue: some spots, a part of each, and the places of those."""
        features, rows = self.space.features, np.flatnonzero(self.space.tissue > 0.9)
        parts = features.any_parts(rows := rows[:: len(rows) // SAMPLED + 1])
        return rows, parts, self.space.joined(self.space.places[rows], features.fine[rows, parts])

    def _with_models_word(self, known: LabelledPoints, own: Mask, tissue_map: TissueMap) -> LabelledPoints:
        """Until a class has marks, the model's places of it stand in for them, unless they are like a mark.

        For places that it is sure of, only `own` marks end that: those from this slide, or from one like it.
        On a new kind of slide it is sure of little. Unsure places also give way once marks lie on their class.
        """
        (rows, parts, places), features = self._sample, self.space.features
        mapped = np.column_stack([features.part_means(plane, rows, parts) / 255 for plane in tissue_map.levels])
        stands_for = softmax(np.where(known.allowed, known.logits, -99), axis=1)
        is_new = stands_for @ ~mapped.any(axis=0) > 0.5  # a class of the user's own must be taken from some other
        # With marks both of tumor and of the rest, the two kinds hold each other back.
        tumor = stands_for @ (np.array(tissue_map.classes) == "tumor")
        is_held = min(known.weights @ (own * tumor), known.weights @ (own * (1 - tumor))) >= ENOUGH - 1
        likeness, winners = rbf_kernel(places, known.places), mapped.argmax(axis=1)
        is_sure = (likeness < np.where(is_new | (own & is_held), FAR_REACH, NEAR_REACH)).all(axis=1)
        is_sure &= mapped.max(axis=1) > SURE_FROM
        is_apart = (likeness < np.where(is_new, FARTHEST_REACH, ALIKE_FROM)).all(axis=1)
        lies_on = known.logits == known.logits.max(axis=1, keepdims=True)
        sure = 1 - (known.weights * own) @ stands_for / ENOUGH
        unsure = UNSURE - known.weights @ np.maximum(stands_for, lies_on) / ENOUGH
        inertia = INERTIA * np.maximum(is_sure * sure[winners], is_apart * unsure[winners])
        return known.with_stand_ins(places, np.log(mapped + DOUBT), inertia)

    def _overlay(self, signal: str) -> Levels:
        """Until there are marks of what it is not, tissue that is like no mark stands in for them."""
        rows = [row for row, one in enumerate(self.examples) if one.overlay and one.signal == signal]
        shown, (*_, places) = np.array([self.examples[row].shown for row in rows]), self._sample
        logits = np.array([OVERLAY_ODDS, 0], np.float32)
        known = self._known(rows, np.tile(logits, (len(rows), 1)), np.column_stack([shown, ~shown]))
        is_apart = (rbf_kernel(places, known.places) < FAR_REACH).all(axis=1)
        inertia = INERTIA * (1 - known.weights @ ~shown / ENOUGH)
        known = known.with_stand_ins(places, np.tile(logits, (len(places), 1)), is_apart * inertia)
        empty = np.zeros((1, *self.space.squares.shape), np.uint8)
        return np.asarray(self._redraw(empty, known, _overlay_levels)[0])

    def _with_classes(self, tissue_map: TissueMap) -> TissueMap:
        """All the classes together. Unfamiliar tissue is judged where it is like an example of what it is."""
        tissue_map = tissue_map.with_classes(one.signal for one in self.examples if one.shown and not one.overlay)
        classes, features, side = tissue_map.classes, self.space.features, tissue_map.grid.card.spot_squares
        if not (rows := [row for row, one in enumerate(self.examples) if not one.overlay and one.signal in classes]):
            return tissue_map
        examples = [self.examples[row] for row in rows]
        mapped = np.array([[one.mapped.get(name, 0) for name in classes] for one in examples], np.float32)
        allowed = np.array([[(name == one.signal) == one.shown for name in classes] for one in examples])
        distances = slide_distances(self.space, self.examples)
        own = np.array([not one.slide or distances[one.slide] <= UNLIKE_FROM for one in examples])
        if UNLABELED in classes and len({(one.signal, one.shown) for one in examples}) > 1:
            # No model has an opinion on an immunostain, so marks of two kinds share the tissue between them.
            even = np.where(np.array(classes) == UNLABELED, UNLABELED_ODDS, 1).astype(np.float32)
            even /= even.sum()
            known = self._known(rows, np.log(np.tile(even, (len(rows), 1)) + DOUBT), allowed)
            levels = (255 * even).astype(np.uint8)[:, None, None] * tissue_map.judged
        else:
            known = self._with_models_word(self._known(rows, np.log(mapped + DOUBT), allowed), own, tissue_map)
            levels = tissue_map.levels
        learnt = replace(tissue_map, levels=self._redraw(levels, known, _shifted_levels))
        if (unfamiliar := tissue_map.state == State.UNFAMILIAR).any():
            nearness = self.space.nearness(self.spot_places[[row for row in rows if self.examples[row].shown]])
            is_alike = np.zeros_like(unfamiliar)
            near = self.space.in_squares(self.space.smoothed(nearness)[None], self._rows).reshape(-1, side, side)
            features.grid.by_spot(is_alike)[tuple(features.spots[self._rows].T)] = near > ALIKE_FROM
            learnt = learnt.with_state(State.JUDGED, unfamiliar & is_alike)
        return learnt

    def map_again(self, tissue_map: TissueMap) -> TissueMap:
        learnt = self._with_classes(tissue_map)
        overlays = dict.fromkeys(one.signal for one in self.examples if one.overlay)
        return replace(learnt, taught=learnt.taught | {signal: self._overlay(signal) for signal in overlays})
