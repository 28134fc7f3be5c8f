"""Guided looks: the best fields in which to judge a signal, and the user's calls on them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy import ndimage

from ..bank.grid import Values
from ..bank.records import Patch, Record, Status, patch_id
from ..bank.work import Review
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..vocabulary.looks import SURVEY, Look, look_named, looks, read_cue
from .anchors import plain_anchor
from .bank import Bank
from .cues import Cues
from .scope import cached
from .tumor_finding import fields_to_decide
from .view import EvidenceView

DOZEN, MOST_FIELDS = 12, 120
NEXT_KIND, ANOTHER_OF_KIND, NEIGHBOR = 0.6, 0.8, 0.6  # what each multiplies a field's claim to be shown next by
MOST_ALIKE = 0.7  # what a field that looks just like an earlier one loses of that
FAINTEST = 0.01  # of a kind of place's best field; less is only the blur around it


class LookField(Record):
    anchor: str  # the id that a call on it is recorded under
    box: Box
    power: int  # to judge it at
    kind: str  # of place, as the look words it
    score: float  # only ranks
    call: Status | None = None  # the user's

    @property
    def description(self) -> str:
        return f"Chosen for {self.kind.replace('their ', 'its ')}."

    @property
    def patch(self) -> Patch:
        name = patch_id(self.anchor, self.box, self.power)
        return Patch(id=name, box=self.box, magnification=self.power, description=self.description, confidence=1)


def look_for(view: EvidenceView, signal: str) -> Look:
    """The signal's own look, else its map, else that of what it is a kind of, else the tissue that it lies in."""
    own = view.ontology.signals.get(signal)
    if own and own.look:
        return own.look
    is_refined = any(signal in look.signals for look in looks().values())
    if signal in (*view.tissue_map.signals, *view.patterns.names) and (signal in view.work.taught or not is_refined):
        return Look(at={f"their likeness to {view.label(signal).lower()}": [signal]})
    listed = (look for name in view.ontology.lineage(signal) for look in looks().values() if name in look.signals)
    if hosts := [name for name in (own.look_in if own else ()) if name != signal]:
        return next(listed, None) or look_in(view, hosts)
    return next(listed, None) or look_named(signal) or looks()[SURVEY]


def look_in(view: EvidenceView, tissues: Sequence[str]) -> Look:
    """In the first tissue, and best where the others touch it."""
    first, *others = tissues
    meeting = {f"{view.label(first)} beside {view.label(one)}".lower(): [first, f"near {one}"] for one in others[::-1]}
    alone = [first] if first == "tumor" else tissues
    return Look(at=meeting | {view.label(one).lower(): [one] for one in alone})


def guided_look(view: EvidenceView, signal: str, count: int = DOZEN) -> list[LookField]:
    """The fields to judge a signal in, the best first. The user's calls on them do not change their order."""
    if not 1 <= count <= MOST_FIELDS:
        raise SlideBankError(f"A look has from 1 to {MOST_FIELDS} fields.")
    uncalled = view.before_looks

    def find() -> list[LookField]:
        ranked = fields_to_decide(uncalled) if signal == "tumor" and not view.region else []
        kind = "the most tumor-like tissue"
        stored = [LookField(anchor=one.id, box=one.box, power=10, kind=kind, score=1) for one in ranked]
        return stored or best_fields(uncalled, look_for(uncalled, signal), count, name=signal)

    fields, calls = cached(uncalled, ("look", signal, count), find)[:count], calls_on(view, signal)
    return [one.model_copy(update={"call": calls.get(one.anchor)}) for one in fields]


def calls_on(view: EvidenceView, signal: str) -> dict[str, Status]:
    """The user's, by anchor."""
    found = {name: anchor.findings[signal] for name, anchor in view.whole.anchors.items() if signal in anchor.findings}
    return {name: one.status for name, one in found.items() if one.by_user and one.status != "unknown"}


