"""The outline to macrodissect that a bank keeps. Only what was asked for is stored, so it follows every later edit."""

from ..bank.records import Dissection
from ..bank.work import Region
from ..evidence.bank import Bank
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from .measuring import macrodissect
from .records import Measurement


def area_with(view: EvidenceView, least_share: float) -> Measurement:
    return cached(view, ("macrodissection", least_share), lambda: macrodissect(view, least_share))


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
