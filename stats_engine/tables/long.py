"""Long tables: one row for each score, paired by label."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.assemble import check_cells
from stats_engine.tables.draft import Draft, Request, names_from, stacked, varied
from stats_engine.tables.roles import (
    DETAIL,
    MODEL,
    ROW,
    VALUE,
    is_detail,
    is_label,
    is_metric,
    is_whole,
    names_resamples,
    numbered_stem,
    repeats,
    stated_columns,
    varies,
)
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.table import Column, Table, find_name

_MOST_COLUMNS = 1000
_HOW = "Name the columns with 'model_column', 'row_column' and 'value_column'."


def read_long(request: Request) -> Draft:
    table, options = request.table, request.options
    if len(table.columns) > _MOST_COLUMNS:
        raise InputError(
            f"The table seems to have one row for each score, but has over {_MOST_COLUMNS:,}"
            " columns. Keep only those that are needed, or set 'layout' to wide or transposed."
        )
    models = stated_columns(table, options.model_column, "model_column")
    resamples = stated_columns(table, options.row_column, "row_column")
    free = [c for c in table.columns + table.index if c not in models + resamples]
    if options.value_column:
        values = [table.column(options.value_column, "value_column")]
    else:
        values = _value_columns(request, [c for c in free if c in table.columns], models, resamples)
    value = values[0]
    if not request.metric:
        value = table.column(request.choose_metric([column.name for column in values]), "metric")
    free = [c for c in free if not (c in values or is_metric(c) or VALUE.fullmatch(c.name))]

    free = [column for column in free if not column.name.lower().startswith("train")]

    # A column with a value of its own in every row pairs nothing.
    shared = [column for column in free if repeats(column)]
    models = models or _model_columns([c for c in shared if c.name != "index"], resamples)
    if not resamples:
        codes, _ = _groups(models, table)
        varying = [c for c in (shared if codes.any() else free) if not _constant_within(c, codes)]
        resamples = _row_columns(varying, table.index)
    return pivot(request, models, resamples, value, free)


def _value_columns(
    request: Request,
    columns: Sequence[Column],
    models: Sequence[Column],
    resamples: Sequence[Column],
) -> list[Column]:
    """The column of scores, or one for each metric."""
    scores = [column for column in columns if not is_label(column)]
    wanted = request.options.metric
    position = find_name(wanted, [column.name for column in scores]) if wanted else None
    named = [
        column
        for column in scores
        if is_metric(column)
        or VALUE.fullmatch(column.name)
        or column.name.startswith("test_")
        or (position is not None and column is scores[position])
    ]
    if not wanted:
        named = [c for c in named if not c.name.lower().startswith("train")] or named
    if position is None and named and all(map(is_detail, named)):
        # A latency is a known metric, but no likelier to be meant than an unknown score beside it.
        named += _unknown_scores(request.table, columns, models, resamples)
    scores = [column for column in scores if not DETAIL.fullmatch(column.name)] or scores
    scores = named or [column for column in scores if not is_whole(column)] or scores
    if not scores or (len(scores) > 1 and (request.metric or not named)):
        found = f"It could be {quote_all(c.name for c in scores)}" if scores else "None has numbers"
        raise InputError(f"Which column holds the scores? {found}. {_HOW}")
    return scores


def _unknown_scores(
    table: Table, columns: Sequence[Column], models: Sequence[Column], resamples: Sequence[Column]
) -> list[Column]:
    """The columns of numbers that are no costs, describe no model and count no rows."""
    others = [column for column in columns if not is_detail(column) and not _labels_rows(column)]
    models = models or [c for c in others if MODEL.fullmatch(c.name)]
    codes, _ = _groups(models or [c for c in others if repeats(c)][:1], table)
    has_rows = bool(resamples) or any(map(_labels_rows, [*columns, *table.index]))
    return [
        column
        for column in others
        if not is_label(column)
        and (has_rows or not is_whole(column))
        and not _constant_within(column, codes)
    ]


def _labels_rows(column: Column) -> bool:
    is_named = ROW.fullmatch(column.name) and column.name != "index"
    return bool(is_named) or names_resamples(column.levels)


def _model_columns(columns: Sequence[Column], resamples: Sequence[Column]) -> list[Column]:
    named = [column for column in columns if MODEL.fullmatch(column.name)]
    if named:
        return [column for column in named if varies(column)] or named[:1]
    labels = [c for c in columns if _labels_rows(c) or c.kind == "date"]
    others = [c for c in columns if c not in labels and not DETAIL.fullmatch(c.name) and varies(c)]
    if others and not labels and not resamples:
        raise InputError(
            "The table seems to have one row for each score, but which of"
            f" {quote_all(c.name for c in others)} names the models? {_HOW}"
        )
    return others


def _row_columns(varying: Sequence[Column], index: Sequence[Column]) -> list[Column]:
    """The columns that pair the rows: those named for it, else any that hold labels."""
    named = [c for c in varying if _labels_rows(c) or (c in index and c.name != "index")]
    labels = [
        column
        for column in varying
        if column not in index
        and (column.kind != "number" or (is_whole(column) and not DETAIL.fullmatch(column.name)))
    ]
    if chosen := named or labels or [column for column in varying if column in index]:
        return chosen
    raise InputError(
        "No column says which fold or data set each score is from, and scores are never paired by"
        " position. Add such a column, or name it with 'row_column'. Each model needs at least 2"
        " rows."
    )


def _groups(columns: Sequence[Column], table: Table) -> tuple[Ints, Ints]:
    """Number the rows' distinct labels as they first appear, and give each one's first row."""
    codes, first = np.zeros(table.row_count, np.intp), np.zeros(1, np.intp)
    for column in columns:
        distinct, own = np.unique(column.identities(), return_inverse=True)
        _, first, codes = np.unique(
            codes * len(distinct) + own, return_index=True, return_inverse=True
        )
    order = np.argsort(first)
    return np.argsort(order)[codes], first[order]


def _constant_within(column: Column, groups: Ints) -> bool:
    keys = column.identities()
    one_each = np.empty(groups.max() + 1)
    one_each[groups] = keys
    return np.array_equal(one_each[groups], keys, equal_nan=True)


def pivot(
    request: Request,
    models: Sequence[Column],
    resamples: Sequence[Column],
    value: Column,
    others: Sequence[Column],
) -> Draft:
    """Spread the scores out. Those of `others` that describe the models become their traits."""
    table = request.table
    is_grid = any(c.kind == "number" and not MODEL.fullmatch(c.name) for c in models)
    for column in [*resamples, *(() if is_grid else models)]:
        if (gaps := np.isnan(column.identities())).any():
            raise InputError(
                f"Column {quote(column.name)} has no label in {table.place(int(gaps.argmax()))}."
                " Every score needs its own labels."
            )
    model_codes, model_rows = _groups(models, table)
    row_codes, first_rows = _groups(resamples, table)
    request.check_models(len(model_rows))
    check_cells(len(first_rows), len(model_rows), request.limits)

    traits = {
        column.name: column.take(model_rows).labels()
        for column in [*models, *others]
        if _constant_within(column, model_codes)
    }
    grid = {c.name: [label or "None" for label in traits[c.name]] for c in models if is_grid}
    parts = zip(*(traits[column.name] for column in models), strict=True)
    names = names_from(grid) or [" ".join(map(str, part)) for part in parts] or [value.name]

    # Counted rows go in their own order, which a time series needs.
    labels = [column.take(first_rows) for column in resamples]
    if len(labels) == 1 and (numbered := numbered_stem(joined_labels(labels))):
        order = np.argsort(numbered[1], kind="stable")
        row_codes, labels = np.argsort(order)[row_codes], [labels[0].take(order)]

    rows = np.arange(table.row_count)
    source = np.full((len(first_rows), len(names)), -1)
    source[row_codes, model_codes] = rows
    if (lost := source[row_codes, model_codes] != rows).any():
        at = int(lost.argmax())
        row, model = row_codes[at], model_codes[at]
        raise InputError(
            f"Model {quote(names[model])} has two scores for {quote(joined_labels(labels)[row])}:"
            f" {table.place(at)} and {table.place(int(source[row, model]))}. Remove one, or list"
            " every column that tells them apart in 'row_column' or 'model_column'."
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
