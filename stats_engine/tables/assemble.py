"""The steps from a format's cells to a table, which are the same for every format."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stats_engine.arrays import Mask
from stats_engine.errors import InputError, LimitError, quote, suggest
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note
from stats_engine.runtime import Limits
from stats_engine.tables.cells import Cells, Texts, blanks
from stats_engine.tables.columns import ColumnReader, trimmed
from stats_engine.tables.numbers import Style, shown_mark
from stats_engine.tables.scores import ShownDesign
from stats_engine.tables.summaries import labelled_tail, sums_up, unlabelled_tail
from stats_engine.tables.table import Column, Places, Table, Training, find_name, folded, gist

MAX_COLUMNS = 200_000
#: The apostrophe that keeps a spreadsheet from running a name as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[-+=@])")
#: A cell in a row of units below the header.
_UNIT = re.compile(r"-*|[(\[][^\W\d_]*+[%°/$€-]*+[^\W\d_]*+[)\]]")
#: What pandas and readr call a column that has no name.
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")


@dataclass
class Sheet:
    """What a format's reader hands over."""

    names: Sequence[str]
    columns: Sequence[Cells]
    places: Places | None = None
    style: Style | None = None
    #: As in `Notation`.
    separator: str | None = None
    #: How many of the first columns are a data frame's index.
    index_count: int = 0
    #: People lay out CSV files and workbooks with empty rows; elsewhere those are missing values.
    spaced: bool = False
    keyed: bool = False
    design: ShownDesign | None = None
    metric: str | None = None
    notes: list[Note] = field(default_factory=list)


def check_size(size: int, limits: Limits, when: str = "") -> None:
    if size > limits.max_input_bytes:
        raise LimitError(
            f"The input is larger than the limit of {limits.max_input_bytes:,} bytes{when}."
            " Send fewer rows or columns."
        )


