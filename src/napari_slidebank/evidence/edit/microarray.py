"""Finding a tissue microarray's cores, and the user's mending of their grid. Each call is one step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from PIL import Image

from ...bank.arrays import unpack_image
from ...bank.microarray import Core, Cores
from ...bank.records import Point
from ...bank.tissue_map import State
from ...core.errors import SlideBankError
from ...core.grid_names import Place, core_name, read_core, read_line
from ...language.regions import listed
from ...slide.glass import fill_of, on_clear_glass
from ...tissue.microarray import find_cores, stained
from ..bank import Bank
from ..view import EvidenceView
from .joining import Flips, ReadMap, described, flipped, join, misfit, renamed, shape_of

QUARTER_TURNS: dict[int, Flips] = {90: (True, False, True), 180: (True, True, False), 270: (False, True, True)}
MOST_NEW_LINES = 5  # beyond the grid; a name that lies further out is a slip


@dataclass(frozen=True)
class Mending:
    """Applied in this order, each part with the names that the last has left."""

    turn: int = 0  # degrees clockwise by which the slide would have to be turned to look like its map
    mirror: bool = False
    drop: Sequence[str] = ()  # rows by their letters, columns by their numbers
    insert: Sequence[str] = ()
    place: Sequence[tuple[str, Point | str]] = ()  # a name, for the core at a point or the one that has another name
    reject: Sequence[str] = ()
    accept: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


def set_cores(bank: Bank, mending: Mending = Mending(), case_map: ReadMap | None = None) -> list[str]:
    """Find the cores, unless the user has worked on them; mend them; join the map. Returns notes for the user."""
    view, notes = bank.whole_view, list[str]()
    array = before = view.work.microarray
    if not (array.cores and (mending or case_map or array.is_mended or array.is_turned)):
        array, notes = _found(view)
        array = array.changed(case_map=before.case_map)
    elif not (mending or case_map):
        notes.append("The grid was kept, since it has been mended. To find the cores anew, remove them first.")
    if mending:
        array = _mended(view, array, mending).changed(is_mended=True)
    if case_map:
        array, own = join(array, case_map)
        notes += own
    elif array.case_map:
        array = array.changed(is_joined=not (reason := misfit(array)))
        notes += [f"{reason} The cores have no cases until the two agree."] if reason else []
    if array != before:
        bank.store.add_step(array)
    return [describe_array(array), *notes]


def remove_cores(bank: Bank) -> None:
    if not (bank.whole_view.work.microarray.cores or any(one.is_core for one in bank.whole_view.work.regions.values())):
        raise SlideBankError("This bank has no cores to remove.")
    bank.store.add_step(Cores())


def describe_array(array: Cores) -> str:
    shape, kept = shape_of(array.cores), [one for one in array.cores if not one.rejected]
    said = f"{len(kept)} cores in {described(shape)}; {math.prod(shape) - len(array.cores)} missing"
    said += f", {len(array.cores) - len(kept)} rejected."
    if not array.cases:
        return said
    cases = {one.name: array.cases[one.place].case if one.place in array.cases else "" for one in kept}
    said += f" They are of {len(set(cases.values()) - {''})} cases."
    if unmapped := [name for name, case in cases.items() if not case]:
        said += f" The map gives no case for {listed(unmapped)}."
    if lost := sorted({one.case for one in array.cases.values()} - {"", *cases.values()}):
        said += f" No core is left of {listed(lost)}."
    return said


def _found(view: EvidenceView) -> tuple[Cores, list[str]]:
    """In the bank's thumbnail, since the map may take pale cores for glass, and join those that nearly touch."""
    overview, grid = unpack_image(view.build.thumbnail), view.grid
    unwanted = view.tissue_map.in_states(State.LEFT_OUT, State.PEN_ON_GLASS) | ~view.build.examined_squares
    size, on_slide = overview.shape[1::-1], grid.squares(grid.bounds)
    unwanted = np.asarray(Image.fromarray(unwanted[on_slide]).resize(size))
    found = find_cores(stained(on_clear_glass(overview, None, fill_of(overview))) & ~unwanted)
    scale = np.divide((grid.width, grid.height), size)
    centers, radii = (found.centers * scale).round(1).tolist(), (found.reaches * scale.max()).round(1).tolist()
    cores = [
        Core(row=row, col=col, center=center, radius=radius)
        for (col, row), center, radius in zip(found.places.tolist(), centers, radii, strict=True)
    ]
    notes = [f"Round pieces off the grid, such as markers, were left out: {found.strays}."] if found.strays else []
    return renamed(Cores(cores=tuple(cores)), lambda place: place), notes


