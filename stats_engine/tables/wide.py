"""Wide tables: a column for each model, beside columns that are something else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.tables.draft import Draft, Request, stacked
from stats_engine.tables.metric_names import direction_of, name_splits
from stats_engine.tables.not_models import (
    refuse_counts,
    refuse_predictions,
    refuse_runs,
    without_asides,
)
from stats_engine.tables.roles import (
    ROW,
    is_detail,
    is_metric,
    is_summary,
    is_whole,
    names_resamples,
    varies,
)
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.summaries import SUMMARY, sums_up
from stats_engine.tables.table import Column, find_name


def read_wide(
    request: Request, labels: list[Column], scores: list[Column], named_rows: list[Column]
) -> Draft:
    if request.only and all(
        find_name(name, [c.name for c in scores]) is not None for name in request.only
    ):
        scores = [request.table.column(name, "model") for name in dict.fromkeys(request.only)]
    elif request.options.layout is None:
        if len(scores) > 10 * request.limits.max_models:  # more than any metrics could explain
            request.check_models(len(scores))
        refuse_predictions(scores, labels)
        counters = _counters(scores)
        labels += counters
        scores = _models_among(request, [column for column in scores if column not in counters])
    return wide(request, scores, named_rows or _row_labels(request, labels))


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
        and (not is_whole(columns[1]) or (count > 4 and (np.diff(column.values) == 1).all()))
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
    details = [column for column in columns if is_detail(column)]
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
    if len(columns) == 1 and is_detail(columns[0]):  # one model's costs
        return [request.table.column(request.choose_metric([columns[0].name]), "metric")]
    if all(is_metric(c) or c.name.startswith("test_") for c in columns) and (
        details or all(map(is_metric, columns))
    ):
        held_out = [c for c in columns if not c.name.startswith("train")]
        names = [c.name for c in (columns if request.options.metric else held_out or columns)]
        return [request.table.column(request.choose_metric(names), "metric")]
    if crossed := _models_by_metrics(request, columns):
        return crossed
    rest = without_asides(request, columns)
    if len(rest) < len(columns) and (crossed := _models_by_metrics(request, rest)):
        return crossed
    refuse_runs(rest, request.options.metric)
    refuse_counts(rest)
    return rest


def _split_metric(name: str) -> tuple[str, str] | None:
    return next((pair for pair in name_splits(name) if direction_of(pair[1])), None)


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
