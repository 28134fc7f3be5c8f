"""Holding a map of cases against the grid of cores. A core that gets another's case spoils a study unseen."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ...bank.microarray import CaseMap, Cores, Placed
from ...core.errors import SlideBankError
from ...core.grid_names import Place, row_name
from ...language.regions import listed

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
