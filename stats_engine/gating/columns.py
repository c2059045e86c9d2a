"""Find a model's columns by their names."""

import re
from collections.abc import Sequence

from stats_engine.tables.table import Column, Table, find_name, folded

_SEPARATORS = r"[\s_/:.|-]+"


def find_column(table: Table, name: str | None) -> Column | None:
    columns = table.columns + table.index
    position = None if name is None else find_name(name, [column.name for column in columns])
    return None if position is None else columns[position]


def metric_column(table: Table, model: str | None, metric: str | None) -> Column | None:
    """The column named like `v1_cost` or `cost v1`."""
    if model is None or metric is None:
        return None
    first, second = re.escape(folded(model)), re.escape(folded(metric))
    pattern = re.compile(f"{first}{_SEPARATORS}{second}|{second}{_SEPARATORS}{first}")
    return next((c for c in table.columns if pattern.fullmatch(folded(c.name))), None)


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
    wanted = re.compile(".*" if model is None else re.escape(folded(model)) + _SEPARATORS, re.I)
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
