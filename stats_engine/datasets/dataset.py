"""A data set that is ready to fit, and how a table becomes one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.features import (
    candidate_features,
    informative_gap_notes,
    missing_value_notes,
    usable_features,
)
from stats_engine.datasets.target import encode_target
from stats_engine.errors import InputError, quote
from stats_engine.options.fit import FitOptions, Task
from stats_engine.results.base import Note
from stats_engine.results.models import DataSample
from stats_engine.tables.roles import require_times
from stats_engine.tables.table import Column, Table

FEWEST_ROWS = 6
_SAMPLE_ROWS = 400


@dataclass(frozen=True)
class Dataset:
    """Rows stand in time order if there is a time column, and in the file's order otherwise."""

    target: str
    #: Numbers, or indices into `classes`.
    y: Floats
    #: For two classes, the second is the positive one.
    classes: tuple[str, ...] | None
    #: None is constant. They may have missing values, which the encoding fills.
    features: tuple[Column, ...]
    #: The indices of the features that every model must have.
    keep: tuple[int, ...] = ()
    #: Each row's group and its rank among the distinct times, both counted from 0.
    groups: Ints | None = None
    periods: Ints | None = None
    notes: tuple[Note, ...] = ()

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def row_count(self) -> int:
        return len(self.y)

    @cached_property
    def curve_x(self) -> Floats | None:
        """The sole feature's values, if there is just one and it is a number or a date."""
        is_curve = len(self.features) == 1 and self.features[0].kind != "text"
        return self.features[0].values if is_curve else None

    @cached_property
    def curve_order(self) -> Ints:
        """The rows by rising `curve_x`."""
        assert self.curve_x is not None
        return self.curve_x.argsort()

    @property
    def model_fields(self) -> dict[str, Any]:
        """What every stored model says about the data."""
        return {"target": self.target, "classes": self.classes, "rows": self.row_count}

    def sample(self) -> DataSample | None:
        if self.curve_x is None:
            return None
        picks = np.linspace(0, self.row_count - 1, min(self.row_count, _SAMPLE_ROWS))
        rows = self.curve_order[picks.round().astype(np.intp)]
        return DataSample(x=self.curve_x[rows].tolist(), y=self.y[rows].tolist())


def read_dataset(table: Table, options: FitOptions) -> Dataset:
    target = table.column(options.target, "target")
    group = None if options.group is None else table.column(options.group, "group")
    time = None if options.time is None else table.column(options.time, "time")
    candidates = candidate_features(table, options, target, group, time)
    kept_names = {table.column(name, "keep").name for name in options.keep}

    if target.fault and options.task == "classification":  # such as 0, 1, 2, 3+
        target = target.as_text()
    target.require_clean()
    rows, notes = _rows_with(target, np.arange(table.row_count), "target")
    features, feature_notes = usable_features(
        [_take(column, rows) for column in candidates],
        kept_names,
        named=options.features is not None,
        table_rows=table.row_count,
    )
    used = np.arange(len(rows))  # positions in `rows`
    if len(features) == 1 and features[0].kind != "text":
        used, dropped = _rows_with(features[0], used, "only feature")
        notes += dropped
    if time is not None:
        require_times(time)
        used = used[_complete(time, rows[used], table, "time").argsort(kind="stable")]
        if time not in candidates and options.features is None:
            message = (
                f"{quote(time.name)} only orders the rows. To fit a trend, name it in 'features'."
            )
            notes.append(Note(code="time_not_a_feature", message=message))
    rows, features = rows[used], [_take(feature, used) for feature in features]

    y, classes, target_notes = encode_target(_take(target, rows), options)
    feature_notes += missing_value_notes(features)
    feature_notes += informative_gap_notes(features, y, classes=bool(classes))
    return Dataset(
        target=target.name,
        y=y,
        classes=classes,
        features=tuple(features),
        keep=tuple(index for index, column in enumerate(features) if column.name in kept_names),
        groups=None if group is None else _codes(_complete(group.as_text(), rows, table, "group")),
        periods=_periods(time, rows, options),
        notes=(*table.notes, *notes, *feature_notes, *target_notes),
    )


def _take(column: Column, rows: Ints) -> Column:
    """The column on the given rows; no copy is made when they are all its rows, in order."""
    if len(rows) == len(column.values) and (rows[1:] > rows[:-1]).all():
        return column
    return column.take(rows)


def _rows_with(column: Column, rows: Ints, role: str) -> tuple[Ints, list[Note]]:
    present = rows[~np.isnan(column.values[rows])]
    if len(present) < FEWEST_ROWS:
        raise InputError(
            f"A fit needs at least {FEWEST_ROWS} rows, but only {len(present)} have a value for"
            f" the {role}, {quote(column.name)}."
        )
    if len(present) == len(rows):
        return rows, []
    message = (
        f"Dropped {len(rows) - len(present):,} of {len(rows):,} rows, which lack the {role},"
        f" {quote(column.name)}."
    )
    return present, [Note(code="rows_dropped", message=message)]


def _complete(column: Column, rows: Ints, table: Table, option: str) -> Floats:
    values = column.values[rows]
    if option == "time":
        column.require_clean()
    if (gaps := np.isnan(values)).any():
        raise InputError(
            f"'{option}': column {quote(column.name)} has no value in"
            f" {table.place(int(rows[gaps.argmax()]))}. Fill it, or remove the row."
        )
    return values


def _periods(time: Column | None, rows: Ints, options: FitOptions) -> Ints | None:
    """A time series without a time column stands in the order of its rows."""
    if time is not None:
        return _codes(time.values[rows])
    return np.arange(len(rows)) if options.design == "time_series" else None


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]
