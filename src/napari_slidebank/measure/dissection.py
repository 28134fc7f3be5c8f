"""The area to macrodissect. A bank keeps only what was asked for, so its outline follows every later edit."""

from functools import partial

import numpy as np
from scipy import ndimage

from ..bank.records import Dissection
from ..bank.work import Region
from ..core.errors import SlideBankError
from ..evidence.amounts import Part, Unmeasurable, Value
from ..evidence.bank import Bank
from ..evidence.scope import Scope, cached
from ..evidence.view import EvidenceView
from ..tissue.beds import closed
from ..vocabulary import Definition
from .counts import tally
from .heat import in_circles
from .measuring import check_tumor
from .records import Measurement, attempt
from .sentences import described

NARROWEST_UM = 300  # that a blade can follow
ESTIMATED = "Estimated from the map and a sample; count all cells to be sure."


def area_with(view: EvidenceView, least_share: float) -> Measurement:
    """The area to macrodissect. `least_share` is of tumor cells, in percent."""
    if not 1 <= least_share <= 99:
        raise SlideBankError("Give the least tumor cell share in percent, from 1 to 99.")
    definition = Definition(
        label=f"Area with {least_share:g}% tumor cells or more",
        unit="mm²",
        how="area",
        of="tumor",
        lists_parts=True,
        definition="The largest area, 0.3 mm wide or more, where each circle of 0.5 mm reaches that share.",
    )
    find, name = partial(_largest_area, view, least_share), "macrodissection"
    return cached(view, (name, least_share), lambda: described(view, name, definition, attempt(find)))


def _largest_area(view: EvidenceView, least: float) -> Value:
    check_tumor(view)
    scope, square_um = Scope(view), view.grid.card.square_um
    counts, tissue, radius = tally(scope, "cells", "tissue"), scope.mask("tissue"), NARROWEST_UM / 2 / square_um
    tumor, nuclei = counts.plane("tumor"), counts.plane(None)
    local_share = 100 * in_circles(tumor, square_um) / np.maximum(in_circles(nuclei, square_um), 1)
    solid = closed(tissue, radius / 2) & scope.inside
    for threshold in np.arange(least, 100, 3):  # the rim of an area can hold less than its circles do
        labels, count = ndimage.label(~closed(~((local_share >= threshold) & solid), radius))
        if not count:
            break
        area = labels == np.bincount(labels[tissue], minlength=2)[1:].argmax() + 1
        found, every = float(tumor[area].sum()), float(nuclei[area].sum())
        if every and 100 * found / every >= least:
            parts = (
                Part.of("Tumor cell share", "%", Value(100 * found / every), kind="ratio"),
                Part.of("Tumor cells", "", Value(round(found)), kind="count"),
                Part.of("All cells", "", Value(round(every)), kind="count"),
            )
            mm2 = int((area & tissue).sum()) * view.grid.square_mm2
            note = counts.note if counts.counted_share == 1 else ESTIMATED
            return Value(mm2, None, scope.outline(area, "Macrodissect"), parts, note)
    raise Unmeasurable(f"No area {NARROWEST_UM / 1000:g} mm wide has {least:g}% tumor cells.")


def keep_dissection(bank: Bank, least_share: float) -> Measurement:
    """Measure it in the bank's view. Where there is such an area, it takes the place of the one that was kept."""
    found = area_with(bank.view, least_share)
    wanted = Dissection(least_share=least_share, region=bank.region, within=bank.unnamed and bank.unnamed.geometry)
    if found.evidence and bank.writable and wanted != wanted_dissection(bank.view):
        bank.store.append("dissection", wanted)
    return found


def remove_dissection(bank: Bank) -> bool:
    if was_kept := wanted_dissection(bank.view) is not None:
        bank.store.append("dissection", Dissection(least_share=None))
    return was_kept


def wanted_dissection(view: EvidenceView) -> Dissection | None:
    return next((one for one in view.store.entries("dissection", Dissection, last=1) if one.least_share), None)


def kept_dissection(view: EvidenceView) -> Measurement | None:
    """As it is now. If no area has the share any longer, it has a reason in place of a value and an outline.

    A region's view has it only if it was found in that region, or lies in it.
    """
    if not ((wanted := wanted_dissection(view)) and wanted.least_share):
        return None
    region = view.region_called(wanted.region) if wanted.region else None
    if wanted.within:
        region = Region(name=wanted.region or "", geometry=wanted.within)
    if wanted.region and not region:
        return None
    found = area_with(view.whole.within(region), wanted.least_share)
    if view.inside is None or region == view.region:
        return found
    squares = [view.inside[around][inside] for around, inside in (view.grid.under(one.shape) for one in found.evidence)]
    return found if squares and all(one.all() for one in squares) else None
