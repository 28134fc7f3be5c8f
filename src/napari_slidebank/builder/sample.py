"""Step 2: choose tiles, anchors in them, and patches in those."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

import numpy as np

from ..bank.grid import Grid
from ..bank.records import AnchorPlan
from ..bank.tissue_map import TissueMap
from ..core.boxes import Box
from ..core.scales import ANCHOR_UM, PATCH_UM, TILE_UM
from ..tissue.field_scores import WORTH_A_LOOK, FieldScores
from ..tissue.foci import find_foci
from .observer import Observer

PRIORITY = ("tumor", "necrosis")
TUMOR_TILES, OTHER_TILES = 6, 2
TUMOR_ANCHORS, OTHER_ANCHORS = 3, 2
FIELDS_IF_ABSENT = 3
LEAST_TISSUE = 0.25  # of a patch


def field_anchors(built: TissueMap) -> list[AnchorPlan]:
    """An anchor on each of the mapper's most suspicious fields, whatever its call: the user's word may differ."""
    if not built.tumor:
        return []
    grid, scores, plans = built.grid, FieldScores.of("tumor", built), []
    for field in built.tumor.call.fields[: FIELDS_IF_ABSENT if built.tumor.call.status == "absent" else None]:
        box = grid.box_around(field.center, ANCHOR_UM)
        around = [grid.box_around(square.center, PATCH_UM[20], box) for square in box.squares()]
        first = grid.box_around(scores.best_patch(field).center, PATCH_UM[20], box)
        apart = [other for other in around if not other.intersection(first)]
        second = sorted(apart, key=lambda other: -built.probability("tumor", other).sum())[:1]
        views = [(close, 20) for close in (first, *second)] + _wide_view(grid, first, box)
        plans.append(AnchorPlan(box=box, targets=("tumor",), views=tuple(views)))
    return list({plan.box: plan for plan in reversed(plans)}.values())[::-1]


def best_field_anchor(signal: str, maps: Sequence[TissueMap]) -> list[AnchorPlan]:
    """An anchor where a class scores highest on the whole slide, if that is worth a look."""
    grid, scores = maps[0].grid, FieldScores.of(signal, *maps)
    if scores.best < WORTH_A_LOOK:
        return []
    close = scores.best_patch()
    box = grid.box_around(close.center, ANCHOR_UM)
    return [AnchorPlan(box=box, targets=(signal,), views=((close, 20), *_wide_view(grid, close, box)))]


def sample(
    tissue_map: TissueMap,
    observer: Observer,
    signals: Sequence[str],
    max_anchors: int | None = None,
    fields: Mapping[str, Sequence[AnchorPlan]] = {},
    anywhere: bool = False,
) -> list[AnchorPlan]:
    """Anchors for every signal that has a focus, after the `fields` that are planned for it.

    A cap takes each signal's best before any signal's second. With `anywhere`, the observer may choose any
    tissue in a tile, and not only the map's foci.
    """
    weights = {name: tissue_map.probability(name) * (find_foci(tissue_map, name) > 0) for name in signals}
    if not any(weight.any() for weight in weights.values()):  # a scrap of tissue still gets something to look at
        weights = {name: tissue_map.probability(name) * tissue_map.mask(name) for name in signals}
    order = sorted(weights, key=lambda name: ((*PRIORITY, name).index(name), -weights[name].sum(), name))
    grid, ranked = tissue_map.grid, {}
    for signal in order:
        tiles = _tiles(grid)
        masses = [weights[signal][grid.squares(tile)].sum() for tile in tiles]
        budget = TUMOR_TILES if signal == "tumor" else OTHER_TILES
        ranked[signal] = [tiles[index] for index in np.argsort(masses, kind="stable")[::-1][:budget] if masses[index]]
    regions = _interleave([[(tile, signal) for tile in ranked[signal]] for signal in order])[:max_anchors]

    def has_tissue(square: Box) -> bool:
        return bool(tissue_map.teachable[grid.squares(square)].mean() >= LEAST_TISSUE)

    candidates: dict[str, list[tuple[float, Box]]] = {signal: [] for signal in order}
    for (tile, signal), scores in zip(regions, observer.score_squares(regions), strict=True):
        squares = [
            (score, float(weights[signal][grid.squares(square)].sum()), square)
            for score, square in zip(scores, tile.squares(), strict=True)
            if square.intersection(grid.bounds)
        ]
        best = sorted((one for one in squares if one[1] > 0 or (anywhere and has_tissue(one[2]))), reverse=True)
        for score, _, square in best[: TUMOR_ANCHORS if signal == "tumor" else OTHER_ANCHORS]:
            candidates[signal].append((score, grid.box_around(square.center, ANCHOR_UM)))
    targets: dict[Box, dict[str, None]] = {}
    boxes = {signal: [box for _, box in sorted(candidates[signal], reverse=True)] for signal in order}
    for signal, own in fields.items():
        apart = [box for box in boxes[signal] if not any(field.box.contains(*box.center) for field in own)]
        budget = TUMOR_TILES * TUMOR_ANCHORS if signal == "tumor" else OTHER_TILES * OTHER_ANCHORS
        boxes[signal] = [*(field.box for field in own), *apart][:budget]
    for box, signal in _interleave([[(box, signal) for box in boxes[signal]] for signal in order]):
        if box in targets or max_anchors is None or len(targets) < max_anchors:
            targets.setdefault(box, {})[signal] = None
    planned = [field for signal in order for field in fields.get(signal, ()) if signal in targets.get(field.box, ())]
    done = {(field.box, *field.targets) for field in planned}
    rest = [
        AnchorPlan(box=box, targets=others)
        for box, names in targets.items()
        if (others := tuple(name for name in names if (box, name) not in done))
    ]
    chosen: dict[Box, AnchorPlan] = {}
    for plan in [*planned, *choose_patches(tissue_map, observer, rest)]:
        chosen[plan.box] = _joined(chosen[plan.box], plan) if plan.box in chosen else plan
    return [chosen[box] for box in targets]


def _joined(field: AnchorPlan, other: AnchorPlan) -> AnchorPlan:
    views = dict.fromkeys([*field.views, *(view for view in other.views if view[1] == 20)])
    return AnchorPlan(box=field.box, targets=field.targets + other.targets, views=tuple(views))


def choose_patches(tissue_map: TissueMap, observer: Observer, plans: Sequence[AnchorPlan]) -> list[AnchorPlan]:
    """For each target two patches at 20x in tumor, else one; and one at 10x around the first."""
    grid, chosen = tissue_map.grid, []
    all_scores = iter(observer.score_squares([(plan.box, signal) for plan in plans for signal in plan.targets]))
    for plan in plans:
        boxes = [grid.box_around(square.center, PATCH_UM[20], plan.box) for square in plan.box.squares()]
        tissue = [float(tissue_map.teachable[grid.squares(box)].mean()) for box in boxes]
        close: list[Box] = []
        for signal in plan.targets:
            scores = next(all_scores)
            mapped = [
                tissue_map.probability(signal, box).mean() if signal in tissue_map.signals else 0 for box in boxes
            ]
            ranks = sorted(range(16), key=lambda i: (tissue[i] < LEAST_TISSUE, -scores[i], -mapped[i], -tissue[i]))
            first, *rest = (
                boxes[index] for index in ranks if index == ranks[0] or scores[index] > scores[ranks[0]] / 2
            )
            apart = [box for box in rest if not first.contains(*box.center)]
            close += [first, *apart[:1]] if signal == "tumor" else [first]
        views = [(box, 20) for box in dict.fromkeys(close)] + _wide_view(grid, close[0], plan.box)
        chosen.append(plan.model_copy(update={"views": tuple(views)}))
    return chosen


def _wide_view(grid: Grid, close: Box, anchor: Box) -> list[tuple[Box, int]]:
    wide = grid.box_around(close.center, PATCH_UM[10], anchor)
    is_whole = min(wide.width * grid.mpp[0], wide.height * grid.mpp[1]) > 0.98 * PATCH_UM[10]
    return [(wide, 10)] if is_whole else []


def _tiles(grid: Grid) -> list[Box]:
    width, height = TILE_UM / grid.mpp[0], TILE_UM / grid.mpp[1]
    return [
        Box.from_edges(x, y, x + width, y + height)
        for y in np.arange(0, grid.height, height).tolist()
        for x in np.arange(0, grid.width, width).tolist()
    ]


def _interleave(lists: Sequence[Sequence[tuple[Box, str]]]) -> list[tuple[Box, str]]:
    return [entry for entry in chain.from_iterable(zip_longest(*lists)) if entry is not None]
