"""A question about mitoses has them looked for first, in no more tissue than one count needs."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy import ndimage

from ..analyzers.mitoses import HOT_SPOT_MM2, counted_in, is_searched_in_part
from ..analyzers.running import analyze_unasked
from ..bank.tables import COUNTING_TILE_UM
from ..bank.work import Region
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..vocabulary.measurements import confirmable, definitions
from .records import Answer

IN_PART = "(Only a part was searched, so the true hot spot may have more. Find Mitoses searches all.)"


def with_candidates_found(bank: Bank, answer_now: Callable[[], Answer], monitor: Monitor) -> Answer:
    """The answer, given again if it counts candidates that had not been looked for."""
    view, answer = bank.view, answer_now()
    if not (counted := [one for name in answer.measurements if (one := definitions()[name]).table in confirmable()]):
        return answer
    place = bank.within(answer.asked_of)
    compares_places = any(claim.part for claim in answer.claims)
    part = None if compares_places else _part_to_search(place.view)
    obstacle = analyze_unasked(bank.within(part) if part else place, counted, monitor)
    if obstacle and answer.declined and len(answer.measurements) == 1:
        return answer.as_declined(obstacle)
    if obstacle:
        return answer.updated(details=f"{obstacle} {answer.details}".strip())
    answer = answer if bank.view is view else answer_now()
    return answer.updated(answer=f"{answer.answer} {IN_PART}") if part and is_searched_in_part(place.view) else answer


def _part_to_search(view: EvidenceView) -> Region | None:
    """The 2 mm² of tumor bed around the densest tumor, or None if there is little more than that to search."""
    grid, tiling, wanted = view.grid, view.build.tables.tiling, counted_in(view)[0]
    if wanted.sum() * grid.square_mm2 <= 1.5 * HOT_SPOT_MM2:
        return None
    likely = view.if_tumor if view.findings["tumor"].impression == "suspected" else view
    wanted = wanted & counted_in(likely)[0]
    tumor = tiling.count(likely.tissue_map.mask("tumor") & wanted)
    areas = tiling.count(wanted) * grid.square_mm2
    around = ndimage.gaussian_filter(tumor + areas, 500 / COUNTING_TILE_UM, mode="constant")  # without tumor, by tissue
    tiles = np.argwhere(areas)
    center = tiles[around[*tiles.T].argmax()]
    nearest = tiles[np.argsort(np.hypot(*(tiles - center).T), kind="stable")]
    taken = nearest[: np.searchsorted(areas[*nearest.T].cumsum(), HOT_SPOT_MM2) + 1]
    squares = wanted & np.isin(tiling.of_squares, np.ravel_multi_index(tuple(taken.T), tiling.shape))
    return Region(name="the densest tumor", geometry=shapely.MultiPolygon(grid.outline(squares)).wkt)
