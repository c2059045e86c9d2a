"""Tables held in Python objects: what JSON parses to, data frames, arrays and fitted searches."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from stats_engine.errors import InputError, quote
from stats_engine.options.reading import MatrixOptions, ReadOptions
from stats_engine.runtime import Limits
from stats_engine.tables.assemble import Sheet, check_cells
from stats_engine.tables.cells import Cells, Texts, cell_texts, from_array, from_values, is_exact
from stats_engine.tables.scores import ShownDesign
from stats_engine.tables.table import Categories, Places
lazy from stats_engine.tables.arrow import from_arrow

_FORMS = "a map of columns, a list of records, a list of rows, or pandas' split form"


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"The JSON has the key {quote(key)} twice in one object. Rename one.")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def read_json(text: str, options: ReadOptions, limits: Limits) -> Sheet:
    """JSON, or JSON Lines."""
    if len(text) > limits.max_cells:
        check_cells(max(text.count(","), text.count("[") + text.count("{")) // 2, 1, limits)
    values, lines = [], []
    position, line = 0, 1
    try:
        while (start := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            line += text.count("\n", position, start)
            value, position = _DECODER.raw_decode(text, start)
            values.append(value)
            lines.append(line)
            line += text.count("\n", start, position)
        sheet = read_object(values if len(values) > 1 else values[0], options, limits)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is not valid at line {error.lineno}, column {error.colno}: {error.msg},"
            f" near {quote(text[error.pos : error.pos + 20])}."
        ) from None
    except RecursionError, ValueError:
        raise InputError("The JSON is nested too deeply, or holds too long a number.") from None
    if len(values) > 1 and sheet.columns:
        sheet.places = Places("line", np.array(lines[len(lines) - len(sheet.columns[0]) :]))
    return sheet


def read_object(source: Any, options: ReadOptions, limits: Limits) -> Sheet:
    if hasattr(type(source), "iloc"):
        return _from_pandas(source if source.ndim == 2 else source.to_frame(), options, limits)
    if isinstance(source, np.ndarray):
        return _from_array(source, limits)
    if isinstance(source, Mapping):
        return _from_map(source, options, limits)
    if isinstance(source, list | tuple):
        return _from_list(source, options, limits)
    if hasattr(source, "cv_results_"):
        return _from_search(source, options, limits)
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        return from_arrow(source, limits)
    if hasattr(source, "fit"):
        raise InputError(f"This {type(source).__name__} has no cv_results_. Pass a fitted search.")
    raise InputError(
        f"A {type(source).__name__} is not a table. Pass a path, bytes, a data frame, a 2-D array,"
        f" a fitted search, {_FORMS}."
    )


def _names(keys: Iterable[Any]) -> list[str]:
    return cell_texts(" ".join(map(str, key)) if type(key) is tuple else str(key) for key in keys)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1


def _from_series(series: Any) -> Cells:
    """A pandas Series or Index."""
    kind = series.dtype.kind
    if kind == "M":
        return from_array(series.to_numpy("M8[us]"))
    if kind == "f":
        return from_array(series.to_numpy(float, na_value=np.nan))
    if isinstance(series.dtype, np.dtype) and kind in "iuO":
        return from_array(series.to_numpy())
    codes, distinct = series.factorize()
    texts = cell_texts(distinct.tolist())
    form = Categories if _is_categorical(series) else Texts
    return form(np.where(codes < 0, len(texts), codes), [*texts, ""])


def _is_categorical(values: Any) -> bool:
    """Whether pandas or Polars holds these values as categories."""
    dtype = getattr(values, "dtype", None)
    return type(dtype).__name__ in ("CategoricalDtype", "Categorical", "Enum")


def _from_pandas(frame: Any, options: ReadOptions, limits: Limits) -> Sheet:
    check_cells(frame.shape[0], frame.shape[1], limits)
    names = _names(frame.columns.tolist())
    columns: list[Cells]
    # Asking for the types costs more than converting a small frame to see. Converting hides which
    # numbers are categories, and only a table of scores can do without that.
    is_small_matrix = frame.size < 2000 and isinstance(options, MatrixOptions)
    may_be_floats = is_small_matrix or set(frame.dtypes.tolist()) == {np.dtype(float)}
    if may_be_floats and (block := frame.to_numpy()).dtype == float and is_exact(block):
        columns = list(np.ascontiguousarray(block.T))
    else:
        columns = [_from_series(series) for _, series in frame.items()]
    index = frame.index
    if type(index).__name__ == "RangeIndex" and index.name is None:
        return Sheet(names, columns)
    levels = [_from_series(index.get_level_values(level)) for level in range(index.nlevels)]
    labels = ["" if name is None else str(name) for name in index.names]
    return Sheet(labels + names, levels + columns, index_count=len(levels))


def _from_array(array: np.ndarray, limits: Limits) -> Sheet:
    if array.dtype.names and array.ndim == 1:
        check_cells(len(array), len(array.dtype.names), limits)
        return Sheet(array.dtype.names, [from_array(array[name]) for name in array.dtype.names])
    if array.ndim not in (1, 2):
        raise InputError(f"The array has {array.ndim} dimensions; a table has rows and columns.")
    lines = np.atleast_2d((array if hasattr(array, "mask") else np.asarray(array)).T)
    check_cells(len(array), len(lines), limits)
    names = [str(position) for position in range(len(lines))]
    if type(lines) is np.ndarray and lines.dtype == float:
        return Sheet(names, list(np.ascontiguousarray(lines)))
    return Sheet(names, [from_array(line) for line in lines])


def _from_map(source: Mapping[Any, Any], options: ReadOptions, limits: Limits) -> Sheet:
    data = source.get("data")
    if _is_list(source.get("columns")) and _is_list(data) and all(map(_is_list, data)):  # type: ignore[arg-type]
        sheet = _from_rows(_names(source["columns"]), source["data"], limits)
        return _with_index(sheet, source["index"]) if _is_list(source.get("index")) else sheet
    # A table under one key, beside details that are no columns: {"results": [{...}], "seed": 1}.
    holders = [key for key, value in source.items() if _is_list(value) or hasattr(value, "keys")]
    if holders == ["schema", "data"]:
        holders = ["data"]
    if len(holders) == 1 and isinstance(inner := source[holders[0]], list | dict):
        first = next(iter(inner.values() if isinstance(inner, dict) else inner), None)
        if isinstance(first, list | dict):
            return read_object(inner, options, limits)
    if source and all(isinstance(value, Mapping) for value in source.values()):
        return _from_nested(source, limits)
    for name, value in source.items():
        if not _is_list(value) and not hasattr(value, "to_list"):
            raise InputError(
                f"The value of {quote(name)} is not a list with one value for each row. The table"
                f" must be {_FORMS}."
            )
    check_cells(max(map(len, source.values()), default=0), len(source), limits)
    series = [value for value in source.values() if hasattr(value, "iloc")]
    if any(not other.index.equals(series[0].index) for other in series[1:]):
        raise InputError(
            "The Series have different indexes, so their rows can't be paired by position. Join"
            " them first, with pandas.DataFrame(...)."
        )
    columns = [
        from_values(value) if type(value) is list else _from_column(value)
        for value in source.values()
    ]
    return Sheet(_names(source), columns, keyed=True)


def _from_column(values: Any) -> Cells:
    if hasattr(values, "iloc"):
        return _from_series(values)
    if _is_categorical(values):
        cells = Texts.of(cell_texts(values))
        return Categories(cells.codes, cells.texts)
    return from_array(values) if isinstance(values, np.ndarray) else from_values(list(values))


def _from_nested(source: Mapping[Any, Mapping[Any, Any]], limits: Limits) -> Sheet:
    """{column: {row: value}}, or {row: {column: value}} where only the outer keys count rows."""
    inner = list(dict.fromkeys(chain.from_iterable(source.values())))
    counts_rows = _names(source) == [str(row) for row in range(len(source))]
    if counts_rows and not any(character.isdigit() for character in str(inner[:1])):
        return _from_records(list(source.values()), limits)
    check_cells(len(inner), len(source), limits)
    columns = [from_values([column.get(row) for row in inner]) for column in source.values()]
    return _with_index(Sheet(_names(source), columns, keyed=True), inner)


def _with_index(sheet: Sheet, labels: Sequence[Any]) -> Sheet:
    sheet.names = ["", *sheet.names]
    sheet.columns = [from_values(list(labels)), *sheet.columns]
    return sheet


def _from_list(rows: Sequence[Any], options: ReadOptions, limits: Limits) -> Sheet:
    if not rows:
        raise InputError("The table is empty: the list has no rows.")
    if isinstance(rows[0], Mapping):
        return _from_records(rows, limits)
    if header := options.header:
        if header > len(rows) or not _is_list(rows[header - 1]):
            raise InputError(
                f"'header': row {header} is not a list of names, or is past the end of the table."
            )
        return _from_rows(_names(rows[header - 1]), rows[header:], limits)
    if not _is_list(rows[0]):
        if any(_is_list(row) or isinstance(row, Mapping) for row in rows):
            raise InputError(f"The list mixes rows with single values. It must be {_FORMS}.")
        return Sheet(["0"], [from_values(rows)])
    has_names = all(isinstance(cell, str) for cell in rows[0][1:]) and isinstance(
        next(reversed(rows[0]), None), str
    )
    if has_names and options.header is None:
        return _from_rows(_names(rows[0]), rows[1:], limits)
    return _from_rows([str(position) for position in range(len(rows[0]))], rows, limits)


def _from_rows(names: list[str], rows: Sequence[Any], limits: Limits) -> Sheet:
    check_cells(len(rows), len(names), limits)
    for number, row in enumerate(rows, 1):
        if not _is_list(row) or len(row) != len(names):
            raise InputError(f"Row {number} is not a list of {len(names)} values, one per column.")
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    return Sheet(names, [from_values(column) for column in columns])


def _from_records(records: Sequence[Any], limits: Limits) -> Sheet:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | Mapping):
            raise InputError(f"Record {number} is not an object like the first one.")
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    check_cells(len(records), len(keys), limits)
    columns = [from_values([record.get(key) for record in records]) for key in keys]
    places = Places("record", range(1, len(records) + 1))
    return Sheet(_names(keys), columns, places, keyed=True)


def _from_search(search: Any, options: ReadOptions, limits: Limits) -> Sheet:
    """A fitted search knows what its cv_results_ don't: the splitter and the scorer."""
    sheet = _from_map(search.cv_results_, options, limits)
    if isinstance(scoring := getattr(search, "scoring", None), str):
        sheet.metric = scoring
    splitter: Any = getattr(search, "cv", "")
    kind, splits = type(splitter).__name__, getattr(search, "n_splits_", None)
    if splitter is None or isinstance(splitter, int) or "KFold" in kind or "LeaveOne" in kind:
        folds = splits and splits // getattr(splitter, "n_repeats", 1)
        sheet.design = ShownDesign("kfold", folds)
    elif kind == "TimeSeriesSplit":
        sheet.design = ShownDesign("time_series")
    elif "ShuffleSplit" in kind:
        test, train = splitter.test_size, splitter.train_size
        if test is None and train is None:
            test = 0.2 if kind.startswith("Group") else 0.1
        if all(size is None or isinstance(size, float) for size in (test, train)):
            test, train = test or 1 - train, train or 1 - test
            sheet.design = ShownDesign("holdout", test_fraction=test / (test + train))
    return sheet
