"""The target: numbers or classes, and which class is the positive one."""

import numpy as np

from stats_engine.arrays import Floats, distinct_up_to
from stats_engine.errors import InputError, quote, quote_all, suggest
from stats_engine.options.fit import FitOptions, Task
from stats_engine.results.base import Note
from stats_engine.tables.roles import is_whole
from stats_engine.tables.table import Column

MOST_CLASSES = 50
#: Up to this many whole numbers could be classes.
_FEW_VALUES = 10
#: Larger numbers overflow when errors are squared twice, once for a score and once for its spread.
LARGEST_NUMBER = 1e70
_POSITIVE_WORDS = ("true", "t", "yes", "y", "positive", "pos")
_TASK_OF_FAMILY: dict[str | None, Task] = {"logistic": "classification", "linear": "regression"}


def encode_target(
    column: Column, options: FitOptions
) -> tuple[Floats, tuple[str, ...] | None, list[Note]]:
    """The target's values (class indices for classes), the classes, and notes."""
    distinct = distinct_up_to(column.values, _FEW_VALUES + 1)
    name = quote(column.name)
    if distinct == 1:
        only = quote(label_of(column, column.values[0]))
        raise InputError(f"The target {name} is {only} in every row: there is nothing to predict.")
    if _task(column, distinct, options) == "regression":
        if column.kind == "text":
            raise InputError(f"The target {name} holds text, so it can't be fitted as a number.")
        if options.positive is not None:
            raise InputError(f"'positive' names a class, but the target {name} holds numbers.")
        require_moderate(column)
        return column.values, None, []
    values, counts = np.unique(column.values, return_counts=True)
    if len(values) > MOST_CLASSES:
        raise InputError(
            f"The target {name} has {len(values):,} classes; the limit is {MOST_CLASSES}. Merge the"
            " rare ones or, if it is a quantity, write it as plain numbers and fit a regression."
        )
    labels = [label_of(column, value) for value in values]
    if single := [label for label, count in zip(labels, counts, strict=True) if count == 1]:
        raise InputError(
            f"The target {name} has only 1 row of class {quote_all(single)}. A class needs at"
            " least 2 rows: add rows, merge it with another, or remove it."
        )
    classes = sorted(labels) if column.kind == "text" else labels
    notes = []
    if len(classes) == 2:
        positive = positive_class(classes, options.positive)
        classes = sorted(classes, key=lambda label: label == positive)
        message = f"The positive class is {quote(positive)}, against {quote(classes[0])}."
        notes.append(Note(code="positive_class", message=message))
    elif options.positive is not None:
        raise InputError(f"'positive' needs two classes, but the target {name} has {len(classes)}.")
    indices = np.array([classes.index(label) for label in labels], float)
    return indices.take(values.searchsorted(column.values)), tuple(classes), notes


def positive_class(classes: list[str], named: str | None) -> str:
    """The class that is named; else one called yes or true; else the last of the sorted two."""
    if named in classes:
        return str(named)
    wanted = _POSITIVE_WORDS if named is None else (named.strip().casefold(),)
    matches = [label for label in classes if label.casefold() in wanted]
    if named is not None and not matches:
        raise InputError(f"'positive': there is no class {quote(named)}. {suggest(named, classes)}")
    return (matches or classes)[-1]


def label_of(column: Column, value: float) -> str:
    return column.levels[int(value)] if column.kind == "text" else f"{value:.15g}"


def require_moderate(column: Column) -> None:
    require_computable(column.values, f"column {quote(column.name)}")


def require_computable(values: Floats, what: str) -> None:
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest and not 1 / LARGEST_NUMBER < largest < LARGEST_NUMBER:
        raise InputError(
            f"The largest value of {what} is {largest:.3g}, too far from 1 to compute with. Rescale"
            " the values or, if that one marks a failure, remove its row."
        )


def _task(column: Column, distinct: int, options: FitOptions) -> Task:
    if task := options.task or _TASK_OF_FAMILY.get(options.family):
        return task
    if column.kind == "text" or distinct == 2:
        return "classification"
    if distinct <= _FEW_VALUES and is_whole(column):
        raise InputError(
            f"The target {quote(column.name)} holds {distinct} whole numbers, which could be"
            " classes or a quantity. Set 'task' to 'classification' or 'regression'."
        )
    return "regression"