def count_to_go_on(view: EvidenceView, signal: str) -> int:
    """Whole dozens, with one more once the user has called them all."""
    called = sum(name.startswith("look-") for name in calls_on(view, signal))
    return min((called // DOZEN + 1) * DOZEN, MOST_FIELDS)


def best_fields(view: EvidenceView, look: Look, count: int, name: str = "") -> list[LookField]:
    """They do not overlap. Where the slide has none of the look's places, they are a survey of its tissue."""
    survey = looks()[SURVEY].model_copy(update={"power": look.power})
    return list(islice(_fields(view, look, name), count)) or list(islice(_fields(view, survey, name), count))


def _fields(view: EvidenceView, look: Look, name: str) -> Iterator[LookField]:
    cues = cached(view.whole, "cues", lambda: Cues(view.whole))
    side, inside = look.field_um / cues.cell_um, 1 if view.inside is None else cues.cells(view.inside) > 0.5
    heats = {kind: _heat(cues, texts, cues.tissue * inside, side) * inside for kind, texts in look.at.items()}
    weights = {kind: NEXT_KIND**rank for rank, kind in enumerate(heats)}
    taken: list[Box] = []
    while heats := {kind: heat for kind, heat in heats.items() if heat.any()}:
        kind = max(heats, key=lambda one: weights[one] * heats[one].max())
        row, col = divmod(int(heats[kind].argmax()), heats[kind].shape[1])
        box, score = view.grid.box_around(cues.point(row, col), look.field_um), float(heats[kind][row, col])
        if is_new := not any(map(box.intersection, taken)):  # at the slide's edge a field is moved inward
            taken.append(box)
            weights[kind] *= ANOTHER_OF_KIND
            if look.varied:
                unlike = 1 - MOST_ALIKE * cues.likeness(box)
                heats = {one: heat * unlike for one, heat in heats.items()}
            anchor = f"look-{name}-{box.x}-{box.y}"
            yield LookField(anchor=anchor, box=box, power=look.power, kind=kind, score=round(score, 4))
        for reach, factor in ((int(2 * side), NEIGHBOR), (int(side), 0)) if is_new else ((int(side / 4), 0),):
            for heat in heats.values():
                heat[max(row - reach, 0) : row + reach + 1, max(col - reach, 0) : col + reach + 1] *= factor


def _heat(cues: Cues, texts: Iterable[str], tissue: Values, side: float) -> Values:
    """Highest where a field is best centered on such a place, and as high as the slide's best one is convincing."""
    place = np.prod([tissue, *(cues.of(read_cue(text)) for text in texts)], axis=0)
    heat = ndimage.gaussian_filter(place, side / 5, mode="constant", truncate=2.5)
    heat[heat <= FAINTEST * heat.max()] = 0
    strength = np.sqrt(ndimage.uniform_filter(place, 2).max().clip(0))
    return np.asarray(heat * (strength / max(heat.max(), 1e-12)), np.float32)


def numbered_calls(fields: Sequence[LookField], yes: Sequence[int], no: Sequence[int]) -> list[tuple[LookField, bool]]:
    """For calls that name their fields by number, from 1."""
    if stray := {*yes, *no} - set(range(1, len(fields) + 1)):
        raise SlideBankError(f"There is no field {min(stray)}; this look has {len(fields)}, numbered from 1.")
    if both := set(yes) & set(no):
        raise SlideBankError(f"Field {min(both)} cannot be both yes and no.")
    return [(fields[number - 1], number in yes) for number in dict.fromkeys([*no, *yes])]


def call_fields(bank: Bank, signal: str, calls: Iterable[tuple[LookField, bool]]) -> None:
    """Record whether each field shows a signal, as a review of an anchor on it."""
    stored, called = bank.whole_view.snapshot.anchors, list(calls)
    if new := [field for field, _ in called if field.anchor not in stored]:
        bank.store.add_anchors([(plain_anchor(one.anchor, one.box, "look", signal, [one.patch]), {}) for one in new])
    for field, is_shown in called:
        status: Status = "present" if is_shown else "absent"
        bank.store.add_step(Review(signal=signal, anchor=field.anchor, status=status, given_by="user"))
    bank.keep_pictures()
