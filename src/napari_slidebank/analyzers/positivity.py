"""The cells of an immunostain: which count, and which are positive."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from skimage import filters

from ..bank.grid import Mask, Values
from ..bank.tables import Table
from ..bank.tissue_map import TissueMap
from ..evidence.view import EvidenceView
from ..vocabulary.stains import UNLABELED, is_of_immune_cells
from .analyzer import NO_TYPE

POSITIVE, NEGATIVE = 0, 1
DENSEST_DAB = 2.0  # the optical density that a stored score of 1 stands for
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.1, 0.3  # under 2+, so that 2+ and 3+ mean the same on every slide
HAZE, NEARLY_ALL_STAINED = 0.2, 0.9
STRONG_NUCLEI, STRONG_CELLS = 0.75, 0.95  # quantiles of the stained; a blush of the cytoplasm may outnumber them
MOST_SPILL = 0.33  # between the medians of real Ki-67 fields, up to 0.26, and of real keratin, from 0.4
FEW_IN_BROWN = 0.02  # of the counted nuclei; so few hardly move an index
IN_BROWN = (
    "The nuclei cannot be told from the brown around them, as in a stain of the cytoplasm. "
    "Build it as a cytoplasmic or membrane stain; or, if only a part of the tissue is so, exclude it."
)
SAME_UM = 4
CLEANEST = 0.05  # the share of cells that show a slide's background
ABOVE_BACKGROUND = 2.5  # how far real stain passes it
ALL_STAINED = "All of the tissue is stained, so check that this is no background."


class Score(IntEnum):
    """The columns of a table. A nuclear stain has the first three, and in format 2 only the first."""

    AGAINST_WHITE = 0
    ABOVE_SURROUNDINGS = 1
    SPILL = 2  # the share of a nucleus's DAB that is also just outside it
    BACKGROUND = 3  # the stain that is both on the nucleus and beside it
    COMPLETENESS = 4  # the share of the way around the cell that has half of its density or more
    HIDDEN = 5  # the cell was placed by its stain alone


class Limits(NamedTuple):
    threshold: float
    least_area_um2: float
    above_surroundings: bool  # or against white, as format 2 read all DAB and its users' thresholds


def has_surroundings(table: Table) -> bool:
    return bool(table.probabilities.shape[1] > 1)


def _dab_of(table: Table, above_surroundings: bool) -> Values:
    return _density(table, Score.ABOVE_SURROUNDINGS if above_surroundings else Score.AGAINST_WHITE)


def _density(table: Table, score: Score) -> Values:
    return np.asarray(table.probabilities[:, score] * np.float32(DENSEST_DAB / 255))


def _background_of(view: EvidenceView, table: Table) -> float:
    """The stain that lies on all of a slide's tissue. A nucleus is read above it in the first place."""
    if table.probabilities.shape[1] <= Score.BACKGROUND:
        return 0
    around = _density(table, Score.BACKGROUND)[view.whole.tissue_map.tissue[table.squares]]
    return float(np.quantile(around, CLEANEST)) if len(around) else 0


def limits_of(view: EvidenceView, table: Table) -> Limits:
    """The user's, or else the slide's own threshold."""
    given, above_surroundings = view.work.counting, has_surroundings(table)
    least = given.least_area_um2 or 0
    if given.threshold is not None:
        return Limits(given.threshold, least, given.above_surroundings and above_surroundings)
    dab = _dab_of(table, above_surroundings)
    if above_surroundings:
        dab, background = dab[view.whole.tissue_map.tissue[table.squares]], _background_of(view, table)
        if background <= LOWEST_THRESHOLD / 2 or np.quantile(dab, 0.99) <= ABOVE_BACKGROUND * background:
            background = 0
        strong = STRONG_NUCLEI if view.settings.stain.is_nuclear else STRONG_CELLS
        own = background + own_threshold(dab - background, strong)
    else:  # a count of format 2 keeps the result that it had
        own = np.clip(filters.threshold_otsu(np.sqrt(dab)) ** 2 if len(dab) else 0, 0.1, 0.4)
    return Limits(round(float(own), 2), least, above_surroundings)


def own_threshold(dab: Values, strong: float = STRONG_NUCLEI) -> float:
    """The longer DAB develops, the more it hazes negative nuclei, so the threshold follows the strong ones.

    Where hardly any nucleus is unstained, the weak ones are no haze but positive.
    """
    stained = dab[dab >= LOWEST_THRESHOLD]
    if not 0 < len(stained) < NEARLY_ALL_STAINED * len(dab):
        return LOWEST_THRESHOLD
    return float(np.clip(HAZE * np.quantile(stained, strong), LOWEST_THRESHOLD, HIGHEST_THRESHOLD))


