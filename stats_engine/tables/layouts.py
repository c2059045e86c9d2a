"""Tell wide, transposed and long tables apart, and read the first two."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.draft import Draft, Request, means_only, names_from, stacked, varied
from stats_engine.tables.long import read_long
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.roles import (
    DETAIL,
    METRIC,
    MODEL,
    REPEAT,
    ROW,
    VALUE,
    is_label,
    is_metric,
    is_resample_name,
    is_summary,
    is_whole,
    names_resamples,
    numbered_stem,
    repeats,
    stated_columns,
    varies,
)
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.summaries import SUMMARY, sums_up
from stats_engine.tables.table import Column, find_name, text_column

_FAMILIAR_MODEL = re.compile(
    r"(?i)forest|boost|xgb|lgbm|tree|logistic|logreg|regression|lasso|ridge|bayes|bert|resnet"
    r"|\b(?:sv[mcr]|k-?nn|rf|gbm|glm|lda|qda|mlp|cnn|lstm|baseline)\b"
)


def read_layout(request: Request) -> Draft:
    options = request.options
    metrics = _metric_column(request)
    if metrics:
        request.keep_one_metric(metrics)
        rest = tuple(c for c in request.table.columns if c.name != metrics.name)
        request.table = replace(request.table, columns=rest or request.table.columns)
    table = request.table
    if options.layout == "long" or (options.layout is None and options.value_column):
        return read_long(request)
    named_rows = stated_columns(table, options.row_column, "row_column")
    named_models = stated_columns(table, options.model_column, "model_column")
    labels = list(table.index)
    scores: list[Column] = []
    for column in table.columns:
        is_named = column in named_rows or column in named_models
        (labels if is_named or is_label(column) else scores).append(column)
    if not scores:
        raise InputError(
            "No column holds scores. Each cell must be one number, such as a model's error on one"
            f" fold, but the columns {quote_all(c.name for c in labels)} hold labels or other text."
        )
    models = named_models or [c for c in labels if MODEL.fullmatch(c.name) and c not in named_rows]
    layout = options.layout or _recognise(request, labels, scores, models)
    if layout == "long":
        return read_long(request)
    if layout == "transposed":
        return _transposed(request, labels, scores, models)

    if request.only and all(
        find_name(name, [c.name for c in scores]) is not None for name in request.only
    ):
        scores = [table.column(name, "model") for name in dict.fromkeys(request.only)]
    elif options.layout is None:
        if len(scores) > 10 * request.limits.max_models:  # more than any metrics could explain
            request.check_models(len(scores))
        counters = _counters(scores) if len(labels) == len(table.index) else []
        labels += counters
        scores = _models_among(request, [column for column in scores if column not in counters])
    return wide(request, scores, named_rows or _row_labels(request, labels))


def _metric_column(request: Request) -> Column | None:
    """The column that says which metric each row holds."""
    stated = (request.options.model_column, request.options.row_column)
    for column in request.table.index + request.table.columns:
        if column.kind == "text" and METRIC.fullmatch(column.name) and column.name not in stated:
            return column
        if column.name == "variable" and any(map(direction_of, column.levels)):  # from melt
            return column
    return None


def _recognise(
    request: Request, labels: list[Column], scores: list[Column], models: list[Column]
) -> str:
    names = [column.name for column in scores]
    first_and_middle = names[:1] + names[len(names) // 2 :][:2]
    if (
        any(map(is_resample_name, first_and_middle))
        and sum(map(is_resample_name, names)) > 1
        and not any(ROW.fullmatch(c.name) and c.name != "index" for c in labels)
    ):
        return "transposed"
    if not labels:
        return "wide"
    has_value = any(is_metric(column) or VALUE.fullmatch(column.name) for column in scores)
    if models and len(set(joined_labels(models))) < request.table.row_count:
        return "long"
    if models:
        if all(
            is_metric(c) or is_summary(c) or VALUE.fullmatch(c.name) or DETAIL.fullmatch(c.name)
            for c in scores
        ):
            raise means_only("Give each model one score for each fold or data set.")
        return "transposed"
    own = [column for column in labels if column.name != "index"] or labels
    if (has_value or len(scores) == 1) and all(map(repeats, own)):
        apart = [column for column in own if ROW.fullmatch(column.name)]
        describing = [c for c in scores if not is_metric(c) and not VALUE.fullmatch(c.name)]
        if len(own) > max(len(apart), 1) or (
            has_value and describing and len(set(joined_labels(own))) < request.table.row_count
        ):
            return "long"
    _refuse_if_either_way(own[0], names)
    return "wide"


def _refuse_if_either_way(label: Column, names: list[str]) -> None:
    if label.kind != "text" or (ROW.fullmatch(label.name) and label.name != "index"):
        return
    levels = label.levels[:100]
    numbered = numbered_stem(names)
    counts = numbered and (
        REPEAT.fullmatch(numbered[0]) or (not numbered[0] and numbered[1][:2] == [0, 1])
    )
    familiar = 2 * sum(bool(_FAMILIAR_MODEL.search(level)) for level in levels) >= len(levels)
    if (counts and not names_resamples(levels)) or (
        familiar and not any(map(_FAMILIAR_MODEL.search, names))
    ):
        raise InputError(
            f"Are the models the columns ({quote_all(names, 3)}) or the rows"
            f" ({quote_all(levels, 3)})? Set 'layout' to wide for columns, transposed for rows."
        )


def _counters(columns: Sequence[Column]) -> list[Column]:
    """A first or last column that numbers the rows, under whatever name."""
    count = len(columns[0].values)
    return [
        column
        for column in (columns[0], columns[-1])
        if len(columns) > 2
        and count > 2
        and column.values[0].is_integer()
        and (start := column.values.min()) in (0, 1)
        and np.array_equal(np.sort(column.values), np.arange(start, start + count))
        and not is_whole(columns[1])
    ]


def _row_labels(request: Request, labels: list[Column]) -> list[Column]:
    """The label columns that tell the rows apart."""
    if len(labels) < 2:
        return labels
    index = request.table.index
    own = [c for c in labels if c not in index or c.kind != "number" or c.name != "index"] or labels
    chosen = [c for c in own if c in index or ROW.fullmatch(c.name) or names_resamples(c.levels)]
    chosen = chosen or own[:1]
    if len(set(joined_labels(chosen))) < request.table.row_count:
        chosen = own
    request.ignore([c for c in own if c not in chosen], "text is neither scores nor row labels")
    return [column for column in chosen if varies(column)] or chosen[:1]


def _models_among(request: Request, columns: list[Column]) -> list[Column]:
    """The columns of a wide table that are models, scored by one metric."""
    details = [column for column in columns if DETAIL.fullmatch(column.name)]
    if 0 < len(details) < len(columns):
        wanted = request.options.metric
        details = [column for column in details if column.name != wanted]
        columns = [column for column in columns if column not in details]
        request.ignore(
            details, "not scores, to judge by the name. If they are, set 'layout' to wide"
        )
    for position in range(max(2, len(columns) - 4), len(columns)):
        if SUMMARY.fullmatch(columns[position].name):
            across = np.array([column.values[:50] for column in columns[:position]]).T
            if sums_up(
                columns[position].name, list(across), columns[position].values[:50].tolist()
            ):
                summaries = [column for column in columns[position:] if is_summary(column)]
                request.ignore(summaries, "a summary of the other columns is not a model")
                columns = [column for column in columns if column not in summaries]
                break
    if request.metric:
        return columns
    if all(is_metric(c) or c.name.startswith("test_") for c in columns) and (
        details or all(map(is_metric, columns))
    ):
        held_out = [c for c in columns if not c.name.startswith("train")]
        names = [c.name for c in (columns if request.options.metric else held_out or columns)]
        return [request.table.column(request.choose_metric(names), "metric")]
    if crossed := _models_by_metrics(request, columns):
        return crossed
    _refuse_counts(columns)
    return columns


def _split_metric(name: str) -> tuple[str, str] | None:
    """The model and the metric in a name such as `forest_log_loss` or `auc v1`."""
    gaps = list(re.finditer(r"[\s_/:.|-]+", name[:100]))
    ends = [(name[: gap.start()], name[gap.end() :]) for gap in gaps]
    starts = [(model, metric) for metric, model in reversed(ends)]
    return next(((model, metric) for model, metric in ends + starts if direction_of(metric)), None)


def _models_by_metrics(request: Request, columns: list[Column]) -> list[Column] | None:
    pairs = []
    for column in columns:
        if not (pair := _split_metric(column.name)):
            return None
        pairs.append(pair)
    metrics = list(dict.fromkeys(metric for _, metric in pairs))
    if len(metrics) < 2 or len({model for model, _ in pairs}) == len(pairs):
        return None
    chosen = request.choose_metric(metrics)
    return [
        replace(column, name=model)
        for column, (model, metric) in zip(columns, pairs, strict=True)
        if metric == chosen
    ]


def _refuse_counts(columns: Sequence[Column]) -> None:
    """A column of sizes or seeds among the scores would be the best model, or the worst."""
    whole = [c for c in columns if c.kind == "number" and c.values[0].is_integer() and is_whole(c)]
    whole = [column for column in whole if not column.unit and not column.fault]
    if not whole or 2 * len(whole) > len(columns):
        return
    largest = max(np.nan_to_num(np.abs(c.values)).max() for c in set(columns).difference(whole))
    for column in whole:
        low, high = np.nanmin(column.values), np.nanmax(column.values)
        if largest and 1 < high < 1e12 and (low / 20 > largest or (largest <= 1 and low < high)):
            raise InputError(
                f"Column {quote(column.name)} holds whole numbers far from the other scores, like a"
                " count or an identifier. Remove it, or name it in 'row_column'. If it is a model,"
                " set 'layout' to wide."
            )


def wide(request: Request, models: Sequence[Column], labels: Sequence[Column]) -> Draft:
    request.check_models(len(models))
    values, percent = stacked(models)
    table = request.table
    return Draft(
        "wide",
        values.T,
        [column.name for column in models],
        labels,
        lambda row, _: table.place(row),
        percent,
        label_column=", ".join(column.name for column in labels) or None,
        keyed=table.keyed,
    )


def _transposed(
    request: Request, labels: list[Column], scores: list[Column], models: list[Column]
) -> Draft:
    table = request.table
    request.check_models(table.row_count)
    resamples = [column for column in scores if is_resample_name(column.name)]
    if len(resamples) < 2:
        resamples = [c for c in scores if not is_summary(c) and not DETAIL.fullmatch(c.name)]
    read = set(resamples)
    others = [column for column in scores if column not in read]
    parameters = [c for c in others if not is_summary(c) and not DETAIL.fullmatch(c.name)]
    texts = [column for column in labels if column.kind == "text"]
    traits = {column.name: column.labels() for column in labels + others}
    grid = {}
    if not models and not texts and parameters:
        grid = {c.name: [label or "None" for label in traits[c.name]] for c in parameters}
        models, names = parameters, names_from(grid)
    elif models := models or texts[:1] or labels[:1]:
        names = joined_labels(models)
    elif request.options.layout:
        names = [str(row) for row in range(table.row_count)]
    else:
        raise InputError(
            f"The columns ({quote_all((c.name for c in resamples), 3)}) seem to be resamples, but"
            " no column names the models. Add one, or set 'layout' to transposed or wide."
        )
    if not resamples:
        raise means_only("Give each model one column for each fold or data set.")
    if "" in names:
        raise InputError(f"The model in {table.place(names.index(''))} has no name.")
    request.ignore(others and [c for c in others if c not in models], "not a resample")
    values, percent = stacked(resamples)
    return Draft(
        "transposed",
        values,
        names,
        [text_column("", np.arange(len(resamples)), [column.name for column in resamples])],
        lambda _, model: table.place(model),
        percent,
        label_column=", ".join(column.name for column in models) or None,
        traits={**traits, **grid},
        grid=tuple(varied(grid)),
    )
