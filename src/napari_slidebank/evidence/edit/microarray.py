"""A tissue microarray's cores: finding them, mending their grid, and joining a map of cases. Each call is one step.

The map is held against the grid first, since a core that gets another's case spoils a study unseen.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...bank.arrays import unpack_image
from ...bank.microarray import CaseMap, Core, Cores, Placed
from ...bank.records import Point
from ...bank.tissue_map import State
from ...core.errors import SlideBankError
from ...core.grid_names import Place, core_name, read_core, read_line, row_name
from ...language.regions import listed
from ...slide.glass import fill_of, on_clear_glass
from ..bank import Bank
from ..view import EvidenceView

Flips = tuple[bool, bool, bool]  # the rows' order is reversed; the columns' is; then rows and columns are swapped
UPRIGHT: Flips = False, False, False
TURNS: dict[Flips, str] = {
    (True, True, False): "turned by 180°",
    (False, True, False): "mirrored",
    (True, False, False): "turned by 180° and mirrored",
    (True, False, True): "turned by 90°",
    (False, True, True): "turned by 270°",
    (False, False, True): "turned by 90° and mirrored",
    (True, True, True): "turned by 270° and mirrored",
}
QUARTER_TURNS: dict[int, Flips] = {90: (True, False, True), 180: (True, True, False), 270: (False, True, True)}
MOST_NEW_LINES = 5  # beyond the grid; a name that lies further out is a slip


class ReadMap(NamedTuple):
    case_map: CaseMap
    layout: Flips = UPRIGHT  # how its labels run, where it is drawn as a grid


def shape_of(placed: Iterable[Placed]) -> Place:
    places = [one.place for one in placed] or [(-1, -1)]
    return max(row for row, _ in places) + 1, max(col for _, col in places) + 1


def renamed(array: Cores, new_place: Callable[[Place], Place | None]) -> Cores:
    """A core without a new place is left out."""
    moved = sorted(((place, one) for one in array.cores if (place := new_place(one.place))), key=lambda pair: pair[0])
    return array.changed(cores=[one.model_copy(update={"row": row, "col": col}) for (row, col), one in moved])


def flipped(array: Cores, flips: Flips) -> Cores:
    rows, cols = shape_of(array.cores)

    def new_place(place: Place) -> Place:
        row, col = rows - 1 - place[0] if flips[0] else place[0], cols - 1 - place[1] if flips[1] else place[1]
        return (col, row) if flips[2] else (row, col)

    return renamed(array, new_place).changed(is_turned=True)


def join(array: Cores, found: ReadMap) -> tuple[Cores, list[str]]:
    """The array with its cases, and what the user should know."""
    array, notes = array.changed(case_map=found.case_map), []
    if found.layout != UPRIGHT and not array.is_turned:
        array = flipped(array, found.layout)
        notes.append("The cores were renamed to follow the map's labels, which do not run from A-1 at the top left.")
    if misfit(array) and not array.is_mended and not misfit(spaced := _spaced_as_mapped(array)):
        array = spaced.changed(is_turned=True)
        notes.append(
            "The map and the grid differed in their empty rows or columns; the cores now have the map's names."
        )
    if reason := misfit(array):
        raise SlideBankError(
            f"{reason} Nothing was joined; check the map, or turn the grid, "
            "or insert or drop a row or a column (`slidebank region --help`)."
        )
    if len(unmapped := _on_blanks(array)) > 1 and not array.is_turned:
        for flips, how in TURNS.items():
            if not misfit(other := flipped(array, flips)) and not _on_blanks(other):
                raise SlideBankError(
                    f"{found.case_map.file} leaves the cores {listed(unmapped)} blank, but fits if the grid is {how}. "
                    "Nothing was joined; do that, or reject those cores (`slidebank region --help`)."
                )
    return array.changed(is_joined=True), notes


def misfit(array: Cores) -> str:
    """Why the array's map cannot be joined to it, or nothing."""
    assert array.case_map
    entries, shape = array.case_map.entries, shape_of(array.cores)
    least, most = shape_of(one for one in entries if one.case), shape_of(entries)
    for axis in (0, 1):
        lines = [one.place[axis] for one in array.cores]
        # A list may leave cores out, unless a row of markers or an empty one may have shifted the names.
        may_be_shifted = len(set(lines)) < shape[axis] or 2 * lines.count(0) <= max(map(lines.count, set(lines)))
        if least[axis] > shape[axis] or (most[axis] < shape[axis] and (may_be_shifted or not array.case_map.is_list)):
            return f"{array.case_map.file} has {described(most)}, but the slide has {described(shape)}."
    return ""


def described(shape: Place) -> str:
    return f"{shape[0]} x {shape[1]} places (A-1 to {row_name(shape[0] - 1)}-{shape[1]})"


def _on_blanks(array: Cores) -> list[str]:
    assert array.case_map
    blanks = {one.place for one in array.case_map.entries if not one.case}
    return [one.name for one in array.cores if one.place in blanks and not one.rejected]


def _spaced_as_mapped(array: Cores) -> Cores:
    """Labs differ in whether the gap between two blocks of cores has a name."""
    assert array.case_map

    def matched(own: Collection[int], mapped: Collection[int]) -> dict[int, int]:
        is_alike = len(own) == len(mapped) and min(own) == min(mapped)
        return dict(zip(sorted(own), sorted(mapped if is_alike else own), strict=True))

    cases = [one for one in array.case_map.entries if one.case]
    rows, cols = (matched({one.place[n] for one in array.cores}, {one.place[n] for one in cases}) for n in (0, 1))
    return renamed(array, lambda place: (rows[place[0]], cols[place[1]]))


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
    from ...tissue.microarray import find_cores, stained  # slow to import, and a build does not need it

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
