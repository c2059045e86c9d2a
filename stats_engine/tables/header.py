"""Find the row of column names among the first rows of a CSV file or a worksheet."""

import statistics
from collections.abc import Sequence
from itertools import pairwise

from stats_engine.errors import InputError, quote
from stats_engine.results.base import Note
from stats_engine.tables.numbers import MISSING_VALUES, decimals, parse_number

#: A row's number in the file, and its cells.
type Row = tuple[int, list[str]]
HEAD_ROWS = 40
_TELLING_COLUMNS = 200


def find_header(
    rows: Sequence[Row], stated: int | None, word: str
) -> tuple[int | None, list[Note]]:
    """The header's position in `rows`, which are not empty; None if it is stated to have none."""
    if stated == 0:
        return None, []
    if stated:
        for position, (number, _) in enumerate(rows):
            if number == stated:
                return position, []
        raise InputError(f"'header': {word} {stated} is empty or past the end of the table.")
    if _plainly_first(rows):
        return 0, []
    cells = [[cell.strip() for cell in row[:_TELLING_COLUMNS]] for _, row in rows]
    width = max(map(len, cells))
    cells = [row + [""] * (width - len(row)) for row in cells]
    body = cells[len(cells) // 2 :]
    used = [j for j in range(width) if 2 * sum(bool(row[j]) for row in body) >= len(body)]
    numeric = [j for j in used if 2 * sum(_number(row[j]) is not None for row in body) > len(body)]

    def is_full(row: list[str]) -> bool:
        filled = sum(bool(row[j]) for j in used)
        return 2 * filled > len(used) or (len(used) == 2 and filled == 1 and not row[used[0]])

    def is_wordy(row: list[str]) -> bool:
        names = [row[j] for j in numeric if row[j] or j != used[0]]
        return bool(names) and all(
            name.lower() not in MISSING_VALUES and _number(name) is None for name in names
        )

    header = next((i for i, row in enumerate(cells) if is_full(row)), 0)
    # A full row may still be details of the export, or names for groups of columns.
    for later in range(header + 1, min(len(cells) - 1, header + 20)):
        if is_wordy(cells[later]) and cells[later] != cells[header]:
            names = [cells[header][j] for j in used[1:]]
            after_gap = rows[later][0] - rows[later - 1][0] > 1
            groups = later == header + 1 and "" in names
            details = all(_is_remark(row) for row in cells[header:later] if is_full(row))
            if (after_gap and 2 * later <= len(cells)) or groups or details:
                header = later
    if _is_data(cells[header], cells[header + 1 :], numeric, used):
        above = f" The {word} above it has too few cells to name the columns." if header else ""
        raise InputError(
            f"The table seems to have no column names: {word} {rows[header][0]} looks like data"
            f" ({quote(cells[header][numeric[0]])}).{above} Add a row of names, or set 'header' to"
            f" the number of the {word} that has them, or to 0 if none has."
        )
    message = (
        f"The column names were taken from {word} {rows[header][0]}; what is above was skipped."
    )
    return header, [Note(code="title_skipped", message=message)] if header else []


def _is_remark(row: list[str]) -> bool:
    return row[0].endswith(":") or row[0].startswith("#")


def _number(text: str) -> float | None:
    number = parse_number(text)
    if not number or number.unit.isalpha():
        return None
    return number.comma if number.point is None else number.point


def _plainly_first(rows: Sequence[Row]) -> bool:
    """The usual case, told cheaply: a name for every column, and numbers right below."""
    head = rows[:20]
    names = head[0][1]
    return (
        len(head) > 1
        and head[-1][0] - head[0][0] < len(head)
        and len(names) == len(head[-1][1]) > 1
        and not _is_remark(names)
        and all(name[:1].isalpha() for name in names[1:])
        and names[-1].lower() not in MISSING_VALUES
        and head[1][1][-1][-1:].isdigit()
        and head[-1][1][-1][:2].lstrip("-")[:1].isdigit()
    )


def _is_data(row: list[str], below: list[list[str]], numeric: list[int], used: list[int]) -> bool:
    """Whether a row is data. Names may be numbers too: degrees, depths, penalties."""
    if not below or not numeric or not row[used[0]]:
        return False
    if any(_number(row[j]) is None and row[j].lower() not in MISSING_VALUES for j in numeric):
        return False
    pairs = [
        (name, values)
        for j in numeric
        if (name := _number(row[j])) is not None
        and (values := [value for other in below if (value := _number(other[j])) is not None])
    ]
    if not pairs:
        return False
    names = [name for name, _ in pairs]
    places = max(map(decimals, names))
    usual = statistics.median(decimals(value) for _, values in pairs for value in values)
    steps = {(second > first) - (second < first) for first, second in pairwise(names)}
    apart = sum(not 2 * min(v) - max(v) <= name <= 2 * max(v) - min(v) for name, v in pairs)
    counter = len(names) > 2 and names[0] in (0, 1) and all(b - a == 1 for a, b in pairwise(names))
    rounder = len(set(names)) == len(names) > 1 and places + 2 <= usual
    ordered = steps in ({1}, {-1}) and (2 * apart > len(pairs) or places == 0 < usual)
    return not (counter or rounder or ordered)
