"""From the name that a user gives a shape to what its stroke does."""

import re
from difflib import get_close_matches

import shapely

from ...bank.work import Stroke, Tool
from ...core.errors import SlideBankError
from ...vocabulary import canonical_name
from ..view import EvidenceView

NOT_TUMOR, GLASS, EXCLUDED = "Not tumor", "Glass", "Excluded"
# By the number keys, 1 to 0, on every slide and stain.
KEYED = (
    "tumor",
    "stroma",
    "necrosis",
    "normal_epithelium",
    "lymphocytes",
    "adipose",
    NOT_TUMOR,
    EXCLUDED,
    GLASS,
    "muscle",
)
SPECIAL: dict[str, tuple[Tool, str]] = {
    **dict.fromkeys(("other", "others", "other_tissue", "benign", "normal", "normal_tissue"), ("deny", "tumor")),
    **dict.fromkeys(("glass", "background", "empty"), ("glass", "")),
    **dict.fromkeys(
        ("exclude", "excluded", "exclusion", "exclusions", "ignore", "artifact", "artefact"), ("exclude", "")
    ),
    **dict.fromkeys(("erase", "eraser"), ("erase", "")),
}
OTHER_NAMES = {
    "_0": "tumor",  # CAMELYON16's groups
    "_1": "tumor",
    "immune cells": "lymphocytes",  # QuPath's
    "epithelium": "normal_epithelium",
}
DENIAL = re.compile(r"(?:non|not?)[\s_-]*(.+)", re.IGNORECASE)
UNNAMED = re.compile(r"[\W\d_]*|(?:annotation|region|layer|unclassified|none)[\W\d_]*", re.IGNORECASE)
# What follows a class in a shape's name: "Tumor 1 (drawn)", "Tumor_ROI_2", "Tumor area", "Tumor positive".
SUFFIX = re.compile(
    r"(?:[\W_]+(?:drawn|area|region|roi|annotation|outline|positive)s?|[\W_]*\d+|\+)\W*$", re.IGNORECASE
)
EXPORTED_EVIDENCE = re.compile(
    r"(?:Anchor|Patch) \(\w+\)|Measurement|Macrodissection|Ruler|Note|Starred field|Region\*|Place to look"
    r"|Suspicious|Unknown: \w+|Unconfirmed .+"
)
SLIP_FROM = 0.8  # of difflib's ratio
LONGEST_NAME = 80


def strokes_for(view: EvidenceView, geometry: shapely.Geometry, name: str) -> list[Stroke]:
    """A kind of invasive tumor lies within tumor, and a pattern within any class. A class replaces what was there."""
    area = Stroke.on(geometry, view.grid.spot_radius, "paint").geometry
    tool, signal = meaning(view, name)
    if tool != "paint" or signal in view.tissue_map.classes:
        return [Stroke(geometry=area, tool=tool, signal=signal)]
    lineage = view.ontology.lineage(signal)
    if "tumor" in lineage[1:] and "in_situ_carcinoma" not in lineage:
        return [
            Stroke(geometry=area, tool="paint", signal="tumor"),
            Stroke(geometry=area, tool="overlay", signal=signal),
        ]
    is_overlay = signal in (*view.strokes.overlays, *view.provenance.patterns)
    return [Stroke(geometry=area, tool="overlay" if is_overlay else "paint", signal=signal)]


def offered_classes(view: EvidenceView) -> list[str]:
    """What a tool can give, whether or not it is on the map yet."""
    return list(dict.fromkeys((*KEYED, *view.tissue_map.signals)))


def meaning(view: EvidenceView, name: str) -> tuple[Tool, str]:
    name = OTHER_NAMES.get(name.strip().casefold(), name.strip())
    if UNNAMED.fullmatch(name) or len(name) > LONGEST_NAME:
        raise SlideBankError(
            f"A shape needs the name of a class, such as Tumor or Stroma, and one has {name[:20] or 'none'}."
        )
    key = view.ontology.key_for(name)
    if key not in view.tissue_map.signals:
        if special := SPECIAL.get(canonical_name(name)):
            return special
        if (denial := DENIAL.fullmatch(name)) and (denied := view.ontology.signal_named(denial[1])) in _mapped(view):
            return "deny", str(denied)
    return "paint", key


def _mapped(view: EvidenceView) -> tuple[str, ...]:
    """Tumor can be denied on an immunostain too, before any is drawn."""
    return ("tumor", *view.tissue_map.signals, *view.provenance.patterns)


def opposite(view: EvidenceView, name: str) -> str:
    """The name that takes a class off. What is not on the map as a class can only be erased."""
    tool, signal = meaning(view, name)
    return f"not {signal}" if tool == "paint" and signal in _mapped(view) else "erase"


def imported_class(view: EvidenceView, label: str) -> str:
    """The class that a file's label stands for. It is a new one only if no known class can be read in it."""
    if _is_known(view, label):
        return label
    if EXPORTED_EVIDENCE.fullmatch(label):
        raise SlideBankError(
            f"“{label}” marks evidence in an export and is no class of tissue; import only the shapes that you "
            "checked, or export only the classes (--only classes)."
        )
    parts = [_without_suffixes(view, part.strip()) for part in label.split(":")]  # QuPath's "Tumor: Positive"
    known = {meaning(view, part): part for part in parts if _is_known(view, part)}
    if not known:
        _check_spelling(view, label)
        if not UNNAMED.fullmatch(parts[0]):
            _check_spelling(view, parts[0])
        return label
    for (tool, signal), part in known.items():  # one that is a kind of all the others: "Tumor: Adenocarcinoma"
        if set(known) <= {(tool, kind) for kind in view.ontology.lineage(signal)}:
            return part
    raise SlideBankError(f"“{label}” names both {' and '.join(known.values())}; give those shapes one class.")


def _is_known(view: EvidenceView, name: str) -> bool:
    if name not in OTHER_NAMES and UNNAMED.fullmatch(name):
        return False
    tool, key = meaning(view, name)
    return tool != "paint" or key in view.ontology.signals


def _without_suffixes(view: EvidenceView, name: str) -> str:
    while not _is_known(view, name) and (shorter := SUFFIX.sub("", name)) != name:
        name = shorter
    return name


def _check_spelling(view: EvidenceView, name: str) -> None:
    """A new class must not be a slip for a known one, or one of the sides that `teach` takes."""
    _, key = meaning(view, name)
    if get_close_matches(key, ("positive", "negative"), 1, SLIP_FROM):
        raise SlideBankError(f"“{name}” is no class of tissue; marks that are positive and negative are for teaching.")
    known = {name: view.label(name) for name in view.built_map.classes} | {"fat": "Fat", "not_tumor": NOT_TUMOR}
    known |= {word: word.capitalize() for word in ("glass", "excluded", "other")}
    for close in get_close_matches(key, known, 1, SLIP_FROM - 0.01):
        if abs(len(close) - len(key)) <= 1:
            raise SlideBankError(
                f"“{name}” looks like a slip for {known[close]}; correct it, or choose a more distinct name."
            )
