"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from stats_engine.errors import InputError, LimitError, quote, quote_all, suggest
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note
from stats_engine.runtime import Limits
from stats_engine.tables.assemble import Sheet, check_cells, check_size
from stats_engine.tables.cells import cell_text, from_values, number_text
from stats_engine.tables.header import HEAD_ROWS, find_header
from stats_engine.tables.numbers import parse_number
from stats_engine.tables.table import Places, find_name

_TAG = re.compile(rb"<(?:\w+:)?(c|row)(\s[^<>]*|/?)>(?:\s*<(?:\w+:)?v>(\d{1,9})<)?")
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,9})(\d{0,18})""")


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(_unpacked(data, limits))
        name, notes = _choose_sheet(book, options.sheet)
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
        merged = sheet.merged_cell_ranges
    except InputError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(f"The xlsx workbook can't be read: {quote(error, 200)}.") from None
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in merged:
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            _fill_down(rows[first - top : last - top + 1], column - left)
    rows = [[c.value if type(c) is CellError else c for c in row] for row in rows]

    head = [
        (number, cells)
        for number, row in enumerate(rows[: HEAD_ROWS + (options.header or 0)], top + 1)
        if any(cells := [number_text(c) if type(c) is float else cell_text(c) for c in row])
    ]
    if not head:
        raise InputError(f"The sheet {quote(name)} is empty.")
    position, skipped = find_header(head, options.header, "row")
    if position is None:
        start, names = 0, [str(j) for j in range(len(rows[0]))]
    else:
        start, names = head[position][0] - top, head[position][1]
    columns = [from_values([row[j] for row in rows[start:]]) for j in range(len(names))]
    places = Places("row", range(top + start + 1, top + len(rows) + 1))
    return Sheet(names, columns, places, spaced=True, notes=notes + skipped)


def _fill_down(rows: list[list[Any]], column: int) -> None:
    """A merged label belongs to each of its rows."""
    for row in rows[1:]:
        if row[column] is not None:
            return
        row[column] = rows[0][column]


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[str, list[Note]]:
    names = book.sheet_names
    if wanted is not None:
        if (position := find_name(wanted, names)) is None:
            raise InputError(
                f"'sheet': there is no sheet {quote(wanted)}. {suggest(wanted, names)}"
            )
        return names[position], []
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InputError("The workbook has no visible sheet. Name one with 'sheet'.")
    if len(visible) == 1:
        return visible[0], []

    def holds_table(name: str) -> bool:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEAD_ROWS)
        return sum(any(parse_number(cell_text(cell)) for cell in row) for row in rows) > 1

    tables = [name for name in visible if holds_table(name)]
    if len(tables) != 1:
        raise InputError(
            f"The workbook has several sheets: {quote_all(tables or visible)}. Name one with"
            " 'sheet'."
        )
    message = f"The sheet {quote(tables[0])} was read; no other holds a table of numbers."
    return tables[0], [Note(code="sheet_chosen", message=message)]


def _unpacked(data: bytes, limits: Limits) -> io.BytesIO:
    """An uncompressed copy, so that the parser sees only what was measured here."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        members = {member.filename: member for member in source.infolist()}
        check_size(sum(m.file_size for m in members.values()), limits, " once decompressed")
        if "xl/workbook.xml" not in members:
            raise InputError(
                "The input is a zip archive, but not an xlsx workbook. Unpack it, or save it as"
                " xlsx or CSV."
            )
        parts = {n: source.open(member).read(member.file_size) for n, member in members.items()}
        shared = b"".join(p for name, p in parts.items() if "sharedstrings" in name.lower())
        lengths = [len(item) for item in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
        for name, part in parts.items():
            if b"sheetData" in part:
                _check_extent(part, lengths, limits)
            target.writestr(name, part)
    copy.seek(0)
    return copy


def _check_extent(xml: bytes, shared_lengths: list[int], limits: Limits) -> None:
    """The parser fills the whole rectangle around the cells, and copies shared text into each."""
    row = column = height = width = filled = text_size = 0
    for tag in _TAG.finditer(xml):
        kind, attributes, value = tag.groups()
        reference = _REFERENCE.search(attributes)
        letters, digits = reference.groups() if reference else (b"", b"")
        row = int(digits) if digits else row + (kind == b"row")
        if kind == b"row":
            column = 0
            continue
        column = 0 if letters else column + 1
        for letter in letters:
            column = 26 * column + (letter & 31)
        if not attributes.endswith(b"/"):
            filled += 1
            height, width = max(height, row), max(width, column)
            if value and b'"s"' in attributes and int(value) < len(shared_lengths):
                text_size += shared_lengths[int(value)]
    check_size(text_size, limits, " once decompressed")
    if height * width > 1_000_000 + 50 * filled:
        raise LimitError(
            f"A sheet reaches to row {height:,} and column {width:,}, but has only {filled:,}"
            " cells. Delete the cells that lie far from the table."
        )
    check_cells(height - 1, width, limits)
