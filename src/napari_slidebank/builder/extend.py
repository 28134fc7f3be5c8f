"""Adding evidence to a finished bank, with the examiner that built it."""

from collections.abc import Sequence

import shapely

from ..bank.records import Anchor, AnchorPlan, Origin, SignOff
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.progress import Monitor
from ..core.scales import PATCH_UM
from ..evidence.bank import Bank
from ..slide import Slide
from .ground import ground
from .observer import Observer
from .observers import make_observer
from .sample import choose_patches


def bank_observer(bank: Bank, slide: Slide, monitor: Monitor, *, counts_cells: bool = True) -> Observer:
    monitor.step("Loading the model")
    view = bank.view
    tables = view.build.tables if counts_cells else None
    observer_of = make_observer(slide, view.ontology, tables, view.settings, monitor, named_by_bank=True)
    return observer_of(view.model_map)


def add_anchors(
    bank: Bank, slide: Slide, observer: Observer, plans: Sequence[AnchorPlan], origin: Origin, monitor: Monitor
) -> list[Anchor]:
    """Examine and store the planned anchors. They come back as the bank's view shows them."""
    signed = bank.store.entries("sign-off", SignOff, last=1) if origin == "report" else []
    grounded = []
    for done, plan in enumerate(plans):
        monitor.step("Examining patches", done, len(plans))
        anchor, images = ground(slide, bank.view.model_map, observer, plan, origin)
        grounded.append((anchor.model_copy(update={"after_sign_off": signed[0].evidence if signed else None}), images))
    bank.store.add_anchors(grounded)
    return [bank.view.anchors[anchor.id] for anchor, _ in grounded]


def add_drawn_anchor(bank: Bank, box: Box, monitor: Monitor) -> Anchor:
    """Examine a box that the user drew. One smaller than a patch grows to that size."""
    view = bank.view
    inside = box.intersection(view.slide.box)
    if inside is None:
        raise SlideBankError("That box lies outside the slide.")
    if view.build.examined and not view.build.examined.intersects(shapely.box(*inside.edges)):
        raise SlideBankError("That box lies outside the region that this bank has examined.")
    least = view.grid.box_around(inside.center, PATCH_UM[20])
    box = Box.from_edges(*map(min, inside.edges[:2], least.edges[:2]), *map(max, inside.edges[2:], least.edges[2:]))
    target = max(view.model_map.classes, key=lambda name: view.model_map.probability(name, box).sum())
    with bank.open_slide() as slide:
        observer = bank_observer(bank, slide, monitor)
        plans = choose_patches(view.model_map, observer, [AnchorPlan(box=box, targets=(target,))])
        return add_anchors(bank, slide, observer, plans, "user", monitor)[0]
