"""Find a model's columns by their names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stats_engine.options.gate import GateOptions
from stats_engine.tables.metric_names import SEPARATOR, find_metric, name_splits
from stats_engine.tables.table import Column, Table, find_name, folded


class Scores(NamedTuple):
    column: Column
    #: The metric as the column's name spells it, which has the sign: `mse` finds `neg_mse`.
    metric: str | None


def find_column(table: Table, name: str | None) -> Column | None:
    columns = table.columns + table.index
    position = None if name is None else find_name(name, [column.name for column in columns])
    return None if position is None else columns[position]


def is_one_of_several(options: GateOptions) -> bool:
    return len(options.metrics or ()) > 1


def metric_column(table: Table, model: str | None, metric: str | None) -> Scores | None:
    """The column named like `v1_cost` or `cost v1`."""
    if model is None or metric is None:
        return None
    wanted = folded(model)
    own = {
        its_metric: column
        for column in reversed(table.columns)
        if wanted in folded(column.name)
        for its_model, its_metric in name_splits(column.name)
        if folded(its_model) == wanted
    }
    return _of_metric(own, metric)


def score_column(table: Table, model: str | None, options: GateOptions) -> Scores | None:
    """In a model's own file, the column that its name or the metric's points to."""
    if found := metric_column(table, model, options.metric):
        return found
    if not is_one_of_several(options) and (column := find_column(table, model)):
        is_metric = options.metric and find_metric(options.metric, [column.name])
        return Scores(column, column.name if is_metric else None)
    return _of_metric({column.name: column for column in table.columns}, options.metric)


def _of_metric(columns: dict[str, Column], metric: str | None) -> Scores | None:
    name = find_metric(metric, list(columns)) if metric else None
    return Scores(columns[name], name) if name else None


def class_columns(
    columns: Sequence[Column], classes: Sequence[str], model: str | None
) -> dict[str, Column]:
    """Columns such as `v1_cat` and `v1_dog`, by class. Without a model, any one prefix will do.

    Other columns with that prefix follow: they may be classes that the test set lacks.
    """
    named = {" ".join(column.name.split()): column for column in columns if column.kind == "number"}
    if len(set(map(folded, classes))) == len(classes):
        named, keys = {folded(name): c for name, c in named.items()}, list(map(folded, classes))
    else:
        keys = list(classes)
    wanted = re.compile(".*" if model is None else f"{re.escape(folded(model))}{SEPARATOR}+", re.I)
    prefixes = [
        prefix
        for name in named
        if name.endswith(keys[0])
        and wanted.fullmatch(prefix := name.removesuffix(keys[0]))
        and all(prefix + key in named for key in keys)
    ]
    if len(prefixes) != 1:
        return {}
    prefix = prefixes[0]
    found = {label: named.pop(prefix + key) for label, key in zip(classes, keys, strict=True)}
    return found | {n.removeprefix(prefix): c for n, c in named.items() if n.startswith(prefix)}
