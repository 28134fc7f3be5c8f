"""A tissue microarray's map of cases, from a spreadsheet that draws the grid or lists the cores."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..bank.microarray import CaseMap, MappedCase
from ..core.errors import SlideBankError
from ..core.grid_names import Place, core_name, read_core, read_line
from ..evidence.edit.microarray import ReadMap
from .tables import column_key, read_sheets

Lines = Mapping[int, Sequence[str]]  # the cells of each line that is not empty
# Headings, the likeliest first.
PERSONS = ("case", "patient", "accession", "donor", "subject")
CASES = (*PERSONS, "sample", "specimen", "tissue_id", "block", "study_id", "id")
POSITIONS = ("core", "position", "core_position", "tma_core", "tma_position", "pos")
CORES = (*POSITIONS, "spot", "coordinate", "coordinates", "well", "name")
ROWS, COLUMNS = ("row", "tma_row"), ("column", "col", "tma_column", "tma_col")
ENDINGS = ("", "_id", "_no", "_nr", "_number", "_name")
BLANKS = {"", "empty", "blank", "none", "na", "n_a", "x", "gap", "spacer", "no_core"}  # as `column_key` spells them


def read_case_map(path: Path) -> ReadMap:
    sheets = [lines for lines in read_sheets(path) if lines and not _is_blank_list(lines)]
    maps = [found for lines in sheets if (found := _list(path, lines) or _labelled_grid(path, lines))]
    maps = maps or [found for lines in sheets if (found := _bare_grid(path, lines))]
    cases = {frozenset((one.place, one.case) for one in found.case_map.entries if one.case) for found in maps}
    if len(cases) > 1:
        raise SlideBankError(f"{path.name} has different maps on several sheets; save this slide's on its own.")
    if not any(cases):
        raise SlideBankError(f"{path.name} holds no cases, as a grid or as a list with the columns core and case.")
    return max(maps, key=lambda one: one.case_map.is_list)  # which may have more columns


def _entry(place: Place, case: str, columns: Iterable[tuple[str, str]] = ()) -> MappedCase:
    case = "" if column_key(case) in BLANKS else " ".join(unicodedata.normalize("NFC", case).split())
    return MappedCase(row=place[0], col=place[1], case=case, columns=tuple(columns))


def _cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _called(headings: Sequence[str], names: Sequence[str]) -> list[int]:
    """The columns of any of those names, the likeliest first."""
    keys = [column_key(heading) for heading in headings]
    return [index for name in names for end in ENDINGS for index, key in enumerate(keys) if key == name + end]


def _is_blank_list(lines: Lines) -> bool:
    """Its headings alone would otherwise be read as a grid of one row."""
    return len(lines) == 1 and all(_called(lines[min(lines)], names) for names in (CORES, CASES))


def _error(path: Path, line: int, cause: str) -> SlideBankError:
    return SlideBankError(f"{path.name}, line {line}: {cause}.")


def _list(path: Path, lines: Lines) -> ReadMap | None:
    """A row for each core, under the first line that heads its name, or its row and its column."""
    for first, headings in lines.items():
        if not (_called(headings, CORES) or _called(headings, COLUMNS)):
            continue
        below = {line: cells for line, cells in lines.items() if line > first and cells != headings}
        names = [i for i in _called(headings, CORES) if any(read_core(_cell(one, i)) for one in below.values())]
        row_and_column = [*_called(headings, ROWS)[:1], *_called(headings, COLUMNS)[:1]]
        if not names and len(row_and_column) < 2:
            continue
        rest = [index for index, heading in enumerate(headings) if heading and index not in (*names, *row_and_column)]
        if not (cases := [index for index in _called(headings, CASES) if index in rest]):
            raise _error(path, first, "no column is named case or patient; rename the cases' column")
        case, entries = cases[0], dict[Place, MappedCase]()
        for line, cells in below.items():
            typed = [_cell(cells, index) for index in names[:1] or row_and_column]
            if not (place := _place(typed)):
                if sum(map(bool, cells)) == 1 or column_key(cells[0]) in ("total", "sum"):  # a footnote
                    continue
                raise _error(path, line, f"{' '.join(typed)[:40]!r} is no core's name, such as A-1")
            if any(cells[len(headings) :]):
                raise _error(path, line, "there are more cells than columns")
            entry = _entry(place, _cell(cells, case), ((headings[i], _cell(cells, i)) for i in rest if i != case))
            if entries.setdefault(place, entry).case != entry.case:
                raise _error(path, line, f"{core_name(place)} is listed again, with another case")
        return ReadMap(CaseMap(file=path.name, entries=tuple(entries.values()), is_list=True))
    return None


def _place(typed: Sequence[str]) -> Place | None:
    """From a core's name, or from its row and its column, whichever of them has the letter."""
    if len(typed) == 1:
        return read_core(typed[0])
    row, col = map(read_line, typed)
    return (row[1], col[1]) if row and col else None