def _mended(view: EvidenceView, array: Cores, mending: Mending) -> Cores:
    if mending.turn % 90:
        raise SlideBankError("A grid is turned by 90, 180 or 270 degrees.")
    if turn := mending.turn % 360:
        array = flipped(array, QUARTER_TURNS[turn])
    if mending.mirror:
        array = flipped(array, (False, True, False))
    for labels, by in ((mending.drop, -1), (mending.insert, 1)):
        for is_row, number in sorted({_line(array, label) for label in labels}, reverse=by < 0):
            array = _shifted(array, int(not is_row), number, by)
    for name, where in mending.place:
        array = _placed(view, array, name, where)
    for names, rejected in ((mending.reject, True), (mending.accept, False)):
        for name in names:
            array = array.with_core(core_called(array, name).model_copy(update={"rejected": rejected}))
    if not array.cores:
        raise SlideBankError("That would leave no core.")
    return array


def _line(array: Cores, label: str) -> tuple[bool, int]:
    shape = shape_of(array.cores)
    if not (line := read_line(label)) or line[1] >= shape[not line[0]]:
        raise SlideBankError(
            f"Give a row's letter or a column's number, not {label[:20]!r}; the grid has {described(shape)}."
        )
    return line


def _shifted(array: Cores, axis: int, number: int, by: int) -> Cores:
    """With an empty row or column put in, or with one taken out."""

    def new_place(place: Place) -> Place | None:
        if by < 0 and place[axis] == number:
            return None
        shift = by * (place[axis] >= number)
        return (place[0], place[1] + shift) if axis else (place[0] + shift, place[1])

    return renamed(array, new_place)


def core_called(array: Cores, name: str) -> Core:
    if core := next((one for one in array.cores if one.place == read_core(name)), None):
        return core
    raise SlideBankError(f"There is no core {name[:20]}; the grid has {described(shape_of(array.cores))}.")


def core_at(array: Cores, point: Point) -> Core | None:
    nearest = min(array.cores, key=lambda one: math.dist(one.center, point), default=None)
    return nearest if nearest and math.dist(nearest.center, point) <= nearest.radius else None


def _placed(view: EvidenceView, array: Cores, name: str, where: Point | str) -> Cores:
    """Two cores swap their names. Where there is no core yet, the named one is moved or added."""
    rows, cols = shape_of(array.cores)
    if not (place := read_core(name)) or place[0] >= rows + MOST_NEW_LINES or place[1] >= cols + MOST_NEW_LINES:
        raise SlideBankError(f"{name[:20]!r} is no place in or beside this grid of {described((rows, cols))}.")
    if isinstance(where, str):
        old = core_called(array, where).place
    elif not view.slide.box.contains(*where):
        raise SlideBankError(f"The point for {core_name(place)} lies off the slide; give it in level-0 pixels.")
    elif (core := core_at(array, where)) and core.place != place:
        old = core.place
    else:
        radius = median(one.radius for one in array.cores)
        return array.with_core(Core(row=place[0], col=place[1], center=where, radius=radius))
    return renamed(array, lambda own: {old: place, place: old}.get(own, own))