def scored_tissue(view: EvidenceView) -> tuple[Mask, str]:
    """The tumor once there is any, and otherwise all that the user has not given another class."""
    tissue_map = view.whole.tissue_map
    if (tumor := tumor_of(tissue_map)).any():
        return tumor, f"in the tumor that you {'taught' if view.learning.is_active else 'marked'}"
    return tissue_map.mask(UNLABELED), "in all tissue that you gave no other class, stroma included"


def tumor_of(tissue_map: TissueMap) -> Mask:
    return tissue_map.mask("tumor") if "tumor" in tissue_map.classes else np.zeros(tissue_map.grid.shape, bool)


def counted_tissue(view: EvidenceView) -> tuple[Mask, str]:
    """Any stain but a nuclear one for tumor cells may be of the cells around a tumor, so it is counted there too."""
    if view.settings.stain.is_nuclear and not is_of_immune_cells(view.settings.marker or ""):
        return scored_tissue(view)
    return view.whole.tissue_map.teachable, "in all tissue"


def reaches_threshold(table: Table, limits: Limits) -> Mask:
    return np.asarray(_dab_of(table, limits.above_surroundings) >= limits.threshold)


def classify(view: EvidenceView, table: Table, limits: Limits | None = None) -> NDArray[np.int8]:
    limits = limits or limits_of(view, table)
    types = np.where(reaches_threshold(table, limits), POSITIVE, NEGATIVE)
    types[table.areas < limits.least_area_um2] = NO_TYPE
    for call in view.work.calls("cells"):
        if (row := table.row_at(call.point, SAME_UM)) is not None:
            types[row] = table.card.types.index(call.type) if call.type in table.card.types else NO_TYPE
    return np.where(counted_tissue(view)[0][table.squares], types, NO_TYPE).astype(np.int8)


def cell_scores(view: EvidenceView, table: Table) -> dict[str, Values]:
    """What was measured on each cell of an immunostain, by its column in a file."""
    stain = view.settings.stain
    scores = {} if stain.is_he else {"optical_density": _dab_of(table, limits_of(view, table).above_surroundings)}
    if stain.compartment == "membrane":
        scores["membrane_completeness"] = table.probabilities[:, Score.COMPLETENESS] * np.float32(100 / 255)
    return scores


def describe_counting(view: EvidenceView, table: Table, where: str = "") -> str:
    (threshold, least, above_surroundings), calls = limits_of(view, table), len(view.work.calls("cells"))
    stain, size = view.settings.stain, f"{least:g} µm² or more" if least else "any size"
    whose = "set from the slide" if view.work.counting.threshold is None else "set by you"
    against = "above a nucleus's surroundings" if above_surroundings else "against white, background included"
    counted, positive = f"nuclei of {size}", f"DAB of {threshold:g} or more {against}"
    if not stain.is_nuclear:
        counted = f"cells with nuclei of {size}" if least else "cells"
        positive = f"an optical density of {threshold:g} or more in the {stain.compartment}"
    said = [f"Counted: {counted} {where or counted_tissue(view)[1]}.", f"Positive: {positive}, {whose}."]
    if calls:
        said.append(f"You changed {calls} by hand.")
    if (background := _background_of(view, table)) > LOWEST_THRESHOLD / 2:
        said.append(ALL_STAINED if background >= threshold else f"A background of {background:.2f} is in each density.")
    return " ".join(said)


def in_view(view: EvidenceView, table: Table, types: NDArray[np.int8]) -> NDArray[np.int8]:
    return types if view.inside is None else np.where(view.inside[table.squares], types, NO_TYPE).astype(np.int8)


def doubt_of(table: Table, types: NDArray[np.int8]) -> str:
    """Dense cytoplasmic DAB hides the nuclei, and its darkest spots are taken for them. Those have no edge."""
    if table.probabilities.shape[1] <= Score.SPILL:  # a count of format 2 has no spill
        return ""
    in_brown = table.probabilities[types == POSITIVE, Score.SPILL] > 255 * MOST_SPILL
    is_material = in_brown.sum() > FEW_IN_BROWN * (types != NO_TYPE).sum()
    return IN_BROWN if is_material and in_brown.mean() > 0.5 else ""
