"""Class probabilities for all the tissue, and what the mapper makes of tumor on the slide as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.scales import FIELD_UM
from .arrays import DAMAGED, pack_arrays, unpack_arrays
from .grid import Grid, Mask, Values
from .planes import Window, window_of
from .records import TumorCall

Levels = NDArray[np.uint8]  # a probability of 1 is 255
WHOLE = slice(None), slice(None)
BAND_ROWS = 16  # at a time, so that no large map is held as floats
DRAWN = 255  # of a taught signal, only where the user has drawn it


class State(IntEnum):
    """Whether a square could be judged, and if not, why. These numbers are stored."""

    GLASS = 0
    JUDGED = 1
    UNFAMILIAR = 2
    PEN = 3
    BLUR = 4
    UNREADABLE = 5
    PEN_ON_GLASS = 6
    REJECTED = 7
    SUSPICIOUS = 8
    LEFT_OUT = 9  # by the user, so that it is no tissue
    ARTIFACT = 10


EXCLUDED = {
    State.UNFAMILIAR: "unlike any tissue that the model was fitted on",
    State.PEN: "under pen",
    State.BLUR: "out of focus",
    State.UNREADABLE: "unreadable in the file",
    State.ARTIFACT: "crushed or folded",
}


@dataclass(frozen=True)
class TumorMaps:
    """What a calibrated mapper adds to its map: an answer to "is there tumor?", and two to "where?"."""

    call: TumorCall
    if_present: Levels
    suspicious: Mask


@dataclass(frozen=True)
class TissueMap:
    grid: Grid
    classes: tuple[str, ...]
    state: NDArray[np.uint8]
    levels: Levels  # classes x rows x columns
    taught: dict[str, Levels] = field(default_factory=dict)  # signals that may overlap any class
    tumor: TumorMaps | None = None
    painted: Mask | None = None  # the squares whose class is the user's
    # From the section that the tumor was carried from. They shape its beds and its front, and are no finding here.
    dead: Mask | None = None  # its necrosis
    unseen: Mask | None = None  # tissue that it lacks, or that could not be judged on it

    def to_bytes(self) -> bytes:
        arrays = {"classes": np.array(self.classes), "state": self.state, "levels": self.levels}
        if self.tumor:
            call = np.array(self.tumor.call.model_dump_json())
            arrays |= {"call": call, "if_present": self.tumor.if_present, "suspicious": self.tumor.suspicious}
        return pack_arrays(compress=True, **arrays)

    @classmethod
    def from_bytes(cls, data: bytes, grid: Grid) -> "TissueMap":
        arrays, tumor = unpack_arrays(data), None
        try:
            classes, state, levels = tuple(arrays["classes"].tolist()), arrays["state"], arrays["levels"]
            planes: list[tuple[NDArray[Any], type]]
            planes = [(state, np.uint8), *((plane, np.uint8) for plane, _ in zip(levels, classes, strict=True))]
            if "call" in arrays:
                call = TumorCall.model_validate_json(str(arrays["call"]))
                tumor = TumorMaps(call, arrays["if_present"], arrays["suspicious"])
                planes += [(tumor.if_present, np.uint8), (tumor.suspicious, np.bool_)]
        except (KeyError, TypeError, ValueError) as error:
            raise SlideBankError(DAMAGED) from error
        if any(plane.shape != grid.shape or plane.dtype != kind for plane, kind in planes):
            raise SlideBankError(DAMAGED)
        return cls(grid, classes, state, levels, tumor=tumor)

    @property
    def signals(self) -> tuple[str, ...]:
        return (*self.classes, *self.taught)

    @property
    def overlapping(self) -> tuple[str, ...]:
        """The signals that lie within other tissue."""
        return (*(name for name in self.classes if name in self.grid.card.shown_from), *self.taught)

    @cached_property
    def foci(self) -> dict[str, NDArray[np.int32]]:
        """Those that `find_foci` has found so far."""
        return {}

    @cached_property
    def parts(self) -> dict[str, NDArray[np.int32]]:
        """Its pieces and beds, once they have been found."""
        return {}

    def in_states(self, *states: State) -> Mask:
        """As `np.isin`, and several times as fast."""
        return np.asarray(reduce(np.logical_or, (self.state == np.uint8(state) for state in states)))

    @cached_property
    def tissue(self) -> Mask:
        return ~self.in_states(State.GLASS, State.PEN_ON_GLASS, State.LEFT_OUT)

    @cached_property
    def window(self) -> Window:
        """Of all that is not plain glass, with a field's width around it."""
        return window_of(~self.in_states(State.GLASS), self.grid.count(FIELD_UM), self.grid.card.spot_squares)

    @cached_property
    def judged(self) -> Mask:
        return self.in_states(State.JUDGED)

    @cached_property
    def suspicious(self) -> Mask:
        return self.in_states(State.SUSPICIOUS)

    @cached_property
    def teachable(self) -> Mask:
        """The user's marks speak for tissue that the head does not know or doubts, but not for artifacts."""
        return self.in_states(State.JUDGED, State.SUSPICIOUS, State.UNFAMILIAR)

    @cached_property
    def _may_be_taught(self) -> Mask:
        """Crush that the user has taught or drawn is still there once it is left out."""
        return self.teachable | self.in_states(State.ARTIFACT)

    @cached_property
    def winners(self) -> NDArray[np.int16]:
        """Each square's class as an index, or -1 where it was not judged. Tumor must be likelier than all the rest."""
        winners = np.full(self.state.shape, -1, np.int16)
        best, found = np.zeros_like(self.state[self.window]), np.zeros_like(winners[self.window])
        for index, (name, levels) in enumerate(zip(self.classes, self.levels[:, *self.window], strict=True)):
            eligible = levels * (levels > 127) if name == "tumor" else levels
            np.maximum(found, (eligible > best) * np.int16(index), out=found)
            np.maximum(best, eligible, out=best)
        winners[self.window] = (found + 1) * self.judged[self.window] - 1
        return winners

    def probability(self, signal: str, box: Box | Window = WHOLE) -> Values:
        """That each square of the slide or a box shows a signal; 0 where it was not judged."""
        squares = self.grid.squares(box) if isinstance(box, Box) else box
        if signal in self.taught:
            return np.asarray(self.taught[signal][squares] * self._may_be_taught[squares] / np.float32(255))
        values = self.levels[self.classes.index(signal)][squares] * self.judged[squares] / np.float32(255)
        if signal == "tumor":
            values[self.suspicious[squares]] = 0.5
        elif shown_from := self.grid.card.shown_from.get(signal):
            values = np.minimum(values / np.float32(2 * shown_from), 1)
        return np.asarray(values)

    def judged_levels(self, signal: str) -> Levels:
        return np.asarray(self.levels[self.classes.index(signal)] * self.judged)

    def mask(self, signal: str, window: Window = WHOLE) -> Mask:
        if signal in self.taught:
            return (self.taught[signal][window] > 127) & self._may_be_taught[window]
        wins = self.winners[window] == (index := self.classes.index(signal))
        if shown_from := self.grid.card.shown_from.get(signal):
            return np.asarray(wins | (self.judged[window] & (self.levels[index][window] > int(255 * shown_from))))
        return np.asarray(wins)

    def mask_if_mapped(self, signal: str) -> Mask:
        """Empty where this map lacks the signal."""
        return self.mask(signal) if signal in self.signals else np.zeros(self.state.shape, bool)

    def drawn(self, signal: str, box: Box | Window = WHOLE) -> Mask:
        """Where the user has drawn a signal, on the slide or in a box."""
        squares = self.grid.squares(box) if isinstance(box, Box) else box
        if signal in self.taught:
            return np.asarray((self.taught[signal][squares] == DRAWN) & self._may_be_taught[squares])
        if self.painted is None:
            return np.zeros_like(self.judged[squares])
        return np.asarray(self.painted[squares] & (self.winners[squares] == self.classes.index(signal)))

    def only(self, inside: Mask) -> "TissueMap":
        return self.with_state(State.GLASS, ~inside)

    def with_classes(self, names: Iterable[str]) -> "TissueMap":
        """With room for more classes."""
        if not (new := tuple(name for name in dict.fromkeys(names) if name not in self.signals)):
            return self
        return replace(self, classes=self.classes + new, levels=np.pad(self.levels, ((0, len(new)), (0, 0), (0, 0))))

    def with_class(self, name: str, levels: Levels) -> "TissueMap":
        """With other probabilities for one class. The other classes share the rest as they shared it before."""
        index, merged = self.classes.index(name), np.zeros_like(self.levels)
        rows, cols = self.window
        for start in range(rows.start, rows.stop, BAND_ROWS):
            band = slice(start, start + BAND_ROWS), cols
            others, own = self.levels[:, *band] + np.float32(0.01), levels[band]
            others[index] = 0
            others *= (255 - own) / np.maximum(others.sum(axis=0), 0.01)
            shared = others.astype(np.uint8)
            shared[index] = np.where(own > 127, own, np.minimum(own, np.maximum(shared.max(axis=0), 1) - 1))
            merged[:, *band] = shared * self.tissue[band]
        return replace(self, levels=merged)

    def with_part(self, other: "TissueMap", window: Window) -> "TissueMap":
        """With another map's squares in a window."""
        below = self.with_classes(other.classes)
        state, levels = below.state.copy(), below.levels.copy()
        state[window], levels[:, *window] = other.state[window], 0
        for name, plane in zip(below.classes, levels, strict=True):
            if name in other.classes:
                plane[window] = other.levels[other.classes.index(name)][window]
        taught = {name: self.taught.get(name, np.zeros_like(state)).copy() for name in other.taught}
        for name, plane in taught.items():
            plane[window] = other.taught[name][window]
        return replace(below, state=state, levels=levels, taught=taught)

    def with_state(self, state: State, where: Mask) -> "TissueMap":
        return replace(self, state=np.where(where, np.uint8(state), self.state))

    def without(self, signal: str, rejected: Mask) -> "TissueMap":
        """The map once the user has rejected a signal in some squares. What the tissue is instead stays open."""
        if signal in self.taught:
            return replace(self, taught=self.taught | {signal: self.taught[signal] * ~rejected})
        shown = self.mask(signal) | self.suspicious if signal == "tumor" else self.mask(signal)
        if signal in self.overlapping:  # the tissue that it lies within stays
            levels = self.levels.copy()
            levels[self.classes.index(signal), rejected] = 0
            won = self.winners == self.classes.index(signal)
            return replace(self, levels=levels).with_state(State.REJECTED, rejected & won)
        return self.with_state(State.REJECTED, rejected & shown)
