"""What pyarrow reads: large CSV files, Parquet and Arrow tables.

pyarrow imports pandas, which is slow, as soon as it converts to or from NumPy or makes a scalar.
So this module reads its buffers directly.
"""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy import pyarrow.compute as pc
lazy import pyarrow.csv as pa_csv
lazy import pyarrow.parquet as pq

from stats_engine.errors import InputError, quote_all
from stats_engine.results.base import Note
from stats_engine.runtime import Limits
from stats_engine.tables.assemble import Sheet, check_cells, check_size
from stats_engine.tables.cells import Cells, Texts, cell_texts, is_exact
from stats_engine.tables.numbers import parse_number
from stats_engine.tables.table import Categories

_NULLS = ["", "NA", "N/A", "n/a", "NaN", "null", "NULL", "None", "#N/A", "?", "-"]


def _numpy(column: Any, dtype: type, null: float) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(column), dtype)
    start = 0
    for chunk in getattr(column, "chunks", [column]):
        if not len(chunk):
            continue
        validity, data = chunk.buffers()
        stop = chunk.offset + len(chunk)
        part = values[start : start + len(chunk)]
        part[:] = np.frombuffer(data, dtype, stop)[chunk.offset :]
        if chunk.null_count:
            valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=stop, bitorder="little")
            part[valid[chunk.offset :] == 0] = null
        start += len(chunk)
    return values


def _texts(column: Any) -> Texts:
    encoded = column.dictionary_encode().combine_chunks()
    texts = cell_texts(encoded.dictionary.to_pylist())
    codes = _numpy(encoded.indices.cast(pa.int64()), np.int64, len(texts))
    cells = Texts(codes, [*texts, ""])
    return cells[:] if pa.types.is_dictionary(column.type) else cells


def parse_csv(
    data: bytes | memoryview,
    separator: str,
    marks: Sequence[str | None],
    sample: Sequence[str],
    row_count: int,
    *,
    regular: bool = False,
) -> list[Cells] | None:
    """The columns of CSV rows, or None unless they are `row_count` rows of equal length.

    `marks` has each column's decimal mark, or None to keep its text. `sample` is one row.
    """
    names = [str(position) for position in range(len(marks))]
    mark = next(filter(None, marks), ".")

    def read(numeric: Sequence[str], wanted: Sequence[str] = ()) -> Any:
        return pa_csv.read_csv(
            pa.py_buffer(data),
            pa_csv.ReadOptions(
                column_names=names,
                block_size=min(2**30, len(data) + 1 if regular else max(2**20, 2000 * len(names))),
            ),
            pa_csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, newlines_in_values=regular
            ),
            pa_csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(numeric, pa.float64()),
                default_column_type=pa.string(),
                null_values=_NULLS,
                decimal_point=mark,
                include_columns=wanted,
            ),
        )

    table = None
    numeric = [n for n, m, cell in zip(names, marks, sample, strict=False) if m and _plain(cell, m)]
    for guess in (numeric, []):
        with contextlib.suppress(pa.ArrowInvalid):
            table = read(guess)
            break
    if table is None or table.num_rows != row_count:
        return None
    columns: list[Cells] = []
    for name, column, own_mark in zip(names, table.columns, marks, strict=True):
        is_text = pa.types.is_string(column.type)
        values = _as_floats(column, own_mark) if is_text else _numpy(column, float, np.nan)
        if values is not None and is_exact(values):
            columns.append(values)
            continue
        cells = _texts(column if is_text else read([], [name]).column(0))
        # Python's parser, which takes a quotation mark after a space as one, has the last word.
        if not regular and any(t.startswith(' "') or "\n" in t for t in cells.texts):
            return None
        columns.append(cells)
    return columns


def _plain(cell: str, mark: str) -> bool:
    number = parse_number(cell)
    return bool(number and not number.unit and number.value(mark) is not None)


def _as_floats(column: Any, mark: str | None) -> NDArray[Any] | None:
    """A column of text as numbers, if its cells are plain numbers or empty."""
    if mark is None or (mark == "," and pc.any(pc.match_substring(column, ".")).as_py()):
        return None
    try:
        for part in (column[:100], column):  # most text fails at once
            part = pc.ascii_trim_whitespace(part)
            part = pc.replace_substring_regex(part, "^(|NA)$", "nan")
            if mark == ",":
                part = pc.replace_substring(part, ",", ".")
            numbers = part.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return _numpy(numbers, float, np.nan)


