"""CSV and its relatives. Python's parser says what a file means; NumPy and pyarrow add speed."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice

import numpy as np

from stats_engine.errors import InputError, quote
from stats_engine.options.reading import ReadOptions
from stats_engine.runtime import Limits
from stats_engine.tables.assemble import MAX_COLUMNS, Sheet, check_cells
from stats_engine.tables.cells import Cells, Texts, is_exact
from stats_engine.tables.columns import trimmed
from stats_engine.tables.header import HEAD_ROWS, Row, find_header
from stats_engine.tables.numbers import Style, parse_number, shown_mark
from stats_engine.tables.table import Places, Training, folded
lazy from stats_engine.tables.arrow import parse_csv

#: In order of preference: a file with decimal commas splits evenly on commas too.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_COMMENT = re.compile(r"#(?:\s|#|$)|```")
#: Code fences, Markdown's rule, and Excel's hint.
_DECORATION = re.compile(r"\s*+(?:```\w*|(?=.*---)[-+:| ]*+|sep=.?)\s*")
#: pyarrow is quicker from about here, and Python's strings take too much memory past the second.
LARGE_ROWS, LARGE_CELLS = 2_000, 1_000_000


def read_delimited(
    data: bytes, options: ReadOptions, limits: Limits, training: Training | None
) -> Sheet:
    """Read UTF-8 text."""
    line_count = _count(data, "\n") or _count(data, "\r")
    line_count += not data.endswith((b"\n", b"\r"))
    first_lines = list(islice(filter(str.strip, _lines(data)), 30))
    if not first_lines:
        raise InputError("The input is empty.")
    if line_count == 1 and not data.endswith((b"\n", b"\r")):
        raise InputError(
            "The input is a single line, but a table needs column names and rows below them. If"
            " you sent it with `curl -d @file`, that strips the line breaks: use --data-binary."
        )
    separator = options.separator_mark or _find_separator(first_lines)
    if len(data) > limits.max_cells:
        check_cells(max(line_count - HEAD_ROWS, _count(data, separator) // 2), 1, limits)

    records = _records(data, separator)
    head = list(islice(records, HEAD_ROWS + (options.header or 0)))
    if any(sign in line for line in first_lines[:5] for sign in ("```", "---", "sep=")):
        head = [row for row in head if not _DECORATION.fullmatch(" ".join(row[1]))]
    filled = [row for row in head if any(row[1])]
    if not filled:
        raise InputError("The table is empty.")
    position, notes = find_header(filled, options.header, "line")
    if position is None:
        names, below = [str(j) for j in range(len(filled[0][1]))], head[head.index(filled[0]) :]
    else:
        names, below = filled[position][1], head[head.index(filled[position]) + 1 :]
        if re.fullmatch(r"# \S+", names[0]):  # NumPy's savetxt
            names = [names[0][2:], *names[1:]]
        if _lacks_index_name(names, below):
            names = ["", *names]
    check_cells(1, len(names), limits)
    style, marks = _number_style(names, below, separator, options, training)

    # Most files have one row on each line, and a quick parser can take them as they are.
    lines: range | list[int] = range(below[0][0] if below else line_count + 1, line_count + 1)
    is_large = len(lines) > LARGE_ROWS or len(lines) * len(names) > LARGE_CELLS
    columns = None
    if below and separator != " " and len(lines) * len(names) <= limits.max_cells:
        start = sum(len(line.encode()) for line in islice(_lines(data), below[0][0] - 1))
        if is_large:
            columns = parse_csv(memoryview(data)[start:], separator, marks, below[0][1], len(lines))
        else:
            columns = _parse_plain(data[start:].decode(), separator, marks, len(lines))
    if columns is None:
        rows = _regular(chain(below, records), len(names), separator, limits)
        columns, lines = _parse_rewritten(rows, marks) if is_large else _parse_rows(rows, marks)
    first = below[0][0] if below and position is not None else 1
    places = Places("line", lines if isinstance(lines, range) else np.array(lines), first)
    separator = separator.strip(_NO_SEPARATOR)
    return Sheet(names, columns, places, style, separator, spaced=True, notes=notes)


def _number_style(
    names: list[str],
    rows: Sequence[Row],
    separator: str,
    options: ReadOptions,
    training: Training | None,
) -> tuple[Style, list[str | None]]:
    """The file's style, and the mark with which each column can be parsed; None keeps its text."""
    as_text = {folded(name) for name in options.text_columns}
    body: Iterable[Iterable[str]] = (cells for _, cells in rows)
    if as_text:  # a label such as 2.5 says nothing about the numbers
        may_count = [folded(name) not in as_text for name in names]
        body = (compress(cells, may_count) for cells in body)
    sample = list(islice(chain.from_iterable(body), 2000))
    style = Style(options.decimal_mark or shown_mark(sample), separator == ";")
    if training and not style.mark:
        as_text |= {name for name, trained in training.notations.items() if trained.mark == ","}
    return style, [None if as_text and folded(n) in as_text else style.safe_mark for n in names]


