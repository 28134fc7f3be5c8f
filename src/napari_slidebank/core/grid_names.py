"""The names of a tissue microarray's cores: a letter for the row and a number for the column, as in A-1."""

import re
from string import ascii_uppercase

Place = tuple[int, int]  # row and column, from 0
ROW, COLUMN = r"(?P<row>[a-z]{1,2})", r"0*(?P<col>[1-9]\d{0,2})(?:\.0)?"
BETWEEN = r"[\s_.,:/\-\u2010-\u2015\u2212]*"


def row_name(row: int) -> str:
    """After Z comes AA."""
    return (row_name(row // 26 - 1) if row > 25 else "") + ascii_uppercase[row % 26]


def core_name(place: Place) -> str:
    return f"{row_name(place[0])}-{place[1] + 1}"


def read_line(typed: str) -> tuple[bool, int] | None:
    """Whether a row's or a column's label is a letter, and its number from 0."""
    if not (found := re.fullmatch(rf"(?:(?:row|column|col)\b\.?)?\s*(?:{ROW}|{COLUMN})", typed.strip(), re.I | re.A)):
        return None
    if found["col"]:
        return False, int(found["col"]) - 1
    return True, sum((ascii_uppercase.index(one) + 1) * 26**n for n, one in enumerate(found["row"].upper()[::-1])) - 1


def read_core(typed: str) -> Place | None:
    """From A-1, a1, "core A 01" or 1A."""
    for pattern in (ROW + BETWEEN + COLUMN, COLUMN + BETWEEN + ROW):
        found = re.fullmatch(rf"(?:core)?\s*{pattern}", typed.strip(), re.I | re.A)
        if found and (row := read_line(found["row"])):
            return row[1], int(found["col"]) - 1
    return None