def _cells(column: Any, *, declared: bool) -> Cells:
    if declared:
        cells = _texts(column)
        return Categories(cells.codes, cells.texts)
    kind, types = column.type, pa.types
    if types.is_null(kind):
        return np.full(len(column), np.nan)
    if types.is_timestamp(kind) or types.is_date(kind):
        moments = column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
        return _numpy(moments, np.int64, np.iinfo(np.int64).min).view("M8[us]")
    if types.is_floating(kind) or types.is_integer(kind) or types.is_decimal(kind):
        values = _numpy(column.cast(pa.float64(), safe=False), float, np.nan)
        if types.is_floating(kind) or is_exact(values):
            return values
    return _texts(column)


def _declared_categories(schema: Any) -> set[str]:
    # Parquet stores categories of numbers as numbers, and only pandas' metadata tells.
    described = (schema.pandas_metadata or {}).get("columns", [])
    return {field.name for field in schema if pa.types.is_dictionary(field.type)} | {
        str(each.get("field_name"))
        for each in described
        if isinstance(each, dict) and each.get("pandas_type") == "categorical"
    }


def from_arrow(table: Any, limits: Limits, stored_schema: Any = None) -> Sheet:
    """An Arrow table, or anything that can be one, such as a Polars frame.

    `stored_schema` is that of the file, if the table was read with fewer columns or other types.
    """
    if not isinstance(table, pa.Table):
        table = pa.RecordBatchReader.from_stream(table).read_all()
    check_cells(table.num_rows, table.num_columns, limits)
    schema = stored_schema or table.schema
    stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
    index = [name for name in table.column_names if name in stored]
    pairs = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda p: p[0] not in index
    )
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    pairs = [(name, column) for name, column in pairs if not pa.types.is_nested(column.type)]
    declared = _declared_categories(schema)
    columns = [_cells(column, declared=name in declared) for name, column in pairs]
    sheet = Sheet([name for name, _ in pairs], columns)
    sheet.index_count = len(index)
    if nested:
        message = f"Columns that hold lists or records were left out: {quote_all(nested)}."
        sheet.notes.append(Note(code="columns_ignored", message=message))
    return sheet


def read_parquet(data: bytes, limits: Limits) -> Sheet:
    try:
        return _read_parquet(data, limits)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The Parquet file can't be read: {str(error)[:200]!r}.") from None


def _read_parquet(data: bytes, limits: Limits) -> Sheet:
    file = pq.ParquetFile(pa.BufferReader(data))
    groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
    row_count = sum(group.num_rows for group in groups)
    check_cells(row_count, file.metadata.num_columns, limits)
    chunks = [group.column(j) for group in groups for j in range(group.num_columns)]
    fixed_width = sum(file.schema.column(j).length or 0 for j in range(len(file.schema)))
    size = sum(chunk.total_uncompressed_size for chunk in chunks)
    check_size(max(size, fixed_width * row_count), limits, " once decompressed")

    # Repeated text takes little room in the file, and must take little here: it stays a dictionary.
    # Text stored as changes to the row above can't, so it is measured in batches as it grows.
    deltas = [chunk for chunk in chunks if any(e.startswith("DELTA") for e in chunk.encodings)]
    deltas = [chunk for chunk in deltas if chunk.physical_type == "BYTE_ARRAY"]
    growing = {chunk.path_in_schema for chunk in deltas}
    schema = file.schema_arrow
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=set(flat) - growing)
    if not deltas or not row_count:
        return from_arrow(file.read(flat), limits, schema)
    batch_size = limits.max_input_bytes // sum(chunk.total_uncompressed_size for chunk in deltas)
    batches, size = [], 0
    for batch in file.iter_batches(max(1, batch_size), columns=flat):
        size += sum(batch[name].nbytes for name in growing.intersection(flat))
        check_size(size, limits, " once decompressed")
        batches.append(batch)
    return from_arrow(pa.Table.from_batches(batches), limits, schema)
