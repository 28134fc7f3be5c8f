"""Named regions and rulers."""

from collections.abc import Sequence

import numpy as np
import shapely

from ...bank.records import Point
from ...bank.work import COMPARTMENTS, INVASIVE, Margins, Region, Ruler, name_key
from ...core.errors import SlideBankError
from ..bank import Bank
from ..compartments import NO_TUMOR, why_empty
from ..view import EvidenceView
from .microarray import Mending, set_cores

LONGEST_NAME = 80
NARROWEST_UM, WIDEST_UM = 10, 10_000


def _checked(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())
    if not name_key(name) or len(name) > LONGEST_NAME:
        raise SlideBankError(f"A name needs from 1 to {LONGEST_NAME} characters.")
    return name


def check_region(view: EvidenceView, geometry: shapely.Geometry) -> None:
    squares = view.grid.under(geometry)
    if not (squares.of(view.built_map.tissue).any() or squares.of(view.tissue_map.tissue).any()):
        raise SlideBankError("The region covers no examined tissue of this slide; was it drawn on another?")


def free_name(view: EvidenceView, wanted: str, geometry: shapely.Geometry) -> str:
    """The name that a shape has already, or one that replaces no other region."""
    regions, wanted = view.work.regions, wanted[: LONGEST_NAME - 5].strip(" _") or "Region"
    taken = view.work.region_names
    known = next((region.name for region in regions.values() if region.geometry == geometry.wkt), None)
    return known or (unused_name(wanted, list(taken)) if name_key(wanted) in taken else wanted)


def name_region(bank: Bank, name: str, geometry: shapely.Geometry) -> Bank:
    """In place of any region of that name. Returns the bank limited to it."""
    view, region = bank.whole_view, Region(name=_checked(name), geometry=geometry.wkt)
    check_region(view, geometry)
    array = view.work.microarray
    if core := next((one for one in array.cores if name_key(one.name) == name_key(name)), None):  # it keeps its case
        drawn = core.model_copy(update={"outline": geometry.wkt, "rejected": False})
        bank.store.add_step(array.with_core(drawn).changed(is_mended=True))
    elif region != view.work.regions.get(name_key(name)):
        bank.store.add_step(region)
    limited = bank.within(name)
    limited.keep_pictures()
    return limited


def remove_region(bank: Bank, name: str) -> None:
    """Removing the invasive margin removes all the compartments. A core is rejected, and keeps its place."""
    name = bank.within(name).region or name
    if name == INVASIVE and name_key(name) not in bank.whole_view.work.regions:
        if not bank.whole_view.work.compartments:
            raise SlideBankError("The invasive margin is the inner and the outer margin together; remove those.")
        bank.store.add_step(Margins(width_um=None))
    elif any(core.name == name for core in bank.whole_view.work.microarray.cores):
        set_cores(bank, Mending(reject=[name]))
    else:
        bank.store.add_step(Region(name=name, geometry=None))


def add_margins(bank: Bank, width_um: float) -> None:
    """The tumor's center, inner margin and outer margin. A drawn region of such a name is renamed."""
    if not NARROWEST_UM <= width_um <= WIDEST_UM:
        raise SlideBankError(f"Give the margins' width in microns, from {NARROWEST_UM} to {WIDEST_UM}, such as 500.")
    view = bank.whole_view
    if np.isnan(view.front_distances).all():
        raise SlideBankError(NO_TUMOR)
    if view.work.compartments != dict.fromkeys(COMPARTMENTS, width_um):
        bank.store.add_step(Margins(width_um=width_um))


def describe_region(view: EvidenceView, region: Region) -> dict[str, object]:
    """As `slidebank region` lists it."""
    squares = int(view.grid.under(shapely.from_wkt(region.geometry)).of(view.whole.tissue_map.tissue).sum())
    listed: dict[str, object] = {"name": region.name, "tissue_mm2": round(squares * view.grid.square_mm2, 4)}
    if width := view.work.compartments.get(region.name):
        listed |= {"margin_um": width, "note": "" if squares else why_empty(region.name, view.front_distances, width)}
    return listed | ({"case": region.case} if region.is_core else {})


def unused_name(stem: str, taken: Sequence[str]) -> str:
    return next(name for n in range(1, len(taken) + 2) if name_key(name := f"{stem} {n}") not in taken)


def add_ruler(bank: Bank, points: Sequence[Point], name: str | None = None) -> Ruler:
    """Along a line, or a path of several."""
    view = bank.whole_view
    if len(points) < 2 or not view.grid.length_mm(points):
        raise SlideBankError("A ruler needs two different ends.")
    ruler = Ruler(name=_checked(name or unused_name("Ruler", list(view.work.rulers))), points=tuple(points))
    bank.store.add_step(ruler)
    return ruler


def remove_ruler(bank: Bank, name: str) -> None:
    if name_key(name) not in bank.whole_view.work.rulers:
        raise SlideBankError(f"This bank has no ruler called {name}.")
    bank.store.add_step(Ruler(name=name, points=()))
