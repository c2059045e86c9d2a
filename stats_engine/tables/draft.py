"""What every layout is turned into, and the choices that they share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, LimitError, quote, quote_all
from stats_engine.options.reading import MatrixOptions
from stats_engine.results.base import Note
from stats_engine.runtime import Limits
from stats_engine.tables.metric_names import direction_of, find_metric
from stats_engine.tables.roles import VALUE, scores_of
from stats_engine.tables.scores import Traits
from stats_engine.tables.table import Column, Table


@dataclass
class Request:
    table: Table
    options: MatrixOptions
    limits: Limits
    only: Sequence[str] | None
    notes: list[Note] = field(default_factory=list)
    #: The metrics that the table names, and the one of them that is read.
    metrics: tuple[str, ...] = ()
    metric: str | None = None

    def note(self, code: str, message: str) -> None:
        self.notes.append(Note(code=code, message=message))

    def ignore(self, columns: Sequence[Column], why: str) -> None:
        if columns:
            names = quote_all(column.name for column in columns)
            self.note("columns_ignored", f"Left out {names}: {why}.")

    def check_models(self, count: int) -> None:
        if count > self.limits.max_models:
            raise LimitError(
                f"The table has {count:,} models; the limit is {self.limits.max_models:,}. If its"
                " rows are the models, set 'layout' to transposed."
            )

    def keep_one_metric(self, column: Column, *, has_primary: bool = False) -> None:
        """Narrow the table to the rows of one of the metrics that a column names."""
        if not column.levels:
            raise InputError(f"Column {quote(column.name)} should name each row's metric.")
        metric = self.choose_metric(column.levels, has_primary=has_primary, is_explicit=True)
        self.table = self.table.take(np.flatnonzero(column.values == column.levels.index(metric)))

    def choose_metric(
        self, names: Sequence[str], *, has_primary: bool = False, is_explicit: bool = False
    ) -> str:
        """The one to read of the table's metrics. An export lists its primary metric first.

        An unknown header may be just a word for scores, which `metric` can then name. Not so a
        name that the table explicitly gives as its metric.
        """
        wanted, better = self.options.metric, self.options.better
        unnamed = len(names) == 1 and (
            VALUE.fullmatch(names[0]) or not (is_explicit or direction_of(names[0]))
        )
        if wanted is not None:
            chosen = find_metric(wanted, names) or (names[0] if unnamed else None)
            if chosen is None:
                raise InputError(
                    f"'metric': the table has no {quote(wanted)}. It has {quote_all(names, 30)}."
                )
        else:
            chosen = names[0]
            disagrees = better is not None and direction_of(chosen) not in (None, better)
            if len(names) > 1 and (disagrees or not has_primary):
                raise InputError(
                    f"The table has several metrics: {quote_all(names, 30)}. Choose one with"
                    " 'metric'. If these are names of models, set 'layout' to wide."
                )
            if len(names) > 1:
                self.note(
                    "metric_assumed",
                    f"The table's first metric, {quote(chosen)}, was read. Set 'metric' for"
                    f" {quote_all(names[1:])}.",
                )
        self.metrics, self.metric = (() if unnamed else tuple(names)), chosen
        return chosen


@dataclass
class Draft:
    """A matrix that may still have gaps, and models that nobody asked for."""

    layout: str
    #: Shape (rows, models).
    values: Floats
    models: Sequence[str]
    #: The columns of row labels, with one entry for each row of `values`.
    rows: Sequence[Column]
    #: Where the score of a row and a model stands in the file; None if it has no cell.
    place: Callable[[int, int], str | None]
    percent: bool
    label_column: str | None = None
    #: The tool that wrote the table.
    export: str | None = None
    traits: Traits = field(default_factory=dict)
    grid: tuple[str, ...] = ()
    keyed: bool = False
    shuffled: bool = False
    source_rows: Sequence[int] = ()


def stacked(columns: Sequence[Column]) -> tuple[Floats, bool]:
    """Columns of scores as the rows of one array, and whether they are percentages."""
    columns = [column if column.kind == "number" else scores_of(column) for column in columns]
    values = np.array([column.values for column in columns])
    if np.isinf(values).any() or any(column.fault for column in columns):
        for column in columns:
            column.require_clean()
    marked = next((column for column in columns if column.unit), None)
    if marked is None:
        return values, False
    for column in columns:
        if column.unit != marked.unit and np.nan_to_num(column.values).any():
            raise InputError(
                f"Column {quote(marked.name)} is written in {quote(marked.unit)}, but"
                f" {quote(column.name)} is not. Write all the scores the same way."
            )
    return values, marked.percent


def names_from(traits: Traits) -> list[str]:
    """Names such as `depth=3, alpha=0.1` for the points of a grid."""
    names = [
        ", ".join(f"{name}={v}" for name, v in zip(traits, row, strict=True) if v is not None)
        or "default"
        for row in zip(*traits.values(), strict=True)
    ]
    # A random search may draw one point twice.
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            names[position] = f"{name} ({seen[name]})"
    return names


def varied(traits: Traits) -> Traits:
    return {name: values for name, values in traits.items() if len(set(values)) > 1}


def means_only(how: str) -> InputError:
    return InputError(
        "The table holds only one summary for each model, such as its mean, but a comparison needs"
        f" the score of every fold or resample. {how}"
    )
