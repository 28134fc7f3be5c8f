"""CSV and XLSX files as people and spreadsheets save them, and as spreadsheets open them."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, zip_longest
from pathlib import Path
from statistics import median
from types import MappingProxyType
from typing import NamedTuple

from ..core.errors import SlideBankError
from ..core.files import read_bytes, read_text, replacing, write_text

LIMIT_MB = 50
HEADER_WITHIN_ROWS = 50
WIDEST_COLUMN = 70  # characters
SEPARATORS = ",;\t"
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.I)  # how a spreadsheet's closing row starts
_FENCE = re.compile(r'(?<![^\r\n])[ \t"]*(`{3,}|~{3,}) ?\w*[ \t",;]*(?![^\r\n])')
_STARTS_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")


class _NoHeader(SlideBankError):
    pass


@dataclass(frozen=True)
class Row:
    """Cells are stripped, and keyed by their column's name in lower case with underscores."""

    path: Path
    line: int
    cells: Mapping[str, str]
    headings: Mapping[str, str]  # each column's name as it was typed

    def __getitem__(self, column: str) -> str:
        """The cell, or "" where the table has no such column."""
        return self.cells.get(column_key(column), "")

    @property
    def place(self) -> str:
        return f"{self.path.name}, line {self.line}"

    def number(self, column: str) -> float | None:
        """The cell as a number with a decimal point or comma, or None if it is empty."""
        text = self[column]
        if not text:
            return None
        if _COULD_BE_THOUSANDS.fullmatch(text):
            choices = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            raise SlideBankError(f"{self.place}: {column} '{text}' is ambiguous; write {choices}.")
        if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
            raise SlideBankError(f"{self.place}: {column} '{text[:40]}' is not a number.")
        return value


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def read_list(path: Path, limit_mb: int = LIMIT_MB) -> str:
    """A list that was copied from a chat or a wiki may stand in a Markdown fence, whose lines are left empty."""
    return _FENCE.sub("", read_text(path, limit_mb))


def read_table(
    path: str | Path, required: Sequence[str], aliases: Mapping[str, str] = MappingProxyType({})
) -> list[Row]:
    """The header is the first row that names all `required` columns. `aliases` maps other names to ours."""
    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        return _rows(path, read_list(path), required, aliases)
    errors = []
    for text in _sheets(path):
        try:
            return _rows(path, text, required, aliases)
        except _NoHeader as error:  # such as a sheet of notes
            errors.append(error)
    raise errors[0] if errors else SlideBankError(f"{path.name} is empty.")


def read_sheets(path: Path) -> list[dict[int, list[str]]]:
    """For a file that need have no header: the cells of each sheet's rows that are not empty, by their line."""
    sheets = []
    for text in _sheets(path, fills_across=True) if path.suffix.lower() == ".xlsx" else [read_list(path)]:
        text = re.sub(r'\A"?sep=."?[,;\t]*(?=[\r\n])', "", text.replace("\N{NO-BREAK SPACE}", " "), flags=re.I)
        widths = {one: [len(cells) for _, cells in _records(path, text, one)] or [0] for one in SEPARATORS}
        separator = max(SEPARATORS, key=lambda one: (median(widths[one]), max(widths[one])))
        sheets.append(dict(_records(path, text, separator, strict=True)))
    return sheets


