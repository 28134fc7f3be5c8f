"""Cutting a sentence into phrases, and finding what each negation and hedge reaches."""

from dataclasses import dataclass, field
from itertools import pairwise

from .claim import Stance
from .units import HEADS, MENTIONS, Unit

NEGATIONS = ("no", "not", "absent")
CUES = (*NEGATIONS, "maybe", "unsure")
VERBS = ("is", "shows", "present", "reaches")
_LINKS = ("comma", "and", "or", "with", "but")
_IN_GROUP = (*HEADS, "degree", "quantity", "dominant", "filler")


def stance_of(cues: list[str]) -> Stance:
    doubts = sum(cue not in NEGATIONS for cue in cues)
    if doubts and cues[:2] != ["no", "maybe"]:  # "No features suspicious for malignancy" is a plain denial
        return "uncertain"
    return "absent" if (len(cues) - doubts) % 2 else "present"


@dataclass(eq=False)
class Group:
    """A noun phrase, with the cues that bear on it. `place` is the preposition that makes it a setting."""

    units: list[Unit]
    place: Unit | None = None
    cues: list[str] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Unit]:
        return [unit for unit in self.units if unit.kind in kinds]

    @property
    def stance(self) -> Stance:
        return stance_of(self.cues)


@dataclass(eq=False)
class Phrase:
    """The units between two links. `onward` cues may reach later items of a list, `backward` ones earlier items."""

    link: str
    units: list[Unit] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    onward: list[str] = field(default_factory=list)
    backward: list[str] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Unit]:
        return [unit for unit in self.units if unit.kind in kinds]

    @property
    def topics(self) -> list[Group]:
        return [group for group in self.groups if not group.place and group.of(*HEADS, "quantity")]

    @property
    def is_bare(self) -> bool:
        return not self.of(*CUES, *VERBS)


def phrases(sentence: list[Unit]) -> list[Phrase]:
    found = [Phrase("but")]
    for unit in sentence:
        if unit.kind not in _LINKS:
            found[-1].units.append(unit)
        elif found[-1].units:
            found.append(Phrase(unit.kind))
        elif unit.kind != "comma" and len(found) > 1:
            found[-1].link = unit.kind
    found = _with_predicates_joined([phrase for phrase in found if phrase.units])
    for phrase in found:
        _group(phrase)
        _bind_cues(phrase)
    _reach_onward(found)
    _reach_backward(found)
    return found


def _with_predicates_joined(found: list[Phrase]) -> list[Phrase]:
    """'Necrosis, not identified', 'LVI (absent)' and 'necrosis, focal' are each one phrase."""
    joined: list[Phrase] = []
    for phrase in found:
        if not joined or phrase.of(*HEADS, "quantity"):
            joined.append(phrase)
        elif phrase.link == "comma" and joined[-1].is_bare:
            joined[-1].units += phrase.units
        elif phrase.of(*CUES) and not phrase.of("degree"):
            # "Suspected but not seen" and "present or absent" leave the matter open.
            joined[-1].units.append(Unit("unsure", phrase.units[0].start, phrase.units[-1].end))
        elif not phrase.of(*CUES):
            joined[-1].units += phrase.of("degree", "dominant")
    return joined


def _group(phrase: Phrase) -> None:
    place, is_open = None, False
    for unit in phrase.units:
        if unit.kind in _IN_GROUP:
            if not is_open:
                phrase.groups.append(Group([], place))
            phrase.groups[-1].units.append(unit)
        elif unit.kind in ("in", "near", "from"):
            place = unit
        elif unit.kind in (*VERBS, *CUES):
            place = None
        is_open = unit.kind in _IN_GROUP or (is_open and unit.kind == "of")
    if not phrase.topics and (named := [group for group in phrase.groups if group.of("signal", "concept")]):
        named[0].place = None


def _bind_cues(phrase: Phrase) -> None:
    cues = phrase.of(*CUES)
    # In "negative for metastasis (0/12)" the count only repeats the denial.
    for cue in [cue for cue in cues if not cue.words.startswith("0")] or cues:
        before = [group for group in phrase.topics if group.units[0].start < cue.start]
        after = [group for group in phrase.topics if group.units[0].start > cue.start]
        if before and (cue.kind in ("absent", "unsure") or not after):
            # "Margin status: negative" and "tumor cells are absent" bear on the mention, not on a word after it.
            target = next((group for group in reversed(before) if group.of(*MENTIONS, "quantity")), before[-1])
            target.cues.append(cue.kind)
            phrase.backward.append(cue.kind)
        elif after:
            for group in after:
                group.cues.append(cue.kind)
            phrase.onward.append(cue.kind)
            # In "necrosis is not <unknown word>" the word may mean "seen".
            if before and cue.kind == "not" and not any(group.of(*MENTIONS, "quantity") for group in after):
                before[-1].cues.append("unsure")
        else:
            phrase.backward.append(cue.kind)


def _reach_onward(found: list[Phrase]) -> None:
    """'No necrosis, calcification or invasion is seen', but not 'no necrosis, and tumor is present'."""
    closed_by_or = [False] * (len(found) + 1)
    for index in reversed(range(len(found))):
        link = found[index].link
        closed_by_or[index] = link == "or" or (link == "comma" and found[index].is_bare and closed_by_or[index + 1])
    for index, (previous, phrase) in enumerate(pairwise(found), start=1):
        if not previous.onward or phrase.link in ("but", "with") or phrase.onward or phrase.backward:
            continue
        shares_verb = phrase.link == "and" and not previous.of(*VERBS) and any(u.words == "are" for u in phrase.units)
        stands_alone = phrase.of(*VERBS, "degree", "quantity", "dominant") or phrase.units[0].kind == "the"
        # A grade after a denial starts anew: "no invasion, grade 2".
        stands_alone = stands_alone or any(unit.name.endswith("_grade") for unit in phrase.units)
        if closed_by_or[index] or shares_verb or not stands_alone:
            phrase.onward = previous.onward
            for group in phrase.topics:
                group.cues += previous.onward


def _reach_backward(found: list[Phrase]) -> None:
    """'Necrosis and calcification are absent', but not 'carcinoma, margins negative'."""
    cues: list[str] = []
    for phrase, following in reversed(list(pairwise(found))):
        if following.backward and following.link == "with" and following.of("is"):
            # "Tumor with necrosis is not seen" does not affirm tumor.
            cues = ["unsure"]
        elif following.backward:
            singular = following.link == "and" and any(unit.words in ("is", "was") for unit in following.units)
            cues = following.backward if following.link in ("and", "or") and not singular else []
        elif following.link in ("but", "with"):
            cues = []
        if not phrase.is_bare or phrase.onward or phrase.link == "with":
            cues = []
        for group in phrase.topics:
            group.cues += cues
