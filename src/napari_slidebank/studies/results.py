"""What a study has found: a measurement, of one marker where it is an immunostain's, or a finding."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..vocabulary import definitions, load_ontology
from ..vocabulary.stains import marker_key
from .cases import added_up
from .digest import Number
from .listing import Entry

LEADING = ("tumor_share", "tumor_cell_share", "tumor_area", "tissue_area")
STATUSES = {1.0: "present", 0.0: "absent"}
SUSPECTED = "It is only suspected."
UNSETTLED = "It is neither confirmed nor ruled out."


@dataclass(frozen=True)
class Result:
    """A column of the readable table, and what groups are compared on."""

    name: str
    marker: str | None = None
    is_finding: bool = False

    @property
    def label(self) -> str:
        if self.is_finding:
            return load_ontology().label_of(self.name)
        label = definitions()[self.name].label
        if self.marker and "Marker" in label:
            return label.replace("Marker", self.marker).replace("nuclei", "cells")
        return label if not self.marker or self.marker in label else f"{self.marker} {in_sentence(label)}"

    @property
    def unit(self) -> str:
        return "" if self.is_finding else definitions()[self.name].unit

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def slides(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those of its marker, and those without a usable bank, which may be."""
        own = marker_key(self.marker)
        return [one for one in entries if not (own and one.digest) or marker_key(one.marker) == own]

    def of(self, entries: Sequence[Entry]) -> Number:
        """Of some slides together. A finding is 1 where it is present, and 0 where it is absent."""
        if self.is_finding:
            return _finding(self.name, entries)
        if not (entries := self.slides(entries)):
            return Number(value=None, reason=f"It has no {self.marker} slide.", applies=False)
        return added_up(entries, self.name)


def in_sentence(label: str) -> str:
    """Names such as Ki-67, CD8 and H-score keep their capitals."""
    first = label.partition(" ")[0]
    return label[0].lower() + label[1:] if first.isalpha() and first.istitle() else label


def _finding(signal: str, entries: Sequence[Entry]) -> Number:
    """It is present if any H&E slide shows it, and absent if every one lacks it."""
    he = [one.digest for one in entries if one.digest and one.digest.is_he]
    statuses = {one.signals.get(signal) for one in he}
    if "present" in statuses:
        return Number(value=1)
    if lacking := next((one for one in entries if not one.digest), None):
        return Number(value=None, reason=f"{lacking.name} has no usable bank.")
    if not he:
        return Number(value=None, reason="It has no H&E slide.", applies=False)
    if statuses == {"absent"}:
        return Number(value=0)
    is_suspected = any(signal in one.suspected for one in he)
    return Number(value=None, reason=SUSPECTED if is_suspected else UNSETTLED, provisional=is_suspected)


def markers_of(entries: Sequence[Entry], name: str | None = None) -> list[str]:
    """Each once, however it is spelled; with `name`, those that give that measurement."""
    digests = [one.digest for one in entries if one.digest and not one.digest.is_he]
    own = [one.stain for one in digests if not name or one.numbers[name].applies]
    return sorted({marker_key(marker): marker for marker in sorted(own, reverse=True)}.values(), key=str.casefold)


def results_of(entries: Sequence[Entry]) -> list[Result]:
    """All that apply to a slide, with a value or without: the markers', then other measurements, then findings."""
    digests = [one.digest for one in entries if one.digest]
    names = [name for name in (*LEADING, *definitions()) if any(one.numbers[name].applies for one in digests)]
    of_stains = [name for name in names if not definitions()[name].is_for_he]
    of_markers = [Result(name, marker) for name in of_stains for marker in markers_of(entries, name)]
    signals = sorted({name for one in digests if one.is_he for name in one.signals}, key=lambda n: (n != "tumor", n))
    return [
        *sorted(of_markers, key=lambda one: marker_key(one.marker)),
        *(Result(name) for name in dict.fromkeys(names) if name not in of_stains),
        *(Result(name, is_finding=True) for name in signals),
    ]