def _labels(cells: Mapping[int, str]) -> dict[int, tuple[bool, int]]:
    """Those cells that label rows or columns, if they are of one kind and count up from the first, or down to it."""
    labels = {index: label for index, cell in cells.items() if (label := read_line(cell))}
    numbers = [number for _, number in labels.values()]
    is_run = len(labels) > 1 and sorted(set(numbers)) in (numbers, numbers[::-1]) and min(numbers) == 0
    is_run = is_run and max(numbers) <= len(numbers) + 1  # I and O are often skipped
    return labels if is_run and len({is_letter for is_letter, _ in labels.values()}) == 1 else {}


def _labelled_grid(path: Path, lines: Lines) -> ReadMap | None:
    for first, headings in lines.items():
        if not (cols := _labels(dict(enumerate(headings)))) or not (start := min(cols)):
            continue
        below = {line: cells for line, cells in lines.items() if line > first and cells != headings}
        side = {line: _cell(cells, start - 1) for line, cells in below.items()}
        if not (rows := _labels(side)):
            if any(side.values()) and sum(any(cells[start:]) for cells in below.values()) > 1:
                raise SlideBankError(f"{path.name}: the rows under line {first} are not labelled A, B, C, each once.")
            continue
        if bare := [n for n, cells in below.items() if n < max(rows) and n not in rows and any(cells[start:])]:
            raise _error(path, bare[0], "this row has no label; give each row of cores one line")
        (rows_lettered, top), (cols_lettered, left) = next(iter(rows.values())), next(iter(cols.values()))
        swaps = cols_lettered and not rows_lettered
        entries = [
            _entry((col, row) if swaps else (row, col), _cell(below[line], index))
            for line, (_, row) in rows.items()
            for index, (_, col) in cols.items()
        ]
        return ReadMap(CaseMap(file=path.name, entries=tuple(entries), is_list=False), (top > 0, left > 0, swaps))
    return None


def _bare_grid(path: Path, lines: Lines) -> ReadMap | None:
    """With labels along one side at most. A title or a footnote is a line with one cell."""
    if not (full := [line for line, cells in lines.items() if sum(map(bool, cells)) > 1]):
        return None
    first, last = full[0], full[-1] + (full[-1] + 1 in lines)
    rows = [lines.get(line, []) for line in range(first, last + 1)]
    has_words = not all(cell.isdecimal() for cells in rows[1:] for cell in cells if cell)
    if has_words and len(_labels(dict(enumerate(rows[0])))) == sum(map(bool, rows[0])):
        rows = rows[1:]
    start = min((index for cells in rows for index, cell in enumerate(cells) if cell), default=0)
    side = _labels({index: _cell(cells, start) for index, cells in enumerate(rows)})
    start += len(side) == sum(map(any, rows)) and all(is_letter for is_letter, _ in side.values())
    width = max((index + 1 for cells in rows for index, cell in enumerate(cells) if cell), default=0)
    entries = [
        _entry((row, col - start), _cell(cells, col)) for row, cells in enumerate(rows) for col in range(start, width)
    ]
    return ReadMap(CaseMap(file=path.name, entries=tuple(entries), is_list=False))
