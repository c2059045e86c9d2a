"""Long tables: one row for each score, paired by label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.assemble import check_cells
from stats_engine.tables.draft import Draft, Request, names_from, stacked, varied
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.roles import (
    DETAIL,
    METRIC,
    MODEL,
    ROW,
    VALUE,
    is_label,
    is_metric,
    is_whole,
    names_resamples,
    numbered_stem,
    stated_columns,
)
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.table import Column, find_name

_HOW = "Name the columns with 'model_column', 'row_column' and 'value_column'."


def read_long(request: Request) -> Draft:
    table, options = request.table, request.options
    models = stated_columns(table, options.model_column, "model_column")
    resamples = stated_columns(table, options.row_column, "row_column")
    values = stated_columns(table, options.value_column, "value_column")[:1]
    free = [c for c in table.columns + table.index if c not in (*models, *resamples, *values)]

    rows = np.arange(table.row_count)
    if metrics := metric_column(free):
        free.remove(metrics)
        rows = rows_of_metric(request, metrics)
    value = values[0] if values else _value_column(request, free)
    if not metrics and not request.metric:
        request.choose_metric([value.name])
    free = [column for column in free if column is not value and not is_metric(column)]
    free = [column for column in free if not VALUE.fullmatch(column.name)]
    # A column that counts the table's own rows pairs nothing.
    shared = [c for c in free if len(np.unique(c.values[rows])) < len(rows)]

    models = models or _model_columns([c for c in shared if c not in table.index] or shared, rows)
    if not resamples:
        model_codes, _ = _groups(models, rows)
        varying = [
            column
            for column in (shared if model_codes.any() else free)
            if column not in models and not _constant_within(column, rows, model_codes)
        ]
        resamples = _row_columns(varying, table.index, models, rows)
    return pivot(request, models, resamples, value, rows, free)


def metric_column(columns: Sequence[Column]) -> Column | None:
    """The column that says which metric each row holds."""
    for column in columns:
        named = METRIC.fullmatch(column.name) if column.kind == "text" else None
        if named and (column.name.lower() != "variable" or any(map(direction_of, column.levels))):
            return column
    return None


def rows_of_metric(request: Request, column: Column, *, has_primary: bool = False) -> Ints:
    if not column.levels:
        raise InputError(f"Column {quote(column.name)} should name each row's metric.")
    metric = request.choose_metric(column.levels, has_primary=has_primary)
    return np.flatnonzero(column.values == column.levels.index(metric))


def _value_column(request: Request, columns: Sequence[Column]) -> Column:
    scores = [c for c in columns if not is_label(c) and c not in request.table.index]
    names = [column.name for column in scores]
    wanted = request.options.metric
    named = [
        column
        for position, column in enumerate(scores)
        if is_metric(column)
        or VALUE.fullmatch(column.name)
        or column.name.startswith("test_")
        or (wanted and find_name(wanted, names) == position)
    ]
    if not wanted:
        named = [c for c in named if not c.name.lower().startswith("train")] or named
    scores = [column for column in scores if not DETAIL.fullmatch(column.name)] or scores
    scores = named or [column for column in scores if not is_whole(column)] or scores
    if not scores or (len(scores) > 1 and (request.metric or not named)):
        found = f"It could be {quote_all(c.name for c in scores)}" if scores else "None has numbers"
        raise InputError(f"Which column holds the scores? {found}. {_HOW}")
    if request.metric:
        return scores[0]
    return request.table.column(request.choose_metric([c.name for c in scores]), "metric")


def _model_columns(columns: Sequence[Column], rows: Ints) -> list[Column]:
    named = [column for column in columns if MODEL.fullmatch(column.name)]
    if named:
        return [column for column in named if np.ptp(column.values[rows])] or named[:1]
    labels = [c for c in columns if ROW.fullmatch(c.name) or names_resamples(c.levels)]
    labels += [column for column in columns if column.kind == "date"]
    others = [c for c in columns if c not in labels and not DETAIL.fullmatch(c.name)]
    others = [column for column in others if np.ptp(column.values[rows])]
    if others and not labels:
        raise InputError(
            f"The table seems to have one row for each score, but which of"
            f" {quote_all(c.name for c in others)} names the models? {_HOW}"
        )
    return others


def _row_columns(
    varying: Sequence[Column], index: Sequence[Column], models: Sequence[Column], rows: Ints
) -> list[Column]:
    """The columns that pair the rows: those named for it, else any that are labels."""
    own = [column for column in varying if column not in index]
    named = [c for c in own if ROW.fullmatch(c.name) or names_resamples(c.levels)]
    named += [c for c in varying if c in index and c.name != "index"]
    labels = [
        c for c in own if c.kind != "number" or (is_whole(c) and not DETAIL.fullmatch(c.name))
    ]
    if chosen := named or labels or [column for column in varying if column in index]:
        return chosen
    if models and len(_groups(models, rows)[1]) == len(rows):
        raise InputError("Each model has one row only, but a comparison needs at least 2 rows.")
    raise InputError(
        "No column says which fold or data set each score is from, and scores are never paired by"
        " position. Add such a column, or name it with 'row_column'."
    )


def _groups(columns: Sequence[Column], rows: Ints) -> tuple[Ints, Ints]:
    """Number the rows' distinct labels as they first appear, and give each one's first row."""
    codes, first = np.zeros(len(rows), np.intp), np.zeros(1, np.intp)
    for column in columns:
        values = (column.as_text() if column.written else column).values[rows]
        distinct, own = np.unique(values, return_inverse=True)
        _, first, codes = np.unique(
            codes * len(distinct) + own, return_index=True, return_inverse=True
        )
    order = np.argsort(first)
    return np.argsort(order)[codes], rows[first[order]]


def _constant_within(column: Column, rows: Ints, groups: Ints) -> bool:
    values = column.values[rows]
    one_each = np.empty(groups.max() + 1)
    one_each[groups] = values
    return np.array_equal(one_each[groups], values, equal_nan=True)


def _at(column: Column, rows: Ints) -> Column:
    column = column.as_text() if column.written else column
    return replace(column, values=column.values[rows])


def pivot(
    request: Request,
    models: Sequence[Column],
    resamples: Sequence[Column],
    value: Column,
    rows: Ints,
    others: Sequence[Column],
) -> Draft:
    """Spread the scores of `rows` out. Those of `others` that describe models become traits."""
    table = request.table
    is_grid = any(c.kind == "number" and not MODEL.fullmatch(c.name) for c in models)
    for column in [*resamples, *(() if is_grid else models)]:
        if (gaps := np.isnan(_at(column, rows).values)).any():
            raise InputError(
                f"Column {quote(column.name)} has no label in"
                f" {table.place(int(rows[gaps.argmax()]))}. Every score needs its own labels."
            )
        if column.kind == "date":
            column.require_clean()
    model_codes, model_rows = _groups(models, rows)
    row_codes, first_rows = _groups(resamples, rows)
    request.check_models(len(model_rows))
    check_cells(len(first_rows), len(model_rows), request.limits)

    described = [c for c in dict.fromkeys([*models, *others]) if c not in resamples]
    traits = {
        column.name: _at(column, model_rows).labels()
        for column in described
        if _constant_within(column, rows, model_codes)
    }
    grid = {c.name: [label or "None" for label in traits[c.name]] for c in models if is_grid}
    if is_grid:
        names = names_from(grid)
    else:
        parts = [[label or "" for label in traits[column.name]] for column in models]
        names = [" ".join(part) for part in zip(*parts, strict=True)] or [request.metric or ""]

    # Counted rows go in their own order, which a time series needs.
    labels = [_at(column, first_rows) for column in resamples]
    if len(labels) == 1 and (numbered := numbered_stem(joined_labels(labels))):
        order = np.argsort(numbered[1], kind="stable")
        row_codes, labels = np.argsort(order)[row_codes], [_at(labels[0], order)]

    source = np.full((len(first_rows), len(names)), -1)
    source[row_codes, model_codes] = rows
    if (lost := source[row_codes, model_codes] != rows).any():
        at = int(lost.argmax())
        row, model = row_codes[at], model_codes[at]
        raise InputError(
            f"Model {quote(names[model])} has two scores for {quote(joined_labels(labels)[row])}:"
            f" {table.place(int(rows[at]))} and {table.place(int(source[row, model]))}. Remove one,"
            " or list every column that tells them apart in 'row_column' or 'model_column'."
        )
    (scores,), percent = stacked([value])
    return Draft(
        "long",
        np.where(source < 0, np.nan, scores[source]),
        names,
        labels,
        lambda row, model: table.place(at) if (at := int(source[row, model])) >= 0 else None,
        percent,
        label_column=", ".join(column.name for column in resamples),
        traits={**traits, **grid},
        grid=tuple(varied(grid)),
        shuffled=bool((np.diff(source[source.min(axis=1) >= 0], axis=1) < 0).any()),
    )