def check_cells(rows: int, columns: int, limits: Limits) -> None:
    if columns > MAX_COLUMNS:
        raise LimitError(f"The table has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows * columns > limits.max_cells:
        raise LimitError(
            f"The table has more than the limit of {limits.max_cells:,} cells."
            " Send fewer rows or columns."
        )


def assemble(
    sheet: Sheet, sha256: str, options: ReadOptions, limits: Limits, training: Training | None
) -> Table:
    if not sheet.columns:
        raise InputError("The table is empty: it has no columns.")
    count = len(sheet.columns[0])
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        if len(cells) != count:
            raise InputError(
                f"Column {quote(name)} has {len(cells):,} values, but {quote(sheet.names[0])} has"
                f" {count:,}. Every column needs one value for each row, with null for a gap."
            )
    check_cells(count, len(sheet.columns), limits)
    places = sheet.places or Places("row", range(1, count + 1))
    names, columns, index_count = _named_columns(sheet)
    if sheet.spaced and (filled := _filled_rows(columns)) is not None:
        columns = [cells[filled] for cells in columns]
        places = places.take(np.flatnonzero(filled))
    if len(columns) == index_count or not len(columns[0]):
        raise InputError("The table has no rows of data below its column names.")

    style = sheet.style or _style_of(columns)
    reader = ColumnReader(options, style, places, sheet.separator, training)
    # A program that sends new rows pairs them with their predictions by position.
    typed = _data_rows(names, columns, reader, whole=bool(training) and not sheet.spaced)
    if (kept := len(typed[0].values)) < len(places.numbers):
        places = replace(places, numbers=places.numbers[:kept])
    return Table(
        tuple(typed[index_count:]),
        sha256,
        (*sheet.notes, *reader.notes),
        index=tuple(typed[:index_count]),
        places=places,
        keyed=sheet.keyed,
        design=sheet.design,
        metric=sheet.metric,
    )


def _named_columns(sheet: Sheet) -> tuple[list[str], list[Cells], int]:
    """The names and cells of the columns that hold anything, and how many are a row index."""
    names: list[str] = []
    columns = []
    index_count = 0
    for position, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        if not name.isidentifier():
            name = _FORMULA_GUARD.sub("", " ".join(trimmed(name).split()))
        is_index = position < sheet.index_count
        if _UNNAMED.fullmatch(name):
            if blanks(cells).all():
                continue
            is_index |= len(names) == index_count < 3 and position < len(sheet.names) - 1
            is_first = is_index and "index" not in names and "index" not in sheet.names
            name = "index" if is_first else f"column {position + 1}"
        elif is_index and name in sheet.names[sheet.index_count :]:
            continue  # set_index(drop=False)
        index_count += is_index
        names.append(name)
        columns.append(cells)
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(f"{times} columns are named {quote(name)}. Give each its own name.")
    return names, columns, index_count


def _filled_rows(columns: Sequence[Cells]) -> Mask | None:
    """The rows that hold anything but units, or None if all do."""
    if not columns:
        return None
    empty = blanks(columns[0])
    for cells in columns[1:]:
        if not empty.any():
            break
        empty &= blanks(cells)
    if len(columns) == 1:  # a gap in a lone column is a missing value
        empty = np.logical_and.accumulate(empty[::-1])[::-1]
    elif len(empty):
        empty[0] = all(
            _UNIT.fullmatch(cells.at(0)) if isinstance(cells, Texts) else np.isnan(cells[0])
            for cells in columns
        )
    return ~empty if empty.any() else None


def _style_of(columns: Sequence[Cells]) -> Style:
    sample = [text for cells in columns if isinstance(cells, Texts) for text in cells.texts[:20]]
    return Style(shown_mark(sample[:2000]) if any("," in text for text in sample) else None)


def _data_rows(
    names: list[str], columns: list[Cells], reader: ColumnReader, *, whole: bool
) -> list[Column]:
    """The typed columns, without the totals and footnotes below them unless `whole`."""
    as_text = set()
    for name in reader.options.text_columns:
        if (position := find_name(name, names)) is not None:
            as_text.add(names[position])
        # A model's missing input is no fault of this option, and is refused where it is used.
        elif not (reader.training and folded(name) in reader.training.levels):
            raise InputError(
                f"'text_columns': there is no column {quote(name)}. {suggest(name, names)}"
            )
    count = len(columns[0])

    def read(rows: slice | None) -> list[Column]:
        reader.notes.clear()
        return [
            reader.read(name, cells[rows] if rows else cells, as_text=name in as_text)
            for name, cells in zip(names, columns, strict=True)
        ]

    if whole:
        return read(None)
    end, sure = labelled_tail(columns, reader.places)
    if reader.training:
        end = sure = _end_of_new_rows(read, names, columns, end, reader)
    typed = read(slice(end) if end < count else None)
    if end < sure and not _is_summary(typed, columns, end, reader):
        end = sure
        typed = read(slice(end))
    if end == count and (tail := unlabelled_tail(typed)):
        end -= tail
        typed = read(slice(end))
    if end < count:
        message = (
            f"The rows from {reader.places[end]} on were left out: they are totals, means or"
            " footnotes, not data."
        )
        reader.notes.append(Note(code="summary_rows", message=message))
    return typed


def _end_of_new_rows(
    read: Callable[[slice], list[Column]],
    names: list[str],
    columns: list[Cells],
    start: int,
    reader: ColumnReader,
) -> int:
    """Among a few new rows a category such as `Std` may come up once: a label proves nothing."""
    assert reader.training
    levels = [reader.training.levels.get(folded(name), ()) for name in names]
    count = len(columns[0])
    for row in range(start, count):
        for cells, known in zip(columns, levels, strict=True):
            if isinstance(cells, Texts) and gist(cells.at(row)) in known:
                start = row + 1
    for row in range(start, count):
        filled = sum(not blanks(cells[row : row + 1])[0] for cells in columns)
        if filled == 1 < len(columns) or _is_summary(read(slice(row)), columns, row, reader):
            return row
    return count


def _is_summary(typed: list[Column], columns: list[Cells], row: int, reader: ColumnReader) -> bool:
    """Whether a row with a label such as `mean` sums up the rows above it."""
    reader = replace(reader, notes=[])
    lines, summary = [], []
    for column, cells in zip(typed, columns, strict=True):
        if column.kind != "text":
            cell = reader.read(column.name, cells[row : row + 1])
            if cell.kind == "text":
                return True  # a word below numbers names nothing
            lines.append(column.values)
            summary.append(float(cell.values[0]))
    label = next(c.at(row) for c in columns if isinstance(c, Texts) and c.at(row))
    # Sums and means go by names that `sums_up` doesn't know, such as Gesamt.
    return sums_up(f"{label} all" if reader.training else label, lines, summary)