def _sheets(path: Path, fills_across: bool = False) -> Iterator[str]:
    """Each visible sheet as CSV, with a line for each of its rows."""
    from openpyxl import load_workbook

    data = read_bytes(path, LIMIT_MB)
    try:
        with warnings.catch_warnings(action="ignore"):  # about what it could not save again
            book = load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # damaged bytes can fail anywhere inside the reader
        raise SlideBankError(f"{path.name} is damaged, has a password, or is no XLSX workbook.") from error
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        rows = [[_cell_text(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:  # such as a case's number beside its slides
            left, width = merged.min_col - 1, merged.size["columns"]
            width = width if fills_across and width < sheet.max_column - 1 else 1  # one that wide is a title
            for row in rows[merged.min_row - 1 : merged.max_row]:
                row[left : left + width] = [rows[merged.min_row - 1][left]] * width
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
        yield text.getvalue()


def _cell_text(value: object, number_format: str) -> str:
    if isinstance(value, int) and set(number_format) == {"0"}:  # 7 that is shown as 007
        return str(value).zfill(len(number_format))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else " ".join(str(value).splitlines())


def _rows(path: Path, text: str, required: Sequence[str], aliases: Mapping[str, str]) -> list[Row]:
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    renamed = {column_key(other): column_key(ours) for other, ours in aliases.items()}
    separator, header_line, columns = _find_header(path, text, [column_key(name) for name in required], renamed)
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise SlideBankError(f"{path.name}, line {header_line}: two columns mean '{twice[0]}'; remove or rename one.")
    rows, headings = [], dict[str, str]()
    for line, cells in _records(path, text, separator, strict=True):
        if line == header_line:
            headings |= zip(columns, cells, strict=True)
        if line <= header_line or [_named(cell, renamed) for cell in cells] == columns:
            continue
        if any(cells[len(columns) :]):
            raise SlideBankError(
                f"{path.name}, line {line}: there are more cells than columns; "
                f"put quotes around a cell that holds {separator!r}."
            )
        named = {name: cell for name, cell in zip_longest(columns, cells, fillvalue="") if name}
        rows.append(Row(path, line, named, headings))
    return rows[:-1] if rows and _TOTAL.fullmatch(next(filter(None, rows[-1].cells.values()), "")) else rows


def write_table(
    path: str | Path, columns: Sequence[str], rows: Iterable[Mapping[str, object] | Sequence[object]]
) -> None:
    """Each row is a mapping from column names, or its cells in order. None is an empty cell."""
    write_text(Path(path), "\ufeff" + table_text(columns, rows))  # without that mark Excel does not read UTF-8


class Sheet(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    formats: Mapping[str, str] = MappingProxyType({})  # of numbers, by their column's heading
    is_prose: bool = False  # its cells are wrapped; otherwise a row is one line


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    def clean(text: str) -> str | None:
        return ILLEGAL_CHARACTERS_RE.sub(" ", text.encode(errors="replace").decode()) or None

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    book.remove(book.worksheets[0])
    for name, headings, rows, formats, is_prose in sheets:
        sheet = book.create_sheet(name)
        for row in (headings, *rows):
            sheet.append([clean(value) if isinstance(value, str) else value for value in row])
        for number, (head, *cells) in enumerate(sheet.columns if headings else (), 1):
            for cell in (head, *cells):
                if isinstance(cell.value, str):
                    cell.data_type, cell.number_format = "s", "@"  # never a formula, also once it has been edited
                elif head.value in formats:
                    cell.number_format = formats[str(head.value)]
            lengths = [len(cell.value) for cell in cells if isinstance(cell.value, str)]
            width = max([9, len(str(head.value)) // 2 + 2, *map(len, str(head.value).split()), *lengths]) + 3
            sheet.column_dimensions[get_column_letter(number)].width = min(width, WIDEST_COLUMN)
            head.font, head.fill, head.alignment = Font(bold=True), PatternFill("solid", fgColor="DDE6F0"), wrapped
            for cell in cells if is_prose else ():
                cell.alignment = wrapped
        sheet.freeze_panes = "B2"
    with replacing(path) as scratch:
        book.save(scratch)


def table_text(
    columns: Sequence[str], rows: Iterable[Mapping[str, object] | Sequence[object]], separator: str = ","
) -> str:
    text = io.StringIO()
    # With all text in quotes, a spreadsheet that splits at semicolons cannot start a formula in mid-cell.
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    for row in (columns, *rows):
        writer.writerow(map(_escape_formula, [row.get(name) for name in columns] if isinstance(row, Mapping) else row))
    return text.getvalue()


def _escape_formula(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    return f"'{value}" if _STARTS_FORMULA.match(str(value)) else str(value)


def _named(cell: str, renamed: Mapping[str, str]) -> str:
    key = column_key(cell)
    return renamed.get(key, key)


def _find_header(path: Path, text: str, required: list[str], renamed: Mapping[str, str]) -> tuple[str, int, list[str]]:
    stated = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', text, re.I)
    candidates = [
        (separator, line, [_named(cell, renamed) for cell in cells])
        for separator in (stated[1] if stated else SEPARATORS)
        for line, cells in islice(_records(path, text, separator), 1 if stated else 0, HEADER_WITHIN_ROWS)
    ]
    if not candidates:
        raise _NoHeader(f"{path.name} is empty.")

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, bool, int, int]:
        _, line, columns = candidate
        named = sum(map(bool, columns))
        # A title may be one word that is also a column's name.
        return len(set(required) & set(columns)), named > 1, -line, named

    best = max(candidates, key=merit)
    if missing := [name for name in required if name not in best[2]]:
        raise _NoHeader(f"{path.name} has no column named {' or '.join(map(repr, missing))} in its header.")
    return best


def _records(path: Path, text: str, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts. Only a `strict` reading reports faults."""
    # The reader takes an unclosed quote to the end of the file, where this last line then goes missing.
    reader = csv.reader(io.StringIO(text + "\n\0", newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\n\0"):
                raise csv.Error
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise SlideBankError(f"{path.name}, line {line}: a quote is not closed, or a cell is too long.") from error