def _count(data: bytes, character: str) -> int:
    """Several times quicker than bytes.count."""
    codes, step = np.frombuffer(data, np.uint8), 2**18
    parts = (codes[start : start + step] for start in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _lines(data: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _find_separator(lines: list[str]) -> str:
    lines = [line for line in lines if not line.startswith("# ")] or lines
    if all(re.fullmatch(r"-?\d+,\d+\s*", line) for line in lines[1:]) and "," not in lines[0]:
        return _NO_SEPARATOR  # one column with decimal commas
    text = "".join(lines)
    if '"' in text:
        lines = re.sub(r'"[^"]*"', "x", text).splitlines()

    def evenness(counts: Iterable[int]) -> int:
        return max(Counter(filter(None, counts)).values(), default=0)

    even = {s: evenness(line.count(s) for line in lines) for s in _SEPARATORS if s in text}
    # A title may favour commas by a line.
    best = max(even, key=lambda s: even[s] + (s != "," and s in lines[0]), default=_NO_SEPARATOR)
    if 3 * even.get(best, 0) >= len(lines) or (best in lines[0] and even[best] > 1):
        return best
    gaps = [len(line.split(maxsplit=MAX_COLUMNS)) - 1 for line in lines]
    if gaps[0] and evenness(gaps) >= len(lines) - 1:
        return " "
    return best if best in lines[0] and best in lines[-1] else _NO_SEPARATOR


def _records(data: bytes, separator: str) -> Iterator[Row]:
    """Each record with the number of its first line."""
    lines = _lines(data)
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    if len(data) > MAX_COLUMNS:
        lines = _bounded(lines, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} can't be read as CSV ({error}). Look for a quotation mark that is not"
            ' closed; one inside a quoted cell must be doubled ("").'
        ) from None


def _bounded(lines: Iterable[str], separator: str) -> Iterator[str]:
    for line in lines:
        if len(line) > MAX_COLUMNS:
            check_cells(0, line.count(separator) // 2, Limits())
        yield line


def _lacks_index_name(names: list[str], rows: Sequence[Row]) -> bool:
    """R's write.table gives the row names no cell in the header."""
    body = [cells for _, cells in rows if cells]
    if not body or any(len(cells) != len(names) + 1 for cells in body):
        return False
    labels = [cells[0] for cells in body]
    counts = all(label.isdecimal() for label in labels) and int(labels[0][:9]) <= 1
    return (
        any(cells[-1] for cells in body)
        and len(set(labels)) == len(labels)
        and (counts or not any(map(parse_number, labels)))
    )


def _regular(rows: Iterable[Row], width: int, separator: str, limits: Limits) -> Iterator[Row]:
    """The rows, each with one cell for each column."""
    most = limits.max_cells // width
    for line, cells in rows:
        if len(cells) != width:
            text = [cell for cell in cells if trimmed(cell).strip("\x1a")]
            if width > 1 and (not text or _COMMENT.match(cells[0])):
                continue
            is_remark = len(cells) == 1 and not (text and parse_number(text[0]))
            if any(map(str.strip, cells[width:])) or (
                len(cells) < width and text and not is_remark
            ):
                raise InputError(
                    f"Line {line} has {len(cells)} cells, but there are {width} columns. Give each"
                    f" row one cell for each column, and quote cells that hold {quote(separator)}."
                )
            cells = (cells + [""] * width)[:width]
        most -= 1
        if most < 0:
            check_cells(limits.max_cells + 1, 1, limits)
        yield line, cells


def _parse_plain(
    text: str, separator: str, marks: Sequence[str | None], row_count: int
) -> list[Cells] | None:
    """The columns of rows that are plain numbers after their first cell; None if they aren't."""
    if set(marks[1:]) != {"."} or '"' in text:
        return None
    rows = [line.partition(separator) for line in text.removesuffix("\n").split("\n")]
    if not all(rest.strip() for _, _, rest in rows):
        return None
    try:
        block = np.loadtxt([row[2] for row in rows], delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    if block.shape != (row_count, len(marks) - 1) or not is_exact(block):
        return None
    return [_parse_column([row[0] for row in rows], marks[0]), *np.ascontiguousarray(block.T)]


def _parse_column(cells: Sequence[str], mark: str | None) -> Cells:
    joined = "\0".join(cells)
    # float() would take 1_2 for 12.
    if mark and joined.isascii() and "_" not in joined and (mark == "." or "." not in joined):
        with contextlib.suppress(ValueError):
            numbers = cells if mark == "." else (cell.replace(",", ".") for cell in cells)
            values = np.fromiter(map(float, numbers), float)
            if is_exact(values):
                return values
    return Texts.of(cells)


def _parse_rows(rows: Iterable[Row], marks: Sequence[str | None]) -> tuple[list[Cells], list[int]]:
    rows = list(rows)
    texts = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * len(marks)
    return list(map(_parse_column, texts, marks, strict=True)), [line for line, _ in rows]


def _parse_rewritten(
    rows: Iterable[Row], marks: Sequence[str | None]
) -> tuple[list[Cells], list[int]]:
    """Write a large file out again in regular form, so that no cell stays a Python string."""
    text = io.TextIOWrapper(buffer := io.BytesIO(), encoding="utf-8", newline="")
    write = csv.writer(text).writerow
    lines, sample = [], [""] * len(marks)
    for line, sample in rows:
        lines.append(line)
        write(sample)
    text.flush()
    columns = parse_csv(buffer.getvalue(), ",", marks, sample, len(lines), regular=True)
    return (columns, lines) if columns else _parse_rows([], marks)
